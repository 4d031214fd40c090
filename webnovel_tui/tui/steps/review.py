"""Steps 3 and 4 in the IDE: findings that jump to their line, and edits taken hunk by hunk."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from webnovel_tui.book import assets
from webnovel_tui.book.diff import Hunk
from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.i18n import t, t_or
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.models import setup
from webnovel_tui.tui.steps.approval import Hunks
from webnovel_tui.tui.steps.work import do, look, task_for
from webnovel_tui.tui.widgets.listpane import Key, ListPane
from webnovel_tui.tui.widgets.rows import TOP, Row
from webnovel_tui.tui.widgets.text import BAD, GOOD, MUTED, WARN, Words, line, lines
from webnovel_tui.workflows.write import polishing, report, reviewing
from webnovel_tui.workflows.write.polishing import Polish

if TYPE_CHECKING:
    from webnovel_tui.tui.ide import Ide

_NODE_STYLES = {"covered": GOOD, "missed": BAD, "waived": MUTED, "unchecked": WARN}


class Node(NamedTuple):
    node: object
    mark: str


async def review(ide: Ide, number: int, again: bool = False, by_hand: bool = False) -> None:
    before = ide.editor.text
    await do(ide, number, partial(reviewing.review, again=again), by_hand=by_hand)
    if ide.chapter == number:
        # Someone who went on typing while the model read must not lose their cursor.
        await ide.show_pane("review", focus=ide.editor.text == before)
    else:
        ide.notify(t("steps.review_ready", chapter=ide.project.book.label(number)))


async def blockers(ide: Ide, number: int) -> None:
    await ide.show_pane("review")
    ide.notify(t("steps.mend_first"), "warning")


async def approve(ide: Ide, number: int) -> None:
    await do(ide, number, reviewing.approve)
    ide.editor.focus_text()


async def polish(ide: Ide, number: int, again: bool = False, by_hand: bool = False) -> None:
    proposal = await do(ide, number, partial(polishing.polish, again=again), by_hand=by_hand)
    if proposal.new == proposal.old:
        ide.notify(t("steps.nothing_to_polish"))
    await _offer(ide, number, t("write.step_4"), proposal, polished=True)


async def have_fixed(ide: Ide, number: int, issues: list[str], step: str = "review") -> None:
    if ide.editor.save() and (
        await look(ide, number, lambda task: task.can_ask("writer")) or await setup.add(ide)
    ):
        proposal = await do(ide, number, partial(polishing.fix, issues=issues, step=step))
        if proposal.new == proposal.old:
            ide.notify(t("steps.no_fix"), "warning")
            await do(ide, number, lambda task: task.try_again("fix"))
        await _offer(ide, number, t("steps.have_fixed"), proposal, polished=False)


async def _offer(ide: Ide, number: int, title: str, proposal: Polish, polished: bool) -> None:
    def why(hunk: Hunk) -> str:
        reasons = (change.reason + t("steps.risky") * change.risky for change in proposal.within(hunk))
        return "；".join(filter(None, reasons)) or t("steps.typesetting")

    def safe(hunk: Hunk) -> bool:
        return not any(change.risky for change in proposal.within(hunk))

    text: str | None = proposal.new
    if proposal.new != proposal.old:
        view = DiffView(proposal.old, proposal.new, accept=safe, note=why)
        text = await ide.dialog(Hunks(ide, f"{ide.project.book.label(number)} · {title}", view))
    if text is not None:
        await do(ide, number, partial(polishing.apply, proposal=proposal, text=text, polished=polished))


class ReviewPane(ListPane):
    EMPTY = "steps.review_empty"
    KEYS = (
        Key("y", "steps.tick", "tick", writes=True),
        Key("f", "steps.have_fixed", "fix", writes=True),
        Key("w", "steps.waive", "waive", writes=True),
        Key("n", "steps.miss", "miss", writes=True),
        Key("b", "steps.see_earlier", "see_earlier"),
        Key("l", "brief.lesson", "lesson", writes=True),
    )
    _headline: Words = ""
    _listed = 0

    @property
    def number(self) -> int:
        return self.ide.chapter or 1

    def load(self) -> Sequence[Row]:
        verdict = reviewing.current(task_for(self.ide, self.number)) if self.ide.chapter else None
        self._headline = ""
        if verdict is None:
            return ()
        issues = verdict.review.issues
        self._headline = line(
            (report.headline(verdict.review), MUTED), "" if issues else t("write.no_findings")
        )
        nodes = [
            Row(
                line((f"{report.NODE_MARKS[mark]} {t(f'write.node_{mark}')}", _NODE_STYLES[mark]), str(node)),
                Node(node, mark),
                t("steps.node_about"),
                id=f"node {node}",
            )
            for node, mark in report.nodes_of(verdict.nodes)
        ]
        urgent = sum(issue.blocks or (issue.open and issue.source != "rule") for issue in issues)
        rows = list(map(self._row, issues))
        return [*rows[:urgent], *nodes, *rows[urgent:]]

    def _row(self, issue: Issue) -> Row:
        style = BAD if issue.blocks else MUTED if not issue.open or issue.severity == "low" else WARN
        kind = t_or(f"write.category_{issue.category}", issue.category)
        text = line((report.standing_of(issue), style), (kind, MUTED), report.gist(issue))
        at = int(issue.location) if issue.location.isdecimal() else 0
        detail = lines([issue.description, *report.details(issue)])
        return Row(
            text, issue, detail, self.number, at, issue.evidence, f"{issue.evidence}{issue.description}{at}"
        )

    def heading(self) -> Words:
        return self._headline

    def start_at(self) -> str | None:
        """Another chapter's review is read from its top, where the blockers are."""
        before, self._listed = self._listed, self.number if self._headline else 0
        return None if before == self._listed else TOP

    def offers(self, key: Key, row: Row) -> bool:
        if isinstance(node := row.value, Node):
            return key.method in ("tick", "miss", "waive") or (key.method == "fix" and node.mark == "missed")
        issue: Issue = row.value
        wanted = {"fix": issue.open, "waive": not issue.fixed, "see_earlier": issue.conflict_chapter}
        return bool(wanted.get(key.method, key.method in ("choose", "lesson")))

    async def _mark(self, node: Node, mark: str) -> None:
        mark = "unchecked" if node.mark == mark else mark
        self.rows.action_cursor_down()
        await do(self.ide, self.number, partial(reviewing.mark_node, node=node.node, mark=mark))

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
            await do(self.ide, self.number, partial(reviewing.waive, issue=row.value, reason=reason))

    async def fix(self, row: Row) -> None:
        value = row.value
        words = polishing.missed(value.node) if isinstance(value, Node) else polishing.wording(value)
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
