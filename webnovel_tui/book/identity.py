"""Chapters' stable ids and labels, and conversion between a chapter number and the number readers see."""

import re
import secrets
import sys
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from copy import copy
from itertools import pairwise
from math import inf
from pathlib import Path

from webnovel_tui.book import label_style
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import files
from webnovel_tui.text.numerals import NUMBER, parse_number

_NUMBERED = re.compile(rf"第\s*({NUMBER})\s*[章回节]|chapter\s*(\d{{1,9}})", re.IGNORECASE)
SAFE_ID = re.compile(r"[\w-]{1,64}")


class Identities:
    """`chapter_ids.json`: {"chapters": {"12": {"id": …, "label": …}}}."""

    def __init__(self, path: Path) -> None:
        self.stamp = files.stamp(path)
        data = files.read_json(path) if self.stamp else {"chapters": {}}
        try:
            entries = {int(number): entry for number, entry in data["chapters"].items()}
            self.ids: dict[int, str] = {number: entry["id"] for number, entry in entries.items()}
            labels = {number: str(e["label"]) for number, e in entries.items() if e.get("label")}
            # Ids name folders.
            if not all(map(SAFE_ID.fullmatch, self.ids.values())):
                raise ValueError("id")
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise UserError("book.wrong_shape", path=path, where="chapters", cause=error) from error
        self._path = path
        self.style = ""
        self._set(self.ids, labels)

    def _set(self, ids: Mapping[int, str], labels: Mapping[int, str]) -> None:
        self.ids, self.labels = dict(ids), dict(labels)
        self.numbers = {chapter_id: number for number, chapter_id in ids.items()}
        self._extras = sorted(number for number, label in labels.items() if not _NUMBERED.match(label))
        # A manuscript may start at 第501章, or again at 第1章 in each volume. Counting goes on from there.
        # Each jump is (chapter number, the number that readers see).
        self._jumps = [(0, 0)]
        for place, label in sorted(labels.items()):
            if place > 0 and (found := _NUMBERED.match(label)):
                self._jumps.append((place, parse_number(found[1] or found[2]) or 0))

    def preview(self, ids: Mapping[int, str], labels: Mapping[int, str]) -> "Identities":
        """A copy with these ids and labels, to preview a renumbering. Nothing is written."""
        supposed = copy(self)
        supposed._set(ids, labels)
        return supposed

    def ordinal(self, number: int) -> int:
        """The number that readers see: 楔子 and 番外 take a place but no number."""
        place, shown = self._jumps[bisect_right(self._jumps, (number, inf)) - 1] if number > 0 else (0, 0)
        return shown + number - place - (bisect_left(self._extras, number) - bisect_left(self._extras, place))

    def is_extra(self, number: int) -> bool:
        return number in self.labels and not _NUMBERED.match(self.labels[number])

    def shown(self, places: range) -> range:
        """The numbers that readers see for a run of places."""
        last = places.stop - 1
        stop = self.ordinal(last) if self.is_extra(last) else self.ordinal(last) + 1
        return range(self.ordinal(places.start), stop)

    def place(self, shown: int, near: int = 0) -> int:
        """Where the chapter that readers call 第`shown`章 is, or will be.

        Where numbers start again, it is the one nearest to the place `near`, or else the latest.
        """
        if not self.labels or shown < 1:
            return shown
        found = []
        for (start, first), (stop, _) in pairwise([*self._jumps, (sys.maxsize, 0)]):
            number = start + shown - first
            for extra in self._extras[bisect_left(self._extras, start) :]:
                if extra <= number:
                    number += 1
            if shown >= first and number < stop:
                found.append((number, start <= near < stop))
        if near and found:
            return max(found, key=lambda one: (one[1], -abs(one[0] - near)))[0]
        return found[-1][0] if found else shown

    def label(self, number: int) -> str:
        """What the chapter is called in the interface: 第12章, Chapter 12, 第十二回 or 楔子."""
        if self.style:
            return self.written(number)
        return self.labels.get(number) or t("book.chapter", number=self.ordinal(number))

    def written(self, number: int) -> str:
        """The same in the manuscript's language, for prompts."""
        label = self.in_heading(number)
        # A bare 12 would not read as a chapter in a sentence.
        return f"第{label}章" if label_style.is_bare(label) and not self.is_extra(number) else label

    def in_heading(self, number: int) -> str:
        """The same as the chapter's first line gives it."""
        if self.style and not self.is_extra(number):
            return label_style.label(self.style, self.ordinal(number))
        return self.labels.get(number) or f"第{self.ordinal(number)}章"

    def id_of(self, number: int) -> str:
        """The chapter's id, or a placeholder if it has none yet."""
        return self.ids.get(number, f"place-{number}")

    def assign(self, numbers: Iterable[int], labels: Mapping[int, str] | None = None) -> None:
        """Give an id to each chapter that has none. An empty label removes one."""
        fresh = {n: f"c{secrets.token_hex(6)}" for n in (*numbers, *(labels or ())) if n not in self.ids}
        if fresh or labels:
            self.replace(self.ids | fresh, self.labels | dict(labels or {}))

    def replace(self, ids: Mapping[int, str], labels: Mapping[int, str]) -> None:
        labels = {number: label for number, label in labels.items() if label}
        files.write_json(self._path, document(ids, labels))
        self.stamp = files.stamp(self._path)
        self._set(ids, labels)


def document(ids: Mapping[int, str], labels: Mapping[int, str]) -> dict[str, object]:
    return {
        "chapters": {
            str(number): {"id": ids[number]} | ({"label": labels[number]} if number in labels else {})
            for number in sorted(ids)
        }
    }


def id_key(entity_id: str) -> str:
    """Equal for ids that differ only in case, width, spaces or punctuation, as typed ones do."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", entity_id)).lower()


def slug(name: str) -> str:
    """An entity's id, from its name: 闻小满 is wenxiaoman."""
    from pypinyin import lazy_pinyin

    return re.sub(r"[^a-z0-9]+", "_", "".join(lazy_pinyin(name)).lower()).strip("_") or files.digest(name)[:8]
