"""Rows that speak about the table and are not part of it: totals, subtotals and footnotes."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from logreg_core.data.reading.cells import Cells, Positions, take, where
from logreg_core.data.reading.header import Head
from logreg_core.data.reading.numbers import plain_numbers
from logreg_core.data.reading.spellings import is_figure, is_word

_TAIL_ROWS = 10
_MOST_SUBTOTALS = 1_000
_SUMMARY = re.compile(
    r"((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|suma|somme|gesamt|gesamtergebnis"
    r"|insgesamt|average|avg|mean|median|count|合计|合計|итого)( ?\(.*\))?:?",
    re.IGNORECASE,
)


def summary_rows(cells: Cells, positions: Positions, head: Head) -> Positions:
    """Those of these rows that are not data."""
    end = len(positions)
    while end > max(1, len(positions) - _TAIL_ROWS) and _is_footer(cells, positions[:end], head):
        end -= 1
    return np.union1d(_subtotals(cells, head), positions[end:])


def _is_footer(cells: Cells, positions: Positions, head: Head) -> bool:
    """Whether the last of these rows is a total or a note."""
    (row,) = cells.rows(positions[-1:])
    column, first = next(((i, cell) for i, cell in enumerate(row) if cell), (0, ""))
    if _SUMMARY.fullmatch(first):
        # “Average” may be a level; as the label of a summary it stands once, beside figures.
        same = pc.equal(pc.utf8_trim_whitespace(cells.table.column(column)), first)
        return _only_figures(row[column + 1 :]) and pc.sum(same).as_py() == 1
    if _only_figures(row):
        return _holds_sums(cells, positions, row, head)
    out_of_place = cells.widths[positions[-1]] < head.width or column in head.numeric
    is_prose = ":" in first or len(first.split()) > 3 or positions[-1] > positions[-2] + 1
    return bool(is_word(first) and (out_of_place or is_prose) and not head.is_record(row))


def _only_figures(row: Sequence[str]) -> bool:
    return any(map(is_figure, row)) and not any(map(is_word, row))


def _holds_sums(cells: Cells, positions: Positions, row: Sequence[str], head: Head) -> bool:
    """Whether each figure of the last row is the sum of those above it."""
    filled = [column for column in head.numeric if row[column]]
    if len(positions) < 5 or not filled:
        return False
    for column in filled:
        values = plain_numbers(take(cells.table.select([column]), positions).column(0), None)
        if values is None or not np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4):
            return False
        # A lone 1 among zeros is the sum of its column too.
        if np.count_nonzero(values[:-1]) < 2:
            return False
    return True


def _subtotals(cells: Cells, head: Head) -> Positions:
    """Rows such as “North Total”, unless some of them are complete, as those of a level are."""
    first = cells.table.column(0)
    found = where(pc.or_(pc.ends_with(first, "otal"), pc.ends_with(first, "TOTAL")))
    if not 0 < len(found) <= _MOST_SUBTOTALS:
        return found[:0]
    are_summaries = all(
        re.search(r"\b(sub)?total$", row[0], re.IGNORECASE)
        and _only_figures(row[1:])
        and (0 in head.numeric or sum(map(bool, row)) < head.usually_filled)
        for row in cells.rows(found)
    )
    return found if are_summaries else found[:0]
