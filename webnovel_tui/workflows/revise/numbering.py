"""Where each chapter goes when one is put in, taken out or moved, and the numbers that must follow it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from webnovel_tui.book.identity import Identities
from webnovel_tui.text.numerals import NUMBER, parse_number

_DIGITS = "[0-9０-９]{1,9}"
_TO = "[-–—~～－至到]"
_GAP = "[ \u3000]*"
_DUE = {"expected_payoff", "loop_deadline", "target_chapter", "due_chapter", "due"}
_PLACES = {"chapter", "conflict_chapter", "planted_chapter", *_DUE}
_NAMES = {"event_id", "source_id", "chapter", "review"}
_NAMED = re.compile(r"(?:^evt-ch|^ch|^chapter_)(\d+)")
_BARE = re.compile(rf"\s*(?:ch(?:apter)?\s*)?{_DIGITS}(?:\s*(?:{_TO}|[、,，])\s*{_DIGITS})*\s*章?\s*", re.I)
_COLUMN = re.compile(r"[\s*]*(?:.*(?<!上)章节?|章节范围|章号)[\s*]*")
_RANGE_LABEL = re.compile(rf"(?<=章节范围)\W{{1,5}}{_DIGITS}\s*{_TO}\s*{_DIGITS}(?!\d|\s*章)")


def _reference(number: str) -> re.Pattern[str]:
    """第8章, 第7-12章, 第3章到第5章 and 第3、5章."""
    more = rf"(?:{_GAP}(?:章{_GAP}{_TO}|{_TO}|[、,，]){_GAP}第?{_GAP}(?:{number}))*"
    return re.compile(rf"第{_GAP}(?:{number}){more}{_GAP}章")


_ANY_REFERENCE, _DIGIT_REFERENCE = _reference(NUMBER), _reference(_DIGITS)
_HUI = re.compile(rf"^[ \t\u3000#*]*第{_GAP}(?:{NUMBER}){_GAP}回(?![^\s:：*])", re.M)


def like(written: str, number: int) -> str:
    """`number` in the style of `written`: 0008, ８ or 八."""
    if number == parse_number(written):
        return written
    if written.isascii():
        return str(number).zfill(len(written) if written.startswith("0") else 0)
    if written.isdecimal():
        return str(number).translate({code: code + 0xFEE0 for code in range(48, 58)})
    import cn2an

    return str(cn2an.an2cn(number))


@dataclass(frozen=True)
class NumberShift:
    """A chapter leaves the place `removed`, and one takes the place `added`. With both, it is the same one.

    `host` is the chapter, by its old number, whose volume the one that is added joins.
    """

    removed: int = 0
    added: int = 0
    host: int = 0
    # The removed chapter has become part of the one before it.
    merged: bool = False

    @property
    def first(self) -> int:
        return min(filter(None, (self.removed, self.added)))

    def _without(self, number: int) -> int:
        return number - (0 < self.removed < number)

    def place(self, number: int) -> int | None:
        """None for a chapter that is no more."""
        if number == self.removed:
            return self.added or None
        number = self._without(number)
        return number + (0 < self.added <= number)

    def follow(self, number: int) -> int:
        """What referred to a deleted chapter refers to the one that takes its place."""
        return self.place(number) or number - self.merged if number > 0 else number

    def span(self, first: int, last: int) -> tuple[int, int]:
        """A range grows or shrinks with its chapters. It ends before it starts if none is left."""
        first, last, host = self._without(first), last - (0 < self.removed <= last), self._without(self.host)
        return (first + (first > host), last + (last >= host)) if self.added else (first, last)

    def _numbers(self, words: str, pattern: str) -> str:
        found = list(re.finditer(pattern, words))
        old = [parse_number(match[0]) or 0 for match in found]
        new: Sequence[int] = list(map(self.follow, old))
        if len(old) == 2 and old[0] <= old[1] and re.search(_TO, words[found[0].end() : found[1].start()]):
            first, last = self.span(*old)
            new = first, max(first, last)
        for match, was, number in reversed(list(zip(found, old, new, strict=True))):
            if number != was:
                words = words[: match.start()] + like(match[0], number) + words[match.end() :]
        return words

    def in_settings(self, text: str) -> str:
        """Only figures, since 第九章 may be a chapter of a scripture in the story."""
        return _DIGIT_REFERENCE.sub(lambda found: self._numbers(found[0], _DIGITS), text)

    def in_outline(self, text: str) -> str:
        for pattern in (_ANY_REFERENCE, _HUI, _RANGE_LABEL):
            text = pattern.sub(lambda found: self._numbers(found[0], NUMBER), text)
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
                        cells[place] = self._numbers(cells[place], _DIGITS)
                lines[row] = "".join(cells)
        return "\n".join(lines)

    def in_record(self, data: Any, key: str = "") -> Any:
        """A commit, a ruling or any other JSON of ours. A state's own values are the story's, and stay."""
        if isinstance(data, dict):
            found = {k: v if k in ("old", "new") else self.in_record(v, k) for k, v in data.items()}
            first, last = data.get("first"), data.get("last")
            if isinstance(first, int) and isinstance(last, int) and 0 < first <= last:
                found["first"], found["last"] = self.span(first, last)
            return found
        if isinstance(data, list):
            return [self.in_record(item) for item in data]
        if key in _PLACES and type(data) is int:
            return self.follow(data)
        if key in _DUE and isinstance(data, str):
            return self._numbers(data, _DIGITS) if _BARE.fullmatch(data) else self.in_outline(data)
        if key in _NAMES and isinstance(data, str):
            return _NAMED.sub(lambda found: self._numbers(found[0], _DIGITS), data)
        return data


@dataclass(frozen=True, kw_only=True)
class AsReadersCount(NumberShift):
    """The same shift, for the author's own pages, which give a chapter the number that readers see."""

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
