"""Turning the names in an extraction into entity ids, by confidence and by the author's rulings."""

from collections.abc import Mapping
from typing import Protocol

from webnovel_tui.book import text as prose
from webnovel_tui.commits.artifacts import Artifacts, Decision, as_uncertain
from webnovel_tui.commits.extraction import Candidate, EntityDelta, Event, Extraction, Uncertain, pick
from webnovel_tui.commits.vocabulary import ITEM, PERSON, aspect

CERTAIN, PLAUSIBLE = 0.8, 0.5


class Known(Protocol):
    """What the book knew before this chapter."""

    def ids(self, reference: str) -> list[str]:
        """The entities with this id, name or alias."""

    def new_id(self, name: str, taken: set[str]) -> str: ...

    def field(self, entity_id: str, field: str) -> str:
        """The name under which this entity already keeps that aspect of its state."""


def settle(artifacts: Artifacts, text: str, known: Known, rulings: Mapping[str, Decision]) -> None:
    """Rewrites the artifacts in place. Settling them again, with more rulings, is safe."""
    extraction, result = artifacts.extraction, artifacts.disambiguation
    listed = {item.mention: item for item in extraction.uncertain}
    for item in map(as_uncertain, result.pending):
        # Whoever supplied it as pending has already decided that it is.
        listed.setdefault(item.mention, item).confidence = min(item.confidence, PLAUSIBLE - 0.01)
    extraction.uncertain = list(listed.values())
    _doubt_weak_appearances(extraction)
    names = _Names(extraction, text, known)
    names.link(extraction)
    if extraction.held:
        names.link(extraction.held, create=False)

    result.pending, result.warnings, result.decisions = [], [], {}
    for item in extraction.uncertain:
        item.context = (
            prose.locate(text, item.context) or prose.sentence_with(text, item.mention) or item.context
        )
        for candidate in item.candidates:
            candidate.id = names.only(candidate.id)
        item.suggested = names.only(item.suggested) or next((c.id for c in item.candidates), "")
        if item.mention in rulings:
            result.decisions[item.mention] = rulings[item.mention]
        elif item.confidence < PLAUSIBLE or not names.matches(item.suggested):
            result.pending.append(item.model_dump(exclude_defaults=True))
        else:
            result.decisions[item.mention] = Decision(id=item.suggested, by=extraction.source)
            if item.confidence <= CERTAIN:
                result.warnings.append(item.model_dump(exclude_defaults=True))


def _doubt_weak_appearances(extraction: Extraction) -> None:
    doubted = {item.mention for item in extraction.uncertain}
    for seen in [seen for seen in extraction.entities_appeared if seen.confidence <= CERTAIN]:
        extraction.entities_appeared.remove(seen)
        mention = next(iter(seen.mentions), seen.id)
        if seen.id != "NEW" and mention not in doubted:
            sure = any(other.id == seen.id for other in extraction.entities_appeared)
            extraction.uncertain.append(
                Uncertain(
                    mention=mention,
                    candidates=[Candidate(id=seen.id, type=seen.type)],
                    confidence=seen.confidence,
                    stand_in="" if sure else seen.id,
                )
            )


class _Names:
    def __init__(self, extraction: Extraction, text: str, known: Known) -> None:
        self._extraction, self._text, self._known = extraction, text, known
        self._new: dict[str, str] = {}
        self._create = True

    def matches(self, reference: str) -> list[str]:
        return [self._new[reference]] if reference in self._new else self._known.ids(reference)

    def only(self, reference: str) -> str:
        found = self.matches(reference)
        return found[0] if len(found) == 1 else reference

    def link(self, extraction: Extraction, *, create: bool = True) -> None:
        self._create = create
        deltas = list(extraction.entity_deltas)
        for delta in deltas:
            if not delta.to_entity:
                self._introduce(delta)
        for event in extraction.accepted_events:
            if event.event_type == "artifact_obtained":
                self._introduce_item(event)
        for seen in extraction.entities_appeared:
            if seen.id != "NEW":
                seen.id = self._id(seen.id, seen.type, next(iter(seen.mentions), ""))
        for delta in deltas:
            if delta.to_entity:
                delta.from_entity, delta.to_entity = self._id(delta.from_entity), self._id(delta.to_entity)
        for change in extraction.state_deltas:
            holder = aspect(change.field) == "holder"
            change.entity_id = self._id(change.entity_id, ITEM if holder else PERSON)
            change.field = self._field(change.entity_id, change.field)
            if holder and isinstance(change.new, str) and isinstance(change.old, str):
                change.new, change.old = self.only(change.new), self.only(change.old)
        for event in extraction.accepted_events:
            self._link_event(event)
        for scene in extraction.scenes:
            scene.characters = [self.only(name) for name in scene.characters]

    def _introduce(self, delta: EntityDelta) -> None:
        if not delta.entity_id:
            same = self.matches(delta.name)
            delta.entity_id = (
                same[0] if len(same) == 1 else self._known.new_id(delta.name, {*self._new.values()})
            )
            if same == [delta.entity_id] and delta.name not in self._new:
                delta.payload.pop("name", None)  # It may be only an alias, which must not become the name.
        elif not delta.name:
            delta.entity_id = self._id(delta.entity_id, delta.entity_type)
        if self._create:
            self._new[delta.entity_id] = delta.entity_id
            if delta.name:
                self._new[delta.name] = delta.entity_id
            self._new |= {alias: delta.entity_id for alias in delta.aliases if not self.matches(alias)}

    def _introduce_item(self, event: Event) -> None:
        payload = event.payload
        name, owner = str(pick(payload, "name")), pick(payload, "owner", "holder")
        given = str(pick(payload, "artifact_id", default=event.subject if owner or not name else name))
        item = self.only(given)
        if not self.matches(item):
            item = item if item.isascii() else self._known.new_id(name or item, {*self._new.values()})
            payload.setdefault("name", given)
            if self._create:
                self._new |= dict.fromkeys(filter(None, (name, given, item)), item)
        payload["artifact_id"] = item
        event.subject = item if event.subject == given else self.only(event.subject)

    def _link_event(self, event: Event) -> None:
        kind, payload = event.event_type, event.payload
        if kind in ("character_state_changed", "power_breakthrough", "relationship_changed"):
            event.subject = (
                self.only(event.subject)
                if pick(payload, "entity_id", "from_entity")
                else self._id(event.subject)
            )
        for key in ("entity_id", "from_entity", "to_entity", "owner", "holder"):
            if payload.get(key) and isinstance(payload[key], str):
                payload[key] = self._id(payload[key])
        field = pick(payload, "field", default="realm" if kind == "power_breakthrough" else "")
        if field and kind in ("character_state_changed", "power_breakthrough"):
            payload["field"] = self._field(str(pick(payload, "entity_id", default=event.subject)), str(field))

    def _field(self, entity_id: str, field: str) -> str:
        """Our model's synonyms follow the ledger. Whoever supplies a field will look for it by that name."""
        return field if self._extraction.source == "supplied" else self._known.field(entity_id, field)

    def _id(self, reference: str, kind: str = "", name: str = "") -> str:
        """A shared name becomes a question for the author, and an unknown one a new entity."""
        uncertain, found = self._extraction.uncertain, self.matches(reference)
        if any(reference in (item.mention, item.stand_in) for item in uncertain):
            return reference
        if len(found) == 1 or not self._create:
            return self.only(reference)
        if found:
            uncertain.append(Uncertain(mention=reference, candidates=[Candidate(id=one) for one in found]))
            return reference
        is_id = reference.isascii() and self._extraction.source != "model"
        name = name if is_id and len(name) > 1 else reference
        delta = EntityDelta(
            entity_id=reference if is_id else self._known.new_id(name, {*self._new.values()}),
            entity_type=kind or PERSON,
            payload={"name": name},
            quote=prose.sentence_with(self._text, name),
            source="rule",
        )
        self._extraction.entity_deltas.append(delta)
        self._new |= dict.fromkeys((reference, delta.entity_id), delta.entity_id)
        return delta.entity_id
