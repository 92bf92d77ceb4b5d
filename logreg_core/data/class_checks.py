"""Refusing a target whose classes no model can be fitted to, with the ways on."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from logreg_core.data.clues.words import is_whole
from logreg_core.data.dataset import Dataset, row_list
from logreg_core.data.questions import grouping_question
from logreg_core.data.remedies import skipping
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.data.target import cut_at_median, is_continuous
from logreg_core.notices import Fix, InputError, Notice, quoted

_TOO_MANY = "has too many values to be classes"


def check_not_counts(dataset: Dataset, roles: Roles) -> None:
    """A target that is about to be refused may be a count, and then gets that offer."""
    target = dataset.table[roles.target]
    if is_continuous(target) and (question := grouping_question(dataset, roles)):
        raise _refusal_with(question, _TOO_MANY, target)
    # Beside equal trials, which are left out as constant, doses of 1, 2, 3 pass for row numbers.
    if not roles.features and (question := grouping_question(dataset, roles)):
        raise InputError(f"No column is in use as a feature. {question.message}", *question.fixes)


def fault_in_classes(rows: Rows) -> str | None:
    if not len(rows):
        return "has no rows left"
    if len(rows.classes) == 1:
        return f"has only one class, {quoted(rows.classes)}, and a model needs at least two"
    if (lone := _lone_classes(rows)).any():
        names = [rows.classes[k] for k in np.flatnonzero(lone)]
        numbers = row_list(rows.features.index[lone[rows.labels]])
        return f"has only one row of {quoted(names)} ({numbers}), and each class needs at least two"
    return None


def check_classes(rows: Rows, dataset: Dataset, roles: Roles) -> None:
    if not (fault := fault_in_classes(rows)):
        return
    target = dataset.table[roles.target]
    lone = _lone_classes(rows)
    if question := grouping_question(dataset, roles):
        raise _refusal_with(question, _TOO_MANY if lone.sum() > 3 else fault, target)
    ways = []
    fixes: list[Fix] = []
    if lone.any() and (~lone).sum() > 1 and lone.sum() < 0.2 * len(rows):
        numbers = rows.features.index[lone[rows.labels]]
        ways.append(f"set {'those rows' if lone.sum() > 1 else 'it'} aside")
        fixes += skipping(dataset, numbers)
    for cut in () if rows.grouped else cut_at_median(target):
        ways.append("cut the target in two")
        fixes.append(cut)
    options = ["trials"] if lone.sum() > 3 and is_whole(target) else []
    if options:
        ways.append("say what it is counted out of")
    advice = ", or ".join(ways) or "choose another target, or bring rows of another class"
    message = f"The target {quoted([roles.target])} {fault}: {advice}."
    raise InputError(message, *fixes, options=options)


def _refusal_with(question: Notice, fault: str, target: pd.Series) -> InputError:
    asked = question.message[0].lower() + question.message[1:-1]
    cuts = cut_at_median(target)
    advice = asked + ", or else cut it in two" * bool(cuts)
    message = f"The target {quoted([str(target.name)])} {fault}: {advice}."
    return InputError(message, *question.fixes, *cuts)


def _lone_classes(rows: Rows) -> NDArray[np.bool_]:
    """A row that counts several cases is not a class of one."""
    sizes = np.bincount(rows.labels, minlength=len(rows.classes))
    return np.asarray((sizes == 1) & ((rows.class_counts < 2) | rows.sampled))
