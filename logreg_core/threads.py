"""The same work on each column of a table."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Column = TypeVar("Column")
T = TypeVar("T")

# NumPy and Arrow release the interpreter's lock, which pays for threads on columns this long.
ROWS_FOR_THREADS = 50_000
MOST_THREADS = 4


def each_column(work: Callable[[Column], T], columns: Iterable[Column], rows: int) -> list[T]:
    """In order. `work` sees neither the caller's progress listener nor its `np.errstate`."""
    if rows < ROWS_FOR_THREADS:
        return list(map(work, columns))
    with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, columns))
