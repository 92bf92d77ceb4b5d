"""Find the table among a file's cells: its header, its rows, and the rows that are not data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.data.dataset import row_list
from logreg_core.data.reading.cells import Cells, Positions, take, where
from logreg_core.data.reading.header import Head, column_names, reach
from logreg_core.data.reading.summaries import summary_rows
from logreg_core.notices import InputError, Notice, counted

_HEAD_ROWS, _HEAD_CELLS = 200, 20_000


@dataclass(frozen=True)
class Layout:
    """The data rows under their column names, with the row numbers of the file."""

    table: pa.Table
    numbers: Positions
    # Counted from 1; 0 if there is none.
    header_row: int
    notices: list[Notice]


def find_table(cells: Cells, header_row: int | None, expected: Collection[str] = ()) -> Layout:
    columns = cells.table.num_columns
    is_data = np.ones(len(cells), dtype=bool)
    skipped: dict[str, Positions] = {}

    def skip(reason: str, positions: Positions) -> None:
        skipped[reason] = positions[is_data[positions]]
        is_data[positions] = False

    skip("without content", _rows_like(cells, [""] * columns))
    top = np.flatnonzero(is_data)[: np.clip(_HEAD_CELLS // columns, 30, _HEAD_ROWS)]
    if not len(top):
        raise InputError("The file is empty.")
    head = Head(cells.rows(top))
    header, start = _header_and_start(head, top, header_row, expected, len(cells))
    names = [""] * columns if header < 0 else cells.rows(np.array([header]))[0]
    is_data[header : header + 1] = False
    skip("above the table", np.arange(start))

    if header >= 0:
        below = [(p, row) for p, row in zip(top, head.rows, strict=True) if p > header]
        # Only with data to compare it with can a row be told to be something else.
        notes = [p for p, row in below[: min(2, len(below) - 2)] if head.is_annotation(row)]
        skip("of units or notes below the header", np.array(notes, dtype=np.intp))
        skip("repeating the header", _rows_like(cells, names))
    skip("of comments", _comments(cells))
    skip("of totals or notes", summary_rows(cells, np.flatnonzero(is_data), head))

    positions = np.flatnonzero(is_data)
    if not len(positions):
        raise InputError("The file has no rows of data below its header.")
    table = take(cells.table, positions)
    header_width, widths, shifted = int(cells.widths[header]), cells.widths[positions], []
    if names[0] == "#" and (widths == header_width - 1).all():
        names, header_width = [*names[1:], ""], header_width - 1
    elif header >= 0 and _lacks_name_for_row_labels(table, widths, header_width):
        names = ["", *names[:-1]]
        message = "The header is one name short, so the first column is read as row labels."
        shifted.append(Notice("ambiguous", message))
    _check_lengths(table, widths, positions + 1, header_width, names)
    # Blank lines after the table are only the end of the file.
    blank = skipped["without content"]
    skipped["without content"] = blank[blank < positions[-1]]
    unique, notices = column_names(names)
    notices += [_skipped(reason, found + 1) for reason, found in skipped.items() if len(found)]
    return Layout(table.rename_columns(unique), positions + 1, header + 1, shifted + notices)


def is_blank(column: pa.ChunkedArray) -> bool:
    if column.type != pa.string():
        return False
    return not any(
        pc.max(pc.binary_length(pc.utf8_trim_whitespace(part))).as_py()
        for part in (column[:20], column)
    )


def _header_and_start(
    head: Head, top: Positions, header_row: int | None, expected: Collection[str], rows: int
) -> tuple[int, int]:
    """The positions of the header (-1 for none) and of the first row that may be data."""
    if header_row is not None and not 0 <= header_row <= rows:
        raise InputError(f"The header cannot be row {header_row}: the file ends at row {rows}.")
    if header_row is None:
        found = head.header(expected)
        header_row = 0 if found is None else int(top[found]) + 1
    if header_row:
        return header_row - 1, header_row
    return -1, int(top[head.first_row_of_table()])


def _rows_like(cells: Cells, row: Sequence[str]) -> Positions:
    """The rows that equal this one. Each column narrows the search, so few are read in full."""
    positions = np.arange(len(cells))
    for column, cell in zip(cells.table.columns, row, strict=True):
        candidates = column if len(positions) == len(cells) else column.take(positions)
        positions = positions[where(pc.equal(pc.utf8_trim_whitespace(candidates), cell))]
        if not len(positions):
            break
    return positions


def _comments(cells: Cells) -> Positions:
    """Rows that start with # and have another length than the data, where # may open a label."""
    odd = np.flatnonzero(cells.widths != np.bincount(cells.widths).argmax())
    return odd[where(pc.starts_with(cells.table.column(0).take(odd), "#"))]


def _lacks_name_for_row_labels(table: pa.Table, widths: Positions, width: int) -> bool:
    """R's write.table starts each row with a label of its own, and the header without one."""
    return (
        bool((widths == width + 1).all())
        and not is_blank(table.column(width))
        and pc.count_distinct(table.column(0)).as_py() == len(table)
    )


def _check_lengths(
    table: pa.Table, widths: Positions, numbers: Positions, header_width: int, names: Sequence[str]
) -> None:
    """Refuse rows whose cells may be under the wrong names. Empty cells at the end are harmless."""
    expected = max(header_width, reach(names)) if any(names) else np.bincount(widths).argmax()
    needed = int(expected)
    while needed > max(1, reach(names)) and is_blank(table.column(needed - 1)):
        needed -= 1
    wrong = widths < needed
    for column in table.columns[expected:]:
        wrong[where(pc.not_equal(pc.utf8_trim_whitespace(column), ""))] = True
    if wrong.any():
        first, others = wrong.argmax(), wrong.sum() - 1
        more = f", as well as {counted(others, 'other row')}" if others else ""
        raise InputError(
            f"Row {numbers[first]} has the wrong length{more}: {counted(widths[first], 'cell')} "
            f"where the table has {expected}; look there for a missing or extra separator or "
            "quotation mark."
        )


def _skipped(reason: str, numbers: Positions) -> Notice:
    message = f"Skipped {counted(len(numbers), 'row')} {reason} ({row_list(numbers)})."
    return Notice("rows_dropped", message)
