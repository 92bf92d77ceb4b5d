"""Numbers as people write them: 1.234,5 and $1,234.50 and 12% and (3) and <0.5 and 72 kg."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from logreg_core.data.dataset import Mark
from logreg_core.data.reading.cells import Floats, Mask, matches
from logreg_core.data.reading.spellings import CURRENCY, LETTERS, MISSING, SPACE

OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}

_MISSING = pa.array(sorted(MISSING))
_NOTHING = pa.scalar(None, pa.string())
_BOUND = (
    f"(?i)^(?:[<>]=?|=[<>]|[≤≥≦≧⩽⩾＜＞]|(?:less|more|greater) than|under|over|below|above|up to"
    f"|at least|at most|unter|über|moins de|plus de|menos de|más de){SPACE}*"
    f"|{SPACE}+(?:or|and|&|und|oder|et|ou|y|o|e) (?:more|less|over|under|above|below|older|younger"
    "|up|älter|mehr|weniger|plus|moins|más|mais|menos|più|oltre)$|(?:以上|以下|未満)$"
)
_PLUS = rf"^([^+]*\d){SPACE}?\+({SPACE}*[{LETTERS}]*)$"
_WORD = f"[{LETTERS}°‰℃℉][{LETTERS}°²³.]*"
# Counts of cells, as 10^9/L. The lazy number before it must not take its 10.
_POWER = rf"(?:[x×*] ?|{SPACE})10[\^*eE]?[\d⁰¹²³⁶⁹]+ ?/[{LETTERS}\d³]+"
_SUFFIX = (
    rf"^(?P<number>[-+−–]?[.,]?\d(?:[\d.,'’]|{SPACE})*?){SPACE}*"
    rf"(?P<unit>{_POWER}|/?{_WORD}(?:[/·^][{LETTERS}\d°²³^.]+)*(?:{SPACE}{_WORD})?)$"
)
_SIGN = f"(?P<unit>{CURRENCY}|%)"
# Rewritten in this order, any spelling comes down to a sign, digits and marks.
_TIDYING = [
    ("[−–]", "-"),
    (f"{SPACE}*(?:{CURRENCY}|%){SPACE}*", ""),
    (r"^\(([^-]+)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (f"^\\+{SPACE}*", ""),
    (f"^-{SPACE}+", "-"),
]
_SAME_UNIT = {
    "kilo": "kg",
    "kilogram": "kg",
    "pound": "lb",
    "eur": "€",
    "usd": "$",
    "us$": "$",
    "gbp": "£",
    "jpy": "¥",
    "inr": "₹",
    "yr": "year",
}
_MEASURE = re.compile(
    r"(?:[kcmdµμunp]?(?:g|m|l|mol|s)|lb|oz|st|ft|in|mi|mile|ha|h|hr|hour|min|minute|sec|second|d|day"
    r"|wk|week|mo|month|y|year|jahr|an|año|mmhg|bpm|kcal|cal|kwh?|w|v|hp|mph|[kmgt]b|k|°[cf]?|℃|℉"
    r"|ppm|i?u|кг|г|см|м|лет|岁|歳)[²³23]?(?:/.+)?"
)


@dataclass(frozen=True)
class Numbers:
    """Texts as numbers under each decimal mark. A text that is none under a mark is NaN there."""

    under: dict[Mark, Floats]
    # The digits with their sign and marks.
    bare: pa.Array
    # A currency sign, %, or what follows the number; "" for none.
    units: pa.Array
    bounded: Mask

    @classmethod
    def of(cls, texts: pa.Array) -> "Numbers":
        if (is_wide := matches(texts, "[０-９]")).any():
            texts = pc.if_else(is_wide, pc.utf8_normalize(texts, "NFKC"), texts)
        texts = _rewritten(texts, [(r"""^'|^="|"$""", "")])
        bare = _rewritten(texts, [(_BOUND, ""), (_PLUS, r"\1\2")])
        bounded = np.asarray(pc.not_equal(bare, texts))
        signs = _extracted(bare, _SIGN, "unit")
        bare = _rewritten(bare, _TIDYING)
        units = pc.coalesce(signs, suffixes := _extracted(bare, _SUFFIX, "unit"), "")
        if suffixes.null_count < len(suffixes):
            # Beside a currency, k or M would be a factor and no unit.
            bare = pc.if_else(
                signs.is_valid(), bare, pc.coalesce(_extracted(bare, _SUFFIX, "number"), bare)
            )
        is_percent = pc.equal(units, "%")
        return cls({m: _values(bare, m, is_percent) for m in OTHER_MARK}, bare, units, bounded)

    @property
    def is_number(self) -> Mask:
        return ~(np.isnan(self.under["."]) & np.isnan(self.under[","]))

    @property
    def reads_two_ways(self) -> Mask:
        """As 1,234 does."""
        return (self.under["."] < self.under[","]) | (self.under["."] > self.under[","])

    def only_under(self, mark: Mark) -> Mask:
        return ~np.isnan(self.under[mark]) & np.isnan(self.under[OTHER_MARK[mark]])

    def preferring(self, mark: Mark) -> Floats:
        own = self.under[mark]
        return np.where(np.isnan(own), self.under[OTHER_MARK[mark]], own)

    def mark_shown(self) -> Mark | None:
        """The mark of most of the numbers that can be read in one way only."""
        points, commas = self.only_under(".").sum(), self.only_under(",").sum()
        if commas <= points:
            return "." if points else None
        # One mistyped 7,3 does not turn a column of 7.306 and 7.293 into thousands.
        with_point = matches(self.bare, r"\.")
        is_slip = 20 * commas < (with_point & self.reads_two_ways).sum()
        return None if is_slip and not (with_point & self.only_under(",")).any() else ","


def plain_numbers(cells: pa.ChunkedArray, decimal: Mark | None) -> Floats | None:
    """The quick way, for a column with nothing but ordinary numbers and gaps; else None."""
    # A cast that fails is slow, so the first cells are tried alone.
    head = _with_points(cells[:100], decimal)
    if head is None:
        return None
    has_gaps = _cast(head) is None
    if has_gaps and _cast(_gaps_as_nulls(head)) is None:
        return None
    if (texts := _with_points(cells, decimal)) is None:
        return None
    numbers = None if has_gaps else _cast(texts)
    return _cast(_gaps_as_nulls(texts)) if numbers is None else numbers


def any_numbers(cells: pa.ChunkedArray) -> Floats:
    """Whatever numbers a column has, without judging it; NaN for its other cells."""
    if (plain := plain_numbers(cells, None)) is not None:
        return plain
    encoded = cells.dictionary_encode().combine_chunks()
    numbers = Numbers.of(pc.utf8_trim_whitespace(encoded.dictionary))
    return numbers.preferring(numbers.mark_shown() or ".").take(np.asarray(encoded.indices))


def unit_key(unit: str) -> str:
    """The same for the spellings of a unit: year and Years, € and EUR."""
    key = unit.lower().rstrip(".").removesuffix(" old")
    key = re.sub(r"(?<=\w\w)s$|(?<=jahr)e$|(?<=tag)e$|(?<=monat)e$", "", key)
    return _SAME_UNIT.get(key, key)


def is_measure(unit: str) -> bool:
    """Whether this is a well-known unit. Other words after a number may be part of a label."""
    # In capitals, a single letter is more often a grade or a seat, as in 3G or 12D.
    is_grade = len(unit) == 1 and unit.isupper()
    return not is_grade and _MEASURE.fullmatch(unit_key(unit)) is not None


def is_sign(unit: str) -> bool:
    return re.fullmatch(f"{CURRENCY}|%", unit) is not None


def _with_points(texts: pa.ChunkedArray, decimal: Mark | None) -> pa.ChunkedArray | None:
    """None if there are points beside decimal commas, which takes a closer look."""
    if decimal != ",":
        return texts
    has_point = pc.any(pc.match_substring(texts, ".")).as_py()
    return None if has_point else pc.replace_substring(texts, ",", ".")


def _cast(texts: pa.ChunkedArray) -> Floats | None:
    try:
        return np.asarray(texts.cast(pa.float64()).to_numpy())
    except pa.ArrowInvalid:
        return None


def _gaps_as_nulls(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    texts = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.is_in(texts, _MISSING), _NOTHING, texts)


def _rewritten(texts: pa.Array, rules: list[tuple[str, str]]) -> pa.Array:
    for pattern, replacement in rules:
        # Looking is several times quicker than replacing.
        if matches(texts, pattern).any():
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _extracted(texts: pa.Array, pattern: str, group: str) -> pa.Array:
    if not matches(texts, pattern).any():
        return pa.nulls(len(texts), pa.string())
    return pc.struct_field(pc.extract_regex(texts, pattern), group)


def _values(bare: pa.Array, mark: Mark, is_percent: pa.Array) -> Floats:
    gap = f"(?:[{OTHER_MARK[mark]}'’]|{SPACE})"
    # Groups of three, or the Indian 12,34,567.
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}})"
    number = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    fits = matches(bare, f"^-?(?:{number}|(?i:inf|infinity))$")
    digits = pc.replace_substring(_rewritten(bare.filter(fits), [(gap, "")]), mark, ".")
    # As text, 12.3e-2 is exactly the number that a workbook holds for 12.3%.
    if (scaled := np.asarray(is_percent)[fits]).any():
        scaled = scaled & ~matches(digits, "[a-zA-Z]")
        digits = pc.if_else(scaled, pc.binary_join_element_wise(digits, "e-2", ""), digits)
    values = np.full(len(bare), np.nan)
    values[fits] = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return values
