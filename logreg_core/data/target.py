"""From the values of the target column to the classes of a model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.data.dataset import Dataset, as_levels, hint, level_key, level_name
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Family
from logreg_core.notices import Fix, InputError, counted, quoted

MOST_CLASSES = 50
# Half stars from 0 to 5 are still classes; more fractional values than that are a measurement.
MOST_FRACTIONAL_CLASSES = 11
AFFIRMATIVE = frozenset(
    {"1", "+1", "+", "yes", "y", "true", "t", "positive", "pos", "present", "success"}
    | {"ja", "oui", "si", "sí", "sim", "wahr", "vrai", "verdadero"}
)

Codes = NDArray[np.intp]


def find_level(wanted: str, levels: Sequence[str], column: str) -> int:
    """The position of a level, however it is spelled."""
    if wanted in levels:
        return levels.index(wanted)
    keys = [level_key(level) for level in levels]
    if level_key(wanted) not in keys:
        raise InputError(
            f"{quoted([column])} has no value {quoted([wanted])}{hint(wanted, levels)}"
        )
    return keys.index(level_key(wanted))


def recode(codes: NDArray[np.integer], new_codes: Sequence[int] | Codes) -> Codes:
    """Replace each code i by new_codes[i]; -1, for missing, stays."""
    return np.array([*new_codes, -1], dtype=np.intp).take(codes)


def classes_of(
    column: pd.Series, roles: Roles, weights: NDArray[np.float64] | None = None
) -> tuple[Codes, tuple[str, ...], Family]:
    """Each row's class code (-1 if it has none), the classes in the model's order, the family."""
    if sum([bool(roles.positive), bool(roles.order), roles.cut is not None]) > 1:
        raise InputError("Give only one of a positive class, an order of classes and a cut.")
    if roles.cut is not None:
        cut = level_name(roles.cut)
        return _cut(column, roles.cut), (f"below {cut}", f"{cut} or more"), "binary"
    if not roles.positive:
        _check_is_classes(column)
    levels = as_levels(column)
    names: list[str] = levels.categories.tolist()
    if roles.positive:
        return *_against_the_rest(levels, roles), "binary"

    family: Family = "binary" if len(names) == 2 else "multinomial"
    order = list(range(len(names)))
    baseline = dict(roles.references).get(roles.target)
    if roles.order:
        order, family = _full_order(names, roles), "ordinal"
    elif baseline is not None:
        order.insert(0, order.pop(find_level(baseline, names, roles.target)))
    elif family == "binary" and _first_is_positive(levels, weights):
        order.reverse()
    return recode(levels.codes, np.argsort(order)), tuple(names[i] for i in order), family


def labels_for(dataset: Dataset, roles: Roles, classes: Sequence[str]) -> Codes:
    """Codes into a fitted model's classes, for a new table; -1 where missing or unknown."""
    column = dataset.column(roles.target)
    if roles.cut is not None:
        return _cut(pd.to_numeric(column.astype(object), errors="coerce"), roles.cut)
    code_of = {level_key(name): code for code, name in enumerate(classes)}
    code_of |= {level_key(name): 1 for name in roles.positive}
    unlisted = 0 if roles.positive and classes[0] == _rest_name(classes[1]) else -1
    levels = as_levels(column)
    return recode(levels.codes, [code_of.get(level_key(v), unlisted) for v in levels.categories])


def cut_at_median(column: pd.Series) -> tuple[Fix, ...]:
    """The offer to make two classes of a numeric target, with rows on both sides."""
    if column.dtype.kind != "f" or column.min() == column.max():
        return ()
    values = column.dropna().to_numpy()
    cut = float(np.quantile(values, 0.5, method="higher"))
    if cut == values.min():
        cut = float(values[values > cut].min())
    return (Fix(f"Cut at {level_name(cut)}", roles={"cut": cut, "positive": (), "order": ()}),)


def is_continuous(column: pd.Series) -> bool:
    if column.dtype.kind != "f":
        return False
    if column.iloc[:1000].nunique() > MOST_CLASSES:
        return True
    values = pd.unique(column.to_numpy())
    values = values[~np.isnan(values)]
    return len(values) > (MOST_FRACTIONAL_CLASSES if (values % 1).any() else MOST_CLASSES)


def _check_is_classes(column: pd.Series) -> None:
    name = quoted([str(column.name)])
    if is_continuous(column):
        raise InputError(
            f"{name} is a measurement with {counted(column.nunique(), 'different value')}, and "
            "logistic regression predicts classes: cut it in two at a value, or choose another "
            "target.",
            *cut_at_median(column),
        )
    if column.dtype.kind != "f" and len(column) > MOST_CLASSES < (count := column.nunique()):
        raise InputError(
            f"{name} has {counted(count, 'class')} and the limit is {MOST_CLASSES}: choose "
            "another target, or set some of its classes against the rest."
        )


def _cut(column: pd.Series, cut: float) -> Codes:
    if column.dtype.kind not in "fi":
        raise InputError(f"{quoted([str(column.name)])} is not numeric, so it cannot be cut.")
    values = column.to_numpy(float)
    return np.where(np.isnan(values), -1, values >= cut)


def _rest_name(positive_name: str) -> str:
    return "other" if level_key(positive_name) == "rest" else "rest"


def _against_the_rest(levels: pd.Categorical, roles: Roles) -> tuple[Codes, tuple[str, ...]]:
    names: list[str] = levels.categories.tolist()
    chosen = sorted({find_level(label, names, roles.target) for label in roles.positive})
    others = [name for position, name in enumerate(names) if position not in chosen]
    if not others and len(names) > 1:
        raise InputError(f"Every class of {quoted([roles.target])} is positive; leave one out.")
    positive = " or ".join(names[position] for position in chosen)
    negative = others[0] if len(others) == 1 else _rest_name(positive)
    is_positive = np.isin(np.arange(len(names)), chosen).astype(np.intp)
    return recode(levels.codes, is_positive), (negative, positive)


def _full_order(names: list[str], roles: Roles) -> list[int]:
    order = [find_level(label, names, roles.target) for label in roles.order]
    if repeated := {names[position]: None for position in order if order.count(position) > 1}:
        raise InputError(f"The order of the classes has {quoted(repeated)} more than once.")
    if absent := [name for position, name in enumerate(names) if position not in order]:
        raise InputError(
            f"The order of the classes leaves out {quoted(absent)}; list every class of "
            f"{quoted([roles.target])}, from lowest to highest."
        )
    return order


def _first_is_positive(levels: pd.Categorical, weights: NDArray[np.float64] | None) -> bool:
    first, last = (level_key(name) in AFFIRMATIVE for name in levels.categories)
    if first != last:
        return first
    _, first_count, last_count = np.bincount(levels.codes + 1, weights, 3)
    return bool(first_count < last_count)
