"""The columns that make poor features, and why each is left out by default."""

import contextlib
from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from logreg_core.data.clues.identifiers import ENOUGH_ROWS, has_repeats, is_identifier
from logreg_core.data.clues.words import GLANCE, count_values
from logreg_core.data.dataset import Dataset
from logreg_core.data.roles import Roles
from logreg_core.data.rows import labeled
from logreg_core.data.target import MOST_CLASSES, AgainstRest, Codes, Cut, Grouped
from logreg_core.notices import Fix, InputError, Notice, quoted

# A notice's kind, and the reason in words.
Fault = tuple[str, str]


def left_out(dataset: Dataset, roles: Roles) -> tuple[Notice, ...]:
    """Why each unused column is no feature by default, with the click that brings it back."""
    used = {*roles.taken, *roles.features}
    unused = [name for name in dataset.table.columns if name not in used]
    notices = []
    for name, (kind, reason) in unfit_columns(dataset, roles, unused).items():
        features = tuple(n for n in dataset.table.columns if n == name or n in roles.features)
        fixes = [] if kind == "empty" else [Fix("Use it anyway", roles={"features": features})]
        message = f"{quoted([name])} is left out: {reason}."
        if kind == "identifier" and could_group(dataset, roles, name):
            message += (
                " Its values repeat, and such rows are not independent: make it the group, "
                "so that splits and standard errors allow for that."
            )
            fixes.insert(0, as_group(name, roles.features))
        notices.append(Notice(kind, message, (name,), tuple(fixes)))
    return tuple(notices)


def could_group(dataset: Dataset, roles: Roles, name: str) -> bool:
    """Whether an identifier ties together rows that the split would take to be independent."""
    column = dataset.table[name][labeled(dataset.table[roles.target])]
    is_free = not (roles.group or roles.time or column.hasnans)
    return is_free and has_repeats(column) and is_identifier(column)


def as_group(name: str, features: Iterable[str]) -> Fix:
    others = tuple(other for other in features if other != name)
    return Fix("Use it as the group", roles={"group": name, "features": others})


def unfit_columns(dataset: Dataset, roles: Roles, names: Iterable[str]) -> dict[str, Fault]:
    """The fault of each of these columns that has one, judged on the rows that have a target."""
    names, judged = list(names), labeled(dataset.column(roles.target))
    # The only column there is may well run 1, 2, 3 or decide the class, as in a textbook's table.
    has_choice = len(dataset.table.columns) - len(set(roles.taken)) > 1
    restating = recounts(dataset, roles, names)
    outcomes = _outcomes(dataset, roles) if has_choice and names else []
    unfit = {}
    for name in names:
        whole = dataset.column(name)
        column = whole if isinstance(judged, slice) else whole[judged]
        fault = _fault_of(column, " in the rows that have a target" * (column is not whole))
        if fault and not (fault[0] == "mostly_missing" and _has_telling_gaps(whole, outcomes)):
            unfit[name] = fault
        elif _is_rare_tick(dataset, column):
            unfit[name] = "constant", "it is blank in all but one row"
        elif name in restating:
            unfit[name] = "leakage", "it follows from the counts of the target"
        elif has_choice and is_identifier(column):
            unfit[name] = "identifier", "it looks like an ID or a row number"
        elif _is_recoding(whole, outcomes):
            unfit[name] = "leakage", "it is the target under other labels"
    return unfit


def recounts(dataset: Dataset, roles: Roles, names: Iterable[str]) -> list[str]:
    """The columns that restate grouped counts: as successes, failures, their sum or a share."""
    if not isinstance(roles.outcome, Grouped):
        return []
    try:
        cases = roles.outcome.labels(dataset).cases
    except InputError:
        return []
    assert cases is not None
    successes, failures = cases.reshape(-1, 2)[:GLANCE].T
    total = successes + failures
    forms = [(successes, 0.0), (failures, 0.0), (total, 0.0)]
    for part in (successes, failures):
        share = part / np.where(total > 0, total, np.nan)
        forms += [(share, 0.0051), (100 * share, 0.51)]

    def restates(values: np.ndarray) -> bool:
        gaps = ((np.abs(values - form), slack) for form, slack in forms)
        return any((gap <= slack).any() and not (gap > slack).any() for gap, slack in gaps)

    table = dataset.table.iloc[:GLANCE]
    return [n for n in names if table[n].dtype.kind == "f" and restates(table[n].to_numpy())]


def _fault_of(column: pd.Series, where: str) -> Fault | None:
    missing = np.mean(pd.isna(column.array)) if len(column) else 1
    if missing == 1:
        return "empty", f"it is empty{where}"
    if missing > 0.5:
        return "mostly_missing", f"{min(missing, 0.99):.0%} of it is missing{where}"
    if count_values(column, 1) < 2:
        return "constant", f"it has only one value{where}"
    if column.dtype.kind == "M":
        return "date", "it holds dates, which are better used to split by time"
    if column.dtype.kind != "f" and not isinstance(column.dtype, pd.CategoricalDtype):
        return "identifier", "it has too many different values, like an ID or free text"
    return None


def _has_telling_gaps(column: pd.Series, outcomes: list[Codes]) -> bool:
    """Gaps that predict the class beyond doubt, as of a test ordered on suspicion.

    Gaps that all but give the class are more likely its consequence.
    """
    if not outcomes or column.dtype.kind != "f" or column.count() < ENOUGH_ROWS:
        return False
    labels, gaps = outcomes[-1] + 1, column.isna().to_numpy()
    table = np.bincount(2 * labels + gaps, minlength=2 * labels.max() + 2).reshape(-1, 2)[1:]
    table = table[table.any(axis=1)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    pearson = ((table - expected) ** 2 / expected).sum()
    return bool(chdtrc(len(table) - 1, pearson) < 1e-6 and pearson < 0.8 * table.sum())


def _is_rare_tick(dataset: Dataset, column: pd.Series) -> bool:
    """The one answer to “Other, please specify” reads as a tick, and would only fit its own row."""
    own = dataset.formats.get(str(column.name))
    return bool(own and own.blank_level and (column != own.blank_level).sum() == 1)


def _outcomes(dataset: Dataset, roles: Roles) -> list[Codes]:
    """The target's values as codes, and its classes too if they merge values."""
    if isinstance(roles.outcome, Grouped):
        return []
    outcomes = [pd.factorize(dataset.table[roles.target])[0]]
    if isinstance(roles.outcome, AgainstRest | Cut):
        with contextlib.suppress(InputError):  # selecting the rows will explain it
            outcomes.append(roles.outcome.labels(dataset).codes)
    return outcomes


def _is_recoding(column: pd.Series, outcomes: list[Codes]) -> bool:
    """Whether the column's values pair off with those of an outcome."""
    if not outcomes or count_values(column, MOST_CLASSES, GLANCE) > MOST_CLASSES:
        return False
    return column.count() >= ENOUGH_ROWS and any(
        all(_pair_off(pd.factorize(column.iloc[:n])[0], codes[:n]) for n in (GLANCE, len(column)))
        for codes in outcomes
    )


def _pair_off(first: Codes, second: Codes) -> bool:
    known = (first >= 0) & (second >= 0)
    first, second = first[known], second[known]
    pairs = len(pd.unique(first * (second.max(initial=0) + 1) + second))
    return pairs == len(pd.unique(first)) == len(pd.unique(second))
