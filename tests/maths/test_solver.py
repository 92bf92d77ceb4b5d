from itertools import count

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale
from statsmodels.miscmodels.ordinal_model import OrderedModel

from logreg_core.maths.objective.curvature import Cholesky
from logreg_core.maths.objective.design import Factor, mixed_design
from logreg_core.maths.objective.likelihoods import Binary, Ordinal, Softmax
from logreg_core.maths.objective.objective import Objective
from logreg_core.maths.objective.penalty import Penalty
from logreg_core.maths.solver import active_set, hessian, sampling, solve, solve_path
from logreg_core.notices import InputError

# The oracle's C works in every supported version, and its successor only from 1.10.
pytestmark = pytest.mark.filterwarnings("error", "ignore:'C' was deprecated")

seeds = st.integers(0, 10_000)
likelihoods = st.sampled_from([Binary(), Softmax(3), Ordinal(4)])
penalties = st.sampled_from([Penalty(), Penalty(1), Penalty(4, 1), Penalty(4, 0.5)])


def assert_optimal(objective):
    """No slope is left at the precise solution, and the quick one is within its promised gap."""
    precise, quick = solve(objective), solve(objective, precise=False)
    assert precise.converged
    assert quick.converged
    slopes = objective.subgradient(precise.params, objective.gradient(precise.params))
    sizes = np.sqrt(objective.design.squared().transposed_times(objective.shares[:, None]))
    assert (np.abs(objective.unpack(slopes)[0]) <= 1e-7 * sizes).all()
    assert np.abs(objective.unpack(slopes)[1]).max() < 1e-7
    assert objective.value(precise.params) == pytest.approx(precise.value, rel=1e-9)
    assert objective.value(quick.params) == pytest.approx(precise.value, rel=1e-6)
    return precise


@pytest.mark.parametrize("likelihood", [Binary(), Softmax(3)])
def test_against_scikit_learn(problem, likelihood, penalty):
    objective = problem(likelihood, penalty, weighted=True)
    oracle = LogisticRegression(
        C=1 / penalty.strength if penalty.strength else np.inf,
        l1_ratio=penalty.l1_ratio,
        solver="saga" if penalty.l1 else "newton-cg",
        tol=1e-10,
        max_iter=100_000,
        random_state=0,
    ).fit(objective.design.dense(), objective.labels, objective.row_weights)
    weights, intercepts = objective.unpack(solve(objective).params)
    assert pytest.approx(oracle.coef_, abs=1e-6) == weights.T
    assert intercepts == pytest.approx(oracle.intercept_, abs=1e-6)
    assert np.array_equal(weights.T == 0, oracle.coef_ == 0)


def test_pinned_softmax_against_statsmodels(problem):
    objective = problem(Softmax(4, pinned=True))
    X = sm.add_constant(objective.design.dense(), prepend=False)
    oracle = sm.MNLogit(objective.labels, X).fit(disp=False)
    assert solve(objective).params == pytest.approx(oracle.params.ravel(), abs=1e-9)


def test_ordinal_against_statsmodels(problem, penalty):
    """statsmodels has no penalty here, so its slopes must balance the penalty's."""
    objective = problem(Ordinal(4), penalty)
    solution = solve(objective)
    weights, cutpoints = solution.params[:4], solution.params[4:]
    oracle = OrderedModel(objective.labels, objective.design.dense(), distr="logit")
    theirs = np.concatenate([weights, cutpoints[:1], np.log(np.diff(cutpoints))])
    loss = objective.mean_losses(solution.params[None])[0]
    assert oracle.loglike(theirs) == pytest.approx(-objective.total * loss)
    gradient = objective.ridge * solution.params - oracle.score(theirs) / objective.total
    assert objective.subgradient(solution.params, gradient) == pytest.approx(0, abs=1e-7)


@given(seeds, likelihoods, penalties)
def test_row_order_does_not_matter(problem, seed, likelihood, penalty):
    objective = problem(likelihood, penalty, seed=seed)
    shuffled = objective.take(np.random.default_rng(seed).permutation(objective.rows))
    assert solve(shuffled).params == pytest.approx(solve(objective).params, abs=1e-7)


@given(seeds, likelihoods, penalties)
def test_a_weight_is_a_repeated_row(problem, seed, likelihood, penalty):
    objective = problem(likelihood, penalty, seed=seed, weighted=True)
    rows = np.repeat(np.arange(objective.rows), objective.row_weights.astype(int))
    repeated = Objective(objective.design.take(rows), objective.labels[rows], likelihood, penalty)
    assert solve(repeated).params == pytest.approx(solve(objective).params, abs=1e-7)


@given(seeds, penalties)
def test_two_classes_are_binary_in_every_family(problem, seed, penalty):
    binary = problem(Binary(), penalty, seed=seed)
    expected = solve(binary).params

    def fit(likelihood, penalty):
        return solve(Objective(binary.design, binary.labels, likelihood, penalty)).params

    assert fit(Softmax(2, pinned=True), penalty) == pytest.approx(expected, abs=1e-7)
    assert fit(Ordinal(2), penalty) * [1, 1, 1, 1, -1] == pytest.approx(expected, abs=1e-7)
    # Each of two free vectors carries half the weight, which halves the L2 part.
    strength = penalty.l1 + 2 * penalty.l2
    both = fit(Softmax(2), Penalty(strength, penalty.l1 / (strength or 1)))
    assert np.diff(both.reshape(-1, 2)).ravel() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("l1_ratio", [0, 1])
@pytest.mark.parametrize(("rows", "terms"), [(150, 4), (5000, 40), (60, 500)])
def test_a_penalty_factor_is_a_change_of_units(problem, likelihood, l1_ratio, rows, terms):
    plain = problem(likelihood, Penalty(2, l1_ratio), rows=rows, terms=terms)
    factors = np.geomspace(0.1, 30, terms)
    weighted = plain.with_penalty(Penalty(2, l1_ratio, factors))
    rescaled = plain.with_design(plain.design.dense() / factors ** (1 if l1_ratio else 0.5))
    first, second = (o.take(slice(10, None)).keep(range(1, terms)) for o in (weighted, rescaled))
    lowest = solve(second).value
    assert assert_optimal(first).value == pytest.approx(lowest, rel=1e-9)
    path = solve_path(first, first.penalty.strength * np.array([9, 3, 1]))
    assert first.value(path[-1].params) == pytest.approx(lowest, rel=1e-6)


def rare_indicators(X, y):
    for term in range(3):
        X[:, term] = 0
        X[[np.flatnonzero(y == label)[term] for label in np.unique(y)], term] = 1
    return X, y


def rare_class(X, y):
    common = np.maximum(y, 1)
    common[np.flatnonzero(y == 0)[:4]] = 0
    return X, common


def alternating(X, y):
    turns = np.empty(len(y))
    for label in np.unique(y):
        turns[y == label] = np.arange(np.sum(y == label))
    order = np.lexsort([y, turns])
    return X[order], y[order]


AWKWARD = {
    "offset": lambda X, y: (X + 1e4, y),
    "scales": lambda X, y: (X * np.geomspace(1e-3, 1e3, X.shape[1]), y),
    "sorted": lambda X, y: (X[y.argsort()], np.sort(y)),
    "alternating": alternating,
    "rare indicators": rare_indicators,
    "rare class": rare_class,
    "heavy tails": lambda X, y: (X / np.roll(X, 1, axis=0), y),
    "duplicate columns": lambda X, y: (np.hstack([X, X[:, :2]]), y),
    "constant columns": lambda X, y: (np.hstack([X, np.tile([0, 0.3], (len(X), 1))]), y),
    "nearly separable": lambda X, y: (X + 3 * np.outer(y, np.eye(X.shape[1])[0]), y),
}


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("likelihood", [Binary(), Softmax(3), Ordinal(4)])
@pytest.mark.parametrize("penalty", [Penalty(), Penalty(1), Penalty(1, 1)])
def test_awkward_inputs(problem, name, likelihood, penalty):
    plain = problem(likelihood, rows=13_000, terms=6)
    assert_optimal(
        Objective(*AWKWARD[name](plain.design.dense(), plain.labels), likelihood, penalty)
    )


@pytest.mark.parametrize("terms", [120, 600])
def test_more_columns_than_rows(problem, likelihood, terms):
    assert_optimal(problem(likelihood, Penalty(1), rows=40, terms=terms))
    lasso = assert_optimal(problem(likelihood, Penalty(0.3, 1), rows=40, terms=terms))
    assert np.count_nonzero(lasso.params) <= 41 * likelihood.columns


@pytest.mark.parametrize("penalty", [Penalty(1), Penalty(0.1, 1)])
def test_signal_hidden_between_near_copies_is_found(problem, penalty):
    """Among many easy columns, the gradient hardly shows this direction."""
    plain = problem(Binary(), rows=6000, terms=100)
    random = np.random.default_rng(1)
    X = random.normal(size=(6000, 100))
    X[:, 0] = X[:, 1] + 1e-3 * (plain.labels + random.normal(size=6000))
    assert_optimal(Objective(X, plain.labels, Binary(), penalty))


@pytest.mark.parametrize(("rows", "terms"), [(3000, 60), (200, 300)])
@pytest.mark.parametrize("classes", [2, 4])
def test_columns_that_share_a_few_factors(problem, rows, terms, classes):
    plain = problem(Softmax(classes) if classes > 2 else Binary(), Penalty(1), rows, terms)
    X = plain.design.dense()
    X = X + X[:, :3] @ np.random.default_rng(0).normal(size=(3, terms))
    X[:, 5], X[:, 6] = 0, X[:, 7]
    assert_optimal(plain.with_design(X))


def test_a_weak_lasso_on_columns_that_share_factors_takes_few_factorings(monkeypatch):
    random = np.random.default_rng(0)
    shared = random.normal(size=(600, 3)) @ random.normal(size=(3, 1000))
    X = scale(shared + random.normal(size=shared.shape))
    y = (X[:, :20].sum(axis=1) / 4 + random.logistic(size=600) > 0).astype(int)
    factorings = count()

    def counted(matrix):
        assert next(factorings) < 800  # dropping one weight at a time takes thousands
        return Cholesky(matrix)

    monkeypatch.setattr(active_set, "Cholesky", counted)
    assert_optimal(Objective(X, y, Binary(), Penalty(1.5, 1)))


def test_many_classes(problem):
    assert_optimal(problem(Softmax(8), Penalty(1), rows=1500, terms=40))


def test_classes_that_lie_well_apart_take_few_steps():
    X, labels = load_digits(return_X_y=True)
    steps, objective = [], Objective(scale(X), labels, Softmax(10), Penalty(1))
    assert solve(objective, precise=False, progress=steps.append).converged
    assert len(steps) < 25  # a diagonal takes over 50


def test_working_sets_large_enough_for_single_precision(problem):
    assert_optimal(problem(Binary(), Penalty(25, 1), rows=1100, terms=500))


def test_too_many_parameters_for_a_hessian(monkeypatch):
    monkeypatch.setattr(sampling, "LARGEST_HESSIAN", 100)
    monkeypatch.delattr(hessian, "anchored_hessian")
    X = sparse.random_array((2000, 500), density=0.02, rng=0)
    assert_optimal(Objective(X, X.sum(axis=1) > 5, Binary(), Penalty(1)))


def test_a_factor_with_rare_levels(problem, penalty):
    plain = problem(Binary(), rows=30_000)
    codes = (60 * np.random.default_rng(1).random(30_000) ** 4).astype(int) - 1
    design = mixed_design(plain.design.dense() + 1e3, range(4), [Factor(codes, range(4, 63))])
    assert_optimal(plain.with_design(design).with_penalty(penalty))


def test_the_later_of_aliased_columns_is_dropped(problem, likelihood):
    plain = problem(likelihood)
    a, b, c, d = plain.design.dense().T
    X = np.column_stack([a + 1e6, np.full(150, 0.1), b, 3 * a - b + 7, c, 0 * c, d])
    solution = solve(plain.with_design(X))
    weights = plain.with_design(X).unpack(solution.params)[0]
    assert solution.aliased == (1, 3, 5)
    assert not weights[[1, 3, 5]].any()
    assert weights[[0, 2, 4, 6]] == pytest.approx(plain.unpack(solve(plain).params)[0], abs=1e-7)


def test_intercepts_alone_give_the_class_frequencies(problem, likelihood, penalty):
    objective = problem(likelihood, penalty, terms=0, weighted=True)
    chances = likelihood.probabilities(np.zeros((1, likelihood.columns)), solve(objective).params)
    assert chances[0] == pytest.approx(objective.frequencies)


def test_ordinal_classes_without_rows(problem):
    plain = problem(Ordinal(3), Penalty(1))
    gapped = Objective(plain.design, np.array([1, 3, 4])[plain.labels], Ordinal(6), Penalty(1))
    solution = solve(gapped, start=gapped.start())
    assert solution.converged
    assert gapped.value(solution.params) == pytest.approx(solve(plain).value)


def test_a_path_is_the_single_fits(problem, likelihood, penalty):
    objective = problem(likelihood, penalty, rows=4000, terms=12)
    strengths = [*np.geomspace(3000, 0.3, 9), 0]
    for strength, fit in zip(strengths, solve_path(objective, strengths), strict=True):
        alone = objective.with_penalty(Penalty(strength, penalty.l1_ratio))
        assert fit.converged
        assert alone.value(fit.params) == pytest.approx(solve(alone).value, rel=1e-6)


def test_any_start_leads_to_the_optimum(problem, likelihood, penalty):
    objective = problem(likelihood, penalty)
    optimum = solve(objective).params
    for size in (0.1, 1e4):
        start = optimum + size * np.random.default_rng(0).normal(size=objective.size)
        assert solve(objective, start).params == pytest.approx(optimum, abs=1e-7)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("rows", [50, 20_000])
def test_a_cell_that_is_not_finite_is_refused(problem, penalty, bad, rows):
    objective = problem(Binary(), penalty, rows=rows)
    objective.design.dense()[7, 1] = bad
    with pytest.raises(InputError, match="NaN"):
        solve(objective)


def test_progress_is_a_fraction(problem):
    seen = []
    solve(problem(Binary()), progress=seen.append)
    assert 0 <= min(seen) < max(seen) == 1
