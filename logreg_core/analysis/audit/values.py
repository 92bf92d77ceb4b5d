"""Values that do not mean what a model takes them for: codes, typing errors, rare levels."""

import re
from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from logreg_core.analysis.audit.sample import Columns, Floats, tabulate
from logreg_core.data.clues.counts import MEASUREMENTS
from logreg_core.data.clues.identifiers import is_called_code
from logreg_core.data.clues.words import words
from logreg_core.data.dataset import Dataset, as_levels, level_name, row_list
from logreg_core.data.reading.dates import from_numbers, spelled
from logreg_core.data.remedies import declaring_missing, emptying
from logreg_core.data.roles import Roles, leave_out
from logreg_core.data.rows import Rows, labeled
from logreg_core.data.weights import names_counts
from logreg_core.data.wild import MOST_WILD, sorted_sample, wild_positions
from logreg_core.notices import Fix, Notice, counted, quoted

MOST_CODES, MOST_NAMED_CODES = 20, 100
HANDFUL = 10
# The years 2005 to 2035, as Excel numbers their days.
RECENT_SERIALS = (38_353, 49_674)

_DAYS = frozenset({"day", "time"})
_MISSING_CODE = re.compile(r"-9+8?|9{2,}8?|-(?:7{2,}|8{2,})|-1")


def counts(rows: Rows, columns: Columns) -> Iterator[Notice]:
    """A frequency table whose counts are in use as a feature."""
    numeric = [name for name, values in columns.items() if values.dtype.kind == "f"]
    if rows.weights is not None or not len(numeric) == 1 < len(columns):
        return
    name = numeric[0]
    if names_counts(name) and (columns[name] == np.abs(columns[name]).round()).all():
        roles = {**leave_out([name], columns).roles, "weights": name, "weight_kind": "counts"}
        yield Notice(
            "counts",
            f"{quoted([name])} looks like the number of cases that each row stands for. If so, it "
            "is a row weight and not a feature.",
            (name,),
            (Fix("Use it as the row weight", roles=roles),),
        )


def codes(rows: Rows, columns: Columns, roles: Roles) -> Iterator[Notice]:
    """Whole numbers that are called codes, or say far more as levels than as an amount."""
    for name, values in columns.items():
        most = MOST_NAMED_CODES if is_called_code(name) else MOST_CODES
        if values.dtype.kind != "f" or len(np.unique(values[: 5 * most])) > most:
            continue
        levels, bins = np.unique(values.astype(float), return_inverse=True)
        known = ~np.isnan(levels)
        levels, table = levels[known], tabulate(bins, rows)[known]
        if not 2 < len(levels) <= min(most, len(rows) / 4) or (levels % 1).any():
            continue
        if is_called_code(name):
            evidence = "and the name of a code"
        elif not _is_an_amount(name, levels, table.sum(axis=1)) and _defies_a_trend(levels, table):
            evidence = "which fit far better as levels than as an amount"
        else:
            continue
        yield Notice(
            "codes",
            f"{quoted([name])} has {len(levels)} whole numbers, {evidence}. If they are codes, "
            "make it categorical.",
            (name,),
            (Fix("Make it categorical", roles={"categorical": (*roles.categorical, name)}),),
        )


def serial_dates(columns: Columns) -> Iterator[Notice]:
    """Days as a spreadsheet counts them, under a name that does not say so."""
    for name, values in columns.items():
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if not RECENT_SERIALS[0] <= low < high <= RECENT_SERIALS[1]:
            continue
        is_amount = not MEASUREMENTS.isdisjoint(set(words(name)) - _DAYS)
        if not is_amount and not (values % 1 > 0).any() and (values % 10 > 0).any():
            first, last = (spelled(day) for day in from_numbers(np.array([low, high])))
            yield Notice(
                "date",
                f"{quoted([name])} runs from {low:g} to {high:g}, which is how a spreadsheet "
                f"stores {first} to {last}. If those are dates, leave it out, or split by it.",
                (name,),
                (leave_out([name], columns),) if len(columns) > 1 else (),
            )


def stray_values(dataset: Dataset, roles: Roles) -> Iterator[Notice]:
    """Codes for “missing”, and wild values. These spoil test rows too, so all are searched."""
    table, judged = dataset.table, labeled(dataset.table[roles.target])
    for name in roles.features:
        if (column := table[name]).dtype.kind != "f" or name in roles.categorical:
            continue
        values = column.to_numpy()[judged]
        ends = np.fmin.reduce(values), np.fmax.reduce(values)
        missing = [end for end in ends if _is_missing_code(end, values)]
        for code in missing:
            yield _missing_code(dataset, name, code, int((values == code).sum()))
        if not missing and len(wild := wild_positions(values)):
            cells, others = column[judged].iloc[wild], np.delete(values, wild)
            different = [level_name(value) for value in cells.unique()]
            listed = ", ".join(different[:MOST_WILD]) + " and so on" * (len(different) > MOST_WILD)
            yield Notice(
                "outlier",
                f"{quoted([name])} is {listed} in "
                f"{row_list(cells.index)}, and otherwise from {np.nanmin(others):g} to "
                f"{np.nanmax(others):g}, which can hide its effect. If that is a mistake, correct "
                "it or read it as missing.",
                (name,),
                emptying(dataset, name, cells.index),
            )


def rare_references(rows: Rows, roles: Roles) -> Iterator[Notice]:
    """Every other level is compared with the reference, so a rare one blurs all their effects."""
    chosen, better = dict(roles.references), {}
    for name in rows.features.select_dtypes("category").columns:
        levels = as_levels(rows.features[name])
        names: list[str] = levels.categories.tolist()
        cases = None if rows.sampled else rows.weights
        sizes = np.bincount(levels.codes.astype(np.intp) + 1, cases, len(names) + 1)[1:]
        if name in chosen or np.count_nonzero(sizes) < 3:
            continue
        first = np.flatnonzero(sizes)[0]
        if sizes[first] < min(HANDFUL, sizes.max() / 5):
            better[name] = names[first], sizes[first], names[sizes.argmax()]
    if better:
        name, (level, size, commonest) = next(iter(better.items()))
        also = f" The same goes for {quoted(list(better)[1:])}." * (len(better) > 1)
        pairs = [*roles.flat().get("references", ()), *((n, b[2]) for n, b in better.items())]
        label = f"Compare with {'the commonest levels' if also else quoted([commonest])}"
        yield Notice(
            "rare_reference",
            f"The levels of {quoted([name])} are compared with {quoted([level])}, which has only "
            f"{counted(size, 'training row')}, so all their odds ratios are imprecise: choose a "
            f"commoner reference.{also}",
            tuple(better),
            (Fix(label, roles={"references": pairs}),),
        )


def _is_an_amount(name: str, levels: Floats, sizes: Floats) -> bool:
    """Counts of things start near zero and thin out toward their highest values."""
    thins_out = levels[0] == 0 and len(levels) > 4 and sizes[-2:].sum() < 0.05 * sizes.sum()
    return bool(thins_out) or not MEASUREMENTS.isdisjoint(words(name))


def _defies_a_trend(levels: Floats, table: Floats) -> bool:
    """Splits Pearson's chi-square into a linear trend and the departure from it."""
    table = table[:, table.sum(axis=0) > 0]
    sizes, cases = table.sum(axis=1), table.sum()
    expected = np.outer(sizes, table.sum(axis=0)) / cases
    residuals = (table - expected) / np.sqrt(expected)
    slope = np.sqrt(sizes) * (levels - sizes @ levels / cases)
    trend = np.sum((slope @ residuals) ** 2) / (slope @ slope)
    departure = np.sum(residuals**2) - trend
    freedom = (len(levels) - 2) * (table.shape[1] - 1)
    is_large = departure - freedom > max(trend, 0.03 * cases)
    return bool(freedom and is_large and chdtrc(freedom, departure) < 1e-4)


def _is_missing_code(code: float, values: Floats) -> bool:
    if not (code == 0 or _MISSING_CODE.fullmatch(level_name(code))):
        return False
    typical = sorted_sample(values)
    others = typical[typical != code]
    different = np.count_nonzero(np.diff(others)) + 1
    # An amount that is often zero, such as a loss, is zero in earnest.
    if different < 2 or (code == 0 and len(others) < 0.75 * len(typical)):
        return False
    gap = np.abs(others - code).min()
    # A few zeros or -1s may well be measurements, but a code is used freely.
    is_frequent = (values == code).sum() > max(2, 0.005 * len(values))
    if code == 0:
        spread = others[3 * len(others) // 4] - others[len(others) // 4]
        return bool(different > 20 and gap > spread > 0 and is_frequent)
    if code < 0 <= others[0]:
        return bool(code < -1 or (different > 10 and is_frequent))
    return bool(code != -1 and gap > np.ptp(others))


def _missing_code(dataset: Dataset, name: str, code: float, rows: int) -> Notice:
    return Notice(
        "missing_code",
        f"{quoted([name])} is {level_name(code)} in {counted(rows, 'row')}, apart from its "
        "other values. If that is a code for “missing”, read it so.",
        (name,),
        declaring_missing(dataset, name, code),
    )
