"""`suggest KIND`: new names in the book's genre."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.naming.suggest import KINDS, STYLES, Namer, style_of
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", choices=KINDS, nargs="?", default="person", help=t("naming.arg_kind"))
    parser.add_argument("--style", choices=STYLES, help=t("naming.arg_style"))
    parser.add_argument("--count", type=number, default=10, metavar="N", help=t("naming.arg_count"))
    parser.add_argument("--seed", type=number, metavar="N", help=t("naming.arg_seed"))


def run(args: Namespace, job: Job) -> Result:
    with Project.reading(find_book(args.book), job) as project:
        style = args.style or style_of(project.book)
        namer = Namer(project, max(project.book.chapters(), default=1))
        names = namer.suggest(args.kind, style, args.count, args.seed)
    return Result({"kind": args.kind, "style": style, "names": names}, "\n".join(names) or t("naming.none"))
