"""The covariance of the estimates, at the optimum of an unpenalized fit.

Aliased columns must be gone (`Objective.keep`), and a softmax pinned.
"""

from collections.abc import Iterator

import numpy as np

from logreg_core.maths.arrays import Floats, Ints, chunks
from logreg_core.maths.objective.curvature import Cholesky, anchored_hessian
from logreg_core.maths.objective.objective import Objective
from logreg_core.notices import InputError


def recentered(objective: Objective, params: Floats) -> tuple[Objective, Floats, Floats]:
    """The same fit on centered columns, and what each parameter then adds to each intercept.

    A column far from zero, such as a timestamp, is so nearly the intercept that the inverse of
    the Hessian would be rounding error.
    """
    design, offsets = objective.design.centered()
    count, columns = objective.weight_count, objective.likelihood.columns
    absorbed = objective.likelihood.absorb(np.zeros(objective.size - count), np.eye(columns))
    shift = np.zeros((objective.size - count, objective.size))
    shift[:, :count] = np.kron(offsets, absorbed.T)
    moved = objective.pack(params[:count], params[count:] + shift @ params)
    return objective.with_design(design), moved, shift


def covariance(objective: Objective, params: Floats) -> Floats:
    """(size, size): the inverse of the observed information. Row weights count cases."""
    centered, params, shift = recentered(objective, params)
    return _uncentered(_inverse_hessian(centered, params) / objective.total, shift)


def sandwich_covariance(
    objective: Objective, params: Floats, clusters: Ints | None = None
) -> Floats:
    """(size, size), when the independent units are the rows, whatever they weigh, or `clusters`.

    It is multiplied by g / (g - 1) for g units, as by R's `vcovCL`.
    """
    units = np.arange(objective.rows) if clusters is None else clusters
    centered, params, shift = recentered(objective, params)
    meat, count = np.zeros((objective.size, objective.size)), 0
    for gradients in _gradients_by_unit(centered, params, units):
        meat += gradients.T @ gradients
        count += len(gradients)
    if count < 2:
        raise InputError("Standard errors need at least two groups.")
    bread = _inverse_hessian(centered, params)
    parts = [bread[some] @ meat @ bread for some in chunks(len(bread), len(bread), least=512)]
    return _uncentered(np.vstack(parts) * (count / (count - 1)), shift)


def _gradients_by_unit(objective: Objective, params: Floats, units: Ints) -> Iterator[Floats]:
    """Some units at a time, as a row for every unit could take gigabytes."""
    used = np.flatnonzero(objective.shares)
    used = used[np.argsort(units[used], kind="stable")]
    unfinished, last_unit = np.zeros((0, objective.size)), units[:0]
    for some in chunks(len(used), objective.size, least=1024):
        rows = used[some]
        gradients = objective.take(rows).row_gradients(params) * objective.shares[rows, None]
        starts = np.unique(np.append(last_unit, units[rows]), return_index=True)[1]
        sums = np.vstack([unfinished, gradients])
        sums = sums if len(starts) == len(sums) else np.add.reduceat(sums, starts)
        unfinished, last_unit = sums[-1:], units[rows[-1:]]
        yield sums[:-1]
    yield unfinished


def _inverse_hessian(objective: Objective, params: Floats) -> Floats:
    return Cholesky(anchored_hessian(objective, params)).inverse()


def _uncentered(spread: Floats, shift: Floats) -> Floats:
    """Turns a covariance back, in place. Only the intercepts' rows and columns differ."""
    intercepts = slice(len(spread) - len(shift), None)
    spread[intercepts] -= shift @ spread
    spread[:, intercepts] -= spread @ shift.T
    return spread
