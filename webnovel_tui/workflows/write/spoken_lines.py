"""Lines that someone has really said, for the brief to show their voice."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity

_WANTED = 2
_LAST_CHAPTERS = 3
_SHORTEST, _BEST, _LONGEST = 7, 24, 60
_SPEECH = re.compile('“[^”]*”|「[^」]*」|"[^"]*"')
_NOT_SPEAKING = re.compile(
    "[没不]有?[答说吭出应接作]|听[见到着]|[想记]起|被|看见|写[着道]|心[里想]|身后|传来"
)
_PHRASE = re.compile(r"[^\W\d]{3,6}")


def spoken_lines(
    ledger: Ledger, text_of: Callable[[int], str], at: int, entity: Entity
) -> list[tuple[int, str]]:
    """With their chapters: from their last few up to chapter `at`, and the first, which sets their voice."""
    numbers: list[int] = []
    before = at
    while before and len(numbers) < _LAST_CHAPTERS:
        if not (seen := ledger.last_seen(before, [entity.id]).get(entity.id)):
            break
        numbers.append(seen)
        before = seen - 1
    if numbers and 0 < entity.chapter < numbers[-1]:
        numbers.append(entity.chapter)
    said = [(number, words) for number in numbers for words in _said_in(ledger, text_of(number), at, entity)]
    # A short phrase that they say more than once is a habit, such as 小本生意.
    times = Counter(phrase for _, words in said for phrase in _phrases(words))
    chosen: list[tuple[int, str]] = []
    while said and len(chosen) < _WANTED:
        best = max(said, key=lambda line: _merit(line[1], times))
        chosen.append(best)
        said.remove(best)
        for phrase in _phrases(best[1]):
            times[phrase] = 0
    return chosen


def _merit(words: str, times: Counter[str]) -> tuple[bool, int]:
    return any(times[phrase] > 1 for phrase in _phrases(words)), -abs(len(words) - _BEST)


def _phrases(words: str) -> list[str]:
    return [clause for clause in re.split(r"\W+", words) if _PHRASE.fullmatch(clause)]


def _said_in(ledger: Ledger, text: str, at: int, entity: Entity) -> list[str]:
    """A line under the wrong name would mislead the writer, so any doubt leaves it out."""
    names = (entity.name, *entity.aliases)

    def is_theirs(narration: str) -> bool:
        """It opens with their name, and nobody else opens a clause of it."""
        if not narration.startswith(names) or _NOT_SPEAKING.search(narration):
            return False
        for mention in ledger.roster.mentions(narration, at):
            opens_clause = mention.start == 0 or not narration[mention.start - 1].isalnum()
            if opens_clause and mention.ids != (entity.id,):
                return False
        return True

    def names_another(narration: str) -> bool:
        return any(mention.ids != (entity.id,) for mention in ledger.roster.mentions(narration, at))

    said: list[str] = []
    paragraphs = [line.strip() for line in text.split("\n") if line.strip()]
    for before, paragraph in pairwise(["", *paragraphs]):
        narration = _SPEECH.sub("。", paragraph).strip("。")
        if not _SPEECH.search(paragraph):
            continue
        if pronoun := re.match("[他她](?!们)", narration):
            # It must carry on from a paragraph that is about them and already calls them so.
            is_speaker = f"。{pronoun[0]}" in before and not _SPEECH.search(before) and is_theirs(before)
        elif narration:
            # After their name a pronoun is still them, unless another has been named.
            is_speaker = is_theirs(narration) and not (
                re.search("[。，][他她]", narration) and names_another(narration)
            )
        else:
            is_speaker = before.endswith("：") and is_theirs(before)
        if is_speaker:
            said += [found[1:-1] for found in _SPEECH.findall(paragraph)]
    # A word in quotation marks, such as a name or a sign, ends with no stop.
    return [one for one in dict.fromkeys(said) if _SHORTEST <= len(one) <= _LONGEST and not one[-1].isalnum()]
