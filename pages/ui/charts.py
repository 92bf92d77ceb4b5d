"""Scenes, still figures and tables on a page."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from logreg_core.data.dataset import Dataset
from logreg_core.data.writing import csv_bytes
from logreg_core.export.summary import as_text
from logreg_core.figures.scene import PLAYER_CSS, PLAYER_JS, Panel, Scene
from logreg_core.model.scoring import unused_name
from pages.ui.server import LOAD_PLOTLY_JS

_SCRIPT = (
    LOAD_PLOTLY_JS + PLAYER_JS + Path(__file__).with_name("player_component.js").read_text("utf-8")
)
# Room that a player holds before it is drawn, so that the page below does not jump.
_STYLE = PLAYER_CSS + ".player-root:empty { height: var(--height, 0); }"
MOST_UNSCROLLED = 25
Click = Callable[[float, float], None]


def play(
    scene: Scene,
    key: str,
    height: int | None = None,
    on_click: Click | None = None,
    reports_step: bool = False,
    start_at_end: bool = False,
) -> int:
    """Show a scene. If it reports its step, this returns the one at which it came to rest."""

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("click")):
            on_click(float(point["x"]), float(point["y"]))

    # Components are registered with the running server, so this cannot be done on import.
    player = st.components.v2.component(
        "logreg_player",
        html='<div class="player-root"></div>',
        css=_STYLE,
        js=_SCRIPT,
        isolate_styles=False,
    )
    data = {
        "scene": scene.payload,
        "height": height,
        "clicks": on_click is not None,
        "reportsStep": reports_step,
        "startAtEnd": start_at_end,
    }
    result = player(key=key, data=data, on_click_change=clicked, on_step_change=lambda: None)
    return int(result.get("step") or 0)


def chart(*panels: Panel, key: str, height: int = 340, on_click: Click | None = None) -> None:
    """Still figures, side by side."""
    play(Scene(panels), key, height, on_click)


def show_table(
    table: pd.DataFrame,
    name: str,
    alt: str,
    formats: dict[str, str] | None = None,
    digits: str | None = "%.4g",
    number_width: int | None = None,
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
    csv_button(lambda: table.reset_index(allow_duplicates=True) if labeled else table, name)


def show_rows(dataset: Dataset, measure: pd.Series, name: str, alt: str) -> None:
    """The rows of the user's table that `measure` has a number for, in its order."""
    rows = dataset.table.loc[measure.index]
    heading = unused_name(str(measure.name), list(rows.columns))
    rows = pd.concat([measure.rename(heading), rows], axis=1)
    rows.index.name = unused_name("row", list(rows.columns))
    show_table(rows, name, alt, {heading: "%.3g"}, digits=None)


def csv_button(table: Callable[[], pd.DataFrame], name: str, label: str = "CSV") -> None:
    st.download_button(
        label,
        lambda: csv_bytes(table()),
        f"{name}.csv",
        "text/csv",
        key=f"csv-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )
