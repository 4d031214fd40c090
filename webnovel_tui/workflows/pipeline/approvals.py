"""The author's actions on the morning queue: accept a chapter, send it back, or leave a note."""

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import listed
from webnovel_tui.commits.artifacts import PENALTIES, Issue
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.text.note_keeping import with_notes_of
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.pipeline import morning_queue, review_results, rewrite_stage, unattended
from webnovel_tui.workflows.pipeline.review_results import SecondReview
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import brief_step, review_step
from webnovel_tui.workflows.write.task import Task

MAX_NOTE = 2000


def open_issues(task: Task, second_review: SecondReview) -> list[Issue]:
    """Open issues, the most severe first. Omits minor rule findings, which the editor underlines."""
    latest = review_results.findings(task, second_review) or review_step.current(task)
    review = latest.review if isinstance(latest, review_step.Verdict) else latest
    issues = list(review.issues) if review else []
    if isinstance(latest, review_step.Verdict):
        missed = (t("ledger.reason_missed", node=node) for node in latest.nodes.missed_nodes)
        issues += [Issue(severity="critical", description=words) for words in missed]
    commit = task.project.commits.get(task.number)
    if commit and commit.meta.text_sha256 == review_results.sha_of(task.book, task.number):
        quoted = {issue.evidence for issue in issues}
        issues += [issue for issue in commit.review_result.issues if issue.evidence not in quoted]
    shown = [
        one
        for one in issues
        if one.open and (one.source != "rule" or one.blocks or one.category == "continuity")
    ]
    return sorted(shown, key=lambda issue: (not issue.blocks, -PENALTIES.get(issue.severity, 0)))


def accept(project: Project, number: int) -> None:
    """Accept the text as it is, so that no run rewrites it for its current issues."""
    book = project.book
    Task(project, number).written()
    chapter_id = book.chapter_id(number)
    with morning_queue.updating(book) as queue:
        queue.unread = [other for other in queue.unread if other != chapter_id]
        queue.sent_back.pop(chapter_id, None)
        queue.accepted[chapter_id] = review_results.sha_of(book, number)


def built_on(project: Project, number: int) -> list[int]:
    """The unread chapters that follow, up to the first that the author has accepted or edited."""
    book, unread, found = project.book, morning_queue.unread(project.book), []
    for later in (n for n in book.chapters() if n > number):
        task = Task(project, later)
        if count(task.text):
            if later not in unread or not _untouched(task):
                break
            found.append(later)
    return found


def _untouched(task: Task) -> bool:
    row = task.project.ledger.chapter(task.number)
    same = row and row.text_sha256 == review_results.sha_of(task.book, task.number)
    by_model = task.origin == "model" or bool(row and same and row.origin == "model")
    return by_model and not task.project.unsaved(task.number)


def check_note(note: str) -> None:
    if not 0 < len(note.strip()) <= MAX_NOTE:
        raise UsageError("pipeline.need_a_reason", limit=MAX_NOTE)


def send_back(project: Project, number: int, note: str, job: Job, *, withdraw: bool = False) -> list[int]:
    """Have the next run rewrite it first. `withdraw` also empties and returns the `built_on` chapters."""
    task = Task(project, number, job)
    check_note(note)
    task.written()
    task.require_unpublished()
    later = built_on(project, number) if withdraw else []
    rewrite_stage.forget_failure(task)
    with morning_queue.updating(task.book) as queue:
        queue.sent_back[task.book.chapter_id(number)] = note.strip()
    for one in reversed(later):
        _withdraw(Task(project, one, job))
    return later


def sent_back_message(book: Book, number: int, withdrawn: list[int]) -> str:
    """The message that confirms `send_back`."""
    message = t("pipeline.sent_back", chapter=book.label(number))
    if withdrawn:
        message += "\n" + t("pipeline.withdrawn", chapters=listed(book, withdrawn))
    return message


def _withdraw(task: Task) -> None:
    """Withdraw its commit, and move its text to history."""
    book, number = task.book, task.number
    task.job.status(task.label)
    unattended.require_free(task)
    if task.project.commits.get(number):
        commit_actions.withdraw(task.project, number, task.job)
    with task.updating() as work:
        work.review, work.fixed_from = None, []
    task.replace_text(
        task.text, with_notes_of(task.text, f"{book.heading(number)}\n"), "withdraw", generated=False
    )
    with morning_queue.updating(book) as queue:
        queue.sent_back.pop(book.chapter_id(number), None)
    morning_queue.mark(book, number, unread=False)


def next_unwritten(project: Project, after: int = 0) -> int:
    """The next chapter that a run would draft. `after` is the one that it is drafting now."""
    book = project.book
    written = {n for n, file in book.chapters().items() if book.lengths.of(file.location).characters}
    number = max(after + 1, book.config.published_through + 1, min(written, default=1))
    while number in written:
        number += 1
    return number


def leave_note(project: Project, note: str, after: int = 0) -> int:
    number = next_unwritten(project, after)
    brief_step.set_note(Task(project, number), note)
    return number
