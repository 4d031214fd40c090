"""Whether characters are likelier to spell a person's name or ordinary words, by jieba's word list."""

from collections import Counter
from functools import cache, lru_cache
from math import exp, log
from typing import NamedTuple

from webnovel_tui.manuscript.names import lexicon

PERSON_TAGS = ("nr", "nrt", "nrfg")
PROPER_TAGS = ("ns", "nz", "nt", *PERSON_TAGS)
_MANY_COMPOUNDS = 5
_CORPUS_SIZE = 60_000_000
_UNLISTED_COUNT = 30
# The list's tagger took many ordinary words for names (阳光, 明白), so a listed name is partly a word.
_WORD_SHARE_OF_NAME = {2: 0.1, 3: 0.002}


class Reading(NamedTuple):
    log_chance: float
    words: tuple[str, ...]


class _Characters:
    """How often each character fills one part of a name."""

    def __init__(self, counts: Counter[str]) -> None:
        total = counts.total()
        self._chances = {character: (count + 1) / total for character, count in counts.items()}
        self._unseen = 0.5 / total

    def chance(self, text: str) -> float:
        chance = 1.0
        for character in text:
            chance *= self._chances.get(character, self._unseen)
        return chance


@cache
def _name_parts() -> tuple[_Characters, _Characters, _Characters]:
    """The characters of surnames, of given names and of transliterations."""
    family: Counter[str] = Counter()
    given: Counter[str] = Counter()
    foreign: Counter[str] = Counter()
    for word, (_, tag) in lexicon.words().items():
        if tag not in PERSON_TAGS:
            continue
        if len(word) == 3 and word[0] in lexicon.SURNAMES:
            family[word[0]] += 1
            given.update(word[1:])
        elif lexicon.FOREIGN.issuperset(word):
            foreign.update(word)
    # The list comes from news and history, whose people have plainer names than those of fiction.
    family.update(dict.fromkeys(lexicon.SURNAMES, 60))
    family.update(dict.fromkeys(lexicon.DOUBTFUL_SURNAMES | lexicon.RARE_SURNAMES, 40))
    given.update(dict.fromkeys(lexicon.FAVOURITE_GIVEN, 60))
    foreign.update(dict.fromkeys(lexicon.FOREIGN, 20))
    return _Characters(family), _Characters(given), _Characters(foreign)


@cache
def _compounds() -> Counter[str]:
    """How many longer words that are no names begin or end with each pair of characters."""
    longer = [
        word for word, (_, kind) in lexicon.words().items() if len(word) > 2 and kind not in PROPER_TAGS
    ]
    return Counter([word[:2] for word in longer] + [word[-2:] for word in longer])


def forms_compounds(word: str) -> bool:
    """阳光 and 太阳 do, which shows them to be ordinary words although they are tagged as names."""
    return _compounds()[word] >= _MANY_COMPOUNDS


def tag(word: str) -> str:
    return lexicon.words().get(word, (0, ""))[1]


def commonness(word: str) -> float:
    """0 for a string that is not listed, and about 4 for an everyday word."""
    return log(lexicon.words().get(word, (1, ""))[0], 10)


@lru_cache(50_000)
def as_words(text: str) -> Reading:
    """The likeliest way to read it as ordinary words."""
    if not text:
        return Reading(0, ())
    readings = []
    for length in range(1, min(len(text), 4) + 1):
        word = text[:length]
        count, kind = lexicon.words().get(word, (0, ""))
        if length == 1:
            count = max(count, _UNLISTED_COUNT)
        if count:
            share = _WORD_SHARE_OF_NAME.get(length, 1) if kind in PERSON_TAGS else 1
            rest = as_words(text[length:])
            readings.append(Reading(log(share * count / _CORPUS_SIZE) + rest.log_chance, (word, *rest.words)))
    return max(readings)


def _as_name(text: str) -> float:
    """The chance that a name is spelled so, summed over the forms that names take."""
    family, given, foreign = _name_parts()
    length = len(text)
    chance = 0.15 * foreign.chance(text) * (0.3 if length == 2 else 1)
    if length <= 3:
        chance += 0.3 * family.chance(text[0]) * given.chance(text[1:])
        chance += 0.1 * given.chance(text)
        if text[-1] == text[-2]:
            chance += 0.02 * (family if length == 3 else given).chance(text[0]) * given.chance(text[2:])
        if text[0] in lexicon.PET_PREFIXES:
            chance += 0.02 * (given.chance(text[1:]) + family.chance(text[1]) * given.chance(text[2:]))
        if text[-1] in "儿子":
            chance += 0.01 * given.chance(text[:-1])
    for cut in (2, 3):
        if text[:cut] in lexicon.LONG_SURNAMES and 1 <= length - cut <= 3:
            chance += 0.001 * given.chance(text[cut:])
    if 3 <= length <= 5 and (text[0] in lexicon.JAPANESE_FIRST and text[1] in lexicon.JAPANESE_SECOND):
        chance += 0.00002 * given.chance(text[2:])
    return chance


def name_odds(text: str) -> float:
    """The log-odds of a name against ordinary words: about 13 for 王宝乐, and below 0 for 看向."""
    return log(_as_name(text) + exp(-200)) - as_words(text).log_chance
