"""`commit N --artifacts DIR`: commit a chapter from its four artifact files."""

import argparse
from pathlib import Path

from webnovel_tui.checks.all_rules import check_commit
from webnovel_tui.cli.number_arguments import chapter_number
from webnovel_tui.cli.output import Result
from webnovel_tui.commits.artifacts import read_artifacts
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.report import report
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.search import embedder
from webnovel_tui.storage.layout import find_book
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("number", type=chapter_number, metavar="N", help=t("query.arg_chapter"))
    parser.add_argument("--artifacts", type=Path, required=True, metavar="DIR", help=t("query.arg_artifacts"))


def run(args: argparse.Namespace, job: Job) -> Result:
    with Project.writing(find_book(args.book), job) as project:
        return verdict(
            project, commit_actions.commit(project, args.number, read_artifacts(args.artifacts), job)
        )


def verdict(project: Project, commit: Commit) -> Result:
    """Report an accepted or rejected commit. `resolve` and `write` print the same."""
    label, counts = project.book.label(commit.number), report(commit)
    clashes: list[str] = []
    if commit.accepted:
        found = check_commit(project.book, project.ledger, commit, project.book.text(commit.number))
        clashes = [finding.message for finding in found]
        unplaced = [fact for fact in project.ledger.dangling(commit.number) if fact.chapter == commit.number]
        counts["warnings"] += [
            t("ledger.dangling_thread", chapter=label, what=project.ledger.describe(fact))
            for fact in unplaced
        ]
        results = commit.projection_status.items()
        lines = [t("query.accepted", **counts | {"chapter": label})]
        lines += [
            f"  {t(f'ledger.writer_{name}')}: {commit_actions.result_text(name, result)}"
            for name, result in results
        ]
        if counts["held"]:
            lines.append(t("query.held", count=counts["held"]))
    else:
        lines = [t("query.rejected", chapter=label), *(f"  {reason}" for reason in commit.reasons())]
    if commit.disambiguation_result.pending:
        lines.append(t("query.how_to_resolve", number=commit.number))
    data = {
        "chapter": commit.number,
        "status": commit.meta.status,
        "reasons": [] if commit.accepted else commit.reasons(),
        "warnings": counts["warnings"],
        "continuity": clashes,
        "projection_status": commit.projection_status,
        "semantic": embedder.switched_on(),
        "report": counts,
    }
    code = 0
    if not commit.accepted:
        code = NeedsAuthor.exit_code
    elif counts["errors"]:
        code = UserError.exit_code
    return Result(data, "\n".join([*lines, *counts["warnings"], *clashes]), code)
