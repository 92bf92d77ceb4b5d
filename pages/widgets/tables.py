"""Tables on a page, each with its download."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa
import streamlit as st

from logreg_core.data.dataset import Dataset
from logreg_core.data.writing import count_guarded, csv_bytes
from logreg_core.export.summary import as_text
from logreg_core.model.scoring import unused_name
from logreg_core.notices import counted
from pages.widgets.downloads import download_button
from pages.widgets.text import plain

MOST_UNSCROLLED = 25
# What the reader of a download has to know, such as its model. Each entry becomes a column.
About = Mapping[str, str | float]


def show_table(
    table: pd.DataFrame,
    name: str,
    alt: str,
    formats: dict[str, str] | None = None,
    digits: str | None = "%.4g",
    number_width: int | None = None,
    about: About | None = None,
    **options: Any,
) -> None:
    """A table, with a button that saves it as `name`.csv. Formats are printf-style, by column."""
    decimals = {str(column): digits for column in table.select_dtypes("float")} | (formats or {})
    config = {
        c: st.column_config.NumberColumn(format=f, width=number_width) for c, f in decimals.items()
    }
    # The grid garbles very large numbers, so those are sent as text.
    huge = [column for column in decimals if digits and table[column].abs().max() >= 1e9]
    config |= dict.fromkeys(huge, st.column_config.TextColumn(alignment="right"))
    shown = table.copy(deep=False)
    shown[huge] = as_text(table[huge], ".4g")
    options.setdefault("height", "content" if len(table) <= MOST_UNSCROLLED else 420)
    labeled = table.index.name is not None
    st.dataframe(
        shown, hide_index=not labeled, column_config=config, placeholder="", alt=alt, **options
    )
    saved = index_first(table) if labeled else table
    csv_button(saved.copy, name, about=about)
    if remark := guard_remark(saved):
        st.caption(plain(remark))


def index_first(table: pd.DataFrame) -> pd.DataFrame:
    """As `reset_index`, which warns of an upload: its columns lie apart, to spare a copy."""
    return pd.concat([table.index.to_frame(index=False), table.reset_index(drop=True)], axis=1)


def guard_remark(table: pa.Table | pd.DataFrame) -> str:
    """What to say beside the download of this table; nothing for most."""
    if not (count := count_guarded(table)):
        return ""
    return (
        f"The download has an apostrophe before {counted(count, 'cell')} that a spreadsheet would "
        "run as a formula."
    )


def show_rows(
    dataset: Dataset, measure: pd.Series, name: str, alt: str, about: About | None = None
) -> None:
    """The rows of the user's table that `measure` has a number for, in its order."""
    rows = dataset.table.loc[measure.index]
    heading = unused_name(str(measure.name), list(rows.columns))
    rows = pd.concat([measure.rename(heading), rows], axis=1)
    rows.index.name = unused_name("row", list(rows.columns))
    show_table(rows, name, alt, {heading: "%.3g"}, digits=None, about=about)


def csv_button(
    table: Callable[[], pd.DataFrame], name: str, label: str = "CSV", about: About | None = None
) -> None:
    def content() -> bytes:
        found = table()
        stamps = {unused_name(k, list(found.columns)): v for k, v in (about or {}).items()}
        return csv_bytes(found.assign(**stamps))

    download_button(label, content, f"{name}.csv", "text/csv", key=f"csv-{name}", type="tertiary")
