"""Takes a chapter through its steps, asking for each approval through a callback."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.errors import (
    Cancelled,
    ChapterChanged,
    ContinuityWarned,
    NamesPending,
    NeedsAuthor,
    ReviewBlocked,
)
from webnovel_tui.facts.wording import describe
from webnovel_tui.i18n import t
from webnovel_tui.interchange.summary import digest_of
from webnovel_tui.storage import files
from webnovel_tui.text import diff
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.write import (
    brief_step,
    commit_step,
    draft_step,
    polish_step,
    review_report,
    review_step,
)
from webnovel_tui.workflows.write.next_move import Move, Step, high_warnings, next_move
from webnovel_tui.workflows.write.task import Task

# Given the question and what it is about, says whether to go on.
Approve = Callable[[str, str], bool]


@dataclass
class Run:
    """Raises NeedsAuthor where only the author can decide. Running it again carries on from there."""

    task: Task
    approve: Approve = lambda question, subject: True
    # How often the model may try to mend a blocker, each time followed by a new review.
    fix_rounds: int = 0
    # The author has written the chapter and wants it closed, so no model may change their words unseen.
    finishing: bool = False
    commit: Commit | None = None
    # How many places Step 4 changed.
    polished: int = 0

    def until(self, last: Step = Step.BACKUP) -> Step:
        """Returns the first step that is not done."""
        self.task.require_sound()
        if self.finishing:
            self.task.written()
        taken: list[Step] = []
        while (move := next_move(self.task)).step <= last:
            if move is Move.SEE_WARNINGS:
                reasons = "\n".join(map(review_report.gist, high_warnings(self.task)))
                raise ContinuityWarned("finish.warned", chapter=self.task.label, reasons=reasons)
            if taken.count(move.step) > 1:
                # The step was done twice and is wanted again, so something else keeps changing the chapter.
                raise ChapterChanged("write.changed_meanwhile", chapter=self.task.label)
            self.task.job.status(t(f"write.doing_{move.step.value}", chapter=self.task.label))
            self._make(move)
            taken.append(move.step)
        return move.step

    def _make(self, move: Move) -> None:
        """With nobody at the keys between them, the moves of one step are made together."""
        match move.step:
            case Step.BRIEF:
                self._brief()
            case Step.DRAFT:
                self._draft()
            case Step.REVIEW:
                self._review()
            case Step.POLISH:
                self._polish()
            case Step.COMMIT:
                self._commit()
            case Step.BACKUP | Step.DONE:
                self._backup()

    def _ask(self, key: str, subject: str, **values: object) -> None:
        if not self.approve(t(key, chapter=self.task.label, **values), subject):
            raise Cancelled

    def _brief(self) -> None:
        brief = brief_step.build(self.task)
        if not self.finishing and (missing := brief_step.missing_outline(self.task)):
            self.task.job.warn(missing)
        self._ask("write.ask_brief", brief.text)
        brief_step.approve(self.task, brief)

    def _draft(self) -> None:
        task = self.task
        if not task.can_ask("writer"):
            raise NeedsAuthor("write.write_by_hand", chapter=task.label, path=task.place)
        old, take = task.text, draft_step.draft(task)
        text = draft_step.text_of(task, take)
        if not take.finished:
            raise NeedsAuthor(
                "write.take_unfinished", chapter=task.label, path=draft_step.path_of(task, take)
            )
        self._ask("write.ask_take", text, count=count(text))
        draft_step.accept(task, take, old)

    def _review(self) -> None:
        task = self.task
        verdict = review_step.review(task)
        while verdict.reasons() and self._may_fix(verdict):
            fixed = polish_step.fix(task, polish_step.blockers(verdict))
            with task.updating() as work:
                work.generated.append(files.digest(fixed.new))
                work.fixed_from = list(dict.fromkeys([*work.fixed_from, files.digest(fixed.old)]))
            if fixed.new == fixed.old:
                break
            task.replace_text(fixed.old, fixed.new, "polish", generated=True)
            verdict = review_step.review(task)
        if reasons := verdict.reasons():
            raise ReviewBlocked("write.blocked", chapter=task.label, reasons="\n".join(reasons))
        self._ask("write.ask_review", review_report.render(task.label, verdict.review, verdict.nodes))
        review_step.approve(task)

    def _may_fix(self, verdict: review_step.Verdict) -> bool:
        """Only a model's text is fixed unasked. The rounds are counted on disk, so a restart adds none."""
        task = self.task
        tried = set(task.work.fixed_from) - {files.digest(task.text)}
        broken = any(issue.blocks and issue.source == "rule" for issue in verdict.review.issues)
        return (
            len(tried) < self.fix_rounds and task.origin == "model" and task.can_ask("writer") and not broken
        )

    def _polish(self) -> None:
        typeset_only = self.finishing and self.task.origin != "model"
        proposal = polish_step.polish(replace(self.task, by_hand=True) if typeset_only else self.task)
        if hunks := diff.hunks(proposal.old, proposal.safe):
            shown = "\n".join(f"- {hunk.old.strip()}\n+ {hunk.new.strip()}" for hunk in hunks)
            self._ask("write.ask_polish", shown, count=len(hunks))
        if risky := sum(change.risky for change in proposal.changes):
            self.task.job.warn(t("write.risky_left", count=risky))
        polish_step.apply(self.task, proposal, proposal.safe)
        self.polished += len(hunks)

    def _commit(self) -> None:
        task = self.task
        proposal = commit_step.propose(task)
        if not task.stops_for_warnings:
            for issue in proposal.artifacts.review.issues:
                if issue.open and review_step.is_high_warning(issue):
                    task.job.warn(t("finish.passed", chapter=task.label, warning=review_report.gist(issue)))
        preview = proposal.preview(task)
        names = preview.extraction_result.names
        facts = [describe(fact, lambda one: names.get(one, one)) for fact in facts_of(preview)]
        shown = "\n".join([digest_of(preview.extraction_result).summary, *facts])
        self._ask("write.ask_keep" if proposal.way == "keep" else "write.ask_commit", shown)
        self.commit = commit_step.commit(task, proposal)
        if not self.commit.accepted:
            reasons = "\n".join(self.commit.reasons())
            raise NamesPending("write.names_pending", chapter=task.label, reasons=reasons, number=task.number)

    def _backup(self) -> None:
        from webnovel_tui.workflows.backup import second_copy

        try:
            backup.back_up(self.task.book, self.task.number)
        finally:
            second_copy.try_update(self.task.book, self.task.job)
