"""Bringing in a file."""

import streamlit as st

from logreg_core.data.reading import read_table
from logreg_core.data.suggest import suggest_roles
from pages.ui import state
from pages.ui.notices import explained_errors


def show_uploader() -> None:
    file = st.file_uploader("Upload a table")
    if file is None or st.session_state.get("loaded-file") == file.file_id:
        return
    with explained_errors("upload"):
        dataset = read_table(file.getvalue(), file.name)
        state.load_upload(dataset, suggest_roles(dataset))
        st.session_state["loaded-file"] = file.file_id
        st.rerun()
