"""The timeline pane: when and where each chapter happens, beside what the volume's timeline planned."""

from collections.abc import Sequence
from functools import cache

from webnovel_tui.book.identity import Identities
from webnovel_tui.book.timeline import countdowns
from webnovel_tui.facts.kinds import Fact
from webnovel_tui.i18n import t
from webnovel_tui.projections.ledger import SceneRow
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import (
    ACCENT,
    HEADING,
    MUTED,
    WARN,
    DeferredText,
    Words,
    labelled,
    line,
    paragraphs,
    plain,
)

_NOT_EVENTS = ("appearance", "alias", "entity")


def _chapter_lines(identities: Identities, number: int, happened: str, summary: str, planned: str) -> Words:
    first = line((identities.label(number), ACCENT), happened or (summary or t("story.not_told"), MUTED))
    return paragraphs(first, plain(f"  {t('story.planned')} {planned}" if planned else "", MUTED))


class TimelinePane(LedgerPane):
    EMPTY = "story.no_timeline"

    def overview(self, at: int) -> Sequence[Row]:
        book, statuses = self.project.book, self.ide.chapters
        plans, identities = cache(book.planned_times), book.identities
        committed = {row.number: row for row in self.ledger.chapters(at) if row.status == "accepted"}
        rows = []
        for number in sorted({*committed, *(n for n in statuses if n <= at)}, reverse=True):
            chapter = committed.get(number)
            plan = plans(statuses[number].volume).get(number) if number in statuses else None
            happened = " · ".join(filter(None, (chapter.time, chapter.location))) if chapter else ""
            planned = " ".join(filter(None, (plan.anchor, plan.countdown))) if plan else ""
            summary = chapter.summary if chapter else ""
            if happened or planned or summary:
                text = DeferredText(_chapter_lines, identities, number, happened, summary, planned)
                rows.append(Row(text, number, chapter=number, id=str(number), words=f"{number} {summary}"))
        return rows

    def heading(self) -> Words:
        if self.opened_row:
            return plain(f"‹ {self.chapter_label(self.opened_row.value)}", HEADING)
        book, at = self.project.book, self.ide.as_of
        running = countdowns(book.volume_text(book.volume_of(at), "时间线"), book.places(book.volume_of(at)))
        shown = []
        for countdown in running:
            left = countdown.trigger - at
            if left >= 0:
                due = t("story.due_in", count=left) if left else t("story.due_now")
                shown.append(line((f"◷ {countdown.name}", WARN), (due, MUTED)))
        return paragraphs(*shown)

    def _events(self, number: int) -> list[Fact]:
        return [fact for fact in self.ledger.facts(number) if fact.kind not in _NOT_EVENTS]

    def _scene_row(self, scene: SceneRow) -> Row:
        present = t("story.comma").join(
            self.ledger.roster.name(one, scene.chapter) for one in scene.characters
        )
        text = line((scene.location, ACCENT), scene.summary)
        detail = paragraphs(text, labelled("story.present", present))
        return Row(text, detail=detail, chapter=scene.chapter, line=scene.start_line)

    def page(self, row: Row, at: int) -> Sequence[Row]:
        if row.value > at:
            return ()
        scenes = section("story.scenes", map(self._scene_row, self.ledger.scenes(row.value)))
        return scenes + section(
            "story.events", (self.fact_row(f, dated=False) for f in self._events(row.value))
        )

    def detail(self, row: Row) -> Words:
        if not isinstance(number := row.value, int):
            return super().detail(row)
        book, chapter = self.project.book, self.ledger.chapter(number)
        plan = book.planned_times(book.volume_of(number)).get(number)
        planned = (plan.anchor, plan.span, plan.countdown, plan.note) if plan else ()
        return paragraphs(
            labelled("story.planned", " · ".join(filter(None, planned))),
            labelled(
                "story.happened",
                " · ".join(filter(None, (chapter.time, chapter.location))) if chapter else "",
            ),
            chapter.summary if chapter else "",
            *(line(("·", MUTED), self.describe(event)) for event in self._events(number)),
        )

    def keys(self) -> Sequence[Key]:
        return [self.open_or_back_key, self.correct_key, self.strike_key]
