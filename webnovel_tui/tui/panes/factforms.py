"""Asking the author for a fact, in the words that suit its kind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from webnovel_tui.book.numerals import parse_number
from webnovel_tui.book.text import locate
from webnovel_tui.commits.facts import Fact
from webnovel_tui.commits.vocabulary import ASPECTS, ENTITY_TYPES, LOOP_WEIGHTS, PERSON, TIERS, aspect
from webnovel_tui.commits.wording import field_label, term
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import catalogue, t
from webnovel_tui.projections.roster import Entity
from webnovel_tui.projections.threads import Thread
from webnovel_tui.tui.screens.form import Field, Values
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, line
from webnovel_tui.workflows import ruling

if TYPE_CHECKING:
    from webnovel_tui.tui.ide import Ide

KINDS = ("state", "entity", "relation", "loop", "promise", "rule", "alias")
_OPENINGS = {"loop": "open", "promise": "open", "rule": "reveal"}


def choices(words: Sequence[str], current: str = "") -> dict[str, str]:
    return {word: term(word) for word in (*words, current) if word}


def chapter_number(values: Values, name: str) -> int:
    """0 when the field was left empty."""
    typed = values[name].removeprefix("第").removesuffix("章").strip()
    number = parse_number(typed) if typed else 0
    if number is None:
        raise UserError("story.not_a_chapter", text=values[name])
    return number


def entity_fields(entity: Entity) -> list[Field]:
    return [
        Field("name", t("story.name"), entity.name, required=True),
        Field("type", t("story.type"), entity.type, choices=choices(ENTITY_TYPES, entity.type)),
        Field("tier", t("story.tier"), entity.tier, choices=choices(TIERS, entity.tier)),
        Field("note", t("story.description"), entity.desc),
    ]


async def choose_entity(ide: Ide, title: str, at: int | None, but: str = "") -> Entity | None:
    entities = await ide.compute(lambda: ide.project.ledger.roster.entities(at))
    rows = [
        Row(
            line(one.name, (" ".join((term(one.type), *one.aliases)), MUTED)),
            one,
            one.desc,
            id=one.id,
            words=one.id,
        )
        for one in entities
        if one.id != but
    ]
    if not rows:
        raise UserError("story.nobody_known")
    chosen: Entity | None = await ide.choose(title, rows, filterable=True)
    return chosen


async def blank(ide: Ide, kind: str, about: Entity | None) -> Fact | None:
    """A fact with its subject chosen and nothing said yet. Selected text is offered as its quotation."""
    at, editor = ide.as_of, ide.editor
    quote = editor.selected_text.strip() if editor.number == at else ""
    fact = Fact(kind, "", _OPENINGS.get(kind, ""), quote=quote, chapter=at)
    if kind in ("entity", *_OPENINGS):
        return fact
    about = about or await choose_entity(ide, t("story.about_whom"), at)
    if about and kind == "relation":
        other = await choose_entity(ide, t("story.with_whom", name=about.name), at, about.id)
        return other and fact._replace(subject=about.id, field=other.id)
    return about and fact._replace(subject=about.id)


async def fill(ide: Ide, title: str, fact: Fact) -> Fact | None:
    """`fact` as the author completes or corrects it."""
    project = ide.project
    about, fields = await ide.compute(lambda: _fields(ide, fact))
    text = await ide.compute(lambda: project.book.text(fact.chapter) if fact.chapter else "")

    def check(values: Values) -> None:
        if values["quote"] not in ("", fact.quote) and not locate(text, values["quote"]):
            raise UserError("story.quote_missing")
        if "due" in values:
            chapter_number(values, "due")

    quote = Field("quote", t("story.quote"), fact.quote, t("story.quote_placeholder"))
    since = t("story.holds_from", chapter=project.book.label(fact.chapter)) if fact.chapter else ""
    values = await ide.form(title, [*fields, quote], line((about, "bold"), (since, MUTED), gap="  "), check)
    if values is None:
        return None
    filled = fact._replace(
        note=values.get("note", fact.note), quote=locate(text, values["quote"]) or values["quote"]
    )
    return await ide.compute(lambda: _read(ide, filled, values))


def _fields(ide: Ide, fact: Fact) -> tuple[str, list[Field]]:
    def name(one: str) -> str:
        return ide.project.ledger.roster.name(one, fact.chapter or None)

    note = Field("note", t("story.note"), fact.note)
    if fact.kind == "entity":
        tier = fact.extra.get("tier", "" if fact.subject else "次要")
        known = ide.project.ledger.roster.entity(fact.subject) or Entity("", "", PERSON, tier)
        return "", entity_fields(known._replace(name=fact.value or known.name, desc=fact.note))
    if fact.kind == "state":
        value = name(fact.value) if aspect(fact.field) in ("holder", "location") else fact.value
        examples = t("story.comma").join(map(field_label, dict.fromkeys(ASPECTS.values())))
        field = Field("field", t("story.field"), field_label(fact.field), examples, required=True)
        return name(fact.subject), [field, Field("value", t("story.value"), value), note]
    if fact.kind == "relation":
        relation = Field("value", t("story.kind_relation"), fact.value, t("story.relation_placeholder"))
        return f"{name(fact.subject)} → {name(fact.field)}", [relation, note]
    if fact.kind == "alias":
        return name(fact.subject), [Field("value", t("story.kind_alias"), fact.value, required=True)]
    if fact.field not in _OPENINGS.values():
        return fact.value, [note]
    content = Field("value", t("story.content"), fact.value, required=True)
    if fact.kind == "rule":
        return "", [content]
    thread = Thread([fact])
    due = Field("due", t("story.due"), str(thread.due or ""), t("story.optional"))
    return "", [
        content,
        Field("tier", t("story.tier"), thread.tier, choices=choices(list(LOOP_WEIGHTS))),
        due,
    ]


def _read(ide: Ide, fact: Fact, values: Values) -> Fact:
    project, at = ide.project, fact.chapter or None
    extra = {**fact.extra, **({"tier": values["tier"]} if "tier" in values else {})}
    if "due" in values:
        extra["due"] = chapter_number(values, "due") or ""
    fact = fact._replace(value=values.get("value", fact.value), extra=extra)
    if fact.kind == "entity":
        subject = fact.subject or project.ledger.roster.new_id(values["name"])
        return fact._replace(subject=subject, field=values["type"], value=values["name"])
    if fact.kind != "state":
        return fact
    state = project.ledger.state(fact.subject, at)
    field = _field_called(values["field"], [fact.field, *state])
    if aspect(field) == "holder" and fact.value and project.ledger.roster.find(fact.value, at):
        fact = fact._replace(value=ruling.identify(project, fact.value, at).id)
    return fact._replace(field=field)


def _field_called(label: str, known: Sequence[str]) -> str:
    """The field behind a label, under the spelling that this entity already uses."""
    labels = catalogue("facts")
    named = (
        key.removeprefix("field_")
        for key in labels
        if key.startswith("field_") and label.lower() in labels[key]
    )
    wanted = aspect(next(named, label))
    return next((field for field in known if aspect(field) == wanted), wanted)
