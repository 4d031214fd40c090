"""A review's findings, which jump to their line, and the outline's nodes to tick off."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from webnovel_tui.book import assets
from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.i18n import t, t_or
from webnovel_tui.tui.features.steps.review import have_fixed
from webnovel_tui.tui.features.steps.step_jobs import run_task, task_for
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import TOP, Row
from webnovel_tui.tui.widgets.text import BAD, GOOD, MUTED, WARN, Words, line, lines
from webnovel_tui.workflows.write import polish_step, review_report, review_step, waivers

_NODE_STYLES = {"covered": GOOD, "missed": BAD, "waived": MUTED, "unchecked": WARN}


class Node(NamedTuple):
    node: object
    mark: str


class ReviewPane(ListPane):
    EMPTY = "steps.review_empty"
    _headline: Words = ""
    _listed = 0

    @property
    def number(self) -> int:
        return self.ide.chapter or 1

    def load(self) -> Sequence[Row]:
        verdict = review_step.current(task_for(self.ide, self.number)) if self.ide.chapter else None
        self._headline = ""
        if verdict is None:
            return ()
        issues = verdict.review.issues
        self._headline = line(
            (review_report.headline(verdict.review), MUTED), "" if issues else t("write.no_findings")
        )
        nodes = [
            Row(
                line(
                    (f"{review_report.NODE_MARKS[mark]} {t(f'write.node_{mark}')}", _NODE_STYLES[mark]),
                    str(node),
                ),
                Node(node, mark),
                t("steps.node_about"),
                id=f"node {node}",
            )
            for node, mark in review_report.nodes_of(verdict.nodes)
        ]
        urgent = sum(issue.blocks or (issue.open and issue.source != "rule") for issue in issues)
        rows = list(map(self._row, issues))
        return [*rows[:urgent], *nodes, *rows[urgent:]]

    def _row(self, issue: Issue) -> Row:
        style = BAD if issue.blocks else MUTED if not issue.open or issue.severity == "low" else WARN
        kind = t_or(f"write.category_{issue.category}", issue.category)
        text = line((review_report.status_of(issue), style), (kind, MUTED), review_report.gist(issue))
        at = int(issue.location) if issue.location.isdecimal() else 0
        detail = lines([issue.description, *review_report.details(issue)])
        return Row(
            text, issue, detail, self.number, at, issue.evidence, f"{issue.evidence}{issue.description}{at}"
        )

    def heading(self) -> Words:
        return self._headline

    def start_at(self) -> str | None:
        """Another chapter's review is read from its top, where the blockers are."""
        before, self._listed = self._listed, self.number if self._headline else 0
        return None if before == self._listed else TOP

    def keys(self) -> Sequence[Key]:
        return [
            Key("y", "steps.tick", self.tick, writes=True),
            Key("f", "steps.have_fixed", self.fix, writes=True),
            Key("w", "steps.waive", self.waive, writes=True),
            Key("n", "steps.miss", self.miss, writes=True),
            Key("b", "steps.see_earlier", self.see_earlier),
            Key("l", "brief.lesson", self.lesson, writes=True),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        if isinstance(node := row.value, Node):
            if key.method == self.fix:
                return node.mark == "missed"
            return key.method in (self.tick, self.miss, self.waive)
        issue: Issue = row.value
        match key.method:
            case self.fix:
                return issue.open
            case self.waive:
                return not issue.fixed
            case self.see_earlier:
                return bool(issue.conflict_chapter)
        return key.method in (self.choose, self.lesson)

    async def _mark(self, node: Node, mark: str) -> None:
        mark = "unchecked" if node.mark == mark else mark
        self.rows.action_cursor_down()
        await run_task(self.ide, self.number, partial(waivers.mark_node, node=node.node, mark=mark))

    async def tick(self, row: Row) -> None:
        await self._mark(row.value, "covered")

    async def miss(self, row: Row) -> None:
        await self._mark(row.value, "missed")

    async def waive(self, row: Row) -> None:
        if isinstance(row.value, Node):
            await self._mark(row.value, "waived")
        elif (
            reason := await self.ide.ask(t("steps.waive"), row.value.waived, t("steps.waive_about"))
        ) is not None:
            await run_task(self.ide, self.number, partial(waivers.waive, issue=row.value, reason=reason))

    async def fix(self, row: Row) -> None:
        value = row.value
        words = (
            polish_step.missed(value.node) if isinstance(value, Node) else polish_step.issue_for_model(value)
        )
        await have_fixed(self.ide, self.number, [words])

    def see_earlier(self, row: Row) -> None:
        self.ide.open(row.value.conflict_chapter, quote=row.value.conflict_quote or row.value.conflicts_with)

    async def lesson(self, row: Row) -> None:
        ide, number = self.ide, self.number
        if text := await ide.ask(
            t("brief.lesson"), row.value.fix_hint or row.value.description, t("brief.lesson_about")
        ):
            await ide.compute(
                lambda: assets.keep_passage(ide.project.book.paths.assets, "feedback", text, number, "review")
            )
            ide.notify(t("brief.kept_feedback", text=text))
