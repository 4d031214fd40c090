"""The phone preview: as many screens side by side as the terminal has room for."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual import events
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.manuscript.edition import EditionSection
from webnovel_tui.text.prose import count
from webnovel_tui.tui.features.preview.pages import FONTS, pages
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.text import MUTED, line, lines, pad, plain

# Cells: the dialog's border, padding and scrollbar; a screen's two margins; the space between screens.
_FRAME, _MARGINS, _GAP = 5, 2, 2


class PhonePreview(Dialog[list[str]]):
    """Answers with the rows of the screen that the author wants to edit."""

    CLOSE = "shell.close"
    DEFAULT_CSS = """
    PhonePreview VerticalScroll { height: 1fr; align: center middle; }
    PhonePreview VerticalScroll > Static { width: auto; text-wrap: nowrap; }
    """

    def __init__(self, chapter: EditionSection, font: str) -> None:
        super().__init__(t("preview.title"), "full")
        self.chapter = chapter
        self.font = font if font in FONTS else "medium"
        self.pages = pages(chapter, FONTS[self.font])
        # The index of the leftmost screen that is shown.
        self.first = 0
        self._phones = Static()
        self._scroll = VerticalScroll(self._phones)

    def body(self) -> Iterable[Widget]:
        yield self._scroll

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("left", t("preview.back"), partial(self._turn, -1)),
            ("right", t("preview.forward"), partial(self._turn, 1)),
            ("f", t("preview.font"), self._change_font),
            ("enter", t("preview.edit"), lambda: self.answer(self.pages[self.first])),
        ]

    def on_mount(self) -> None:
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def on_key(self, event: events.Key) -> None:
        ends = len(self.pages)
        turns = {"space": 1, "pagedown": 1, "pageup": -1, "home": -ends, "end": ends}
        if event.key in turns:
            event.stop()
            self._turn(turns[event.key])

    def on_mouse_scroll_down(self) -> None:
        self._turn(1)

    def on_mouse_scroll_up(self) -> None:
        self._turn(-1)

    def _turn(self, screens: int) -> None:
        first = max(0, min(self.first + screens, len(self.pages) - 1))
        if first != self.first:
            self.first = first
            self._scroll.scroll_home(animate=False)
            self._draw()

    def _change_font(self) -> None:
        """It stays about as far into the chapter."""
        fonts, progress = list(FONTS), self.first / len(self.pages)
        self.font = fonts[(fonts.index(self.font) + 1) % len(fonts)]
        self.pages = pages(self.chapter, FONTS[self.font])
        self.first = min(round(progress * len(self.pages)), len(self.pages) - 1)
        self._draw()

    def _draw(self) -> None:
        size = FONTS[self.font]
        width = size.characters * 2 + _MARGINS
        room = max(1, (self.app.size.width - _FRAME + _GAP) // (width + _GAP))
        shown = range(self.first, min(self.first + room, len(self.pages)))
        phones = [self._phone(index, width, size.rows) for index in shown]
        self._phones.update(lines(line(*rows, gap=" " * _GAP) for rows in zip(*phones, strict=True)))
        self.query_one(".dialog").border_title = plain(
            t(
                "preview.heading",
                screens=len(self.pages),
                count=count(self.chapter.body),
                font=t(f"preview.font_{self.font}"),
                width=size.characters,
            )
        )

    def _phone(self, index: int, width: int, height: int) -> list[Content]:
        page = self.pages[index]
        rows = [plain(f" {row}") for row in page + [""] * (height - len(page))]
        rows.append(plain(f"{index + 1} / {len(self.pages)} ".rjust(width), MUTED))
        return [pad(row, width).stylize_before("on $panel") for row in rows]
