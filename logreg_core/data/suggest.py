"""Default Roles for a table, and keeping a user's choices when the target changes."""

import re
from typing import Any, NamedTuple

import pandas as pd

from logreg_core.data.clues.counts import SHORT, groupings, names_successes
from logreg_core.data.clues.events import affirmation, likely_event
from logreg_core.data.clues.words import GLANCE, count_values, is_whole, vocabulary, words
from logreg_core.data.dataset import Dataset, level_name
from logreg_core.data.roles import PLAIN_TARGET, SINGLE_PARTS, Roles
from logreg_core.data.target import MOST_CLASSES, Classes
from logreg_core.data.unfit import recounts, unfit_columns

_CERTAIN = vocabulary("target label outcome survived churn churned diagnosis")
_GENERIC = vocabulary(
    "class category quality response result status klasse classe clase ergebnis resultado"
)
_LIKELY = vocabulary(
    """default admit admitted species fraud attrition exited died death dead passed bought
    purchased approved converted disease relapse readmitted spam"""
)
# What survey and trial software records about a response, as opposed to the response.
_BOOKKEEPING = vocabulary("complete finished progress instance instrument consent language channel")
_QUESTION = re.compile(r"Q\d+([_.].*)?")
# A table of grouped counts has few columns; a wider one is not searched for them.
MOST_GROUPED_COLUMNS = 20


class _Promise(NamedTuple):
    """The signs that a column is the target, the weightiest first."""

    # A column that is plainly meant gets an explanation if it is unfit, not a stand-in.
    is_meant: bool
    could_be: bool
    has_values: bool
    name: int = 0
    named_classes: bool = False
    named_pair: bool = False
    is_full: bool = False
    place: int = 0
    is_pair: bool = False


def suggest_target(dataset: Dataset) -> str:
    """A column of few values, preferring a telling name, then the last place, then the first."""
    names = [str(name) for name in dataset.table.columns]
    filled = dict(zip(names, dataset.table.iloc[:GLANCE].notna().mean(), strict=True))
    questions = [name for name in names if _QUESTION.fullmatch(name)]
    answers = {
        name: filled[name]
        for name in (questions if len(questions) > 1 else names)
        if filled[name] > 0.25
        and _BOOKKEEPING.isdisjoint(words(name))
        and (dataset.table[name].dtype.kind == "f" or dataset.type_of(name) == "categorical")
    } or filled
    promises = {name: _promise(dataset.table[name], answers) for name in reversed(names)}
    best = max(promises, key=promises.__getitem__)
    # Grouped counts come in short tables, and have no column that is plainly the outcome.
    promise, rows = promises[best], len(dataset.table)
    is_last_pair = promise.place == 2 and promise.is_pair
    is_settled = (promise.named_pair and rows > 4) or (is_last_pair and rows > 100)
    if is_settled:
        return best
    return _counted_target(dataset) or (best if promise.name else _response(dataset, best))


def suggest_roles(dataset: Dataset, target: str | None = None, **chosen: Any) -> Roles:
    """Roles with the keywords that were chosen, and defaults for the rest."""
    target = suggest_target(dataset) if target is None else target
    given = {keyword: value for keyword, value in chosen.items() if value is not None}
    roles = _grouped_if_plain(dataset, Roles(**{"target": target, "features": ()} | given))
    return _with_features(dataset, roles)


def with_target(dataset: Dataset, roles: Roles, target: str) -> Roles:
    """Roles for another target, which keep what the user chose about the other columns."""
    kept = roles.but(**PLAIN_TARGET).giving(target, "ignored").giving(roles.target, "ignored")
    singles = {part: getattr(kept, part) for part in SINGLE_PARTS}
    before = suggest_roles(dataset, roles.target, **singles).features
    after = suggest_roles(dataset, target, **singles)
    wanted = (set(after.features) - set(before)) | set(roles.features)
    features = [name for name in dataset.table if name in wanted and name not in after.taken]
    features = [name for name in features if name not in recounts(dataset, after, features)]
    outcome = after.outcome.keywords() | {"references": kept.references}
    return kept.but(**outcome, features=features, weights=after.weights)


def grouped_by(dataset: Dataset, roles: Roles, keyword: str, column: str) -> Roles:
    """With a column as the "trials" or "failures", and no feature that restates the counts."""
    grouped = roles.giving(column, "ignored").but(**{keyword: column})
    restating = recounts(dataset, grouped, grouped.features)
    features = [name for name in grouped.features if name not in restating]
    # Doses of 1, 2, 3 were taken for row numbers while the trials seemed to be a feature.
    return _with_features(dataset, grouped.but(features=features))


def _with_features(dataset: Dataset, roles: Roles) -> Roles:
    """With the default ones, if it has none."""
    if roles.features:
        return roles
    free = [name for name in dataset.table.columns if name not in roles.taken]
    unfit = unfit_columns(dataset, roles, free)
    # A column that was declared categorical is wanted, whatever it looks like.
    return roles.but(features=[n for n in free if n not in unfit or n in roles.categorical])


def _grouped_if_plain(dataset: Dataset, roles: Roles) -> Roles:
    if roles.outcome != Classes(column=roles.target):
        return roles
    for grouping in groupings(dataset, roles.target):
        # R takes a share as the target and its trials as the weights.
        as_in_r = grouping.column == roles.weights and not is_whole(dataset.table[roles.target])
        is_free = grouping.column not in (*roles.taken[1:], *roles.features)
        if as_in_r or (grouping.plain and is_free):
            return roles.giving(grouping.column, "ignored").but(
                **{grouping.keyword: grouping.column}
            )
    return roles


def _counted_target(dataset: Dataset) -> str | None:
    """The column of successes, in a table that plainly holds grouped counts."""
    names = [str(name) for name in dataset.table.columns]
    if len(names) > MOST_GROUPED_COLUMNS:
        return None
    counted = {}
    for name in names:
        for grouping in groupings(dataset, name)[:1]:
            is_event = grouping.keyword == "trials" or likely_event(grouping.column, name) == 1
            is_placed = names_successes(name) or name in names[-2:]
            if grouping.plain and is_event and is_placed:
                counted[name] = names_successes(name), is_whole(dataset.table[name])
    return max(reversed(counted), key=counted.__getitem__, default=None)


def _response(dataset: Dataset, best: str) -> str:
    """In a short table, a count that responds to a dose comes before its trials or a factor."""
    names = [str(name) for name in dataset.table.columns]
    if len(dataset.table) <= SHORT:
        for name in names[:-3:-1]:
            for grouping in groupings(dataset, name)[:1]:
                if grouping.responds and (best != names[-1] or best == grouping.column):
                    return name
    return best


def _promise(column: pd.Series, answers: dict[str, float]) -> _Promise:
    """`answers` holds the columns that are no bookkeeping, and how much of each is filled."""
    name, parts = str(column.name), words(str(column.name))
    most = min(MOST_CLASSES, max(2, len(column) // 2))
    count = count_values(column, most)
    could_be = 2 <= count <= most
    first, last = next(iter(answers)), next(reversed(answers))
    place = {first: 1, last: 2}.get(name, 0) if count <= 12 else 0
    is_certain = parts == ["y"] or not _CERTAIN.isdisjoint(parts)
    is_outcome = is_certain or (not _LIKELY.isdisjoint(parts))
    is_generic = name in answers and "".join(parts) in _GENERIC
    named = 2 if is_certain or is_generic else int(is_outcome)
    is_meant = "".join(parts) in {"y", *_CERTAIN} or (could_be and named == 2)
    # A table that was filtered to one outcome must not quietly become a model of something else.
    is_filtered = count == 1 and (is_outcome or (place == 2 and (is_generic or _is_flag(column))))
    if not (could_be or is_filtered):
        return _Promise(is_meant, False, count > 0)
    is_full = answers.get(name, 0) >= 0.95 * answers[last]
    named_classes, named_pair = named > 0 and could_be, named > 0 and count == 2
    return _Promise(
        is_meant, True, True, named, named_classes, named_pair, is_full, place, count == 2
    )


def _is_flag(column: pd.Series) -> bool:
    """Whether a column's one value says yes or no."""
    return affirmation(level_name(column.dropna().iloc[0])) != 0
