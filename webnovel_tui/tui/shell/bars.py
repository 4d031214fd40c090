"""The one-row strips around the panes."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.feature import always
from webnovel_tui.tui.widgets.charts import bar
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import ACCENT, HEADING, MUTED, hint, line, plain

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide
    from webnovel_tui.tui.shell.jobs import RunningJob

_TITLE_ROOM = 34
_SLOT_ROOM = 86


def _fitting(links: list[Link], room: int) -> list[Link]:
    while links and sum(link.text.cell_length + 2 for link in links) > room:
        links = links[:-1]
    return links


class TopBar(Horizontal):
    def __init__(self, ide: Ide) -> None:
        super().__init__()
        self.ide = ide
        self.menu, self.title, self.segments = Links(), Links(classes="fill"), Links()

    def compose(self) -> ComposeResult:
        yield from (self.menu, self.title, self.segments)

    def draw(self, title: str) -> None:
        ide = self.ide
        self.menu.show([Link(plain(t("shell.menu_button"), HEADING), partial(ide.run, "menu"))])
        self.title.show([Link(plain(title, "bold").pad_left(2), partial(ide.run, "go_to_chapter"))])
        figures = [
            Link(text, partial(ide.run, segment.action) if segment.action else None)
            for segment in ide.registry.segments
            if (text := plain(segment.text(ide))).plain
        ]
        self.segments.show(_fitting(figures, self.app.size.width - _TITLE_ROOM))


class BottomBar(Horizontal):
    """The step bar has the left, and key hints take what it can spare."""

    def __init__(self, ide: Ide, steps: bool = True) -> None:
        super().__init__()
        self.ide, self.steps = ide, steps
        slots = (feature.bar(ide) for feature in ide.registry.features if feature.bar and steps)
        self.slot = next(slots, Links()).add_class("fill")
        self.room = _SLOT_ROOM if steps else 2
        self.hints = Links()

    def compose(self) -> ComposeResult:
        yield from (self.slot, self.hints)

    def draw(self) -> None:
        ide = self.ide
        actions = [a for a in ide.registry.actions.values() if a.hint and a.key and a.when(ide)]
        if not self.steps:  # The welcome screen is drawn while the last book is still closing.
            actions = [action for action in actions if action.when is always]
        actions.sort(key=lambda action: action.group != "help")
        links = [
            Link(hint(ide.registry.shown_key(action.id), t(action.hint)), partial(ide.run, action.id))
            for action in actions
        ]
        self.hints.show(_fitting(links, self.app.size.width - self.room) or links[:1])


class JobBar(Horizontal):
    """Takes a row only while something is running."""

    def __init__(self, ide: Ide) -> None:
        super().__init__()
        self.ide = ide
        self.progress, self.stop = Links(classes="fill"), Links()
        self.display = False

    def compose(self) -> ComposeResult:
        yield from (self.progress, self.stop)

    def draw(self, running: RunningJob | None) -> None:
        self.display = running is not None
        if running is None:
            return
        status = running.status
        text = line(
            ("|/-\\"[running.ticks // 3 % 4], ACCENT),
            (running.label, "bold"),
            t("shell.stopping") if running.job.cancelled.is_set() else status.text.replace("\n", " "),
            (
                f"{bar(status.done / status.total)} {status.done}/{status.total}"
                if status.total
                else status.waited,
                ACCENT,
            ),
            (t("cli.streamed", count=len(running.text)) if running.text else "", ACCENT),
            ("" if running.streamed else " ".join(running.text[-24:].split()), MUTED),
        )
        self.progress.show([Link(text)])
        key = self.ide.registry.shown_key("stop_job")
        self.stop.show([Link(hint(key, t("shell.stop")), running.job.cancel)])
