"""Charts one row high, in characters that every terminal font has."""

from collections.abc import Iterable, Sequence
from math import ceil

_LEVELS = "▁▂▃▄▅▆▇█"


def sparkline(values: Sequence[float | None], top: float | None = None) -> str:
    """A dot stands for no value."""
    top = top or max((value for value in values if value), default=1)
    step = (len(_LEVELS) - 1) / top
    return "".join(
        "·" if value is None else _LEVELS[round(max(0, min(value, top)) * step)] for value in values
    )


def density(chapters: Iterable[int], last: int, width: int) -> str:
    """A histogram of `chapters`, from chapter 1 to `last`, at most `width` cells wide."""
    size = ceil(last / width) or 1
    counts = [0] * ceil(last / size)
    for chapter in chapters:
        if 0 < chapter <= last:
            counts[(chapter - 1) // size] += 1
    return sparkline([count or None for count in counts], size * 1.4)


def bar(share: float, width: int = 10) -> str:
    filled = max(0, min(width, round(share * width)))
    return "━" * filled + "─" * (width - filled)
