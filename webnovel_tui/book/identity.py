"""A chapter's stable id and its label. Its number is only its place."""

import re
import secrets
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from pathlib import Path

from webnovel_tui.book import files
from webnovel_tui.book.numerals import NUMBER
from webnovel_tui.errors import UserError

_NUMBERED = re.compile(rf"第\s*(?:{NUMBER})\s*[章回节]|chapter\s*\d", re.IGNORECASE)
_SAFE_ID = re.compile(r"[\w-]{1,64}")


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
            if not all(map(_SAFE_ID.fullmatch, self.ids.values())):
                raise ValueError("id")
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise UserError("book.wrong_shape", path=path, where="chapters", cause=error) from error
        self._path = path
        self._set(self.ids, labels)

    def _set(self, ids: Mapping[int, str], labels: Mapping[int, str]) -> None:
        self.ids, self.labels = dict(ids), dict(labels)
        self.numbers = {chapter_id: number for number, chapter_id in ids.items()}
        self._extras = sorted(number for number, label in labels.items() if not _NUMBERED.match(label))

    def ordinal(self, number: int) -> int:
        """The number that readers see: 楔子 and 番外 take a place but no number."""
        return number - bisect_left(self._extras, number)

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
