"""The brief line by line, with each line's source, and what the budget left out."""

from collections.abc import Sequence
from pathlib import Path

from webnovel_tui.context.brief import PARTS
from webnovel_tui.context.idea_lines import for_chapter
from webnovel_tui.context.lines import Line
from webnovel_tui.context.thread_lines import thread_key
from webnovel_tui.contracts import store
from webnovel_tui.facts.kinds import THREAD_KINDS
from webnovel_tui.i18n import t
from webnovel_tui.interchange.bible.reading import page_with
from webnovel_tui.tui.features.steps.brief import edit, note, readable, size_of
from webnovel_tui.tui.features.steps.step_jobs import read_task, run_task, task_for
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, WARN, Words, line, paragraphs, plain, quoted
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task

_LONGEST_IDEA = 600


class BriefPane(ListPane):
    EMPTY = "brief.empty"
    WRAP = True
    _heading_words: Words = ""

    def load(self) -> Sequence[Row]:
        if (number := self.ide.chapter) is None:
            return ()
        task = task_for(self.ide, number)
        # The first search of the craft tables takes seconds, so it waits until the author asks.
        if not store.chapter_path(task.book, number).exists():
            sent = for_chapter(task.book, number, brief_step.readable_ideas(task), _LONGEST_IDEA)
            return [*(self._row(task, one, []) for one in sent), *self._outline_only(task)]
        brief, pins = brief_step.build(task, persist=False), task.work.pins
        self._heading_words = plain(size_of(brief), MUTED)
        rows: list[Row] = []
        for part, title in PARTS.items():
            rows += [Row(title, heading=True)]
            rows += [
                self._row(task, one, pins) for one in brief.lines if one.part == part and one.text.strip()
            ]
        return [
            *rows,
            *section("brief.left_out_title", (self._row(task, one, pins) for one in brief.left_out)),
        ]

    def _outline_only(self, task: Task) -> list[Row]:
        outline = task.book.filled_outline(task.number)
        words = t(
            "brief.not_yet",
            key=self.ide.key(
                "next_step" if task.project.state(task.number) in ("planned", "draft") else "step_choices"
            ),
        )
        self._heading_words = plain(words, MUTED) if outline and not task.book.read_only else ""
        texts = filter(str.strip, outline.filled_lines()[1:]) if outline else ()
        return [
            Row(readable(text.removeprefix("- ")), outline and outline.path, quote=text.strip())
            for text in texts
        ]

    def _row(self, task: Task, one: Line, pins: list[str]) -> Row:
        pinned = bool(one.key) and one.key in pins
        words = readable(one.text.removeprefix("- "))
        text = line((t("brief.pinned") if pinned else "", WARN), (one.group, ACCENT), words)
        return Row(
            text, one, id=f"{one.key or one.whole} {one.part}", chapter=one.chapter or None, quote=one.quote
        )

    def heading(self) -> Words:
        return self._heading_words

    def detail(self, row: Row) -> Words:
        if not isinstance(one := row.value, Line) or not self.has_focus_within:
            return ""
        where = self.ide.project.book.label(one.chapter) if one.chapter else ""
        return paragraphs(
            line((t(f"brief.source_{one.source}"), MUTED), where),
            quoted(one.quote if one.source != "outline" else ""),
        )

    def on_descendant_focus(self) -> None:
        """It reads nothing, so it is painted in the same frame as the focus."""
        self.show_detail(self.detail(self.rows.current) if self.rows.current else "")

    on_descendant_blur = on_descendant_focus

    def choose(self, row: Row) -> object:
        ide, one, book = self.ide, row.value, self.ide.project.book
        if isinstance(one, Path):
            return ide.open(one, quote=row.quote)
        if one.source == "outline" and (outline := book.outline(ide.chapter or 0)):
            return ide.open(outline.path, outline.line, one.quote)
        if one.source in ("settings", "premise") and one.quote and (page := page_with(book, one.quote)):
            return ide.open(page, quote=one.quote)
        if one.source == "idea":
            return ide.show_pane("ideas")
        if one.source == "beat":
            return ide.open(book.volume_file(book.volume_of(ide.chapter or 1), "节拍表"))
        if one.source in ("tables", "reasoning", "avoid", "profile", "master"):
            return ide.show_pane("contracts")
        return super().choose(row)

    def keys(self) -> Sequence[Key]:
        return [
            Key("p", "brief.pin", self.pin, writes=True),
            Key("a", "brief.add", self.add, row=False, writes=True),
            Key("n", "brief.note", self.note, row=False, writes=True),
            Key("e", "brief.edit", self.edit, row=False, writes=True),
            Key("u", "brief.reset", self.reset, row=False, writes=True),
        ]

    def offers(self, key: Key, row: Row) -> bool:
        return key.method != self.pin or (isinstance(row.value, Line) and bool(row.value.key))

    async def _toggle(self, key: str) -> None:
        def toggle(task: Task) -> None:
            brief_step.toggle_pin(task, key)
            brief_step.build(task)

        await run_task(self.ide, self.ide.chapter or 1, toggle)

    async def pin(self, row: Row) -> None:
        await self._toggle(row.value.key)

    async def add(self) -> None:
        def offered(task: Task) -> list[Row]:
            ledger, at = task.project.ledger, task.number - 1
            people = [
                Row(e.name, f"entity:{e.id}", e.desc, words=" ".join(e.aliases))
                for e in ledger.roster.entities(at)
            ]
            threads = (thread for kind in THREAD_KINDS for thread in ledger.open_threads(kind, at))
            return [
                *people,
                *(Row(ledger.describe(thread.steps[0], at), thread_key(thread)) for thread in threads),
            ]

        rows = await read_task(self.ide, self.ide.chapter or 1, offered)
        if key := await self.ide.choose(t("brief.add"), rows, filterable=True):
            await self._toggle(key)

    async def note(self) -> None:
        await note(self.ide)

    async def edit(self) -> None:
        await edit(self.ide, self.ide.chapter or 1)

    async def reset(self) -> None:
        if await self.ide.confirm(t("brief.reset_question"), t("brief.reset"), danger=True):
            await run_task(self.ide, self.ide.chapter or 1, brief_step.drop_edits)
