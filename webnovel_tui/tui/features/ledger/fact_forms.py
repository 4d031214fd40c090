"""Dialogs that ask the author for a fact: its subject, then the form for its kind."""

from dataclasses import replace

from webnovel_tui.errors import UserError
from webnovel_tui.facts.attributes import HOLDER, attribute_of, fold_of
from webnovel_tui.facts.kinds import (
    THREAD_KINDS,
    AccountEntry,
    Alias,
    Fact,
    Introduction,
    Relation,
    Secret,
    State,
    ThreadStep,
    fitting_step,
)
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.projections.roster import Entity
from webnovel_tui.text.prose import locate
from webnovel_tui.tui.features.ledger.fact_fields import attribute_choices, form_for
from webnovel_tui.tui.shell.form import Field, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, line
from webnovel_tui.workflows.ledger.entity_lookup import identify

KINDS = ("state", "entity", "relation", "loop", "promise", "rule", "alias", "account", "secret")
# No field has an empty name, so this can stand for the choice of declaring one.
_NEW_ATTRIBUTE = ""


async def choose_entity(ide: Ide, title: str, at: int | None, exclude: str = "") -> Entity | None:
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
        if one.id != exclude
    ]
    if not rows:
        raise UserError("story.nobody_known")
    chosen: Entity | None = await ide.choose(title, rows, filterable=True)
    return chosen


async def blank_fact(ide: Ide, kind: str, about: Entity | None) -> Fact | None:
    """A fact with only its subject chosen. The selected text becomes its quotation."""
    at, editor = ide.as_of, ide.editor
    quote = editor.selected_text.strip() if editor.number == at else ""
    fact = await _choose_subject(ide, kind, about)
    return fact and replace(fact, quote=quote, chapter=at)


async def _choose_subject(ide: Ide, kind: str, about: Entity | None) -> Fact | None:
    for thread_kind in THREAD_KINDS:
        if kind == thread_kind:
            return ThreadStep("", thread_kind, fitting_step(thread_kind, "open"))
    if kind == "entity":
        return Introduction("")
    if kind == "secret":
        return Secret("")
    if not (about := about or await choose_entity(ide, t("story.about_whom"), ide.as_of)):
        return None
    if kind == "relation":
        other = await choose_entity(ide, t("story.with_whom", name=about.name), ide.as_of, exclude=about.id)
        return other and Relation(about.id, other.id)
    if kind == "account":
        accounts = await ide.compute(lambda: ide.project.ledger.accounts(about.id, ide.as_of))
        latest_unit = max(accounts, key=lambda one: one.last.chapter).unit if accounts else ""
        return AccountEntry(about.id, latest_unit)
    return Alias(about.id) if kind == "alias" else await _choose_attribute(ide, about)


async def _choose_attribute(ide: Ide, about: Entity) -> Fact | None:
    ledger = ide.project.ledger
    options = await ide.compute(lambda: attribute_choices(ledger, about.id, ide.as_of))
    field: str | None = await ide.choose(about.name, options | {_NEW_ATTRIBUTE: t("story.new_attribute")})
    if field == _NEW_ATTRIBUTE:
        field = await _declare_attribute(ide)
    if not field:
        return None
    if fold_of(field, ledger.declared) == "number":
        return AccountEntry(about.id, field)
    return State(about.id, field)


async def _declare_attribute(ide: Ide) -> str | None:
    """Add a custom attribute to the book's settings, so that every form offers it from then on."""
    folds = {fold: t(f"story.fold_{fold}") for fold in ("one", "several", "number")}
    fields = [Field("name", t("story.name"), required=True), Field("fold", t("story.fold"), choices=folds)]
    if not (values := await ide.form(t("story.new_attribute"), fields)):
        return None
    book = ide.project.book
    await ide.compute(lambda: book.update_config({"attributes": {values["name"]: values["fold"]}}))
    return values["name"]


async def fill(ide: Ide, title: str, fact: Fact) -> Fact | None:
    """Show the form for `fact`, and return it as the author completed or corrected it."""
    project = ide.project
    form = await ide.compute(lambda: form_for(project.ledger, fact))
    text = await ide.compute(lambda: project.book.text(fact.chapter) if fact.chapter else "")

    def check(values: Values) -> None:
        if values["quote"] not in ("", fact.quote) and not locate(text, values["quote"]):
            raise UserError("story.quote_missing")
        form.read(values)

    quote = Field("quote", t("story.quote"), fact.quote, t("story.quote_placeholder"))
    since = t("story.holds_from", chapter=project.book.label(fact.chapter)) if fact.chapter else ""
    message = line((form.about, "bold"), (since, MUTED), gap="  ")
    if (values := await ide.form(title, [*form.fields, quote], message, check)) is None:
        return None
    filled = replace(form.read(values), quote=locate(text, values["quote"]) or values["quote"])
    return await ide.compute(lambda: _with_ids(ide, filled))


def _with_ids(ide: Ide, fact: Fact) -> Fact:
    """Replace typed names by entity ids."""
    project, at = ide.project, fact.chapter or None
    if isinstance(fact, Introduction) and not fact.subject:
        return replace(fact, subject=project.ledger.roster.new_id(fact.name))
    if (
        isinstance(fact, State)
        and attribute_of(fact.field) is HOLDER
        and project.ledger.roster.find(fact.value, at)
    ):
        return replace(fact, value=identify(project, fact.value, at).id)
    return fact
