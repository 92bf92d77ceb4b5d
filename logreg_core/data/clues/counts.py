"""Recognizing grouped counts: a target that is a count or a share of another column's trials."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from logreg_core.data.clues.events import are_opposites
from logreg_core.data.clues.words import GLANCE, count_values, is_whole, vocabulary, words
from logreg_core.data.dataset import Dataset
from logreg_core.data.grouped import Floats, chance_of_share, misfits, out_of, unit_of_share

_TRIALS = vocabulary(
    """n ntotal ntrials total totals tot trials trial tested exposed attempts attempted examined
    sampled screened enrolled treated denominator denom risk size population subjects patients
    pacientes participants respondents applicants impressions sent sown planted
    gesamt insgesamt versuche getestet essais effectif testés ensayos intentos expuestos totale
    prove totaal всего испытаний 总数 総数"""
)
_COUNTERS = vocabulary("n num number total")
_FILLERS = vocabulary("number num no nr nb of at out sample group batch count # anzahl nombre")
_SUCCESSES = vocabulary(
    """yes success successes events cases died dead deaths killed affected infected positive
    positives responders responses cured survived germinated hits wins made clicks conversions
    incidence defects defective admitted passed r k share proportion prop percent pct rate fraction
    hatched correct opened clicked responded converted recovered erfolge tote succès morts éxitos
    muertos"""
)
_RATES = vocabulary("share proportion rate mortality prevalence coverage anteil taux tasa")
_CLASSES = vocabulary("class grade rating score stage level category quality rank type severity")
_MARKS = _CLASSES | vocabulary("stars mark marks acuity vision genotype date day")
MEASUREMENTS = vocabulary(
    """age year years month week day days hour hours time dose temp temperature x t weight height
    revenue salary sales balance cost value
    income price amount score id education educ
    rownames pressure distance duration conc concentration alter edad dosis"""
)
MOST_OFFERED = 2
NARROW, SHORT = 5, 30


@dataclass(frozen=True)
class Grouping:
    """One way to read a target as grouped counts."""

    # "trials" or "failures".
    keyword: str
    column: str
    # Whether the table plainly has this form, as opposed to only allowing it.
    plain: bool
    # Whether the share rises or falls with another column, as in a trial of doses.
    responds: bool = False


def groupings(dataset: Dataset, target: str) -> list[Grouping]:
    """The columns that may be the target's trials or failures, the likeliest first."""
    column = dataset.column(target)
    if column.dtype.kind != "f":
        return _as_own_trials(target, column.iloc[:GLANCE].dropna())
    if count_values(column, 2) < (3 if len(column) > 4 else 2):
        return []
    if column.min() < 0 or column.isin([0, 1]).all():
        return []
    table = dataset.table.iloc[np.flatnonzero(column.notna())[:GLANCE]]
    values = table[target].to_numpy()
    others = {
        str(name): other.to_numpy()
        for name, other in table.items()
        if name != target
        and is_whole(other)
        and other.min() >= 0
        and other.count() > len(other) / 2
    }
    found = _as_share(target, values, others)
    if is_whole(column) and not found:
        found = _as_count(target, values, others, table.shape[1])
        if len(table) <= SHORT and table.shape[1] <= NARROW:
            found = _with_short_trials(found, table, target, others)
    found.sort(key=lambda grouping: not grouping.plain)
    # Two plain trials columns that disagree leave a question after all.
    if sum(grouping.plain and grouping.keyword == "trials" for grouping in found) > 1:
        found = [replace(g, plain=g.keyword == "failures" and g.plain) for g in found]
    return found[:MOST_OFFERED]


def _names_trials(name: str, target: str = "") -> bool:
    own = set(words(name)) - _FILLERS - (set(words(target)) - _TRIALS)
    return own <= _TRIALS and bool(own or set(words(name)) & {"number", "anzahl", "nombre"})


def names_successes(name: str) -> bool:
    return not _SUCCESSES.isdisjoint(words(name))


def _as_count(target: str, values: Floats, others: dict[str, Floats], width: int) -> list[Grouping]:
    is_named, like_classes = names_successes(target), _looks_like_classes(target, values)
    # A rate of 12 beside 500 trials may be 12 of them, or 12 in a hundred.
    is_rate = not _RATES.isdisjoint(words(target))
    # A narrow table, or a target of many values, needs less evidence for a question.
    is_open = width <= NARROW or len(np.unique(values)) > 10
    found, possible = [], []
    for name, other in others.items():
        bounds = not (values > other).any()
        if are_opposites(target, name):
            found.append(Grouping("failures", name, True))
        elif bounds and _names_trials(name, target):
            # A tumor has a size too.
            is_said = is_named and not set(words(name)) <= {"size", "risk"}
            is_plain = is_said or (not like_classes and _depends_on(values, other))
            found.append(Grouping("trials", name, is_plain and not is_rate))
        elif np.mean(values > other) <= 0.1 and _names_trials(name, target):
            # A mistyped count should be pointed out, and not turn the counts into classes.
            found.append(Grouping("trials", name, is_named))
        elif not MEASUREMENTS.isdisjoint(words(name)) or np.nanmax(other) < 2:
            continue
        elif np.var(values + other) < min(np.var(values), np.var(other)) / 2:
            found.append(Grouping("failures", name, False))
        elif bounds and (np.ptp(other) == 0 or _excesses_by_chance(values, other) > 3):
            found.append(Grouping("trials", name, is_named))
        elif bounds and (is_named or _may_fill(values, other, is_open)):
            possible.append(Grouping("trials", name, is_named and bool(_COUNTERS & {*words(name)})))
        elif not bounds and _may_complement(values, other, is_open):
            possible.append(Grouping("failures", name, False))
    # Many columns of a wide table are larger than a small target, and that says nothing.
    like_counts = is_named or (len(np.unique(values)) > 4 and not like_classes)
    return found or (possible if len(possible) <= MOST_OFFERED and like_counts else [])


def _with_short_trials(
    found: list[Grouping], table: pd.DataFrame, target: str, others: dict[str, Floats]
) -> list[Grouping]:
    """A few rows prove little, but can show a response, or that the values cannot be classes."""
    if any(grouping.plain for grouping in found):
        return found
    values = table[target].to_numpy()
    are_lone = np.mean(~table[target].duplicated(keep=False)) >= 0.2
    bounds = [
        name
        for name, other in others.items()
        if (values <= other).all() and MEASUREMENTS.isdisjoint(words(name)) and other.min() > 0
    ]
    trials = []
    # The column that the counts fill best is the likeliest.
    for name in sorted(bounds, key=lambda name: others[name].sum()):
        shares = values / others[name]
        rest = table.drop(columns=[target, name]).select_dtypes("number")
        responds = _responds(shares, rest) and _CLASSES.isdisjoint(words(target))
        if responds or (are_lone and _fills(values, others[name])):
            trials.append(Grouping("trials", name, False, responds))
    trials.sort(key=lambda grouping: not grouping.responds)
    return trials + [g for g in found if g.column not in {own.column for own in trials}]


def _responds(shares: Floats, doses: pd.DataFrame) -> bool:
    ranks = np.asarray(pd.Series(shares).rank(), np.float64)
    trends = (abs(_correlation(ranks, dose.to_numpy())) for _, dose in doses.rank().items())
    return bool(np.ptp(shares) > 0.5) and any(trend > 0.8 for trend in trends)


def _as_own_trials(target: str, cells: pd.Series) -> list[Grouping]:
    """Cells such as 3/7. Where they may be labels, there is only a question."""
    if all(np.isnan(out_of(cell)[0]) for cell in cells.array[:3]):
        return []
    pairs = np.array([out_of(cell) for cell in cells])
    # A mistyped cell should be pointed out, and not turn the counts into classes.
    fitting = pairs[:, 0] <= pairs[:, 1]
    different = np.unique(pairs[fitting], axis=0)
    if (~fitting).sum() > max(1, 0.1 * len(cells)) or len(different) < 2 or different.max() < 2:
        return []
    is_varied = len(different) > min(10, len(cells) / 2)
    may_be_labels = not _MARKS.isdisjoint(words(target)) or _look_like_labels(*different.T)
    is_plain = names_successes(target) or (is_varied and not may_be_labels)
    return [Grouping("trials", target, is_plain)]


def _look_like_labels(first: Floats, second: Floats) -> bool:
    """Whether the numbers on the two sides of a slash fit something other than counts."""
    are_months = first.min() >= 1 and first.max() <= 12
    are_dates = are_months and (second.max() <= 31 or second.min() >= 1900)
    are_seasons = (second - first == 1).all()
    are_fractions = (np.gcd(first.astype(int), second.astype(int)) == 1).all()
    are_marks = np.ptp(second) == 0 and second[0] in (5, 10)
    is_eyesight = np.isin(first, (6, 20)).all()
    return bool(are_dates or are_seasons or are_fractions or are_marks or is_eyesight)


def _as_share(target: str, values: Floats, others: dict[str, Floats]) -> list[Grouping]:
    found = []
    for name, trials in others.items():
        whole = unit_of_share(target, values, trials)
        if not whole or np.nanmax(trials) < 2 or misfits(values, trials, whole).any():
            continue
        # Any share with two digits suits a thousand trials, so only a close fit is evidence.
        is_close = chance_of_share(values, trials, whole) < 1e-4
        if _names_trials(name, target):
            found.append(
                Grouping("trials", name, whole == 1 or is_close or names_successes(target))
            )
        elif MEASUREMENTS.isdisjoint(words(name)) and (is_close or whole == 1):
            found.append(Grouping("trials", name, is_close))
    return found


def _looks_like_classes(target: str, values: Floats) -> bool:
    """A rating from 1 to 5, say, or the classes of a frequency table, each in as many rows."""
    if names_successes(target):
        return False
    sizes = pd.Series(values).value_counts()
    is_run = np.ptp(values) + 1 == len(sizes) <= 10
    is_crossed = sizes.nunique() == 1 and len(sizes) < len(values)
    return not _CLASSES.isdisjoint(words(target)) or (is_run and (values.min() > 0 or is_crossed))


def _fills(values: Floats, trials: Floats) -> bool:
    return bool((2 * values >= trials).mean() > 0.1)


def _may_fill(values: Floats, trials: Floats, is_open: bool) -> bool:
    is_sizable = values.max() > 0.02 * np.nanmedian(trials)
    return bool(is_sizable) and (is_open or _fills(values, trials))


def _may_complement(values: Floats, failures: Floats, is_open: bool) -> bool:
    """No row is without both, and successes rise as failures fall unless the totals vary much."""
    if (values + failures == 0).any():
        return False
    return is_open or _correlation(values, failures) < -0.3


def _correlation(first: Floats, second: Floats) -> float:
    return float(pd.Series(first).corr(pd.Series(second))) if np.nanstd(second) else 0.0


def _depends_on(values: Floats, trials: Floats) -> bool:
    """Classes 0, 1 and 2 fit under any size or total, but neither fill it nor grow with it."""
    if len(np.unique(values)) > min(10, len(values) / 3) or _fills(values, trials):
        return True
    return bool(_correlation(values, trials) * np.sqrt(len(values)) > 3)


def _excesses_by_chance(values: Floats, bound: Floats) -> float:
    """How many values would exceed their bound if the two columns were unrelated."""
    return float(np.searchsorted(np.sort(bound), values).sum() / len(values))
