"""`adopt`: take over a webnovel-writer book."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, confirm
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.adopt.plan import prepare
from webnovel_tui.workflows.adopt.run import carry_out


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=t("cli.book"))
    parser.add_argument("--published", type=number, default=0, metavar="N", help=t("adopt.arg_published"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    book = Book(find_book(args.folder or args.book))
    if not book.foreign:
        return Result({"status": "unchanged", "title": book.title}, t("adopt.already", title=book.title))
    plan = prepare(book.root, job)
    if not confirm(plan.question(), args.yes):
        raise NeedsAuthor("adopt.declined")
    message, account = carry_out(plan, job, args.published), plan.account
    left = {"unextracted": len(account.unextracted), "queued": account.queued, "unread": account.unread}
    data = {"status": "adopted", "title": book.title, **account.counts, **left, "warnings": plan.left_out()}
    return Result(data, message)
