"""Putting the author's `%%…%%` notes back into a text that a model wrote without seeing them."""

import re
from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from typing import NamedTuple

from webnovel_tui.text import diff, inline_notes

_BLANK_TO_NEXT_LINE = re.compile(r"(?:[^\S\n]*(?:\n|\Z))+")
_REST_OF_SENTENCE = re.compile(r"[^\n。！？!?]*[。！？!?]*[”’」』）]*")
_REST_OF_LINE = re.compile(r".*")


class _Cut(NamedTuple):
    """A note that was cut from the old text, at `offset` of what remains."""

    offset: int
    text: str
    # It had a line to itself, and `text` includes its indent and the line breaks after it.
    whole_line: bool


def with_notes_of(old: str, new: str) -> str:
    """`new`, with each note of `old` that it lacks put beside the words that took its neighbours' place."""
    missing = _missing(old, new)
    if not missing:
        return new
    remainder, cuts = _cut_out(old, missing)
    changes = diff.replacements(remainder, new)
    starts = [change.start for change in changes]
    growth = [0, *accumulate(len(change.text) - (change.end - change.start) for change in changes)]
    insertions = []
    for cut in cuts:
        earlier = bisect_left(starts, cut.offset)
        offset, rewritten = cut.offset + growth[earlier], False
        if earlier and cut.offset < (change := changes[earlier - 1]).end:
            share = (cut.offset - change.start) / (change.end - change.start)
            offset, rewritten = change.start + growth[earlier - 1] + int(share * len(change.text)), True
        insertions.append(_insertion(new, cut, offset, rewritten))
    kept = diff.replace(new, insertions)
    if not _missing(old, kept):
        return kept
    # A stray mark in the new text would pair up with a note's own. On lines of their own, they are safe.
    return "\n\n".join([new.rstrip("\n"), *(old[note.start : note.end] for note in missing)]) + "\n"


def _missing(old: str, new: str) -> list[inline_notes.Note]:
    present = Counter(new[start:end] for start, end in inline_notes.find(new))
    missing = []
    for note in inline_notes.find(old):
        present[old[note.start : note.end]] -= 1
        if present[old[note.start : note.end]] < 0:
            missing.append(note)
    return missing


def _cut_out(text: str, notes: list[inline_notes.Note]) -> tuple[str, list[_Cut]]:
    pieces, cuts, at, length = [], [], 0, 0
    for start, end in notes:
        line_start = text.rfind("\n", 0, start) + 1
        blank_after = None if text[line_start:start].strip() else _BLANK_TO_NEXT_LINE.match(text, end)
        if blank_after:
            start, end = line_start, blank_after.end()
        pieces.append(text[at:start])
        length += start - at
        cuts.append(_Cut(length, text[start:end], whole_line=bool(blank_after)))
        at = end
    return "".join([*pieces, text[at:]]), cuts


def _insertion(new: str, cut: _Cut, offset: int, rewritten: bool) -> diff.Replacement:
    text = cut.text
    if cut.whole_line:
        if new[offset:].strip():
            offset = new.rfind("\n", 0, offset) + 1
            text = text if text.endswith("\n") else f"{text}\n"
        else:
            offset = len(new)
            text = text if new.endswith("\n") or not new else f"\n{text}"
    elif "\n" in text or rewritten:
        # A note of several lines must end a line, and no note should split a new word.
        rest = (_REST_OF_LINE if "\n" in text else _REST_OF_SENTENCE).match(new, offset)
        offset = rest.end() if rest else offset
    return diff.Replacement(offset, offset, text)
