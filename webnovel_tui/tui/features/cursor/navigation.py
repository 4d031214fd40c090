"""Going from a name to its first appearance, its entry in the story bible, or any mention of it."""

from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.features.ledger import fact_forms
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, line, plain
from webnovel_tui.workflows.ledger import cards

_CHARACTERS_BEFORE = 12


def entity_row(entity: Entity, name: str = "", value: object = None) -> Row:
    also = entity.name if name and name != entity.name else ""
    text = line(name or entity.name, (f"{term(entity.type)} {also}", MUTED))
    return Row(text, value or entity, entity.desc, id=f"{entity.id} {name}", words=entity.id)


async def _entity_at_cursor(ide: Ide, title: str) -> Entity | None:
    """The author chooses if there is no name at the cursor, or if several entities share it."""
    project, area, at = ide.project, ide.editor.area, ide.as_of
    row, column = min(area.selection)
    paragraph = area.document[row]

    def entities_named() -> list[Entity]:
        mention = cards.mention_at(project, paragraph, column, at)
        return project.ledger.roster.find(mention.text, at) if mention else []

    found = await ide.compute(entities_named)
    if len(found) > 1:
        chosen: Entity | None = await ide.choose(title, [entity_row(each) for each in found])
        return chosen
    return found[0] if found else await fact_forms.choose_entity(ide, title, at)


def _position(place: cards.NameUse) -> tuple[int, int, int]:
    return place.chapter, place.line, place.column


def _go_to(ide: Ide, place: cards.NameUse) -> None:
    if ide.open(place.chapter, place.line):
        area = ide.editor.area
        start = area.offset_of(area.clamp_visitable((place.line - 1, place.column)))
        ide.editor.point_at(start, start + len(place.name))


async def go_to_first_appearance(ide: Ide) -> None:
    project, title = ide.project, t("cursor.first_appearance")
    if entity := await _entity_at_cursor(ide, title):
        ide.editor.save()
        if place := await ide.job(title, lambda job: next(cards.occurrences(project, entity.id, job), None)):
            _go_to(ide, place)
        else:
            ide.notify(t("cursor.not_in_text", name=entity.name))


async def go_to_bible_entry(ide: Ide) -> None:
    project = ide.project
    if entity := await _entity_at_cursor(ide, t("cursor.settings_entry")):
        if found := await ide.compute(lambda: cards.settings_entry(project, entity)):
            ide.open(*found)
        else:
            ide.notify(t("cursor.not_in_settings", name=entity.name))


async def list_mentions(ide: Ide) -> None:
    project, editor, title = ide.project, ide.editor, t("cursor.mentions")
    if not (entity := await _entity_at_cursor(ide, title)):
        return
    editor.save()
    row, column = editor.area.cursor_location
    here = editor.number, row + 1, column

    def mention_rows(job: Job) -> list[Row]:
        rows, labels = [], {number: project.book.label(number) for number in project.book.chapters()}
        for place in cards.occurrences(project, entity.id, job):
            lead, name, rest = place.sentence.partition(place.name)
            if len(lead) > _CHARACTERS_BEFORE:
                lead = "…" + lead[-_CHARACTERS_BEFORE:]
            words = line(lead, (name, ACCENT), rest, gap="")
            text = line((labels.get(place.chapter, ""), MUTED), words)
            rows.append(Row(text, place, plain(shorten(place.sentence, 120)), id=str(_position(place))))
        return rows

    if not (rows := await ide.job(title, mention_rows)):
        ide.notify(t("cursor.not_in_text", name=entity.name))
        return
    nearest = next((each.value for each in reversed(rows) if _position(each.value) <= here), None)
    chapters = len({each.value.chapter for each in rows})
    heading = t("cursor.mentions_of", name=entity.name, count=len(rows), chapters=chapters)
    if place := await ide.choose(heading, rows, at=nearest, filterable=True):
        _go_to(ide, place)
