"""Second derivatives of an Objective, and linear systems in them."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri, dpotrs

from logreg_core.maths.arrays import Floats, chunks
from logreg_core.maths.objective.design import Design
from logreg_core.maths.objective.likelihood import RowHessians
from logreg_core.maths.objective.objective import Objective
from logreg_core.progress import pulse

# A pivot this small beside its diagonal entry is rounding error.
SINGULAR = 1e-13


def row_hessians(objective: Objective, params: Floats) -> Iterator[tuple[Design, RowHessians]]:
    """The design and the likelihood's second derivatives, some rows at a time."""
    weights, intercepts = objective.unpack(params)
    for rows in chunks(objective.rows, len(intercepts) ** 2 // 2, least=2048):
        design, labels = objective.design.take(rows), objective.labels[rows]
        products = design.times(weights).astype(np.float64, copy=False)
        yield (
            design,
            objective.likelihood.hessians(products, intercepts, labels, objective.shares[rows]),
        )


def hessian(objective: Objective, params: Floats) -> Floats:
    """(size, size), of the mean log-loss and the L2 part of the penalty."""
    count, columns = objective.weight_count, objective.likelihood.columns
    matrix = objective.penalty_hessian(params)
    for design, curvatures in row_hessians(objective, params):
        for k in range(columns):
            own = slice(k, count, columns)
            matrix[own, own] += design.gram(curvatures.by_products[k, k])
            matrix[own, count:] += design.transposed_times(curvatures.mixed[k].T)
            for j in range(k):
                other = slice(j, count, columns)
                # Classes compete, so the curvature between two of them is never positive.
                block = design.gram(-curvatures.by_products[k, j])
                matrix[own, other] -= block
                matrix[other, own] -= block
        matrix[count:, count:] += curvatures.by_intercepts
    matrix[count:, :count] = matrix[:count, count:].T
    return matrix


def hessian_diagonal(objective: Objective, params: Floats) -> Floats:
    diagonal = objective.ridge.copy()
    for design, curvatures in row_hessians(objective, params):
        weights = design.squared().transposed_times(curvatures.by_products.diagonal())
        diagonal += objective.pack(weights, curvatures.by_intercepts.diagonal())
    return diagonal


def anchored_hessian(objective: Objective, params: Floats) -> Floats:
    """The Hessian, made to resist the shifts that change neither a softmax nor the penalty."""
    matrix = hessian(objective, params)
    if objective.likelihood.redundant:
        columns = objective.likelihood.columns
        first = objective.weight_count if objective.penalty.strength else 0
        for start in range(first, objective.size, columns):
            among = matrix[start : start + columns, start : start + columns]
            among += among.trace() / among.size
    return matrix


class Cholesky:
    """Solves with a symmetric matrix. A singular one gets just enough added to its diagonal."""

    def __init__(self, matrix: Floats) -> None:
        pulse()
        diagonal = matrix.diagonal()
        self.factor, failed = dpotrf(matrix.T, lower=True, clean=False)
        self.singular = bool(failed or (self.factor.diagonal() ** 2 < SINGULAR * diagonal).any())
        if self.singular:
            scales = np.where(diagonal > 1e-200, diagonal, 1.0)
            for damping in (1e-11, 1e-8, 1e-4, 1.0):
                damped = matrix + np.diag(damping * scales)
                self.factor, failed = dpotrf(damped, lower=True, clean=False)
                if not failed:
                    break

    def solve(self, right: Floats) -> Floats:
        if not len(right):
            return right  # LAPACK refuses an empty system
        solved: Floats = dpotrs(self.factor, right, lower=True)[0]
        return solved

    def inverse(self) -> Floats:
        pulse()
        lower = np.tril(dpotri(self.factor, lower=True)[0]) if len(self.factor) else self.factor
        inverse: Floats = lower + np.tril(lower, -1).T
        return inverse
