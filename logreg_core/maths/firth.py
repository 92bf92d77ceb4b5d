"""Firth's method: the binary likelihood times Jeffreys' prior, whose optimum is always finite."""

import numpy as np

from logreg_core.maths.aliasing import independent_terms
from logreg_core.maths.arrays import Floats, chunks
from logreg_core.maths.curvature import Cholesky, hessian
from logreg_core.maths.likelihoods import Binary, sigmoid
from logreg_core.maths.objective import NO_PENALTY, Objective
from logreg_core.maths.solver import Solution
from logreg_core.maths.steps import ROUNDING


class Firth:
    """J = mean log-loss - log det(information) / (2 * total weight), with no aliased columns."""

    def __init__(self, objective: Objective) -> None:
        if not isinstance(objective.likelihood, Binary):
            raise ValueError("Firth's method needs a binary model.")
        self.objective = objective.with_penalty(NO_PENALTY)

    def value(self, params: Floats) -> float:
        total = self.objective.total
        sign, log_determinant = np.linalg.slogdet(total * hessian(self.objective, params))
        if sign <= 0:
            return np.inf
        return self.objective.value(params) - float(log_determinant) / (2 * total)

    def values(self, stack: Floats) -> Floats:
        return np.array([self.value(params) for params in stack])

    def gradient(self, params: Floats) -> Floats:
        return self.augmented(params)[0]

    def augmented(self, params: Floats) -> tuple[Floats, Floats]:
        """The gradient, and the Hessian as it would be if the leverages held still.

        The prior acts as extra weight on each row, its leverage, split evenly between the classes.
        """
        plain = self.objective
        inverse = Cholesky(hessian(plain, params)).solve(np.eye(plain.size))
        chances = sigmoid(plain.products(params)[:, 0] + params[-1])
        leverages = plain.shares * chances * (1 - chances)
        for rows in chunks(plain.rows, plain.size, least=256):
            terms = plain.design.take(rows).dense()
            terms = np.column_stack([terms, np.ones(len(terms))])
            leverages[rows] *= np.einsum("ij,ij->i", terms @ inverse, terms)
        extra = np.maximum(leverages, 0) / plain.total
        pulls = plain.shares * (chances - plain.labels) + extra * (chances - 0.5)
        gradient = np.append(plain.design.transposed_times(pulls[:, None]), pulls.sum())
        heavier = plain.take(slice(None), plain.shares + extra)
        return gradient, heavier.total * hessian(heavier, params)

    def minimize(self, start: Floats, directions: Floats | None = None) -> Solution:
        """The optimum, or the best point reached from `start` along the columns of `directions`."""
        basis = np.eye(len(start)) if directions is None else directions
        params, value = start, self.value(start)
        if not basis.size:
            return Solution(params, value, converged=True)
        for _ in range(500):
            gradient, matrix = self.augmented(params)
            step = -basis @ Cholesky(basis.T @ matrix @ basis).solve(gradient @ basis)
            slope = float(gradient @ step)
            if -slope * self.objective.total < 1e-16:
                return Solution(params, value, converged=True)
            for length in 0.5 ** np.arange(40):
                reached = self.value(params + length * step)
                if reached <= value + ROUNDING * (1 + abs(value)) + 1e-4 * length * slope:
                    params, value = params + length * step, reached
                    break
            else:
                break
        return Solution(params, value, converged=False)


def solve_firth(objective: Objective) -> Solution:
    """Firth's estimate. Aliased columns are dropped, as by `solve` with no penalty."""
    terms = independent_terms(objective)
    kept = objective.keep(terms)
    solution = Firth(kept).minimize(kept.start())
    params = np.zeros(objective.size)
    params[objective.positions(terms)] = solution.params
    aliased = tuple(np.setdiff1d(np.arange(objective.terms), terms).tolist())
    return Solution(params, solution.value, solution.converged, aliased)
