"""A chapter's extracted facts, in webnovel-writer's v6.2 shape plus our sections. Older shapes convert."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self, assert_never

from pydantic import Field, ModelWrapValidatorHandler, ValidationError, model_validator
from pydantic.json_schema import SkipJsonSchema as Unasked

from webnovel_tui.book.config import LenientModel
from webnovel_tui.facts import kinds
from webnovel_tui.facts.accounts import entry_of
from webnovel_tui.facts.amounts import unit_key
from webnovel_tui.facts.kinds import Fact, as_text
from webnovel_tui.i18n import t
from webnovel_tui.interchange.events import Event
from webnovel_tui.interchange.rows import (
    AccountRow,
    AdvanceRow,
    AppearanceRow,
    EntityRow,
    ExtractionRow,
    MergeRow,
    Names,
    RelationRow,
    SecretRow,
    StateRow,
    named,
    pick,
)
from webnovel_tui.storage import files
from webnovel_tui.text.prose import shorten

# The lists whose rows state facts, in the order in which they apply. So a state delta has the last word
# over an event on the same attribute.
SECTIONS = (
    "entity_deltas",
    "merges",
    "entities_appeared",
    "relationships_new",
    "accepted_events",
    "state_deltas",
    "accounts",
    "secrets",
    "loops_advanced",
)
V5_SECTIONS = {"entities_new": "entity_deltas", "state_changes": "state_deltas"}


class Scene(LenientModel):
    index: Unasked[int] = named("index", "scene_index", default=0)
    start_line: Unasked[int] = 0
    end_line: Unasked[int] = 0
    # Its first sentence, by which a model places it.
    quote: str = Field(default="", exclude=True)
    location: str = ""
    summary: str = ""
    characters: Names = Field(default_factory=list)


class Candidate(LenientModel):
    id: str = named("id", "entity_id", "name")
    type: Unasked[str] = ""

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, data: Any) -> Any:
        return {"id": data} if isinstance(data, str) else data


class Uncertain(LenientModel):
    """A mention that may be any of its candidates. Facts about it use the mention as their id."""

    mention: str = named("mention", "name", "text", "entity", "id")
    candidates: list[Candidate] = Field(default_factory=list)
    suggested: Unasked[str] = named("suggested", "adopted", "suggested_id", "chosen_id")
    confidence: float = 0.0
    context: Unasked[str] = named("context", "quote")
    # The id that an outside extraction used for this mention.
    stand_in: Unasked[str] = ""


class Unused(LenientModel):
    """A row that states no fact we can read. It is kept as it came, and shown to the author."""

    section: str = ""
    row: Any = None
    # The key that was missing or wrong, where that is known.
    cause: str = ""

    @property
    def key(self) -> str:
        return files.digest(files.json_bytes([self.section, self.row]))[:16]

    def text(self) -> str:
        where = f"{self.section}.{self.cause}" if self.cause else self.section
        return t("ledger.unused_row", where=where, row=shorten(as_text(self.row), 160))


class Extraction(LenientModel):
    source: Unasked[str] = "supplied"
    entities_appeared: list[AppearanceRow] = Field(default_factory=list)
    entity_deltas: list[EntityRow] = named("entities_new", "entity_deltas", default=[])
    merges: list[MergeRow] = Field(default_factory=list)
    state_deltas: list[StateRow] = named("state_changes", "state_deltas", default=[])
    relationships_new: list[RelationRow] = Field(default_factory=list)
    accounts: list[AccountRow] = Field(default_factory=list)
    secrets: list[SecretRow] = Field(default_factory=list)
    accepted_events: Unasked[list[Event]] = Field(default_factory=list)
    loops_advanced: Unasked[list[AdvanceRow]] = Field(default_factory=list)
    uncertain: list[Uncertain] = Field(default_factory=list)
    scenes: list[Scene] = Field(default_factory=list)
    summary_text: str = named("summary_text", "summary")
    handoff: str = ""
    dominant_strand: str = ""
    chapter_meta: dict[str, Any] = Field(default_factory=dict)
    unused: Unasked[list[Unused]] = Field(default_factory=list)
    # What each entity was called at the time, so that a commit reads well on its own.
    names: Unasked[dict[str, str]] = Field(default_factory=dict)
    # What our model claimed without a quotation that is in the text. It waits for the author.
    held: "Unasked[Extraction | None]" = None

    @model_validator(mode="wrap")
    @classmethod
    def _row_by_row(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        """Move invalid rows to `unused`, and keep the rest."""
        if not isinstance(data, dict):
            return handler(data)
        data = _regrouped(data)
        try:
            return handler(data)
        except ValidationError as error:
            return handler(_without_unusable(data, error))

    def sections(self) -> Iterator[tuple[str, list[ExtractionRow]]]:
        for name in SECTIONS:
            yield name, getattr(self, name)

    def rows(self) -> list[ExtractionRow]:
        return [row for _, rows in self.sections() for row in rows]

    def facts(self) -> list[Fact]:
        """In the order in which they apply, under the names or ids that the rows use."""
        stated = [(row, row.facts()) for row in self.rows()]
        direct = {fact.identity() for row, facts in stated if not isinstance(row, Event) for fact in facts}
        # An event often restates a delta.
        found = [
            fact
            for row, facts in stated
            for fact in facts
            if not (isinstance(row, Event) and fact.identity() in direct)
        ]
        found = _without_restated_money(found)
        return [fact if fact.source else replace(fact, source=self.source) for fact in found]

    def set_aside_empty_rows(self) -> None:
        for section, rows in self.sections():
            for row in [row for row in rows if row.is_empty()]:
                rows.remove(row)
                self.unused.append(Unused(section=section, row=row.model_dump(exclude_defaults=True)))

    def name_unknown_sections(self) -> None:
        """Other keys are kept without comment, but a list of rows was probably meant as facts."""
        for key, rows in (self.model_extra or {}).items():
            if isinstance(rows, list) and any(isinstance(row, dict) for row in rows):
                self.unused.append(Unused(section=key, row=rows))

    def add(self, fact: Fact) -> None:
        """Append a row that states the fact."""
        fields: dict[str, Any] = {
            "quote": fact.quote,
            "source": "" if fact.source == self.source else fact.source,
        }
        match fact:
            case kinds.Introduction():
                fields |= {"name": fact.name, "type": fact.type, "tier": fact.tier, "desc": fact.note}
                self.entity_deltas.append(EntityRow(entity_id=fact.subject, **fields))
            case kinds.Alias():
                self.entity_deltas.append(EntityRow(entity_id=fact.subject, aliases=[fact.name], **fields))
            case kinds.Appearance():
                self.entities_appeared.append(
                    AppearanceRow(id=fact.subject, mentions=[*fact.mentions], **fields)
                )
            case kinds.Merge():
                self.merges.append(MergeRow(entity_id=fact.subject, into=fact.into, **fields))
            case kinds.State():
                fields |= {"old": fact.old, "new": fact.json_value, "op": fact.op, "reason": fact.note}
                fields |= {"detail": fact.detail, "secret": fact.secret}
                self.state_deltas.append(StateRow(entity_id=fact.subject, field=fact.field, **fields))
            case kinds.Relation():
                fields |= {"type": fact.type, "old": fact.old, "op": fact.op, "description": fact.note}
                self.relationships_new.append(
                    RelationRow(from_entity=fact.subject, to_entity=fact.other, **fields)
                )
            case kinds.AccountEntry():
                amounts = {"change": fact.change, "balance": fact.balance}
                fields |= {"note": fact.note, **amounts}
                self.accounts.append(AccountRow(entity_id=fact.subject, unit=fact.unit, **fields))
            case kinds.Secret():
                fields |= {"true": fact.true, "reader_knows": fact.reader_knows, "told_by": fact.told_by}
                fields |= {"keywords": [*fact.keywords], "public": fact.public or None}
                self.secrets.append(SecretRow(id=fact.subject, content=fact.content, **fields))
            case kinds.Knowledge():
                fields["dropped_by" if fact.ended else "known_by"] = [fact.subject]
                self.secrets.append(SecretRow(id=fact.secret, about=fact.content, **fields))
            case kinds.ThreadStep() if fact.step == "advance":
                fields |= {"kind": fact.kind, "content": fact.content, "note": fact.note}
                self.loops_advanced.append(AdvanceRow(subject=fact.subject, **fields))
            case kinds.ThreadStep():
                self.accepted_events.append(Event.of(fact).model_copy(update=fields))
            case kinds.DebtStep():
                raise TypeError("Debts are the author's rulings, and no commit holds one.")
            case _:
                assert_never(fact)

    def replace_relationships(self) -> None:
        """In webnovel-writer a pair has one relationship, so each of its rows takes the place of the last."""
        for row in self.relationships_new:
            row.op = row.op or "set"
        for event in self.accepted_events:
            if event.event_type == "relationship_changed":
                event.payload.setdefault("op", "set")

    def number_events(self, chapter: int, *, afresh: bool = False) -> None:
        for position, event in enumerate(self.accepted_events, 1):
            event.chapter = chapter
            if afresh or not event.event_id:
                event.event_id = f"evt-ch{chapter:03d}-{position:03d}"

    def meta(self, group: str, key: str) -> str:
        found = self.chapter_meta.get(group)
        return str(found.get(key) or "") if isinstance(found, dict) else ""

    def events_document(self) -> list[dict[str, Any]]:
        return [event.model_dump(exclude_defaults=True) for event in self.accepted_events]

    def document(self) -> dict[str, Any]:
        data = self.model_dump(exclude_defaults=True)
        for delta in data.get("entity_deltas", []):
            delta.setdefault("action", "upsert")
        # v6.2 keeps relationships among the entity deltas.
        data["entity_deltas"] = [*data.get("entity_deltas", []), *data.pop("relationships_new", [])]
        return {"accepted_events": [], "state_deltas": [], "entity_deltas": [], "summary_text": ""} | data


def _without_restated_money(facts: list[Fact]) -> list[Fact]:
    """Where an account has entries, a state on the same unit only sums them up, and must not count again."""
    entered = {(f.subject, unit_key(f.unit)) for f in facts if isinstance(f, kinds.AccountEntry)}
    kept, totals = [], list[Fact]()
    for fact in facts:
        entry = entry_of(fact, {}) if entered and isinstance(fact, kinds.State) else None
        if not entry or (entry.subject, unit_key(entry.unit)) not in entered:
            kept.append(fact)
        elif entry.balance is not None:
            totals.append(replace(entry, change=None, quote=fact.quote, source=fact.source))
    return kept + totals


def _regrouped(given: dict[str, Any]) -> dict[str, Any]:
    """Convert older and looser shapes, so that each row is in the section where `Extraction` keeps it."""
    data = dict(given)
    for name in (*SECTIONS, *V5_SECTIONS, "threads", "uncertain", "scenes"):
        if name in data and not isinstance(data[name], list):
            # A single row, given without its list.
            data[name] = [data[name]] if data[name] else []
    for old, new in V5_SECTIONS.items():
        if old in data:
            data[new] = [*data.get(new, []), *data.pop(old)]
    deltas = data.get("entity_deltas", [])
    if ties := [row for row in deltas if isinstance(row, dict) and pick(row, "to_entity", "to")]:
        data["entity_deltas"] = [row for row in deltas if row not in ties]
        data["relationships_new"] = [*ties, *data.get("relationships_new", [])]
    meta = data.get("chapter_meta")
    # It may be nested under the chapter's number.
    if isinstance(meta, dict) and len(meta) == 1 and (key := next(iter(meta))).isdecimal():
        data["chapter_meta"] = meta[key]
    return data


def _without_unusable(data: dict[str, Any], error: ValidationError) -> dict[str, Any]:
    causes: dict[tuple[str, int | None], str] = {}
    for problem in error.errors():
        section, *path = problem["loc"] or ("",)
        place = path[0] if path and isinstance(path[0], int) else None
        causes.setdefault(
            (V5_SECTIONS.get(str(section), str(section)), place), str(path[1]) if path[1:] else ""
        )
    kept, unused = dict(data), []
    for (section, place), cause in causes.items():
        if section not in data:
            raise error
        unused.append(
            Unused(section=section, row=data[section] if place is None else data[section][place], cause=cause)
        )
        if place is None:
            kept.pop(section, None)
        elif section in kept:
            kept[section] = [row for at, row in enumerate(data[section]) if (section, at) not in causes]
    return kept | {"unused": [*kept.get("unused", []), *unused]}
