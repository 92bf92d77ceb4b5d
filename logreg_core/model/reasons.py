"""What each column, and each combination of columns, adds to a case's log-odds.

It is measured from the average training case, so no choice of a reference level changes it.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from logreg_core.maths.arrays import Floats, Ints, chunks
from logreg_core.maths.objective import Design
from logreg_core.model.model import BLOCK_CELLS, Model
from logreg_core.model.terms import Term
from logreg_core.progress import pulse, tracked

Columns = tuple[str, ...]


def group_name(columns: Columns) -> str:
    return " × ".join(columns)


@dataclass(frozen=True, eq=False)
class Contributions:
    """The model's scores, as their average plus one part for each group of terms."""

    model: Model

    @cached_property
    def means(self) -> Floats:
        """Of the terms. A model that has none on record is measured from its typical case."""
        features, means = self.model.features, self.model.term_means
        if means is None:
            return np.asarray(features.transform(features.typical_rows(1, {})).dense()[0])
        return np.array(means)

    @property
    def groups(self) -> list[Columns]:
        return list(self._parts)

    @property
    def names(self) -> list[str]:
        return [group_name(columns) for columns in self._parts]

    def on(self, design: Design) -> Floats:
        """(groups, rows, weight vectors)."""
        found = np.empty((len(self._parts), design.shape[0], self.model.likelihood.columns))
        for own, (terms, weights) in zip(found, self._parts.values(), strict=True):
            pulse()
            np.subtract(design.keep(terms).times(weights), self.means[terms] @ weights, out=own)
        return found

    @cached_property
    def _parts(self) -> dict[Columns, tuple[Ints, Floats]]:
        """f·g hands mean(g)·f and mean(f)·g to its two columns, and keeps what is truly joint."""
        features, weights = self.model.features, self.model.weight_matrix
        position = {term.key: k for k, term in enumerate(features.terms)}
        parts = {
            columns: defaultdict(lambda: np.zeros(weights.shape[1]), {k: +weights[k] for k in own})
            for columns, own in features.groups.items()
        }
        for columns, own in features.groups.items():
            for k in own if len(columns) == 2 else ():
                term = features.terms[k]
                pair = [position.get(Term((factor,)).key, -1) for factor in term.factors]
                for one, other in (pair, pair[::-1]) if min(pair) >= 0 else ():
                    center, scale = features.terms[other].scaling
                    multiple = (center + scale * self.means[other]) / term.scaling.scale
                    handed = weights[k] * multiple * features.terms[one].scaling.scale
                    parts[features.terms[one].columns][one] += handed
                    parts[columns][one] -= handed
        return {
            columns: (np.array(sorted(own)), np.array([own[k] for k in sorted(own)]))
            for columns, own in parts.items()
        }


@dataclass(frozen=True, eq=False)
class Reasons:
    """One case's log-odds, as those of the `origin` plus one push for each group of terms."""

    scale: str
    origin: str
    start: float
    pushes: pd.Series


def reasons(model: Model, case: pd.DataFrame) -> Reasons:
    parts, chances = Contributions(model), model.probabilities(case)[0]
    scale, vectors, intercepts = model.family.log_odds(
        model.classes, model.likelihood.columns, chances
    )
    pushes = parts.on(model.features.transform(case))[:, 0] @ vectors
    start = intercepts @ model.intercepts + parts.means @ model.weight_matrix @ vectors
    origin = "typical case" if model.term_means is None else "average case"
    return Reasons(scale, origin, float(start), pd.Series(pushes, parts.names))


def top_reasons(
    model: Model, features: pd.DataFrame, probabilities: Floats, count: int = 3
) -> dict[str, pa.Array]:
    """Columns for a scored file: each row's largest pushes, as `reasons` gives them.

    `reason_1` names a column or a pair, and `reason_1_log_odds` is its push, with its sign.
    """
    parts, rows = Contributions(model), len(features)
    names = parts.names
    count = min(count, len(names))
    kinds, scales, directions = _log_odds_of(model, probabilities)
    chosen, sizes = np.empty((count, rows), dtype=np.int32), np.empty((count, rows))
    block = BLOCK_CELLS // (model.features.written_terms + len(names) * directions.shape[1] + 1) + 1
    for start in tracked("Finding reasons", range(0, rows, block)):
        some = slice(start, start + block)
        by_vector = parts.on(model.features.transform(features.iloc[some]))
        pushes = np.einsum("gnm,nm->ng", by_vector, directions[kinds[some]], order="C")
        left, each = np.abs(pushes), np.arange(len(pushes))
        for rank in range(count):
            chosen[rank, some] = largest = left.argmax(axis=1)
            sizes[rank, some] = pushes[each, largest]
            left[each, largest] = -1
    columns = {"reasons_for": pa.DictionaryArray.from_arrays(kinds, scales)}
    columns = columns if model.family.many_scores else {}
    for rank, (codes, size) in enumerate(zip(chosen, sizes.round(4), strict=True), 1):
        columns[f"reason_{rank}"] = pa.DictionaryArray.from_arrays(codes, names, mask=size == 0)
        columns[f"reason_{rank}_log_odds"] = pa.array(size, mask=size == 0)
    return columns


def _log_odds_of(model: Model, probabilities: Floats) -> tuple[Ints, list[str], Floats]:
    """Which log-odds explains each row, then their names and their multiples of the scores."""
    if not model.family.many_scores:
        return np.zeros(len(probabilities), dtype=np.intp), [""], np.ones((1, 1))
    leaders = np.empty(len(probabilities), dtype=np.intp)
    for rows in chunks(*probabilities.shape):
        chances = probabilities[rows].copy()
        first = chances.argmax(axis=1)
        chances[np.arange(len(first)), first] = -1
        leaders[rows] = first * len(model.classes) + chances.argmax(axis=1)
    _, examples, kinds = np.unique(leaders, return_index=True, return_inverse=True)
    vectors = model.likelihood.columns
    found = [model.family.log_odds(model.classes, vectors, probabilities[k]) for k in examples]
    directions = np.reshape([own.vectors for own in found], (-1, vectors))
    return kinds, [own.name for own in found], directions
