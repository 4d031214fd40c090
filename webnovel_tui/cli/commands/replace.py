"""`replace OLD NEW`: plain text, across the book."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli import change_preview
from webnovel_tui.cli.commands.undo import change_result
from webnovel_tui.cli.output import Result, confirm, say
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import replace


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help=t("revise.arg_find"))
    parser.add_argument("new", metavar="NEW", help=t("revise.arg_replacement"))
    for flag in ("published", "doubtful", "preview"):
        parser.add_argument(f"--{flag}", action="store_true", help=t(f"revise.arg_{flag}"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    open_project = Project.reading if args.preview else Project.writing
    with open_project(find_book(args.book), job) as project:
        plan = replace.plan(project, args.old, args.new, job)
        if not plan.occurrences:
            return Result({"changed": 0, "occurrences": []}, t("revise.not_found", words=plan.old))
        chosen = plan.default_selection(args.published, args.doubtful)
        listed = change_preview.as_json(project.book, plan, chosen, "replaced")
        preview = change_preview.as_text(plan, chosen)
        if args.preview:
            return Result({"changed": len(chosen), "occurrences": listed}, preview)
        say(preview)
        if chosen and not confirm(t("revise.replace_ask"), args.yes):
            raise NeedsAuthor("revise.declined")
        outcome = replace.replace(project, plan, chosen, job)
        return change_result(outcome, changed=len(chosen), occurrences=listed)
