"""Grouped counts: rows that each hold several cases, as successes out of trials."""

import re

import numpy as np
from numpy.typing import NDArray

from logreg_core.data.dataset import Dataset, level_name
from logreg_core.data.remedies import skipping
from logreg_core.notices import Fix, InputError, quoted

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_PERCENT = re.compile(r"%|percent|pct|prozent|pourcent|porcent|процент", re.IGNORECASE)
_OUT_OF = re.compile(r"\s*(\d{1,9})\s*(?:/|of|out of)\s*(\d{1,9})\s*", re.IGNORECASE)
_UNGROUPED = Fix("Take each row as one case", roles={"trials": None, "failures": None})


def successes_and_failures(
    dataset: Dataset, target: str, trials: str | None, failures: str | None
) -> Floats:
    """Two whole numbers for each row, or NaN where a cell is empty."""
    if trials == target:
        return _own_trials(dataset, target)
    if trials is None:
        return np.column_stack([_counts(dataset, target), _counts(dataset, str(failures))])
    total, values = _counts(dataset, trials), _numbers(dataset, target)
    if whole := share_unit(dataset, target, trials):
        rule = f"must come to a whole number of its {quoted([trials])}"
        _refuse(dataset, target, misfits(values, total, whole), rule)
        successes = np.round(values / whole * total)
    else:
        successes = _counts(dataset, target)
    _refuse(dataset, target, successes > total, f"cannot be more than its {quoted([trials])}")
    return np.column_stack([successes, total - successes])


def out_of(cell: object) -> tuple[float, float]:
    """The two numbers of a cell such as 3/7 or 3 of 7, and NaN for any other."""
    found = _OUT_OF.fullmatch(str(cell))
    return (float(found[1]), float(found[2])) if found else (np.nan, np.nan)


def share_unit(dataset: Dataset, target: str, trials: str) -> int | None:
    if trials == target:
        return None
    values = _numbers(dataset, target)
    # Cells such as 45% were read as fractions.
    if target in dataset.formats and dataset.formats[target].unit == "%":
        return 1
    return unit_of_share(target, values, _counts(dataset, trials))


def unit_of_share(name: str, values: Floats, trials: Floats) -> int | None:
    """What stands for all of the trials: 1 in a share, 100 in a percentage, None in a count."""
    highest, has_fractions = np.nanmax(values, initial=0), (values > np.floor(values)).any()
    if has_fractions and highest <= 1:
        return 1
    if highest > 100:
        return None
    no_count = np.mean((values > np.floor(values)) | (values > trials)) > 0.25
    fits = no_count and not misfits(values, trials, 100).any()
    return 100 if fits or _PERCENT.search(name) else None


def misfits(shares: Floats, trials: Floats, whole: int) -> Flags:
    """The shares that are no whole number of their trials, to the digits that are written."""
    step = whole / np.maximum(trials, 1)
    return np.abs(np.round(shares / step) * step - shares) > 0.999 * _last_digit(shares)


def chance_of_share(shares: Floats, trials: Floats, whole: int) -> float:
    """How likely it is that these trials suit the shares by accident."""
    inner = (shares > 0) & (shares < whole) & (trials > 0)
    pairs = np.unique(np.column_stack([shares, trials])[inner], axis=0)
    return float(np.minimum(2 * _last_digit(shares) * pairs[:, 1] / whole, 1).prod())


def _own_trials(dataset: Dataset, target: str) -> Floats:
    levels = dataset.levels(target)
    successes, total = np.array([*map(out_of, levels.categories), out_of(None)])[levels.codes].T
    _refuse(dataset, target, np.isnan(total) & (levels.codes >= 0), "must be written as 3/7")
    _refuse(dataset, target, successes > total, "cannot have more successes than trials")
    return np.column_stack([successes, total - successes])


def _last_digit(values: Floats) -> float:
    written = (d for d in range(6) if not (np.abs(values - values.round(d)) > 1e-9).any())
    return 10.0 ** -next(written, 6)


def _numbers(dataset: Dataset, name: str) -> Floats:
    if dataset.type_of(name) != "numeric":
        raise InputError(
            f"Grouped counts are numbers, and {quoted([name])} is not numeric: choose other "
            "columns.",
            _UNGROUPED,
            options=["trials", "failures"],
        )
    values: Floats = dataset.table[name].to_numpy()
    _refuse(dataset, name, values < 0, "cannot be negative")
    return values


def _counts(dataset: Dataset, name: str) -> Floats:
    values = _numbers(dataset, name)
    _refuse(dataset, name, np.abs(values - values.round()) > 1e-6, "must be a whole number")
    return values.round()


def _refuse(dataset: Dataset, name: str, wrong: Flags, rule: str) -> None:
    if wrong.any():
        cells = dataset.table[name][wrong]
        few = len(cells) < len(wrong) / 4
        raise InputError(
            f"In grouped counts {quoted([name])} {rule}, but it is {level_name(cells.iloc[0])} in "
            f"row {cells.index[0]}: correct it, set it aside, or "
            "choose other columns.",
            *(skipping(dataset, cells.index) if few else [_UNGROUPED]),
            options=["trials", "failures"],
        )
