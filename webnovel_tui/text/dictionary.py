"""jieba's word list, searched as text. Parsing all 350,000 words takes a second and 60 MB."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

# Lines that start with one character. The file is nearly in that order.
_RUN = re.compile(r"(.).*\n(?:\1.*\n)*")


def listing() -> str:
    """Each line is a word, its count in jieba's corpus, and its tag."""
    spec = find_spec("jieba")
    assert spec and spec.origin
    return Path(spec.origin).with_name("dict.txt").read_text(encoding="utf-8")


@cache
def _by_initial() -> dict[str, str]:
    found: dict[str, str] = defaultdict(lambda: "\n")
    for run in _RUN.finditer(listing()):
        found[run[1]] += run[0]
    return dict(found)


def begins_a_word(text: str) -> bool:
    return f"\n{text}" in _by_initial().get(text[:1], "")


@lru_cache(20_000)
def entry(word: str) -> tuple[int, str]:
    """The word's count and part-of-speech tag, or (0, "") if it is not listed."""
    run = _by_initial().get(word[:1], "")
    if len(word.split()) != 1 or (start := run.rfind(f"\n{word} ")) < 0:
        return 0, ""
    _, count, tag = run[start : run.index("\n", start + 1)].split()
    return int(count), tag
