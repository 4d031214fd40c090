"""`undo`: take back the last rename, replacement or restructuring."""

from argparse import ArgumentParser, Namespace

from webnovel_tui.cli.output import Result
from webnovel_tui.job import Job
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise.book_change import ChangeOutcome, undo


def arguments(parser: ArgumentParser) -> None:
    """No arguments beyond --book and --json."""


def change_result(outcome: ChangeOutcome, **more: object) -> Result:
    data = {"done": outcome.message, "chapter": outcome.chapter or None, "notes": outcome.notes}
    return Result(data | more, "\n".join([outcome.message, *outcome.notes]))


def run(args: Namespace, job: Job) -> Result:
    with Project.writing(find_book(args.book), job) as project:
        return change_result(undo(project, job))
