"""`replay`: rebuild every projection from the record."""

import argparse

from webnovel_tui.cli.output import Result
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project


def arguments(parser: argparse.ArgumentParser) -> None:
    """No arguments beyond --book and --json."""


def run(args: argparse.Namespace, job: Job) -> Result:
    with Project.writing(find_book(args.book), job, sync=False) as project:
        project.replay(job)
        ledger, label = project.ledger, project.book.label
        rows, failed = ledger.chapters(), project.router.backlog().due()
        dangling = [(f.chapter, "ledger.dangling_thread", ledger.describe(f)) for f in ledger.dangling()]
        dangling += [(f.chapter, "ledger.dangling_entity", f.subject) for f in ledger.unintroduced()]
        warnings = [
            {"chapter": n, "message": t(key, chapter=label(n), what=what)}
            for n, key, what in sorted(dangling)
        ]
    problems = [{"chapter": row.number, "message": row.problem} for row in rows if row.problem]
    count = sum(bool(row.status) for row in rows)
    text = "\n".join([t("query.replayed", count=count), *(str(warning["message"]) for warning in warnings)])
    data = {"commits": count, "warnings": warnings, "problems": problems, "unfinished": sorted(failed)}
    return Result(data, text, code=1 if problems or failed else 0)
