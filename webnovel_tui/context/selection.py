"""The one selection of what bears on a text, which the writer, rewriter, reviewer and planner all draw on."""

from collections.abc import Collection, Iterable

from webnovel_tui.book.book import Book
from webnovel_tui.context import guidance, premise
from webnovel_tui.context.lines import Line, capped
from webnovel_tui.context.relevant_facts import RelevantFacts
from webnovel_tui.facts.attributes import LOCATION
from webnovel_tui.projections.ledger import Ledger

# The largest share of a budget for each of these kinds of line.
_WORLD_SHARE, _NOTES_SHARE, _INSTRUCTION_SHARE = 0.07, 0.12, 0.07


def setting_lines(
    book: Book, ledger: Ledger, facts: RelevantFacts, constraints: Collection[str], budget: int
) -> list[Line]:
    """What the author laid down that bears on the text, apart from the cards of its cast."""
    cast, at = facts.cast.values(), facts.number - 1
    locations = filter(None, (ledger.get(entity.id, LOCATION, at) for entity in cast))
    place = next((ledger.roster.name(fact.value, at) for fact in locations), "")
    # The protagonist is in every chapter, so naming them does not make a line relevant.
    names = [entity.name for entity in cast if not entity.protagonist]
    has_money = any(word in facts.text for word in "钱银价账债币") or any(
        ledger.accounts(one.id, at) for one in cast
    )
    notes = premise.note_lines(book, names, facts.overlap, has_money=has_money)
    return [
        *premise.premise_lines(book, constraints),
        *capped(guidance.world_lines(book, f"{facts.text} {place}"), budget * _WORLD_SHARE),
        *capped(notes, budget * _NOTES_SHARE),
        *capped(premise.instruction_lines(book, cast), budget * _INSTRUCTION_SHARE),
    ]


def key_entity_ids(book: Book, ledger: Ledger, number: int) -> list[str]:
    outline = book.filled_outline(number)
    names: Iterable[str] = outline.items("key_entities") if outline else []
    return [entity.id for name in names for entity in ledger.roster.find(name, number - 1)]
