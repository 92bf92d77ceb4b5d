"""What surrounds every page: layout, the sidebar, progress, and errors as sentences."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import monotonic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import StreamlitPage

from logreg_core.progress import UNNAMED, Listener, report, reporting
from pages.shell import keeping
from pages.shell.binding import drawing_widgets
from pages.shell.sidebar import presentation, presentation_switch, show_sidebar
from pages.shell.turns import in_turn
from pages.widgets.notices import explained_errors, show_notices

# Work that is done sooner than this shows no progress bar.
QUIET_SECONDS = 0.5
REDRAW_SECONDS = 0.1
LOGO = Path(__file__).with_name("logo.svg").read_text("utf-8")
STYLE = """
.stMainBlockContainer { padding-inline: clamp(0.8rem, 2vw, 2.5rem); }
[data-testid=stSidebarHeader] { margin-bottom: 0; }
[data-testid=stSidebarHeader]::after {
  position: absolute; margin-left: 2.1rem; content: "Logistic Regression Explorer";
  font-size: 13.5px; font-weight: 600; pointer-events: none;
}
.stSidebar:hover [data-testid=stSidebarHeader]::after { content: "Logistic Regression"; }
[data-testid=stSidebarUserContent] .stVerticalBlock { gap: 0.6rem; }
.stHorizontalBlock > .stElementContainer:has(> .stAlert) { flex: 1 1 20rem; }
.katex-display > .katex { white-space: normal !important; }
.katex-display, .stMarkdown:has(.katex) { overflow-x: auto; overflow-y: hidden; }
.no-plotly .player-root:empty::after {
  content: "The code that draws the figures could not be loaded. Trying again…"; opacity: 0.7;
}
.stAlertContainer { padding-block: 0.6rem; }
.st-key-overlay { position: fixed; top: 3.4rem; right: 2rem; z-index: 999991; width: 18rem; }
.st-key-overlay .stProgress {
  padding: 0.6rem; border: 1px solid #8a90a047; border-radius: 0.5rem; background: var(--paper);
}
[data-test-script-state=notRunning] .st-key-overlay { top: auto; bottom: 2rem; }
[data-test-script-state=notRunning] .st-key-overlay .stProgress > * { display: none; }
[data-test-script-state=notRunning] .st-key-overlay .stProgress::after {
  content: "Stopped. Your next change draws the rest of this page."; font-size: 0.9rem;
}
@media (max-width: 700px) and (min-height: 600px) {
  /* On a phone, Train's panels would come between the boundary and the slider that moves it. */
  div:has(> .st-key-under-player), .st-key-under-player { display: contents; }
  .st-key-under-player > * { flex: none; }
  .st-key-under-player > :has(.stSlider) {
    position: sticky; bottom: 0; z-index: 99; padding-block: 0.5rem; background: var(--paper);
  }
}
div:has(> .st-key-messages:empty) { display: none; }
div:has(> .st-key-overlay), .stElementContainer:has(> .stHtml) { position: absolute; }
"""
# The last page's sidebar would stay, empty, until the lesson had finished. On a phone it is also
# the only way to the other pages.
LESSON = """
.stMainBlockContainer { max-width: 78rem; }
.stSidebar:not(:has([data-testid=stSidebarNav])) { display: none; }
"""
PAPER = ".stMain { --paper: light-dark(%s, %s); }"
LARGE_TYPE = """
html { font-size: 19px !important; }
.player-frame :is(.xtick, .ytick, .infolayer) text { font-size: 14px !important; }
/* The names of the weights would overlap. */
.player-grid.train > :nth-child(3) .ytick text { font-size: 11px !important; }
"""


class EndOfPageError(Exception):
    """In place of `st.stop`, after which the page would look as if its visitor had stopped it."""


def show(page: StreamlitPage, lessons: Sequence[StreamlitPage]) -> None:
    st.set_page_config(
        f"{page.title} · Logistic Regression Explorer",
        LOGO,
        layout="wide",
        initial_sidebar_state=280,
    )
    st.logo(LOGO)
    is_first_run = not keeping.has_work()
    with drawing_widgets():
        keeping.follow_in_address(is_first_run)
        _show_parts(page, lessons)


def _show_parts(page: StreamlitPage, lessons: Sequence[StreamlitPage]) -> None:
    is_lesson = page in lessons
    paper = PAPER % tuple(st.get_option(f"theme.{t}.backgroundColor") for t in ("light", "dark"))
    st.html(f"<style>{STYLE}{paper}{LESSON * is_lesson}{LARGE_TYPE * presentation().value}</style>")
    with st.container(key="overlay"):
        bar = st.empty()
    with in_turn(), reporting(_progress_in(bar)):
        report(*UNNAMED)
        if not is_lesson:
            with st.sidebar, explained_errors("sidebar"):
                show_sidebar(page.title)
        # Always there, so that what follows keeps its place and is not drawn anew.
        with st.container(key="messages"):
            show_notices(keeping.work().notices, "shell")
        with st.container(), explained_errors("page"), suppress(EndOfPageError):
            page.run()
    keeping.work().notices.clear()
    bar.empty()
    if is_lesson:
        _lesson_footer(lessons.index(page), lessons)


def _progress_in(bar: DeltaGenerator) -> Listener:
    """Drawing the bar is also what lets Streamlit stop the work when a setting has changed."""
    began = monotonic()
    due = began + QUIET_SECONDS

    def draw(doing: str, fraction: float) -> None:
        nonlocal due
        if (now := monotonic()) > due:
            due = now + REDRAW_SECONDS
            bar.progress(min(fraction, 1.0), f"{doing}… {now - began:.0f} s")

    return draw


def _lesson_footer(number: int, lessons: Sequence[StreamlitPage]) -> None:
    st.divider()
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        if number:
            st.page_link(lessons[number - 1], icon=":material/arrow_back:")
        presentation_switch()
        if number + 1 < len(lessons):
            st.page_link(
                lessons[number + 1], icon=":material/arrow_forward:", icon_position="right"
            )
