"""The `rewrite` stage: choose the chapters to rewrite, and commit each rewrite that passes review."""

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
    second_review: SecondReview
    issues: list[Issue]
    note: str
    # Why it is not rewritten: "published" or "author". Empty if it may be.
    spared: str
    failed: bool

    @property
    def urgent(self) -> bool:
        return bool(self.note) or any(issue.blocks for issue in self.issues)


class _PassedRewrite(OpenModel):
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


def _numbers_in_scope(project: Project, scope: Scope) -> list[int]:
    book = project.book
    sent = {book.identities.numbers.get(one, 0) for one in morning_queue.load(book).sent_back}
    numbers = sent | {status.number for status in review_stage.in_scope(project, scope)}
    return sorted(n for n in numbers if n and scope.includes(n) and book.chapter(n))


def candidates(project: Project, scope: Scope, sent_back_only: bool = False) -> list[RewriteCandidate]:
    """The chapters in scope that have serious findings, or that the author sent back."""
    book, queue, found = project.book, morning_queue.load(project.book), []
    if sent_back_only and not queue.sent_back:
        return []
    for number in _numbers_in_scope(project, scope):
        chapter_id, sha = book.chapter_id(number), review_results.sha_of(book, number)
        note = queue.sent_back.get(chapter_id, "")
        if not note and (sent_back_only or queue.accepted.get(chapter_id) == sha):
            continue
        second_review, row = review_results.load(book, number), project.ledger.chapter(number)
        issues = review_results.serious_issues(Task(project, number), second_review)
        if note or (issues and second_review.rewritten != sha):
            by_model = bool(row and row.origin == "model" and row.text_sha256 == sha)
            spared = ""
            if book.published(number):
                spared = "published"
            elif not (by_model or note or scope.named):
                spared = "author"
            found.append(
                RewriteCandidate(
                    number, second_review, issues, note, spared, failed=second_review.failed == sha
                )
            )
    return found


def prove(project: Project, scope: Scope) -> Proof:
    book, proof = project.book, Proof(project.book)
    due = [c.number for c in candidates(project, scope) if not c.spared and (c.urgent or not c.failed)]
    if due:
        proof.missing.append(t("pipeline.not_rewritten", chapters=listed(book, due)))
    for number in _numbers_in_scope(project, scope):
        sha, original = review_results.sha_of(book, number), review_results.load(book, number).original
        proof.note(book.path_for(number), sha)
        proof.checkpoints.append(f"chapter:{number}:rewrite{'' if original else '-not-needed'}#{sha[:12]}")
        if original:
            proof.need(backup_path(book, number))
    return proof


def run_stage(run: RunContext, sent_back_only: bool = False) -> None:
    project, book = run.project, run.project.book
    scope = Scope() if sent_back_only else run.options.scope
    found = candidates(project, scope, sent_back_only)
    if not sent_back_only and (
        unreviewed := review_stage.unreviewed(book, review_stage.in_scope(project, scope))
    ):
        run.job.warn(t("pipeline.review_first", chapters=listed(book, unreviewed)))
    for reason in ("published", "author"):
        if spared := [candidate.number for candidate in found if candidate.spared == reason]:
            run.job.warn(t(f"pipeline.spared_{reason}", chapters=listed(book, spared)))
    if not sent_back_only:
        _restore_backups(project, scope)
    due = [candidate.number for candidate in found if not (candidate.spared or candidate.failed)]
    try:
        for task in run.tasks(due, SECONDS):
            _rewrite(run, task, scope.named)
    finally:
        if due and review_stage.summary_path(book).exists():
            review_stage.summarise(project)
    stuck = [c for c in candidates(project, scope, sent_back_only) if c.failed and c.urgent and not c.spared]
    if stuck:
        reasons = "\n".join(
            t("pipeline.pair", name=book.label(candidate.number), text=candidate.second_review.failure)
            for candidate in stuck
        )
        raise NeedsAuthor("pipeline.rewrite_stuck", reasons=reasons, number=stuck[0].number)


def _restore_backups(project: Project, scope: Scope) -> None:
    """Write again any missing copy of a chapter from before its first rewrite."""
    book = project.book
    for number in _numbers_in_scope(project, scope):
        original = review_results.load(book, number).original
        if original and not backup_path(book, number).exists():
            files.write_text(backup_path(book, number), project.commits.snapshot(original))


def _rewrite(run: RunContext, task: Task, named: bool) -> None:
    book, number, options = task.book, task.number, run.options
    # The author may have edited, accepted or published it since the stage began.
    candidate = next(iter(candidates(task.project, Scope(first=number, last=number))), None)
    row, old = task.project.ledger.chapter(number), task.text
    by_model = bool(row and row.origin == "model" and row.text_sha256 == files.digest(old))
    if (
        not candidate
        or candidate.spared
        or task.project.unsaved(number)
        or not (by_model or named or candidate.note)
    ):
        return
    revision = rewrite_rounds.revise(task, candidate.issues, candidate.note, options.role, options.rounds)
    if revision.review:
        passed = _PassedRewrite(
            chapter_id=book.chapter_id(number), old=old, review=revision.review, generated=by_model
        )
        files.write_json(_passed_path(book), passed)
        return finish_passed(run)
    path = _keep_take(task, revision.text, options.role)
    candidate.second_review.failed, candidate.second_review.failure = files.digest(old), revision.failure
    review_results.save(book, number, candidate.second_review)
    run.finished("failed", number)
    task.job.warn(t("pipeline.rewrite_failed", chapter=task.label, cause=revision.failure, path=path))


def forget_failure(task: Task) -> None:
    """Forget a failed rewrite, so that the next run makes new calls and does not replay the old ones."""
    second_review = review_results.load(task.book, task.number)
    if second_review.failed:
        task.try_again("fix")
        task.try_again("rewrite")
        second_review.failed = second_review.failure = ""
        review_results.save(task.book, task.number, second_review)


def _keep_take(task: Task, text: str, role: str) -> Path:
    with task.updating() as work:
        take = next((one for one in work.takes if draft_step.text_of(task, one) == text), None)
        if take is None:
            model = task.gateway.model(role)
            take = Take(number=len(work.takes) + 1, attempt=0, model=model, status="rejected")
            files.write_text(draft_step.path_of(task, take), text)
            work.takes.append(take)
    return draft_step.path_of(task, take)


def finish_passed(run: RunContext) -> None:
    """Apply the saved rewrite, if any. Each step is idempotent, so a killed run starts with this."""
    book = run.project.book
    if not _passed_path(book).exists():
        return
    passed = files.read_model(_PassedRewrite, _passed_path(book))
    if number := book.identities.numbers.get(passed.chapter_id):
        task, new = run.task(number), passed.review.text
        free = not (book.published(number) or run.project.unsaved(number))
        if task.text == new or (task.text == passed.old and free):
            _put_in_place(task, passed)
            run.finished("rewrite", number)
        else:
            path = _keep_take(task, new, run.options.role)
            run.job.warn(t("pipeline.rewrite_overtaken", chapter=task.label, path=path))
    files.remove(_passed_path(book))


def _put_in_place(task: Task, passed: _PassedRewrite) -> None:
    book, project, number, record = task.book, task.project, task.number, passed.review
    sha, second_review = files.digest(record.text), review_results.load(book, number)
    if not backup_path(book, number).exists():
        files.write_text(backup_path(book, number), passed.old)
    second_review.original = second_review.original or project.commits.keep_text(passed.old)
    second_review.review, second_review.rewritten, second_review.impact = (
        review_stage.as_review(record),
        sha,
        [],
    )
    review_results.save(book, number, second_review)
    with task.updating() as work:
        if passed.generated and sha not in work.generated:
            work.generated.append(sha)
    task.replace_text(task.text, record.text, "rewrite", generated=True)
    if project.state(number) != "committed":
        review_step.keep(task, record.model_copy(update={"approved": True, "polish": (sha, sha)}))
        # Even a small rewrite is meant to change something, so the facts are extracted again.
        was = commit_step.edited(task)
        made = commit_step.commit(
            task, commit_step.propose(task, "changes" if was and was.way != "whole" else "whole")
        )
        if not made.accepted:
            reasons = "\n".join(made.reasons())
            raise NamesPending("write.names_pending", chapter=task.label, reasons=reasons, number=number)
    second_review.impact = _impact(task)
    review_stage.save_with_report(book, number, second_review)
    with morning_queue.updating(book) as queue:
        queue.sent_back.pop(passed.chapter_id, None)
        queue.unread = list(dict.fromkeys([*queue.unread, passed.chapter_id]))
    backup.back_up(book, number)
    second_copy.try_update(book, task.job)
    if second_review.impact:
        task.job.warn(
            t("pipeline.rewrite_affects", chapter=task.label, lines="\n".join(second_review.impact[:10]))
        )


def _impact(task: Task) -> list[str]:
    affected = impact(task.project, task.number, task.job).affected
    return [
        t("pipeline.affected", chapter=task.book.label(one.chapter), reason=one.reason, quote=one.quote)
        for one in affected
    ]
