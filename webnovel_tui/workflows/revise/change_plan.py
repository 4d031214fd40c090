"""Every place in a book that a rename or a replacement would change, for the author to look through."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.links import texts_in
from webnovel_tui.workflows.revise.occurrences import OccurrenceFinder

_CONTEXT = 14


class Occurrence(NamedTuple):
    path: Path
    # 0 in an outline or a setting.
    chapter: int
    start: int
    line: int
    before: str
    after: str
    published: bool
    # The longer name or word that it may be part of.
    within: str


@dataclass
class ChangePlan:
    old: str
    new: str
    finder: OccurrenceFinder
    occurrences: list[Occurrence] = field(default_factory=list)
    hashes: dict[Path, str] = field(default_factory=dict)

    def default_selection(self, published: bool = False, doubtful: bool = False) -> set[Occurrence]:
        """The occurrences that are selected by default."""
        return {
            one
            for one in self.occurrences
            if (doubtful or not one.within) and (published or not one.published)
        }

    def mark(self, one: Occurrence, chosen: Collection[Occurrence]) -> str:
        if one in chosen:
            return "✓"
        if one.within:
            return "?"
        return "↑" if one.published else "·"

    def tally(self, chosen: Collection[Occurrence]) -> str:
        found = self.occurrences
        published, doubtful = sum(one.published for one in found), sum(bool(one.within) for one in found)
        said = t(
            "revise.rename_count", total=len(found), count=len(chosen), published=published, doubtful=doubtful
        )
        spared = "、".join(name for name in self.finder.others if name != self.new)
        return f"{said} {t('revise.spared', names=spared)}" if spared else said


def read_texts(book: Book, plan: ChangePlan, job: Job) -> dict[tuple[int, Path], str]:
    """The chapters, outlines and settings that hold the old words, by chapter (or 0) and path."""
    places = {file.path: number for number, file in book.chapters().items()}
    places |= dict.fromkeys([*texts_in(book.paths.outlines), *texts_in(book.paths.settings)], 0)
    texts = {}
    for done, path in enumerate(places):
        job.status(t("revise.looking", name=plan.old), done, len(places))
        if plan.old in (text := files.read_text(path)):
            texts[places[path], path], plan.hashes[path] = text, files.digest(text)
    return texts


def list_occurrences(book: Book, plan: ChangePlan, texts: dict[tuple[int, Path], str], job: Job) -> None:
    for (number, path), text in texts.items():
        job.check()
        line, seen = 1, 0
        published = bool(number) and book.published(number)
        for start, within in plan.finder.spots(text):
            line, seen = line + text.count("\n", seen, start), start
            before, after = around(text, start, plan.old)
            plan.occurrences.append(
                Occurrence(
                    path=path,
                    chapter=number,
                    start=start,
                    line=line,
                    before=before,
                    after=after,
                    published=published,
                    within=within,
                )
            )


def around(text: str, start: int, name: str) -> tuple[str, str]:
    before, after = text[max(0, start - _CONTEXT) : start], text[start + len(name) :][:_CONTEXT]
    return before.rpartition("\n")[2].lstrip(), after.partition("\n")[0]
