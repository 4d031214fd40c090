"""`设定集/`: the author's free-form notes on the world and its people."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from webnovel_tui.book import files, markdown

_LADDER_LABEL = re.compile("等级|境界|阶位|品阶")


@dataclass(frozen=True)
class Entry:
    """One section of a settings file."""

    path: Path
    heading: str
    text: str

    def fields(self) -> list[tuple[str, str]]:
        return [pair for line in self.text.splitlines() if (pair := markdown.labelled(line)) and pair[1]]


class Settings:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parsed: dict[Path, tuple[str, list[Entry]]] = {}

    def paths(self) -> list[Path]:
        return sorted(path for path in self._folder.rglob("*.md") if not path.name.startswith("."))

    def entries(self) -> list[Entry]:
        found: list[Entry] = []
        for path in self.paths():
            stamp = files.stamp(path)
            if path not in self._parsed or self._parsed[path][0] != stamp:
                sections = markdown.sections(files.read_text(path))
                self._parsed[path] = stamp, [Entry(path, head, body) for head, body in sections if body]
            found += self._parsed[path][1]
        return found

    def ladder(self) -> list[str]:
        """The ranks from lowest to highest, from a line such as `- 等级体系：炼气 → 筑基 → 金丹`."""
        for entry in self.entries():
            for label, value in entry.fields():
                ranks = re.split(
                    r"\s*(?:→|-+>|=>|[>＞<＜、,，-]|—+)\s*", re.sub(r"[（(].*?[）)]|。", "", value)
                )
                if _LADDER_LABEL.search(label) and len(ranks) > 2 and all(0 < len(r) <= 8 for r in ranks):
                    return ranks
        return []


def about(entries: Iterable[Entry], name: str) -> list[Entry]:
    """The entries that describe `name`: a file or section named for it, or a card that gives it as 姓名."""
    entries = [entry for entry in entries if name in entry.text or name in entry.heading + entry.path.stem]
    named = re.compile(rf"(?<![^\W\d]){re.escape(name)}(?![^\W\d])")
    found = [entry for entry in entries if named.search(entry.heading) or named.search(entry.path.stem)]
    return found or [
        entry
        for entry in entries
        if any(label in ("姓名", "名字", "名称", "主角") and named.match(v) for label, v in entry.fields())
    ]
