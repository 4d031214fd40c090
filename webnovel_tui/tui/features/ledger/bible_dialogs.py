"""The form that edits an entity's card in the story bible, and the choice where the text departs from it."""

from functools import partial

from webnovel_tui.i18n import t
from webnovel_tui.projections.bible_departures import Departure
from webnovel_tui.projections.roster import Entity
from webnovel_tui.tui.features.ledger.ruling_dialogs import run_ledger_job
from webnovel_tui.tui.shell.form import Field
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.workflows.ledger import bible_edits

_LONG_VALUE = 30


async def edit_card(ide: Ide, entity: Entity) -> None:
    if not ide.editor.save():
        return
    form = await ide.compute(partial(bible_edits.form_for, ide.project.book, entity))
    fields = [
        Field(
            f"own {place}",
            one.label or t("bible.description"),
            one.value,
            lines=2 if len(one.value) > _LONG_VALUE else 1,
        )
        for place, one in enumerate(form.fields)
    ]
    fields += [Field(label, label) for label in form.suggested]
    fields.append(Field("more", t("bible.more"), placeholder=t("bible.more_example")))
    page = ide.project.book.paths.relative(form.path)
    values = await ide.form(t("bible.card_title", name=entity.name), fields, t("bible.writes_to", path=page))
    if values is None:
        return
    typed = {one: values[f"own {place}"] for place, one in enumerate(form.fields)}
    changed = {one: value for one, value in typed.items() if value != one.value}
    added = {label: values[label] for label in form.suggested}
    label, _, value = values["more"].replace(":", "：").partition("：")
    added |= {label.strip(): value} if value else {"备注": label}
    await run_ledger_job(ide, lambda job: bible_edits.save(ide.project, form, changed, added, job))


async def follow_text(ide: Ide, departure: Departure) -> None:
    """The story bible is reworded to agree with the chapter."""
    if not ide.editor.save():
        return
    found = await ide.compute(partial(bible_edits.field_of, ide.project.book, departure))
    if found is None:
        await edit_card(ide, departure.entity)
        return
    form, field = found
    # A description holds more than the one value, and must not lose the rest.
    offered = (
        field.value
        if departure.is_in_prose
        else field.value.replace(departure.in_bible.value, departure.words)
    )
    about = t("bible.both", bible=field.value, text=departure.words)
    if value := await ide.ask(t("bible.follow_text"), offered, about):
        await run_ledger_job(ide, lambda job: bible_edits.save(ide.project, form, {field: value}, {}, job))


async def keep_bible(ide: Ide, departure: Departure) -> None:
    await run_ledger_job(ide, lambda job: bible_edits.keep_bible(ide.project, departure, job))
    ide.open(departure.in_text.chapter, quote=departure.quote)
    ide.notify(t("bible.mend_prose", value=departure.in_bible.value))
