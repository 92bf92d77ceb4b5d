"""CSV files in which no text can run as a formula when a spreadsheet opens them."""

import codecs
import io
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from logreg_core.progress import tracked

CELLS_AT_ONCE = 2**22
_FORMULA = r"^[\t\r]*[-=+@]"
# Also as people write them: -1.234,5 or -$3 or +5%.
_NUMBER = r"^[-+][$€£¥]?[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)? ?[%$€£¥]?\s*$"


def write_csv(
    table: pa.Table | pd.DataFrame,
    sink: BinaryIO,
    separator: str = ",",
    decimal: str = ".",
    for_excel: bool = False,
) -> None:
    """Write UTF-8. A DataFrame's index is not written.

    Excel misreads accents without a byte order mark, which `for_excel` adds if there are any.
    """
    table = _as_arrow(table)
    names = _guard(pa.array(table.column_names, pa.string()))
    columns, wordings = [], []
    for column in table.columns:
        if _is_numeric(column) and decimal != ".":
            column = pc.replace_substring(column.cast(pa.string()), ".", decimal)
            wordings.append(pa.array([decimal]))
        elif not _is_numeric(column):
            column = column.cast(pa.string())
            wordings.append(_wordings(column))
            column = _guard(column) if _has(wordings[-1], _is_formula) else column
        columns.append(column)
    if for_excel and any(_has(texts, _is_beyond_ascii) for texts in (names, *wordings)):
        sink.write(codecs.BOM_UTF8)

    # Between spaces, an empty cell needs quotes too.
    special = f'[{re.escape(separator)}"\r\n]' + "|^$" * (separator == " ")
    needs_quotes = partial(pc.match_substring_regex, pattern=special)
    # Arrow quotes all text or none.
    body, header = (
        "needed" if any(_has(texts, needs_quotes) for texts in part) else "none"
        for part in (wordings, [names])
    )
    options = pyarrow.csv.WriteOptions(
        delimiter=separator, quoting_style=body, quoting_header=header
    )
    table = pa.table(columns, names=names.to_pylist())
    with pyarrow.csv.CSVWriter(sink, table.schema, write_options=options) as writer:
        for batch in tracked("Writing", table.to_batches(CELLS_AT_ONCE // (len(columns) + 1))):
            writer.write_batch(batch)


def csv_bytes(table: pa.Table | pd.DataFrame) -> bytes:
    """A download."""
    write_csv(table, sink := io.BytesIO(), for_excel=True)
    return sink.getvalue()


def guarded(text: str) -> str:
    """Text as it is written: with a leading apostrophe if a spreadsheet would run it."""
    return str(_guard(pa.array([text]))[0].as_py())


def count_guarded(table: pa.Table | pd.DataFrame) -> int:
    """How many cells and names get that apostrophe."""
    table = _as_arrow(table)
    columns = [pa.array(table.column_names, pa.string()), *table.columns]
    tallies = (column.value_counts().flatten() for column in columns if not _is_numeric(column))
    guards = (counts.filter(_is_formula(texts.cast(pa.string()))) for texts, counts in tallies)
    return sum(pc.sum(counts, min_count=0).as_py() for counts in guards)


def _as_arrow(table: pa.Table | pd.DataFrame) -> pa.Table:
    if not isinstance(table, pd.DataFrame):
        return table
    columns = [pa.array(_plain(column), from_pandas=True) for _, column in table.items()]
    return pa.table(columns, names=[str(name) for name in table.columns])


def _plain(column: pd.Series) -> pd.Series:
    """Numbers or text. Levels stay coded, as pandas is slow to write them out."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.rename_categories(column.cat.categories.astype("str").tolist())
    return column.astype("str") if column.dtype.kind in "bOM" else column


def _is_numeric(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_floating(column.type) or pa.types.is_integer(column.type))


def _wordings(texts: pa.ChunkedArray) -> pa.Array:
    """What there is to examine: each text once, and only the signs of a column of plain numbers."""
    with suppress(pa.ArrowInvalid):
        texts[:100].cast(pa.float64())
        if pc.all(pc.is_finite(texts.cast(pa.float64()))).as_py():
            return pa.array(["-1.5e+1"])
    return texts.unique()


def _has(texts: pa.Array, test: Callable[[pa.Array], pa.Array]) -> bool:
    return bool(pc.any(test(texts)).as_py())


def _is_beyond_ascii(texts: pa.Array) -> pa.Array:
    return pc.invert(pc.string_is_ascii(texts))


def _is_formula(texts: pa.Array) -> pa.Array:
    return pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER)
    )


def _guard(texts: pa.Array) -> pa.Array:
    return pc.if_else(_is_formula(texts), pc.binary_join_element_wise("'", texts, ""), texts)
