"""A source to a Dataset, with each column typed by what it holds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.data.dataset import (
    ColumnFormat,
    Dataset,
    Reading,
    ReadOptions,
    no_such_column,
)
from logreg_core.data.reading.cells import numbered
from logreg_core.data.reading.column import Column, Conventions, Remarks, Typed, notices_of
from logreg_core.data.reading.conventions import conventions_of
from logreg_core.data.reading.detection import detect
from logreg_core.data.reading.layout import is_blank
from logreg_core.data.reading.opening import (
    Opened,
    Source,
    name_of,
    open_source,
)
from logreg_core.notices import Fix, InputError, Notice, counted, quoted
from logreg_core.progress import stage
from logreg_core.threads import each_column

DETECT = ReadOptions()
UNDECLARED = ColumnFormat()


def read_table(source: Source, name: str | None = None, options: ReadOptions = DETECT) -> Dataset:
    """Read a file, given as its bytes or as a path, or a DataFrame."""
    opened = open_source(source, options)
    if not options.sheet and (others := [s for s in opened.sheets if s != opened.options.sheet]):
        message = f"Read {quoted([str(opened.options.sheet)])}, and not {quoted(others)}."
        fixes = tuple(Fix(f"Read {quoted([s])}", reading={"sheet": s}) for s in others[:2])
        opened.layout.notices.append(Notice("sheet", message, fixes=fixes))
    conventions = conventions_of(opened.layout.table, opened.options.separator)
    columns = columns_of(opened, conventions)
    unnamed = set(numbered(len(columns))).intersection(columns)
    if padding := [column for column in unnamed if is_blank(columns[column].cells)]:
        message = f"Skipped {counted(len(padding), 'column')} with no name and no content."
        opened.layout.notices.append(Notice("columns_dropped", message))
    columns = {key: column for key, column in columns.items() if key not in padding}
    if len(columns) < 2:
        advice = "; set the separator" if opened.options.separator else ""
        raise InputError(
            f"Only one column was found, and a model needs a target and a feature{advice}."
        )
    # Each column's text is let go once it has been typed, which keeps the peak of memory low.
    opened = replace(opened, layout=replace(opened.layout, table=None))
    typed, remarks = read_columns(columns, lambda _, column: detect(column))
    return dataset_of(name or name_of(source), opened, conventions, typed, remarks)


def columns_of(opened: Opened, conventions: Conventions) -> dict[str, Column]:
    """The table's columns, with what the user has said about them."""
    table, numbers, options = opened.layout.table, opened.layout.numbers, opened.options
    columns = {
        name: Column(
            name, cells, numbers, options, conventions, opened.declared.get(name, UNDECLARED)
        )
        for name, cells in zip(table.column_names, table.columns, strict=True)
    }
    mentioned = {
        "missing_cells": [name for _, name in options.missing_cells],
        "missing_values": [name for name, _ in options.missing_values],
        "label_columns": options.label_columns,
    }
    for option, names in mentioned.items():
        for name in [name for name in names if name not in columns]:
            fix = Fix("Forget that choice", reading={option: ()})
            raise InputError(str(no_such_column(name, columns)), fix)
    for name in set(mentioned["missing_cells"]):
        cells = columns[name].cells
        chosen = np.isin(numbers, [row for row, own in options.missing_cells if own == name])
        gap = "" if columns[name].is_undecided else None
        columns[name] = replace(
            columns[name], cells=pc.if_else(chosen, pa.scalar(gap, cells.type), cells)
        )
        columns[name].count("read as missing, as asked", int(chosen.sum()))
    for name, value in options.missing_values:
        columns[name] = with_gaps(columns[name], ColumnFormat(missing_ranges=((value, value),)))
    return columns


def with_gaps(column: Column, format: ColumnFormat) -> Column:
    """The column with this format's missing values declared beside its own."""
    ranges = column.declared.missing_ranges + format.missing_ranges
    return replace(column, declared=column.declared.model_copy(update={"missing_ranges": ranges}))


def read_columns(
    columns: dict[str, Column], read: Callable[[str, Column], Typed]
) -> tuple[dict[str, Typed], dict[str, Remarks]]:
    """Empties `columns`, so that the text of each can be freed."""
    remarks = {name: column.remarks for name, column in columns.items()}
    rows = max((len(column.cells) for column in columns.values()), default=0)

    def read_one(name: str) -> Typed:
        column = columns.pop(name)
        values = read(name, column)
        column.remarks.format |= column.declared.model_dump(
            include={"missing_ranges", "missing_texts"}
        )
        # Arrow lends its memory, or that of the user's own frame, for reading only.
        return np.require(values, requirements="W") if isinstance(values, np.ndarray) else values

    with stage("Reading the columns"):
        typed = dict(zip(remarks, each_column(read_one, remarks, rows), strict=True))
    pa.default_memory_pool().release_unused()
    return typed, remarks


def dataset_of(
    name: str,
    opened: Opened,
    conventions: Conventions,
    typed: dict[str, Typed],
    remarks: dict[str, Remarks],
) -> Dataset:
    layout = opened.layout
    table = pd.DataFrame(typed, index=pd.Index(layout.numbers), copy=False)
    decimal = opened.options.decimal or conventions.decimal
    options = replace(opened.options, header_row=layout.header_row, decimal=decimal)
    parts = [
        f"Read {counted(len(table), 'row')} and {counted(len(typed), 'column')} from {opened.form}"
    ]
    if decimal == ",":
        parts.append("with decimal commas")
    if (header := layout.header_row) is not None:
        parts.append(f"with the header in row {header}" if header else "with no header")
    return Dataset(
        name,
        table,
        (*layout.notices, *notices_of(remarks)),
        Reading(f"{', '.join(parts)}.", options, opened.sheets) if opened.form else None,
        {c: ColumnFormat(**own.format) for c, own in remarks.items() if any(own.format.values())},
        {
            c: pd.Series(own.spellings, table.index)
            for c, own in remarks.items()
            if own.spellings is not None
        },
    )
