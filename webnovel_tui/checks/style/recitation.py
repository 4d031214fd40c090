"""Finds words that are quoted rather than told: speech, verse, and whatever is read out or sworn.

These come back word for word on purpose.
"""

import re

from webnovel_tui.checks.style.marks import HAN

# How far back, in characters, an opening quote or colon is looked for.
_REACH = 400
# How near, in characters, a word such as 念 or 誓 must be to the passage that it announces.
_CUE_REACH = 40
_QUOTED = re.compile(r'[“"][^”"]*[”"]?|「[^」]*」?|『[^』]*』?|‘[^’]*’?')
_CUE = re.compile(
    "[写记刻印绣题](?:着|道|的是)|[念读诵背唱吟](?:道|着|了|出|起|给|的是)|默念|[背朗吟]诵|宣[读誓]|[起发立]誓|誓[词言]|复述|重复"
    "|[诗词赞书歌][曰云]|[信账榜碑纸][上中里]|口诀|咒语|童谣|歌谣|遗言|[那这][一两几]?[句行首段封条][话字诗词信账]|[一两]遍"
)
_COLON = re.compile(r'[：:](?!\s*[“「『‘"\d])')
_VERSE = re.compile("|".join(rf"(?:[{HAN}]{{{size}}}(?:[，,。．；！？\s]+|$)){{2,}}" for size in (5, 7)))
_LONGEST_VERSE = 200


def _paragraph_so_far(text: str, at: int) -> str:
    return text[max(0, at - _REACH) : at].rpartition("\n")[2]


def is_speech(text: str, at: int) -> bool:
    """Whether the character at `at` is inside quotation marks."""
    lead = _paragraph_so_far(text, at + 1)
    return any(quoted.end() == len(lead) for quoted in _QUOTED.finditer(lead))


def is_recited(text: str, at: int) -> bool:
    """Whether the passage that starts at `at` is verse, or is announced as written, read out or sworn."""
    lead = _paragraph_so_far(text, at)
    paragraph = lead + text[at : at + _LONGEST_VERSE].partition("\n")[0]
    if _COLON.search(paragraph, 0, len(lead) + 1) or _VERSE.fullmatch(paragraph.strip()):
        return True
    earlier = text[max(0, at - len(lead) - _CUE_REACH) : at - len(lead)].rstrip()
    if earlier.endswith(("：", ":")) and not paragraph.lstrip().startswith(("“", "「", '"')):
        return True
    return bool(_CUE.search((earlier + lead)[-_CUE_REACH:]))
