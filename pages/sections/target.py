"""Controls for the target, and for how its values become classes."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from logreg_core.data.clues.counts import groupings
from logreg_core.data.clues.scales import scale_of
from logreg_core.data.clues.words import GLANCE, is_whole
from logreg_core.data.dataset import Dataset
from logreg_core.data.profile import profile
from logreg_core.data.roles import PLAIN_TARGET, Roles
from logreg_core.data.rows import Rows
from logreg_core.data.suggest import grouped_by
from logreg_core.data.target import Classes, Cut, Grouped, cut_at_median, is_continuous
from pages.shell import session
from pages.shell.binding import Binding

T = TypeVar("T")

KINDS = {
    "classes": "Each class",
    "against the rest": "Some against the rest",
    "ordered": "Ordered",
    "cut": "Cut",
    "grouped": "Counts",
}
KINDS_HELP = (
    "Each class is a softmax model, and ordered classes a proportional-odds model. A number can be "
    "cut in two, or can count the successes among several cases in each row."
)


def target_controls(dataset: Dataset, roles: Roles, rows: Rows | None) -> None:
    session.bind("target", roles.target, session.set_target).selectbox(
        "Target", dataset.table.columns, width=180, help="The column to predict."
    )
    labels = list(session.cache()(profile, dataset, roles.target, roles.target).levels)
    if len(labels) > 2 or roles.order or isinstance(roles.outcome, Cut | Grouped):
        _kind_controls(dataset, roles, rows, labels)
    elif len(labels) == 2:
        _positive_control(labels, rows.classes[1] if rows else next(iter(roles.positive), None))


def bound_role(name: str, value: T, changed: Callable[[Roles, Any], Roles]) -> Binding[T]:
    """It changes the roles as they are then, since several clicks may arrive together."""
    return session.bind(
        f"role/{name}", value, lambda new: session.set_roles(changed(session.roles(), new))
    )


def _positive_control(labels: list[str], positive: str | None) -> None:
    bound_role("positive class", positive, lambda roles, new: roles.but(positive=(new,))).selectbox(
        "Positive class",
        labels,
        width=180,
        placeholder="Choose one",
        help="The class whose probability the model gives.",
    )
    if positive in labels:
        other = labels[1 - labels.index(positive)]
        swapped = session.roles().but(positive=(other,))
        st.button("Swap", icon=":material/swap_horiz:", on_click=session.set_roles, args=(swapped,))


def _kind_controls(dataset: Dataset, roles: Roles, rows: Rows | None, labels: list[str]) -> None:
    column = dataset.table[roles.target]
    is_numeric, has_classes = column.dtype.kind == "f", not is_continuous(column)
    # A kind may wait for its classes or its column to be picked, and its control must stay.
    waiting = session.view(f"kind of {roles.target}", "classes")
    kind = waiting.value if isinstance(roles.outcome, Classes) else roles.outcome.kind
    offered = {
        "classes": True,
        "against the rest": has_classes,
        "ordered": has_classes,
        "cut": bool(cut_at_median(column)),
        "grouped": column.min() >= 0 if is_numeric else bool(groupings(dataset, roles.target)),
    }

    def switch(roles: Roles, new: str) -> Roles:
        started = _started(new, dataset, roles.but(**PLAIN_TARGET), labels)
        waiting.store(new if isinstance(started.outcome, Classes) else "classes")
        return started

    def pick(keyword: str) -> Callable[[Roles, list[str]], Roles]:
        def picked(roles: Roles, chosen: list[str]) -> Roles:
            waiting.store("classes" if chosen else kind)
            return roles.but(**{keyword: chosen})

        return picked

    kind = bound_role("kind", kind, switch).segmented_control(
        "Classes",
        [name for name in KINDS if offered[name] or name == roles.outcome.kind],
        format_func=KINDS.__getitem__,
        help=KINDS_HELP,
    )
    if kind == "classes" and has_classes:
        _baseline_control(roles, rows, labels)
    elif isinstance(roles.outcome, Cut):
        bound_role("cut", roles.cut, lambda roles, cut: roles.but(cut=cut)).number_input(
            "Positive from",
            format="%g",
            width=160,
            help="Rows at or above this value are the positive class.",
        )
    elif kind == "grouped" and is_numeric:
        _trials_control(dataset, roles)
    elif kind in ("against the rest", "ordered"):
        keyword = "order" if kind == "ordered" else "positive"
        chosen = list(getattr(roles, keyword))
        bound_role(keyword, chosen, pick(keyword)).multiselect(
            "Order, from lowest to highest" if kind == "ordered" else "Positive classes",
            dict.fromkeys([*labels, *chosen]),
            placeholder="Pick each, lowest first" if kind == "ordered" else "Pick one or more",
            wrap=True,
        )
    if kind != "classes" and isinstance(roles.outcome, Classes):
        st.warning("Until you pick, each value is a class of its own, in no order.")


def _started(kind: str, dataset: Dataset, roles: Roles, labels: list[str]) -> Roles:
    """At a kind's likeliest setting, or still plain classes if there is none."""
    column = dataset.table[roles.target]
    if kind == "against the rest":
        return roles.but(positive=labels[-1:])
    if kind == "ordered":
        has_order = column.dtype.kind == "f" or getattr(column.dtype, "ordered", False)
        return roles.but(order=labels if has_order else scale_of(labels) or ())
    if kind == "cut":
        return roles.but(**cut_at_median(column)[0].roles)
    if kind == "grouped" and (found := groupings(dataset, roles.target)):
        return grouped_by(dataset, roles, found[0].keyword, found[0].column)
    return roles


def _baseline_control(roles: Roles, rows: Rows | None, labels: list[str]) -> None:
    classes = list(rows.classes) if rows else labels
    bound_role(
        "baseline",
        classes[0],
        lambda roles, new: roles.but(references=(*roles.references, (roles.target, new))),
    ).selectbox(
        "Baseline class",
        scale_of(labels) or labels,
        width=160,
        help="The class that each of the others is compared with.",
    )


def _trials_control(dataset: Dataset, roles: Roles) -> None:
    counts = [n for n, c in dataset.table.items() if n != roles.target and is_whole(c, GLANCE)]
    options = {
        f"{relation} {name}": (keyword, str(name))
        for keyword, relation in (("trials", "Out of"), ("failures", "Against"))
        for name in counts
    }
    chosen = roles.outcome.keywords().items() if isinstance(roles.outcome, Grouped) else ()
    current = next((label for label, pair in options.items() if pair in chosen), None)

    def changed(roles: Roles, label: str | None) -> Roles:
        return grouped_by(dataset, roles, *options[label]) if label else roles.but(**PLAIN_TARGET)

    bound_role("trials", current, changed).selectbox(
        "Counted",
        options,
        width=200,
        placeholder="Out of which column?",
        help="Out of a column of trials, or against a column of failures.",
    )
