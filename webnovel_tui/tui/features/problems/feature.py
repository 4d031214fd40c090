"""Checks while typing: underlines, the message at the cursor, and the keys that go to a problem or fix it."""

from __future__ import annotations

from collections.abc import Container, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content

from webnovel_tui.checks.finding import SEVERITIES, Finding, FindingSpans
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.text import diff
from webnovel_tui.tui.editor.highlights import Span
from webnovel_tui.tui.features.editing.feature import consent
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, can_edit, lazy, writable
from webnovel_tui.tui.widgets.text import BAD, MUTED, WARN, hint, line

if TYPE_CHECKING:
    from webnovel_tui.projections.ledger import Ledger
    from webnovel_tui.tui.shell.ide import Ide

# By severity: the underline, and the mark and colour in a list.
LOOKS = {
    "low": ("hint", "·", MUTED),
    "medium": ("warning", "?", WARN),
    "high": ("problem", "!", BAD),
    "critical": ("problem", "×", BAD),
}


class Problems:
    """The last findings, and the text that they are about."""

    def __init__(self) -> None:
        self.findings: Sequence[Finding] = ()
        self.placed: list[tuple[tuple[int, int], Finding]] = []
        self.revision = -1
        self.error: UserError | None = None
        self.ledger: Ledger | None = None  # Not until it has caught up, which style need not wait for.

    def at(self, offset: int) -> Finding | None:
        """The gravest finding that touches the cursor, and of those the narrowest."""
        here = [(span, finding) for span, finding in self.placed if span[0] <= offset <= span[1]]
        here.sort(key=lambda each: (-SEVERITIES.index(each[1].severity), -each[0][0], each[0][1]))
        return here[0][1] if here else None


def watch(ide: Ide) -> None:
    editor, project, state = ide.editor, ide.project, ide.state(Problems)

    def read(text: str, number: int) -> Problems:
        from webnovel_tui.checks.all_rules import check_chapter

        found, places = Problems(), FindingSpans(text)
        try:
            found.findings = check_chapter(project.book, state.ledger, number, text) if number else []
        except UserError as error:
            found.error = error
        found.placed = [(span, each) for each in found.findings if (span := places.span(each))]
        return found

    def show(found: Problems) -> None:
        news = (found.findings, str(found.error)) != (state.findings, str(state.error))
        state.findings, state.placed, state.error = found.findings, found.placed, found.error
        state.revision = editor.area.revision
        editor.area.set_highlights(
            "problems", (Span(*span, LOOKS[f.severity][0]) for span, f in found.placed)
        )
        editor.status.redraw_soon()
        if news:
            ide.emit("checked")

    def remark() -> Content:
        if state.error:
            return line((f"! {state.error}", BAD))
        finding = state.at(editor.cursor) if state.revision == editor.area.revision else None
        if not finding:
            return Content()
        _, mark, colour = LOOKS[finding.severity]
        key = ide.registry.shown_key("fix_here")
        fix = hint(key, t("editor.fix")) if key and finding.fix is not None else ""
        return line((f"{mark} {finding.message}", colour), fix)

    editor.status.remark = remark
    editor.analyses.add("problems", read, show)


async def synced(ide: Ide) -> None:
    state, project, editor = ide.state(Problems), ide.project, ide.editor
    if state.ledger is None:
        with suppress(UserError):  # The sync has just said why it failed.
            state.ledger = await ide.compute(lambda: project.ledger)
            editor.add_layer("names", partial(_names, state.ledger))


def _names(ledger: Ledger, text: str, number: int) -> list[Span]:
    """Known names take a colour, so a misspelt one stands out."""
    return [Span(each.start, each.end, "name") for each in ledger.roster.mentions(text, number or None)]


async def current(ide: Ide) -> Problems:
    await ide.editor.analyses.settle()
    state = ide.state(Problems)
    if state.error:
        raise state.error
    return state


async def step(direction: int, ide: Ide) -> None:
    spans = sorted(span for span, _ in (await current(ide)).placed)[::direction]
    if not spans:
        ide.notify(t("editor.no_problems"))
        return
    cursor = ide.editor.cursor
    ide.editor.point_at(*next((span for span in spans if (span[0] - cursor) * direction > 0), spans[0]))
    ide.bench.to_editor()


async def fix_here(ide: Ide) -> None:
    """The selected paragraphs; with no selection the cursor's, or else the nearest that has a fix."""
    editor = ide.editor
    if not await consent(ide):
        return
    fixable = {finding.line for finding in (await current(ide)).findings if finding.fix is not None}
    first, last = sorted(row + 1 for row, _ in editor.area.selection)
    if fixable and editor.area.selection.is_empty and first not in fixable:
        first = last = min(fixable, key=lambda number: (abs(number - first), number))
        if not editor.area.shows(first - 1):  # Nothing changes out of sight.
            editor.go_to(first)
    _fix(ide, range(first, last + 1))


async def fix_everything(ide: Ide) -> None:
    if await consent(ide):
        await current(ide)
        _fix(ide, range(1, ide.editor.area.document.line_count + 1))


def _fix(ide: Ide, lines: Container[int]) -> None:
    from webnovel_tui.checks.all_rules import fix_chapter

    editor = ide.editor
    findings = [each for each in ide.state(Problems).findings if each.line in lines and each.fix is not None]
    text = diff.replace(editor.text, FindingSpans(editor.text).fixes(findings))
    if not findings:
        ide.notify(t("editor.nothing_to_fix"))
    elif editor.area.try_rewrite(fix_chapter(editor.book, editor.number, text, lines)):
        ide.notify(t("editor.fixed", count=len(findings)))


def edit_words(ide: Ide) -> None:
    from webnovel_tui.checks import preferences

    book = ide.project.book
    if not (path := preferences.word_list_path(book)).exists():
        book.replace_text(path, t("checks.word_list_start"), "new")
    ide.open(path, line=1_000_000)


async def unsilence(ide: Ide) -> None:
    from webnovel_tui.checks import preferences
    from webnovel_tui.tui.widgets.rows import Row

    book = ide.project.book
    rows = [Row(preferences.describe(book, each), each) for each in preferences.load(book).silenced]
    if not rows:
        ide.notify(t("editor.none_silenced"))
    elif chosen := await ide.choose(t("editor.unsilence"), rows, t("editor.unsilence_about")):
        preferences.set_silenced(book, chosen, False)
        ide.editor.analyses.again()


def _in_chapter(ide: Ide) -> bool:
    return ide.has_book and ide.editor.number > 0


def _fixable(ide: Ide) -> bool:
    return can_edit(ide) and _in_chapter(ide)


FEATURE = Feature(
    actions=[
        Action("next_problem", "editor.next_problem", partial(step, 1), "f8", "edit", _in_chapter),
        Action("previous_problem", "editor.previous_problem", partial(step, -1), "", "edit", _in_chapter),
        Action("fix_here", "editor.fix_here", fix_here, "f7", "edit", _fixable),
        Action("fix_everything", "editor.fix_everything", fix_everything, "", "edit", _fixable),
        Action("word_list", "editor.word_list", edit_words, group="edit", when=writable),
        Action("unsilence", "editor.unsilence", unsilence, group="edit", when=writable),
    ],
    panes=[
        Pane(
            "problems",
            "editor.problems",
            lazy("features.problems.pane:ProblemsPane"),
            "bottom",
            10,
            reload_on=("opened", "checked"),
            # A chapter that is only short, as every chapter is at first, has no problem to show off.
            badge=lambda ide: sum(bool(f.line) or f.severity != "low" for f in ide.state(Problems).findings),
        )
    ],
    hooks={"book_opened": watch, "synced": synced},
)
