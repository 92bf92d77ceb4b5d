"""A wild cell does not decide a default fit, and changes nothing in any other."""

import io
import runpy
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import logreg_core
from logreg_core.analysis.comparison import Comparison
from logreg_core.analysis.contenders import Contender
from logreg_core.data.wild import wild_positions
from logreg_core.export.script import script_archive

RNG = np.random.default_rng(5)
A, B = RNG.normal(size=(2, 300))
Y = (2 * A + B + RNG.logistic(size=300) > 0) * 1
CLEAN = pd.DataFrame({"a": A, "b": B, "y": Y})
WEIGHTS = RNG.integers(1, 9, 300)


def with_cell(value, row=None):
    """In a row of the positive class, so a negative value lies on the wrong side."""
    table = CLEAN.copy()
    table.loc[Y.argmax() if row is None else row, "a"] = value
    return table


def kinds(study):
    return [notice.kind for notice in study.notices]


def probabilities(study, table=CLEAN):
    return study.model.probabilities(table)[:, 1]


@pytest.mark.parametrize("value", [1e8, -1e8, -750])
def test_the_default_fit_is_scikit_learns_with_the_cell_moved_in(value):
    table = with_cell(value)
    others = np.delete(A, Y.argmax())
    moved = pd.DataFrame({"a": table["a"].clip(others.min(), others.max()), "b": B})
    oracle = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)).fit(moved, Y)
    study = logreg_core.fit(table, "y", test_size=0)
    expected = oracle.predict_proba(CLEAN[["a", "b"]])[:, 1]
    assert probabilities(study) == pytest.approx(expected, abs=1e-5)
    assert kinds(study) == ["outlier", "pulled_in"]
    assert study.diagnosis.kind == "converged"
    assert study.dataset.table["a"].abs().max() == abs(value)


@pytest.mark.parametrize(
    "options",
    [
        {"degree": 3},
        {"shapes": {"a": "spline"}},
        {"auto": True},
        {"penalty": "l1"},
        {"weights": "w", "weight_kind": "counts"},
        {"weights": "w", "weight_kind": "sampling"},
        {"trials": "w"},
    ],
    ids=str,
)
def test_other_models_predict_as_on_the_clean_table(options):
    wild, clean = (
        logreg_core.fit(table.assign(w=WEIGHTS), "y", features=["a", "b"], test_size=0, **options)
        for table in (with_cell(-1e8), CLEAN)
    )
    assert "pulled_in" in kinds(wild)
    assert np.abs(probabilities(wild) - probabilities(clean)).mean() < 0.03


def test_with_no_penalty_the_cell_stays_as_it_is():
    table = with_cell(-750)
    oracle = sm.Logit(Y, sm.add_constant(table[["a", "b"]])).fit(disp=0)
    default = logreg_core.fit(table, "y", test_size=0)
    exact = default.for_inference()
    assert exact.fit.log_likelihood == pytest.approx(oracle.llf)
    assert "pulled_in" not in kinds(exact) + kinds(default.but(scale=False))

    contenders = [Contender(s.spec.penalty, s.roles, s.spec) for s in (default, exact)]
    rows = default.split_rows[0]
    table = Comparison.of(default.dataset, rows, default.spec, contenders, default.cache).table
    assert table.loc["none", "AIC"] == pytest.approx(oracle.aic)
    assert table.loc["l2", "AIC"] < 0.8 * oracle.aic


def test_a_wild_test_cell_changes_no_model_and_is_not_overfitting():
    clean = logreg_core.fit(CLEAN, "y")
    number = clean.test.features.index[clean.test.labels.argmax()]
    study = logreg_core.fit(with_cell(-1e8, clean.dataset.table.index.get_loc(number)), "y")
    assert study.model.weights == clean.model.weights
    assert study.test.features["a"].min() == -1e8
    assert study.diagnosis.kind == "converged"


def test_the_script_refits_the_same_model(tmp_path):
    study = logreg_core.fit(with_cell(-1e8), "y", test_size=0.1)
    assert "pulled_in" in kinds(study)
    zipfile.ZipFile(io.BytesIO(script_archive(study))).extractall(tmp_path)
    refitted = runpy.run_path(tmp_path / "refit.py")["probabilities"][:, 1]
    assert refitted == pytest.approx(probabilities(study, study.test.features), abs=1e-6)


@pytest.mark.parametrize("rows", [30, 350, 3000])
@pytest.mark.parametrize(
    ("draw", "most_alarms"),
    [
        (lambda rng, n: rng.normal(size=n), 0),
        (lambda rng, n: rng.poisson(0.3, n) * 1.0, 0),
        (lambda rng, n: rng.lognormal(size=n), 2),
        (lambda rng, n: rng.lognormal(0, 2, n), 10),
        (lambda rng, n: rng.standard_t(3, n), 2),
    ],
)
def test_a_long_tail_is_seldom_wild_and_hides_no_wild_value(draw, most_alarms, rows):
    rng, alarms = np.random.default_rng(rows), 0
    for _ in range(100):
        values = draw(rng, rows)
        alarms += len(wild_positions(values)) > 0
        values[[7, 9]] = 1e9, np.nan
        assert 7 in wild_positions(values) or np.count_nonzero(values) < 6
    assert alarms <= most_alarms


def test_a_long_column_may_have_more_wild_values():
    values = np.random.default_rng(0).normal(75, 10, 20_000)
    values[1000::1000] *= 100
    assert wild_positions(values).tolist() == list(range(1000, 20_000, 1000))
    values[::100] = 7500
    assert not len(wild_positions(values))
