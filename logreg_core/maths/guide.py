"""What the solver knows about curvature, and when knowing more is worth its cost."""

from collections import deque
from math import log

import numpy as np

from logreg_core.maths.arrays import Floats
from logreg_core.maths.bowls import BlockBowl, Bowl, DiagonalBowl, FullBowl, Inverse
from logreg_core.maths.objective import Objective, Point
from logreg_core.maths.steps import promised_slope

MEMORY = 10
ROWS_PER_PARAMETER = 20
ROWS_PER_PARAMETER_TO_CHECK = 4
# The part of the remaining gap that a step leaves when the Hessian is fresh.
FRESH_RATE = 0.02
# A row's curvature changes by at most the factor exp(d) when its score moves by d.
STALE_MOVE = 0.5
LARGEST_HESSIAN = 5000


class Guide:
    """Proposes steps: a bowl from sampled rows, corrected by L-BFGS from the last few steps.

    Costs are estimates in nanoseconds, from the shape alone, so that a fit is reproducible.
    """

    def __init__(self, objective: Objective) -> None:
        self.random: np.random.Generator | None = None
        self.bowl: Bowl | None = None
        self.full: FullBowl | None = None
        self.pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
        self.sample_rows = 0
        self.passes = 0
        self.objective = objective
        self.follow(objective)

    def follow(self, objective: Objective) -> None:
        """Turn to another penalty, or more rows, of the same model."""
        added = objective.ridge - self.objective.ridge
        if objective.penalty.l2:
            changes = [(step, change + added * step) for step, change, _ in self.pairs]
            self.pairs.clear()
            for step, change in changes:
                self._remember(step, change)
        self.objective = objective
        self.falls: list[float] = []
        columns, (reading, gram) = objective.likelihood.columns, objective.design.costs
        losses = 15 * max(columns, 2 * (objective.size - objective.weight_count > columns))
        self.pass_cost = 60_000 + objective.rows * (reading * (0.75 + columns / 4) + losses)
        self.row_cost = gram * columns * (columns + 1) / 2 + reading + losses
        # A sample must hold enough of each column's entries that are not zero.
        self.diagonal_rows = int(1000 * max(1.0, 0.25 * objective.terms / max(reading, 1.0)) ** 2)
        self._afford(passes=0.25)
        # The problem is so small that every step may as well be Newton's own.
        self.newton = self.cost(objective.rows) * self.pass_cost < 150_000

    def widen(self, objective: Objective, point: Point) -> None:
        """Turn from some rows to all, with a bowl measured on those at their optimum, `point`."""
        some = self.objective
        self.follow(objective)
        self._afford(passes=0.7)
        self.pairs.clear()
        self.passes = 0
        if self.bowl is self.full or self.sample_rows > 2 * ROWS_PER_PARAMETER * objective.size:
            self.objective = some
            self._build(point, full=True)
            self.objective = objective

    def _afford(self, passes: float) -> None:
        rows = int(passes * self.pass_cost / self.row_cost)
        self.sample_rows = max(self.sample_rows, ROWS_PER_PARAMETER * self.objective.size, rows)

    def cost(self, rows: int) -> float:
        """Of a full bowl from this many rows, in passes over the data."""
        size = self.objective.size
        if size > LARGEST_HESSIAN and self.objective.penalty.strength:
            return np.inf
        return (self._rounded(rows) * self.row_cost + size**3 / 60 + 5 * size**2) / self.pass_cost

    def propose(self, point: Point, gradient: Floats) -> tuple[Floats, float]:
        """A step, and the fall in J that its slope promises: twice the gap, near the optimum."""
        if self.bowl is None:
            self._build(point, full=self.newton or self.cost(self.sample_rows) < 0.5)
        assert self.bowl is not None
        objective, params = self.objective, point.params
        if self.pairs and not objective.penalty.l1:
            step = -self._corrected(self.bowl.inverse(objective), gradient)
        else:
            step = self.bowl.step(objective, params, gradient)
            if self.pairs:
                step = self._corrected_within_signs(self.bowl, params, gradient, step)
        return step, -promised_slope(objective, params, gradient, step)

    def learn(self, point: Point, step: Floats, change: Floats, fall: float, goal: float) -> None:
        """Take in a step that led to `point`, and the change in the gradient over it."""
        self._remember(step, change)
        self.falls.append(fall)
        self.passes += 1
        moved_far = point.value < 0.8 * self.built_value
        if moved_far:
            self.pairs.clear()
        if self.newton:
            if fall > 1e-5 * point.value or len(self.falls) > 1:
                self._build(point, full=True)
        elif self._too_slow(goal):
            if self.bowl is self.full and point.value > 0.97 * self.built_value:
                self.sample_rows *= 4  # the ground has hardly changed, so the sample was at fault
            self._build(point, full=True)
        elif self.bowl is self.full and len(self.falls) > 1 and self._outgrown():
            self._build(point, full=True)
        elif moved_far and (self.bowl is not self.full or self.cost(self.sample_rows) < 2):
            self._build(point, full=self.bowl is self.full)

    def confirms(self, point: Point, gradient: Floats, fall: float, goal: float) -> bool:
        """Whether the gap is really within `goal`; a diagonal or stale bowl can understate it."""
        objective, params = self.objective, point.params
        rows = self.sample_rows
        if isinstance(self.bowl, DiagonalBowl):
            bound = self.bowl.greatest_fall(objective, params, gradient)
            rows = ROWS_PER_PARAMETER_TO_CHECK * objective.size
            if bound <= goal:
                return True
            if self.full is None and self._steps_to(goal / bound) < self.cost(rows):
                return False
        if self.full is None or self.drift(point) > STALE_MOVE:
            if self.bowl is self.full:
                self._build(point, full=True)
            else:
                self._measure(point, rows)
        assert self.full is not None
        step = self.full.step(objective, params, gradient)
        checked = -promised_slope(objective, params, gradient, step)
        if checked > max(goal, 10 * fall) and self.bowl is not self.full:
            self._build(point, full=True)
        return checked <= goal

    def drift(self, point: Point) -> float:
        """The most that a row's products have moved since the full bowl was measured."""
        sample, params = self.measured
        return float(np.abs(sample.products(point.params - params)).max())

    def make_exact(self, point: Point) -> None:
        self.sample_rows = self.objective.rows
        self.pairs.clear()
        self._build(point, full=self.cost(self.sample_rows) < np.inf)

    def _build(self, point: Point, full: bool) -> None:
        if full:
            self._measure(point, self.objective.rows if self.newton else self.sample_rows)
            self.bowl = self.full
            self.pairs.clear()
            self.falls = []
        else:
            self.bowl = self._partial_bowl(point)
        self.built_value = point.value

    def _partial_bowl(self, point: Point) -> Bowl:
        objective = self.objective
        terms, columns = objective.terms, objective.likelihood.columns
        rows = max(self.diagonal_rows, ROWS_PER_PARAMETER * terms)
        blocks_cost = columns * self._rounded(rows) * terms**2 / 35 / self.pass_cost
        if columns > 2 and not objective.penalty.l1 and blocks_cost < 10:
            return BlockBowl(self._sample(point, rows), point.params)
        return DiagonalBowl(self._sample(point, self.diagonal_rows), point.params)

    def _measure(self, point: Point, rows: int) -> None:
        self.measured = self._sample(point, rows), point.params
        self.full = FullBowl(*self.measured)
        self.measured_rows = self._rounded(rows)

    def _outgrown(self) -> bool:
        """A long fit or path earns a larger sample."""
        self._afford(passes=self.passes / 4)
        return self._rounded(self.sample_rows) > 3 * self.measured_rows

    def _remember(self, step: Floats, change: Floats) -> None:
        if (bend := float(step.dot(change))) > 0:
            self.pairs.append((step, change, bend))

    def _rounded(self, rows: int) -> int:
        return rows if 1.5 * rows < self.objective.rows else self.objective.rows

    def _sample(self, point: Point, rows: int) -> Objective:
        """Rows drawn in proportion to their pull, which on average is how much they bend J."""
        objective = self.objective
        if self._rounded(rows) == objective.rows:
            return objective
        self.random = self.random or np.random.default_rng(0)
        pulls = np.abs(point.pulls).sum(axis=1)
        pulls += objective.shares * (
            0.05 * pulls.sum() + 1e-100
        )  # an ordinal row can bend unpulled
        ends = pulls.cumsum()
        spacing = ends[-1] / rows
        drawn = ends[:-1].searchsorted((np.arange(rows) + self.random.random(rows)) * spacing)
        firsts = np.flatnonzero(np.diff(drawn, prepend=-1))
        chosen, counts = drawn[firsts], np.diff(firsts, append=rows)
        shares = objective.shares[chosen] * counts * spacing / pulls[chosen]
        return objective.standing_for(chosen, shares)

    def _steps_to(self, part: float) -> float:
        """How many steps, at the recent pace, would leave this part of the gap."""
        recent = self.falls[-5:]
        if len(recent) < 2 or min(recent) <= 0:
            rate = FRESH_RATE
        else:
            rate = (recent[-1] / recent[0]) ** (1 / (len(recent) - 1))
        return log(part) / log(min(rate, 0.95)) if part > 0 else np.inf

    def _too_slow(self, goal: float) -> bool:
        cost = self.cost(self.sample_rows)
        # A pace is trusted only after steps that cost a fair part of the remedy.
        if len(self.falls) < max(2, cost / 2) or self.falls[-1] <= 0:
            return False
        part = min(goal / self.falls[-1], 0.5)
        return self._steps_to(part) - log(part) / log(FRESH_RATE) > cost + 1

    def _corrected(self, inverse: Inverse, gradient: Floats) -> Floats:
        """The two loops of L-BFGS, around the bowl's inverse."""
        amounts = []
        for step, change, bend in reversed(self.pairs):
            amounts.append(step.dot(gradient) / bend)
            gradient = gradient - amounts[-1] * change
        direction = inverse(gradient)
        if self.bowl is not self.full:
            _, change, bend = self.pairs[-1]
            direction *= bend / max(change.dot(inverse(change)), 1e-300)
        for step, change, bend in self.pairs:
            direction += (amounts.pop() - change.dot(direction) / bend) * step
        return direction

    def _corrected_within_signs(
        self, bowl: Bowl, params: Floats, gradient: Floats, step: Floats
    ) -> Floats:
        """While no weight leaves or changes sign, J is smooth and the correction applies."""
        lasso = self.objective.lasso
        signs = np.sign(params + step) * (lasso > 0)
        free = (signs != 0) | (lasso == 0)
        if (params * signs < 0).any() or params[~free].any():
            return step
        slopes = (gradient + lasso * signs) * free
        target = params - free * self._corrected(bowl.inverse(self.objective, free), slopes)
        corrected = np.where(target * signs < 0, 0.0, target) - params
        return corrected if slopes @ corrected < 0.1 * (slopes @ step) else step
