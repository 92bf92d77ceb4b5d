"""The threshold on Evaluate: keeping it at hand, and choosing it for a goal."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from logreg_core.analysis.thresholds import GOALS, Goal
from pages.shell import session

IN_VIEW = """<style>@media (min-width: 1200px) and (min-height: 650px) {
  div:has(> .st-key-in-view) {
    position: sticky; top: 3.5rem; z-index: 99; padding-bottom: 0.4rem;
    background: var(--paper);
  }
}</style>"""


def controls_in_view() -> DeltaGenerator:
    """A row that stays while the page scrolls, so that figures further down can be watched."""
    st.html(IN_VIEW)
    return st.container(horizontal=True, vertical_alignment="bottom", gap="medium", key="in-view")


def goal_picker() -> None:
    panel = st.popover("Choose for a goal", key="goal-panel", on_change="rerun")
    if not panel.open:
        return
    with panel:
        current = _goal() or Goal(kind="f1")
        kind = session.view("goal", current.kind).radio(
            "Goal", GOALS, format_func=lambda name: GOALS[name].label
        )
        amount = 0.0
        if kind in ("recall", "precision"):
            target = session.view(f"goal {kind}", current.amount if current.kind == kind else 0.9)
            amount = target.slider("At least", 0.05, 1.0, 0.01)
        elif kind == "cost":
            amount = miss_cost("goal")
        st.caption("Chosen anew whenever the model changes, and never on the test rows.")
        st.button("Set the threshold", type="primary", on_click=_pursue, args=(kind, amount))


def miss_cost(place: str) -> float:
    """One number, wherever it is asked for. A goal of the lowest cost follows it."""
    goal = _goal()
    pursued = goal if goal and goal.kind == "cost" else None

    def store(cost: float) -> None:
        session.set_view("cost of a miss", cost)
        if pursued:
            _pursue("cost", cost)

    cost = pursued.amount if pursued else session.view("cost of a miss", 5.0).value
    return session.bind(f"cost of a miss/{place}", float(cost), store).number_input(
        "Cost of a miss, if a false alarm costs 1", 1e-6, 1e9, step=1.0, format="%g", width=280
    )


def _goal() -> Goal | None:
    decision = session.table().decision
    return decision if isinstance(decision, Goal) else None


def _pursue(kind: str, amount: float) -> None:
    goal = Goal.model_validate({"kind": kind, "amount": amount})
    session.edit(session.table().but(decision=goal), "the choice of a goal")
    st.session_state["goal-panel"] = False
