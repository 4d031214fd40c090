"""`query WHAT [NAME] [--at N]`: ask the ledger. The look-ups are in `cli/lookups/`."""

import argparse
from collections.abc import Callable

from webnovel_tui.cli.lookups import author_queue, chapters, entities, threads
from webnovel_tui.cli.lookups.base import Lookup, LookupAnswer
from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, table
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project

LOOKUPS: dict[str, Callable[[Lookup], LookupAnswer]] = {
    "entity": entities.entity,
    "relationships": entities.relationships,
    "loops": threads.loops,
    "promises": threads.promises,
    "pending": author_queue.pending,
    "entities": entities.entities,
    "appearances": entities.appearances,
    "rules": threads.rules,
    "timeline": chapters.timeline,
    "signals": chapters.signals,
    "debts": chapters.debts,
    "accounts": entities.accounts,
    "secrets": entities.secrets,
}


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", choices=list(LOOKUPS), help=t("query.arg_what"))
    parser.add_argument("name", nargs="?", default="", metavar="NAME", help=t("query.arg_name"))
    parser.add_argument("--at", type=number, metavar="N", help=t("query.arg_at"))


def run(args: argparse.Namespace, job: Job) -> Result:
    if args.what == "entity" and not args.name.strip():
        raise UsageError(
            "cli.wrong_usage", cause=t("query.needs_name", what=args.what), program="webnovel-tui query"
        )
    with Project.reading(find_book(args.book), job) as project:
        lookup = Lookup(project, args.name.strip(), args.at)
        data, rows = LOOKUPS[args.what](lookup)
        unknown = lookup.wanted and not lookup.matches()
    empty = t("query.no_match", name=args.name) if unknown else t("query.nothing")
    return Result(data | {"at": args.at}, table(rows) or empty)
