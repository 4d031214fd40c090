"""What a feature may add to the IDE. Labels are string keys; handlers are plain or async functions."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from textual.content import Content
    from textual.widget import Widget

    from webnovel_tui.tui.shell.ide import Ide
    from webnovel_tui.workflows.project import ChapterStatus

Handler = Callable[["Ide"], object]
Group = Literal["book", "chapter", "edit", "steps", "story", "tools", "view", "help"]
Side = Literal["right", "bottom"]
Event = Literal[
    "book_opened",  # The first chapter is on screen.
    "synced",  # The projections have caught up with the files.
    "changed",  # Chapters or facts changed, and `ide.chapters` is fresh.
    "outside",  # The watcher saw `ide.outside_paths` change, by our hand or another's.
    "opened",  # Another file is in the editor.
    "as_of",  # The panes moved through time.
    "checked",  # The rules found something different in the open text.
    "backed_up",  # Step 6 has run, whether or not the book's own repository took it.
    "edited",
    "saved",
    "cursor",
    "closing",  # The book is about to close. Only plain handlers finish in time.
]


def always(ide: Ide) -> bool:
    return True


def has_book(ide: Ide) -> bool:
    return ide.has_book


def has_chapter(ide: Ide) -> bool:
    return ide.chapter is not None


def writable(ide: Ide) -> bool:
    return ide.has_book and not ide.project.read_only


def writable_chapter(ide: Ide) -> bool:
    return writable(ide) and has_chapter(ide)


def has_file(ide: Ide) -> bool:
    return ide.has_book and ide.editor.path is not None


def can_edit(ide: Ide) -> bool:
    return writable(ide) and has_file(ide)


def chapter_that(holds: Callable[[ChapterStatus], object]) -> Callable[[Ide], bool]:
    """The book is writable, and this is true of the chapter being worked on."""

    def when(ide: Ide) -> bool:
        status = ide.chapters.get(ide.chapter or 0) if writable(ide) else None
        return bool(status and holds(status))

    return when


class lazy:
    """Imports the target when it is first called.

    Any `arguments` follow those of the call.
    """

    def __init__(self, target: str, *arguments: object) -> None:
        self.target, self.arguments = target, arguments

    def load(self) -> Any:
        module, name = self.target.split(":")
        return getattr(import_module(f"webnovel_tui.tui.{module}"), name)

    def __call__(self, ide: Ide, *given: object) -> Any:
        return self.load()(ide, *given, *self.arguments)


@dataclass(frozen=True)
class Action:
    """One row of the table behind the keys, the palette, the menu, the help and the hints."""

    id: str
    label: str
    run: Handler
    key: str = ""
    group: Group = "tools"
    when: Callable[[Ide], bool] = has_book
    # A short label, which puts the key in the bottom bar.
    hint: str = ""
    # A place in the welcome screen's list, lowest first. Such an action needs `when=always`.
    welcome: int = 0
    # The key also works while a dialog is open.
    anywhere: bool = False


@dataclass(frozen=True)
class Pane:
    """A tab. Its body is built when first shown, and its `reload()` is called only while it shows."""

    id: str
    label: str
    build: Callable[[Ide], Widget]
    side: Side = "right"
    order: int = 50
    key: str = ""
    reload_on: tuple[Event, ...] = ("changed", "opened", "as_of")
    # Shown on the tab when above zero. Called often, so it reads a value that is already known.
    badge: Callable[[Ide], int] | None = None
    # Takes a tab only while it has a badge, or once it has been opened from the command list.
    occasional: bool = False
    # Imports what `build` needs. It runs in a thread when the pane opens by itself, while the author types.
    preload: Callable[[], object] | None = None


@dataclass(frozen=True)
class Segment:
    """A few words at the right of the header; on a narrow screen the highest `order` goes first."""

    text: Callable[[Ide], str | Content]
    action: str = ""
    order: int = 50


@dataclass(frozen=True)
class Feature:
    actions: Sequence[Action] = ()
    panes: Sequence[Pane] = ()
    segments: Sequence[Segment] = ()
    hooks: Mapping[Event, Handler] = field(default_factory=dict)
    # Fills the left of the bottom bar. Its `reload()` is called on "changed" and "opened".
    bar: Callable[[Ide], Widget] | None = None
    # Answers `job.paste`: shows a prompt and returns the pasted reply, or None to cancel.
    paste: Callable[[Ide, str, str], Awaitable[str | None]] | None = None
