"""Labeled rows: a Dataset seen through its Roles."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.data.dataset import ColumnFormat
from logreg_core.threads import ROWS_FOR_THREADS, each_column

Family = Literal["binary", "multinomial", "ordinal"]
# A row of weight 3 is three cases, or one case that stands for three.
WeightKind = Literal["counts", "sampling"]


def labeled(target: pd.Series) -> NDArray[np.bool_] | slice:
    """The rows that have a target, on which the other columns are judged."""
    return target.notna().to_numpy() if 0 < target.count() < len(target) else slice(None)


@dataclass(frozen=True, eq=False)
class Rows:
    """Features (float64 or categorical, indexed by the file's row numbers) and class codes.

    In a binary problem the positive class is last; in a multinomial one the baseline is first.
    Weights are None when every row counts once. A row of grouped counts is here twice, under one
    row number: its successes and its failures, each weighted by how many they are.
    """

    features: pd.DataFrame
    labels: NDArray[np.intp]
    classes: tuple[str, ...]
    family: Family
    weights: NDArray[np.float64] | None = None
    groups: NDArray[np.intp] | None = None
    times: NDArray[np.float64] | None = None
    weight_kind: WeightKind = "counts"
    grouped: bool = False
    # How the columns in use were read.
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def class_counts(self) -> NDArray[np.float64]:
        return np.bincount(self.labels, self.weights, len(self.classes)).astype(float)

    @property
    def total(self) -> float:
        """How many cases the rows stand for."""
        return float(len(self) if self.weights is None else self.weights.sum())

    @property
    def sampled(self) -> bool:
        """Whether the rows carry sampling weights."""
        return self.weights is not None and self.weight_kind == "sampling"

    @property
    def effective_weights(self) -> NDArray[np.float64] | None:
        """Weights that add up to the information in the rows: Kish's size, if they were sampled."""
        if self.weights is None or not self.sampled or not len(self):
            return self.weights
        return self.weights * float(self.weights.sum() / (self.weights @ self.weights))

    def take(self, positions: NDArray[np.intp]) -> "Rows":
        return replace(
            self,
            features=_taken(self.features, positions),
            labels=self.labels[positions],
            weights=None if self.weights is None else self.weights[positions],
            groups=None if self.groups is None else self.groups[positions],
            times=None if self.times is None else self.times[positions],
        )

    def among_present_classes(self) -> "Rows":
        """Without the classes that no row has. The others keep their order."""
        present = self.class_counts > 0
        classes = tuple(name for name, kept in zip(self.classes, present, strict=True) if kept)
        is_binary = self.family == "multinomial" and len(classes) == 2
        return replace(
            self,
            labels=(np.cumsum(present) - 1)[self.labels],
            classes=classes,
            family="binary" if is_binary else self.family,
        )


def _taken(table: pd.DataFrame, positions: NDArray[np.intp]) -> pd.DataFrame:
    if len(positions) < ROWS_FOR_THREADS:
        return table.take(positions)
    taken = each_column(lambda name: table[name].array.take(positions), table, len(positions))
    return pd.DataFrame(dict(zip(table, taken, strict=True)), table.index[positions], copy=False)
