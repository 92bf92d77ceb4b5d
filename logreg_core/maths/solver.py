"""The exact solver."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from logreg_core.maths.aliasing import independent_terms
from logreg_core.maths.arrays import Floats
from logreg_core.maths.curvature import anchored_hessian
from logreg_core.maths.objective import Objective
from logreg_core.maths.reduction import Solution as Solution
from logreg_core.maths.steps import newton_step, promised_slope, search

Progress = Callable[[float], object]


def solve(
    objective: Objective,
    start: Floats | None = None,
    precise: bool = True,
    progress: Progress | None = None,
) -> Solution:
    penalized = objective.penalty.strength > 0
    terms = np.arange(objective.terms) if penalized else independent_terms(objective)
    kept, positions = objective.keep(terms), objective.positions(terms)
    point = kept.at(kept.start() if start is None else start[positions])
    converged = False
    for _ in range(100):
        gradient = kept.gradient_at(point)
        step = newton_step(anchored_hessian(kept, point.params), gradient, point.params, kept.lasso)
        slope = promised_slope(kept, point.params, gradient, step)
        point, _ = search(kept, point, step, slope)
        if -slope < 1e-13:
            converged = penalized or bool(np.abs(kept.products(step)).max() < 0.1)
            break
    params = np.zeros(objective.size)
    params[positions] = point.params
    aliased = tuple(np.setdiff1d(np.arange(objective.terms), terms).tolist())
    return Solution(params, point.value, converged, aliased)


def solve_path(objective: Objective, strengths: Iterable[float]) -> list[Solution]:
    path: list[Solution] = []
    for strength in strengths:
        penalized = objective.with_penalty(replace(objective.penalty, strength=strength))
        path.append(solve(penalized, path[-1].params if path else None))
    return path
