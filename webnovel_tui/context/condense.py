"""Cut a run of chapter summaries down to a length, in whole sentences and with no model."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from webnovel_tui.text.prose import sentences, shorten
from webnovel_tui.text.similarity import share

_DEATH = re.compile(
    "身[死亡陨]|[战病惨杀打刺害处赐毒]死|死[了去亡于在]|被[杀斩]|[斩击诛]杀|陨落|殒命|牺牲|去世|自尽|遇害"
)
_ENDED = re.compile('[。！？!?.…][”’」』）"]*$')
# With less room than this left, no sentence that says anything will fit.
_SHORTEST_SENTENCE = 8
# After this many sentences that were too long, the recap counts as full.
_MOST_MISSES = 6

# A sentence, as the index of its summary and its index within that summary.
Position = tuple[int, int]


def condense(summaries: Sequence[str], limit: int, events: Mapping[int, Sequence[str]] | None = None) -> str:
    """At most `limit` characters, in the order of the story.

    `events` words what must be kept if possible, by the index of its summary, the most important first.
    """
    kept: dict[Position, str] = {}
    room, misses = limit, 0
    # Summaries that fit whole are never cut, so only a longer run may stop early.
    must_cut = sum(map(len, summaries)) > limit
    for position in _by_importance(summaries, events or {}):
        if position in kept:
            continue
        sentence = _sentences(summaries[position[0]])[position[1]]
        if len(sentence) <= room:
            kept[position] = sentence
            room -= len(sentence)
        else:
            misses += 1
        if must_cut and (room < _SHORTEST_SENTENCE or misses > _MOST_MISSES):
            break
    if not kept and summaries and limit > 0:
        return shorten(summaries[-1], limit)
    return "".join(kept[position] for position in sorted(kept))


@lru_cache(maxsize=4096)
def _sentences(summary: str) -> list[str]:
    """Each with its full stop, since sentences of different chapters are run together."""
    found = (" ".join(sentence.split()) for sentence in sentences(summary))
    return [sentence if _ENDED.search(sentence) else f"{sentence}。" for sentence in found]


def _by_importance(summaries: Sequence[str], events: Mapping[int, Sequence[str]]) -> Iterator[Position]:
    """Lazily, so that a long volume's summaries need not all be cut into sentences. It may repeat itself."""
    if not summaries:
        return
    last = len(summaries) - 1
    yield from _positions(summaries, last)[-1:]
    yield from _positions(summaries, 0)[:1]
    for index, wordings in events.items():
        for words in wordings:
            yield from _closest(summaries, index, words)
    for index in range(last, -1, -1):
        if death := _DEATH.search(summaries[index]):
            yield from _closest(summaries, index, death[0])
    # One sentence from each chapter before a second from any. A summary usually ends on its outcome.
    for index in _spread(len(summaries)):
        yield from _positions(summaries, index)[-1:]
    for index in range(last, -1, -1):
        yield from _positions(summaries, index)


def _positions(summaries: Sequence[str], index: int) -> list[Position]:
    return [(index, place) for place in range(len(_sentences(summaries[index])))]


def _closest(summaries: Sequence[str], index: int, words: str) -> list[Position]:
    """The sentence that best tells `words`, if any does. Of equals it is the last, which has the outcome."""
    scores = [(share(words, sentence), place) for place, sentence in enumerate(_sentences(summaries[index]))]
    score, place = max(scores, default=(0, 0))
    return [(index, place)] if score else []


def _spread(count: int) -> Iterator[int]:
    """Every index, in an order of which any beginning is evenly spaced: 0, 4, 2, 6, 1, 3, 5, 7."""
    yield 0
    step = 1 << count.bit_length()
    while step > 1:
        yield from range(step // 2, count, step)
        step //= 2
