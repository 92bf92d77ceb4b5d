import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logreg_core import InputError, Model, score_file
from logreg_core.analysis.assessment import assess_file
from logreg_core.data.dataset import ColumnFormat
from logreg_core.data.writing import csv_bytes
from logreg_core.files import atomic_file
from logreg_core.model import file
from tests.tables import FEATURES, TARGETS, mixed_table, study_on

SAVED = Path(__file__).with_name("saved")
CASES = (
    b"income,id,flag,color,age\n20000,007,1,red,50.50\n30000,008,0,mauve,\n9e9,=1+1,0, BLUE,40\n"
)


@pytest.fixture(scope="module")
def model():
    return study_on(mixed_table()).model


@pytest.mark.parametrize("family", TARGETS)
def test_a_saved_model_predicts_identically(family, tmp_path):
    study = study_on(
        mixed_table(gaps=True),
        family,
        degree=2,
        shapes={"income": "spline"},
        interactions=[("income", "color")],
    )
    study.model.save(tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    assert loaded == study.model
    np.testing.assert_array_equal(
        loaded.probabilities(study.test.features), study.evaluation().predictions.probabilities
    )


@pytest.mark.parametrize("family", TARGETS)
def test_version_1_files_keep_their_predictions(family):
    """These files are never regenerated: every release has to open them."""
    scored = score_file(Model.load(SAVED / f"{family}-v1.json"), SAVED / "cases.csv")
    expected = json.loads((SAVED / "probabilities-v1.json").read_text())[family]
    np.testing.assert_allclose(scored.probabilities, expected, rtol=1e-12)


RELEASED = json.loads((SAVED / "more-probabilities-v1.json").read_text())


@pytest.mark.parametrize("name", RELEASED)
def test_every_kind_of_version_1_file_opens_whole_and_survives_being_saved_again(name):
    saved = json.loads((SAVED / f"{name}-v1.json").read_text())
    model = Model.load(SAVED / f"{name}-v1.json")
    assert Model.from_json(model.to_json()) == model
    scored = score_file(model, SAVED / "more-cases.csv")
    np.testing.assert_allclose(scored.probabilities, RELEASED[name], rtol=1e-12)
    for field in ("family", "threshold", "source", "converged", "rows_used", "test_scores"):
        assert getattr(model, field) == saved[field]
    assert {name: getattr(model.spec, name) for name in saved["spec"]} == saved["spec"]
    roles = json.loads(json.dumps(model.roles.flat()))
    assert roles.items() >= {k: v for k, v in saved["roles"].items() if v}.items()


FROZEN = json.loads((SAVED / "probabilities-v2.json").read_text())


@pytest.mark.parametrize("name", FROZEN)
def test_version_2_files_open_whole(name):
    """These too are never regenerated. Between them they hold every kind of basis."""
    saved = json.loads((SAVED / f"{name}-v2.json").read_text("utf-8"))
    model = Model.load(SAVED / f"{name}-v2.json")
    scored = score_file(model, SAVED / "more-cases.csv")
    np.testing.assert_allclose(scored.probabilities, FROZEN[name], rtol=1e-12)
    assert json.loads(model.to_json()) == saved


def test_the_latest_schema_has_a_place_for_all_that_a_column_remembers():
    assert file.version2.Format.model_fields.keys() == ColumnFormat.model_fields.keys()


def test_no_schema_imports_a_live_class():
    for schema in Path(file.__file__).parent.glob("version*.py"):
        assert "logreg_core" not in schema.read_text("utf-8")


def test_a_file_that_cannot_be_opened_gets_a_sentence(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        Model.load(tmp_path / "absent.json")


def test_scoring_keeps_cells_as_written_and_flags_doubts(model):
    scored = score_file(model, CASES)
    table = pd.read_csv(io.BytesIO(csv_bytes(scored.table)), dtype=str, keep_default_na=False)
    assert list(table) == [
        *("income", "id", "flag", "color", "age"),
        "prediction",
        "probability_no",
        "probability_yes",
        "flags",
    ]
    assert table["id"].tolist() == ["007", "008", "'=1+1"]
    assert table["age"].tolist() == ["50.50", "", "40"]
    assert table["flags"].tolist() == [
        "",
        "unseen level: color; missing: age",
        "out of range: income",
    ]
    assert {notice.kind for notice in scored.notices} >= {"imputed", "unseen_level", "out_of_range"}
    first = model.features.typical_rows(
        1, dict(zip(FEATURES, ("red", 50.5, 1.0, 2e4), strict=True))
    )
    assert float(table["probability_yes"][0]) == scored.probabilities[0, 1]
    # On some processors BLAS adds up one row in another order than several.
    assert scored.probabilities[0] == pytest.approx(model.probabilities(first)[0], abs=1e-15)


def test_scoring_overwrites_no_column(model):
    once = csv_bytes(score_file(model, CASES).table)
    names = score_file(model, once).table.column_names
    assert names[-4:] == ["prediction_2", "probability_no_2", "probability_yes_2", "flags_2"]


@pytest.mark.parametrize(
    "roles",
    [
        {"weights": "count"},
        {"target": "grade", "positive": ("low", "mid")},
        {"target": "count", "cut": 2},
    ],
)
def test_a_file_with_the_target_is_judged_as_in_training(roles):
    study = study_on(mixed_table(), roles=roles, test_size=0)
    judged = assess_file(study.model, csv_bytes(mixed_table())).predictions
    np.testing.assert_array_equal(
        judged.confusion(0.5), study.evaluation("training").predictions.confusion(0.5)
    )


def test_a_missing_column_is_named(model):
    with pytest.raises(InputError, match="income"):
        score_file(model, b"flag,color,age\n1,red,50\n")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer release"),
        ({"format": "other"}, "not a model saved by"),
        ({"weights": [[1.0]]}, "weights do not match"),
        ({"intercepts": [float("nan")]}, "finite"),
        ({"classes": ["a", "b", "c"]}, "classes do not suit"),
        ({"threshold": 7}, "threshold"),
        ({"roles": {"target": "age", "features": FEATURES}}, "is the target"),
        ({"roles": {"target": "passed", "features": ["age"]}}, "not the features"),
        ({"spec": {"degree": 99}}, "degree cannot be 99"),
    ],
)
def test_a_wrong_file_gets_a_sentence(model, change, message):
    with pytest.raises(InputError, match=message):
        Model.from_json(json.dumps(json.loads(model.to_json()) | change).encode())


@settings(max_examples=300)
@given(
    st.sampled_from(list(TARGETS)),
    st.integers(0, 10**6),
    st.sampled_from([*b'019-e.,"{}[]x\xff', None]),
)
def test_a_damaged_file_is_refused_or_still_gives_probabilities(family, place, byte):
    content = bytearray(json.dumps(json.loads((SAVED / f"{family}-v1.json").read_bytes())).encode())
    place %= len(content)
    content[place : place + 1] = [] if byte is None else [byte]
    try:
        probabilities = score_file(
            Model.from_json(bytes(content)), SAVED / "cases.csv"
        ).probabilities
    except InputError:
        return
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")

    def fail_halfway():
        with atomic_file(path) as sink:
            sink.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space"):
        fail_halfway()
    assert [kept.read_text() for kept in tmp_path.iterdir()] == ["old"]
