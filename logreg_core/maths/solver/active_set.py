"""The proximal Newton step under an L1 penalty, by an active-set method."""

import numpy as np

from logreg_core.maths.arrays import Flags, Floats
from logreg_core.maths.objective.curvature import Cholesky


def lasso_step(matrix: Floats, gradient: Floats, params: Floats, lasso: Floats) -> Floats:
    """The step d that minimizes gradient.d + d'matrix d / 2 + lasso.|params + d|.

    Fix the signs and solve the linear system; drop the weights that would change sign, and admit
    those whose slope outweighs the penalty. Every round after the first lowers the model.
    """

    def model(target: Floats) -> float:
        step = target - params
        return float(step @ (gradient + matrix @ step / 2) + lasso @ np.abs(target))

    def lowest(start: Floats, free: Flags, signs: Floats, may_leave: Flags) -> Floats:
        """The minimum over the free weights. One that `may_leave` is zero if it changes sign."""
        while True:
            target = np.where(free, start, 0.0)
            slopes = gradient + matrix @ (target - params) + lasso * signs
            target[free] -= Cholesky(matrix[free][:, free]).solve(slopes[free])
            leaving = may_leave & (target * signs < 0)
            if not leaving.any():
                return target
            free = free & ~leaving

    target, solved = params, False
    for _ in range(100 + 2 * len(params)):
        slopes = gradient + matrix @ (target - params)
        free = (target != 0) | (lasso == 0)
        entering = ~free & (np.abs(slopes) > lasso * (1 + 1e-10))
        if solved and not entering.any():
            break
        signs = np.where(free, np.sign(target), -np.sign(slopes)) * (lasso > 0)
        if solved or target is params:
            free |= entering
        wanted = lowest(target, free, signs, may_leave=target == 0)
        crossing = wanted * signs < 0
        solved = not crossing.any()
        if solved:
            if np.array_equal(wanted, target):
                break
            target = wanted
            continue
        # Stopping at the first zero is safe. Dropping all that cross is nearly always better, if
        # the others are solved for again: correlated columns must make up for what is lost.
        move = wanted - target
        reach = np.divide(-target, move, out=np.full(len(move), np.inf), where=crossing)
        safe = np.where(reach <= reach.min(), 0.0, target + reach.min() * move)
        bold = lowest(target, (wanted * signs > 0) | (lasso == 0), signs, may_leave=lasso > 0)
        # The start may have hundreds of tiny weights, which safe steps would drop one at a time.
        solved = target is params or model(bold) < model(safe)
        target = bold if solved else safe
    return target - params
