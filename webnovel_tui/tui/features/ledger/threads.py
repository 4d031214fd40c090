"""The threads pane: open loops (伏笔) and promises by urgency, then those paid off, then world rules."""

from collections.abc import Awaitable, Sequence

from webnovel_tui.facts.kinds import THREAD_KINDS, Fact, ThreadStep
from webnovel_tui.facts.threads import Thread
from webnovel_tui.facts.vocabulary import LOOP_WEIGHTS
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.ledger import ruling_dialogs
from webnovel_tui.tui.features.ledger.ledger_pane import LedgerPane
from webnovel_tui.tui.shell.list_pane import Key
from webnovel_tui.tui.widgets.charts import bar
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import (
    ACCENT,
    BAD,
    GOOD,
    HEADING,
    MUTED,
    WARN,
    DeferredText,
    Words,
    line,
    paragraphs,
    plain,
    quoted,
)


class ThreadsPane(LedgerPane):
    EMPTY = "story.no_threads"

    def overview(self, at: int) -> Sequence[Row]:
        threads = [*self.ledger.threads("loop", at), *self.ledger.threads("promise", at)]
        waiting = sorted((one for one in threads if not one.closing), key=lambda one: -one.urgency(at))
        closed = sorted((one for one in threads if one.closing), key=lambda one: -one.steps[-1].chapter)
        groups = {
            "overdue": [one for one in waiting if one.overdue(at)],
            "open_loops": [one for one in waiting if one.kind == "loop" and not one.overdue(at)],
            "open_promises": [one for one in waiting if one.kind == "promise" and not one.overdue(at)],
            "paid_off": closed,
            "rules": self.ledger.threads("rule", at),
        }
        unplaced = (fact for fact in self.ledger.dangling(at) if isinstance(fact, ThreadStep))
        rows = section("story.dangling", map(self.fact_row, unplaced))
        for name, members in groups.items():
            rows += section(f"story.{name}", (self._row(one, at) for one in members))
        return rows

    def _row(self, thread: Thread, at: int) -> Row:
        first = thread.steps[0]
        return Row(
            DeferredText(self._thread_line, thread, at),
            thread,
            chapter=first.chapter or None,
            quote=first.quote,
            id=f"{first.chapter}{first.kind}{first.step}{thread.content}",
            words=f"{term(thread.tier)} {first.quote}",
        )

    def _thread_line(self, thread: Thread, at: int) -> Words:
        if thread.kind == "rule":
            mark = ("✗", BAD) if thread.closing else ("§", MUTED)
        elif thread.closing:
            mark = "✓", GOOD
        elif thread.overdue(at):
            mark = "!", BAD
        else:
            mark = "◐" if len(thread.steps) > 1 else "○", ACCENT
        due = "" if thread.closing or not thread.due else self._due_text(thread, at)
        return line(mark, (due, BAD if thread.overdue(at) else WARN), thread.content)

    def _due_text(self, thread: Thread, at: int) -> str:
        left = thread.due - at
        if left < 0:
            return t("story.late_by", count=-left)
        return t("story.due_in", count=left) if left else t("story.due_now")

    def page(self, row: Row, at: int) -> Sequence[Row]:
        same = (
            one
            for one in self.ledger.threads(row.value.kind, at)
            if one.steps[0].key == row.value.steps[0].key
        )
        return [self.fact_row(step, self._step_line(step), dated=False) for one in same for step in one.steps]

    def _step_line(self, step: ThreadStep) -> Words:
        return line(
            (self.chapter_label(step.chapter), MUTED), (t(f"story.step_{step.step}"), "bold"), step.note
        )

    def heading(self) -> Words:
        return plain(f"‹ {self.opened_row.value.content}", HEADING) if self.opened_row else ""

    def detail(self, row: Row) -> Words:
        thread, at = row.value, self.ide.as_of
        if not isinstance(thread, Thread):
            return super().detail(row)
        pressure: Words = ""
        if thread.kind != "rule" and not thread.closing:
            due = (
                t("story.due_by", chapter=self.chapter_label(thread.due)) if thread.due else t("story.no_due")
            )
            gauge = bar(thread.urgency(at) / max(LOOP_WEIGHTS.values()))
            pressure = line(
                (t("story.urgency"), MUTED), (gauge, WARN), (f"{term(thread.tier)} · {due}", MUTED)
            )
        steps = (paragraphs(self._step_line(step), quoted(step.quote)) for step in thread.steps)
        return paragraphs(plain(thread.content, "bold"), pressure, *steps)

    def fact_in(self, row: Row) -> Fact | None:
        return row.value.steps[0] if isinstance(row.value, Thread) else super().fact_in(row)

    def keys(self) -> Sequence[Key]:
        return [
            self.open_or_back_key,
            Key("p", "story.pay_off", self.pay_off, writes=True),
            Key("v", "story.advance", self.advance, writes=True),
            self.add_key,
            self.correct_key,
            self.strike_key,
        ]

    def offers(self, key: Key, row: Row) -> bool:
        thread = row.value
        if key.method == self.enter:
            return isinstance(thread, Thread)
        if key.method in (self.pay_off, self.advance):
            return isinstance(thread, Thread) and not thread.closing and thread.kind != "rule"
        return super().offers(key, row)

    def add(self) -> Awaitable[None]:
        return ruling_dialogs.add_fact(self.ide, kinds=THREAD_KINDS)

    async def pay_off(self, row: Row) -> None:
        await ruling_dialogs.add_thread_step(self.ide, row.value, "close")

    async def advance(self, row: Row) -> None:
        await ruling_dialogs.add_thread_step(self.ide, row.value, "advance")
