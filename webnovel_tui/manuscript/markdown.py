"""Markdown in a manuscript: recognising headings, and escaping prose so that it is not read as markup."""

import re

from webnovel_tui.text.prose import INDENT

HEADING = re.compile(r"([#＃]{1,6})(?:[ \t\u3000]+|(?=第))(.*)")
_INLINE = re.compile(r"[\\`*_\[\]<>&~|#$]")
_LINE_START = re.compile(r"^(?:\d{1,9}(?=[.)])|(?=[-+=]))")
_ESCAPED = re.compile(r"\\([\\`*_\[\]<>&~|#$.+=-])|(?<=\d)\\(\))")


def escape(line: str) -> str:
    # Four spaces would turn an indented paragraph into a block of code.
    bare = line.lstrip(" \t")
    indent = INDENT if bare != line and not bare.startswith("\u3000") else ""
    return _LINE_START.sub(lambda start: start[0] + "\\", indent + _INLINE.sub(r"\\\g<0>", bare))


def unescape(line: str) -> str:
    return _ESCAPED.sub(lambda escaped: escaped[1] or escaped[2], line)
