"""A diagnosis with its remedies. Each is run before it is offered, on the training rows alone."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from logreg_core.analysis.diagnosis import UNCONFIRMED, diagnose_optimum, diagnose_run
from logreg_core.analysis.tuning import Tuning
from logreg_core.maths.descent import OPTIMIZERS
from logreg_core.model.problem import Problem, penalize, pose
from logreg_core.model.spec import OptimizerSettings, Spec, TermSettings
from logreg_core.model.training import Fit, fit_exactly, watch
from logreg_core.notices import Fix, InputError, Notice

# Work is counted in cells of the design that are read. A step's overhead is worth this many,
STEP_OVERHEAD = 40_000
# and a trial may take this much, or as much as the run itself: about a tenth of a second.
TRIAL_WORK = 250_000_000
NEWTON_STEPS = 100


def verdict(notice: Notice, run: Fit, tuning: Tuning) -> Notice:
    """A watched run's diagnosis, with fixes that each lead to a run that ends well."""
    problem = run.problem
    if notice.kind == "converged":
        return notice
    if notice.kind == "overfitting":
        return _with_best_strength(notice, problem, tuning)
    if notice.kind == "separation" or notice == UNCONFIRMED:
        return replace(notice, fixes=_carried_out(problem, _with_an_optimum(run)))
    return replace(notice, fixes=_better_run(problem, overshoots=notice.kind != "not_converged"))


def fit_notices(fit: Fit, optimum: Fit) -> list[Notice]:
    """What a reader of a model's numbers has to know about how it was fitted."""
    if fit.trace is None:
        return exact_fit_notices(fit)
    if fit.converged:
        return []
    fixes = [Fix("Use the exact optimum")] if optimum.converged else _exact_fixes(optimum)
    return [replace(diagnose_run(fit), fixes=tuple(replace(f, watched=False) for f in fixes))]


def exact_fit_notices(fit: Fit) -> list[Notice]:
    return [
        notice if notice.kind == "aliased" else replace(notice, fixes=tuple(_exact_fixes(fit)))
        for notice in diagnose_optimum(fit)
    ]


def _exact_fixes(fit: Fit) -> list[Fix]:
    return [fix for fix in _with_an_optimum(fit) if _optimum_after(fit.problem, fix).converged]


def _with_an_optimum(fit: Fit) -> list[Fix]:
    """Changes of penalty for a fit that has found no optimum."""
    problem, spec = fit.problem, fit.problem.spec
    if spec.auto:
        return []
    if not fit.separation:
        return [Fix("Use L2 with λ = 1", spec={"penalty": "l2", "strength": 1.0, "scale": True})]
    fixes = [Fix("Add an L2 penalty", spec={"penalty": "l2", "strength": spec.strength or 1.0})]
    if (
        problem.family.supports_firth
        and _work(problem, spec.but(optimizer="newton")) < 100 * TRIAL_WORK
    ):
        fixes.append(Fix("Use Firth's method", spec={"penalty": "firth"}))
    return fixes


def _with_best_strength(notice: Notice, problem: Problem, tuning: Tuning) -> Notice:
    if _work(problem, problem.spec.but(optimizer="newton")) > 10 * TRIAL_WORK:
        return notice
    try:
        curve = tuning.strength_curve
    except InputError:
        return notice
    if curve.best <= problem.spec.elastic_net.strength:
        more = "A larger λ does no better in cross-validation; more rows or fewer terms might."
        return replace(notice, message=f"{notice.message} {more}")
    best = curve.fix(curve.best, "Use the cross-validated best")
    return replace(notice, fixes=_carried_out(problem, [best]))


def _carried_out(problem: Problem, fixes: list[Fix]) -> tuple[Fix, ...]:
    """Each fix, by Newton's method if the present optimizer would not reach the new optimum."""
    found: list[Fix] = []
    newton = _newton(problem.spec).spec
    for fix in fixes:
        if (optimum := _optimum_after(problem, fix)).converged:
            both = replace(
                fix, label=f"{fix.label}, by Newton's method", spec={**fix.spec, **newton}
            )
            found += islice((f for f in (fix, both) if _ends_well(optimum, problem.spec, f)), 1)
    return tuple(found)


def _better_run(problem: Problem, overshoots: bool) -> tuple[Fix, ...]:
    """The first change of a few that makes the run end well."""
    spec = problem.spec
    if not spec.scale and not spec.auto:
        scale = Fix("Scale the features", spec={"scale": True})
        if _ends_well(_optimum_after(problem, scale), spec, scale):
            return (scale,)
    optimum = fit_exactly(problem)
    for fix in _optimizer_changes(problem, overshoots):
        if _ends_well(optimum, spec, fix):
            return (fix,)
    return ()


def _optimizer_changes(problem: Problem, overshoots: bool) -> Iterator[Fix]:
    """The smallest changes first, as they teach the most."""
    spec, optimizer = problem.spec, OPTIMIZERS[problem.spec.optimizer]
    if "learning_rate" in optimizer.settings:
        usual = (spec.optimizer == "gd" and problem.stable_rate) or optimizer.default_rate
        rates = [usual, usual / 4] if overshoots else [usual, 4 * usual]
        for rate in dict.fromkeys(map(_round_rate, rates)):
            if rate < spec.learning_rate if overshoots else rate > spec.learning_rate:
                yield Fix(f"Use learning rate {rate:g}", spec={"learning_rate": rate})
    more = max(5 * spec.steps, Spec().steps)
    if not overshoots and _work(problem, spec, more) <= TRIAL_WORK:
        yield Fix(f"Run {more:,} steps", spec={"steps": more})
    yield _newton(spec)


def _newton(spec: Spec) -> Fix:
    enough = {"steps": NEWTON_STEPS} if spec.steps < NEWTON_STEPS else {}
    return Fix("Use Newton's method", spec={"optimizer": "newton", **enough})


def _optimum_after(problem: Problem, fix: Fix) -> Fit:
    spec = problem.spec.but(**fix.spec)
    rows = problem.rows_under(spec)
    if rows is problem.rows and TermSettings.of(spec) == TermSettings.of(problem.spec):
        return fit_exactly(penalize(problem.expansion, problem.roles, spec))
    return fit_exactly(pose(rows, problem.roles, spec))


def _ends_well(optimum: Fit, before: Spec, fix: Fix) -> bool:
    """Whether the run after a fix gets there. One that is too long to try does not count."""
    problem, spec = optimum.problem, before.but(**fix.spec)
    if _work(problem, spec) > max(TRIAL_WORK, 2 * _work(problem, before)):
        return False
    run = watch(optimum, OptimizerSettings.of(spec))
    return diagnose_run(run).kind in ("converged", "separation")


def _work(problem: Problem, spec: Spec, steps: int | None = None) -> float:
    objective = problem.objective
    rows = min(spec.batch_size, objective.rows) if spec.optimizer == "sgd" else objective.rows
    step = STEP_OVERHEAD + rows * objective.size
    if spec.penalty == "firth":
        step *= 5  # its gradient needs every row's leverage
    if spec.optimizer == "newton":
        # It needs about ten steps, and products of matrices are some twenty times as efficient.
        return 10 * (step + (rows + objective.size) * objective.size**2 / 20)
    return (steps or spec.steps) * step


def _round_rate(rate: float) -> float:
    """The next rate down that is 1, 2 or 5 times a power of ten."""
    exponent = int(np.floor(np.log10(np.clip(rate, 1e-9, 1e3))))
    choices = [float(f"{m}e{exponent}") for m in (1, 2, 5)]
    return max([choices[0], *(choice for choice in choices if choice <= rate)])
