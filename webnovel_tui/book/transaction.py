"""A change to many files that happens whole or not at all, and can be undone.

Both versions of every file go into one journal before any file is touched. While that journal is named
`pending`, the change has not happened, and whoever next opens the book rolls it back. Renaming it is the
moment at which the change is made, and renaming it back is the moment at which it is undone.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

from webnovel_tui.book import chapters, last_good_copies
from webnovel_tui.book.book import Book
from webnovel_tui.book.last_seen_files import SeenFile
from webnovel_tui.errors import Cancelled, NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import decoding, fence, files, journal
from webnovel_tui.storage.journal import Files, JournalEntry, Manifest
from webnovel_tui.text import diff

KEPT = 10
# Each file's name before and after. The second is empty for one that goes.
Moves = dict[str, str]
_TEXT_SUFFIXES = (".md", ".txt", ".toml")


def _read(path: Path) -> bytes | None:
    fence.check(path)
    with files.reading(path), suppress(FileNotFoundError):
        return path.read_bytes()
    return None


class Transaction:
    """Collects edits. A file is always known by the name that it has now, and `commit` writes them all."""

    def __init__(self, book: Book) -> None:
        self.book = book
        self._found: dict[Path, bytes | None] = {}
        self._contents: dict[Path, bytes] = {}
        self._places: dict[Path, Path | None] = {}
        self._created: dict[Path, bytes] = {}
        self._derived: set[Path] = set()

    def _original(self, path: Path) -> bytes | None:
        if path not in self._found:
            self._found[path] = _read(path)
        return self._found[path]

    def read(self, path: Path) -> bytes:
        """With the edits so far. Empty for a missing file."""
        return self._contents[path] if path in self._contents else self._original(path) or b""

    def text(self, path: Path) -> str:
        return files.decode(self.read(path), path)

    def json(self, path: Path) -> Any:
        """None for a missing file."""
        return files.parse_json(decoding.characters(self.read(path), path) or "null", path)

    def write_text(self, path: Path, text: str) -> None:
        """A file whose text is the same keeps its bytes, whatever its encoding."""
        if text != self.text(path):
            self._contents[path] = text.encode()

    def write_json(self, path: Path, data: object) -> None:
        if data != self.json(path):
            self._contents[path] = files.json_bytes(data)

    def move(self, path: Path, to: Path | None) -> None:
        """None removes it."""
        self._original(path)
        self._places[path] = to

    def place(self, path: Path) -> Path | None:
        return self._places.get(path, path)

    def create(self, path: Path, data: bytes) -> None:
        """At a name that is free, or will be once the others have moved."""
        self._created[path] = data

    def derive(self, *paths: Path) -> None:
        """Mark files as generated, so that later changes to them do not block undo."""
        self._derived.update(paths)

    def _before_and_after(self) -> tuple[list[JournalEntry], Files, Files]:
        edits = [
            (path, self._found[path], self.place(path), self._contents.get(path, self._found[path]))
            for path in self._contents | self._places
        ]
        edits += [(path, None, path, data) for path, data in self._created.items()]
        entries, name = [], self.book.paths.relative
        before: Files = {}
        after: Files = {}
        for old, was, new, now in edits:
            entry = JournalEntry(derived=old in self._derived)
            if (old, was) == (new, now):
                continue
            if was is not None:
                entry.old, before[name(old)] = name(old), was
            if new and now is not None:
                if name(new) in after:
                    raise UserError("revise.name_taken", path=new)
                entry.new, after[name(new)] = name(new), now
            if entry.old or entry.new:
                entries.append(entry)
        return entries, before, after

    def commit(self, manifest: Manifest, job: Job) -> None:
        book = self.book
        book.require_writable()
        manifest.entries, before, after = self._before_and_after()
        _check_names_free(book, manifest, before, after)
        manifest.published_through = book.config.published_through
        manifest.listing = _listing_hash(set(_chapter_and_commit_files(book)) - before.keys() | after.keys())
        journals, pending = journal.completed(book.paths), book.paths.unfinished
        made = pending.parent / f"{int(journals[-1].stem) + 1 if journals else 1:06d}.zip"
        journal.save(pending, manifest, before, after)
        moves = {entry.old: entry.new for entry in manifest.entries if entry.old}
        with _applying(book, before, after, moves, job, lambda: files.remove(pending)):
            if manifest.undoable:
                files.replace(pending, made)
            else:
                files.remove(pending)
        _update_register(book, before, after, moves, forget_removed=False)
        for old in journal.completed(book.paths)[:-KEPT]:
            with suppress(UserError):  # It only takes up room.
                files.remove(old)


def _update_register(book: Book, start: Files, end: Files, moves: Moves, *, forget_removed: bool) -> None:
    """Record where each chapter's file went, so that the move is not taken for another program's."""
    changes: dict[str, SeenFile | None] = {}
    placed = book.identities.numbers
    for key, seen in book.register.chapters.items():
        if (name := moves.get(seen.file)) is None or seen.deleted:
            continue
        if name and key in placed:
            same_text = start.get(seen.file) == end.get(name)
            changes[key] = seen._replace(file=name, sha256=seen.sha256 if same_text else "")
        elif forget_removed:
            changes[key] = None
    with suppress(UserError):  # The change is made, and the chapters would be known by their texts instead.
        book.register.change(changes)


def _check_names_free(book: Book, manifest: Manifest, start: Files, end: Files) -> None:
    """A file in the way stops the change. A generated one is added to `start` instead, to be replaced."""
    vacated = {name.casefold() for name in start}
    derived = manifest.derived()
    for name in end.keys() - start.keys():
        path = book.root / name
        # Where case does not count, 'ann.md' is found under the name 'Ann.md'.
        renamed = name.casefold() in vacated and path.name not in (p.name for p in path.parent.glob("*"))
        if not renamed and (found := _read(path)) is not None:
            if name not in derived:
                raise UserError("revise.name_taken", path=path)
            start[name] = found


def _chapter_and_commit_files(book: Book) -> Iterator[str]:
    for path in (*book.paths.prose.rglob("*"), *book.paths.commits.glob("*.commit.json")):
        yield book.paths.relative(path)


def _chapter_in(name: str) -> int:
    parsed = chapters.parse_name(PurePosixPath(name).name) if name.startswith("正文/") else None
    return parsed[0] if parsed else 0


def _listing_hash(names: Iterable[str]) -> str:
    """Of which chapters have a file and which a commit. Undo would leave a newer one at a wrong number."""
    places = {name if name.endswith(".commit.json") else str(_chapter_in(name)) for name in names}
    return files.digest("\n".join(sorted(places - {"0"})))


def _write_order(start: Files, end: Files) -> list[str]:
    """Writes come first, so that every text is in the folder at every moment."""
    written = {name.casefold() for name in end}
    gone = sorted(start.keys() - end.keys())
    first = [name for name in gone if name.casefold() in written]
    changed = sorted(name for name in end if end[name] != start.get(name))
    return [*first, *changed, *(name for name in gone if name.casefold() not in written)]


def _write_or_remove(
    path: Path, data: bytes | None, over: bytes | None = None, mode: int | None = None
) -> None:
    try:
        if data is None:
            files.remove(path)
        else:
            files.write_bytes(path, data, over=over, mode=mode)
    except UserError as error:
        files.discard_temp(error)  # The journal holds the same bytes.
        raise


def _rescue(book: Book, name: str) -> str:
    """Keep an edit that a rollback would overwrite. Returns what the author should be told."""
    kept = files.set_aside(book.root / name, book.paths.rescued)
    return t("revise.rescued", name=name, path=book.paths.relative(kept))


@contextmanager
def _applying(
    book: Book, start: Files, end: Files, moves: Moves, job: Job, on_rollback: Callable[[], None]
) -> Iterator[None]:
    """Turn the files from `start` to `end`, then run the body. On any failure, turn them back."""
    names, done = _write_order(start, end), list[str]()
    modes = {new: files.mode_of(book.root / old) for old, new in moves.items() if new and new != old}
    last_good_copies.forget(book, [*start, *end])
    try:
        for name in names:
            job.status(t("revise.writing"), len(done), len(names))
            if _read(book.root / name) != start.get(name):
                raise NeedsAuthor("revise.changed_meanwhile", path=name)
            _write_or_remove(book.root / name, end.get(name), over=start.get(name, b""), mode=modes.get(name))
            done.append(name)
        yield
    except UserError as error:
        try:
            for name in reversed(done):
                if _read(book.root / name) not in (None, end.get(name)):
                    job.warn(_rescue(book, name))
                _write_or_remove(book.root / name, start.get(name))
            on_rollback()
        except UserError as second:
            book.read_only = t("revise.half_done", cause=second)
            raise UserError("revise.half_done", cause=second) from second
        if isinstance(error, Cancelled):
            raise NeedsAuthor("revise.stopped") from error
        if "cause" in error.values:
            raise UserError(
                "revise.failed", path=error.values["path"], cause=error.values["cause"]
            ) from error
        raise


def recover(book: Book) -> list[str]:
    """Roll back a change that was cut short, or finish its undo. Returns what the author should be told."""
    if not (pending := book.paths.unfinished).exists():
        return []
    manifest, before, after = journal.load(pending)
    derived = manifest.derived()
    told = [t("revise.rolled_back", what=manifest)]
    for name in _write_order(after, before):
        path = book.root / name
        found = _read(path)
        if found not in (None, before.get(name), after.get(name)) and name not in derived:
            if name not in after:
                continue  # The author has gone on with a file that was never replaced.
            told.append(_rescue(book, name))
        if found != before.get(name):
            _write_or_remove(path, before.get(name))
    for folder in {(book.root / name).parent for name in (*before, *after)}:
        for temp in folder.glob(f".*{files.TEMP_SUFFIX}"):
            if _read(temp) in (b"", *before.values(), *after.values()):
                files.remove(temp)
    files.remove(pending)
    return told


def last(book: Book) -> Manifest | None:
    """What `undo` would take back."""
    if not (journals := journal.completed(book.paths)):
        return None
    with journal.opened(journals[-1]) as (_, manifest):
        return manifest


def undo(book: Book, job: Job) -> Manifest:
    """Undo the last transaction and keep later edits. If they cannot be merged, nothing is undone."""
    book.require_writable()
    if not (journals := journal.completed(book.paths)):
        raise UserError("revise.nothing_to_undo")
    path, pending = journals[-1], book.paths.unfinished
    manifest, before, after = journal.load(path)
    if manifest.listing != _listing_hash(_chapter_and_commit_files(book)):
        raise NeedsAuthor("revise.undo_outgrown", what=manifest)
    for entry in manifest.entries:
        for number in map(_chapter_in, (entry.old, entry.new)):
            if number > manifest.published_through and book.published(number):
                raise NeedsAuthor("revise.undo_published", what=manifest, chapter=book.label(number))
        if entry.new and (found := _read(book.root / entry.new)) != after.get(entry.new):
            if not entry.derived:
                before[entry.old] = _merge_later_edits(book, manifest, entry, before, after, found)
            if found is None:
                after.pop(entry.new, None)
            else:
                after[entry.new] = found
    _check_names_free(book, manifest, after, before)
    journal.save(path, manifest, before, after)
    files.replace(path, pending)
    moves = {entry.new: entry.old for entry in manifest.entries if entry.new}
    with _applying(book, after, before, moves, job, lambda: files.replace(pending, path)):
        files.remove(pending)
    _update_register(book, after, before, moves, forget_removed=True)
    return manifest


def _merge_later_edits(
    book: Book, manifest: Manifest, entry: JournalEntry, before: Files, after: Files, found: bytes | None
) -> bytes:
    """The file as it was before, with what has been typed since."""
    if found is not None and entry.old and entry.new.endswith(_TEXT_SUFFIXES):
        path = book.root / entry.new
        base, ours, theirs = (
            files.decode(data, path) for data in (after[entry.new], before[entry.old], found)
        )
        if (merged := diff.merge(base, ours, theirs)) is not None:
            return merged.encode()
    raise NeedsAuthor("revise.undo_edited", what=manifest, path=entry.new)
