"""The numerical core against answers from R, on raw, unscaled columns."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from logreg_core.maths.inference import (
    Profile,
    cooks_distances,
    covariance,
    find_separation,
    sandwich_covariance,
    solve_firth,
    variance_inflation,
)
from logreg_core.maths.objective import Binary, Objective, Ordinal, Penalty, Softmax
from logreg_core.maths.solver import Solution, solve

SIMULATED = Path(__file__).parents[1] / "answers"


def read(path, headerless):
    if path.suffix == ".xlsx":
        return pd.read_excel(path, engine="calamine")
    separator = ";" if "wine" in path.name else ","
    table = pd.read_csv(path, sep=separator, header=None if headerless else 0, na_values="?")
    return table.rename(columns=lambda position: str(position + 1)) if headerless else table


@pytest.fixture(params=["simulated", "public"])
def folder(request):
    return SIMULATED if request.param == "simulated" else request.getfixturevalue("real_tables")


def cases_with(folder, field, kinds=None):
    """Each case that has the field, with its objective, the names of its terms and its rows."""
    cases = json.loads((folder / "reference.json").read_text())
    chosen = [case for case in cases if field in case and case["kind"] in (kinds or [case["kind"]])]
    assert chosen
    for case in chosen:
        table = read(folder / case["file"], headerless=case["target"].isdigit())
        table = table.dropna(subset=[case["target"], *case["features"]])
        columns = table[case["features"]].astype(dict.fromkeys(case["categorical"], "category"))
        terms = pd.get_dummies(columns, prefix_sep="=", drop_first=True).astype(float)
        target = table[case["target"]].astype(str)
        if "classes" in case:
            count = len(case["classes"])
            labels = target.map(case["classes"].index)
            likelihood = Ordinal(count) if case["kind"] == "ordinal" else Softmax(count, True)
        else:
            labels, likelihood = target == case["positive"], Binary()
        weights = table[case["weights"]].to_numpy() if "weights" in case else None
        objective = Objective(terms.to_numpy(), labels.to_numpy(), likelihood, row_weights=weights)
        yield case, objective, list(terms), table


def in_order(case, terms, of_weights, of_cutpoints=None):
    if case["kind"] == "ordinal":
        return np.array([*(case[of_weights][t] for t in terms), *case[of_cutpoints].values()])
    prefixes = [f"{label}:" for label in case["classes"][1:]] if "classes" in case else [""]
    return np.array([case[of_weights][p + t] for t in [*terms, "intercept"] for p in prefixes])


def test_estimates_and_standard_errors(folder):
    kinds = ["binary", "multinomial", "ordinal", "firth"]
    for case, objective, terms, table in cases_with(folder, "std_err", kinds):
        solution = solve_firth(objective) if case["kind"] == "firth" else solve(objective)
        params, errors = solution.params, in_order(case, terms, "std_err", "threshold_std_err")
        assert solution.converged
        misses = (params - in_order(case, terms, "coef", "thresholds")) / errors
        assert np.abs(misses).max() < 1e-5, case["name"]
        if "group" in case:
            ours = sandwich_covariance(objective, params, table[case["group"]].factorize()[0])
        elif case.get("weight_kind") == "sampling":
            ours = sandwich_covariance(objective, params)
        else:
            ours = covariance(objective, params)
            log_likelihood = -objective.total * objective.value(params)
            assert log_likelihood == pytest.approx(case["loglik"], abs=1e-6), case["name"]
        assert np.sqrt(ours.diagonal()) == pytest.approx(errors, 1e-6), case["name"]


def test_the_linear_program_raises_no_false_alarm(folder):
    for _, objective, *_ in cases_with(folder, "loglik", ["binary", "multinomial", "ordinal"]):
        unfinished = Solution(objective.start(), np.inf, converged=False)
        assert find_separation(objective, unfinished) is None


def test_separation(folder):
    for case, objective, terms, _ in cases_with(folder, "separation"):
        solution = solve(objective)
        found = find_separation(objective, solution)
        assert not solution.converged
        assert found.complete == (case["separation"] == "complete")
        assert not solve(objective.keep(found.terms)).converged
        assert found.complete or [terms[term] for term in found.terms] in (["NV"], ["exposed"])


def test_penalized_estimates(folder):
    for case, objective, terms, _ in cases_with(folder, "term_scale"):
        scales = np.array([*(case["term_scale"][term] for term in terms), 1])
        scaled = objective.with_design(objective.design.dense() / scales[:-1])
        solution = solve(scaled.with_penalty(Penalty(case["strength"], case["l1_ratio"])))
        assert solution.params == pytest.approx(in_order(case, terms, "coef") * scales, abs=1e-5)
        assert np.count_nonzero(solution.params[:-1]) == case["nonzero"]


def test_profile_intervals(folder):
    for case, objective, terms, _ in cases_with(folder, "profile_ci_95"):
        params = solve(objective).params
        ours = np.array([*map(Profile(objective, params).interval, np.eye(objective.size))])
        misses = (ours - in_order(case, terms, "profile_ci_95")).T / in_order(
            case, terms, "std_err"
        )
        assert np.abs(misses).max() < 1e-5


def test_variance_inflation_and_cooks_distance():
    for case, objective, terms, _ in cases_with(SIMULATED, "vif"):
        params, owners = solve(objective).params, np.array([t.partition("=")[0] for t in terms])
        groups = [np.flatnonzero(owners == column) for column in case["vif"]]
        factors = variance_inflation(objective, params, groups)
        assert factors == pytest.approx(list(case["vif"].values()))
        assert cooks_distances(objective, params)[:20] == pytest.approx(case["cooks_distance"])
