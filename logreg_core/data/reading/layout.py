"""Find the table among a file's cells: its header, its rows, and the rows that are not data."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.data.dataset import ReadOptions, row_list
from logreg_core.data.reading.cells import Cells, Mask, Positions, take, where
from logreg_core.data.reading.header import Head, reach, tidy_names, unique_names
from logreg_core.data.reading.remedies import set_aside
from logreg_core.data.reading.summaries import summary_rows
from logreg_core.notices import Fix, InputError, Notice, counted

_HEAD_ROWS, _HEAD_CELLS = 200, 20_000
ASKED = "as asked"


@dataclass(frozen=True)
class Layout:
    """The data rows under their column names, with the row numbers of the file."""

    table: pa.Table
    numbers: Positions
    notices: list[Notice]
    # Counted from 1; 0 if there is none, and None for a format that names its columns itself.
    header_row: int | None = None
    # The numbers of rows that look like totals or notes, and were kept nonetheless.
    suspects: Positions = field(default_factory=lambda: np.empty(0, np.intp))


def find_table(cells: Cells, options: ReadOptions, expected: Collection[str] = ()) -> Layout:
    """Cases to score have `expected` names, and keep every row with content below the header."""
    columns = cells.table.num_columns
    is_data = np.ones(len(cells), dtype=bool)
    skipped: dict[str, Positions] = {}

    def skip(reason: str, positions: Positions) -> None:
        skipped[reason] = positions[is_data[positions]]
        is_data[positions] = False

    skip("without content", _rows_like(cells, [""] * columns))
    skip(ASKED, np.flatnonzero(asked_to_skip(options, len(cells))))
    if not 0 <= (options.header_row or 0) <= len(cells):
        raise InputError(
            f"The header cannot be row {options.header_row}: the file ends at row {len(cells)}.",
            Fix("Detect the header", reading={"header_row": None}),
        )
    top = np.flatnonzero(is_data)
    if options.header_row:
        top = np.append(options.header_row - 1, top[top >= options.header_row])
    top = top[: np.clip(_HEAD_CELLS // columns, 30, _HEAD_ROWS)]
    if not len(top):
        raise InputError("The file is empty.")
    head = Head(cells.rows(top))
    given = 0 if options.header_row else None
    found = head.header(expected) if options.header_row is None else given
    if found is None:
        header, names, first = -1, [""] * columns, 0 if expected else head.first_row_of_table()
    else:
        row, height = head.names(found, expected)
        header, names, first = int(top[found]), list(row), found + height
        is_data[top[found:first]] = False
    skip("above the table", np.arange(top[first] if found is None else header))

    below = is_data.copy()
    if found is not None:
        skip("of units or notes below the header", top[first : first + head.annotations(first)])
        skip("repeating the header", _rows_like(cells, head.rows[found]))
    skip("of comments", _comments(cells))
    skip("of totals or notes", summary_rows(cells, np.flatnonzero(is_data), head))
    if expected:
        is_data &= ~_single_cells(cells)
        skipped = {reason: rows[~below[rows]] for reason, rows in skipped.items()}

    records = np.flatnonzero(is_data)
    positions = np.flatnonzero(below) if expected else records
    if not len(positions):
        raise InputError("The file has no rows of data below its header.")
    notices: list[Notice] = []
    if len(records):
        names, notices = _fitted_names(cells, records, header, names, options)
    # Blank lines after the table are only the end of the file.
    blank = skipped["without content"]
    skipped["without content"] = blank[blank < positions[-1]]
    unique, renamed = unique_names(tidy_names(names))
    notices += renamed + [skipped_rows(why, at + 1) for why, at in skipped.items() if len(at)]
    table = take(cells.table, positions).rename_columns(unique)
    return Layout(table, positions + 1, notices, header + 1, positions[~is_data[positions]] + 1)


def asked_to_skip(options: ReadOptions, rows: int) -> Mask:
    if absent := [row for row in options.skip_rows if not 1 <= row <= rows]:
        raise InputError(
            f"There is no row {absent[0]} to set aside: the file ends at row {rows}.",
            Fix("Keep every row", reading={"skip_rows": ()}),
        )
    asked = np.zeros(rows, dtype=bool)
    asked[[row - 1 for row in options.skip_rows]] = True
    return asked


def skipped_rows(reason: str, numbers: Positions) -> Notice:
    message = f"Skipped {counted(len(numbers), 'row')} {reason} ({row_list(numbers)})."
    return Notice("rows_dropped", message)


def is_blank(column: pa.ChunkedArray) -> bool:
    if column.type != pa.string():
        return False
    return not any(
        pc.max(pc.binary_length(pc.utf8_trim_whitespace(part))).as_py()
        for part in (column[:20], column)
    )


def _fitted_names(
    cells: Cells, records: Positions, header: int, names: list[str], options: ReadOptions
) -> tuple[list[str], list[Notice]]:
    """The names, moved over their columns if the header is one too long or too short."""
    table, notices = take(cells.table, records), []
    header_width, widths = int(cells.widths[header]), cells.widths[records]
    if names[0] == "#" and (widths == header_width - 1).all():
        names, header_width = [*names[1:], ""], header_width - 1
    elif header >= 0 and _lacks_name_for_row_labels(table, widths, header_width):
        names = ["", *names[:-1]]
        message = "The header is one name short, so the first column is read as row labels."
        notices.append(Notice("ambiguous", message))
    _check_lengths(table, widths, records + 1, header_width, names, options)
    return names, notices


def _rows_like(cells: Cells, row: Sequence[str]) -> Positions:
    """The rows that equal this one. Each column narrows the search, so few are read in full."""
    positions = np.arange(len(cells))
    for number, cell in enumerate(row):
        column = cells.table.select([number])
        candidates = (column if len(positions) == len(cells) else take(column, positions))[0]
        positions = positions[where(pc.equal(pc.utf8_trim_whitespace(candidates), cell))]
        if not len(positions):
            break
    return positions


def _comments(cells: Cells) -> Positions:
    """Rows that start with # and have another length than the data, where # may open a label."""
    odd = np.flatnonzero(cells.widths != np.bincount(cells.widths).argmax())
    return odd[where(pc.starts_with(cells.table.column(0).take(odd), "#"))]


def _single_cells(cells: Cells) -> Mask:
    """Lines without a separator, in a file whose other lines have some."""
    return np.asarray((cells.widths == 1) & (cells.table.num_columns > 1))


def _lacks_name_for_row_labels(table: pa.Table, widths: Positions, width: int) -> bool:
    """R's write.table starts each row with a label of its own, and the header without one."""
    return (
        width > 1
        and bool((widths == width + 1).all())
        and not is_blank(table.column(width))
        and pc.count_distinct(table.column(0)).as_py() == len(table)
    )


def _check_lengths(
    table: pa.Table,
    widths: Positions,
    numbers: Positions,
    header_width: int,
    names: Sequence[str],
    options: ReadOptions,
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
        is_rare = 5 * wrong.sum() <= max(5, len(wrong) + 1) and not wrong.all()
        raise InputError(
            f"Row {numbers[first]} has the wrong length{more}: {counted(widths[first], 'cell')} "
            f"where the table has {expected}; "
            + (
                "look there for a missing or extra separator or quotation mark."
                if is_rare
                else "set the separator or the header row."
            ),
            *(set_aside(numbers[wrong], options) if is_rare else ()),
        )
