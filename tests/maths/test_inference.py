import numpy as np
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.stats.outliers_influence import variance_inflation_factor

from logreg_core.maths.inference import covariance, sandwich_covariance
from logreg_core.maths.inference.diagnostics import (
    cooks_distances,
    proportional_odds_test,
    variance_inflation,
)
from logreg_core.maths.inference.firth import solve_firth, with_firth_prior
from logreg_core.maths.inference.intervals import Profile
from logreg_core.maths.inference.separation import Separation, find_separation
from logreg_core.maths.objective.likelihoods import Binary, Ordinal, Softmax
from logreg_core.maths.objective.objective import Objective
from logreg_core.maths.solver import Solution, solve
from logreg_core.maths.solver.presolve import MANY_PARAMETERS
from logreg_core.notices import InputError

pytestmark = pytest.mark.filterwarnings("error")

IDENTIFIED = pytest.mark.parametrize("likelihood", [Binary(), Softmax(3, pinned=True), Ordinal(4)])


def with_ones(objective):
    return sm.add_constant(objective.design.dense(), prepend=False)


def repeated(objective):
    rows = np.repeat(np.arange(objective.rows), objective.row_weights.astype(int))
    return Objective(
        objective.design.take(rows), objective.labels[rows], objective.likelihood
    ), rows


def test_binary_covariance_and_influence_against_statsmodels(problem):
    objective = problem(Binary(), weighted=True)
    params = solve(objective).params
    errors = covariance(objective, params)
    cases, _ = repeated(objective)
    oracle = sm.GLM(cases.labels, with_ones(cases), sm.families.Binomial()).fit(tol=1e-14)
    assert errors == pytest.approx(oracle.cov_params(), rel=1e-6)
    distances = oracle.get_influence().cooks_distance[0]
    assert cooks_distances(cases, params) == pytest.approx(distances, rel=1e-6)


def test_other_standard_errors_against_statsmodels(problem):
    softmax, ordinal = problem(Softmax(3, pinned=True)), problem(Ordinal(4))
    first, second = (np.sqrt(covariance(o, solve(o).params).diagonal()) for o in (softmax, ordinal))
    oracle = sm.MNLogit(softmax.labels, with_ones(softmax)).fit(disp=False)
    assert first == pytest.approx(oracle.bse.ravel(), rel=1e-7)
    oracle = OrderedModel(ordinal.labels, ordinal.design.dense(), distr="logit")
    # Its later cut points are on another scale, and its Hessian is numerical.
    assert second[:5] == pytest.approx(oracle.fit(method="newton", disp=False).bse[:5], rel=1e-4)


@IDENTIFIED
@pytest.mark.parametrize("estimate", [covariance, sandwich_covariance])
def test_standard_errors_do_not_depend_on_units_or_offsets(problem, likelihood, estimate):
    plain, units = problem(likelihood, weighted=True), np.array([1e-6, 1, 100, 1e6])
    moved = plain.with_design(plain.design.dense() * units + [0, 1e7, 1.7e9, 0])
    first, second = (
        o.unpack(np.sqrt(estimate(o, solve(o).params).diagonal()))[0] for o in (plain, moved)
    )
    assert second * units[:, None] == pytest.approx(first, rel=1e-6)


@IDENTIFIED
def test_a_sampling_weight_is_a_cluster_of_copies(problem, likelihood):
    objective = problem(likelihood, weighted=True)
    params, (copies, rows) = solve(objective).params, repeated(objective)
    assert sandwich_covariance(objective, params) == pytest.approx(
        sandwich_covariance(copies, params, rows)
    )


@IDENTIFIED
def test_cooks_distance_is_close_to_a_refit(problem, likelihood):
    objective = problem(likelihood, rows=600)
    params = solve(objective).params
    errors = covariance(objective, params)
    moves = [solve(objective.take(np.delete(np.arange(600), r))).params - params for r in range(5)]
    refitted = [move @ np.linalg.solve(errors, move) / objective.size for move in moves]
    assert cooks_distances(objective, params)[:5] == pytest.approx(refitted, rel=0.1)


def lowest_where(value, start, contrast, level):
    """An independent constrained fit."""
    held = {"type": "eq", "fun": lambda params: contrast @ params - level}
    return optimize.minimize(value, start, constraints=held, method="SLSQP", tol=1e-14).fun


@pytest.mark.parametrize(
    ("likelihood", "firth"),
    [(Binary(), False), (Binary(), True), (Softmax(3, pinned=True), False), (Ordinal(4), False)],
)
@pytest.mark.parametrize("terms", [0, 2])
def test_profile_ends_are_where_the_test_rejects(problem, likelihood, firth, terms):
    objective = problem(likelihood, rows=60, terms=terms, weighted=True)
    fit = solve_firth(objective) if firth else solve(objective)
    value = (with_firth_prior(objective) if firth else objective).value
    contrast = np.linspace(1, -0.5, objective.size)
    low, high = Profile(objective, fit.params, firth).interval(contrast, 0.9)
    assert low < contrast @ fit.params < high
    for end in (low, high):
        deviance = (
            2 * objective.total * (lowest_where(value, fit.params, contrast, end) - fit.value)
        )
        assert deviance == pytest.approx(stats.chi2.ppf(0.9, 1), abs=1e-4)


def test_firth_adds_a_half_to_each_cell_of_a_table():
    X, counts = np.array([[0.0, 0], [0, 0], [1, 2], [1, 2]]), np.array([7, 3, 0, 5])
    solution = solve_firth(Objective(X, [0, 1, 0, 1], Binary(), row_weights=counts))
    base = np.log(3.5 / 7.5)
    assert (solution.converged, solution.aliased) == (True, (1,))
    assert solution.params == pytest.approx([np.log(5.5 / 0.5) - base, 0, base], abs=1e-7)


def test_firths_likelihood_ratio(problem):
    objective = problem(Binary(), rows=40)
    fit = solve_firth(objective)
    without = lowest_where(with_firth_prior(objective).value, fit.params, np.eye(5)[1], 0)
    expected = 2 * objective.total * (without - fit.value)
    found = Profile(objective, fit.params, firth=True).likelihood_ratio([1])
    assert found == pytest.approx(expected, abs=1e-6)


def test_variance_inflation_is_the_linear_models_where_all_rows_are_equally_uncertain(problem):
    objective = problem(Binary(), weighted=True)
    flat = objective.start()
    X = with_ones(repeated(objective)[0])
    singles = [variance_inflation_factor(X, term) for term in range(4)]
    assert variance_inflation(objective, flat, [[0], [1], [2], [3]]) == pytest.approx(singles)
    R, det = np.corrcoef(X[:, :4].T), np.linalg.det
    pair = det(R[:2, :2]) * det(R[2:, 2:]) / det(R)
    assert variance_inflation(objective, flat, [[0, 1]]) == pytest.approx([pair])


def test_the_proportional_odds_test_follows_chi_square_when_they_hold(problem):
    objectives = [problem(Ordinal(4), rows=500, terms=3, seed=seed) for seed in range(150)]
    whole, degrees, each = zip(
        *(proportional_odds_test(o, solve(o).params) for o in objectives), strict=True
    )
    assert set(degrees) == {6}
    assert stats.kstest(whole, stats.chi2(6).cdf).pvalue > 0.01
    assert stats.kstest(np.array(each)[:, 0], stats.chi2(2).cdf).pvalue > 0.01


def test_the_proportional_odds_test_names_the_term_at_fault(problem):
    plain = problem(Ordinal(3), rows=500, weighted=True)
    X = plain.design.dense() + np.outer(plain.labels == 1, [0, 0, 1, 0])
    objective = plain.with_design(X)
    params = solve(objective).params
    statistic, degrees, each = proportional_odds_test(objective, params)
    assert stats.chi2.sf(statistic, degrees) < 1e-6
    assert each.argmax() == 2
    assert proportional_odds_test(repeated(objective)[0], params)[0] == pytest.approx(statistic)
    two_levels = problem(Ordinal(2))
    assert proportional_odds_test(two_levels, solve(two_levels).params) is None


def separation_of(objective):
    solution = solve(objective)
    assert not solution.converged
    assert np.isfinite(solution.params).all()
    return find_separation(objective, solution)


@pytest.mark.parametrize("rows", [150, 20_000])
class TestSeparation:
    def test_complete(self, problem, likelihood, rows):
        plain = problem(likelihood, rows=rows)
        X = plain.design.dense()
        labels = np.digitize(X[:, 2], np.linspace(-0.5, 0.5, likelihood.classes - 1))
        awkward = np.column_stack([X[:, 0], X * [1, 1e3, 1e-3, 1] + 50])
        assert separation_of(Objective(awkward, labels, likelihood)) == Separation(True, (3,))

    def test_two_pure_levels(self, problem, likelihood, rows):
        plain = problem(likelihood, rows=rows)
        levels = np.zeros((rows, 2))
        levels[np.flatnonzero(plain.labels == 0)[:3], 0] = 1
        levels[np.flatnonzero(plain.labels == likelihood.classes - 1)[:1], 1] = 1
        objective = plain.with_design(np.hstack([plain.design.dense(), levels]))
        assert separation_of(objective) == Separation(False, (4, 5))

    def test_a_pure_reference_level(self, problem, likelihood, rows):
        plain = problem(likelihood, rows=rows)
        levels = np.eye(2)[np.arange(rows) % 2]
        levels[np.flatnonzero(plain.labels == 0)[:3]] = 0
        objective = plain.with_design(np.hstack([levels, plain.design.dense()]))
        assert separation_of(objective) == Separation(False, (0, 1))

    def test_overlap(self, problem, likelihood, rows):
        objective = problem(likelihood, rows=rows)
        assert find_separation(objective, Solution(objective.start(), 0, converged=False)) is None


def test_a_row_of_no_weight_does_not_prevent_separation():
    X, labels = np.arange(5.0)[:, None], [0, 0, 1, 1, 0]
    assert solve(Objective(X, labels, Binary())).converged
    assert separation_of(Objective(X, labels, Binary(), row_weights=[1, 2, 1, 1, 0])).complete


def test_a_large_model_is_searched_for_separation_among_its_largest_weights(problem):
    plain = problem(Softmax(12, pinned=True), rows=1500, terms=46)
    X = plain.design.dense() / 3
    X[:, 20] = (plain.labels == 3) * np.random.default_rng(0).uniform(-9, 1, 1500).clip(0)
    assert plain.size > MANY_PARAMETERS
    assert separation_of(plain.with_design(X)) == Separation(False, (20,))


def test_clusters_that_span_several_chunks_of_rows(problem):
    objective = problem(Binary(), rows=5000, terms=40)
    clusters = np.random.default_rng(0).integers(60, size=5000)
    clusters[::2] = 7
    oracle = sm.Logit(objective.labels, with_ones(objective)).fit(
        disp=False, cov_type="cluster", cov_kwds={"groups": clusters, "use_correction": False}
    )
    found = sandwich_covariance(objective, oracle.params, clusters)
    assert found == pytest.approx(oracle.cov_params() * 60 / 59, rel=1e-6)


def test_influence_among_many_levels_against_statsmodels():
    rng = np.random.default_rng(0)
    levels = np.eye(30)[np.arange(900) % 30, 1:]
    objective = Objective(levels, rng.integers(2, size=900), Binary())
    oracle = sm.GLM(objective.labels, with_ones(objective), sm.families.Binomial()).fit(tol=1e-14)
    expected = oracle.get_influence().cooks_distance[0]
    assert cooks_distances(objective, oracle.params) == pytest.approx(expected, rel=1e-6)


@IDENTIFIED
@pytest.mark.parametrize("rows", [40, 2000])
def test_a_likelihood_ratio_is_that_of_a_refit(problem, likelihood, rows):
    objective = problem(likelihood, rows=rows)
    fit = solve(objective)
    for terms in ([3], [0, 2], [0, 1, 2, 3]):
        refit = solve(objective.keep(np.delete(np.arange(4), terms)))
        found = Profile(objective, fit.params).likelihood_ratio(terms)
        assert found == pytest.approx(2 * rows * (refit.value - fit.value), abs=1e-5)


def test_too_large_a_check_of_proportional_odds_is_refused(problem):
    objective = problem(Ordinal(50), rows=2000, terms=103)
    with pytest.raises(InputError, match="103 weights at each of 49 cut points"):
        proportional_odds_test(objective, objective.start())
