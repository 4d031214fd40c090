"""Whether a string is a name, and of what kind."""

from math import exp
from typing import Literal, NamedTuple

from webnovel_tui.manuscript.names.people import RULED_OUT, person_score
from webnovel_tui.manuscript.names.places import faction_score, place_score
from webnovel_tui.manuscript.names.usage import Usage

Kind = Literal["person", "place", "faction"]


class Guess(NamedTuple):
    kind: Kind
    score: float  # Rough log-odds.
    occurrences: int

    @property
    def likelihood(self) -> float:
        return 1 / (1 + exp(-self.score))


def classify(usage: Usage) -> Guess:
    scores: dict[Kind, float] = {
        # One mention shows too little behaviour to tell a person from a phrase.
        "person": person_score(usage) if usage.count > 1 else RULED_OUT,
        "place": place_score(usage),
        "faction": faction_score(usage),
    }
    kind = max(scores, key=scores.__getitem__)
    return Guess(kind, scores[kind] - _fragment_penalty(usage), usage.count)


def _fragment_penalty(usage: Usage) -> float:
    """For being part of something longer: 葛亮 always follows 诸."""
    bound = max(usage.bound_left - 0.6, 0) + max(usage.bound_right - 0.6, 0)
    cut = max(usage.cut_left - 0.3, 0) + max(usage.cut_right - 0.4, 0)
    if usage.count <= 2:
        # Too few mentions to show that it is a first name, and not the start of one.
        cut += 0.7 * usage.runs_on
    return 14 * bound * (usage.count - 1) / (usage.count + 1) + 6 * cut
