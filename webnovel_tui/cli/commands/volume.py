"""`volume [list]`, `volume start N`, `volume rename V` and `volume merge V`."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.book import volumes
from webnovel_tui.book.book import Book
from webnovel_tui.cli.commands.undo import change_result
from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.volumes import changes


def arguments(parser: ArgumentParser) -> None:
    actions = ("list", "start", "rename", "merge")
    parser.add_argument(
        "action", nargs="?", default="list", choices=actions, metavar="ACTION", help=t("volumes.arg_action")
    )
    parser.add_argument("number", nargs="?", type=chapter_number, metavar="N", help=t("volumes.arg_number"))
    parser.add_argument("--title", help=t("volumes.arg_title"))


def run(args: Namespace, job: Job) -> Result:
    root = find_book(args.book)
    if args.action == "list":
        return _listing(Book(root))
    if not args.number:
        raise UsageError("revise.needs", action=args.action, what="N")
    if args.action == "rename" and args.title is None:
        raise UsageError("revise.needs", action="rename", what="--title")
    if args.action == "merge" and args.title is not None:
        raise UsageError("revise.needs", action="--title", what="start / rename")
    with Project.writing(root, job) as project:
        if args.action == "start":
            outcome = changes.start(project, args.number, args.title or "", job)
        elif args.action == "rename":
            outcome = changes.rename(project, args.number, args.title, job)
        else:
            outcome = changes.merge(project, args.number, job)
        return change_result(outcome, **_listing(project.book).data)


def _listing(book: Book) -> Result:
    own = volumes.own_volumes(book)
    data = [volume.model_dump(include={"number", "title", "first", "last"}) for volume in own]
    lines = [
        f"{volumes.volume_name(v.number, v.title)}  {volumes.run_name(book, v.first, v.last)}" for v in own
    ]
    return Result({"volumes": data}, "\n".join(lines) or t("volumes.none"))
