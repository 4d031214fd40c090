"""The tables of actions, panes, header segments and hooks, and the keys that are bound to actions.

`feature.register` fills them from the declarations in `feature.py`, where the fields are explained. The
handlers here are already bound to the `Ide`, so the shell can call them without importing it.
"""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple, Protocol, runtime_checkable

from textual.content import Content
from textual.keys import Keys
from textual.screen import Screen
from textual.widget import Widget

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell import second_keys

Group = Literal["book", "chapter", "edit", "steps", "story", "tools", "view", "help"]
Side = Literal["right", "bottom"]
Event = Literal[
    "book_opened",  # The first chapter is on screen.
    "synced",  # The projections have caught up with the files.
    "changed",  # Chapters or facts changed, and `ide.chapters` is fresh.
    "outside",  # The watcher saw `ide.outside_paths` change, whichever program wrote them.
    "opened",  # Another file is in the editor.
    "as_of",  # `ide.as_of` changed.
    "checked",  # The findings for the open text changed.
    "backed_up",  # Step 6 has run, whether or not the git backup succeeded.
    "edited",
    "saved",
    "cursor",
    "closing",  # The book is about to close. Async handlers would not finish in time.
]
# Typing needs these, or terminals send them as Backspace, Tab, Enter and moves by a word.
_RESERVED = {f"ctrl+{letter}" for letter in "acvxyzhijm"} | {"alt+b", "alt+f"}


@runtime_checkable
class Reloadable(Protocol):
    """A pane's body or the step bar, which the shell tells when its contents are out of date."""

    def reload(self) -> None: ...


@runtime_checkable
class MayBeEmpty(Protocol):
    """A pane's body that knows when it has nothing to show, so that its dock can fold."""

    shows_nothing: bool


@runtime_checkable
class Pageable(Protocol):
    """A side pane's body that can be scrolled while the editor keeps the focus."""

    def turn_page(self, direction: int) -> None: ...


@dataclass(frozen=True)
class BoundAction:
    id: str
    label: str
    run: Callable[[], object]
    key: str
    group: Group
    enabled: Callable[[], bool]
    hint: str
    welcome: int
    anywhere: bool
    needs_book: bool


@dataclass(frozen=True)
class BoundPane:
    id: str
    label: str
    build: Callable[[], Widget]
    side: Side
    reload_on: tuple[Event, ...]
    badge: Callable[[], int]
    occasional: bool
    relevant: Callable[[], bool]
    opens_itself: bool
    reading: bool
    preload: Callable[[], object] | None


class BoundSegment(NamedTuple):
    text: Callable[[], str | Content]
    action: str
    order: int


class Registry:
    def __init__(self) -> None:
        self.actions: dict[str, BoundAction] = {}
        self.panes: dict[str, BoundPane] = {}
        self.segments: list[BoundSegment] = []
        self.hooks: defaultdict[Event, list[Callable[[], object]]] = defaultdict(list)
        self.bar: Callable[[], Widget] | None = None
        self.paste: Callable[[str, str], Awaitable[str | None]] | None = None
        self.welcome_screen: Callable[[], Screen[None]] = Screen
        self.before_open: list[Callable[[Path], Awaitable[bool]]] = []

    def remap(self, keys: Mapping[str, object]) -> list[str]:
        """Apply the author's `action = "key"` lines. Returns a complaint for each that cannot apply."""
        complaints = []
        for name, value in keys.items():
            key = "".join(str(value).lower().split())
            if name not in self.actions:
                complaints.append(t("shell.unknown_action", name=name))
            elif key and not _bindable(key):
                complaints.append(t("shell.unknown_key", name=t(self.actions[name].label), key=value))
            else:
                for other in self.actions.values():
                    if other.key == key:
                        self.actions[other.id] = replace(other, key="")
                self.actions[name] = replace(self.actions[name], key=key)
        return complaints

    def for_key(self, key: str) -> list[BoundAction]:
        own = [action for action in self.actions.values() if action.key == key]
        return own or [self.actions[name] for name, direct in second_keys.DIRECT.items() if direct == key]

    def shown_key(self, action_id: str) -> str:
        """The action's key, or its second key if this terminal does not deliver the first."""
        key = self.actions[action_id].key
        if second_keys.is_intercepted(key):
            return second_keys.second(action_id, key) or key
        return key

    def available(self) -> list[BoundAction]:
        return [action for action in self.actions.values() if action.enabled()]


def _bindable(key: str) -> bool:
    """Whether Textual knows the key and typing does not need it."""
    if key in _RESERVED:
        return False
    base = key.removeprefix("alt+")
    alt_and_character = base != key and len(base) == 1 and base.isalnum()
    known = alt_and_character or base in {each.value for each in Keys}
    function_key = key[-1].isdigit()
    return known and (key.startswith(("ctrl+", "alt+")) or function_key)
