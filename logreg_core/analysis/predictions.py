"""A model's probabilities beside the truth, and the counts that follow from a threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from logreg_core.data.rows import Rows
from logreg_core.data.selection import labels_for
from logreg_core.maths.arrays import Floats, Ints
from logreg_core.model.model import Model, decide
from logreg_core.model.scoring import Scored

REPORT_COLUMNS = ["precision", "recall", "f1-score", "support"]


@dataclass(frozen=True, eq=False)
class Predictions:
    # Which rows these are, as a sentence would say it: "test", "training", "cross-validated".
    source: str
    classes: tuple[str, ...]
    row_numbers: Ints
    labels: Ints
    weights: Floats
    probabilities: Floats

    @classmethod
    def of(cls, source: str, parts: Sequence[tuple[Rows, Floats]]) -> "Predictions":
        return cls(
            source,
            parts[0][0].classes,
            np.concatenate([rows.features.index.to_numpy() for rows, _ in parts]),
            np.concatenate([rows.labels for rows, _ in parts]),
            np.concatenate([np.ones(len(r)) if r.weights is None else r.weights for r, _ in parts]),
            np.concatenate([probabilities for _, probabilities in parts]),
        )

    @classmethod
    def of_file(cls, model: Model, scored: Scored) -> "Predictions | None":
        """The rows of a scored file whose target is one of the model's classes, if it has any."""
        table, roles = scored.dataset.table, model.roles
        if roles.target not in table:
            return None
        labels = labels_for(scored.dataset, roles, model.classes)
        weights = table[roles.weights].to_numpy() if roles.weights in table else np.ones(len(table))
        known = (labels >= 0) & (weights > 0)
        parts: list[Any] = [table.index.to_numpy(), labels, weights, scored.probabilities]
        return (
            cls("scored", model.classes, *(part[known] for part in parts)) if known.any() else None
        )

    @property
    def class_counts(self) -> Floats:
        return np.bincount(self.labels, self.weights, len(self.classes)).astype(float)

    def baseline(self, train: Rows) -> "Predictions":
        """The same rows, judged by nothing but the class shares of the training rows."""
        each = np.arange(len(self.classes))
        shares = np.tile(train.class_counts / train.total, (len(each), 1))
        return Predictions(self.source, self.classes, each, each, self.class_counts, shares)

    def confusion(self, threshold: float) -> Floats:
        """Rows are actual classes and columns predicted ones."""
        return confusion_counts(self.labels, self.probabilities, threshold, self.weights)

    def cell(self, actual: int, predicted: int, threshold: float) -> pd.Series:
        """For the rows in one cell, the probability of the predicted class, highest first."""
        inside = (self.labels == actual) & (decide(self.probabilities, threshold) == predicted)
        sureness = pd.Series(self.probabilities[inside, predicted], self.row_numbers[inside])
        return sureness.sort_values(ascending=False, kind="stable")


def confusion_counts(
    labels: Ints, probabilities: Floats, threshold: float, weights: Floats | None
) -> Floats:
    """One matrix for (rows, classes) probabilities, or one for each of a stack of them."""
    *stack, _, size = probabilities.shape
    count = int(np.prod(stack))
    cells = labels * size + decide(probabilities, threshold)
    cells = cells + size * size * np.arange(count).reshape(*stack, 1)
    repeated = None if weights is None else np.broadcast_to(weights, cells.shape).ravel()
    counts = np.bincount(cells.ravel(), repeated, count * size * size)
    return counts.reshape(*stack, size, size).astype(float)


def as_samples(confusion: Floats) -> dict[str, Floats | Ints]:
    """A confusion matrix as weighted samples, so that scikit-learn need not read every row."""
    actual, predicted = np.indices(confusion.shape).reshape(2, -1)
    return {"y_true": actual, "y_pred": predicted, "sample_weight": confusion.ravel()}


def accuracy_of(confusion: Floats) -> float:
    return float(np.trace(confusion) / confusion.sum())


def classification_report(confusion: Floats, classes: Sequence[str]) -> pd.DataFrame:
    """One row for each class, then accuracy (under f1-score) and the two averages."""
    from sklearn.metrics import precision_recall_fscore_support  # slow to import

    each = np.column_stack(
        precision_recall_fscore_support(**as_samples(confusion), zero_division=0)
    )
    total = confusion.sum()
    summary = [
        [np.nan, np.nan, accuracy_of(confusion), total],
        [*each[:, :3].mean(axis=0), total],
        [*np.average(each[:, :3], axis=0, weights=each[:, 3]), total],
    ]
    names = pd.Index([*classes, "accuracy", "macro avg", "weighted avg"], name="class")
    return pd.DataFrame(np.vstack([each, summary]), names, REPORT_COLUMNS)
