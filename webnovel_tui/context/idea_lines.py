"""The ideas that the author sent to a chapter, or to a name that is in it, as lines of its brief."""

from collections.abc import Iterator, Sequence

from webnovel_tui.book.book import Book
from webnovel_tui.book.ideas import Idea
from webnovel_tui.context import ranks
from webnovel_tui.context.cast import Cast
from webnovel_tui.context.lines import CAST, TASK, Authority, Line, capped
from webnovel_tui.projections.roster import Entity, Roster
from webnovel_tui.text.prose import shorten

# The largest share of the budget, so that ideas never crowd out the outline and the facts.
_SHARE = 0.3


def idea_lines(book: Book, cast: Cast, ideas: Sequence[Idea], budget: int) -> Iterator[Line]:
    """Those that do not fit are spares, which the author can pin."""
    room = int(budget * _SHARE)
    lines = [*for_chapter(book, cast.number, ideas, room), *_for_names(cast, ideas, room)]
    return capped(lines, room)


def for_chapter(book: Book, number: int, ideas: Sequence[Idea], longest: int) -> list[Line]:
    sent = (idea for idea in ideas if not idea.done and idea.chapter(book) == number)
    return [_line(idea, TASK, longest) for idea in sent]


def entity_of(roster: Roster, idea: Idea) -> Entity | None:
    if not idea.entity_id:
        return None
    return roster.entity(idea.entity_id) or next(iter(roster.find(idea.name)), None)


def _for_names(cast: Cast, ideas: Sequence[Idea], longest: int) -> Iterator[Line]:
    """Newest first."""
    roster = cast.ledger.roster
    for idea in reversed(ideas):
        if idea.done or not (entity := entity_of(roster, idea)):
            continue
        # By the id that it was sent to, as of this chapter, so that a later unmasking is not given away.
        known = roster.entity(idea.entity_id, cast.at) or roster.entity(entity.id, cast.at)
        if known and known.id in cast.entities:
            yield _line(idea, CAST, longest, group=known.name)
        elif not known and idea.name in cast.text:  # The outline brings them in for the first time.
            yield _line(idea, CAST, longest, group=idea.name)


def _line(idea: Idea, part: int, longest: int, group: str = "") -> Line:
    return Line(
        part,
        shorten(f"作者的灵感：{idea.text}", longest),
        Authority.AUTHOR,
        "idea",
        rank=ranks.IDEA,
        group=group,
        key=f"idea:{idea.number}",
    )
