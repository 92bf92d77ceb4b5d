"""The optimum of each of a few bootstrap samples: how much a fit owes to the luck of its rows."""

import numpy as np

from logreg_core.analysis.playback import Stack
from logreg_core.data.rows import Rows
from logreg_core.maths.arrays import Floats
from logreg_core.model.problem import Problem
from logreg_core.model.training import exact_solution
from logreg_core.progress import tracked

RESAMPLES = 16


def resampled(problem: Problem) -> Stack:
    """The terms and their scaling stay those of all the rows. The draws depend only on the seed."""
    objective, rng = problem.objective, np.random.default_rng(problem.spec.seed)
    start = exact_solution(objective, problem.spec).params if objective.penalty.strength else None
    optima = []
    for _ in tracked("Resampling", range(RESAMPLES)):
        times = times_drawn(problem.rows, rng)
        drawn = np.flatnonzero(times)
        sample = objective.take(drawn, (times * objective.shares * objective.total)[drawn])
        optima.append(exact_solution(sample, problem.spec, start=start).params)
    return Stack(problem, np.array(optima))


def times_drawn(rows: Rows, rng: np.random.Generator) -> Floats:
    """What is drawn is what is independent: groups, or else counted cases, or else rows."""
    times: Floats
    if rows.groups is None and rows.weights is not None and not rows.sampled:
        cases, shares = max(round(rows.total), len(rows)), rows.weights / rows.total
        times = rng.multinomial(cases, shares) / np.maximum(cases * shares, 1e-300)
    else:
        units = np.arange(len(rows)) if rows.groups is None else rows.groups
        names, codes = np.unique(units, return_inverse=True)
        picks = rng.integers(len(names), size=len(names))
        times = np.bincount(picks, minlength=len(names))[codes].astype(float)
    # A model needs every class, so one that the draw missed keeps its rows as they are.
    missed = np.bincount(rows.labels, times, len(rows.classes)) == 0
    return np.where(missed[rows.labels], 1.0, times)
