"""Stores each chapter's second review, and the result of any rewrite that followed."""

from pathlib import Path

from pydantic import Field

from webnovel_tui.book import assets
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.commits.artifacts import Issue, Review
from webnovel_tui.errors import UnreadableFile, UserError
from webnovel_tui.storage import files
from webnovel_tui.workflows.write import waivers
from webnovel_tui.workflows.write.task import Task


class SecondReview(OpenModel):
    # It applies only to the text with its `reviewed_sha256`.
    review: Review | None = None
    report_sha256: str = ""
    # The hashes of the text before its first rewrite, and after its last.
    original: str = ""
    rewritten: str = ""
    # Messages about later chapters that depend on what the last rewrite changed.
    impact: list[str] = Field(default_factory=list)
    # The hash of a text whose rewrite failed, and why.
    failed: str = ""
    failure: str = ""

    def for_text(self, sha: str) -> Review | None:
        return self.review if self.review and self.review.reviewed_sha256 == sha else None


def path(book: Book, number: int) -> Path:
    return book.paths.record / "second_looks" / f"{book.chapter_id(number)}.json"


def report_path(book: Book, number: int) -> Path:
    return book.paths.reports / f"第{number}章复审报告.md"


def load(book: Book, number: int) -> SecondReview:
    try:
        return assets.load(SecondReview, path(book, number))
    except UnreadableFile:
        raise
    except UserError:
        return SecondReview()  # A damaged file is ignored, so the chapter is reviewed again.


def save(book: Book, number: int, second_review: SecondReview) -> None:
    files.write_json(path(book, number), second_review.model_dump(exclude_defaults=True))


def sha_of(book: Book, number: int) -> str:
    found = book.chapter(number)
    return book.lengths.of(found.location).sha256 if found else ""


def is_serious(issue: Issue) -> bool:
    """Whether the issue is a reason to rewrite. A rule's finding is not, unless it is a blocker."""
    return issue.blocks or (issue.open and issue.source != "rule" and issue.severity in ("high", "critical"))


def findings(task: Task, second_review: SecondReview) -> Review | None:
    """The review of the chapter's current text: the second review, or else the one in its commit."""
    sha = sha_of(task.book, task.number)
    review = second_review.for_text(sha)
    if review is None and (commit := task.project.commits.latest(task.number)):
        review = commit.review_result if commit.meta.text_sha256 in (sha, "") else None
    if review and any(map(is_serious, review.issues)):
        waivers.apply(task, review.issues)
    return review


def serious_issues(task: Task, second_review: SecondReview) -> list[Issue]:
    review = findings(task, second_review)
    return list(filter(is_serious, review.issues)) if review else []
