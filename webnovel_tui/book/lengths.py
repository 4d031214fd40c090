"""A cache of every chapter's length, hash, title and notes, so that unchanged files are not read."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic_core import from_json, to_json

from webnovel_tui.book import chapters
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files
from webnovel_tui.text import inline_notes, prose

# Raised when counts or titles are worked out differently, so that older ones are not used.
_RULES = "3"


class Measure(NamedTuple):
    stamp: str
    characters: int
    sha256: str
    title: str
    # The line and the words of each `%%…%%` note.
    notes: Sequence[tuple[int, str]] = ()


def _title(location: str, prose: str) -> str:
    parsed = chapters.parse_name(Path(location).name)
    if not parsed:
        return ""
    return chapters.spelled(parsed[1], prose) if parsed[1] else chapters.title_in_text(prose)


class Lengths:
    def __init__(self, root: Path, cache: Path) -> None:
        self._root_length = len(str(root)) + 1
        self._cache = cache
        self._changed = False
        try:
            saved = from_json(files.read_bytes(cache))[_RULES]
            self._known = {name: Measure(*row) for name, row in saved.items()}
        except (UserError, ValueError, TypeError, LookupError, AttributeError):
            self._known = {}  # Only a cache: the files are read instead.

    def of(self, location: str) -> Measure:
        """An unreadable file measures as empty here, and says why when it is opened."""
        name, stamp = location[self._root_length :], files.stamp(location)
        known = self._known.get(name)
        if known is None or known.stamp != stamp:
            try:
                text = files.read_text(Path(location))
            except UserError:
                return Measure(stamp, 0, "", _title(location, ""))
            known = self.note(location, text, stamp)
        return known

    def note(self, location: str, text: str, stamp: str = "") -> Measure:
        """Record text that is already in hand."""
        stamp = stamp or files.stamp(location)
        title = _title(location, inline_notes.removed(text))
        measure = Measure(stamp, prose.count(text), files.digest(text), title, inline_notes.listed(text))
        self._known[location[self._root_length :]] = measure
        self._changed = True
        return measure

    def save(self) -> None:
        if self._changed:
            self._changed = False
            files.write_bytes(self._cache, to_json({_RULES: dict(self._known)}), durable=False)
