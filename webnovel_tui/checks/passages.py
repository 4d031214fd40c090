"""Finding the sentence that speaks of a fact, when no quotation says which it is."""

import re
from collections.abc import Iterable, Iterator

from webnovel_tui.text import prose as prose
from webnovel_tui.text.similarity import share

_START = re.compile(r"(?s:.*)[\n。！？!?][”’」』）]*")
_END = re.compile(r"[^\n。！？!?]*[。！？!?]*[”’」』）]*")
_REACH = 200


def likeliest(text: str, words: str, least: float) -> str:
    best = max(prose.sentences(text), key=lambda sentence: share(words, sentence), default="")
    return best if share(words, best) >= least else ""


def sentence_at(text: str, start: int, end: int) -> tuple[int, int]:
    """The span of the whole sentences that a passage lies in."""
    floor = max(0, start - _REACH)
    before, after = _START.match(text, floor, start), _END.match(text, max(start, end - 1))
    return before.end() if before else floor, after.end() if after else end


def sentences_with(text: str, words: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Where each starts, and the sentence. It reads no further than it is asked to, and skips headings."""
    wanted, at = [word for word in words if word], 0
    while places := [(place, word) for word in wanted if (place := text.find(word, at)) >= 0]:
        wanted = [word for _, word in places]
        place, word = min(places)
        start, at = sentence_at(text, place, place + len(word))
        at = max(at, place + 1)
        if not text.startswith("#", start):
            yield start, text[start:at].strip()
