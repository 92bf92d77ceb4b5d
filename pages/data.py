"""Data: bring a table, and say what its columns mean."""

import streamlit as st

from logreg_core.figures import table as pictures
from logreg_core.notices import counted, quoted
from pages.sections.columns import show_columns
from pages.sections.findings import show_findings, show_left_out
from pages.sections.preview import show_preview
from pages.sections.target import target_controls
from pages.sections.upload import show_reading, show_uploader, warm_up_reader
from pages.shell import session
from pages.widgets.notices import explained_errors
from pages.widgets.paging import paged
from pages.widgets.player import chart
from pages.widgets.text import plain

show_uploader()
study = session.study()
dataset, roles = study.dataset, study.roles
show_reading(dataset)

controls = st.container(horizontal=True, vertical_alignment="bottom")
tab = session.preference("data tab", "Overview")
rows = None
# While features are being picked one by one, an error that comes and goes would move the list.
if roles.features or tab.value != "Columns":
    with explained_errors("roles"):
        rows = study.rows
with controls:
    target_controls(dataset, roles, rows)
    following = "Evaluate" if session.table().upload else "Train"
    st.page_link(
        session.PAGES / f"{following.lower()}.py",
        label=following,
        icon=":material/arrow_forward:",
        disabled=not rows,
    )

overview, columns, distributions, relations = tab.tabs(
    ["Overview", "Columns", "Distributions", "Relations"]
)
findings = None
if overview.open:
    findings = overview.container()
    preview, summary = overview.columns([3, 2], gap="medium")
    with preview:
        show_preview(dataset)
    with summary:
        if rows:
            positive = f"the positive class is {quoted(rows.classes[1:])}"
            model = positive if len(rows.classes) == 2 else f"the model is {rows.family}"
            features = f"{counted(len(roles.features), 'feature')} to predict"
            st.markdown(plain(f"{features} {quoted([roles.target])}; {model}."))
            chart(pictures.balance_panel(rows), key="balance", height=50 + 26 * len(rows.classes))
        show_left_out(study.left_out)
if columns.open:
    with columns:
        show_columns(study)
    findings = columns.container()
if distributions.open and rows:
    with distributions:
        panels = [pictures.distribution_panel(rows, n) for n in paged(roles.features, 9, "spread")]
        for start in range(0, len(panels), 3):
            chart(*panels[start : start + 3], key=f"distributions-{start}", height=220)
        st.caption("Each class adds up to 100%, less its missing values.")
if relations.open and rows:
    correlations = pictures.correlation_panel(rows)
    left, right = relations.columns(2, gap="medium") if correlations else (None, relations)
    if left and correlations:
        with left:
            count = len(correlations.figure["data"][0]["z"])
            chart(correlations, key="correlations", height=max(400, 17 * count))
    with right:
        names = pictures.scatter_choices(dataset, rows)
        picture = st.container()
        with st.container(horizontal=True):
            across = session.view("scatter across", names[0]).selectbox("Across", names)
            up = session.view("scatter up", names[1]).selectbox("Up", names)
        with picture:
            chart(pictures.scatter_panel(dataset, rows, across, up), key="scatter", height=330)

# Last, so that a large table is on screen while it is being audited.
if rows and findings:
    with findings, explained_errors("audit"):
        show_findings(study)
warm_up_reader()
