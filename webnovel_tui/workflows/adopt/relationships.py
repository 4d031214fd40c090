"""Converting the relationships in state.json: listed, or keyed by a name or by a pair of names."""

import re
from collections.abc import Container, Iterator
from typing import Any

from webnovel_tui.facts.kinds import as_text
from webnovel_tui.interchange.legacy_stores import LegacyStores, Row, listed, mapping
from webnovel_tui.interchange.loose_rows import RELATION_KEYS, renamed

KEYS = ("relationships", "structured_relationships")
_SEPARATOR = re.compile(r"\s*(?:[-—–－→←↔⇄<>=~～&＆+/|、,，:：]+|\bvs\b)\s*")
# These occur inside names and ids too, as in 李和平 and lin_feng.
_WEAK_SEPARATOR = re.compile("_to_|_and_|_+|[与和对]| +")
_FIELDS = ("关系", "描述", "状态", "身份", "备注", "好感", "好感度")
_GROUPS = {"allies": "盟友", "enemies": "敌对", "friends": "朋友", "family": "亲人", "rivals": "对手"}


def _pair(key: str, known: Container[str]) -> tuple[str, str] | None:
    if key in known:
        return None
    best, found = 0, None
    for pattern in (_SEPARATOR, _WEAK_SEPARATOR):
        for mark in pattern.finditer(key):
            sides = key[: mark.start()].strip(), key[mark.end() :].strip()
            score = 2 * sum(side in known for side in sides)
            is_plain = pattern is _SEPARATOR and not (key.isascii() and mark[0] == "-")
            score += is_plain
            if score > best and min(map(len, sides)) >= (1 if is_plain or score == 4 else 2):
                best, found = score, sides
    return found


def _tie(value: Any, first: str = "", second: str = "") -> Row:
    row = renamed({"type": value} if isinstance(value, str) else mapping(value), RELATION_KEYS)
    row = renamed(row, {"to_entity": "name", "chapter": "since_chapter since last_chapter"})
    for both in map(listed, map(row.get, ("between", "pair", "characters", "entities", "parties"))):
        if len(both) == 2:
            row |= {"from_entity": both[0], "to_entity": both[1]}
    if first:
        row.setdefault("from_entity", first)
    if second:
        row["to_entity"] = second
    return renamed(row, {"relationship_type": "status description"})


def _under_one_name(name: str, value: Any, known: Container[str], hero: str) -> Iterator[Row]:
    if isinstance(value, list):
        for one in value:
            if name in known:
                yield _tie(one, name)
            else:  # A group, such as 盟友: [甲, 乙].
                member = {"name": one} if isinstance(one, str) else mapping(one)
                yield {"relationship_type": _GROUPS.get(name, name)} | _tie(member, hero)
    elif isinstance(value, str):
        yield _tie(value, hero, name)
    else:
        for other, inner in mapping(value).items():
            # Under the protagonist's own name, the keys are other people. Elsewhere they may be fields.
            is_person = name == hero and isinstance(inner, str) and inner not in known and _may_be_name(other)
            if other in known or _kind_in(inner) or is_person:
                yield _tie(inner, name, other)


def _may_be_name(key: str) -> bool:
    return not (key.isascii() or key in _FIELDS or key in _GROUPS.values())


def _kind_in(value: Any) -> str:
    return as_text(renamed(mapping(value), RELATION_KEYS).get("relationship_type"))


def read(old: LegacyStores, known: Container[str], hero: str) -> tuple[list[Row], dict[str, Row]]:
    """The relationships, and by name whatever else is noted of a person, such as affection."""
    ties: list[Row] = []
    noted: dict[str, Row] = {}
    for section in KEYS:
        given = old.state.get(section)
        found = [(one, _tie(one, hero)) for one in listed(given)]
        if not isinstance(given, dict | list):
            old.set_aside(section, given)
        for key, value in mapping(given).items():
            if pair := _pair(key, known):
                rows = [_tie(one, *pair) for one in (value if isinstance(value, list) else [value])]
            elif {"from_entity", "to_entity"} <= renamed(mapping(value), RELATION_KEYS).keys():
                rows = [_tie(value)]
            elif not (rows := list(_under_one_name(key, value, known, hero))):
                if key and mapping(value):
                    noted[key] = {field: one for field, one in value.items() if field != "name"}
                    rows = [_tie(value, hero, key)] if hero not in ("", key) and _kind_in(value) else []
                elif value:
                    rows = [{}]
            found += [({key: value}, row) for row in rows]
        for original, row in found:
            if all(isinstance(row.get(key), str) and row[key] for key in list(RELATION_KEYS)[:3]):
                ties.append(row)
            else:
                old.set_aside(section, original)
    return ties, noted
