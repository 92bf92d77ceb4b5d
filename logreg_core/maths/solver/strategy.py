"""Where to start, on which rows and terms, and by which of the two loops."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from math import log

import numpy as np

from logreg_core.maths.arrays import Floats, require_finite
from logreg_core.maths.objective.objective import Objective, Point
from logreg_core.maths.objective.penalty import Penalty
from logreg_core.maths.solver import newton
from logreg_core.maths.solver.newton import MOST_STEPS, Progress
from logreg_core.maths.solver.presolve import (
    MANY_PARAMETERS,
    Reduction,
    Solution,
    separating_indicators,
)
from logreg_core.maths.solver.quasi_newton import QuasiNewton
from logreg_core.notices import InputError

# Goals for the Newton decrement over J, which is twice the relative gap to the optimum.
ROUGH = 1e-3  # for a start
QUICK = 1e-6
SMALL = 1e-7  # then one more Newton step, which is cheap there, squares it
UNPENALIZED = 1e-9  # to tell an optimum from the tail of an endless slope
PRECISE = 1e-14
# Under a weaker penalty than this, weights may grow too large for single precision.
WEAK = 0.01
FAINT = 1e-4
# Tall data starts from the solution on one row in this many, or fewer if those are plenty.
THINNING = 8
# With L1 and more terms than this, only those that may matter are fitted at a time.
WORKING_TERMS = 400
# Which of them are zero is settled far sooner by a Hessian, so it is worth this many passes.
WORKING_HESSIAN = 6


def solve(
    objective: Objective,
    start: Floats | None = None,
    precise: bool = True,
    progress: Progress | None = None,
) -> Solution:
    """The optimum: to about rounding error if `precise`, else within a relative gap of 1e-6.

    The quick setting may work in single precision, which `value` then shares.

    With no penalty, aliased columns are dropped, and separable data, which has no optimum, gives
    finite parameters that are not `converged`. `progress` may raise to cancel.
    """
    tolerance = PRECISE if precise else QUICK if objective.penalty.strength else UNPENALIZED
    with np.errstate(all="ignore"):
        if _may_be_single(objective, tolerance):
            # Working sets read the whole design too few times to repay a copy of it.
            reduction = Reduction(objective, single=not _has_working_sets(objective))
            with suppress(InputError):  # a cell may be too large for single precision alone
                if (solution := _solve(reduction, start, tolerance, progress)).converged:
                    return solution
            tolerance = SMALL
        return _solve(Reduction(objective), start, tolerance, progress)


def _solve(
    reduction: Reduction, start: Floats | None, tolerance: float, progress: Progress | None
) -> Solution:
    objective, solver = reduction.objective, QuasiNewton(reduction.objective)
    start = None if start is None else reduction.reduce(start)
    large = not objective.has_optimum and objective.size > MANY_PARAMETERS
    if large and len(separating_indicators(objective)):
        # There is no optimum to find, and a faint ridge stops near the tail of the slope.
        ridged = objective.with_penalty(Penalty(FAINT))
        point, _ = QuasiNewton(ridged).approach(first_point(ridged, start), QUICK, progress)
        return reduction.solution(objective.penalty, objective.at(point.params), converged=False)
    return reduction.solution(objective.penalty, *_fit(solver, start, tolerance, progress))


def solve_path(
    objective: Objective, strengths: Iterable[float], precise: bool = False
) -> list[Solution]:
    """A solution for each strength, strongest first. Each starts from those before it."""
    strengths = list(strengths)
    path: list[Solution] = []
    trail: list[tuple[float, Floats]] = []
    with np.errstate(all="ignore"):
        penalized = objective.with_penalty(replace(objective.penalty, strength=1.0))
        weakest = min(strengths, default=0) * penalized.penalty.weakest
        reduction = Reduction(penalized, not precise and weakest >= WEAK)
        solver = QuasiNewton(reduction.objective)
        for strength in strengths:
            penalty, found = replace(objective.penalty, strength=float(strength)), None
            if strength:
                solver.follow(reduction.objective.with_penalty(penalty))
                start = _extrapolated(solver.objective, trail) if trail else None
                with suppress(InputError):  # `solve` tries again, and refuses what it must
                    point, converged = _fit(solver, start, PRECISE if precise else QUICK)
                    trail = [*trail[-1:], (log(strength), point.params)]
                    found = reduction.solution(penalty, point, converged)
            path.append(
                found if found and found.converged else solve(objective.with_penalty(penalty))
            )
    return path


def _has_working_sets(objective: Objective) -> bool:
    return objective.penalty.l1 > 0 and objective.terms > WORKING_TERMS


def _may_be_single(objective: Objective, tolerance: float) -> bool:
    return tolerance >= QUICK and objective.penalty.weakest >= WEAK


def _extrapolated(objective: Objective, trail: list[tuple[float, Floats]]) -> Floats:
    """The line through the last two solutions, continued; a weight stops where it meets zero."""
    (before, earlier), (last, latest) = trail[0], trail[-1]
    if before <= last:
        return latest
    reach = np.clip((log(objective.penalty.strength) - last) / (last - before), 0, 1)
    ahead = latest + reach * (latest - earlier)
    return np.where((objective.lasso > 0) & (ahead * latest <= 0), 0.0, ahead)


def _fit(
    solver: QuasiNewton, start: Floats | None, tolerance: float, progress: Progress | None = None
) -> tuple[Point, bool]:
    objective = solver.objective
    if _has_working_sets(objective):
        return _fit_working_sets(objective, first_point(objective, start), tolerance, progress)
    if start is None:
        start = _start_from_some_rows(solver)
    return _minimize(solver, first_point(objective, start), tolerance, progress)


def _minimize(
    solver: QuasiNewton, point: Point, tolerance: float, progress: Progress | None
) -> tuple[Point, bool]:
    objective = solver.objective
    if not solver.sampler.is_small:
        point, converged = solver.minimize(point, tolerance, progress)
        if converged or not solver.sampler.allows_hessian:
            return point, converged
        point = first_point(objective, point.params)
    return newton.minimize(objective, point, min(tolerance, SMALL), progress)


def _start_from_some_rows(solver: QuasiNewton) -> Floats | None:
    """On tall data, a rough solution on a few of the rows. The solver keeps their Hessian."""
    objective = solver.objective
    if objective.rows <= THINNING * max(20 * objective.size, 1500):
        return None
    stride = max(THINNING, objective.rows // (3000 * objective.size))
    count = objective.rows // stride
    rows = stride * np.arange(count) + np.random.default_rng(0).integers(stride, size=count)
    if not (objective.shares[rows].any() and (some := objective.take(rows)).frequencies.all()):
        return None
    solver.follow(some)
    rough, found = solver.approach(first_point(some, _start_from_some_rows(solver)), ROUGH)
    solver.widen(objective, rough if found else None)
    return rough.params if found else None


def first_point(objective: Objective, start: Floats | None) -> Point:
    """The given start, unless the class frequencies alone do better."""
    frequencies = np.maximum(objective.frequencies, 1e-12)
    if start is not None:
        point = objective.at(start)
        if point.value <= -frequencies @ np.log(frequencies):
            return point
    shape = objective.rows, objective.likelihood.columns
    products = np.zeros(shape, objective.design.precision, order="F")
    return objective.at(objective.flat_model(frequencies), products)


def _fit_working_sets(
    objective: Objective, point: Point, tolerance: float, progress: Progress | None
) -> tuple[Point, bool]:
    """Fit the terms in use and those that most violate optimality, until no other term does."""
    terms, solved, most_used = np.arange(0), False, -1
    for _ in range(MOST_STEPS):
        gradient = objective.gradient_at(point)
        require_finite(gradient)
        violations = objective.unpack(np.abs(gradient) / objective.lasso)[0].max(axis=1)
        violations[terms] = np.minimum(violations[terms], 1)
        entering = int(np.count_nonzero(violations > 1 + 1e-10))
        if solved and not entering:
            return point, True
        used = np.flatnonzero(objective.unpack(point.params)[0].any(axis=1))
        violations[used] = np.inf
        room = min(3 * entering // 2 + 40, max(2 * len(used), 100))
        count = min(len(used) + room, objective.terms)
        terms = np.sort(np.argpartition(-violations, count - 1)[:count])
        part, positions = objective.keep(terms), objective.positions(terms)
        if _may_be_single(part, tolerance):
            part = part.with_design(part.design.single_precision())
        solver = QuasiNewton(part, hessian_within=WORKING_HESSIAN)
        point = part.at(point.params[positions], point.products.astype(part.design.precision))
        is_growing = most_used < len(used) < entering / 2
        if is_growing:  # the next set will differ anyway
            point, _ = solver.approach(point, ROUGH if len(used) else 10 * ROUGH, progress)
            solved, most_used = False, len(used)
        else:
            point, solved = _minimize(solver, point, tolerance, progress)
        params = np.zeros(objective.size)
        params[positions] = point.params
        point = point._replace(params=params)
        if not (solved or is_growing):
            break
    return point, False
