"""The morning queue: each chapter that was written unattended, with its issues and its new facts."""

from collections.abc import Sequence

from webnovel_tui.book.labels import listed, titled
from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.tui.features.pipeline.run_state import PipelineRunState
from webnovel_tui.tui.shell.chapter_tree import MARKS
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import BAD, HEADING, MUTED, WARN, Words, line, lines, plain
from webnovel_tui.workflows.pipeline import approvals, morning_queue, review_results
from webnovel_tui.workflows.project import ChapterStatus
from webnovel_tui.workflows.write import review_report
from webnovel_tui.workflows.write.task import Task


async def accept(ide: Ide, number: int = 0) -> None:
    """If it is the chapter in the editor, the next unread one takes its place."""
    project, number = ide.project, number or ide.chapter or 0
    if not ide.editor.save():
        return
    await ide.compute(lambda: approvals.accept(project, number))
    if await ide.compute(lambda: project.state(number)) != "committed":
        ide.notify(
            t("pipeline.still_to_commit", chapter=project.book.label(number), key=ide.key("next_step"))
        )
    elif number == ide.chapter:
        later = (n for n, status in ide.chapters.items() if status.unread and n > number)
        if following := next(later, 0):
            ide.open(following, focus=False)
    ide.changed()


async def send_back(ide: Ide, number: int = 0) -> None:
    project, number = ide.project, number or ide.chapter or 0
    book, label = project.book, project.book.label(number)
    if ide.state(PipelineRunState).running:
        return ide.notify(t("pipeline.pause_first"), "warning")
    if not ide.editor.save():
        return
    old = await ide.compute(lambda: morning_queue.load(book).sent_back.get(book.chapter_id(number), ""))
    title, about = t("pipeline.send_back_title", chapter=label), t("pipeline.send_back_about")
    note = await ide.ask(
        title, old, about, placeholder=t("pipeline.reason_example"), lines=4, check=approvals.check_note
    )
    if not note:
        return
    withdraw = False
    if later := await ide.compute(lambda: approvals.built_on(project, number)):
        choices = {False: t("pipeline.keep_later"), True: t("pipeline.withdraw_later")}
        withdraw = await ide.choose(title, choices, t("pipeline.built_on", chapters=listed(book, later)))
        if withdraw is None:
            return

    def work(job: Job) -> list[int]:
        return approvals.send_back(project, number, note, job, withdraw=withdraw)

    try:
        gone = await ide.job(title, work)
    finally:
        ide.changed()
    ide.notify(approvals.sent_back_message(book, number, gone))


def _issue_line(issue: Issue) -> Words:
    style = WARN if review_results.is_serious(issue) else MUTED
    if issue.blocks:
        style = BAD
    return line((review_report.status_of(issue), style), review_report.gist(issue))


class MorningPane(ListPane):
    EMPTY = "pipeline.morning_empty"
    ENTER = "pipeline.key_read"

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.project = ide.project
        self._queue = morning_queue.MorningQueue()

    def load(self) -> Sequence[Row]:
        book = self.project.book
        self._queue = morning_queue.load(book)
        sent = {book.identities.numbers.get(one) for one in self._queue.sent_back}
        waiting = [
            s for s in self.ide.chapters.values() if s.unread or (s.number in sent and not s.published)
        ]
        return [self._row(status, status.number in sent) for status in waiting]

    def _row(self, status: ChapterStatus, sent_back: bool) -> Row:
        task, result = (
            Task(self.project, status.number),
            review_results.load(self.project.book, status.number),
        )
        issues, sha = approvals.open_issues(task, result), review_results.sha_of(task.book, status.number)
        serious = any(map(review_results.is_serious, issues))
        text = line(
            (MARKS[status.state], MUTED if status.state == "committed" else WARN),
            titled(status.label, status.title),
            (t("pipeline.is_sent_back") if sent_back else "", WARN),
            (t("pipeline.was_rewritten") if result.rewritten == sha and not sent_back else "", MUTED),
            (t("pipeline.findings_count", count=len(issues)) if issues else "", BAD if serious else MUTED),
        )
        return Row(text, issues, chapter=status.number, id=str(status.number))

    def detail(self, row: Row) -> Words:
        number, ledger, book = row.chapter or 0, self.project.ledger, self.project.book
        result, commit = review_results.load(book, number), ledger.chapter(number)
        facts = [fact for fact in ledger.facts(number) if fact.kind != "appearance"]
        failed = result.failed == review_results.sha_of(book, number)
        parts: dict[str, Sequence[Words]] = {
            "pipeline.is_sent_back": [self._queue.sent_back.get(book.chapter_id(number), "")],
            "pipeline.was_failed": [result.failure] if failed else [],
            "pipeline.findings": list(map(_issue_line, row.value)),
            "pipeline.new_facts": [ledger.describe(fact, number) for fact in facts],
            "pipeline.impact": result.impact,
            "pipeline.digest": [commit.summary if commit else ""],
        }
        shown: list[Words] = []
        if (state := self.project.state(number)) != "committed":
            shown.append(plain(t(f"pipeline.morning_{state}", key=self.ide.key("next_step")), WARN))
        for key, items in parts.items():
            if any(map(str, items)):
                shown += [plain(t(key), HEADING), *items]
        return lines(shown)

    def offers(self, key: Key, row: Row) -> bool:
        return key.method != self.findings or bool(row.value)

    def keys(self) -> Sequence[Key]:
        can_rewrite = self._queue.sent_back and not self.ide.state(PipelineRunState).running
        keys = [
            Key("y", "pipeline.key_accept", self.accept, writes=True),
            Key("b", "pipeline.key_send_back", self.send_back, writes=True),
            Key("f", "pipeline.key_findings", self.findings),
            Key("r", "pipeline.key_rewrite", self.resume, row=False, writes=True),
        ]
        return [key for key in keys if can_rewrite or key.method != self.resume]

    async def accept(self, row: Row) -> None:
        # The row goes at once, so that a quick second key accepts the next chapter and not this one again.
        self.rows.show([other for other in self.rows.rows if other.id != row.id])
        await accept(self.ide, row.chapter or 0)

    async def send_back(self, row: Row) -> None:
        await send_back(self.ide, row.chapter or 0)

    async def findings(self, row: Row) -> None:
        rows = [Row(_issue_line(issue), issue, lines(review_report.details(issue))) for issue in row.value]
        if issue := await self.ide.choose(t("pipeline.findings"), rows):
            self.ide.open(row.chapter or 0, quote=issue.evidence)

    def resume(self) -> None:
        self.ide.run("resume_run")
