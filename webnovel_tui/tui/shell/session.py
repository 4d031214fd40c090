"""One book's stay in the IDE: opening it, keeping up with its files, and closing it."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.screen import Screen
from textual.timer import Timer

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import fence, files
from webnovel_tui.tui.shell import exit_backup, watcher
from webnovel_tui.tui.shell.saved_state import RecentBook
from webnovel_tui.tui.shell.workbench import Workbench
from webnovel_tui.workflows.project import ChapterStatus, Project

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide

# Listing a long book takes long enough to be felt, so after our own saves it waits for a pause in typing.
_PAUSE_SECONDS = 2.0
# The chapter is painted and takes its first keys before any thread competes with it.
_HEAD_START_SECONDS = 0.15


class Session:
    def __init__(self, ide: Ide, project: Project) -> None:
        self.ide = ide
        self.project = project
        self.chapters: dict[int, ChapterStatus] = {}
        self.chapter: int | None = None
        self.as_of: int | None = None
        self.states: dict[object, Any] = {}
        self.trail: list[Path] = []
        self.listed = False
        self.watching = False
        self.closing = False
        self._saved: dict[Path, str] = {}
        self._shown: Path | None = None
        self._pause: Timer | None = None
        self._wanted: set[str] = set()
        self._refreshing = self._settled = self._moved = False
        self.bench: Workbench

    async def start(self, chapter: int | None) -> None:
        """The chapter is editable before anything else about the book is read."""
        self.ide.session = self
        book = self.project.book
        if book.foreign:  # The usual reason names a command, and here the banner has a link instead.
            book.read_only = t("shell.foreign")
        self.bench = Workbench(self.ide)
        await _show(self.ide, self.bench)
        if self.closing:
            return
        remembered = self.ide.memory.chapter_in(book.root)
        if chapter is None and remembered and book.chapter(remembered):
            chapter = remembered
        self.ide.call(lambda: self.open(chapter or max(book.chapters(), default=1)))
        self.bench.call_after_refresh(self.bench.set_timer, _HEAD_START_SECONDS, self._settle)

    def _settle(self) -> None:
        if not self.closing:
            self._remember()
            self._settled = True
            self.ide.emit("book_opened")
            self.ide.emit("opened")
            self.refresh(sync=True)
            self.ide.spawn(self.bench.unfold, self.bench)
            follow = partial(watcher.follow, self.project.book.paths, self._seen, self._look_again)
            self.ide.spawn(follow, self.bench, "watch")

    def _remember(self) -> None:
        book = self.project.book
        self.ide.memory.visit(RecentBook(path=book.root, title=self.bench.book_title, chapter=self.chapter))

    def open(self, target: int | Path, line: int = 0, quote: str = "", focus: bool = True) -> bool:
        book, editor = self.project.book, self.bench.editor
        path = book.path_for(target) if isinstance(target, int) else book.root / target
        if not editor.open(path, line=line, quote=quote):
            return False
        if focus:
            self.bench.to_editor()
        self.opened()
        return True

    def opened(self) -> None:
        """The editor also moves by itself, when it follows a file that was renamed."""
        path, before = self.bench.editor.path, self._shown
        if path and path != before:
            self._shown = path
            if before:
                self.trail = [*self.trail[-50:], before]
            if number := self.project.book.number_of(path):
                self.chapter, self.as_of = number, None
            if self._settled:
                self.ide.emit("opened")

    def saved(self, path: Path) -> None:
        self._saved[path] = files.stamp(path)
        if self._pause:
            self._pause.stop()
        self._pause = self.bench.set_timer(_PAUSE_SECONDS, partial(self.refresh, sync=True))
        self.ide.emit("saved")

    def edited(self) -> None:
        if self._pause:
            self._pause.reset()
        self.ide.emit("edited")

    def _seen(self, paths: frozenset[Path]) -> None:
        was, self._moved = self._moved, fence.has_moved(self.project.book.root)
        if self._moved:
            if not (was or self.closing):
                self.ide.spawn(self._follow_folder)
            return
        if not (self.watching or self.closing):  # Whatever changed before the watch began went unseen.
            self.ide.call(self.bench.editor.disk_changed)
        self.watching = True
        if paths and not self.closing:
            self.bench.editor.disk_changed(paths)
            self.ide.outside_paths = paths
            self.ide.emit("outside")
            if foreign := [path for path in paths if self._saved.get(path) != files.stamp(path)]:
                prose, buffer = self.project.book.paths.prose, self.bench.editor.buffer
                if buffer and any(path.is_relative_to(prose) and path != buffer.path for path in foreign):
                    buffer.checkpoint()
                self.refresh(sync=True)

    async def _follow_folder(self) -> None:
        ide, root = self.ide, self.project.book.root
        if folder := await ide.compute(partial(fence.new_place, root)):
            await ide.holding_keys(self._reopen(folder))
            ide.notify(t("mend.folder_moved", path=folder))
        else:
            ide.report(UserError("book.folder_gone", path=root))
            self.bench.editor.save_now()  # Which fails, keeps a copy elsewhere, and says so until it is back.

    async def _reopen(self, folder: Path) -> None:
        """With the same file open, and what was typed meanwhile in it."""
        ide, editor, root = self.ide, self.bench.editor, self.project.book.root
        buffer, text, selection = editor.buffer, editor.text, editor.area.selection
        await self.close()
        if buffer:
            await ide.compute(partial(buffer.carry_over, folder, text))
        session = Session(ide, await ide.compute(partial(Project.open, folder)))
        await session.start(self.chapter)
        if buffer and session.open(buffer.path.relative_to(root)) and session.bench.editor.text == text:
            session.bench.editor.area.selection = selection

    def _look_again(self) -> None:
        if not self.closing:
            self.ide.call(self.bench.editor.disk_changed)
            self.refresh(sync=True)

    def refresh(self, sync: bool = False) -> None:
        """Requests that arrive meanwhile are merged into one more round."""
        self._wanted |= {"list", "sync"} if sync else {"list"}
        if not (self._refreshing or self.closing or self._moved):
            self._refreshing = True
            self.ide.spawn(self._refresh, self.bench)

    async def _refresh(self) -> None:
        try:
            while self._wanted and not self.closing:
                wanted, self._wanted = self._wanted, set()
                if "sync" in wanted:
                    await self._sync()
                statuses = await self.ide.compute(self.project.chapters)
                self.chapters = {status.number: status for status in statuses}
                await self.bench.outline.reload()
                self.listed = True
                self.ide.emit("changed")
                if "sync" in wanted:
                    self.ide.emit("synced")
        finally:
            self._refreshing = False

    async def _sync(self) -> None:
        try:
            await self.ide.job(t("shell.syncing"), self.project.sync, quiet=True)
        except UserError as error:  # The chapters can still be listed and written.
            self.ide.report(error)

    async def may_close(self) -> bool:
        ide = self.ide
        if busy := ide.jobs.foreground:
            question = t("shell.leave_busy", job=busy[-1].label)
            if not await ide.confirm(question, t("shell.stop_and_leave"), t("shell.stay"), danger=True):
                return False
        return self.bench.editor.save() or await ide.confirm(
            t("shell.leave_unsaved"), t("shell.leave_anyway"), t("shell.stay"), danger=True
        )

    async def close(self) -> None:
        if not self.closing:
            self.closing = True
            self.ide.app.workers.cancel_group(self.bench, "watch")
            await self.ide.close_dialogs()
            await self.ide.jobs.stop_all()
            self.release()

    def release(self) -> None:
        """The last step, which is also taken when the app ends some other way."""
        self.ide.call(self.bench.editor.save)
        self.ide.emit("closing")
        self._remember()
        book = self.project.book
        written = not (book.read_only or fence.has_moved(book.root))
        if written:
            self.ide.call(self.project.note_files)
        self.project.close()
        if written:
            exit_backup.copy(book)


async def _show(ide: Ide, screen: Screen[None]) -> None:
    await ide.close_dialogs()
    await (ide.app.switch_screen if len(ide.app.screen_stack) == 2 else ide.app.push_screen)(screen)


async def show_welcome(ide: Ide) -> None:
    from webnovel_tui.tui.features.books.welcome import Welcome

    await _show(ide, Welcome(ide))


async def switch_book(ide: Ide, folder: Path | None, chapter: int | None) -> None:
    if folder:
        from webnovel_tui.tui.features.recovery.feature import put_back_settings

        if not await put_back_settings(ide, folder):
            return
        await ide.compute(partial(Book, folder))  # Refuse a wrong folder while this book is still open.
    if ide.session:
        if ide.session.closing or not await ide.session.may_close():
            return
        await ide.session.close()
    if ide.session or not folder:
        await show_welcome(ide)
        ide.session = None
    if folder:
        await Session(ide, await ide.compute(partial(Project.open, folder))).start(chapter)
