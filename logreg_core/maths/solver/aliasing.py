"""Which design columns add nothing to the intercept and the columns before them."""

import numpy as np
from scipy.linalg.lapack import dpotrf

from logreg_core.maths.arrays import Floats, Ints, require_finite
from logreg_core.maths.objective.objective import Objective
from logreg_core.maths.solver.extremes import leveling_factors
from logreg_core.progress import pulse

# A column is aliased when less than this part of its sum of squares is its own.
OWN_PART = 1e-11
# A design of up to this many cells can be written out and made orthogonal at little cost.
SMALL_CELLS = 1_000_000


def independent_terms(objective: Objective) -> Ints:
    """The positions of the columns to keep; of an aliased group, the last is left out.

    The design should be `centered`, or a column far from zero is mistaken for the intercept.
    """
    everything = np.arange(objective.terms)
    stride = objective.rows // (4 * objective.terms + 1000)
    if stride > 1 and objective.row_weights is None:
        # Columns that are clearly independent on some of the rows are independent on all.
        some = objective.take(slice(None, None, stride))
        if _clearly_independent(some.moments()):
            return everything
    moments = objective.moments()
    require_finite(moments)
    if _clearly_independent(moments):
        return everything
    # A row with several extreme cells would make their columns look alike.
    factors = leveling_factors(objective)
    if objective.rows * objective.terms <= SMALL_CELLS:
        columns = np.column_stack([np.ones(objective.rows), objective.design.dense()])
        return _by_gram_schmidt(columns * (factors * np.sqrt(objective.shares))[:, None])
    return _by_cholesky(objective.moments(factors**2))


def _by_gram_schmidt(columns: Floats) -> Ints:
    """Sums of squares would lose half the digits, which high powers on few rows cannot spare."""
    basis, kept = np.empty((min(columns.shape), len(columns))), list[int]()
    for j, column in enumerate(columns.T):
        found, own = basis[: len(kept)], column
        for _ in range(2):  # the second pass removes the rounding error of the first
            own = own - found @ own @ found
        if own @ own > OWN_PART * (column @ column):
            basis[len(kept)] = own / np.sqrt(own @ own)
            kept.append(j)
    return np.array(kept[1:], dtype=np.intp) - 1


def _by_cholesky(moments: Floats) -> Ints:
    factor, kept = np.zeros_like(moments), list[int]()
    for j in range(len(moments)):
        pulse()
        own = moments[j:, j] - factor[j:, : len(kept)] @ factor[j, : len(kept)]
        if own[0] > OWN_PART * moments[j, j]:
            factor[j:, len(kept)] = own / np.sqrt(own[0])
            kept.append(j)
    return np.array(kept[1:], dtype=np.intp) - 1


def _clearly_independent(moments: Floats) -> bool:
    factor, failed = dpotrf(moments, lower=True)
    return not failed and bool((factor.diagonal() ** 2 > 1e4 * OWN_PART * moments.diagonal()).all())
