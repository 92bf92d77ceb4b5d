"""A sheet of a workbook to cells."""

import io
import os
import re
import threading
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import python_calamine as calamine

from logreg_core.data.dataset import hint, level_key, level_name
from logreg_core.data.reading import limits
from logreg_core.data.reading.cells import Cells
from logreg_core.data.reading.containers import OLE, ZIP
from logreg_core.notices import Fix, InputError, quoted
from logreg_core.progress import tracked

SIGNATURES = (ZIP, OLE)

_DAMAGE = (
    calamine.CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
_STANDARD_ERROR = threading.Lock()
# The address of a cell that has content, and is past column Z or row 99,999.
_FAR_CELL = re.compile(rb' r="(?=[A-Z]{2}|[A-Z]\d{6})([A-Z]+)(\d+)"[^>/]*>')


def read_sheet(
    data: bytes, wanted: str | None, expected: Collection[str] = ()
) -> tuple[Cells, str, tuple[str, ...]]:
    """The cells of one sheet, its name, and the names of all."""
    with _damage_refused(data):
        book, sheets = _open(data)
        names = tuple(sheet.name for sheet in sheets)
        if wanted is not None and wanted not in names:
            raise InputError(
                f"The workbook has no sheet {quoted([wanted])}{hint(wanted, names)}",
                Fix("Read the main sheet", reading={"sheet": None}),
            )
        visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        # OpenDocument workbooks do not tell which cells are merged.
        merges = b"opendocument.spreadsheet" not in data[:200]
        choices = [wanted] if wanted else visible
        loaded = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in choices]
        sheet = _main_sheet([s for s in loaded if _has_names(s, expected)] or loaded)
        return _cells(sheet, merges), sheet.name, names


def sheet_names(data: bytes) -> tuple[str, ...]:
    with _damage_refused(data):
        return tuple(sheet.name for sheet in _open(data)[1])


@contextmanager
def _damage_refused(data: bytes) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        if isinstance(error, calamine.PasswordError) or "Encrypt".encode("utf-16-le") in data:
            raise InputError("The workbook has a password; save a copy without one.") from error
        raise InputError("The file is a damaged workbook; save it again from Excel.") from error
    except BaseException as error:
        # A panic of calamine's Rust code is no Exception, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise InputError(
            "The workbook has a cell that cannot be read, such as an impossible date (Excel shows "
            "#####); clear that cell, or save the sheet as CSV."
        ) from None


def _open(data: bytes) -> tuple[calamine.CalamineWorkbook, list[calamine.SheetMetadata]]:
    if data.startswith(ZIP):
        _check_archive(data)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    return book, [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]


def _check_archive(data: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one far-off cell can ask for gigabytes."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        limits.check_bytes(size, limits.MOST_UNPACKED_BYTES, "Unpacked, the workbook takes")
        for name in archive.namelist():
            if "worksheets/" not in name or not name.endswith(".xml"):
                continue
            rows = columns = 0
            for cell in _FAR_CELL.finditer(archive.read(name)):
                column = sum((letter - 64) * 26**i for i, letter in enumerate(cell[1][::-1]))
                rows, columns = max(rows, int(cell[2])), max(columns, column)
            limits.check_shape(rows, columns, limits.MOST_SHEET_CELLS)


def _rows(sheet: calamine.CalamineSheet, count: int | None = None) -> list[list[str]]:
    """Rust reports a panic on standard error itself, where the refusal is to stand alone."""
    with _STANDARD_ERROR, Path(os.devnull).open("wb") as nowhere:
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            rows = sheet.to_python(skip_empty_area=False, nrows=count)
        finally:
            os.dup2(kept, 2)
            os.close(kept)
    return [[level_name(value) for value in row] for row in tracked("Reading the sheet", rows)]


def _has_names(sheet: calamine.CalamineSheet, expected: Collection[str]) -> bool:
    if not expected or sheet.height * sheet.width > limits.MOST_SHEET_CELLS:
        return False
    found = {level_key(cell) for row in _rows(sheet, 20) for cell in row}
    return found.issuperset(map(level_key, expected))


def _main_sheet(sheets: list[calamine.CalamineSheet]) -> calamine.CalamineSheet:
    """The first sheet that is not much smaller than the largest, as a cover or a legend is."""
    sizes = [sheet.height * sheet.width for sheet in sheets]
    if not any(sizes):
        raise InputError(f"The {'sheet' if len(sheets) == 1 else 'workbook'} is empty.")
    return next(sheet for sheet, size in zip(sheets, sizes, strict=True) if 3 * size >= max(sizes))


def _cells(sheet: calamine.CalamineSheet, merges: bool) -> Cells:
    last_row, last_column = sheet.end or (0, 0)
    limits.check_shape(last_row + 1, last_column + 1, limits.MOST_SHEET_CELLS)
    rows = _rows(sheet)
    # A label merged down a column belongs to each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if left == right <= last_column:
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return Cells.from_rows(rows)
