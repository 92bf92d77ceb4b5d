"""A sheet of a workbook to cells."""

import io
import re
import zipfile
import zlib

import python_calamine as calamine

from logreg_core.data.dataset import hint, level_name
from logreg_core.data.reading import limits
from logreg_core.data.reading.cells import Cells
from logreg_core.notices import InputError, quoted

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
SIGNATURES = (_ZIP, _OLE)

_DAMAGE = (
    calamine.CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)
# The address of a cell that has content, and is past column Z or row 99,999.
_FAR_CELL = re.compile(rb' r="(?=[A-Z]{2}|[A-Z]\d{6})([A-Z]+)(\d+)"[^>/]*>')


def read_sheet(data: bytes, wanted: str | None) -> tuple[Cells, str, tuple[str, ...]]:
    """The cells of one sheet, its name, and the names of all."""
    try:
        book, sheets = _open(data)
        names = tuple(sheet.name for sheet in sheets)
        if wanted is not None and wanted not in names:
            raise InputError(f"The workbook has no sheet {quoted([wanted])}{hint(wanted, names)}")
        visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        # OpenDocument workbooks do not tell which cells are merged.
        merges = b"opendocument.spreadsheet" not in data[:200]
        choices = [wanted] if wanted else visible
        sheet = _main_sheet([book.get_sheet_by_name(n, load_merged_cells=merges) for n in choices])
        return _cells(sheet, merges), sheet.name, names
    except InputError:
        raise
    except _DAMAGE as error:
        if isinstance(error, calamine.PasswordError) or "Encrypt".encode("utf-16-le") in data:
            raise InputError("The workbook has a password; save a copy without one.") from error
        raise InputError(
            "The file is a damaged workbook, or an archive of something else; save it again from "
            "Excel, or unpack it."
        ) from error


def sheet_names(data: bytes) -> tuple[str, ...]:
    """What there is to choose from when one sheet cannot be read; nothing for another file."""
    try:
        return tuple(sheet.name for sheet in _open(data)[1]) if data.startswith(SIGNATURES) else ()
    except _DAMAGE:
        return ()


def _open(data: bytes) -> tuple[calamine.CalamineWorkbook, list[calamine.SheetMetadata]]:
    if data.startswith(_ZIP):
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


def _main_sheet(sheets: list[calamine.CalamineSheet]) -> calamine.CalamineSheet:
    """The first sheet that is not much smaller than the largest, as a cover or a legend is."""
    sizes = [sheet.height * sheet.width for sheet in sheets]
    if not any(sizes):
        raise InputError(f"The {'sheet' if len(sheets) == 1 else 'workbook'} is empty.")
    return next(sheet for sheet, size in zip(sheets, sizes, strict=True) if 3 * size >= max(sizes))


def _cells(sheet: calamine.CalamineSheet, merges: bool) -> Cells:
    last_row, last_column = sheet.end or (0, 0)
    limits.check_shape(last_row + 1, last_column + 1, limits.MOST_SHEET_CELLS)
    rows = [[level_name(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    # A label merged down a column belongs to each of its rows.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        if left == right <= last_column:
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    return Cells.from_rows(rows)
