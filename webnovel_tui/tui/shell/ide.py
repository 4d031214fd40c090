"""`Ide`, which every feature's handlers are given: the `Host`, plus the open book and its editor."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from textual.app import App
from textual.widget import Widget

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import fence
from webnovel_tui.tui.editor.pane import EditorPane
from webnovel_tui.tui.shell.host import Host
from webnovel_tui.tui.shell.registry import Event
from webnovel_tui.tui.shell.session import Session
from webnovel_tui.tui.shell.workbench import Workbench
from webnovel_tui.workflows.project import ChapterStatus, Project

T = TypeVar("T")


class Ide(Host):
    def __init__(self, app: App[None]) -> None:
        super().__init__(app)
        self.session: Session | None = None
        # Awaits some work while typed keys are queued. The app sets it to `Typeahead.during`.
        self.holding_keys: Callable[[Awaitable[object]], Awaitable[object]] = lambda work: work

    # The open book

    @property
    def has_book(self) -> bool:
        return self.session is not None

    @property
    def _session(self) -> Session:
        if self.session is None:
            raise UserError("shell.no_book")
        return self.session

    @property
    def project(self) -> Project:
        return self._session.project

    @property
    def bench(self) -> Workbench:
        return self._session.bench

    @property
    def editor(self) -> EditorPane:
        return self.bench.editor

    @property
    def chapters(self) -> Mapping[int, ChapterStatus]:
        """As of the last "changed" event, and empty before the first."""
        return self._session.chapters

    @property
    def chapter(self) -> int | None:
        """The chapter being worked on. It stays while an outline or a setting is in the editor."""
        return self.session.chapter if self.session else None

    @property
    def in_chapter(self) -> bool:
        """Whether the editor holds `chapter` itself."""
        return self.session is not None and self.session.in_chapter

    @property
    def outside_paths(self) -> frozenset[Path]:
        """The files that the last "outside" event was about."""
        return self._session.outside_paths

    @property
    def as_of(self) -> int:
        """The chapter that panes query the ledger at: the open one, unless `travel` chose another."""
        return self._session.as_of or self.chapter or 1

    @property
    def travelling(self) -> bool:
        return self.as_of != (self.chapter or 1)

    def travel(self, chapter: int | None) -> None:
        """Set `as_of`. None makes it follow the open chapter again."""
        if chapter is not None:
            chapter = max(1, min(chapter, max(self.chapters, default=1)))
        self._session.as_of = chapter
        self.emit("as_of")

    def state(self, kind: Callable[[], T]) -> T:
        """A feature's own object for this book, made on first use."""
        states = self._session.states
        if kind not in states:
            states[kind] = kind()
        found: T = states[kind]
        return found

    def open(self, target: int | Path, line: int = 0, quote: str = "", focus: bool = True) -> bool:
        """Put a chapter or file in the editor, at `quote` if it is there, else at the 1-based `line`."""
        return self._session.open(target, line, quote, focus)

    def changed(self) -> None:
        """Say that chapters, outlines or facts were changed, so that the tree and panes catch up."""
        if self.session:
            self.editor.disk_changed()
            self.session.refresh()

    def emit(self, event: Event) -> None:
        if self.session:
            self.session.emit(event)

    # The workbench

    def show_pane(self, pane_id: str, focus: bool = True) -> Awaitable[Widget]:
        """Await it only if you need the pane's body."""
        showing = asyncio.ensure_future(self.bench.show_pane(pane_id, focus))
        if focus:
            self.hold_keys_until(showing)
        return showing

    def focus_mode(self, on: bool) -> None:
        self.bench.focus_mode(on)

    def redraw(self) -> None:
        """Ask again for header segments, hints and tab badges. Every event does this too."""
        if self.session:
            self.bench.redraw_soon()

    # Opening and closing books

    async def open_book(self, folder: Path | None, chapter: int | None = None) -> None:
        """Close this book and open another. The same folder reopens it; None goes to the welcome screen."""
        if folder:
            for check in self.registry.before_open:
                if not await check(folder):
                    return
            await self.compute(partial(Book, folder))  # Refuse a wrong folder while this book is still open.
        if self.session:
            if self.session.closing or not await self.session.may_close():
                return
            await self.session.close()
        if self.session or not folder:
            await self.show_welcome()
            self.session = None
        if folder:
            await self.start_session(await self.compute(partial(Project.open, folder)), chapter)

    async def show_welcome(self) -> None:
        await self.show_screen(self.registry.welcome_screen())

    async def start_session(self, project: Project, chapter: int | None) -> Session:
        self.session = session = Session(self, project, on_folder_moved=self._follow_moved_folder)
        await session.start(chapter)
        return session

    def release_book(self) -> None:
        """Save and close the book at once, without waiting for jobs, because the app is ending."""
        if self.session and not self.session.closing:
            self.session.closing = True
            self.jobs.cancel_all()
            self.session.release()

    async def _follow_moved_folder(self, session: Session) -> None:
        root = session.project.book.root
        if folder := await self.compute(partial(fence.new_place, root)):
            await self.holding_keys(self._reopen(session, folder))
            self.notify(t("mend.folder_moved", path=folder))
        else:
            self.report(UserError("book.folder_gone", path=root))
            session.bench.editor.save_now()  # It fails, which writes a rescue copy and shows the banner.

    async def _reopen(self, old: Session, folder: Path) -> None:
        """Open the book at its new `folder`, with the same file, unsaved text and selection."""
        editor, root = old.bench.editor, old.project.book.root
        buffer, text, selection = editor.buffer, editor.text, editor.area.selection
        await old.close()
        if buffer:
            await self.compute(partial(buffer.carry_over, folder, text))
        new = await self.start_session(await self.compute(partial(Project.open, folder)), old.chapter)
        if buffer and new.open(buffer.path.relative_to(root)) and new.bench.editor.text == text:
            new.bench.editor.area.selection = selection
