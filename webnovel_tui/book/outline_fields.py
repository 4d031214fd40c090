"""Changing single fields of an outline's text. Every other line stays as the author wrote it."""

import re

from webnovel_tui.book import outline_ranges, outlines
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import NUMBER

# The fields that can be set, with the label of a new line.
LABELS = {
    "goal": "目标",
    "hook": "钩子",
    "strand": "Strand",
    "payoff": "爽点",
    "must_cover_nodes": "必须覆盖节点",
    "forbidden_zones": "本章禁区",
}
_LISTS = ("must_cover_nodes", "forbidden_zones")


def _replace_value(line: str, old: str, new: str) -> str:
    if old:
        start, _, end = line.rpartition(old)
        return f"{start}{new}{end}"
    line = line.rstrip()
    return f"{line}{new}" if line.endswith("：") else f"{line} {new}".rstrip()


def with_field(text: str, key: str, value: str, *, headed_by_title: bool = True) -> str:
    """An empty `value` clears the field. Unless `headed_by_title`, the first line may hold the goal."""
    lines = text.split("\n")
    own = [found for found in outlines.field_lines(text) if found.key == key]
    filled = [found for found in own if found.value]
    sentence = outlines.sentence_in(text)
    if sentence and sentence[0] == 0 and headed_by_title:
        sentence = None
    if key == "goal" and not filled and sentence:
        row, old = sentence
        is_whole_line = markdown.unbullet(lines[row]) == old
        if is_whole_line and _reads_as_structure(value):
            value = f"{LABELS[key]}：{value}"
        lines[row] = _replace_value(lines[row], old, value)
        if is_whole_line and not value:
            del lines[row]
    elif own and key in _LISTS:
        lines[own[0].row] = _replace_value(lines[own[0].row], own[0].value, value)
        for item in reversed(own[1:]):
            del lines[item.row]
    elif own:
        found = (filled or own)[0]
        lines[found.row] = _replace_value(lines[found.row], found.value, value)
    elif value:
        # An outline that is itself a bullet ends at the next line that is not indented further.
        is_bullet = outlines.has_heading(text) and markdown.unbullet(lines[0]) != lines[0].strip()
        indent = " " * (len(lines[0]) - len(lines[0].lstrip()) + 2) if is_bullet else ""
        if len(lines) == 1 and text.startswith("#"):
            lines.append("")
        lines.append(f"{indent}- {LABELS[key]}: {value}")
    return "\n".join(lines)


def _reads_as_structure(words: str) -> bool:
    """Whether these words, alone on a line, would be taken for a heading, a table or another field."""
    starts_with_mark = words.startswith(("#", "|", "｜", "*", "-", ">"))
    return starts_with_mark or bool(markdown.labelled(words) or outline_ranges.leading_chapters(words))


def with_title(text: str, old: str, new: str) -> str:
    """`text` starts with its heading, and `old` is the title in that."""
    head, newline, rest = text.partition("\n")
    if old and old in head:
        head = _replace_value(head, old, new)
    else:
        bare = head.rstrip("*:： \u3000")
        head = f"{bare}：{new}{'**' if head.rstrip().endswith('**') else ''}"
    return f"{head}{newline}{rest}"


def with_cell(header: str, row: str, key: str, value: str) -> str | None:
    """For an outline that is a row of a table. None if the table has no column for the field."""
    for column, name in enumerate(markdown.cells(header)):
        if outlines.field_key(name) == key or (key == "goal" and name in outlines.SUMMARY_LABELS):
            return markdown.with_cell(row, column, value)
    return None


def heading_like(sample: str, label: str, title: str) -> str:
    """A heading with the marks of `sample`, since a file's sections are read in only one style."""
    marks = re.match(r"[#* \t\u3000]*", sample)
    start = marks[0] if marks else ""
    if not start and not re.fullmatch(f"第(?:{NUMBER})章", label):
        start = "### "  # A label such as 楔子 is read only under a mark.
    words = f"{label}：{title}" if title else label
    return f"{start}{words}{'**' if '**' in start else ''}"
