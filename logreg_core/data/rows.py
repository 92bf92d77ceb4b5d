"""Labelled rows: a Dataset seen through its Roles."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Family = Literal["binary", "multinomial", "ordinal"]


@dataclass(frozen=True, eq=False)
class Rows:
    """Features (float64 or categorical, indexed by the file's row numbers) and class codes.

    In a binary problem the positive class is last; in a multinomial one the baseline is first.
    Weights are frequencies, and None when every row counts once.
    """

    features: pd.DataFrame
    labels: NDArray[np.intp]
    classes: tuple[str, ...]
    family: Family
    weights: NDArray[np.float64] | None = None
    groups: NDArray[np.intp] | None = None
    times: NDArray[np.float64] | None = None

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def class_counts(self) -> NDArray[np.float64]:
        return np.bincount(self.labels, self.weights, len(self.classes)).astype(float)

    @property
    def total(self) -> float:
        """How many cases the rows stand for."""
        return float(len(self) if self.weights is None else self.weights.sum())

    def take(self, positions: NDArray[np.intp]) -> "Rows":
        return replace(
            self,
            features=self.features.take(positions),
            labels=self.labels[positions],
            weights=None if self.weights is None else self.weights[positions],
            groups=None if self.groups is None else self.groups[positions],
            times=None if self.times is None else self.times[positions],
        )
