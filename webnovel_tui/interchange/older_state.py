"""Entities that `state.json` holds itself, as in older books, turned into rows of the later tables."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from webnovel_tui.facts.kinds import as_text
from webnovel_tui.facts.vocabulary import ENTITY_TYPES, PERSON
from webnovel_tui.interchange.legacy_stores import LegacyStores, Row, listed, mapping, records, whole
from webnovel_tui.interchange.loose_rows import NOT_STATE, renamed, state_rows, usual_type
from webnovel_tui.interchange.rows import pick, split_names

_ENTITY_LISTS = re.compile(r"entities(?:_v\d+)?")
_ENTITY_KEYS = {
    "id": "entity_id",
    "name": "canonical_name 姓名 名称 名字",
    "type": "entity_type 类型",
    "aliases": "alias 别名 别称",
    "desc": "description 描述 简介",
}
_FIRST_CHAPTER = ("first_appearance", "created_chapter", "first_chapter", "first_appearance_chapter")


def add_to_tables(old: LegacyStores) -> None:
    """The tables win, since a book that was migrated may keep an outdated copy here."""
    in_tables = {as_text(row["id"]) for row in old.tables["entities"]}
    has_changes = bool(old.tables["state_changes"])
    for key, value in old.state.items():
        if _ENTITY_LISTS.fullmatch(key) or _type_of(key):
            old.read_keys.add(key)
            for row in _entities(old, key, value, _type_of(key)):
                if row["id"] not in in_tables:
                    _add_entity(old, row)
    for alias, owners in mapping(old.state, "alias_index").items():
        old.read_keys.add("alias_index")
        for owner in owners if isinstance(owners, list) else [owners]:
            entity = pick(owner, "id", "entity_id") if isinstance(owner, dict) else owner
            _add(old, "aliases", alias=alias, entity_id=as_text(entity))
    for change in listed(old.state.get("state_changes")):
        old.read_keys.add("state_changes")
        if not has_changes:
            _add_change(old, "state_changes", change)


def _type_of(group: str) -> str:
    """The type of entity that a key such as 角色 or `locations` holds, or empty."""
    kind = usual_type(group.removesuffix("s"))
    return kind if kind in ENTITY_TYPES and group.lower() not in ("protagonist", "主角") else ""


def _entities(old: LegacyStores, where: str, value: Any, kind: str) -> Iterator[Row]:
    """They may be grouped by type, and listed or keyed by id or name."""
    if not isinstance(value, dict | list):
        old.set_aside(where, value)
        return
    for key, item in value.items() if isinstance(value, dict) else (("", one) for one in value):
        if not kind and key and (_type_of(key) or isinstance(item, list)):
            yield from _entities(old, f"{where}.{key}", item, _type_of(key) or key)
            continue
        row = {"desc" if key else "name": item} if isinstance(item, str) else mapping(item)
        row = renamed(row, _ENTITY_KEYS)
        if isinstance(item, str | dict) and (entity := as_text(row.get("id") or key or row.get("name"))):
            own_type = usual_type(as_text(row.get("type")))
            yield row | {"id": entity.strip(), "type": kind or own_type or PERSON}
        else:
            old.set_aside(where, {key: item} if key else item)


def _add(old: LegacyStores, table: str, **columns: Any) -> None:
    old.tables[table].append(defaultdict(str, columns))


def _add_entity(old: LegacyStores, row: Row) -> None:
    entity, tier, desc = row["id"], as_text(row.get("tier")), as_text(row.get("desc"))
    state = {key: value for key, value in row.items() if key not in NOT_STATE and key not in _FIRST_CHAPTER}
    for group in ("attributes", "state", "current"):
        state |= {key: value for key, value in mapping(row, group).items() if key != "last_chapter"}
    is_lead = "主角" in (tier, row.get("role"), re.split(r"\W", desc)[0])
    _add(
        old,
        "entities",
        id=entity,
        type=row["type"],
        canonical_name=as_text(row.get("name")),
        tier=tier,
        desc=desc,
        current_json=state,
        first_appearance=whole(pick(row, *_FIRST_CHAPTER)),
        is_protagonist=row.get("is_protagonist") is True or is_lead,
    )
    aliases = row.get("aliases")
    for alias in split_names(aliases) if isinstance(aliases, str) else listed(aliases):
        _add(old, "aliases", alias=as_text(alias), entity_id=entity)
    for change in records(row.get("history")):
        _add_change(old, f"{entity}.history", change | {"entity_id": entity})


def _add_change(old: LegacyStores, where: str, change: Any) -> None:
    number = whole(mapping(change).get("chapter"))
    for row in state_rows(mapping(change)):
        if not (number and row.get("entity_id") and row.get("field") and "new" in row):
            old.set_aside(where, change)
            continue
        columns = {key: as_text(row.get(key)) for key in ("entity_id", "field", "reason")}
        _add(old, "state_changes", chapter=number, old_value=row.get("old"), new_value=row["new"], **columns)
