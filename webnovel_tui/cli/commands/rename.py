"""`rename OLD NEW`: each occurrence is listed, and then all change at once."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli import change_preview
from webnovel_tui.cli.commands.undo import change_result
from webnovel_tui.cli.output import Result, confirm, say
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import rename


def arguments(parser: ArgumentParser) -> None:
    for name in ("old", "new"):
        parser.add_argument(name, metavar=name.upper(), help=t(f"revise.arg_{name}"))
    for flag in ("published", "doubtful", "preview"):
        parser.add_argument(f"--{flag}", action="store_true", help=t(f"revise.arg_{flag}"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    open_project = Project.reading if args.preview else Project.writing
    with open_project(find_book(args.book), job) as project:
        plan = rename.plan(project, args.old, args.new, job)
        chosen = plan.default_selection(args.published, args.doubtful)
        listed = change_preview.as_json(project.book, plan, chosen, "renamed")
        preview = change_preview.as_text(plan, chosen)
        if args.preview:
            return Result({"occurrences": listed}, preview)
        say(preview)
        if not confirm(t("revise.rename_ask"), args.yes):
            raise NeedsAuthor("revise.declined")
        return change_result(rename.rename(project, plan, chosen, job), occurrences=listed)
