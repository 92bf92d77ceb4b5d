"""Explain's tests, fit statistics and checks of the unpenalized fit."""

import pandas as pd
import streamlit as st

from logreg_core.analysis.inference import Inference
from logreg_core.study import Study
from pages.widgets.controls import requested
from pages.widgets.notices import explained_errors
from pages.widgets.tables import About, show_rows, show_table

# Tests times rows times weights, above which the refits wait to be asked for.
QUICK_WORK = 100_000_000
P_FORMAT = {"p": "%.2g"}


def show_checks(exact: Study) -> None:
    inference = exact.inference
    about = {"model": inference.note}
    left, right = st.columns([3, 2], gap="medium")
    with right:
        st.subheader("Fit", anchor=False)
        values = pd.Series(inference.statistics, name="value").rename_axis("statistic")
        show_table(values.to_frame(), "fit", "Fit statistics", digits="%.6g", about=about)
        if inference.coefficients.is_robust:
            st.caption("With sampling weights or groups, AIC and BIC are not valid.")
        st.subheader("Overlap between columns", anchor=False)
        show_table(inference.inflation, "vif", "VIF", digits="%.3g", about=about)
        st.caption(
            "Above about 5 per term, a column largely repeats others, so its interval is wide."
        )
    with left:
        _show_tests(inference, about)
        if exact.problem.family.ordered and len(exact.rows.classes) > 2:
            with explained_errors("proportional odds"):
                _show_proportional_odds(inference, about)
    st.subheader("The most influential rows", anchor=False)
    show_rows(
        exact.dataset, inference.influence, "influential-rows", "The most influential rows", about
    )


def _show_tests(inference: Inference, about: About) -> None:
    coefficients, title = inference.coefficients, f"{inference.test_name} tests"
    st.subheader(title, anchor=False)
    work = len(inference.hypotheses) * coefficients.objective.rows * len(coefficients.params)
    is_slow = work > QUICK_WORK and not coefficients.is_robust
    if is_slow and not requested("Refit without each column", inference):
        return
    show_table(inference.tests, "tests", title, P_FORMAT, about=about)
    untested = " A blank has more terms than its groups can test." * bool(
        inference.tests["p"].isna().any()
    )
    st.caption(
        "A small p says that the model is clearly worse without those terms. "
        f"A column is tested together with its interactions.{untested}"
    )


def _show_proportional_odds(inference: Inference, about: About) -> None:
    st.subheader("Proportional odds", anchor=False)
    if inference.coefficients.is_robust:
        st.caption("This check is not valid with sampling weights or groups.")
    elif (table := inference.proportional_odds) is None:
        st.caption("Some classes have too few rows for this check.")
    else:
        show_table(
            table, "proportional-odds", "The check of proportional odds", P_FORMAT, about=about
        )
        st.caption("A small p says that one slope does not serve every cut point: try softmax.")
