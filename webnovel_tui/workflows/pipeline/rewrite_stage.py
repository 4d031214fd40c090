"""The `rewrite` stage: which chapters it may touch, and putting a rewrite in place."""

from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import PRE_REWRITE
from webnovel_tui.book.config import OpenModel
from webnovel_tui.book.labels import listed
from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.errors import NamesPending, NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.storage import files
from webnovel_tui.workflows.backup import backup, second_copy
from webnovel_tui.workflows.pipeline import morning_queue, review_results, review_stage, rewrite_rounds
from webnovel_tui.workflows.pipeline.options import Scope
from webnovel_tui.workflows.pipeline.review_results import SecondReview
from webnovel_tui.workflows.pipeline.run_context import RunContext
from webnovel_tui.workflows.pipeline.state import Proof
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise.impact import impact
from webnovel_tui.workflows.write import commit_step, draft_step, review_step
from webnovel_tui.workflows.write.task import ReviewRecord, Take, Task

SECONDS = 900


class RewriteCandidate(NamedTuple):
    number: int
    look: SecondReview
    issues: list[Issue]
    note: str
    # Why it is left alone: published or author. Empty if it may be rewritten.
    spared: str
    failed: bool

    @property
    def urgent(self) -> bool:
        return bool(self.note) or any(issue.blocks for issue in self.issues)


class _Passed(OpenModel):
    """A rewrite that has passed review, kept until it is in the chapter, committed and backed up."""

    chapter_id: str
    old: str
    review: ReviewRecord
    generated: bool


def _passed_path(book: Book) -> Path:
    return book.paths.work / "pipeline-rewrite.json"


def backup_path(book: Book, number: int) -> Path:
    chapter = book.path_for(number)
    return chapter.with_name(chapter.name + PRE_REWRITE)


def _numbers(project: Project, scope: Scope) -> list[int]:
    book = project.book
    sent = {book.identities.numbers.get(one, 0) for one in morning_queue.load(book).sent_back}
    numbers = sent | {status.number for status in review_stage.in_scope(project, scope)}
    return sorted(n for n in numbers if n and scope.holds(n) and book.chapter(n))


def cases(project: Project, scope: Scope, sent_back_only: bool = False) -> list[RewriteCandidate]:
    """The chapters in scope that have serious findings, or that the author sent back."""
    book, said, found = project.book, morning_queue.load(project.book), []
    for number in _numbers(project, scope) if said.sent_back or not sent_back_only else ():
        chapter_id, sha = book.chapter_id(number), review_results.sha_of(book, number)
        note = said.sent_back.get(chapter_id, "")
        if not note and (sent_back_only or said.accepted.get(chapter_id) == sha):
            continue
        look, row = review_results.load(book, number), project.ledger.chapter(number)
        issues = review_results.serious(Task(project, number), look)
        if note or (issues and look.rewritten != sha):
            ours = bool(row and row.origin == "model" and row.text_sha256 == sha)
            spared = "published" if book.published(number) else "author" * (not (ours or note or scope.named))
            found.append(RewriteCandidate(number, look, issues, note, spared, look.failed == sha))
    return found


def prove(project: Project, scope: Scope) -> Proof:
    book, proof = project.book, Proof(project.book)
    due = [c.number for c in cases(project, scope) if not c.spared and (c.urgent or not c.failed)]
    proof.missing += [t("pipeline.not_rewritten", chapters=listed(book, due))] * bool(due)
    for number in _numbers(project, scope):
        sha, original = review_results.sha_of(book, number), review_results.load(book, number).original
        proof.note(book.path_for(number), sha)
        proof.checkpoints.append(f"chapter:{number}:rewrite{'' if original else '-not-needed'}#{sha[:12]}")
        if original:
            proof.need(backup_path(book, number))
    return proof


def run(shift: RunContext, sent_back_only: bool = False) -> None:
    project, book = shift.project, shift.project.book
    scope = Scope() if sent_back_only else shift.options.scope
    found = cases(project, scope, sent_back_only)
    if not sent_back_only and (unseen := review_stage.unseen(book, review_stage.in_scope(project, scope))):
        shift.job.warn(t("pipeline.review_first", chapters=listed(book, unseen)))
    for reason in ("published", "author"):
        if spared := [case.number for case in found if case.spared == reason]:
            shift.job.warn(t(f"pipeline.spared_{reason}", chapters=listed(book, spared)))
    for number in () if sent_back_only else _numbers(project, scope):
        if (original := review_results.load(book, number).original) and not backup_path(
            book, number
        ).exists():
            files.write_text(backup_path(book, number), project.commits.snapshot(original))
    due = [case.number for case in found if not (case.spared or case.failed)]
    try:
        for task in shift.each(due, SECONDS):
            _rewrite(shift, task, scope.named)
    finally:
        if due and review_stage.summary_path(book).exists():
            review_stage.summarise(project)
    stuck = [c for c in cases(project, scope, sent_back_only) if c.failed and c.urgent and not c.spared]
    if stuck:
        reasons = "\n".join(
            t("pipeline.pair", name=book.label(case.number), text=case.look.failure) for case in stuck
        )
        raise NeedsAuthor("pipeline.rewrite_stuck", reasons=reasons, number=stuck[0].number)


def _rewrite(shift: RunContext, task: Task, named: bool) -> None:
    book, number, options = task.book, task.number, shift.options
    # The author may have edited, accepted or published it since the stage began.
    case = next(iter(cases(task.project, Scope(first=number, last=number))), None)
    row, old = task.project.ledger.chapter(number), task.text
    ours = bool(row and row.origin == "model" and row.text_sha256 == files.digest(old))
    if not case or case.spared or task.project.unsaved(number) or not (ours or named or case.note):
        return
    revision = rewrite_rounds.revise(task, case.issues, case.note, options.role, options.rounds)
    if revision.review:
        passed = _Passed(chapter_id=book.chapter_id(number), old=old, review=revision.review, generated=ours)
        files.write_json(_passed_path(book), passed)
        return finish_passed(shift)
    path = _keep_take(task, revision.text, options.role)
    case.look.failed, case.look.failure = files.digest(old), revision.failure
    review_results.save(book, number, case.look)
    shift.finished("failed", number)
    task.job.warn(t("pipeline.rewrite_failed", chapter=task.label, cause=revision.failure, path=path))


def try_afresh(task: Task) -> None:
    """Forget a failed rewrite, so that the next one is really made."""
    look = review_results.load(task.book, task.number)
    if look.failed:
        task.try_again("fix")
        task.try_again("rewrite")
        look.failed = look.failure = ""
        review_results.save(task.book, task.number, look)


def _keep_take(task: Task, text: str, role: str) -> Path:
    with task.updating() as work:
        take = next((one for one in work.takes if draft_step.text_of(task, one) == text), None)
        if take is None:
            model = task.gateway.model(role)
            take = Take(number=len(work.takes) + 1, attempt=0, model=model, status="rejected")
            files.write_text(draft_step.path_of(task, take), text)
            work.takes.append(take)
    return draft_step.path_of(task, take)


def finish_passed(shift: RunContext) -> None:
    """Each part may be done twice, so a run that was killed anywhere in here starts with it."""
    book = shift.project.book
    if not _passed_path(book).exists():
        return
    passed = files.read_model(_Passed, _passed_path(book))
    if number := book.identities.numbers.get(passed.chapter_id):
        task, new = shift.task(number), passed.review.text
        free = not (book.published(number) or shift.project.unsaved(number))
        if task.text == new or (task.text == passed.old and free):
            _put_in_place(task, passed)
            shift.finished("rewrite", number)
        else:
            path = _keep_take(task, new, shift.options.role)
            shift.job.warn(t("pipeline.rewrite_overtaken", chapter=task.label, path=path))
    files.remove(_passed_path(book))


def _put_in_place(task: Task, passed: _Passed) -> None:
    book, project, number, record = task.book, task.project, task.number, passed.review
    sha, look = files.digest(record.text), review_results.load(book, number)
    if not backup_path(book, number).exists():
        files.write_text(backup_path(book, number), passed.old)
    look.original = look.original or project.commits.keep_text(passed.old)
    look.review, look.rewritten, look.impact = review_stage.as_review(record), sha, []
    review_results.save(book, number, look)
    with task.updating() as work:
        work.generated += [sha] * (passed.generated and sha not in work.generated)
    task.replace_text(task.text, record.text, "rewrite", generated=True)
    if project.state(number) != "committed":
        review_step.keep(task, record.model_copy(update={"approved": True, "polish": (sha, sha)}))
        # However small the change, it was meant to alter something, so the facts are read again.
        was = commit_step.edited(task)
        made = commit_step.commit(
            task, commit_step.propose(task, "changes" if was and was.way != "whole" else "whole")
        )
        if not made.accepted:
            reasons = "\n".join(made.reasons())
            raise NamesPending("write.names_pending", chapter=task.label, reasons=reasons, number=number)
    look.impact = _impact(task)
    review_stage.keep(book, number, look)
    with morning_queue.updating(book) as said:
        said.sent_back.pop(passed.chapter_id, None)
        said.unread = list(dict.fromkeys([*said.unread, passed.chapter_id]))
    backup.back_up(book, number)
    second_copy.try_update(book, task.job)
    if look.impact:
        task.job.warn(t("pipeline.rewrite_affects", chapter=task.label, lines="\n".join(look.impact[:10])))


def _impact(task: Task) -> list[str]:
    affected = impact(task.project, task.number, task.job).affected
    return [
        t("pipeline.affected", chapter=task.book.label(one.chapter), reason=one.reason, quote=one.quote)
        for one in affected
    ]
