"""The structure of one page: sections within sections, and the fields of each line, with their offsets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from webnovel_tui.interchange.bible import words

_HEADINGS = (
    re.compile(r"(?P<marks>#{1,6})[ \t\u3000]*(?P<title>\S.*)"),
    re.compile(r"(?P<marks>)[一二三四五六七八九十]{1,3}、\s*(?P<title>[^，。：:]{1,16})"),
    re.compile(
        r"(?P<marks>)(?:【|\*\*|={2,}\s*)(?P<title>[^【】*=，。]{1,20}?)[:：]?(?:】|\*\*|\s*={2,})"
        r"(?P<aside>[（(][^）)]*[）)])?[:：]?"
    ),
)
# Below any number of #.
_PLAIN_LEVEL = 7
_NOTE = re.compile("%%.*?%%|<!--.*?-->", re.DOTALL)
_RULE = re.compile(r"[-=*_—~\s]{3,}")
_BULLET = re.compile(
    r"\s*(?:[-•·+●○◆■▪]\s*|\*(?!\*)\s*|>\s*|[（(]?\d{1,3}(?:[、．)）]|\.(?!\d))\s*|[①-⑳]\s*)*"
)
_WORD = r"[^\s:：*_【】|｜，。；,;]"
# With one space at most, as in 宗主 孟怀素.
_WORDS = rf"{_WORD}{{1,20}}(?: {_WORD}{{1,12}})?"
_LABEL = re.compile(
    rf"(?:\*\*|__)?(?:【(?P<boxed>{_WORDS})】(?:\*\*)?[:：]?"
    rf"|(?P<plain>{_WORDS})(?:\*\*|__)?[ \t]*[:：](?:\*\*|__)?)[ \t\u3000]*"
)
_SPACED_LABEL = re.compile(r"(\w{2,4})[ \t\u3000]+(?=\S)")
_BETWEEN_FIELDS = re.compile(r"[\s|｜；;，,。/]+|(?=【)")
# A table with one of these over its first of two columns is a list of labels and values.
_LABEL_COLUMNS = ("项目", "属性", "字段", "条目", "项", "")
_CELL = re.compile(r"(?<=[|｜])[^|｜]*(?=[|｜])")


class Field(NamedTuple):
    """`label` is empty for plain prose. `value` is the page's text from `start`."""

    label: str
    value: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.value)


@dataclass
class Row:
    """One line, or one row of a table with its header's labels."""

    fields: list[Field]
    text: str
    end: int
    indent: int = 0
    listed: bool = False
    bold: bool = False
    in_table: bool = False


@dataclass
class Section:
    title: str
    level: int
    # Where its heading ends.
    start: int = 0
    rows: list[Row] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    def walk(self) -> Iterator["Section"]:
        yield self
        for child in self.children:
            yield from child.walk()


def parse(text: str, title: str) -> Section:
    """The page as one section, under the `title` of its file."""
    # Spaces take the place of the author's notes, so that the offsets hold.
    text = _NOTE.sub(lambda note: re.sub(".", " ", note[0]), text)
    open_sections = [Section(title, 0)]
    header: list[str] = []
    for line in re.finditer(r"[^\n]+", text):
        content = line[0].strip()
        if content.startswith(("|", "｜")):
            cells = [_trimmed("", cell[0], line.start() + cell.start()) for cell in _CELL.finditer(line[0])]
            if not header:
                header = [cell.value for cell in cells]
            elif any(cell.value.strip(":- ") for cell in cells):
                if len(cells) == 2 and header[0] in _LABEL_COLUMNS:
                    only = cells[1]._replace(label=cells[0].value)
                    open_sections[-1].rows.append(Row([only], f"{only.label}：{only.value}", line.end()))
                    continue
                fields = [cell._replace(label=label) for label, cell in zip(header, cells, strict=False)]
                said = "；".join(f"{one.label}：{one.value}" for one in fields if one.value)
                open_sections[-1].rows.append(Row(fields, said, line.end(), in_table=True))
            continue
        header = []
        if not content or _RULE.fullmatch(content):
            continue
        if section := _heading(content, line.end()):
            while open_sections[-1].level >= section.level:
                open_sections.pop()
            open_sections[-1].children.append(section)
            open_sections.append(section)
        else:
            open_sections[-1].rows.append(_row(line[0], line.start()))
    return open_sections[0]


def _heading(content: str, end: int) -> Section | None:
    for place, pattern in enumerate(_HEADINGS):
        if found := pattern.fullmatch(content):
            level = len(found["marks"]) or _PLAIN_LEVEL + place
            title = found["title"].strip("*# \u3000") + (found.groupdict().get("aside") or "")
            # 【外貌】 on a line of its own belongs to the 【name】 above it.
            return Section(title, level + 1 if place and words.is_label(title) else level, end)
    return None


def _row(line: str, offset: int) -> Row:
    bullet = _BULLET.match(line)
    start = bullet.end() if bullet else 0
    indent = len(line) - len(line.lstrip(" \t"))
    fields = list(_fields(line, start, offset))
    text = line[start:].replace("**", "").strip()
    return Row(fields, text, offset + len(line), indent, listed=bool(line[:start].strip()), bold="**" in line)


def _fields(line: str, start: int, offset: int) -> Iterator[Field]:
    """After the first label, only a well-known one starts another field, since values have colons too."""
    first = _LABEL.match(line, start)
    spaced = _SPACED_LABEL.match(line, start)
    if not first and spaced and words.is_label(spaced[1]):
        yield _trimmed(spaced[1], line[spaced.end() :], offset + spaced.end())
        return
    if not first:
        yield _trimmed("", line[start:], offset + start)
        return
    label, start = first["boxed"] or first["plain"], first.end()
    if words.is_label(label):
        for gap in _BETWEEN_FIELDS.finditer(line, start):
            following = _LABEL.match(line, gap.end()) if gap.start() >= start else None
            if following and (following["boxed"] or words.is_label(following["plain"])):
                yield _trimmed(label, line[start : gap.start()], offset + start)
                label, start = following["boxed"] or following["plain"], following.end()
    yield _trimmed(label, line[start:], offset + start)


def _trimmed(label: str, value: str, start: int) -> Field:
    edge = " \t\u3000\r"
    if value.strip(edge).count("**") == 2 and value.strip(edge)[:2] == value.strip(edge)[-2:] == "**":
        edge += "*"
    return Field(label, value.strip(edge), start + len(value) - len(value.lstrip(edge)))
