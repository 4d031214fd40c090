"""Renumbering the record to match chapter files that the author renamed. Those files are not changed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from webnovel_tui.book.book import Book
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.journal import Manifest
from webnovel_tui.workflows.reconcile.renamed_files import Survey
from webnovel_tui.workflows.revise.numbering import NumberShift
from webnovel_tui.workflows.revise.renumber_record import HEADING, RecordRenumbering


@dataclass(frozen=True)
class _Reordering(NumberShift):
    """Any chapters to any places. None is for a chapter whose place another has taken."""

    places: Mapping[int, int | None] = field(default_factory=dict)

    @property
    def first(self) -> int:
        return min(self.places)

    def place(self, number: int) -> int | None:
        return self.places.get(number, number)

    def follow(self, number: int) -> int:
        return self.place(number) or number

    def span(self, first: int, last: int) -> tuple[int, int]:
        return first, last


def _without_number(text: str) -> str:
    return re.sub(HEADING, "", text, count=1)


class _HandRenumbering(RecordRenumbering):
    found: Survey

    def committed_text(self, number: int, text: str) -> str:
        """A chapter whose only change is the number in its heading is not stale."""
        file = self.found.files.get(self.old.ids.get(number, ""))
        if not file or file.number == number or not self.book.lengths.of(file.location).sha256:
            return text
        now = files.read_text(file.path)
        return now if _without_number(now) == _without_number(text) else text


def follow(book: Book, found: Survey, job: Job) -> None:
    old, store = book.identities, CommitStore(book)
    places: dict[int, int | None] = dict.fromkeys(found.moves.values())
    places |= {old.numbers[key]: number for key, number in found.moves.items() if key in old.numbers}
    returning = {number: key for key, number in found.moves.items() if key not in old.numbers}
    edits = Transaction(book)
    work = _HandRenumbering(store, edits, _Reordering(places=places), returning)
    work.found = found
    for number in (number for number, place in places.items() if place is None):
        note_deletion(book, number, "hand", had_facts=bool(work.retire(number)))
    work.renumber_record(job)
    _keep_published(book, edits, places, job)
    edits.commit(Manifest(key="revise.did_follow", undoable=False), job)


def note_deletion(book: Book, number: int, by: str, *, had_facts: bool) -> None:
    """Mark the chapter as deleted before it loses its number. Reconciling clears the mark if it keeps it."""
    key = book.identities.id_of(number)
    if seen := book.register.chapters.get(key):
        label = book.identities.labels.get(number, "")
        label = "" if HEADING.fullmatch(label) else label
        book.register.change({key: seen._replace(deleted=by, had_facts=had_facts, label=label)})


def _keep_published(book: Book, edits: Transaction, places: Mapping[int, int | None], job: Job) -> None:
    """What readers have seen stays locked under its new number, unless that would lock what they have not."""
    import tomlkit

    through = book.config.published_through
    moved = {number: place for number, place in places.items() if number in book.identities.ids}
    now = max((moved.get(number, number) or 0 for number in range(1, through + 1)), default=0)
    unpublished = (places.get(number, number) for number in book.identities.ids if number > through)
    if any(place and place < now for place in unpublished):
        job.warn(t("mend.published_moved", chapter=book.label(now)))
    elif now != through:
        document = tomlkit.parse(edits.text(book.paths.config))
        document["published_through"] = now
        edits.write_text(book.paths.config, tomlkit.dumps(document))
