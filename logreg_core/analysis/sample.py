"""How much independent information some rows hold, which is what sets an interval's width."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from logreg_core.data.rows import Rows
from logreg_core.maths.arrays import Floats, Ints

Mask = np.typing.NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Sample:
    """A weight for each prediction. Several rounds of cross-validation share a row's weight."""

    weights: Floats
    # Whether a row is one case that stands for many, rather than a count of cases.
    sampled: bool = False
    # If there are groups, it is they that are independent.
    groups: Ints | None = None
    rounds: int = 1

    @classmethod
    def of(cls, *parts: Rows, rounds: int = 1) -> "Sample":
        weights = np.concatenate(
            [np.ones(len(r)) if r.weights is None else r.weights for r in parts]
        )
        groups = [rows.groups for rows in parts if rows.groups is not None]
        return cls(
            weights / rounds, parts[0].sampled, np.concatenate(groups) if groups else None, rounds
        )

    def take(self, chosen: Mask) -> "Sample":
        groups = None if self.groups is None else self.groups.compress(chosen)
        return replace(self, weights=self.weights.compress(chosen), groups=groups)

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @property
    def size(self) -> float:
        """The number of cases, or with sampling weights Kish's effective number of rows."""
        if not self.sampled or not self.total:
            return self.total
        return self.total**2 / float(self.weights @ self.weights) / self.rounds

    @property
    def is_simple(self) -> bool:
        """Whether the cases are independent and count alike, as textbook tests assume."""
        return not self.sampled and self.groups is None

    @property
    def group_count(self) -> int:
        return 0 if self.groups is None else int(np.count_nonzero(np.bincount(self.groups)))

    @property
    def quantile(self) -> float:
        """How many standard errors a 95% interval reaches. Few groups call for Student's t."""
        return float(stdtrit(np.inf if self.groups is None else self.group_count - 1, 0.975))

    def mean(self, values: Floats | Mask) -> float:
        return float(self.weights @ values) / self.total

    def influence(self, values: Floats | Mask) -> Floats:
        """How far one case of each row moves the mean of these values."""
        return (values - self.mean(values)) / self.total

    def error(self, influence: Floats, strata: Ints | None = None) -> float:
        """The standard error of a score. Each stratum is taken as a sample of its own."""
        if self.groups is not None:
            sums, count = np.bincount(self.groups, self.weights * influence), self.group_count
            return float(np.sqrt(sums @ sums * count / (count - 1))) if count > 1 else np.nan
        if strata is not None:
            each = (strata == k for k in np.flatnonzero(np.bincount(strata)))
            return float(np.linalg.norm([self.take(own).error(influence[own]) for own in each]))
        if self.size < 1 + 1e-9:
            return np.nan
        return float(np.sqrt(self.weights @ influence**2 * self.total / (self.size - 1)))

    def design_effect(self, influence: Floats) -> float:
        """How many times wider, squared, the groups make an interval. It is never less than 1."""
        if self.groups is None:
            return 1.0
        apart = replace(self, groups=None)
        plain = apart.quantile * apart.error(influence)
        if not plain > 1e-12:  # no case differs, so nothing shows that a group is more than one
            return max(self.size / self.group_count, 1.0)
        return float(np.maximum((self.quantile * self.error(influence) / plain) ** 2, 1))
