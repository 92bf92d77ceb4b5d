"""Centers, spreads and quantiles of weighted values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logreg_core.maths.arrays import Floats
from logreg_core.model.terms.formula import number
from logreg_core.notices import InputError


class Scaling(NamedTuple):
    center: float = 0.0
    scale: float = 1.0

    @classmethod
    def standardizing(cls, values: Floats, weights: Floats | None) -> "Scaling":
        with np.errstate(all="ignore"):
            center = mean(values, weights)
            spread = mean(np.square(values - center), weights) ** 0.5
        if not np.isfinite(spread):
            raise InputError("Some numbers are too large to compute with: rescale them.")
        # Rounding leaves a constant column a tiny spread, which must not be blown up to 1.
        return cls(center, spread if spread > 1e-14 * abs(center) else 1.0)

    def applied(self, values: Floats) -> Floats:
        if self == UNSCALED:
            return values
        centered = values - self.center
        centered /= self.scale
        return centered

    def formula(self, value: str) -> str:
        if self == UNSCALED:
            return value
        return f"(({value} - {number(self.center)}) / {number(self.scale)})"


UNSCALED = Scaling()


def mean(values: Floats, weights: Floats | None) -> float:
    return float(values.mean() if weights is None else values @ weights / weights.sum())


def quantiles(values: Floats, shares: Sequence[float] | Floats, counts: Floats | None) -> Floats:
    """By NumPy's default interpolation, as if each value were written out `counts` times."""
    running = None
    if counts is None:
        ordered = np.sort(values)  # quicker than the partition of `np.quantile`
    else:
        order = np.argsort(values)
        ordered, running = values[order], np.cumsum(counts[order])
    cases = len(values) if running is None else running[-1]
    whole, part = np.divmod(np.asarray(shares) * max(cases - 1, 0), 1)
    ranks = np.array([whole, whole + 1])
    places = ranks.astype(np.intp) if running is None else np.searchsorted(running, ranks, "right")
    below, above = ordered.take(places, mode="clip")
    return np.asarray(below + part * (above - below))
