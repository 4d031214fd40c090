"""What a feature may add to the IDE, and the usual `when` conditions.

Labels are translation keys. Handlers are plain or async functions that take the `Ide`.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget

from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.registry import BoundAction, BoundPane, BoundSegment, Event, Group, Side
from webnovel_tui.workflows.project import ChapterStatus

Handler = Callable[[Ide], object]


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
    """A condition: the book is writable, and `holds` is true of the current chapter."""

    def when(ide: Ide) -> bool:
        status = ide.chapters.get(ide.chapter or 0) if writable(ide) else None
        return bool(status and holds(status))

    return when


@dataclass(frozen=True)
class Action:
    """A command. The keys, the palette, the menu, the help and the hints all come from these."""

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
    # An occasional pane also takes a tab while this holds. Called often, like `badge`.
    relevant: Callable[[Ide], bool] | None = None
    # A bottom pane that opens by itself for a file that gives it a badge, and counts as empty without one.
    opens_itself: bool = False
    # A side pane of prose. It gets more width, or takes turns with the editor on a narrow screen.
    reading: bool = False
    # Imports what `build` needs. It runs in a thread when the pane opens by itself, while the author types.
    preload: Callable[[], object] | None = None


@dataclass(frozen=True)
class Segment:
    """A few words at the right of the header. A narrow screen drops the highest `order` first."""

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
    # Builds the screen that shows while no book is open.
    welcome_screen: Callable[[Ide], Screen[None]] | None = None
    # Runs before the book in this folder is opened. False cancels the opening.
    before_open: Callable[[Ide, Path], Awaitable[bool]] | None = None


def register(ide: Ide, features: Sequence[Feature]) -> None:
    """Fill `ide.registry` from the features, binding each handler to `ide`."""
    registry = ide.registry
    for feature in features:
        for action in feature.actions:
            registry.actions[action.id] = _bind_action(ide, action)
        for segment in feature.segments:
            registry.segments.append(BoundSegment(partial(segment.text, ide), segment.action, segment.order))
        for event, hook in feature.hooks.items():
            registry.hooks[event].append(partial(hook, ide))
        if feature.bar:
            registry.bar = partial(feature.bar, ide)
        if feature.paste:
            registry.paste = partial(feature.paste, ide)
        if feature.welcome_screen:
            registry.welcome_screen = partial(feature.welcome_screen, ide)
        if feature.before_open:
            registry.before_open.append(partial(feature.before_open, ide))
    registry.segments.sort(key=lambda segment: segment.order)
    panes = [pane for feature in features for pane in feature.panes]
    for pane in sorted(panes, key=lambda pane: pane.order):
        registry.panes[pane.id] = _bind_pane(ide, pane)
        show = partial(Ide.show_pane, pane_id=pane.id)
        action = Action(f"show_{pane.id}", pane.label, show, key=pane.key, group="view")
        registry.actions[action.id] = _bind_action(ide, action)


def _bind_action(ide: Ide, action: Action) -> BoundAction:
    return BoundAction(
        id=action.id,
        label=action.label,
        run=partial(action.run, ide),
        key=action.key,
        group=action.group,
        enabled=partial(action.when, ide),
        hint=action.hint,
        welcome=action.welcome,
        anywhere=action.anywhere,
        needs_book=action.when is not always,
    )


def _bind_pane(ide: Ide, pane: Pane) -> BoundPane:
    return BoundPane(
        id=pane.id,
        label=pane.label,
        build=partial(pane.build, ide),
        side=pane.side,
        reload_on=pane.reload_on,
        badge=partial(pane.badge, ide) if pane.badge else lambda: 0,
        occasional=pane.occasional,
        relevant=partial(pane.relevant, ide) if pane.relevant else lambda: False,
        opens_itself=pane.opens_itself,
        reading=pane.reading,
        preload=pane.preload,
    )
