"""CSV files in which no text can run as a formula when a spreadsheet opens them."""

import io
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_BATCH_ROWS = 50_000
_FORMULA = r"^[\t\r]*[-=+@]"
# Also as people write them: -1.234,5 or -$3 or +5%.
_NUMBER = r"^[-+][$€£¥]?[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?[%$€£¥]?\s*$"
_NEEDS_QUOTES = '[,"\r\n]'
_PLAIN = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")


def write_csv(table: pa.Table | pd.DataFrame, sink: BinaryIO, header: bool = True) -> None:
    """Write UTF-8 with commas, quoting only where needed. A DataFrame's index is not written."""
    if isinstance(table, pd.DataFrame):
        columns = [_as_arrow(column) for _, column in table.items()]
        table = pa.table(columns, names=[str(name) for name in table.columns])
    if header:
        _write_rows([pa.array([name]) for name in table.column_names], sink)
    for batch in table.to_batches(_BATCH_ROWS):
        if batch.num_rows:
            _write_rows(batch.columns, sink)


def csv_bytes(table: pa.Table | pd.DataFrame) -> bytes:
    sink = io.BytesIO()
    write_csv(table, sink)
    return sink.getvalue()


def guarded(text: str) -> str:
    """Text as it is written: with a leading apostrophe if a spreadsheet would run it."""
    return str(_guard(pa.array([text]))[0].as_py())


def _as_arrow(column: pd.Series) -> pa.Array:
    return pa.array(
        column.astype("str") if column.dtype.kind in "bOM" else column, from_pandas=True
    )


def _write_rows(columns: list[pa.Array], sink: BinaryIO) -> None:
    columns = [c if pa.types.is_floating(c.type) else _guard(c.cast(pa.string())) for c in columns]
    # Arrow quotes all text or none, so it writes the batches that need no quotes.
    needs_quotes = [c.type == pa.string() and _has_bytes(c, b',"\r\n') for c in columns]
    if not any(needs_quotes):
        pyarrow.csv.write_csv(pa.table(columns, names=[""] * len(columns)), sink, _PLAIN)
        return
    texts = [
        (_quote(column) if needs else column.cast(pa.string())).fill_null("")
        for column, needs in zip(columns, needs_quotes, strict=True)
    ]
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*texts, ","), "\n", "")
    sink.write(_content(lines))


def _content(texts: pa.Array) -> bytes:
    """The bytes of all the texts, end to end."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return bytes(memoryview(data or b"")[starts[0] : starts[-1]])


def _has_bytes(texts: pa.Array, wanted: bytes) -> bool:
    """One scan of the memory, far quicker than a pattern tried on each cell."""
    content = _content(texts)
    return any(byte in content for byte in wanted)


def _guard(texts: pa.Array) -> pa.Array:
    if not _has_bytes(texts, b"-=+@") or _are_plain_numbers(texts):
        return texts
    is_formula = pc.and_not(
        pc.match_substring_regex(texts, _FORMULA), pc.match_substring_regex(texts, _NUMBER)
    )
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", texts, ""), texts)


def _are_plain_numbers(texts: pa.Array) -> bool:
    """Spares the patterns in the usual case, a column whose only signs open numbers."""
    signed = texts.filter(pc.starts_with(texts, "-"))
    if _has_bytes(texts, b"=+@\t\r") or _has_bytes(signed, b"nN"):
        return False
    try:
        signed.cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return True


def _quote(texts: pa.Array) -> pa.Array:
    enclosed = pc.binary_join_element_wise('"', pc.replace_substring(texts, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(texts, _NEEDS_QUOTES), enclosed, texts)
