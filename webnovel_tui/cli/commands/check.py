"""`check N`: what the problems pane shows, with no model."""

import argparse

from webnovel_tui.checks.all_rules import check_chapter
from webnovel_tui.checks.finding import Finding
from webnovel_tui.cli.number_arguments import number
from webnovel_tui.cli.output import Result, table
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.text.prose import shorten
from webnovel_tui.workflows.project import Project


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("chapter", type=number, metavar="N", help=t("checks.which_chapter"))


def run(args: argparse.Namespace, job: Job) -> Result:
    with Project.reading(find_book(args.book), job) as project:
        book, label = project.book, project.book.label(args.chapter)
        if not book.chapter(args.chapter):
            raise UserError("checks.no_chapter", label=label)
        findings = check_chapter(book, project.ledger, args.chapter, book.text(args.chapter))

        def row(finding: Finding) -> tuple[str, ...]:
            place = f"{finding.line}:{finding.column + 1}" if finding.line else "-"
            quote = finding.earlier_quote
            earlier = f"{book.label(finding.earlier_chapter)} {quote}" if quote else ""
            severity = t(f"checks.severity-{finding.severity}")
            return place, severity, shorten(finding.quote, 16), f"{finding.message} {earlier}"

        fixable = sum(finding.fix is not None for finding in findings)
        summary = t(
            "checks.summary" if findings else "checks.clean",
            label=label,
            count=len(findings),
            fixable=fixable,
        )
        text = f"{table(map(row, findings))}\n{summary}".strip()
    return Result({"chapter": args.chapter, "findings": findings}, text)
