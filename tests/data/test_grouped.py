"""Grouped counts are their individual cases."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from logreg_core.data.dataset import Dataset
from logreg_core.data.reading import read_table
from logreg_core.data.roles import Roles
from logreg_core.data.selection import labeled_rows, select_rows
from logreg_core.data.suggest import suggest_roles
from logreg_core.model.spec import Spec
from logreg_core.notices import InputError
from logreg_core.study import Study

RANDOM = np.random.default_rng(0)
DOSE = np.repeat([0.5, 1, 2, 3, 4, 6], 4)
TRIALS = RANDOM.integers(6, 15, len(DOSE))
EVENTS = RANDOM.binomial(TRIALS, 1 / (1 + np.exp(2 - 0.7 * DOSE)))
FORMS = {
    "count": ({"tested": TRIALS, "died": EVENTS}, {"target": "died", "trials": "tested"}),
    "german": (
        {"gestorben": EVENTS, "Anzahl": TRIALS},
        {"target": "gestorben", "trials": "Anzahl"},
    ),
    "share": ({"n": TRIALS, "p": (EVENTS / TRIALS).round(3)}, {"target": "p", "trials": "n"}),
    "percent": (
        {"N": TRIALS, "pct cured": (100 * EVENTS / TRIALS).round()},
        {"target": "pct cured", "trials": "N"},
    ),
    "yes and no": ({"ja": EVENTS, "nein": TRIALS - EVENTS}, {"target": "ja", "failures": "nein"}),
    "one cell": (
        {"dood": [f"{k}/{n}" for k, n in zip(EVENTS, TRIALS, strict=True)]},
        {"target": "dood", "trials": "dood"},
    ),
    "everything": (
        {"alive": TRIALS - EVENTS, "dead": EVENTS, "total": TRIALS, "share": EVENTS / TRIALS},
        {"target": "dead", "failures": "alive"},
    ),
}


def dataset_of(**columns):
    return Dataset.from_frame(pd.DataFrame({"dose": DOSE} | columns))


def long_form(**more):
    outcomes = [[1] * k + [0] * (n - k) for k, n in zip(EVENTS, TRIALS, strict=True)]
    columns = {name: np.repeat(values, TRIALS) for name, values in ({"dose": DOSE} | more).items()}
    return Dataset.from_frame(pd.DataFrame(columns | {"y": np.concatenate(outcomes)}))


@pytest.mark.parametrize("form", FORMS)
def test_a_plain_form_is_the_default_and_fits_as_in_statsmodels(form):
    columns, keywords = FORMS[form]
    dataset = dataset_of(**columns)
    roles = suggest_roles(dataset)
    assert roles == Roles(features=["dose"], **keywords)
    study = Study(dataset, roles, Spec(penalty="none", test_size=0, scale=False))
    counts = np.column_stack([EVENTS, TRIALS - EVENTS])
    expected = sm.GLM(counts, sm.add_constant(DOSE), sm.families.Binomial()).fit()
    np.testing.assert_allclose(study.optimum.params[::-1], expected.params, rtol=1e-6)
    assert [notice.kind for notice in study.row_notices] == ["grouped_counts"]


@pytest.mark.parametrize("stratify", [True, False])
@pytest.mark.parametrize(
    "part",
    [
        {},
        {"group": "more"},
        {"time": "more"},
        {"weights": "more", "weight_kind": "sampling"},
    ],
    ids=str,
)
def test_splits_and_scores_are_those_of_the_long_file(part, stratify):
    more, spec = np.arange(len(DOSE)) % 7 + 1, Spec(stratify=stratify)
    short = dataset_of(died=EVENTS, n=TRIALS, more=more)
    grouped = Study(short, Roles(target="died", trials="n", features=["dose"], **part), spec)
    long = Study(long_form(more=more), Roles(target="y", features=["dose"], **part), spec)
    np.testing.assert_allclose(grouped.optimum.params, long.optimum.params, rtol=1e-6)
    for source in ("test", "cross-validated")[: 1 + stratify]:
        for name, score in long.scores(source).items():
            assert grouped.scores(source)[name].value == pytest.approx(score.value, rel=1e-5), name


def test_a_share_weighted_by_its_trials_is_read_as_r_reads_it():
    dataset = dataset_of(k=TRIALS, y=EVENTS / TRIALS)
    roles = suggest_roles(dataset, "y", weights="k")
    assert roles == Roles(target="y", trials="k", features=["dose"])


@pytest.mark.parametrize(
    "columns",
    [
        {"y": np.arange(24) % 4, "total": 20 + np.arange(24) % 5},
        {"cluster": [0, 1, 0, 2, 0, 1, 1, 0] * 3, "size": 20 + np.arange(24) * 7 % 31},
        {"died": [0, 1, 0, 2, 0, 1, 1, 0] * 3, "size": 20 + np.arange(24) * 7 % 31},
        {"death rate": 3 * EVENTS, "n": 100 * TRIALS},
        {"y": np.arange(24) % 5 + 1, "age": 30 + np.arange(24) % 11},
    ],
)
def test_classes_beside_a_larger_number_stay_classes(columns):
    assert suggest_roles(dataset_of(**columns), next(iter(columns))).outcome.kind == "classes"


def test_a_few_successes_beside_failures_of_any_name_are_asked_about():
    size = 2 + np.arange(len(DOSE)) % 2
    boys = np.round(size * DOSE / 6)
    dataset = dataset_of(boys=boys, girls=size - boys)
    (notice,) = select_rows(dataset, suggest_roles(dataset, "boys"))[1]
    assert notice.fixes[0].roles["failures"] == "girls"


def offered(dataset):
    """The suggested roles, and the fixes of the question or the refusal that they meet."""
    roles = suggest_roles(dataset)
    try:
        return roles, [fix for notice in select_rows(dataset, roles)[1] for fix in notice.fixes]
    except InputError as error:
        return roles, error.fixes


@pytest.mark.parametrize(
    "columns",
    [
        {"c1": [10, 20, 30, 40], "c2": [4, 5, 6, 7], "c3": [0, 0, 4, 7]},
        {"c1": [0.5, 1, 2, 4, 8, 16], "c2": [6, 5, 6, 5, 6, 5], "c3": [0, 0, 2, 2, 5, 5]},
        {"c1": [1, 2, 3, 4, 5, 6], "c3": [1, 4, 9, 13, 18, 19], "c2": [20, 20, 21, 21, 20, 20]},
        {"c1": range(1, 13), "c2": 5, "c3": [0, 1, 0, 1, 1, 2, 4, 4, 5, 5, 3, 5]},
        {"c0": [*"MMMMFFFF"], "c1": [1, 2, 4, 8] * 2, "c2": 20, "c3": [1, 4, 9, 19, 0, 2, 10, 16]},
    ],
)
def test_a_few_rows_of_counts_under_any_names_are_asked_about(columns):
    dataset = Dataset.from_frame(pd.DataFrame(columns))
    roles, fixes = offered(dataset)
    roles = roles.but(**fixes[0].roles)
    assert (roles.target, roles.outcome.trials) == ("c3", "c2")
    assert set(roles.features) == columns.keys() - {"c2", "c3"}
    assert select_rows(dataset, roles)[0].class_counts[1] == sum(columns["c3"])


def test_a_few_rows_of_classes_that_follow_a_column_raise_no_question():
    columns = {"c1": [1.2, 2.1, 2.9, 4.4, 5.3, 6.1], "c2": [31, 45, 28, 52, 39, 44]}
    dataset = Dataset.from_frame(pd.DataFrame(columns | {"c3": [0, 0, 1, 1, 2, 2]}))
    assert offered(dataset) == (Roles(target="c3", features=["c1", "c2"]), [])


@pytest.mark.parametrize(
    ("name", "cells", "asks"),
    [
        ("y", ["1/5", "3/5", "5/5"], True),
        ("apoe", ["2/3", "3/3", "3/4", "4/4"], True),
        ("call", ["0/0", "0/1", "1/1"], False),
        ("pressure", ["120/80", "140/90", "160/100"], False),
    ],
)
def test_a_few_labels_with_a_slash_stay_classes(name, cells, asks):
    roles, fixes = offered(dataset_of(**{name: np.resize(cells, len(DOSE))}))
    assert roles.outcome.kind == "classes"
    assert any(fix.roles.get("trials") == name for fix in fixes) == asks


@pytest.mark.parametrize(
    "cells",
    [
        [f"{k}/16" for k in range(1, 16, 2)] + ["1/8", "3/8", "5/8", "7/8"],
        [f"{month}/{day}" for month in (1, 2, 3) for day in (4, 11, 18, 25)],
        [f"{month}/2024" for month in range(1, 13)],
        [f"{year}/{year + 1}" for year in range(2008, 2020)],
        [f"20/{feet}" for feet in range(20, 130, 10)] + ["6/6"],
        [f"{mark}/10" for mark in range(11)],
    ],
    ids=["sizes", "days", "months", "seasons", "eyesight", "marks"],
)
def test_many_labels_with_a_slash_are_only_asked_about(cells):
    table = pd.DataFrame({"x": np.sin(np.arange(120)), "y": np.resize(cells, 120)})
    roles, fixes = offered(Dataset.from_frame(table))
    assert roles.outcome.kind == "classes"
    assert any(fix.roles.get("trials") == "y" for fix in fixes)


@pytest.mark.parametrize(("cell", "fault"), [("9/7", "more successes"), ("lost", "written as")])
def test_a_mistyped_cell_of_counts_is_pointed_out(cell, fault):
    dataset = dataset_of(dood=[*FORMS["one cell"][0]["dood"][:-1], cell])
    with pytest.raises(InputError, match=f"{fault}.*{cell} in row 24"):
        select_rows(dataset, suggest_roles(dataset))


def test_another_file_gives_its_cases():
    roles = Roles(target="died", trials="n", features=["dose"], weights="absent")
    other = dataset_of(died=[np.nan, *EVENTS[1:]], n=TRIALS)
    rows, (notice,) = labeled_rows(other, roles, ("not died", "died"), "binary")
    assert rows.class_counts.tolist() == [(TRIALS - EVENTS)[1:].sum(), EVENTS[1:].sum()]
    assert "row 1" in notice.message
    assert rows.total == select_rows(other, roles.but(weights=None))[0].total


def test_a_mistyped_count_is_pointed_out():
    dataset = dataset_of(tested=TRIALS, died=[*EVENTS[:-1], 70])
    with pytest.raises(InputError, match="70 in row 24"):
        select_rows(dataset, suggest_roles(dataset))


def test_severity_beside_an_unnamed_age_raises_no_question(real_tables):
    dataset = read_table(real_tables / "processed.cleveland.data")
    assert select_rows(dataset, suggest_roles(dataset))[1] == ()
