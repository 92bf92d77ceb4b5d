"""Wild values: the few of a column that lie far beyond all the others, as typing errors do."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.data.dataset import row_list
from logreg_core.data.rows import Rows
from logreg_core.notices import Notice, quoted

Floats = NDArray[np.float64]

# A column of fewer values than the first shows no shape, and of fewer than the second, no bell.
FEWEST_VALUES, FEWEST_OF_A_BELL = 20, 100
# So many values, besides the most common, show a column's tail well enough to name a wild one, or
# to move it: a true value that is moved makes the slope too steep for the next one like it.
ENOUGH_TO_NAME, ENOUGH_TO_MOVE = 60, 200
GLANCED_VALUES, SORTED_VALUES = 200, 10_000
# So many values of a column can be wild, or in a long one, this share.
MOST_WILD, MOST_WILD_SHARE = 3, 0.001
# A wild value lies this many times the range of the other values away from them; the lower
# figure holds in a bell-shaped column.
WILD_GAP, WILD_GAP_IN_BELL = 5, 2
# In a bell, the most that the range is of the middle nine tenths, and those of the middle half.
BELL_TAIL, BELL_SHOULDER = 2.2, 2.6
# The tail of a column whose middle nine tenths are all one value.
LONGEST_TAIL = 100


def pull_in_wild(rows: Rows) -> tuple[Rows, tuple[Notice, ...]]:
    """The rows with each wild value moved to the nearest of its column's others.

    Left as it is, it would set the column's scale and slope by itself, and throw a descent off.
    """
    # A row of grouped counts is here twice, and each of its cells is still one.
    once = ~rows.features.index.duplicated() if rows.grouped else slice(None)
    numbers = rows.features.index[once]
    pulled, notices = {}, []
    for name, cells in rows.features.items():
        if cells.dtype.kind != "f":
            continue
        values = cells.to_numpy()[once]
        if len(wild := wild_positions(values, ENOUGH_TO_MOVE)):
            others = np.delete(values, wild)
            pulled[str(name)] = cells.clip(np.nanmin(others), np.nanmax(others))
            notices.append(_pulled_in(str(name), numbers[wild].sort_values()))
    if not pulled:
        return rows, ()
    features = rows.features.copy(deep=False)
    for name, cells in pulled.items():
        features[name] = cells
    return replace(rows, features=features), tuple(notices)


def wild_positions(values: Floats, enough: int = ENOUGH_TO_NAME) -> NDArray[np.intp]:
    """In the order of the rows. Among fewer than `enough` values, they must lie farther out."""
    none, least, greatest = np.arange(0), np.fmin.reduce(values), np.fmax.reduce(values)
    # A glance shows that most columns end close by, which spares sorting more of them.
    for size in (GLANCED_VALUES, SORTED_VALUES):
        if len(sample := sorted_sample(values, size)) >= FEWEST_VALUES:
            depth = max(MOST_WILD, int(2 * MOST_WILD_SHARE * len(sample)))
            low, high = sample[depth], sample[-depth - 1]
            reach = WILD_GAP_IN_BELL * (high - low)
            if low - reach <= least and greatest <= high + reach:
                return none
    if len(sample) < FEWEST_VALUES or not reach:
        return none
    beyond = np.maximum(values - high, low - values)
    far, near = np.flatnonzero(beyond > reach), values[beyond <= reach]
    far = far[np.argsort(beyond[far])]
    # Going outward, each far value is set against all that come before it.
    lows = np.minimum.accumulate(np.append(near.min(), values[far]))[:-1]
    highs = np.maximum.accumulate(np.append(near.max(), values[far]))[:-1]
    gaps = np.maximum(values[far] - highs, lows - values[far]) / (highs - lows)
    is_apart = gaps > _wild_gaps(highs - lows, sample.clip(near.min(), near.max()), enough)
    most = max(MOST_WILD, int(MOST_WILD_SHARE * len(values)))
    return np.sort(far[-most:][np.logical_or.accumulate(is_apart[-most:])])


def sorted_sample(values: Floats, most: int = SORTED_VALUES) -> Floats:
    """Of evenly spaced rows, without the gaps."""
    sample = np.sort(values[:: len(values) // most + 1])
    return sample[: np.searchsorted(sample, np.nan)]


def _wild_gaps(ranges: Floats, sample: Floats, enough: int) -> Floats:
    """In a long tail each value may be several times the next, so the gap must be wider there."""
    middle = np.ptp(np.quantile(sample, [0.05, 0.95]))
    different, counts = np.unique(sample, return_counts=True)
    # Of the different values, as half of an amount may be zeros.
    lowest, low, high, highest = np.quantile(different, [0.05, 0.25, 0.75, 0.95])
    shoulder = max(1, (highest - lowest) / (high - low) / BELL_SHOULDER)
    tails = shoulder**2 * (ranges / middle if middle else LONGEST_TAIL)
    # Few values say little of their tail, and an amount's zeros say nothing of it.
    telling = len(sample) - counts.max()
    least = WILD_GAP * max(1, enough / telling)
    is_bell = (tails < BELL_TAIL) & (len(sample) >= FEWEST_OF_A_BELL)
    return np.where(is_bell, WILD_GAP_IN_BELL, np.maximum(least, tails))


def _pulled_in(name: str, numbers: pd.Index) -> Notice:
    return Notice(
        "pulled_in",
        f"{quoted([name])} is so far out in {row_list(numbers)} that the fit and the training "
        "scores use the nearest of its other values there. Test rows, new cases and a fit with no "
        "penalty take every value as it is.",
        (name,),
    )
