"""Which people, things, skills, factions and places a page defines, and which of its fields are whose."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from webnovel_tui.facts.vocabulary import FACTION, ITEM, PERSON, SKILL
from webnovel_tui.interchange.bible import page, words
from webnovel_tui.interchange.bible.page import Field, Row, Section

_NUMBERING = re.compile(r"^(?:\d{1,3}(?:\.\d+)*[.、．)）]?|[一二三四五六七八九十]{1,3}[、.．])\s*")
_ASIDE = re.compile(r"\s*[（(]([^（()）]*)[）)]")
_TITLE_PARTS = re.compile(r"\s*(?:[:：|｜]|—+|\s-\s|(?<=[主长派角首头王])·)\s*|(?<=[一-鿿])\s+")
_ROLE = re.compile("[大中小]?(?:反派|boss)|[男女][主配一二]角?|主角|配角|其他主角|感情对象", re.IGNORECASE)
_HERO_PAGE = re.compile("主角(?:卡|设定|人设|档案|面板)?")
_NAME_LISTS = re.compile(
    f"{_ROLE.pattern}|(?:主要)?势力|金手指|新(?:角色|人物|道具|装备|法宝|技能|功法|地点|地图|势力)",
    re.IGNORECASE,
)
_ENTRY = re.compile(
    r"[*《]*(?P<name>[^\s，,。：:—（(*》/｜|]{2,12})[*》]*(?P<aside>[（(][^）)]*[）)])?"
    r"(?:\s*(?:—+|--|\s[-–]\s)\s*(?P<dashed>.+)|(?:[，,]|\s*[/｜|])\s*(?P<clauses>.+)|$)"
)
_OPENING_NAME = re.compile(r"(?P<name>[^\s，,。：:]{2,6}?)(?=是|位于|坐落|乃|今年)")
_CALLED = re.compile(
    r"^(?:.氏，|[^，,。]{0,14}?)(?:名叫|叫做|名为|叫|(?<=氏，)名)(?P<name>[^\s，,。“”]{2,4})[，,。]"
)
_OF_A_PERSON = re.compile(r"\d岁|[一二三四五六七八九十]多?岁|十出头|今年.{1,2}十|(?:^|[，,])[男女] ?[，,/]")
# The fields that planning writes, which show that their heading is a name.
_PLANNED_LABELS = {"登场", "设定"}
# 势力关系 and 人物塑造原则 list no factions or people.
_ABOUT_THE_WHOLE = re.compile("(?:关系|原则|冲突|提醒|注意.{0,2}|要点|规则|备注|模板)$")
_LONGEST_LABEL, _LONGEST_PERSON_NAME = 8, 5


@dataclass
class BibleCard:
    """One entity as one page describes it."""

    name: str
    type: str
    # The page, relative to 设定集/, and where in it the card starts.
    page: str
    start: int
    # Words beside the name, such as 女主 or 又名白首剑.
    asides: list[str] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    # Where a new line can go. None if the card is itself one line or one row of a table.
    end: int | None = None
    # The card whose section lists this one: a member's faction, or a skill's owner.
    within: "BibleCard | None" = None


class BibleNote(NamedTuple):
    """A line that is about no one entity, such as a rule of the world."""

    page: str
    heading: str
    text: str


class _Scope(NamedTuple):
    # The type of entity that the headings above promise.
    type: str
    # The card that a field here belongs to, and the label that it takes if it has none.
    card: BibleCard | None = None
    label: str = ""


class PageReader:
    def __init__(self, path: str, text: str, protagonist: str = "") -> None:
        self._path, self._protagonist = path, protagonist
        self.cards: list[BibleCard] = []
        self.notes: list[BibleNote] = []
        file = PurePosixPath(path)
        kind = next(filter(None, map(words.type_from_heading, reversed(file.parent.parts))), "")
        root = page.parse(text, file.stem)
        if not root.rows and len(root.children) == 1:
            # A page's only heading stands for its file.
            only = root.children[0]
            kind = words.type_from_heading(file.stem) or kind
            if _named(only.title)[0] or not (_named(file.stem)[0] or _HERO_PAGE.fullmatch(file.stem)):
                root = only
            else:
                root = Section(file.stem, 0, only.start, only.rows, only.children)
        self._section(root, _Scope(kind))

    def _add(self, name: str, kind: str, start: int, asides: list[str], scope: _Scope) -> BibleCard:
        self.cards.append(BibleCard(name, kind, self._path, start, asides, within=scope.card))
        return self.cards[-1]

    def _section(self, section: Section, scope: _Scope) -> None:
        promised = words.type_from_heading(section.title)
        if _ABOUT_THE_WHOLE.search(section.title) and not scope.card:
            promised, scope = "", _Scope("")
        if card := self._card_for(section, scope):
            card.end = section.rows[-1].end if section.rows else section.start
            scope = _Scope("", card)
        elif scope.card:
            title = _NUMBERING.sub("", section.title)
            scope = _Scope(promised, scope.card, "" if words.BASICS.fullmatch(title) else title)
        else:
            scope = _Scope(promised or scope.type)
        self._rows(section, scope)
        for child in section.children:
            self._section(child, scope)

    def _card_for(self, section: Section, scope: _Scope) -> BibleCard | None:
        """The entity that the whole section is about, if there is one."""
        basics = [
            child for child in section.children[:1] if words.BASICS.fullmatch(_NUMBERING.sub("", child.title))
        ]
        rows = [row for part in (section, *basics) for row in part.rows if not row.in_table]
        fields = [one for row in rows for one in row.fields]
        stated = [
            one for one in fields if words.NAME_LABEL.fullmatch(one.label) and _stated_name(one.value)[0]
        ]
        promised = words.type_from_heading(section.title) or scope.type
        if len(stated) > 1 or (stated and scope.card and _stated_name(stated[0].value)[0] == scope.card.name):
            return None
        if stated:
            name, asides = _stated_name(stated[0].value)
            kind = _type_of(name, fields, promised) or ITEM
            return self._add(name, kind, section.start, [*asides, *_ROLE.findall(section.title)], scope)
        if self._protagonist and _HERO_PAGE.fullmatch(section.title) and not scope.card and fields:
            is_list = any(
                words.type_from_shape(entry.name) == PERSON
                for entry in map(_entry, rows)
                if entry and entry.name
            )
            return None if is_list else self._add(self._protagonist, PERSON, section.start, [], scope)
        name, asides = _named(section.title)
        if name and (kind := _heading_type(section, name, asides, scope)):
            return self._add(name, kind, section.start, asides, scope)
        return None

    def _rows(self, section: Section, scope: _Scope) -> None:
        card, kind, label, depth = scope.card, scope.type, scope.label, -1
        for before, row in zip([None, *section.rows], section.rows, strict=False):
            first = row.fields[0]
            if before and before.listed and not row.listed:
                label = scope.label  # The list that it headed has ended.
            if depth >= 0 and row.indent <= depth:
                card, label, depth = scope.card, scope.label, -1
            if row.in_table:
                self._table_row(section, row, scope)
            elif (named := self._name_row(row, card, scope)) is not None:
                card, label = named, ""
            elif not scope.card and (listed := self._listed_names(row, scope)) is not None:
                # On a line of its own, 女主：乔以宁 heads the lines that follow.
                card, depth = listed[0] if len(listed) == 1 and not row.listed else None, -1
            elif card is not scope.card and _is_about_another(row, card):
                card = self._entry_row(row, kind, scope)
            elif depth < 0 and card is scope.card and (entry := self._entry_row(row, kind, scope)):
                # Lines that are indented under it are its fields.
                card, label, depth = entry, "", row.indent
            elif card:
                card.fields += [one if one.label else one._replace(label=label) for one in row.fields]
                if card is not scope.card:
                    card.end = row.end
                if first.label and not first.value and depth < 0 and _has_list_under(section, row):
                    label = first.label
                elif first.label:
                    label = scope.label
            else:
                if len(row.text) <= 2 * _LONGEST_LABEL and not (first.label and first.value):
                    # A short line of its own serves as a heading.
                    kind = _type_headed_by(row.text) or (scope.type if len(row.text) <= 4 else kind)
                if not words.is_blank(first.value):
                    self.notes.append(BibleNote(self._path, section.title, row.text))

    def _name_row(self, row: Row, card: BibleCard | None, scope: _Scope) -> BibleCard | None:
        """姓名：… starts a card, which runs to the next such line."""
        first = row.fields[0]
        name, asides = _stated_name(first.value) if words.NAME_LABEL.fullmatch(first.label) else ("", [])
        if not name:
            return None
        if not (card and card.name == name):
            card = self._add(name, _type_of(name, row.fields, scope.type) or ITEM, first.start, asides, scope)
            card.end = row.end
        card.fields += row.fields[1:]
        return card

    def _entry_row(self, row: Row, kind: str, scope: _Scope) -> BibleCard | None:
        """A line that names someone or something and describes it."""
        entry = _entry(row)
        if scope.card and not kind:
            # Only a faction's card lists others without a heading that says so: its members.
            if not (entry and scope.card.type == FACTION and _is_another_person(row, scope.card.name)):
                return None
            kind = PERSON
        if not entry or not (kind := _entry_type(entry, kind)):
            return None
        card = self._add(entry.name, kind, row.fields[0].start, entry.asides, scope)
        if entry.about.value:
            card.fields.append(entry.about)
        return card

    def _listed_names(self, row: Row, scope: _Scope) -> list[BibleCard] | None:
        """大反派：韩照 or 势力：赤霞宗、万宝当. None if it is no such line."""
        first = row.fields[0]
        if not _NAME_LISTS.fullmatch(first.label):
            return None
        kind = words.type_from_heading(first.label)
        names = [_named(part) for part in re.split(r"[、；;](?![^（(]*[）)])", first.value.rstrip("。"))]
        if all(name for name, _ in names):
            proper = [(name, asides) for name, asides in names if not words.is_ordinary_word(name)]
            return [
                self._add(name, kind, first.start, [first.label, *asides], scope) for name, asides in proper
            ]
        head, _, rest = first.value.partition("，")
        name, asides = _named(head)
        if not (rest and name and words.type_from_shape(name)):
            return None
        card = self._add(name, kind, first.start, [first.label, *asides], scope)
        card.fields.append(Field("", rest, first.end - len(rest)))
        return [card]

    def _table_row(self, section: Section, row: Row, scope: _Scope) -> None:
        columns = (
            one
            for one in row.fields[:3]
            if words.NAME_LABEL.fullmatch(one.label) or _is_type_column(one.label)
        )
        column = next(columns, None)
        name, asides = _stated_name(column.value) if column else ("", [])
        if column and name:
            promised = words.type_from_heading(column.label) or scope.type
            if kind := _type_of(name, row.fields, promised):
                card = self._add(name, kind, column.start, asides, scope)
                card.fields += [
                    one for one in row.fields if one is not column and one.label not in ("序号", "编号")
                ]
                return
        if scope.card and len(row.fields) == 2:
            # A table of two columns is a list of labels and values.
            scope.card.fields.append(row.fields[1]._replace(label=row.fields[0].value))
        elif not column:
            self.notes.append(BibleNote(self._path, section.title, row.text))


def _is_about_another(row: Row, card: BibleCard | None) -> bool:
    """Whether a line after a card opens with another name, as in 灰烬港是… or 前夫：方叙白，…."""
    if (entry := _entry(row)) and row.fields[0].label in entry.asides:
        return True
    opening = None if row.fields[0].label or row.indent else _OPENING_NAME.match(row.text)
    return bool(opening and card and opening["name"] != card.name and words.type_from_shape(opening["name"]))


def _type_headed_by(line: str) -> str:
    """目前出现过的武技 heads a list, and 地名全部架空 does not."""
    words_only = _ASIDE.sub("", line).strip("：: ")
    return (
        words.type_from_heading(words_only[-4:])
        if words.is_type_word(words_only) and "，" not in line
        else ""
    )


def _is_type_column(label: str) -> bool:
    return len(label) <= 4 and bool(words.type_from_heading(label)) and not label.startswith(("所", "对"))


def _has_list_under(section: Section, row: Row) -> bool:
    following = section.rows[section.rows.index(row) + 1 :][:1]
    return any(not one.fields[0].label for one in following)


def _named(title: str) -> tuple[str, list[str]]:
    """The name in a heading such as `1. 反派：赵无极（血河教主）`, and the words around it."""
    title = _NUMBERING.sub("", title.strip("*_ "))
    asides = _ASIDE.findall(title)
    parts = [part.strip("《》【】「」“”*") for part in _TITLE_PARTS.split(_ASIDE.sub("", title))]
    names = [part for part in parts if words.could_be_name(part)]
    if not names or len(parts) > 2:
        return "", []
    # In 楼主·苏九娘 both could be names.
    name = next(
        (one for one in names if words.type_from_shape(one) and not one.endswith(tuple("主长"))), names[-1]
    )
    return name, [*asides, *(part for part in parts if part and part != name)]


def _stated_name(value: str) -> tuple[str, list[str]]:
    """The author has said that it is a name, so it need not look like one."""
    name = _ASIDE.sub("", value).strip("《》【】「」“”*。 ")
    if words.is_blank(name) or not re.fullmatch(r"[\w·•' -]{2,20}", name):
        return "", []
    return name, _ASIDE.findall(value)


def _type_of(name: str, fields: list[Field], promised: str) -> str:
    stated = (words.type_from_value(one.value) for one in fields if words.TYPE_LABEL.fullmatch(one.label))
    from_labels = words.type_from_labels([one.label for one in fields])
    named_as = (words.type_from_heading(one.label) for one in fields if words.NAME_LABEL.fullmatch(one.label))
    if any(one.label in ("姓名", "性别") for one in fields):
        return PERSON
    return next(filter(None, (*stated, *named_as, promised, from_labels)), "") or words.type_from_shape(name)


def _heading_type(section: Section, name: str, asides: list[str], scope: _Scope) -> str:
    """Empty unless the section's contents or its place show that its heading is a name."""
    own = [one for row in section.rows if not row.in_table for one in row.fields]
    labels = [one.label for one in own] + [child.title for child in section.children]
    if section.rows and section.rows[0].in_table and len(section.rows[0].fields) > 2:
        return ""  # A heading over a table names the table.
    if all(words.is_blank(one.value) for part in section.walk() for row in part.rows for one in row.fields):
        return scope.type if scope.type and scope.type == words.type_from_shape(name) else ""
    shape, from_labels = words.type_from_shape(name), words.type_from_labels(labels)
    from_aside = next(filter(None, map(words.type_from_heading, asides)), "")
    stated = next(
        (words.type_from_value(one.value) for one in own if words.TYPE_LABEL.fullmatch(one.label)), ""
    )
    lists_others = not own and not from_labels and any(_named(child.title)[0] for child in section.children)
    is_promised = scope.type not in ("", PERSON) and any(one.label for one in own)
    if not from_labels and shape != PERSON and any(_is_another_person(row, name) for row in section.rows):
        return FACTION if shape == FACTION else ""  # It heads a list of people.
    if lists_others or (
        words.is_ordinary_word(name) and not (from_labels or stated or from_aside or is_promised)
    ):
        return ""
    if PERSON in (from_labels, scope.type) and not (stated or from_aside or any(map(_is_personal, labels))):
        if shape == FACTION or name.endswith(tuple("盟教帮派")):
            return FACTION
        if shape != PERSON and not from_labels and all(one.label for one in own) and len(own) < 3:
            return ""
    if name.endswith("系统"):
        return ITEM
    if scope.card and scope.card.type == FACTION and shape == PERSON:
        return PERSON
    if scope.card and not (shape or stated or from_aside or scope.type):
        return ""  # Under someone's card, a heading is likelier to be one of their topics.
    if kind := stated or from_aside or scope.type or from_labels:
        return kind
    if own and not own[0].label and _OF_A_PERSON.search(own[0].value):
        return PERSON
    if set(labels) >= _PLANNED_LABELS:
        return shape or ITEM
    return "" if scope.card else shape


def _is_another_person(row: Row, name: str) -> bool:
    entry = _entry(row)
    if entry is None or entry.name == name or _entry_type(entry, "") != PERSON:
        return False
    return entry.set_apart or (len(entry.name) <= 3 and words.type_from_shape(entry.name) == PERSON)


def _is_personal(label: str) -> bool:
    return words.type_from_labels([label]) == PERSON and label != "身份"


class _Entry(NamedTuple):
    name: str
    asides: list[str]
    about: Field
    # A colon, a dash or a bullet sets the name apart. Otherwise it only opens a sentence.
    set_apart: bool
    # It is a bold name with nothing after it.
    heads_list: bool = False


def _entry(row: Row) -> _Entry | None:
    """`名字：描述`, `名字——描述`, `名字（描述）`, or a paragraph that opens with a name."""
    first = row.fields[0]
    if first.label:
        head, _, rest = first.value.partition("，")
        if (
            words.type_from_shape(head) == PERSON
            and _OF_A_PERSON.search(rest)
            and words.is_ordinary_word(first.label)
        ):
            # 前夫：方叙白，35岁 gives the role first.
            return _Entry(head, [first.label], Field("", rest, first.end - len(rest)), set_apart=True)
        name, asides = _named(first.label)
        return _Entry(name, asides, first._replace(label=""), set_apart=True)
    if called := _CALLED.match(first.value):
        return _Entry(called["name"], [], first, set_apart=False)
    found = _ENTRY.fullmatch(first.value)
    if found and words.could_be_name(found["name"]) and not _OPENING_NAME.match(found["name"]):
        rest, asides = found["dashed"] or found["clauses"] or "", _ASIDE.findall(found["aside"] or "")
        set_apart = bool(found["dashed"] or row.listed or (asides and rest))
        about = Field("", rest, first.end - len(rest))
        return _Entry(found["name"], asides, about, set_apart, heads_list=row.listed and row.bold)
    if opening := _OPENING_NAME.match(first.value):
        return _Entry(opening["name"], [], first, set_apart=False)
    return None


def _entry_type(entry: _Entry, promised: str) -> str:
    """Empty unless the line's description or its place shows that it starts with a name."""
    name, asides = entry.name, "，".join(entry.asides)
    if not words.could_be_name(name) or re.search("没起|待定|再说", asides):
        return ""
    shape, ordinary = words.type_from_shape(name), words.is_ordinary_word(name)
    if promised in ("", PERSON, FACTION) and _OF_A_PERSON.search(f"{asides}，{entry.about.value}"):
        is_short = len(name) <= _LONGEST_PERSON_NAME or "·" in name
        return PERSON if is_short and (promised == PERSON or not ordinary) else ""
    if words.is_blank(entry.about.value) and not asides:
        return promised if shape == promised or entry.heads_list else ""
    if not entry.set_apart:
        if not promised and _OPENING_NAME.match(entry.about.value):
            return "" if shape == PERSON else shape
        return promised if shape and (shape == promised or PERSON not in (shape, promised)) else ""
    if promised == PERSON:
        # A list of people may hold other lines, such as their wages.
        is_amount = re.fullmatch(r"[\d一二两三四五六七八九十百千万]+\w{1,2}", entry.about.value)
        return PERSON if shape == PERSON or not (ordinary or is_amount) else ""
    if promised:
        return (
            promised if promised == SKILL or not ordinary or len(entry.about.value) > _LONGEST_LABEL else ""
        )
    return "" if shape == PERSON else shape
