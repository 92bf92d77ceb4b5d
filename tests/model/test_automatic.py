from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import multivariate_normal

import logreg_core
from logreg_core.data.roles import Roles
from logreg_core.data.rows import Rows
from logreg_core.maths.objective import Binary, Objective, Ordinal, Penalty, hessian
from logreg_core.model.automatic import screening
from logreg_core.model.automatic.evidence import Parabola, tuned, worth_keeping
from logreg_core.model.automatic.priors import EXPECTED, Part
from logreg_core.model.model import Model
from logreg_core.model.problem import pose
from logreg_core.model.spec import Spec
from logreg_core.model.terms import feature_map
from logreg_core.model.terms.feature_map import multiplied
from logreg_core.model.terms.tabulated import Tabulated
from logreg_core.model.training import fit_exactly
from tests.tables import scene_study

FAMILIES = ["binary", "multinomial", "ordinal"]


def simulated(count, family="binary", seed=0):
    """A curve in a, b with c, d with kind, and nothing in e. Also the true log-loss."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(count, 5)), columns=[*"abcde"])
    table["kind"] = pd.Categorical(rng.choice([*"xyz"], count))
    score = 1.5 * np.sin(2 * table.a) + table.b * table.c + 2 * table.d * (table.kind == "x")
    table["e"] = table["e"].mask(rng.random(count) < 0.1)
    score = score.to_numpy()[:, None]
    if family == "multinomial":
        chances = np.exp(score * [-0.8, 0, 0.8])
    else:
        cuts = [-np.inf, 0, np.inf] if family == "binary" else [-np.inf, -1, 1, np.inf]
        chances = np.diff(expit(cuts - score))
    chances /= chances.sum(axis=1, keepdims=True)
    labels = (rng.random((count, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    rows = Rows(table, labels, tuple("pqr"[: chances.shape[1]]), family)
    return rows, -np.log(chances[np.arange(count), labels]).mean()


def fitted(rows, **settings):
    roles = Roles(target="y", features=tuple(rows.features))
    return fit_exactly(pose(rows, roles, Spec(**{"auto": True} | settings)))


def pairs_of(fit):
    return {columns for columns in fit.problem.features.groups if len(columns) == 2}


def noise(count, columns, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(count, columns))).add_prefix("x")
    return Rows(table, rng.integers(2, size=count), ("p", "q"), "binary")


@pytest.mark.parametrize("family", FAMILIES)
def test_it_finds_the_true_pairs_and_comes_close_to_the_true_loss(family):
    rows, (fresh, truth) = simulated(1500, family)[0], simulated(4000, family, seed=1)
    fit = fitted(rows)
    assert fit.converged
    design, weights = fit.problem.objective.design, fit.model.weight_matrix
    groups = fit.problem.features.groups
    sizes = {
        own: design.keep(groups[own]).times(weights[groups[own]]).std() for own in pairs_of(fit)
    }
    assert {own for own, size in sizes.items() if size > 0.3} == {("b", "c"), ("d", "kind")}
    plain = fitted(rows, auto=False).mean_loss(fresh)
    assert fit.mean_loss(fresh) - truth < 0.2 * (plain - truth)


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_no_pair_and_little_confidence(seed):
    rows, fresh = noise(500, 12, seed), noise(4000, 12, seed + 10)
    fit = fitted(rows)
    assert not pairs_of(fit)
    assert fit.mean_loss(fresh) < np.log(2) + 0.025


@pytest.mark.parametrize("data", ["moons", "circles", "xor", "spirals"])
def test_it_bends_around_the_toy_shapes(data):
    study = scene_study(data=data).but(auto=True)
    accuracy = replace(study, watched=False).scores()["Accuracy"].value
    assert accuracy > 0.88


def test_counts_give_the_model_of_the_long_table():
    rows = simulated(400)[0]
    counts = np.random.default_rng(0).integers(1, 4, len(rows))
    short = fitted(replace(rows, weights=counts.astype(float))).model
    long = fitted(rows.take(np.repeat(np.arange(len(rows)), counts))).model
    assert short.features.names == long.features.names
    found, expected = (model.probabilities(rows.features) for model in (short, long))
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_sampling_weights_and_repeated_groups_add_no_evidence():
    rows = noise(300, 6)
    expected = fitted(rows).model.probabilities(rows.features)
    sampled = replace(rows, weights=np.full(300, 1000.0), weight_kind="sampling")
    np.testing.assert_allclose(fitted(sampled).model.probabilities(rows.features), expected, 1e-4)
    copies = replace(rows, groups=np.arange(300)).take(np.repeat(np.arange(300), 8))
    np.testing.assert_allclose(fitted(copies).model.probabilities(rows.features), expected, 1e-2)


def test_balanced_classes_are_shrunk_as_their_rarer_class_requires():
    rows, fresh = noise(2000, 8), noise(4000, 8, seed=1)
    rare = replace(rows, labels=(np.arange(2000) < 40).astype(np.intp))
    assert fitted(rare, balanced=True).mean_loss(fresh) < np.log(2) + 0.03


def test_a_long_table_is_searched_in_part_and_fitted_whole(monkeypatch):
    rows = simulated(3000)[0]
    rows = rows.take(np.flatnonzero((rows.labels == 0) | (np.arange(3000) < 800)))
    monkeypatch.setattr(screening, "MOST_ROWS", 1000)
    searched = rows.labels[screening.searched_rows(rows.labels)]
    assert (len(searched), searched.sum()) == (1000, rows.labels.sum())
    written = fitted(rows)
    monkeypatch.setattr(feature_map, "WRITTEN_CELLS", 0)
    looked_up = fitted(rows)
    assert isinstance(looked_up.problem.objective.design, Tabulated)
    np.testing.assert_allclose(looked_up.params, written.params, atol=1e-6)
    chances = looked_up.model.probabilities(rows.features)[:, 1]
    assert chances.mean() == pytest.approx(rows.labels.mean())


def test_a_wide_table_is_screened_and_says_so():
    rows = noise(400, 70)
    rows = replace(rows, labels=(rows.features["x69"].abs() > 0.7).to_numpy(np.intp))
    problem = fitted(rows).problem
    (notice,) = problem.expansion.notices
    assert "the 64 most related" in notice.message
    assert "6 more entered as straight lines" in notice.message
    assert [len(problem.features.terms_of[name]) for name in notice.columns] == [1] * 6
    assert len(problem.features.terms_of["x69"]) > 3


@pytest.mark.parametrize(
    "column",
    [
        np.ones(40),
        np.full(40, np.nan),
        np.r_[np.nan, np.ones(39)],
        np.r_[1e90, np.arange(39)],
        1e9 + np.arange(40) % 3 * 1e-6,
        np.arange(40) * 1e-200,
        np.arange(40.0) % 2,
        pd.Categorical(["only"] * 40),
        pd.Categorical(map(str, range(40))),
    ],
)
def test_any_column_gives_a_fit(column):
    rows = Rows(
        pd.DataFrame({"x": column, "twin": column}), np.arange(40) % 2, ("p", "q"), "binary"
    )
    fit = fitted(rows)
    assert fit.converged
    assert fit.mean_loss(rows) < np.log(2) + 1e-9


def test_it_is_not_told_to_use_fewer_terms():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 10))).assign(y=[0, 1] * 20)
    plain = logreg_core.fit(table, "y")
    assert [notice.kind for notice in plain.audit] == ["few_events"]
    assert not plain.but(auto=True).audit


def test_the_saved_model_predicts_the_same():
    model = fitted(rows := simulated(600)[0]).model
    loaded = Model.from_json(model.to_json())
    np.testing.assert_array_equal(*(m.probabilities(rows.features) for m in (model, loaded)))


def test_the_tabulated_design_is_the_written_one():
    rows, rng = simulated(600)[0], np.random.default_rng(0)
    terms = list(fitted(rows).problem.features.terms)
    fresh = simulated(300, seed=1)[0].features.assign(a=lambda table: 3 * table.a)
    design, matrix = Tabulated.of(terms, fresh), np.array(list(multiplied(terms, fresh))).T
    weights, values = rng.normal(size=(len(terms), 3)), rng.random((300, 3))
    some = rng.permutation(len(terms))[:40]
    for found, expected in [
        (design.dense(), matrix),
        (design.times(weights), matrix @ weights),
        (design.transposed_times(values), matrix.T @ values),
        (design.gram(values[:, 0]), matrix.T * values[:, 0] @ matrix),
        (
            design.take([5, 2]).keep(some).times(weights[some]),
            matrix[[5, 2]][:, some] @ weights[some],
        ),
    ]:
        np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize("likelihood", [Binary(), Ordinal(3)])
def test_the_peak_is_a_newton_step(likelihood):
    rng = np.random.default_rng(0)
    prior, labels = rng.random(4) + 0.1, rng.integers(likelihood.classes, size=50)
    penalty = Penalty(1.0, factors=1 / prior)
    objective = Objective(rng.normal(1, 1, (50, 4)), labels, likelihood, penalty, rng.random(50))
    params = objective.start() + rng.normal(0, 0.1, objective.size)
    expected = params - np.linalg.solve(hessian(objective, params), objective.gradient(params))
    np.testing.assert_allclose(Parabola.near(objective, params).peak(prior), expected)


@pytest.fixture
def regression():
    """A linear regression with noise of variance one, whose evidence is known exactly."""
    rng = np.random.default_rng(0)
    design = rng.normal(size=(80, 30))
    outcome = design[:, :25] @ rng.normal(0, 0.7, 25) + rng.normal(size=80)
    curvature, slopes = (design.T @ design)[None], (design.T @ outcome)[None]

    def log_evidence(prior):
        return multivariate_normal.logpdf(outcome, cov=np.eye(80) + design * prior @ design.T)

    return Parabola(curvature, slopes, np.zeros(1), np.zeros((1, 30, 1)), 1.0, 80.0), log_evidence


def test_a_group_is_kept_by_its_exact_bayes_factor(regression):
    parabola, log_evidence = regression
    prior, group = np.full(30, 0.5), np.arange(22, 30)
    factor = log_evidence(prior) - log_evidence(np.where(np.arange(30) < 22, prior, 0))
    for margin, kept in ((-1e-6, [0]), (1e-6, [])):
        hurdles = np.array([factor + margin])
        assert worth_keeping(parabola.posterior(prior), [group], np.zeros(1), hurdles) == kept


def test_tuning_comes_close_to_the_greatest_evidence(regression):
    parabola, log_evidence = regression
    variances, _ = tuned(
        parabola, np.full(1, 0.05), EXPECTED, np.ones((1, 30)), np.array([Part.WIGGLE])
    )
    greatest = max(map(log_evidence, np.geomspace(0.05, 5, 40)))
    assert log_evidence(variances) > greatest - 0.05
