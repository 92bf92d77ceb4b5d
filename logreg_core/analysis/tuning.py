"""Choosing λ and the degree by cross-validation on the training rows."""

from dataclasses import dataclass

import pandas as pd

from logreg_core.analysis.validation import Curve, coefficient_path, degree_curve, strength_curve
from logreg_core.cache import Cache
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.model.problem import Expansion, Problem, expand, penalize
from logreg_core.model.spec import OptimizerSettings, Spec, TermSettings
from logreg_core.model.terms.limits import size_at
from logreg_core.notices import InputError

HIGHEST_DEGREE = 10
# Past this many terms, one more degree takes longer than it is worth.
MAX_COMPARED_TERMS = 600


@dataclass(frozen=True)
class Tuning:
    """A curve is remembered without the setting that it varies, so taking its advice is free."""

    problem: Problem
    cache: Cache

    @property
    def penalized(self) -> Spec:
        """The problem's settings, or if they have no λ to tune, the same with an L2 penalty."""
        spec = self._spec
        if spec.elastic_net.strength:
            return spec
        return spec.but(penalty=spec.penalty if spec.has_strength else "l2", strength=1)

    @property
    def strength_curve(self) -> Curve:
        rows, roles = self._penalized_rows, self.problem.roles
        return self.cache(strength_curve, rows, roles, self._at_any_strength)

    @property
    def path(self) -> pd.DataFrame:
        roles, spec = self.problem.roles, self._at_any_strength
        expansion = self.cache(expand, self._penalized_rows, roles, TermSettings.of(spec))
        return self.cache(_path, expansion, roles, spec)

    @property
    def degree_curve(self) -> Curve:
        problem, spec = self.problem, self._spec.but(degree=1)
        return self.cache(degree_curve, problem.rows, problem.roles, spec, self._highest_degree())

    @property
    def _spec(self) -> Spec:
        if self.problem.spec.auto:
            raise InputError("The automatic model learns its own terms and strengths.")
        return self.problem.spec.without(OptimizerSettings)

    @property
    def _at_any_strength(self) -> Spec:
        return self.penalized.but(strength=1)

    @property
    def _penalized_rows(self) -> Rows:
        return self.problem.rows_under(self.penalized)

    def _highest_degree(self) -> int:
        """For as long as each degree adds terms and stays affordable."""
        problem, spec = self.problem, self._spec
        highest, terms = 0, 0
        for degree in range(1, HIGHEST_DEGREE + 1):
            more = size_at(problem.features, problem.rows, spec.but(degree=degree))
            if (
                more is None
                or more == terms
                or (more > MAX_COMPARED_TERMS and degree > spec.degree)
            ):
                break
            highest, terms = degree, more
        if highest < 2:
            raise InputError(
                "There is no higher degree to compare: it needs numeric columns, "
                f"and at most {MAX_COMPARED_TERMS} terms."
            )
        return highest


def _path(expansion: Expansion, roles: Roles, spec: Spec) -> pd.DataFrame:
    return coefficient_path(penalize(expansion, roles, spec))
