"""Odds ratios for stated changes in a column, whatever terms the column has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import pandas as pd

from logreg_core.analysis.coefficients import Coefficients, wald_limits, with_ratios
from logreg_core.analysis.column_values import (
    Kinds,
    kinds_of,
    numeric_column,
    stated_quartiles,
)
from logreg_core.data.dataset import hint
from logreg_core.maths.arrays import Floats, chunks
from logreg_core.model.problem import Expansion, Problem, penalize
from logreg_core.model.terms import Bins, FeatureMap, NumericColumn
from logreg_core.model.terms.choice import case_weights
from logreg_core.model.training import fit_exactly
from logreg_core.notices import InputError, quoted
from logreg_core.progress import tracked

# For how many units of a column its odds ratio is given.
Amounts = Mapping[str, float]
# From this standard deviation, a ratio for one unit is 1.00 to the eye.
LARGE_SPREAD = 100
# Each takes two rows of all the terms.
CHANGES_AT_ONCE = 1000


@dataclass(frozen=True)
class Change:
    """A column goes from one cell to another, while the others stay at their typical ones."""

    column: str
    start: object
    end: object
    # "male vs female", "per 10", "38 vs 28".
    label: str
    # The term whose coefficient this is, or else a name in the same style.
    term: str
    # The level that it ends at, if the column has levels.
    level: str | None = None
    # Its size, if it has the same effect wherever it starts.
    amount: float | None = None
    # The column that it interacts with, the cell that this is held at, and that cell's name.
    partner: str | None = None
    held: object = None
    within: str = ""

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,) if self.partner is None else (self.column, self.partner)

    @property
    def condition(self) -> str:
        return "" if self.partner is None else f", at {self.partner} = {self.within}"

    @property
    def words(self) -> str:
        return self.label + self.condition


def changes_of(problem: Problem, per: Amounts) -> list[Change]:
    """Each column's. One that interacts has them again within each level of its partner."""
    _check_amounts(problem, per)
    features, found = problem.features, []
    pairs = interactions_of(problem)
    for column in features.columns:
        name = column.name
        own = list(_own_changes(problem, name, per))
        partners = [other for pair in pairs if name in pair for other in pair if other != name]
        for partner in partners:
            found += [
                replace(c, term=f"{c.term} | {partner}={at}", partner=partner, held=cell, within=at)
                for at, cell in _strata(problem, partner).items()
                for c in own
            ]
        if not partners:
            is_alone = features.terms_of[name] == features.groups.get((name,))
            found += own if is_alone else [replace(c, term=f"{c.term} | typical") for c in own]
    return found


def interactions_of(problem: Problem) -> list[tuple[str, str]]:
    """The chosen pairs whose columns are both in use."""
    used = problem.features.terms_of.keys()
    return [pair for pair in problem.spec.interactions if set(pair) <= used]


def odds_ratios(
    coefficients: Coefficients, changes: Sequence[Change], profile: bool = False
) -> pd.DataFrame:
    """For each weight vector, a row for each change. One that the rows cannot tell is NaN."""
    found = [
        _log_ratios(coefficients, changes[some], profile)
        for some in chunks(len(changes), len(coefficients.params), least=CHANGES_AT_ONCE)
    ]
    return _ratio_table(coefficients, changes, found)


def crude_odds_ratios(coefficients: Coefficients, changes: Sequence[Change]) -> pd.DataFrame:
    """The same table, with each change taken from a fit of its own columns alone."""
    runs = [list(own) for _, own in groupby(changes, lambda change: change.columns)]
    found = [
        _log_ratios(crude_fit(coefficients.fit.problem, own[0].columns), own)
        for own in tracked("Fitting each column alone", runs)
    ]
    return _ratio_table(coefficients, changes, found)


def crude_fit(problem: Problem, names: Sequence[str]) -> Coefficients:
    """The same rows and method, with only these columns' terms."""
    features = problem.features
    own = [k for k, term in enumerate(features.terms) if set(term.columns) <= set(names)]
    columns = tuple(column for column in features.columns if column.name in names)
    smaller = FeatureMap(columns, tuple(features.terms[k] for k in own))
    expansion = Expansion(problem.rows, smaller, problem.objective.design.keep(own))
    return Coefficients(fit_exactly(penalize(expansion, problem.roles, problem.spec)))


def columns_with_amounts(features: FeatureMap) -> list[str]:
    """Those whose odds ratio can be given for a number of units."""
    binned = {basis.column.name for basis in features.bases if isinstance(basis, Bins)}
    return [column.name for column in features.numeric if column.name not in binned]


def readable_amounts(problem: Problem) -> dict[str, float]:
    """A power of ten for each straight column of which one unit is a speck, or more than all."""
    features, rows, found = problem.features, problem.tame_rows, {}
    with_amounts = set(columns_with_amounts(features))
    for column in features.numeric:
        name = column.name
        if rows is not problem.rows:
            column = NumericColumn.fit(rows.features[name], case_weights(rows), False)
        spread = column.standard.scale if column.standard else 1
        is_odd = spread >= LARGE_SPREAD or 0 < column.high - column.low < 1
        if is_odd and name in with_amounts and is_straight(features, name):
            found[name] = float(f"1e{np.floor(np.log10(spread)):.0f}")
    return found


def stated_kinds(problem: Problem, name: str, per: Amounts) -> Kinds | None:
    """Two numbers are told as levels only where that is also their ratio for one unit."""
    column = problem.features.column(name)
    is_number = isinstance(column, NumericColumn) and name in columns_with_amounts(problem.features)
    is_unit = (
        isinstance(column, NumericColumn) and column.high - column.low == per.get(name, 1) == 1
    )
    return kinds_of(problem, name) if is_unit or not is_number else None


def is_straight(features: FeatureMap, name: str) -> bool:
    """Whether one more unit of the column has the same effect wherever it starts."""
    factors = (factor for k in features.terms_of[name] for factor in features.terms[k].factors)
    return all(basis.is_straight(k) for basis, k in factors if basis.column.name == name)


def _own_changes(problem: Problem, name: str, per: Amounts) -> Iterator[Change]:
    features = problem.features
    column, straight = features.column(name), is_straight(features, name)
    if kinds := stated_kinds(problem, name, per):
        is_number = straight and name in columns_with_amounts(features)
        for level, cell in zip(kinds.labels[1:], kinds.cells[1:], strict=True):
            term = name if is_number else f"{name}={level}"
            yield Change(name, kinds.cells[0], cell, f"{level} vs {kinds.labels[0]}", term, level)
        return
    assert isinstance(column, NumericColumn)
    if straight:
        amount = per.get(name, 1)
        unit, units = ("day", " days") if column.is_date else ("unit", "")
        label = f"per {unit}" if amount == 1 else f"per {amount:,.12g}{units}"
        yield Change(name, column.typical, column.typical + amount, label, name, amount=amount)
        return
    lower, median, upper = stated_quartiles(problem, name).tolist()
    if name in per:
        lower, upper = median - per[name], median + per[name]
    ends = [end for end in (lower, upper) if end != median and column.low <= end <= column.high]
    fallback = upper if name in per else column.high if column.high > median else column.low
    for end in ends or [fallback]:
        label = f"{column.text(end)} vs {column.text(median)}"
        yield Change(name, median, end, label, f"{name}: {label}")


def _strata(problem: Problem, name: str) -> dict[str, object]:
    if kinds := kinds_of(problem, name):
        return dict(zip(kinds.labels, kinds.cells, strict=True))
    return {
        numeric_column(problem, name).text(value): value
        for value in stated_quartiles(problem, name).tolist()
    }


def _log_ratios(
    coefficients: Coefficients, changes: Sequence[Change], profile: bool = False
) -> Floats:
    """(vectors, changes, 4): each estimate, its standard error and its 95% limits."""
    moves = _moves(coefficients.fit.model.features, changes)
    moves[~(coefficients.can_tell(moves) & moves.any(axis=1))] = np.nan
    contrasts = coefficients.contrasts_for(moves).reshape(-1, len(coefficients.params))
    estimates, errors = contrasts @ coefficients.params, coefficients.errors(contrasts)
    limits = coefficients.profiled(contrasts) if profile else wald_limits(estimates, errors)
    found = np.column_stack([estimates, errors, limits])
    found[errors == 0] = np.nan
    return found.reshape(-1, len(changes), 4)


def _ratio_table(
    coefficients: Coefficients, changes: Sequence[Change], parts: list[Floats]
) -> pd.DataFrame:
    classes = coefficients.fit.model.vector_classes
    found = np.concatenate(parts, axis=1).reshape(-1, 4) if parts else np.empty((0, 4))
    vectors = np.arange(len(classes)).repeat(len(changes))
    table = pd.DataFrame(
        {
            "vector": vectors,
            "class": pd.Series([classes[k] for k in vectors], dtype=object),
            "change": pd.Series([*changes] * len(classes), dtype=object),
            "estimate": found[:, 0],
            "std_err": found[:, 1],
        }
    )
    return with_ratios(table, found[:, 2:])


def _moves(features: FeatureMap, changes: Sequence[Change]) -> Floats:
    """(changes, terms): how each change moves the fitted terms."""
    moved = {name for change in changes for name in change.columns}
    cells = {
        name: list[object]([features.column(name).typical]) * 2 * len(changes) for name in moved
    }
    for k, change in enumerate(changes):
        cells[change.column][2 * k : 2 * k + 2] = change.start, change.end
        if change.partner is not None:
            cells[change.partner][2 * k : 2 * k + 2] = change.held, change.held
    terms = features.transform(features.typical_rows(2 * len(changes), cells)).dense()
    return np.asarray(terms[1::2] - terms[::2])


def _check_amounts(problem: Problem, per: Amounts) -> None:
    features = problem.features
    for name, amount in per.items():
        if name not in features.terms_of:
            known = hint(name, features.terms_of, "the features are")
            raise InputError(f"An amount is given for {quoted([name])}, which is no feature{known}")
        if name not in columns_with_amounts(features):
            raise InputError(f"{quoted([name])} has levels or bins, so it has no “per” amount.")
        if not 0 < amount < np.inf:
            raise InputError(f"The “per” amount of {quoted([name])} must be a number above 0.")
