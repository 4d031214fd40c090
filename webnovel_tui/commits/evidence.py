"""Checking quotations: a fact from our own model is committed only if its quotation is in the text."""

import re
from difflib import SequenceMatcher

from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.interchange.rows import AppearanceRow, ExtractionRow
from webnovel_tui.text import prose
from webnovel_tui.text.similarity import closest

# Anything shorter is in every chapter, and proves nothing.
MIN_QUOTE = 3
# A quotation with a gap in it is proved by one part that is at least this long.
_MIN_PART = 6


def check_quotes(extraction: Extraction, text: str) -> None:
    """Makes each quotation exact, and moves the model's unsupported claims to `held`."""
    # Someone who is never named, such as a narrator, appears wherever the text proves a fact about them.
    proved: dict[str, str] = {}
    if extraction.source == "model":
        for row in reversed(extraction.rows()):
            if not isinstance(row, AppearanceRow) and (quote := _evidence(row, text)):
                proved |= {who: quote for fact in row.facts() for who in fact.entities()}
    for section, items in extraction.sections():
        for item in list(items):
            found = _evidence(item, text)
            if isinstance(item, AppearanceRow):
                found = found or proved.get(item.id, "")
            if found or (item.source or extraction.source) != "model":
                item.quote = found or item.quote
                continue
            items.remove(item)
            extraction.held = extraction.held or Extraction(source="model")
            getattr(extraction.held, section).append(item)


def requote(extraction: Extraction, old: str, new: str) -> None:
    """After a change of wording, point each quotation and scene at its place in the new text."""
    sentences = list(prose.sentences(new))
    for row in extraction.rows():
        if row.quote:
            found = prose.locate(new, row.quote)
            row.quote = found or closest(row.quote, sentences) or row.quote
    move_scenes(extraction, old, new)


def move_scenes(extraction: Extraction, old: str, new: str) -> None:
    blocks = SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False).get_opcodes()

    def moved(line: int) -> int:
        places = (min(j1 + line - i1, max(j2, 1)) for _, i1, i2, j1, j2 in blocks if i1 < line <= i2)
        return next(places, line)

    for scene in extraction.scenes:
        scene.start_line, scene.end_line = moved(scene.start_line), moved(scene.end_line)


def _evidence(row: ExtractionRow, text: str) -> str:
    if len(found := prose.locate(text, row.quote)) >= MIN_QUOTE:
        return found
    parts = [prose.locate(text, part) for part in re.split(r"…+|\.{3,}", row.quote) if part.strip("“”。 ")]
    longest = max(parts, key=len, default="")
    if all(parts) and len(longest) >= _MIN_PART:
        return longest
    sentences = (prose.sentence_with(text, name) for name in row.proving_names({}) if name)
    return next(filter(None, sentences), "")
