"""Migrating a format 1 book, whose outlines used chapter numbers, to the labels that readers see."""

import re
from dataclasses import dataclass

from webnovel_tui.book import chapters, config
from webnovel_tui.book.book import Book
from webnovel_tui.book.identity import Identities
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import links
from webnovel_tui.storage.journal import Manifest
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.workflows.revise.numbering import NumberShift
from webnovel_tui.workflows.revise.renumber_record import renumbered_name

_ONE_CHAPTER = re.compile(
    rf"(?<![-–—~～－至到、])第\s*({NUMBER})\s*[章回](?!\s*[-–—~～－至到、]\s*第?\s*(?:{NUMBER}))"
)
# Nobody plans this far past the last chapter written.
_FAR_AHEAD = 300


@dataclass(frozen=True, kw_only=True)
class _NumbersToLabels(NumberShift):
    identities: Identities

    def follow(self, number: int) -> int:
        return self.identities.ordinal(number)

    def span(self, first: int, last: int) -> tuple[int, int]:
        shown = self.identities.shown(range(first, last + 1))
        return shown.start, shown.stop - 1

    def in_outline(self, text: str) -> str:
        def named(found: re.Match[str]) -> str:
            place = parse_number(found[1]) or 0
            return self.identities.labels[place] if self.identities.is_extra(place) else found[0]

        return super().in_outline(_ONE_CHAPTER.sub(named, text))


def _already_uses_labels(book: Book) -> bool:
    """Outlines written by hand may use labels already. Each title that matches a chapter's is a vote."""
    written, votes = book.chapters(), 0
    last = max(written, default=0)
    for number, outline in book.outlines().items():
        theirs = book.identities.place(number)
        for place, vote in ((number, -1), (theirs, 1)):
            if place in written and outline.title and outline.title == book.chapter_title(place):
                votes += vote
        if theirs <= last + _FAR_AHEAD < number:
            votes += 1
    return votes > 0


def migrate(book: Book, job: Job) -> None:
    import tomlkit

    edits, shift, changed = Transaction(book), _NumbersToLabels(identities=book.identities), False
    pages = [] if _already_uses_labels(book) else links.texts_in(book.paths.outlines)
    for path in pages:
        if (new := shift.in_outline(old := edits.text(path))) != old:
            book.keep_text(path, old, "numbering")
            edits.write_text(path, new)
            changed = True
        if path.parent == book.paths.outlines and (named := chapters.parse_name(path.name)):
            if book.identities.is_extra(named[0]):
                name = chapters.safe_stem(book.identities.labels[named[0]]) + path.suffix
            else:
                name = renumbered_name(path.name, shift.follow(named[0]))
            edits.move(path, path.with_name(name))
    settings = tomlkit.parse(edits.text(book.paths.config))
    settings["format"] = config.FORMAT
    edits.write_text(book.paths.config, tomlkit.dumps(settings))
    edits.commit(Manifest(key="revise.did_number_outlines", undoable=False), job)
    if changed:
        job.warn(t("mend.outlines_renumbered"))
