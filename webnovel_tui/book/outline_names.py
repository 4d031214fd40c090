"""Telling from its name whether a file in 大纲 holds chapters' outlines."""

import re
from functools import lru_cache

from webnovel_tui.book.chapters import parse_name
from webnovel_tui.text.numerals import NUMBER, parse_number

_VOLUME = re.compile(rf"第\s*({NUMBER})\s*卷|卷\s*({NUMBER})")
_OUTLINE = re.compile("[大章细卷]纲")
# These name chapters too, but are not their outlines, or no longer are.
_OTHER = re.compile(
    r"总纲|时间线|节拍|总结|伏笔|人物|角色|设定|前情|审查|模板|副本|冲突的|备份|[旧废][稿版]|[(（]旧|\(\d+\)"
    r"|conflict|copy|backup|\.bak|\bold\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=20_000)
def volume_named(name: str) -> int:
    """The volume that a file's or folder's name starts with, or 0."""
    found = _VOLUME.match(name)
    return (parse_number(found[1] or found[2]) or 0) if found else 0


@lru_cache(maxsize=20_000)
def holds_outlines(name: str) -> bool:
    """第一卷.md, 卷一-南渡-章纲.md, 第1卷-详细大纲-上.md or 细纲.txt, but not one chapter's own file."""
    stem, _, suffix = name.rpartition(".")
    if suffix not in ("md", "txt") or name.startswith((".", "~")) or parse_name(name) or _OTHER.search(stem):
        return False
    return bool(_OUTLINE.search(stem) or _VOLUME.fullmatch(stem))
