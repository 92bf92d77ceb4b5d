"""Checks on an unpenalized fit with no aliased columns: influence, collinearity, parallel odds."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from logreg_core.maths.arrays import Floats, chunks
from logreg_core.maths.inference.covariance import covariance, recentered
from logreg_core.maths.objective.curvature import Cholesky
from logreg_core.maths.objective.design import Positions
from logreg_core.maths.objective.likelihoods import Ordinal, sigmoid
from logreg_core.maths.objective.objective import Objective
from logreg_core.notices import InputError
from logreg_core.progress import pulse, tracked

# The test of proportional odds factors a square matrix with this side.
MOST_FREED = 5000
# With fewer cells than this that are not zero, a sparse product is the quicker.
SPARSE_SHARE = 0.05


def cooks_distances(objective: Objective, params: Floats) -> Floats:
    """(n,): how far one scoring step moves the estimates when a row is left out, whole.

    The move is measured by the information, per parameter; for a binary model, as R does.
    """
    from scipy.sparse import csr_array

    objective, params, _ = recentered(objective, params)
    errors, counts = covariance(objective, params), objective.shares * objective.total
    likelihood, count = objective.likelihood, objective.weight_count
    weights, intercepts = objective.unpack(params)
    terms, m, q = objective.terms, likelihood.columns, len(intercepts)
    among_weights = np.ascontiguousarray(errors[:count, :count]).reshape(terms, m * count)
    with_intercepts = errors[:count, count:].reshape(terms, m * q)
    distances = np.empty(objective.rows)
    parts = list(chunks(objective.rows, m * count // 8 + (m + q) ** 2, least=128))
    for rows in tracked("Finding influential rows", parts):
        design, labels = objective.design.take(rows), objective.labels[rows]
        n, products = len(labels), design.times(weights)
        # The covariance of each row's products and the intercepts.
        spread = np.empty((n, m + q, m + q))
        cells = design.dense()
        is_sparse = np.count_nonzero(cells) < SPARSE_SHARE * cells.size
        stored = csr_array(cells) if is_sparse else cells
        halfway = np.asarray(stored @ among_weights).reshape(n, m, terms, m)
        spread[:, :m, :m] = np.einsum("iktl,it->ikl", halfway, cells)
        spread[:, :m, m:] = design.times(with_intercepts).reshape(n, m, q)
        spread[:, m:, :m] = spread[:, :m, m:].mT
        spread[:, m:, m:] = errors[count:, count:]
        # (n, K, m + q): the residuals that the row would have in each class.
        classes = [np.full(n, label) for label in range(likelihood.classes)]
        residuals = np.stack(
            [np.hstack(likelihood.gradients(products, intercepts, c)) for c in classes], 1
        )
        information = residuals.mT @ (
            likelihood.probabilities(products, intercepts)[..., None] * residuals
        )
        information *= counts[rows, None, None]
        # The small excess keeps a row of leverage one from making this singular.
        remainder = (1 + 1e-12) * np.eye(m + q) - information @ spread
        moves = np.linalg.solve(remainder, residuals[np.arange(n), labels, :, None])
        distances[rows] = (moves.mT @ spread @ moves)[:, 0, 0]
    return np.maximum(distances, 0) * counts**2 / objective.size


def variance_inflation(objective: Objective, params: Floats, groups: Iterable[Positions]) -> Floats:
    """Fox and Monette's generalized VIF of each group of design columns, as by R's `car::vif`.

    It is read from the covariance of the weights, so rows count by how uncertain they are. In a
    softmax, a group holds its columns' weights in every class.
    """
    count = objective.weight_count
    spread = covariance(objective, params)[:count, :count]
    inverse = Cholesky(spread).inverse()
    positions = [objective.positions(group) for group in groups]
    blocks = [np.ix_(own[own < count], own[own < count]) for own in positions]
    logs = [np.linalg.slogdet(spread[b])[1] + np.linalg.slogdet(inverse[b])[1] for b in blocks]
    inflations: Floats = np.exp(np.array(logs, dtype=float))
    return inflations


def proportional_odds_test(
    objective: Objective, params: Floats
) -> tuple[float, int, Floats] | None:
    """The score test against a model with its own weights at each cut point.

    Gives the chi-square, its degrees of freedom, and for each term the chi-square (on K - 2
    degrees) of freeing that term alone. None if there is nothing to test or too little to go on.
    """
    cuts, terms = objective.likelihood.classes - 1, objective.terms
    if not isinstance(objective.likelihood, Ordinal) or cuts < 2 or not terms:
        return None
    if not objective.frequencies.all():
        return None
    if cuts * terms > MOST_FREED:
        raise InputError(
            f"The check of proportional odds needs {terms:,} weights at each of {cuts} cut points, "
            f"and the limit is {MOST_FREED:,} weights."
        )
    scores, information = _free_cutpoint_scores(objective, params)
    whole = Cholesky(information)
    if whole.singular:
        return None
    # Both are indexed by cut point, then by the column of ones and the terms.
    sides = np.eye(terms + 1)
    fitted = np.hstack(
        [np.kron(np.eye(cuts), sides[:, :1]), np.kron(np.ones((cuts, 1)), sides[:, 1:])]
    )
    pulse()
    shared = information @ fitted
    pulse()
    left = information - shared @ Cholesky(fitted.T @ shared).solve(shared.T)
    freed = [np.arange(1, cuts) * (terms + 1) + term + 1 for term in range(terms)]
    each = [scores[own] @ Cholesky(left[np.ix_(own, own)]).solve(scores[own]) for own in freed]
    statistic = objective.total * float(scores @ whole.solve(scores))
    return statistic, terms * (cuts - 1), objective.total * np.array(each)


def _free_cutpoint_scores(objective: Objective, params: Floats) -> tuple[Floats, Floats]:
    """The gradient and expected information when each cut point is linear in the terms."""
    products, cutpoints = objective.products(params), objective.unpack(params)[1]
    centered = objective.with_design(objective.design.centered()[0])
    residuals = objective.likelihood_gradients(params).by_intercepts * objective.shares[:, None]
    scores = np.vstack([residuals.sum(axis=0), centered.design.transposed_times(residuals)]).T
    chances = np.maximum(objective.likelihood.probabilities(products, cutpoints), 1e-300)
    densities = sigmoid(cutpoints - products) * sigmoid(products - cutpoints)
    information = np.zeros(scores.shape * 2)
    for k, j in product(range(len(cutpoints)), repeat=2):
        # Two cut points are linked through the classes that both of them bound.
        if classes := sorted({k, k + 1} & {j, j + 1}):
            links = densities[:, k] * (densities[:, j, None] / chances[:, classes]).sum(axis=1)
            information[k, :, j] = centered.moments(links) * (1 if k == j else -1)
    return scores.ravel(), information.reshape(scores.size, scores.size)
