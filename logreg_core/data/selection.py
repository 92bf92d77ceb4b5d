"""Check Roles against a table, and take from it the rows that a model can learn from."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.data.class_checks import check_classes, check_not_counts, fault_in_classes
from logreg_core.data.clues.scales import in_natural_order
from logreg_core.data.dataset import Dataset, as_levels, hint, row_list
from logreg_core.data.questions import target_notices
from logreg_core.data.roles import Roles, leave_out
from logreg_core.data.rows import Family, Rows
from logreg_core.data.target import Labels, position_of, used_levels
from logreg_core.data.unfit import left_out
from logreg_core.data.weights import row_weights, weight_kind, weight_notices
from logreg_core.notices import Fix, InputError, Notice, counted, quoted

# Dropping more than this share of the rows deserves a warning.
MANY_INCOMPLETE = 0.1

_IMPUTE = Fix("Fill in missing values", spec={"missing": "impute"})


def select_rows(
    dataset: Dataset, roles: Roles, drop_incomplete: bool = False
) -> tuple[Rows, tuple[Notice, ...]]:
    """The usable rows, and notices: what was assumed, and each kind of row that was set aside."""
    _check_columns(dataset, roles)
    check_not_counts(dataset, roles)
    weights = None if roles.weights is None else row_weights(dataset, roles.weights)
    labels = roles.outcome.labels(dataset, weights)
    if not roles.features:
        raise _no_features(dataset, roles)
    features = feature_table(dataset, roles.features, roles.categorical)
    rows, notices = _usable(_rows(dataset, roles, labels, features), roles, "no value")
    if notices or not rows.class_counts.all():
        rows = _compacted(rows)
    check_classes(rows, dataset, roles)
    if rows.groups is not None and np.ptp(rows.groups) == 0:
        raise InputError(
            f"{quoted([str(roles.group)])} puts every row in one group, which leaves nothing to "
            "compare it with.",
            Fix("Use no group", roles={"group": None}),
        )
    if drop_incomplete and (gaps := rows.features.isna()).any(axis=None):
        rows, dropped = _complete_rows(rows, gaps, roles)
        notices += dropped
    return rows, (
        *target_notices(dataset, roles, rows),
        *weight_notices(roles, rows.weight_kind),
        *notices,
        *_absent_references(rows, dataset, roles),
    )


def labeled_rows(
    dataset: Dataset,
    roles: Roles,
    classes: Sequence[str],
    family: Family,
    features: pd.DataFrame | None = None,
) -> tuple[Rows, tuple[Notice, ...]]:
    """Another table's rows for a fitted model, and a notice for those that it cannot be judged on.

    Weights and groups are used if the table has them. `features` has a row for each of the table's.
    """
    absent = {p: None for p in ("weights", "group") if getattr(roles, p) not in dataset.table}
    roles = roles.but(time=None, **absent)
    if features is None:
        features = feature_table(dataset, roles.features, roles.categorical)
    labels = replace(roles.outcome.labels_among(classes, dataset), family=family)
    rows, notices = _usable(_rows(dataset, roles, labels, features), roles, "no known value")
    if not len(rows):
        raise InputError(
            f"No row of {quoted([roles.target])} holds one of the model's classes, "
            f"{quoted(classes)}."
        )
    return rows, tuple(notices)


def feature_table(
    dataset: Dataset, features: Sequence[str], categorical: Collection[str] = ()
) -> pd.DataFrame:
    """These columns as a model takes them: float64, or categorical with the reference first."""
    columns: dict[str, pd.Series | pd.Categorical] = {}
    for name in features:
        column = dataset.column(name)
        if column.dtype.kind in "fM" and name not in categorical:
            columns[name] = _as_numbers(column)
        else:
            columns[name] = in_natural_order(dataset.levels(name), answers_only=True)
    return pd.DataFrame(columns, index=dataset.table.index, copy=False)


def _as_numbers(column: pd.Series) -> pd.Series:
    """A date counts as its days since 1970."""
    if column.dtype.kind == "M":
        return (column - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)
    return column


def _check_columns(dataset: Dataset, roles: Roles) -> None:
    if dataset.table.empty:
        raise InputError(f"{quoted([dataset.name])} has no rows yet.")
    for name in [*roles.taken, *roles.categorical, *dict(roles.references)]:
        dataset.column(name)
    # The first cell nearly always settles it, which spares a pass over the column.
    begins_empty = dataset.table.iloc[0].isna().to_dict()
    for name in [roles.target, *roles.features]:
        if begins_empty.get(name, True) and dataset.type_of(name) == "empty":
            if name == roles.target:
                raise InputError(f"The column {quoted([name])} is empty: choose another target.")
            raise InputError(
                f"The column {quoted([name])} is empty: leave it out of the features.",
                leave_out([name], roles.features),
            )


def _no_features(dataset: Dataset, roles: Roles) -> InputError:
    start = f"There is no usable feature to predict {quoted([roles.target])} from"
    empty = [notice.columns[0] for notice in left_out(dataset, roles) if notice.kind == "empty"]
    if elsewhere := [name for name in empty if dataset.table[name].count()]:
        return InputError(
            f"{start}, as the values of {quoted(elsewhere, most=3)} are in other rows than its "
            "own: join the rows of each case into one."
        )
    return InputError(
        f"{start}: every other column is left out, so choose one.", options=["features"]
    )


def _rows(dataset: Dataset, roles: Roles, labels: Labels, features: pd.DataFrame) -> Rows:
    rows = Rows(
        features,
        labels.codes,
        labels.classes,
        labels.family,
        None if roles.weights is None else row_weights(dataset, roles.weights),
        None if roles.group is None else pd.factorize(dataset.levels(roles.group))[0],
        None if roles.time is None else _times(dataset, roles.time),
        weight_kind(dataset, roles),
        formats={n: f for n, f in dataset.formats.items() if n in (*roles.features, *roles.taken)},
    )
    return rows if labels.cases is None else _as_cases(rows, labels.cases)


def _as_cases(rows: Rows, cases: NDArray[np.float64]) -> Rows:
    """Each row of grouped counts as its successes and its failures."""
    labels = rows.labels
    rows = replace(rows.take(np.arange(len(labels)) // 2), labels=labels, grouped=True)
    # A row with a gap stays, once, to be set aside with a notice.
    cases = np.where(labels < 0, np.arange(len(labels)) % 2, cases)
    if rows.sampled:
        return rows.take(np.repeat(np.arange(len(rows)), cases.astype(np.intp)))
    weights = cases if rows.weights is None else cases * rows.weights
    return replace(rows, weights=weights).take(np.flatnonzero(cases))


def _times(dataset: Dataset, name: str) -> NDArray[np.float64]:
    if dataset.type_of(name) not in ("numeric", "date"):
        raise InputError(
            f"A split by time needs dates or numbers; {quoted([name])} has neither.",
            Fix("Split at random", roles={"time": None}),
        )
    return _as_numbers(dataset.table[name]).to_numpy()


def _usable(rows: Rows, roles: Roles, unlabeled: str) -> tuple[Rows, list[Notice]]:
    outcome = roles.outcome.numeric_columns or (roles.target,)
    unusable = {f"{unlabeled} of {quoted(outcome, joiner='or')}": (rows.labels < 0, roles.target)}
    if roles.weights and rows.weights is not None:
        unusable["a weight of zero"] = (rows.weights == 0, roles.weights)
    if roles.group and rows.groups is not None:
        unusable[f"no value of {quoted([roles.group])}"] = (rows.groups < 0, roles.group)
    if roles.time and rows.times is not None:
        unusable[f"no value of {quoted([roles.time])}"] = (np.isnan(rows.times), roles.time)
    notices = []
    keep = np.ones(len(rows), dtype=bool)
    for reason, (mask, name) in unusable.items():
        if (dropped := mask & keep).any():
            notices.append(Notice("rows_dropped", _set_aside(rows, dropped, reason), (name,)))
            keep &= ~mask
    return (rows.take(np.flatnonzero(keep)) if notices else rows), notices


def _set_aside(rows: Rows, dropped: NDArray[np.bool_], reason: str) -> str:
    numbers = rows.features.index[dropped].unique()
    return f"Set aside {counted(len(numbers), 'row')} with {reason} ({row_list(numbers)})."


def _compacted(rows: Rows) -> Rows:
    """Without the classes and levels that no row has."""
    features = rows.features.copy(deep=False)
    for name in features.select_dtypes("category"):
        features[name] = used_levels(as_levels(features[name]))
    return replace(rows, features=features).among_present_classes()


def _complete_rows(rows: Rows, gaps: pd.DataFrame, roles: Roles) -> tuple[Rows, list[Notice]]:
    incomplete = gaps.any(axis=1).to_numpy()
    counts = gaps.sum().sort_values(ascending=False, kind="stable")
    names = list(counts.index[counts > 0])
    complete = _compacted(rows.take(np.flatnonzero(~incomplete)))
    if fault := fault_in_classes(complete):
        raise InputError(
            f"After dropping incomplete rows, the target {quoted([roles.target])} {fault}: fill in "
            f"the gaps of {quoted(names)} instead.",
            _IMPUTE,
        )
    _check_levels_survive(rows, complete, roles)
    message = _set_aside(rows, incomplete, f"a missing value in {quoted(names)}")
    fixes: tuple[Fix, ...] = ()
    if incomplete.mean() > MANY_INCOMPLETE:
        worst = [name for name in names if counts[name] >= counts.iloc[0] / 2]
        shares = ", ".join(f"{quoted([n])} lacks {counts[n] / len(rows):.0%}" for n in worst[:3])
        message += (
            f" That is {incomplete.mean():.0%} of the rows, and those that remain may differ from "
            f"them: {shares}."
        )
        fixes = (leave_out(worst, roles.features),) if len(worst) < len(roles.features) else ()
    notices = [Notice("rows_dropped", message, tuple(names), fixes)]
    if lost := [name for name in rows.classes if name not in complete.classes]:
        message = f"No complete row has the class {quoted(lost)}, so the model lacks it."
        notices.append(Notice("rows_dropped", message, (roles.target,), (_IMPUTE,)))
    return complete, notices


def _check_levels_survive(before: Rows, after: Rows, roles: Roles) -> None:
    for name in after.features.select_dtypes("category").columns:
        left = as_levels(after.features[name]).categories
        if len(left) == 1 < len(used_levels(as_levels(before.features[name])).categories):
            raise InputError(
                f"After dropping incomplete rows, {quoted([name])} has only one level, "
                f"{quoted(left)}: fill in missing values instead, or leave that "
                "column out.",
                _IMPUTE,
                leave_out([name], roles.features),
            )


def _absent_references(rows: Rows, dataset: Dataset, roles: Roles) -> Iterator[Notice]:
    """A level that the table lacks is refused; one whose rows were all set aside gives way."""
    for name, level in roles.references:
        if name not in roles.features:
            continue
        others = [pair for pair in roles.flat()["references"] if pair[0] != name]
        forget = Fix("Drop that reference", roles={"references": others})
        if rows.features[name].dtype.kind == "f":
            raise InputError(
                f"{quoted([name])} is numeric, so it has no reference level until it is made "
                "categorical.",
                forget,
                options=["categorical"],
            )
        levels = as_levels(rows.features[name]).categories.tolist()
        if position_of(level, levels) is not None:
            continue
        if position_of(level, dataset.levels(name).categories.tolist()) is None:
            raise InputError(
                f"{quoted([name])} has no value {quoted([level])}{hint(level, levels)}", forget
            )
        message = (
            f"No row in use has the reference level {quoted([level])} of {quoted([name])}, so "
            f"{quoted(levels[:1])} takes its place."
        )
        yield Notice("reference", message, (name,), (forget,))
