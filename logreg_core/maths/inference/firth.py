"""Firth's estimate."""

import numpy as np

from logreg_core.maths.arrays import Floats
from logreg_core.maths.objective.firth import FirthObjective, JeffreysPrior, triangular_factor
from logreg_core.maths.objective.objective import NO_PENALTY, Objective
from logreg_core.maths.objective.penalty import Penalty
from logreg_core.maths.solver import newton, solve
from logreg_core.maths.solver.aliasing import SMALL_CELLS
from logreg_core.maths.solver.extremes import leveling_factors
from logreg_core.maths.solver.presolve import Reduction, Solution
from logreg_core.progress import Progress

# The Hessian is approximate, so the last step does not square the error as Newton's own would.
TOLERANCE = 1e-17


def with_firth_prior(objective: Objective) -> Objective:
    """Firth's objective for these rows and columns."""
    plain = objective.with_penalty(NO_PENALTY)
    reduced = Reduction(plain).objective
    basis, _ = _orthogonal(reduced, leveling_factors(reduced))
    return FirthObjective(plain, JeffreysPrior(plain, basis))


def solve_firth(objective: Objective, progress: Progress | None = None) -> Solution:
    """Aliased columns are dropped, as by `solve` with no penalty.

    The prior rewards keeping a far-off row uncertain, which makes two minima. The search from zero
    finds the one where it is, and the search from the plain fit the one where it is not.
    """
    with np.errstate(all="ignore"):
        reduction = Reduction(objective.with_penalty(NO_PENALTY))
        reduced = reduction.objective
        whole, back = _orthogonal(reduced, np.ones(reduced.rows))
        ends = [_descend(whole, whole.start(), back, progress)]
        leveled, back = _orthogonal(reduced, leveling_factors(reduced))
        near = solve(leveled.with_penalty(Penalty(1e-6)), precise=False)
        ends.append(_descend(leveled, near.params, back, progress))
    # A search that rounding error has stopped may owe a slightly lower value to it.
    return reduction.expand(min(ends, key=lambda end: end.value - 1e-4 * end.converged))


def _descend(plain: Objective, start: Floats, back: Floats, progress: Progress | None) -> Solution:
    firth = FirthObjective(plain, JeffreysPrior(plain, plain))
    point, converged = firth.at(start), False
    if np.isfinite(point.value):
        point, converged = newton.minimize(firth, point, TOLERANCE, progress)
    return Solution(back @ point.params, point.value, converged)


def _orthogonal(objective: Objective, factors: Floats) -> tuple[Objective, Floats]:
    """The same model on uncorrelated columns, and the matrix that turns its parameters back.

    Firth's estimate does not depend on the basis, but the rounding error of a determinant does.
    """
    if objective.rows * objective.terms > SMALL_CELLS:
        return objective, np.eye(objective.size)
    back = np.asarray(np.linalg.inv(triangular_factor(objective, factors)), dtype=np.float64)
    back[0, 0] = 1  # the column of ones stays as it is
    columns = objective.design.times(back[1:, 1:]) + back[0, 1:]
    return objective.with_design(columns), np.roll(back, (-1, -1), (0, 1))
