"""Explain: what the model has learned, and how sure one can be of it. All tabs show one fit."""

from dataclasses import replace

import streamlit as st

from logreg_core.export.summary import describe
from logreg_core.model.spec import PenaltySettings
from logreg_core.notices import InputError
from logreg_core.study import Study
from pages.sections.checks import show_checks
from pages.sections.effects import show_effects
from pages.sections.inference import (
    offer_refit,
    refit_choice,
    show_inference,
    show_obstacle,
    show_own_weights,
)
from pages.sections.paper import show_paper_table
from pages.shell import session
from pages.widgets.notices import explained_errors, show_notices
from pages.widgets.text import plain

ON_THE_REFIT = {
    "Inference": show_inference,
    "Table for a paper": show_paper_table,
    "Tests and checks": show_checks,
}


def starts_on_the_refit(study: Study) -> bool:
    """Unless the model is one that its user chose to see, or the refit lacks a class or a table."""
    spec = study.spec
    is_chosen = spec.has_strength and PenaltySettings.of(spec) != PenaltySettings()
    if spec.auto or study.fit.trace is not None or is_chosen or spec.balanced:
        return False
    try:
        exact = study.for_inference()
        return exact.rows.classes == study.rows.classes and exact.coefficients.has_errors
    except InputError:
        return False


def choose_fit(study: Study) -> str:
    """One of run, optimum and refit."""
    table = session.table()
    has_run = not table.upload and study.spec.penalty != "firth"
    names = {"run": "Watched run", "optimum": "Optimum"} if has_run else {"optimum": "Your model"}
    names["refit"] = "Refit for inference"
    asked = refit_choice().value
    own = "run" if has_run and table.watched else "optimum"
    shown = "refit" if (starts_on_the_refit(study) if asked is None else asked) else own

    def store(choice: str) -> None:
        refit_choice().store(choice == "refit")
        if has_run and choice != "refit":
            session.edit(session.table().but(watched=choice == "run"), None)

    session.bind("explained fit", shown, store).segmented_control(
        "Fit", names, format_func=names.__getitem__, label_visibility="collapsed"
    )
    return shown


study = session.study()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    st.title("Explain", anchor=False)
    is_refit = choose_fit(study) == "refit"
shown = study.for_inference() if is_refit else study
can_be_shown = False

with explained_errors("fit"):
    note = shown.inference.note if is_refit else describe(study.model)
    dropped = [replace(n, fixes=()) for n in shown.row_notices if n.kind == "rows_dropped"]
    st.caption(plain(note), help=plain(" ".join(n.message for n in dropped)) or None)
    notices = shown.inference.notices if is_refit else study.fit_notices
    if shown.rows.classes != study.rows.classes:
        notices = [*dropped, *notices]
    can_be_shown = not is_refit or shown.coefficients.has_errors
    # The refit takes every cell as it is, so one far value can decide a column's odds ratio.
    traps = ("leakage", "outlier", "missing_code") if is_refit else ("leakage",)
    found = [notice for notice in study.audit if notice.kind in traps]
    show_notices([*notices * can_be_shown, *found], "fit")
    if not can_be_shown:
        show_obstacle(study)

if can_be_shown:
    effects, *others = session.preference("explain tab", "Effects").tabs(["Effects", *ON_THE_REFIT])
    if effects.open:
        with effects:
            show_effects(shown, note, is_refit)
    for tab, (name, show) in zip(others, ON_THE_REFIT.items(), strict=True):
        if tab.open:
            with tab:
                with explained_errors("inference"):
                    if is_refit:
                        show(shown)
                    elif study.inference.coefficients.has_errors:
                        offer_refit(study)
                    else:
                        show_obstacle(study)
                if name == "Inference" and not is_refit and not study.spec.auto:
                    show_own_weights(study, note)
