"""How much a string is like the name of a place or a faction, in rough log-odds."""

import re

from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.manuscript.names.atlas import is_real_organisation, is_real_place
from webnovel_tui.manuscript.names.people import RULED_OUT, is_landmark, is_role
from webnovel_tui.manuscript.names.spelling import (
    PROPER_TAGS,
    as_words,
    commonness,
    forms_compounds,
    name_odds,
    tag,
)
from webnovel_tui.manuscript.names.usage import Usage

_THRESHOLD = 2.0
_REGION = re.compile("[东南西北中][荒域境洲疆漠原]")
# By the length of the proper name before the word for its kind.
_STEM_SCORES = {1: -0.5, 2: 2, 3: 1, 4: 0.5, 5: -0.5}
# Pronouns, prepositions, conjunctions, adverbs, particles, measure words and words of position or time.
_GRAMMAR_TAGS = tuple("rpcduqfst")


def place_score(usage: Usage) -> float:
    text = usage.text
    looks = _compound_looks(usage, lexicon.PLACE_ENDS)
    if text in lexicon.STOCK_CITIES or _is_household(usage) or is_real_place(text):
        looks = 2.8
    elif _REGION.fullmatch(text) and usage.count > 1:
        looks = 2
    elif len(text) == 3 and text[0] in lexicon.SURNAMES and text[1] == "家" and text[2] in "庄村镇堡沟屯湾":
        looks = 2.8
    elif len(text) > 2 and tag(text) and lexicon.FOREIGN.issuperset(text) and usage.visited > 0.5:
        looks = 1.5  # The word list often tags a foreign city as a person.
    elif _is_anywhere(usage):
        return RULED_OUT
    elif tag(text) == "ns" and not forms_compounds(text) and lexicon.ANYWHERE.isdisjoint(text):
        looks = max(looks, 0.3 if usage.count > 1 else -1)
    elif looks == RULED_OUT and usage.count >= 3 and usage.visited >= 0.3 and _could_be_name(text):
        looks = RULED_OUT if text[-1] in lexicon.SURE_FACTION_ENDS or _holds_things(usage) else -0.5
    if looks == RULED_OUT or (len(text) == 2 and text[0] in lexicon.NEVER_FIRST):
        return RULED_OUT
    if is_landmark(usage):
        looks += 1
    elif (
        len(text) == 3 and lexicon.surname(text) and not usage.visited + usage.located and name_odds(text) > 3
    ):
        looks -= 2  # 沈青崖 is a person, until somebody goes there.
    behaviour = 1.1 * usage.evidence(usage.visited, 0.25) + 0.6 * usage.evidence(usage.located, 0.15)
    # A real place is gone to sooner or later.
    unvisited = 1 - min((usage.visited + usage.located) / 0.15, 1)
    behaviour -= 3 * unvisited * (1 - 0.6 * usage.prominence) * usage.count / (usage.count + 8)
    if _is_repeated_place_name(usage):
        behaviour += 2
    return looks + behaviour + _as_proper_noun(usage) - _THRESHOLD


def faction_score(usage: Usage) -> float:
    text = usage.text
    if text.endswith(lexicon.CLAN_ENDS) and text[:-1] == lexicon.surname(text):
        looks = 3 - (0 if tag(text) in PROPER_TAGS else 0.5 * commonness(text))
        if text[:-1] in lexicon.DOUBTFUL_SURNAMES:
            looks -= 1.5
    elif is_real_organisation(text):
        looks = 2.3
    elif is_role(text[-2:]):
        return RULED_OUT
    elif text in lexicon.INSTITUTIONS:
        looks = 0.5 if usage.count >= 3 else RULED_OUT
    else:
        looks = _compound_looks(usage, lexicon.FACTION_ENDS)
    membership = usage.evidence(usage.joined, 0.08) + usage.evidence(usage.has_members, 0.08)
    if looks == RULED_OUT and membership >= 2 and text[-1] in "殿宫府谷楼院馆庄":
        looks = _compound_looks(usage, lexicon.PLACE_ENDS)  # A sect may be called after its seat.
    if looks == RULED_OUT and membership >= 3 and usage.joined and _could_be_name(text):
        looks = -1.5
    if looks == RULED_OUT:
        return RULED_OUT
    behaviour = 1.1 * membership + 0.5 * usage.evidence(usage.visited + usage.met, 0.25)
    return looks + behaviour + _as_proper_noun(usage) - _THRESHOLD


def _is_repeated_place_name(usage: Usage) -> bool:
    """A story may keep naming a town or a mountain that nobody in it goes to."""
    text = usage.text
    if text[-1] not in lexicon.SURE_PLACE_ENDS or usage.speaks + usage.counted:
        return False
    # In a long book, a phrase repeats a few times by chance.
    if usage.count < (3 if usage.density > 0.3 else 10):
        return False
    return len(text) == 2 or (text[:2] not in lexicon.LONG_SURNAMES and _phrase_penalty(text[:-1]) < 1.5)


def _holds_things(usage: Usage) -> bool:
    """A listed pair that is mostly followed by 上 or 里 is a thing, whatever its tag: 马鞍上."""
    return len(usage.text) == 2 and bool(tag(usage.text)) and usage.located >= 0.5


def _is_household(usage: Usage) -> bool:
    """贾府 and 将军府 are, but 官府 and 国府 only begin as a surname may."""
    if usage.text.endswith("府") and is_role(usage.text[:-1]):
        return True
    family = lexicon.surname(usage.text)
    if usage.text != family + "府":
        return False
    return family not in lexicon.DOUBTFUL_SURNAMES or (usage.count > 1 and not tag(usage.text))


def _is_anywhere(usage: Usage) -> bool:
    """河里 and 东城门 name no place, but 大观园 and 东山省 do."""
    text = usage.text
    if text[0] in "里外" and text[1] in "间头边面":
        return True
    if not lexicon.ANYWHERE.issuperset(text):
        return False
    return len(text) == 2 or usage.count < 3 or commonness(text[-2:]) > 2


def _as_proper_noun(usage: Usage) -> float:
    against = 4 * usage.counted + 8 * usage.speaks + 3 * usage.acts + 6 * usage.inflected
    if usage.count == 1:
        against += 0.7 * usage.bound_left
    return 2.4 * min(usage.trust, 0.6) - 0.6 - against - 4 * max(usage.modified - usage.joined, 0)


def _could_be_name(text: str) -> bool:
    if lexicon.is_latin(text):
        return not text.islower()
    if text[-1] in lexicon.RARELY_LAST or text[-1] in lexicon.ANYWHERE:
        return False
    return len(text) <= 5 and (not tag(text) or tag(text) in PROPER_TAGS) and name_odds(text) > 0


def _compound_looks(usage: Usage, ends: tuple[str, ...]) -> float:
    """How well the string fits a proper name followed by one of `ends`, as 青阳城 does."""
    text = usage.text
    if not text.endswith(ends):
        return RULED_OUT
    end = next(text[-length:] for length in (3, 2, 1) if text[-length:] in ends)
    stem = text.removesuffix(end)
    if len(stem) not in _STEM_SCORES or any(dot in stem for dot in lexicon.DOTS):
        return RULED_OUT
    score = _STEM_SCORES[len(stem)] - _phrase_penalty(stem) * (1 - 0.5 * usage.prominence)
    if not tag(text) or tag(text) in PROPER_TAGS:
        score += usage.prominence
    if len(stem) > 2 and (lexicon.FOREIGN.issuperset(stem) or tag(stem) in PROPER_TAGS):
        score += 1
    elif len(stem) == 2 and lexicon.FAVOURITE_GIVEN.intersection(stem) and not tag(stem).startswith("v"):
        score += 0.4
    if len(stem) == 1 and end in lexicon.SURE_FACTION_ENDS and usage.count >= 3:
        score += 1.5
    if len(stem) == 1 and tag(stem) == "v":
        score -= 3  # A verb and its object: 下山, 攻城.
    if end in ("世界", "界") and commonness(stem) > 2 and tag(stem) not in PROPER_TAGS:
        score -= 3  # A sphere of life: 商业界, 精神世界.
    if usage.count == 1 and len(end) > 1 and len(stem) > 1 and tag(stem) == "a" and end[-1] != "府":
        score -= 2  # Said once, it is a description: 热闹大街.
    if len(end) > 1 and len(stem) > 1:
        score += 0.5
    if end in lexicon.AMBIGUOUS_ENDS:
        score -= 1
    if end == "门" and not lexicon.DIRECTIONS.isdisjoint(stem):
        score -= 2  # A gate.
    elif end == "门" and stem[-1] in "木铁石房车院屋":
        score -= 2  # A door.
    if len(stem) == 1 and lexicon.ANYWHERE.issuperset(stem):
        score -= 2
    if tag(text) and tag(text) not in PROPER_TAGS:
        score -= 0.5 + commonness(text) * (1 if len(text) == 2 else 0.5)
    elif len(text) == 2:
        score -= 0.4 * commonness(text)
    elif len(last := as_words(text).words[-1]) > len(end) and tag(last) not in PROPER_TAGS:
        # In 打开房门 the ending belongs to an ordinary word.
        score -= 0.7 * commonness(last)
    return score


def _phrase_penalty(stem: str) -> float:
    """For the verbs and grammar that a phrase has, and a name seldom does."""
    words = as_words(stem).words
    penalty = 0.0
    if stem[0] in lexicon.NEVER_FIRST or stem[0] in "径哪":
        penalty += 4
    elif stem[0] in lexicon.RARELY_FIRST and tag(words[0]) not in PROPER_TAGS:
        penalty += 1 if stem[0] in "三五七九十上下听望" else 3
    if len(stem) > 1 and stem[-1] in "一二两三四五六七八九之入出进回上下":
        penalty += 2
    for word in words:
        common, kind = commonness(word), tag(word)
        if kind in PROPER_TAGS or word in lexicon.FAVOURITE_GIVEN:
            continue
        if is_role(word):
            penalty += 2
        elif kind.startswith((*_GRAMMAR_TAGS, "v", "m", "i", "l")):
            penalty += 0.9 * common if len(word) > 1 else 1.5 * max(common - 3.3, 0)
        elif len(word) > 1:
            penalty += (0.6 if kind == "a" else 0.25) * common
    return penalty
