"""How much a string is like a person's name, in rough log-odds. Its behaviour can outweigh its looks."""

import re

from webnovel_tui.manuscript.names import lexicon
from webnovel_tui.manuscript.names.spelling import (
    PERSON_TAGS,
    as_words,
    commonness,
    forms_compounds,
    name_odds,
    tag,
)
from webnovel_tui.manuscript.names.usage import Usage

RULED_OUT = -20.0
_THRESHOLD = 2.3
_NOUN_TAGS = ("n", "nz", "ns", "nt", "ng", *PERSON_TAGS)
_DESCRIBING_TAGS = (*_NOUN_TAGS, "a", "b", "ag", "j", "zg", "g", "x", "")
_DOT = re.compile(f"[{lexicon.DOTS}]")
_JOINED = re.compile(".{2,}[和与].{2,}")
# Age or build, with a bare word for a man or a woman, picks out nobody.
_ANY_STRANGER = re.compile("([青中老少壮]年|年轻|陌生|高大|魁梧|瘦小|矮小)([男女][子人]|汉子|妇[人女])")
# Pronouns, prepositions, conjunctions, adverbs, particles, numbers, measure words, positions and times.
_GRAMMAR_TAGS = tuple("rpcdumqft")
_BIRTH_ORDER = re.compile("[大二三四五六七八九幺][哥姐弟妹叔伯婶嫂爷娘姨舅姑郎]|老[二三四五六七八九]")


def person_score(usage: Usage) -> float:
    text = usage.text
    if text in lexicon.NOBODY or text in lexicon.NARRATION:
        return RULED_OUT
    if _ANY_STRANGER.fullmatch(text):
        return RULED_OUT
    if text[0] in "枚颗件块股只":
        return RULED_OUT  # A measure word, with the thing that it counts.
    if text[0] in lexicon.NEVER_FIRST and text[:2] not in lexicon.LONG_SURNAMES:
        return RULED_OUT
    if text.endswith("府") and not is_role(text[-2:]):
        return RULED_OUT  # A household such as 贾府 acts as a person does.
    if _JOINED.fullmatch(text) or _is_position(text):
        return RULED_OUT
    looks = _looks(text)
    if looks == RULED_OUT:
        return RULED_OUT
    if usage.count == 2:
        looks -= 0.7  # Two may be chance.
        looks -= 2 * max(usage.bound_right - 0.5, 0)
    elif len(text) == 2 and tag(text):
        if not usage.speaks + usage.acts + usage.called + usage.met:
            looks -= 1  # The list takes many things for names: 黄铜, 柏木.
    elif looks > -1.5 and not tag(text) and text[0] not in lexicon.RARELY_FIRST:
        looks += 0.8 * usage.prominence
    return looks + _behaviour(usage, looks) - _misbehaviour(usage) - _THRESHOLD


def may_be_several(text: str) -> bool:
    """A bare title or surname may mean one person or several, which only the author knows."""
    return is_role(text) or text in lexicon.LONG_SURNAMES


def is_landmark(usage: Usage) -> bool:
    """A poetic pair and a landform, as in 凌霄峰, that never speaks and is never met."""
    stem, end = usage.text[:-1], usage.text[-1]
    is_spelled_so = len(stem) == 2 and lexicon.FAVOURITE_GIVEN.issuperset(stem) and end in "峰岭崖谷山岛湖"
    return is_spelled_so and usage.count >= 3 and not usage.speaks + usage.met


def is_role(text: str) -> bool:
    """Whether it is a word of rank, trade or kinship, which a story may use as one person's name."""
    return text in lexicon.TITLES or text in lexicon.ROLES or bool(_BIRTH_ORDER.fullmatch(text))


def _is_position(text: str) -> bool:
    if text in lexicon.LONG_SURNAMES or len(text) != 2:
        return False
    return (text[0] in lexicon.DIRECTIONS or text[0] in "上下里") and text[1] in lexicon.POSITION_ENDS


def _looks(text: str) -> float:
    """From -6 for a phrase to 4 for what could hardly be anything but a name."""
    if lexicon.is_latin(text):
        return _latin_looks(text)
    if len(parts := _DOT.split(text)) > 1:
        return 2 + min(map(_dotted_part_looks, parts))
    if text in lexicon.LONG_SURNAMES:
        return 2
    if _BIRTH_ORDER.fullmatch(text):
        return 2
    if is_role(text):
        return 1
    family = lexicon.surname(text)
    rest = text[len(family) :]
    if family and (lexicon.is_title(rest) or is_role(rest) or rest in lexicon.KIN_ENDS):
        return 3.5 - commonness(text) * (0 if tag(text) in PERSON_TAGS else 1)
    if family and rest[:1] in tuple("大二三四五小老副") and is_role(rest[1:]):
        return 3
    if text[0] in lexicon.PET_PREFIXES and text[1:] in lexicon.SURNAMES and commonness(text) < 2.3:
        return 2.5
    if len(text) == 2 and text[0] == "阿" and commonness(text) < 2.3:
        return max(_spelled_looks(text), 2.5)
    if text[0] == text[1] and "口" <= text[0] < "囗":
        return -1.5  # A doubled character with the mouth radical is usually a sound: 啾啾.
    if len(text) == 2 and not family and _is_verb_or_adverb(text):
        return -4
    spelled = _spelled_looks(text)
    if not tag(text):
        return max(spelled, _nickname_looks(text), _description_looks(text))
    if tag(text) in PERSON_TAGS and not forms_compounds(text):
        return max(spelled, _nickname_looks(text), 0)
    return max(_listed_looks(text, spelled), _description_looks(text) - 0.3 * commonness(text))


def _is_verb_or_adverb(pair: str) -> bool:
    """A verb with its result (瘦成), or an adverb of manner (颤声, 愕然)."""
    first, last = pair[0], pair[1]
    if first in lexicon.PET_PREFIXES or first == "大":
        return False
    if last in "声然":
        return first not in lexicon.FAVOURITE_GIVEN and first not in lexicon.RARE_SURNAMES
    return last in lexicon.RESULT_ENDS and tag(first) in ("a", "v")


def _spelled_looks(text: str) -> float:
    odds, family = name_odds(text), lexicon.surname(text)
    looks = 0.4 * odds
    is_listed = tag(text) in PERSON_TAGS and not forms_compounds(text)
    if family and len(text) - len(family) <= 2 and (odds > -1 or is_listed):
        looks = max(looks, 1.6 + 0.25 * odds, 2.4 if is_listed else 0)
    elif len(text) == 2 and text[0] in lexicon.PET_PREFIXES and odds > 3:
        looks += 0.7
    if lexicon.FOREIGN.issuperset(text) and (is_listed or not tag(text)):
        return max(min(looks, 4), 3 if len(text) > 2 else 1.5)
    if text[-1] in lexicon.VERBS_AFTER_NAMES and text[-1] != text[-2]:
        looks -= 1.5 if len(text) == 3 and family and text[1] != "大" else 5
    elif text[-1] in lexicon.RARELY_LAST and text[-1] != text[-2]:
        looks -= 1.5
    return max(min(looks, 4), -6)


def _latin_looks(text: str) -> float:
    if text.islower():
        return -1.5
    # Most words such as USB and WiFi are things.
    return 1.5 if text.istitle() else -0.5


def _dotted_part_looks(part: str) -> float:
    if lexicon.FOREIGN.issuperset(part) or len(part) == 1:
        return 2
    return max(min(0.4 * name_odds(part), 2), -1)


def _listed_looks(text: str, spelled: float) -> float:
    """The list's rare entries include many names, under any tag."""
    common = commonness(text)
    if tag(text) in _NOUN_TAGS:
        if common < 1:
            spelled += 0.5
        return max(spelled, (1 if text[-1] in lexicon.PERSON_ENDS else -0.3) - 0.7 * common)
    if common < 1.3:
        return spelled - 1
    return RULED_OUT if common > 2.5 and spelled < 0 else min(spelled, 0) - 2


def _nickname_looks(text: str) -> float:
    """A description may serve as a name: 山羊胡, 老医师, 红衣少年."""
    words = as_words(text).words
    if len(text) > 5 or text[0] in lexicon.RARELY_FIRST or text[-1] in lexicon.RARELY_LAST:
        return -6
    if text[-1] in lexicon.VERBS_AFTER_NAMES:
        return -6
    if len(text) == 3 and text[-1] in lexicon.FAVOURITE_GIVEN | lexicon.SURNAMES and tag(text[:2]) == "n":
        return 0
    if not all(tag(word) in _DESCRIBING_TAGS for word in words[:-1]):
        return -6
    if len(text) > 2 and (is_role(text[-2:]) or is_role(text[-3:])):
        return 1
    if text[-1] in lexicon.PERSON_ENDS or lexicon.is_title(text[-1]):
        return 0.5
    if tag(words[-1]) not in _NOUN_TAGS:
        return -6
    return -0.5 if len(text) == 3 else -1


def _description_looks(text: str) -> float:
    """A word for a kind of person after a name or a trait: 汉斯教练, 独眼骑士."""
    for length in (3, 2):
        trait, noun = text[:-length], text[-length:]
        if 2 <= len(trait) <= 4 and _is_kind_of_person(noun) and _is_trait(trait):
            return 1.2
    # So may a single character, after a thing that is worn or seen: 黑袍人, 刀疤脸.
    if len(text) == 3 and text[2] in "人男女客汉僧脸" and tag(text[:2]) in ("n", "nz", "b"):
        return 0.8 if commonness(text[:2]) < 2.7 else -6
    return -6


def _is_kind_of_person(noun: str) -> bool:
    if is_role(noun):
        return True
    return noun != "人员" and noun[-1] in lexicon.TRADE_ENDS and tag(noun) in _NOUN_TAGS


def _is_trait(text: str) -> bool:
    if lexicon.FOREIGN.issuperset(text):
        return True
    if text in ("青年", "中年", "老年", "少年"):
        return True
    if text[-1] in "名位群众和与同向见" or is_role(text):
        return False
    words = as_words(text).words
    if len(words) == 1:
        if commonness(text) < 1:
            return True  # The tags of rare words are unreliable.
        return not tag(text).startswith(_GRAMMAR_TAGS) and (tag(text) != "v" or commonness(text) < 2)
    return len(text) == 2 and text[0] not in lexicon.RARELY_FIRST and not tag(text[0]).startswith(("v", "d"))


def _behaviour(usage: Usage, looks: float) -> float:
    # A verb or an adverb comes before speech too (低声道), but it follows its subject.
    as_subject = min(0.4 + 2 * usage.opens, 1)
    personal = 1.3 * usage.evidence(usage.speaks, 0.1) + 1.3 * usage.evidence(usage.acts, 0.15)
    score = as_subject * min(personal, 4.5)
    score += 0.7 * usage.evidence(usage.met, 0.1) + 0.5 * usage.evidence(usage.called, 0.05)
    score += 0.8 * usage.evidence(usage.named, 0.02)
    score += 0.45 * usage.evidence(usage.opens, 0.3) + 0.45 * usage.evidence(usage.continues, 0.2)
    if looks >= 2:
        # Somebody who is only talked about still owns things and is listed with others.
        score += 0.4 * usage.evidence(usage.owns, 0.1) + 0.4 * usage.evidence(usage.paired, 0.1)
    # The more often it occurs, the more it tells that it never does what people do.
    human = min((usage.speaks + usage.acts + usage.called + 0.7 * usage.met) / 0.12, 1)
    score -= (2 if looks >= 2 else 5) * (1 - human) * usage.count / (usage.count + 15)
    # Words such as 闻言 and 半晌 open clauses as a subject does, but nobody meets them.
    unmet = (1 - min(usage.met / 0.03, 1)) * max(usage.count - 5, 0) / (usage.count + 20)
    score -= (2 if looks >= 2 and usage.opens < 0.75 else 5) * unmet
    return score


def _misbehaviour(usage: Usage) -> float:
    # Any cue can stand beside a name once by chance.
    chance = 0.03 + 0.6 / usage.count
    against = 6 * max(usage.counted - chance, 0) + 12 * usage.plural
    against += 12 * max(usage.modified - chance, 0) + 12 * max(usage.inflected - 0.02, 0)
    against += 7 * max(usage.visited - 0.08 - chance, 0) + 6 * max(usage.located - 0.1, 0)
    if not usage.speaks and (tag(usage.text) == "n" or not lexicon.surname(usage.text)):
        against += 3 * usage.evidence(usage.hunted, 0.07)
    against += min(8 * usage.quoted, 2.5) + 8 * usage.qualifies
    return against + _ending_penalty(usage) + 4 * usage.trust * max(usage.closes - usage.opens - 0.3, 0)


def _ending_penalty(usage: Usage) -> float:
    """李军 and 林青山 may be people, but 魏军 and 凌霄峰 are not, and only their conduct tells."""
    text = usage.text
    if is_role(text[-2:]):
        return 0
    if text[-1] in lexicon.GROUP_ENDS:
        return 7 * usage.trust * (1 - min((usage.speaks + usage.acts / 4) / 0.08, 1))
    if tag(text) in PERSON_TAGS and lexicon.FOREIGN.issuperset(text):
        return 0
    if text[-1] in lexicon.THING_ENDS or text[-1] in lexicon.IMPERSONAL_ENDS:
        return 4.5 * usage.trust * (1 - min((usage.speaks + usage.acts / 6) / 0.05, 1))
    if not text.endswith(lexicon.PLACE_ENDS + lexicon.FACTION_ENDS):
        return 0
    if is_landmark(usage):
        return 7
    return 1.2 * usage.trust if usage.speaks + usage.acts < 0.1 else 0
