"""Bringing in a file or pasted text. One that cannot be used changes nothing that was there."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from logreg_core.data.dataset import Dataset, ReadOptions
from logreg_core.data.reading import SEPARATORS, read_table, sheet_names
from logreg_core.data.selection import select_rows
from logreg_core.data.suggest import suggest_roles
from logreg_core.data.target import is_continuous
from logreg_core.notices import InputError, counted
from pages.ui import state
from pages.ui.notices import show_notices
from pages.ui.text import plain

DOUBTS = ("ambiguous", "encoding", "stray_text")
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
}


@dataclass(frozen=True, eq=False)
class Source:
    """The bytes are kept, because an uploader forgets its file when the page is left."""

    name: str
    data: bytes
    options: ReadOptions = field(default_factory=ReadOptions)
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Refusal:
    source: Source
    reason: str
    # If it was the suggested roles that failed, others may do.
    dataset: Dataset | None = None


def show_uploader() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.file_uploader(
            "Upload a table: CSV or other delimited text, Excel or Parquet",
            key="table-file",
            on_change=_take_file,
        )
        with st.popover("Paste", icon=":material/content_paste:"), st.form("paste", border=False):
            st.text_area("Cells from a spreadsheet, or CSV text", key="pasted", width=420)
            st.form_submit_button("Read the text", on_click=_take_text)
        options = st.container(horizontal=True, vertical_alignment="center", width="content")
    if source := st.session_state.get("arriving-source"):
        with st.spinner(f"Reading {plain(source.name)}…"):
            try:
                _read(source)
            except Exception:
                # Left in the queue, the file would fail again on every run.
                _queue(None)
                raise
        _queue(None)
        st.rerun()
    with options:
        if refusal := st.session_state.get("refusal"):
            _options(refusal.source)
        elif state.inputs().uses_upload and "loaded-source" in st.session_state:
            _options(st.session_state["loaded-source"])
    if refusal:
        _show_refusal(refusal)


def show_reading(dataset: Dataset) -> None:
    """How the file was read, with a count of all that was skipped or interpreted."""
    rows, columns = dataset.table.shape
    size = f"{counted(rows, 'row')} and {counted(columns, 'column')}."
    doubts = [notice for notice in dataset.notices if notice.kind in DOUBTS]
    told = [dataset.reading.sentence if dataset.reading else size]
    told += [notice.message for notice in dataset.notices if notice not in doubts]
    st.caption(f"**{plain(dataset.name)}** · {plain(' '.join(told))}")
    show_notices(doubts, "reading", most=1)


def _take_file() -> None:
    _dismiss()
    if file := st.session_state["table-file"]:
        _queue(Source(file.name, file.getvalue()))


def _take_text() -> None:
    _queue(Source("Pasted text", st.session_state.pasted.encode(errors="replace")))


def _queue(source: Source | None) -> None:
    """Read in the page's run and not in a callback, where nothing could show that it is busy."""
    st.session_state["arriving-source"] = source


def _dismiss() -> None:
    st.session_state.refusal = None


def _read(source: Source) -> None:
    dataset = None
    try:
        dataset = read_table(source.data, source.name, source.options)
        if not _is_rereading(source, dataset):
            roles = suggest_roles(dataset)
            # A measurement is no fault of the file: the page offers to cut it.
            if not is_continuous(dataset.table[roles.target]):
                select_rows(dataset, roles)
    except InputError as error:
        source = replace(source, sheets=source.sheets or sheet_names(source.data))
        st.session_state.refusal = Refusal(source, str(error), dataset)
    else:
        _load(source, dataset)


def _is_rereading(source: Source, dataset: Dataset) -> bool:
    """Whether this is the table in use, with the same columns, so that its roles still hold."""
    loaded, inputs = st.session_state.get("loaded-source"), state.inputs()
    if not (loaded and loaded.data is source.data and inputs.uses_upload and inputs.upload):
        return False
    old, new = ([(n, t.type_of(n)) for n in t.table.columns] for t in (inputs.upload, dataset))
    return old == new and loaded.options.sheet == source.options.sheet


def _load(source: Source, dataset: Dataset) -> None:
    if _is_rereading(source, dataset):
        state.update(upload=dataset)
    else:
        state.load_upload(dataset, suggest_roles(dataset))
        # The sidebar's choice keeps its value but has a new label, which the browser must be sent.
        st.session_state.pop("data", None)
    sheets = dataset.reading.sheets if dataset.reading else ()
    st.session_state["loaded-source"] = replace(source, sheets=sheets)
    _dismiss()


def _show_refusal(refusal: Refusal) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.error(
            f"**{plain(refusal.source.name)}** was not loaded. {plain(refusal.reason)}",
            icon=":material/error:",
        )
        if refusal.dataset:
            st.button(
                "Load it and choose the roles",
                on_click=_load,
                args=(refusal.source, refusal.dataset),
            )
        st.button("Dismiss", on_click=_dismiss)


def _options(source: Source) -> None:
    def option(name: str, shown: object = None) -> dict[str, Any]:
        def store(value: Any) -> None:
            value = None if value == "detect" else value
            _queue(replace(source, options=replace(source.options, **{name: value})))

        value = getattr(source.options, name)
        return state.bound(f"read-{name}", shown if value is None else value, store)

    def choice(label: str, name: str, labels: dict[Any, str]) -> None:
        labels = {"detect": "Detect"} | labels
        st.selectbox(label, list(labels), format_func=labels.__getitem__, **option(name, "detect"))

    if len(source.sheets) > 1:
        reading = state.dataset().reading
        current = reading.options.sheet if reading and not st.session_state.refusal else None
        st.selectbox("Sheet", source.sheets, width=180, **option("sheet", current))
    with st.popover("Reading options", icon=":material/tune:"):
        if not source.sheets:
            separators = {sign: name.capitalize() for sign, name in SEPARATORS.items()}
            choice("Separator", "separator", separators | {":": "Colons", "~": "Tildes"})
            choice("Decimal mark", "decimal", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"})
            choice("Encoding", "encoding", ENCODINGS)
        about = "The row of the file that names the columns; 0 if there is none."
        st.number_input("Header row", 0, placeholder="Detect", help=about, **option("header_row"))
        choice("“NA” among labels", "na_is_missing", {True: "Is missing", False: "Is a level"})
        st.checkbox("Read infinities as missing", **option("infinity_is_missing"))
