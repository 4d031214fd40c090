"""The author's `%%…%%` notes in a chapter: finding them, and mapping between the text with and without them.

Marks pair up within a line. One that is left over starts a note of several lines only if the very next mark
ends its own line, and is the only one there. Any other is unclosed, and hides nothing.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

MARK = "%%"
# An input method in full-width mode types the second.
_WIDE_MARK = "％％"
_RUN = re.compile("%{2,}|％{2,}")
_NOT_LINE_BREAKS = re.compile(r"[^\n]+")


class Note(NamedTuple):
    """From `start` up to `end`, with its marks."""

    start: int
    end: int

    def words(self, text: str) -> str:
        return text[self.start + len(MARK) : self.end - len(MARK)].strip()


def has_mark(text: str) -> bool:
    return MARK in text or _WIDE_MARK in text


def _marked_lines(text: str) -> Iterator[tuple[list[int], int]]:
    """For each line that has marks, where they start and where the line ends."""
    at = 0
    while first := _RUN.search(text, at):
        line_end = text.find("\n", first.end())
        at = len(text) if line_end < 0 else line_end
        marks: list[int] = []
        for run in _RUN.finditer(text, first.start(), at):
            # In a run of odd length, such as 50%%%, the first sign is a percent sign.
            marks += range(run.start() + len(run[0]) % 2, run.end(), len(MARK))
        yield marks, at


def _scan(text: str) -> tuple[list[Note], list[int]]:
    notes: list[Note] = []
    unclosed: list[int] = []
    may_close = False
    for marks, line_end in _marked_lines(text) if has_mark(text) else ():
        last = marks[-1]
        ends_line = not text[last + len(MARK) : line_end].strip()
        if may_close and len(marks) == 1 and ends_line:
            notes.append(Note(unclosed.pop(), last + len(MARK)))
            may_close = False
            continue
        notes += [Note(start, end + len(MARK)) for start, end in zip(marks[::2], marks[1::2], strict=False)]
        may_close = False
        if len(marks) % 2:
            unclosed.append(last)
            # A mark at the end of a paragraph is more likely a slip than the start of a long note.
            may_close = not (ends_line and text[text.rfind("\n", 0, last) + 1 : last].strip())
    return notes, unclosed


def find(text: str) -> list[Note]:
    return _scan(text)[0]


def unclosed(text: str) -> list[int]:
    """Where each mark starts that has no partner."""
    return _scan(text)[1]


def multiline(text: str) -> list[Note]:
    return [note for note in find(text) if text.find("\n", note.start, note.end) >= 0]


def around(text: str, offset: int) -> Note | None:
    """The note that a cursor at `offset` is inside."""
    return next((note for note in find(text) if note.start < offset < note.end), None)


def listed(text: str) -> list[tuple[int, str]]:
    """The 1-based line and the words of each note that has any."""
    found, line, counted = [], 1, 0
    for note in find(text):
        line, counted = line + text.count("\n", counted, note.start), note.start
        if words := note.words(text):
            found.append((line, words))
    return found


def removed(text: str) -> str:
    """The text without its notes. Their line breaks stay, so that line numbers still match."""
    return Stripped(text).text if has_mark(text) else text


class Stripped:
    """`text` is `written` without its notes, and offsets can be converted between the two."""

    def __init__(self, written: str) -> None:
        pieces, at = [], 0
        # For each cut: where it was in `text`, and how much had been cut once it was made.
        self._places: list[int] = []
        self._totals = [0]
        self._starts: list[int] = []
        for note in find(written):
            for cut in _NOT_LINE_BREAKS.finditer(written, *note):
                pieces.append(written[at : cut.start()])
                self._starts.append(cut.start())
                self._places.append(cut.start() - self._totals[-1])
                self._totals.append(self._totals[-1] + len(cut[0]))
                at = cut.end()
        self.text = "".join([*pieces, written[at:]])

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        """A passage of `text` as it lies in `written`, with the notes inside it but none at its ends."""
        first = start + self._totals[bisect_right(self._places, start)]
        return first, max(first, end + self._totals[bisect_left(self._places, end)])

    def offset_of(self, written_offset: int) -> int:
        cuts = bisect_left(self._starts, written_offset)
        return max(written_offset - self._totals[cuts], self._places[cuts - 1] if cuts else 0)
