"""The one selection of what bears on a text, which the writer, rewriter, reviewer and planner all draw on."""

from collections.abc import Collection, Iterable

from webnovel_tui.book.book import Book
from webnovel_tui.context import guidance, premise
from webnovel_tui.context.cast import Cast
from webnovel_tui.context.lines import Line, capped
from webnovel_tui.facts.attributes import LOCATION
from webnovel_tui.projections.ledger import Ledger

# The largest share of a budget for each of these kinds of line.
_WORLD_SHARE, _NOTES_SHARE, _INSTRUCTION_SHARE = 0.07, 0.14, 0.07


def setting_lines(
    book: Book, ledger: Ledger, cast: Cast, constraints: Collection[str], budget: int
) -> list[Line]:
    """What the author laid down that bears on the text, apart from the cards of its cast."""
    entities, at = cast.entities.values(), cast.at
    locations = filter(None, (ledger.get(entity.id, LOCATION, at) for entity in entities))
    place = next((ledger.roster.name(fact.value, at) for fact in locations), "")
    # The protagonist is in every chapter, so naming them does not make a line relevant.
    names = [entity.name for entity in entities if not entity.protagonist]
    has_money = any(word in cast.text for word in "钱银价账债币") or any(
        ledger.accounts(one.id, at) for one in entities
    )

    def is_from_later(name: str) -> bool:
        """Delivery copies a place's description to the map, and an earlier chapter must not see it there."""
        described = [one for one in ledger.roster.find(name) if one.desc]
        return any(one.chapter > at and one.desc == descriptions.get(name) for one in described)

    descriptions = {one.name: one.description for one in book.usable_world().places}
    notes = premise.note_lines(book, names, cast.overlap, has_money=has_money)
    return [
        *premise.premise_lines(book, constraints),
        *capped(guidance.world_lines(book, f"{cast.text} {place}", is_from_later), budget * _WORLD_SHARE),
        *capped(notes, budget * _NOTES_SHARE),
        *capped(premise.instruction_lines(book, entities), budget * _INSTRUCTION_SHARE),
    ]


def key_entity_ids(book: Book, ledger: Ledger, number: int) -> list[str]:
    outline = book.filled_outline(number)
    names: Iterable[str] = outline.items("key_entities") if outline else []
    return [entity.id for name in names for entity in ledger.roster.find(name, number - 1)]
