"""The idea inbox as the author sees it: each idea with the chapter or name that it was sent to."""

from typing import NamedTuple

from webnovel_tui.book import ideas
from webnovel_tui.context.idea_lines import entity_of
from webnovel_tui.workflows.project import Project


class ListedIdea(NamedTuple):
    number: int
    text: str
    day: str
    done: bool
    chapter: int | None
    name: str | None
    # The chapter's label or the name. Empty while it is in the inbox.
    sent_to: str


def listed(project: Project) -> list[ListedIdea]:
    """Newest first."""
    book, found = project.book, []
    numbers = book.identities.numbers
    for idea in reversed(ideas.load(book)):
        chapter = numbers.get(idea.chapter_id)
        entity = entity_of(project.ledger.roster, idea) if idea.entity_id else None
        name = entity.name if entity else None
        sent_to = book.label(chapter) if chapter else name or ""
        found.append(ListedIdea(idea.number, idea.text, idea.day, idea.done, chapter, name, sent_to))
    return found
