"""Several models, cross-validated on the same rows and folds, each set against the first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from logreg_core.analysis.contenders import Contender
from logreg_core.analysis.evaluation import Evaluation, cross_validate, cross_validate_learner
from logreg_core.analysis.inference import ChiSquare
from logreg_core.analysis.nesting import akaike, is_within, parameter_count, tests_apply
from logreg_core.analysis.out_of_fold import FAULTS, FOLDS
from logreg_core.analysis.scores import Score
from logreg_core.analysis.trees import boosted_trees
from logreg_core.cache import Cache
from logreg_core.data.dataset import Dataset
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.data.selection import feature_table
from logreg_core.data.wild import pull_in_wild
from logreg_core.model.problem import pose
from logreg_core.model.spec import OptimizerSettings, Spec
from logreg_core.model.terms import FeatureMap
from logreg_core.model.training import fit_exactly, watch
from logreg_core.notices import Fix, InputError, Notice, counted, quoted

MOST_KEPT = 8
IN_FOLDS = "in some folds "
SEPARATED = FAULTS["separation"]
PENALIZE = Fix("Add an L2 penalty", spec={"penalty": "l2", "strength": 1.0})


@dataclass(frozen=True, eq=False)
class Standing:
    """How one model did. All but `evaluation` are of its fit to all the compared rows."""

    evaluation: Evaluation
    features: FeatureMap | None = None
    aic: float | None = None
    # The log-likelihood and the number of parameters, if a likelihood-ratio test could use them.
    maximum: tuple[float, int] | None = None


@dataclass(frozen=True)
class Ground:
    """The rows and folds that every model gets."""

    dataset: Dataset
    # The training rows of the model in use, and its roles.
    train: Rows
    roles: Roles
    test_size: float
    seed: int
    # The roles of those models that drop a row with a gap, which then no model gets.
    dropping: frozenset[Roles]


@dataclass(frozen=True)
class Comparison:
    ground: Ground
    contenders: tuple[Contender, ...]
    cache: Cache

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        train: Rows,
        spec: Spec,
        contenders: Sequence[Contender],
        cache: Cache,
    ) -> "Comparison":
        """The first contender is the model in use, whose rows and Spec these are."""
        roles, distinct = contenders[0].roles, tuple(dict.fromkeys(contenders))
        dropping = frozenset(
            own.roles
            for own in distinct[1:]
            if own.spec.missing == "drop" and not _objection(own, roles, dataset)
        )
        ground = Ground(dataset, train, roles, spec.test_size, spec.seed, dropping)
        return cls(ground, distinct, cache(_own_cache, dataset))

    @cached_property
    def standings(self) -> dict[Contender, Standing]:
        """Of those that entered, in their order."""
        return {own: found for own, found in self._outcomes.items() if isinstance(found, Standing)}

    @property
    def reference(self) -> Contender:
        """The model in use, unless it could not enter."""
        return next(iter(self.standings))

    @property
    def notices(self) -> list[Notice]:
        notices = [
            Notice(
                "not_compared",
                f"{quoted([own.name])} is left out: {why}.",
                fixes=(PENALIZE,) * (own == self.contenders[0] and why.endswith(SEPARATED)),
            )
            for own, why in self._outcomes.items()
            if isinstance(why, str)
        ]
        if self.standings:
            notices += self.standings[self.reference].evaluation.notices
        return notices

    @property
    def note(self) -> str:
        """Which rows and folds these are."""
        predictions = self.standings[self.reference].evaluation.predictions
        rounds, rows = predictions.sample.rounds, predictions.row_count
        kind = "complete " * bool(self.ground.dropping) + "training " * bool(self.ground.test_size)
        return (
            f"All on the same {FOLDS} folds of {counted(rows, f'{kind}row')}"
            + f", drawn {'twice' if rounds == 2 else f'{rounds} times'}" * (rounds > 1)
            + ". Each fold is fitted from the start, its preparation and any choice of terms too."
        )

    @cached_property
    def differences(self) -> dict[Contender, dict[str, Score]]:
        """Each other model's log-loss and AUC minus the reference's, with 95% intervals."""
        first = self.standings[self.reference].evaluation
        others = list(self.standings.items())[1:]
        return {own: standing.evaluation.minus(first) for own, standing in others}

    def likelihood_ratio(self, other: Contender) -> ChiSquare | None:
        """Against the reference, if neither is penalized and one is a special case of the other."""
        fits = [(self.standings[own].maximum, own) for own in (self.reference, other)]
        maxima = sorted(((*found, own) for found, own in fits if found), key=lambda fit: fit[1])
        if len(maxima) < 2 or maxima[0][1] == maxima[1][1]:
            return None
        (lower, fewer, small), (higher, more, large) = maxima
        inner, outer = (self.standings[own].features for own in (small, large))
        assert inner is not None
        assert outer is not None
        if not self.cache(_is_nested, self.ground, small.roles, inner, large.roles, outer):
            return None
        return ChiSquare(max(2 * (higher - lower), 0), more - fewer)

    @property
    def table(self) -> pd.DataFrame:
        """A line for each model. A column that applies to none is left out."""
        lines = []
        for own, standing in self.standings.items():
            terms = None if standing.features is None else len(standing.features.terms)
            figures: dict[str, float | None] = {"terms": terms}
            for name, label in (("Log-loss", "log-loss"), ("AUC", "AUC")):
                score = standing.evaluation.probability_scores.get(name)
                gap = self.differences.get(own, {}).get(name, (None,) * 3)
                figures[label] = score.value if score else None
                ends = [f"Δ {label}{end}" for end in ("", ", 95% low", ", 95% high")]
                figures |= zip(ends, gap, strict=True)
            test = self.likelihood_ratio(own)
            figures["AIC"] = standing.aic
            figures |= zip(
                ["LR χ²", "df", "p"], (*test, test.p) if test else [None] * 3, strict=True
            )
            lines.append(figures)
        names = pd.Index([own.name for own in self.standings], name="model")
        return pd.DataFrame(lines, names, dtype=float).dropna(axis=1, how="all")

    @property
    def verdict(self) -> str | None:
        """Whether any model predicts clearly better than the reference, in a sentence."""
        gaps = {own: d["Log-loss"] for own, d in self.differences.items() if "Log-loss" in d}
        if not gaps:
            return None
        reference = quoted([self.reference.name])
        if better := [own for own, gap in gaps.items() if gap.high < 0]:
            best = min(better, key=lambda own: gaps[own].value)
            value, low, high = gaps[best]
            return (
                f"{quoted([best.name])} did better than {reference}: its log-loss is lower by "
                f"{-value:.3f} (95% interval {-high:.3f} to {-low:.3f})."
            )
        if all(gap.low > 0 for gap in gaps.values()):
            return f"{reference} did better than every other model here."
        return f"No model here did clearly better than {reference}."

    @cached_property
    def _outcomes(self) -> dict[Contender, Standing | str]:
        return {own: self.cache(_outcome, self.ground, own) for own in self.contenders}


def _own_cache(dataset: Dataset) -> Cache:
    """With room for every contender, so that adding one does not fit the others again."""
    return Cache(kept=2 * MOST_KEPT)


def _objection(contender: Contender, roles: Roles, dataset: Dataset) -> str | None:
    absent = [name for name in contender.roles.features if name not in dataset.table]
    return contender.objection(roles) or (f"the table lacks {quoted(absent)}" if absent else None)


def _outcome(ground: Ground, contender: Contender) -> Standing | str:
    """Its standing, or why it has none."""
    if objection := _objection(contender, ground.roles, ground.dataset):
        return objection
    try:
        standing = _standing(ground, contender)
    except InputError as error:
        return f"it cannot be fitted ({str(error).rstrip('.')})"
    if isinstance(standing, Standing):
        for notice in standing.evaluation.notices:
            if notice.kind in FAULTS:
                return IN_FOLDS + FAULTS[notice.kind]
    return standing


def _standing(ground: Ground, contender: Contender) -> Standing | str:
    rows = _rows(ground, contender.roles)
    spec = contender.spec.but(test_size=ground.test_size, seed=ground.seed)
    if contender.is_trees:
        return Standing(cross_validate_learner(rows, spec, boosted_trees))
    rows = pull_in_wild(rows)[0] if spec.pulls_in_wild else rows
    fit = fit_exactly(pose(rows, contender.roles, spec))
    if contender.watched:
        fit = watch(fit, OptimizerSettings.of(spec))
        if fit.trace and fit.trace.stop == "diverged":
            return "its run diverged"
    elif not fit.converged:
        return FAULTS["separation" if fit.separation else "not_converged"]
    maximum = (fit.log_likelihood, parameter_count(fit)) if tests_apply(fit) else None
    return Standing(cross_validate(fit), fit.problem.features, akaike(fit), maximum)


def _rows(ground: Ground, roles: Roles) -> Rows:
    """The rows that all models share, with this model's columns."""
    train = ground.train

    def columns_of(own: Roles) -> pd.DataFrame:
        if own == ground.roles:
            return train.features
        features = feature_table(ground.dataset, own.features, own.categorical)
        return features.loc[train.features.index]

    rows = replace(train, features=columns_of(roles))
    if not ground.dropping:
        return rows
    complete = np.all([columns_of(own).notna().all(axis=1) for own in ground.dropping], axis=0)
    rows = rows.take(np.flatnonzero(complete))
    if np.count_nonzero(rows.class_counts) < 2:
        raise InputError("Too few rows are complete in the columns of every model.")
    return rows.among_present_classes()


def _is_nested(
    ground: Ground, small: Roles, inner: FeatureMap, large: Roles, outer: FeatureMap
) -> bool:
    return is_within(
        inner.transform(_rows(ground, small).features),
        outer.transform(_rows(ground, large).features),
    )
