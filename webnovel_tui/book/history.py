"""Whatever replaces the author's text leaves the old text here, as plain files."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from webnovel_tui.book import files

_TIME = "%Y%m%dT%H%M%S%f"


@dataclass(frozen=True)
class Version:
    path: Path
    time: datetime
    reason: str

    def text(self) -> str:
        return files.read_text(self.path)


class History:
    def __init__(self, folder: Path, key: Callable[[Path], str]) -> None:
        self._folder = folder
        self._key = key

    def versions(self, path: Path) -> list[Version]:
        """Newest first."""
        found = []
        for kept in sorted((self._folder / self._key(path)).glob("[0-9]*T*[0-9]-*.md"), reverse=True):
            time, reason = kept.stem.split("-", 1)
            found.append(Version(kept, datetime.strptime(time, _TIME).replace(tzinfo=UTC), reason))
        return found

    def keep(self, path: Path, text: str, reason: str) -> None:
        """`reason` is one lower-case word, such as draft, polish or restore."""
        newest = self.versions(path)[:1]
        if text.strip() and not (newest and newest[0].text() == text):
            # Windows' clock can give two versions the same instant, and any clock can be set back.
            time = max([datetime.now(UTC), *(last.time + timedelta(microseconds=1) for last in newest)])
            name = f"{time.strftime(_TIME)}-{reason}.md"
            files.write_text(self._folder / self._key(path) / name, text)

    def replace(self, path: Path, text: str, reason: str) -> None:
        held = files.bytes_if_any(path)
        old = files.read_text(path) if files.stamp(path) else None
        if old != text:
            self.keep(path, old or "", reason)
            files.write_bytes(path, text.encode(), over=held)
