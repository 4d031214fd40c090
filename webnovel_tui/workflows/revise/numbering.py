"""How chapter numbers change on an insert, delete or move, and rewriting them in text and JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from webnovel_tui.book.identity import Identities
from webnovel_tui.text.numerals import NUMBER, parse_number, spelled_like

_DIGITS = "[0-9０-９]{1,9}"
_TO = "[-–—~～－至到]"
_GAP = "[ \u3000]*"
# JSON keys that hold a deadline, a chapter number, or an id that contains a chapter number.
_DUE_KEYS = {"expected_payoff", "loop_deadline", "target_chapter", "due_chapter", "due"}
_NUMBER_KEYS = {"chapter", "conflict_chapter", "planted_chapter", *_DUE_KEYS}
_ID_KEYS = {"event_id", "source_id", "chapter", "review"}
_NUMBER_IN_ID = re.compile(r"(?:^evt-ch|^ch|^chapter_)(\d+)")
_BARE = re.compile(rf"\s*(?:ch(?:apter)?\s*)?{_DIGITS}(?:\s*(?:{_TO}|[、,，])\s*{_DIGITS})*\s*章?\s*", re.I)
_COLUMN = re.compile(r"[\s*]*(?:.*(?<!上)章节?|章节范围|章号)[\s*]*")
_RANGE_LABEL = re.compile(rf"(?<=章节范围)\W{{1,5}}{_DIGITS}\s*{_TO}\s*{_DIGITS}(?!\d|\s*章)")


def _reference(number: str) -> re.Pattern[str]:
    """第8章, 第7-12章, 第3章到第5章 and 第3、5章."""
    more = rf"(?:{_GAP}(?:章{_GAP}{_TO}|{_TO}|[、,，]){_GAP}第?{_GAP}(?:{number}))*"
    return re.compile(rf"第{_GAP}(?:{number}){more}{_GAP}章")


_ANY_REFERENCE, _DIGIT_REFERENCE = _reference(NUMBER), _reference(_DIGITS)
_HUI = re.compile(rf"^[ \t\u3000#*]*第{_GAP}(?:{NUMBER}){_GAP}回(?![^\s:：*])", re.M)


def in_style_of(written: str, number: int) -> str:
    """`number` in the style of `written`: 0008, ８ or 八."""
    return written if number == parse_number(written) else spelled_like(written, number)


@dataclass(frozen=True)
class NumberShift:
    """A chapter leaves the number `removed`, and one takes the number `added`. A move has both.

    `host` is the old number of the chapter whose volume the added one joins.
    """

    removed: int = 0
    added: int = 0
    host: int = 0
    # The removed chapter has become part of the one before it.
    merged: bool = False

    @property
    def first(self) -> int:
        return min(filter(None, (self.removed, self.added)))

    def _after_removal(self, number: int) -> int:
        return number - 1 if 0 < self.removed < number else number

    def place(self, number: int) -> int | None:
        """A chapter's new number, or None if it was removed."""
        if number == self.removed:
            return self.added or None
        number = self._after_removal(number)
        return number + 1 if 0 < self.added <= number else number

    def follow(self, number: int) -> int:
        """The new number for a reference. One to a removed chapter goes to the chapter that replaces it."""
        if number <= 0:
            return number
        if place := self.place(number):
            return place
        return number - 1 if self.merged else number

    def span(self, first: int, last: int) -> tuple[int, int]:
        """A range grows or shrinks with its chapters. It ends before it starts if none is left."""
        first, host = self._after_removal(first), self._after_removal(self.host)
        if 0 < self.removed <= last:
            last -= 1
        if self.added and first > host:
            first += 1
        if self.added and last >= host:
            last += 1
        return first, last

    def _renumber(self, words: str, pattern: str) -> str:
        found = list(re.finditer(pattern, words))
        old = [parse_number(match[0]) or 0 for match in found]
        new: Sequence[int] = list(map(self.follow, old))
        if len(old) == 2 and old[0] <= old[1] and re.search(_TO, words[found[0].end() : found[1].start()]):
            first, last = self.span(*old)
            new = first, max(first, last)
        for match, was, number in reversed(list(zip(found, old, new, strict=True))):
            if number != was:
                words = words[: match.start()] + in_style_of(match[0], number) + words[match.end() :]
        return words

    def in_settings(self, text: str) -> str:
        """Rewrite only references in digits, since 第九章 may be a chapter of a scripture in the story."""
        return _DIGIT_REFERENCE.sub(lambda found: self._renumber(found[0], _DIGITS), text)

    def in_outline(self, text: str) -> str:
        for pattern in (_ANY_REFERENCE, _HUI, _RANGE_LABEL):
            text = pattern.sub(lambda found: self._renumber(found[0], NUMBER), text)
        lines, columns = text.split("\n"), None
        for row, line in enumerate(lines):
            cells = re.split(r"((?<!\\)[|｜])", line)
            if not line.lstrip().startswith(("|", "｜")):
                columns = None
            elif columns is None:
                columns = [place for place, cell in enumerate(cells) if _COLUMN.fullmatch(cell)]
            else:
                for place in columns:
                    if place < len(cells) and _BARE.fullmatch(cells[place]):
                        cells[place] = self._renumber(cells[place], _DIGITS)
                lines[row] = "".join(cells)
        return "\n".join(lines)

    def in_record(self, data: Any, key: str = "") -> Any:
        """Rewrite chapter numbers in any JSON of ours. A state's `old` and `new` are story text, and stay."""
        if isinstance(data, dict):
            found = {k: v if k in ("old", "new") else self.in_record(v, k) for k, v in data.items()}
            first, last = data.get("first"), data.get("last")
            if isinstance(first, int) and isinstance(last, int) and 0 < first <= last:
                found["first"], found["last"] = self.span(first, last)
            return found
        if isinstance(data, list):
            return [self.in_record(item) for item in data]
        if key in _NUMBER_KEYS and type(data) is int:
            return self.follow(data)
        if key in _DUE_KEYS and isinstance(data, str):
            return self._renumber(data, _DIGITS) if _BARE.fullmatch(data) else self.in_outline(data)
        if key in _ID_KEYS and isinstance(data, str):
            return _NUMBER_IN_ID.sub(lambda found: self._renumber(found[0], _DIGITS), data)
        return data


@dataclass(frozen=True, kw_only=True)
class LabelShift(NumberShift):
    """A shift over the numbers in labels, which outlines and the story bible use."""

    shift: NumberShift
    old: Identities
    new: Identities
    # A place in the volume that the page is about, since numbers may start again in each.
    near: int

    @classmethod
    def of(cls, shift: NumberShift, old: Identities, new: Identities, near: int = 0) -> NumberShift:
        return cls(shift=shift, old=old, new=new, near=near) if old.labels or new.labels else shift

    def follow(self, number: int) -> int:
        return (
            self.new.ordinal(self.shift.follow(self.old.place(number, self.near))) if number > 0 else number
        )

    def span(self, first: int, last: int) -> tuple[int, int]:
        first, last = self.shift.span(self.old.place(first, self.near), self.old.place(last, self.near))
        shown = self.new.shown(range(first, last + 1))
        return shown.start, shown.stop - 1
