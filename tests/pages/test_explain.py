import re
from datetime import date, datetime

import pandas as pd
import pytest

from tests.pages.harness import (
    checked,
    control,
    open_page,
    project_of,
    scenes_on,
    uploaded,
    words_on,
)
from tests.tables import mixed_table, study_on


def explain(study, tab):
    return open_page("explain", uploaded(study), tab)


@pytest.mark.parametrize("tab", ["Effects", "Inference"])
def test_every_tab_shows_the_one_fit_that_is_named(tab):
    app = explain(study_on(mixed_table()), tab)
    assert "exact, unpenalized fit on all 300 complete rows" in words_on(app)
    assert all("unpenalized fit on all 300" in scene["note"] for scene in scenes_on(app))
    checked(control(app, "Fit").set_value("optimum").run())
    assert all("L2 with λ = 1" in scene["note"] for scene in scenes_on(app))
    assert "L2 with λ = 1" in words_on(app)
    assert "test of" not in words_on(app)
    assert all("p" not in table.value for table in app.dataframe)


@pytest.mark.parametrize("settings", [{"penalty": "l1"}, {"auto": True}])
def test_a_chosen_model_comes_first_and_one_click_gives_tests(settings):
    app = explain(study_on(mixed_table(), **settings), "Tests and checks")
    assert not app.dataframe
    checked(control(app, "Show the refit").click().run())
    assert "color" in app.dataframe[0].value.index


def test_separable_classes_have_a_way_to_a_table():
    table = mixed_table()
    table.loc[table["flag"] == 1, "grade"] = "high"
    app = explain(study_on(table, "multinomial", strength=5), "Inference")
    assert [button.label for button in app.main.button] == ["Leave out “flag”"]
    assert "flag" in app.dataframe[0].value["term"].tolist()
    checked(app.main.button[0].click().run())
    assert "p" in app.dataframe[0].value
    assert "Odds are against “low”" in words_on(app)


def test_a_refit_that_loses_a_class_says_so_and_does_not_come_first():
    table = mixed_table()
    table["age"] = table["age"].mask(table["grade"] == "mid")
    app = explain(study_on(table, "multinomial"), "Effects")
    assert "3 classes. The optimum" in words_on(app)
    checked(control(app, "Fit").set_value("refit").run())
    assert "No complete row has the class “mid”" in words_on(app)


def test_a_bend_is_found_and_one_click_models_it():
    table = mixed_table()
    table.loc[(table["age"] - 45).abs() > 12, "passed"] = "yes"
    app = explain(study_on(table), "Effects")
    checked(control(app, "Effect of").select("age").run())
    assert "non-linearity, by a spline" in words_on(app)
    checked(control(app, "Use a spline").click().run())
    assert project_of(app).table.spec.shapes == (("age", "spline"),)
    assert "Of non-linearity: χ²" in words_on(app)


def test_an_amount_is_kept_with_the_table():
    app = explain(study_on(mixed_table()), "Inference")
    checked(control(app, "age").set_value(10).run())
    assert "age, per 10: " in words_on(app)
    assert project_of(app).table.views["per"] == {"age": 10}


def test_a_column_of_an_odd_scale_starts_with_a_readable_amount():
    table = mixed_table()
    table["income"] *= 30_000 / table["income"].std()
    table["age"] *= 0.002 / table["age"].std()
    app = explain(study_on(table), "Inference")
    assert re.search(r"age, per 0.001: .*income, per 10,000: ", words_on(app))
    checked(control(app, "income").set_value(None).run())
    assert "income, per unit: " in words_on(app)


def test_a_case_starts_from_a_row_and_keeps_what_is_typed():
    table = mixed_table(gaps=True)
    study = study_on(table)
    row = int(table["age"].isna().argmax()) + 1
    app = open_page("predict", uploaded(study), "One case")
    checked(control(app, "flag").set_value(7).run())
    checked(control(app, "Start from row").set_value(row).run())
    chance = study.model.probabilities(study.rows.features.loc[[row]]).max()
    assert f"with probability {chance:.4f}" in words_on(app)
    assert control(app, "age").value is None
    assert "age = missing" in words_on(app)
    assert re.search(r"yes [\d.]+% \([\d.]+% to [\d.]+%\)", words_on(app))
    checked(control(app, "age").set_value(61).run())
    checked(control(app, "Regularization").select("none").run())
    assert control(app, "age").value == 61
    assert control(app, "income").value == table["income"][row - 1]


@pytest.mark.parametrize("step", ["D", "7h"])
def test_dates_are_typed_and_shown_as_dates(step):
    table = mixed_table().assign(income=pd.date_range("2021-01-01", periods=300, freq=step))
    study = study_on(table, shapes={"income": "spline"})
    app = open_page("predict", uploaded(study), "One case")
    field, day = (app.date_input, date) if step == "D" else (app.datetime_input, datetime)
    checked(field[0].set_value(day(2021, 2, 1)).run())
    assert project_of(app).table.views["case"] == {"income": 18_659}
    assert re.search(r"income, 2021-\d\d-\d\d vs 2021-", words_on(explain(study, "Inference")))


def test_the_refit_names_a_wild_cell_and_offers_its_fix():
    table = mixed_table()
    table.loc[0, "age"] = 99999999
    app = open_page("explain", uploaded(study_on(table, test_size=0)))
    assert "99999999" in words_on(app)
    assert "99999999" not in words_on(checked(control(app, "Read 99999999").click().run()))
