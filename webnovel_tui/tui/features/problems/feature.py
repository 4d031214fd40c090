"""Checks while typing: underlines, the message at the cursor, and the keys that go to a problem or fix it."""

from __future__ import annotations

from collections.abc import Callable, Container
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widget import Widget

from webnovel_tui.checks.finding import FindingSpans
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.text import diff
from webnovel_tui.tui.editor.highlights import Span
from webnovel_tui.tui.features.editing.feature import confirm_edit
from webnovel_tui.tui.features.problems.state import SEVERITY_STYLES, Problems
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, can_edit, writable
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import BAD, hint, line

if TYPE_CHECKING:
    from webnovel_tui.projections.ledger import Ledger

_LAST_LINE = 1_000_000


def start_checking(ide: Ide) -> None:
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
        changed = (found.findings, str(found.error)) != (state.findings, str(state.error))
        state.findings, state.placed, state.error = found.findings, found.placed, found.error
        state.revision = editor.area.revision
        editor.area.set_highlights(
            "problems", (Span(*span, SEVERITY_STYLES[f.severity].underline) for span, f in found.placed)
        )
        editor.status.redraw_soon()
        if changed:
            ide.emit("checked")

    def remark() -> Content:
        if state.error:
            return line((f"! {state.error}", BAD))
        finding = state.at(editor.cursor) if state.revision == editor.area.revision else None
        if not finding:
            return Content()
        _, mark, colour = SEVERITY_STYLES[finding.severity]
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


async def _up_to_date(ide: Ide) -> Problems:
    await ide.editor.analyses.settle()
    state = ide.state(Problems)
    if state.error:
        raise state.error
    return state


async def go_to_problem(direction: int, ide: Ide) -> None:
    spans = sorted((span for span, _ in (await _up_to_date(ide)).placed), reverse=direction < 0)
    if not spans:
        ide.notify(t("editor.no_problems"))
        return
    cursor = ide.editor.cursor
    ide.editor.point_at(*next((span for span in spans if (span[0] - cursor) * direction > 0), spans[0]))
    ide.bench.to_editor()


async def fix_here(ide: Ide) -> None:
    """Fix the selected paragraphs, or else the cursor's, or else the nearest one that has a fix."""
    editor = ide.editor
    if not await confirm_edit(ide):
        return
    fixable = {finding.line for finding in (await _up_to_date(ide)).findings if finding.fix is not None}
    first, last = sorted(row + 1 for row, _ in editor.area.selection)
    if fixable and editor.area.selection.is_empty and first not in fixable:
        first = last = min(fixable, key=lambda number: (abs(number - first), number))
        if not editor.area.shows(first - 1):  # Scroll there, so that the author sees the change.
            editor.go_to(first)
    _fix(ide, range(first, last + 1))


async def fix_everything(ide: Ide) -> None:
    if await confirm_edit(ide):
        await _up_to_date(ide)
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
    ide.open(path, line=_LAST_LINE)


async def unsilence(ide: Ide) -> None:
    from webnovel_tui.checks import preferences

    book = ide.project.book
    rows = [Row(preferences.describe(book, each), each) for each in preferences.load(book).silenced]
    if not rows:
        ide.notify(t("editor.none_silenced"))
    elif chosen := await ide.choose(t("editor.unsilence"), rows, t("editor.unsilence_about")):
        preferences.set_muted(book, chosen, False)
        ide.editor.analyses.again()


def _in_chapter(ide: Ide) -> bool:
    return ide.has_book and ide.editor.number > 0


def _fixable(ide: Ide) -> bool:
    return can_edit(ide) and _in_chapter(ide)


def _badge(ide: Ide) -> int:
    """Leaves out minor findings about the whole chapter, such as "too short", which every new one has."""
    return sum(1 for finding in ide.state(Problems).findings if finding.line or finding.severity != "low")


def _pane_class() -> Callable[[Ide], Widget]:
    from webnovel_tui.tui.features.problems.pane import ProblemsPane

    return ProblemsPane


FEATURE = Feature(
    actions=[
        Action(
            "next_problem",
            "editor.next_problem",
            partial(go_to_problem, 1),
            key="f8",
            group="edit",
            when=_in_chapter,
        ),
        Action(
            "previous_problem",
            "editor.previous_problem",
            partial(go_to_problem, -1),
            group="edit",
            when=_in_chapter,
        ),
        Action("fix_here", "editor.fix_here", fix_here, key="f7", group="edit", when=_fixable),
        Action("fix_everything", "editor.fix_everything", fix_everything, group="edit", when=_fixable),
        Action("word_list", "editor.word_list", edit_words, group="edit", when=writable),
        Action("unsilence", "editor.unsilence", unsilence, group="edit", when=writable),
    ],
    panes=[
        Pane(
            "problems",
            "editor.problems",
            lambda ide: _pane_class()(ide),
            side="bottom",
            order=10,
            reload_on=("opened", "checked"),
            badge=_badge,
            opens_itself=True,
            preload=_pane_class,
        )
    ],
    hooks={"book_opened": start_checking, "synced": synced},
)
