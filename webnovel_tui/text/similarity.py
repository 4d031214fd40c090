"""How alike two short texts are. Chinese has no spaces, so pairs of characters stand in for words."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from itertools import pairwise

Pairs = set[tuple[str, str]]
_NOT_LETTERS = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    """Without punctuation and spaces, unless that leaves nothing."""
    if text.isalnum():
        return text
    return _NOT_LETTERS.sub("", text) or text


def pairs(text: str) -> Pairs:
    """Each two adjacent characters, with punctuation and spaces left out."""
    return set(pairwise(_NOT_LETTERS.sub("", text)))


def share(words: str, text: str) -> float:
    """How much of `words` is in `text`, from 0 to 1."""
    if wanted := pairs(words):
        return len(wanted & pairs(text)) / len(wanted)
    return 1 if words and words in text else 0


def likeness(first: str, second: str) -> float:
    """How much of the shorter text is in the longer, from 0 to 1."""
    ours, theirs = pairs(first), pairs(second)
    if not (ours and theirs):
        return 0
    return len(ours & theirs) / min(len(ours), len(theirs))


def differ_in_one(first: str, second: str) -> bool:
    """第一枚玉简 and 第二枚玉简 are worded alike only because they are two things of a kind."""
    first, second = letters(first), letters(second)
    return len(first) == len(second) and sum(a != b for a, b in zip(first, second, strict=True)) == 1


def closest(text: str, candidates: Iterable[str], least: float = 0.6) -> str:
    """The candidate that is the fewest edits away, or empty if none has `least` in common with `text`."""
    return next(iter(get_close_matches(text, candidates, n=1, cutoff=least)), "")
