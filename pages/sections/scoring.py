"""Using a model on a file of cases."""

import io
from dataclasses import replace

import pyarrow as pa
import streamlit as st

from logreg_core.analysis.assessment import assess_file
from logreg_core.data.reading import sheet_names
from logreg_core.model.model import Model
from logreg_core.model.scoring import UNCONVERGED, Scored, score_file
from logreg_core.notices import InputError, counted
from logreg_core.project.upload import Upload
from pages.sections.performance import show_confusion
from pages.sections.reading import explained_file_errors, reading_options, show_file_notices
from pages.shell import session
from pages.widgets.controls import file_chooser
from pages.widgets.downloads import download_button
from pages.widgets.tables import guard_remark
from pages.widgets.text import plain

PREVIEW_ROWS = 200


def predict_file(model: Model) -> None:
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        file_chooser("A table of cases to score", _keep)
    if not (file := session.table().files.get("cases")):
        st.caption(
            "It needs the model's columns, in any order. Other columns are kept as they are."
        )
        return
    sheet = None
    with explained_file_errors(file, _keep):
        reasons = session.view("with reasons", False).value
        scored = session.cache()(
            score_file, model, file.data, file.name, file.options, False, reasons
        )
        sheet = scored.dataset.reading.options.sheet if scored.dataset.reading else None
        _show_scored(model, scored, file, sheet)
    with bar:
        reading_options(file, session.cache()(sheet_names, file.data), sheet, "cases", _keep)


def _show_scored(model: Model, scored: Scored, file: Upload, sheet: str | None) -> None:
    def content() -> bytes:
        scored.write(sink := io.BytesIO(), download=True)
        return sink.getvalue()

    has_outcome = model.roles.target in scored.dataset.table
    is_loaded = "model" in session.table().files
    with st.container(horizontal=True, vertical_alignment="center"):
        download_button(
            "Download the predictions", content, "predictions.csv", "text/csv", type="primary"
        )
        session.view("with reasons", False).toggle("Add each row's top three reasons")
        if has_outcome and not is_loaded:
            _offer_evaluation(file)
    origin = f"{file.name}, “{sheet}”" if sheet else file.name
    remark = session.cache()(_guard_remark, scored)
    st.caption(plain(f"{origin}: {counted(len(scored.results), 'row')} scored. {remark}"))
    notices = [n for n in scored.notices if n != UNCONVERGED and n.kind != "sheet"]
    show_file_notices(notices, file, "scored", _keep)
    _show_preview(scored.table.slice(0, PREVIEW_ROWS), scored.results.num_columns)
    # Evaluate judges only the model of the table in use.
    if has_outcome and is_loaded:
        _show_confusion(model, file)


def _show_preview(table: pa.Table, results: int) -> None:
    """The results come first, since a wide file would push them out of sight."""
    preview = table.to_pandas()
    preview = preview.astype(dict.fromkeys(preview.select_dtypes("category").columns, "str"))
    added = list(preview.columns[-results:])
    numbers = preview.select_dtypes("float").columns
    st.dataframe(
        preview,
        hide_index=True,
        height=300 if len(preview) > 7 else "content",
        placeholder="",
        column_config={added[-1]: st.column_config.TextColumn(width="medium")}
        | dict.fromkeys(numbers, st.column_config.NumberColumn(format="%.4f")),
        alt="The first scored rows",
        column_order=[*added, *preview.columns[:-results]],
    )


def _show_confusion(model: Model, file: Upload) -> None:
    try:
        judged = session.cache()(assess_file, model, file.data, file.name, file.options)
    except InputError:
        # No row has a class of the model, as when the column is there to be filled in.
        return
    predictions = replace(judged.predictions, source="scored")
    remark = "The rows whose target is a class of the model."
    show_confusion(predictions, model.threshold, session.preference("rates", False), remark=remark)


def _offer_evaluation(file: Upload) -> None:
    if st.button("Evaluate on this file", icon=":material/arrow_forward:", type="tertiary"):
        table = session.table().with_file("evaluation", file).with_view("rows", "another file")
        session.edit(table, "the change of the file to evaluate on")
        st.switch_page(session.PAGES / "evaluate.py")


def _guard_remark(scored: Scored) -> str:
    return guard_remark(scored.table)


def _keep(upload: Upload) -> None:
    session.edit(session.table().with_file("cases", upload), "the change of the file to score")
