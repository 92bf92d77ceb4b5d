"""Profile intervals and Firth's test, at the optimum of an unpenalized fit.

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
from logreg_core.maths.objective.design import Positions
from logreg_core.maths.objective.objective import Objective
from logreg_core.maths.solver.presolve import Solution

# A profile still inside the interval this many Wald half-widths out is taken never to leave it.
FARTHEST = 2.0**10
# In standard errors, how near the other parameters are brought to their best.
WITHIN = 1e-4


class Profile:
    """The likelihood around one fit, as each contrast in turn is held away from its estimate."""

    def __init__(self, objective: Objective, params: Floats, firth: bool = False) -> None:
        centered, self._params, self._shift = recentered(objective, params)
        self._errors = covariance(centered, self._params)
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


def firth_likelihood_ratio(objective: Objective, params: Floats, terms: Positions) -> float:
    """The chi-square for these weights being zero. Both fits use the whole model's prior."""
    objective, params, _ = recentered(objective, params)
    objective = with_firth_prior(objective)
    others = np.delete(np.eye(objective.size), np.asarray(terms, dtype=np.intp), axis=1)
    without = minimize_along(objective, objective.start(), others, within=1e-5)
    return max(2 * objective.total * (without.value - objective.value(params)), 0.0)
