"""What a chapter needs next. The IDE, `write` and the pipeline all ask here, and differ in who approves."""

from enum import Enum, IntEnum

from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.write import brief_step, commit_step, draft_step, polish_step, review_step
from webnovel_tui.workflows.write.task import Task


class Step(IntEnum):
    BRIEF = 1
    DRAFT = 2
    REVIEW = 3
    POLISH = 4
    COMMIT = 5
    BACKUP = 6
    DONE = 7


class Move(Enum):
    """One thing to do within a step, with the string that names it for the author."""

    APPROVE_BRIEF = Step.BRIEF, "steps.next_brief"
    WRITE_BY_HAND = Step.DRAFT, "steps.next_by_hand"
    DRAFT = Step.DRAFT, "steps.next_draft"
    DECIDE_TAKE = Step.DRAFT, "steps.next_take"
    MODEL_REVIEW = Step.REVIEW, "steps.next_review"
    RULE_REVIEW = Step.REVIEW, "steps.next_check"
    FIX_BLOCKERS = Step.REVIEW, "steps.next_blockers"
    SEE_WARNINGS = Step.REVIEW, "finish.next_warnings"
    APPROVE_REVIEW = Step.REVIEW, "steps.next_approve"
    MODEL_POLISH = Step.POLISH, "steps.next_polish"
    TYPESET = Step.POLISH, "steps.next_typeset"
    EXTRACT = Step.COMMIT, "steps.next_read"
    UPDATE_FACTS = Step.COMMIT, "steps.next_update"
    SETTLE_NAMES = Step.COMMIT, "steps.next_names"
    COMMIT = Step.COMMIT, "steps.next_commit"
    BACK_UP = Step.BACKUP, "steps.next_backup"
    NEXT_CHAPTER = Step.DONE, "steps.next_chapter"

    def __init__(self, step: Step, label: str) -> None:
        self.step = step
        self.label = label


def next_move(task: Task) -> Move:
    """Worked out from the book's files alone, with no call and no write."""
    if task.project.state(task.number) == "committed":
        return Move.NEXT_CHAPTER if _is_backed_up(task) else Move.BACK_UP
    text = task.text
    if not count(text):
        return _to_draft(task)
    rejected = commit_step.rejected(task)
    if rejected and commit_step.only_names_pending(rejected):
        return Move.SETTLE_NAMES if rejected.disambiguation_result.pending else Move.COMMIT
    edited = commit_step.edited(task)
    if edited and not (rejected or _needs_new_review(task, edited)):
        return Move.SEE_WARNINGS if high_warnings(task) else Move.UPDATE_FACTS
    if not (edited or brief_step.approved(task)):
        return Move.APPROVE_BRIEF
    if move := _to_review(task, text, edited):
        return move
    if not polish_step.done(task, text):
        return Move.MODEL_POLISH if polish_step.uses_model(task) else Move.TYPESET
    return Move.UPDATE_FACTS if edited else Move.EXTRACT


def high_warnings(task: Task) -> list[Issue]:
    """What `Move.SEE_WARNINGS` is about."""
    text, edited = task.text, commit_step.edited(task)
    if review := review_step.current_review(task, text):
        return _stopping(task, review_step.verdict(task, review, text), edited)
    if edited:
        return _stopping(task, review_step.inherited(task, edited.live, edited.old, text), edited)
    return []


def _stopping(task: Task, verdict: review_step.Verdict, edited: commit_step.Edited | None) -> list[Issue]:
    """The warnings to stop for. Words that were already committed are not asked about again."""
    if not task.stops_for_warnings:
        return []
    warnings = filter(review_step.is_high_warning, verdict.review.issues)
    return [issue for issue in warnings if not (edited and issue.evidence in edited.old)]


def _is_backed_up(task: Task) -> bool:
    if version := backup.version(task.book, task.number):
        return version.current
    # A chapter that is as it was imported needs no backup of its own. The next backup includes it.
    commit = task.project.commits.latest(task.number)
    return commit is not None and commit.meta.origin == "import" and commit.meta.revision == 1


def _to_draft(task: Task) -> Move:
    if not brief_step.approved(task):
        return Move.APPROVE_BRIEF
    if draft_step.waiting(task):
        return Move.DECIDE_TAKE
    return Move.DRAFT if task.can_ask("writer") else Move.WRITE_BY_HAND


def _needs_new_review(task: Task, edited: commit_step.Edited) -> bool:
    """A committed chapter goes back to Step 3 if it was rewritten, or if the author began another review."""
    review = task.work.review
    began = review is not None and review.base_sha256 == edited.live.meta.text_sha256
    return edited.changes.rewritten or began


def _to_review(task: Task, text: str, edited: commit_step.Edited | None) -> Move | None:
    review = review_step.current_review(task, text)
    if review is None:
        return Move.MODEL_REVIEW if review_step.uses_model(task) else Move.RULE_REVIEW
    verdict = review_step.verdict(task, review, text)
    if verdict.reasons():
        return Move.FIX_BLOCKERS
    if _stopping(task, verdict, edited):
        return Move.SEE_WARNINGS
    return None if review.approved else Move.APPROVE_REVIEW
