"""Making a book from a manuscript. The book appears whole or not at all."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median

from webnovel_tui.book.book import Book
from webnovel_tui.errors import NeedsAuthor, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.knowledge.library import library
from webnovel_tui.manuscript import reading
from webnovel_tui.manuscript.file_plan import FilePlan, arrange
from webnovel_tui.manuscript.split import Split
from webnovel_tui.reasoning.route import route
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import is_book
from webnovel_tui.storage.staging import occupied, staged
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.ledger.commit_actions import commit_imported
from webnovel_tui.workflows.project import Project

_LENGTH_SAMPLE = 20
# Outside these, the manuscript is notes or was not divided, and the default is the better guess.
_LIKELY_LENGTHS = range(1000, 8001)


@dataclass(frozen=True)
class Details:
    title: str
    author: str = ""
    genre: str = ""
    protagonist: str = ""
    published_through: int = 0


def prepare(path: Path, encoding: str | None, job: Job) -> Split:
    job.status(t("import.reading", name=path.name))
    found = reading.read(path, encoding, job)
    job.status(t("import.splitting"))
    return Split(found, job)


def check_target(folder: Path) -> None:
    with files.reading(folder):
        if is_book(folder):
            raise UserError("import.already_a_book", path=folder)
        if occupied(folder):
            raise UserError("import.occupied", path=folder)


def place_of(split: Split, number: int) -> int:
    """Where the chapter that readers call 第`number`章 stands. If numbers restart, `number` is the place."""
    chapters = split.chapters()
    numbered = ((place, part.heading) for place, part in enumerate(chapters, 1))
    places = [place for place, h in numbered if h.number and h.number <= number <= h.number + h.more]
    if number and places and places[-1] - places[0] < len(places):
        return places[-1]
    if number > len(chapters):
        raise UsageError("import.published_beyond", number=number, count=len(chapters))
    return number


def make_book(split: Split, folder: Path, details: Details, job: Job) -> FilePlan:
    check_target(folder)
    plan = arrange(split)
    if not plan.chapters:
        raise NeedsAuthor("import.no_headings", name=split.source.name)
    with staged(folder) as root:
        book = Book.create(root, _settings(details, plan, job))
        book.identities.assign(range(1, len(plan.chapters) + 1), plan.labels)
        everything = plan.chapters | plan.others
        for done, (path, written) in enumerate(everything.items()):
            job.status(t("import.writing"), done, len(everything))
            files.write_text(book.root / path, written, durable=False)  # The manuscript still holds it.
        with Project.writing(root, job, sync=False) as project:
            commit_imported(project, job)
        job.check()
    return plan


def _settings(details: Details, plan: FilePlan, job: Job) -> dict[str, object]:
    info = {"title": details.title, "author": details.author, "protagonist": details.protagonist}
    info["chapter_style"] = plan.chapter_style
    info = {key: value for key, value in info.items() if value}
    if details.genre:
        found = route(library(), details.genre)
        for notice in found.notices():
            job.warn(notice)
        info |= {"genre": found.canonical, "genre_label": details.genre}
    settings: dict[str, object] = {"published_through": details.published_through, "project": info}
    # The next chapter should be as long as the latest ones, to the nearest hundred.
    usual = round(median(map(count, list(plan.chapters.values())[-_LENGTH_SAMPLE:])), -2)
    if usual in _LIKELY_LENGTHS:
        settings["targets"] = {"chapter_characters": int(usual)}
    return settings | ({"volumes": plan.volumes} if plan.volumes else {})
