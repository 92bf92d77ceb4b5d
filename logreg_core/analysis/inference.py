"""Tests and checks of an exact, unpenalized fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import chdtrc, expit, xlogy

from logreg_core.analysis.coefficients import Coefficients
from logreg_core.analysis.diagnosis import diagnose_optimum
from logreg_core.maths.arrays import Ints, chunks
from logreg_core.maths.inference import (
    cooks_distances,
    covariance,
    proportional_odds_test,
    variance_inflation,
)
from logreg_core.model.reasons import Columns, group_name
from logreg_core.model.terms import FeatureMap
from logreg_core.model.training import Fit
from logreg_core.notices import Notice, counted, quoted
from logreg_core.progress import stage, tracked


class ChiSquare(NamedTuple):
    statistic: float
    df: int

    @property
    def p(self) -> float:
        return float(chdtrc(self.df, self.statistic)) if self.df else np.nan


@dataclass(frozen=True, eq=False)
class Inference:
    """What a statistics package says of its fit. Each part is computed when first asked for."""

    coefficients: Coefficients
    rows_in_table: int

    @property
    def fit(self) -> Fit:
        return self.coefficients.fit

    @cached_property
    def rows_used(self) -> int:
        """Rows of the file: one of grouped counts is fitted as two."""
        return self.fit.problem.rows.features.index.nunique()

    @property
    def note(self) -> str:
        """Which fit this is, and which rows it lacks."""
        rows, roles = self.fit.problem.rows, self.fit.problem.roles
        method = "Firth's method" if self.coefficients.is_firth else "an exact, unpenalized fit"
        family = self.fit.problem.family
        left_out = self.rows_in_table - self.rows_used
        note = (
            f"{family.capitalize()} model of {quoted([roles.target])}: "
            f"{family.outcome(rows.classes)}. "
            f"From {method} on all {counted(self.rows_used, 'complete row')}"
            f"{f'; {left_out:,} left out' * bool(left_out)}."
        )
        if family.many_scores:
            note += f" Odds are against {quoted(rows.classes[:1])}."
        if rows.sampled:
            note += f" They have the sampling weights {quoted([str(roles.weights)])}."
        elif rows.weights is not None:
            note += f" They count as {counted(rows.total, 'case')}."
        return f"{note} {self.coefficients.errors_note * self.coefficients.has_errors}".strip()

    @property
    def notices(self) -> list[Notice]:
        """What was left out, and why there are no standard errors if there are none."""
        coefficients, found = self.coefficients, diagnose_optimum(self.fit)
        if self.fit.converged and not coefficients.has_errors:
            message = (
                "Firth's method has no valid standard errors with sampling weights or groups."
                if coefficients.is_firth
                else "Standard errors need at least two groups among the complete rows."
            )
            found.append(Notice("no_errors", message))
        return found

    @property
    def test_name(self) -> str:
        return "Wald" if self.coefficients.is_robust else "Likelihood-ratio"

    @cached_property
    def hypotheses(self) -> dict[str, list[int]]:
        """The terms that each test leaves out. A column goes together with its interactions."""
        features = self.fit.problem.features
        found = {"(whole model)": list(range(len(features.terms)))}
        for name in features.terms_of:
            found[name] = terms_with(features, (name,))
            found[f"{name}: non-linear part"] = bending_terms(features, name)
        joint = (columns for columns in features.groups if len(columns) > 1)
        found |= {group_name(columns): terms_with(features, columns) for columns in joint}
        return {name: terms for name, terms in found.items() if len(self._among_kept(terms))}

    @cached_property
    def tests(self) -> pd.DataFrame:
        hypotheses = tracked("Testing each column", self.hypotheses.items())
        return _test_table({name: self.test(terms) for name, terms in hypotheses}, "without")

    def test(self, terms: Sequence[int]) -> ChiSquare:
        """That these terms have no weight: by the likelihood ratio, wherever that is valid."""
        coefficients, own = self.coefficients, self._among_kept(terms)
        if coefficients.is_robust or not len(own):
            return self.wald_test(terms)
        freedom = len(own) * coefficients.objective.likelihood.columns
        return ChiSquare(coefficients.profile.likelihood_ratio(own), freedom)

    def wald_test(self, terms: Sequence[int], vector: int | None = None) -> ChiSquare:
        """In one weight vector, or in all. NaN where the groups are too few to tell."""
        coefficients = self.coefficients
        vectors = np.arange(coefficients.objective.likelihood.columns)
        chosen = vectors if vector is None else vector
        at = (self._among_kept(terms)[:, None] * len(vectors) + chosen).ravel()
        block = coefficients.covariance[np.ix_(at, at)]
        errors = np.sqrt(block.diagonal())
        correlations, z = block / np.outer(errors, errors), coefficients.params[at] / errors
        too_few = coefficients.is_robust and len(at) >= coefficients.units
        if too_few or not len(at) or np.linalg.matrix_rank(correlations, 1e-12) < len(at):
            return ChiSquare(np.nan, len(at))
        return ChiSquare(float(z @ np.linalg.solve(correlations, z)), len(at))

    @property
    def statistics(self) -> dict[str, float]:
        return fit_statistics(self.coefficients)

    @cached_property
    @stage("Measuring the overlap of columns")
    def inflation(self) -> pd.DataFrame:
        """The (generalized) VIF of each group of terms, and its share for one of them."""
        coefficients = self.coefficients
        groups = {
            group_name(columns): own
            for columns, terms in self.fit.problem.features.groups.items()
            if len(own := self._among_kept(terms))
        }
        sizes = np.array([len(own) for own in groups.values()])
        factors = variance_inflation(coefficients.objective, coefficients.params, groups.values())
        return pd.DataFrame(
            {"VIF": factors, "terms": sizes, "VIF per term": factors ** (1 / sizes)},
            pd.Index(list(groups), name="column"),
        )

    @cached_property
    def influence(self) -> pd.Series:
        """The ten largest Cook's distances, by the row numbers of the file."""
        coefficients, rows = self.coefficients, self.fit.problem.rows
        if rows.grouped:
            distances = _grouped_distances(coefficients)
        else:
            found = cooks_distances(coefficients.objective, coefficients.params)
            distances = pd.Series(found, rows.features.index)
        return distances.rename("Cook's distance").nlargest(10)

    @cached_property
    @stage("Checking proportional odds")
    def proportional_odds(self) -> pd.DataFrame | None:
        """Whether one slope serves every cut point, overall and term by term."""
        coefficients, model = self.coefficients, self.fit.model
        if coefficients.is_robust:
            return None
        found = proportional_odds_test(coefficients.objective, coefficients.params)
        if found is None:
            return None
        overall, freedom, by_term = found
        tests = {"(all terms)": ChiSquare(overall, freedom)}
        for k, statistic in zip(coefficients.kept, by_term, strict=True):
            tests[model.features.names[k]] = ChiSquare(max(statistic, 0), len(model.classes) - 2)
        return _test_table(tests, "term")

    def _among_kept(self, terms: Sequence[int]) -> Ints:
        return np.flatnonzero(np.isin(self.coefficients.kept, terms))


def fit_statistics(coefficients: Coefficients) -> dict[str, float]:
    """Sampling weights and groups leave only the shares of the log-loss that is explained."""
    rows, fitted = coefficients.fit.problem.rows, coefficients.fit.log_likelihood
    null = float(xlogy(rows.class_counts, rows.class_counts / rows.total).sum())
    size = len(coefficients.params)
    likelihoods = {
        "Log-likelihood": fitted,
        "Null log-likelihood": null,
        "AIC": 2 * size - 2 * fitted,
        "BIC" if rows.weights is None else "BIC (n = cases)": size * np.log(rows.total)
        - 2 * fitted,
    }
    return ({} if coefficients.is_robust else likelihoods) | {
        "McFadden's R²": 1 - fitted / null,
        "Nagelkerke's R²": np.expm1(2 * (null - fitted) / rows.total)
        / np.expm1(2 * null / rows.total),
    }


def terms_with(features: FeatureMap, columns: Columns) -> list[int]:
    """Those in which all of these columns take part."""
    return sorted(set.intersection(*(set(features.terms_of[name]) for name in columns)))


def bending_terms(features: FeatureMap, name: str) -> list[int]:
    """Those without which the column is a straight line. A log and bins hold no line."""
    return [
        k
        for k in features.terms_of[name]
        for basis, function in features.terms[k].factors
        if basis.column.name == name
        and not basis.is_straight(function)
        and any(map(basis.is_straight, range(basis.width)))
    ]


def _grouped_distances(coefficients: Coefficients) -> pd.Series:
    """Cook's distances when a row's successes and failures are left out together, as in R."""
    objective, rows = coefficients.objective, coefficients.fit.problem.rows
    errors, spread = covariance(objective, coefficients.params), np.empty(len(rows))
    for some in chunks(len(rows), objective.size, least=256):
        terms = np.pad(objective.design.take(some).dense(), [(0, 0), (0, 1)], constant_values=1)
        spread[some] = np.sum(terms @ errors * terms, axis=1)
    chance = expit(objective.products(coefficients.params)[:, 0] + coefficients.params[-1])
    cases = objective.shares * objective.total
    parts = {"residual": cases * (rows.labels - chance) * np.sqrt(spread)}
    parts["leverage"] = cases * chance * (1 - chance) * spread
    summed = pd.DataFrame(parts, rows.features.index).groupby(level=0).sum()
    # The small excess keeps a row of leverage one from dividing by zero.
    return (summed["residual"] / (1 + 1e-9 - summed["leverage"])) ** 2 / objective.size


def _test_table(tests: dict[str, ChiSquare], heading: str) -> pd.DataFrame:
    found = [(*test, test.p) for test in tests.values()]
    return pd.DataFrame(found, pd.Index(list(tests), name=heading), ["chi-square", "df", "p"])
