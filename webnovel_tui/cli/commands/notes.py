"""`notes`: the `%%…%%` notes of the whole book."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.output import Result, table
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.jottings.notes import in_book
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    """It has none of its own."""


def run(args: Namespace, job: Job) -> Result:
    with Project.reading_chapters(find_book(args.book), job) as project:
        notes = in_book(project.book)
        rows = [(project.book.label(one.chapter), t("notes.line", line=one.line), one.text) for one in notes]
    return Result({"notes": [one._asdict() for one in notes]}, table(rows) if rows else t("notes.none"))
