"""A file's cells before they mean anything. Text files and workbooks both come to this."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Cells:
    """A rectangle of text, in which an empty cell is "". Position 0 is the file's row 1."""

    table: pa.Table
    # How many cells each row had in the file, before it was padded.
    widths: Positions

    def __len__(self) -> int:
        return len(self.widths)

    @classmethod
    def from_rows(cls, rows: Sequence[Sequence[str]]) -> "Cells":
        columns = [pa.array(column, pa.string()) for column in zip_longest(*rows, fillvalue="")]
        widths = np.array([len(row) for row in rows])
        return cls(pa.table(columns, names=numbered(len(columns))), widths)

    def rows(self, positions: Positions) -> list[list[str]]:
        """A few rows as lists, with the spaces around each cell removed."""
        columns = [column.to_pylist() for column in take(self.table, positions).columns]
        return [[cell.strip() for cell in row] for row in zip(*columns, strict=True)]


def numbered(count: int) -> list[str]:
    return [f"column_{position}" for position in range(1, count + 1)]


def take(table: pa.Table, positions: Positions) -> pa.Table:
    """These rows. A few long runs of them are sliced out, which copies nothing."""
    breaks = np.flatnonzero(np.diff(positions) != 1) + 1
    if not len(positions) or len(breaks) >= 50:
        return table.take(positions)
    starts = np.append(0, breaks)
    lengths = np.diff(starts, append=len(positions))
    runs = zip(positions[starts], lengths, strict=True)
    return pa.concat_tables([table.slice(start, length) for start, length in runs])


def where(mask: pa.ChunkedArray | pa.Array) -> Positions:
    return np.flatnonzero(mask.to_numpy(zero_copy_only=False))


def matches(texts: pa.ChunkedArray | pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(False))
