"""The one-row bars: the header, the bottom bar with its key hints, and the job bar."""

from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.host import Host
from webnovel_tui.tui.shell.jobs import RunningJob
from webnovel_tui.tui.widgets.charts import bar
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import ACCENT, HEADING, MUTED, hint, line, plain

# Cells kept free for the title and for the step bar.
_TITLE_ROOM = 34
_STEP_BAR_ROOM = 86
_SPINNER = "|/-\\"
_TICKS_PER_FRAME = 3
_STREAM_TAIL = 24


def _fitting(links: list[Link], room: int) -> list[Link]:
    while links and sum(link.text.cell_length + 2 for link in links) > room:
        links = links[:-1]
    return links


class TopBar(Horizontal):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host = host
        self.menu, self.title, self.segments = Links(), Links(classes="fill"), Links()

    def compose(self) -> ComposeResult:
        yield from (self.menu, self.title, self.segments)

    def draw(self, title: str) -> None:
        host = self.host
        self.menu.show([Link(plain(t("shell.menu_button"), HEADING), partial(host.run, "menu"))])
        self.title.show([Link(plain(title, "bold").pad_left(2), partial(host.run, "go_to_chapter"))])
        figures = []
        for segment in host.registry.segments:
            text = plain(segment.text())
            if text.plain:
                figures.append(Link(text, partial(host.run, segment.action) if segment.action else None))
        self.segments.show(_fitting(figures, self.app.size.width - _TITLE_ROOM))


class BottomBar(Horizontal):
    """The step bar has the left, and key hints take what it can spare."""

    def __init__(self, host: Host, with_book: bool = True) -> None:
        super().__init__()
        self.host, self.with_book = host, with_book
        build = host.registry.bar
        self.step_bar = (build() if build and with_book else Links()).add_class("fill")
        self.room = _STEP_BAR_ROOM if with_book else 2
        self.hints = Links()

    def compose(self) -> ComposeResult:
        yield from (self.step_bar, self.hints)

    def draw(self) -> None:
        host = self.host
        actions = [a for a in host.registry.actions.values() if a.hint and a.key and a.enabled()]
        if not self.with_book:  # The welcome screen is drawn while the last book is still closing.
            actions = [action for action in actions if not action.needs_book]
        actions.sort(key=lambda action: action.group != "help")
        links = [
            Link(hint(host.registry.shown_key(action.id), t(action.hint)), partial(host.run, action.id))
            for action in actions
        ]
        self.hints.show(_fitting(links, self.app.size.width - self.room) or links[:1])


class JobBar(Horizontal):
    """Takes a row only while something is running."""

    def __init__(self, host: Host) -> None:
        super().__init__()
        self.host = host
        self.progress, self.stop = Links(classes="fill"), Links()
        self.display = False

    def compose(self) -> ComposeResult:
        yield from (self.progress, self.stop)

    def on_mount(self) -> None:
        self.host.jobs.listeners.append(self.draw)

    def on_unmount(self) -> None:
        self.host.jobs.listeners = [draw for draw in self.host.jobs.listeners if draw != self.draw]

    def draw(self, running: RunningJob | None) -> None:
        self.display = running is not None
        if running is None:
            return
        status = running.status
        spinner = _SPINNER[running.ticks // _TICKS_PER_FRAME % len(_SPINNER)]
        doing = t("shell.stopping") if running.job.cancelled.is_set() else status.text.replace("\n", " ")
        progress = status.waited
        if status.total:
            progress = f"{bar(status.done / status.total)} {status.done}/{status.total}"
        count = t("cli.streamed", count=len(running.text)) if running.text else ""
        tail = "" if running.streamed else " ".join(running.text[-_STREAM_TAIL:].split())
        text = line(
            (spinner, ACCENT),
            (running.label, "bold"),
            doing,
            (progress, ACCENT),
            (count, ACCENT),
            (tail, MUTED),
        )
        self.progress.show([Link(text)])
        key = self.host.registry.shown_key("stop_job")
        self.stop.show([Link(hint(key, t("shell.stop")), running.job.cancel)])
