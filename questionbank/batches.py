from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int = 900) -> Iterator[list[T]]:
    """Lists short enough for an `IN (...)` on any database. Python has its own from 3.12 on."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
