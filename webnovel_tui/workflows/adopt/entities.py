"""Converting webnovel-writer's entities, with their appearances, states, relationships and aliases."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from webnovel_tui.book.identity import slug
from webnovel_tui.facts.attributes import attribute_of
from webnovel_tui.facts.kinds import Alias, Appearance, Fact, Introduction, Relation, State, as_text
from webnovel_tui.facts.vocabulary import PERSON, PLACE
from webnovel_tui.interchange.legacy_stores import LegacyStores, Row, listed, mapping, real, unpacked, whole
from webnovel_tui.interchange.rows import pick
from webnovel_tui.text.name_finder import NameFinder
from webnovel_tui.workflows.adopt import relationships
from webnovel_tui.workflows.adopt.entity_ids import EntityIds
from webnovel_tui.workflows.adopt.record import AdoptedRecord

_CHANGE = ("entity_id", "field", "old_value", "new_value")
# The defaults that a new book's state.json gives every protagonist, and the keys that are not state.
_TEMPLATE = {"power.layer": "1", "golden_finger.level": "1", "golden_finger.cooldown": "0"}
_NOT_STATE = {"name", "entity_id", "golden_finger.name", "location.last_chapter"}


def convert(
    old: LegacyStores, record: AdoptedRecord, texts: Mapping[int, str], linker: EntityIds, name: str
) -> tuple[str, str]:
    """`name` is the protagonist's, if the settings give it. Returns that name and the id."""
    _history(old, record)
    first, last = _spans(record)
    _entities(old, record, first)
    _introduce_guessed(record, linker, first)
    introductions = [fact for fact in record.everything() if isinstance(fact, Introduction)]
    names = {fact.subject: fact.name for fact in introductions if fact.name}
    ids = {as_text(row["alias"]): as_text(row["entity_id"]) for row in old.tables["aliases"]}
    ids |= {name: entity for entity, name in names.items()} | {entity: entity for entity in names}
    _aliases(old, record, texts, first, names)
    _world(old, record, ids)

    state = mapping(old.state, "protagonist_state")
    marked = next((fact.subject for fact in introductions if fact.protagonist), "")
    hero = linker.known(as_text(state.get("entity_id"))) or ids.get(name) or marked
    if name and not hero:
        hero = linker.known(name) if linker.known(name) != name else slug(name)
    ids |= {one: one for one in first} | {
        one: hero for one in (name, hero, "主角", "protagonist") if one and hero
    }
    ties, noted = relationships.read(old, ids, name or hero)
    mentioned = {tie[key] for tie in ties for key in ("from_entity", "to_entity")} - ids.keys()
    ids |= {one: ids[linker.known(one)] for one in mentioned if linker.known(one) in ids}
    _relationships(record, ties, ids)
    _latest_states(old, record, last, hero, ids, noted)
    _strike_invalid(old, record)
    return name or names.get(hero, ""), hero


def _history(old: LegacyStores, record: AdoptedRecord) -> None:
    """The rows of a chapter that has a commit are skipped, since they keep what a rewrite took out."""

    def rows(table: str, *needed: str) -> Iterator[tuple[int, Row]]:
        for row in old.tables[table]:
            if (number := whole(row["chapter"])) in record.from_stores and all(row[key] for key in needed):
                yield number, row

    for number, row in rows("appearances", "entity_id"):
        mentions = [as_text(mention) for mention in listed(unpacked(row["mentions"]))]
        seen = {"id": row["entity_id"], "mentions": mentions, "confidence": real(row["confidence"], 1.0)}
        record.add(number, entities_appeared=[seen])
    # v5.5 stores each change twice. The later copy is kept, so that the chapter ends as it did.
    backwards = reversed(list(rows("state_changes", "entity_id", "field")))
    changes = {(number, tuple(as_text(row[key]) for key in _CHANGE)): row for number, row in backwards}
    for (number, _), row in reversed(changes.items()):
        record.add(number, state_deltas=[{key: row[key] for key in (*_CHANGE, "reason")}])
    # No commit writes relationship_events, so each of them lives nowhere else.
    events = [(whole(row["chapter"]), row) for row in old.tables["relationship_events"]]
    logged = {(number, *_relationship(row)) for number, row in events}
    stated = {(f.chapter, f.subject, f.other, f.type) for f in record.stated if isinstance(f, Relation)}
    unlogged = [(n, row) for n, row in rows("relationships") if (n, *_relationship(row)) not in logged]
    for number, row in (*unlogged, *events):
        if all(relationship := _relationship(row)) and (number, *relationship) not in stated:
            delta: Row = dict(
                zip(("from_entity", "to_entity", "relationship_type"), relationship, strict=True)
            )
            delta |= {"description": as_text(row["description"]), "quote": as_text(row["evidence"])}
            if row["action"] == "remove":
                delta["action"] = "remove"
            record.add(number, entity_deltas=[delta])


def _relationship(row: Row) -> tuple[str, ...]:
    return tuple(as_text(row[key]) for key in ("from_entity", "to_entity", "type"))


def _spans(record: AdoptedRecord) -> tuple[dict[str, int], dict[str, int]]:
    """The first and last chapter that says anything of each entity."""
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    for fact in record.facts():
        for entity in fact.entities():
            first.setdefault(entity, fact.chapter)
            last[entity] = fact.chapter
    return first, last


def _entities(old: LegacyStores, record: AdoptedRecord, first: dict[str, int]) -> None:
    """A v6 commit resets a row's name and first chapter, so those are taken from better evidence too."""
    declared: dict[str, Introduction] = {}
    for fact in record.stated:
        if isinstance(fact, Introduction) and fact.name:
            declared.setdefault(fact.subject, fact)
    called: dict[str, str] = {}
    for row in old.tables["aliases"]:
        if (
            as_text(row["entity_id"]).isascii()
            and not as_text(row["alias"]).isascii()
            and row["alias"] != "主角"
        ):
            called.setdefault(as_text(row["entity_id"]), row["alias"])
    for row in filter(lambda row: row["id"], old.tables["entities"]):
        entity = as_text(row["id"])
        number = min(filter(None, (whole(row["first_appearance"]), first.get(entity))), default=0)
        first[entity] = number
        later = declared.get(entity)
        if later and not (number < later.chapter and number in record.from_stores):
            continue
        name = as_text(row["canonical_name"])
        if name in ("", entity):
            name = later.name if later else called.get(entity, entity)
        delta = {
            "entity_id": entity,
            "entity_type": as_text(row["type"]) or PERSON,
            "name": name,
            "tier": as_text(row["tier"]),
            "desc": as_text(row["desc"]),
            "is_protagonist": bool(row["is_protagonist"]),
        }
        record.add(number, entity_deltas=[delta])


def _aliases(
    old: LegacyStores,
    record: AdoptedRecord,
    texts: Mapping[int, str],
    first: Mapping[str, int],
    names: Mapping[str, str],
) -> None:
    """The table gives no chapter. An alias holds from its first use, which hides a late reveal."""
    pairs = [(as_text(row["entity_id"]), as_text(row["alias"])) for row in old.tables["aliases"]]
    wanted = [
        (entity, alias)
        for entity, alias in pairs
        if entity in names
        and alias not in ("", "主角", "protagonist", names[entity], entity.replace("_", ""))
    ]
    finder = NameFinder(alias for _, alias in wanted)
    used = defaultdict(list)
    for number in record.accepted:
        for alias in finder.present(texts[number]):
            used[alias].append(number)
    mentioned: dict[tuple[str, str], int] = {}
    for fact in record.facts():
        for mention in fact.mentions if isinstance(fact, Appearance) else ():
            mentioned.setdefault((fact.subject, mention), fact.chapter)
    for entity, alias in wanted:
        start = first.get(entity, 0)
        uses = [
            number for number in (*used[alias], mentioned.get((entity, alias))) if number and number >= start
        ]
        record.rule(min(uses, default=start), Alias(entity, alias))


def _world(old: LegacyStores, record: AdoptedRecord, ids: dict[str, str]) -> None:
    for key, kind in (("factions", "势力"), ("locations", PLACE)):
        given = mapping(old.state, "world_settings").get(key)
        keyed = [
            {"name": name, "desc": one} if isinstance(one, str) else {"name": name} | mapping(one)
            for name, one in mapping(given).items()
        ]
        if not isinstance(given, dict | list):
            old.set_aside(f"world_settings.{key}", given)
        for item in listed(given) or keyed:
            name = item if isinstance(item, str) else as_text(mapping(item).get("name"))
            if not name:
                old.set_aside(f"world_settings.{key}", item)
            elif name not in ids:
                note = as_text(pick(mapping(item), "desc", "description"))
                record.rule(0, Introduction(_new_id(name, ids), kind, name, note=note))


def _introduce_guessed(record: AdoptedRecord, linker: EntityIds, first: Mapping[str, int]) -> None:
    """Name the ids that commits use and never introduce."""
    named = {fact.subject for fact in record.everything() if isinstance(fact, Introduction) and fact.name}
    types = {
        row.id: row.type
        for commit in record.accepted.values()
        for row in commit.extraction_result.entities_appeared
    }
    names = dict(linker.guessed)
    taken = {*names.values(), *linker.names.values()}
    for fact in record.facts():
        if isinstance(fact, Appearance) and fact.subject.isascii() and fact.subject not in names:
            # An id that is no pinyin, such as merchant_a, goes by what the text first calls it.
            mention = next((one for one in fact.mentions if len(one) > 1), "")
            if mention and mention not in taken:
                names[fact.subject] = mention
                taken.add(mention)
    for entity, name in names.items():
        if entity in first and entity not in named:
            record.rule(first[entity], Introduction(entity, types.get(entity, ""), name, weak=True))


def _person(record: AdoptedRecord, name: str, number: int, ids: dict[str, str]) -> str:
    if name not in ids:
        record.rule(number, Introduction(_new_id(name, ids), PERSON, name))
    return ids[name]


def _relationships(record: AdoptedRecord, ties: list[Row], ids: dict[str, str]) -> None:
    """One with no chapter is dated last, and only if nothing else says how the two stand."""
    stated = {(frozenset(f.entities()), f.chapter) for f in record.everything() if isinstance(f, Relation)}
    related = {pair for pair, _ in stated}
    for tie in sorted(ties, key=lambda tie: whole(tie.get("chapter")) or record.last):
        given = whole(tie.get("chapter"))
        number = given or record.last
        one, other = (_person(record, tie[key], number, ids) for key in ("from_entity", "to_entity"))
        pair = frozenset((one, other))
        if one != other and (pair, given) not in stated and (given or pair not in related):
            delta = {"from_entity": one, "to_entity": other, "relationship_type": tie["relationship_type"]}
            record.add(number, entity_deltas=[delta | {"description": as_text(tie.get("description"))}])


def _new_id(name: str, ids: dict[str, str]) -> str:
    entity = slug(name)
    while entity in ids:
        entity += "_"
    ids[name] = ids[entity] = entity
    return entity


def _leaves(data: Row, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in data.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif key and value not in ("", None, []):
            yield prefix + key, value


def _latest_states(
    old: LegacyStores,
    record: AdoptedRecord,
    last: Mapping[str, int],
    hero: str,
    ids: dict[str, str],
    noted: Row,
) -> None:
    """Values that no change explains. They are dated as late as possible, so no earlier chapter sees them."""
    known = {(f.subject, attribute_of(f.field).name): f for f in record.facts() if isinstance(f, State)}
    seen = set(known)

    def add(entity: str, field: str, value: Any, number: int) -> None:
        seen.add((entity, attribute_of(field).name))
        record.add(number, state_deltas=[{"entity_id": entity, "field": field, "new": value}])

    for row in old.tables["entities"]:
        entity = as_text(row["id"])
        for field, value in _leaves(mapping(unpacked(row["current_json"]))):
            fact = known.get((entity, attribute_of(field).name))
            same = fact and fact.value in (as_text(value), str(value))
            if entity and not same and (not fact or fact.chapter in record.from_stores):
                add(entity, field, value, last.get(entity) or record.last)

    # state.json is often behind, so it is used only where nothing else gives a value.
    states: dict[str, Row] = {}
    for entity, state in mapping(old.state, "entity_state").items():
        states.setdefault(ids.get(entity, entity), {}).update(_leaves(mapping(state)))
    for field, value in _leaves(mapping(old.state, "protagonist_state") or mapping(old.state, "protagonist")):
        if field not in _NOT_STATE and as_text(value) != _TEMPLATE.get(field):
            states.setdefault(hero, {}).setdefault(field, value)
    for name, feelings in noted.items():
        if name and (fields := dict(_leaves(mapping(feelings), "关系."))):
            states.setdefault(_person(record, name, record.last, ids), {}).update(fields)
    for entity, state in states.items():
        for field, value in state.items():
            if entity and (entity, attribute_of(field).name) not in seen:
                add(entity, field, value, record.last)


def _strike_invalid(old: LegacyStores, record: AdoptedRecord) -> None:
    """What the author confirmed to be wrong is struck by a ruling, which they can take back."""
    marked = {
        (r["source_type"], as_text(r["source_id"]))
        for r in old.tables["invalid_facts"]
        if r["status"] == "confirmed"
    }
    entities = {name for kind, name in marked if kind == "entity"}
    wrong = {
        (whole(row["chapter"]), fact, *(as_text(row[key]) for key in keys))
        for kind, fact, keys in (
            ("state_change", "state", ("entity_id", "field", "new_value")),
            ("relationship", "relation", ("from_entity", "to_entity", "type")),
        )
        for row in old.tables[f"{kind}s"]
        if (kind, as_text(row["id"])) in marked
    }

    def invalid(fact: Fact) -> bool:
        said = (fact.field, fact.value) if isinstance(fact, State) else fact.identity()[2:4]
        return (
            bool(entities.intersection(fact.entities()))
            or (fact.chapter, fact.kind, fact.subject, *said) in wrong
        )

    record.rulings = {
        key: (n, ruling)
        for key, (n, ruling) in record.rulings.items()
        if not any(map(invalid, ruling.added(n)))
    }
    for fact in filter(invalid, record.facts() if marked else ()):
        record.rule(fact.chapter, fact, strike=True)
