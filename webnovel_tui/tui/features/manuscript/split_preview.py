"""The import preview: how a manuscript is split into chapters, and corrections to that. It writes nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal

from textual.containers import Horizontal, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.manuscript.split import Part, Problem, Split
from webnovel_tui.text.numerals import parse_number
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import Row, Rows
from webnovel_tui.tui.widgets.text import HEADING, MUTED, WARN, line, lines, plain

Change = Callable[[], object]
_EXCERPT_START, _EXCERPT_END = 160, 80
_KINDS = ("chapter", "volume", "setting", "front", "aside")


async def choose_division(ide: Ide, split: Split, why: str = "") -> Change | None:
    ways = {way: t(f"import.divide_{way}") for way in ("pattern", "length", "single")}
    way = await ide.choose(t("import.divide"), ways, why)
    if way == "pattern" and (pattern := await ide.ask(t("import.pattern"), message=t("import.pattern_how"))):
        return partial(split.cut_by_pattern, pattern)
    if way == "length" and (length := await ide.ask(t("import.length"), "3000")):
        return partial(split.cut_by_length, parse_number(length) or 0)
    return partial(split.cut_by_length, None) if way == "single" else None


def _row(part: Part, problems: list[Problem]) -> Row:
    kind = part.heading.kind
    style = HEADING if kind == "volume" else ""
    name = (part.heading.text, WARN if problems else style)
    tag = "" if kind in ("chapter", "volume") else f"〔{t(f'import.kind_{kind}')}〕"
    characters = "" if kind == "volume" and not part.characters else part.characters
    size = f"{characters:>6}"
    text = line(("!" if problems else " ", WARN), (size, MUTED), (tag, MUTED), name)
    return Row(text, part, lines(plain(problem.message, WARN) for problem in problems), id=str(part.line))


def _excerpt(part: Part) -> Content:
    """Both ends, since a wrong cut shows at one of them."""
    body = part.body
    if len(body) > _EXCERPT_START + _EXCERPT_END:
        body = f"{body[:_EXCERPT_START]}\n……\n{body[-_EXCERPT_END:]}"
    return lines([plain(part.name, HEADING), *filter(None, body.split("\n"))])


class SplitPreview(Dialog[Literal["import", "encoding"]]):
    AUTO_FOCUS = "Rows"
    DEFAULT_CSS = """
    SplitPreview #parts { height: 1fr; margin-top: 1; }
    SplitPreview #parts > Rows { width: 1fr; height: 1fr; }
    SplitPreview #excerpt { width: 1fr; border-left: solid $border-blurred; padding-left: 1; }
    SplitPreview #summary { height: auto; max-height: 8; }
    """

    def __init__(self, ide: Ide, split: Split) -> None:
        super().__init__(t("import.preview", name=split.source.name), "large")
        self.ide = ide
        self.split = split
        self.problems: list[Problem] = []
        self.rows = Rows()
        self.summary = Static()
        self.excerpt = Static()

    def body(self) -> Iterable[Widget]:
        yield VerticalScroll(self.summary, id="summary")
        yield Horizontal(self.rows, VerticalScroll(self.excerpt, id="excerpt"), id="parts")

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("enter", t("import.key_go"), self.accept),
            ("space", t("import.key_fix"), partial(self.ide.spawn, self.correct, self)),
            ("n", t("import.key_next"), self.next_problem),
            ("ctrl+z", t("import.key_undo"), partial(self.apply, self.split.undo)),
        ]

    def on_mount(self) -> None:
        self.apply(lambda: None)

    def apply(self, change: Change) -> None:
        def changed() -> tuple[list[Row], list[Problem], str]:
            change()
            problems, by_line = self.split.problems(), defaultdict(list)
            for problem in problems:
                by_line[problem.line].append(problem)
            return (
                [_row(part, by_line[part.line]) for part in self.split.parts()],
                problems,
                self.split.summary(),
            )

        async def show() -> None:
            rows, self.problems, summary = await self.ide.compute(changed)
            count = t("import.to_check", count=len(self.problems)) if self.problems else ""
            top = line(summary, (count, WARN), (t("import.nothing_written"), MUTED), gap=" · ")
            self.summary.update(lines([top, *(plain(note, WARN) for note in self.split.source.notes)]))
            self.rows.show(rows)
            self.on_option_list_option_highlighted()

        self.ide.spawn(show, self)

    def on_option_list_option_highlighted(self) -> None:
        if row := self.rows.current:
            self.excerpt.update(line(row.detail, _excerpt(row.value), gap="\n\n"))

    def accept(self) -> None:
        if self.split.chapters():
            self.answer("import")
        else:
            self.ide.spawn(partial(self.divide, t("import.divide_why")), self)

    def back_out(self) -> None:
        """Confirm before discarding corrections: Esc also closes their menu, and is easily pressed twice."""

        async def ask() -> None:
            if await self.ide.confirm(
                t("import.drop"), t("import.drop_yes"), t("import.drop_no"), danger=True
            ):
                self.answer(None)

        if self.split.corrected:
            self.ide.spawn(ask, self)
        else:
            self.answer(None)

    def next_problem(self) -> None:
        rows = list(self.rows.rows)
        after = rows.index(self.rows.current) + 1 if self.rows.current else 0
        if found := next((row for row in rows[after:] + rows[:after] if str(row.detail)), None):
            self.rows.show(rows, found.identity)
            self.on_option_list_option_highlighted()
        else:
            self.ide.notify(t("import.no_problems"))

    async def divide(self, why: str = "") -> None:
        if change := await choose_division(self.ide, self.split, why):
            self.apply(change)

    async def correct(self) -> None:
        if not self.rows.current:
            return
        part: Part = self.rows.current.value
        kinds = {problem.kind for problem in self.problems}
        offered = {
            "join": part.line in self.split.cuts,
            "cut": bool(part.body),
            "rename": True,
            "mark": True,
            "copies": "copy" in kinds,
            "sort": "order" in kinds and not self.split.in_order,
            "unsort": self.split.in_order,
            "divide": True,
            "encoding": True,
        }
        choices = {name: t(f"import.fix_{name}") for name, applies in offered.items() if applies}
        chosen = await self.ide.choose(shorten(part.name, 30), choices)
        if chosen == "encoding":
            self.answer("encoding")
        elif chosen == "divide":
            await self.divide()
        elif chosen and (change := await self._ask_for_change(chosen, part)):
            self.apply(change)

    async def _ask_for_change(self, name: str, part: Part) -> Change | None:
        ide, split = self.ide, self.split
        if name == "cut":
            written = ((index, split.source.lines[index].strip()) for index in range(part.line + 1, part.end))
            rows = [Row(text[:80], index, id=str(index)) for index, text in written if text]
            at = await ide.choose(t("import.cut_where"), rows, filterable=True)
            return None if at is None else partial(split.cut, at)
        if name == "rename":
            heading = await ide.ask(t("import.heading"), part.heading.text)
            return partial(split.rename, part.line, heading) if heading else None
        if name == "mark":
            kinds = {kind: t(f"import.mark_{kind}") for kind in _KINDS}
            kind = await ide.choose(shorten(part.name, 30), kinds, at=part.heading.kind)
            return partial(split.mark, part.line, kind) if kind else None
        if name == "join":
            return partial(split.join, part.line)
        return split.set_copies_aside if name == "copies" else split.sort
