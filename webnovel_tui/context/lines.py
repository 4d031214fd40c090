"""The lines that a brief is made of, and fitting them into a budget."""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from enum import IntEnum

# The brief's five parts.
TASK, STORY, CAST, CRAFT, CLOSING = 1, 2, 3, 4, 5


class Authority(IntEnum):
    """Highest first. The budget drops from the bottom."""

    AUTHOR = 1
    OUTLINE = 2
    MASTER = 3
    REASONING = 4
    COMMITS = 5
    TABLES = 6


@dataclass(frozen=True)
class Line:
    part: int
    text: str
    authority: Authority
    # Where it came from: the name of a `source_` string in locales/brief.toml.
    source: str
    _: KW_ONLY
    # Within one authority, a higher rank is dropped sooner. See ranks.py.
    rank: float = 0
    # Lines of one group are written as one paragraph that starts with it.
    group: str = ""
    chapter: int = 0
    quote: str = ""
    # Identifies the line when the author pins it.
    key: str = ""
    # Left out whatever the budget, but listed so that the author can pin it.
    spare: bool = False
    # The same in chapter after chapter.
    book_wide: bool = False

    @property
    def whole(self) -> str:
        return f"{self.group}：{self.text}" if self.group else self.text


def fit(lines: list[Line], budget: int) -> tuple[list[Line], list[Line]]:
    """The lines that are kept and those left out, each in the given order.

    Once a line does not fit, no line of a lower authority is kept.
    """
    kept: set[int] = set()
    started: set[str] = set()
    lowest_allowed = max(Authority)
    for place in sorted(range(len(lines)), key=lambda place: (lines[place].authority, lines[place].rank)):
        line = lines[place]
        if line.spare or line.authority > lowest_allowed:
            continue
        cost = len(line.text) + 1
        if line.group and line.group not in started:
            cost += len(f"- {line.group}：")
        if cost > budget:
            lowest_allowed = line.authority
        else:
            budget -= cost
            started.add(line.group)
            kept.add(place)
    return (
        [line for place, line in enumerate(lines) if place in kept],
        [line for place, line in enumerate(lines) if place not in kept],
    )


def paragraphs(lines: Iterable[Line]) -> Iterator[str]:
    """The lines of a group are joined into one paragraph, at the position of the first."""
    blocks: dict[str | int, list[Line]] = {}
    for place, line in enumerate(lines):
        blocks.setdefault(line.group or place, []).append(line)
    for together in blocks.values():
        if group := together[0].group:
            yield f"- {group}：{'；'.join(dict.fromkeys(line.text.rstrip('。；') for line in together))}"
        else:
            yield together[0].text


def capped(lines: Iterable[Line], room: float) -> Iterator[Line]:
    """Mark the lines past `room` characters as spare, so that one kind cannot crowd out every fact."""
    for line in lines:
        room -= len(line.text)
        yield line if room >= 0 else replace(line, spare=True)
