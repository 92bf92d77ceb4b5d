"""`fit` in a notebook."""

import json
import re
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from nbclient import NotebookClient

import logreg_core
from logreg_core import InputError, Spec, SpecClassifier, fit
from logreg_core.cli import main
from logreg_core.data.builtin.catalog import Recipe
from logreg_core.data.writing import csv_bytes
from logreg_core.export.gallery import FIGURES
from tests.tables import HOSTILE, hostile_table, mixed_table


@pytest.fixture(scope="module")
def frame():
    """With the dtypes and the index that a notebook's table has."""
    table = mixed_table(gaps=True).drop(columns="grade")
    table = table.astype({"income": int, "count": "Int64", "flag": bool, "color": object})
    return table.assign(passed=(table["passed"] == "yes") * 1).set_axis(np.arange(300)[::-1] * 3)


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("", {}),
        (
            "--shape age=spline --interaction color age --penalty none --test-size 0",
            {"shapes": {"age": "spline"}, "interactions": [("color", "age")]}
            | {"penalty": "none", "test_size": 0},
        ),
        (
            "--categorical count --reference count=2 --positive 0 --strength auto --pool color=70",
            {"categorical": "count", "references": {"count": 2}, "positive": 0}
            | {"strength": "auto", "pool": {"color": 70}},
        ),
        ("--auto --no-stratify", {"auto": True, "stratify": False}),
        ("--optimizer adam --steps 9", {"optimizer": "adam", "steps": 9}),
    ],
)
def test_a_frame_gives_the_commands_numbers(frame, options, keywords, tmp_path, capsys):
    frame.to_csv(tmp_path / "t.csv", index=False)
    main(["fit", str(tmp_path / "t.csv"), "--target", "passed", *options.split(), "--json"])
    theirs = json.loads(capsys.readouterr().out)
    for study in (fit(data, "passed", **keywords) for data in (frame, tmp_path / "t.csv")):
        assert study.roles.features == ("color", "age", "flag", "income", "count")
        assert study.fit.log_likelihood == pytest.approx(theirs["log_likelihood"], rel=1e-12)
        assert study.coefficients.table["term"].tolist() == [
            entry["term"] for entry in theirs["coefficients"]
        ]


def test_predictions_come_on_the_frames_own_index(frame):
    study = fit(frame, "passed", test_size=0)
    found = study.model.predict(frame.iloc[:, ::-1])
    assert list(found) == ["prediction", "probability_0", "probability_1", "flags"]
    assert found.index.equals(frame.index)
    np.testing.assert_allclose(
        found.iloc[:, 1:3], study.evaluation("train").predictions.probabilities
    )


def test_a_table_that_was_changed_after_a_fit_is_fitted_as_it_is_now():
    dataset = logreg_core.read_table(pd.DataFrame({"x": [1, 2, 4, 3, 7, 9], "y": [0, 1] * 3}))
    before = fit(dataset, "y", test_size=0).model.weight_matrix
    dataset.table["x"] *= -1
    assert fit(dataset, "y", test_size=0).model.weight_matrix == pytest.approx(-before)


def test_columns_may_be_named_by_numbers():
    numbered = pd.DataFrame(mixed_table()[["age", "flag", "income"]].to_numpy())
    study = fit(numbered, 1, shapes={0: "bins:2"}, features=[0])
    assert study.model.features.terms[0].columns == ("0",)
    assert len(study.model.predict(numbered)) == 300


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"penalti": "l1"}, "did you mean “penalty”"),
        ({"shapes": {"agee": "log"}}, "did you mean “age”"),
        ({"shapes": {"color": "log"}}, "“color” is categorical"),
        ({"shapes": "age"}, "“shapes” cannot be"),
        ({"interactions": ("age", "flag")}, "interactions cannot"),
        ({"interactions": [("age", "flag")], "features": "age"}, "“flag” is not a feature"),
        ({"separator": ";"}, "only apply to a file"),
        ({"auto": True, "strength": "auto"}, "nothing to tune"),
    ],
)
def test_a_slip_gets_a_sentence(frame, options, cause):
    with pytest.raises(InputError, match=cause):
        fit(frame, "passed", **options)


def test_a_keyword_without_effect_gets_a_warning(frame):
    with pytest.warns(UserWarning, match="“shapes” and “penalty”"):
        fit(frame, "passed", auto=True, shapes={"age": "spline"}, penalty="none", seed=1)


@pytest.mark.parametrize("target", ["passed", "grade"])
def test_every_figure_is_a_titled_plotly_figure(target):
    study = fit(mixed_table(), target, features=["age", "color"]).but(steps=20)
    with pytest.raises(InputError, match=", ".join(f"“{n}”" for n in list(FIGURES)[:-1])):
        study.figure("confusing")
    for name in FIGURES.keys() - ({"cost", "net_benefit"} if target == "grade" else set()):
        figure = study.figure(name)
        assert isinstance(figure, go.Figure)
        assert figure.data
        assert figure.layout.title.text


def test_reprs_are_short_and_users_text_stays_text():
    study = fit(hostile_table(), "grade", features=HOSTILE).but(steps=5)
    assert all(len(repr(part)) < 100 for part in (study, study.model, study.animation()))
    assert len(repr(study.dataset)) < 100
    assert "<img" in str(study.summary())
    assert "<img" not in study._repr_html_()
    assert {"summary", "figure", "model"} <= set(dir(study))
    assert {"fit", "Model"} <= set(dir(logreg_core))


def test_the_documented_example_runs_in_a_jupyter_kernel(tmp_path, monkeypatch):
    root = Path(__file__).parents[1]
    monkeypatch.setenv("PYTHONPATH", str(root))
    (tmp_path / "customers.csv").write_bytes(csv_bytes(Recipe(data="customers").build().table))
    section = (root / "docs" / "python.md").read_text("utf-8").split("\n## ")[1]
    cells = map(nbformat.v4.new_code_cell, re.findall(r"```python\n(.*?)```", section, re.DOTALL))
    notebook = nbformat.v4.new_notebook(cells=list(cells))
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    summary, predictions, figure, animation = (cell.outputs[-1].data for cell in notebook.cells)
    assert "spline(age,2)" in summary["text/html"]
    assert "probability_yes" in predictions["text/html"]
    assert figure["application/vnd.plotly.v1+json"]["data"][0]["type"] == "heatmap"
    assert animation["text/html"].startswith("<iframe")


def test_the_spec_classifier_refuses_swapped_columns_and_gaps():
    table = mixed_table()
    terms = table[["age", "flag"]]
    model = SpecClassifier(Spec()).fit(terms, table["passed"])
    with pytest.raises(ValueError, match="same order"):
        model.predict(terms[["flag", "age"]])
    with pytest.raises(ValueError, match="NaN"):
        model.predict(terms.assign(age=np.nan))
    with pytest.raises(InputError, match="cannot have 3 classes"):
        SpecClassifier(Spec()).fit(terms, table["grade"])


def test_the_spec_classifier_keeps_the_order_of_ordered_labels():
    table = mixed_table()
    grades = table["grade"].cat.reorder_categories(["low", "mid", "high"], ordered=True)
    model = SpecClassifier(Spec(), "ordinal").fit(table[["age"]], grades)
    assert model.classes_.tolist() == ["low", "mid", "high"]
    assert model.weights_[0, 0] > 0
