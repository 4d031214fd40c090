"""A file's texts: the latest that was saved, and earlier ones that were kept.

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
# A text is kept whole again once its edits outweigh it this many times, so a damaged file costs few versions.
_WEIGHT = 2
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
    # Empty where only reading it would tell.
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
    """A key is a chapter's id, or stands for the name of any other file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Held from writing a file until its text is noted here, so that our own save never looks foreign.
        self.lock = threading.RLock()

    def versions(self, key: str) -> list[SavedVersion]:
        """Those that were kept, newest first."""
        folder = self._folder / key
        named = filter(None, map(_NAME.fullmatch, sorted(files.names_in(folder), reverse=True)))
        return [
            SavedVersion(
                folder / name[0],
                datetime.strptime(name[1], _TIME).replace(tzinfo=UTC),
                name[2],
                name[3] or "",
            )
            for name in named
        ]

    def latest(self, key: str) -> SavedVersion | None:
        path = self._folder / key / _LATEST
        return SavedVersion(path, files.modified(path), "latest") if files.stamp(path) else None

    def latest_text(self, key: str) -> str | None:
        with suppress(UserError):  # A power cut can take this copy too, and then an earlier one stands in.
            return files.read_text(self._folder / key / _LATEST)
        return None

    def save(self, key: str, text: str, over: str | None = None, reason: str = "edit") -> None:
        """Note the latest text. The one before is kept, unless it is `over`, the one that was typed on."""
        text = normalise(text)
        with self.lock:
            before = self.latest_text(key)
            if before != text:
                if before and before != over:
                    self.keep(key, before, reason)
                files.write_if_changed(self._folder / _UNNOTED / key, b"", durable=False)
                files.write_text(self._folder / key / _LATEST, text)

    def unnoted(self) -> set[str]:
        """The keys that were saved here since the register last looked, whatever their files hold now."""
        return set(files.names_in(self._folder / _UNNOTED))

    def noted(self, key: str) -> None:
        files.remove(self._folder / _UNNOTED / key)

    def retire_latest(self, key: str, reason: str) -> None:
        """The file's text is now held elsewhere, as a commit's snapshot."""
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
            time = max([datetime.now(UTC), *(last.time + timedelta(microseconds=1) for last in versions[:1])])
            path = self._folder / key / f"{time.strftime(_TIME)}-{reason}-{wanted}.md"
            if base and old is not None and (edits := _edits(base, old, text)):
                files.write_text(path.with_suffix(".json"), edits)
            else:
                files.write_text(path, text)


def _edits(base: SavedVersion, old: str, new: str) -> str:
    """Empty where the whole text should be kept instead."""
    edits = _Edits(base=base.path.name, edits=diff.replacements(old, new))
    if base.path.suffix == ".json":
        before = files.read_model(_Edits, base.path)
        edits.depth, edits.weight = before.depth, before.weight
    size, whole = len(edits.model_dump_json().encode()), len(new.encode())
    edits.depth += 1
    edits.weight += size
    worthwhile = size < whole and edits.weight < _WEIGHT * whole and edits.depth <= _LONGEST_CHAIN
    return edits.model_dump_json() if worthwhile and diff.replace(old, edits.edits) == new else ""
