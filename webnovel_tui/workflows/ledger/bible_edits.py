"""Changing an entity's card by writing to its page in the story bible."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.interchange.bible import editing, reading, words
from webnovel_tui.interchange.bible.cards import BibleCard
from webnovel_tui.interchange.bible.page import Field
from webnovel_tui.job import Job
from webnovel_tui.projections.bible_departures import Departure
from webnovel_tui.projections.roster import Entity
from webnovel_tui.storage import files
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.project import Project

_PERSON_LABELS = ("身份", "外貌", "性格", "说话", "别名")
_OTHER_LABELS = ("设定", "限制与代价", "别名")


class CardForm(NamedTuple):
    """An entity's fullest card, with the text that it was read from."""

    entity: Entity
    path: Path
    text: str
    # None if the story bible has no card for it yet.
    card: BibleCard | None

    @property
    def fields(self) -> list[Field]:
        """Its name is changed by renaming, which reaches the whole book."""
        return (
            [one for one in self.card.fields if not words.NAME_LABEL.fullmatch(one.label)]
            if self.card
            else []
        )

    @property
    def suggested(self) -> list[str]:
        """The usual labels that it lacks."""
        usual = _PERSON_LABELS if entity_type(self.entity.type) == PERSON else _OTHER_LABELS
        stated = {words.attribute_for(one.label).name for one in self.fields}
        return [label for label in usual if words.attribute_for(label).name not in stated]


def _cards(book: Book, entity: Entity) -> list[BibleCard]:
    cards = reading.read(book).cards
    own = [card for card in cards if card.name == entity.name]
    return own or [card for card in cards if card.name in entity.aliases]


def _form(book: Book, entity: Entity, card: BibleCard | None) -> CardForm:
    page = card.page if card else f"{editing.PAGES.get(entity_type(entity.type), '世界观')}.md"
    path = book.paths.settings / page
    return CardForm(entity, path, files.text_if_any(path), card)


def form_for(book: Book, entity: Entity) -> CardForm:
    return _form(book, entity, max(_cards(book, entity), key=lambda card: len(card.fields), default=None))


def save(
    project: Project, form: CardForm, changed: Mapping[Field, str], added: Mapping[str, str], job: Job
) -> None:
    if not (changed or any(value.strip() for value in added.values())):
        return
    if files.text_if_any(form.path) != form.text:
        raise NeedsAuthor("bible.changed_meanwhile", path=project.book.paths.relative(form.path))
    if form.card:
        text = editing.with_fields(form.text, form.card, changed, added)
    else:
        page = form.text or f"# {form.path.stem}"
        text = editing.with_new_card(page, form.entity.name, entity_type(form.entity.type), added)
    project.book.replace_text(form.path, text, "edit")
    project.sync(job)


def field_of(book: Book, departure: Departure) -> tuple[CardForm, Field] | None:
    """Where the story bible says it."""
    for card in _cards(book, departure.entity):
        for field in card.fields:
            if field.value == departure.in_bible.quote:
                return _form(book, departure.entity, card), field
    return None


def keep_bible(project: Project, departure: Departure, job: Job) -> None:
    """The chapter's fact is struck, so that briefs go by the story bible. The author mends the prose."""
    if not departure.is_in_prose:
        ruling_actions.strike(project, departure.in_text, job)
