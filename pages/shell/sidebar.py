"""The settings that every page shares. The few that this visitor changes come first."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from logreg_core.data.builtin.catalog import CLASS_NAMES, Entry
from logreg_core.notices import quoted
from logreg_core.project.presets import PRESETS
from pages.shell import session
from pages.shell.binding import Binding
from pages.shell.project_menu import earlier_work_button, show_project_buttons
from pages.widgets.settings import decades, spec_control
from pages.widgets.text import plain


def show_sidebar(page: str) -> None:
    table, presenting = session.table(), presentation().value
    # An analyst's model is the optimum, which no setting of the optimizer changes.
    is_watching = page == "Train" or not table.upload
    _data_set(presenting)
    if is_watching:
        _settings("learning_rate")
    _terms()
    _settings("penalty", "strength", "l1_ratio")
    if not presenting:
        if is_watching:
            names = ("optimizer", "steps", "batch_size", "momentum")
            _fold("Optimizer and steps", lambda: _settings(*names))
        if (entry := table.entry) and "size" in entry.options:
            _fold("Generated points", lambda: _points(entry))
        _fold("Scaling and split", _preparation)
        show_project_buttons()
    presentation_switch()


def presentation() -> Binding[bool]:
    return session.preference("presenting", False)


def presentation_switch() -> None:
    presentation().toggle("Presentation mode", help="Large type, and only the main controls.")


def _data_set(presenting: bool) -> None:
    project = session.project()
    labels = project.labels
    Binding(
        "data set", project.current, lambda name: session.commit(session.project().showing(name))
    ).selectbox(
        "Data set",
        labels,
        format_func=labels.__getitem__,
        help="Each data set keeps its own settings.",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.menu_button(
            "Presets",
            list(PRESETS),
            key="preset",
            on_click=lambda: session.open_scene(PRESETS[st.session_state.preset]),
        )
        if not presenting:
            st.page_link(session.PAGES / "data.py", label="Upload a file", icon=":material/upload:")
    earlier_work_button()


def _terms() -> None:
    if session.table().spec.auto:
        st.caption("The curves, the interactions and their shrinkage are learned from the rows.")
        st.button(
            "Back to my own terms",
            icon=":material/arrow_back:",
            width="stretch",
            on_click=lambda: session.change_spec(auto=False),
        )
        return
    _settings("degree")
    if chosen := _chosen_terms():
        st.caption(plain(f"Chosen under Columns, on Data: {chosen}."))
    st.button(
        "Find curves and interactions",
        icon=":material/auto_awesome:",
        width="stretch",
        help="Learns a curve for each column and a few pairs, with nothing to tune.",
        on_click=lambda: session.change_spec(auto=True),
    )


def _chosen_terms() -> str:
    roles = session.roles()
    spec = session.table().spec.for_columns(roles.features, roles.categorical)
    terms = [f"{name} as {shape}" for name, shape in spec.shapes]
    terms += [" × ".join(pair) for pair in spec.interactions]
    return quoted(terms, most=4)


def _fold(title: str, show: Callable[[], None]) -> None:
    """Controls cost time to send, so folded ones are not sent."""
    panel = st.expander(title, key=f"fold-{title}", on_change="rerun")
    if panel.open:
        with panel:
            show()


def _settings(*names: str) -> None:
    spec = session.table().spec
    for name in names:
        if name in spec.fields_in_use(watched=True):
            spec_control(name, spec, session.setting(name))


def _points(entry: Entry) -> None:
    recipe = session.table().recipe

    def option(name: str) -> Binding[Any]:
        return session.bind(
            name, getattr(recipe, name), lambda new: session.change_recipe(**{name: new})
        )

    sizes = sorted({300, recipe.size, *map(int, decades(1, 5)[1:])})
    option("size").select_slider(
        "Size", sizes, format_func="{:,}".format, help="How many points to make."
    )
    option("noise").slider("Noise", 0.0, 1.0, 0.05, help="How far points stray from their shape.")
    about = "The last class's share against any one other; 0.5 is even."
    option("balance").slider("Class balance", 0.02, 0.98, 0.02, help=about)
    if "classes" in entry.options:
        option("classes").slider("Classes", 2, len(CLASS_NAMES), help="Three or more use softmax.")
    option("sample").number_input("Sample", 0, 2**32 - 1, help="Each number gives other points.")


def _preparation() -> None:
    _settings("scale")
    if not session.table().drawing:
        _settings("test_size")
        if not (session.roles().group or session.roles().time):
            _settings("stratify")
    _settings("seed", "balanced", "missing")
