"""Separation: a direction in which the loss falls forever, so that no finite estimate exists.

Along it no row's margin over a rival class shrinks, and some grow. A linear program looks for the
shortest such direction, on a few rows at first, adding the rows that its answer gets wrong.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from logreg_core.maths.arrays import Flags, Floats, Ints
from logreg_core.maths.objective.objective import NO_PENALTY, Objective
from logreg_core.maths.solver.extremes import leveling_factors
from logreg_core.maths.solver.presolve import (
    MANY_PARAMETERS,
    Reduction,
    Solution,
    separating_indicators,
)
from logreg_core.progress import pulse, stage

# Margins are scaled to be about one; less than this is the linear program's rounding.
TOLERANCE = 1e-6
# Quasi-complete separation may have several unrelated causes; this many are named.
CAUSES = 5
# With more parameters than this, each linear program takes seconds.
PRUNED_SIZE = 200


@dataclass(frozen=True)
class Separation:
    complete: bool  # every row is predicted perfectly, not only some
    terms: tuple[int, ...]  # design columns that are enough to produce it


def find_separation(objective: Objective, solution: Solution) -> Separation | None:
    """None if the unpenalized estimate is finite. `solution` is what `solve` gave."""
    if solution.converged and not objective.penalty.strength:
        return None  # the solver says so only of a finite optimum
    with stage("Looking for separation"):
        weighted = objective.take(np.flatnonzero(objective.shares))
        reduction = Reduction(weighted.with_penalty(NO_PENALTY))
        if not reduction.objective.terms or np.count_nonzero(objective.frequencies) < 2:
            return None
        margins = _Margins(reduction.objective, reduction.reduce(solution.params))
        complete, terms = margins.separating_terms()
    return Separation(complete, tuple(reduction.terms[terms].tolist())) if len(terms) else None


class _Margins:
    """Each row's margins, (n, r), as linear forms in the parameters of standardized columns."""

    def __init__(self, objective: Objective, fitted: Floats) -> None:
        self.objective, self.fitted = objective, fitted
        self.forms = objective.likelihood.margin_forms()
        self.members = [np.flatnonzero(objective.labels == k) for k in range(len(self.forms))]
        # A margin is real when it has another side: a class with rows that wants the opposite.
        wanted = {tuple(form) for k in np.unique(objective.labels) for form in self.forms[k]}
        real = [[form.any() and tuple(-form) in wanted for form in own] for own in self.forms]
        self.real: Flags = np.array(real)[objective.labels]
        # Only a margin's sign matters, so a row with an extreme cell can be scaled down.
        self.factors = leveling_factors(objective)[:, None]
        shares = self.factors**2 / np.sum(self.factors**2)
        self.means = objective.design.transposed_times(shares)[:, 0]
        squares = objective.design.squared().transposed_times(shares)[:, 0]
        self.scales = np.sqrt(squares - self.means**2)
        self.batch = 2 * objective.size + 50
        # The margins that the fit leaves smallest are the likeliest to decide the matter.
        margins = self._margins(objective.products(fitted), objective.unpack(fitted)[1])
        self.chosen = np.zeros_like(self.real)
        self._choose(np.abs(margins), self.real)
        self.fit_separates = bool((margins[self.real] > 0).all())

    def separating_terms(self) -> tuple[bool, Ints]:
        """Whether the separation is complete, and terms that produce it; none if there is none."""
        is_large = self.objective.size > MANY_PARAMETERS
        if is_large:
            # The linear programs would take minutes, so what the fit or a count shows must do.
            if self.fit_separates:
                return True, np.arange(self.objective.terms)
            if len(terms := separating_indicators(self.objective)):
                return False, terms
        if self.objective.size > PRUNED_SIZE and not self.fit_separates:
            complete, terms = self._among_largest_weights()
            if len(terms) or is_large:
                return complete, terms
        terms = self._completely_separating()
        return (True, terms) if len(terms) else (False, self._partly_separating())

    def _among_largest_weights(self) -> tuple[bool, Ints]:
        """Separation makes weights grow, and what a few terms separate, all of them do too."""
        objective = self.objective
        sizes = np.abs(objective.unpack(self.fitted)[0]).max(axis=1) * self.scales
        intercepts = objective.size - objective.weight_count
        count = (PRUNED_SIZE - intercepts) // objective.likelihood.columns
        if count < 1:
            return False, np.arange(0)
        suspects = np.sort(np.argsort(-sizes)[:count])
        fewer = _Margins(objective.keep(suspects), self.fitted[objective.positions(suspects)])
        complete, terms = fewer.separating_terms()
        return complete, suspects[terms]

    def _completely_separating(self) -> Ints:
        """Few terms that make every margin positive; none if no terms do."""
        direction = self._shortest(np.arange(self.objective.terms), self.real, strict=True)
        if direction is None:
            return np.arange(0)
        ranked = self._ranked_terms(direction)
        if self.objective.size > PRUNED_SIZE:
            return np.sort(ranked)

        def enough(count: int) -> bool:
            return self._shortest(ranked[:count], self.real, strict=True) is not None

        return np.sort(ranked[: bisect_left(range(len(ranked)), True, lo=1, key=enough)])

    def _partly_separating(self) -> Ints:
        """Terms that make some margins positive and none negative; none if no terms do."""
        terms, undecided = np.arange(0), self.real
        for _ in range(CAUSES):
            direction = self._shortest(np.arange(self.objective.terms), undecided, strict=False)
            if direction is None:
                break
            terms = np.union1d(terms, self._ranked_terms(direction))
            undecided = undecided & (self._margins_along(direction) < 100 * TOLERANCE)
            if not undecided.any():
                break
        return terms

    def _ranked_terms(self, direction: Floats) -> Ints:
        sizes = np.abs(self.objective.unpack(direction)[0]).max(axis=1)
        return np.argsort(-sizes)[: np.count_nonzero(sizes > 1e-9 * sizes.max())]

    def _shortest(self, terms: Ints, wanted: Flags, strict: bool) -> Floats | None:
        """The least L1 weights with every margin at least 1 (strict), or 0 with a mean of 1."""
        from scipy.optimize import linprog

        positions = self.objective.positions(terms)
        costs = np.tile(positions < self.objective.weight_count, 2).astype(float)
        least = float(strict)
        mean = self._mean_form(wanted)
        while True:
            pulse()
            forms = np.vstack([self._forms_of(self.chosen & wanted), mean])[:, positions]
            floors = np.append(np.full(len(forms) - 1, least), 1.0)
            # Each parameter is the difference of two that are not negative.
            answer = linprog(
                costs, np.hstack([-forms, forms]), -floors, options={"presolve": False}
            )
            if answer.x is None or not answer.success:
                return None
            direction = np.zeros(self.objective.size)
            direction[positions] = answer.x[: len(positions)] - answer.x[len(positions) :]
            margins = self._margins_along(direction)
            lost = wanted & ~self.chosen & (margins < least / 2 - TOLERANCE)
            if not lost.any():
                return direction
            self._choose(margins, lost)

    def _choose(self, margins: Floats, among: Flags) -> None:
        candidates = np.flatnonzero(among)
        lowest = np.argsort(margins.ravel()[candidates])[: self.batch]
        self.chosen.flat[candidates[lowest]] = True

    def _margins(self, products: Floats, intercepts: Floats) -> Floats:
        columns = products.shape[1]
        margins = np.empty(self.real.shape)
        for forms, rows in zip(self.forms, self.members, strict=True):
            margins[rows] = products[rows] @ forms[:, :columns].T + forms[:, columns:] @ intercepts
        return margins * self.factors

    def _margins_along(self, direction: Floats) -> Floats:
        weights, intercepts = self.objective.unpack(direction)
        weights = weights / self.scales[:, None]
        return self._margins(
            self.objective.design.times(weights) - self.means @ weights, intercepts
        )

    def _forms_of(self, wanted: Flags) -> Floats:
        rows, rivals = np.nonzero(wanted)
        columns = self.objective.likelihood.columns
        forms = self.forms[self.objective.labels[rows], rivals]
        terms = (self.objective.design.take(rows).dense() - self.means) / self.scales
        on_weights = terms[:, :, None] * forms[:, None, :columns]
        on_weights = on_weights.reshape(len(rows), self.objective.weight_count)
        leveled: Floats = np.hstack([on_weights, forms[:, columns:]]) * self.factors[rows]
        return leveled

    def _mean_form(self, wanted: Flags) -> Floats:
        columns = self.objective.likelihood.columns
        summed = np.empty((self.objective.rows, self.forms.shape[2]))
        for forms, rows in zip(self.forms, self.members, strict=True):
            summed[rows] = wanted[rows] @ forms * self.factors[rows]
        totals = summed.sum(axis=0)
        raw = self.objective.design.transposed_times(summed[:, :columns])
        on_weights = (raw - np.outer(self.means, totals[:columns])) / self.scales[:, None]
        return self.objective.pack(on_weights, totals[columns:]) / np.count_nonzero(wanted)
