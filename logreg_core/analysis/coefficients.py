"""A fit's coefficients in the data's own units, with standard errors wherever they are valid."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import ndtr

from logreg_core.analysis.scores import Z
from logreg_core.maths.arrays import Flags, Floats, Ints, chunks
from logreg_core.maths.inference import Profile, covariance, sandwich_covariance
from logreg_core.maths.objective import Cholesky, Objective
from logreg_core.model.training import Fit
from logreg_core.notices import InputError, counted, quoted
from logreg_core.progress import stage, tracked

FEW_GROUPS = 30
# A penalized fit may be far wider than its Hessian can be inverted while someone waits.
MOST_BANDED = 3000


@dataclass(frozen=True, eq=False)
class Coefficients:
    """Each reported number is a linear function, or contrast, of the fitted parameters."""

    fit: Fit

    @cached_property
    def kept(self) -> Ints:
        """The terms that are not aliased."""
        return np.delete(np.arange(len(self.fit.model.weights)), list(self.fit.aliased))

    @cached_property
    def objective(self) -> Objective:
        return self.fit.problem.objective.keep(self.kept)

    @cached_property
    def params(self) -> Floats:
        return self.fit.params[self.fit.problem.objective.positions(self.kept)]

    @cached_property
    def is_robust(self) -> bool:
        """Whether sampling weights or groups rule out the likelihood as a measure of evidence."""
        rows = self.fit.problem.rows
        return rows.sampled or rows.groups is not None

    @property
    def is_firth(self) -> bool:
        return self.fit.problem.spec.penalty == "firth"

    @cached_property
    def units(self) -> int:
        """How many independent rows or groups a sandwich covariance rests on."""
        clusters = self._clusters
        return len(self.fit.problem.rows) if clusters is None else len(np.unique(clusters))

    @cached_property
    def has_bands(self) -> bool:
        """Whether the curvature at the fit says how sure it is, counting L2 as a prior."""
        fit = self.fit
        # Firth's fit to separable rows leaves no residuals for a sandwich to measure.
        lacks_sandwich = self.is_robust and (self.is_firth or self.units < 2)
        penalty = fit.problem.objective.penalty
        return (
            fit.trace is None
            and fit.converged
            and not (penalty.l1 or fit.problem.spec.balanced or lacks_sandwich)
            and (not penalty.strength or len(fit.params) <= MOST_BANDED)
        )

    @cached_property
    def has_errors(self) -> bool:
        """Only an exact, converged and unpenalized fit of observed values supports inference."""
        problem = self.fit.problem
        return (
            self.has_bands
            and not problem.objective.penalty.strength
            and not problem.rows.features.isna().to_numpy().any()
        )

    @cached_property
    @stage("Finding standard errors")
    def covariance(self) -> Floats:
        objective, params = self.objective, self.params
        if not self.is_robust:
            return covariance(objective, params)
        sandwich = sandwich_covariance(objective, params, self._clusters)
        if not objective.penalty.strength:
            return sandwich
        # The rows' information is replaced by their scatter; the prior's part stays.
        bread = covariance(objective, params)
        return sandwich + bread * (objective.ridge * objective.total) @ bread

    def errors(self, contrasts: Floats) -> Floats:
        """The standard error of each row of contrasts, times the parameters."""
        rows = contrasts.reshape(-1, len(self.params))
        variances = np.empty(len(rows))
        for some in chunks(len(rows), len(self.params), least=128):
            # Most contrasts are of a few parameters.
            used = np.flatnonzero(rows[some].any(axis=0))
            own, spread = rows[some, used], self.covariance[np.ix_(used, used)]
            variances[some] = np.sum(own @ spread * own, axis=1)
        return np.sqrt(np.maximum(variances, 0)).reshape(contrasts.shape[:-1])

    @cached_property
    def table(self) -> pd.DataFrame:
        """Columns role (intercept, term or cutpoint), class, term, estimate and std_err."""
        names, contrasts = self._contrasts
        table = pd.DataFrame(names, columns=["role", "class", "term"], dtype=object)
        table["estimate"] = contrasts @ self.params
        table["std_err"] = self.errors(contrasts) if self.has_errors else np.nan
        return table

    def wald_table(self, intervals: Floats | None = None) -> pd.DataFrame:
        """The table with z, p, and odds ratios with Wald's 95% intervals or the given ones."""
        table = with_ratios(self.table, intervals)
        table.loc[table["role"] != "term", ["odds_ratio", "or_low", "or_high"]] = np.nan
        return table

    @cached_property
    def profile(self) -> Profile:
        return Profile(self.objective, self.params, self.is_firth)

    @cached_property
    def profile_intervals(self) -> Floats:
        return self.profiled(self._contrasts[1])

    def profiled(self, contrasts: Floats) -> Floats:
        """The 95% profile-likelihood interval of each contrast."""
        if self.is_robust:
            raise InputError("Profile intervals are not valid with sampling weights or groups.")
        intervals = np.full((len(contrasts), 2), np.nan)
        for k in tracked("Profiling", np.flatnonzero(np.isfinite(contrasts).all(axis=1))):
            intervals[k] = self.profile.interval(contrasts[k])
        return intervals

    def contrasts_for(self, changes: Floats) -> Floats:
        """From (c, terms) changes in the fitted terms, (vectors, c, size) changes in each score."""
        vectors = self.objective.likelihood.columns
        contrasts = np.zeros((vectors, len(changes), len(self.params)))
        for vector in range(vectors):
            own = slice(vector, self.objective.weight_count, vectors)
            contrasts[vector, :, own] = changes[:, self.kept]
        return contrasts

    def can_tell(self, changes: Floats) -> Flags:
        """Whether the rows settle each change, as they do not for a pair of levels that none has.

        A column that repeats others counts as left out, as in R.
        """
        aliased, terms = list(self.fit.aliased), self.fit.problem.features.terms
        unsettled = changes[:, aliased]
        if joint := [k for k, term in enumerate(aliased) if len(terms[term].columns) > 1]:
            objective = self.fit.problem.objective
            moments = objective.with_design(objective.design.centered()[0]).moments()
            spread = moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:])
            among, with_aliased = spread[self.kept][:, self.kept], spread[self.kept][:, aliased]
            unsettled[:, joint] -= changes[:, self.kept] @ Cholesky(among).solve(
                with_aliased[:, joint]
            )
        largest = np.abs(changes).max(axis=1, keepdims=True, initial=0)
        return np.asarray((np.abs(unsettled) <= 1e-6 * largest).all(axis=1))

    @property
    def basis(self) -> str:
        """What the coefficients multiply, and the kind of their errors if it is not the usual."""
        units = self.fit.model.features.units
        return f"{units} {self.errors_note}".strip() if self.has_errors else units

    @property
    def errors_note(self) -> str:
        roles = self.fit.problem.roles
        if roles.group:
            few = " With so few, they tend to be too small." * (self.units < FEW_GROUPS)
            groups = f"{counted(self.units, 'group')} of {quoted([roles.group])}"
            return f"Standard errors are cluster-robust, over {groups}.{few}"
        return "Standard errors are sandwich ones, for sampling weights." * self.is_robust

    @property
    def _clusters(self) -> Ints | None:
        rows = self.fit.problem.rows
        if rows.groups is None and rows.grouped:
            return rows.features.index.to_numpy()
        return rows.groups

    @cached_property
    def _contrasts(self) -> tuple[list[tuple[str, str | None, str]], Floats]:
        model, size = self.fit.model, len(self.params)
        by_term, shift = model.features.reported(np.eye(len(model.weights))[:, self.kept])
        # An aliased term is still reported if a product that was kept is written with it.
        shown = np.flatnonzero(by_term.any(axis=1))
        weight_at, intercept_at = (
            part.astype(np.intp) for part in self.objective.unpack(np.arange(size, dtype=float))
        )
        names: list[tuple[str, str | None, str]] = []
        contrasts = np.zeros((len(shown) * weight_at.shape[1] + len(intercept_at), size))

        def add(name: tuple[str, str | None, str], at: Ints, by: Floats) -> None:
            contrasts[len(names), at] = by
            names.append(name)

        for vector, label in enumerate(model.vector_classes):
            if not model.family.ordered:
                at = np.append(weight_at[:, vector], intercept_at[vector])
                add(("intercept", label, "intercept"), at, np.append(shift, 1))
            for k in shown:
                add(("term", label, model.features.names[k]), weight_at[:, vector], by_term[k])
        if model.family.ordered:
            for cut, pair in zip(intercept_at, pairwise(model.classes), strict=True):
                at = np.append(weight_at, cut)
                add(("cutpoint", None, "|".join(pair)), at, np.append(-shift, 1))
        return names, contrasts


def wald_limits(estimates: Floats, errors: Floats) -> Floats:
    return np.column_stack([estimates - Z * errors, estimates + Z * errors])


def with_ratios(table: pd.DataFrame, intervals: Floats | None = None) -> pd.DataFrame:
    """Adds to `estimate` and `std_err` their z and p, 95% limits, and odds ratios."""
    estimate, error = table["estimate"].to_numpy(), table["std_err"].to_numpy()
    low, high = (wald_limits(estimate, error) if intervals is None else intervals).T
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        z = estimate / error
        ratios = {"odds_ratio": np.exp(estimate), "or_low": np.exp(low), "or_high": np.exp(high)}
    return table.assign(z=z, p=2 * ndtr(-np.abs(z)), low=low, high=high, **ratios)
