"""Step 1 in the IDE: reading, editing and approving the brief, and the pane that shows its sources."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.widget import Widget

from webnovel_tui.book import assets
from webnovel_tui.book.text import shorten
from webnovel_tui.commits.wording import term
from webnovel_tui.context.brief import PARTS, Brief
from webnovel_tui.context.lines import Line
from webnovel_tui.context.relevant import thread_key
from webnovel_tui.contracts import store
from webnovel_tui.i18n import t
from webnovel_tui.llm import transport
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.screens.dialogs import Dialog, DialogKey
from webnovel_tui.tui.steps.approval import Approval
from webnovel_tui.tui.steps.work import do, look, price_of, task_for
from webnovel_tui.tui.widgets.listpane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row, section
from webnovel_tui.tui.widgets.text import (
    ACCENT,
    HEADING,
    MUTED,
    WARN,
    Words,
    line,
    lines,
    paragraphs,
    plain,
    quoted,
)
from webnovel_tui.workflows.write import briefing
from webnovel_tui.workflows.write.task import Task

if TYPE_CHECKING:
    from webnovel_tui.tui.ide import Ide

_CODES = {"cbn": "开场", "cpns": "中段", "cen": "收尾", "strand": "故事线", "钩子强度": "钩子强度"}
_CODED = re.compile(rf"([- ]*)({'|'.join(_CODES)})[:：] *(.*)", re.IGNORECASE)


def _size(brief: Brief) -> str:
    return t("brief.size", count=len(brief.text), budget=brief.budget)


def _readable(row: str) -> str:
    """The outline's own codes, such as `CBN` and `Strand: quest`, in an author's words."""
    found = _CODED.fullmatch(row)
    if not found:
        return row
    return f"{found[1]}{_CODES[found[2].lower()]}: {term(found[3], chinese=True) if found[3] else ''}"


async def show(ide: Ide, number: int) -> None:
    choices = {
        "enter": t("brief.approve"),
        "e": t("brief.edit"),
        "n": t("brief.note"),
        "s": t("brief.sources"),
    }
    if await look(ide, number, lambda task: price_of(task, "polish", 0)[0]):
        transport.prepare()  # The writer is called next, and the author is about to read.
    while True:
        brief, missing = await do(
            ide, number, lambda task: (briefing.build(task), briefing.missing_outline(task))
        )
        rows = (
            plain(row[3:], HEADING) if row.startswith("## ") else _readable(row)
            for row in brief.text.splitlines()
        )
        title = f"{ide.project.book.label(number)} · {t('steps.brief')} · {_size(brief)}"
        answer = await ide.dialog(
            Approval(ide, title, choices, paragraphs(plain(missing, WARN), lines(rows)))
        )
        if answer == "e":
            await edit(ide, number)
        elif answer == "n":
            await note(ide, number)
        else:
            if answer == "enter":
                await do(ide, number, partial(briefing.approve, brief=brief))
            elif answer == "s":
                await ide.show_pane("brief")
            return


class _Editing(Dialog[str]):
    """Leaving it keeps the edits too, since they are the author's words."""

    CLOSE = "shell.close"
    DEFAULT_CSS = "_Editing ProseArea { height: 1fr; }"

    def __init__(self, text: str) -> None:
        super().__init__(t("brief.edit"), "large")
        self.area = ProseArea(text)

    def body(self) -> Iterable[Widget]:
        yield self.area

    def keys(self) -> Sequence[DialogKey]:
        return [("ctrl+s", t("shell.ok"), partial(self.answer, None))]

    def answer(self, value: str | None) -> None:
        super().answer(self.area.text)


async def edit(ide: Ide, number: int) -> None:
    brief = await do(ide, number, briefing.build)
    if (text := await ide.dialog(_Editing(brief.text))) not in (None, brief.text):
        await do(ide, number, lambda task: briefing.edit(task, text or ""))


async def note(ide: Ide, number: int | None = None) -> None:
    number = number or ide.chapter or 1
    old = await look(ide, number, lambda task: task.work.note)
    check = partial(briefing.check_note, ide.project.book)
    text = await ide.ask(t("steps.set_note"), old, t("brief.note_about"), lines=4, check=check)
    if text is not None:
        await do(ide, number, lambda task: briefing.set_note(task, text))


async def keep_style(ide: Ide) -> None:
    """The selection as a sample of the author's voice; with nothing selected, a lesson in their own words."""
    text, shelf, number = ide.editor.selected_text.strip(), "samples", ide.editor.number
    if not text:
        text, shelf = (
            await ide.ask(t("brief.lesson"), message=t("brief.lesson_about"), lines=3) or "",
            "feedback",
        )
    if text:
        await ide.compute(
            lambda: assets.keep_passage(ide.project.book.paths.assets, shelf, text, number, "author")
        )
        ide.notify(t(f"brief.kept_{shelf}", text=shorten(text, 20)))
        ide.changed()


class BriefPane(ListPane):
    EMPTY = "brief.empty"
    WRAP = True
    KEYS = (
        Key("p", "brief.pin", "pin", writes=True),
        Key("a", "brief.add", "add", row=False, writes=True),
        Key("n", "brief.note", "note", row=False, writes=True),
        Key("e", "brief.edit", "edit", row=False, writes=True),
        Key("u", "brief.reset", "reset", row=False, writes=True),
    )
    _heading_words: Words = ""

    def load(self) -> Sequence[Row]:
        if (number := self.ide.chapter) is None:
            return ()
        task = task_for(self.ide, number)
        # The first search of the craft tables takes seconds, so it waits until the author asks.
        if not store.chapter_path(task.book, number).exists():
            return self._outline_only(task)
        brief, pins = briefing.build(task, persist=False), task.work.pins
        self._heading_words = plain(_size(brief), MUTED)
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
            Row(_readable(text.removeprefix("- ")), outline and outline.path, quote=text.strip())
            for text in texts
        ]

    def _row(self, task: Task, one: Line, pins: list[str]) -> Row:
        pinned = bool(one.key) and one.key in pins
        words = _readable(one.text.removeprefix("- "))
        text = line((t("brief.pinned") * pinned, WARN), (one.group, ACCENT), words)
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
        self._follow_cursor()

    on_descendant_blur = on_descendant_focus

    def choose(self, row: Row) -> object:
        ide, one, book = self.ide, row.value, self.ide.project.book
        if isinstance(one, Path):
            return ide.open(one, quote=row.quote)
        if one.source == "outline" and (outline := book.outline(ide.chapter or 0)):
            return ide.open(outline.path, outline.line, one.quote)
        if one.source == "settings" and one.quote:
            return ide.open(Path(one.quote))
        if one.source in ("tables", "reasoning", "avoid", "profile", "master"):
            return ide.show_pane("contracts")
        return super().choose(row)

    def offers(self, key: Key, row: Row) -> bool:
        return key.method != "pin" or (isinstance(row.value, Line) and bool(row.value.key))

    async def _toggle(self, key: str) -> None:
        def toggle(task: Task) -> None:
            briefing.toggle_pin(task, key)
            briefing.build(task)

        await do(self.ide, self.ide.chapter or 1, toggle)

    async def pin(self, row: Row) -> None:
        await self._toggle(row.value.key)

    async def add(self) -> None:
        def offered(task: Task) -> list[Row]:
            ledger, at = task.project.ledger, task.number - 1
            people = [
                Row(e.name, f"entity:{e.id}", e.desc, words=" ".join(e.aliases))
                for e in ledger.roster.entities(at)
            ]
            threads = (
                thread for kind in ("loop", "promise", "rule") for thread in ledger.open_threads(kind, at)
            )
            return [
                *people,
                *(Row(ledger.describe(thread.steps[0], at), thread_key(thread)) for thread in threads),
            ]

        rows = await look(self.ide, self.ide.chapter or 1, offered)
        if key := await self.ide.choose(t("brief.add"), rows, filterable=True):
            await self._toggle(key)

    async def note(self) -> None:
        await note(self.ide)

    async def edit(self) -> None:
        await edit(self.ide, self.ide.chapter or 1)

    async def reset(self) -> None:
        if await self.ide.confirm(t("brief.reset_question"), t("brief.reset"), danger=True):
            await do(self.ide, self.ide.chapter or 1, briefing.drop_edits)
