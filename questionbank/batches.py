"""Working through many rows quickly."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, models
from django.db.models.expressions import RawSQL

T = TypeVar("T")


def batched(items: Iterable[T], size: int = 900) -> Iterator[list[T]]:
    """Lists short enough for an `IN (...)` on any database. Python has its own from 3.12 on."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert_rows(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """Like `bulk_create`, at several times its speed: values are given as the database takes them, JSON as text."""
    if rows:
        quote = connection.ops.quote_name
        names, marks = ", ".join(map(quote, columns)), ", ".join(["%s"] * len(columns))
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({marks})", rows)


def batched_by_size(items: Iterable[T], size_of: Callable[[T], int], most: int = 500) -> Iterator[list[T]]:
    """Batches that end early at a few megabytes, however large each item is."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) == most or size > 4_000_000:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def update_rows(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """The same for `bulk_update`. Each row ends with its id."""
    if rows:
        quote = connection.ops.quote_name
        assignments = ", ".join(f"{quote(column)} = %s" for column in columns)
        with connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {quote(model._meta.db_table)} SET {assignments} WHERE id = %s", rows)


def any_of(ids: Iterable[int]) -> RawSQL:
    """For `__in`, with any number of ids in one parameter."""
    rows = {"sqlite": "value FROM json_each(%s)", "postgresql": "jsonb_array_elements(%s::jsonb)::bigint"}
    return RawSQL(f"SELECT {rows[connection.vendor]}", (str(sorted(ids)),))
