"""From the training rows and the chosen shapes, interactions and degree, to terms."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import chdtrc, xlogy

from logreg_core.data.rows import Rows
from logreg_core.maths.arrays import Floats
from logreg_core.model.shapes import KNOT_QUANTILES, Shape
from logreg_core.model.spec import TermSettings
from logreg_core.model.terms.basis import Basis
from logreg_core.model.terms.columns import CategoricalColumn, Column, NumericColumn
from logreg_core.model.terms.feature_map import FeatureMap, multiplied
from logreg_core.model.terms.indicators import Bins, Gap, Indicators, Levels
from logreg_core.model.terms.limits import check_length, check_size
from logreg_core.model.terms.numeric import Linear, Log, Power, Spline
from logreg_core.model.terms.scaling import UNSCALED, Scaling, quantiles
from logreg_core.model.terms.term import Term
from logreg_core.notices import Fix, InputError
from logreg_core.threads import each_column

# The chance that any column of a table gets a gap term for gaps that are random.
FALSE_GAP_RATE = 0.01


def fit_columns(
    rows: Rows, references: Mapping[str, str], settings: TermSettings
) -> tuple[Column, ...]:
    check_length(rows)
    counts, fewest = case_weights(rows), dict(settings.pool)
    dates = {name for name, format in rows.formats.items() if format.date_order}

    def fitted(cells: pd.Series) -> Column:
        name = str(cells.name)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            return CategoricalColumn.fit(cells, counts, references.get(name), fewest.get(name, 1))
        return NumericColumn.fit(cells, counts, name in dates)

    return tuple(each_column(fitted, [cells for _, cells in rows.features.items()], len(rows)))


def choose_terms(rows: Rows, columns: tuple[Column, ...], settings: TermSettings) -> FeatureMap:
    """Each column's own terms, then the products by rising degree, then the interactions."""
    bases = {column.name: _basis(column, rows, settings) for column in columns}
    gaps = _marked_gaps(rows, columns, settings)
    check_size(rows, bases, len(gaps), settings)
    terms = []
    for column in columns:
        basis = bases[column.name]
        terms += [Term.of((basis, function)) for function in basis.own_functions(degree=1)]
        if isinstance(column, NumericColumn) and column.name in gaps:
            terms.append(Term.of((Gap(column), 1)))
    combined = {term.key: term for term in _polynomial(list(bases.values()), settings.degree)}
    for pair in settings.interactions:
        if set(pair) <= bases.keys():
            sides = [
                [(bases[name], k) for k in bases[name].own_functions(settings.degree)]
                for name in pair
            ]
            for factors in product(*sides):
                combined.setdefault(Term.of(*factors).key, Term.of(*factors))
    higher = list(combined.values())
    return FeatureMap(
        columns, (*terms, *(_standardized(higher, rows) if settings.scale else higher))
    )


def case_weights(rows: Rows) -> Floats | None:
    """Weights that add up to the cases, so that the unit of a sampling weight changes nothing."""
    if rows.weights is None or not rows.sampled:
        return rows.weights
    return rows.weights / float(rows.weights.mean())


def _basis(column: Column, rows: Rows, settings: TermSettings) -> Basis:
    if isinstance(column, CategoricalColumn):
        return Levels(column)
    cells, counts = rows.features[column.name], case_weights(rows)
    shapes = dict(settings.shapes)
    shape = Shape.parse(shapes.pop(column.name, "linear"))
    if shape.kind == "log":
        try:
            return Log.fit(column, cells, counts) if settings.scale else Log(column, UNSCALED)
        except InputError as error:
            spline = Fix("Use a spline", spec={"shapes": shapes | {column.name: "spline"}})
            raise InputError(str(error), spline) from error
    if shape.kind != "linear":
        known = cells.notna().to_numpy()
        seen = cells.to_numpy()[known], None if counts is None else counts[known]
        if shape.kind == "spline" and len(knots := _knots(*seen, shape.count)) > 2:
            return Spline.through(column, knots, column.encode(cells), counts, settings.scale)
        if shape.kind == "bins" and (edges := _edges(*seen, shape)):
            return Bins(column, edges if shape.edges else _rounded(edges, seen[0], column.is_date))
    scaling = column.standard if settings.scale and column.standard else UNSCALED
    return (Linear if settings.degree == 1 or column.two_valued else Power)(column, scaling)


def _knots(values: Floats, counts: Floats | None, count: int) -> Floats:
    """Where ties make knots coincide, they go among the different values. Too few give none."""
    different = np.unique(values)
    if len(different) <= count:
        return different
    knots = np.unique(quantiles(values, KNOT_QUANTILES[count], counts))
    return knots if len(knots) == count else quantiles(different, KNOT_QUANTILES[count], None)


def _edges(values: Floats, counts: Floats | None, shape: Shape) -> tuple[float, ...]:
    """A bin without a training row joins a neighbor, as nothing could be learned about it."""
    if not len(values):
        return ()
    shares = np.arange(1, shape.count) / shape.count
    edges = np.array(shape.edges) if shape.edges else quantiles(values, shares, counts)
    filled = np.unique(np.searchsorted(edges, values, "right"))
    if len(filled) > 1 or shape.edges:
        return tuple(edges[filled[1:] - 1].tolist())
    # One value holds every quantile, so it is set against the others.
    return tuple(np.unique(values)[1:2].tolist())


def _rounded(edges: tuple[float, ...], values: Floats, is_date: bool) -> tuple[float, ...]:
    """To whole days or six digits, for the sake of the names, where that moves no training row."""
    short = np.ceil(edges) if is_date else np.array([float(f"{edge:.6g}") for edge in edges])
    before, after = np.searchsorted(np.sort(values), np.vstack([edges, short]))
    return tuple(np.where(before == after, short, edges).tolist())


def _marked_gaps(rows: Rows, columns: tuple[Column, ...], settings: TermSettings) -> set[str]:
    gappy = [c.name for c in columns if isinstance(c, NumericColumn) and c.missing_share]
    chosen = dict(settings.gaps)
    return {
        name
        for name in gappy
        if chosen.get(name) == "indicator"
        or (name not in chosen and _gap_p_value(rows, name) < FALSE_GAP_RATE / len(gappy))
    }


def _gap_p_value(rows: Rows, name: str) -> float:
    """The likelihood-ratio test that the class does not depend on whether the cell is missing."""
    classes = len(rows.classes)
    cells = rows.features[name].isna().to_numpy() * classes + rows.labels
    table = np.bincount(cells, rows.effective_weights, 2 * classes).reshape(2, -1).astype(float)

    def entropy(counts: Floats) -> float:
        return -float(xlogy(counts, counts / table.sum()).sum())

    information = entropy(table.sum(axis=0)) + entropy(table.sum(axis=1)) - entropy(table)
    return float(chdtrc(classes - 1, max(2 * information, 0)))


def _polynomial(bases: list[Basis], degree: int) -> Iterator[Term]:
    """Powers and products of the unshaped numeric columns. One of two values gets no powers."""
    unshaped = [basis for basis in bases if isinstance(basis, Linear | Power)]
    layer: list[tuple[int, ...]] = [(k,) for k in range(len(unshaped))]
    for _ in range(degree - 1):
        layer = [
            (*head, k)
            for head in layer
            for k in range(head[-1] + isinstance(unshaped[head[-1]], Linear), len(unshaped))
        ]
        for chosen in layer:
            yield Term.of(*((unshaped[k], power - 1) for k, power in Counter(chosen).items()))


def _standardized(terms: list[Term], rows: Rows) -> Iterator[Term]:
    """A product with an indicator stays as it is, so that a penalty shrinks a rare level more."""
    measured = [t for t in terms if not any(isinstance(b, Indicators) for b, _ in t.factors)]
    with np.errstate(over="ignore", invalid="ignore"):
        scalings = {
            term.key: Scaling.standardizing(values, rows.weights)
            for term, values in zip(measured, multiplied(measured, rows.features), strict=True)
        }
    return (replace(term, scaling=scalings.get(term.key, UNSCALED)) for term in terms)
