"""The facts that the story bible's cards state. They hold from before the first chapter."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from webnovel_tui.facts import attributes
from webnovel_tui.facts.attributes import Attribute
from webnovel_tui.facts.kinds import Alias, Fact, Introduction, State
from webnovel_tui.facts.state import states_from_value
from webnovel_tui.facts.vocabulary import FACTION, ITEM, PERSON, SKILL, entity_type
from webnovel_tui.interchange.bible import words
from webnovel_tui.interchange.bible.cards import BibleCard

SOURCE = "settings"
# The field that holds whatever a card says without a label.
DESCRIPTION = "设定"
ROLE = "定位"
_MAJOR_ROLE = re.compile("[男女]主|主角|[大中]反派|感情对象|boss|金手指", re.IGNORECASE)
_ONLY_A_ROLE = re.compile(
    "新..|(?:[前中后]期)?[大中小]?(?:反派|boss)|[男女][主配一二]角?|(?:其他)?主角|配角|感情对象|(?:主要)?势力|金手指",
    re.IGNORECASE,
)
_CALLED = re.compile(
    r"(?:^字|人称|[又别化小乳笔]名|外号|绰号|俗称|道号|简称|[叫喊][他她它]|也叫|管[他她它]叫|(?:人|大家)都?叫)"
    r"叫?[“「\"]?(?P<alias>[^\s，。、“”「」\"]{2,6})[”」\"]?$"
)
_CLAUSE = re.compile(r"(?:[^，,。；;｜|/（(“]|[（(][^）)]*[）)]?|“[^”]*”?)+[，,。；;｜|/]?")
_NUMBER = r"[\d一二两三四五六七八九十百千]+"
# What a clause of a person's description is about. The first that matches wins.
_CLAUSES: Sequence[tuple[Attribute, str]] = (
    (
        attributes.AGE,
        rf"^(?:今年|年方|约|年约)?{_NUMBER}(?:[多来余]?岁(?:左右|上下|出头)?|出头|上下)$|^今年{_NUMBER}$",
    ),
    (
        attributes.REALM,
        r"^.{2,4}(?:[初中后]期|巅峰|圆满|[一二三四五六七八九]层|[一二三四五六七八九]重)$|^..境$",
    ),
    (
        attributes.SPEECH,
        "说话|话[少多]|寡言|口音|口头禅|自称|嗓门|结巴|语速|每句话|一[口嘴].{1,2}[语腔话]|开口|三句话|管.{1,3}叫",
    ),
    (attributes.AFFILIATION, "^(?:隶属于?|出身于?|效力于)(.{2,8})$"),
    (attributes.ABILITY, "^(?:擅长|精通|善于|擅|会使)(.{2,})$"),
    (
        attributes.LOOKS,
        "[脸疤痣须辫瞳眸瘸跛胖瘦]|胡$|[头白黑长短红银金卷]发|胡子|门牙|金牙|身[高材形]|个[子头]|皮肤|[凤独]眼|眼[睛角镜]|双目|眉|指头|义肢|戴着|[常总]穿|驼背|鬓|鼻|谢顶|光头",
    ),
)
_LONGEST_IDENTITY = 14


def facts_from(cards: Sequence[BibleCard], ids: Mapping[str, str]) -> list[Fact]:
    """An entity's id is its name, unless `ids` gives another. Cards of one name are one entity."""
    people = {card.name for card in cards if card.type == PERSON and card.fields}
    by_id: dict[str, list[BibleCard]] = {}
    for card in cards:
        # The sword 青云 is not the boy 青云.
        is_namesake = card.name in people and card.type in (ITEM, SKILL) and card.fields
        by_id.setdefault(
            f"{card.name}（{card.type}）" if is_namesake else ids.get(card.name, card.name), []
        ).append(card)
    facts: list[Fact] = []
    for entity_id, same in by_id.items():
        name = same[0].name
        fullest = max(same, key=lambda card: len(card.fields))
        major = any(_MAJOR_ROLE.search(aside) for card in same for aside in card.asides)
        if entity_id not in ids.values():
            tier = "重要" if major else "次要"
            facts.append(Introduction(entity_id, fullest.type, name, tier=tier, weak=True, source=SOURCE))
        stated = [fact for card in same for fact in _card_facts(card, entity_id, fullest.type, ids)]
        facts += _joined(stated)
    return facts


def _card_facts(card: BibleCard, entity_id: str, kind: str, ids: Mapping[str, str]) -> Iterator[Fact]:
    blank = State(entity_id, source=SOURCE)
    for aside in card.asides:
        if not _ONLY_A_ROLE.fullmatch(aside):
            yield from _aside_facts(blank, aside, card.name, kind)
        elif kind == PERSON and aside != "主角" and not aside.startswith("新"):
            yield replace(blank, field=ROLE, value=aside)
    for field in card.fields:
        value = field.value.replace("**", "").rstrip("。；;")
        if words.is_blank(value) or words.NAME_LABEL.fullmatch(field.label):
            continue
        if words.TYPE_LABEL.fullmatch(field.label) and entity_type(value) == kind:
            continue
        quoted = replace(blank, quote=field.value)
        if not field.label or words.BASICS.fullmatch(field.label):
            yield from _description_facts(quoted, value, kind)
        elif words.ALIAS_LABEL.fullmatch(field.label):
            yield from _alias_facts(quoted, field.label, value)
        else:
            yield from _labelled_facts(quoted, field.label, value, kind, ids)
    if owner := card.within:
        if kind == PERSON and owner.type == FACTION:
            yield replace(blank, field=attributes.AFFILIATION.chinese, value=owner.name)
        elif kind == SKILL and owner.type == PERSON:
            owner_id = ids.get(owner.name, owner.name)
            yield State(owner_id, attributes.ABILITY.chinese, card.name, source=SOURCE)


def _aside_facts(blank: State, aside: str, name: str, kind: str) -> Iterator[Fact]:
    if re.search("截至|第.{1,4}[版卷章]", aside):
        return
    if kind == PERSON and words.is_nickname(aside, name):
        yield Alias(blank.subject, aside, source=SOURCE)
    else:
        yield from _description_facts(blank, aside, kind)


def _alias_facts(blank: State, label: str, value: str) -> Iterator[Fact]:
    names, _, rest = re.sub(r"[（(]", "，", value).partition("，")
    aliases = [name.strip("“”「」\"' ") for name in re.split("[、/；;,]", names)]
    usable = [alias for alias in aliases if re.fullmatch(r"[\w·]{2,8}", alias)]
    yield from (Alias(blank.subject, alias, quote=blank.quote, source=SOURCE) for alias in usable)
    # A true name is more than one more way to call them, so its label is kept.
    if rest or usable != aliases or label in ("本名", "真名", "原名", "化名"):
        yield replace(blank, field=label, value=value)


def _labelled_facts(
    blank: State, label: str, value: str, kind: str, ids: Mapping[str, str]
) -> Iterator[State]:
    attribute = words.attribute_for(label)
    applies = kind in attribute.types or attribute is attributes.KNOWS
    if attribute is attributes.HOLDER and applies:
        yield replace(blank, field=attribute.chinese, value=ids.get(value, value))
    elif attribute is attributes.STATUS:
        # An author may note 已死 here long after chapter 1, so it is not taken for life or death.
        yield replace(blank, field=attribute.chinese, value=value)
    elif applies:
        hidden = attribute is attributes.IDENTITY and label in ("真实身份", "隐藏身份")
        yield from states_from_value(replace(blank, field=attribute.chinese, secret=hidden or None), value)
    elif attribute in (attributes.HOLDER, attributes.LIFE, attributes.CONDITION, attributes.REALM):
        yield replace(blank, field=DESCRIPTION, value=f"{label}：{value}")
    else:
        yield replace(blank, field=label, value=value)


def _description_facts(blank: State, text: str, kind: str) -> Iterator[Fact]:
    """The clauses that state an attribute or an alias. The rest stays as the description."""
    rest: list[str] = []
    for place, clause in enumerate(_CLAUSE.findall(text)):
        said = clause.strip("，,。；;｜|/ ")
        if called := _CALLED.search(said):
            yield Alias(blank.subject, called["alias"], quote=blank.quote, source=SOURCE)
        elif kind == PERSON and (fact := _clause_fact(blank, said, is_opening=place < 3 and not rest)):
            yield fact
        else:
            rest.append(clause)
    if description := "".join(rest).strip("，,。；; "):
        yield replace(blank, field=DESCRIPTION, value=description)


def _clause_fact(blank: State, clause: str, *, is_opening: bool) -> State | None:
    if _ONLY_A_ROLE.fullmatch(clause):
        return replace(blank, field=ROLE, value=clause)
    for attribute, pattern in _CLAUSES:
        if found := re.search(pattern, clause):
            return replace(blank, field=attribute.chinese, value=found[1] if found.groups() else clause)
    if is_opening and len(clause) <= _LONGEST_IDENTITY and words.names_a_role(clause):
        return replace(blank, field=attributes.IDENTITY.chinese, value=clause)
    return None


def _joined(facts: list[Fact]) -> list[Fact]:
    """Where an attribute holds one value, a second line with the same label adds to the first."""
    joined: dict[object, Fact] = {}
    for fact in facts:
        if not isinstance(fact, State) or fact.attribute.fold == "several":
            joined.setdefault(fact.identity(), fact)
            continue
        earlier = joined.setdefault((fact.subject, fact.attribute.name), fact)
        is_free_text = fact.attribute not in attributes.ATTRIBUTES and fact.attribute.fold == "one"
        if isinstance(earlier, State) and is_free_text and fact.value not in earlier.value:
            joined[fact.subject, fact.attribute.name] = replace(
                earlier, value=f"{earlier.value}；{fact.value}"
            )
    return list(joined.values())
