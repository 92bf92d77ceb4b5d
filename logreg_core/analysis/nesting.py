"""What the likelihood can say between two fits: AIC, and whether one is within the other."""

import numpy as np

from logreg_core.maths.arrays import Floats
from logreg_core.maths.objective import Cholesky, Design, anchored_hessian
from logreg_core.model.training import Fit

# The effective number of parameters takes an inverse of this size at most.
MOST_PARAMETERS = 3000
RIDGE = 1e-12


def tests_apply(fit: Fit) -> bool:
    """Whether twice its gain in log-likelihood over a model within it is chi-squared."""
    return _has_likelihood(fit) and not fit.problem.objective.penalty.strength


def parameter_count(fit: Fit) -> int:
    objective = fit.problem.objective
    return objective.size - len(fit.aliased) * objective.likelihood.columns


def akaike(fit: Fit) -> float | None:
    """Under L2 a parameter counts for as much as the rows, and not the penalty, decide it.

    There is no such count for terms that were chosen by looking at the rows.
    """
    objective = fit.problem.objective
    if tests_apply(fit):
        return 2 * (parameter_count(fit) - fit.log_likelihood)
    is_chosen = fit.problem.spec.auto or objective.penalty.l1
    if not _has_likelihood(fit) or is_chosen or objective.size > MOST_PARAMETERS:
        return None
    inverse = Cholesky(anchored_hessian(objective, fit.params)).inverse()
    effective = (
        objective.size - objective.likelihood.redundant - objective.ridge @ inverse.diagonal()
    )
    return float(2 * (effective - fit.log_likelihood))


def is_within(inner: Design, outer: Design) -> bool:
    """Whether the outer terms and a constant can make each inner term, on these rows.

    So a line is within a spline, whatever their terms are called. If they can make a random
    mixture of the inner terms, they can make them all.
    """
    rows, inner, outer = inner.shape[0], inner.centered()[0], outer.centered()[0]
    mixture = np.random.default_rng(0).normal(size=(inner.shape[1], 1))
    wanted = _centered(inner.times(mixture / _spreads(inner)))
    means = outer.transposed_times(np.full((rows, 1), 1 / rows))
    spreads = _spreads(outer)
    correlations = (outer.gram(np.full(rows, 1 / rows)) - means * means.T) / (spreads * spreads.T)
    # The ridge stands in for a pseudo-inverse, which takes far longer.
    solve = Cholesky(correlations + RIDGE * np.eye(len(correlations))).solve
    missed = wanted
    for _ in range(8):  # the later rounds take up the ridge and the rounding of the first
        weights = solve(outer.transposed_times(missed / rows) / spreads) / spreads
        missed = missed - _centered(outer.times(weights))
    return bool(np.linalg.norm(missed) <= 1e-6 * np.linalg.norm(wanted))


def _has_likelihood(fit: Fit) -> bool:
    """An optimum on independent cases that count as they are."""
    rows, spec = fit.problem.rows, fit.problem.spec
    is_plain = not (rows.sampled or spec.balanced or spec.penalty == "firth")
    return is_plain and rows.groups is None and fit.trace is None and fit.converged


def _centered(values: Floats) -> Floats:
    return values - float(values.mean())


def _spreads(design: Design) -> Floats:
    """(p, 1): each term's standard deviation, or 1 if it is constant."""
    shares = np.full((design.shape[0], 1), 1 / design.shape[0])
    squares = design.squared().transposed_times(shares)
    variances = squares - design.transposed_times(shares) ** 2
    return np.sqrt(np.where(variances > 1e-14 * squares, variances, 1))
