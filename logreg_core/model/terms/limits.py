"""How many terms a choice would make, counted before any is built."""

from collections.abc import Mapping
from math import comb, prod

from logreg_core.data.rows import Rows
from logreg_core.model.families import FAMILIES
from logreg_core.model.spec import TermSettings
from logreg_core.model.terms.basis import Basis
from logreg_core.model.terms.feature_map import FeatureMap
from logreg_core.model.terms.indicators import Gap, Indicators
from logreg_core.model.terms.numeric import Linear, Power
from logreg_core.notices import Fix, InputError, counted

MAX_WEIGHTS = 5000
MAX_CELLS = 200_000_000
# A fit holds several numbers for each row and class.
MAX_PROBABILITIES = 100_000_000


def check_length(rows: Rows) -> None:
    if len(rows) * len(rows.classes) > MAX_PROBABILITIES and len(rows.classes) > 2:
        raise InputError(
            f"There are {len(rows):,} training rows of {len(rows.classes)} classes, and the limit "
            f"is {MAX_PROBABILITIES:,} rows times classes: use fewer rows or classes."
        )


def check_size(rows: Rows, bases: Mapping[str, Basis], gaps: int, settings: TermSettings) -> None:
    def objection(**changes: object) -> str | None:
        other = settings.model_copy(update=changes)
        return _objection(rows, len(bases), *_count(bases, gaps, other), other.degree)

    if cause := objection():
        lower = [k for k in range(1, settings.degree) if not objection(degree=k)]
        fixes = [Fix(f"Use degree {k}", spec={"degree": k}) for k in lower[-1:]]
        if not objection(interactions=()):
            fixes.append(Fix("Remove the interactions", spec={"interactions": ()}))
        degree = "lower the degree, or " * (settings.degree > 1)
        raise InputError(f"{cause}: {degree}use fewer columns, levels or interactions.", *fixes)


def size_at(features: FeatureMap, rows: Rows, settings: TermSettings) -> int | None:
    """How many terms these columns would make under other settings; None if past the limits."""
    bases = {b.column.name: b for b in features.bases if not isinstance(b, Gap)}
    gaps = sum(isinstance(basis, Gap) for basis in features.bases)
    terms, written = _count(bases, gaps, settings)
    return None if _objection(rows, len(bases), terms, written, settings.degree) else terms


def _count(bases: Mapping[str, Basis], gaps: int, settings: TermSettings) -> tuple[int, int]:
    """All terms, and those that are written out. A product made twice counts twice."""
    degree = settings.degree
    unshaped = [b.column.two_valued for b in bases.values() if isinstance(b, Linear | Power)]
    flags, others = sum(unshaped), len(unshaped) - sum(unshaped)
    written = sum(comb(flags, k) * comb(others + degree - k, others) for k in range(degree + 1)) - 1
    sets = [[basis] for basis in bases.values() if not isinstance(basis, Linear | Power)]
    sets += [[bases[a], bases[b]] for a, b in settings.interactions if {a, b} <= bases.keys()]
    coded = gaps
    for own in sets:
        size = prod(len(basis.own_functions(degree)) for basis in own)
        if all(isinstance(basis, Indicators) for basis in own):
            coded += size
        else:
            written += size
    return written + coded, written


def _objection(rows: Rows, columns: int, terms: int, written: int, degree: int) -> str | None:
    vectors = FAMILIES[rows.family].likelihood(len(rows.classes), penalized=True).columns
    made = f"Degree {degree} on {counted(columns, 'column')}" if degree > 1 else "This model"
    made += f" makes {terms:,} terms"
    if terms * vectors > MAX_WEIGHTS:
        each = f" for each of {vectors} classes" * (vectors > 1)
        return f"{made}{each}, and the limit is {MAX_WEIGHTS:,} weights"
    if written * len(rows) > MAX_CELLS:
        return f"{made} on {len(rows):,} rows, and the limit is {MAX_CELLS:,} cells"
    return None
