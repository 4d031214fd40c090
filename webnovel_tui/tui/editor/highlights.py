"""Named layers of styled ranges, which move with the text until their owner sets them again."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from textual.widgets.text_area import Location


class Span(NamedTuple):
    """Characters `start` up to `end`. `style` is one of `ProseArea.STYLES`."""

    start: int
    end: int
    style: str


def line_starts(lines: Sequence[str]) -> list[int]:
    return list(accumulate((len(line) + 1 for line in lines[:-1]), initial=0))


class Highlights:
    def __init__(self) -> None:
        self._layers: dict[str, dict[int, list[Span]]] = {}

    def clear(self) -> None:
        self._layers.clear()

    def set(self, layer: str, spans: Iterable[Span], lines: Sequence[str]) -> bool:
        """Replace one layer. Returns whether anything changed."""
        starts = line_starts(lines)
        rows: dict[int, list[Span]] = {}
        for start, end, style in spans:
            for row in range(max(0, bisect_right(starts, start) - 1), bisect_right(starts, end - 1)):
                rows.setdefault(row, []).append(Span(max(0, start - starts[row]), end - starts[row], style))
        changed = rows != self._layers.get(layer, {})
        self._layers[layer] = rows
        return changed

    def within(self, row: int, start: int, end: int) -> Iterator[Span]:
        """The spans that overlap these columns of a line, with offsets counted from `start`."""
        for rows in self._layers.values():
            for span in rows.get(row, ()):
                if span.start < end and span.end > start:
                    yield Span(max(span.start, start) - start, min(span.end, end) - start, span.style)

    def follow(self, top: Location, bottom: Location, end: Location) -> None:
        """Move spans after `top` to `bottom` was replaced by text up to `end`. Drop those it overlaps."""
        down, right = end[0] - bottom[0], end[1] - bottom[1]
        for layer, rows in self._layers.items():
            before = [span for span in rows.get(top[0], ()) if span.end <= top[1]]
            after = [
                Span(span.start + right, span.end + right, span.style)
                for span in rows.get(bottom[0], ())
                if span.start >= bottom[1]
            ]
            for row in range(top[0], bottom[0] + 1):
                rows.pop(row, None)
            if down:
                rows = {row + down if row > bottom[0] else row: spans for row, spans in rows.items()}
                self._layers[layer] = rows
            for row, spans in ((top[0], before), (end[0], after)):
                if spans:
                    rows.setdefault(row, []).extend(spans)
