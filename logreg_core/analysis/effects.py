"""What a fit has learned about each column and pair: how much it matters, and in what way."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from logreg_core.analysis.coefficients import Coefficients
from logreg_core.analysis.column_values import Axis, axes_of
from logreg_core.analysis.scores import Z
from logreg_core.data.splits import sample_positions
from logreg_core.maths.arrays import Floats, Ints
from logreg_core.maths.objective import Design
from logreg_core.model.reasons import Columns, Contributions
from logreg_core.model.terms import FeatureMap
from logreg_core.model.training import Fit
from logreg_core.notices import quoted
from logreg_core.progress import tracked

# An estimate and its 95% limits, in standard errors.
LIMITS = np.array([0, -Z, Z])
RANKING_CELLS = 8_000_000
# In multiplications, roughly. Past it, an effect is averaged over a sample of the rows.
EFFECT_WORK, FEWEST_ROWS = 400_000_000, 300


class Ranking(NamedTuple):
    """The standard deviation of what each group of terms adds to the log-odds, largest first."""

    sizes: dict[Columns, float]
    rows_used: int


def ranking(fit: Fit) -> Ranking:
    """Wild values are pulled in, as one of them would be all of its column's deviation."""
    parts, objective = Contributions(fit.model), fit.problem.loss_on(fit.problem.tame_rows)
    cells = len(parts.groups) * objective.likelihood.columns + objective.terms + 1
    drawn = sample_positions(objective.rows, max(RANKING_CELLS // cells, FEWEST_ROWS))
    pushes = parts.on(objective.design.take(drawn))
    shares = objective.shares[drawn] / objective.shares[drawn].sum()
    pushes -= (shares @ pushes)[:, None]
    if fit.model.family.many_scores:
        # Between two classes, on average over all pairs, so that the baseline plays no part.
        classes = len(fit.model.classes)
        pushes = np.pad(pushes, [(0, 0), (0, 0), (classes - pushes.shape[2], 0)])
        pushes = (pushes - pushes.mean(axis=2, keepdims=True)) * np.sqrt(2 / (classes - 1))
    sizes = np.sqrt(np.square(pushes).sum(axis=2) @ shares)
    order = np.argsort(-sizes, kind="stable")
    return Ranking({parts.groups[k]: float(sizes[k]) for k in order}, len(drawn))


class Band(NamedTuple):
    """Each array has a dimension for each axis, then one for the outcomes."""

    # What each outcome is of, and the class whose color it takes.
    outcomes: dict[str, int]
    middle: Floats
    low: Floats | None
    high: Floats | None


@dataclass(frozen=True, eq=False)
class Effect:
    """The mean prediction if each training row had the axes' values and kept its other cells."""

    axes: Sequence[Axis]
    probability: Band
    # Measured from the average case.
    log_odds: Band
    rows_used: int


def effect(coefficients: Coefficients, names: Columns) -> Effect:
    """Of one column or a pair. A heat map gets no intervals."""
    model, axes = coefficients.fit.model, axes_of(coefficients.fit.problem, names)
    settings = list(product(*(axis.cells for axis in axes)))
    cells = {axis.name: [own[k] for own in settings] for k, axis in enumerate(axes)}
    grid = model.features.typical_rows(len(settings), cells)
    banded = coefficients.has_bands and not (len(axes) == 2 and axes[1].labels is None)
    classes = range(len(model.classes) == 2, len(model.classes))
    chances, changes, rows_used = _averages(coefficients, grid, names, classes, banded)

    contrasts = coefficients.contrasts_for(changes)
    if len(contrasts) == len(model.classes):
        # Only differences between the classes' scores mean anything.
        contrasts = contrasts[1:] - contrasts[0]
    errors = coefficients.errors(contrasts) if banded else np.zeros(contrasts.shape[:2])
    scores = (contrasts @ coefficients.params).T[..., None] + errors.T[..., None] * LIMITS
    if len(axes) == 2:
        unknown = ~coefficients.can_tell(changes)
        chances[unknown] = scores[unknown] = np.nan

    def band(outcomes: dict[str, int], values: Floats) -> Band:
        shape = (3, *(len(axis.cells) for axis in axes), len(outcomes))
        middle, low, high = np.moveaxis(values, 2, 0).reshape(shape)
        return Band(outcomes, middle, *((low, high) if banded else (None, None)))

    first = len(model.classes) - len(contrasts)
    events = {model.family.event(model.classes, k): first + k for k in range(len(contrasts))}
    named = {quoted([model.classes[k]]): k for k in classes}
    return Effect(axes, band(named, chances), band(events, scores), rows_used)


def case_intervals(coefficients: Coefficients, case: pd.DataFrame) -> Floats:
    """(classes, 2): the 95% interval of each of one case's probabilities."""
    model = coefficients.fit.model
    design = model.features.transform(case)
    products, classes = design.times(model.weight_matrix), range(len(model.classes))
    return _mean_chances(coefficients, products, np.ones(1), classes, (design.dense()[0], []))[
        :, 1:
    ]


def _averages(
    coefficients: Coefficients, grid: pd.DataFrame, names: Columns, classes: range, banded: bool
) -> tuple[Floats, Floats, int]:
    """With the named columns set as in each row of the grid, means over the training rows.

    They are the probabilities with their limits, and the change in each term. Last comes the
    number of rows that they are from.
    """
    problem, weights = coefficients.fit.problem, coefficients.fit.model.weight_matrix
    features = problem.features
    # Terms of these columns alone are the same in every row, and terms of none of them never move.
    touched = np.array([len(set(term.columns) & set(names)) for term in features.terms])
    alone = touched == [len(term.columns) for term in features.terms]
    still, mixed = np.flatnonzero(touched == 0), np.flatnonzero((touched > 0) & ~alone)
    passes = weights.shape[1] * (1 + banded * len(classes))
    work = len(grid) * (passes * (len(features.columns) + 40) + 8 * len(mixed))
    drawn, shares = _spread_rows(coefficients.fit, still, max(EFFECT_WORK // work, FEWEST_ROWS))

    design, shared = problem.objective.design.take(drawn), features.transform(grid).dense() * alone
    rest = design.keep(still)
    unmoved = rest.times(weights[still])
    mixing = FeatureMap(features.columns, tuple(features.terms[k] for k in mixed))
    involved = {name for term in mixing.terms for name in term.columns} | set(names)
    others = problem.rows.features[list(involved)].take(drawn)
    changes = shared - design.transposed_times(shares[:, None])[:, 0] * (touched > 0)
    chances = np.empty((len(grid), len(classes), 3))
    for k in tracked("Averaging over the rows", range(len(grid))):
        products, blocks = unmoved + shared[k] @ weights, [(still, rest)]
        if len(mixed):
            for name in names:
                others[name] = grid[name].array.take(np.full(len(drawn), k))
            moved = mixing.transform(others)
            products += moved.times(weights[mixed])
            changes[k, mixed] += moved.transposed_times(shares[:, None])[:, 0]
            blocks.append((mixed, moved))
        terms = (shared[k], blocks) if banded else None
        chances[k] = _mean_chances(coefficients, products, shares, classes, terms)
    return chances, changes, len(drawn)


def _mean_chances(
    coefficients: Coefficients,
    products: Floats,
    shares: Floats,
    classes: Sequence[int],
    terms: tuple[Floats, list[tuple[Ints, Design]]] | None,
) -> Floats:
    """(classes, 3): mean probabilities and their limits, by the delta method on their log-odds.

    `terms` is what all rows share, then the positions and values of the terms that differ.
    """
    model = coefficients.fit.model
    likelihood, intercepts = model.likelihood, np.array(model.intercepts)
    chances = likelihood.probabilities(products, intercepts)
    means = (shares @ chances)[list(classes)].clip(0, 1)
    if terms is None:
        return np.repeat(means[:, None], 3, axis=1)
    gradients = []
    for label in classes:
        # The likelihood's gradients are those of -log p.
        with np.errstate(all="ignore"):
            of_loss = likelihood.gradients(products, intercepts, np.full(len(shares), label))
            slopes = [
                np.nan_to_num(-(shares * chances[:, label])[:, None] * own) for own in of_loss
            ]
        by_weights = np.outer(terms[0], slopes[0].sum(axis=0))
        for positions, design in terms[1]:
            by_weights[positions] += design.transposed_times(slopes[0])
        gradients.append(np.append(by_weights[coefficients.kept], slopes[1].sum(axis=0)))
    inside = means.clip(1e-300, 1 - 1e-15)
    errors = coefficients.errors(np.array(gradients)) / (inside * (1 - inside))
    return np.asarray(expit(logit(inside)[:, None] + errors[:, None] * LIMITS))


def _spread_rows(fit: Fit, still: Ints, most: int) -> tuple[Ints, Floats]:
    """All rows with their shares, or rows spaced evenly through the order of their other scores.

    A random sample would miss the few high scores that carry the mean of a rare class.
    """
    problem = fit.problem
    shares = problem.loss_on(problem.rows).shares
    if len(shares) <= most:
        return np.arange(len(shares)), shares
    weights = np.zeros((problem.objective.terms, 1))
    weights[still] = fit.model.weight_matrix[still, -1:]
    order = np.argsort(problem.objective.design.times(weights)[:, 0])
    places = np.searchsorted(np.cumsum(shares[order]), (np.arange(most) + 0.5) / most)
    drawn, counts = np.unique(order[places], return_counts=True)
    return drawn, counts / most
