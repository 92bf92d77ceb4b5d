"""A table with typed columns, and where it came from."""

import difflib
import hashlib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from logreg_core.notices import InputError, Notice, counted, quoted

ColumnType = Literal["numeric", "categorical", "date", "text", "empty"]
Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]

# The level of an empty cell in a column of ticks. It sorts first, and so is the reference.
BLANK = "(blank)"

_TYPED = str.maketrans("‘’“”–−", "''\"\"--")
_DECIMAL = re.compile(r"[+-]?\d+\.\d*")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. What is left at None is detected."""

    # A space stands for any run of spaces and tabs.
    separator: str | None = None
    decimal: Mark | None = None
    encoding: str | None = None
    # The row of the file that names the columns, counted from 1; 0 if there is none.
    header_row: int | None = None
    # A sheet of a workbook, or a file in a zip archive.
    sheet: str | None = None
    na_is_missing: bool | None = None
    infinity_is_missing: bool = False
    # For dates that fit more than one order.
    date_order: DateOrder | None = None
    # Rows to set aside, by their numbers in the file.
    skip_rows: tuple[int, ...] = ()
    # Cells to read as missing, each as its row number and its column's name.
    missing_cells: tuple[tuple[int, str], ...] = ()
    # Numbers that stand for a missing value, each after its column's name.
    missing_values: tuple[tuple[str, float], ...] = ()
    # Columns to keep as labels, even if they look like numbers or dates.
    label_columns: tuple[str, ...] = ()
    # Whether a quotation mark is text like any other, and encloses no cell.
    literal_quotes: bool = False

    def __post_init__(self) -> None:
        if self.decimal not in (None, *get_args(Mark)):
            raise InputError("The decimal mark must be a point or a comma.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise InputError("The order of dates must be dmy, mdy or ymd.")
        # JSON gives lists, which cannot be hashed.
        for name in ("skip_rows", "label_columns"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for name in ("missing_cells", "missing_values"):
            object.__setattr__(self, name, tuple(map(tuple, getattr(self, name))))


class ColumnFormat(BaseModel):
    """How one column was read. A model keeps it, to read new cases in the same way."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    decimal: Mark | None = None
    thousands: str | None = None
    # As written beside the numbers: %, $ or kg.
    unit: str | None = None
    # Set for every column of dates, and for no other.
    date_order: DateOrder | None = None
    # Set if years had two digits: such a year is the latest that is not after this one.
    last_year: int | None = None
    # Each code of a statistics package, with the level that it stands for.
    value_labels: tuple[tuple[str, str], ...] = ()
    # Values that the file or the user declared missing, as closed ranges of numbers or as texts.
    missing_ranges: tuple[tuple[float, float], ...] = ()
    missing_texts: tuple[str, ...] = ()
    # The level of an empty cell, in a column of ticks.
    blank_level: str | None = None


@dataclass(frozen=True)
class Reading:
    """How a file was read: in a sentence, and as the options that were given or detected."""

    sentence: str
    options: ReadOptions
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A typed table whose index holds the row numbers of the user's file.

    Numeric columns are float64, dates are datetime64 and free text is str. Categories are text, in
    the order that the source declares, or else sorted. Data sets of equal content are equal.
    """

    name: str
    table: pd.DataFrame
    notices: tuple[Notice, ...] = ()
    # None for a table that came from no file.
    reading: Reading | None = None
    # Only for the columns that have something to remember.
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    # The cells of numeric columns in which one number has several spellings, as 1.1 and 1.10.
    spellings: Mapping[str, pd.Series] = field(default_factory=dict)

    @classmethod
    def from_table(cls, name: str, table: pd.DataFrame) -> "Dataset":
        """Wrap columns that already have their types, numbering the rows from 1."""
        return cls(name, table.set_axis(pd.RangeIndex(1, len(table) + 1)))

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "table") -> "Dataset":
        """Any DataFrame, typed by its dtypes. Rows are numbered from 1, whatever its index."""
        from logreg_core.data.reading import read_table

        return read_table(frame, name)

    @cached_property
    def digest(self) -> str:
        """Changes with any cell, name, type or row number of the table."""
        digest = hashlib.sha256(np.ascontiguousarray(self.table.index, dtype=np.int64).data)
        for name, column in (*self.table.items(), *self.spellings.items()):
            digest.update(repr((name, str(column.dtype))).encode())
            digest.update(_content(column))
        return digest.hexdigest()

    def __repr__(self) -> str:
        rows, columns = self.table.shape
        return f"<Dataset {self.name!r}: {counted(rows, 'row')}, {counted(columns, 'column')}>"

    def __hash__(self) -> int:
        # The digest reads every cell, which only a comparison of two data sets needs.
        return hash((self.name, self.table.shape))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Dataset) and self._key == other._key)

    @property
    def _key(self) -> tuple[object, ...]:
        return self.digest, self.name, self.notices, self.reading, self.formats

    def column(self, name: str) -> pd.Series:
        if name not in self.table.columns:
            raise no_such_column(name, self.table.columns, self.notices)
        return self.table[name]

    def levels(self, name: str) -> pd.Categorical:
        """A column as categories. As codes, 1.1 and 1.10 are two."""
        column = self.column(name)
        if name in self.spellings:
            column = self.spellings[name].reindex(column.index).where(column.notna())
        return as_levels(column)

    def type_of(self, name: str) -> ColumnType:
        column = self.column(name)
        if column.isna().all():
            return "empty"
        if isinstance(column.dtype, pd.CategoricalDtype):
            return "categorical"
        if column.dtype.kind == "M":
            return "date"
        return "numeric" if column.dtype.kind == "f" else "text"


def _content(column: pd.Series) -> memoryview | bytes:
    if isinstance(levels := column.array, pd.Categorical):
        return repr((levels.categories.tolist(), levels.ordered)).encode() + levels.codes.tobytes()
    if column.dtype.kind in "fM":
        return np.ascontiguousarray(column).view(np.uint8).data
    return pd.util.hash_array(column.to_numpy(), categorize=False).tobytes()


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


def no_such_column(name: str, known: Iterable[str], notices: Sequence[Notice] = ()) -> InputError:
    """A name with letters beyond ASCII may be there, and garbled by a guessed encoding.

    Any name may be on another sheet.
    """
    message = f"There is no column {quoted([name])}"
    for notice in notices:
        if notice.kind == "encoding" and not name.isascii():
            return InputError(f"{message}: t{notice.message[1:]}", *notice.fixes)
    sheets = [fix for notice in notices if notice.kind == "sheet" for fix in notice.fixes]
    return InputError(message + " in this sheet" * bool(sheets) + hint(name, known), *sheets)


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
