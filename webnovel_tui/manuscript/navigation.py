"""What the entries of an EPUB's table of contents are: chapters, volumes or neither."""

import re
from dataclasses import replace

from webnovel_tui.manuscript import headings
from webnovel_tui.manuscript.headings import DOUBTFUL, Cuts, Heading
from webnovel_tui.manuscript.html_text import Entry

_NOT_STORY = re.compile(
    "封面|封底|扉页|扉頁|书名页|版[权權](?:信息|页|頁|声明|資訊)?|(?:内容|內容|作品|作者|书籍)?(?:[简簡]介|提要)"
    "|制作(?:说明|信息)|(?:书籍|图书)信息|正文|cover|titlepage|copyright|start",
    re.IGNORECASE,
)


def classified(entries: list[Entry], book_title: str) -> list[Heading | None]:
    """A heading for each entry, or None for a section inside a chapter."""
    found: list[Heading | None] = []
    chapter_depth, started = None, False
    for entry, following in zip(entries, [*entries[1:], Entry(0)], strict=False):
        heading = headings.named(entry.title)
        if chapter_depth is not None and entry.depth > chapter_depth and heading.family != "章":
            found.append(None)
            continue
        parsed, has_children = headings.parse(entry.title), following.depth > entry.depth
        child = headings.named(following.title)
        holds_chapters = has_children and (
            not heading.label or (heading.family != "章" and child.family in ("章", "special"))
        )
        if headings.is_contents_title(entry.title):
            heading = Heading("contents")
        elif _NOT_STORY.fullmatch("".join(entry.title.split())) or (
            entry.title == book_title and not started
        ):
            aside = replace(headings.unnumbered(entry.title, "aside"), weight=DOUBTFUL)
            heading = aside if started else Heading("front")
        elif holds_chapters or (parsed and parsed.family == "卷" and parsed.weight >= DOUBTFUL):
            heading = headings.named(entry.title, "volume")
        chapter_depth = entry.depth if heading.kind == "chapter" else None
        started = started or heading.kind in ("chapter", "volume")
        found.append(heading)
    return found


def completed(listed: Cuts, detected: Cuts) -> Cuts:
    """The table of contents decides. The text adds the chapters that it omits: some list only volumes."""
    numbered = [h for h in listed.values() if h.kind == "chapter" and h.number]
    numbers = {heading.number for heading in numbered}
    cuts, current, previous = dict(listed), Heading("front"), 0
    for line in sorted(listed.keys() | detected.keys()):
        if line in listed:
            current = listed[line]
        elif current.kind != "contents":
            heading = detected[line]
            is_due = heading.number == previous + 1 or current.kind != "chapter" or not current.number
            is_chapter = heading.family == "章" and heading.number not in numbers and is_due
            is_volume = heading.kind == "volume" and current.kind != "volume"
            if is_chapter or (not numbered and (is_volume or heading.family == "special")):
                cuts[line] = current = heading
        if current.kind == "chapter" and current.number:
            previous = current.number
    return cuts
