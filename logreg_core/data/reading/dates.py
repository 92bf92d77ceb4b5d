"""Dates as people write them."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.tseries.api import guess_datetime_format

from logreg_core.data.reading.spellings import DATE

# Formats that pandas does not guess.
_SHORT_YEARS = [f"%m{gap}%d{gap}%y" for gap in "/-"] + [f"%d{gap}%m{gap}%y" for gap in "./-"]
_SHORT_YEARS += ["%d-%b-%y", "%d %b %y", "%m/%d/%y %H:%M", "%d/%m/%y %H:%M", "%d.%m.%y %H:%M"]
_SAMPLE = 2_000


def parse_dates(texts: pa.Array, day_first: bool) -> tuple[pd.DatetimeIndex, int | None] | None:
    """The dates (NaT for other text) and the position of one that reads two ways; None if no dates.

    `day_first` decides only where every date fits both orders.
    """
    sample = texts[:_SAMPLE].filter(pc.match_substring_regex(texts[:_SAMPLE], f"^{DATE}$"))
    if 2 * len(sample) <= min(len(texts), _SAMPLE) or not len(sample):
        return None
    strings, first = texts.to_pandas(), sample[0].as_py()
    if first[:4].isdigit():
        return _read(strings, "ISO8601"), None
    with warnings.catch_warnings(action="ignore"):
        guesses = [guess_datetime_format(first, dayfirst) for dayfirst in (False, True)]
    formats = [form for form in dict.fromkeys(guesses) if form] or _SHORT_YEARS
    formats = sorted(formats, key=lambda f: f.startswith("%d") != (day_first or "." in first[:6]))
    readings = sorted((_read(strings, form) for form in formats), key=_failures)
    best = readings[0]
    for other in readings[1:2]:
        differ = (other != best) & best.notna()
        if _failures(other) == _failures(best) and differ.any() and "." not in first[:6]:
            return best, int(differ.argmax())
    return best, None


def _failures(dates: pd.DatetimeIndex) -> int:
    return int(np.isnat(dates.to_numpy()).sum())


def _read(strings: pd.Series, form: str) -> pd.DatetimeIndex:
    dates = pd.to_datetime(strings, format=form, errors="coerce", utc=True)
    return pd.DatetimeIndex(dates).tz_localize(None).as_unit("us")
