"""Changing a card's fields in the page that holds it, leaving the rest of the page as the author wrote it."""

from collections.abc import Mapping

from webnovel_tui.facts.vocabulary import FACTION, ITEM, PERSON, PLACE, SKILL
from webnovel_tui.interchange.bible.cards import BibleCard
from webnovel_tui.interchange.bible.page import Field

# Where the card of an entity that has none is put.
PAGES = {PERSON: "配角", ITEM: "物品", SKILL: "功法", FACTION: "势力", PLACE: "地点"}


def _one_line(value: str) -> str:
    """A line break would start another field, and a bar another cell."""
    lines = (line.strip() for line in value.splitlines())
    return "；".join(filter(None, lines)).replace("|", "／").replace("｜", "／")


def _lines(added: Mapping[str, str]) -> str:
    return "".join(f"\n- {label}：{_one_line(value)}" for label, value in added.items() if value.strip())


def with_fields(text: str, card: BibleCard, changed: Mapping[Field, str], added: Mapping[str, str]) -> str:
    """`card` must have been read from this very `text`."""
    edits = [(field.start, field.end, _one_line(value)) for field, value in changed.items()]
    if card.end is not None and _lines(added):
        edits.append((card.end, card.end, _lines(added)))
    # From the end, so that the earlier offsets hold. An addition goes after a blank field at the same place.
    for start, end, new in reversed(sorted(edits, key=lambda edit: edit[0])):
        text = text[:start] + new + text[end:]
    if card.end is None and _lines(added):
        return with_new_card(text, card.name, card.type, added)
    return text


def with_new_card(text: str, name: str, kind: str, fields: Mapping[str, str]) -> str:
    """Its name and type are stated as fields, so it is read right whatever the name looks like."""
    stated = {"姓名": name} if kind == PERSON else {"名称": name, "类别": kind}
    return f"{text.rstrip()}\n\n## {name}\n{_lines(stated | dict(fields))}\n".lstrip()
