"""What a planned volume adds to 总纲 and the story bible. Nothing that the author wrote is replaced."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from webnovel_tui.contracts.master import master_outline
from webnovel_tui.facts.vocabulary import ITEM, PERSON, SKILL
from webnovel_tui.interchange.bible import editing, reading, words
from webnovel_tui.interchange.bible.cards import PageReader
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.storage import files
from webnovel_tui.workflows.plan import forms
from webnovel_tui.workflows.plan.tables import fill
from webnovel_tui.workflows.plan.volume import VolumeFiles

# The model names a kind, never a file.
_FILES = {"反派": "反派设计", "力量": "力量体系", "功法": "力量体系", "人物": "配角"}
_WORLD_PAGE, _WORLD_HEADING = "世界观.md", "## 常识"


def _as_text(value: object) -> str:
    """Models give a list, a number or null where a sentence was asked for."""
    if isinstance(value, dict):
        value = list(value.values())
    parts = value if isinstance(value, list) else [value]
    return "；".join(" ".join(str(part).split()) for part in parts if part is not None)


Text = Annotated[str, BeforeValidator(_as_text)]


class Anchor(BaseModel):
    volume_name: Text = ""
    core_conflict: Text = ""
    volume_end_climax: Text = ""

    def row(self) -> dict[str, str]:
        return {"卷名": self.volume_name, "核心冲突": self.core_conflict, "卷末高潮": self.volume_end_climax}


class PlannedThread(BaseModel):
    content: Text
    buried_chapter: Text = ""
    payoff_chapter: Text = ""
    level: Text = "支线"


class Setting(BaseModel):
    kind: Text = ""
    name: Text
    text: Text = ""
    aliases: Text = ""
    identity: Text = ""
    realm: Text = ""
    looks: Text = ""
    speech: Text = ""
    limits: Text = ""

    @property
    def type(self) -> str:
        return words.type_from_value(self.kind) or (SKILL if "力量" in self.kind else ITEM)

    def fields(self) -> dict[str, str]:
        """By the labels of a card."""
        labelled = {
            "别名": self.aliases.replace("；", "、"),
            "身份": self.identity,
            "境界": self.realm,
            "外貌": self.looks,
            "说话": self.speech,
            "设定": self.text,
            "限制与代价": self.limits,
        }
        return {label: value for label, value in labelled.items() if not words.is_blank(value)}


class Additions(BaseModel):
    next_volume_anchor: Anchor | None = None
    foreshadow_writeback: list[PlannedThread] = Field(default_factory=list)
    settings: list[Setting] = Field(default_factory=list)
    world: list[Text] = Field(default_factory=list)

    def write_back(self, volume: int) -> dict[str, object]:
        """The content of `第V卷-总纲写回.json`."""
        return {
            "next_volume_anchor": {"volume": volume + 1} | (self.next_volume_anchor or Anchor()).model_dump(),
            "foreshadow_writeback": [thread.model_dump() for thread in self.foreshadow_writeback],
            "open_loop_writeback": [],
        }


def _new_master_outline(volume: VolumeFiles, additions: Additions) -> str:
    rows = [volume.head()]
    anchor = additions.next_volume_anchor
    if anchor and any(anchor.row().values()) and not volume.final:
        rows.append(anchor.row() | {"卷号": str(volume.number + 1)})
    text = master_outline(volume.book) or f"# 《{volume.book.title}》总纲"
    text = fill(text, "卷划分", forms.VOLUME_COLUMNS, rows, numbered=True, force="章节范围")
    threads = [
        dict(zip(forms.THREAD_COLUMNS, thread.model_dump().values(), strict=True))
        for thread in additions.foreshadow_writeback
        if thread.content
    ]
    return fill(text, "伏笔表", forms.THREAD_COLUMNS, threads) if threads else text


def changes(volume: VolumeFiles, additions: Additions) -> dict[Path, tuple[str, str]]:
    """Each file that would change, with its text now and after."""
    book = volume.book
    found = {book.paths.master_outline: (master_outline(book), _new_master_outline(volume, additions))}

    def change(page: str, edit: Callable[[str], str]) -> None:
        path = book.paths.settings / page
        old = found[path][0] if path in found else files.text_if_any(path)
        found[path] = old, edit(found[path][1] if path in found else old or f"# {path.stem}")

    bible, hero = reading.read(book), book.config.project.protagonist
    for name, setting in {setting.name: setting for setting in additions.settings}.items():
        cards = [card for card in bible.cards if card.name == name]
        stated = {_topic(one.label) for card in cards for one in card.fields if not words.is_blank(one.value)}
        fields = {label: value for label, value in setting.fields().items() if _topic(label) not in stated}
        if not (name and fields):
            continue
        if block := next((card for card in cards if card.end is not None), None):
            change(block.page, partial(_filled_in, page=block.page, hero=hero, name=name, fields=fields))
        else:
            stem = next((stem for kind, stem in _FILES.items() if kind in setting.kind), "世界观")
            new_card = partial(editing.with_new_card, name=name, kind=setting.type, fields=fields)
            change(f"{stem}.md", new_card)
    known = {note.text for note in bible.notes}
    if notes := [note for note in dict.fromkeys(additions.world) if note and note not in known]:
        listed = "".join(f"- {note}\n" for note in notes)
        change(_WORLD_PAGE, lambda text: f"{text.rstrip()}\n\n{_WORLD_HEADING}\n\n{listed}")
    return {path: texts for path, texts in found.items() if texts[0] != texts[1]}


def _topic(label: str) -> str:
    """The same for labels that say the same thing, such as 代价与限制 and 限制与代价."""
    if re.search("限制|代价", label):
        return "限制"
    return words.attribute_for(label or "设定").name


def _filled_in(text: str, page: str, hero: str, name: str, fields: dict[str, str]) -> str:
    """The card's blank lines are filled, and the other fields are added after it."""
    card = next(one for one in PageReader(page, text, hero).cards if one.name == name and one.end is not None)
    blanks = {_topic(one.label): one for one in card.fields if not one.value}
    changed = {blanks[_topic(label)]: value for label, value in fields.items() if _topic(label) in blanks}
    added = {label: value for label, value in fields.items() if _topic(label) not in blanks}
    return editing.with_fields(text, card, changed, added)


def undescribed(volume: VolumeFiles, ledger: Ledger) -> list[str]:
    """The outlines' key entities, and people on a page, of whom no card or chapter tells."""
    cards = reading.read(volume.book).cards
    described = {card.name for card in cards if any(not words.is_blank(one.value) for one in card.fields)}
    outlines = (outline for number, outline in volume.outlines().items() if number in volume.span)
    names = dict.fromkeys(name for outline in outlines for name in outline.items("key_entities"))
    # A villain whom the wizard only named is spoken of long before an outline brings him on.
    names |= dict.fromkeys(card.name for card in cards if card.type == PERSON)
    return [
        name
        for name in names
        if name not in described and all(one.only_in_bible for one in ledger.roster.find(name))
    ]
