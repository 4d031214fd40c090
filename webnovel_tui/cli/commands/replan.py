"""`replan`: list the outlines that the text has overtaken, and have a model revise them."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.checks.outdated_outlines import OutdatedOutline, outdated
from webnovel_tui.cli.output import Result, confirm, say
from webnovel_tui.errors import Cancelled
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.storage.layout import find_book
from webnovel_tui.text import diff
from webnovel_tui.workflows.plan import replan
from webnovel_tui.workflows.plan.prompt_material import ROLE
from webnovel_tui.workflows.project import Project


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--list", action="store_true", help=t("outdated.arg_list"))
    parser.add_argument("--yes", action="store_true", help=t("cli.yes"))


def run(args: Namespace, job: Job) -> Result:
    root = find_book(args.book)
    if args.list:
        with Project.reading(root, job) as project:
            return _report(project.book, outdated(project.book, project.ledger))
    with Project.writing(root, job) as project:
        book, gateway = project.book, Gateway(root, job)
        found, written = outdated(book, project.ledger), []
        if found and gateway.available(ROLE):
            written = _replan(project, gateway, found, args.yes)
        elif found:
            say(t("outdated.by_hand_listed"))
        return _report(book, outdated(book, project.ledger), written)


def _replan(project: Project, gateway: Gateway, found: list[OutdatedOutline], yes: bool) -> list[Path]:
    """Returns the files that were changed."""
    book, replanner = project.book, replan.Replanner(project, found)
    say(_listing(book, found))
    say(t("outdated.estimate", count=len(replanner.outlines), total=replanner.estimate(gateway)))
    if not confirm(t("outdated.go_on"), yes):
        raise Cancelled
    revisions = replanner.propose(gateway)
    if gateway.spent.calls:
        say(t("plan.spent", total=gateway.spent))
    if not revisions:
        replan.decline(book)
        say(t("outdated.no_changes"))
    return [one.path for one in revisions if replan.apply(book, one, _choose_changes(one, yes))]


def _choose_changes(revision: replan.Revision, yes: bool) -> str:
    hunks, taken = diff.hunks(revision.old, revision.new), set()
    for index, hunk in enumerate(hunks):
        removed = [f"- {line}" for line in hunk.old.splitlines() if line]
        added = [f"+ {line}" for line in hunk.new.splitlines() if line]
        say("\n".join([f"\n━━ {revision.label_of(hunk)} ━━", *removed, *added]))
        if confirm(t("outdated.take_change"), yes):
            taken.add(index)
    return diff.apply(revision.old, hunks, taken)


def _listing(book: Book, found: list[OutdatedOutline]) -> str:
    return "\n".join(
        f"{book.paths.relative(one.path)}:{one.line}  {book.label(one.chapter)}  {one.message}"
        for one in found
    )


def _report(book: Book, found: list[OutdatedOutline], written: Sequence[Path] = ()) -> Result:
    """`found` is what is still outdated."""
    changed = [book.paths.relative(path) for path in written]
    rows = [
        {
            "chapter": one.chapter,
            "reason": one.message,
            "quote": one.quote,
            "cause": one.cause,
            "fact_chapter": one.fact.chapter,
            "path": book.paths.relative(one.path),
            "line": one.line,
            "outline": one.words,
        }
        for one in found
    ]
    lines = [
        *(t("outdated.written", path=path) for path in changed),
        _listing(book, found) or t("outdated.none"),
    ]
    return Result({"outdated": rows, "files": changed}, "\n".join(lines))
