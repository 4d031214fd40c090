"""`EditorPane`: the text area with its banner, find bar and status line, and the file open in it."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.cache import LRUCache
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import TextArea
from textual.widgets.text_area import EditHistory, Selection

from webnovel_tui.book import daily_tally
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import fence, files
from webnovel_tui.text import diff
from webnovel_tui.text.prose import locate_as_written, printable
from webnovel_tui.tui.editor import conflicts
from webnovel_tui.tui.editor.analyses import PAUSE_SECONDS, Analyses
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.editor.autosave import Autosave
from webnovel_tui.tui.editor.banner import Banner, BannerOffer
from webnovel_tui.tui.editor.buffer import Buffer, read_limited
from webnovel_tui.tui.editor.diffscreen import DiffScreen
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.editor.findbar import FindBar
from webnovel_tui.tui.editor.highlights import Span
from webnovel_tui.tui.editor.statusline import StatusLine
from webnovel_tui.tui.widgets import clipboard

_ALARM_SECONDS = 15
_SAVED_SECONDS = 1.5


class _Visit(NamedTuple):
    """How a file was left, so that the cursor and undo are there on coming back."""

    digest: str
    history: EditHistory
    selection: Selection


class EditorPane(Vertical):
    DEFAULT_CSS = """
    EditorPane {
        background: $background;
        align-horizontal: center;
        &.-focused > * { max-width: 80; }
    }
    """

    @dataclass
    class Opened(Message):
        path: Path

    @dataclass
    class Saved(Message):
        """The file changed to match the buffer, or the buffer to match the file."""

        path: Path

    class Edited(Message):
        pass

    class CursorMoved(Message):
        pass

    class Resized(Message):
        pass

    def __init__(self, book: Book) -> None:
        super().__init__()
        self.book = book
        self.buffer: Buffer | None = None
        self.area = ProseArea()
        self.area.locked = True
        self.banner, self.status, self.finder = Banner(), StatusLine(self.area), FindBar(self.area)
        self.analyses = Analyses(self.area, lambda: self.number)
        self.duplicates: dict[int, list[Path]] = {}  # Every file of each chapter that has more than one.
        self.published = False  # Published, and not yet unlocked by the author.
        # Features set these.
        self.key_name: Callable[[str], str] = lambda action: ""
        self.run_offer: Callable[[str], object] = lambda action: None
        self.offer_for: Callable[[int], BannerOffer | None] = lambda number: None
        self.escaped: Callable[[], object] = lambda: None
        self._offer: BannerOffer | None = None
        self._unlocked = False
        self._edit_blocked = (
            False  # The author tried to edit locked text, so the banner says why it is locked.
        )
        self._autosave: Autosave | None = None
        self._visits: LRUCache[Path, _Visit] = LRUCache(30)
        self._revision = 0
        self._tally_error = ""

    def compose(self) -> ComposeResult:
        yield from (self.banner, self.area, self.finder, self.status)

    @property
    def path(self) -> Path | None:
        return self.buffer.path if self.buffer else None

    @property
    def number(self) -> int:
        """The open chapter, or 0 for any other file."""
        return self.buffer.number if self.buffer else 0

    @property
    def text(self) -> str:
        return self.area.text

    @property
    def dirty(self) -> bool:
        return self.buffer is not None and self.text != self.buffer.saved

    @property
    def cursor(self) -> int:
        return self.area.offset_of(self.area.cursor_location)

    @property
    def selection(self) -> tuple[int, int]:
        return self.area.selected_range

    @property
    def selected_text(self) -> str:
        return self.area.selected_text

    def focus_text(self) -> None:
        self.screen.set_focus(self.area)

    def set_focus_mode(self, on: bool) -> None:
        self.set_class(on, "-focused")
        self.area.typewriter = on

    def add_layer(self, name: str, find: Callable[[str, int], Iterable[Span]]) -> None:
        """`find` gets the text and its chapter in a thread, whenever typing pauses or the book changes."""
        self.analyses.add(name, lambda *given: list(find(*given)), partial(self.area.set_highlights, name))

    # Opening and leaving

    def open(self, path: Path, *, line: int = 0, quote: str = "") -> bool:
        """`path` need not exist yet. If refused, the author is told why and the open file stays."""
        self.disk_changed()  # The open file may have just been renamed to `path`.
        if path != self.path and not self._load(path):
            return False
        self.go_to(line, quote)
        return True

    def _load(self, path: Path) -> bool:
        try:
            buffer = Buffer(self.book, path)
            text = buffer.recover()
        except UserError as error:
            self.alarm(str(error))
            return False
        if not self.close_file():
            return False
        self.buffer, area = buffer, self.area
        self._autosave = Autosave(area, buffer, partial(self._after_save, buffer))
        area.shows_notes = bool(buffer.number)
        area.load_text(text)
        self._revision = area.revision
        area.indents = buffer.indents(text)
        visit = self._visits.get(path)
        if visit and visit.digest == files.digest(text):
            area.history, area.selection = visit.history, visit.selection
        elif buffer.number and not (area.characters and self.book.chapter(buffer.number + 1)):
            area.move_cursor(area.document.end)  # The latest chapter, or an empty one, opens at its end.
        self.call_after_refresh(area.show_caret, True)
        self.show_state()
        self.finder.mark()
        self.analyses.again()
        self.post_message(self.Opened(path))
        return True

    def close_file(self) -> bool:
        """Returns False, and stays open, if the text could be neither saved nor rescued."""
        buffer, area = self.buffer, self.area
        if buffer and self._autosave:
            if not self.save() and not buffer.rescue:
                self.alarm(t("editor.cannot_leave", key=self.key_name("save")))
                return False
            if buffer.rescue:
                self.alarm(t("editor.left_unsaved", name=buffer.path.stem, rescue=buffer.rescue))
            self._autosave.stop()
            self._visits[buffer.path] = _Visit(files.digest(self.text), area.history, area.selection)
            area.history = replace(area.history)
            self.buffer = self._autosave = None
            self._edit_blocked = self._unlocked = False
            area.load_text("")
            self.show_state()
        return True

    def go_to(self, line: int = 0, quote: str = "") -> None:
        """Put the cursor at `quote`, sought from `line` on and then anywhere; failing that, at the line."""
        text, area = self.text, self.area
        start = area.offset_of(area.clamp_visitable((max(0, line - 1), 0)))
        passage = locate_as_written(text[start:], quote) or locate_as_written(text, quote)
        if passage:
            found = text.find(passage, start)
            start = found if found >= 0 else text.find(passage)
        if passage or line:
            self.point_at(start, start + len(passage))
        if line and not passage and text.startswith("#", start):
            # A heading: what is wanted lies below it. After the refresh, when the new text is wrapped.
            self.call_after_refresh(self._show_section, area.revision)

    def _show_section(self, revision: int) -> None:
        if revision == self.area.revision:
            self.area.scroll_to_top(self.area.cursor_location)
            self.area.show_caret()

    def point_at(self, start: int, end: int) -> None:
        """Highlight a passage without selecting it, so that the next key cannot replace it."""
        self.area.select(start, start)
        self.area.set_highlights("pointed", [Span(start, end, "match")])

    # Saving

    def save(self) -> bool:
        """Whether the file holds the text. If not, the banner says why and where the text is."""
        return self._autosave.now() if self._autosave else True

    def _after_save(self, buffer: Buffer, changed: bool) -> None:
        if changed:
            self.post_message(self.Saved(buffer.path))
        if buffer is self.buffer and self._autosave:
            self.show_state()
            if (error := self._autosave.tally_error) not in ("", self._tally_error):
                self._tally_error = error
                self.alarm(t("editor.tally_failed", error=error))

    def save_now(self) -> None:
        """The author asked to save, so show any conflict or duplicate file for them to resolve."""
        buffer = self.buffer
        if not buffer:
            return
        buffer.insist()
        if not self.save():
            if not buffer.rescue:
                clipboard.copy(self.app, self.text)
                self.alarm(t("editor.copied"))
            elif buffer.undecided:
                self._start_merge(partial(self._merge_with_disk, buffer))
        elif self.book.read_only:
            self.area.may_edit()  # Shows the reason in the banner.
        elif self.duplicate:
            self._start_merge(partial(self._merge_duplicate, buffer, self.duplicate))
        else:
            self.notify(t("editor.saved"), timeout=_SAVED_SECONDS)

    def _start_merge(self, merge: Callable[[], Awaitable[None]]) -> None:
        async def guarded() -> None:
            try:
                await merge()
            except UserError as error:
                self.alarm(str(error))

        self.area.in_background(guarded)

    async def _merge_with_disk(self, buffer: Buffer) -> None:
        """Both versions go to history, whatever is chosen."""
        base, disk = buffer.saved, buffer.read() or ""
        screen = conflicts.with_disk(buffer.path.stem, mine=self.text, disk=disk, base=base)
        text = await self.app.push_screen_wait(screen)
        if text is not None and buffer is self.buffer:
            buffer.settle(self.text, disk)
            self.replace_text(text)
            self.save()
            self.post_message(self.Saved(buffer.path))

    async def _merge_duplicate(self, buffer: Buffer, other: Path) -> None:
        """`other` is a second file for this chapter, as sync clients leave. It is moved to history."""
        mine, theirs = self.text, read_limited(other)
        if theirs is not None:
            screen = conflicts.with_duplicate(other.name, mine=mine, theirs=theirs)
            text = await self.app.push_screen_wait(screen)
            if text is None or buffer is not self.buffer or self.text != mine:
                return
            saved = self.save() if text == mine else self.take(text, "merge")
            if not saved:
                return
            buffer.keep(read_limited(other) or theirs, "copy")
            files.remove(other)
        paths = self.duplicates.get(buffer.number, ())
        self.duplicates[buffer.number] = [path for path in paths if path != other]
        self.show_state()

    def disk_changed(self, paths: Iterable[Path] | None = None) -> None:
        """Reload the open file if it may be among `paths` (None: always). Safe after our own writes."""
        buffer = self.buffer
        if fence.has_moved(self.book.root) or self.book.paths.unfinished.exists():
            return  # The folder has moved, or a change to several files is half done.
        if buffer and (paths is None or buffer.path in set(paths) or not buffer.path.exists()):
            path = buffer.path
            try:
                newer = buffer.check_disk(self.text, self.area.revision)
            except UserError as error:
                self.alarm(str(error))
                return
            if newer is not None:
                self.replace_text(newer)
                self.post_message(self.Saved(buffer.path))
            if buffer.path != path:
                self._visits.discard(path)
                self.post_message(self.Opened(buffer.path))
        self.show_state()

    # Replacing the text

    def replace_text(self, text: str) -> None:
        """Replace the text without counting it as typed, and redraw the status line at once."""
        self.area.rewrite(text, typed=False)
        self.status.refresh()

    def take(self, text: str, reason: str, generated: bool = False) -> bool:
        """Replace the text as one undo step, and save. The old text goes to history under `reason`."""
        if not self.buffer or not self.area.may_edit() or not self.save():
            return False
        old = self.text
        self.buffer.keep(old, reason)
        self.replace_text(text)
        saved = self.save()
        if saved and generated and self.number:
            daily_tally.record_generated(self.book, diff.amount(old, text, "added"))
        return saved

    async def propose(
        self,
        title: str,
        text: str,
        reason: str,
        generated: bool = True,
        note: Callable[[diff.Hunk], str] = lambda hunk: "",
        about: str = "",
    ) -> bool:
        """Let the author take `text` change by change. True if any of it was taken."""
        buffer, old = self.buffer, self.text
        chosen = await self.app.push_screen_wait(DiffScreen(title, DiffView(old, text, note=note), about))
        if chosen is None or chosen == old:
            return False
        if buffer is not self.buffer or old != self.text:
            raise UserError("editor.moved_on")
        return self.take(chosen, reason, generated)

    # The banner and the lock

    @property
    def duplicate(self) -> Path | None:
        return next((path for path in self.duplicates.get(self.number, ()) if path != self.path), None)

    def show_state(self) -> None:
        """Update the lock, the status line and the banner."""
        buffer, book = self.buffer, self.book
        with suppress(UserError):  # Broken settings are reported when the chapters are listed.
            self.published = bool(self.number) and not self._unlocked and book.published(self.number)
            self.status.target = book.config.targets.chapter_characters if self.number else 0
        # Trouble with saving takes priority over an offer, which could lock the unsaved text.
        self._offer = offer = None if buffer and buffer.trouble else self.offer_for(self.number)
        self.area.locked = not buffer or bool(book.read_only) or self.published or bool(offer and offer.locks)
        self._edit_blocked &= self.area.locked
        self.status.show_state(self.dirty or bool(buffer and buffer.trouble))
        if self._edit_blocked and book.read_only:
            self.banner.show(t("editor.read_only", reason=book.read_only))
        elif offer and (offer.locks or not self._edit_blocked):
            self.banner.show(offer.words, f"{offer.button} {self.key_name(offer.action)}".strip())
        elif self._edit_blocked and buffer:
            self._show("published", "edit_published")
        elif buffer and buffer.trouble:
            self._show_trouble(buffer)
        elif self.duplicate and not book.read_only:
            self._show("copy", "save", copy=self.duplicate.name)
        else:
            self.banner.show()

    def _show_trouble(self, buffer: Buffer) -> None:
        name: str = buffer.trouble
        if name != "missing" and not buffer.rescue:
            name = "stranded"
        elif name == "failed" and fence.has_moved(self.book.root):
            name = "folder_gone"
        alarm = name in {"stranded", "failed", "folder_gone"}
        self._show(name, "save", alarm=alarm, cause=buffer.cause, rescue=buffer.rescue)

    def _show(self, name: str, action: str, *, alarm: bool = False, **values: object) -> None:
        button = f"{t(f'editor.{name}_button')} {self.key_name(action)}".strip()
        self.banner.show(t(f"editor.{name}", **values), button, alarm)

    def unlock(self) -> None:
        """The author wants to change a published chapter. What they typed meanwhile goes in."""
        self._unlocked = True
        self.show_state()
        held, self.area.held = self.area.held, ""
        self.area.insert(held)

    def alarm(self, words: str) -> None:
        self.notify(printable(words), severity="error", timeout=_ALARM_SECONDS, markup=False)

    def on_banner_pressed(self) -> None:
        if self._offer and (self._offer.locks or not self._edit_blocked):
            self.run_offer(self._offer.action)
        elif self._edit_blocked:
            self.unlock()
        else:
            self.save_now()

    def on_key(self, event: events.Key) -> None:
        if event.key == "escape":
            self.escaped()
        if event.key == "escape" and (self._edit_blocked or self.finder.display):
            event.stop()
            self._edit_blocked, self.area.held = False, ""
            self.show_state()
            self.finder.close()

    def on_edited_prose_blocked(self) -> None:
        self._edit_blocked = True
        self.show_state()

    def on_text_area_changed(self, event: TextArea.Changed) -> None:
        event.stop()
        if self._autosave and self._revision != self.area.revision:
            self._revision = self.area.revision
            self.area.set_highlights("pointed", [])
            self._autosave.soon()
            self.analyses.again(PAUSE_SECONDS)
            self.finder.mark()
            self.status.show_state(self.dirty)
            self.post_message(self.Edited())

    def on_text_area_selection_changed(self, event: TextArea.SelectionChanged) -> None:
        event.stop()
        self.status.redraw_soon()
        self.post_message(self.CursorMoved())

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def on_descendant_blur(self) -> None:
        if self._autosave and self.dirty:
            self._autosave.soon(0.01)
