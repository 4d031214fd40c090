"""`ideas`: list the idea inbox, add to it, and send an idea to a chapter or a name."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.book import ideas
from webnovel_tui.cli.number_arguments import chapter_number, number
from webnovel_tui.cli.output import Result, table
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.jottings import inbox
from webnovel_tui.workflows.ledger.entity_lookup import identify
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--add", metavar="TEXT", help=t("ideas.arg_add"))
    change.add_argument("--send", type=number, metavar="K", help=t("ideas.arg_send"))
    change.add_argument("--done", type=number, metavar="K", help=t("ideas.arg_done"))
    change.add_argument("--delete", type=number, metavar="K", help=t("ideas.arg_delete"))
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--chapter", type=chapter_number, metavar="N", help=t("ideas.arg_chapter"))
    target.add_argument("--name", metavar="NAME", help=t("ideas.arg_name"))


def run(args: Namespace, job: Job) -> Result:
    if (args.chapter or args.name) and args.add is None and args.send is None:
        raise UsageError("ideas.target_alone")
    changes = any(one is not None for one in (args.add, args.send, args.done, args.delete))
    with (Project.writing if changes else Project.reading)(find_book(args.book), job) as project:
        if changes:
            _change(project, args)
        listed = inbox.listed(project)
    rows = [
        (one.number, t("ideas.used") if one.done else one.sent_to or t("ideas.unsent"), one.text)
        for one in listed
    ]
    return Result({"ideas": [one._asdict() for one in listed]}, table(rows) if rows else t("ideas.none"))


def _change(project: Project, args: Namespace) -> None:
    book = project.book
    if args.done is not None:
        ideas.set_done(book, args.done, True)
    elif args.delete is not None:
        ideas.delete(book, args.delete)
    else:
        entity = identify(project, args.name) if args.name else None
        which = args.send if args.add is None else ideas.add(book, args.add).number
        if entity:
            ideas.send(book, which, entity_id=entity.id, name=entity.name)
        else:
            ideas.send(book, which, chapter=args.chapter)
