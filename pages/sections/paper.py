"""The table for a paper, as it will print, with its downloads."""

import streamlit as st

from logreg_core.export.table import PaperTable
from logreg_core.study import Study
from pages.sections.inference import amounts
from pages.widgets.downloads import is_large, offer_file
from pages.widgets.text import plain

WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
STYLE = """<style>
.stElementContainer:has(> .stHtml > .paper) { position: static; }
.paper { overflow-x: auto; }
.paper table { border-collapse: collapse; border-block: 2px solid; font-size: 0.9rem; }
.paper caption { caption-side: top; text-align: left; color: inherit; font-weight: 600; }
.paper thead { border-bottom: 1px solid; }
.paper :is(td, th) { padding: 0.2rem 0.8rem; text-align: center; white-space: pre; }
.paper :is(td, th):first-child { text-align: left; white-space: normal; min-width: 9rem; }
.paper .main td { padding-top: 0.45rem; }
.paper .block td { padding-top: 0.7rem; font-weight: 600; }
.paper .indented td:first-child { padding-left: 1.8rem; }
</style>"""


def show_paper_table(exact: Study) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        table = exact.cache(PaperTable, exact.inference, amounts(exact))
        files = {"Word": (table.word, "docx", WORD), "CSV": (table.csv, "csv", "text/csv")}
        slow_for = (exact, table.per) if is_large(exact) else None
        for label, (build, suffix, mime) in files.items():
            offer_file(label, build, f"table.{suffix}", mime, slow_for)
    st.html(f'{STYLE}<div class="paper">{table.html()}</div>')
    st.caption(plain(table.footnotes))
    st.markdown(f"**Statistical methods.** {plain(table.methods)}")
