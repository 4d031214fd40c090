"""`extract`: a model reads the facts of imported chapters, after an estimate."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, confirm, say
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.catch_up import bulk_extract
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--from", dest="first", type=number, metavar="A", help=t("export.arg_from"))
    parser.add_argument("--to", dest="last", type=number, metavar="B", help=t("export.arg_to"))
    parser.add_argument("--estimate", action="store_true", help=t("catchup.arg_estimate"))
    parser.add_argument("--cap", metavar="AMOUNT", help=t("catchup.arg_cap"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    open_project = Project.reading if args.estimate else Project.writing
    with open_project(find_book(args.book), job) as project:
        numbers = bulk_extract.unextracted(project, args.first, args.last)
        if not numbers:
            return Result({"chapters": [], "read": []}, t("catchup.nothing"))
        total = bulk_extract.estimate(project, numbers, job)
        data = {"chapters": numbers, "estimate": total}
        message = t("catchup.estimate", count=len(numbers), total=total)
        if args.estimate:
            return Result(data, message)
        say(message)
        if not confirm(t("catchup.ask"), args.yes):
            raise NeedsAuthor("catchup.declined")
        outcome = bulk_extract.catch_up(project, numbers, job, args.cap)
    return Result(data | vars(outcome), str(outcome), code=1 if outcome.skipped else 0)
