import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from pages.sections import saving
from pages.widgets import downloads
from tests.pages.harness import checked, control, open_page, uploaded
from tests.tables import mixed_table, study_on


@pytest.mark.filterwarnings("error::pandas.errors.PerformanceWarning")
@pytest.mark.parametrize(
    ("page", "tab"), [("evaluate", "Rows in a cell"), ("explain", "Tests and checks")]
)
def test_rows_of_a_wide_table_are_listed_without_a_warning(page, tab):
    unused = pd.DataFrame(np.random.default_rng(0).random((300, 110))).add_prefix("x")
    app = open_page(page, uploaded(study_on(mixed_table().join(unused))), tab)
    assert any("x109" in table.value for table in app.dataframe)


def test_a_large_report_is_made_on_the_page_and_again_after_a_change(monkeypatch):
    made = []
    monkeypatch.setattr(downloads, "QUICK_WEIGHTS", 0)
    monkeypatch.setattr(saving, "report_html", lambda study, per: made.append(study) or b"report")

    def is_offered():
        return "Download the report" in [own.proto.label for own in app.get("download_button")]

    app = open_page("predict", uploaded(study_on(mixed_table())), "Save, load and export")
    assert not is_offered()
    checked(control(app, "Prepare the report").click().run())
    assert is_offered()
    assert len(made) == 1
    checked(control(app, "Refit on all rows").set_value(True).run())
    assert not is_offered()


def test_a_long_script_is_prepared_and_does_not_keep_a_removed_table(monkeypatch):
    tables = []
    monkeypatch.setattr(downloads, "QUICK_CELLS", 0)
    monkeypatch.setattr(
        saving, "script_archive", lambda study: tables.append(weakref.ref(study.dataset)) or b"zip"
    )
    app = open_page("predict", uploaded(study_on(mixed_table())), "Save, load and export")
    checked(control(app, "Prepare the script").click().run())
    assert "Download the script" in [own.proto.label for own in app.get("download_button")]
    checked(control(app, "Remove this table").click().run())
    gc.collect()
    assert [table() for table in tables] == [None]
