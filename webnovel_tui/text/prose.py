"""Prose as text: counting it, cutting it into sentences, and showing it safely."""

import re
from collections.abc import Iterator

from webnovel_tui.text import chapter_notes, inline_notes

MAX_CHARACTERS = 200_000  # In one chapter. Anything longer is a manuscript, and is imported.
INDENT = "\u3000\u3000"
_LINE_BREAKS = ("\r\n", *"\r\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029")
_NOT_PROSE = re.compile(r"^(?:#{1,6}[ \t\u3000].*|[ \t]*-{3,}[ \t]*)$", re.MULTILINE)
INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff]")
_SENTENCE = re.compile(r"[^\s。！？!?][^\n。！？!?]*[。！？!?]*[”’」』）\"]*")
_CONTROLS = {code: 0x2400 + code for code in range(0x20) if chr(code) not in "\n\t"}
_CONTROLS |= {0x7F: 0x2421} | dict.fromkeys(range(0x80, 0xA0), 0xFFFD)


def normalise(text: str) -> str:
    for mark in _LINE_BREAKS:
        if mark[0] in text:  # Several times quicker than a pattern, and impact reads a whole book.
            text = text.replace(mark, "\n")
    return text.removeprefix("\ufeff")


def body(text: str) -> str:
    """The text with Markdown headings, rules and notes blanked, so line numbers still match."""
    return _NOT_PROSE.sub("", chapter_notes.blanked(text))


def count(text: str) -> int:
    """The one length rule: every visible character outside headings and notes, punctuation included."""
    return len(INVISIBLE.sub("", "".join(body(text).split())))


def printable(text: str) -> str:
    """Control characters as visible symbols, one for one, so that text cannot drive the terminal."""
    return text.translate(_CONTROLS)


def sentences(text: str) -> Iterator[str]:
    return (match[0] for match in _SENTENCE.finditer(body(text)))


def sentence_with(text: str, words: str) -> str:
    return next((sentence for sentence in sentences(text) if words in sentence), "")


def line_of(text: str, quote: str) -> int:
    """The 1-based line on which `quote` starts, or 0."""
    if quote not in text:
        text = inline_notes.removed(text)
    at = text.find(quote) if quote else -1
    return text.count("\n", 0, at) + 1 if at >= 0 else 0


def locate(text: str, quote: str) -> str:
    """The passage that `quote` cites, whatever its punctuation and spacing; empty if none.

    Notes are no part of it, so where one interrupts the passage, `text` does not hold it as it is returned.
    """
    text, quote = inline_notes.removed(text), inline_notes.removed(quote).strip()
    if quote in text:
        return quote
    letters = re.findall(r"[^\W_]", quote)
    found = re.search(r"[\W_]{0,12}".join(map(re.escape, letters)), text) if letters else None
    return found[0] if found else ""


def locate_as_written(text: str, quote: str) -> str:
    """`locate` for showing the place: the passage comes with any notes in it, and may be in a note."""
    if quote.strip() in text:
        return quote.strip()
    if not (passage := locate(text, quote)):
        return ""
    stripped = inline_notes.Stripped(text)
    start = stripped.text.find(passage)
    return text[slice(*stripped.written_span(start, start + len(passage)))]


def shorten(text: str, limit: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= limit else text[: limit - 1] + "…"
