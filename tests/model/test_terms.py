import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import logreg_core
from logreg_core import Model, Spec, fit
from logreg_core.model.terms.columns import MAX_LEVELS
from logreg_core.notices import InputError
from tests.tables import mixed_table, scene_study, study_on


@pytest.mark.parametrize("degree", [1, 2, 5, 10])
def test_terms_are_scikit_learns(degree):
    study = study_on(mixed_table(gaps=True), roles={"features": ("age", "income")}, degree=degree)
    steps = (
        SimpleImputer(strategy="median"),
        StandardScaler(),
        PolynomialFeatures(degree, include_bias=False),
    )
    expected = (
        make_pipeline(*steps, StandardScaler())
        .fit(study.train.features)
        .transform(study.test.features)
    )
    np.testing.assert_allclose(
        study.problem.features.transform(study.test.features).dense(), expected, atol=1e-9
    )


def test_two_valued_columns_and_indicators_get_no_powers():
    features = study_on(
        mixed_table(gaps=True), roles={"features": ("color", "age", "flag")}, degree=3
    ).problem.features
    assert features.names == [
        *("color=green", "color=red", "color=(missing)", "age", "flag"),
        *("age^2", "age*flag", "age^3", "age^2*flag"),
    ]


def test_a_weight_is_a_repeated_row():
    table = mixed_table(gaps=True)
    weighted = study_on(table, roles={"weights": "count", "weight_kind": "counts"}, degree=2)
    repeated = study_on(table.loc[table.index.repeat(table["count"])], degree=2)
    np.testing.assert_allclose(weighted.fit.params, repeated.fit.params, atol=1e-7)
    for name, score in weighted.scores().items():
        np.testing.assert_allclose(score, repeated.scores()[name], atol=1e-6)


def test_rare_levels_are_pooled_and_unseen_ones_join_them():
    table = mixed_table(900).assign(color=pd.Categorical([f"c{k % 150}" for k in range(900)]))
    study = study_on(table, roles={"references": (("color", "c77"),)})
    column = study.problem.features.categorical[0]
    assert (column.levels[0], column.levels[-1]) == ("c77", "(other)")
    assert len(column.levels) <= MAX_LEVELS + 2
    assert column.encode(pd.Series(["never seen"], dtype="category")) == len(column.levels) - 1
    assert "pooled" in [notice.kind for notice in study.notices]


def test_too_many_terms_are_refused_with_a_degree_that_fits():
    with pytest.raises(InputError, match="847,660,527 terms") as refusal:
        _ = scene_study(data="breast_cancer", degree=10).problem
    assert refusal.value.fixes[0].spec == {"degree": 2}


@pytest.mark.parametrize(("factor", "spec"), [(1e200, {}), (1e30, {"scale": False, "degree": 10})])
def test_huge_numbers_get_a_sentence(factor, spec):
    table = mixed_table()
    with pytest.raises(InputError, match="too large"):
        _ = study_on(table.assign(age=table["age"] * factor), **spec).fit


def unpenalized(table, family="binary", **spec):
    return study_on(table, family, penalty="none", test_size=0, **spec)


def test_shapes_and_interactions_equal_r(folder):
    for case in json.loads((folder / "terms.json").read_text()):
        if case["kind"] != "table":
            check_against_r(folder, case)


def check_against_r(folder, case):
    names = ("features", "categorical", "shapes", "interactions", "positive")
    options = {name: case[name] for name in names if name in case}
    options |= {"order": case["classes"]} if case["kind"] == "ordinal" else {}
    study = fit(
        folder / case["file"],
        case["target"],
        penalty="none",
        missing="drop",
        test_size=0,
        **options,
    )
    assert (len(study.rows), len(study.model.weights)) == (case["rows_used"], case["terms"])
    assert study.fit.log_likelihood == pytest.approx(case["log_likelihood"], abs=1e-6)
    chances = study.model.probabilities(study.rows.features[:5])
    own = chances[:, study.model.classes.index(case["probability_of"])]
    # R's multinom stops short: its log-likelihood is 5e-8 below that of statsmodels and ours.
    slack = 2e-5 if case["kind"] == "multinomial" else 1e-6
    np.testing.assert_allclose(own, case["probabilities"], atol=slack)


@pytest.mark.parametrize("scale", [True, False])
def test_reported_coefficients_are_those_of_the_named_terms(scale):
    table = mixed_table(600)
    shapes = {"age": "spline:3", "income": "log"}
    pairs = [("age", "color"), ("income", "flag")]
    ours = unpenalized(table, shapes=shapes, interactions=pairs, scale=scale).coefficients.table
    a, b, c = np.quantile(table["age"], [0.1, 0.5, 0.9])
    first, second, third = (np.maximum(table["age"] - knot, 0) ** 3 for knot in (a, b, c))
    bend = (first - second * (c - a) / (c - b) + third * (b - a) / (c - b)) / (c - a) ** 2
    factors = {f"color={level}": table["color"] == level for level in ("green", "red")}
    factors |= {"spline(age,1)": table["age"], "spline(age,2)": bend, "flag": table["flag"]}
    factors |= {"log(income)": np.log(table["income"]), "intercept": np.ones(len(table))}
    x = np.column_stack([np.prod([factors[f] for f in t.split("*")], axis=0) for t in ours["term"]])
    theirs = sm.Logit(table["passed"] == "yes", x).fit(disp=0, tol=1e-12)
    assert len(ours) == 12
    np.testing.assert_allclose(ours["estimate"], theirs.params, rtol=1e-6)
    np.testing.assert_allclose(ours["std_err"], theirs.bse, rtol=1e-6)


def test_a_spline_is_straight_beyond_its_outer_knots():
    model = unpenalized(mixed_table(), shapes={"age": "spline:7"}).model
    for ages in ([-40, -20, 0], [90, 110, 130]):
        chances = model.probabilities(model.features.typical_rows(3, {"age": ages}))
        assert np.diff(np.log(chances[:, 1] / chances[:, 0]), 2) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("ages", "shape", "names"),
    [
        (range(1, 102), "bins", ["age=26 to below 51", "age=51 to below 76", "age=76 or more"]),
        (range(1, 102), "bins:-5,50,50.5,50.7,200", ["age=50 to below 50.7", "age=50.7 or more"]),
        (range(101), "bins:3", ["age=33.3333 to below 66.6667", "age=66.6667 or more"]),
        (range(1234500, 1234601), "bins:2", ["age=1234550 or more"]),
        (range(1234501, 1234602), "bins:2", ["age=1234551 or more"]),
        ([0] * 90 + [*range(1, 12)], "bins", ["age=1 or more"]),
        ([0] * 90 + [*range(1, 12)], "spline:3", ["spline(age,1)", "spline(age,2)"]),
        (range(101), "log", ["log(1+age)"]),
        ([0, 1] * 50 + [1], "spline", ["age"]),
    ],
)
def test_shapes_on_awkward_columns(ages, shape, names):
    table = mixed_table(101).assign(age=np.array(ages, float))
    study = unpenalized(table, roles={"features": ["age"]}, shapes={"age": shape})
    assert study.model.features.names == names
    assert ("shape" in [notice.kind for notice in study.notices]) == (names == ["age"])


@pytest.mark.parametrize(
    ("shape", "names"),
    [
        ("bins:2", ["day=2020-02-20 or later"]),
        ("bins:2020-03-15", ["day=2020-03-15 or later"]),
        (
            "bins:2020-02-01, 2020-03-01 12:30",
            ["day=2020-02-01 to before 2020-03-01 12:30", "day=2020-03-01 12:30 or later"],
        ),
    ],
)
def test_bins_of_dates_are_given_and_named_as_dates(shape, names):
    table = mixed_table(100).assign(day=pd.date_range("2020-01-01", periods=100))
    model = fit(table, "passed", features="day", shapes={"day": shape}, test_size=0).model
    assert model.features.names == Model.from_json(model.to_json()).features.names == names


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"shapes": {"age": "log", "fee": "spline:9"}}, "for “fee”, a spline has 3 to 7 knots"),
        ({"shapes": {"day": "bins:2020-02-30"}}, "not all numbers, or dates"),
        ({"interactions": ("age", "fee")}, "a list of pairs"),
        ({"self": 1}, "no setting “self”"),
        ({"interactions": [("age", "fee", "plan")]}, "a list of pairs"),
    ],
)
def test_a_wrong_setting_gets_its_cause(settings, words):
    with pytest.raises(InputError, match=words):
        Spec(**settings)


def test_a_logarithm_refuses_negative_numbers_and_flags_them_in_new_cases():
    table = mixed_table()
    study = study_on(table, shapes={"income": "log"})
    lowest = study.train.features["income"].min()
    found = study.model.predict(table.iloc[[0, 0, 0]].assign(income=[lowest, 0, -1]))
    assert found["probability_yes"].nunique() == 1
    assert found["flags"].tolist() == ["", "out of range: income", "out of range: income"]
    negative = study_on(table.assign(income=table["income"] - 2e4), shapes={"income": "log"})
    with pytest.raises(InputError, match="no logarithm") as refusal:
        _ = negative.fit
    assert negative.fixed(refusal.value.fixes[0]).fit.converged


@pytest.mark.parametrize("shape", ["spline:5", "bins:5", "log"])
def test_shapes_see_a_count_as_repeated_rows(shape):
    table = mixed_table(gaps=True).assign(age=lambda rows: rows["age"] + 1)
    counted = {"weights": "count", "weight_kind": "counts"}
    weighted = study_on(table, roles=counted, shapes={"age": shape})
    repeated = study_on(table.loc[table.index.repeat(table["count"])], shapes={"age": shape})
    np.testing.assert_allclose(weighted.fit.params, repeated.fit.params, atol=1e-7)


def test_the_unit_of_a_sampling_weight_changes_nothing():
    table, roles = mixed_table(), {"weights": "count", "weight_kind": "sampling"}
    small, large = (
        study_on(table.assign(count=table["count"] * unit), roles=roles, shapes={"age": "spline"})
        for unit in (1e-3, 1e3)
    )
    np.testing.assert_allclose(small.fit.params, large.fit.params, atol=1e-7)


def test_gaps_get_a_term_only_where_they_predict_the_class():
    table = mixed_table(gaps=True)
    assert "age=(missing)" not in study_on(table).model.features.names
    table.loc[(table["passed"] == "yes") & (table.index % 2 == 0), "age"] = np.nan
    study = study_on(table)
    (notice,) = (notice for notice in study.notices if notice.kind == "informative_missing")
    filled = study.fixed(notice.fixes[0])
    assert notice.columns == ("age",)
    assert set(study.model.features.names) - set(filled.model.features.names) == {"age=(missing)"}
    assert study.scores()["Log-loss"].value < filled.scores()["Log-loss"].value - 0.03


def test_chosen_pooling_gathers_the_rare_levels():
    table = mixed_table().assign(color=pd.Categorical(list("ab" * 145 + "cccddeeeef")))
    study = unpenalized(table, pool={"color": 4})
    assert study.model.features.column("color").levels == ("a", "b", "e", "(other)")


def test_a_real_level_called_other_is_a_level_like_any():
    table = mixed_table()
    table["color"] = table["color"].cat.rename_categories({"green": "(other)"})
    study = study_on(table)
    assert "pooled" not in [notice.kind for notice in study.notices]
    assert study.model.features.column("color").stand_in == "red"


def test_too_many_products_of_levels_are_refused_with_a_way_back():
    many = {
        name: pd.Categorical(np.arange(900) // k % 90).rename_categories(str)
        for name, k in (("color", 1), ("flag", 7))
    }
    study = study_on(mixed_table(900).assign(**many), interactions=[("color", "flag")])
    with pytest.raises(InputError, match="limit is 5,000") as refusal:
        _ = study.problem
    assert study.fixed(refusal.value.fixes[0]).fit.converged


@pytest.mark.parametrize("auto", [False, True])
def test_too_many_rows_of_many_classes_are_refused(auto, monkeypatch):
    monkeypatch.setattr("logreg_core.model.terms.limits.MAX_PROBABILITIES", 100)
    table = pd.DataFrame({"x": np.sin(np.arange(90)), "y": np.arange(90) % 3})
    with pytest.raises(InputError, match="63 training rows of 3 classes"):
        logreg_core.fit(table, "y", auto=auto)
