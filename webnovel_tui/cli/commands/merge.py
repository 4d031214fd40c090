"""`merge A B`: merge two entities, or every probable duplicate."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.ledger import author_queue, ruling_actions
from webnovel_tui.workflows.ledger.entity_lookup import identify
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="NAME", help=t("query.arg_merge_names"))
    parser.add_argument("--at", type=number, default=0, metavar="N", help=t("query.arg_merge_at"))
    parser.add_argument("--duplicates", action="store_true", help=t("query.arg_duplicates"))


def run(args: Namespace, job: Job) -> Result:
    if len(args.names) != (0 if args.duplicates else 2):
        raise UsageError("cli.wrong_usage", cause=t("query.merge_usage"), program="webnovel-tui merge")
    with Project.writing(find_book(args.book), job) as project:
        if args.duplicates:
            duplicates = author_queue.duplicates(project)
            groups = [group.entities for group in duplicates]
            if duplicates:
                ruling_actions.merge_duplicates(project, duplicates, job)
        else:
            gone, kept = (identify(project, name) for name in args.names)
            ruling_actions.merge(project, gone.id, kept.id, args.at)
            groups = [(kept, gone)]
    merged = [{"into": kept.id, "name": kept.name, "ids": [one.id for one in rest]} for kept, *rest in groups]
    lines = [t("query.merged", name=group[0].name, count=len(group)) for group in groups]
    return Result({"merged": merged}, "\n".join(lines) or t("query.no_duplicates"))
