"""The inspector pane: one commit's verdict, facts, changes, projection writers and backup."""

from collections.abc import Awaitable, Sequence
from typing import NamedTuple

from webnovel_tui.commits.artifacts import as_uncertain
from webnovel_tui.commits.commit import WRITERS, Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.facts.wording import describe
from webnovel_tui.i18n import t
from webnovel_tui.interchange.extraction import Uncertain
from webnovel_tui.interchange.summary import digest_of
from webnovel_tui.storage import files
from webnovel_tui.tui.features.ledger import ruling_dialogs
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane, local_time
from webnovel_tui.tui.features.ledger.queue import question_line
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import (
    BAD,
    GOOD,
    MUTED,
    WARN,
    Words,
    labelled,
    line,
    paragraphs,
    plain,
    quoted,
)
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions

_RESULT_MARKS = {"done": ("✓", GOOD), "skipped": ("–", MUTED), "pending": ("…", WARN), "failed": ("✗", BAD)}


class WriterResult(NamedTuple):
    name: str
    result: str
    cause: str


class UncommittedFact(NamedTuple):
    """A fact that is shown but not in the ledger: held, replaced, or part of a rejected commit."""

    fact: Fact
    held: bool = False


class InspectorPane(LedgerPane):
    EMPTY = "story.no_commit"

    def overview(self, at: int) -> Sequence[Row]:
        commit = self.project.commits.latest(at)
        committed = section(
            "story.facts", (self.fact_row(f, dated=False) for f in _events_first(self.ledger.facts(at)))
        )
        if commit is None:
            return committed
        names = commit.extraction_result.names
        if not commit.accepted:
            proposed = (self._uncommitted_row(fact, names) for fact in _events_first(facts_of(commit)))
            return [*self._rejection_rows(commit), *section("story.proposed", proposed), *committed]
        writers = [self._writer_row(writer) for writer in self._writer_results(at)]
        held = (fact for fact in ruling_actions.held(self.project) if fact.chapter == at)
        return [
            *(row for row in writers if row.value.result == "failed"),
            *self._question_rows(commit),
            *section("story.held", (self._uncommitted_row(f, names, held=True) for f in held)),
            self._summary_row(commit),
            *self._change_rows(commit, names),
            *committed,
            *section("story.writers", (row for row in writers if row.value.result != "failed")),
        ]

    def heading(self) -> Words:
        at = self.ide.as_of
        commit, status = self.project.commits.latest(at), self.ide.chapters.get(at)
        if commit is None:
            return ""
        if not commit.accepted:
            live = self.project.commits.attempt(at) is not None
            return line(
                (t("story.rejected"), f"bold {BAD}"), t("story.old_facts_live" if live else "story.unbooked")
            )
        marks = (
            line(_RESULT_MARKS[writer.result], t(f"ledger.writer_{writer.name}"), gap="")
            for writer in self._writer_results(at)
        )
        version = backup.version(self.project.book, at)
        time = f"{version.time.astimezone():%m-%d %H:%M}" if version and version.current else ""
        saved = (t("story.backed_up", time=time), GOOD) if time else (t("story.no_backup"), MUTED)
        stale = t("story.stale", key=self.ide.key("next_step")) if status and status.state == "stale" else ""
        verdict = line((t("story.accepted"), f"bold {GOOD}"), line(*marks), saved, gap="  ")
        return paragraphs(verdict, plain(stale, WARN))

    def _summary_row(self, commit: Commit) -> Row:
        digest, score = digest_of(commit.extraction_result), commit.review_result.score
        nodes = commit.fulfillment_result
        about = [t("story.revision", number=commit.meta.revision or 1), local_time(commit.meta.committed_at)]
        if score is not None:
            about.append(t("story.points", score=score))
        summary = digest.summary or t("story.imported" if commit.meta.imported else "story.no_summary")
        covered = t(
            "story.nodes_covered",
            covered=len(nodes.covered_nodes),
            planned=len(nodes.planned_nodes),
            unchecked=len(nodes.unchecked_nodes),
        )
        detail = paragraphs(
            plain(" · ".join(filter(None, about)), MUTED),
            summary,
            labelled("story.handoff", digest.handoff),
            covered if nodes.planned_nodes else "",
        )
        return Row(labelled("story.summary", " ".join(summary.split())), detail=detail, id="summary")

    def _rejection_rows(self, commit: Commit) -> list[Row]:
        """Why the commit was rejected, each reason with its quotation if it has one."""
        review, pending = commit.review_result, list(map(as_uncertain, commit.disambiguation_result.pending))
        rows = []
        for reason in commit.reasons():
            issue = next((i for i in review.issues if i.blocks and reason.endswith(i.description)), None)
            name = None if issue else next((item for item in pending if f"“{item.mention}”" in reason), None)
            if issue:
                quote, advice = issue.evidence, issue.fix_hint or t("story.advice_text")
            elif name:
                quote, advice = name.context, t("story.advice_name")
            else:
                quote, advice = "", t("story.advice_text")
            detail = paragraphs(reason, quoted(quote), plain(advice, MUTED))
            rows.append(Row(line(("✗", BAD), reason), name, detail, chapter=commit.number, quote=quote))
        return rows

    def _question_rows(self, commit: Commit) -> list[Row]:
        rows = []
        for number, pending, item in self.ledger.questions():
            if number == commit.number:
                text = question_line(self.ledger, number, pending, item)
                detail = paragraphs(text, quoted(item.context))
                rows.append(Row(text, item, detail, chapter=number, quote=item.context))
        for unused in commit.extraction_result.unused:
            rows.append(Row(line(("!", WARN), unused.text()), detail=unused.text()))
        return rows

    def _change_rows(self, commit: Commit, names: dict[str, str]) -> list[Row]:
        earlier = self.project.commits.previous(commit)
        if earlier is None:
            return []
        old, new = ({fact.key: fact for fact in facts_of(one)} for one in (earlier, commit))
        names = earlier.extraction_result.names | names
        rows = [self._uncommitted_row(new[key], names, mark=("+", GOOD)) for key in new if key not in old]
        rows += [self._uncommitted_row(old[key], names, mark=("−", BAD)) for key in old if key not in new]
        return section("story.changes", rows) or [Row(plain(t("story.no_changes"), MUTED))]

    def _uncommitted_row(
        self, fact: Fact, names: dict[str, str], held: bool = False, mark: tuple[str, str] = ("?", WARN)
    ) -> Row:
        words = describe(fact, lambda one: names.get(one) or self.ledger.roster.name(one, fact.chapter))
        detail = paragraphs(words, quoted(fact.quote), plain(t("story.held_why") if held else "", MUTED))
        quote = "" if held else fact.quote
        return Row(line(mark, words), UncommittedFact(fact, held), detail, chapter=fact.chapter, quote=quote)

    def _writer_results(self, at: int) -> list[WriterResult]:
        results, writers = self.ledger.results(at), []
        for name in WRITERS:
            result, _, cause = results.get(name, "pending").partition(":")
            writers.append(WriterResult(name, result, cause))
        return writers

    def _writer_row(self, writer: WriterResult) -> Row:
        said = commit_actions.result_text(writer.name, f"{writer.result}:{writer.cause}")
        text = line(_RESULT_MARKS[writer.result], t(f"ledger.writer_{writer.name}"), (said, MUTED))
        return Row(text, writer, paragraphs(text, t(f"story.about_{writer.name}")), id=writer.name)

    def keys(self) -> Sequence[Key]:
        status = self.ide.chapters.get(self.ide.as_of)
        uncommitted = status is None or status.state in ("planned", "draft")
        keys = [
            Key("r", "story.retry", self.retry, writes=True),
            Key("b", "story.book_it", self.accept_held, writes=True),
            Key("q", "story.settle", self.settle),
            self.correct_key,
            self.strike_key,
            self.add_key,
            Key("j", "story.json", self.json, row=False),
            Key("p", "story.prompts", self.prompts, row=False),
            Key("u", "story.undo_commit", self.undo, row=False, writes=True),
            Key("w", "story.withdraw", self.withdraw, row=False, writes=True),
        ]
        return [key for key in keys if not (uncommitted and key.method in (self.json, self.withdraw))]

    def offers(self, key: Key, row: Row) -> bool:
        held = isinstance(row.value, UncommittedFact) and row.value.held
        if key.method == self.retry:
            return isinstance(row.value, WriterResult) and row.value.result in ("failed", "pending")
        if key.method == self.settle:
            return isinstance(row.value, Uncertain)
        if key.method == self.accept_held:
            return held
        return (held and key.method == self.strike) or super().offers(key, row)

    async def strike(self, row: Row) -> None:
        await ruling_dialogs.strike(
            self.ide, row.value.fact if isinstance(row.value, UncommittedFact) else row.value
        )

    async def accept_held(self, row: Row) -> None:
        await ruling_dialogs.save_fact(self.ide, row.value.fact)

    async def retry(self, row: Row) -> None:
        await ruling_dialogs.retry(self.ide, self.ide.as_of, row.value.name)

    def settle(self, row: Row) -> object:
        return self.ide.show_pane("queue")

    async def json(self) -> None:
        number = self.ide.as_of
        if commit := await self.ide.compute(lambda: self.project.commits.latest(number)):
            await self.ide.view(
                self.project.book.paths.commit(number).name, files.json_bytes(commit.document()).decode()
            )

    def prompts(self) -> None:
        self.ide.run("prompts")

    def undo(self) -> Awaitable[None]:
        return ruling_dialogs.undo(self.ide, self.ide.as_of)

    def withdraw(self) -> Awaitable[None]:
        return ruling_dialogs.withdraw(self.ide, self.ide.as_of)


def _events_first(facts: list[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: {"entity": 1, "alias": 2, "appearance": 3}.get(fact.kind, 0))
