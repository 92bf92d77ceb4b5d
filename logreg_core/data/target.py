"""The kinds of target. Each turns its column into the classes of a model."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from logreg_core.data.clues.events import likely_event
from logreg_core.data.clues.scales import in_natural_order
from logreg_core.data.clues.words import count_values, is_whole
from logreg_core.data.dataset import Dataset, hint, level_key, level_name
from logreg_core.data.grouped import share_unit, successes_and_failures
from logreg_core.data.rows import Family
from logreg_core.notices import Fix, InputError, counted, quoted

MOST_CLASSES = 50
# Half stars from 0 to 5 are still classes; more fractional values than that are a measurement.
MOST_FRACTIONAL_CLASSES = 11

Codes = NDArray[np.intp]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Labels:
    """A class code for each row of a table, or -1 if it has none; and the classes, in order.

    Grouped counts have two codes for each row, and say how many cases each stands for.
    """

    codes: Codes
    classes: tuple[str, ...]
    family: Family = "binary"
    cases: Floats | None = None


class Kind(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    column: str

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        """The columns that the labels are computed from, and that must be read as numbers."""
        return ()

    def keywords(self) -> dict[str, Any]:
        """The flat keywords of Roles that write this target."""
        return {"target": self.column} | self.model_dump(exclude={"column", "kind"})

    @abstractmethod
    def labels(self, dataset: Dataset, weights: Floats | None = None) -> Labels:
        """The classes that this table has, and each row's."""

    def labels_among(self, classes: Sequence[str], dataset: Dataset) -> Labels:
        """Each row's class among those of a fitted model."""
        codes = _match(dataset.levels(self.column), {name: k for k, name in enumerate(classes)})
        return Labels(codes, tuple(classes))

    def _position(self, label: str, names: Sequence[str]) -> int:
        position = position_of(label, names)
        if position is None:
            undone = dict.fromkeys(self.keywords().keys() - {"target"}, ())
            raise InputError(
                f"{quoted([self.column])} has no value {quoted([label])}{hint(label, names)}",
                Fix("Use its classes as they are", roles=undone),
            )
        return position


class Classes(Kind):
    """Each value is a class. The baseline is the one that the others are compared with."""

    kind: Literal["classes"] = "classes"
    baseline: str | None = None

    def keywords(self) -> dict[str, Any]:
        pairs = () if self.baseline is None else ((self.column, self.baseline),)
        return {"target": self.column, "references": pairs}

    def labels(self, dataset: Dataset, weights: Floats | None = None) -> Labels:
        levels = _class_levels(dataset, self.column)
        names: list[str] = levels.categories.tolist()
        order = list(range(len(names)))
        if self.baseline is not None:
            order.insert(0, order.pop(self._position(self.baseline, names)))
        elif len(names) == 2:
            event = likely_event(*names)
            if event is None and _has_declared_order(dataset, self.column):
                event = 1
            elif event is None:
                _, first, last = np.bincount(levels.codes + 1, weights, 3)
                event = int(last <= first)
            order = [1 - event, event]
        return _in_order(levels, order, "binary" if len(names) == 2 else "multinomial")


class AgainstRest(Kind):
    """Some values are the positive class, and all the others the negative one."""

    kind: Literal["against the rest"] = "against the rest"
    positive: tuple[str, ...]

    def labels(self, dataset: Dataset, weights: Floats | None = None) -> Labels:
        levels = used_levels(dataset.levels(self.column))
        names: list[str] = levels.categories.tolist()
        chosen = sorted({self._position(label, names) for label in self.positive})
        others = [name for position, name in enumerate(names) if position not in chosen]
        if not others and len(names) > 1:
            raise InputError(
                f"Every class of {quoted([self.column])} is positive; leave one out.",
                Fix("Keep the classes apart", roles={"positive": ()}),
            )
        positive = " or ".join(names[position] for position in chosen)
        negative = others[0] if len(others) == 1 else _rest_name(positive)
        is_positive = np.isin(np.arange(len(names)), chosen).astype(np.intp)
        return Labels(recode(levels.codes, is_positive), (negative, positive))

    def labels_among(self, classes: Sequence[str], dataset: Dataset) -> Labels:
        code_of = {classes[0]: 0, classes[1]: 1} | dict.fromkeys(self.positive, 1)
        unlisted = 0 if classes[0] == _rest_name(classes[1]) else -1
        return Labels(_match(dataset.levels(self.column), code_of, unlisted), tuple(classes))


class Ordered(Kind):
    """Every value, from lowest to highest, which makes the model ordinal."""

    kind: Literal["ordered"] = "ordered"
    order: tuple[str, ...]

    def labels(self, dataset: Dataset, weights: Floats | None = None) -> Labels:
        levels = _class_levels(dataset, self.column)
        names: list[str] = levels.categories.tolist()
        order = [self._position(label, names) for label in self.order]
        complete = [names[k] for k in dict.fromkeys([*order, *range(len(names))])]
        if repeated := {names[k]: None for k in order if order.count(k) > 1}:
            raise InputError(
                f"The order of the classes has {quoted(repeated)} more than once.",
                Fix("List each class once", roles={"order": complete}),
            )
        if absent := complete[len(order) :]:
            raise InputError(
                f"The order of the classes leaves out {quoted(absent)}; list every class of "
                f"{quoted([self.column])}, from lowest to highest.",
                Fix(f"Put {quoted(absent, most=2)} last", roles={"order": complete}),
            )
        return _in_order(levels, order, "ordinal")


class Cut(Kind):
    """A number becomes two classes: below the cut, and at or above it."""

    kind: Literal["cut"] = "cut"
    cut: float

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        return (self.column,)

    def labels(self, dataset: Dataset, weights: Floats | None = None) -> Labels:
        if dataset.column(self.column).dtype.kind not in "fi":
            raise InputError(
                f"{quoted([self.column])} is not numeric, so it cannot be cut.",
                Fix("Use its values as classes", roles={"cut": None}),
            )
        cut = level_name(self.cut)
        return self.labels_among((f"below {cut}", f"{cut} or more"), dataset)

    def labels_among(self, classes: Sequence[str], dataset: Dataset) -> Labels:
        column = dataset.column(self.column)
        if column.dtype.kind != "f":
            column = pd.to_numeric(column.astype(object), errors="coerce")
        values = column.to_numpy(float)
        return Labels(np.where(np.isnan(values), -1, values >= self.cut), tuple(classes))


class Grouped(Kind):
    """Each row is several cases: a count or share of some trials, or successes beside failures.

    A column of cells such as 3/7 is its own trials.
    """

    kind: Literal["grouped"] = "grouped"
    trials: str | None = None
    failures: str | None = None

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        if self.trials == self.column:
            return ()
        return tuple(filter(None, [self.column, self.trials, self.failures]))

    def labels(self, dataset: Dataset, weights: Floats | None = None) -> Labels:
        if self.trials and share_unit(dataset, self.column, self.trials):
            return self.labels_among(("failure", "success"), dataset)
        return self.labels_among((self.failures or f"not {self.column}", self.column), dataset)

    def labels_among(self, classes: Sequence[str], dataset: Dataset) -> Labels:
        cases = successes_and_failures(dataset, self.column, self.trials, self.failures)
        codes = np.where(np.isnan(cases).any(axis=1, keepdims=True), -1, [1, 0])
        return Labels(codes.ravel(), tuple(classes), cases=cases.ravel())


Target = Classes | AgainstRest | Ordered | Cut | Grouped


def position_of(wanted: str, levels: Sequence[str]) -> int | None:
    """The position of a level, however it is spelled."""
    if wanted in levels:
        return levels.index(wanted)
    keys = [level_key(level) for level in levels]
    return keys.index(level_key(wanted)) if level_key(wanted) in keys else None


def recode(codes: NDArray[np.integer], new_codes: Sequence[int] | Codes) -> Codes:
    """Replace each code i by new_codes[i]; -1, for missing, stays."""
    return np.array([*new_codes, -1], dtype=np.intp).take(codes)


def used_levels(levels: pd.Categorical) -> pd.Categorical:
    """Faster than `remove_unused_categories`, which sorts the codes."""
    seen = np.bincount(levels.codes.astype(np.intp) + 1, minlength=len(levels.categories) + 1)[1:]
    return levels if seen.all() else levels.set_categories(levels.categories[seen > 0])


def cut_at_median(column: pd.Series) -> tuple[Fix, ...]:
    """The offer to make two classes of a numeric target, with two rows or more on each side."""
    if column.dtype.kind != "f":
        return ()
    values = np.sort(column.dropna().to_numpy())
    # A cut at values[k] leaves k rows below it.
    possible = np.flatnonzero(np.diff(values[1:-1])) + 2
    if not len(possible):
        return ()
    cut = float(values[possible[np.abs(possible - len(values) / 2).argmin()]])
    return (Fix(f"Cut at {level_name(cut)}", roles={"cut": cut}),)


def is_continuous(column: pd.Series) -> bool:
    if column.dtype.kind != "f":
        return False
    most = MOST_CLASSES if is_whole(column) else MOST_FRACTIONAL_CLASSES
    return count_values(column, most) > most


def _class_levels(dataset: Dataset, target: str) -> pd.Categorical:
    column, name = dataset.column(target), quoted([target])
    if is_continuous(column):
        raise InputError(
            f"{name} is a measurement with {counted(column.nunique(), 'different value')}, and "
            "logistic regression predicts classes: cut it in two at a value, say out of "
            "how many trials it is counted, or choose another target.",
            *cut_at_median(column),
            options=["trials"],
        )
    if column.dtype.kind != "f" and len(column) > MOST_CLASSES < (count := column.nunique()):
        sizes = column.value_counts()
        commonest = level_name(sizes.index[0])
        fix = Fix(f"{quoted([commonest])} against the rest", roles={"positive": (commonest,)})
        raise InputError(
            f"{name} has {counted(count, 'class')} and the limit is {MOST_CLASSES}: choose "
            "another target, or set some of its classes against the rest.",
            *([fix] if sizes.iloc[0] > 1 else []),
        )
    return in_natural_order(used_levels(dataset.levels(target)))


def _has_declared_order(dataset: Dataset, name: str) -> bool:
    is_coded = name in dataset.formats and dataset.formats[name].value_labels
    return bool(is_coded or getattr(dataset.table[name].dtype, "ordered", False))


def _in_order(levels: pd.Categorical, order: list[int], family: Family) -> Labels:
    classes = tuple(levels.categories[order])
    return Labels(recode(levels.codes, np.argsort(order)), classes, family)


def _match(levels: pd.Categorical, code_of: dict[str, int], unlisted: int = -1) -> Codes:
    """An exact spelling comes first, since “Aa” and “aa” may be two classes."""
    loosely = {level_key(name): code for name, code in code_of.items()}
    codes = [code_of.get(v, loosely.get(level_key(v), unlisted)) for v in levels.categories]
    return recode(levels.codes, codes)


def _rest_name(positive_name: str) -> str:
    return "other" if level_key(positive_name) == "rest" else "rest"
