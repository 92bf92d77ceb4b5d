"""A wild cell does not decide a default fit, and changes nothing in any other."""

import io
import runpy
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import logreg_core
from logreg_core.analysis.comparison import Comparison
from logreg_core.analysis.contenders import Contender
from logreg_core.analysis.effects import ranking
from logreg_core.analysis.odds_ratios import readable_amounts
from logreg_core.analysis.verdict import _optimum_after
from logreg_core.data.wild import ENOUGH_TO_MOVE, wild_positions
from logreg_core.export.script import script_archive
from logreg_core.export.sql import sql_text
from logreg_core.notices import Fix
from logreg_core.watching import problem_at
from tests.export.test_sql import in_sqlite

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


def test_with_no_penalty_the_cell_sets_neither_a_columns_importance_nor_its_amount():
    table = with_cell(1e8).assign(b=1000 * B)
    exact = logreg_core.fit(table, "y", test_size=0, penalty="none")
    slopes = exact.coefficients.table["estimate"].to_numpy()[1:]
    expected = dict(zip([("a",), ("b",)], slopes * [A.std(), 1000 * B.std()], strict=True))
    assert ranking(exact.fit).sizes == pytest.approx(expected, rel=0.02)
    assert readable_amounts(exact.problem) == {"b": 10 ** np.floor(np.log10(1000 * B.std()))}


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


def test_the_sql_and_the_saved_model_score_the_cell_as_it_is_and_flag_it():
    table = with_cell(-30)
    study = logreg_core.fit(table, "y", test_size=0)
    assert "pulled_in" in kinds(study)
    saved = logreg_core.Model.from_json(study.model.to_json())
    scored = logreg_core.score_file(saved, table)
    intercept, slope, other = study.coefficients.table["estimate"]
    expected = expit(intercept + slope * table["a"] + other * B)
    assert scored.probabilities[:, 1] == pytest.approx(expected, rel=1e-6)
    found = in_sqlite(sql_text(saved), table)
    assert found["probability_1"].to_numpy() == pytest.approx(expected, rel=1e-6)
    flags = scored.results["flags"].to_pylist()
    assert [row for row, flag in enumerate(flags) if flag] == [Y.argmax()]


def test_what_is_tried_under_another_penalty_is_what_that_penalty_gives():
    penalized = logreg_core.fit(with_cell(-1e8), "y", test_size=0)
    plain = penalized.but(penalty="none")
    assert plain.tuning.strength_curve.table().equals(penalized.tuning.strength_curve.table())
    assert plain.tuning.path.equals(penalized.tuning.path)
    tried = _optimum_after(plain.problem, Fix("Add an L2 penalty", spec={"penalty": "l2"}))
    assert tried.value == pytest.approx(penalized.optimum.value)
    for study, other in ((plain, penalized), (penalized, plain)):
        assert problem_at(study, other.spec).rows.features.equals(other.train.features)


@pytest.mark.parametrize("rows", [40, 300])
def test_an_amount_that_is_mostly_zero_is_not_moved(rows):
    rng = np.random.default_rng(rows)
    amounts = rng.lognormal(5, 1.5, (200, rows)) * (rng.random((200, rows)) < 0.1)
    assert not any(len(wild_positions(values, ENOUGH_TO_MOVE)) for values in amounts)


@pytest.mark.parametrize(("value", "found"), [(50, ["outlier"]), (500, ["outlier", "pulled_in"])])
def test_a_short_table_has_a_far_value_named_sooner_than_moved(value, found):
    assert kinds(logreg_core.fit(with_cell(value)[:40], "y", test_size=0)) == found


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
