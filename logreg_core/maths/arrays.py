"""Array types, and how long arrays are cut into pieces."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from logreg_core.notices import InputError
from logreg_core.progress import pulse

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Flags = NDArray[np.bool_]

CACHED_NUMBERS = 2**15


def chunks(count: int, width: int = 1, least: int = 1) -> Iterator[slice]:
    """Slices of `count` items, each `width` numbers wide, that fit in the processor's cache.

    Most long arithmetic passes through here, so this is where it can be canceled.
    """
    length = max(least, CACHED_NUMBERS // max(width, 1))
    for first in range(0, count, length):
        pulse()
        yield slice(first, first + length)


def require_finite(sums: Floats) -> None:
    """Sums over the design's columns show a bad cell without a pass of their own."""
    if not np.isfinite(sums).all():
        raise InputError("The features contain NaN, infinity or a number too large to work with.")
