"""From a source of any format to a table of named columns, whose cells are yet to be typed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from logreg_core.data.dataset import ColumnFormat, ReadOptions
from logreg_core.data.reading import containers, limits, packages, parquet, weka, workbook
from logreg_core.data.reading.decoding import decode
from logreg_core.data.reading.delimited import SEPARATORS, read_delimited
from logreg_core.data.reading.layout import Layout, find_table
from logreg_core.data.reading.typed import frame_table, reopened, typed_layout
from logreg_core.notices import InputError, quoted

Source = bytes | str | Path | pd.DataFrame


@dataclass(frozen=True)
class Opened:
    layout: Layout
    # For a sentence, such as “a Parquet file”; None for a DataFrame.
    form: str | None
    # The options that were given, with the encoding, separator and sheet that were found.
    options: ReadOptions
    # The sheets of a workbook, or the tables of an archive.
    sheets: tuple[str, ...] = ()
    declared: Mapping[str, ColumnFormat] = field(default_factory=dict)


def open_source(source: Source, options: ReadOptions, expected: Collection[str] = ()) -> Opened:
    """Cases to score have `expected` names, which help to find their sheet and header."""
    if isinstance(source, pd.DataFrame):
        # pandas has marked what is missing, so an NA that is left is meant.
        options = replace(options, na_is_missing=bool(options.na_is_missing))
        return Opened(typed_layout(reopened(frame_table(source)), options), None, options)
    # Each form of the content is let go as soon as the next exists, to keep the peak of memory low.
    data, wrapping = containers.unpack(_bytes_of(source), options.sheet)
    containers.refuse_foreign(data)
    options = replace(options, sheet=None) if wrapping.members else options
    if not (opened := _open_binary(data, options, expected)):
        # Old DOS programs end a file with Ctrl-Z.
        data = data.removesuffix(b"\x1a")
        text, encoding, notices = decode(data, options.encoding)
        options = replace(options, encoding=encoding)
        if weka.is_arff(text):
            opened = Opened(typed_layout(weka.read_arff(text), options), "an ARFF file", options)
        else:
            data = data if encoding in ("ascii", "utf-8") else text.encode(errors="replace")
            del text
            opened = _open_delimited(data, options, expected)
        opened.layout.notices[:0] = notices
    if wrapping.members:
        options = replace(opened.options, sheet=wrapping.member)
        opened = replace(opened, options=options, sheets=wrapping.members)
    return replace(opened, form=f"{opened.form}{wrapping.phrase}")


def name_of(source: Source) -> str:
    return Path(source).name if isinstance(source, str | Path) else "table"


def is_workbook(data: bytes) -> bool:
    try:
        return data.startswith(workbook.SIGNATURES) and not containers.member_names(data)
    except InputError:
        return False


def sheet_names(data: bytes) -> tuple[str, ...]:
    """What there is to choose from when one sheet, or one table of an archive, cannot be read."""
    try:
        if (members := containers.member_names(data))[1:]:
            return members
        data = containers.unpack(data, None)[0] if members else data
        return workbook.sheet_names(data) if data.startswith(workbook.SIGNATURES) else ()
    except InputError:
        return ()


def _open_binary(data: bytes, options: ReadOptions, expected: Collection[str]) -> Opened | None:
    options = replace(options, separator=None, decimal=None)
    if data.startswith(parquet.SIGNATURE):
        return Opened(typed_layout(parquet.read_parquet(data), options), "a Parquet file", options)
    if package := packages.package_of(data):
        table, declared = packages.read_package(data, package, options.encoding)
        return Opened(typed_layout(table, options), package[0], options, declared=declared)
    if data.startswith(workbook.SIGNATURES):
        cells, sheet, sheets = workbook.read_sheet(data, options.sheet, expected)
        form = f"sheet {quoted([sheet])}" + (f" of {len(sheets)}" if sheets[1:] else "")
        layout = find_table(cells, options, expected)
        return Opened(layout, form, replace(options, sheet=sheet), sheets)
    return None


def _open_delimited(data: bytes, options: ReadOptions, expected: Collection[str]) -> Opened:
    cells, separator, doubts = read_delimited(data, options)
    layout = find_table(cells, options, expected)
    layout.notices[:0] = doubts
    between = SEPARATORS.get(separator, f"“{separator}”")
    form = f"{str(options.encoding).upper()} text separated by {between}"
    return Opened(layout, form, replace(options, separator=separator))


def _bytes_of(source: bytes | str | Path) -> bytes:
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                size = Path(source).stat().st_size
                limits.check_bytes(size, limits.MOST_BYTES, "The file has")
                # A pipe has no size to check beforehand.
                source = file.read() if Path(source).is_file() else file.read(limits.MOST_BYTES + 1)
        except OSError as error:
            reason = (error.strerror or "it is unreadable").lower()
            raise InputError(f"{quoted([str(source)])} cannot be opened: {reason}.") from error
    limits.check_bytes(len(source), limits.MOST_BYTES, "The file has")
    if not source:
        raise InputError("The file is empty.")
    return source
