"""The pacing pane: charts of strands, hooks and scores, then waivers and debts."""

from collections.abc import Awaitable, Sequence

from textual.content import Content

from webnovel_tui.facts.debts import Debt
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t, t_or
from webnovel_tui.projections.chapter_rows import ChapterRow
from webnovel_tui.projections.pacing import STRANDS, TARGET_SHARES
from webnovel_tui.tui.features.ledger import ruling_dialogs
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.charts import sparkline
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import (
    ACCENT,
    BAD,
    GOOD,
    MUTED,
    WARN,
    Words,
    labelled,
    line,
    pad,
    paragraphs,
    plain,
)

_STRENGTHS = {"weak": 1, "medium": 2, "strong": 3}
_FIGURE_CELLS = 8
_FEWEST_CHARTED = 8
_RECENT_EVENTS = 12


def _score(row: ChapterRow) -> str:
    return "" if row.score is None else t("story.points", score=row.score)


def _off_target(strand: str, share: float) -> str:
    low, high = TARGET_SHARES[strand]
    if share < low:
        return "↓"
    return "↑" if share > high else ""


class PacingPane(LedgerPane):
    EMPTY = "story.no_pacing"
    CHARTED = True

    def overview(self, at: int) -> Sequence[Row]:
        pacing, debts = self.ledger.pacing(at), self.ledger.debts(at)
        signals = [
            Row(plain(f"! {signal.text()}", WARN), detail=signal.text()) for signal in pacing.signals()
        ]
        waivers = [
            Row(
                line((self.chapter_label(number), MUTED), waiver["what"]),
                detail=paragraphs(waiver["what"], labelled("story.reason", waiver["reason"])),
                chapter=number,
            )
            for number, waiver in self.ledger.notes("waivers")[::-1]
            if number <= at
        ]
        return [
            *signals,
            *section("story.debts", (self._debt_row(debt) for debt in debts if debt.owed)),
            *section("story.recent_chapters", map(self._chapter_row, pacing.recent[::-1])),
            *section("story.waivers", waivers),
            *section("story.debts_settled", (self._debt_row(debt) for debt in debts if not debt.owed)),
        ]

    def _chapter_row(self, row: ChapterRow) -> Row:
        signals = " · ".join(filter(None, map(term, (row.strand, row.hook_type, row.hook_strength))))
        text = line((self.chapter_label(row.number), MUTED), signals, (_score(row), MUTED))
        detail = paragraphs(text, labelled("story.hook", row.hook), labelled("story.handoff", row.handoff))
        # The hook is at the end of the chapter.
        last_line = max((scene.end_line for scene in self.ledger.scenes(row.number)), default=0)
        return Row(
            text, detail=detail, chapter=row.number, line=last_line, id=str(row.number), words=row.hook
        )

    def _debt_row(self, debt: Debt) -> Row:
        colour = WARN if debt.owed else GOOD
        if debt.status == "overdue":
            colour = BAD
        kind, rationale = t_or(f"story.debt_{debt.type}", debt.type), str(debt.waiver["rationale_type"])
        text = line(
            (term(debt.status), colour), kind, f"{debt.amount:.2f}", (self.chapter_label(debt.chapter), MUTED)
        )
        detail = paragraphs(
            line(text, (t("story.due_by", chapter=self.chapter_label(debt.due)) if debt.due else "", MUTED)),
            labelled("story.reason", line(t_or(f"story.why_{rationale.lower()}", rationale), debt.reason)),
            labelled("story.payback", str(debt.waiver["payback_plan"])),
            *(
                line(
                    (self.chapter_label(chapter), MUTED), t_or(f"story.event_{event}", event), f"{amount:.2f}"
                )
                for chapter, event, amount in debt.events[-_RECENT_EVENTS:]
            ),
        )
        return Row(text, debt, detail, chapter=debt.chapter or None, id=debt.id)

    def heading(self) -> Words:
        """A row for each strand and a column for each chapter, so that the chart reads without colour."""
        pacing = self.ledger.pacing(self.ide.as_of)
        if not pacing.recent:
            return ""
        names = [
            plain(name.capitalize()) for name in (*map(term, STRANDS), t("story.hook"), t("story.score"))
        ]
        left = max(name.cell_length for name in names) + 1
        rows = pacing.recent[-max(_FEWEST_CHARTED, self.columns - left - _FIGURE_CELLS) :]
        lanes, shares = [], pacing.shares()
        for strand, share in shares.items():
            arrow = _off_target(strand, share) if any(shares.values()) else ""
            marks = Content("").join(
                [plain("■", ACCENT) if row.strand == strand else plain("·", MUTED) for row in rows]
            )
            lanes.append(line(marks, (f"{share:.0%}{arrow}", WARN if arrow else MUTED)))
        lanes.append(plain(sparkline([_STRENGTHS.get(row.hook_strength) for row in rows], 4), ACCENT))
        lanes.append(line((sparkline([row.score for row in rows], 100), ACCENT), (_score(rows[-1]), MUTED)))
        span = plain(f"{self.chapter_label(rows[0].number)} – {self.chapter_label(rows[-1].number)}", MUTED)
        return paragraphs(*(pad(name, left) + lane for name, lane in zip(names, lanes, strict=True)), span)

    def keys(self) -> Sequence[Key]:
        return [
            Key("p", "story.pay", self.pay, writes=True),
            Key("w", "story.waive", self.waive, row=False, writes=True),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        if key.method == self.pay:
            return isinstance(row.value, Debt) and row.value.owed
        return super().offers(key, row)

    async def pay(self, row: Row) -> None:
        await ruling_dialogs.pay(self.ide, row.value)

    def waive(self) -> Awaitable[None]:
        return ruling_dialogs.waive(self.ide)
