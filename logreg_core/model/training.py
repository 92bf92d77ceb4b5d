"""From a Problem to a fit: the optimum, or a watched run."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from logreg_core.data.rows import Rows
from logreg_core.maths.arrays import Floats, Ints
from logreg_core.maths.descent import Trace, descend
from logreg_core.maths.inference import Separation, find_separation, solve_firth
from logreg_core.maths.objective import Objective
from logreg_core.maths.solver import Solution, solve
from logreg_core.model.model import Model
from logreg_core.model.problem import Problem
from logreg_core.model.spec import OptimizerSettings, Spec
from logreg_core.progress import Progress, stage

# A run is shown at about this many steps, spaced evenly on a log scale.
FRAMES = 150
# Each frame is scored on every row, so a long table gets fewer.
MANY_ROWS, FEWER_FRAMES = 10_000, 45
# A run has converged when it ends this close to the optimum: absolutely, and as a share of it.
CLOSE_GAP, CLOSE_SHARE = 1e-3, 0.02
# A diverging run ends where its objective has grown this many times; the rest shows nothing new.
BLOWN_UP = 1e9


@dataclass(frozen=True, eq=False)
class Fit:
    """Parameters for a Problem: the optimum, or with a trace, the end of a watched run."""

    problem: Problem
    params: Floats
    value: float
    converged: bool
    aliased: tuple[int, ...] = ()
    separation: Separation | None = None
    trace: Trace | None = None
    # How far a watched run ended above the optimum.
    gap: float = 0.0

    @cached_property
    def model(self) -> Model:
        problem = self.problem
        weights, intercepts = problem.objective.unpack(self.params)
        return Model(
            family=problem.family,
            classes=problem.rows.classes,
            source="optimum" if self.trace is None else "watched run",
            converged=self.converged,
            rows_used=round(problem.rows.total) if problem.rows.grouped else len(problem.rows),
            roles=problem.roles,
            spec=problem.spec,
            features=problem.features,
            formats=problem.rows.formats,
            weights=tuple(map(tuple, weights.tolist())),
            intercepts=tuple(intercepts.tolist()),
            class_shares=tuple((problem.rows.class_counts / problem.rows.total).tolist()),
            term_means=tuple(problem.term_means.tolist()),
        )

    @cached_property
    def log_likelihood(self) -> float:
        return -self.problem.rows.total * self.mean_loss(self.problem.rows)

    def mean_loss(self, rows: Rows) -> float:
        return float(self.problem.loss_on(rows).mean_losses(self.params[None])[0])

    @property
    def steps_to_converge(self) -> int | None:
        """The first recorded step from which a watched run stays close to the optimum."""
        if self.trace is None or not self.converged:
            return None
        far = np.flatnonzero(~_is_close(self.trace.values, self.value - self.gap))
        return int(self.trace.steps[far[-1] + 1]) if len(far) else 0


def exact_solution(
    objective: Objective, spec: Spec, progress: Progress | None = None, start: Floats | None = None
) -> Solution:
    if spec.penalty == "firth":
        return solve_firth(objective, progress)
    return solve(objective, start, progress=progress)


def watched_trace(objective: Objective, spec: Spec, progress: Progress | None = None) -> Trace:
    shown = shown_steps(spec.steps, objective.rows)
    # The neighbors of each shown step let the inspector and the verdict see single updates.
    record = np.unique(np.clip([shown - 1, shown, shown + 1], 0, spec.steps))
    trace = descend(
        objective, spec.optimizer, spec.optimizer_settings, spec.steps, record, progress
    )
    blown_up = np.flatnonzero(trace.values > BLOWN_UP * trace.values[0])
    if trace.stop != "diverged" or not len(blown_up):
        return trace
    kept = slice(blown_up[0] + 1)
    return Trace(trace.steps[kept], trace.params[kept], trace.values[kept], trace.stop)


def shown_steps(steps: int, rows: int = 0) -> Ints:
    """Every early step and ever fewer later ones, as the picture changes ever more slowly."""
    frames = FEWER_FRAMES if rows > MANY_ROWS else FRAMES
    if steps <= frames:
        return np.arange(steps + 1)
    offset = (20 + steps**0.5 / 2) * frames / FRAMES
    ladder = np.geomspace(offset, steps + offset, frames) - offset
    return np.unique(np.concatenate([np.arange(frames // 15), ladder.round().astype(np.intp)]))


def fit_exactly(problem: Problem) -> Fit:
    objective = problem.objective
    with stage("Solving") as progress:
        solution = exact_solution(objective, problem.spec, progress, problem.expansion.start)
    separation = None if objective.has_optimum else find_separation(objective, solution)
    return Fit(
        problem,
        solution.params,
        solution.value,
        converged=solution.converged and separation is None,
        aliased=tuple(map(int, solution.aliased)),
        separation=separation,
    )


def watch(optimum: Fit, settings: OptimizerSettings) -> Fit:
    """Run an optimizer on the optimum's problem, and judge where it ends."""
    spec = optimum.problem.spec.but(**dict(settings))
    problem = replace(optimum.problem, spec=spec)
    with stage("Training") as progress:
        trace = watched_trace(problem.objective, spec, progress)
    value = float(trace.values[-1])
    gap = max(value - optimum.value, 0)
    close = bool(_is_close(trace.values, value - gap)[-1])
    converged = optimum.converged and trace.stop != "diverged" and close
    return Fit(problem, trace.params[-1], value, converged, (), optimum.separation, trace, gap)


def _is_close(values: Floats, lowest: float) -> np.typing.NDArray[np.bool_]:
    return values - lowest <= min(CLOSE_GAP, CLOSE_SHARE * lowest)
