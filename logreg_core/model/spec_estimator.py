"""Any fit that the explorer makes, as the last step of a scikit-learn pipeline."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from logreg_core.data.rows import Family
from logreg_core.maths.arrays import Floats
from logreg_core.model.spec import Spec
from logreg_core.model.training import exact_solution, objective_for, watched_trace


class SpecClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Fits prepared terms with a Spec's penalty: exactly, or with `watched`, by its optimizer."""

    def __init__(self, spec: Spec, family: Family = "binary", watched: bool = False) -> None:
        self.spec = spec
        self.family = family
        self.watched = watched

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        objective = objective_for(np.asarray(X, float), labels, self.family, self.spec, weights)
        if self.watched:
            params = watched_trace(objective, self.spec).params[-1]
        else:
            params = exact_solution(objective, self.spec).params
        self.likelihood_ = objective.likelihood
        self.weights_, self.intercepts_ = objective.unpack(params)
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.likelihood_.probabilities(
            np.asarray(X, float) @ self.weights_, self.intercepts_
        )

    def predict(self, X: ArrayLike) -> ArrayLike:
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
