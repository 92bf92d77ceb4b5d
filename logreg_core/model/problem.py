"""From labeled rows and a Spec to an objective."""

from dataclasses import dataclass
from decimal import ROUND_DOWN, Context
from functools import cached_property

import numpy as np

from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.data.wild import pull_in_wild
from logreg_core.maths.arrays import Floats, Ints
from logreg_core.maths.inference import with_firth_prior
from logreg_core.maths.objective import Design, Objective, Penalty
from logreg_core.model.automatic import learn
from logreg_core.model.families import FAMILIES, Family
from logreg_core.model.spec import PenaltySettings, Spec, TermSettings
from logreg_core.model.terms import FeatureMap
from logreg_core.model.terms.choice import case_weights, choose_terms, fit_columns
from logreg_core.notices import Fix, InputError, Notice


@dataclass(frozen=True, eq=False)
class Expansion:
    """Training rows as terms. Any penalty can be tried on them."""

    rows: Rows
    features: FeatureMap
    design: Design
    # The automatic model's L2 strength for each term, and the parameters at which it ended.
    strengths: Floats | None = None
    start: Floats | None = None
    notices: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows, made ready for any optimizer."""

    expansion: Expansion
    roles: Roles
    spec: Spec
    objective: Objective

    @property
    def rows(self) -> Rows:
        return self.expansion.rows

    @property
    def features(self) -> FeatureMap:
        return self.expansion.features

    @property
    def family(self) -> Family:
        return FAMILIES[self.rows.family]

    @cached_property
    def stable_rate(self) -> float | None:
        """The learning rate below which plain descent is sure to be stable, if there is one."""
        rate = self.objective.stable_rate()
        # Rounded down, so that what is shown still holds.
        return rate and float(Context(prec=2, rounding=ROUND_DOWN).create_decimal(rate))

    @cached_property
    def tame_rows(self) -> Rows:
        """With any wild values pulled in, whether or not this fit has them so."""
        return self.rows if self.spec.pulls_in_wild else pull_in_wild(self.rows)[0]

    @cached_property
    def term_means(self) -> Floats:
        shares = self.loss_on(self.rows).shares
        return self.objective.design.transposed_times(shares[:, None])[:, 0]

    @property
    def parameter_names(self) -> list[str]:
        classes, vectors = self.rows.classes, self.objective.likelihood.columns
        suffixes = [f" → {c}" * bool(c) for c in self.family.vector_classes(classes, vectors)]
        names = [term + suffix for term in self.features.labels for suffix in suffixes]
        return names + self.family.intercept_names(classes, vectors)

    def rows_under(self, spec: Spec) -> Rows:
        """The training rows as they would be once a penalty or scaling is turned on."""
        return self.tame_rows if spec.pulls_in_wild else self.rows

    def loss_on(self, rows: Rows) -> Objective:
        """The plain log-loss of any rows, with no penalty and no class weights."""
        design = (
            self.objective.design if rows is self.rows else self.features.transform(rows.features)
        )
        return Objective(design, rows.labels, self.objective.likelihood, row_weights=rows.weights)


def pose(rows: Rows, roles: Roles, spec: Spec) -> Problem:
    return penalize(expand(rows, roles, TermSettings.of(spec)), roles, spec)


def expand(rows: Rows, roles: Roles, settings: TermSettings) -> Expansion:
    columns = fit_columns(rows, dict(roles.references), settings)
    if settings.auto:
        features, strengths, start, notices = learn(rows, columns)
        design = features.transform(rows.features)
        return Expansion(rows, features, design, strengths, start, notices)
    features = choose_terms(rows, columns, settings)
    return Expansion(rows, features, features.transform(rows.features))


def penalize(expansion: Expansion, roles: Roles, spec: Spec) -> Problem:
    rows, family = expansion.rows, FAMILIES[expansion.rows.family]
    if expansion.strengths is not None:
        spec = spec.without(PenaltySettings).but(balanced=spec.balanced)
    if spec.penalty == "firth" and not family.supports_firth:
        raise InputError(
            f"Firth's method is for two classes, and this model is {family}.",
            Fix("Use L2", spec={"penalty": "l2"}),
        )
    objective = objective_for(expansion.design, rows.labels, family, spec, case_weights(rows))
    if expansion.strengths is not None:
        # Balanced classes count a rare case many times. Its noise needs a penalty to match.
        counts = rows.class_counts
        strength = float((counts.mean() / counts).mean()) if spec.balanced else 1.0
        objective = objective.with_penalty(Penalty(strength, factors=expansion.strengths))
    return Problem(expansion, roles, spec, objective)


def objective_for(
    design: Design | Floats,
    labels: Ints,
    family: Family,
    settings: PenaltySettings,
    weights: Floats | None = None,
) -> Objective:
    """The objective of terms that are already prepared. Labels run from 0, and each one occurs."""
    counts = np.bincount(labels, weights)
    if settings.balanced:
        weights = (counts.mean() / counts)[labels] * (1.0 if weights is None else weights)
    likelihood = family.likelihood(len(counts), penalized=settings.elastic_net.strength > 0)
    objective = Objective(design, labels, likelihood, settings.elastic_net, weights)
    return with_firth_prior(objective) if settings.penalty == "firth" else objective
