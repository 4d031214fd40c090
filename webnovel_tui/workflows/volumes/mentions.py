"""Where the text of 总纲 and of a volume's files gives a volume's number, title or range."""

import re
from collections.abc import Callable, Iterator

from webnovel_tui.book import master_volumes
from webnovel_tui.book.master_volumes import RANGE, RANGE_LABEL, TITLE_LABEL
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.workflows.revise.numbering import in_style_of

# The new number of a volume, from its old one.
Follow = Callable[[int], int]
_IN_DIGITS = r"第\s*([0-9０-９]{1,9})\s*卷"
# Inside a sentence, 第二卷 may be part of a scripture in the story.
_LEADING = rf"(?:^|[|｜])[-#>*【 \t\u3000]*(?:第\s*({NUMBER})\s*卷|卷\s*({NUMBER})(?!\w))"
_REFERENCE = re.compile(f"{_LEADING}|{_IN_DIGITS}", re.M)
# 第 1 卷 时间线 names the kind of file, and not the volume.
_TITLED_HEADING = re.compile(
    rf"#+\s*第\s*(?:{NUMBER})\s*卷(?:$|[:： \u3000](?!.*(?:[大细章]纲|时间线|节拍表)))"
)
_DIGIT_REFERENCE = re.compile(_IN_DIGITS)


def _followed(found: re.Match[str], follow: Follow) -> str:
    group = found.lastindex or 0
    if not (number := parse_number(found[group])):
        return found[0]
    before, after = (
        found.string[found.start() : found.start(group)],
        found.string[found.end(group) : found.end()],
    )
    return before + in_style_of(found[group], follow(number)) + after


def renumber_in_settings(text: str, follow: Follow) -> str:
    return _DIGIT_REFERENCE.sub(lambda found: _followed(found, follow), text)


def renumber(text: str, follow: Follow) -> str:
    """In an outline, or in the name of a file."""
    lines = _REFERENCE.sub(lambda found: _followed(found, follow), text).split("\n")
    for row, names, cells in _table_rows(lines):
        for column, (name, cell) in enumerate(zip(names, cells, strict=False)):
            if name in ("卷", "卷号", "卷次", "卷序") and (number := cell and parse_number(cell)):
                lines[row] = markdown.with_cell(lines[row], column, in_style_of(cell, follow(number)))
    return "\n".join(lines)


def _table_rows(lines: list[str]) -> Iterator[tuple[int, list[str], list[str]]]:
    """Each row's place, its table's header, and its cells."""
    names: list[str] = []
    for row, line in enumerate(lines):
        if not markdown.in_table(line):
            names = []
        elif not names:
            names = markdown.cells(line)
        else:
            yield row, names, markdown.cells(line)


def _volume_rows(lines: list[str], volume: int) -> Iterator[tuple[int, list[str]]]:
    """The volume's rows in tables of volumes, with their headers."""
    for row, names, cells in _table_rows(lines):
        column = next((place for place, name in enumerate(names) if "卷" in name), len(cells))
        is_about_volumes = column == 0 or "卷号" in names
        cell = cells[column] if is_about_volumes and column < len(cells) else ""
        if cell and (master_volumes.named(cell)[0] or parse_number(cell)) == volume:
            yield row, names


def _with_range(words: str, span: range) -> str:
    if not (found := RANGE.search(words)):
        return words
    first, last = in_style_of(found[1], span[0]), in_style_of(found[2], span[-1])
    return (
        f"{words[: found.start(1)]}{first}{words[found.end(1) : found.start(2)]}{last}{words[found.end(2) :]}"
    )


def _with_title(words: str, title: str) -> str:
    """`words` name a volume, as 第二卷：北归（第51-110章） does."""
    old = master_volumes.named(markdown.unbullet(words.lstrip("# ")))[1]
    number = re.search(rf"第\s*(?:{NUMBER})\s*[卷部]|卷\s*(?:{NUMBER})", words)
    if not number:
        return words
    start, rest = words[: number.end()], words[number.end() :]
    if old:
        return start + rest.replace(old, title, 1)
    return f"{start}：{title}{rest.lstrip('：:')}" if title else words


def restate_in_master(text: str, volume: int, title: str | None = None, span: range | None = None) -> str:
    """`span` has the numbers that readers see. What is None stays as it is."""
    lines = text.split("\n")
    for row, names in list(_volume_rows(lines, volume)):
        has_title_column = any(map(TITLE_LABEL.search, names[1:]))
        for column, (name, cell) in enumerate(zip(names, markdown.cells(lines[row]), strict=False)):
            if span and RANGE_LABEL.search(name):
                cell = _with_range(cell, span)
            elif span and re.search("(?:起始?|开始)章", name):
                cell = str(span[0])
            elif span and re.search("(?:结束|终止?|截止)章", name):
                cell = str(span[-1])
            elif title is not None and column and TITLE_LABEL.search(name):
                cell = title
            elif title is not None and not column and not has_title_column:
                cell = _with_title(cell, title)
            lines[row] = markdown.with_cell(lines[row], column, cell)
    inside = False
    for row, line in enumerate(lines):
        is_heading = line.lstrip().startswith("#")
        number = master_volumes.named(markdown.unbullet(line.lstrip("# ")))[0]
        label = (markdown.labelled(line) or ("",))[0]
        # A list of milestones names volumes too, but gives them no range.
        if number == volume and (is_heading or RANGE.search(line)):
            lines[row] = line if title is None else _with_title(line, title)
            if span and (found := RANGE.search(line)) and found[3]:
                lines[row] = _with_range(lines[row], span)
                break
            inside = True
        elif number or is_heading:
            inside = False
        elif inside and span and RANGE_LABEL.search(label):
            lines[row] = _with_range(line, span)
            break
    return "\n".join(lines)


def restate_in_page(text: str, title: str | None = None, span: range | None = None) -> str:
    """In the first heading of one of a volume's files, and the labelled lines under it."""
    lines = text.split("\n")
    for row, line in enumerate(lines):
        label, value = markdown.labelled(line) or ("", "")
        if line.startswith("#"):
            if row and line.startswith("##"):
                break
            if title is not None and _TITLED_HEADING.match(line):
                lines[row] = _with_title(line, title)
            if span and (found := RANGE.search(line)) and found[3]:
                lines[row] = _with_range(lines[row], span)
        elif label == "卷名" and title is not None:
            lines[row] = f"{line.rstrip().removesuffix(value).rstrip()} {title}"
        elif label == "章节范围" and span:
            lines[row] = _with_range(line, span)
    return "\n".join(lines)


def add_row(text: str, volume: int) -> str:
    """A row for a new volume under that of the one before it, to be filled by `restate_in_master`."""
    lines = text.split("\n")
    if any(_volume_rows(lines, volume)):
        return text
    for row, names in reversed(list(_volume_rows(lines, volume - 1))):
        new = renumber(lines[row], lambda _: volume)
        for column, (name, cell) in enumerate(zip(names, markdown.cells(new), strict=False)):
            if column == next(place for place, one in enumerate(names) if "卷" in one):
                cell = in_style_of(cell, volume) if parse_number(cell) else cell
            elif not (RANGE_LABEL.search(name) and RANGE.search(cell)):
                cell = ""
            new = markdown.with_cell(new, column, cell)
        lines.insert(row + 1, new)
    return "\n".join(lines)


def join_rows(text: str, volume: int, absorbed: int) -> str:
    """The absorbed volume's row goes, and what its cells said is added to the other's."""
    lines = text.split("\n")
    pairs = zip(_volume_rows(lines, volume), _volume_rows(lines, absorbed), strict=False)
    for (row, names), (other, other_names) in reversed(list(pairs)):
        if names != other_names:
            continue
        cells = zip(names, markdown.cells(lines[row]), markdown.cells(lines[other]), strict=False)
        number_column = next(place for place, name in enumerate(names) if "卷" in name)
        for column, (name, ours, theirs) in enumerate(cells):
            if column != number_column and not (RANGE_LABEL.search(name) or TITLE_LABEL.search(name)):
                joined = "；".join(dict.fromkeys(filter(None, (ours, theirs))))
                lines[row] = markdown.with_cell(lines[row], column, joined)
        del lines[other]
    return "\n".join(lines)
