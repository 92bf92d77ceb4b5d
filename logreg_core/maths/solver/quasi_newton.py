"""Newton's method for problems whose Hessian costs many passes over the data.

Steps come from a preconditioner, corrected by L-BFGS. It is the Hessian's diagonal at first, then
that with the columns' correlations, or a block for each class of a softmax, and the Hessian of a
sample of rows once that would save more passes than it costs.
"""

from math import log

import numpy as np

from logreg_core.maths.arrays import Floats, require_finite
from logreg_core.maths.objective.objective import Objective, Point
from logreg_core.maths.solver.blocks import Blocks
from logreg_core.maths.solver.correlations import ALL_TERMS, Correlations
from logreg_core.maths.solver.diagonal import Diagonal
from logreg_core.maths.solver.hessian import SHORT_MOVE, Hessian
from logreg_core.maths.solver.lbfgs import History
from logreg_core.maths.solver.line_search import directional_derivative, line_search
from logreg_core.maths.solver.newton import (
    MOST_STEPS,
    PATIENCE,
    SLIVER,
    Progress,
    is_separated,
    report,
)
from logreg_core.maths.solver.sampling import Sampler

Preconditioner = Diagonal | Hessian

ROWS_PER_PARAMETER = 20
ROWS_PER_PARAMETER_TO_CONFIRM = 4
# The part of the remaining gap that a step leaves when the Hessian is fresh.
FRESH_RATE = 0.02
# A Hessian confirms nothing once a row's score has moved this far.
STALE_MOVE = 0.5
# What a badly cut step brings in.
DAMPING = 0.1
# A Hessian that costs fewer passes than this is better than a sketch of the correlations.
CHEAP_HESSIAN = 6
# A sampled Hessian is trusted to estimate a gap this small. A smaller one takes a last step.
ESTIMATED = 1e-6


class QuasiNewton:
    """Keeps its curvature from one objective to the next, along a path or from few rows to all."""

    def __init__(self, objective: Objective, hessian_within: float = 0.5) -> None:
        """It begins with the Hessian, not the diagonal, if that costs under so many passes."""
        self.objective, self._hessian_within = objective, hessian_within
        self._preconditioner: Preconditioner | None = None
        self._hessian: Hessian | None = None  # the latest, whether or not it gives the steps
        self._correlations: Correlations | None = None
        self._history = History()
        self._sample_rows = 0
        # Under L1 alone, a softmax is flat along every shift that its classes share.
        self._damping = DAMPING if objective.penalty.l1 and objective.likelihood.redundant else 0.0
        self.follow(objective)

    def minimize(
        self, point: Point, tolerance: float, progress: Progress | None = None, confirm: bool = True
    ) -> tuple[Point, bool]:
        """Like `newton.minimize`, but it gives up where only the exact Hessian can decide."""
        objective, self._idle = self.objective, 0
        gradient = objective.gradient_at(point)
        require_finite(gradient)
        for _ in range(MOST_STEPS):
            if self._idle > PATIENCE or is_separated(objective, point):
                break
            step, decrement = self._step(point, gradient)
            goal = tolerance * point.value
            report(progress, decrement, goal)
            if decrement <= goal:
                confirmed = self._confirms(goal, point, gradient) if confirm else True
                if confirmed and tolerance < ESTIMATED:
                    point, _ = line_search(objective, point, step, -decrement)
                if confirmed:
                    return point, True
            point, length = line_search(objective, point, step, -decrement, extend=True)
            previous, gradient = gradient, objective.gradient_at(point)
            if length > SLIVER:
                self._history.add(length * step, gradient - previous)
                self._adapt(point, length, goal)
            else:
                self._idle += 1
                self._sample_rows = objective.rows
                self._measure(point, whole=self.sampler.allows_hessian)
        return point, False

    def approach(
        self, point: Point, tolerance: float, progress: Progress | None = None
    ) -> tuple[Point, bool]:
        """Come near the optimum, on the preconditioner's word alone."""
        return self.minimize(point, tolerance, progress, confirm=False)

    def follow(self, objective: Objective) -> None:
        """Turn to another penalty, or other rows, of the same model."""
        self._history.add_ridge(objective.ridge - self.objective.ridge)
        self.objective, self.sampler = objective, Sampler(objective)
        self._decrements: list[float] = []
        self._afford(passes=0.25)

    def widen(self, objective: Objective, point: Point | None) -> None:
        """Turn from some rows to all, with a Hessian measured on those at their optimum, if any."""
        some = self.sampler
        self.follow(objective)
        self._afford(passes=0.7)
        self._history.clear()
        ample = self._sample_rows > 2 * ROWS_PER_PARAMETER * objective.size
        if point is None:
            self._preconditioner = self._hessian = None
        elif ample or isinstance(self._preconditioner, Hessian):
            self._measure(point, whole=True, sampler=some)

    def _step(self, point: Point, gradient: Floats) -> tuple[Floats, float]:
        """A step, and its decrement."""
        objective, params = self.objective, point.params
        preconditioner = self._preconditioner or self._measure(
            point,
            whole=self.sampler.is_small
            or self.sampler.cost(self._sample_rows) < self._hessian_within,
        )
        if self._damping and isinstance(preconditioner, Hessian):
            slopes = objective.subgradient(params, gradient)
            preconditioner = preconditioner.damped(self._damping, slopes)
        if self._history and not objective.penalty.l1:
            rescale = isinstance(preconditioner, Diagonal)
            step = -self._history.solve(preconditioner.inverse(objective), gradient, rescale)
        else:
            step = preconditioner.step(objective, params, gradient)
            if self._history:
                step = self._corrected_within_orthant(preconditioner, params, gradient, step)
        self._decrements.append(-directional_derivative(objective, params, gradient, step))
        return step, self._decrements[-1]

    def _corrected_within_orthant(
        self, preconditioner: Preconditioner, params: Floats, gradient: Floats, step: Floats
    ) -> Floats:
        """While no weight leaves or changes sign, J is smooth and L-BFGS applies."""
        lasso = self.objective.lasso
        signs = np.sign(params + step) * (lasso > 0)
        free = (signs != 0) | (lasso == 0)
        if (params * signs < 0).any() or params[~free].any():
            return step
        slopes = (gradient + lasso * signs) * free
        inverse = preconditioner.inverse(self.objective, free)
        rescale = isinstance(preconditioner, Diagonal)
        target = params - free * self._history.solve(inverse, slopes, rescale)
        corrected = np.where(target * signs < 0, 0.0, target) - params
        return corrected if slopes @ corrected < 0.1 * (slopes @ step) else step

    def _adapt(self, point: Point, length: float, goal: float) -> None:
        """After `length` of a step, change the damping, and the preconditioner if that pays."""
        whole = isinstance(self._preconditioner, Hessian)
        if whole and length < 0.3 and self.objective.penalty.l1:
            self._damping = max(4 * self._damping, DAMPING)
        elif length >= 1:
            self._damping /= 1.5 * length**2
        # With more terms than rows, most directions curve by the penalty alone, wherever J is.
        wide = self.objective.terms > self.objective.rows
        if moved_far := point.value < 0.8 * self._measured_value and not wide:
            self._history.clear()
        if not whole and self._needs_correlations(length, goal):
            self._correlations = Correlations(self.sampler.draw(point, self.sampler.sketch_rows))
            self._decrements = []
            self._history.clear()
            self._measure(point, whole)
        elif whole and length < 0.2 and not self.objective.penalty.l1:
            self._measure(point, whole)
        elif self._too_slow(goal):
            if whole and point.value > 0.97 * self._measured_value:
                # The curvature has hardly changed, so the sample was at fault.
                self._sample_rows = min(4 * self._sample_rows, self.objective.rows)
            self._measure(point, whole=True)
        elif moved_far and (not whole or self.sampler.cost(self._sample_rows) < 2):
            self._measure(point, whole)

    def _confirms(self, goal: float, point: Point, gradient: Floats) -> bool:
        """A second opinion on the decrement, which a diagonal or stale Hessian can understate."""
        objective, params, sampler = self.objective, point.params, self.sampler
        rows = max(ROWS_PER_PARAMETER_TO_CONFIRM * objective.size, sampler.rows_for(passes=0.1))
        if isinstance(self._preconditioner, Diagonal):
            bound = self._preconditioner.decrement_bound(objective, params, gradient)
            if bound <= goal:
                return True
            if self._hessian is None and self._steps_to(goal / bound) < sampler.cost(rows):
                return False
        hessian = self._hessian
        stale = STALE_MOVE if objective.has_optimum else SHORT_MOVE
        if hessian is None or hessian.drift(params) > stale:
            hessian = self._hessian = Hessian(sampler.draw(point, rows), params)
        step = hessian.step(objective, params, gradient)
        decrement = -directional_derivative(objective, params, gradient, step)
        self._damping /= 10
        if decrement > goal:
            if decrement > 10 * self._decrements[-1]:
                self._measure(point, whole=True)
            return False
        move = hessian.sample.longest_move(step)
        if not objective.has_optimum and hessian.sample.rows < objective.rows:
            # A sampled row stands for many, which would shorten a step that it alone decides.
            move *= hessian.sample.shares.max() / objective.least_share
        if move < SHORT_MOVE and hessian.is_definite(objective):
            return True
        self._idle += 1
        return False

    def _measure(self, point: Point, whole: bool, sampler: Sampler | None = None) -> Preconditioner:
        """Take a new preconditioner: the whole Hessian of a sample, or its diagonal."""
        sampler, self._measured_value = sampler or self.sampler, point.value
        if not whole and self._suits_blocks:
            rows = max(sampler.diagonal_rows, ROWS_PER_PARAMETER * self.objective.terms)
            self._preconditioner = Blocks(sampler.draw(point, rows), point.params)
            return self._preconditioner
        if not whole:
            self._preconditioner = Diagonal(
                sampler.draw(point, sampler.diagonal_rows), point.params, self._correlations
            )
            return self._preconditioner
        sample = sampler.objective if sampler.is_small else sampler.draw(point, self._sample_rows)
        self._preconditioner = self._hessian = Hessian(sample, point.params)
        self._decrements = []
        self._history.clear()
        return self._preconditioner

    def _afford(self, passes: float) -> None:
        least = ROWS_PER_PARAMETER * self.objective.size
        self._sample_rows = max(self._sample_rows, least, self.sampler.rows_for(passes))

    @property
    def _suits_blocks(self) -> bool:
        """Blocks are dense, and hold all the correlations of a few terms."""
        objective = self.objective
        is_narrow = 0 < objective.terms <= min(ALL_TERMS, 2 * objective.design.width)
        return objective.likelihood.columns > 2 and is_narrow and not objective.penalty.l1

    def _needs_correlations(self, length: float, goal: float) -> bool:
        """Correlated columns show in a step that is cut short, or in a slow pace."""
        objective, cheap = self.objective, self.sampler.cost(self._sample_rows) < CHEAP_HESSIAN
        if self._correlations or self._suits_blocks or objective.penalty.l1 or cheap:
            return False
        if objective.terms > ALL_TERMS:
            return length < 0.1  # a sketch helps only if a few directions are far the strongest
        if len(self._decrements) < 3:
            return length < 0.6
        return self._decrements[-1] > goal and self._steps_to(goal / self._decrements[-1]) > 4

    def _too_slow(self, goal: float) -> bool:
        cost = self.sampler.cost(self._sample_rows)
        if len(self._decrements) > max(cost / 2, 50):
            return True  # whatever their pace, the steps have by now cost much of the remedy
        # A pace is trusted only after steps that cost a fair part of the remedy.
        if len(self._decrements) < max(2, cost / 2) or self._decrements[-1] <= 0:
            return False
        part = min(goal / self._decrements[-1], 0.5)
        return self._steps_to(part) - log(part) / log(FRESH_RATE) > cost + 1

    def _steps_to(self, part: float) -> float:
        """How many steps, at the recent pace, would leave this part of the gap."""
        recent, rate = self._decrements[-5:], FRESH_RATE
        if len(recent) > 1 and min(recent) > 0:
            rate = (recent[-1] / recent[0]) ** (1 / (len(recent) - 1))
        return log(part) / log(min(rate, 0.95)) if part > 0 else np.inf
