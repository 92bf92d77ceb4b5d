"""Numbers as people write them: 1.234,5 and $1,234.50 and 12% and (3) and −4."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from logreg_core.data.reading.spellings import CURRENCY, MISSING, SPACE

Mark = Literal[".", ","]
Floats = NDArray[np.float64]

_OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
_MISSING = pa.array(sorted(MISSING))
_NOTHING = pa.scalar(None, pa.string())
# Could be a number of thousands or a number with three decimals.
_EITHER = r"^-?[1-9]\d{0,2}[.,]\d{3}$"
# Rewritten in this order, any spelling comes down to a sign, digits and marks.
_TIDYING = [
    (r"""^'|^="|"$""", ""),
    ("[−–]", "-"),
    (f"{SPACE}*(?:{CURRENCY}|%){SPACE}*", ""),
    (r"^\(([^-]+)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (f"^\\+{SPACE}*", ""),
    (f"^-{SPACE}+", "-"),
]


@dataclass(frozen=True)
class Parsed:
    """NaN where the text is no number, and what had to be interpreted."""

    values: Floats
    # Such as “percent signs”, for a notice.
    notations: tuple[str, ...] = ()
    # The position of a value whose mark was guessed, if nothing in its column settles it.
    guessed: int | None = None


def plain_numbers(column: pa.ChunkedArray, decimal: Mark | None) -> Floats | None:
    """The quick way, for a column with nothing but ordinary numbers and gaps; else None."""
    # The first cells rule out most other columns, at no cost.
    for part in (column[:100], column):
        if decimal == ",":
            if pc.any(pc.match_substring(part, ".")).as_py():
                return None
            part = pc.replace_substring(part, ",", ".")
        values = _cast(part)
        if values is None:
            part = pc.utf8_trim_whitespace(part)
            values = _cast(pc.if_else(pc.is_in(part, _MISSING), _NOTHING, part))
        if values is None:
            return None
    return values


def parse_numbers(texts: pa.Array, decimal: Mark | None, guess: Mark = ".") -> Parsed:
    """Read trimmed texts by their own decimal mark, else by the file's, else by the guess."""
    bare = _bare(texts)
    shown = _mark_shown(bare)
    mark = shown or decimal or guess
    digits = pc.coalesce(_digits(bare, mark), _digits(bare, _OTHER[mark]))
    is_number = digits.is_valid()

    def has(pattern: str) -> bool:
        return bool(pc.any(pc.and_(is_number, pc.match_substring_regex(texts, pattern))).as_py())

    # As text, 12.3e-2 is exactly the number that a workbook holds for 12.3%.
    is_percent = pc.and_not(
        pc.match_substring(texts, "%"), pc.match_substring_regex(bare, "[a-zA-Z]")
    )
    digits = pc.if_else(is_percent, pc.binary_join_element_wise(digits, "e-2", ""), digits)
    patterns = {
        "percent signs (50% is 0.5)": "%",
        "currency signs": CURRENCY,
        "thousands separators": f"\\d(?:[{_OTHER[mark]}'’]|{SPACE})\\d{{3}}(?:\\D|$)",
        "brackets for negative numbers": r"\(",
    }
    notations = [notation for notation, pattern in patterns.items() if has(pattern)]
    if mark == "," != decimal and has(","):
        notations.append("decimal commas")
    either = pc.index(pc.match_substring_regex(bare, _EITHER), True).as_py()
    guessed = either if either >= 0 and not (shown or decimal) else None
    return Parsed(digits.cast(pa.float64()).to_numpy(False), tuple(notations), guessed)


def decimal_mark(table: pa.Table) -> Mark | None:
    """The mark that the first rows of the table show to be the decimal one, if they do."""
    rows = max(20, 20_000 // table.num_columns)
    chunks = [chunk for column in table.slice(0, rows).columns for chunk in column.chunks]
    texts = pc.utf8_trim_whitespace(pa.chunked_array(chunks).unique())
    return _mark_shown(_bare(texts))


def currencies(texts: pa.Array) -> list[str]:
    found = pc.struct_field(pc.extract_regex(texts, f"(?P<sign>{CURRENCY})"), "sign")
    return sorted(found.drop_null().unique().to_pylist())


def _cast(texts: pa.ChunkedArray) -> Floats | None:
    """Chunk by chunk, so that a failure comes early and the numbers are held only once."""
    values, start = np.empty(len(texts)), 0
    try:
        for chunk in texts.chunks:
            values[start : start + len(chunk)] = chunk.cast(pa.float64()).to_numpy(False)
            start += len(chunk)
    except pa.ArrowInvalid:
        return None
    return values


def _bare(texts: pa.Array) -> pa.Array:
    if pc.any(is_wide := pc.match_substring_regex(texts, "[０-９]")).as_py():
        texts = pc.if_else(is_wide, pc.utf8_normalize(texts, "NFKC"), texts)
    for pattern, replacement in _TIDYING:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _fits(bare: pa.Array, mark: Mark) -> pa.Array:
    gap = f"(?:[{_OTHER[mark]}'’]|{SPACE})"
    # Groups of three, or the Indian 12,34,567.
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{gap}\d{{3}})+|[1-9]\d?(?:{gap}\d\d)+{gap}\d{{3}})"
    number = rf"(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    return pc.match_substring_regex(bare, f"^-?(?:{number}|(?i:inf|infinity))$")


def _mark_shown(bare: pa.Array) -> Mark | None:
    """The mark of most of the numbers that can be read in one way only."""
    point, comma = _fits(bare, "."), _fits(bare, ",")
    only_point = pc.sum(pc.and_not(point, comma), min_count=0).as_py()
    only_comma = pc.sum(pc.and_not(comma, point), min_count=0).as_py()
    if not only_point + only_comma:
        return None
    return "," if only_comma > only_point else "."


def _digits(bare: pa.Array, mark: Mark) -> pa.Array:
    """The texts that are numbers under this decimal mark, in plain form; null for the others."""
    ungrouped = pc.replace_substring_regex(bare, f"[{_OTHER[mark]}'’]|{SPACE}", "")
    return pc.if_else(_fits(bare, mark), pc.replace_substring(ungrouped, mark, "."), _NOTHING)
