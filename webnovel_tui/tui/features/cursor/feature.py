"""The book at the cursor. Its code loads once the ledger is ready, so the editor does not wait for it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from webnovel_tui.tui.shell.feature import Action, Feature, can_edit, has_file, lazy

if TYPE_CHECKING:
    from webnovel_tui.tui.features.cursor.hover import Hover
    from webnovel_tui.tui.shell.ide import Ide


class Cursor:
    hover: Hover | None = None


def connect(ide: Ide) -> None:
    ide.editor.area.complete = partial(ide.run, "complete_name")


async def synced(ide: Ide) -> None:
    state, editor = ide.state(Cursor), ide.editor
    if state.hover is None:
        hover = await ide.compute(lazy("features.cursor.hover:Hover").load)
        if state.hover is None and editor.is_attached:
            state.hover = hover(ide)
            await editor.mount(state.hover)


def moved(ide: Ide) -> None:
    if hover := ide.state(Cursor).hover:
        hover.follow()


def opened(ide: Ide) -> None:
    if hover := ide.state(Cursor).hover:
        hover.dismiss()


def toggle(ide: Ide) -> None:
    if hover := ide.state(Cursor).hover:
        hover.toggle()


FEATURE = Feature(
    actions=[
        Action(
            "first_appearance",
            "cursor.first_appearance",
            lazy("features.cursor.navigation:first"),
            "alt+g",
            "story",
            has_file,
        ),
        Action(
            "settings_entry",
            "cursor.settings_entry",
            lazy("features.cursor.navigation:entry"),
            "alt+e",
            "story",
            has_file,
        ),
        Action(
            "mentions",
            "cursor.mentions",
            lazy("features.cursor.navigation:mentions"),
            "alt+m",
            "story",
            has_file,
        ),
        Action(
            "note_selection",
            "cursor.note_selection",
            lazy("features.cursor.from_selection:note"),
            "alt+n",
            "story",
            can_edit,
        ),
        Action(
            "complete_name",
            "cursor.complete_name",
            lazy("features.cursor.completion:complete"),
            "",
            "edit",
            can_edit,
        ),
        Action("toggle_cards", "cursor.toggle_cards", toggle, group="view"),
    ],
    hooks={"book_opened": connect, "synced": synced, "cursor": moved, "edited": moved, "opened": opened},
)
