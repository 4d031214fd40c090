"""`outline [N]`: show the outline board around a chapter, or change or add a chapter's outline."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.book.labels import titled
from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result, say
from webnovel_tui.errors import UsageError
from webnovel_tui.facts.vocabulary import strand
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.outline_board import editing, rows
from webnovel_tui.workflows.outline_board.rows import BoardRow
from webnovel_tui.workflows.project import Project

_FIELDS = ("title", "goal", "hook", "strand")


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("number", nargs="?", type=chapter_number, metavar="N", help=t("board.arg_number"))
    for name in _FIELDS:
        parser.add_argument(f"--{name}", metavar="TEXT", help=t(f"board.{name}"))
    parser.add_argument("--add", action="store_true", help=t("board.arg_add"))


def run(args: Namespace, job: Job) -> Result:
    root = find_book(args.book)
    changes = {name: getattr(args, name) for name in _FIELDS if getattr(args, name) is not None}
    if not (changes or args.add):
        with Project.reading(root, job) as project:
            return _report(project, args.number or max(project.book.chapters(), default=1))
    if not args.number:
        raise UsageError("revise.needs", action="outline", what="N")
    if "strand" in changes:
        changes["strand"] = strand(changes["strand"]) or changes["strand"]
    with Project.writing(root, job) as project:
        if args.add:
            say(editing.add_after(project, args.number, changes, job).message)
            return _report(project, args.number + 1)
        editing.edit(project.book, args.number, changes)
        return _report(project, args.number)


def _report(project: Project, number: int) -> Result:
    board = rows.load(project, {status.number: status for status in project.chapters()}, number)
    data = [
        {
            "number": row.number,
            "title": row.title,
            "goal": row.value("goal"),
            "hook": row.value("hook"),
            "strand": strand(row.value("strand")) or row.value("strand") or row.written_strand,
            "characters": row.characters,
            "state": row.state,
            "planted": row.loops.planted,
            "paid": row.loops.paid,
            "shared": bool(row.outline and row.outline.shared),
        }
        for row in board.rows
    ]
    volume = board.page.volume.number if board.page.volume else None
    return Result({"volume": volume, "chapters": data}, "\n".join([board.name, *map(_line, board.rows)]))


def _line(row: BoardRow) -> str:
    length = t("board.characters", count=row.characters) if row.characters else ""
    parts = [
        titled(row.label, row.title),
        t(f"board.state_{row.state}"),
        length,
        row.strand,
        row.value("goal"),
    ]
    labelled = {
        "hook": row.value("hook"),
        "planted": "、".join(row.loops.planted),
        "paid": "、".join(row.loops.paid),
    }
    parts += [f"{t(f'board.{name}')}: {words}" for name, words in labelled.items() if words]
    return " · ".join(filter(None, parts))
