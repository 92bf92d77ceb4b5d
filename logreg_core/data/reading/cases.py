"""A source to rows for a model to score."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from logreg_core.data.dataset import (
    Dataset,
    ReadOptions,
    hint,
    level_key,
    no_such_column,
)
from logreg_core.data.reading.cells import Mask
from logreg_core.data.reading.column import Column, Remarks, Typed
from logreg_core.data.reading.conventions import conventions_of
from logreg_core.data.reading.detection import detect
from logreg_core.data.reading.known import Known, as_known
from logreg_core.data.reading.labels import labels
from logreg_core.data.reading.opening import (
    Source,
    name_of,
    open_source,
)
from logreg_core.data.reading.table import (
    DETECT,
    UNDECLARED,
    columns_of,
    dataset_of,
    read_columns,
    with_gaps,
)
from logreg_core.data.reading.typed import as_written
from logreg_core.notices import InputError, quoted


@dataclass(frozen=True, eq=False)
class Cases:
    """Rows for a model to score."""

    dataset: Dataset
    # Every column as its source has it.
    cells: pa.Table
    # Rows that look like totals or notes.
    suspects: Mask
    # For a column, the rows whose cell may have been meant in another way than it was read.
    doubtful: Mapping[str, Mask]

    @cached_property
    def written(self) -> pa.Table:
        """Every column as the user wrote it."""
        return pa.table(list(map(as_written, self.cells.columns)), self.cells.column_names)


def read_cases(
    source: Source,
    known: Mapping[str, Known],
    name: str | None = None,
    options: ReadOptions = DETECT,
    whole: bool = False,
) -> Cases:
    """Every row with content, with the known columns typed as a model knows them.

    With `whole`, the data set has the file's other columns too.
    """
    required = [column for column in known if known[column].required]
    opened = open_source(source, options, expected=required)
    layout, conventions = (
        opened.layout,
        conventions_of(opened.layout.table, opened.options.separator),
    )
    in_file = columns_of(opened, conventions)
    by_key = {level_key(column): column for column in in_file if column not in known}
    found = {c: c if c in in_file else by_key.get(level_key(c)) for c in known}
    others = [column for column in in_file if column not in found.values()]
    if absent := [column for column in required if found[column] is None]:
        if (error := no_such_column(absent[0], others, layout.notices)).fixes:
            raise error
        ending = hint(absent[0], others, choices="its other columns are") if others else "."
        raise InputError(f"The model needs {quoted(absent)}, which the table lacks{ending}")
    columns = {c: with_gaps(in_file[own], known[c].format) for c, own in found.items() if own}
    columns |= {column: in_file[column] for column in others if whole}

    def typed_for_model(key: str, column: Column) -> Typed:
        if key in known:
            return as_known(column, known[key])
        # A column that the model does not use is no reason to refuse the file.
        with suppress(InputError):
            return detect(replace(column, remarks=Remarks()))
        return labels(replace(column, remarks=Remarks()))

    typed, remarks = read_columns(columns, typed_for_model)
    dataset = dataset_of(name or name_of(source), opened, conventions, typed, remarks)
    formats = {c: known[c].format for c in typed if c in known and known[c].format != UNDECLARED}
    return Cases(
        replace(dataset, formats=formats),
        layout.table,
        np.isin(layout.numbers, layout.suspects),
        {key: own.doubtful for key, own in remarks.items() if own.doubtful is not None},
    )
