"""Explain's odds ratios and coefficients, and the way to them from a fit that has none."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from logreg_core.analysis.coefficients import Coefficients
from logreg_core.analysis.odds_ratios import (
    changes_of,
    columns_with_amounts,
    odds_ratios,
    readable_amounts,
)
from logreg_core.analysis.remedies import ways_to_a_table
from logreg_core.analysis.wording import sentences
from logreg_core.cache import Cache
from logreg_core.export.summary import coefficient_table
from logreg_core.export.table_text import printed_coefficients
from logreg_core.figures.effects import MOST_INTERVALS, forest_panel
from logreg_core.figures.player.scene import Scene
from logreg_core.model.problem import Problem
from logreg_core.notices import Fix
from logreg_core.study import Study
from pages.shell import session
from pages.shell.binding import Binding
from pages.widgets.controls import requested
from pages.widgets.notices import show_notice
from pages.widgets.player import play
from pages.widgets.sideways import scrolling_sideways
from pages.widgets.tables import csv_button, show_table
from pages.widgets.text import plain

MOST_SENTENCES, MOST_AMOUNTS, MOST_UNSCROLLED = 60, 40, 25
# Rows times weights, above which trial fits wait to be asked for.
QUICK_TRIALS = 200_000

Per = tuple[tuple[str, float], ...]


def show_inference(exact: Study) -> None:
    coefficients = exact.coefficients
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        per = amounts(exact)
        profile = not coefficients.is_robust and session.view("profile intervals", False).toggle(
            "Profile-likelihood intervals",
            help="Slower than Wald's, and more accurate on small samples.",
        )
    note = exact.inference.note + " Intervals are by profile likelihood." * profile
    ratios = exact.cache(_odds_ratios, coefficients, per, profile)
    if count := min(int(ratios["estimate"].count()), MOST_INTERVALS):
        forest = forest_panel(ratios)
        with scrolling_sideways("forest", forest, 120):
            play(Scene([forest], note=note), "forest", 110 + 24 * count)
        if any(len(columns) > 1 for columns in exact.problem.features.groups):
            st.caption("Columns that a line does not name are at their median or commonest level.")
    wald = coefficients.wald_table(coefficients.profile_intervals if profile else None)
    printed = printed_coefficients(wald)
    numbers = st.column_config.TextColumn(alignment="right")
    st.dataframe(
        printed,
        hide_index=True,
        column_config=dict.fromkeys(printed.columns[-5:], numbers),
        height="content" if len(printed) <= MOST_UNSCROLLED else 420,
        alt="The inference table",
    )
    csv_button(lambda: coefficient_table(coefficients, wald), "inference", about={"model": note})
    _show_definitions(exact)
    with st.expander("In sentences"):
        found = sentences(exact.fit.model, ratios.head(MOST_SENTENCES))
        st.markdown("\n".join(f"- {plain(sentence)}" for sentence in found))
        st.caption(
            "Each holds the other columns still, at typical values where they interact. "
            "It is about association, not cause."
        )


def amounts(exact: Study) -> Per:
    """The control for how many units of each column an odds ratio is for."""
    if names := columns_with_amounts(exact.problem.features):
        per = dict(stored_amounts(exact.problem))
        with st.popover("Odds ratios per…"):
            for name in names[:MOST_AMOUNTS]:
                session.bind(f"per/{name}", per.get(name), partial(_store, name)).number_input(
                    plain(name), 0.0, step=1.0, format="%g", placeholder="1"
                )
    return stored_amounts(exact.problem)


def stored_amounts(problem: Problem) -> Per:
    """Those of the table's amounts that apply to these columns, or else readable ones."""
    stored: dict[str, object] = readable_amounts(problem) | session.view("per", {}).value
    given = ((name, stored.get(name)) for name in columns_with_amounts(problem.features))
    return tuple((name, float(n)) for name, n in given if isinstance(n, int | float) and n > 0)


def _store(name: str, amount: float | None) -> None:
    session.set_view("per", session.view("per", {}).value | {name: amount})


def show_own_weights(study: Study, note: str) -> None:
    table = coefficient_table(study.coefficients, study.coefficients.table.drop(columns="std_err"))
    show_table(table, "coefficients", "The coefficients", about={"model": note})
    _show_definitions(study)


def refit_choice() -> Binding[bool | None]:
    """None until it is made. The automatic model has its own, so that finding it shows it."""
    return session.view("explain the refit" + " for auto" * session.table().spec.auto, None)


def offer_refit(study: Study) -> None:
    """For a tab that needs the refit while the user's own model is shown."""
    words = "Tests and p-values come from a refit with no penalty, on all complete rows."
    if study.spec.auto:
        words = (
            "The automatic model chose its terms from these rows, so it has no p-values. "
            "They come from a refit of your own terms with no penalty, on all complete rows."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(words, icon=":material/info:")
        st.button("Show the refit", on_click=_show_refit)


def show_obstacle(study: Study) -> None:
    """Why the refit has no standard errors, with only the fixes that were seen to give them."""
    exact = study.for_inference()
    notice = exact.inference.notices[-1]
    message = f"The refit for inference has no table. {notice.message}"
    if study.problem.objective.penalty.strength:
        message += " Your own model has a penalty, and is not affected."
    show_notice(replace(notice, message=message, fixes=()), "inference")
    is_slow = len(exact.rows) * len(exact.fit.params) > QUICK_TRIALS
    if is_slow and not requested("Look for a way to a table", exact):
        return
    fixes = exact.cache(_ways_to_a_table, exact)
    with st.container(horizontal=True):
        for number, fix in enumerate(fixes):
            st.button(plain(fix.label), f"way-{number}", on_click=_take, args=(fix,))
    if not fixes:
        st.caption("Neither another method nor fewer terms gave one when they were tried.")


def _take(fix: Fix) -> None:
    with session.refusals_shown():
        session.apply(fix)
        _show_refit()


def _show_refit() -> None:
    refit_choice().store(True)


def _ways_to_a_table(exact: Study) -> tuple[Fix, ...]:
    # The trials must not push the page's own fits out of its cache.
    trial = replace(exact, cache=Cache(kept=1))
    return ways_to_a_table(exact.fit, lambda fix: trial.fixed(fix).coefficients)


def _odds_ratios(coefficients: Coefficients, per: Per, profile: bool) -> pd.DataFrame:
    return odds_ratios(coefficients, changes_of(coefficients.fit.problem, dict(per)), profile)


def _show_definitions(study: Study) -> None:
    features = study.problem.features
    st.caption(plain(features.units))
    if definitions := features.definitions:
        with st.expander("What the terms are"):
            st.markdown("\n".join(f"- {plain(f'{k} = {v}')}" for k, v in definitions.items()))
