"""The classic traps of a table, looked for before anyone trusts a model of it."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.data.dataset import as_levels, level_name, row_list
from logreg_core.data.roles import leave_out
from logreg_core.data.rows import Rows
from logreg_core.data.suggest import ENOUGH_ROWS, is_identifier
from logreg_core.notices import Fix, Notice, counted, quoted

# What shows in a million rows shows in this many.
SAMPLE_ROWS = 10_000
# The share of the errors of always guessing the largest class that a leaking column leaves.
PLAIN_LEAK, NOISY_LEAK = 0.03, 0.15
# Ten is the textbook's figure for unpenalized fits; below four, even penalized ones are unstable.
FEWEST_EVENTS_PER_TERM = 4
MOST_TERMS_COMPARED = 300

_MISSING_CODE = re.compile(r"-9+8?|9{2,}8?|-(?:7{2,}|8{2,})|-1")
_COUNT_NAMES = {"freq", "frequency", "count", "counts", "n"}

Floats = NDArray[np.float64]
# Numbers as floats; categories as integer codes, with -1 for missing.
Columns = dict[str, NDArray[np.float64] | NDArray[np.intp]]


def audit(train: Rows, test: Rows | None, terms: int) -> tuple[Notice, ...]:
    """Notices about the training rows, the gravest first; none for a clean table."""
    sample = train
    if len(train) > SAMPLE_ROWS:
        sample = train.take(np.random.default_rng(0).choice(len(train), SAMPLE_ROWS, replace=False))
    columns = _columns(sample.features)
    return (
        *_leakage(sample, columns),
        *_identifiers(sample),
        *_counts_as_feature(train, columns),
        *_missing_codes(train),
        *_aliased(train, columns),
        *(_shared_rows(train, test, columns) if test else ()),
        *_imbalance(train),
        *_few_events(train, terms),
    )


def _columns(features: pd.DataFrame) -> Columns:
    return {
        str(name): column.to_numpy()
        if column.dtype.kind == "f"
        else as_levels(column).codes.astype(np.intp)
        for name, column in features.items()
    }


def _leakage(rows: Rows, columns: Columns) -> Iterator[Notice]:
    """A leak stands out from the other columns. Where half of them do as well, the task is easy."""
    guessing = rows.total - rows.class_counts.max()
    if rows.total < ENOUGH_ROWS or guessing < 5 or len(columns) < 2:
        return
    errors = {name: _errors_alone(values, rows) for name, values in columns.items()}
    suspects = [name for name in columns if errors[name] <= PLAIN_LEAK * guessing]
    noisy = [name for name in columns if errors[name] <= NOISY_LEAK * guessing]
    others = [errors[name] for name in columns if name not in noisy]
    if len(others) > 1 and min(others) > 3 * NOISY_LEAK * guessing:
        suspects = noisy
    if len(suspects) > 1 and 2 * len(suspects) >= len(columns):
        return
    for name in suspects:
        yield Notice(
            "leakage",
            f"{quoted([name])} alone gives the right class for {1 - errors[name] / rows.total:.1%} "
            "of the training rows. If it is known only after the outcome, leave it out.",
            (name,),
            (leave_out([name], columns),),
        )


def _errors_alone(values: Floats | NDArray[np.intp], rows: Rows) -> float:
    """The errors of predicting the commonest class of each level, or of each range of values."""
    classes = len(rows.classes)
    bins = _ranges(values, rows) if values.dtype.kind == "f" else values.astype(np.intp) + 1
    counts = np.bincount(bins * classes + rows.labels, rows.weights, (bins.max() + 1) * classes)
    right = counts.reshape(-1, classes).max(axis=1)
    # A level seen once predicts its own row and nothing else.
    return float(rows.total - right[(right > 1) | (values.dtype.kind == "f")].sum())


def _ranges(values: Floats | NDArray[np.intp], rows: Rows) -> NDArray[np.intp]:
    """Bins whose edges include each class's lowest value, so that a clean gap is never missed."""
    known, shares = ~np.isnan(values), np.array([0, 0.03, 0.1, 0.5, 0.9, 0.97])
    edges = [np.array([-np.inf])]
    for label in range(len(rows.classes)):
        if len(own := np.sort(values[known & (rows.labels == label)])):
            edges.append(own[(shares * len(own)).astype(int)])
    return np.where(known, np.searchsorted(np.unique(np.concatenate(edges)), values, "right"), 0)


def _identifiers(rows: Rows) -> Iterator[Notice]:
    names = list(rows.features.columns)
    for name in names if len(names) > 1 and len(rows) >= ENOUGH_ROWS else ():
        column = rows.features[name]
        counts_rows = column.dtype.kind == "f" and np.ptp(column.to_numpy() - column.index) == 0
        if counts_rows or is_identifier(column):
            yield Notice(
                "identifier",
                f"{quoted([name])} looks like an ID or a row number, which says nothing about new "
                "cases and can make the scores look better than they are.",
                (name,),
                (leave_out([name], names),),
            )


def _counts_as_feature(rows: Rows, columns: Columns) -> Iterator[Notice]:
    numeric = [name for name, values in columns.items() if values.dtype.kind == "f"]
    if rows.weights is not None or not len(numeric) == 1 < len(columns):
        return
    name = numeric[0]
    if name.lower() in _COUNT_NAMES and (columns[name] == np.abs(columns[name]).round()).all():
        roles = {**leave_out([name], columns).roles, "weights": name}
        yield Notice(
            "counts",
            f"{quoted([name])} looks like the number of cases that each row stands for. If so, it "
            "is a row weight and not a feature.",
            (name,),
            (Fix("Use it as the row weight", roles=roles),),
        )


def _missing_codes(rows: Rows) -> Iterator[Notice]:
    for name, column in rows.features.items():
        if column.dtype.kind != "f":
            continue
        values = column.to_numpy()
        for end in (np.fmin.reduce(values), np.fmax.reduce(values)):
            if (end == 0 or _MISSING_CODE.fullmatch(level_name(end))) and _stands_apart(
                end, values
            ):
                yield Notice(
                    "missing_code",
                    f"{quoted([str(name)])} is {level_name(end)} in "
                    f"{counted((values == end).sum(), 'training row')}, apart from its other "
                    "values. If that is a code for “missing”, empty those cells in the file.",
                    (str(name),),
                )


def _stands_apart(code: float, values: Floats) -> bool:
    others = values[(values != code) & ~np.isnan(values)]
    typical = np.sort(others[:: len(others) // SAMPLE_ROWS + 1])
    different = np.count_nonzero(np.diff(typical)) + 1
    if different < 2:
        return False
    gap, repeats = np.abs(others - code).min(), (values == code).sum()
    if code == 0:
        spread = typical[3 * len(typical) // 4] - typical[len(typical) // 4]
        return bool(repeats > 1 and different > 20 and gap > spread > 0)
    if code < 0 <= others.min():
        return bool(code < -1 or (repeats > 2 and different > 10))
    return bool(code != -1 and gap > np.ptp(others))


def _aliased(train: Rows, sample: Columns) -> Iterator[Notice]:
    found = _dependencies(sample)
    if found and len(train) > SAMPLE_ROWS:
        # Two rare columns can agree in a sample by chance.
        involved = {*found, *(name for earlier in found.values() for name in earlier)}
        found = _dependencies(_columns(train.features[[n for n in sample if n in involved]]))
    for name, earlier in found.items():
        yield Notice(
            "aliased",
            f"{quoted([name])} follows exactly from {quoted(earlier)}, so it adds nothing and "
            "their effects cannot be told apart.",
            (name, *earlier),
            (leave_out([name], sample),),
        )


def _dependencies(columns: Columns) -> dict[str, list[str]]:
    """For each column that is a copy or a linear combination of earlier ones, those columns."""
    found: dict[str, list[str]] = {}
    first_with: dict[bytes, str] = {}
    terms: list[tuple[str, Floats | NDArray[np.intp] | NDArray[np.bool_]]] = []
    for name, values in columns.items():
        if np.fmin.reduce(values) == np.fmax.reduce(values):
            continue
        is_number = values.dtype.kind == "f"
        content = values if is_number else pd.factorize(values)[0]
        if (original := first_with.setdefault(content.tobytes(), name)) != name:
            found[name] = [original]
        elif is_number:
            terms.append((name, values))
        elif content.max() < 20:
            terms += [(name, content == level) for level in range(1, content.max() + 1)]
    if not 1 < len(terms) <= MOST_TERMS_COMPARED:
        return found
    design = np.array([values for _, values in terms], dtype=float)
    design = design[:, ~np.isnan(design).any(axis=0)]
    if design.shape[1] <= 2 * len(terms):
        return found
    sources = defaultdict(list)
    for (name, _), earlier in zip(terms, _earlier_terms(design), strict=True):
        sources[name].append([terms[i][0] for i in earlier if terms[i][0] != name])
    for name, of_each_term in sources.items():
        if all(of_each_term):
            found[name] = list(dict.fromkeys(source for term in of_each_term for source in term))
    return found


def _earlier_terms(design: Floats) -> Iterator[NDArray[np.intp]]:
    """For each term (a row), the earlier ones of which it is a combination, by Gauss-Jordan."""
    design -= design.mean(axis=1, keepdims=True)
    gram = design @ design.T
    scale = np.sqrt(gram.diagonal()).clip(1e-150)
    gram /= np.outer(scale, scale)
    for term in range(len(gram)):
        if gram[term, term] < 1e-10:
            yield np.flatnonzero(np.abs(gram[:term, term]) > 1e-4)
            gram[term] = 0
        else:
            yield np.array([], dtype=np.intp)
            pivot = gram[term] / gram[term, term]
            gram -= np.outer(gram[:, term], pivot)
            gram[term] = pivot


def _shared_rows(train: Rows, test: Rows, sample: Columns) -> Iterator[Notice]:
    """Test rows that are also training rows, where chance would not make them so."""
    shared = pd.Index(_fingerprints(test)).isin(_fingerprints(train))
    if train.weights is not None:
        shared &= ~test.features.index.isin(train.features.index)
    if shared.sum() < max(3, 0.01 * len(test)):
        return
    counts = [np.unique(values, return_counts=True)[1] for values in sample.values()]
    chance = len(train) * np.prod([(c**2).sum() / c.sum() ** 2 for c in counts])
    if max(map(len, counts)) > 20 and shared.mean() > min(25 * chance, chance + 0.5):
        yield Notice(
            "duplicate_rows",
            f"{shared.mean():.0%} of the test rows are also among the training rows "
            f"({row_list(np.sort(test.features.index[shared]))}), which can flatter the test "
            "scores. If they are the same cases, remove the copies or split by group.",
        )


def _fingerprints(rows: Rows) -> NDArray[np.uint64]:
    mixed = rows.labels.astype(np.uint64)
    for values in _columns(rows.features).values():
        mixed ^= values.view(np.uint64)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


def _imbalance(rows: Rows) -> Iterator[Notice]:
    shares = rows.class_counts / rows.total
    if shares.min() < 0.2 / len(shares):
        yield Notice(
            "imbalance",
            f"{quoted([rows.classes[shares.argmin()]])} is only {shares.min():.1%} of the training "
            f"rows, and always answering {quoted([rows.classes[shares.argmax()]])} is right "
            f"{shares.max():.1%} of the time: look at recall and precision, not accuracy. Class "
            "weights find more of the rare class, but overstate its probability.",
            fixes=(Fix("Balance the classes", spec={"balanced": True}),),
        )


def _few_events(rows: Rows, terms: int) -> Iterator[Notice]:
    events = rows.total - rows.class_counts.max()
    if events < FEWEST_EVENTS_PER_TERM * terms:
        yield Notice(
            "few_events",
            f"The model has {counted(terms, 'term')} but only {counted(events, 'training case')} "
            "outside the largest class, so its coefficients are unstable. Use fewer terms or a "
            "stronger penalty.",
        )
