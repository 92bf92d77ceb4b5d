"""Taking a model away, and bringing a saved one back."""

from collections.abc import Callable, Hashable

import streamlit as st

from logreg_core.export.report import report_html
from logreg_core.export.script import beyond_scikit_learn, script_archive
from logreg_core.export.sql import sql_text
from logreg_core.model.file import MAX_FILE_BYTES
from logreg_core.model.model import Model
from logreg_core.project.upload import Upload
from logreg_core.study import Study
from pages.sections.inference import stored_amounts
from pages.shell import session
from pages.shell.binding import Binding
from pages.widgets.controls import file_chooser
from pages.widgets.downloads import has_many_cells, is_large, offer_file


def refit() -> Binding[bool]:
    return session.view("refit", False)


def show_downloads(study: Study) -> None:
    if study.test and refit().toggle(
        "Refit on all rows", help="For predictions and every download. The test scores are kept."
    ):
        study = study.refitted()
    _offer(
        "Save the model",
        lambda: study.model.to_json(),
        "model.json",
        "Readable JSON with all that prediction needs, and no training rows.",
    )
    per = stored_amounts(study.problem)
    _offer(
        "Download the report",
        lambda: report_html(study, per),
        "report.html",
        "One HTML file with the data, settings, scores, figures and the table for a paper.",
        slow_for=(study, per) if is_large(study) else None,
    )
    own_solver = ", and the solver that scikit-learn lacks" * bool(beyond_scikit_learn(study.fit))
    _offer(
        "Download the script",
        lambda: script_archive(study),
        "refit.zip",
        f"A Python script that refits this model, with the cleaned table{own_solver}.",
        slow_for=study if has_many_cells(study) else None,
    )
    show_sql(study.fit.model)


def show_sql(model: Model) -> None:
    _offer(
        "Download the SQL",
        lambda: sql_text(model).encode(),
        "model.sql",
        "One SELECT that scores a table named `cases` in SQLite, DuckDB or PostgreSQL.",
    )


def show_loader() -> None:
    def load(upload: Upload) -> None:
        Model.from_json(upload.data)
        session.edit(session.table().with_file("model", upload), "the loading of a model")

    file_chooser("Load a saved model", load, MAX_FILE_BYTES)


def _offer(
    label: str, build: Callable[[], bytes], file_name: str, about: str, slow_for: Hashable = None
) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        offer_file(label, build, file_name, slow_for=slow_for, width=220)
        st.markdown(about, width="stretch")
