"""Train: watch the optimizer fit the model."""

from functools import partial

import streamlit as st

from logreg_core.export.animation import about_run
from logreg_core.figures.canvas import canvas_panel
from logreg_core.figures.player.scene import Scene
from logreg_core.figures.previews import SETTING_NAMES, setting_preview, threshold_preview
from logreg_core.figures.runs import training_scene
from logreg_core.model.spec import Spec
from logreg_core.watching import sample_note, watchable
from pages.sections import drawing
from pages.sections.equation import show_equation
from pages.sections.inspector import show_inspector
from pages.sections.view import (
    chosen_view,
    column_controls,
    resample_switch,
    rows_switch,
    watched_study,
)
from pages.shell import session
from pages.shell.layout import EndOfPageError
from pages.widgets.animation import animation_button
from pages.widgets.controls import THRESHOLDS, threshold_slider
from pages.widgets.notices import show_notice, show_notices
from pages.widgets.player import play
from pages.widgets.settings import positions

whole = session.study()
canvas = drawing.spans() if drawing.is_drawing() else None
if canvas:
    drawing.show_tools()
    if drawing.has_too_few_points():
        play(Scene([canvas_panel(whole.dataset.table, canvas)]), "player", 480, drawing.draw_at)
        st.info("Training starts once there are two classes, and two points of each class.")
        raise EndOfPageError

study, quick = watched_study(whole, "Train"), watchable(whole)
view = chosen_view(study, canvas)
scene = study.cache(training_scene, study, view)
previews = {
    str(Spec.model_fields[name].title): partial(
        setting_preview, quick, name, positions(name, study.spec), view
    )
    for name in SETTING_NAMES
} | {"Predict “": partial(threshold_preview, quick, THRESHOLDS, view)}
open_tab = session.preference("train tab", "Model")
step = play(
    scene,
    "player",
    on_click=drawing.draw_at if canvas else None,
    reports_step=open_tab.value == "Step inspector",
    start_at_end=bool(canvas),
    follows=previews,
)

show_notice(study.verdict, "verdict")
with st.container(horizontal=True, vertical_alignment="center", gap="medium", key="under-player"):
    if len(study.rows.classes) == 2:
        threshold_slider(whole)
    resample_switch(study, view)
    drawing.show_switch()
    rows_switch(whole, "Train")
    animation_button(scene, study.dataset.name, partial(about_run, study))
column_controls(study)

model_tab, inspector_tab = open_tab.tabs(["Model", "Step inspector"])
if note := sample_note(study):
    for tab in (model_tab, inspector_tab):
        tab.caption(f"{note}. Evaluate, Explain and Predict use them all.")
if model_tab.open:
    with model_tab:
        show_equation(study.run.model)
        if study.spec.optimizer == "gd" and (stable := study.problem.stable_rate):
            st.caption(f"On this data, any learning rate below {stable:g} is sure to be stable.")
        elif study.spec.optimizer == "gd" and study.problem.family.ordered:
            st.caption("No rate is sure to be stable: the loss steepens as cut points meet.")
        show_notices([*whole.audit, *whole.left_out, *whole.row_notices], "data", most=1)
if inspector_tab.open:
    with inspector_tab:
        show_inspector(study.run, step)
