"""Chinese text as words. The dictionary takes about a second to load, so it waits until it is needed."""

import logging
import warnings
from functools import cache
from typing import Any


@cache
def load() -> Any:
    with warnings.catch_warnings():  # Its import warns on newer Pythons, which would deface the screen.
        warnings.simplefilter("ignore")
        import jieba
    jieba.setLogLevel(logging.CRITICAL)
    jieba.initialize()
    return jieba


def ready() -> bool:
    return load.cache_info().currsize > 0


def cut(text: str) -> list[str]:
    """Pieces that join up to `text` again."""
    return list(load().cut(text))
