"""The first rows of the table, and its download."""

from functools import partial

import streamlit as st

from logreg_core.data.dataset import Dataset
from logreg_core.data.writing import csv_bytes
from logreg_core.notices import counted
from pages.shell import session
from pages.widgets.downloads import download_button
from pages.widgets.tables import guard_remark
from pages.widgets.text import plain

PREVIEW_ROWS, PREVIEW_COLUMNS = 200, 100


def show_preview(dataset: Dataset) -> None:
    shown = dataset.table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS]
    # A categorical column would carry all its levels to the browser.
    shown = shown.astype(dict.fromkeys(shown.select_dtypes("category").columns, "str"))
    times = shown.select_dtypes("datetime")
    days = [str(n) for n, own in times.items() if own.dt.normalize().equals(own)]
    st.dataframe(
        shown,
        height=340,
        placeholder="",
        column_config=dict.fromkeys(days, st.column_config.DateColumn(format="YYYY-MM-DD")),
        alt="The first rows of the table",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        size = f"{counted(len(shown), 'row')} and {counted(shown.shape[1], 'column')}"
        numbering = ", with the row numbers of the file" * bool(dataset.reading)
        st.caption(f"The first {size}{numbering}.", width="stretch")
        download_button(
            "Download the data",
            partial(csv_bytes, dataset.table),
            "data.csv",
            "text/csv",
            type="tertiary",
        )
    if remark := session.cache()(_apostrophes, dataset):
        st.caption(plain(remark))


def _apostrophes(dataset: Dataset) -> str:
    return guard_remark(dataset.table)
