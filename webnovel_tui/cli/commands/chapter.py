"""`chapter insert|split|merge|move|delete N`."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.commands.undo import change_result
from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result, confirm
from webnovel_tui.errors import NeedsAuthor, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import restructure
from webnovel_tui.workflows.revise.book_change import ChangeOutcome


def arguments(parser: ArgumentParser) -> None:
    actions = ("insert", "split", "merge", "move", "delete")
    parser.add_argument("action", choices=actions, metavar="ACTION", help=t("revise.arg_action"))
    parser.add_argument("number", type=chapter_number, metavar="N", help=t("checks.which_chapter"))
    parser.add_argument("--title", default="", help=t("revise.arg_title"))
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--after", action="store_true", help=t("revise.arg_after"))
    where.add_argument("--line", type=chapter_number, metavar="L", help=t("revise.arg_line"))
    where.add_argument("--at", metavar="TEXT", help=t("revise.arg_at"))
    where.add_argument("--to", type=chapter_number, metavar="M", help=t("revise.arg_to"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    if args.action == "move" and not args.to:
        raise UsageError("revise.needs", action="move", what="--to M")
    if args.action == "split" and not (args.line or args.at):
        raise UsageError("revise.needs", action="split", what="--line L / --at TEXT")
    for flag, given, action in (
        ("--after", args.after, "insert"),
        ("--line", args.line, "split"),
        ("--at", args.at, "split"),
        ("--to", args.to, "move"),
    ):
        if given and args.action != action:
            raise UsageError("revise.needs", action=flag, what=action)
    with Project.writing(find_book(args.book), job) as project:
        return change_result(_change(project, args, job))


def _change(project: Project, args: Namespace, job: Job) -> ChangeOutcome:
    number = args.number
    if args.action == "insert":
        return restructure.insert(project, number, job, args.title, after=args.after)
    if args.action == "merge":
        return restructure.merge(project, number, job)
    if args.action == "move":
        return restructure.move(project, number, args.to, job)
    restructure.require_movable(project, number)
    if args.action == "split":
        return restructure.split(
            project, number, _split_offset(project.book.text(number), args), job, args.title
        )
    if not confirm(restructure.delete_question(project, number, job), args.yes):
        raise NeedsAuthor("revise.declined")
    return restructure.delete(project, number, job)


def _split_offset(text: str, args: Namespace) -> int:
    if args.line:
        return sum(len(line) + 1 for line in text.split("\n")[: args.line - 1])
    if text.count(args.at) != 1:
        raise UserError("revise.cut_not_found", count=text.count(args.at))
    return text.index(args.at)
