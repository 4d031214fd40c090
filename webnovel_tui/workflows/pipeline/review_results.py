"""What the second look found in each chapter, and what became of it."""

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
    # Its `reviewed_sha256` names the text for which it stands.
    review: Review | None = None
    report_sha256: str = ""
    # The hashes of the text before its first rewrite, and after its last.
    original: str = ""
    rewritten: str = ""
    # Later chapters that rest on what the last rewrite changed, in the author's words.
    impact: list[str] = Field(default_factory=list)
    # The hash of a text whose rewrite failed, and why.
    failed: str = ""
    failure: str = ""

    def of(self, sha: str) -> Review | None:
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
        return SecondReview()  # A damaged record proves nothing, so the chapter is looked at again.


def save(book: Book, number: int, look: SecondReview) -> None:
    files.write_json(path(book, number), look.model_dump(exclude_defaults=True))


def sha_of(book: Book, number: int) -> str:
    found = book.chapter(number)
    return book.lengths.of(found.location).sha256 if found else ""


def is_serious(issue: Issue) -> bool:
    """Rules cannot judge meaning, so a rule alone never has a chapter rewritten."""
    return issue.blocks or (issue.open and issue.source != "rule" and issue.severity in ("high", "critical"))


def findings(task: Task, look: SecondReview) -> Review | None:
    """The last word on the chapter as it is: the second look, or else the review that it was committed on."""
    review = look.of(sha := sha_of(task.book, task.number))
    if review is None and (commit := task.project.commits.latest(task.number)):
        review = commit.review_result if commit.meta.text_sha256 in (sha, "") else None
    if review and any(map(is_serious, review.issues)):
        waivers.apply(task, review.issues)
    return review


def serious(task: Task, look: SecondReview) -> list[Issue]:
    review = findings(task, look)
    return list(filter(is_serious, review.issues)) if review else []
