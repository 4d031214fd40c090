"""`export OUT`: the book, or a range of it, as one file."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.manuscript.exporter import export
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT", help=t("export.arg_out"))
    parser.add_argument("--from", dest="first", type=number, metavar="A", help=t("export.arg_from"))
    parser.add_argument("--to", dest="last", type=number, metavar="B", help=t("export.arg_to"))


def run(args: Namespace, job: Job) -> Result:
    with Project.reading_chapters(find_book(args.book), job) as project:
        project.require_settled()
        done = asdict(export(project.book, args.out, args.first, args.last, job))
        notices = list(project.findings.notices(project.book))
    return Result(done | {"notices": notices}, t("export.done", **done))
