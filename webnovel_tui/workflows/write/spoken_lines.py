"""Lines that someone has really said, for the brief to show their voice."""

from collections.abc import Callable

from webnovel_tui.checks.continuity.narration import Narration
from webnovel_tui.checks.continuity.speech import speeches
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity

_WANTED = 2
_CHAPTERS_TRIED, _PARAGRAPHS_TRIED = 3, 10
_SHORTEST, _BEST, _LONGEST = 7, 24, 60


def spoken_lines(
    ledger: Ledger, text_of: Callable[[int], str], at: int, entity: Entity
) -> list[tuple[int, str]]:
    """With their chapters, from the last few in which they appear up to chapter `at`."""
    found: list[tuple[int, str]] = []
    before = at
    for _ in range(_CHAPTERS_TRIED):
        number = ledger.last_seen(before, [entity.id]).get(entity.id) if before else None
        if not number:
            break
        said = sorted(
            _said_in(ledger, text_of(number), at, entity), key=lambda words: abs(len(words) - _BEST)
        )
        found += [(number, words) for words in said]
        if len(found) >= _WANTED:
            break
        before = number - 1
    return found[:_WANTED]


def _said_in(ledger: Ledger, text: str, at: int, entity: Entity) -> list[str]:
    """Only paragraphs that name them are read, each alone, which is quicker and leaves less doubt."""
    names, roster, said = (entity.name, *entity.aliases), ledger.roster, []
    paragraphs = [
        line
        for line in text.split("\n")
        if any(mark in line for mark in '“「"') and any(name in line for name in names)
    ]
    for paragraph in paragraphs[-_PARAGRAPHS_TRIED:]:
        mentions = roster.mentions(paragraph, at)
        known = {one: roster.entity(one, at) for mention in mentions for one in mention.ids}
        types = {one: entity_type(found.type) if found else PERSON for one, found in known.items()}
        for speech in speeches(Narration(paragraph, mentions, types)):
            words = paragraph[speech.start : speech.end].strip('“”「」"')
            # A word in quotation marks, such as a name or a sign, ends with no stop.
            if (
                speech.speaker == entity.id
                and _SHORTEST <= len(words) <= _LONGEST
                and not words[-1].isalnum()
            ):
                said.append(words)
    return list(dict.fromkeys(said))
