"""A table with typed columns, and where it came from."""

import hashlib
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from logreg_core.notices import Notice

ColumnType = Literal["numeric", "categorical", "date", "text", "empty"]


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

    @classmethod
    def from_table(cls, name: str, table: pd.DataFrame) -> "Dataset":
        """Wrap columns that already have their types, numbering the rows from 1."""
        table = table.set_axis(pd.RangeIndex(1, len(table) + 1))
        digest = hashlib.sha256(repr(list(table.columns)).encode())
        digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
        return cls(name, table, digest.hexdigest())

    def type_of(self, name: str) -> ColumnType:
        column = self.table[name]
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


def as_levels(column: pd.Series) -> pd.Categorical:
    """Any column as categories, in sorted order: numbers by value, text by code point."""
    levels = pd.Categorical(column)
    return levels.rename_categories([level_name(value) for value in levels.categories])
