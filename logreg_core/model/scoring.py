"""Scoring new cases: their own cells, plus predictions and flags."""

from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from logreg_core.data.dataset import ColumnFormat, Dataset, row_list
from logreg_core.data.reading import Cases, Known, ReadOptions, Source, read_cases
from logreg_core.data.selection import feature_table
from logreg_core.data.writing import write_csv
from logreg_core.maths.arrays import Floats
from logreg_core.model.model import Model, decide
from logreg_core.model.reasons import top_reasons
from logreg_core.model.terms import UNSEEN, FeatureMap
from logreg_core.notices import Notice, counted, quoted

# Notice kind: the flag's wording, and what became of those rows.
FLAGS = {
    "imputed": ("missing", "had no value in {}, which was filled in as in training"),
    "unseen_level": ("unseen level", "had a level in {} that training did not keep or see"),
    "out_of_range": ("out of range", "had a value in {} far outside the training range"),
}
NOT_A_CASE = "total or note"
UNCONVERGED = Notice(
    "not_converged", "This model had not converged, so its probabilities may be far off."
)
Mask = NDArray[np.bool_]
Concern = tuple[str, str, Mask]


@dataclass(frozen=True, eq=False)
class Scored:
    cases: Cases
    # The model's columns, as it takes them.
    features: pd.DataFrame
    probabilities: Floats
    # The prediction, the probabilities, any reasons, and the flags.
    results: pa.Table
    notices: tuple[Notice, ...]

    @property
    def dataset(self) -> Dataset:
        return self.cases.dataset

    @property
    def table(self) -> pa.Table:
        """The file's columns and then the results. A name that is taken gets a number."""
        table = self.cases.written
        for heading, cells in zip(self.results.column_names, self.results.columns, strict=True):
            table = table.append_column(unused_name(heading, table.column_names), cells)
        return table

    def write(self, sink: BinaryIO, download: bool = False) -> None:
        """As CSV, with the separator and decimal mark of the input."""
        found = self.dataset.reading.options if self.dataset.reading else ReadOptions()
        separator = found.separator or ","
        decimal = found.decimal or ("," if separator == ";" else ".")
        # Plain UTF-8 comes from programs, which a byte order mark may trip.
        for_excel = download or found.encoding not in ("ascii", "utf-8")
        write_csv(self.table, sink, separator, decimal, for_excel)


def score_file(
    model: Model,
    source: Source,
    name: str | None = None,
    options: ReadOptions | None = None,
    whole: bool = False,
    reasons: bool = False,
) -> Scored:
    """Predict every row of a file. Columns may come in any order, and extra ones are kept.

    With `whole`, those are typed too, and are in the result's data set. With `reasons`, each
    row gets the three columns that move its prediction most.
    """
    cases = read_cases(source, _known_columns(model), name, options or ReadOptions(), whole)
    dataset, names = cases.dataset, [column.name for column in model.features.columns]
    features = feature_table(dataset, names, [c.name for c in model.features.categorical])
    probabilities = model.probabilities(features)
    concerns = concerns_about(model.features, features)
    flags = [(NOT_A_CASE, cases.suspects)]
    flags += [(f"{FLAGS[kind][0]}: {column}", rows) for kind, column, rows in concerns]
    flags += [(f"ambiguous: {c}", rows) for c, rows in cases.doubtful.items() if c in names]
    predicted = decide(probabilities, model.threshold)
    results = {
        "prediction": pa.DictionaryArray.from_arrays(predicted, model.classes),
        **{f"probability_{c}": p for c, p in zip(model.classes, probabilities.T, strict=True)},
        **(top_reasons(model, features, probabilities) if reasons else {}),
        "flags": _flags(flags, len(features)),
    }
    notices = [UNCONVERGED] * (not model.converged)
    if dataset.reading and dataset.reading.sheets[1:]:
        sheet, sheets = str(dataset.reading.options.sheet), dataset.reading.sheets
        others = quoted(other for other in sheets if other != sheet)
        notices.append(Notice("sheet", f"Scored {quoted([sheet])}, and not {others}."))
    if cases.suspects.any():
        message = (
            f"Scored and flagged {counted(cases.suspects.sum(), 'row')} that may hold totals or "
            f"notes ({row_list(dataset.table.index[cases.suspects])})."
        )
        notices.append(Notice("not_a_case", message))
    notices += [*dataset.notices, *concern_notices(concerns)]
    return Scored(cases, features, probabilities, pa.table(results), tuple(notices))


def score_frame(model: Model, frame: pd.DataFrame) -> pd.DataFrame:
    """The prediction, probabilities and flags of each row, on the frame's own index."""
    results: pd.DataFrame = score_file(model, frame).results.to_pandas()
    return results.astype({"prediction": "str", "flags": "str"}).set_axis(frame.index)


def _known_columns(model: Model) -> dict[str, Known]:
    """The features; and, if they are there, the target and weights that judge the predictions."""
    roles = model.roles
    known: dict[str, Known] = {}

    def learn(name: str, **what: Any) -> None:
        known.setdefault(name, Known(format=model.formats.get(name, ColumnFormat()), **what))

    for column in model.features.columns:
        if column.kind == "numeric":
            learn(column.name, low=column.low, high=column.high)
        else:
            learn(column.name, levels=column.levels)
    for name in filter(None, [*roles.outcome.numeric_columns, roles.weights]):
        learn(name, required=False)
    learn(roles.target, levels=model.classes + roles.positive, required=False)
    return known


def concerns_about(feature_map: FeatureMap, features: pd.DataFrame) -> list[Concern]:
    """(kind, column, rows) wherever a prediction rests on something that training did not show."""
    found: list[Concern] = []
    for column in feature_map.columns:
        cells = features[column.name]
        missing = cells.isna().to_numpy()
        found.append(("imputed", column.name, missing))
        if column.kind == "numeric":
            outside = feature_map.out_of_range(column.name, cells.to_numpy())
            found.append(("out_of_range", column.name, outside))
        else:
            found.append(("unseen_level", column.name, (column.lookup(cells) == UNSEEN) & ~missing))
    return [concern for concern in found if concern[2].any()]


def concern_notices(concerns: list[Concern], noun: str = "row") -> list[Notice]:
    notices = []
    for kind, (_, outcome) in FLAGS.items():
        masks = {column: rows for concern, column, rows in concerns if concern == kind}
        if masks:
            rows = counted(np.logical_or.reduce(list(masks.values())).sum(), noun)
            notices.append(
                Notice(kind, f"{rows} {outcome.format(quoted(masks, joiner='or'))}.", tuple(masks))
            )
    return notices


def _flags(flags: list[tuple[str, Mask]], count: int) -> pa.Array:
    """One text for each row. Rows with the same flags share a text, so none is built twice."""
    texts, codes = [""], np.zeros(count, dtype=np.intp)
    for flag, rows in flags:
        before, which = np.unique(codes[rows], return_inverse=True)
        codes[rows] = len(texts) + which
        texts += [f"{texts[code]}; {flag}" if code else flag for code in before]
    return pa.DictionaryArray.from_arrays(codes, texts)


def unused_name(heading: str, taken: list[str]) -> str:
    candidate, copy = heading, 1
    while candidate in taken:
        copy += 1
        candidate = f"{heading}_{copy}"
    return candidate
