"""How one column becomes numbers: what was learned from the training rows, as plain data."""

from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, model_validator

from logreg_core.data.dataset import level_key
from logreg_core.maths.arrays import Floats, Ints

MAX_LEVELS = 100
MISSING_LEVEL = "(missing)"
POOLED_LEVEL = "(other)"
UNSEEN = -1


class Saved(BaseModel):
    """A part of the model file: immutable, finite, and with no unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Scaling(Saved):
    center: float = 0.0
    scale: float = Field(default=1.0, gt=0)

    @classmethod
    def standardizing(cls, values: Floats, weights: Floats | None) -> "Scaling":
        center = _mean(values, weights)
        spread = np.sqrt(_mean(np.square(values - center), weights))
        # Rounding leaves a constant column a tiny spread, which must not be blown up to 1.
        return cls(center=center, scale=spread if spread > 1e-14 * abs(center) else 1.0)

    def apply_in_place(self, values: Floats) -> None:
        values -= self.center
        values /= self.scale


class NumericColumn(Saved):
    kind: Literal["numeric"] = "numeric"
    name: str
    # The training median, which stands in for a missing value.
    typical: float
    low: float
    high: float
    two_valued: bool
    scaling: Scaling

    @classmethod
    def fit(cls, column: pd.Series, weights: Floats | None, scale: bool) -> "NumericColumn":
        values = column.to_numpy()
        known = ~np.isnan(values)
        complete = known.all()
        seen = values if complete else values[known]
        typical = _median(seen, None if weights is None else weights[known])
        filled = values if complete else np.where(known, values, typical)
        low, high = filled.min(), filled.max()
        return cls(
            name=str(column.name),
            typical=typical,
            low=low,
            high=high,
            two_valued=bool(((seen == low) | (seen == high)).all()),
            scaling=Scaling.standardizing(filled, weights) if scale else Scaling(),
        )

    def far_outside(self, values: Floats) -> np.typing.NDArray[np.bool_]:
        """Beyond the training range by more than half of its width."""
        slack = (self.high - self.low) / 2
        return (values < self.low - slack) | (values > self.high + slack)


class CategoricalColumn(Saved):
    kind: Literal["categorical"] = "categorical"
    name: str
    # The reference level is first; each of the others has an indicator.
    levels: tuple[str, ...] = Field(min_length=1)
    # The commonest level, which stands in for an unseen one unless rare levels were pooled.
    typical: str

    @model_validator(mode="after")
    def _typical_is_a_level(self) -> Self:
        if self.typical not in self.levels:
            raise ValueError("the typical level is not one of the levels")
        return self

    @classmethod
    def fit(
        cls, column: pd.Series, weights: Floats | None, reference: str | None
    ) -> "CategoricalColumn":
        names = [*column.cat.categories, MISSING_LEVEL]
        counts = np.bincount(_codes(column), weights, len(names))
        ranked = np.argsort(-counts[:-1], kind="stable")[: np.count_nonzero(counts[:-1])]
        kept = {*ranked[:MAX_LEVELS].tolist(), int(counts.argmax())}
        wanted = None if reference is None else level_key(reference)
        first = [k for k in ranked if level_key(names[k]) == wanted] if wanted is not None else []
        levels = [names[k] for k in (*first, *sorted(kept))]
        levels += [POOLED_LEVEL] * (len(ranked) > MAX_LEVELS) + [MISSING_LEVEL] * bool(counts[-1])
        unique = tuple(dict.fromkeys(levels))
        return cls(name=str(column.name), levels=unique, typical=names[counts.argmax()])

    def lookup(self, column: pd.Series) -> Ints:
        """Each row's position in `levels`, or UNSEEN."""
        position = {level_key(level): k for k, level in enumerate(self.levels)}
        exact = {level: k for k, level in enumerate(self.levels)}
        names = [*column.cat.categories, MISSING_LEVEL]
        found = [exact.get(name, position.get(level_key(name), UNSEEN)) for name in names]
        return np.array(found)[_codes(column)]

    def encode(self, column: pd.Series) -> Ints:
        """Each row's position in `levels`, with a stand-in where the level is unknown."""
        stand_in = POOLED_LEVEL if POOLED_LEVEL in self.levels else self.typical
        positions = self.lookup(column)
        positions[positions == UNSEEN] = self.levels.index(stand_in)
        return positions


def _codes(column: pd.Series) -> Ints:
    """Category codes, with missing values as one more category at the end."""
    codes: Ints = column.cat.codes.to_numpy().astype(np.intp)
    codes[codes < 0] = len(column.cat.categories)
    return codes


def _mean(values: Floats, weights: Floats | None) -> float:
    return float(values.mean() if weights is None else values @ weights / weights.sum())


def _median(values: Floats, weights: Floats | None) -> float:
    if not len(values):
        return 0.0
    if weights is None:
        return float(np.median(values))
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    middle = [np.searchsorted(running, running[-1] / 2, side) for side in ("left", "right")]
    return float(values[order[middle]].mean())
