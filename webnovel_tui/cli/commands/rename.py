"""`rename OLD NEW`: each occurrence is listed, and then all change at once."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.commands.undo import change_result
from webnovel_tui.cli.output import Result, confirm, say, table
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
        plan, relative = rename.plan(project, args.old, args.new, job), project.book.paths.relative
        chosen = plan.default_selection(args.published, args.doubtful)
        listed = [
            {
                "path": relative(one.path),
                "chapter": one.chapter or None,
                "line": one.line,
                "text": f"{one.before}{plan.old}{one.after}",
                "published": one.published,
                "within": one.within,
                "renamed": one in chosen,
            }
            for one in plan.occurrences
        ]
        rows = (
            (plan.mark(one, chosen), f"{one.path.stem}:{one.line}", f"{one.before}[{plan.old}]{one.after}")
            for one in plan.occurrences
        )
        preview = f"{table(rows)}\n{plan.tally(chosen)}".strip()
        if args.preview:
            return Result({"occurrences": listed}, preview)
        say(preview)
        if not confirm(t("revise.rename_ask"), args.yes):
            raise NeedsAuthor("revise.declined")
        return change_result(rename.rename(project, plan, chosen, job), occurrences=listed)
