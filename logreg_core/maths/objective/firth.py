"""Firth's objective: the binary likelihood times Jeffreys' prior. Its optimum is always finite."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from logreg_core.maths.arrays import Floats, chunks
from logreg_core.maths.objective.design import Positions
from logreg_core.maths.objective.likelihoods import Binary, sigmoid, sigmoid_slope
from logreg_core.maths.objective.objective import NO_PENALTY, Objective


def triangular_factor(objective: Objective, factors: Floats) -> Floats:
    """R, where R'R is `objective.moments(factors**2)`, without the digits that squaring loses."""
    triangle, roots = np.empty((0, objective.terms + 1)), np.sqrt(objective.shares) * factors
    for rows in chunks(objective.rows, objective.size, least=4096):
        terms = objective.design.take(rows).dense()
        block = np.column_stack([np.ones(len(terms)), terms]) * roots[rows, None]
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
    return triangle


class JeffreysPrior:
    """The penalty -log det(information) / (2 * total weight), counted from zero weights.

    There the information is greatest, so the penalty is never negative, and has no units.
    `basis` is the model on centered columns with none aliased, which alone has a determinant.
    """

    def __init__(self, plain: Objective, basis: Objective) -> None:
        self._plain, self._basis = plain, basis
        self._greatest = np.linalg.slogdet(triangular_factor(basis, np.full(basis.rows, 0.5)))[1]
        # A value, a gradient and a Hessian are mostly asked for at one point, and share this work.
        self._root_at: tuple[bytes, Floats | None] = b"", None
        self._leverages_at: tuple[bytes, Floats] = b"", np.empty(0)

    def value(self, params: Floats) -> float:
        if (root := self._root(params)) is None:
            return np.inf
        return float(self._greatest - np.log(root.diagonal()).sum()) / self._plain.total

    def gradient(self, params: Floats) -> Floats:
        """The prior adds each row's leverage to its weight, split evenly between the classes."""
        scores = self._scores(params)
        residuals = self._leverages(params) * (sigmoid(scores) - 0.5) / self._plain.total
        return np.append(self._plain.design.transposed_times(residuals[:, None]), residuals.sum())

    def hessian(self, params: Floats) -> Floats:
        """As it would be if the leverages held still."""
        scores, plain = self._scores(params), self._plain
        added = plain.importance_sample(slice(None), self._leverages(params) / plain.total)
        return np.roll(added.moments(sigmoid_slope(scores)), (-1, -1), (0, 1))

    def _scores(self, params: Floats) -> Floats:
        scores: Floats = self._plain.products(params)[:, 0] + params[-1]
        return scores

    def _root(self, params: Floats) -> Floats | None:
        """The Cholesky factor of the information, if it has one."""
        key, root = self._root_at
        if key != params.tobytes():
            information = self._basis.moments(sigmoid_slope(self._scores(params)))
            factor, failed = dpotrf(information, lower=True)
            self._root_at = params.tobytes(), (root := None if failed else factor)
        return root

    def _leverages(self, params: Floats) -> Floats:
        key, known = self._leverages_at
        if key == params.tobytes():
            return known
        basis, slopes = self._basis, sigmoid_slope(self._scores(params))
        if (root := self._root(params)) is None:
            return np.full(basis.rows, np.nan)
        whitening, leverages = dtrtri(root, lower=True)[0].T, basis.shares * slopes
        for rows in chunks(basis.rows, basis.size, least=1024):
            whitened = basis.design.take(rows).times(whitening[1:]) + whitening[0]
            leverages[rows] *= np.einsum("ij,ij->i", whitened, whitened)
        self._leverages_at = params.tobytes(), leverages
        return leverages


class FirthObjective(Objective):
    """Any optimizer can descend it. With other columns or another penalty, it is plain again."""

    def __init__(self, plain: Objective, prior: JeffreysPrior) -> None:
        if not isinstance(plain.likelihood, Binary):
            raise ValueError("Firth's method needs a binary model.")
        super().__init__(plain.design, plain.labels, Binary(), NO_PENALTY, plain.row_weights)
        self.prior, self.has_optimum = prior, True

    def penalties(self, params: Floats) -> Floats:
        return np.apply_along_axis(self.prior.value, -1, params)

    def penalty_gradient(self, params: Floats) -> Floats:
        return self.prior.gradient(params)

    def penalty_hessian(self, params: Floats) -> Floats:
        return self.prior.hessian(params)

    def take(self, positions: Positions | slice, row_weights: Floats | None = None) -> Objective:
        """A batch keeps the prior of all rows."""
        return FirthObjective(super().take(positions, row_weights), self.prior)

    def stable_rate(self) -> None:
        """No bound on the prior's curvature is known."""
