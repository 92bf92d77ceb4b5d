"""A study as one HTML file that opens offline and prints well."""

from importlib.metadata import version
from platform import python_version

import pandas as pd

from logreg_core import __version__
from logreg_core.analysis.effects import ranking
from logreg_core.analysis.predictions import classification_report
from logreg_core.export import evaluation as wording
from logreg_core.export.gallery import Gallery, fairest_assessment
from logreg_core.export.rendering import render
from logreg_core.export.summary import as_text, describe, parts_played, terms_in_words
from logreg_core.export.table import PaperTable
from logreg_core.export.table_text import printed_coefficients
from logreg_core.figures.player.scene import Scene
from logreg_core.model.spec import Spec
from logreg_core.notices import InputError
from logreg_core.study import Study

LIBRARIES = ("numpy", "scipy", "pandas", "plotly")
MOST_EFFECTS = 4
Per = tuple[tuple[str, float], ...]


def report_html(study: Study, per: Per = ()) -> bytes:
    """`per` pairs a column with the number of units that its odds ratio is for."""
    versions = {"Logistic Regression Explorer": __version__, "Python": python_version()}
    ranked = study.cache(ranking, study.fit).sizes
    groups = [names for names in ranked if len(names) < 3][:MOST_EFFECTS]
    effects = [Gallery(study, names).effect() for names in groups]
    basis, terms = terms_in_words(study.coefficients)
    description = describe(study.fit.model.at(study.threshold))
    return render(
        "report.html",
        f"Logistic regression of {study.roles.target}",
        study=study,
        description=description,
        performance=_performance(study),
        importance=Scene([Gallery(study).importance()], note=description) if groups else None,
        effects=[Scene(effects[k : k + 2], note=description) for k in range(0, len(effects), 2)],
        basis=basis,
        terms=terms,
        definitions={} if study.spec.auto else study.problem.features.definitions,
        inference=_inference(study, per),
        columns=_columns(study),
        settings=_settings(study),
        versions=versions | {name: version(name) for name in LIBRARIES},
    )


def _performance(study: Study) -> dict[str, object]:
    assessment, gallery = fairest_assessment(study), Gallery(study)
    found, classes = assessment.evaluation, study.rows.classes
    choice = (study.before_refit or study).choice
    figures = [["confusion", "probabilities"]] if len(classes) <= 6 else [["confusion"]]
    figures += [["roc", "precision_recall"], ["calibration", "gains"]] * bool(found.sweeps)
    tested = describe(assessment.model)
    notes = [
        f"On {wording.rows_in_words(assessment)}.",
        "These are the scores from before the refit on all rows." * bool(study.before_refit),
        choice.sentence if choice else "",
        *(notice.message for notice in found.notices),
        "The baseline always predicts the commonest class of the training rows.",
        wording.hosmer_lemeshow_in_words(found),
    ]
    confusion = found.predictions.confusion(study.threshold)
    tables = {
        "Scores": wording.scores_in_words(found.all_scores(study.threshold), found.baseline_scores),
        "Classification report": as_text(classification_report(confusion, classes)),
    }
    if len(classes) == 2 and found.sweeps:
        tables["Deciles"] = wording.deciles_in_words(found.deciles[1])
    return {
        "source": found.predictions.source,
        "note": " ".join(filter(None, notes)),
        "tables": tables,
        "scenes": [Scene([*map(gallery.panel, row)], note=tested) for row in figures],
        "height": max(300, 200 + 24 * len(classes)),
    }


def _inference(study: Study, per: Per) -> dict[str, object]:
    if study.spec.auto:
        return {
            "notes": ["The automatic model chose its terms from the data, so it has no p-values."]
        }
    try:
        inference = study.inference
    except InputError as error:
        return {"notes": [str(error)]}
    notes = [inference.note, *(notice.message for notice in inference.notices)]
    if study.spec.penalty == "firth":
        plain = study.but(penalty="none").for_inference().fit_notices
        notes += [f"Why Firth's method: {n.message}" for n in plain if n.kind == "separation"]
    if not inference.coefficients.has_errors or not len(inference.coefficients.kept):
        return {"notes": notes}
    forest = Gallery(study, per=per).odds_ratios()
    return {
        "notes": notes,
        "paper": PaperTable(inference, per),
        "forest": Scene([forest], note=inference.note),
        "forest_height": 120 + 24 * len(forest.figure["layout"]["yaxis"]["tickvals"]),
        "table": printed_coefficients(inference.coefficients.wald_table()),
        "statistics": {name: f"{value:.6g}" for name, value in inference.statistics.items()},
    }


def _columns(study: Study) -> pd.DataFrame:
    table, parts = study.dataset.table, parts_played(study.roles)
    parts |= {column.name: f"{column.kind} feature" for column in study.problem.features.columns}
    missing = table.isna().sum()
    described = [
        (study.dataset.type_of(n), parts.get(n, "left out"), f"{missing[n]:,}")
        for n in table.columns
    ]
    return pd.DataFrame(
        described, pd.Index(table.columns, name="column"), ["type", "role", "missing"]
    )


def _settings(study: Study) -> dict[str, object]:
    settings: dict[str, object] = {}
    for name in study.spec.fields_in_use(watched=study.fit.trace is not None):
        value, joiner = getattr(study.spec, name), " × " if name == "interactions" else ": "
        if isinstance(value, tuple):
            value = "; ".join(joiner.join(map(str, pair)) for pair in value)
        elif isinstance(value, bool):
            value = "yes" if value else "no"
        if value != "":
            settings[str(Spec.model_fields[name].title)] = value
    return settings | (
        {"Threshold": f"{study.threshold:.4g}"} if len(study.rows.classes) == 2 else {}
    )
