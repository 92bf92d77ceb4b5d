"""Check Roles against a table, and take from it the rows that a model can learn from."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.data.dataset import Dataset, as_levels, level_name, row_list
from logreg_core.data.roles import Roles, leave_out
from logreg_core.data.rows import Rows
from logreg_core.data.target import classes_of, cut_at_median, find_level, labels_for, recode
from logreg_core.notices import Fix, InputError, Notice, counted, quoted

__all__ = ["feature_table", "labels_for", "select_rows"]

_IMPUTE = Fix("Fill in missing values", spec={"missing": "impute"})


def select_rows(
    dataset: Dataset, roles: Roles, drop_incomplete: bool = False
) -> tuple[Rows, tuple[Notice, ...]]:
    """The usable rows, and a notice for each kind of row that was set aside."""
    if dataset.table.empty:
        raise InputError(f"{quoted([dataset.name])} has no rows yet.")
    rows = _all_rows(dataset, roles)
    unusable = {f"no value of {quoted([roles.target])}": (rows.labels < 0, roles.target)}
    if roles.weights and rows.weights is not None:
        unusable["a weight of zero"] = (rows.weights == 0, roles.weights)
    for name in filter(None, [roles.group, roles.time]):
        unusable[f"no value of {quoted([name])}"] = (dataset.table[name].isna().to_numpy(), name)

    notices = []
    keep = np.ones(len(rows), dtype=bool)
    for reason, (mask, name) in unusable.items():
        if (dropped := mask & keep).any():
            notices.append(_set_aside(rows.features.index[dropped], reason, [name]))
            keep &= ~mask
    if notices:
        rows = _subset(rows, keep)
    _check_classes(rows, dataset, roles)

    if drop_incomplete and (gaps := rows.features.isna()).any(axis=None):
        incomplete, names = gaps.any(axis=1).to_numpy(), list(gaps.columns[gaps.any()])
        reason = f"a missing value in {quoted(names)}"
        notices.append(_set_aside(rows.features.index[incomplete], reason, names))
        complete = _subset(rows, ~incomplete)
        _check_classes(complete, dataset, roles, after_dropping=True)
        _check_levels_survive(rows, complete, roles)
        if lost := [name for name in rows.classes if name not in complete.classes]:
            message = f"No complete row has the class {quoted(lost)}, so the model lacks it."
            notices.append(Notice("rows_dropped", message, (roles.target,), (_IMPUTE,)))
        rows = complete
    _check_references(rows, roles)
    return rows, tuple(notices)


def feature_table(
    dataset: Dataset, features: Sequence[str], categorical: Collection[str] = ()
) -> pd.DataFrame:
    """These columns as a model takes them: float64 or categorical."""
    columns: dict[str, pd.Series | pd.Categorical] = {}
    for name in features:
        column = dataset.column(name)
        is_number = column.dtype.kind in "fM" and name not in categorical
        columns[name] = _as_numbers(column) if is_number else as_levels(column)
    return pd.DataFrame(columns, index=dataset.table.index, copy=False)


def _as_numbers(column: pd.Series) -> pd.Series:
    """A date counts as its days since 1970."""
    if column.dtype.kind == "M":
        return (column - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)
    return column


def _all_rows(dataset: Dataset, roles: Roles) -> Rows:
    target = dataset.column(roles.target)
    for name in [*roles.categorical, *dict(roles.references)]:
        dataset.column(name)
    if roles.target in (*roles.features, roles.weights, roles.group, roles.time):
        raise InputError(f"{quoted([roles.target])} is the target, so it can have no other role.")
    for name in [roles.target, *roles.features]:
        # The first cell nearly always settles it, which spares a pass over the column.
        if pd.isna(dataset.column(name).array[0]) and dataset.type_of(name) == "empty":
            raise InputError(f"The column {quoted([name])} is empty.")
    weights = None if roles.weights is None else _weights(dataset, roles.weights)
    labels, classes, family = classes_of(target, roles, weights)
    if not roles.features:
        raise InputError(
            f"There is no usable feature to predict {quoted([roles.target])} from: every other "
            "column is left out."
        )
    return Rows(
        feature_table(dataset, roles.features, roles.categorical),
        labels,
        classes,
        family,
        weights,
        None if roles.group is None else pd.factorize(dataset.column(roles.group))[0],
        None if roles.time is None else _times(dataset, roles.time),
    )


def _weights(dataset: Dataset, name: str) -> NDArray[np.float64]:
    if dataset.type_of(name) != "numeric":
        raise InputError(f"Row weights must be numbers, and {quoted([name])} is not numeric.")
    weights = dataset.table[name].to_numpy()
    if (wrong := np.flatnonzero(~(weights >= 0))).size:
        value = weights[wrong[0]]
        raise InputError(
            f"Row weights must be zero or more, but {quoted([name])} is "
            f"{'missing' if np.isnan(value) else level_name(value)} in row "
            f"{dataset.table.index[wrong[0]]}."
        )
    return weights


def _times(dataset: Dataset, name: str) -> NDArray[np.float64]:
    if dataset.type_of(name) not in ("numeric", "date"):
        raise InputError(f"A split by time needs dates or numbers; {quoted([name])} has neither.")
    return _as_numbers(dataset.table[name]).to_numpy()


def _set_aside(numbers: pd.Index, reason: str, columns: Sequence[str]) -> Notice:
    message = f"Set aside {counted(len(numbers), 'row')} with {reason} ({row_list(numbers)})."
    return Notice("rows_dropped", message, tuple(columns))


def _subset(rows: Rows, keep: NDArray[np.bool_]) -> Rows:
    """The kept rows, without the classes and levels that none of them has."""
    rows = rows.take(np.flatnonzero(keep))
    features = rows.features.copy(deep=False)
    for name in features.select_dtypes("category"):
        levels = as_levels(features[name])
        seen = np.bincount(levels.codes.astype(np.intp) + 1, minlength=len(levels.categories) + 1)
        features[name] = levels.set_categories(levels.categories[seen[1:] > 0])
    present = rows.class_counts > 0
    classes = tuple(name for name, kept in zip(rows.classes, present, strict=True) if kept)
    return replace(
        rows,
        features=features,
        labels=recode(rows.labels, np.cumsum(present) - 1),
        classes=classes,
        family="binary" if rows.family == "multinomial" and len(classes) == 2 else rows.family,
    )


def _check_classes(
    rows: Rows, dataset: Dataset, roles: Roles, after_dropping: bool = False
) -> None:
    sizes = np.bincount(rows.labels, minlength=len(rows.classes))
    present = [name for name, size in zip(rows.classes, sizes, strict=True) if size]
    # One row that stands for several cases is not a class of one.
    lone = [rows.classes[k] for k in np.flatnonzero((sizes == 1) & (rows.class_counts < 2))]
    if len(present) > 1 and not lone:
        return
    if not present:
        fault = "has no rows left"
    elif len(present) == 1:
        fault = f"has only one class, {quoted(present)}, and a model needs at least two"
    else:
        fault = f"has only one row of {quoted(lone)}, and each class needs at least two"
    sentence = f"{quoted([roles.target])} {fault}."
    if after_dropping:
        raise InputError(f"After dropping incomplete rows, the target {sentence}", _IMPUTE)
    raise InputError(f"The target {sentence}", *cut_at_median(dataset.table[roles.target]))


def _check_levels_survive(before: Rows, after: Rows, roles: Roles) -> None:
    for name in after.features.select_dtypes("category").columns:
        left = as_levels(after.features[name]).categories
        if len(left) == 1 < len(as_levels(before.features[name]).categories):
            raise InputError(
                f"After dropping incomplete rows, {quoted([name])} has only one level, "
                f"{quoted(left)}: fill in missing values instead, or leave that column out.",
                _IMPUTE,
                leave_out([name], roles.features),
            )


def _check_references(rows: Rows, roles: Roles) -> None:
    for name, level in roles.references:
        if name not in roles.features:
            continue
        if rows.features[name].dtype.kind == "f":
            raise InputError(
                f"{quoted([name])} is numeric, so it has no reference level until it is made "
                "categorical.",
                Fix("Make it categorical", roles={"categorical": (*roles.categorical, name)}),
            )
        find_level(level, as_levels(rows.features[name]).categories.tolist(), name)
