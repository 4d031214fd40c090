"""Chapter outlines, in a volume's file or in a file of their own."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book import outline_names, outline_ranges
from webnovel_tui.book.chapters import parse_name, safe_stem, title_in_name
from webnovel_tui.book.label_numbers import AS_WRITTEN, ReaderNumbers
from webnovel_tui.errors import UserError
from webnovel_tui.storage import fence, files
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import NUMBER, RANGE_MARK, parse_number

_LABELS = {
    "goal": "目标 本章目标 章目标",
    "obstacles": "阻力 障碍",
    "cost": "代价",
    "time_anchor": "时间锚点 时间",
    "chapter_span": "章内跨度 章节跨度 章内时间跨度",
    "time_gap": "与上章时间差 与上章间隔",
    "countdown": "倒计时状态 倒计时",
    "chapter_end_open_question": "章末未闭合问题 章末问题",
    "hook": "钩子",
    "hook_type": "钩子类型",
    "hook_strength": "钩子强度",
    "payoff": "爽点",
    "viewpoint": "视角/主角 视角",
    "change": "本章变化",
    "cbn": "cbn",
    "cpns": "cpns cpn",
    "cen": "cen",
    "must_cover_nodes": "必须覆盖节点",
    "forbidden_zones": "本章禁区 禁区",
    "key_entities": "关键实体 涉及实体",
    "strand": "strand",
    "antagonist_tier": "反派层级",
}
_KEYS = {label: key for key, labels in _LABELS.items() for label in labels.split()}
# A node is `who | action | object`, so the bar separates only names.
_SEPARATORS = {
    "cpns": "[；;]",
    "must_cover_nodes": "[、,，；;]",
    "forbidden_zones": "[、,，；;]",
    "key_entities": "[、,，；;|]",
}
_EMPTY_VALUES = {"", "无", "暂无", "-", "—"}
_NOT_A_RANGE = rf"(?![ \u3000]*(?:{RANGE_MARK})[ \u3000]*第?[ \u3000]*(?:{NUMBER})[ \u3000]*[章回])"
_CHAPTER = rf"第[ \u3000]*(?P<number>{NUMBER})[ \u3000]*[章回]{_NOT_A_RANGE}"
_MARK = r"^[ \t\u3000]*(?:(?P<level>#{1,6})[ \t\u3000]*\**|\*\*)"
_MARKED = re.compile(rf"{_MARK}{_CHAPTER}(?P<title>.*)$", re.M)
_PLAIN = re.compile(rf"^[ \t\u3000]*(?P<level>){_CHAPTER}(?P<title>(?:[:： \u3000].{{0,40}})?)$", re.M)
_VOLUME_FILE = re.compile(rf"第\s*({NUMBER})\s*卷[-_\s—－]*(\S+?)\s*\.md", re.IGNORECASE)
_MASTER = "总纲.md"
# The other fields, such as nodes and the hook, cannot be asked of every chapter of a range.
SHARED_FIELDS = ("goal", "obstacles", "key_entities", "forbidden_zones", "strand", "viewpoint")
# Other labels under which an outline tells in a sentence what happens.
SUMMARY_LABELS = ("概要", "梗概", "内容", "剧情", "情节", "简介", "主要内容", "核心事件", "主要事件")


@dataclass(frozen=True)
class Outline:
    number: int
    title: str
    text: str
    path: Path
    line: int = 1
    volume: int = 0
    # The chapters that it is for, if it is no section or file of the chapter's own.
    span: range | None = None

    @property
    def shared(self) -> bool:
        return self.span is not None and len(self.span) > 1

    @cached_property
    def directive(self) -> dict[str, str | list[str]]:
        fields = parse_fields(self.text)
        return {key: value for key, value in fields.items() if key in SHARED_FIELDS or not self.shared}

    def filled_lines(self) -> list[str]:
        """The lines, without template fields that the author left empty."""
        lines = self.text.splitlines()
        depths = [len(line) - len(line.lstrip()) if markdown.unbullet(line) else -1 for line in lines] + [-1]
        kept = []
        for place, line in enumerate(lines):
            label, value = markdown.labelled(line) or ("", markdown.unbullet(line))
            heads_a_list = label and (
                self.directive.get(field_key(label)) or depths[place + 1] > depths[place]
            )
            if value or heads_a_list or not line.strip():
                kept.append(line)
        return kept

    @property
    def blank(self) -> bool:
        return (
            not (self.title or self.span)
            and not any(line.strip() for line in self.filled_lines()[1:])
            and "章" in self.text[:20]
            and not self.goal
        )

    @cached_property
    def goal(self) -> str:
        """What is to happen: the field 目标, or else the outline's first plain sentence."""
        if goal := self.value("goal"):
            return goal
        sentence = sentence_in(self.text)
        is_title = sentence and sentence[0] == 0 and sentence[1] == self.title
        return sentence[1] if sentence and not is_title else ""

    def value(self, key: str) -> str:
        found = self.directive.get(key, "")
        return found if isinstance(found, str) else "、".join(found)

    def items(self, key: str) -> list[str]:
        found = self.directive.get(key, [])
        return [found] if isinstance(found, str) else list(found)


def field_key(label: str) -> str:
    return _KEYS.get(re.sub(r"\s|[（(].*", "", label).lower(), "")


def unlabelled(line: str) -> str:
    pair = markdown.labelled(line)
    return pair[1] if pair and field_key(pair[0]) else line


class FieldLine(NamedTuple):
    """`key` is the field that the line starts or continues, or empty."""

    row: int
    key: str
    value: str


def field_lines(text: str) -> Iterator[FieldLine]:
    current, depth = "", 0
    for row, line in enumerate(text.split("\n")):
        indent = len(line) - len(line.lstrip())
        label, value = markdown.labelled(line) or ("", markdown.unbullet(line))
        if key := field_key(label):
            current, depth = key, indent
        elif label and indent > depth:
            value = markdown.unbullet(line)
        elif label or not line.strip() or line.lstrip().startswith("#"):
            current = ""
        yield FieldLine(row, current, value)


def has_heading(text: str) -> bool:
    """Whether the first line names the chapter. A chapter's own file may start with a sentence."""
    first = text.partition("\n")[0].strip()
    return first.startswith(("#", "**")) or outline_ranges.starts_outline(first)


def sentence_in(text: str) -> tuple[int, str] | None:
    """The row and words of the first line that belongs to no field, or else of those after 第3-5章：."""
    lines, headed = text.split("\n"), has_heading(text)
    for row, key, value in field_lines(text):
        line = lines[row].strip()
        if key or not value or (headed and row == 0) or line.startswith(("#", "|", "｜", "---", "<!--")):
            continue
        label = (markdown.labelled(line) or ("",))[0]
        if not label or label in SUMMARY_LABELS:
            return row, value
        if markdown.unbullet(line) == line and line.endswith(("。", "！", "？", "”")):
            return row, line  # A sentence with a colon in it.
    head = outline_ranges.leading_chapters(markdown.unbullet(lines[0].lstrip("# "))) if headed else None
    words = head[1].strip("*:：-—#、】] \t\u3000") if head else ""
    is_section = lines[0].lstrip().startswith(("#", "**")) and head and len(head[0]) == 1
    return (0, words) if words and not is_section else None


def parse_fields(text: str) -> dict[str, str | list[str]]:
    values: dict[str, str] = {}
    lists: dict[str, list[str]] = {}
    for _, current, value in field_lines(text):
        if current in _SEPARATORS:
            pieces = (piece.strip() for piece in re.split(_SEPARATORS[current], value))
            lists.setdefault(current, []).extend(piece for piece in pieces if piece not in _EMPTY_VALUES)
        elif current and value:
            values.setdefault(current, value)
    return values | {key: items for key, items in lists.items() if items}


@lru_cache(maxsize=4)
def _extra_heading(labels: tuple[str, ...]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    return re.compile(rf"{_MARK}(?P<label>{names})(?P<title>(?:[:：* \u3000].*)?)$", re.M)


def split(text: str, path: Path, volume: int = 0, places: ReaderNumbers = AS_WRITTEN) -> dict[int, Outline]:
    """The chapter sections of a volume's outline, by place. Of two with one number, the first counts."""
    heads = list(_MARKED.finditer(text)) or list(_PLAIN.finditer(text))
    if extras := places.extras():
        heads = sorted([*heads, *_extra_heading(tuple(extras)).finditer(text)], key=lambda head: head.start())
    found: dict[int, Outline] = {}
    line, seen = 1, 0
    for head, following in zip(heads, [*heads[1:], None], strict=False):
        end = following.start() if following else len(text)
        level = len(head["level"] or "######")
        closing = re.compile(rf"^#{{1,{level}}}(?!#)", re.M).search(text, head.end(), end)
        line, seen = line + text.count("\n", seen, head.start()), head.start()
        lines = text[head.start() : closing.start() if closing else end].split("\n")
        if not head["level"]:  # No heading ends such a section, so an outline for a range must.
            lines[1:] = takewhile(lambda line: not outline_ranges.starts_several(line), lines[1:])
        section = "\n".join(lines).strip().removesuffix("---").strip()
        if label := head.groupdict().get("label"):
            number = next((place for place in places.of_label(label) if place not in found), 0)
        else:
            number = places.of_number(parse_number(head["number"]) or 0)
        if number:
            title = head["title"].strip("*:：-—#、 \t\u3000")
            found.setdefault(number, Outline(number, title, section, path, line, volume))
    return found


def _names(folder: Path) -> list[str]:
    """The file names in order. None, if the folder is a link that the author has not allowed."""
    return sorted(files.names_in(folder)) if fence.admits(folder) else []


def volume_in(path: Path) -> int:
    """The volume that a file is named for, or 0."""
    return (parse_number(found[1]) or 0) if (found := _VOLUME_FILE.fullmatch(path.name)) else 0


@lru_cache(maxsize=20_000)
def _range_in_name(name: str) -> range | None:
    """The chapters of a file such as 第3-5章-大纲.md."""
    found = outline_ranges.leading_chapters(name) if name.endswith((".md", ".txt")) else None
    return found[0] if found and len(found[0]) > 1 and not files.is_misnamed(name) else None


def own_files(folder: Path, places: ReaderNumbers) -> Iterator[tuple[int, Path]]:
    """The files that are named like a chapter, with its place."""
    extras = {safe_stem(label): label for label in places.extras()}
    for name in _names(folder):
        stem, _, suffix = name.rpartition(".")
        if _range_in_name(name):
            continue
        if parsed := None if files.is_misnamed(name) else parse_name(name):
            yield places.of_number(parsed[0]), folder / name
        elif stem in extras and suffix in ("md", "txt"):
            yield places.of_label(extras[stem])[0], folder / name


def volume_files(folder: Path, kind: str) -> dict[int, Path]:
    return dict(_volume_files(folder, kind, tuple(_names(folder))))


@lru_cache(maxsize=8)
def _volume_files(folder: Path, kind: str, names: tuple[str, ...]) -> dict[int, Path]:
    """Cached, since a timeline asks once for each volume."""
    found: dict[int, Path] = {}
    for name in names:
        match = _VOLUME_FILE.fullmatch(name)
        if match and match[2] == kind and (volume := parse_number(match[1])):
            found.setdefault(volume, folder / name)
    return found


class Outlines:
    """Reads each file again only when it has changed. `places` is asked with a volume, or 0 for none."""

    def __init__(self, folder: Path, places: Callable[[int], ReaderNumbers]) -> None:
        self._folder, self._places = folder, places
        self._parsed: dict[Path, tuple[object, dict[int, Outline]]] = {}
        self._stretches: dict[Path, tuple[object, list[Outline]]] = {}

    def get(self, number: int, volume: int) -> Outline | None:
        """The chapter's own outline or, if that is missing or blank, the narrowest one that covers it."""
        own = self._own(number, volume)
        if own and not own.blank:
            return own
        return next((one for one in self.covering(number) if one.path.name != _MASTER), own)

    def covering(self, number: int) -> list[Outline]:
        """The ranges, bullets and table rows that take in the chapter, narrowest first."""
        found = (one for one in self._all_stretches() if number in (one.span or ()))
        return [replace(one, number=number) for one in found]

    def shared(self) -> list[Outline]:
        return [one for one in self._all_stretches() if one.span and one.path.name != _MASTER]

    def _all_stretches(self) -> list[Outline]:
        found = []
        for path in self._files_with_stretches():
            found += self._read_stretches(path)
        return sorted(found, key=lambda one: len(one.span or ()))

    def _files_with_stretches(self) -> Iterator[Path]:
        """Those in 大纲 itself, and in its folders that are named for a volume."""
        volumes = (self._folder / name for name in _names(self._folder) if outline_names.volume_named(name))
        for folder in (self._folder, *filter(Path.is_dir, volumes)):
            for name in _names(folder):
                is_outline = name == _MASTER or outline_names.holds_outlines(name) or _range_in_name(name)
                if is_outline and not files.is_misnamed(name):
                    yield folder / name

    def _read_stretches(self, path: Path) -> list[Outline]:
        volume = volume_in(path)
        places = self._places(volume)
        stamp = files.stamp(path), places, places.identities and places.identities.stamp
        if path not in self._stretches or self._stretches[path][0] != stamp:
            text = ""
            with suppress(UserError):  # Doctor names it. It must not hide the other files' outlines.
                text = files.read_text(path)
            stretches = list(outline_ranges.stretches(text))
            if (whole := _range_in_name(path.name)) and text.strip():
                if all(one.chapters == whole for one in stretches):
                    stretches = [outline_ranges.Stretch(whole, "", text.strip(), 1)]
            elif path.name == _MASTER:
                stretches = [one for one in stretches if len(one.chapters) > 1]
            elif path in volume_files(self._folder, "详细大纲").values():
                # What a chapter's own section says of other chapters is not their outline.
                sections = split(text, path, volume, places).values()
                taken = {one.line + row for one in sections for row in range(one.text.count("\n") + 1)}
                stretches = [one for one in stretches if one.line not in taken]
            found = []
            for chapters, title, words, line in stretches:
                span = range(places.of_number(chapters[0]), places.of_number(chapters[-1]) + 1)
                found.append(Outline(span.start, title, words, path, line, volume, span))
            names = path.relative_to(self._folder).parts
            if found and found[0].number == 1 and max(map(outline_names.volume_named, names)) > 1:
                found = []  # A later volume that counts from 1 again would give its plot to the first.
            self._stretches[path] = stamp, found
        return self._stretches[path][1]

    def _own(self, number: int, volume: int) -> Outline | None:
        """The chapter's own file, else its section in `volume`, else in whichever volume has it."""
        if (own := self._own_files().get(number)) and (found := self._read(own, 0, number).get(number)):
            return found
        volumes = volume_files(self._folder, "详细大纲")
        for candidate in sorted(volumes, key=lambda other: abs(other - volume)):
            if found := self._read(volumes[candidate], candidate).get(number):
                return found
        return None

    def all(self) -> dict[int, Outline]:
        """Only chapters' own sections and files. One that a range covers can still be planned in detail."""
        found: dict[int, Outline] = {}
        for volume, path in sorted(volume_files(self._folder, "详细大纲").items()):
            found.update(self._read(path, volume))
        for number, path in self._own_files().items():
            found.update(self._read(path, 0, number))
        return dict(sorted(found.items()))

    def _own_files(self) -> dict[int, Path]:
        return dict(reversed(list(own_files(self._folder, self._places(0)))))

    def _read(self, path: Path, volume: int, own: int = 0) -> dict[int, Outline]:
        """`own` is the chapter that has the whole file to itself."""
        places = self._places(volume)
        stamp = files.stamp(path), places, places.identities and places.identities.stamp
        if path not in self._parsed or self._parsed[path][0] != stamp:
            if not fence.admits(path):
                return {}
            text = files.read_text(path)
            outlines = split(text, path, volume, places)
            if own:
                title = (outlines[own].title if own in outlines else "") or title_in_name(path.name)
                outlines = {own: Outline(own, title, text.strip(), path)}
            self._parsed[path] = stamp, outlines
        return self._parsed[path][1]
