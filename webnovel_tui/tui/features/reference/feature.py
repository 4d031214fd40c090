"""Putting a text beside the editor, scrolling it, and closing it."""

from functools import partial
from pathlib import Path

from textual.widget import Widget

from webnovel_tui.i18n import t
from webnovel_tui.tui.features.reference.source import ReferenceState, Source
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, has_file
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.registry import Pageable, Reloadable


async def show_beside(ide: Ide, target: int | Path, line: int = 0, quote: str = "") -> None:
    """Like `Ide.open`, but the editor keeps its file and its cursor."""
    ide.editor.save()  # The reference reads the file, which may be the open one.
    ide.state(ReferenceState).source = Source.of(ide.project.book, target, line, quote)
    if ide.bench.wide:
        ide.bench.to_editor()
    # On a narrow screen it replaces the editor, so it takes the keys.
    body = await ide.show_pane("reference", focus=not ide.bench.wide)
    if isinstance(body, Reloadable):
        body.reload()


async def choose(ide: Ide) -> None:
    from webnovel_tui.tui.features.reference import choices

    project, here, listed = ide.project, ide.chapter or 0, list(ide.chapters.values())
    rows = await ide.compute(lambda: choices.rows(project.book, listed or project.chapters(), here))
    if choice := await ide.choose(t("reference.which"), rows, filterable=True):
        await show_beside(ide, choice.target, choice.line)


async def show_this(ide: Ide) -> None:
    """From the tree's menu, the editor also goes back to the file that it held before the menu."""
    path, origin = ide.editor.path, ide.session.peeked_from if ide.session else None
    area = ide.editor.area
    line = 0 if origin else area.wrapped_document.offset_to_location(area.scroll_offset)[0] + 1
    if origin:
        ide.open(origin)
    if path:
        await show_beside(ide, path, line)


def _is_showing(ide: Ide) -> bool:
    return ide.has_book and isinstance(ide.bench.docks["right"].body, Pageable)


def _scroll(direction: int, ide: Ide) -> None:
    if isinstance(body := ide.bench.docks["right"].body, Pageable):
        body.turn_page(direction)


def _pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.reference.pane import ReferencePane

    return ReferencePane(ide)


FEATURE = Feature(
    actions=[
        Action("reference", "reference.choose", choose, group="chapter"),
        Action("reference_this", "reference.this", show_this, group="chapter", when=has_file),
        Action("reference_down", "reference.down", partial(_scroll, 1), group="view", when=_is_showing),
        Action("reference_up", "reference.up", partial(_scroll, -1), group="view", when=_is_showing),
        Action(
            "reference_close",
            "reference.close",
            lambda ide: ide.bench.close_pane("reference"),
            group="view",
            when=_is_showing,
        ),
    ],
    panes=[
        Pane(
            "reference",
            "reference.pane",
            _pane,
            order=15,
            reload_on=("changed", "saved"),
            occasional=True,
            reading=True,
        )
    ],
)
