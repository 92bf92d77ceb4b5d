"""What each column offers the search: some functions of it, and a prior on their weights.

A curve's prior is a random walk over the column's ranks. Its functions are that walk's principal
components. They wiggle ever faster and their variances fall quickly, so the first few carry
whatever a table can show, and the others can be left out.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from logreg_core.maths.arrays import Floats
from logreg_core.model.terms import (
    CategoricalColumn,
    Column,
    Contrasts,
    Curves,
    Factor,
    Gap,
    Levels,
    NumericColumn,
)

KNOTS = 48
# A line is bent flat this many standard deviations out, so that a long tail cannot steer it.
REACH = 4


class Part(IntEnum):
    """A part of an effect, with a variance of its own. A trend is nearly a line in the ranks."""

    LINE = 0
    TREND = 1
    WIGGLE = 2
    LEVELS = 3
    GAP = 4
    LINE_BY_LINE = 5
    TREND_BY_TREND = 6
    SURFACE = 7


# The variance, in squared log-odds, that each Part is expected to have before any row is seen.
EXPECTED = np.array([0.1, 0.05, 0.02, 0.1, 1.0, 0.01, 0.01, 0.01])
# How many degrees of freedom a part borrows from others of its kind. Lines borrow more, which
# shrinks them alike, as suits the many tables whose columns measure much the same thing.
LEANINGS = np.array([3, 1, 1, 1, 1, 1, 1, 1])
CURVE_PARTS = (Part.LINE, Part.TREND, Part.WIGGLE)
PAIR_PARTS = (Part.LINE_BY_LINE, Part.TREND_BY_TREND, Part.SURFACE)
# The share of a surface's variance, along either column, that lies in that column's trend.
TREND_SHARE = 0.35


def expected_variances(typical: Floats) -> Floats:
    """Where a table's curves are typically larger than expected, its pairs will be too."""
    larger = typical.take(CURVE_PARTS).sum() / EXPECTED.take(CURVE_PARTS).sum()
    expected = EXPECTED.copy()
    expected[list(PAIR_PARTS)] *= max(larger, 1)
    return expected


@dataclass(frozen=True)
class Offer:
    """A weight's prior variance is the sum, over the parts, of their variance times `profiles`."""

    factors: list[Factor]
    mean_squares: Floats
    # For one of the PAIR_PARTS, this is the column's side of a product.
    profiles: Mapping[Part, Floats]

    def __add__(self, other: "Offer") -> "Offer":
        parts = {**self.profiles, **other.profiles}
        return Offer(
            self.factors + other.factors,
            np.concatenate([self.mean_squares, other.mean_squares]),
            {part: np.concatenate([self.profile(part), other.profile(part)]) for part in parts},
        )

    def profile(self, part: Part) -> Floats:
        return self.profiles.get(part, np.zeros(len(self.factors)))


NOTHING = Offer([], np.zeros(0), {})


def offer(column: Column, cells: pd.Series, weights: Floats, flexible: bool) -> Offer:
    """Unless it is `flexible`, a column has no curve and joins no pair."""
    shares = weights / weights.sum()
    if isinstance(column, CategoricalColumn):
        by_level = np.bincount(column.encode(cells), shares, len(column.levels))
        found = _levels(column, by_level.astype(float))
    else:
        values, places = np.unique(column.encode(cells)[shares > 0], return_inverse=True)
        by_value = np.bincount(places, shares[shares > 0])
        found = _curves(column, values, by_value.astype(float), flexible)
        if 0 < (missing := shares @ cells.isna().to_numpy()) < 1 - 1e-9:
            once = dict.fromkeys([Part.GAP, *PAIR_PARTS], np.ones(1))
            found += Offer([Factor(Gap(column), 1)], np.array([missing]), once)
    kept = {part: own for part, own in found.profiles.items() if flexible or part not in PAIR_PARTS}
    return Offer(found.factors, found.mean_squares, kept)


def _levels(column: CategoricalColumn, shares: Floats) -> Offer:
    """Alone, every level is shrunk alike. Pairs use contrasts, which are fewer and centered."""
    if np.count_nonzero(shares) < 2:
        return NOTHING
    # Of two levels one is enough, with the variance of their difference.
    first = int(len(shares) == 2)
    levels = Levels(column)
    indicators = [Factor(levels, k) for k in range(first, len(shares))]
    alone = Offer(indicators, shares[first:], {Part.LEVELS: np.full(len(indicators), 1.0 + first)})
    variances, mixing = _principal_components(np.diag(shares) - np.outer(shares, shares))
    contrasts = _heights((np.eye(len(shares)) - shares) @ mixing)
    paired = dict.fromkeys(PAIR_PARTS, variances / variances.sum())
    return alone + _whole(Contrasts(column, contrasts), paired)


def _curves(column: NumericColumn, values: Floats, shares: Floats, flexible: bool) -> Offer:
    """`values` are the column's different values, rising."""
    if len(values) < 2:
        return NOTHING
    center = shares @ values
    span = values[-1] - values[0]  # squares in this unit neither overflow nor vanish
    reach = REACH * span * np.sqrt(shares @ ((values - center) / span) ** 2)
    if len(values) == 2:
        heights = _heights((values - center)[:, None] * (REACH / reach))
        step = {Part.LEVELS: 2 * shares.prod(keepdims=True)} | dict.fromkeys(PAIR_PARTS, np.ones(1))
        return _whole(Curves(column, tuple(values.tolist()), heights), step)
    knots, ranks = _knots(values, shares, KNOTS if flexible else 2)
    within_reach = knots.clip(center - reach, center + reach)
    knots = knots if flexible else within_reach
    means, covariance = _ramp_moments(values, shares, knots)
    at_knots = np.tri(len(knots), len(knots) - 1, -1) - means
    rises = np.diff(within_reach) / reach
    line = at_knots @ rises / np.sqrt(rises @ covariance @ rises)
    if not flexible:
        straight = Curves(column, tuple(knots.tolist()), _heights(line[:, None]))
        return _whole(straight, {Part.LINE: np.ones(1)})
    # The walk takes a step of its own in each interval, and drifts through all of them.
    steps = np.column_stack([np.diag(np.sqrt(np.diff(ranks))), np.diff(ranks)])
    variances, mixing = _principal_components(steps.T @ covariance @ steps)
    heights = _heights(np.column_stack([line, at_knots @ steps @ mixing]))
    is_line, is_trend = np.eye(2, len(heights))
    wiggles = np.concatenate([[0, 0], variances[1:] / variances[1:].sum()])
    profiles = {
        Part.LINE: is_line,
        Part.TREND: is_trend,
        Part.WIGGLE: wiggles,
        Part.LINE_BY_LINE: is_line,
        Part.TREND_BY_TREND: is_trend,
        Part.SURFACE: TREND_SHARE * is_trend + (1 - TREND_SHARE) * wiggles,
    }
    return _whole(Curves(column, tuple(knots.tolist()), heights), profiles)


def _ramp_moments(values: Floats, shares: Floats, knots: Floats) -> tuple[Floats, Floats]:
    """A ramp rises from 0 to 1 between two knots, so any curve is a sum of ramps."""
    each = np.arange(len(knots) - 1)
    along = np.interp(values, knots, np.arange(len(knots)))
    places = np.minimum(along.astype(np.intp), each[-1])
    within, first, second = (
        np.bincount(places, shares * (along - places) ** power, len(each)) for power in range(3)
    )
    beyond = within[::-1].cumsum()[::-1] - within
    means = (beyond + first).astype(float)
    # Wherever a ramp is above 0, each earlier one is 1.
    products = means[np.maximum.outer(each, each)] + np.diag(second - first)
    return means, products - np.outer(means, means)


def _knots(values: Floats, shares: Floats, count: int) -> tuple[Floats, Floats]:
    """Knots at even ranks, and those ranks. A much-repeated value cannot use the knots up."""
    capped = np.minimum(shares, 2 / KNOTS)
    ranks = np.cumsum(capped) - capped / 2
    ranks = (ranks - ranks[0]) / (ranks[-1] - ranks[0])
    if len(values) <= count:
        return values, ranks
    # The margin keeps rounding from moving a knot that lies exactly on a value.
    chosen = np.unique(np.searchsorted(ranks, np.linspace(0, 1, count) - 1e-12))
    return values[chosen], ranks[chosen]


def _principal_components(covariance: Floats) -> tuple[Floats, Floats]:
    """The variances, falling, and the mixtures that give each component a variance of one."""
    variances, directions = np.linalg.eigh(covariance)
    kept = np.flatnonzero(variances > 1e-12 * variances[-1])[::-1]
    return variances[kept], directions[:, kept] / np.sqrt(variances[kept])


def _heights(functions: Floats) -> tuple[tuple[float, ...], ...]:
    """A row for each column of `functions`. A component's sign is arbitrary, so each starts low."""
    signs = np.where(functions[0] > 0, -1, 1)
    return tuple(map(tuple, (functions * signs).T.tolist()))


def _whole(basis: Curves | Contrasts, profiles: Mapping[Part, Floats]) -> Offer:
    return Offer([Factor(basis, k) for k in range(basis.width)], np.ones(basis.width), profiles)
