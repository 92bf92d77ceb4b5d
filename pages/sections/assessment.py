"""The tabs of Evaluate."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from logreg_core.analysis.assessment import Assessment
from logreg_core.analysis.predictions import count_text
from logreg_core.analysis.subgroups import columns_to_split_by, main_scores, subgroups
from logreg_core.export import evaluation as words
from logreg_core.export.summary import describe
from logreg_core.figures.decision import decision_panels
from logreg_core.figures.evaluation import calibration_panel, histogram_panel, sweep_panels
from logreg_core.figures.player.scene import Panel, Scene
from logreg_core.figures.subgroups import subgroup_panel
from logreg_core.maths.arrays import Floats
from logreg_core.model.scoring import unused_name
from logreg_core.notices import counted
from pages.sections.performance import THRESHOLD_SLIDER, show_words
from pages.sections.threshold import miss_cost
from pages.shell import session
from pages.widgets.player import play
from pages.widgets.tables import csv_button, guard_remark, index_first
from pages.widgets.text import plain

MOST_LISTED = 500
MOST_DRAWN_GROUPS = 20
ONE_CLASS = "These rows are all of one class, so there is nothing to rank or calibrate."


def show_scores(assessment: Assessment) -> None:
    evaluation, predictions = assessment.evaluation, assessment.predictions
    compared = (
        evaluation.scores(assessment.threshold),
        evaluation.baseline_scores,
        assessment.earlier,
    )
    is_binary = len(predictions.classes) == 2

    def curves(thresholds: Floats) -> list[Panel]:
        sweeps = evaluation.sweeps
        stack = sweeps[1].confusions(thresholds) if is_binary else predictions.confusion(0.5)
        return sweep_panels(predictions, sweeps, stack)

    table, pictures = st.columns(2 if assessment.earlier else [2, 3], gap="medium")
    with table:
        show_words(words.scores_in_words(*compared), f"Scores, {predictions.source} rows")
    if evaluation.sweeps:
        with pictures:
            _chart(assessment, curves, "curves", 340)
    _footer(
        assessment,
        words.score_table(*compared).reset_index,
        "scores",
        "The baseline knows only the class shares of the training rows. Intervals take the model "
        "as fixed."
        + " AUC and average precision are means of each class against the rest."
        * (not is_binary),
    )


def show_calibration(assessment: Assessment) -> None:
    evaluation, predictions = assessment.evaluation, assessment.predictions
    if not evaluation.sweeps:
        st.caption(ONE_CLASS)
        return
    curve = calibration_panel(predictions, evaluation.deciles)
    _chart(assessment, lambda at: [curve, histogram_panel(predictions, at)], "calibration", 340)
    lines = {predictions.classes[k]: line for k, line in evaluation.calibration.items()}
    cells = pd.DataFrame(
        [{k: words.interval_text(s) for k, s in line.items()} for line in lines.values()]
    )
    show_words(cells.set_axis(pd.Index(lines, name="class")).fillna(""), "The calibration line")
    st.markdown(words.hosmer_lemeshow_in_words(evaluation))
    _footer(
        assessment,
        lambda: words.calibration_table(evaluation),
        "calibration",
        "Of the cases given 0.8, about 80% should be in the class. A slope under 1 means that the "
        "probabilities are too extreme, and an intercept under 0 that they are too high.",
    )


def show_decision(assessment: Assessment) -> None:
    evaluation, classes = assessment.evaluation, assessment.predictions.classes
    if not evaluation.sweeps:
        st.caption(ONE_CLASS)
        return
    cost = miss_cost("decision") if len(classes) == 2 else 1.0
    _chart(
        assessment,
        lambda at: decision_panels(evaluation, assessment.threshold, cost, at),
        "decision",
        300,
    )
    name, *others = (classes[k] for k in evaluation.sweeps)
    if others:
        name = session.view("deciles of", name).selectbox("Deciles of", [name, *others], width=280)
    deciles = evaluation.deciles[classes.index(name)]
    title = f"Deciles of the probability of “{name}”, {assessment.predictions.source} rows"
    show_words(words.deciles_in_words(deciles), title, titled=True)
    _footer(
        assessment,
        lambda: deciles.reset_index().assign(**{"class": name}),
        "deciles",
        "Lift is a decile's observed share over that of all the cases."
        + " Net benefit counts the cases found, less false alarms at the threshold's odds."
        * (len(classes) == 2),
    )


def show_subgroups(assessment: Assessment) -> None:
    offered = session.cache()(columns_to_split_by, assessment.dataset, assessment.model.roles)
    if not offered:
        st.caption("The table has no column that divides its rows into a few subgroups.")
        return
    column = session.view("by column", offered[0]).selectbox("By column", offered, width=280)
    dataset, threshold = assessment.dataset, assessment.threshold
    groups = session.cache()(
        subgroups, assessment.evaluation, dataset, assessment.model.roles, column
    )
    largest = sorted(groups, key=lambda name: -groups[name].predictions.sample.total)
    drawn = {
        n: main_scores(g, threshold) for n, g in groups.items() if n in largest[:MOST_DRAWN_GROUPS]
    }
    source, overall = assessment.predictions.source, main_scores(assessment.evaluation, threshold)
    panels = [
        subgroup_panel(name, {n: s[name] for n, s in drawn.items()}, overall[name], column, source)
        for name in list(overall)[:3]
    ]
    play(Scene(panels, note=describe(assessment.model)), "subgroups", 130 + 24 * len(drawn))
    show_words(words.subgroups_in_words(groups, threshold), f"Scores by {column}")
    _footer(
        assessment,
        lambda: words.subgroup_table(groups, threshold).assign(column=column),
        "scores-by-column",
        "With 95% intervals. The dotted line is the score of all the rows. The CSV has every score."
        + f" The {MOST_DRAWN_GROUPS} largest subgroups are drawn." * (len(drawn) < len(groups)),
    )


def show_cell(assessment: Assessment) -> None:
    predictions, table = assessment.predictions, assessment.dataset.table
    classes = predictions.classes
    with st.container(horizontal=True):
        actual = session.view("actual class", classes[0]).selectbox("Actual", classes)
        called = session.view("predicted class", classes[0]).selectbox("Predicted", classes)
    cell = predictions.cell(classes.index(actual), classes.index(called), assessment.threshold)
    total, taken = cell["counts as"].sum(), list(table.columns)
    are_plain = np.allclose(cell["counts as"], 1)
    cell = cell.iloc[:, : 1 if are_plain else 2].rename(columns=lambda n: unused_name(n, taken))
    listed = pd.concat([cell, table.loc[cell.index]], axis=1)
    listed = index_first(listed.rename_axis(unused_name("row", taken)))
    st.dataframe(
        listed.head(MOST_LISTED),
        hide_index=True,
        height="content" if len(cell) < 12 else 420,
        column_config=dict.fromkeys(cell.columns, st.column_config.NumberColumn(format="%.4g")),
        placeholder="",
        alt="The rows in one cell of the matrix",
    )
    _footer(
        assessment,
        listed.copy,
        "rows-in-cell",
        f"{min(len(cell), MOST_LISTED):,} of the {counted(len(cell), f'{predictions.source} row')} "
        "in this cell, the most confident first. "
        + f"Together they count as {count_text(total)}. " * (not are_plain)
        + "Row numbers are those of the file. Click a cell above to see its rows. "
        + guard_remark(listed),
    )


def _chart(
    assessment: Assessment, panels: Callable[[Floats], Sequence[Panel]], key: str, height: int
) -> None:
    """Figures that follow the threshold while it is dragged."""
    label, stops = THRESHOLD_SLIDER
    scene = Scene(panels(np.array([assessment.threshold])), note=describe(assessment.model))
    follows = {label: lambda: Scene(panels(np.array(stops)), steps=list(range(len(stops))))}
    play(scene, key, height, follows=follows if len(assessment.model.classes) == 2 else None)


def _footer(
    assessment: Assessment, table: Callable[[], pd.DataFrame], name: str, remark: str
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        csv_button(table, name, about=words.provenance(assessment))
        st.caption(plain(remark))
