"""Which of a file's first rows names the columns, and where the data begins."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from logreg_core.data.dataset import level_key
from logreg_core.data.reading.cells import numbered
from logreg_core.data.reading.spellings import is_figure, is_word
from logreg_core.notices import Notice, quoted

Row = Sequence[str]

_INVISIBLE = re.compile("[\ufeff\u200b\0]")
# As NumPy writes a header; “# of visits” is a name.
_COMMENT_SIGN = re.compile("^# (?!of )")


class Head:
    """The first rows that are not blank, and what is usual in each column of them."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        # Titles are at the top and totals at the bottom, so the lower middle is the safest sample.
        body = rows[len(rows) // 2 : len(rows) - min(3, len(rows) // 5)]
        columns = list(zip(*body, strict=True))
        self.usually_filled = sum(2 * sum(map(bool, column)) >= len(body) for column in columns)
        self.width = max(map(reach, body))
        self.numeric = [
            position
            for position, column in enumerate(columns)
            if sum(map(is_figure, column)) > 20 * sum(map(is_word, column))
        ]
        # Counted over different rows, so that a repeated header does not look like data.
        different = zip(*set(map(tuple, rows)), strict=True)
        self.words = {
            position: Counter(filter(is_word, column))
            for position, column in enumerate(different)
            if position not in self.numeric
        }

    def header(self, expected: Collection[str] = ()) -> int | None:
        """The position of the header, if there is one. Names that are expected settle it."""
        keys = {level_key(name) for name in expected}
        for position, row in enumerate(self.rows if keys else ()):
            if 2 * len(keys.intersection(map(level_key, row))) > len(keys):
                return position
        start = self.first_data_row()
        if above := [i for i in range(start) if self._could_be_header(self.rows[i])]:
            return max(above, key=lambda i: self._merit_as_header(self.rows[i]))
        return start if start < len(self.rows) and self._has_numbers_as_names(start) else None

    def first_data_row(self) -> int:
        """Where two rows of data first follow each other: a title may hold a figure too."""
        for position in range(len(self.rows)):
            if all(map(self._is_data, self.rows[position : position + 2])):
                return position
        return min(len(self.rows), 10)

    def first_row_of_table(self) -> int:
        rows = enumerate(self.rows)
        return next((i for i, row in rows if self._is_wide(row) or self.is_record(row)), 0)

    def is_record(self, row: Row) -> bool:
        """Whether a row could be data, however incomplete, as opposed to a title or a note."""
        return bool(
            self._usual(row) or (self._figures(row) if self.numeric else self._is_wide(row))
        )

    def is_annotation(self, row: Row) -> bool:
        """Units or descriptions: words where the data has figures, and none of the usual labels."""
        has_dash = any(row[position] == "-" for position in self.numeric)
        return (has_dash or self._words_over_figures(row)) and not self.is_record(row)

    def _is_wide(self, row: Row) -> bool:
        return 2 * sum(map(bool, row)) > self.usually_filled

    def _figures(self, row: Row) -> list[str]:
        return [row[position] for position in self.numeric if is_figure(row[position])]

    def _words_over_figures(self, row: Row) -> bool:
        return any(is_word(row[position]) for position in self.numeric)

    def _usual(self, row: Row) -> int:
        """How many of the row's words are found again in their column."""
        return sum(seen[row[position]] > 1 for position, seen in self.words.items())

    def _is_data(self, row: Row) -> bool:
        if not self._is_wide(row) or self._words_over_figures(row):
            return False
        return bool(self._figures(row)) or 2 * self._usual(row) > self.usually_filled

    def _could_be_header(self, row: Row) -> bool:
        return self._is_wide(row) and (
            self._words_over_figures(row) if self.numeric else not self._is_data(row)
        )

    def _merit_as_header(self, row: Row) -> tuple[bool, int, bool]:
        names = len(set(filter(is_word, row))) - self._usual(row)
        return abs(reach(row) - self.width) <= 1, names, not row[0].startswith("#")

    def _has_numbers_as_names(self, position: int) -> bool:
        """Years beside names that are no level of their column, or the 0, 1, 2 of an export."""
        row, figures = self.rows[position], self._figures(self.rows[position])
        if not all(map(str.isdigit, figures)) or len(set(figures)) < len(figures):
            return False
        names = [cell for cell in row if cell]
        if names in ([str(i + first) for i in range(len(names))] for first in (0, 1)):
            below = [cell for later in self.rows[position + 1 :] for cell in self._figures(later)]
            return len(names) > 3 or not all(map(str.isdigit, below))
        repeating = [i for i, seen in self.words.items() if 0 < 4 * len(seen) <= seen.total()]
        return bool(repeating) and all(self.words[i][row[i]] == 1 for i in repeating)


def reach(row: Row) -> int:
    """The length of a row without the empty cells at its end."""
    return max((position for position, cell in enumerate(row, 1) if cell), default=0)


def column_names(header: Row) -> tuple[list[str], list[Notice]]:
    """Tidy names that all differ: a blank one is column_N, and a second x is x_2."""
    tidy = [" ".join(_INVISIBLE.sub("", cell).split()) for cell in header]
    tidy[:1] = [_COMMENT_SIGN.sub("", name) for name in tidy[:1]]
    wanted = [name or default for name, default in zip(tidy, numbered(len(tidy)), strict=True)]
    reserved = set(wanted)
    names: dict[str, str] = {}
    for name in wanted:
        unique, copy = name, 1
        while unique in names or (copy > 1 and unique in reserved):
            copy += 1
            unique = f"{name}_{copy}"
        names[unique] = name
    renamed = tuple(unique for unique, name in names.items() if unique != name)
    message = f"Some columns share a name, so the later ones are called {quoted(renamed)}."
    return list(names), [Notice("renamed", message, renamed)] if renamed else []
