"""`ListPane`, the base of most panes: a filterable list, the highlighted row's detail, and key hints."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import OptionList, Static

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Choose
from webnovel_tui.tui.widgets.links import RIGHT_BUTTON, Link, Links
from webnovel_tui.tui.widgets.rows import Filter, Row, Rows
from webnovel_tui.tui.widgets.text import BAD, MUTED, WARN, Words, hint, key_name, line, plain

# From this width the detail is beside the list.
_SIDE_BY_SIDE = 72
_TWO_HINT_ROWS_ABOVE = 12
# What a Chinese input method sends for these keys.
_FULL_WIDTH = {"【": "[", "】": "]", "、": "/", "／": "/", "＝": "="}


class Key(NamedTuple):
    """Calls `method`, plain or async, with the highlighted row if `row` is set."""

    key: str
    label: str
    method: Callable[..., object]
    row: bool = True
    # Offered only while the book can be written.
    writes: bool = False
    # Fills `{name}` in the label.
    name: str = ""

    @property
    def words(self) -> str:
        return t(self.label, name=self.name)


def _pressed(event: events.Key, keys: Sequence[Key]) -> Key | None:
    typed = _FULL_WIDTH.get(event.character or "", event.character)
    return next((key for key in keys if key.key in (event.key, typed)), None)


class _KeyMenu(Choose):
    def __init__(self, keys: Sequence[Key]) -> None:
        rows = [Row(line(key.words, (key_name(key.key), MUTED), gap="  "), key) for key in keys]
        super().__init__(t("shell.pane_menu"), rows, filterable=False)
        self._letters = [key for key in keys if key.key != "enter"]

    def on_key(self, event: events.Key) -> None:
        if key := _pressed(event, self._letters):
            event.prevent_default()
            self.answer(key)


def _update(static: Static, words: Content) -> None:
    """Only if it differs: an update lays out the whole screen, and panes reload as the author types."""
    if not (isinstance(static.content, Content) and static.content.is_same(words)):
        static.update(words)


class ListPane(Vertical):
    """Subclasses give `load`.

    They may override `detail`, `heading`, `choose`, `keys`, `offers` and `start_at`.
    """

    EMPTY: ClassVar[str] = "shell.nothing_here"
    ENTER: ClassVar[str] = "shell.jump"
    # Shows `ide.as_of`, and takes the keys that move it.
    TIMED: ClassVar[bool] = False
    WRAP: ClassVar[bool] = False
    # The heading is a chart `columns` wide, so the pane reloads when its width changes.
    CHARTED: ClassVar[bool] = False

    def __init__(self, ide: Ide) -> None:
        super().__init__()
        self.ide = ide
        self.columns = 0
        self.shows_nothing = False
        self.rows = Rows(self.WRAP)
        self._filter = Filter(self.rows)
        self._heading = Static(classes="pane-heading")
        self._empty = Static(classes="pane-empty")
        self._detail = Static()
        self._scroll = VerticalScroll(self._detail, classes="pane-detail")
        self._body = Container(self.rows, self._scroll, classes="pane-body")
        self._hints = Links(rows=2)
        self._filter.display = self._heading.display = self._scroll.display = self._empty.display = False

    def load(self) -> Sequence[Row]:
        """Runs in a thread."""
        raise NotImplementedError

    def heading(self) -> Words:
        """A line or a chart above the list. Runs in the same thread, after `load`."""
        return ""

    def detail(self, row: Row) -> Words:
        """Runs in a thread."""
        return row.detail

    def choose(self, row: Row) -> object:
        """Enter, or a double click."""
        return row.chapter is not None and self.ide.open(row.chapter, row.line, row.quote)

    def keys(self) -> Sequence[Key]:
        return ()

    def offers(self, key: Key, row: Row) -> bool:
        return True

    def start_at(self) -> str | None:
        """The identity of the row to highlight after a load; None leaves the cursor where it is."""
        return None

    def compose(self) -> ComposeResult:
        yield from (self._heading, self._filter, self._empty, self._body, self._hints)

    def reload(self) -> None:
        self.ide.spawn(self._reload, self, "load")

    async def _reload(self) -> None:
        empty = plain(t(self.EMPTY), MUTED)
        self.shows_nothing = False
        try:
            rows, heading = await self.ide.compute(
                lambda: (self.load(), self.heading()), urgent=self.has_focus_within
            )
            self.shows_nothing = not rows
        except UserError as error:
            rows, heading, empty = (), "", plain(str(error), BAD)
        if self.TIMED and self.ide.travelling:
            moved = t("shell.as_of_moved", chapter=self.ide.project.book.label(self.ide.as_of))
            heading = line((moved, WARN), heading, gap="\n")
        self.show_heading(heading)
        _update(self._empty, empty)
        self._empty.display = not rows
        self.rows.show(rows, self.start_at())
        self._follow_cursor()
        if self.shows_nothing:
            self.ide.redraw()  # The workbench folds an empty bottom pane.

    def _follow_cursor(self) -> None:
        self.ide.spawn(self._show_detail, self, "detail")
        keys = self._keys()
        links = [Link(hint(key.key, key.words), partial(self._press, key)) for key in keys]
        menu = Link(hint("space", t("shell.pane_menu")), partial(self.ide.spawn, self._menu))
        if links:  # The menu comes second, unless that would separate Earlier from Later.
            links.insert(0 if keys[0].method == self.earlier else 1, menu)
        self._hints.show(links)

    async def _show_detail(self) -> None:
        row = self.rows.current
        self.show_detail(await self.ide.compute(partial(self.detail, row)) if row else "")

    def show_heading(self, heading: Words) -> None:
        _update(self._heading, plain(heading))
        self._heading.display = bool(str(heading))

    def show_detail(self, detail: Words) -> None:
        _update(self._detail, plain(detail))
        self._scroll.display = bool(str(detail))
        if self.follows_end():
            self._scroll.scroll_end(animate=False)
        else:
            self._scroll.scroll_home(animate=False)

    def follows_end(self) -> bool:
        """Whether to keep the detail scrolled to its end, as for streamed text."""
        return False

    def _keys(self) -> list[Key]:
        row = self.rows.current
        keys = [Key("enter", self.ENTER, self.choose), *self.keys()]
        if self.TIMED:
            keys += [
                Key("[", "shell.earlier", self.earlier, row=False),
                Key("]", "shell.later", self.later, row=False),
                Key("t", "shell.as_of_choose", self.choose_time, row=False),
            ]
        if self.TIMED and self.ide.travelling:
            keys.insert(0, Key("=", "shell.as_of_back", self.back_to_now, row=False))
        if self.rows.rows:
            keys += [
                Key("/", "shell.filter", self.filter, row=False),
                Key("z", "shell.zoom", self.zoom, row=False),
            ]
        usable = (key for key in keys if not (key.writes and self.ide.project.read_only))
        return [key for key in usable if not key.row or (row and self.offers(key, row))]

    def _press(self, key: Key) -> None:
        if not key.row:
            self.ide.call(key.method, by_author=True)
        elif self.rows.current:
            self.ide.call(partial(key.method, self.rows.current), by_author=True)

    async def _menu(self) -> None:
        """Every key as a list, since an input method swallows letters and hints can overflow."""
        if (keys := self._keys()) and (key := await self.ide.dialog(_KeyMenu(keys))):
            self._press(key)

    def on_key(self, event: events.Key) -> None:
        if self._filter.has_focus:
            if event.key == "escape":
                event.stop()
                self.clear_filter()
            return
        if key := _pressed(event, self._keys()):
            event.stop()
            self._press(key)
        elif event.character in (" ", "\u3000"):
            event.stop()
            self.ide.spawn(self._menu)

    def on_input_submitted(self) -> None:
        self.rows.focus()
        self._filter.display = bool(self._filter.value)

    def on_input_changed(self) -> None:
        self._follow_cursor()

    def on_option_list_option_highlighted(self) -> None:
        self._follow_cursor()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()  # One click shows the detail, and a double click chooses.

    def on_click(self, event: events.Click) -> None:
        if event.button == RIGHT_BUTTON and event.widget is self.rows:
            self.ide.spawn(self._menu)
            return
        for key in self._keys():
            if key.method == self.choose and event.chain == 2 and event.widget is self.rows:
                self._press(key)

    def on_resize(self) -> None:
        self._body.set_class(self.size.width >= _SIDE_BY_SIDE, "wide")
        rows = 2 if self.size.height > _TWO_HINT_ROWS_ABOVE else 1
        if self._hints.rows != rows:
            self._hints.rows = rows
            self._hints.refresh(layout=True)
        before, self.columns = self.columns, self.size.width or self.columns
        if self.CHARTED and before != self.columns:
            self.reload()

    def filter(self) -> None:
        self._filter.display = True
        self._filter.focus()

    def clear_filter(self) -> None:
        self._filter.value = ""
        self.rows.narrow("")
        if self._filter.has_focus:
            self.rows.focus()
        self._filter.display = False

    def zoom(self) -> None:
        self.ide.run("zoom")

    def earlier(self) -> None:
        self.ide.travel(self.ide.as_of - 1)

    def later(self) -> None:
        self.ide.travel(self.ide.as_of + 1)

    def choose_time(self) -> None:
        self.ide.run("as_of")

    def back_to_now(self) -> None:
        self.ide.travel(None)
