from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from logreg_core.analysis import comparison
from logreg_core.analysis.comparison import Comparison
from logreg_core.analysis.contenders import AUTOMATIC, PLAIN, TREES, Contender, yardsticks
from logreg_core.analysis.nesting import akaike
from logreg_core.analysis.trees import boosted_trees
from logreg_core.data.dataset import Dataset
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.model.spec import Spec
from logreg_core.study import Study
from tests.tables import mixed_table, study_on

TABLE = mixed_table(1100)


def model(name, study, features=None, **settings):
    roles = study.roles.but(features=features) if features else study.roles
    return Contender.of(name, roles, study.spec.but(**settings))


def compared(study, *others):
    contenders = [model("first", study), *others]
    return Comparison.of(study.dataset, study.split_rows[0], study.spec, contenders, study.cache)


def unpenalized(family="binary", table=TABLE, **roles):
    return study_on(table, family, {"features": ["age"]} | roles, penalty="none", test_size=0)


def test_scores_aic_and_test_are_those_of_scikit_learn_and_statsmodels():
    study = unpenalized()
    table = compared(study, model("more", study, ["age", "flag", "color"])).table
    labels = (TABLE["passed"] == study.rows.classes[1]).astype(int)
    fits = [
        smf.logit(f"y ~ {x}", TABLE.assign(y=labels)).fit(disp=0)
        for x in ("age", "age + flag + color")
    ]
    folds = StratifiedKFold(5, shuffle=True, random_state=42)
    plain = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    losses = []
    for fit, (_, line) in zip(fits, table.iterrows(), strict=True):
        chances = cross_val_predict(
            plain, fit.model.exog[:, 1:], labels, cv=folds, method="predict_proba"
        )
        assert line["log-loss"] == pytest.approx(log_loss(labels, chances))
        assert line["AUC"] == pytest.approx(roc_auc_score(labels, chances[:, 1]))
        assert (line["AIC"], line["terms"]) == (pytest.approx(fit.aic), fit.df_model)
        losses.append(-np.log(chances[np.arange(len(labels)), labels]))
    gaps = pd.Series(losses[1] - losses[0])
    assert line["Δ log-loss"] == pytest.approx(gaps.mean())
    assert line["Δ log-loss, 95% high"] == pytest.approx(gaps.mean() + 1.96 * gaps.sem(), 1e-3)
    assert (line["LR χ²"], line["df"]) == (pytest.approx(2 * (fits[1].llf - fits[0].llf)), 3)


@pytest.mark.parametrize("family", ["binary", "multinomial", "ordinal"])
def test_only_nested_unpenalized_models_get_a_test(family):
    study = unpenalized(family)
    others = {
        model("spline", study, shapes={"age": "spline"}): 2,
        model("cubic", study, degree=3): 2,
        model("bins", study, shapes={"age": "bins"}): None,
        model("others", study, ["income", "flag"]): None,
        model("penalized", study, ["age", "flag"], penalty="l2"): None,
    }
    found = compared(study, *others)
    tests = {own: found.likelihood_ratio(own) for own in others}
    vectors = 2 if family == "multinomial" else 1
    assert {own: test and test.df / vectors for own, test in tests.items()} == others


@pytest.mark.parametrize(
    "roles", [{"weights": "count", "weight_kind": "sampling"}, {"group": "income"}]
)
def test_sampling_weights_and_groups_leave_no_aic_or_test(roles):
    study = unpenalized(**roles)
    table = compared(study, model("more", study, ["age", "flag"])).table
    assert not {"AIC", "p"} & set(table)
    assert table.loc["more", "Δ log-loss, 95% high"] < 0


@pytest.mark.parametrize("family", ["binary", "multinomial", "ordinal"])
def test_aic_counts_what_the_penalty_leaves_free(family):
    study = study_on(TABLE, family)
    exact = akaike(study.but(penalty="none").optimum)
    assert akaike(study.but(strength=1e-3).optimum) == pytest.approx(exact, abs=0.01)
    flat = study.but(strength=1e9).optimum
    intercepts = len(study.rows.classes) - 1
    assert akaike(flat) == pytest.approx(2 * (intercepts - flat.log_likelihood), abs=0.01)
    assert akaike(study.but(auto=True).optimum) is None


def test_all_get_the_rows_and_folds_of_the_model_in_use():
    table = mixed_table(gaps=True)
    study = study_on(table, roles={"features": ["flag"]})
    found = compared(study, model("strict", study, ["age"], missing="drop", seed=7, test_size=0))
    first, second = (s.evaluation.predictions.row_numbers for s in found.standings.values())
    np.testing.assert_array_equal(first, second)
    complete = study.dataset.table["age"].dropna().index
    assert set(first) == set(study.train.features.index) & set(complete)
    assert "complete training rows" in found.note


def test_a_model_that_failed_or_predicts_something_else_never_enters():
    leak = (TABLE["passed"] == "yes") * 1.0
    once = leak.where(leak.duplicated(), 1 - leak)  # one exception in each class
    study = unpenalized(table=TABLE.assign(leak=leak, once=once))
    diverging = study.spec.but(penalty="l2", strength=1e6, learning_rate=100)
    found = compared(
        study,
        model("separated", study, ["leak"]),
        model("in a fold", study, ["once"]),
        model("lost", study, ["gone"]),
        Contender.of("diverging", study.roles, diverging, watched=True),
        Contender.of("graded", Roles(target="grade", features=["age"]), Spec()),
    )
    assert list(found.table.index) == ["first"]
    causes = ["separated, so", "in some folds", "lacks “gone”", "diverged", "predicts “grade”"]
    for cause, notice in zip(causes, found.notices, strict=True):
        assert cause in notice.message


def test_the_yardsticks_show_what_a_straight_model_leaves_on_the_table(monkeypatch):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 2)), columns=["a", "b"])
    table["y"] = np.where(4 * table.a * table.b > rng.logistic(size=400), "yes", "no")
    study = Study(Dataset.from_table("xor", table), Roles(target="y", features=["a", "b"]))
    found = compared(study, *yardsticks(study.roles, study.spec))
    assert list(found.table.index) == ["first", AUTOMATIC, TREES]
    assert (found.table["Δ log-loss, 95% high"].dropna() < 0).all()
    assert found.verdict.startswith(f"“{AUTOMATIC}” did better than “first”")

    monkeypatch.setattr(comparison, "_standing", None)  # so nothing is fitted again
    automatic = study.but(auto=True)
    again = compared(automatic, *yardsticks(study.roles, automatic.spec))
    assert list(again.table.index) == ["first", PLAIN, TREES]


def test_the_trees_learn_from_a_frequency_table():
    cells = pd.DataFrame({"dose": np.repeat([1.0, 2, 3], 2)})
    counts = np.array([900.0, 100, 200, 800, 900, 100])
    rows = Rows(cells, np.tile([0, 1], 3), ("no", "yes"), "binary", counts)
    chances, _ = boosted_trees(rows, replace(rows, weights=None))
    np.testing.assert_allclose(chances[::2, 1], [0.1, 0.8, 0.1], atol=0.05)


def test_settings_without_effect_make_no_other_model():
    roles = Roles(target="passed", features=["age", "count"], categorical=["count"])
    idle = Spec(shapes={"count": "log", "income": "log"}, interactions=[("age", "flag")], seed=1)
    assert Contender.of("a", roles, idle) == Contender.of("b", roles, Spec(learning_rate=9))
    assert Contender.of("a", roles, idle.but(degree=2)).description == "degree 2"


def test_trees_can_be_canceled_between_rounds(monkeypatch):
    monkeypatch.setattr("logreg_core.analysis.trees.pulse", Mock(side_effect=KeyboardInterrupt))
    rows = study_on(mixed_table()).train
    with pytest.raises(KeyboardInterrupt):
        boosted_trees(rows, rows)
