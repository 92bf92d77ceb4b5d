"""Newton's method with some directions held fixed, for profiles and nested tests."""

import numpy as np

from logreg_core.maths.arrays import Floats
from logreg_core.maths.objective.curvature import Cholesky, anchored_hessian
from logreg_core.maths.objective.objective import Objective
from logreg_core.maths.solver.line_search import sufficient_decrease
from logreg_core.maths.solver.presolve import Solution

# The log-determinant in Firth's objective is far noisier than a sum of losses.
ROUNDING = 1e-11
MOST_STEPS = 1000


def minimize_along(
    objective: Objective, start: Floats, directions: Floats, within: float = 1e-8
) -> Solution:
    """With no L1 penalty, the lowest point reached from `start` along the columns of `directions`.

    It stops when the next step would be shorter than `within` standard errors.
    """
    params, value = start, objective.value(start)
    if not directions.size:
        return Solution(params, value, converged=True)
    for _ in range(MOST_STEPS):
        gradient, matrix = objective.gradient(params), anchored_hessian(objective, params)
        narrowed = Cholesky(directions.T @ matrix @ directions)
        step = -directions @ narrowed.solve(gradient @ directions)
        slope = float(gradient @ step)
        if -slope * objective.total < within**2:
            return Solution(params, value, converged=True)
        for length in 0.5 ** np.arange(60):
            reached = objective.value(params + length * step)
            if sufficient_decrease(reached, value, length * slope, ROUNDING):
                params, value = params + length * step, reached
                break
        else:
            break
    return Solution(params, value, converged=False)


def minimize_with(objective: Objective, start: Floats, inverse: Floats, within: float) -> Solution:
    """Steps by an inverse Hessian from nearby, for as long as they close in quickly.

    On many rows the curvature hardly changes, and measuring it again is nearly all of a step.
    """
    params, value, before = start, objective.value(start), np.inf
    while np.isfinite(value):
        gradient = objective.gradient(params)
        step = -inverse @ gradient
        decrement = -float(gradient @ step)
        if not decrement < before / 4:
            break
        if decrement * objective.total < within**2:
            return Solution(params, value, converged=True)
        reached = objective.value(params + step)
        if not sufficient_decrease(reached, value, -decrement, ROUNDING):
            break
        params, value, before = params + step, reached, decrement
    return Solution(params, value, converged=False)
