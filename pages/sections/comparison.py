"""Compare's first tab: the model in use, the kept ones and the yardsticks, side by side."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd
import streamlit as st

from logreg_core.analysis.comparison import Comparison
from logreg_core.analysis.contenders import Contender, yardsticks
from logreg_core.analysis.wording import p_text
from logreg_core.figures.comparison import comparison_panels
from logreg_core.model.spec import PenaltySettings, TermSettings
from logreg_core.notices import Fix, InputError, Notice, quoted
from logreg_core.project.table import KeptModel
from logreg_core.study import Study
from pages.shell import session
from pages.widgets.controls import requested
from pages.widgets.keep import as_contender, in_use, keep_button
from pages.widgets.notices import show_notices
from pages.widgets.player import chart
from pages.widgets.tables import csv_button
from pages.widgets.text import plain

# With more cells than this in the training rows, the fits wait to be asked for.
QUICK_CELLS = 300_000
HELP = {
    "log-loss": "Of each row, predicted by a model fitted without it. Lower is better.",
    "Δ log-loss": "Minus the first model's, case by case, with a 95% interval.",
    "Δ AUC": "Minus the first model's, case by case, with a 95% interval.",
    "AIC": "Of the fit to all these rows; lower is better. L2 counts effective parameters.",
    "likelihood ratio": "Against the first model, if both are unpenalized and they are nested.",
}


def models_tab(study: Study) -> None:
    kept = session.table().kept
    has_yardsticks = session.view("yardsticks", False).value
    with st.container(horizontal=True, vertical_alignment="center"):
        keep_button(study)
        st.button(
            "Remove the yardsticks" if has_yardsticks else "Add three yardsticks",
            icon=":material/straighten:",
            help="The plain model, the automatic one and boosted trees, on the columns in use.",
            on_click=session.set_view,
            args=("yardsticks", not has_yardsticks),
        )
        _removal(kept)
    contenders = [in_use(study), *map(as_contender, kept)]
    contenders += yardsticks(study.roles, study.spec) if has_yardsticks else []
    train, _ = study.split_rows
    comparison = Comparison.of(study.dataset, train, study.spec, contenders, study.cache)
    about = (study.dataset.digest, study.roles.outcome)
    is_quick = study.train.features.size <= QUICK_CELLS
    if is_wanted := is_quick or requested("Cross-validate the models", about):
        has_entered = contenders[0] in comparison.standings
        show_notices([*([] if has_entered else _remedies(study)), *comparison.notices], "compared")
    if has_scores := is_wanted and bool(comparison.standings):
        _show(comparison)
    _ways_back(comparison)
    if has_scores:
        _footnote(comparison, contenders)


def _remedies(study: Study) -> list[Notice]:
    """Why the model in use has no fit. A few rows with a gap are often all that is separated."""
    notices = study.fit_notices
    if study.optimum.separation and study.train.features.isna().any(axis=None):
        with suppress(InputError):
            if notices and study.but(missing="drop").optimum.converged:
                drop = Fix("Drop the incomplete rows", spec={"missing": "drop"})
                notices = [replace(notices[0], fixes=(drop, *notices[0].fixes)), *notices[1:]]
    return notices


def _show(comparison: Comparison) -> None:
    classes = comparison.standings[comparison.reference].evaluation.predictions.classes
    advice = "Keep this model, change it, and come back to see whether the change helped."
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.markdown(plain(comparison.verdict or advice), width="stretch")
        shown_class = classes[1]
        if len(classes) > 2:
            choice = session.view("compared class", classes[0])
            shown_class = choice.selectbox("Curves of", classes, width=200)
    chart(*comparison_panels(comparison, classes.index(shown_class)), key="models", height=270)
    shown = _in_words(comparison.table)
    config = {
        n: st.column_config.TextColumn(help=HELP.get(n), alignment="right") for n in shown.columns
    }
    # The grid would keep the width of the names that it first saw.
    widest = min(30 + 7 * max(map(len, shown.index)), 300)
    st.dataframe(
        shown,
        column_config=config | {"_index": st.column_config.TextColumn(width=widest)},
        height="content",
        alt="Each model's cross-validated scores, and its difference from the first.",
    )


def _footnote(comparison: Comparison, contenders: list[Contender]) -> None:
    # The first of several equal models names their line.
    twins = [
        f"{quoted([contenders[contenders.index(own)].name])} is the {own.name.lower()}."
        for place, own in enumerate(contenders)
        if place > len(session.table().kept) and own in contenders[:place]
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(plain(" ".join([comparison.note, *twins])))
        csv_button(comparison.table.reset_index, "comparison")


def _in_words(table: pd.DataFrame) -> pd.DataFrame:
    """An estimate and its interval share a cell, as do a test's numbers."""
    lines = []
    for _, line in table.iterrows():
        given, words = line.dropna(), dict.fromkeys(table.columns, "")
        for name, digits in (
            ("terms", ",.0f"),
            ("log-loss", ".4f"),
            ("AUC", ".3f"),
            ("AIC", ".1f"),
        ):
            if name in given:
                words[name] = f"{given[name]:{digits}}"
            if f"Δ {name}, 95% low" in given:
                gap, low, high = (f"{v:+z{digits}}" for v in given.filter(like=f"Δ {name}"))
                words[f"Δ {name}"] = f"{gap} ({low} to {high})".replace("-", "−")
        if "p" in given:
            words["p"] = f"χ²({given['df']:.0f}) = {given['LR χ²']:.2f}, p {p_text(given['p'])}"
        lines.append(words)
    merged = [name for name in table.columns if "95%" in name or name in ("LR χ²", "df")]
    worded = pd.DataFrame(lines, table.index).drop(columns=merged)
    return worded.rename(columns={"p": "likelihood ratio"})


def _ways_back(comparison: Comparison) -> None:
    """A kept model returns as it was kept. A yardstick takes the rows and the split in use."""
    kept = {model.name: model for model in session.table().kept}
    with st.container(horizontal=True):
        for own in comparison.contenders[1:]:
            if not own.is_trees:
                changes = dict(TermSettings.of(own.spec)) | dict(PenaltySettings.of(own.spec))
                yardstick = KeptModel(own.name, own.roles, session.table().spec.but(**changes))
                st.button(
                    f"Use {plain(quoted([own.name]))}",
                    help=plain(own.description),
                    on_click=_use,
                    args=(kept.get(own.name, yardstick),),
                )


def _use(model: KeptModel) -> None:
    with session.refusals_shown():
        table = session.table().with_model(model, session.cache())
        session.edit(table, f"the return to {quoted([model.name])}")


def _removal(kept: tuple[KeptModel, ...]) -> None:
    if kept:
        with st.popover("Remove", icon=":material/delete:", type="tertiary"):
            for model in kept:
                st.button(f"Remove {plain(quoted([model.name]))}", on_click=_remove, args=(model,))


def _remove(model: KeptModel) -> None:
    table = session.table()
    others = tuple(other for other in table.kept if other != model)
    session.edit(table.but(kept=others), f"the removal of {quoted([model.name])}")
