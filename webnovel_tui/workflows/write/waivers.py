"""The author's answers to a review: findings that they waive, and outline nodes that they tick."""

from typing import Any

from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.workflows.write.task import Task


def _words(issue: Issue) -> str:
    """A second review describes the same fault in other words, but quotes the same sentence."""
    return f"{issue.rule or issue.category}:{issue.evidence or issue.description}"


def apply(task: Task, issues: list[Issue]) -> None:
    waivers = task.work.waivers
    for issue in issues:
        issue.waived = issue.waived or waivers.get(_words(issue), "")


def waive(task: Task, issue: Issue, reason: str) -> None:
    """With no reason, the waiver is taken back."""
    with task.updating() as work:
        if reason.strip():
            work.waivers[_words(issue)] = reason.strip()
        else:
            work.waivers.pop(_words(issue), None)


def mark_node(task: Task, node: Any, mark: str) -> None:
    """`mark` is covered, missed, waived or unchecked."""
    with task.updating() as work:
        if not work.review:
            return
        for name in ("covered", "missed", "waived", "unchecked"):
            others = [one for one in getattr(work.review.nodes, f"{name}_nodes") if one != node]
            setattr(work.review.nodes, f"{name}_nodes", [*others, node] if name == mark else others)
