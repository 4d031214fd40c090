"""A book's way of numbering chapters. A style is any one of its labels, such as 第一百回 or 007."""

import re
from collections import Counter
from functools import lru_cache

from webnovel_tui.text.numerals import FORMAL_NUMERALS, NUMBER, spelled_like

NUMERAL = rf"[{FORMAL_NUMERALS}][零{FORMAL_NUMERALS}]*|{NUMBER}"
_LABEL = re.compile(
    rf"(?P<before>第\s*|章|(?:chapter|chap|ch)\.?\s*|[(（]|)(?P<n>{NUMERAL})(?P<after>\s*[章回节節话話集幕折]|[)）]|)",
    re.IGNORECASE,
)
_SPELLED_OUT = re.compile(r"(chapter)\s+[a-z-]+", re.IGNORECASE)
# An author may change style midway, so only this many of the last chapters count.
_RECENT = 9


@lru_cache(maxsize=10_000)
def label(style: str, number: int) -> str:
    found = _LABEL.fullmatch(style.strip())
    if not found or number < 0:
        return f"第{number}章"
    return found["before"] + spelled_like(found["n"], number) + found["after"]


def is_bare(label: str) -> bool:
    """A number with no word such as 章."""
    return bool(re.fullmatch(NUMERAL, label))


def usual(labels: list[str]) -> str:
    """The style of the last chapters; empty for the default, 第12章."""
    # Chapter Twelve and Chapter XII go on in digits.
    recent = [_SPELLED_OUT.sub(r"\1 1", one) for one in reversed(labels[-_RECENT:])]
    recent = [one for one in recent if _LABEL.fullmatch(one)]
    # Two labels are in one style if they would write chapter 1 alike.
    common = Counter(label(one, 1) for one in recent).most_common(1)
    if not common or common[0][0] == "第1章":
        return ""
    return next(one for one in recent if label(one, 1) == common[0][0])
