"""`costs`: what the book's model calls have cost, by chapter, step, model or day."""

import argparse
from dataclasses import asdict

from webnovel_tui.book.book import Book
from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, table
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm import costs
from webnovel_tui.llm.settings import Settings
from webnovel_tui.storage.layout import find_book


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--by", choices=costs.GROUPINGS, help=t("llm.by_help"))
    parser.add_argument("--chapter", type=number, metavar="N", help=t("llm.chapter_help"))


def run(args: argparse.Namespace, job: Job) -> Result:
    book, settings = Book(find_book(args.book)), Settings.load()
    by = args.by or ("step" if args.chapter else "chapter")
    charges = [
        charge for charge in costs.charges_by_current_chapter(book) if args.chapter in (None, charge.chapter)
    ]
    groups = {key: costs.total(settings, group) for key, group in costs.grouped(charges, by).items()}
    total, cap = costs.total(settings, charges), costs.book_cap(book.root)
    labelled = [
        *((costs.label(book, by, key), part) for key, part in groups.items()),
        (t("llm.in_all"), total),
    ]
    text = table(
        (name, t("llm.calls", count=part.calls), f"{part.tokens:,} tokens", part.price)
        for name, part in labelled
    )
    data = {"total": total, "cap": cap, "groups": [{by: key, **asdict(part)} for key, part in groups.items()]}
    return Result(data, text + (f"\n{t('llm.book_cap_is', cap=cap)}" if cap else ""))
