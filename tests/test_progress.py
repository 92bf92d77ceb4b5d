import numpy as np
import pytest

from logreg_core import progress
from logreg_core.maths.objective import Binary, Objective
from logreg_core.maths.solver import solve
from logreg_core.progress import pulse, report, reporting, stage, tracked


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
