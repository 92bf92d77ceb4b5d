"""Fit each column by itself, then add promising pairs and drop the idle ones, round by round."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from logreg_core.maths.arrays import Floats, Ints
from logreg_core.maths.objective import Likelihood, Objective, Penalty
from logreg_core.maths.objective.design import Single
from logreg_core.maths.solver.quasi_newton import QuasiNewton
from logreg_core.maths.solver.strategy import first_point
from logreg_core.model.automatic.evidence import Parabola, tuned, worth_keeping
from logreg_core.model.automatic.groups import Group, Values
from logreg_core.model.automatic.pairs import PairScreen
from logreg_core.model.automatic.priors import EXPECTED, Offer, expected_variances
from logreg_core.model.terms import Factor
from logreg_core.progress import Progress

PAIRS_A_ROUND = 12
# In log odds, for a new pair whose variances have been tuned only once.
BENEFIT_OF_DOUBT = 2
MOST_ROUNDS = 6
# A model with this share of the terms that it may have is full.
FULL = 0.95
# A new pair has to show its worth with this many terms.
TERMS_ON_TRIAL = 24
# A term is left out if the rows could decide less than this share of its weight.
LEAST_FREEDOM = 0.1
# So is one whose variance, in squared log-odds, is too small to matter however many rows there are.
LEAST_VARIANCE = 5e-5
# The share by which losing terms may raise the objective, and one Newton step still do.
SETBACK = 0.01
# A gap to the optimum, as a share of the objective, that one more Newton step closes.
NEAR = 1e-4


@dataclass(frozen=True)
class Cases:
    """The rows to search on. Their weights add up to the information that they hold."""

    features: pd.DataFrame
    labels: Ints
    weights: Floats
    likelihood: Likelihood


class Search:
    """`terms`, `weights`, `prior` and `intercepts` are the model so far."""

    def __init__(self, cases: Cases, offers: Sequence[Offer], most_terms: int) -> None:
        self.cases, self.offers, self.most_terms = cases, offers, most_terms
        self.values = Values(cases.features)
        vectors = cases.likelihood.columns
        self.groups = [Group.of((k,), offers, vectors, EXPECTED) for k in range(len(offers))]
        # The variance of each kind of part in this table.
        self.typical = EXPECTED
        self._value = 0.0  # of the objective, after the latest step
        self._on_trial = 0  # how many of the last groups have yet to be judged
        counts = np.bincount(cases.labels, cases.weights, cases.likelihood.classes)
        shares = np.maximum(counts / counts.sum(), 1e-12)
        self.intercepts = cases.likelihood.intercepts_for(shares)
        # What all rows together tell about a weight whose term has a mean square of one.
        self.information = float(counts @ (1 - shares)) / max(vectors, 2)

    @property
    def terms(self) -> list[tuple[Factor, ...]]:
        return [term for group in self.groups for term in group.chosen_terms]

    @property
    def prior(self) -> Floats:
        """The prior variance of each chosen term's weights."""
        return np.concatenate([group.prior[group.chosen] for group in self.groups])

    @property
    def weights(self) -> Floats:
        return np.concatenate([group.weights[group.chosen] for group in self.groups])

    def run(self, progress: Progress) -> None:
        self._improve()
        objective, params = self._improve()
        screen = PairScreen(self.offers, self.values, self.groups)
        vectors = self.cases.likelihood.columns
        for done in range(MOST_ROUNDS):
            progress((done + 1) / (MOST_ROUNDS + 1))
            tried = screen.most_promising(objective, params, PAIRS_A_ROUND)
            if not tried:
                break
            expected = expected_variances(self.typical)
            self.groups += [
                Group.of(pair, self.offers, vectors, np.maximum(expected, variance))
                for pair, variance in tried.items()
            ]
            for doubt in (BENEFIT_OF_DOUBT, 0):
                self._on_trial = sum(group.columns in tried for group in self.groups)
                if self._on_trial:
                    self._improve(screen, doubt)
            self._on_trial = 0
            if not any(group.columns in tried for group in self.groups):
                break
            objective, params = self._improve()
            if objective.terms >= FULL * self.most_terms:
                break  # more pairs would push out terms that are needed
        self._choose_terms()

    def _improve(
        self, judge: PairScreen | None = None, doubt: float = 0
    ) -> tuple[Objective, Floats]:
        """Better variances, then better weights. With a judge, idle pairs are dropped between."""
        self._choose_terms()
        cases, params = self.cases, np.concatenate([self.weights, self.intercepts], axis=None)
        design = Single(self.values.of(self.terms).T)
        objective = Objective(design, cases.labels, cases.likelihood, self._ridge, cases.weights)
        # A parabola misleads unless it is near the optimum, as at first or after losing a term.
        if objective.value(params) > (1 + SETBACK) * self._value:
            params = _near_optimum(objective, params)
        parabola = Parabola.near(objective, params)
        self._tune(parabola)
        before = objective.with_penalty(self._ridge).value(params)
        if judge is not None:
            kept = self._drop_idle_pairs(parabola, judge, doubt)
            params, before = params[objective.positions(kept)], (1 + SETBACK) * before
            objective, parabola = objective.keep(kept), parabola.keep(kept)
        objective, peak = objective.with_penalty(self._ridge), parabola.peak(self.prior)
        # One Newton step usually comes close enough. Where it overshoots, the solver takes over.
        self._value = objective.value(peak)
        if self._value <= before:
            params = peak
        else:
            params = _near_optimum(objective, params)
            self._value = objective.value(params)
        weights, self.intercepts = objective.unpack(params)
        for group, own in zip(self.groups, self._positions, strict=True):
            group.weights[:] = 0
            group.weights[group.chosen] = weights[own]
        return objective, params

    def _tune(self, parabola: Parabola) -> None:
        groups, terms = self.groups, self._positions
        kinds = np.concatenate([group.kinds for group in groups])
        parts = _places([len(group.kinds) for group in groups])
        profiles = np.zeros((len(kinds), sum(map(len, terms))))
        for group, own_parts, own_terms in zip(groups, parts, terms, strict=True):
            profiles[own_parts[:, None], own_terms] = group.profiles[:, group.chosen]
        variances = np.concatenate([group.variances for group in groups])
        variances, self.typical = tuned(parabola, variances, self.typical, profiles, kinds)
        for group, own in zip(groups, parts, strict=True):
            group.variances = variances[own]
        self.information = parabola.information

    def _choose_terms(self) -> None:
        """The terms that the rows can tell most about, and at least one of each group."""
        worths = [group.prior * group.mean_squares * self.information for group in self.groups]
        for worth in worths:
            worth[worth.argmax()] = np.inf
        least = max(LEAST_FREEDOM, LEAST_VARIANCE * self.information)
        # Pairs on trial, which come last, take no room from the others.
        held = len(worths) - self._on_trial
        beyond = np.sort(np.concatenate(worths[:held]))[::-1][self.most_terms :]
        crowded = beyond[np.isfinite(beyond)].max(initial=least)
        for place, (group, worth) in enumerate(zip(self.groups, worths, strict=True)):
            if place < held:
                group.chosen = np.flatnonzero(worth > crowded)
            else:
                best = np.argsort(-worth, kind="stable")[:TERMS_ON_TRIAL]
                group.chosen = np.sort(best[worth[best] > least])

    def _drop_idle_pairs(self, parabola: Parabola, screen: PairScreen, doubt: float) -> Ints:
        """Gives the former positions of the terms that are left."""
        singles, positions = len(self.offers), self._positions
        head_starts = np.array([screen.head_starts[pair.columns] for pair in self.groups[singles:]])
        posterior = parabola.posterior(self.prior)
        pairs = worth_keeping(posterior, positions[singles:], head_starts + doubt, screen.hurdles)
        kept = [*range(singles), *(singles + pair for pair in pairs)]
        self.groups = [self.groups[group] for group in kept]
        return np.concatenate([positions[group] for group in kept])

    @property
    def _ridge(self) -> Penalty:
        return Penalty(1.0, factors=1 / self.prior)

    @property
    def _positions(self) -> list[Ints]:
        """Of each group's chosen terms."""
        return _places([len(group.chosen) for group in self.groups])


def _near_optimum(objective: Objective, params: Floats) -> Floats:
    """The search needs no proof of the optimum, which single precision could not always give."""
    with np.errstate(all="ignore"):
        return QuasiNewton(objective).approach(first_point(objective, params), NEAR)[0].params


def _places(sizes: list[int]) -> list[Ints]:
    """Where pieces of these sizes lie, once they are joined."""
    return [np.arange(end - size, end) for size, end in zip(sizes, np.cumsum(sizes), strict=True)]
