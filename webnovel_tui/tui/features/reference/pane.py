"""The reference pane: a title, the text, and a row of keys."""

from functools import partial

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import titled
from webnovel_tui.errors import UserError
from webnovel_tui.facts.wording import outline_line
from webnovel_tui.i18n import t
from webnovel_tui.tui.editor.buffer import read_limited
from webnovel_tui.tui.features.reference.source import ReferenceState, Source
from webnovel_tui.tui.features.reference.text import ReferenceText
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import HEADING, hint, plain


def _read(book: Book, source: Source | None) -> tuple[str, str]:
    """The title and the text. If there is no text, the reason takes its place."""
    if source is None:
        return "", t("reference.empty")
    title = source.path.stem
    try:
        path = source.current_path(book)
        if number := book.number_of(path):
            title = titled(book.label(number), book.chapter_title(number))
        text = read_limited(path)
    except UserError as error:
        return title, str(error)
    if text is None:
        return source.path.stem, t("reference.gone")
    if path.is_relative_to(book.paths.outlines):
        text = "\n".join(map(outline_line, text.split("\n")))
    return title, text


class ReferencePane(Vertical):
    DEFAULT_CSS = "ReferencePane > Links { padding: 0 1; }"

    def __init__(self, ide: Ide) -> None:
        super().__init__()
        self.ide, self.state = ide, ide.state(ReferenceState)
        self.text = ReferenceText()
        self._title, self._keys = Links(), Links(rows=2)
        self._shown: Source | None = None

    def compose(self) -> ComposeResult:
        yield from (self._title, self.text, self._keys)

    def on_mount(self) -> None:
        self.watch(self.text, "has_focus", self._draw_keys)

    def reload(self) -> None:
        self.ide.spawn(self._reload, self, "load")

    async def _reload(self) -> None:
        source = self.state.source
        title, text = await self.ide.compute(partial(_read, self.ide.project.book, source))
        self._title.show([Link(plain(title, HEADING), self._choose)])
        if source and source is not self._shown:
            self.text.show(text, source.line, source.quote)
        else:
            self.text.update_text(text)
        self._shown = source

    def _draw_keys(self) -> None:
        if self.text.has_focus:
            back = t("reference.back")
            if not self.ide.bench.wide:
                back = t("reference.back_for_now", key=self.ide.key("toggle_right"))
            links = [
                Link(hint("escape", back), self.ide.bench.to_editor),
                Link(hint("space", t("reference.another")), self._choose),
                Link(hint("enter", t("reference.edit")), self._edit),
                Link(hint("x", t("shell.close")), self._close),
            ]
        else:
            links = [
                Link(hint("ctrl+pageup", t("reference.short_up")), partial(self.turn_page, -1)),
                Link(hint("ctrl+pagedown", t("reference.short_down")), partial(self.turn_page, 1)),
                Link(hint("", t("reference.another")), self._choose),
                Link(hint("", t("shell.close")), self._close),
            ]
        self._keys.show(links)

    def turn_page(self, direction: int) -> None:
        self.text.scroll_half_page(direction)

    def _choose(self) -> None:
        self.ide.run("reference")

    def _close(self) -> None:
        self.ide.run("reference_close")

    def _edit(self) -> None:
        ide, source = self.ide, self.state.source
        if source:
            ide.call(lambda: ide.open(source.current_path(ide.project.book), self.text.top[0] + 1))

    def on_key(self, event: events.Key) -> None:
        if event.key == "enter":
            self._edit()
        elif event.character in (" ", "\u3000"):
            self._choose()
        elif event.key == "x":
            self._close()
        else:
            return
        event.stop()
