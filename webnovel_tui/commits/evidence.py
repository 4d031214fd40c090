"""A fact from our own model is booked only with a quotation that is in the text."""

from collections.abc import Mapping
from difflib import SequenceMatcher, get_close_matches

from webnovel_tui.book import text as prose
from webnovel_tui.commits.extraction import Appearance, EntityDelta, Extraction, Item

# Anything shorter is in every chapter, and proves nothing.
MIN_QUOTE = 3


def check_quotes(extraction: Extraction, text: str) -> None:
    """Makes each quotation exact, and moves the model's unsupported claims to `held`."""
    for section, items in extraction.sections():
        for item in list(items):
            found = _evidence(item, text)
            if found or (item.source or extraction.source) != "model":
                item.quote = found or item.quote
                continue
            items.remove(item)
            extraction.held = extraction.held or Extraction(source="model")
            getattr(extraction.held, section).append(item)


def requote(extraction: Extraction, old: str, new: str) -> None:
    """After a change of wording, point each quotation and scene at its place in the new text."""
    sentences = list(prose.sentences(new))
    for _, items in extraction.sections():
        for item in items:
            if item.quote:
                found = prose.locate(new, item.quote)
                item.quote = found or next(iter(get_close_matches(item.quote, sentences, n=1)), item.quote)
    move_scenes(extraction, old, new)


def move_scenes(extraction: Extraction, old: str, new: str) -> None:
    blocks = SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False).get_opcodes()

    def moved(line: int) -> int:
        places = (min(j1 + line - i1, max(j2, 1)) for _, i1, i2, j1, j2 in blocks if i1 < line <= i2)
        return next(places, line)

    for scene in extraction.scenes:
        scene.start_line, scene.end_line = moved(scene.start_line), moved(scene.end_line)


def _evidence(item: Item, text: str) -> str:
    if len(found := prose.locate(text, item.quote)) >= MIN_QUOTE:
        return found
    sentences = (prose.sentence_with(text, name) for name in names_in(item, {}) if name)
    return next(filter(None, sentences), "")


def names_in(item: Item, names: Mapping[str, str]) -> list[str]:
    """That someone is in the chapter needs no more proof than one of these."""
    if isinstance(item, Appearance):
        return [*item.mentions, names.get(item.id, item.id)]
    if isinstance(item, EntityDelta) and not item.to_entity:
        return [*item.aliases, item.name]
    return []
