"""An extraction as an agent wrote it for webnovel-writer, which checked little more than three lists."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from webnovel_tui.book.salvage import salvaged
from webnovel_tui.facts.vocabulary import PERSON, by_synonym, entity_type
from webnovel_tui.interchange.events import EVENT_TYPES, Event
from webnovel_tui.interchange.extraction import Extraction, Scene
from webnovel_tui.interchange.legacy_stores import Row, mapping
from webnovel_tui.interchange.rows import AppearanceRow, EntityRow, RelationRow, StateRow, pick

SECTION_NAMES = by_synonym(
    {
        "accepted_events": "events story_events",
        "state_deltas": "state_changes state_updates",
        "entity_deltas": "entities_new new_entities entities entity_updates",
        "relationships_new": "relationships relationship_changes relationship_deltas new_relationships",
        "entities_appeared": "appearances characters characters_appeared",
        "scenes": "",
    }
)
_WHO = "entity_id entity entity_name character character_id subject name id target 角色 人物 实体"
_STATE_KEYS = {
    "field": "field_path attribute attr property key path 属性 字段",
    "old": "old_value from from_value before previous previous_state old_state 旧值 原值",
    "new": "new_value to to_value after value new_state current 新值",
}
RELATION_KEYS = {
    "from_entity": "from source source_id entity_a entity1 a subject character entity_id entity",
    "to_entity": "to target target_id target_entity entity_b entity2 b object with other",
    "relationship_type": "relation_type relationship relation type new 关系",
    "description": "desc detail note change 描述",
}
_EVENT_KEYS = {"event_type": "type kind event", "subject": _WHO, "payload": "data details"}
_MORE_EVENT_TYPES = by_synonym(
    {
        "character_state_changed": "state_change status_change status_changed state_update",
        "open_loop_created": "foreshadowing foreshadow foreshadowing_planted loop_created loop_opened",
        "open_loop_closed": "foreshadowing_resolved open_loop_resolved loop_resolved",
        "artifact_obtained": "item_acquired artifact_acquired",
        "promise_created": "promise_made",
    }
)
_LEADS = ("protagonist", "heroine", "hero", "antagonist", "villain", "supporting", "女主", "男主")
# The keys of an entity that describe the row, and are no state of the entity.
_ROW_KEYS = (
    "id entity_id name canonical_name type entity_type tier desc description alias aliases mentions chapter"
    " first_appearance last_appearance first_mention created_chapter last_chapter is_protagonist is_archived"
    " created_at updated_at confidence history current state attributes importance note notes"
)
NOT_STATE = frozenset(_ROW_KEYS.split())


def renamed(row: Row, synonyms: dict[str, str]) -> Row:
    """Each key of `synonyms` that the row lacks takes the place of the first of its other names."""
    row = dict(row)
    for key, others in synonyms.items():
        given = (name for name in (key, *others.split()) if row.get(name) not in (None, ""))
        if (name := next(given, key)) != key:
            row[key] = row.pop(name)
    return row


def usual_type(word: str) -> str:
    return PERSON if word.lower() in _LEADS else entity_type(word)


def state_rows(given: Row) -> Iterator[Row]:
    """One row may change several fields."""
    row = renamed(given, {"entity_id": _WHO} | _STATE_KEYS)
    changes = mapping(pick(row, "changes", "updates", "fields", "delta"))
    if "field" in row or not changes:
        if "new" not in row and isinstance(change := pick(row, "change", "变化"), str) and change:
            old, *later = re.split(r"\s*(?:→|->|=>)\s*", change)
            row |= {"old": old, "new": later[-1]} if later else {"new": change}
        yield row
        return
    for field, value in changes.items():
        change = renamed(mapping(value), _STATE_KEYS)
        yield {"entity_id": row.get("entity_id"), "field": field} | (
            change if "new" in change else {"new": value}
        )


def _entity_rows(given: Row) -> Iterator[Row]:
    if pick(given, "to_entity", "to") and not pick(given, "field", "attribute"):
        yield given  # A relationship, which `Extraction` moves to its own section.
        return
    row = dict(given)
    if not pick(row, "entity_id", "id", "suggested_id", "name", "canonical_name"):
        row = renamed(row, {"name": "entity entity_name character"})
    for key in ("type", "entity_type"):
        if isinstance(row.get(key), str) and row[key].isascii():
            row[key] = usual_type(row[key])
    state = {key: value for key, value in mapping(row, "payload").items() if key not in NOT_STATE}
    if change := renamed(row, _STATE_KEYS) if pick(row, "field", "attribute") else {}:
        state[str(change["field"])] = change.get("new")
    state = {key: value for key, value in state.items() if value not in (None, "", [], {})}
    yield row | {"current": state | mapping(row, "payload", "current") | mapping(row, "current")}


def _event_rows(given: Row) -> Iterator[Row]:
    row = renamed(given, _EVENT_KEYS)
    own = ("event_id", "chapter", "quote", *_EVENT_KEYS)
    payload = row.get("payload")
    payload = {"description": payload} if isinstance(payload, str) else mapping(payload)
    payload = {key: value for key, value in row.items() if key not in own} | payload
    kind = str(row.get("event_type", "")).strip().lower()
    kind = EVENT_TYPES.get(kind) or _MORE_EVENT_TYPES.get(kind, kind)
    if kind in ("character_state_changed", "power_breakthrough"):
        payload = renamed(payload, _STATE_KEYS)
    elif kind == "relationship_changed":
        payload = renamed(payload, {key: RELATION_KEYS[key] for key in ("to_entity", "relationship_type")})
    if not pick(payload, "content", "new"):
        payload = renamed(payload, {"description": "desc summary detail change text question"})
    subject = row.get("subject") or pick(payload, *_WHO.split(), "from_entity", "content", "description")
    kept = {key: row[key] for key in own if key in row}
    yield kept | {"event_type": kind, "subject": subject, "payload": payload}


def _standard_rows(section: str, row: Row) -> tuple[type[BaseModel], list[Row]]:
    if section == "accepted_events":
        return Event, list(_event_rows(row))
    if section == "state_deltas":
        return StateRow, list(state_rows(row))
    if section == "entity_deltas":
        return EntityRow, list(_entity_rows(row))
    if section == "relationships_new":
        return RelationRow, [renamed(row, RELATION_KEYS)]
    if section == "entities_appeared":
        return AppearanceRow, [renamed(row, {"id": _WHO})]
    return Scene, [row]


def _readable(section: str, given: Any) -> Iterator[Any]:
    """The rows without side values that are invalid. One that stays unreadable is passed on as it came."""
    if not isinstance(given, dict):
        yield {"name": given} if section == "entity_deltas" and isinstance(given, str) else given
        return
    model, rows = _standard_rows(section, given)
    for row in rows:
        found, dropped = salvaged(model, row)
        # Without its `op`, an amount that was taken away would read as the new total.
        if found is None or "op" in dropped:
            yield given
            return
        unusable = {path.partition(".")[0] for path in dropped}
        yield {key: value for key, value in row.items() if key not in unusable}


def _as_rows(section: str, value: Any) -> list[Any]:
    """A section may be one row without its list, or an object that is keyed by entity."""
    if isinstance(value, list):
        return value
    keyed = mapping(value)
    if keyed and all(isinstance(one, dict) for one in keyed.values()):
        if section == "state_deltas":
            return [
                {"entity_id": who} | (one if "field" in renamed(one, _STATE_KEYS) else {"changes": one})
                for who, one in keyed.items()
            ]
        if section == "entity_deltas":
            return [{"entity_id": who} | one for who, one in keyed.items()]
    return [value] if value else []


def read_extraction(given: Row) -> Extraction:
    """Rows that cannot be understood end up in `unused`, for the author's queue."""
    data: Row = {}
    for key, value in given.items():
        if section := SECTION_NAMES.get(key):
            rows = _as_rows(section, value)
            data.setdefault(section, []).extend(row for one in rows for row in _readable(section, one))
        elif value is not None:
            data[key] = value
    if not isinstance(summary := data.get("summary_text", data.get("summary", "")), str):
        parts = (
            summary.values() if isinstance(summary, dict) else summary if isinstance(summary, list) else []
        )
        data["summary_text"] = "\n".join(part for part in parts if isinstance(part, str))
    extraction = salvaged(Extraction, data)[0] or Extraction()
    extraction.set_aside_empty_rows()
    extraction.name_unknown_sections()
    return extraction
