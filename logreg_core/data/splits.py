"""Dividing rows into training and test rows, and into folds.

Groups stay whole and time runs forward. Otherwise a row that counts three cases may have them on
different sides, while a row with a sampling weight stays whole.
"""

import math
import warnings
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from logreg_core.data.rows import Rows
from logreg_core.notices import Fix, InputError, counted, quoted

Positions = NDArray[np.intp]
# Above this many cases, counts are divided by a random draw instead of case by case.
MAX_LISTED_CASES = 5_000_000


def split(rows: Rows, test_size: float, seed: int, stratify: bool) -> tuple[Rows, Rows | None]:
    """Training and test rows: those of `train_test_split`, for a plain or stratified split."""
    if test_size == 0:
        return rows, None
    if _has_huge_counts(rows):
        train, test = _drawn(rows, [1 - test_size, test_size], seed)[-1]
    else:
        cases = _cases(rows)
        held = _held_out(rows, cases, test_size, seed, stratify)
        train, test = (_gather(rows, cases.compress(side)) for side in (~held, held))
    if absent := [rows.classes[k] for k in np.flatnonzero(train.class_counts == 0)]:
        raise _no_split(f"The split leaves no training row of class {quoted(absent)}")
    return train, test


def folds(rows: Rows, count: int, seed: int, repeats: int = 1) -> list[tuple[Rows, Rows]]:
    """Pairs of training and validation rows, one repeat after another, each with the next seed.

    A fold's training rows may lack a class; see `Rows.among_present_classes`. Folds by time have
    nothing random in them, and come once.
    """
    pairs = []
    for own_seed in range(seed, seed + (repeats if rows.times is None else 1)):
        if _has_huge_counts(rows):
            pairs += _drawn(rows, [1 / count] * count, own_seed)
        else:
            sides = _fold_cases(rows, _cases(rows), count, own_seed % 2**32)
            pairs += [(_gather(rows, train), _gather(rows, held)) for train, held in sides]
    pairs = [(train, held) for train, held in pairs if len(train) and len(held)]
    if sum(np.count_nonzero(train.class_counts) > 1 for train, _ in pairs) < 2:
        raise InputError(
            "There are too few training rows, groups or dates of each class to cross-validate."
        )
    return pairs


def sample_positions(count: int, most: int) -> Positions:
    """All of `count` positions, or a fixed random choice of `most`, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def _no_split(cause: str) -> InputError:
    return InputError(
        f"{cause}: change the test share, or train on all rows.",
        Fix("Train on all rows", spec={"test_size": 0.0}),
    )


def _held_out(
    rows: Rows, cases: Positions, test_size: float, seed: int, stratify: bool
) -> NDArray[np.bool_]:
    """Which of the cases are for testing."""
    if rows.times is not None:
        counts = None if rows.sampled else rows.weights
        held: NDArray[np.bool_] = rows.times > np.quantile(
            rows.times, 1 - test_size, method="inverted_cdf", weights=counts
        )
        if not held.any():
            raise _no_split("No rows are later than the training rows, to test on")
        return held
    if rows.groups is None:
        strata = _strata(rows)[cases] if stratify else None
        return _shuffled(len(cases), "row", test_size, seed, strata)
    units, unit_of_row = np.unique(rows.groups, return_inverse=True)
    return _shuffled(len(units), "group", test_size, seed)[unit_of_row]


def _shuffled(
    count: int, noun: str, test_size: float, seed: int, strata: Positions | None = None
) -> NDArray[np.bool_]:
    """The draws of scikit-learn's `train_test_split`, whose import takes longer than most fits."""
    sizes = np.array([count]) if strata is None else np.bincount(strata)
    tested = math.ceil(test_size * count)
    if min(tested, count - tested) < len(sizes) or sizes.min() < 2:
        raise _no_split(
            f"A test share of {test_size:.0%} of {counted(count, noun)} cannot put every class on "
            "both sides"
        )
    random, held = np.random.RandomState(seed), np.zeros(count, dtype=bool)
    if strata is None:
        held[random.permutation(count)[:tested]] = True
        return held
    trained = _apportion(sizes, count - tested, random)
    _apportion(sizes - trained, tested, random)  # all that remain, but rounding may use up draws
    for stratum, quota in enumerate(trained):
        held[random.permutation(np.flatnonzero(strata == stratum))[quota:]] = True
    return held


def _apportion(sizes: Positions, total: int, random: np.random.RandomState) -> Positions:
    """Shares of `total` by the method of largest remainders, with ties drawn by lot."""
    remainders, quotas = np.modf(sizes / sizes.sum() * total)
    for remainder in np.unique(remainders)[::-1]:
        if unfilled := total - int(quotas.sum()):
            quotas[random.permutation(np.flatnonzero(remainders == remainder))[:unfilled]] += 1
    return np.asarray(quotas, dtype=np.intp)


def _fold_cases(
    rows: Rows, cases: Positions, count: int, seed: int
) -> Iterable[tuple[Positions, Positions]]:
    from sklearn.model_selection import GroupKFold, StratifiedKFold

    if rows.times is not None:
        counts = _whole_counts(rows) if rows.total <= MAX_LISTED_CASES else None
        times = rows.times if counts is None else np.repeat(rows.times, counts)
        edges = np.quantile(times, np.arange(1, count + 1) / (count + 1))
        block = np.searchsorted(edges, rows.times)
        return [(cases[block < k], cases[block == k]) for k in range(1, count + 1)]
    labels = _strata(rows)[cases]
    most = np.bincount(labels).max() if rows.groups is None else len(np.unique(rows.groups))
    if most < 2:
        return []
    kind = StratifiedKFold if rows.groups is None else GroupKFold
    splitter = kind(min(count, int(most)), shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore"):  # a rare class need not be in every fold
        return [(cases[a], cases[b]) for a, b in splitter.split(cases, labels, rows.groups)]


def _strata(rows: Rows) -> Positions:
    """Labels coded in sorted order, as scikit-learn would code them. Its split depends on that."""
    if rows.grouped:
        return rows.labels
    try:
        order = np.argsort([float(name) for name in rows.classes])
    except ValueError:
        order = np.argsort(rows.classes)
    return np.argsort(order)[rows.labels]


def _whole_counts(rows: Rows) -> Positions | None:
    """The weights, if they count cases. Fractions count nothing."""
    if rows.weights is None or rows.sampled:
        return None
    whole = (rows.weights == rows.weights.round()).all() and rows.total < 2**53
    return rows.weights.astype(np.intp) if whole else None


def _divisible_counts(rows: Rows) -> Positions | None:
    """The counts, if their cases may part ways."""
    return _whole_counts(rows) if rows.groups is None and rows.times is None else None


def _has_huge_counts(rows: Rows) -> bool:
    return rows.total > MAX_LISTED_CASES and _divisible_counts(rows) is not None


def _cases(rows: Rows) -> Positions:
    counts = _divisible_counts(rows)
    return np.arange(len(rows)) if counts is None else np.repeat(np.arange(len(rows)), counts)


def _gather(rows: Rows, cases: Positions) -> Rows:
    counts = np.bincount(cases, minlength=len(rows))
    if _divisible_counts(rows) is None:
        return rows.take(np.flatnonzero(counts))
    return _with_counts(rows, counts)


def _with_counts(rows: Rows, counts: Positions) -> Rows:
    present = np.flatnonzero(counts)
    return replace(rows.take(present), weights=counts[present].astype(float))


def _drawn(rows: Rows, shares: list[float], seed: int) -> list[tuple[Rows, Rows]]:
    """For each share, the other cases and its own."""
    counts = np.asarray(rows.weights, dtype=np.intp)
    parts = np.random.default_rng(seed).multinomial(counts, shares)
    return [(_with_counts(rows, counts - part), _with_counts(rows, part)) for part in parts.T]
