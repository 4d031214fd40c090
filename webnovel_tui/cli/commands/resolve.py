"""`resolve N MENTION`: settle a pending name, then accept or reject the chapter's commit again."""

import argparse

from webnovel_tui.cli.commands.commit import verdict
from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", type=chapter_number, metavar="N", help=t("query.arg_chapter"))
    parser.add_argument("mention", metavar="MENTION", help=t("query.arg_mention"))
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--to", default="", metavar="ENTITY", help=t("query.arg_to"))
    choice.add_argument("--new", default="", metavar="NAME", help=t("query.arg_new"))
    choice.add_argument("--ignore", action="store_true", help=t("query.arg_ignore"))
    parser.add_argument("--type", default="", help=t("query.arg_type"))
    parser.add_argument("--alias", action="store_true", help=t("query.arg_alias"))


def run(args: argparse.Namespace, job: Job) -> Result:
    if not (args.ignore or args.to.strip() or args.new.strip()):
        raise UsageError("ledger.empty_name")
    with Project.writing(find_book(args.book), job) as project:
        commit = commit_actions.resolve(
            project,
            args.number,
            args.mention,
            job,
            to=args.to,
            new=args.new,
            kind=args.type,
            alias=args.alias,
        )
        return verdict(project, commit)
