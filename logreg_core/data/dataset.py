"""A table with typed columns, and where it came from."""

import difflib
import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.notices import InputError, Notice, quoted

ColumnType = Literal["numeric", "categorical", "date", "text", "empty"]

_TYPED = str.maketrans("‘’“”–−", "''\"\"--")
_DECIMAL = re.compile(r"[+-]?\d+\.\d*")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. What is left at None is detected."""

    # A space stands for any run of spaces and tabs.
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    # The row of the file that names the columns, counted from 1; 0 if there is none.
    header_row: int | None = None
    sheet: str | None = None
    na_is_missing: bool | None = None
    infinity_is_missing: bool = False


@dataclass(frozen=True)
class Reading:
    """How a file was read: in a sentence, and as the options that were given or detected."""

    sentence: str
    options: ReadOptions
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Dataset:
    """A typed table whose index holds the row numbers of the user's file.

    Numeric columns are float64, categorical ones have text categories in sorted order, dates are
    datetime64 and free text is str. The digest changes whenever the content does.
    """

    name: str
    table: pd.DataFrame
    digest: str
    notices: tuple[Notice, ...] = ()
    # None for a table that came from no file.
    reading: Reading | None = None

    @classmethod
    def from_table(cls, name: str, table: pd.DataFrame) -> "Dataset":
        """Wrap columns that already have their types, numbering the rows from 1."""
        table = table.set_axis(pd.RangeIndex(1, len(table) + 1))
        digest = hashlib.sha256(repr(list(table.columns)).encode())
        digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
        return cls(name, table, digest.hexdigest())

    def column(self, name: str) -> pd.Series:
        if name not in self.table.columns:
            raise InputError(f"There is no column {quoted([name])}{hint(name, self.table.columns)}")
        return self.table[name]

    def type_of(self, name: str) -> ColumnType:
        column = self.column(name)
        if column.isna().all():
            return "empty"
        if isinstance(column.dtype, pd.CategoricalDtype):
            return "categorical"
        if column.dtype.kind == "M":
            return "date"
        return "numeric" if column.dtype.kind == "f" else "text"


def level_name(value: object) -> str:
    """A value as a class or level is called: a whole number is 1, not 1.0."""
    if isinstance(value, float | np.floating):
        return str(int(value)) if value.is_integer() else repr(float(value))
    return str(value)


def level_key(text: str) -> str:
    """The same whatever the case, spaces, typography or final period, and for 1.0 and 1."""
    key = " ".join(unicodedata.normalize("NFKC", text).translate(_TYPED).casefold().split())
    return (key.rstrip("0") if _DECIMAL.fullmatch(key) else key).removesuffix(".")


def hint(wanted: str, known: Iterable[str], choices: str = "the choices are") -> str:
    """The end of a sentence about an unknown name: the nearest known one, or else the choices."""
    names = {level_key(name): name for name in known}
    for near in difflib.get_close_matches(level_key(wanted), names, n=1, cutoff=0.7):
        return f"; did you mean {quoted([names[near]])}?"
    return f"; {choices} {quoted(names.values(), most=10)}."


def row_list(numbers: Sequence[int] | pd.Index | NDArray[np.integer], most: int = 5) -> str:
    """Row numbers for use in a sentence: rows 4, 9 and 12 more."""
    shown = [str(number) for number in numbers[:most]]
    if len(numbers) > most:
        shown.append(f"{len(numbers) - most:,} more")
    return f"rows {', '.join(shown[:-1])} and {shown[-1]}" if shown[1:] else f"row {shown[0]}"


def as_levels(column: pd.Series) -> pd.Categorical:
    """Any column as categories, in sorted order: numbers by value, text by code point."""
    if isinstance(column.array, pd.Categorical):
        return column.array
    levels = pd.Categorical(column)
    return levels.rename_categories(level_name)
