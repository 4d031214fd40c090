"""The book at the cursor. Its code loads once the ledger is ready, so the editor does not wait for it."""

from __future__ import annotations

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from webnovel_tui.tui.feature import Action, Feature, Handler
from webnovel_tui.tui.features.editing import can_edit, has_file

if TYPE_CHECKING:
    from webnovel_tui.tui.cursor.hover import Hover
    from webnovel_tui.tui.ide import Ide


class Cursor:
    hover: Hover | None = None


def _does(target: str) -> Handler:
    module, name = target.split(":")
    return lambda ide: getattr(import_module(f"webnovel_tui.tui.cursor.{module}"), name)(ide)


def connect(ide: Ide) -> None:
    ide.editor.area.complete = partial(ide.run, "complete_name")


async def synced(ide: Ide) -> None:
    state, editor = ide.state(Cursor), ide.editor
    if state.hover is None:
        module = await ide.compute(partial(import_module, "webnovel_tui.tui.cursor.hover"))
        if state.hover is None and editor.is_attached:
            state.hover = module.Hover(ide)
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
            "first_appearance", "cursor.first_appearance", _does("going:first"), "alt+g", "story", has_file
        ),
        Action("settings_entry", "cursor.settings_entry", _does("going:entry"), "alt+e", "story", has_file),
        Action("mentions", "cursor.mentions", _does("going:mentions"), "alt+m", "story", has_file),
        Action("note_selection", "cursor.note_selection", _does("noting:note"), "alt+n", "story", can_edit),
        Action("complete_name", "cursor.complete_name", _does("completing:complete"), "", "edit", can_edit),
        Action("toggle_cards", "cursor.toggle_cards", toggle, group="view"),
    ],
    hooks={"book_opened": connect, "synced": synced, "cursor": moved, "edited": moved, "opened": opened},
)
