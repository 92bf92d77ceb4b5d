from time import sleep

import numpy as np
import pytest

from logreg_core import progress
from logreg_core.maths.objective import Binary, Objective
from logreg_core.maths.solver import solve
from logreg_core.progress import pulse, report, reporting, stage, tracked
from logreg_core.threads import ROWS_FOR_THREADS, each_column


@pytest.fixture
def heard():
    reports = []
    with reporting(lambda *told: reports.append(told), pulse_seconds=-1):
        yield reports


def test_work_within_a_stage_only_repeats_it(heard):
    for _ in tracked("Folds", "ab"):
        with stage("Solving") as advance:
            advance(0.9)
        report("Scoring", 0.3)
    assert heard == [("Folds", 0)] * 4 + [("Folds", 0.5)] * 3


def test_a_stage_that_is_left_early_gives_up_its_name(heard):
    for _ in tracked("Folds", "ab"):
        break
    pulse()
    report("Scoring", 0.3)
    assert heard[-2:] == [progress.UNNAMED, ("Scoring", 0.3)]


def test_a_solver_that_is_given_no_progress_can_still_be_canceled():
    heard = []

    def cancel(doing, fraction):
        heard.append(doing)
        if len(heard) > 2:
            raise KeyboardInterrupt

    rng = np.random.default_rng(0)
    objective = Objective(rng.normal(size=(50, 2)), rng.integers(2, size=50), Binary())
    with reporting(cancel, -1), stage("Testing"), pytest.raises(KeyboardInterrupt):
        solve(objective)


@pytest.mark.parametrize("rows", [1, ROWS_FOR_THREADS])
def test_work_on_each_column_keeps_its_order_and_can_be_canceled(heard, rows):
    report("Reading", 0.0)
    assert each_column(str, range(5), rows) == [*"01234"]
    assert len(heard) == 6

    def cancel(doing, fraction):
        if begun:
            raise KeyboardInterrupt

    def work(column):
        begun.append(column)
        sleep(0.005)

    begun = []
    with reporting(cancel, pulse_seconds=-1), stage("Reading"), pytest.raises(KeyboardInterrupt):
        each_column(work, range(1000), rows)
    assert 0 < len(begun) < 1000
