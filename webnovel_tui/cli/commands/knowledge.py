"""`knowledge TEXT`: search the craft tables, with the book's own rows if there is a book."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.knowledge.library import OWN, library
from webnovel_tui.knowledge.registry import ID, SUMMARY, TABLES, table_named
from webnovel_tui.reasoning.collect import look_up
from webnovel_tui.reasoning.route import route
from webnovel_tui.storage.layout import find_book, nearest_book


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help=t("knowledge.arg_text"))
    parser.add_argument("--table", metavar="T", help="、".join(TABLES))
    parser.add_argument("--genre", metavar="G", help=t("knowledge.arg_genre"))
    parser.add_argument("--limit", type=number, default=10, metavar="N", help=t("knowledge.arg_limit"))


def run(args: Namespace, job: Job) -> Result:
    root = find_book(args.book) if args.book else nearest_book(Path.cwd())
    tables = library(Book(root) if root else None)
    wanted = [table_named(args.table)] if args.table else list(TABLES.values())
    found = route(tables, args.genre) if args.genre else None
    notices = [*(found.notices() if found else []), *tables.notices()]
    for notice in notices:
        job.warn(notice)
    hits = look_up(tables, args.text, wanted, found)[: args.limit]
    rows = [
        {
            "table": hit.table.name,
            "id": hit.row[ID],
            "title": hit.table.title(hit.row),
            "summary": hit.row[SUMMARY],
            "score": round(hit.score, 3),
            "matched": hit.matched,
            "own": OWN in hit.row,
            "row": {column: cell for column, cell in hit.row.items() if column != OWN},
        }
        for hit in hits
    ]
    texts = (
        "\n".join(
            [
                f"{hit.row[ID]}  {hit.table.title(hit.row)}（{hit.table.name}）",
                *(f"  {column}：{cell}" for column, cell in hit.table.shown(hit.row)),
            ]
        )
        for hit in hits
    )
    return Result({"hits": rows, "notices": notices}, "\n\n".join(texts) or t("knowledge.no_hits"))
