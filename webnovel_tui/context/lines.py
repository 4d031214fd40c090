"""The lines that a brief is made of, and fitting them into a budget."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import groupby

# Two of the brief's five parts.
STORY, CAST = 2, 3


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
    # Within one authority, a higher rank is dropped sooner.
    rank: float = 0
    # Lines of one group are written as one paragraph that starts with it.
    group: str = ""
    chapter: int = 0
    quote: str = ""
    # What a pin remembers it by.
    key: str = ""
    # Known, but too far from this chapter to be offered a place.
    spare: bool = False
    # The same in chapter after chapter.
    standing: bool = False

    @property
    def whole(self) -> str:
        return f"{self.group}：{self.text}" if self.group else self.text


def fit(lines: list[Line], budget: int) -> tuple[list[Line], list[Line]]:
    """What is kept, in its first order, and what is left out."""
    kept: set[int] = set()
    started: set[str] = set()
    squeezed = max(Authority)
    for place in sorted(range(len(lines)), key=lambda place: (lines[place].authority, lines[place].rank)):
        line = lines[place]
        if line.spare or line.authority > squeezed:
            continue
        cost = len(line.text) + 1 + (len(line.group) + 3 if line.group and line.group not in started else 0)
        if cost > budget:
            squeezed = line.authority
        else:
            budget -= cost
            started.add(line.group)
            kept.add(place)
    return (
        [line for place, line in enumerate(lines) if place in kept],
        [line for place, line in enumerate(lines) if place not in kept],
    )


def paragraphs(lines: Iterable[Line]) -> Iterator[str]:
    """Each group gathers where its first line stands."""
    lines = list(lines)
    first: dict[str, int] = {}
    placed = [(first.setdefault(line.group, at) if line.group else at, line) for at, line in enumerate(lines)]
    for _, entries in groupby(sorted(placed, key=lambda entry: entry[0]), key=lambda entry: entry[0]):
        together = [line for _, line in entries]
        if group := together[0].group:
            yield f"- {group}：{'；'.join(line.text.rstrip('。；') for line in together)}"
        else:
            yield together[0].text
