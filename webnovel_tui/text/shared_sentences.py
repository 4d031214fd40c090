"""How alike texts are, to know a chapter by its words after its file was renamed and edited."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

from webnovel_tui.text.prose import sentences

A = TypeVar("A")
B = TypeVar("B")
# A shorter sentence, or one that many chapters have, says nothing about which chapter this is.
_SHORTEST = 6
_COMMON = 8
_LEAST_SHARED = 12


class Likeness(NamedTuple):
    """The characters that two texts share, as a part of the longer and of the shorter."""

    of_longer: float
    of_shorter: float


def _sentences(text: str) -> frozenset[str]:
    return frozenset(sentence.strip() for sentence in sentences(text))


def likenesses(old: Mapping[A, str], new: Mapping[B, str]) -> dict[tuple[A, B], Likeness]:
    """Of each pair that shares sentences. Headings do not count, since renumbering changes them."""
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
        telling = (one for one in found if len(one) >= _SHORTEST and len(holders.get(one, ())) <= _COMMON)
        size, near = sum(map(len, found)), Counter(key for one in telling for key in holders.get(one, ()))
        for key, _ in near.most_common(_COMMON):
            if (shared := sum(map(len, found & before[key]))) >= _LEAST_SHARED:
                pairs[key, name] = Likeness(shared / max(size, sizes[key]), shared / min(size, sizes[key]))
        if found and len(same := whole.get(found, [])) <= _COMMON:
            pairs |= {(key, name): Likeness(1, 1) for key in same}
    return pairs
