"""For each kind of fact, the fields of its form and how to turn their values back into a fact."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, assert_never

from webnovel_tui.errors import UserError
from webnovel_tui.facts import attributes
from webnovel_tui.facts.amounts import Number, parse_amount, written
from webnovel_tui.facts.attributes import ATTRIBUTES, Attribute, fold_of
from webnovel_tui.facts.kinds import (
    AccountEntry,
    Alias,
    Appearance,
    DebtStep,
    Fact,
    Introduction,
    Knowledge,
    Merge,
    Relation,
    Secret,
    State,
    ThreadStep,
)
from webnovel_tui.facts.life_and_condition import CONDITIONS, LIVES, WORDS
from webnovel_tui.facts.secrets import secret_id
from webnovel_tui.facts.threads import Thread
from webnovel_tui.facts.vocabulary import ENTITY_TYPES, LOOP_WEIGHTS, PERSON, TIERS, entity_type
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.interchange.rows import split_names
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.numerals import parse_number
from webnovel_tui.tui.shell.form import Field, Values


class FactForm(NamedTuple):
    # Whom or what the fact is about, shown above the fields.
    about: str
    fields: list[Field]
    # Raises a UserError for a value that cannot be used. It reads no store, so the UI thread may call it.
    read: Callable[[Values], Fact]


def term_choices(words: Sequence[str], current: str = "") -> dict[str, str]:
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
        Field("type", t("story.type"), entity.type, choices=term_choices(ENTITY_TYPES, entity.type)),
        Field("tier", t("story.tier"), entity.tier, choices=term_choices(TIERS, entity.tier)),
        Field("note", t("story.description"), entity.desc),
    ]


def attribute_choices(ledger: Ledger, entity_id: str, at: int | None) -> dict[str, str]:
    """Each field with its label: those of the entity's type, the book's own, and any other that it has."""
    entity = ledger.roster.entity(entity_id, at)
    kind = entity_type(entity.type) if entity else PERSON
    offered = [one for one in ATTRIBUTES if kind in one.types] or [attributes.STATUS]
    offered += [attributes.attribute_of(name) for name in ledger.declared]
    offered += [fact.attribute for fact in ledger.state(entity_id, at).current]
    return {one.name: one.label().capitalize() for one in offered}


def form_for(ledger: Ledger, fact: Fact) -> FactForm:
    def name(one: str) -> str:
        return ledger.roster.name(one, fact.chapter or None)

    match fact:
        case Introduction():
            return _introduction_form(ledger, fact)
        case Alias():
            field = Field("name", t("story.kind_alias"), fact.name, required=True)
            return FactForm(name(fact.subject), [field], lambda values: replace(fact, name=values["name"]))
        case State() if fact.op != "remove":
            return _state_form(ledger, fact)
        case Relation() if fact.op != "remove":
            return _relation_form(ledger, fact)
        case AccountEntry():
            return _account_form(name(fact.subject), fact)
        case Secret():
            return _secret_form(fact)
        case ThreadStep() if fact.opens:
            return _new_thread_form(fact)
        case State() | Relation() | Knowledge() | ThreadStep() | Appearance() | Merge() | DebtStep():
            about = ledger.describe(fact, fact.chapter or None)
            return FactForm(about, [_note_field(fact)], lambda values: replace(fact, note=values["note"]))
        case _:
            assert_never(fact)


def _note_field(fact: Fact) -> Field:
    return Field("note", t("story.note"), fact.note)


def _yes_or_no(name: str, label: str, value: bool) -> Field:
    return Field(name, label, "yes" if value else "no", choices={"yes": t("story.yes"), "no": t("story.no")})


def _introduction_form(ledger: Ledger, fact: Introduction) -> FactForm:
    known = ledger.roster.entity(fact.subject) or Entity("", "", PERSON, fact.tier or "次要")

    def read(values: Values) -> Fact:
        return replace(
            fact, name=values["name"], type=values["type"], tier=values["tier"], note=values["note"]
        )

    return FactForm("", entity_fields(known._replace(name=fact.name or known.name, desc=fact.note)), read)


def _state_form(ledger: Ledger, fact: State) -> FactForm:
    at = fact.chapter or None
    attribute = fact.attribute if fact.value else attributes.attribute_of(fact.field)
    about = f"{ledger.roster.name(fact.subject, at)} · {attribute.label()}"
    if attribute in (attributes.LIFE, attributes.CONDITION):
        return _fate_form(about, fact, attribute)
    shown = ledger.roster.name(fact.value, at) if attribute.names_entity else fact.value
    fields = [Field("value", t("story.value"), shown, required=attribute.fold == "several")]
    if attribute is attributes.ABILITY:
        fields.append(Field("detail", t("story.limit"), fact.detail, t("story.optional")))
    if attribute is attributes.IDENTITY:
        fields.append(_yes_or_no("secret", t("story.is_hidden"), bool(fact.secret)))
    members = [one.value for one in ledger.state(fact.subject, at).all(attribute) if one.value != fact.value]
    if members and fold_of(fact.field, ledger.declared) == "several" and attribute is not attributes.ABILITY:
        fields.append(_replaces_field(members, fact.old))
    if fact.value:  # A correction may also file it under another attribute.
        options = attribute_choices(ledger, fact.subject, at) | {
            attribute.name: attribute.label().capitalize()
        }
        fields.append(Field("field", t("story.field"), attribute.name, choices=options))

    def read(values: Values) -> Fact:
        refiled = values.get("field", attribute.name) != attribute.name
        return replace(
            fact,
            field=values["field"] if refiled else fact.field,
            value=fact.value if values["value"] == shown else values["value"],
            is_json=fact.is_json and values["value"] == shown,
            old=values.get("old", fact.old),
            detail=values.get("detail", fact.detail),
            secret=values["secret"] == "yes" if "secret" in values else fact.secret,
            note=values["note"],
        )

    return FactForm(about, [*fields, _note_field(fact)], read)


def _fate_form(about: str, fact: State, attribute: Attribute) -> FactForm:
    """Life and condition are chosen from a list. A new fact starts on "dead" or "spent"."""
    fates = LIVES if attribute == attributes.LIFE else CONDITIONS
    options = {WORDS[fate]: term(fate).capitalize() for fate in fates}
    field = Field("value", attribute.label().capitalize(), WORDS[fact.fate or fates[1]], choices=options)

    def read(values: Values) -> Fact:
        return replace(
            fact, field=attributes.STATUS.name, value=values["value"], is_json=False, note=values["note"]
        )

    return FactForm(about, [field, _note_field(fact)], read)


def _replaces_field(members: list[str], old: str) -> Field:
    options = {"": t("story.replaces_none")} | {member: member for member in (*members, old) if member}
    return Field("old", t("story.replaces"), old, choices=options)


def _relation_form(ledger: Ledger, fact: Relation) -> FactForm:
    at = fact.chapter or None
    fields = [
        Field("type", t("story.kind_relation"), fact.type, t("story.relation_placeholder"), required=True)
    ]
    relations = ledger.relationships(fact.subject, at)
    if others := [one.type for one in relations if fact.other in one.entities() and one.type != fact.type]:
        fields.append(_replaces_field(others, fact.old))

    def read(values: Values) -> Fact:
        return replace(fact, type=values["type"], old=values.get("old", fact.old), note=values["note"])

    about = " → ".join(ledger.roster.name(one, at) for one in fact.entities())
    return FactForm(about, [*fields, _note_field(fact)], read)


def _account_form(about: str, fact: AccountEntry) -> FactForm:
    def amount(typed: str) -> Number | None:
        found = parse_amount(typed)
        if typed and not found:
            raise UserError("story.not_an_amount", text=typed)
        return found.number if found else None

    def read(values: Values) -> Fact:
        change, balance = amount(values["change"]), amount(values["balance"])
        if change is None and balance is None:
            raise UserError("story.no_amount")
        return replace(fact, unit=values["unit"], change=change, balance=balance, note=values["note"])

    change = "" if fact.change is None else written(fact.change, signed=True)
    balance = "" if fact.balance is None else written(fact.balance)
    fields = [
        Field("unit", t("story.unit"), fact.unit, t("story.unit_placeholder"), required=True),
        Field("change", t("story.change"), change, t("story.change_placeholder")),
        Field("balance", t("story.balance"), balance, t("story.optional")),
        _note_field(fact),
    ]
    return FactForm(about, fields, read)


def _secret_form(fact: Secret) -> FactForm:
    fields = [
        Field("content", t("story.content"), fact.content, required=True),
        _yes_or_no("true", t("story.is_true"), fact.true is not False),
        _yes_or_no("reader_knows", t("story.reader_knows"), fact.reader_knows is not False),
        Field("keywords", t("story.keywords"), "、".join(fact.keywords), t("story.keywords_placeholder")),
    ]

    def read(values: Values) -> Fact:
        return replace(
            fact,
            subject=fact.subject or secret_id(values["content"]),
            content=values["content"],
            true=values["true"] == "yes",
            reader_knows=values["reader_knows"] == "yes",
            keywords=tuple(split_names(values["keywords"])),
        )

    return FactForm("", fields, read)


def _new_thread_form(fact: ThreadStep) -> FactForm:
    content, thread = Field("content", t("story.content"), fact.content, required=True), Thread([fact])
    if fact.kind == "rule":
        return FactForm("", [content], lambda values: replace(fact, content=values["content"]))

    def read(values: Values) -> Fact:
        return replace(
            fact, content=values["content"], tier=values["tier"], due=chapter_number(values, "due") or ""
        )

    tier = Field("tier", t("story.tier"), thread.tier, choices=term_choices(list(LOOP_WEIGHTS)))
    due = Field("due", t("story.due"), str(thread.due or ""), t("story.optional"))
    return FactForm("", [content, tier, due], read)
