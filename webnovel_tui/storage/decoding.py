"""Turning a file's bytes into characters. chardet judges the encoding."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from itertools import islice
from pathlib import Path

from webnovel_tui.errors import WrongEncoding

_CANDIDATES = ("utf-8", "utf-16", "gb18030", "big5", "cp1252")
# chardet names Hong Kong's Big5 for the whole family, and Windows maps some punctuation differently.
_CODECS = {"big5hkscs": "cp950"}
# Almost any bytes are valid Windows-1252, so chardet names it for damaged Chinese too, with a score near 0.
_LEAST_CONFIDENCE = 0.004
# No byte below 0x30 is part of a longer character in UTF-8, GB18030 or Big5.
_WORD = re.compile(rb"[^\x00-\x2f]+")
# Enough to judge by. The whole file is then decoded strictly, so damage further on is still refused.
_SAMPLE_WORDS = 60
_UTF16_MARKS = (BOM_UTF16_LE, BOM_UTF16_BE)


def characters(data: bytes, path: Path, fault: str = "book.undecodable") -> str:
    """`fault` is the error's code if no encoding reads every byte."""
    import chardet

    found = chardet.detect(
        _sample(data), include_encodings=_CANDIDATES, no_match_encoding="utf-8", compat_names=False
    )
    encoding = found["encoding"]
    if not encoding or found["confidence"] < _LEAST_CONFIDENCE:
        encoding = "utf-8"  # What we write ourselves. Anything else fails below, and is refused.
    try:
        return data.decode(_CODECS.get(encoding, encoding)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise WrongEncoding(fault, path=path, line=_damaged_line(data)) from error


def _sample(data: bytes) -> bytes:
    """The words that are not ASCII. The rest read alike in every candidate, and would count as English."""
    if data.startswith(_UTF16_MARKS):  # It cannot be cut into words by its bytes.
        return data
    words = (word[0] for word in _WORD.finditer(data) if not word[0].isascii())
    return b" ".join(islice(words, _SAMPLE_WORDS))


def _damaged_line(data: bytes) -> int:
    """For the message: the line at which the encoding that reads furthest stops."""
    lines = [1]
    for encoding in ("utf-16",) if data.startswith(_UTF16_MARKS) else ("utf-8", "gb18030", "cp950"):
        try:
            data.decode(encoding)
        except UnicodeDecodeError as error:
            lines.append(data[: error.start].decode(encoding).count("\n") + 1)
    return max(lines)
