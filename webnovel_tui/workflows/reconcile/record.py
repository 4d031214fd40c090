"""Repairing the record: restoring lost files, merging sync conflicts, and updating the mirror."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from webnovel_tui.book import last_good_copies
from webnovel_tui.book.book import Book
from webnovel_tui.book.identity import SAFE_ID, Identities
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout
from webnovel_tui.workflows.reconcile import last_good
from webnovel_tui.workflows.reconcile.last_good import committed, meta_in

Tell = Callable[[str], None]


def conflict_copies(paths: Layout) -> list[Path]:
    """Files named as sync clients name the loser of a conflict: `rulings (conflicted copy).json`."""
    found = []
    for own in (paths.config, paths.rulings, paths.chapter_ids):
        names = (
            name for name in files.names_in(own.parent) if name.startswith(own.stem) and own.suffix in name
        )
        found += [own.with_name(name) for name in names if name != own.name]
    odd = (name for name in files.names_in(paths.commits) if not last_good_copies.COMMIT_NAME.fullmatch(name))
    found += [paths.commits / name for name in odd if name.startswith("chapter_") and ".json" in name]
    return sorted(found)


class RecordRepair:
    def __init__(self, book: Book, tell: Tell) -> None:
        self.book, self.paths, self.tell = book, book.paths, tell
        self.git_moved = last_good.git_has_moved(book.paths)
        self._no_copies = self.git_moved or book.register.new

    def run(self) -> None:
        """A part that fails is reported, and the others still run."""
        if self.git_moved:
            last_good.start_afresh(self.paths)
        parts = self._put_back_lost, self._mend_ids, self._mend_rulings, self._mend_commits
        for part in (*parts, self._mirror_settings):
            try:
                part()
            except UserError as error:
                self.tell(str(error))
        self._no_copies = False

    def _conflict_copies_of(self, own: Path) -> list[Path]:
        copies = conflict_copies(self.paths)
        return [path for path in copies if path.parent == own.parent and path.name.startswith(own.stem)]

    def _set_aside(self, copy: Path) -> None:
        kept = files.set_aside(copy, self.paths.mirror / "set-aside")
        self.tell(t("mend.merged", path=self.paths.relative(copy), kept=self.paths.relative(kept)))

    def _put_back(self, path: Path, data: bytes) -> None:
        files.write_bytes(path, data)
        self.tell(t("mend.put_back", path=self.paths.relative(path)))

    def _put_back_lost(self) -> None:
        for path, data in last_good.lost_files(self.book, no_copies=self._no_copies).items():
            self._put_back(path, data)

    def _mend_ids(self) -> None:
        path = self.paths.chapter_ids
        if files.stamp(path) and files.is_blank(files.read_bytes(path)):
            files.remove(path)  # The commits hold the ids too.
        own = self.book.identities
        for copy in self._conflict_copies_of(path):
            theirs = Identities(copy)
            ids = {n: one for n, one in theirs.ids.items() if one not in own.numbers} | own.ids
            own.replace(
                ids, {n: label for n, label in theirs.labels.items() if n not in own.ids} | own.labels
            )
            self._set_aside(copy)
        if self._no_copies or committed(self.paths) - own.ids.keys():
            self.ids_from_commits()
        if files.stamp(path):
            last_good_copies.keep(last_good_copies.of_file(self.paths, path), files.read_bytes(path))

    def ids_from_commits(self) -> bool:
        """Correct the list of ids from the chapter id in each commit. True if any was corrected."""
        own, paths, stated = self.book.identities, self.paths, dict[int, str]()
        taken: set[str] = set()
        # A sync client brings a commit's new file before it removes the old one.
        for number in sorted(
            committed(paths), key=lambda n: paths.commit(n).stat().st_mtime_ns, reverse=True
        ):
            found = str(meta_in(files.bytes_if_any(paths.commit(number))).get("chapter_id") or "")
            if found in taken:
                self._set_aside(paths.commit(number))
            elif SAFE_ID.fullmatch(found):
                stated[number] = found
                taken.add(found)
        ids = {n: one for n, one in own.ids.items() if one not in taken} | stated
        if changed := ids != own.ids:
            own.replace(ids, own.labels)
        own.assign(committed(self.paths))
        return changed

    def _mend_rulings(self) -> None:
        path, copy = self.paths.rulings, last_good_copies.of_file(self.paths, self.paths.rulings)
        for other in self._conflict_copies_of(path):
            self._merge_rulings(other)
            self._set_aside(other)
        if (data := files.bytes_if_any(path)) != (kept := files.bytes_if_any(copy)):
            _rulings_in(path)  # A broken file must not replace the good copy.
            if not files.is_blank(kept) and (count := self._merge_rulings(copy)):
                self.tell(t("mend.rulings_back", count=count))
                data = files.read_bytes(path)
            last_good_copies.keep(copy, data)

    def _merge_rulings(self, other: Path) -> int:
        """Returns how many it added. One that either side says was withdrawn stays out."""
        own, theirs = _rulings_in(self.paths.rulings), _rulings_in(other)
        gone = dict.fromkeys([*own.get("withdrawn", []), *theirs.get("withdrawn", [])])
        known = {ruling.get("id") for ruling in own["rulings"]}
        added = [one for one in theirs["rulings"] if one.get("id") not in known and one.get("id") not in gone]
        merged = [ruling for ruling in (*own["rulings"], *added) if ruling.get("id") not in gone]
        if merged != own["rulings"]:
            merged.sort(key=lambda ruling: str(ruling.get("made_at", "")))
            files.write_json(
                self.paths.rulings, own | {"rulings": merged} | ({"withdrawn": [*gone]} if gone else {})
            )
        return len(added)

    def _mend_commits(self) -> None:
        book, paths = self.book, self.paths
        # A commit that is not at its number may only have been moved, on another computer.
        if (lost := last_good.lost_commits(book, no_copies=self._no_copies)) and self.ids_from_commits():
            lost = last_good.lost_commits(book, no_copies=self._no_copies)
        for path, data in lost.items():
            self._put_back(path, data)
        for copy in conflict_copies(paths):
            if copy.parent == paths.commits:
                self._merge_commit(copy)
        kept = set(files.names_in(last_good_copies.commits_folder(paths)))
        for number, chapter_id in self._committed_ids():
            if f"{chapter_id}.json" not in kept and meta_in(data := files.read_bytes(paths.commit(number))):
                last_good_copies.keep(last_good_copies.of_commit(paths, chapter_id), data)

    def _committed_ids(self) -> Iterator[tuple[int, str]]:
        ids = self.book.identities.ids
        return ((number, ids[number]) for number in committed(self.paths) & ids.keys())

    def changed_commits(self, numbers: Iterable[int]) -> bool:
        """Update the mirror from these commits. True if one had to be restored from the mirror instead."""
        book, paths, mended = self.book, self.paths, False
        for number in set(numbers) & committed(paths) & book.identities.ids.keys():
            key = book.identities.ids[number]
            if newer := last_good.newer_commit(book, number):
                files.write_bytes(paths.commit(number), newer)
                self.tell(t("mend.older_commit", path=paths.relative(paths.commit(number))))
                mended = True
            elif meta_in(data := files.read_bytes(paths.commit(number))).get("chapter_id") == key:
                last_good_copies.keep(last_good_copies.of_commit(paths, key), data)
        return mended

    def _merge_commit(self, path: Path) -> None:
        """Of a conflict copy and the live commit, use the one that matches the text, or else the later."""
        from webnovel_tui.commits.commit import Commit
        from webnovel_tui.commits.store import CommitStore

        book, store = self.book, CommitStore(self.book)
        theirs = files.read_model(Commit, path)
        number = theirs.meta.chapter = book.identities.numbers.get(theirs.meta.chapter_id, theirs.number)
        file = book.chapter(number)
        text = book.lengths.of(file.location).sha256 if file else ""

        def merit(commit: Commit) -> tuple[bool, str, int]:
            return commit.meta.text_sha256 == text, commit.meta.committed_at, commit.meta.revision

        if (live := store.get(number)) is None or merit(theirs) > merit(live):
            store.save(theirs)
        elif theirs.extraction_result != live.extraction_result:
            store.archive_version(theirs)
        self._set_aside(path)

    def _mirror_settings(self) -> None:
        if self.book.config and not self.book.foreign:
            last_good_copies.keep(
                last_good_copies.of_file(self.paths, self.paths.config), files.read_bytes(self.paths.config)
            )


def _rulings_in(path: Path) -> dict[str, Any]:
    data = files.read_json(path) if files.stamp(path) else {}
    listed = data.setdefault("rulings", []) if isinstance(data, dict) else None
    if not (isinstance(listed, list) and all(isinstance(ruling, dict) for ruling in listed)):
        raise UserError("book.wrong_shape", path=path, where="rulings", cause=t("book.wanted_list"))
    return dict(data)
