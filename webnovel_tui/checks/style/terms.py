"""Tells a fixed term, such as the name of an office or a technique, from the prose around it.

A term has to be repeated word for word, whether or not the book has it on record.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from webnovel_tui.checks.style.marks import HAN
from webnovel_tui.text import dictionary

_PIECE = re.compile(rf"[{HAN}]+|[A-Za-z0-9'’]+|\S")
_HAN = re.compile(f"[{HAN}]")
_LONGEST_WORD = 4
_SHORTEST_TERM = 5
# A phrase is prose if this many of its characters lie outside terms, or if over half of them do.
_ENOUGH_PROSE = 8
# A phrase with this many words such as 他, 把 and 了 is a sentence, whatever its other words are.
_SENTENCE_MARKERS = 3
# The dictionary's tags for single characters are unreliable in invented names, so these are listed.
_GRAMMAR_CHARACTERS = frozenset(
    "的了着过地得把被将在从往向朝对给跟是有不没也就都又才还却便已很他她它我你这那们吗呢吧"
)
_VERB_CHARACTERS = frozenset("说道问答喊笑叹看望瞪走跑来去到拿放抬低点摇皱吸端握站坐起")
# Pronouns, adverbs, prepositions, conjunctions, and particles.
_GRAMMAR_TAGS = ("r", "d", "p", "c", "u", "y", "ad")
# How the names of bodies, places, posts, techniques and treasures end.
_TERM_END = re.compile(
    "(?:[局司部院署处所厅科会社团队营军盟帮派宗门教阁殿宫楼府堂寺观庄城镇村山峰谷洞岛港站厂馆"
    "诀经典功法术掌拳剑刀枪棍棒阵丹丸散符印鼎塔镜珠旗令图录体境期王帝君尊圣仙神使官师]"
    "|中心|系统|计划|协议|基地|公司|大学|小组|真人|长老)$"
)


@lru_cache(2048)
def is_mostly_terms(phrase: str) -> bool:
    """Whether little of the phrase is left once its terms are taken out. `\\0` stands for a known name."""
    words = list(_words(phrase))
    if _is_noun_phrase(words):
        return True
    if sum(word in _GRAMMAR_CHARACTERS for word in words) >= _SENTENCE_MARKERS:
        return False
    total = prose = 0
    for is_grammar, group in groupby(words, _is_grammar):
        stretch = list(group)
        size = sum(map(_size, stretch))
        total += size
        prose += size if is_grammar else size - _term_size(stretch)
    return prose < _ENOUGH_PROSE and prose * 2 <= total


def _words(phrase: str) -> Iterator[str]:
    """The longest dictionary word at each place. Loading jieba itself would hold up typing."""
    for piece in _PIECE.findall(phrase):
        if not _HAN.match(piece):
            yield piece
            continue
        at = 0
        while at < len(piece):
            candidates = (piece[at : at + size] for size in range(_LONGEST_WORD, 1, -1))
            word = next((each for each in candidates if dictionary.entry(each)[0]), piece[at])
            yield word
            at += len(word)


def _size(word: str) -> int:
    """In characters of Chinese, or words of English. Punctuation counts for nothing."""
    if _HAN.match(word):
        return len(word)
    return 1 if word == "\0" or word[0].isalnum() else 0


def _is_grammar(word: str) -> bool:
    """Whether the word can be no part of a term."""
    if not _HAN.match(word):
        return word not in ("\0", "、", "·") and not word.isdigit()
    if len(word) == 1:
        return word in _GRAMMAR_CHARACTERS
    tag = dictionary.entry(word)[1]
    # 一口 and 一眼 measure an action.
    return tag.startswith(_GRAMMAR_TAGS) or (tag == "m" and word[0] == "一")


def _is_verb(word: str) -> bool:
    return word in _VERB_CHARACTERS or dictionary.entry(word)[1] in ("v", "i")


def _is_noun_phrase(words: list[str]) -> bool:
    """A description that serves as a name, such as 穿灰袍的账房先生."""
    if words.count("的") != 1:
        return False
    head = words[words.index("的") + 1 :]
    if not head or not dictionary.entry(head[-1])[1].startswith("n") or any(map(_is_verb, head)):
        return False
    # A few words may lead up to it, as in 听说过….
    lead = max((at + 1 for at, word in enumerate(words) if word != "的" and _is_grammar(word)), default=0)
    return lead == 0 or sum(map(_size, words[:lead])) * 2 < sum(map(_size, words[lead:]))


def _term_size(words: list[str]) -> int:
    """How many characters of a stretch without grammar words belong to terms and known names."""
    # A term may hold verbs, as 异常事件调查处理中心 does, but then it ends as terms do.
    for end in range(len(words), 0, -1):
        head = "".join(words[:end])
        if len(head) >= _SHORTEST_TERM and _TERM_END.search(head[-2:]) and not _is_verb(words[0]):
            return sum(map(_size, words[:end]))
    size = 0
    for is_verb, group in groupby(words, _is_verb):
        nouns = list(group)
        if not is_verb:
            length = sum(map(_size, nouns))
            size += length if length >= _SHORTEST_TERM else nouns.count("\0")
    return size
