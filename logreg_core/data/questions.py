"""What was assumed about the target, put as questions that one click answers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.data.clues.counts import groupings
from logreg_core.data.clues.events import affirmation, certain_event, number_in
from logreg_core.data.clues.scales import scale_of
from logreg_core.data.dataset import Dataset, row_list
from logreg_core.data.remedies import skipping
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.data.suggest import grouped_by
from logreg_core.data.target import Classes, Grouped
from logreg_core.notices import Fix, Notice, counted, quoted


def target_notices(dataset: Dataset, roles: Roles, rows: Rows) -> Iterator[Notice]:
    """Naming a baseline class says that the values are plain classes, and ends the questions."""
    outcome, name = roles.outcome, quoted([roles.target])
    if isinstance(outcome, Grouped):
        keyword = "trials" if outcome.trials else "failures"
        reading = _reading(roles.target, keyword, getattr(outcome, keyword))
        message = (
            f"{name} is read as grouped counts, {reading}: "
            f"{counted(rows.features.index.nunique(), 'row')} hold {counted(rows.total, 'case')}."
        )
        yield Notice("grouped_counts", message, outcome.numeric_columns or (roles.target,))
    if not isinstance(outcome, Classes) or outcome.baseline is not None:
        return
    baseline = {"references": (*roles.references, (roles.target, rows.classes[0]))}
    keep = Fix("They are classes", roles=baseline)
    if question := grouping_question(dataset, roles):
        message = f"{question.message} Until then its {len(rows.classes)} values are classes."
        yield Notice(question.kind, message, question.columns, (*question.fixes, keep))
    elif len(rows.classes) == 2:
        if not _is_evident(*rows.classes):
            other, event = (quoted([label]) for label in rows.classes)
            yield Notice(
                "positive_class",
                f"The model gives the probability that {name} is {event}, not {other}. If the "
                "event is the other one, swap them.",
                (roles.target,),
                (Fix(f"Model {other}", roles={"positive": rows.classes[:1]}),),
            )
    elif order := _order_of(dataset.table[roles.target]):
        yield Notice(
            "ordered_labels",
            f"The classes of {name} run from {quoted(order[:1])} to {quoted(order[-1:])}. An "
            "ordinal model uses that order, and needs one coefficient for each term.",
            (roles.target,),
            (Fix("Make it ordinal", roles={"order": order}),),
        )
    elif (strays := _stray_classes(rows)).any():
        names = quoted(rows.classes[k] for k in np.flatnonzero(strays))
        numbers = rows.features.index[strays[rows.labels]]
        yield Notice(
            "stray_classes",
            f"{name} has two large classes, and {names} in {row_list(numbers)}, which makes the "
            "model multinomial. If that is a slip or a code for “missing”, set those rows aside.",
            (roles.target,),
            (*skipping(dataset, numbers), keep),
        )


def grouping_question(dataset: Dataset, roles: Roles) -> Notice | None:
    """Asks whether a target that is read as classes is really a count of another column."""
    if not isinstance(roles.outcome, Classes) or roles.outcome.baseline is not None:
        return None
    found = [g for g in groupings(dataset, roles.target) if g.column not in roles.taken[1:]]
    fixes, readings = [], []
    for grouping in found:
        grouped = grouped_by(dataset, roles, grouping.keyword, grouping.column)
        if grouped.features:
            reading = _reading(roles.target, grouping.keyword, grouping.column)
            readings.append(reading)
            changes = {grouping.keyword: grouping.column, "features": grouped.features}
            fixes.append(Fix(f"Count it {reading}", roles=changes))
    if not fixes:
        return None
    message = f"If {quoted([roles.target])} counts cases {' or '.join(readings)}, say so."
    columns = tuple(dict.fromkeys([roles.target, *(grouping.column for grouping in found)]))
    return Notice("grouped_counts", message, columns, tuple(fixes))


def _reading(target: str, keyword: str, column: str) -> str:
    if column == target:
        return "out of each cell's second number"
    return f"{'out of' if keyword == 'trials' else 'against'} {quoted([column])}"


def _is_evident(other: str, event: str) -> bool:
    """Of 1 and 2, either may stand for yes; of 0 and 1, or -1 and 1, there is no doubt."""
    if number_in(other) and number_in(event):
        return other in ("0", "-1")
    return certain_event(other, event) == 1


def _stray_classes(rows: Rows) -> NDArray[np.bool_]:
    """A few “Yse” or 9 beside two classes that hold nearly every row."""
    sizes = np.bincount(rows.labels)
    main = np.argsort(sizes, kind="stable")[-2:]
    strays = ~np.isin(np.arange(len(sizes)), main)
    pair = [rows.classes[k] for k in main]
    is_yes_and_no = certain_event(*pair) is not None and sum(map(affirmation, pair)) <= 0
    numbers = sorted(number[0] for number in map(number_in, rows.classes) if number)
    # Of 0, 1 and 2 the last is rare, as counts are, and no slip.
    is_run = len(numbers) == len(sizes) and (np.diff(numbers[:3]) == 1).all()
    are_few = sizes[strays].sum() <= (0.1 if is_yes_and_no else 0.02) * len(rows)
    return strays & (are_few and not is_run)


def _order_of(column: pd.Series) -> tuple[str, ...] | None:
    if column.dtype.kind == "f":
        return None
    labels = [str(label) for label in column.dropna().unique()]
    if getattr(column.dtype, "ordered", False):
        return tuple(label for label in column.cat.categories if label in labels)
    return tuple(scale_of(labels) or ()) or None
