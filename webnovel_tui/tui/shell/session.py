"""One open book: opening it, following changes to its files, emitting events, and closing it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from textual.timer import Timer

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import fence, files
from webnovel_tui.tui.shell import exit_backup, watcher
from webnovel_tui.tui.shell.host import Host
from webnovel_tui.tui.shell.registry import Event
from webnovel_tui.tui.shell.saved_state import RecentBook
from webnovel_tui.tui.shell.workbench import Workbench
from webnovel_tui.workflows.project import ChapterStatus, Project

# Listing a long book takes long enough to be felt, so after our own saves it waits for a pause in typing.
_PAUSE_SECONDS = 2.0
# The chapter is painted and takes its first keys before any thread competes with it.
_HEAD_START_SECONDS = 0.15
_TRAIL_LENGTH = 50


class Session:
    def __init__(
        self, host: Host, project: Project, on_folder_moved: Callable[[Session], Awaitable[None]]
    ) -> None:
        self.host = host
        self.project = project
        self.bench: Workbench  # Set by `start`.
        self.chapters: dict[int, ChapterStatus] = {}
        self.chapter: int | None = None
        self.as_of: int | None = None
        self.states: dict[object, Any] = {}  # By class, for `Ide.state`.
        self.trail: list[Path] = []  # The files opened before this one, for "go back".
        self.peeked_from: Path | None = None  # The file that was open before `peek`.
        self.outside_paths: frozenset[Path] = frozenset()
        self.listed = False
        self.watching = False
        self.closing = False
        self._on_folder_moved = on_folder_moved
        self._saved_stamps: dict[Path, str] = {}
        self._shown: Path | None = None
        self._pause: Timer | None = None
        self._started = self._moved = False
        self._refreshing = self._list_wanted = self._sync_wanted = False

    @property
    def open_path(self) -> Path | None:
        return self.bench.editor.path

    @property
    def in_chapter(self) -> bool:
        path = self.open_path
        return path is not None and self.project.book.number_of(path) > 0

    def emit(self, event: Event) -> None:
        """Call the features' hooks, and then update the workbench."""
        for hook in self.host.registry.hooks[event]:
            self.host.call(hook)
        self.bench.handle(event)

    async def start(self, chapter: int | None) -> None:
        """Show the workbench. The chapter is editable before anything else about the book is read."""
        book = self.project.book
        if book.foreign:  # The usual reason names a command, and here the banner has a link instead.
            book.read_only = t("shell.foreign")
        self.bench = Workbench(self.host, self)
        await self.host.show_screen(self.bench)
        if self.closing:
            return
        remembered = self.host.memory.chapter_in(book.root)
        if chapter is None and remembered and book.chapter(remembered):
            chapter = remembered
        self.host.call(lambda: self.open(chapter or max(book.chapters(), default=1)))
        self.bench.call_after_refresh(self.bench.set_timer, _HEAD_START_SECONDS, self._finish_starting)

    def _finish_starting(self) -> None:
        if not self.closing:
            self._remember()
            self._started = True
            self.emit("book_opened")
            self.emit("opened")
            self.refresh(sync=True)
            self.host.spawn(self.bench.unfold, self.bench)
            follow = partial(
                watcher.follow, self.project.book.paths, self._files_changed, self._watch_resumed
            )
            self.host.spawn(follow, self.bench, "watch")

    def _remember(self) -> None:
        book = self.project.book
        self.host.memory.visit(RecentBook(path=book.root, title=self.bench.book_title, chapter=self.chapter))

    def open(self, target: int | Path, line: int = 0, quote: str = "", focus: bool = True) -> bool:
        book, editor = self.project.book, self.bench.editor
        path = book.path_for(target) if isinstance(target, int) else book.root / target
        if not editor.open(path, line=line, quote=quote):
            return False
        if focus:
            self.bench.to_editor()
        self.file_opened()
        return True

    def peek(self, target: int | Path) -> bool:
        """Open a file only so that a menu can act on it, and remember where the author was."""
        origin = self.peeked_from or self.open_path
        opened = self.open(target, focus=False)
        self.peeked_from = origin if origin != self.open_path else None
        return opened

    def file_opened(self) -> None:
        """Also called when the editor follows a file that was renamed."""
        path, before = self.bench.editor.path, self._shown
        if path and path != before:
            self._shown, self.peeked_from = path, None
            if before:
                self.trail = [*self.trail[-_TRAIL_LENGTH:], before]
            if number := self.project.book.number_of(path):
                self.chapter, self.as_of = number, None
            if self._started:
                self.emit("opened")

    def file_saved(self, path: Path) -> None:
        self._saved_stamps[path] = files.stamp(path)
        if self._pause:
            self._pause.stop()
        self._pause = self.bench.set_timer(_PAUSE_SECONDS, partial(self.refresh, sync=True))
        self.emit("saved")

    def text_edited(self) -> None:
        self.peeked_from = None
        if self._pause:
            self._pause.reset()
        self.emit("edited")

    def _files_changed(self, paths: frozenset[Path]) -> None:
        had_moved, self._moved = self._moved, fence.has_moved(self.project.book.root)
        if self.closing:
            return
        if self._moved:
            if not had_moved:
                self.host.spawn(partial(self._on_folder_moved, self))
            return
        editor = self.bench.editor
        if not self.watching:  # Whatever changed before the watch began went unseen.
            self.host.call(editor.disk_changed)
            self.watching = True
        if not paths:
            return
        editor.disk_changed(paths)
        self.outside_paths = paths
        self.emit("outside")
        if not_ours := [path for path in paths if self._saved_stamps.get(path) != files.stamp(path)]:
            prose, buffer = self.project.book.paths.prose, editor.buffer
            if buffer and any(path.is_relative_to(prose) and path != buffer.path for path in not_ours):
                buffer.checkpoint()
            self.refresh(sync=True)

    def _watch_resumed(self) -> None:
        if not self.closing:
            self.host.call(self.bench.editor.disk_changed)
            self.refresh(sync=True)

    def refresh(self, sync: bool = False) -> None:
        """List the chapters again, after a `sync` if asked. Requests made meanwhile share one more round."""
        self._list_wanted = True
        self._sync_wanted |= sync
        if not (self._refreshing or self.closing or self._moved):
            self._refreshing = True
            self.host.spawn(self._refresh, self.bench)

    async def _refresh(self) -> None:
        try:
            while self._list_wanted and not self.closing:
                sync = self._sync_wanted
                self._list_wanted = self._sync_wanted = False
                if sync:
                    await self._sync()
                statuses = await self.host.compute(self.project.chapters)
                self.chapters = {status.number: status for status in statuses}
                await self.bench.outline.reload()
                self.listed = True
                self.emit("changed")
                if sync:
                    self.emit("synced")
        finally:
            self._refreshing = False

    async def _sync(self) -> None:
        try:
            await self.host.job(t("shell.syncing"), self.project.sync, quiet=True)
        except UserError as error:  # The chapters can still be listed and written.
            self.host.report(error)

    async def may_close(self) -> bool:
        host = self.host
        if busy := host.jobs.foreground:
            question = t("shell.leave_busy", job=busy[-1].label)
            if not await host.confirm(question, t("shell.stop_and_leave"), t("shell.stay"), danger=True):
                return False
        return self.bench.editor.save() or await host.confirm(
            t("shell.leave_unsaved"), t("shell.leave_anyway"), t("shell.stay"), danger=True
        )

    async def close(self) -> None:
        if not self.closing:
            self.closing = True
            self.host.app.workers.cancel_group(self.bench, "watch")
            await self.host.close_dialogs()
            await self.host.jobs.stop_all()
            self.release()

    def release(self) -> None:
        """Save, unlock the book and start its second copy. Also called on a crash or a hangup."""
        self.host.call(self.bench.editor.save)
        self.emit("closing")
        self._remember()
        book = self.project.book
        written = not (book.read_only or fence.has_moved(book.root))
        if written:
            self.host.call(self.project.note_files)
        self.project.close()
        if written:
            exit_backup.copy(book)
