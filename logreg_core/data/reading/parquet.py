"""Parquet, whose columns already have names and types."""

import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.data.reading import limits
from logreg_core.notices import InputError, Notice, quoted

SIGNATURE = b"PAR1"


def read_parquet(data: bytes) -> tuple[pa.Table, list[Notice]]:
    """Numbers as they are and all else as text, without the columns that hold lists or bytes."""
    import pyarrow.parquet

    try:
        about = pyarrow.parquet.read_metadata(pa.BufferReader(data))
        limits.check_shape(about.num_rows, about.num_columns, limits.MOST_CELLS)
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.check_bytes(size, limits.MOST_UNPACKED_BYTES, "Unpacked, the file takes")
        # Text stays a dictionary until its full size is known: one value may fill a million cells.
        coded = range(about.num_columns)
        table = pyarrow.parquet.ParquetFile(pa.BufferReader(data), read_dictionary=coded).read()
        table.validate(full=True)
        size = sum(_size_as_text(chunk) for column in table.columns for chunk in column.chunks)
        limits.check_bytes(size, limits.MOST_UNPACKED_BYTES, "Unpacked, the file takes")
        names = table.column_names
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError("The Parquet file is damaged or cut short.") from error

    kept, columns, unread = [], [], []
    for name, column in zip(names, table.columns, strict=True):
        is_number = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
        try:
            if pa.types.is_boolean(column.type):
                column = pc.if_else(column, "True", "False")
            columns.append(column if is_number else column.cast(pa.string()).fill_null(""))
            kept.append(name)
        except pa.ArrowException:
            unread.append(name)
    message = f"Skipped {quoted(unread)}, whose cells are not single numbers, dates or text."
    notices = [Notice("columns_dropped", message, tuple(unread))] if unread else []
    return pa.table(columns, names=kept), notices


def _size_as_text(chunk: pa.Array) -> int:
    if not pa.types.is_dictionary(chunk.type):
        return 0
    return int(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices), min_count=0).as_py())
