"""Bytes to text. No guess is right for every short file, so a guess comes with its rivals."""

import codecs
import re
import sys
from unicodedata import category

from logreg_core.notices import Fix, InputError, Notice, quoted

CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac-roman": "Western European, Mac",
    "cp850": "Western European, DOS",
    "cp866": "Cyrillic, DOS",
    "koi8-r": "Cyrillic, KOI8",
}
# A table has too few words to tell one-byte code pages apart: given the choice, chardet takes £
# for Thai and è for Cyrillic.
_GUESSED = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "gb18030", "cp949"),
)
_SAMPLE_BYTES = 20_000


def decode(data: bytes, given: str | None) -> tuple[str, str, list[Notice]]:
    """The text, the name of its encoding, and a notice if that is a guessed code page."""
    import chardet

    # The whole file is examined: its only accent may be in the last row. With any smaller
    # limit, chardet would copy it twice.
    encoding = (
        given or chardet.detect(data, max_bytes=sys.maxsize, include_encodings=_GUESSED)["encoding"]
    )
    if encoding is None:
        raise InputError("The file is not text, nor any other format that can be read.")
    try:
        encoding = codecs.lookup(encoding).name
        text = data.decode(encoding)
    except LookupError:
        message = f"{quoted([encoding])} is not the name of a text encoding."
        raise InputError(message, Fix("Detect it", reading={"encoding": None})) from None
    except UnicodeError as error:
        words = _words(data)
        row = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        remedy = _pick_one(words) if words else "save it as UTF-8."
        raise InputError(
            f"Row {row} is not valid {encoding} text; {remedy}", *_fixes(words)
        ) from None
    if given or encoding not in CODE_PAGES or data.isascii():
        return text, encoding, []
    words = _words(data, first=encoding)
    message = f"The file is not Unicode, and was read as {encoding}; {_pick_one(words)}"
    return text, encoding, [Notice("encoding", message, fixes=_fixes(words))]


def _words(data: bytes, first: str = "cp1252") -> dict[str, str]:
    """One word of the file under each code page that can read it, without repeats."""
    if not (accent := re.search(rb"[\x80-\xff]", data)):
        return {}
    sample = data[max(0, accent.start() - 20) : accent.start() + _SAMPLE_BYTES]
    # The second byte of a Chinese or Japanese letter may be any from @ upward.
    word = max(re.findall(rb"[@-\xff]+", sample), key=lambda w: len({b for b in w if b > 127}))
    words: dict[str, str] = {}
    for page in dict.fromkeys([first, *CODE_PAGES]):
        try:
            codecs.getincrementaldecoder(page)().decode(sample)
            shown = codecs.getincrementaldecoder(page)().decode(word[:24])
        except UnicodeError:
            continue
        # Several bytes beyond ASCII in a row are letters; one alone may be a sign, such as £.
        is_word = all(sign.isascii() or category(sign)[0] in "LM" for sign in shown)
        if is_word or page == first or sum(byte > 127 for byte in word) < 4:
            words.setdefault(shown, page)
    return {page: shown for shown, page in words.items()}


def _pick_one(words: dict[str, str]) -> str:
    choices = ", ".join(f"{quoted([word])} {page}" for page, word in words.items())
    return f"set the encoding under which this word looks right: {choices}."


def _fixes(words: dict[str, str]) -> tuple[Fix, ...]:
    return tuple(
        Fix(f"{word} ({CODE_PAGES[page]})", reading={"encoding": page})
        for page, word in words.items()
    )
