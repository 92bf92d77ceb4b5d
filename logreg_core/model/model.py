"""A fitted model: all that prediction needs and no training rows. It saves as JSON."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from logreg_core.data.dataset import ColumnFormat
from logreg_core.data.roles import Roles
from logreg_core.files import atomic_file
from logreg_core.maths.arrays import Floats, Ints
from logreg_core.maths.objective import Likelihood
from logreg_core.model import file
from logreg_core.model.families import FAMILIES, Family
from logreg_core.model.spec import Spec
from logreg_core.model.terms import FeatureMap, storage
from logreg_core.notices import InputError, quoted
from logreg_core.progress import pulse

# Prediction goes in blocks of about this many cells, so that its memory stays level.
BLOCK_CELLS = 2_000_000


def decide(probabilities: Floats, threshold: float | Floats) -> Ints:
    """The predicted class: by the threshold for two classes, else the most probable one."""
    if probabilities.shape[-1] == 2:
        return (probabilities[..., 1] >= threshold).astype(np.intp)
    predicted: Ints = probabilities.argmax(axis=-1)
    return predicted


@dataclass(frozen=True, kw_only=True, repr=False)
class Model:
    family: Family
    classes: tuple[str, ...]
    threshold: float = 0.5
    source: Literal["optimum", "watched run"]
    converged: bool
    rows_used: int
    test_scores: Mapping[str, float] | None = field(default=None, hash=False)
    roles: Roles
    # Provenance only: no prediction reads it.
    spec: Spec
    # How each column was read, where new cases could be read in another way.
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict, hash=False)
    features: FeatureMap
    # One row for each term and one column for each weight vector.
    weights: tuple[tuple[float, ...], ...]
    # The cut points, in an ordinal model.
    intercepts: tuple[float, ...]
    # Over the training rows. A version 1 file lacks them.
    class_shares: tuple[float, ...] | None = None
    term_means: tuple[float, ...] | None = None

    def __repr__(self) -> str:
        return f"<{self.family} model of {self.roles.target!r}, {len(self.weights)} terms>"

    @property
    def likelihood(self) -> Likelihood:
        has_every_class = len(self.intercepts) == len(self.classes)
        return self.family.likelihood(len(self.classes), penalized=has_every_class)

    @cached_property
    def weight_matrix(self) -> Floats:
        return np.array(self.weights).reshape(len(self.weights), self.likelihood.columns)

    @property
    def vector_classes(self) -> tuple[str | None, ...]:
        return self.family.vector_classes(self.classes, self.likelihood.columns)

    def at(self, threshold: float) -> "Model":
        return replace(self, threshold=threshold)

    def probabilities(self, features: pd.DataFrame) -> Floats:
        """One row for each row of features and one column for each class."""
        weights, intercepts = self.weight_matrix, np.array(self.intercepts)
        block = BLOCK_CELLS // (self.features.written_terms + len(self.features.columns) + 1)
        result = np.empty((len(features), len(self.classes)))
        for start in range(0, len(features), block):
            pulse()
            scores = self.features.transform(features.iloc[start : start + block]).times(weights)
            result[start : start + block] = self.likelihood.probabilities(scores, intercepts)
        return result

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """On the frame's own index: prediction, probability_<class> and flags."""
        from logreg_core.model.scoring import score_frame

        return score_frame(self, frame)

    def to_json(self) -> bytes:
        plain = {name: getattr(self, name) for name in self.__dataclass_fields__}
        formats = {
            name: format.model_dump(mode="json", exclude_defaults=True)
            for name, format in self.formats.items()
        }
        return file.written(
            plain
            | {"family": str(self.family), "roles": self.roles.flat(), "formats": formats}
            | {
                "spec": self.spec.model_dump(mode="json"),
                "features": storage.as_data(self.features),
            }
        )

    def save(self, path: str | Path) -> None:
        content = self.to_json()
        with atomic_file(path) as sink:
            sink.write(content)

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        try:
            with Path(path).open("rb") as source:
                return cls.from_json(source.read(file.MAX_FILE_BYTES + 1))
        except OSError as error:
            reason = (error.strerror or "it is unreadable").lower()
            raise InputError(f"{quoted([str(path)])} cannot be opened: {reason}.") from error

    @classmethod
    def from_json(cls, content: bytes) -> "Model":
        saved = file.parsed(content)
        del saved["format"], saved["version"]
        dates = {name for name, format in saved["formats"].items() if format["date_order"]}
        try:
            live: dict[str, Any] = {
                "family": FAMILIES[saved["family"]],
                "roles": Roles(**saved["roles"]),
                # A later release may have settings that this one lacks.
                "spec": Spec(**{k: v for k, v in saved["spec"].items() if k in Spec.model_fields}),
                "formats": {name: ColumnFormat(**own) for name, own in saved["formats"].items()},
                "features": storage.from_data(saved["features"], dates),
            }
            model = cls(**saved | live)
            model._check()
        except ValueError as error:
            raise file.damaged(str(error).splitlines()[0]) from error
        return model

    def _check(self) -> None:
        likelihood, terms = self.likelihood, len(self.features.terms)
        if not len(set(self.classes)) == len(self.classes) == likelihood.classes:
            raise ValueError("the classes do not suit the family")
        if [len(row) for row in self.weights] != [likelihood.columns] * terms:
            raise ValueError("the weights do not match the terms")
        if len(self.intercepts) != len(likelihood.intercepts_for(np.ones(likelihood.classes))):
            raise ValueError("the intercepts do not match the classes")
        if self.family.ordered and list(self.intercepts) != sorted(self.intercepts):
            raise ValueError("the cut points are out of order")
        if {column.name for column in self.features.columns} != set(self.roles.features):
            raise ValueError("the columns are not the features that its roles name")
        if self.term_means is not None and len(self.term_means) != terms:
            raise ValueError("the means do not match the terms")
        if self.class_shares is not None and len(self.class_shares) != len(self.classes):
            raise ValueError("the shares do not match the classes")
