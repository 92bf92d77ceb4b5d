"""A model's columns and terms: their values on any rows, and what can be asked of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import product
from math import prod

import numpy as np
import pandas as pd

from logreg_core.maths.arrays import Flags, Floats
from logreg_core.maths.objective import Design, mixed_design
from logreg_core.maths.objective import Factor as Coding
from logreg_core.maths.objective.design import as_design
from logreg_core.model.terms.basis import CONSTANT, Basis
from logreg_core.model.terms.columns import CategoricalColumn, Column, NumericColumn
from logreg_core.model.terms.formula import Operand, number
from logreg_core.model.terms.indicators import Indicators
from logreg_core.model.terms.scaling import UNSCALED
from logreg_core.model.terms.tabulated import Tabulated
from logreg_core.model.terms.term import Factor, Term
from logreg_core.notices import InputError
from logreg_core.progress import pulse

# Curvature holds products of two terms, which must stay within floating point.
LARGEST_VALUE = 1e100
# Past this many cells, terms that can be looked up in tables are not written out.
WRITTEN_CELLS = 25_000_000


@dataclass(frozen=True)
class FeatureMap:
    columns: tuple[Column, ...]
    terms: tuple[Term, ...]

    def __hash__(self) -> int:
        return hash(self.columns)

    @property
    def numeric(self) -> list[NumericColumn]:
        return [column for column in self.columns if isinstance(column, NumericColumn)]

    @property
    def categorical(self) -> list[CategoricalColumn]:
        return [column for column in self.columns if isinstance(column, CategoricalColumn)]

    def column(self, name: str) -> Column:
        return self._by_name[name]

    @cached_property
    def bases(self) -> list[Basis]:
        return list({id(f.basis): f.basis for term in self.terms for f in term.factors}.values())

    @cached_property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @cached_property
    def labels(self) -> list[str]:
        return [term.label for term in self.terms]

    @cached_property
    def groups(self) -> dict[tuple[str, ...], list[int]]:
        """The positions of the terms of each single column, and of each combination of columns."""
        groups = defaultdict(list)
        order = {column.name: k for k, column in enumerate(self.columns)}
        for position, term in enumerate(self.terms):
            groups[tuple(sorted(term.columns, key=order.__getitem__))].append(position)
        return dict(groups)

    @cached_property
    def terms_of(self) -> dict[str, list[int]]:
        """For each column, the positions of all the terms that it takes part in."""
        positions: dict[str, list[int]] = {column.name: [] for column in self.columns}
        for position, term in enumerate(self.terms):
            for name in term.columns:
                positions[name].append(position)
        return positions

    @property
    def is_straight(self) -> bool:
        """Whether the score is a plane over any numeric columns, with the others held still."""
        return all(term.is_straight for term in self.terms)

    @property
    def definitions(self) -> dict[str, str]:
        """Whatever the terms' names leave unsaid: means and scales, knots, heights."""
        found: dict[str, str] = {}
        for basis, function in (factor for term in self.terms for factor in term.factors):
            found |= basis.definitions(function)
        return found

    @property
    def units(self) -> str:
        """What the reported coefficients multiply."""
        if any(basis.is_standardized for basis in self.bases):
            return (
                "Terms are powers and products of the standardized columns, (x − mean) / sd; "
                "a column of two values keeps its own units."
            )
        return "Coefficients are in the data's own units."

    @property
    def written_terms(self) -> int:
        """How many take a column of memory."""
        return len(self._storage[0])

    def reported(self, weights: Floats) -> tuple[Floats, Floats]:
        """From (terms, ...) fitted weights: the reported ones, and what the intercept gains."""
        summed = np.zeros((len(self.terms) + 1, *weights.shape[1:]))
        for fitted, reported, multiple in self._expansions:
            summed[reported] += multiple * weights[fitted]
        return summed[:-1], summed[-1]

    def out_of_range(self, name: str, values: Floats) -> Flags:
        """Far outside the training range, or where one of the column's terms has no value."""
        column = self.column(name)
        assert isinstance(column, NumericColumn)
        bases = {id(b): b for k in self.terms_of[name] for b, _ in self.terms[k].factors}
        undefined = (basis.undefined(values) for basis in bases.values() if basis.column is column)
        return reduce(np.logical_or, undefined, column.far_outside(values))

    def typical_rows(self, count: int, values: Mapping[str, object]) -> pd.DataFrame:
        """Rows with every column at its median or commonest level, apart from `values`."""
        table: dict[str, object] = {}
        for column in self.columns:
            cells = np.broadcast_to(np.asarray(values.get(column.name, column.typical)), count)
            table[column.name] = cells if column.kind == "numeric" else pd.Categorical(cells)
        return pd.DataFrame(table)

    def transform(self, features: pd.DataFrame) -> Design:
        """The fitted form of every term. Products of indicators are never written out."""
        if Tabulated.can_hold(self.terms):
            design = Tabulated.of(self.terms, features)
            return design if prod(design.shape) > WRITTEN_CELLS else as_design(design.dense())
        written, coded = self._storage
        terms = [self.terms[k] for k in written]
        values = np.empty((len(features), len(terms)), order="F")
        with np.errstate(over="ignore", invalid="ignore"):
            for k, (term, own) in enumerate(zip(terms, multiplied(terms, features), strict=True)):
                values[:, k] = term.scaling.applied(own)
        if values.size and not -LARGEST_VALUE < values.min() <= values.max() < LARGEST_VALUE:
            raise InputError("Some terms are too large to compute with: rescale their columns.")
        return mixed_design(values, written, [self._coding(own, features) for own in coded])

    def formula(self, operand: Callable[[Column], Operand], weights: Floats) -> list[str]:
        """Texts that add up to the terms times these weights, one for each basis or pair."""
        constant = 0.0
        sums: dict[object, tuple[list[Factor], Basis, dict[int, float]]] = {}
        for term, weight in zip(self.terms, weights, strict=True):
            if weight:
                *others, (basis, function) = term.factors
                key = (Term(tuple(others)).key, id(basis))
                sums.setdefault(key, (others, basis, {}))[2][function] = weight / term.scaling.scale
                constant -= weight * term.scaling.center / term.scaling.scale
        parts = []
        for others, basis, own in sums.values():
            factors = [Term(tuple(others)).formula(operand)] if others else []
            parts.append(" * ".join([*factors, basis.formula(operand(basis.column), own)]))
        return parts + [number(constant)] * bool(constant)

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _expansions(self) -> list[tuple[int, int, float]]:
        """(fitted term, reported term or CONSTANT, multiple), by multiplying each product out."""
        position = {term.key: k for k, term in enumerate(self.terms)}
        position[frozenset()] = CONSTANT
        found = []
        for fitted, term in enumerate(self.terms):
            center, scale = term.scaling
            found.append((fitted, CONSTANT, -center / scale))
            choices = [
                [((id(basis), k), multiple) for k, multiple in basis.expansion(function).items()]
                for basis, function in term.factors
            ]
            for chosen in product(*choices):
                if multiple := prod(multiple for _, multiple in chosen) / scale:
                    key = frozenset(factor for factor, _ in chosen if factor[1] != CONSTANT)
                    found.append((fitted, position[key], multiple))
        return found

    @cached_property
    def _storage(self) -> tuple[list[int], list[list[int]]]:
        """The terms that are written out, and the sets of which each row has at most one."""
        written, coded = [], defaultdict(list)
        for position, term in enumerate(self.terms):
            bases = [factor.basis for factor in term.factors]
            if term.scaling == UNSCALED and all(isinstance(b, Indicators) for b in bases):
                coded[tuple(map(id, bases))].append(position)
            else:
                written.append(position)
        return written, list(coded.values())

    def _coding(self, positions: list[int], features: pd.DataFrame) -> Coding:
        bases = [b for b, _ in self.terms[positions[0]].factors if isinstance(b, Indicators)]
        places = np.full([basis.width for basis in bases], -1)
        for place, position in enumerate(positions):
            places[tuple(function for _, function in self.terms[position].factors)] = place
        return Coding(places[tuple(b.codes(features[b.column.name]) for b in bases)], positions)


def multiplied(terms: list[Term], features: pd.DataFrame) -> Iterable[Floats]:
    """Each term before its own scaling. A basis is evaluated once, and let go when done."""
    widths: dict[int, int] = defaultdict(int)
    last_use = {}
    for position, term in enumerate(terms):
        for basis, function in term.factors:
            widths[id(basis)] = max(widths[id(basis)], function + 1)
            last_use[id(basis)] = position
    held: dict[int, list[Floats]] = {}
    for position, term in enumerate(terms):
        pulse()
        for basis, _ in term.factors:
            if id(basis) not in held:
                held[id(basis)] = basis.values(features[basis.column.name], widths[id(basis)])
        yield reduce(np.multiply, [held[id(basis)][function] for basis, function in term.factors])
        for basis, _ in term.factors:
            if last_use[id(basis)] == position:
                held.pop(id(basis), None)
