"""Reading texts and files back out of the book's own backups."""

from __future__ import annotations

import re
import stat
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from webnovel_tui.book import chapters
from webnovel_tui.book.book import Book
from webnovel_tui.storage import files
from webnovel_tui.workflows.backup import backup

if TYPE_CHECKING:
    from dulwich.objects import Commit

    from webnovel_tui.storage.git.repository import Id, Repository

# Each costs a few milliseconds in a long book. An older text is in history unless that was lost too.
_RECENT_BACKUPS = 60
_IDS = ".story-system/chapter_ids.json"


def last_files(root: Path, *names: str) -> dict[str, bytes]:
    """By path, these files and all in these folders, as the last backup has them."""
    found: dict[str, bytes] = {}
    with backup.own_repository(root) as repository:
        if not (repository and (commit := repository.tip(b"HEAD"))):
            return found
        for name in names:
            if entry := repository.look_up(commit.tree, name):
                listed = repository.files_in(entry, f"{name}/") if repository.tree(entry) else [(name, entry)]
                found |= {path: data for path, blob in listed if blob and (data := repository.data(blob))}
    return found


def texts(book: Book, key: str, number: int) -> Iterator[tuple[datetime, str]]:
    """The chapter in recent backups and in the one with its tag, each with the time when it first went in."""
    with backup.own_repository(book.root) as repository:
        if not repository:
            return
        commits = [*islice(repository.log(b"HEAD"), _RECENT_BACKUPS), repository.tip(backup.tag_ref(number))]
        finder = _ChapterFinder(repository, key, number)
        found = {finder.blob(commit): commit for commit in commits if commit}
        for blob, commit in found.items():
            if blob and (data := repository.data(blob)) and not files.is_blank(data):
                yield backup.time_of(commit), files.decode(data, book.root / ".git")


class _ChapterFinder:
    def __init__(self, repository: Repository, key: str, number: int) -> None:
        self._repository, self._number = repository, number
        # Quicker than parsing the whole list for each backup.
        self._place = re.compile(rb'"(\d+)":\s*\{\s*"id":\s*"%s"' % re.escape(key.encode()))
        self._known: dict[tuple[Id, int], list[tuple[str, Id]]] = {}

    def blob(self, commit: Commit) -> Id | None:
        repository = self._repository
        listed = repository.look_up(commit.tree, _IDS)
        ids = (repository.data(listed) if listed else None) or b""
        if found := self._place.search(ids):
            number = int(found[1])
        elif b'"%d":' % self._number not in ids:
            number = self._number  # It had no id yet.
        else:
            return None
        candidates = self._files_of_chapter(repository.look_up(commit.tree, "正文"), number)
        return min(candidates, key=lambda one: len(one[0]))[1] if candidates else None

    def _files_of_chapter(self, tree: Id | None, number: int) -> list[tuple[str, Id]]:
        if (tree, number) not in self._known:
            found = self._known[tree, number] = []
            folder = self._repository.tree(tree)
            for entry, mode, child in folder.iteritems() if folder else ():
                name = entry.decode(errors="replace")
                if mode == stat.S_IFDIR:
                    below = self._files_of_chapter(child, number)
                    found += [(f"{name}/{inner}", blob) for inner, blob in below]
                elif (parsed := chapters.parse_name(name)) and parsed[0] == number:
                    found.append((name, child))
        return self._known[tree, number]
