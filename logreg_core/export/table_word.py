"""A table as a journal prints it, in a Word document: three rules, and no grid."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from logreg_core.progress import tracked

# XML has no way to hold these.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
MARGIN, NARROWEST_LABELS = Cm(2), Cm(3.6)
# The room for one character of the table's type, and around a cell's text.
CHARACTER, PADDING = Pt(3.9), Pt(10)
CELL_MARGIN = Pt(3)
LONGEST_LABEL, LONGEST_HEADING = 34, 16

Rows = Sequence[tuple[str, Sequence[str]]]


def word_document(
    title: str,
    headings: Sequence[str],
    rows: Rows,
    footnotes: str,
    methods: str,
) -> bytes:
    """Each row has a style: block (a heading across the table), main or indented."""
    document = docx.Document()
    properties = document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now(UTC)
    normal = document.styles["Normal"]
    normal.font.name, normal.font.size = "Times New Roman", Pt(11)
    # An empty cell is as high as its style's type, so that has to be the table's own.
    in_cells = document.styles.add_style("Table Text", WD_STYLE_TYPE.PARAGRAPH)
    in_cells.base_style, in_cells.font.size = normal, Pt(9)
    widths = _widths(headings, rows)
    room = _fit_page(document, widths)
    if _needed(widths) > room:
        rows = [
            (style, [own[0], *(t.replace(" (", "\n(") for t in own[1:])]) for style, own in rows
        ]
        widths = _widths(headings, rows)
    # The labels give way first, and the p-values never.
    labels, *middle, last = widths
    labels = min(labels, max(room - sum(widths[1:]), NARROWEST_LABELS))
    widths = [labels, *(width * (room - labels - last) // sum(middle) for width in middle), last]

    caption = document.add_paragraph()
    _write(caption, "Table 1. ", bold=True)
    _write(caption, title)
    caption.paragraph_format.keep_with_next, caption.paragraph_format.space_after = True, Pt(6)
    table = document.add_table(0, len(headings))
    table.autofit = False
    margins = OxmlElement("w:tblCellMar")
    width = {qn("w:w"): str(CELL_MARGIN.twips), qn("w:type"): "dxa"}
    margins.extend(OxmlElement(f"w:{side}", width) for side in ("left", "right"))
    table._tbl.tblPr.insert_element_before(margins, "w:tblLook")
    for column, own in zip(table.columns, widths, strict=True):
        column.width = Emu(own)
    lines = [("heading", headings), *rows]
    for number, (style, texts) in enumerate(tracked("Laying out the table", lines)):
        row = table.add_row()
        flags = ["w:cantSplit", *["w:tblHeader"] * (style == "heading")]
        row._tr.get_or_add_trPr().extend(map(OxmlElement, flags))
        cells = [row.cells[0].merge(row.cells[-1])] if style == "block" else row.cells
        for place, (cell, text) in enumerate(zip(cells, texts, strict=False)):
            _rule(cell, ["top"] * (number == 0) + ["bottom"] * (number in (0, len(rows))))
            # Setting the paragraph's own style would search all the styles, for every cell.
            cell.paragraphs[0]._p.style = in_cells.style_id
            _fill(cell, text, style, is_label=place == 0)

    notes = document.add_paragraph()
    notes.paragraph_format.space_before = Pt(4)
    _write(notes, footnotes, size=Pt(8.5))
    heading = document.add_paragraph()
    heading.paragraph_format.keep_with_next, heading.paragraph_format.space_after = True, Pt(4)
    _write(heading, "Statistical methods", bold=True)
    _write(document.add_paragraph(), methods)
    sink = io.BytesIO()
    document.save(sink)
    return sink.getvalue()


def _fit_page(document: Document, widths: Sequence[int]) -> int:
    """The room across the page. A wide table turns it on its side."""
    section = document.sections[0]
    section.left_margin = section.right_margin = MARGIN
    short, long = section.page_width or 0, section.page_height or 0
    if _needed(widths) <= short - 2 * MARGIN:
        return short - 2 * MARGIN
    section.orientation = WD_ORIENT.LANDSCAPE
    section.page_width, section.page_height = Emu(long), Emu(short)
    return long - 2 * MARGIN


def _widths(headings: Sequence[str], rows: Rows) -> list[int]:
    """Room for each column's longest line of text. Labels and headings may wrap."""

    def length(text: str) -> int:
        return max(map(len, text.split("\n")))

    columns = zip(headings, *(texts for style, texts in rows if style != "block"), strict=True)
    lengths = [max(min(length(top), LONGEST_HEADING), *map(length, own)) for top, *own in columns]
    lengths[0] = min(lengths[0] + 4, LONGEST_LABEL)
    return [CHARACTER * count + PADDING for count in lengths]


def _needed(widths: Sequence[int]) -> int:
    return min(widths[0], NARROWEST_LABELS) + sum(widths[1:])


def _fill(cell: _Cell, text: str, style: str, is_label: bool) -> None:
    paragraph = cell.paragraphs[0]
    _write(paragraph, text, bold=style in ("heading", "block"))
    layout = paragraph.paragraph_format
    layout.space_before, layout.space_after = Pt(1 if style == "indented" else 3), Pt(1)
    layout.line_spacing, layout.keep_with_next = 1, style in ("heading", "block")
    layout.alignment = WD_ALIGN_PARAGRAPH.LEFT if is_label else WD_ALIGN_PARAGRAPH.CENTER
    if is_label and style == "indented":
        layout.left_indent = Cm(0.35)
    if style == "heading":
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM


def _rule(cell: _Cell, sides: Sequence[str]) -> None:
    if sides:
        borders = OxmlElement("w:tcBorders")
        line = {qn("w:val"): "single", qn("w:sz"): "8", qn("w:color"): "000000"}
        borders.extend(OxmlElement(f"w:{side}", line) for side in sides)
        cell._tc.get_or_add_tcPr().append(borders)


def _write(paragraph: Paragraph, text: str, bold: bool = False, size: Pt | None = None) -> None:
    run = paragraph.add_run(_CONTROLS.sub(" ", text))
    run.font.size, run.bold = size, bold
