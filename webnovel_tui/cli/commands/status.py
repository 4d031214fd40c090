"""`status`: each chapter's length and state, and the book's totals."""

import argparse

from webnovel_tui.cli.output import Result, table
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project


def arguments(parser: argparse.ArgumentParser) -> None:
    """No arguments beyond --book and --json."""


def run(args: argparse.Namespace, job: Job) -> Result:
    with Project.reading(find_book(args.book), job, hold=True) as project:
        book, chapters, read_only = project.book, project.chapters(), project.read_only
    for number, paths in book.duplicates(rescan=False).items():
        job.warn(
            t("query.two_files", chapter=book.label(number), paths=", ".join(map(book.paths.relative, paths)))
        )
    totals = {
        "title": book.title,
        "written": sum(chapter.characters > 0 for chapter in chapters),
        "characters": sum(chapter.characters for chapter in chapters),
        "committed": sum(chapter.state == "committed" for chapter in chapters),
    }
    published = book.config.published_through
    if args.json:
        rest: dict[str, object] = {
            "genre": book.config.project.genre,
            "published_through": published,
            "read_only": read_only,
            "questions": project.findings.questions(book),
            "notices": list(project.findings.notices(book)),
        }
        return Result(totals | rest | {"chapters": [chapter._asdict() for chapter in chapters]})
    rows = [
        (
            c.label,
            c.title,
            t("query.characters", count=c.characters),
            term(c.state),
            t("query.published") if c.published else "",
        )
        for c in chapters
    ]
    summary = t("query.glance", published=published, **totals)
    return Result(text="\n".join(filter(None, (table(rows), summary, read_only))))
