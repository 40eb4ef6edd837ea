"""How the default tagger's small arrays use the processor's cores."""

import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4  # more would only wait for the interpreter's lock


@contextmanager
def one_torch_thread() -> Iterator[None]:
    """On small tensors, waking torch's other threads takes several times as long as the work."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield


def side_by_side(work: Callable[[T], R], pieces: Sequence[T]) -> list[R]:
    """A piece for each core that NumPy may use. The arrays are too small for NumPy or torch to share out well."""
    if len(pieces) < 2:
        return list(map(work, pieces))
    blas = ThreadpoolController().select(user_api="blas")
    cores = max((one["num_threads"] for one in blas.info()), default=1)
    with one_torch_thread(), blas.limit(limits=1), ThreadPoolExecutor(min(cores, MOST_THREADS)) as pool:
        return list(pool.map(work, pieces))
