"""Finding the sentence that speaks of a fact, when no quotation says which it is."""

import re
from collections.abc import Iterable, Iterator

from webnovel_tui.text import prose
from webnovel_tui.text.similarity import share

_START = re.compile(r"(?s:.*)[\n。！？!?][”’」』）]*")
_END = re.compile(r"[^\n。！？!?]*[。！？!?]*[”’」』）]*")
_REACH = 200


def likeliest(text: str, words: str, least: float) -> str:
    """The sentence that has the largest share of `words`, or empty if that share is below `least`."""
    best = max(prose.sentences(text), key=lambda sentence: share(words, sentence), default="")
    return best if share(words, best) >= least else ""


def sentence_at(text: str, start: int, end: int) -> tuple[int, int]:
    """The span of the whole sentences that a passage lies in."""
    floor = max(0, start - _REACH)
    before, after = _START.match(text, floor, start), _END.match(text, max(start, end - 1))
    return before.end() if before else floor, after.end() if after else end


def sentences_with(text: str, words: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Lazily yield the start and text of each sentence that has one of the words. Skips headings."""
    wanted, at = [word for word in words if word], 0
    while True:
        next_uses = ((text.find(word, at), word) for word in wanted)
        places = [(place, word) for place, word in next_uses if place >= 0]
        if not places:
            return
        wanted = [word for _, word in places]
        place, word = min(places)
        start, at = sentence_at(text, place, place + len(word))
        at = max(at, place + 1)
        if not text.startswith("#", start):
            yield start, text[start:at].strip()
