"""Find the member of a list, such as a wound or a skill, that differently worded text refers to."""

import re
from collections.abc import Sequence

from webnovel_tui.text.similarity import letters

_GLOSS = re.compile(r"(?<=.)[（(].*[）)]$")
_SHORTEST_PART = 2
_ALIKE = 0.6


def bare(name: str) -> str:
    """The same for 敛息诀, 《敛息诀》 and 敛息诀（只撑一炷香）."""
    return letters(_GLOSS.sub("", name.strip())).lower()


def member_named(words: str, members: Sequence[str]) -> int | None:
    """The index of the one member that `words` name: in full, in part, or in nearly the same characters."""
    wanted, known = bare(words), [bare(member) for member in members]
    if wanted in known:
        return known.index(wanted)
    if len(wanted) < _SHORTEST_PART:
        return None
    for agrees in (_contains, _shares_characters):
        places = [place for place, member in enumerate(known) if agrees(wanted, member)]
        if places:
            return places[0] if len(places) == 1 else None
    return None


def _contains(first: str, second: str) -> bool:
    return len(second) >= _SHORTEST_PART and (first in second or second in first)


def _shares_characters(first: str, second: str) -> bool:
    """左肩刀伤 names 左肩被刀砍伤. It does not name 右肩刀伤 or 左腿刀伤, which open differently."""
    shared = len(set(first) & set(second)) / min(len(set(first)), len(set(second)) or 1)
    return first[:2] == second[:2] and shared > _ALIKE and (shared == 1 or first[0] in "左右")
