"""Two pieces of work at once, where they are large enough to gain by it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")

# On shorter arrays NumPy gives up the interpreter too briefly, and threads only queue for it.
_FEWEST_ROWS = 100_000


def side_by_side(one: Callable[[], A], other: Callable[[], B], rows: int) -> tuple[A, B]:
    """Neither may change what the other reads. Only `one` runs on the caller's thread."""
    if rows < _FEWEST_ROWS:
        return one(), other()
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(other)
        return one(), coming.result()
