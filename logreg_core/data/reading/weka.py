"""ARFF, the format of Weka and OpenML."""

import re

import pandas as pd
import pyarrow as pa

from logreg_core.data.reading import limits
from logreg_core.data.reading.typed import frame_table
from logreg_core.notices import InputError

_START = re.compile(r"\ufeff?(?:\s|%.*)*+@relation\s", re.IGNORECASE)
# The library knows no dates. As text, they are read like those of any other file.
_DATE = re.compile(r"""(?im)^[ \t]*@attribute\s+('[^']*'|"[^"]*"|\S+)\s+date\b.*$""")


def is_arff(text: str) -> bool:
    return _START.match(text) is not None


def read_arff(text: str) -> pa.Table:
    import arff

    header = re.split(r"(?im)^\s*@data", text, maxsplit=1)[0]
    limits.check_shape(
        text.count("\n", len(header)), header.lower().count("@attribute"), limits.MOST_SHEET_CELLS
    )
    text = (
        _DATE.sub(r"@attribute \1 string", header.lstrip("\ufeff").expandtabs(1))
        + text[len(header) :]
    )
    try:
        content = arff.loads(text)
    except (arff.ArffException, ValueError, IndexError) as error:
        place = f"Row {error.line} of the" if getattr(error, "line", 0) > 0 else "The"  # type: ignore[union-attr]
        raise InputError(
            f"{place} ARFF file does not agree with its attributes; correct or delete it."
        ) from error
    frame = pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]])
    for name, kind in content["attributes"]:
        if isinstance(kind, list):
            frame[name] = pd.Categorical(frame[name], pd.Index(kind).dropna().unique())
    table = frame_table(frame)
    dated = {name.strip("'\"") for name in _DATE.findall(header)}
    types = [(f.name, pa.string() if f.name in dated else f.type) for f in table.schema]
    return table.cast(pa.schema(types))
