"""Book and model text as Textual content. A bare `str` given to a widget would be read as markup."""

from collections.abc import Callable, Iterable
from functools import cached_property

from textual.content import Content

from webnovel_tui.i18n import t
from webnovel_tui.text.prose import printable

Words = str | Content
MUTED = "$text-muted"
ACCENT = "$text-primary"
GOOD = "$text-success"
WARN = "$text-warning"
BAD = "$text-error"
HEADING = "bold $text-primary"
_KEY_NAMES = {
    "right_square_bracket": "]",
    "backslash": "\\",
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "backspace": "Bksp",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}


class DeferredText:
    """Words put together when first shown, for a list of thousands. `make` runs on the UI thread."""

    def __init__(self, make: Callable[..., Words], *arguments: object) -> None:
        self._make, self._arguments = make, arguments

    @cached_property
    def words(self) -> Words:
        return self._make(*self._arguments)

    def __str__(self) -> str:
        return str(self.words)


def plain(text: Words | DeferredText, style: str = "") -> Content:
    text = text.words if isinstance(text, DeferredText) else text
    content = text if isinstance(text, Content) else Content(printable(text))
    return content.stylize(style) if style else content


def line(*parts: Words | DeferredText | tuple[Words, str], gap: str = " ") -> Content:
    """`line("闻小满", ("第 3 章", MUTED))`. Empty parts are left out."""
    pieces = (plain(*part) if isinstance(part, tuple) else plain(part) for part in parts)
    return Content(gap).join([piece for piece in pieces if piece.plain])


def lines(rows: Iterable[Words]) -> Content:
    return Content("\n").join([plain(row) for row in rows])


def paragraphs(*parts: Words) -> Content:
    return lines(part for part in parts if str(part))


def labelled(key: str, text: Words) -> Words:
    return line((t(key), MUTED), text) if str(text) else ""


def quoted(quote: str) -> Content:
    return plain(f"▏{quote.strip()}" if quote.strip() else "", ACCENT)


def pad(text: Words, width: int) -> Content:
    content = plain(text)
    return content.pad_right(max(0, width - content.cell_length))


def key_name(key: str) -> str:
    """Two strokes are given with a space between."""
    if len(key) == 1:
        return key
    if " " in key:
        return " ".join(map(key_name, key.split()))
    return "+".join(_KEY_NAMES.get(part, part.capitalize()) for part in key.split("+"))


def hint(key: str, label: str) -> Content:
    return line((key_name(key), HEADING), (label, MUTED))
