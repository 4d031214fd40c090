"""Renumbers the record (commits, rulings, contracts, events) and the reports, within a transaction."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from webnovel_tui.book import identity
from webnovel_tui.book.book import Book
from webnovel_tui.book.identity import Identities
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.contracts import anti_patterns
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.workflows.revise.numbering import NumberShift, in_style_of

HEADING = re.compile(
    rf"\A\s*(?:#{{1,6}}[ \t\u3000]*)?(?:第\s*({NUMBER})\s*[章回节節话話集幕折](?![^\s:：、.．-])"
    r"|chapter\s*(\d{1,9}))"
    rf"|\A\s*#{{1,6}}[ \t\u3000]*第\s*({NUMBER})\s*[章回节節话話集幕折]",
    re.I,
)
_REPORT_TITLE = re.compile(rf"\A#.*?(?:第\s*({NUMBER})\s*章|chapter\s*(\d{{1,9}}))", re.I)
_IN_NAME = re.compile(rf"第\s*({NUMBER})\s*[章回]|chapter[\s_-]*(\d{{1,9}})", re.I)


def _with_number(found: re.Match[str], number: int) -> str:
    group = found.lastindex or 0
    start, end = found.span(group)
    return found.string[:start] + in_style_of(found[group], number) + found.string[end:]


def _number_of(found: re.Match[str]) -> int:
    return parse_number(found[found.lastindex or 0]) or 0


def renumbered(text: str, number: int, pattern: re.Pattern[str] = HEADING) -> str:
    """With `number` in its heading, if it has one."""
    return _with_number(found, number) if (found := pattern.match(text)) else text


def renumbered_name(name: str, number: int) -> str:
    return renumbered(name, number, _IN_NAME)


def commit_files(book: Book, job: Job) -> Iterator[Path]:
    """Live, rejected and earlier versions alike, since undoing a commit brings one of those back."""
    found = sorted(book.paths.commits.rglob("*.json"))
    for done, path in enumerate(found):
        job.status(t("revise.preparing"), done, len(found))
        yield path


def rewrite_snapshot(store: CommitStore, commit: dict[str, Any], change: Callable[[str], str]) -> str | None:
    """Apply `change` to a commit's text, so that the chapter does not go stale. Returns the old text."""
    meta = commit.get("meta")
    if not isinstance(meta, dict):
        return None
    sha = meta.get("text_sha256")
    if not sha or not str(sha).isalnum():
        return None
    try:
        old = store.snapshot(sha)
    except UserError:
        return None  # Doctor reports a lost snapshot.
    meta["text_sha256"] = store.keep_text(change(old))
    return old


class RecordRenumbering:
    def __init__(
        self, store: CommitStore, edits: Transaction, shift: NumberShift, added: Mapping[int, str]
    ) -> None:
        """`added` has the ids of chapters that had no place before, by their new numbers."""
        self.store, self.book, self.edits, self.shift = store, edits.book, edits, shift
        self.old = self.book.identities
        moved = ((shift.place(number), one) for number, one in self.old.ids.items())
        ids = {place: one for place, one in moved if place} | dict(added)
        seen = self.book.register.chapters
        returning = {n: seen[one].label for n, one in added.items() if one in seen and seen[one].label}
        self.new: Identities = self.old.preview(ids, self._labels() | returning)

    def _labels(self) -> dict[int, str]:
        """楔子 goes with its chapter. A label that restarts the count stays at the start of its run."""
        shift, labels = self.shift, {}
        for number, label in sorted(self.old.labels.items()):
            if HEADING.fullmatch(label):
                labels[shift.span(number, number)[0]] = label
            elif place := shift.place(number):
                labels[place] = label
        return labels

    def heading(self, number: int, text: str, pattern: re.Pattern[str] = HEADING) -> str:
        """Renumber the text's first line, but only if it gave the chapter's own number."""
        found, place = pattern.match(text), self.shift.place(number)
        if found and place and _number_of(found) == self.old.ordinal(number):
            return _with_number(found, self.new.ordinal(place))
        return _with_number(found, place) if found and place and _number_of(found) == number else text

    def committed_text(self, number: int, text: str) -> str:
        """The new form of the text that a commit was made from."""
        return self.heading(number, text)

    def rename(self, path: Path, place: int | None, folder: Path | None = None) -> None:
        staged = self.edits.place(path)
        if staged and (found := _IN_NAME.match(staged.name)):
            self.edits.move(path, (folder or staged.parent) / _with_number(found, place) if place else None)

    def retire(self, number: int) -> Commit | None:
        """Move the chapter's commits to history. Returns the accepted one, if any."""
        store, live = self.store, self.store.get(number)
        for commit, path in (
            (store.attempt(number), store.attempt_path(number)),
            (live, self.book.paths.commit(number)),
        ):
            if commit:
                self.edits.write_json(store.superseding(commit)[0], self.edits.json(path))
                self.edits.move(path, None)
        self.edits.move(self.book.paths.events(number), None)
        return live if live and live.accepted else None

    def _numbered_files(self) -> Iterator[tuple[Path, int]]:
        """Reports, contracts and events, which the engine writes again when it needs them."""
        record = self.book.paths.record
        for folder in (self.book.paths.reports, record / "chapters", record / "reviews", record / "events"):
            for path in sorted(folder.glob("*")):
                if (found := _IN_NAME.match(path.name)) and path.is_file():
                    yield path, _number_of(found)

    def renumber_record(self, job: Job) -> None:
        book, edits, shift = self.book, self.edits, self.shift
        paths, attempts = book.paths, {self.store.attempt_path(n): n for n in self.old.ids}
        live = {paths.commit(number): number for number in self.store.stamps()}
        for path in commit_files(book, job):
            data = shift.in_record(edits.json(path))
            number = live.get(path) or attempts.get(path, 0)
            if number >= shift.first and (place := shift.place(number)):
                rewrite_snapshot(self.store, data, partial(self.committed_text, number))
                if path in live and edits.place(path):
                    edits.move(path, paths.commit(place))
            edits.write_json(path, data)
        for path, number in self._numbered_files():
            edits.derive(path)
            if path.suffix == ".json":
                edits.write_json(path, shift.in_record(edits.json(path)))
            elif number >= shift.first and path.parent == paths.reports:
                edits.write_text(path, self.heading(number, edits.text(path), _REPORT_TITLE))
            if number >= shift.first:
                self.rename(path, shift.place(number))
        edits.derive(anti_patterns.path(book))
        for path in (paths.rulings, paths.assets, anti_patterns.path(book)):
            edits.write_json(path, shift.in_record(edits.json(path)))
        edits.write_json(paths.chapter_ids, identity.document(self.new.ids, self.new.labels))
