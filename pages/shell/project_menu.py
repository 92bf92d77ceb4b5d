"""Undo, Reset, the link, and saving, opening and forgetting a project."""

from functools import partial
from urllib.parse import urlencode

import streamlit as st

from logreg_core.project.file import MOST_FILE_BYTES, project_bytes, read_project
from logreg_core.project.links import link_for
from logreg_core.project.upload import Upload
from logreg_core.project.work import KEPT_HOURS
from pages.shell import keeping, session
from pages.widgets.controls import file_chooser
from pages.widgets.downloads import download_button
from pages.widgets.text import plain


def show_project_buttons() -> None:
    work = keeping.work()
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Undo",
            "undo",
            plain(f"Undo {work.past[-1].change}.") if work.past else None,
            lambda: keeping.work().undo(),
            icon=":material/undo:",
            type="tertiary",
            width="stretch",
            disabled=not work.past,
        )
        st.button(
            "Redo",
            "redo",
            on_click=lambda: keeping.work().redo(),
            icon=":material/redo:",
            type="tertiary",
            width="stretch",
            disabled=not work.future,
        )
        st.button(
            "Reset",
            help="Back to this data set's starting settings.",
            on_click=lambda: session.commit(session.project().reset(session.cache()), "the reset"),
            icon=":material/restart_alt:",
            type="tertiary",
            width="stretch",
        )
    with st.container(horizontal=True, gap="xsmall"):
        # Filled even while closed, or it would be placed as if it were empty, and be cut off.
        with (
            st.popover(
                "Project",
                icon=":material/folder:",
                width="stretch",
                key="project",
                on_change="rerun",
            ),
            st.container(width=440),
        ):
            _show_menu()
        if not session.table().upload:
            _show_link()


def earlier_work_button() -> None:
    """A new tab starts afresh, but need not stay so."""
    work = keeping.work()
    if work.past or work.project.uploads:
        return
    if earlier := keeping.SHELF.latest_with_uploads(work):
        st.button(
            "Return to your earlier work",
            icon=":material/history:",
            width="stretch",
            on_click=keeping.return_to,
            args=(earlier.name,),
        )


def _show_link() -> None:
    with st.popover("Link", icon=":material/link:", width="stretch"):
        query = urlencode(link_for(session.table()))
        st.caption("This link restores the data set and every setting.")
        st.code(f"{st.context.url or ''}?{query}", None, wrap_lines=True)


def _show_menu() -> None:
    project = session.project()
    download_button(
        "Save project",
        partial(project_bytes, project),
        "project.logreg",
        "application/zip",
        type="primary",
    )
    st.caption("One file with all your choices. **It holds the data** of every file you uploaded.")
    file_chooser("Open project", _open, most_bytes=MOST_FILE_BYTES)
    st.caption(
        f"Your work stays in the server's memory for {KEPT_HOURS} hours after you close the tab. "
        "Only this browser can return to it, and only until you quit the browser."
    )
    with st.container(horizontal=True):
        if project.table.upload:
            st.button("Remove this table", icon=":material/close:", on_click=_remove_table)
        with st.popover("Forget my work", icon=":material/delete:"):
            st.caption("The tables and choices of all this browser's tabs. It cannot be undone.")
            st.button("Erase it all", type="primary", on_click=_forget)


def _open(upload: Upload) -> None:
    st.session_state.project = False
    session.commit(read_project(upload.data, session.own_cache()), "the opening of a project")


def _remove_table() -> None:
    st.session_state.project = False
    session.commit(session.project().without_table(), "the removal of the table")
    session.own_cache().clear()  # what was made of the file is several times its size


def _forget() -> None:
    keeping.forget()
    st.session_state.project = False
