"""Commits on disk: the live one for each chapter, its earlier versions, and the text that each read."""

import os
from pathlib import Path

from webnovel_tui.book import last_good_copies
from webnovel_tui.book.book import Book
from webnovel_tui.commits.commit import Commit, contract_refs
from webnovel_tui.errors import UserError
from webnovel_tui.storage import fence, files


class CommitStore:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._paths = book.paths

    def stamps(self) -> dict[int, str]:
        folder = self._paths.commits
        if not folder.is_dir():
            return {}
        with files.reading(folder), os.scandir(folder) as entries:
            return {
                int(m[1]): files.stamp(entry)
                for entry in entries
                if (m := last_good_copies.COMMIT_NAME.fullmatch(entry.name))
            }

    def get(self, number: int) -> Commit | None:
        return self._read(self._paths.commit(number), number)

    def attempt(self, number: int) -> Commit | None:
        """A rejected attempt on a chapter whose accepted facts are still live."""
        return self._read(self.attempt_path(number), number)

    def latest(self, number: int) -> Commit | None:
        return self.attempt(number) or self.get(number)

    def previous(self, commit: Commit) -> Commit | None:
        return self._read(self._revision_path(commit.number, commit.meta.previous), commit.number)

    def revisions(self, number: int) -> list[Commit]:
        """Every version that was replaced or withdrawn, oldest first."""
        found = (self._read(self._revision_path(number, n), number) for n in self._revision_numbers(number))
        return [commit for commit in found if commit]

    def withdrawn(self, number: int) -> Commit | None:
        """The commit that undo would bring back to a chapter that has none."""
        return self._read(self._history(number) / "withdrawn.json", number)

    def keep_text(self, text: str, *, durable: bool = True) -> str:
        sha = files.digest(text)
        files.write_if_changed(self._paths.snapshot(sha), text.encode(), durable=durable)  # Repairs too.
        return sha

    def snapshot(self, sha: str) -> str:
        path = self._paths.snapshot(sha)
        fence.check(path)
        with files.reporting("ledger.no_snapshot", path):
            data = path.read_bytes()
        # Git for Windows changes the line endings of a book that it restores.
        for version in (data, data.replace(b"\r\n", b"\n")):
            if files.digest(version) == sha:
                return version.decode()
        raise UserError("ledger.damaged_snapshot", path=path)

    def text_of(self, commit: Commit) -> str:
        """The text that the commit read. Another tool's commit names none, so the chapter stands in."""
        sha = commit.meta.text_sha256
        return self.snapshot(sha) if sha else self._book.text(commit.number)

    def save(self, commit: Commit, *, durable: bool = True) -> None:
        """Make it the chapter's commit, unless it is a rejection and accepted facts are live."""
        self._book.require_writable()
        number = commit.number
        live, attempt = self.get(number), self.attempt(number)  # Raises rather than replace a corrupt one.
        commit.meta.chapter_id = self._book.chapter_id(number)
        for old in filter(None, (live, attempt)):
            self._archive(old)
        commit.meta.revision = max(self._revision_numbers(number), default=0) + 1
        if not live:
            commit.meta.previous = 0
        elif live.accepted:
            commit.meta.previous = live.meta.revision
        else:  # A rejection holds no live facts, so undo and impact skip it.
            commit.meta.previous = live.meta.previous
        if live and live.accepted and not commit.accepted:
            self.rewrite(commit, self.attempt_path(number))
        else:
            self._make_live(commit, durable)

    def rewrite(self, commit: Commit, path: Path | None = None, *, durable: bool = True) -> None:
        data = files.json_bytes(commit.document())
        files.write_bytes(path or self._paths.commit(commit.number), data, durable=durable)
        if not path and (chapter_id := self._book.identities.ids.get(commit.number)):
            last_good_copies.keep(last_good_copies.of_commit(self._paths, chapter_id), data)

    def archive_version(self, commit: Commit) -> None:
        """Keep a version that was never live here among the chapter's earlier ones."""
        live = self.get(commit.number)
        newest = max([*self._revision_numbers(commit.number), live.meta.revision if live else 0])
        commit.meta.revision = newest + 1
        self._archive(commit)

    def bring_back(self, number: int) -> None:
        """Restore the last accepted commit of a deleted chapter, which now has this number."""
        if accepted := [commit for commit in self.revisions(number) if commit.accepted]:
            commit = accepted[-1]
            commit.contract_refs |= contract_refs(number, self._book.volume_of(number))
            commit.extraction_result.number_events(number)
            self._make_live(commit)

    def note_results(self, commit: Commit, results: dict[str, str]) -> None:
        """Record in a live commit what the writers did with it."""
        if results and results != commit.projection_status and not self._book.read_only:
            commit.projection_status = results
            self.rewrite(commit)

    def withdraw(self, number: int) -> None:
        self._book.require_writable()
        if not (live := self.get(number)):
            raise UserError("ledger.not_committed", chapter=self._book.label(number))
        self._archive(live)
        self._drop_attempt(number)
        self.rewrite(live, self._history(number) / "withdrawn.json")
        files.remove(self._paths.events(number))
        files.remove(self._paths.commit(number))
        files.remove(last_good_copies.of_commit(self._paths, self._book.identities.id_of(number)))

    def undo(self, number: int) -> None:
        """Take back the last attempt, commit or withdrawal."""
        self._book.require_writable()
        live = self.get(number)
        earlier = self.previous(live) if live else self.withdrawn(number)
        if live and self.attempt(number):
            self._drop_attempt(number)
        elif earlier:
            if live:
                self._archive(live)
            self._make_live(earlier)
        elif live:
            self.withdraw(number)
        else:
            raise UserError("ledger.nothing_to_undo", chapter=self._book.label(number))

    def superseding(self, commit: Commit) -> tuple[Path, int]:
        """For a change made outside `save`: where this version is kept, and the revision that follows it."""
        newest = max(self._revision_numbers(commit.number), default=0)
        revision = commit.meta.revision or newest + 1
        return self._revision_path(commit.number, revision), max(newest, revision) + 1

    def attempt_path(self, number: int) -> Path:
        return self._paths.commits / "attempts" / f"{self._book.identities.id_of(number)}.json"

    def attempts(self) -> dict[int, str]:
        numbers = self._book.identities.numbers
        found = (self._paths.commits / "attempts").glob("*.json")
        return {numbers[path.stem]: files.stamp(path) for path in found if path.stem in numbers}

    def _make_live(self, commit: Commit, durable: bool = True) -> None:
        self._drop_attempt(commit.number)
        self.rewrite(commit, durable=durable)
        files.remove(self._history(commit.number) / "withdrawn.json")
        events = commit.extraction_result.events_document()
        if commit.accepted and not commit.meta.imported:
            files.write_json(self._paths.events(commit.number), events, durable=False)
        else:
            files.remove(self._paths.events(commit.number))

    def _drop_attempt(self, number: int) -> None:
        if attempt := self.attempt(number):
            self._archive(attempt)
            files.remove(self.attempt_path(number))

    def _archive(self, commit: Commit) -> None:
        commit.meta.revision = (
            commit.meta.revision or max(self._revision_numbers(commit.number), default=0) + 1
        )
        self.rewrite(commit, self._revision_path(commit.number, commit.meta.revision))

    def _history(self, number: int) -> Path:
        return self._paths.commits / "history" / self._book.identities.id_of(number)

    def _revision_path(self, number: int, revision: int) -> Path:
        return self._history(number) / f"{revision:04d}.json"

    def _revision_numbers(self, number: int) -> list[int]:
        return sorted(int(p.stem) for p in self._history(number).glob("*.json") if p.stem.isdecimal())

    def _read(self, path: Path, number: int) -> Commit | None:
        if not path.exists():
            return None
        commit = files.read_model(Commit, path)
        commit.meta.chapter = number  # A version in history may date from before the chapter moved.
        return commit
