"""A transaction's journal on disk: a zip of its manifest and both versions of every file."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from pydantic import BaseModel, Field, ValidationError, field_validator

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import fence, files
from webnovel_tui.storage.layout import Layout

Files = dict[str, bytes]


class JournalEntry(BaseModel):
    """One file's name before and after, in the book. It is empty where there is no such file."""

    old: str = ""
    new: str = ""
    # The program generates this file, so a later change to it does not block undo.
    derived: bool = False

    @field_validator("old", "new")
    @classmethod
    def _inside(cls, name: str) -> str:
        parts = PureWindowsPath(name)
        if parts.anchor or ".." in parts.parts or ".git" in (part.lower() for part in parts.parts):
            raise ValueError(name)
        return name


class Manifest(BaseModel):
    # What was done, as a string's key and its values, so that it reads in either language.
    key: str
    values: dict[str, str] = Field(default_factory=dict)
    # The chapter to return to after undo.
    chapter: int = 0
    entries: list[JournalEntry] = Field(default_factory=list)
    published_through: int = 0
    # A hash of which chapters have a file and a commit. Undo is refused once that has changed.
    listing: str = ""
    # False for a change that follows the author's own edits to the files: it would at once be made again.
    undoable: bool = True

    def __str__(self) -> str:
        return t(self.key, **self.values)

    def derived(self) -> set[str]:
        return {name for entry in self.entries if entry.derived for name in (entry.old, entry.new)}


def completed(paths: Layout) -> list[Path]:
    return sorted(paths.unfinished.parent.glob("[0-9]*.zip"))


def save(path: Path, manifest: Manifest, before: Files, after: Files) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as journal:
        journal.writestr("manifest.json", manifest.model_dump_json())
        for side, contents in (("before", before), ("after", after)):
            for name, data in contents.items():
                journal.writestr(f"{side}/{name}", data)
    files.write_bytes(path, buffer.getvalue())


@contextmanager
def opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Manifest]]:
    fence.check(path)
    try:
        with files.reading(path), zipfile.ZipFile(path) as journal:
            yield journal, Manifest.model_validate_json(journal.read("manifest.json"))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValidationError) as error:
        raise UserError("revise.bad_journal", path=path) from error


def load(path: Path) -> tuple[Manifest, Files, Files]:
    sides: dict[str, Files] = {"before": {}, "after": {}}
    with opened(path) as (journal, manifest):
        for member in journal.namelist():
            side, _, name = member.partition("/")
            if name:
                sides[side][JournalEntry(old=name).old] = journal.read(member)
    return manifest, sides["before"], sides["after"]
