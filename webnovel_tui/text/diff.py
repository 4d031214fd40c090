"""What changed between two texts: paragraphs to accept or reject, and the characters within them."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate
from typing import Literal, NamedTuple

from webnovel_tui.text.prose import count

_PARAGRAPH = re.compile(r"[^\n]+\n*|\n+")
_TOKEN = re.compile(r"[A-Za-z]+|.", re.DOTALL)
# Matching is quadratic at worst. Past these sizes a passage is shown as replaced whole.
_MAX_PAIRS = 25_000_000
_MAX_ALIGNED = 60_000
_MAX_PAIRS_PER_DISTINCT = 20_000
_MIN_SIMILARITY = 0.3

Change = Literal["same", "removed", "added"]


class Replacement(NamedTuple):
    """`text` in place of the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Hunk:
    """`new` in place of `old`, which begins at character `start`, on line `line` of the old text."""

    start: int
    line: int
    old: str
    new: str

    @property
    def replacement(self) -> Replacement:
        return Replacement(self.start, self.start + len(self.old), self.new)


def hunks(old: str, new: str) -> list[Hunk]:
    """One for each reworded paragraph, and one for each run that was added, removed or rewritten."""
    before, after = _PARAGRAPH.findall(old), _PARAGRAPH.findall(new)
    starts = [0, *accumulate(map(len, before))]
    lines = list(accumulate((paragraph.count("\n") for paragraph in before), initial=1))
    found = []
    for top, bottom, first, last in _differences(before, after):
        for size, text in _aligned(before[top:bottom], after[first:last]):
            if (replaced := "".join(before[top : top + size])) != text:
                found.append(Hunk(starts[top], lines[top], replaced, text))
            top += size
    return found


def divided(hunk: Hunk) -> Iterator[Hunk]:
    """A rewritten run as pairs of paragraphs at the same relative place, to take one at a time."""
    before, after = _PARAGRAPH.findall(hunk.old), _PARAGRAPH.findall(hunk.new)
    parts, start, line = max(1, min(len(before), len(after))), hunk.start, hunk.line
    for at in range(parts):
        old, new = ("".join(p[at * len(p) // parts : (at + 1) * len(p) // parts]) for p in (before, after))
        yield Hunk(start, line, old, new)
        start, line = start + len(old), line + old.count("\n")


def apply(old: str, changes: Sequence[Hunk], accepted: Container[int]) -> str:
    """`old` with the hunks whose indexes are in `accepted`."""
    return replace(old, (hunk.replacement for index, hunk in enumerate(changes) if index in accepted))


def replace(text: str, replacements: Iterable[Replacement]) -> str:
    parts, at = [], 0
    for start, end, new in disjoint(replacements):
        parts += [text[at:start], new]
        at = end
    return "".join([*parts, text[at:]])


def disjoint(replacements: Iterable[Replacement]) -> list[Replacement]:
    """In order, without any that overlaps an earlier one."""
    kept: list[Replacement] = []
    for replacement in sorted(replacements, key=lambda each: each[:2]):
        if not kept or replacement.start >= kept[-1].end:
            kept.append(replacement)
    return kept


def pieces(old: str, new: str) -> list[tuple[Change, str]]:
    """Both texts interleaved, by character in Chinese and by word in English."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    changes: list[tuple[int, int, int, int]] = []
    for top, bottom, first, last in _differences(before, after):
        # One character that two rewrites happen to share reads better as part of both.
        if changes and top - changes[-1][1] == 1 and bottom - top > 1 and len(before[top - 1]) == 1:
            top, _, first, _ = changes.pop()
        changes.append((top, bottom, first, last))
    parts: list[tuple[Change, list[str]]] = []
    at = 0
    for top, bottom, first, last in changes:
        parts += [("same", before[at:top]), ("removed", before[top:bottom]), ("added", after[first:last])]
        at = bottom
    parts.append(("same", before[at:]))
    return [(change, "".join(tokens)) for change, tokens in parts if tokens]


def follow(old: str, new: str, offset: int) -> int:
    """Where a place in `old` is in `new`, as for a cursor."""
    moved = offset
    for hunk in hunks(old, new):
        at = hunk.start
        parts: list[tuple[Change, str]] = [("removed", hunk.old), ("added", hunk.new)]
        if at < offset < at + len(hunk.old):
            parts = pieces(hunk.old, hunk.new)
        for change, words in parts:
            if change == "removed":
                moved -= max(0, min(len(words), offset - at))
            if change != "added":
                at += len(words)
            elif at <= offset and hunk.start < offset:
                moved += len(words)
    return moved


def merge(base: str, ours: str, theirs: str) -> str | None:
    """`base` with the changes of both, or None if they changed the same words."""
    changes = {*replacements(base, ours), *replacements(base, theirs)}
    apart = len(disjoint(changes)) == len({change.start for change in changes}) == len(changes)
    return replace(base, changes) if apart else None


def replacements(old: str, new: str) -> list[Replacement]:
    """What turns `old` into `new`, character by character."""
    found: list[Replacement] = []
    for hunk in hunks(old, new):
        at = hunk.start
        for change, words in pieces(hunk.old, hunk.new):
            end, added = (at, words) if change == "added" else (at + len(words), "")
            if change != "same":
                start, _, text = found.pop() if found and found[-1].end == at else (at, at, "")
                found.append(Replacement(start, end, text + added))
            at = end
    return found


def amount(old: str, new: str, change: Change) -> int:
    """How many characters were added or removed, even where as many others took their place."""
    changed = (piece for hunk in hunks(old, new) for piece in pieces(hunk.old, hunk.new))
    gross = sum(count(words) for kind, words in changed if kind == change)
    return min(gross, count(new if change == "added" else old))  # A piece of a heading looks like prose.


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items the two have in common at the start, and then at the end."""
    most = min(len(old), len(new))
    head = next((at for at in range(most) if old[at] != new[at]), most)
    tail = next((at for at in range(most - head) if old[-1 - at] != new[-1 - at]), most - head)
    return head, tail


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    """Each differing run, as `old[top:bottom]` and `new[first:last]`."""
    head, tail = shared_ends(old, new)
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    # Text with few distinct parts, such as a model's loop, is the matcher's worst case.
    if len(old) * len(new) > min(_MAX_PAIRS, _MAX_PAIRS_PER_DISTINCT * len(set(new))):
        yield head, head + len(old), head, head + len(new)
        return
    for tag, top, bottom, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal":
            yield head + top, head + bottom, head + first, head + last


def _aligned(old: list[str], new: list[str]) -> Iterator[tuple[int, str]]:
    """How many old paragraphs each stretch of new text replaces, pairing those that are alike."""
    pairs: list[tuple[int, int]] = []
    if len(old) * len(new) <= _MAX_ALIGNED:
        left, right = list(map(_bigrams, old)), list(map(_bigrams, new))
        scores = (
            (2 * len(a & b) / (len(a) + len(b)), -abs(i - j), i, j)
            for i, a in enumerate(left)
            for j, b in enumerate(right)
        )
        for _, _, i, j in sorted((score for score in scores if score[0] >= _MIN_SIMILARITY), reverse=True):
            if all((i - x) * (j - y) > 0 for x, y in pairs):  # Pairs may not cross or share a paragraph.
                pairs.append((i, j))
    elif len(old) == len(new):
        pairs = [(i, i) for i in range(len(old))]
    top = first = 0
    for i, j in sorted(pairs):
        yield i - top, "".join(new[first:j])
        yield 1, new[j]
        top, first = i + 1, j + 1
    yield len(old) - top, "".join(new[first:])


def _bigrams(paragraph: str) -> set[str]:
    """Unlike `similarity.pairs` it keeps punctuation, which is most of a short line of dialogue."""
    words = paragraph.strip()
    return {words[at : at + 2] for at in range(max(1, len(words) - 1))}
