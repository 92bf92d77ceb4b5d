"""Every fix that roles, rows and the audit offer, pressed as the page presses it."""

import io
import re
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest

from logreg_core import cli
from logreg_core.cache import Cache
from logreg_core.cli import terminal
from logreg_core.data.reading import ReadOptions, read_table
from logreg_core.data.roles import Roles
from logreg_core.data.suggest import suggest_roles
from logreg_core.model.spec import Spec
from logreg_core.notices import Fix, InputError
from logreg_core.project.table import Table
from logreg_core.project.upload import Upload
from logreg_core.study import Study

SIZE = 300
RANDOM = np.random.default_rng(0)
X, Z = RANDOM.normal(size=(2, SIZE)).round(2)
NOISE, ROW = RANDOM.logistic(size=SIZE), np.arange(SIZE)
Y, REGION = (2 * X + NOISE > 0) * 1, RANDOM.integers(1, 5, SIZE)
GRADE = np.array(["low", "mid", "high"])[np.digitize(X + NOISE, [-1, 1])]
TRIALS = RANDOM.integers(2, 6, SIZE)
EVENTS = RANDOM.binomial(TRIALS, 1 / (1 + np.exp(-X)))


def but_row_11(values, value):
    return np.where(ROW == 9, value, values)


def started(columns, roles, spec):
    frame = pd.DataFrame({"x": X, "z": Z, "y": Y} | columns)
    table = Table(Upload("trial.csv", frame.to_csv(index=False).encode()), Spec(**spec))
    dataset = table.dataset(cache := Cache())
    table = table.but(chosen_roles=suggest_roles(dataset, "y", **roles))
    return table, Study(dataset, table.chosen_roles, table.spec, cache=cache)


def pressed(table, study, fix):
    if fix.reading:
        return table.fixed(fix, study.cache).study(study.cache)
    return study.fixed(fix)


def findings(study):
    return [*study.audit, *study.row_notices, *study.left_out]


REFUSALS = [
    ({"y": but_row_11(Y, 5)}, {}, {}, r"“5” \(row 11\).*--skip-row 11.*--cut"),
    ({"y": but_row_11(GRADE, "hgih")}, {}, {}, "row 11.*--skip-row"),
    ({"y": X + NOISE}, {}, {}, "measurement.*--cut"),
    ({}, {"cut": 9}, {}, "only one class.*--cut 1"),
    ({"y": RANDOM.binomial(50 * TRIALS, 0.9), "m": 50 * TRIALS}, {}, {}, "--trials.*--cut"),
    ({"y": [f"c{k % 60}" for k in ROW]}, {}, {}, "limit is 50.*--positive"),
    ({"y": GRADE}, {"positive": ["low", "mid", "high"]}, {}, "Every class"),
    ({"y": GRADE}, {"positive": ["top"]}, {}, "no value “top”"),
    ({"y": GRADE}, {"references": [("y", "top")]}, {}, "no value “top”"),
    ({"y": GRADE}, {"order": ["low", "mid"]}, {}, "leaves out “high”.*--order"),
    ({"y": GRADE}, {"order": ["low", "low", "mid", "high"]}, {}, "more than once"),
    ({"y": GRADE}, {"cut": 1}, {}, "not numeric"),
    ({"g": GRADE}, {"references": [("g", "top")]}, {}, "no value “top”"),
    ({}, {"references": [("x", "1")]}, {}, "--categorical"),
    ({"y": but_row_11(EVENTS, 9), "n": TRIALS}, {"trials": "n"}, {}, "more than.*row 11"),
    ({"y": but_row_11(EVENTS, 1.5), "n": TRIALS}, {"trials": "n"}, {}, "whole number.*row 11"),
    ({"y": EVENTS, "n": GRADE}, {"trials": "n"}, {}, "not numeric.*--trials"),
    ({"w": but_row_11(TRIALS, -1)}, {"weights": "w"}, {}, "-1 in row 11.*--skip-row"),
    ({"w": GRADE}, {"weights": "w"}, {}, "must be numbers"),
    ({"g": 1}, {"group": "g"}, {}, "one group"),
    ({"t": GRADE}, {"time": "t"}, {}, "needs dates"),
    ({"t": 1}, {"time": "t"}, {}, "No rows are later.*--test-size 0"),
    ({"e": np.nan}, {"features": ["x", "e"]}, {}, "is empty"),
    ({}, {}, {"test_size": 0.001}, "--test-size 0"),
    ({"z": np.where(Y, Z, np.nan)}, {"features": ["x", "z"]}, {"missing": "drop"}, "“z”.*impute"),
]


@pytest.mark.parametrize(
    ("columns", "roles", "spec", "words"), REFUSALS, ids=[r[3] for r in REFUSALS]
)
def test_a_refusal_has_a_way_on(columns, roles, spec, words):
    table, study = started(columns, roles, spec)
    with pytest.raises(InputError) as refusal:
        _ = study.optimum
    assert re.search(words, terminal.refusal(refusal.value, cli.fit))
    assert refusal.value.fixes
    for fix in refusal.value.fixes:
        assert pressed(table, study, fix).optimum.converged, fix.label


NOTICES = [
    ("positive_class", {"y": Y + 1}, {}, {}),
    ("ordered_labels", {"y": GRADE}, {}, {}),
    ("grouped_counts", {"y": EVENTS, "eggs": TRIALS}, {}, {}),
    ("stray_classes", {"y": np.where(ROW < 7, 9, Y)}, {}, {}),
    ("codes", {"store_id": REGION}, {}, {}),
    ("weight_kind", {"w": TRIALS}, {"weights": "w"}, {}),
    ("rows_dropped", {"z": np.where(ROW % 3, Z, np.nan)}, {}, {"missing": "drop"}),
    ("leakage", {"refund": Y * (1 + ROW % 40), "days": Y * (3 + ROW % 17)}, {}, {}),
    ("missing_code", {"z": np.where(ROW % 9, Z, -999)}, {}, {}),
    ("outlier", {"x": but_row_11(X, 7500)}, {}, {}),
    ("codes", {"region": REGION, "y": (4 * (REGION % 3 == 1) - 2 + NOISE > 0) * 1}, {}, {}),
    ("rare_reference", {"site": np.where(ROW < 5, "a", GRADE[::-1])}, {}, {}),
    ("identifier", {"patient": ROW // 5}, {"features": ["x", "patient"]}, {}),
    ("date", {"visit": 45_000 + ROW * 7 % 97}, {}, {}),
    ("aliased", {"copy": X}, {}, {}),
    ("counts", {"x": GRADE, "z": GRADE[::-1], "Freq": TRIALS}, {}, {}),
]


@pytest.mark.parametrize(("kind", "columns", "roles", "spec"), NOTICES, ids=[n[0] for n in NOTICES])
def test_a_fix_ends_its_notice(kind, columns, roles, spec):
    table, study = started(columns, roles, spec)
    (notice,) = (notice for notice in findings(study) if notice.kind == kind)
    assert notice.fixes
    for fix in notice.fixes:
        after = pressed(table, study, fix)
        assert after.optimum.converged
        assert not [n for n in (*after.audit, *after.row_notices) if n.kind == kind and n.fixes]


def after_first_fix(kind):
    table, study = started(*next(case[1:] for case in NOTICES[::-1] if case[0] == kind))
    (notice,) = (notice for notice in findings(study) if notice.kind == kind)
    return study, notice, pressed(table, study, notice.fixes[0])


def test_fixes_do_what_they_say():
    before, _, after = after_first_fix("positive_class")
    assert after.rows.classes == before.rows.classes[::-1] == ("2", "1")
    assert after_first_fix("ordered_labels")[2].rows.family == "ordinal"
    assert after_first_fix("grouped_counts")[2].rows.total == TRIALS.sum()
    assert after_first_fix("leakage")[1].columns == ("refund", "days")
    before, notice, after = after_first_fix("rows_dropped")
    assert "“z” lacks 33%" in notice.message
    assert (len(before.rows), len(after.rows)) == (200, 300)
    assert "7500 in row 11" in after_first_fix("outlier")[1].message
    for kind, penalty in (("outlier", "none"), ("codes", "l2")):
        before, after = (study.but(penalty=penalty) for study in after_first_fix(kind)[::2])
        assert after.losses(after.fit)["training"] < 0.9 * before.losses(before.fit)["training"]


@pytest.mark.parametrize(("kind", "columns", "roles", "spec"), NOTICES, ids=[n[0] for n in NOTICES])
def test_the_command_names_options_that_do_as_the_button_does(kind, columns, roles, spec):
    (notice,) = (n for n in findings(started(columns, roles, spec)[1]) if n.kind == kind)
    assert "--" not in notice.message
    if keywords := notice.fixes[0].keywords:
        first_way = re.search(r"\(use (.*?)(?: or --|\)\.$)", terminal.note(notice, cli.fit))[1]
        arguments = [__file__, "--target", "y", *shlex.split(first_way)]
        given = cli.fit.make_context("fit", arguments).params
        for name, value in keywords.items():
            expected = tuple(map("=".join, value)) if name == "references" else value
            assert given[name] == expected


def test_imbalance_gets_a_threshold_and_the_same_probabilities():
    _, study = started({"y": (X + NOISE > 3.2) * 1}, {}, {})
    (notice,) = study.audit
    after = study.fixed(notice.fixes[0])
    assert after.threshold < 0.5
    np.testing.assert_array_equal(after.optimum.params, study.optimum.params)


def test_a_repeated_id_is_offered_as_the_group():
    _, study = started({"patient": [f"P{k}" for k in ROW // 5]}, {}, {})
    (notice,) = study.left_out
    after = study.fixed(notice.fixes[0])
    assert after.roles == Roles(target="y", features=["x", "z"], group="patient")
    assert set(after.train.groups).isdisjoint(after.test.groups)


def test_a_reference_whose_rows_are_set_aside_gives_way():
    site = np.where(ROW < 5, "c", np.where(ROW % 2, "a", "b"))
    columns = {"site": site, "y": np.where(ROW < 5, np.nan, Y)}
    _, study = started(columns, {"references": [("site", "c")]}, {})
    assert "site=b" in study.problem.features.names
    assert "“a” takes its place" in study.row_notices[-1].message


def test_a_sparse_column_stays_if_its_gaps_predict_the_class_and_do_not_give_it():
    ordered = np.random.default_rng(1).random(SIZE) < np.where(Y, 0.6, 0.1)
    filled = {"lab": ordered, "note": ROW % 3 == 0, "refund": (Y == 1) & (ROW > 15)}
    _, study = started({name: np.where(own, Z, np.nan) for name, own in filled.items()}, {}, {})
    assert study.roles.features == ("x", "z", "lab")
    assert "lab=(missing)" in study.problem.features.names


def test_the_command_names_a_flag_only_if_it_makes_the_change():
    changes = [{"infinity_is_missing": True}, {"na_is_missing": False}]
    fixes = [Fix("", spec={"scale": True}), *(Fix("", reading=own) for own in changes)]
    sentence = terminal.refusal(InputError("No.", *fixes), cli.fit)
    assert sentence == "No (use --infinity-missing or --na-level)."


def test_the_table_that_was_taken_from_several_is_named():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("test.csv", "x,y\n1,a\n2,b\n3,a\n")
        archive.writestr("train.csv", "x,y\n1,a\n2,b\n")
    (notice,) = read_table(content.getvalue()).notices
    assert notice.message == "Read “test.csv”, and not “train.csv”."
    chosen = read_table(content.getvalue(), options=ReadOptions(**notice.fixes[0].reading))
    assert (len(chosen.table), chosen.notices) == (2, ())


def test_course_numbers_are_no_mix_of_units():
    suffixes = np.array([""] * 8 + list("ABCDABCD") + ["CL", "ML"])
    _, study = started({"course": [f"{k}{suffixes[k % 18]}" for k in ROW]}, {}, {})
    assert study.roles.features == ("x", "z")
