"""Profile intervals and likelihood-ratio tests, at the optimum of an unpenalized fit.

Aliased columns must be gone (`Objective.keep`), and a softmax pinned.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import null_space
from scipy.special import ndtri

from logreg_core.maths.arrays import Floats
from logreg_core.maths.inference.covariance import covariance, recentered
from logreg_core.maths.inference.firth import with_firth_prior
from logreg_core.maths.inference.subspace import minimize_along, minimize_with
from logreg_core.maths.objective.curvature import Cholesky
from logreg_core.maths.objective.design import Positions
from logreg_core.maths.objective.objective import Objective
from logreg_core.maths.solver import Solution, solve

# A profile still inside the interval this many Wald half-widths out is taken never to leave it.
FARTHEST = 2.0**10
# In standard errors, how near the other parameters are brought to their best.
WITHIN = 1e-4


class Profile:
    """The likelihood around one fit, as some parameters are held away from their estimates."""

    def __init__(self, objective: Objective, params: Floats, firth: bool = False) -> None:
        centered, self._params, self._shift = recentered(objective, params)
        self._errors, self._is_firth = covariance(centered, self._params), firth
        self._objective = with_firth_prior(centered) if firth else centered

    def interval(self, contrast: Floats, level: float = 0.95) -> tuple[float, float]:
        """The values of contrast @ params that a likelihood-ratio test does not reject."""
        objective, params, errors = self._objective, self._params, self._errors
        contrast = contrast - contrast[objective.weight_count :] @ self._shift
        spread = float(np.sqrt(contrast @ errors @ contrast))
        critical = float(ndtri((1 + level) / 2))
        # By Wald's approximation, params + critical * along is the end of the interval.
        along = errors @ contrast / spread
        # The inverse Hessian at the optimum, for steps that leave the contrast as it is.
        inverse = objective.total * (errors - np.outer(along, along))

        def settle(start: Floats) -> Solution:
            near = minimize_with(objective, start, inverse, WITHIN)
            if near.converged:
                return near
            scales = np.sqrt(errors.diagonal())
            others = scales[:, None] * null_space((contrast * scales)[None])
            return minimize_along(objective, near.params, others, WITHIN)

        strides = -critical * along, critical * along
        low, high = (_reach(objective, params, stride, settle, critical) for stride in strides)
        estimate = float(contrast @ params)
        return estimate - low * critical * spread, estimate + high * critical * spread

    def likelihood_ratio(self, terms: Positions) -> float:
        """The chi-square for these weights being zero. Firth's two fits share one prior."""
        objective, params, errors = self._objective, self._params, self._errors
        others = np.setdiff1d(np.arange(objective.terms), terms)
        free = objective.positions(others)
        held = np.setdiff1d(np.arange(objective.size), free)
        follows = Cholesky(errors[np.ix_(held, held)]).solve(errors[held]).T
        start, inverse = params - follows @ params[held], errors - follows @ errors[held]
        start[held], inverse[held] = 0, 0
        without = minimize_with(objective, start, objective.total * inverse, WITHIN / 10)
        if not without.converged and self._is_firth:
            directions = np.eye(objective.size)[:, free]
            without = minimize_along(objective, objective.start(), directions, WITHIN / 10)
        elif not without.converged:
            without = solve(objective.keep(others), without.params[free], precise=False)
        return max(2 * objective.total * (without.value - objective.value(params)), 0.0)


def _reach(
    objective: Objective,
    params: Floats,
    stride: Floats,
    settle: Callable[[Floats], Solution],
    critical: float,
) -> float:
    """How many strides from the optimum the root of the deviance reaches `critical`."""
    from scipy.optimize import brentq

    lowest = objective.value(params)
    known = {0.0: Solution(params, lowest, converged=True)}

    def excess(distance: float) -> float:
        while distance not in known:
            nearest = min(known, key=lambda other: abs(other - distance))
            move = distance - nearest
            # A long move can put cut points out of order, so it is made in stages.
            while not np.isfinite(objective.value(known[nearest].params + move * stride)):
                move /= 2
            if abs(move) < 1e-6 * abs(distance - nearest):
                return critical
            start = known[nearest].params + move * stride
            stage = distance if move == distance - nearest else nearest + move
            known[stage] = settle(start)
        deviance = 2 * objective.total * (known[distance].value - lowest)
        return float(np.sqrt(max(deviance, 0.0))) - critical

    inside, outside = 0.0, 1.0
    while excess(outside) < 0:
        if outside >= FARTHEST:
            return np.inf
        inside, outside = outside, outside * (1.25 if outside == 1 else 2)
    return float(brentq(excess, inside, outside, xtol=1e-7))
