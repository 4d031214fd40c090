"""Carries a change of words through the prose, outlines, story bible and record, in one transaction."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from webnovel_tui.book import chapters
from webnovel_tui.book.book import Book
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.text import diff
from webnovel_tui.workflows.pipeline import morning_queue, review_results
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change
from webnovel_tui.workflows.revise.change_plan import (
    ChangePlan,
    Occurrence,
    around,
)
from webnovel_tui.workflows.revise.impact import dismissals_path
from webnovel_tui.workflows.revise.renumber_record import commit_files, rewrite_snapshot

_QUOTE_KEYS = {"quote", "context", "evidence"}
# Keys whose values are our own terms, which a name may happen to equal.
_FIXED_KEYS = {"meta", "event_type", "source", "action", "kind", "type", "entity_type", "new_type", "tier"}
_FIXED_KEYS |= {"by", "op", "step", "fate", "question"}
_FIXED_KEYS |= {"projection_status", "provenance", "contract_refs", "severity", "category", "chapter_id"}


def _number_in_name(name: str) -> int:
    parsed = chapters.parse_name(name)
    return parsed[0] if parsed else 0


class TextChange:
    """Stages the edits of one rename or replacement in a transaction."""

    # Why history keeps the old texts.
    REASON = "rename"
    FIXED_KEYS = _FIXED_KEYS

    def __init__(
        self, project: Project, edits: Transaction, plan: ChangePlan, chosen: Collection[Occurrence]
    ) -> None:
        self.project, self.book, self.edits, self.plan = project, project.book, edits, plan
        self.finder, self.old, self.new = plan.finder, plan.old, plan.new
        self.starts: dict[Path, set[int]] = {path: set() for path in plan.hashes}
        # The author's choices by their surroundings, so that they also hold in earlier versions of the text.
        self.choices: dict[tuple[int, str, str], bool] = {}
        for one in plan.occurrences:
            self.choices[one.chapter, one.before, one.after] = one in chosen
            if one in chosen:
                self.starts[one.path].add(one.start)
        # The longer words inside which the author chose to change it every time. "" is the name on its own.
        refused = {one.within for one in plan.occurrences if one not in chosen}
        self.accepted = ({one.within for one in chosen} - refused) | {""}
        self.chosen_chapters = sorted({(one.chapter, one.published) for one in chosen if one.chapter})
        self.changed_chapters = {one.chapter for one in chosen}
        # By chapter, its text before the change, with the places that change.
        self.prose: dict[int, tuple[str, set[int]]] = {}
        self.hashes: dict[str, str] = {}
        # Chapters whose commits and reviews stay as they are, so that they show as changed.
        self.left_stale: set[int] = set()

    def replaced(self, text: str, starts: Collection[int]) -> str:
        return diff.replace(text, self.finder.replacements(starts, self.new))

    def in_text(self, text: str) -> str:
        """Make the change in a text that is not a chapter."""
        if self.old not in text:
            return text
        return self.replaced(text, [s.start for s in self.finder.spots(text) if s.within in self.accepted])

    def _old_text(self, number: int) -> str:
        return self.prose[number][0] if number in self.prose else ""

    def _starts(self, number: int, text: str) -> set[int]:
        """The offsets to change in any version of a chapter."""
        if number in self.prose and self.prose[number][0] == text:
            return self.prose[number][1]
        if self.book.published(number) and number not in self.changed_chapters:
            return set()
        return {
            start
            for start, within in self.finder.spots(text)
            if self.choices.get((number, *around(text, start, self.old)), within in self.accepted)
        }

    def in_chapter(self, number: int, text: str) -> str:
        """Make the change in any version of a chapter."""
        return self.replaced(text, self._starts(number, text)) if self.old in text else text

    def _in_quote(self, quote: str, number: int, text: str) -> str:
        """Make the change in a quotation exactly as in the passage of `text` that it cites."""
        if (at := text.find(quote)) < 0:
            return self.in_chapter(number, quote)
        end, size = at + len(quote), len(self.old)
        starts = [start for start in self._starts(number, text) if at - size < start < end]
        # The quotation grows to take in old words that cross one of its ends.
        at, end = min([at, *starts]), max([end, *(start + size for start in starts)])
        return self.replaced(text[at:end], [start - at for start in starts])

    def data(self, data: Any, number: int = 0, text: str = "", key: str = "") -> Any:
        """Make the change throughout JSON data, and replace the hashes of texts that changed."""
        if isinstance(data, dict):
            # Facts about an unsettled mention are filed under it, as are those whose id is the name.
            rekey = self.in_text if key in ("names", "decisions") else str
            return {
                rekey(k): v if k in self.FIXED_KEYS else self.data(v, number, text, k)
                for k, v in data.items()
            }
        if isinstance(data, list):
            return [self.data(item, number, text, key) for item in data]
        if not isinstance(data, str):
            return data
        if key in _QUOTE_KEYS and number and data and (self.old in data or self.old in text):
            return self._in_quote(data, number, text)
        return self.in_text(data) if self.old in data else self.hashes.get(data, data)

    def texts(self) -> None:
        book, edits = self.book, self.edits
        for number, published in self.chosen_chapters:
            if not published and book.published(number):
                raise NeedsAuthor("revise.published", chapter=book.label(number))
        for path, starts in self.starts.items():
            if files.digest(text := edits.text(path)) != self.plan.hashes[path]:
                raise NeedsAuthor("revise.changed_meanwhile", path=book.paths.relative(path))
            if number := book.number_of(path):
                self.prose[number] = text, starts
            if starts:
                book.keep_text(path, text, self.REASON)
                new = self.replaced(text, starts)
                edits.write_text(path, new)
                self.hashes[files.digest(text)] = files.digest(new)

    def move_file(self, path: Path, stem: str) -> None:
        """Give a file the `stem` that holds the new words, unless that would renumber a chapter."""
        if stem == path.stem:
            return
        if self.new:
            stem = stem.replace(self.new, chapters.safe_name(self.new) or "_")
        if _number_in_name(stem + path.suffix) == _number_in_name(path.name):
            self.edits.move(path, path.with_name(stem + path.suffix))

    def json_files(self, paths: list[Path]) -> None:
        for path in paths:
            text = self.edits.text(path)
            if self.old in text or "\\u" in text:  # Another tool may have written the words as escapes.
                self.edits.write_json(path, self.data(self.edits.json(path)))

    def commits(self, job: Job) -> None:
        book, edits, numbers = self.book, self.edits, self.book.identities.numbers
        live = {book.paths.commit(number): number for number in self.project.commits.stamps()}
        for path in commit_files(book, job):
            number = live.get(path) or numbers.get(path.parent.name) or numbers.get(path.stem, -1)
            if number in self.left_stale:
                continue
            data = edits.json(path)
            text = rewrite_snapshot(self.project.commits, data, partial(self.in_chapter, number))
            data = self.data(data, number, self._old_text(number) if text is None else text)
            edits.write_json(path, data)
            events = book.paths.events(number)
            if path in live and events.exists() and "extraction_result" in data:
                edits.derive(events)
                edits.write_json(events, data["extraction_result"].get("accepted_events", []))

    def rulings(self, added: Sequence[Ruling] = ()) -> None:
        path, numbers = self.book.paths.rulings, self.book.identities.numbers
        data = self.edits.json(path) or {}
        listed = []
        for ruling in data.get("rulings", []):
            number = numbers.get(ruling.get("chapter_id"), -1)
            listed.append(self.data(ruling, number, self._old_text(number)) | {"id": ruling["id"]})
        listed += [ruling.document() for ruling in added]
        if listed:
            self.edits.write_json(path, data | {"rulings": listed})

    def other_files(self) -> None:
        book, edits, paths = self.book, self.edits, self.book.paths
        edits.derive(dismissals_path(book))
        self.json_files([paths.world, dismissals_path(book)])
        for number in self.changed_chapters - self.left_stale - {0}:
            steps, review_path = book.work_dir(number) / "steps.json", review_results.path(book, number)
            edits.derive(steps, review_path)
            edits.write_json(steps, self._steps(edits.json(steps), number))
            with suppress(UserError):  # A damaged second review is made again by the next run.
                edits.write_json(
                    review_path, self.data(edits.json(review_path), number, self.prose[number][0])
                )
        for path in (morning_queue.path(book), paths.recaps):
            edits.write_json(path, self.data(edits.json(path)))
        self._protagonist(book)

    def _steps(self, data: Any, number: int) -> Any:
        """Make the change in steps.json, so that its review still applies and is not paid for again."""
        changed = self.data(data, number, self.prose[number][0])
        book_change.update_reviewed_texts(data, changed, partial(self.in_chapter, number))
        return changed

    def _protagonist(self, book: Book) -> None:
        import tomlkit

        document: Any = tomlkit.parse(self.edits.text(book.paths.config))
        for key in ("protagonist", "protagonist_id"):
            if (name := getattr(book.config.project, key)) != self.in_text(name):
                document["project"][key] = self.in_text(name)
        self.edits.write_text(book.paths.config, tomlkit.dumps(document))
