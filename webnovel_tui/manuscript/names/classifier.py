"""Whether a repeated string is a name, from its shape and from how the text uses it.

Scores are rough log-odds. No name is known beforehand: being in the word list only lowers a string's score,
except that the list tells well-known places from people.
"""

from __future__ import annotations

from math import exp, log
from typing import TYPE_CHECKING, Literal

from webnovel_tui.manuscript.names import lexicon

if TYPE_CHECKING:  # It imports numpy, which the continuity checks can do without.
    from webnovel_tui.manuscript.names.candidates import Usage

Kind = Literal["person", "place", "faction"]
_PERSON_TAGS = ("nr", "nrt", "nrfg")
_NOUN_TAGS = ("n", "nz", "ns", "nt", "q")
_EVERYDAY = 3.2
_RULED_OUT = -9
# By the length of the proper name before a place's or a faction's ending.
_STEM_SCORES = {1: -1.5, 2: 1, 3: 0, 4: -0.5}


def classify(usage: Usage) -> tuple[Kind, float]:
    """The likeliest kind, and how likely it is, from 0 to 1."""
    # Part of something longer: 葛亮 always follows 诸.
    fragment = 12 * max(usage.bound_left - 0.6, 0) + 12 * max(usage.bound_right - 0.6, 0)
    fragment += 6 * _trust(usage) * (max(usage.cut_left - 0.3, 0) + max(usage.cut_right - 0.4, 0))
    scores: dict[Kind, float] = {"person": _person(usage), "place": _place(usage), "faction": _faction(usage)}
    kind = max(scores, key=scores.__getitem__)
    return kind, 1 / (1 + exp(fragment + 12 * usage.modified - scores[kind]))


def _trust(usage: Usage) -> float:
    """A share of three occurrences says less than the same share of thirty."""
    return usage.count / (usage.count + 2)


def surname(text: str) -> str:
    if text[:2] in lexicon.COMPOUND_SURNAMES:
        return text[:2]
    return text[0] if text[0] in lexicon.SURNAMES or text[0] in lexicon.DOUBTFUL_SURNAMES else ""


def is_title(text: str) -> bool:
    return text in lexicon.TITLES or text in lexicon.SHORT_TITLES


def _ordinary(text: str) -> float:
    """How common the string is as a word that is no name: 0 for not at all, about 4 for everyday."""
    count, tag = lexicon.words().get(text, (0, ""))
    if not count or tag in _PERSON_TAGS:
        return 0
    # The list's rare entries include many names, under any tag.
    return min(count / 50, 1) + log(count, 10) * (0.7 if tag in _NOUN_TAGS else 1)


def _phrase_score(text: str, family: str) -> float:
    """Whether it starts or ends with an everyday word, as 林远点头 does. So does 王光明, though."""
    if len(text) == 2:
        return 0
    if _ordinary(text[:2]) > 3:
        return 1
    if _ordinary(text[-2:]) > 3:
        return 0.5 if text[:-2] == family else 1
    return 0


def _oddness(text: str, family: str) -> float:
    """The penalty for characters and words that a person's name seldom has."""
    odd = 2.0 * _phrase_score(text, family)
    if text[-1] == text[-2]:
        odd -= 1
    elif text[-1] in lexicon.RARELY_LAST:
        odd += 2.5
    if any(character in lexicon.SELDOM_INSIDE for character in text[1:-1]):
        odd += 0.5
    if text.endswith(lexicon.PLACE_ENDS) and text[-1] in "府城镇村县寺街殿楼":
        odd += 2
    return odd


def _person_shape(text: str) -> float:
    family = surname(text)
    given = text[len(family) :]
    if text in lexicon.TITLES or not given:
        return _RULED_OUT
    if family and is_title(given):
        return 2.5
    if len(text) > 2 and all(character in lexicon.FOREIGN for character in text):
        return 3
    odd = _oddness(text, family)
    if family and len(given) <= 2:
        score = 2.8 if len(given) == 2 else 2  # Three characters seldom repeat by chance.
        if len(family) == 2:
            score = 3
        if family in lexicon.DOUBTFUL_SURNAMES:
            score -= 1
        return score - odd
    odd_start = 2.5 if text[0] in lexicon.RARELY_FIRST else 0
    odd += odd_start
    if len(text) == 2 and text[0] in lexicon.PET_PREFIXES:
        if text[0] == "阿":
            return 3
        return (2.5 if text[1] in lexicon.SURNAMES else 1) - odd
    if text[-2:] in lexicon.TITLES and len(text) <= 4:
        return 0.5 - odd_start - _ordinary(text[:-2])
    if len(text) == 3 and text[-1] == "子" and not _ordinary(text[1:]):
        return 0.5 - odd  # A Taoist's name.
    if len(text) > 3:
        return -4 - odd
    if is_title(text[-1]):
        return 0.5 - odd
    return (-0.5 if len(text) == 2 else -1.5) - odd


def _person(usage: Usage) -> float:
    trust = _trust(usage)
    speaks = min(usage.speaks, 0.2) * min(usage.opens * 4, 1)
    behaviour = 9 * speaks + 4 * min(usage.acts, 0.4) + 3 * min(usage.opens, 0.4)
    behaviour += 6 * min(usage.met, 0.2) + 4 * min(usage.called, 0.1)
    against = 10 * usage.counted + 6 * max(usage.visited - 0.1, 0) + 5 * trust * max(usage.closes - 0.5, 0)
    # 只见 and 原来 open nearly every clause that they are in; a person is sometimes an object.
    against += 8 * max(usage.opens - 0.85, 0) * usage.count / (usage.count + 20)
    ordinary = _ordinary(usage.text)
    if ordinary < _EVERYDAY:
        # A person may be named after a thing, such as 琥珀, but is still addressed and acts as a subject.
        personal = trust**2 * min(usage.met / 0.1, 1) * min(usage.acts / 0.25, 1) * min(usage.opens / 0.3, 1)
        behaviour += personal * (0.9 * ordinary + 0.5 * log(usage.count, 10))
    return _person_shape(usage.text) + trust * behaviour - against - 1.2 * ordinary - 3.2


def _stem(text: str, ends: tuple[str, ...]) -> float:
    """How well the string fits a proper name followed by one of `ends`."""
    if not text.endswith(ends):
        return _RULED_OUT
    end = text[-2:] if text[-2:] in ends else text[-1]
    stem = text.removesuffix(end)
    if not stem or len(stem) > 4:
        return _RULED_OUT
    score = _STEM_SCORES[len(stem)]
    if len(end) > 1:
        score += 0.5
    if text[0] in lexicon.RARELY_FIRST:
        score -= 3
    # 灭三族 holds a number, and in 丞相教 the last character is a verb.
    if (len(stem) > 1 and stem[-1] in "一二两三四五六七八九") or (end == "教" and is_title(stem[-2:])):
        score -= 3
    # In 打开房门 the ending belongs to an ordinary word, and what comes before it is a verb.
    if len(end) == 1 and len(stem) > 1 and (ending := _ordinary(text[-2:])) > 2.5:
        score -= 0.6 * ending
    is_noun = lexicon.words().get(stem, (0, "n"))[1][0] in "natz"
    return score - (0.1 if is_noun else 0.5) * _ordinary(stem)


def _stands_alone(usage: Usage) -> float:
    return min(usage.opens, 0.4) + min(usage.closes, 0.4)


def _place(usage: Usage) -> float:
    text = usage.text
    if set(text) <= lexicon.DIRECTIONS or (len(text) == 2 and set(text) <= lexicon.ANYWHERE):
        return _RULED_OUT
    known = lexicon.words().get(text, (0, ""))[1] == "ns"
    shape = _stem(text, lexicon.PLACE_ENDS)
    shape = max(shape + 1, -0.5) if known else shape - _ordinary(text) * (1 if len(text) == 2 else 0.4)
    behaviour = 9 * min(usage.visited, 0.35)
    if len(text) > 2:
        behaviour += _stands_alone(usage)
    return shape + _trust(usage) * (behaviour - 8 * usage.counted - 8 * usage.speaks) - 1.2


def _faction(usage: Usage) -> float:
    text = usage.text
    family = surname(text)
    if text.endswith(lexicon.CLAN_ENDS) and text[:-1] == family and family not in lexicon.DOUBTFUL_SURNAMES:
        shape = 2.5 - 0.5 * _ordinary(text)
    else:
        shape = _stem(text, lexicon.FACTION_ENDS) - _ordinary(text)
    behaviour = 1.2 + _stands_alone(usage) - 8 * usage.counted - 8 * usage.speaks
    score = shape + _trust(usage) * behaviour
    if text[-2:] in lexicon.TITLES:
        score += _RULED_OUT
    return score - 1.2
