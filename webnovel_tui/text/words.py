"""Word segmentation (jieba) and pinyin. Both are slow to load, so they are imported when first needed."""

import warnings
from functools import cache
from typing import Any

from webnovel_tui.text import dictionary

# The sum of the dictionary's counts.
_CORPUS = 60_101_967


class _Counts:
    """Stands in for jieba's frequency table: every word's count, and 0 for the beginning of a word."""

    def __contains__(self, text: str) -> bool:
        return dictionary.begins_a_word(text)

    def get(self, word: str) -> int:
        return dictionary.entry(word)[0]

    __getitem__ = get


@cache
def load() -> Any:
    """A jieba tokenizer."""
    # Its import warns on newer Pythons. `catch_warnings` would drop the filters that other threads add.
    warnings.filterwarnings("ignore", module=r"(.*[/\\])?jieba\b")
    from jieba import Tokenizer

    tokenizer = Tokenizer()
    tokenizer.FREQ, tokenizer.total, tokenizer.initialized = _Counts(), _CORPUS, True
    dictionary.entry("书")  # Reads the list now, so that `ready` can be trusted.
    return tokenizer


def ready() -> bool:
    return load.cache_info().currsize > 0


def cut(text: str) -> list[str]:
    """Pieces that join up to `text` again."""
    return list(load().cut(text))


@cache
def readings(character: str) -> list[str]:
    """The two commonest pinyin readings, without tones. A name often uses the second, as with 长 and 曾."""
    from pypinyin import Style, pinyin

    return [each.lower() for each in pinyin(character, style=Style.NORMAL, heteronym=True)[0][:2]]
