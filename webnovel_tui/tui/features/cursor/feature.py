"""Hover cards, go-to and completion for the name at the cursor. The cards load after the first sync."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from webnovel_tui.tui.shell.feature import Action, Feature, can_edit, has_file
from webnovel_tui.tui.shell.ide import Ide

if TYPE_CHECKING:
    from webnovel_tui.tui.features.cursor.hover import Hover


class HoverState:
    hover: Hover | None = None


def connect(ide: Ide) -> None:
    ide.editor.area.complete = partial(ide.run, "complete_name")


def _hover_class() -> type[Hover]:
    from webnovel_tui.tui.features.cursor.hover import Hover

    return Hover


async def synced(ide: Ide) -> None:
    state, editor = ide.state(HoverState), ide.editor
    if state.hover is None:
        hover_class = await ide.compute(_hover_class)
        if state.hover is None and editor.is_attached:
            state.hover = hover_class(ide)
            await editor.mount(state.hover)


def moved(ide: Ide) -> None:
    if hover := ide.state(HoverState).hover:
        hover.follow()


def opened(ide: Ide) -> None:
    if hover := ide.state(HoverState).hover:
        hover.dismiss()


def toggle(ide: Ide) -> None:
    if hover := ide.state(HoverState).hover:
        hover.toggle()


async def _first_appearance(ide: Ide) -> None:
    from webnovel_tui.tui.features.cursor import navigation

    await navigation.go_to_first_appearance(ide)


async def _settings_entry(ide: Ide) -> None:
    from webnovel_tui.tui.features.cursor import navigation

    await navigation.go_to_bible_entry(ide)


async def _mentions(ide: Ide) -> None:
    from webnovel_tui.tui.features.cursor import navigation

    await navigation.list_mentions(ide)


async def _note_selection(ide: Ide) -> None:
    from webnovel_tui.tui.features.cursor import from_selection

    await from_selection.add_from_selection(ide)


async def _complete_name(ide: Ide) -> None:
    from webnovel_tui.tui.features.cursor import completion

    await completion.complete(ide)


FEATURE = Feature(
    actions=[
        Action(
            "first_appearance",
            "cursor.first_appearance",
            _first_appearance,
            key="alt+g",
            group="story",
            when=has_file,
        ),
        Action(
            "settings_entry",
            "cursor.settings_entry",
            _settings_entry,
            key="alt+e",
            group="story",
            when=has_file,
        ),
        Action("mentions", "cursor.mentions", _mentions, key="alt+m", group="story", when=has_file),
        Action(
            "note_selection",
            "cursor.note_selection",
            _note_selection,
            key="alt+n",
            group="story",
            when=can_edit,
        ),
        Action("complete_name", "cursor.complete_name", _complete_name, group="edit", when=can_edit),
        Action("toggle_cards", "cursor.toggle_cards", toggle, group="view"),
    ],
    hooks={"book_opened": connect, "synced": synced, "cursor": moved, "edited": moved, "opened": opened},
)
