"""Version history: each file's latest saved text, and earlier texts that were kept.

A kept text is a plain file, or the edits that make it from an earlier one. So history grows with what was
written, however often it is saved.
"""

import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import BaseModel, Field

from webnovel_tui.errors import UserError
from webnovel_tui.storage import files
from webnovel_tui.text import diff
from webnovel_tui.text.prose import normalise

_TIME = "%Y%m%dT%H%M%S%f"
# Format 1 named no hash, and kept every text whole.
_NAME = re.compile(r"(\d{8}T\d{12})-([a-z_]+)(?:-([0-9a-f]{12}))?\.(?:md|json)")
_LATEST = "latest.md"
_UNNOTED = "unnoted"
# A text is kept whole again once its edits are this many times its size, so damage costs few versions.
_MAX_EDITS_RATIO = 2
_LONGEST_CHAIN = 200


def text_id(text: str) -> str:
    return files.digest(text)[:12]


class _Edits(BaseModel):
    base: str = Field(pattern=f"^{_NAME.pattern}$")
    edits: list[diff.Replacement]
    # How many files of edits lead here from a whole text, and their size in bytes.
    depth: int = 0
    weight: int = 0


@dataclass(frozen=True)
class SavedVersion:
    path: Path
    time: datetime
    reason: str
    # The `text_id` of its text. Empty if the file's name does not give it.
    id: str = ""

    def text(self, known: dict[Path, str] | None = None) -> str:
        """`known` holds the texts already worked out, for a caller that reads many."""
        known = {} if known is None else known
        path, chain = self.path, list[_Edits]()
        while path not in known and path.suffix == ".json" and len(chain) <= _LONGEST_CHAIN:
            chain.append(files.read_model(_Edits, path))
            path = path.with_name(chain[-1].base)
        text = known[path] if path in known else files.read_text(path)
        for step in reversed(chain):
            text = diff.replace(text, step.edits)
        if self.id and text_id(text) != self.id:
            raise UserError("book.damaged_version", path=self.path)
        known[self.path] = text
        return text


class History:
    """A key is a chapter's id, or a hash of any other file's path."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Held from writing a file until its text is saved here, so our save never looks like an outside edit.
        self.lock = threading.RLock()

    def versions(self, key: str) -> list[SavedVersion]:
        """The kept versions, newest first."""
        folder = self._folder / key
        named = filter(None, map(_NAME.fullmatch, sorted(files.names_in(folder), reverse=True)))
        found = []
        for name in named:
            time = datetime.strptime(name[1], _TIME).replace(tzinfo=UTC)
            found.append(SavedVersion(folder / name[0], time, reason=name[2], id=name[3] or ""))
        return found

    def latest(self, key: str) -> SavedVersion | None:
        path = self._folder / key / _LATEST
        return SavedVersion(path, files.modified(path), "latest") if files.stamp(path) else None

    def latest_text(self, key: str) -> str | None:
        with suppress(UserError):  # A power cut can take this copy too, and then an earlier one stands in.
            return files.read_text(self._folder / key / _LATEST)
        return None

    def save(self, key: str, text: str, over: str | None = None, reason: str = "edit") -> None:
        """Store the latest text. The one before is kept, unless it is `over`, the text that was edited."""
        text = normalise(text)
        with self.lock:
            before = self.latest_text(key)
            if before != text:
                if before and before != over:
                    self.keep(key, before, reason)
                files.write_if_changed(self._folder / _UNNOTED / key, b"", durable=False)
                files.write_text(self._folder / key / _LATEST, text)

    def unnoted(self) -> set[str]:
        """The keys saved since the file register was last updated."""
        return set(files.names_in(self._folder / _UNNOTED))

    def noted(self, key: str) -> None:
        """The file register now has this key's latest text."""
        files.remove(self._folder / _UNNOTED / key)

    def retire_latest(self, key: str, reason: str) -> None:
        """Turn the latest text into a kept version, once a commit's snapshot holds the file's text."""
        with self.lock:
            if self.latest(key):
                self.keep(key, self.latest_text(key) or "", reason)
                files.remove(self._folder / key / _LATEST)

    def keep(self, key: str, text: str, reason: str) -> None:
        """`reason` is one lower-case word, such as draft, polish or restore."""
        text = normalise(text)
        if not text.strip():
            return
        with self.lock:
            versions, wanted = self.versions(key), text_id(text)
            base = next((one for one in versions if one.id == wanted), versions[0] if versions else None)
            old = None
            with suppress(UserError):  # Nothing is built on a damaged version.
                old = base.text() if base else None
            if old == text and base is versions[0]:
                return
            # Windows' clock can give two versions the same instant, and any clock can be set back.
            time = datetime.now(UTC)
            if versions:
                time = max(time, versions[0].time + timedelta(microseconds=1))
            path = self._folder / key / f"{time.strftime(_TIME)}-{reason}-{wanted}.md"
            if base and old is not None and (edits := _edits_json(base, old, text)):
                files.write_text(path.with_suffix(".json"), edits)
            else:
                files.write_text(path, text)


def _edits_json(base: SavedVersion, old: str, new: str) -> str:
    """Empty where the whole text should be kept instead."""
    edits = _Edits(base=base.path.name, edits=diff.replacements(old, new))
    if base.path.suffix == ".json":
        before = files.read_model(_Edits, base.path)
        edits.depth, edits.weight = before.depth, before.weight
    size, whole = len(edits.model_dump_json().encode()), len(new.encode())
    edits.depth += 1
    edits.weight += size
    worthwhile = size < whole and edits.weight < _MAX_EDITS_RATIO * whole and edits.depth <= _LONGEST_CHAIN
    return edits.model_dump_json() if worthwhile and diff.replace(old, edits.edits) == new else ""
