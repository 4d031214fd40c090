"""`backup`: back up now, in the book's own repository and to its second copy."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from webnovel_tui.cli.output import Result
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.backup import second_copy
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--to", type=Path, metavar="DIR", help=t("backup.arg_to"))


def run(args: Namespace, job: Job) -> Result:
    with Project.writing(find_book(args.book), job, sync=False) as project:
        if args.to:
            second_copy.choose(project.book, args.to)
        copy = second_copy.back_up_now(project.book, job)
    return Result(
        {"path": copy.last, "away": copy.chosen if copy.away else None}, t("backup.done", path=copy.last)
    )
