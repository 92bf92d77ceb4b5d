"""What the search looks at, where a table is too long or too wide to be searched whole."""

from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from logreg_core.data.rows import Rows
from logreg_core.maths.arrays import Floats, Ints
from logreg_core.model.terms import CategoricalColumn, Column
from logreg_core.model.terms.scaling import quantiles
from logreg_core.notices import Notice, counted
from logreg_core.progress import tracked

MOST_ROWS = 40_000
MOST_FLEXIBLE = 64
BINS = 6


def searched_rows(labels: Ints) -> Ints:
    """At most MOST_ROWS positions. The rare classes stay whole, as their rows tell the most."""
    if len(labels) <= MOST_ROWS:
        return np.arange(len(labels))
    rng, room, chosen = np.random.default_rng(0), MOST_ROWS, []
    by_size = np.argsort(np.bincount(labels), kind="stable")
    for place, label in enumerate(by_size):
        own = np.flatnonzero(labels == label)
        chosen.append(rng.choice(own, min(len(own), room // (len(by_size) - place)), replace=False))
        room -= len(chosen[-1])
    return np.sort(np.concatenate(chosen))


def screen(
    columns: Sequence[Column], rows: Rows, weights: Floats, most: int
) -> tuple[dict[str, bool], list[Notice]]:
    """The names of up to `most` columns to use, each with whether it may have curves and pairs."""
    flexible = min(MOST_FLEXIBLE, most)
    if len(columns) <= flexible:
        return {column.name: True for column in columns}, []
    associations = {
        column.name: _association(column, rows, weights)
        for column in tracked("Screening the columns", columns)
    }
    names = sorted(associations, key=lambda name: -associations[name])
    fates = []
    if plain := len(names[flexible:most]):
        fates.append(f"{plain:,} more entered as straight lines or levels")
    if names[most:]:
        fates.append(f"the last {len(names[most:]):,} were left out")
    message = (
        f"Of {counted(len(names), 'column')}, the {flexible} most related to the target were "
        f"searched for curves and interactions; {', and '.join(fates)}."
    )
    notice = Notice("screened", message, tuple(names[flexible:]))
    return {name: place < flexible for place, name in enumerate(names[:most])}, [notice]


def _association(column: Column, rows: Rows, weights: Floats) -> float:
    """The G-test of the class against the column's levels or bins, as about a z score."""
    cells = rows.features[column.name]
    if isinstance(column, CategoricalColumn):
        codes = column.encode(cells)
    else:
        values = column.encode(cells)
        edges = quantiles(values, np.arange(1, BINS) / BINS, rows.effective_weights)
        # A value that is several edges at once has a bin to itself, or it would hide the others.
        codes = np.searchsorted(edges, values) + np.searchsorted(edges, values, "right")
        codes = np.where(np.isin(values, edges[1:][np.diff(edges) == 0]), codes, codes // 2 * 2)
        codes[cells.isna().to_numpy()] = 2 * BINS
    classes = len(rows.classes)
    table = np.bincount(codes * classes + rows.labels, weights, (codes.max() + 1) * classes)
    table = table.reshape(-1, classes)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = 2 * (xlogy(table, table) - xlogy(table, expected)).sum()
    freedom = (np.count_nonzero(table.sum(axis=1)) - 1) * (classes - 1)
    return float(np.sqrt(max(2 * statistic, 0)) - np.sqrt(2 * freedom - 1)) if freedom else -np.inf
