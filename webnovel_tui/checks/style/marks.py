"""Helpers for the style rules. Most rules run per paragraph, so typing in one leaves the rest cached."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from webnovel_tui.checks.finding import Finding, Severity
from webnovel_tui.i18n import t
from webnovel_tui.text.prose import body

HAN = "\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
# The limit for one rule in one chapter. The rest appear as these are fixed.
MOST_FINDINGS = 2000
_CACHED_LENGTH = 600
_HAN = re.compile(f"[{HAN}]")
_WORD = re.compile("[A-Za-z]+")


class Mark(NamedTuple):
    """A finding within one paragraph. Its message is `checks.<rule>`."""

    rule: str
    column: int
    quote: str
    fix: str | None = None
    severity: Severity = "low"

    def finding(self, line: int, **values: object) -> Finding:
        key = f"checks.{self.rule}" + ("" if self.fix is None else "-fix")
        message = t(key, quote=self.quote, fix=self.fix, **values)
        return Finding(self.rule, "style", self.severity, line, self.quote, message, self.column, self.fix)


def cached(rule: Callable[[str], tuple[Mark, ...]]) -> Callable[[str], tuple[Mark, ...]]:
    """Cache a rule's results for paragraphs of ordinary length. Caching huge ones would fill the memory."""
    remembered = lru_cache(8192)(rule)
    return lambda line: remembered(line) if len(line) <= _CACHED_LENGTH else rule(line)


def paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each line of prose, with its number."""
    return ((number, line) for number, line in enumerate(body(text).split("\n"), 1) if line.strip())


def by_paragraph(text: str, rule: Callable[[str], Iterable[Mark]]) -> list[Finding]:
    found = (mark.finding(number) for number, line in paragraphs(text) for mark in rule(line))
    return list(islice(found, MOST_FINDINGS))


def is_chinese(line: str) -> bool:
    """An English sentence may hold a Chinese name, and a Chinese one an English word."""
    han = len(_HAN.findall(line))
    return han > 0 and han >= len(_WORD.findall(line))
