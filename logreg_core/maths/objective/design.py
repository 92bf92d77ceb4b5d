"""The design matrix X, behind the few products that fitting needs: X w, X' v and X' D X."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from logreg_core.maths.arrays import Floats, Ints, chunks

Positions = Ints | Sequence[int]

# Leaving out zeros pays off once a table is large, and a factor stands for several columns.
DENSE_CELLS = 200_000
DENSE_COLUMNS_PER_FACTOR = 3
SINGLE_CELLS = 100_000
# A cell that is found by its index takes as long to read as this many in a row.
SCATTERED = 5


class Design(ABC):
    """n rows by p terms, without a column for the intercept."""

    shape: tuple[int, int]
    precision: np.dtype[np.floating] = np.dtype(np.float64)  # of its products

    @property
    def width(self) -> float:
        """The columns of a dense matrix that would take as long to multiply by."""
        return self.shape[1]

    def usual_sizes(self) -> Floats:
        """(p,): how large each column's cells are, leaving out zeros and the largest tenth."""
        return np.array([_usual_size(column) for column in self.dense().T], dtype=float)

    @abstractmethod
    def times(self, weights: Floats) -> Floats:
        """X @ weights: (p, m) to (n, m)."""

    @abstractmethod
    def transposed_times(self, values: Floats) -> Floats:
        """X' @ values: (n, m) to (p, m)."""

    @abstractmethod
    def gram(self, row_weights: Floats) -> Floats:
        """X' diag(row_weights) X, for weights that are not negative."""

    @abstractmethod
    def squared(self) -> "Design":
        """Every entry squared."""

    @abstractmethod
    def take(self, positions: Positions | slice) -> "Design":
        """These rows."""

    @abstractmethod
    def keep(self, terms: Positions) -> "Design":
        """These columns, each at most once."""

    @abstractmethod
    def dense(self) -> Floats: ...

    def centered(self) -> tuple["Design", Floats]:
        """Columns that lie far from zero moved to it, and the amount taken off each column."""
        return self, np.zeros(self.shape[1])

    def single_precision(self) -> "Design":
        """A copy in single precision, where that is both quicker and accurate enough."""
        return self


class Dense(Design):
    def __init__(self, matrix: Floats) -> None:
        self.matrix = matrix
        self.shape = (matrix.shape[0], matrix.shape[1])
        self.precision = matrix.dtype

    def times(self, weights: Floats) -> Floats:
        if weights.shape[1] == 1:
            return self.matrix @ weights
        # Each column of the result is contiguous, which is how the likelihoods read it.
        return (weights.T @ self.matrix.T).T

    def transposed_times(self, values: Floats) -> Floats:
        return (values.T @ self.matrix).T

    def gram(self, row_weights: Floats) -> Floats:
        rows, terms = self.shape
        roots = np.sqrt(row_weights, dtype=self.precision)[:, None]
        gram = np.zeros((terms, terms))
        for part in chunks(rows, terms, least=1024):
            scaled = self.matrix[part] * roots[part]
            gram += scaled.T @ scaled
        return gram

    def squared(self) -> "Dense":
        return type(self)(np.square(self.matrix))

    def take(self, positions: Positions | slice) -> "Dense":
        if isinstance(positions, slice) or not self.matrix.flags.c_contiguous:
            return type(self)(self.matrix[positions])
        return type(self)(self.matrix.take(positions, axis=0))  # quicker on short rows

    def keep(self, terms: Positions) -> "Dense":
        return type(self)(self.matrix[:, np.asarray(terms, dtype=np.intp)])

    def dense(self) -> Floats:
        return self.matrix

    def centered(self) -> tuple["Dense", Floats]:
        some = self._some_rows()
        # A median of three and a vote, so that no one stray cell decides.
        first, middle, last = some[0], some[len(some) // 2], some[-1]
        centers = np.clip(middle, np.minimum(first, last), np.maximum(first, last))
        far = (np.abs(some - centers) < np.abs(centers) / 30).sum(axis=0) > 0.8 * len(some)
        offsets = np.where(far, centers, 0.0)
        return Dense(self.matrix - offsets) if far.any() else self, offsets

    def single_precision(self) -> "Dense":
        if self.matrix.size < SINGLE_CELLS:
            return self
        largest = np.abs(self._some_rows()).max()
        return Single(self.matrix.astype(np.float32)) if 0.01 < largest < 100 else self

    def _some_rows(self) -> Floats:
        return self.matrix[:: max(1, self.shape[0] // 16)]


class Single(Dense):
    """Single precision, products included: half the bytes to read, and quicker exponentials."""

    def single_precision(self) -> "Single":
        return self

    def times(self, weights: Floats) -> Floats:
        return super().times(weights.astype(self.matrix.dtype))

    def transposed_times(self, values: Floats) -> Floats:
        return (
            super()
            .transposed_times(values.astype(self.matrix.dtype, copy=False))
            .astype(np.float64)
        )


class Sparse(Design):
    """A SciPy array in compressed rows."""

    def __init__(self, matrix: Any) -> None:
        self.matrix = matrix
        self.shape = matrix.shape

    @property
    def width(self) -> float:
        return float(SCATTERED * self.matrix.nnz / max(self.shape[0], 1))

    def usual_sizes(self) -> Floats:
        columns = self.matrix.tocsc()
        return np.array([_usual_size(columns.data[a:b]) for a, b in pairwise(columns.indptr)])

    def times(self, weights: Floats) -> Floats:
        return np.asarray(self.matrix @ weights)

    def transposed_times(self, values: Floats) -> Floats:
        return np.asarray(self.matrix.T @ values)

    def gram(self, row_weights: Floats) -> Floats:
        scaled = self.matrix.copy()
        scaled.data *= np.repeat(row_weights, np.diff(scaled.indptr))
        return np.asarray((self.matrix.T @ scaled).toarray())

    def squared(self) -> "Sparse":
        return Sparse(self.matrix.multiply(self.matrix))

    def take(self, positions: Positions | slice) -> "Sparse":
        return Sparse(self.matrix[positions])

    def keep(self, terms: Positions) -> "Sparse":
        return Sparse(self.matrix[:, np.asarray(terms, dtype=np.intp)])

    def dense(self) -> Floats:
        return np.asarray(self.matrix.toarray())


class Factor(NamedTuple):
    """A categorical column."""

    codes: Ints  # per row, an index into `terms`, or -1 for no indicator
    terms: Positions  # the design columns of its indicators


class Coded(Design):
    """Numeric columns beside factors, whose indicator columns are never written out.

    Each array of `slots` gives, per row, the design column that holds a one; p stands for none.
    """

    def __init__(self, numeric: Dense, numeric_terms: Ints, slots: list[Ints], terms: int) -> None:
        self.numeric = numeric
        self.numeric_terms = numeric_terms
        self.slots = slots
        self.shape = (numeric.shape[0], terms)
        self.precision = numeric.precision

    @property
    def width(self) -> float:
        return self.numeric.width + 2 * SCATTERED * len(self.slots)

    def usual_sizes(self) -> Floats:
        sizes = np.ones(self.shape[1])
        sizes[self.numeric_terms] = self.numeric.usual_sizes()
        return sizes

    def _sums(self, values: Floats) -> Floats:
        """(p,): the sum of `values` over the rows of each indicator."""
        sums, values = np.zeros(self.shape[1] + 1), values.astype(np.float64, copy=False)
        for slots in self.slots:
            sums += np.bincount(slots, values, len(sums))
        return sums[:-1]

    def times(self, weights: Floats) -> Floats:
        products = self.numeric.times(weights[self.numeric_terms])
        padded = np.vstack([weights, np.zeros(weights.shape[1])], dtype=products.dtype).T
        for slots in self.slots:
            products += padded.take(slots, axis=1).T
        return products

    def transposed_times(self, values: Floats) -> Floats:
        sums = np.column_stack([self._sums(column) for column in values.T])
        sums[self.numeric_terms] = self.numeric.transposed_times(values)
        return sums

    def gram(self, row_weights: Floats) -> Floats:
        side = self.shape[1] + 1
        pairs = np.zeros(side * side)
        for index, first in enumerate(self.slots):
            for second in self.slots[:index]:
                np.add.at(pairs, first * side + second, row_weights)
        half = pairs.reshape(side, side)[:-1, :-1]
        for term, column in zip(self.numeric_terms, self.numeric.matrix.T, strict=True):
            half[term] = self._sums(column * row_weights)
        gram = half + half.T
        np.fill_diagonal(gram, self._sums(row_weights))
        gram[np.ix_(self.numeric_terms, self.numeric_terms)] = self.numeric.gram(row_weights)
        return gram

    def squared(self) -> "Coded":
        return self._with(self.numeric.squared())

    def take(self, positions: Positions | slice) -> "Coded":
        slots = [slots[positions] for slots in self.slots]
        return Coded(self.numeric.take(positions), self.numeric_terms, slots, self.shape[1])

    def keep(self, terms: Positions) -> "Coded":
        count = len(terms)
        renumbered = np.full(self.shape[1] + 1, count)
        renumbered[np.asarray(terms, dtype=np.intp)] = np.arange(count)
        numeric_terms = renumbered[self.numeric_terms]
        kept = np.flatnonzero(numeric_terms < count)
        slots = []
        if len(kept) < count:
            renamed = (renumbered[own] for own in self.slots)
            # A factor with no term left would still cost a pass in every product.
            slots = [own for own in renamed if own.min(initial=count) < count]
        return Coded(self.numeric.keep(kept), numeric_terms[kept], slots, count)

    def dense(self) -> Floats:
        rows, terms = self.shape
        matrix = np.zeros((rows, terms + 1), order="F")
        matrix[:, self.numeric_terms] = self.numeric.matrix
        for slots in self.slots:
            matrix[np.arange(rows), slots] = 1
        return matrix[:, :-1]

    def centered(self) -> tuple["Coded", Floats]:
        offsets = np.zeros(self.shape[1])
        numeric, offsets[self.numeric_terms] = self.numeric.centered()
        return self._with(numeric), offsets

    def single_precision(self) -> "Coded":
        return self._with(self.numeric.single_precision())

    def _with(self, numeric: Dense) -> "Coded":
        return Coded(numeric, self.numeric_terms, self.slots, self.shape[1])


def _usual_size(cells: Floats) -> float:
    sizes = np.abs(cells[cells != 0])
    return float(np.quantile(sizes, 0.9, method="lower")) if len(sizes) else 1.0


def as_design(matrix: Any) -> Design:
    """A Design from an array, a SciPy sparse matrix or a Design."""
    if isinstance(matrix, Design):
        return matrix
    if hasattr(matrix, "tocsr"):
        if matrix.shape[0] * matrix.shape[1] > DENSE_CELLS:
            return Sparse(matrix.tocsr().astype(np.float64, copy=False))
        matrix = matrix.toarray()
    matrix = np.asarray(matrix, dtype=np.float64)
    return Dense(matrix if matrix.flags.forc else np.ascontiguousarray(matrix))


def mixed_design(numeric: Floats, numeric_terms: Positions, factors: Sequence[Factor]) -> Design:
    """Numeric columns (n, d) and factors, each at its own positions, in the quicker storage."""
    numbers = Dense(as_design(numeric).dense())
    positions = np.asarray(numeric_terms, dtype=np.intp)
    indicators = sum(len(factor.terms) for factor in factors)
    terms = len(positions) + indicators
    if np.array_equal(positions, np.arange(terms)):
        return numbers
    slots = [np.array([*factor.terms, terms], dtype=np.intp)[factor.codes] for factor in factors]
    coded = Coded(numbers, positions, slots, terms)
    small = len(numeric) * terms <= DENSE_CELLS
    if small or indicators <= DENSE_COLUMNS_PER_FACTOR * len(factors):
        return Dense(coded.dense())
    return coded
