"""Each training row, predicted by a model that was fitted without it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from logreg_core.analysis.predictions import Predictions, count_text
from logreg_core.data.rows import Rows
from logreg_core.data.splits import folds
from logreg_core.maths.arrays import Floats
from logreg_core.model.problem import pose
from logreg_core.model.spec import Spec
from logreg_core.model.training import Fit, fit_exactly, watched_trace
from logreg_core.notices import Fix, InputError, Notice, quoted
from logreg_core.progress import tracked

FOLDS = 5
# With no test rows, the folds are drawn again until about this many cases have been predicted.
REPEATED_CASES, MOST_ROUNDS = 2000, 10
# What can be wrong with a fold's fit, by the kind of its notice.
FAULTS = {
    "separation": "the classes were separated, so the fit had no optimum",
    "not_converged": "the fit did not converge",
}
# From training and held-out rows: probabilities for the training rows' classes, and a fault if any.
Learner = Callable[[Rows, Rows], tuple[Floats, str | None]]


def rounds_for(rows: Rows, spec: Spec) -> int:
    """It does not depend on the model, so that models are compared on the same folds."""
    if spec.test_size or rows.times is not None:
        return 1
    cases = len(rows) if rows.sampled else max(len(rows), rows.total)
    return int(np.clip(REPEATED_CASES // cases, 1, MOST_ROUNDS))


def out_of_fold(rows: Rows, spec: Spec, learner: Learner) -> tuple[Predictions, tuple[Notice, ...]]:
    """On folds that follow from the rows and the split alone. Notices say what went wrong."""
    rounds = rounds_for(rows, spec)
    pairs = folds(rows, FOLDS, spec.seed, rounds)
    parts, faults, refusals = [], [], []
    for train, held in tracked("Cross-validating", pairs):
        known = train.class_counts > 0
        scorable = held.take(np.flatnonzero(known[held.labels] & (known.sum() > 1)))
        if len(scorable) < len(held):
            absent = (rows.classes[k] for k in np.flatnonzero(~known))
            refusals.append(f"a fold had no training row of {quoted(absent)}")
        if not len(held := scorable):
            continue
        try:
            found, fault = learner(train.among_present_classes(), held)
        except InputError as error:
            refusals.append(f"a fold could not be fitted ({str(error).rstrip('.')})")
            continue
        probabilities = np.zeros((len(held), len(known)))
        probabilities[:, known] = found
        faults.append(fault)
        if np.isfinite(found).all():
            parts.append((held, probabilities))
        else:
            refusals.append("a fold's fit gave no probabilities")
    if not parts:
        raise InputError(f"No row can be cross-validated: {refusals[0]}.")
    predictions = Predictions.of("cross-validated", parts, rounds)
    notices = _unsound(faults, spec) + _unscored(rows, predictions, refusals)
    return predictions, tuple(notices)


def learner_like(fit: Fit) -> Learner:
    """Fits as this one was fitted, its preparation and any choice of terms included."""
    return partial(_refit, fit)


def _refit(fit: Fit, train: Rows, held: Rows) -> tuple[Floats, str | None]:
    fold = pose(train, fit.problem.roles, fit.problem.spec)
    if fit.trace is None:
        again = fit_exactly(fold)
        fault = "separation" if again.separation else None if again.converged else "not_converged"
    else:
        # A run that stops early is the model being judged. One that diverges has failed.
        trace = watched_trace(fold.objective, fold.spec)
        again = replace(fit, problem=fold, params=trace.params[-1])
        fault = "not_converged" if trace.stop == "diverged" else None
    return again.model.probabilities(held.features), fault


def _unsound(faults: list[str | None], spec: Spec) -> list[Notice]:
    penalize = Fix("Use L2", spec={"penalty": "l2", "strength": spec.strength or 1.0})
    return [
        Notice(
            kind,
            f"In {faults.count(kind)} of {len(faults)} folds {what}. Those predictions depend on "
            "where the fit stopped, and so do the cross-validated scores.",
            fixes=(penalize,) * (kind == "separation"),
        )
        for kind, what in FAULTS.items()
        if kind in faults
    ]


def _unscored(rows: Rows, predictions: Predictions, refusals: list[str]) -> list[Notice]:
    if rows.sampled:
        scored, total = len(predictions.labels) / predictions.sample.rounds, float(len(rows))
    else:
        scored, total = predictions.sample.total, rows.total
    if np.isclose(scored, total, 1e-9, 0):
        return []
    earliest = ["the earliest rows have none before them to train on"] * (rows.times is not None)
    causes = list(dict.fromkeys([*earliest, *refusals]))[:2]
    noun = "rows" if rows.sampled or rows.weights is None else "cases"
    message = (
        f"{count_text(total - scored)} of the {count_text(total)} training {noun} could not be "
        f"cross-validated: {', and '.join(causes)}."
    )
    return [Notice("not_scored", message)]
