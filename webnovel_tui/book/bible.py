"""The story bible (`设定集/`): the author's free-form notes, and the ladders of ranks found in them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from webnovel_tui.storage import files, links
from webnovel_tui.text import markdown

_LADDER_LABEL = re.compile(
    "等级|境界|阶位|品阶|修为|段位|位阶|位分|位份|军衔|级别|(?:修炼|力量)体系|[Rr]ank|[Rr]ealm"
)
_MINOR_LADDER = re.compile("小境界|小层|子境界|丹药|法宝|武器|装备|功法|货币")
_DESCENDING = re.compile("[从由自]高[到至]低|[从由自]强[到至]弱")
_ORDERED = re.compile("[从由自][低高弱强][到至][低高弱强]")
_BRACKETS_AND_BOLD = re.compile(r"[（(][^（()）\n]*[）)]|\*\*")
_NUMBERED = re.compile(r"\d{1,2}[.、．)）]")
_ARROW = re.compile(r"→|⇒|➡|-+>|=>|[>＞<＜]")
_COMMA = re.compile(r"[、,，/-]|—+")


@dataclass(frozen=True)
class BibleSection:
    """One section of a story bible file."""

    path: Path
    heading: str
    text: str

    def fields(self) -> list[tuple[str, str]]:
        return [pair for line in self.text.splitlines() if (pair := markdown.labelled(line)) and pair[1]]

    @cached_property
    def ladders(self) -> list[tuple[str, list[str]]]:
        """As `- 等级体系：炼气 → 筑基 → 金丹`, a numbered list or a table's column, each with its label."""
        found = []
        for label, parts in _candidate_ladders(self):
            ranks = [part.strip().rstrip("。；") for part in parts]
            if _LADDER_LABEL.search(label) and len(ranks) > 1 and all(0 < len(r) <= 8 for r in ranks):
                found.append((label, ranks[::-1] if _DESCENDING.search(self.heading + self.text) else ranks))
        return found


class Bible:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parsed: dict[Path, tuple[str, list[BibleSection]]] = {}

    def paths(self) -> list[Path]:
        return links.texts_in(self._folder)

    def entries(self) -> list[BibleSection]:
        found: list[BibleSection] = []
        for path in self.paths():
            stamp = files.stamp(path)
            if path not in self._parsed or self._parsed[path][0] != stamp:
                sections = markdown.sections(files.read_text(path))
                self._parsed[path] = (
                    stamp,
                    [BibleSection(path, head, body) for head, body in sections if body],
                )
            found += self._parsed[path][1]
        return found

    def ladders(self) -> list[list[str]]:
        """Every series of ranks, each from lowest to highest: people's first, then those of things."""
        found = [each for entry in self.entries() for each in entry.ladders]
        return [ranks for _, ranks in sorted(found, key=lambda each: bool(_MINOR_LADDER.search(each[0])))]

    def ladder(self) -> list[str]:
        return next(iter(self.ladders()), [])


def _candidate_ladders(entry: BibleSection) -> Iterator[tuple[str, list[str]]]:
    """Whatever might be a ladder, with the words that introduce it."""
    numbered = []
    for line in _BRACKETS_AND_BOLD.sub("", entry.text).splitlines():
        label, _, value = markdown.unbullet(line).replace(":", "：").rpartition("：")
        # Under a heading that promises an order, bullets are as good as numbers.
        if _NUMBERED.match(line) or (line[:2] in ("- ", "* ") and label and _ORDERED.search(entry.heading)):
            numbered.append(re.split(r"[:：\s—，]", markdown.unbullet(line))[0])
        if _ARROW.search(value):
            yield f"{entry.path.stem} {entry.heading} {label}", _ARROW.split(value)
        elif not line.lstrip().startswith("|"):
            before, *after = re.split("依次[为是]|分为", value, maxsplit=1)
            series = (after[0] if after else value).partition("。")[0]
            # Any sentence has a comma, so two parts prove nothing.
            if len(parts := _COMMA.split(series)) > 2:
                if after:
                    label += before
                # A label such as 从低到高 does not say what is ranked, so the heading is added.
                if not label or _ORDERED.search(label):
                    label = entry.heading + label
                yield label, parts
    yield entry.heading, numbered
    rows = list(markdown.tables(entry.text))
    for column in rows[0] if rows else ():
        if _LADDER_LABEL.match(column):
            yield column, [row[column] for row in rows if column in row]


def about(entries: Iterable[BibleSection], name: str) -> list[BibleSection]:
    """The entries that describe `name`: a file or section named for it, or a card that gives it as 姓名."""
    entries = [entry for entry in entries if name in entry.text or name in entry.heading + entry.path.stem]
    named = re.compile(rf"(?<![^\W\d]){re.escape(name)}(?![^\W\d])")
    found = [entry for entry in entries if named.search(entry.heading) or named.search(entry.path.stem)]
    return found or [
        entry
        for entry in entries
        if any(label in ("姓名", "名字", "名称", "主角") and named.match(v) for label, v in entry.fields())
    ]
