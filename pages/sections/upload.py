"""Bringing in a file or pasted text. One that cannot be used changes nothing that was there."""

from dataclasses import dataclass, field, replace
from functools import cache, partial

import streamlit as st

from logreg_core.data.dataset import Dataset
from logreg_core.data.reading import read_table, sheet_names
from logreg_core.notices import Fix, InputError, counted
from logreg_core.project.table import Table
from logreg_core.project.upload import Upload
from pages.sections.reading import reading_options, show_file_error, show_file_notices
from pages.shell import keeping, session
from pages.widgets.controls import file_chooser
from pages.widgets.text import plain

DOUBTS = ("ambiguous", "encoding", "stray_text", "bounded_values")


@dataclass(frozen=True)
class Arrival:
    """A file that is waiting to be read, or that has been refused."""

    upload: Upload
    # The table of which it is another reading.
    table: str | None = None
    refusal: str | None = None
    fixes: tuple[Fix, ...] = field(default=(), compare=False)
    # If it was the suggested roles that failed, others may do.
    is_readable: bool = False


def show_uploader() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        file_chooser(
            "Upload a table: CSV, Excel, SPSS, Stata, SAS, Parquet or ARFF, zipped or not",
            lambda upload: _queue(Arrival(upload)),
        )
        with st.popover("Paste", icon=":material/content_paste:"), st.form("paste", border=False):
            st.text_area("Cells from a spreadsheet, or CSV text", key="pasted", width=420)
            st.form_submit_button("Read the text", on_click=_take_text)
        options = st.container(horizontal=True, vertical_alignment="center", width="content")
    arrival: Arrival | None = keeping.work().pending.get("arrival")
    if arrival and arrival.table not in (None, session.project().current):
        arrival = None
    if arrival and not arrival.refusal:
        with st.spinner(f"Reading {plain(arrival.upload.name)}…"):
            _read(arrival)
        st.rerun()
    with options:
        _show_options(arrival)
    if arrival:
        _show_refusal(arrival)


@cache
def warm_up_reader() -> None:
    """Its libraries load at the first reading, which is best done while a file is being chosen."""
    read_table(b"x,y\n0,1\n")


def show_reading(dataset: Dataset) -> None:
    """How the file was read, with a count of all that was skipped or interpreted."""
    rows, columns = dataset.table.shape
    size = f"{counted(rows, 'row')} and {counted(columns, 'column')}."
    doubts = [notice for notice in dataset.notices if notice.kind in DOUBTS]
    told = [dataset.reading.sentence if dataset.reading else size]
    # The sentence names the sheet already.
    told += [n.message for n in dataset.notices if n.kind not in (*DOUBTS, "sheet")]
    st.caption(f"**{plain(dataset.name)}** · {plain(' '.join(told))}")
    if upload := session.table().upload:
        reread = partial(_queue_rereading, session.project().current)
        show_file_notices(doubts, upload, "reading", reread, most=1)


def _take_text() -> None:
    _queue(Arrival(Upload("Pasted text", st.session_state.pasted.encode(errors="replace"))))


def _queue(arrival: Arrival | None) -> None:
    """Read in the page's run and not in a callback, where nothing could show that it is busy."""
    keeping.work().pending["arrival"] = arrival


def _queue_rereading(table: str | None, upload: Upload) -> None:
    _queue(Arrival(upload, table))


def _read(arrival: Arrival) -> None:
    is_readable = False
    try:
        dataset = arrival.upload.read(session.own_cache())
        is_readable = True
        if not arrival.table:
            _check_roles(arrival.upload, dataset)
        is_readable = False
        _load(arrival)
    except InputError as error:
        _queue(replace(arrival, refusal=str(error), fixes=error.fixes, is_readable=is_readable))
    except Exception:
        # Left in the queue, the file would fail again on every run.
        _queue(None)
        raise


def _check_roles(upload: Upload, dataset: Dataset) -> None:
    """Roles that a click can put right are no fault of the file: the page offers that click."""
    try:
        _ = Table(upload).study(session.own_cache()).rows
    except InputError as error:
        if not (error.fixes or any(n.fixes for n in dataset.notices if n.kind in DOUBTS)):
            raise


def _load(arrival: Arrival) -> None:
    own = session.own_cache()
    if arrival.table:
        session.edit(session.table().with_source(arrival.upload, own), "the new reading")
    else:
        session.commit(session.project().with_upload(arrival.upload, own), "the upload")
    _queue(None)


def _show_refusal(arrival: Arrival) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            message = f"{arrival.upload.name} was not loaded. {arrival.refusal}"
            reread = partial(_queue_rereading, arrival.table)
            show_file_error(message, arrival.fixes, arrival.upload, reread)
        if arrival.is_readable and st.button("Load it and choose the roles"):
            _load(arrival)
            st.rerun()
        st.button("Dismiss", on_click=_queue, args=(None,))


def _show_options(refused: Arrival | None) -> None:
    upload = refused.upload if refused else session.table().upload
    if upload is None:
        return
    table = refused.table if refused else session.project().current
    reading = None if refused else session.dataset().reading
    reading_options(
        upload,
        reading.sheets if reading else session.own_cache()(sheet_names, upload.data),
        reading.options.sheet if reading else None,
        "table" if table else "refused",
        partial(_queue_rereading, table),
    )
