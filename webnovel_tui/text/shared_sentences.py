"""Matching whole chapters by their shared sentences, to recognise one that was renamed and edited."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from webnovel_tui.text.prose import sentences

A = TypeVar("A")
B = TypeVar("B")
# A shorter sentence, or one that many chapters have, says nothing about which chapter this is.
_MIN_SENTENCE_LENGTH = 6
_MAX_CHAPTERS = 8
_MIN_SHARED_CHARACTERS = 12


class Likeness(NamedTuple):
    """The characters that two texts share, as a part of the longer and of the shorter."""

    of_longer: float
    of_shorter: float


def _sentences(text: str) -> frozenset[str]:
    return frozenset(sentence.strip() for sentence in sentences(text))


def likenesses(old: Mapping[A, str], new: Mapping[B, str]) -> dict[tuple[A, B], Likeness]:
    """The likeness of each pair that shares sentences. Headings are ignored, as renumbering changes them."""
    before = {key: _sentences(text) for key, text in old.items()}
    sizes = {key: sum(map(len, found)) for key, found in before.items()}
    holders: dict[str, list[A]] = defaultdict(list)
    whole: dict[frozenset[str], list[A]] = defaultdict(list)
    for key, found in before.items():
        whole[found].append(key)
        for sentence in found:
            holders[sentence].append(key)
    pairs = {}
    for name, text in new.items():
        found = _sentences(text)
        distinctive = (
            one
            for one in found
            if len(one) >= _MIN_SENTENCE_LENGTH and len(holders.get(one, ())) <= _MAX_CHAPTERS
        )
        size, near = sum(map(len, found)), Counter(key for one in distinctive for key in holders.get(one, ()))
        for key, _ in near.most_common(_MAX_CHAPTERS):
            if (shared := sum(map(len, found & before[key]))) >= _MIN_SHARED_CHARACTERS:
                pairs[key, name] = Likeness(shared / max(size, sizes[key]), shared / min(size, sizes[key]))
        if found and len(same := whole.get(found, [])) <= _MAX_CHAPTERS:
            pairs |= {(key, name): Likeness(1, 1) for key in same}
    return pairs
