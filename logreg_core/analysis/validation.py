"""Cross-validation of one setting on the training rows. Every fold fits its own preparation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from logreg_core.analysis.out_of_fold import FOLDS
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.data.splits import folds
from logreg_core.maths.arrays import Floats
from logreg_core.maths.solver import Solution, solve_path
from logreg_core.model.problem import Problem, pose
from logreg_core.model.spec import Spec
from logreg_core.model.training import exact_solution
from logreg_core.notices import Fix, InputError, Notice, counted
from logreg_core.progress import stage, tracked

SYMBOLS = {"strength": "λ =", "degree": "degree"}


@dataclass(frozen=True, eq=False)
class Curve:
    """Log-loss over one setting, from its simplest value on. Losses are (folds, values).

    It holds only the values at which every fold found an optimum. Notices tell of the others.
    """

    setting: str
    values: Floats
    training: Floats
    validation: Floats
    # Other settings that were in force, and that the model in use may not have.
    also: Mapping[str, object] = field(default_factory=dict)
    notices: tuple[Notice, ...] = ()

    @property
    def error(self) -> Floats:
        spread: Floats = self.validation.std(axis=0, ddof=1)
        return spread / float(np.sqrt(len(self.validation)))

    @property
    def best(self) -> float:
        return float(self.values[self.validation.mean(axis=0).argmin()])

    @property
    def simplest(self) -> float:
        """The simplest value within one standard error of the best."""
        mean = self.validation.mean(axis=0)
        best = mean.argmin()
        return float(self.values[np.argmax(mean <= mean[best] + self.error[best])])

    @property
    def fixes(self) -> tuple[Fix, ...]:
        simplest = self.fix(self.simplest, "Use the simplest within one standard error")
        return (self.fix(self.best, "Use the best"), *[simplest] * (self.simplest != self.best))

    def fix(self, value: float, words: str) -> Fix:
        """To the model that was cross-validated: the optimum, not a run that may stop short."""
        label = f"{words}: {SYMBOLS[self.setting]} {value:g}"
        return Fix(label, spec={**self.also, self.setting: value}, watched=False)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                self.setting: self.values,
                "training log-loss": self.training.mean(axis=0),
                "validation log-loss": self.validation.mean(axis=0),
                "standard error": self.error,
            }
        )


def strengths(rows: Rows) -> Floats:
    """1, 2 and 5 times the powers of ten, from where the weights vanish down to 0.001."""
    top = max(2, min(8, int(np.ceil(np.log10(rows.total)))))
    return np.array([float(f"{m}e{e}") for e in range(top, -4, -1) for m in (5, 2, 1)][2:])


@stage("Following the weights along λ")
def coefficient_path(problem: Problem) -> pd.DataFrame:
    """A row of weights for each of `strengths` that has an optimum, on all the training rows."""
    objective, values = problem.objective, strengths(problem.rows)
    path, count = solve_path(objective, values), objective.weight_count
    weights = [found.params[:count] for found in path]
    table = pd.DataFrame(
        weights, pd.Index(values, name="strength"), problem.parameter_names[:count]
    )
    return table.loc[[found.converged for found in path]]


def strength_curve(rows: Rows, roles: Roles, spec: Spec) -> Curve:
    values, (pairs, notices) = strengths(rows), _scorable_folds(rows, spec)
    losses = []
    for train, held in tracked("Cross-validating λ", pairs):
        fold = pose(train, roles, spec)
        losses.append(_losses(fold, held, solve_path(fold.objective, values)))
    sound = np.isfinite(losses).all(axis=(0, 1))
    if not sound.any():
        raise InputError("No λ can be compared: in some fold, the solver confirmed no optimum.")
    if not sound.all():
        left_out = ", ".join(f"{value:g}" for value in values[~sound])
        message = f"Not compared, as a fold's fit did not converge: λ = {left_out}."
        notices.append(Notice("not_compared", message))
    training, validation = np.swapaxes(losses, 0, 1)[:, :, sound]
    also = {"penalty": spec.penalty}
    return Curve("strength", values[sound], training, validation, also, tuple(notices))


def degree_curve(rows: Rows, roles: Roles, spec: Spec, highest: int) -> Curve:
    """Up to the first degree that has no optimum, as every higher one holds its terms."""
    pairs, notices = _scorable_folds(rows, spec)
    losses = []
    for degree in tracked("Cross-validating the degree", range(1, highest + 1)):
        own = [
            _losses(fold, held, [exact_solution(fold.objective, fold.spec)])[:, 0]
            for fold, held in _posed(pairs, roles, spec.but(degree=degree))
        ]
        if not np.isfinite(own).all():
            break
        losses.append(own)
    if len(losses) < highest:
        notices.append(_cut_short(spec, [float(np.mean(own, axis=0)[1]) for own in losses]))
    training, validation = np.transpose(losses)
    return Curve(
        "degree", np.arange(1.0, len(losses) + 1), training, validation, {}, tuple(notices)
    )


def _cut_short(spec: Spec, losses: Sequence[float]) -> Notice:
    """If the loss was still falling there, the best degree may be one that cannot be fitted."""
    unpenalized = spec.penalty != "firth" and not spec.elastic_net.strength
    fault = "has no optimum without a penalty" if unpenalized else "does not converge"
    cause = f"from degree {len(losses) + 1} on, some fold's fit {fault}"
    if losses and min(losses) < losses[-1]:
        return Notice("not_compared", f"Higher degrees are not compared: {cause}.")
    penalize = Fix("Add an L2 penalty", spec={"penalty": "l2", "strength": spec.strength or 1.0})
    raise InputError(f"The degrees cannot be compared: {cause}.", *[penalize] * unpenalized)


def _scorable_folds(rows: Rows, spec: Spec) -> tuple[list[tuple[Rows, Rows]], list[Notice]]:
    """Each fold, but for held-out rows of a class that it cannot learn, which are counted."""
    pairs = []
    for train, held in folds(rows, FOLDS, spec.seed):
        known = train.class_counts > 0
        held = held.take(np.flatnonzero(known[held.labels]))
        if known.sum() > 1 and len(held):
            train, labels = train.among_present_classes(), (known.cumsum() - 1)[held.labels]
            pairs.append((train, replace(held, labels=labels, classes=train.classes)))
    if len(pairs) < 2:
        raise InputError("There are too few training rows of each class to cross-validate.")
    if rows.sampled:
        missed = float(len(rows) - sum(len(held) for _, held in pairs))
    else:
        missed = rows.total - sum(held.total for _, held in pairs)
    if missed < 1e-9 * rows.total:
        return pairs, []
    cause = "their fold has no training row of their class"
    if rows.times is not None:
        cause = f"they are the earliest, or {cause}"
    noun = "row" if rows.sampled or rows.weights is None else "case"
    return pairs, [Notice("not_scored", f"Not scored: {counted(missed, noun)}, as {cause}.")]


def _posed(
    pairs: list[tuple[Rows, Rows]], roles: Roles, spec: Spec
) -> Iterator[tuple[Problem, Rows]]:
    return ((pose(train, roles, spec), held) for train, held in pairs)


def _losses(fold: Problem, held: Rows, solutions: Sequence[Solution]) -> Floats:
    """(2, solutions): on the training and the held-out rows; NaN where there is no optimum."""
    stack = np.array([found.params for found in solutions])
    losses = [fold.loss_on(rows).mean_losses(stack) for rows in (fold.rows, held)]
    return np.where([found.converged for found in solutions], losses, np.nan)
