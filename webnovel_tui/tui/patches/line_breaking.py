"""Line breaking for Chinese and English prose, in place of Textual's, which breaks only at spaces."""

import re
from bisect import bisect_right
from functools import cache
from itertools import accumulate, pairwise

from rich.cells import get_character_cell_size
from textual import content
from textual.document import _wrapped_document

from webnovel_tui.text.prose import printable

TAB_CELLS = 4
_NEVER_FIRST = frozenset("，。、；：？！）］｝〉》」』】〕〗”’…—～·％‰℃々ー,.;:?!)]}%")
_NEVER_LAST = frozenset("（［｛〈《「『【〔〖“‘￥([{$")
_BREAK_AFTER = frozenset("…—")
_HYPHENATED = re.compile(r"[A-Za-z]{2}-[A-Za-z]{2}")


@cache
def _cells(character: str) -> int:
    return TAB_CELLS if character == "\t" else get_character_cell_size(printable(character))


def _may_break(text: str, at: int) -> bool:
    before, after = text[at - 1], text[at]
    if after in _NEVER_FIRST and not (before == " " and after.isascii()):
        return False
    if before in _NEVER_LAST or after == " " or not _cells(after) or before == "\u200d":
        return False
    if before.isspace() or before in _BREAK_AFTER or 2 in (_cells(before), _cells(after)):
        return True
    return before + after == "”“" or (at > 2 and bool(_HYPHENATED.match(text, at - 3)))


def breaks(text: str, width: int, fold: bool = True) -> list[int]:
    """Where each row after the first begins. One space may hang past the end of a row."""
    edges = list(accumulate(map(_cells, text), initial=0))
    indent = len(text) - len(text.lstrip())
    found, start = [], 0
    while edges[-1] - edges[start] > width:
        full = max(start + 1, bisect_right(edges, edges[start] + width) - 1)
        last = min(full + 1 if text.startswith(" ", full) else full, len(text) - 1)
        at = next((at for at in range(last, max(start, indent), -1) if _may_break(text, at)), None)
        if at is None:
            later = (at for at in range(full, len(text)) if _may_break(text, at))
            at = full if fold else next(later, len(text))
        if at >= len(text):
            break
        found.append(at)
        start = at
    return found


def _wrap_offsets(text: str, width: int, *_: object, **__: object) -> list[int]:
    return breaks(text, width)


def _sections(self: _wrapped_document.WrappedDocument, line_index: int) -> list[str]:
    """A line's rows as the editor draws them, so that the cursor is right beside a control character."""
    line = printable(self.document[line_index])
    return [line[start:end] for start, end in pairwise([0, *self.get_offsets(line_index), len(line)])]


def install() -> None:
    """Textual has no hook for this, which is why its version is pinned. Safe to call again."""
    vars(_wrapped_document)["compute_wrap_offsets"] = _wrap_offsets
    vars(content)["divide_line"] = breaks
    _wrapped_document.WrappedDocument.get_sections = _sections  # type: ignore[method-assign]
