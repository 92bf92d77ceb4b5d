"""The same work on each column of a table."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from logreg_core.progress import pulse

Column = TypeVar("Column")
T = TypeVar("T")

# NumPy and Arrow release the interpreter's lock, which pays for threads on columns this long.
ROWS_FOR_THREADS = 50_000
MOST_THREADS = 4


def each_column(work: Callable[[Column], T], columns: Iterable[Column], rows: int) -> list[T]:
    """In order. In a thread, `work` sees neither the progress listener nor any `np.errstate`."""
    pool, results = ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)), []
    try:
        for result in (map if rows < ROWS_FOR_THREADS else pool.map)(work, columns):
            results.append(result)
            pulse()
    finally:
        pool.shutdown(cancel_futures=True)
    return results
