"""Independent pieces of array work, side by side."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4  # more would only wait for the interpreter's lock


def side_by_side(work: Callable[[T], R], pieces: Sequence[T]) -> list[R]:
    """A piece for each core that NumPy may use. The arrays are too small for NumPy or torch to share out well."""
    if len(pieces) < 2:
        return list(map(work, pieces))
    libraries = ThreadpoolController()
    cores = max((one["num_threads"] for one in libraries.select(user_api="blas").info()), default=1)
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        stack.enter_context(libraries.limit(limits=1, user_api="blas"))
        return list(stack.enter_context(ThreadPoolExecutor(min(cores, MOST_THREADS))).map(work, pieces))
