"""What the names of a folder's files and subfolders say about its chapters."""

import re
from collections.abc import Iterator
from dataclasses import replace

from webnovel_tui.manuscript import headings
from webnovel_tui.manuscript.headings import CERTAIN, DOUBTFUL, GLUED, Cuts, Heading
from webnovel_tui.manuscript.source import Source

_NOTE_WORDS = "设定|[大总细章]纲|人物|人设|角色|世界观|简介|资料|灵感|地图|时间线"
_NOTES = re.compile(_NOTE_WORDS)
# A name that says nothing else. 小人物 may well be a chapter.
_ONLY_NOTES = re.compile(rf"(?:主要|全书|故事)?(?:(?:{_NOTE_WORDS})(?:小传|介绍|关系|[表卡集图])?[\W\d_]*)+")
# A part of a chapter (15A, 15-2, 15上), or a number with no space before its title.
_LOOSE_NUMBER = re.compile(
    r"(?P<label>(?:chapter|chap|ch)?[\s_]*(?P<n>\d{1,5})(?:[-_.]\d{1,3}|[a-z](?![a-z])|[上中下]\b)?)"
    r"[\s_.、-]*(?P<title>.*)",
    re.IGNORECASE,
)


def _files(source: Source) -> Iterator[tuple[int, int, int]]:
    """Each file's start, its first line of text, and its end."""
    starts = list(source.files)
    for start, end in zip(starts, [*starts[1:], len(source.lines)], strict=False):
        yield start, next((line for line in range(start, end) if source.lines[line].strip()), start), end


def _notes_files(source: Source) -> set[int]:
    """The starts of the files whose names, or whose folders' names, say that they are the author's notes."""
    notes, folder = set(), ""
    for start, name in source.files.items():
        folder = source.folders.get(start - 1, folder)
        if _ONLY_NOTES.fullmatch(name) or (_ONLY_NOTES.fullmatch(folder) and not headings.parse(name)):
            notes.add(start)
    return notes if len(notes) < len(source.files) else set()


def outside_notes(source: Source, found: Cuts) -> Cuts:
    """An outline has chapter headings too, but they start no chapters."""
    notes = _notes_files(source)
    inside = {line for start, _, end in _files(source) if start in notes for line in range(start, end)}
    return {line: heading for line, heading in found.items() if line not in inside}


def by_file(source: Source, found: Cuts) -> Cuts:
    """One chapter a file. `found` is every line that looks like a heading."""
    cuts: Cuts = {}
    notes, like_notes = _notes_files(source), 0
    unlabelled: list[int] = []
    names = _names(source)
    folder = ""
    for start, first, end in _files(source):
        folder = source.folders.get(start - 1, folder)
        if start in notes:
            cuts[start] = headings.unnumbered(source.files[start], "setting")
            continue
        line, heading = _opening(source, found, names[start], start, first)
        later = _later_chapters(found, heading, range(first + 1, end))
        if later and not heading.label:
            cuts[start] = _stray(source.files[start], opens_the_book=not _has_chapter(cuts))
        else:
            cuts[line] = heading
            if not heading.label:
                unlabelled.append(line)
                like_notes += bool(_NOTES.search(folder + source.files[start]))
        cuts |= later
    # Among numbered chapters, a file with no number probably holds the author's notes.
    if sum(bool(heading.label) for heading in cuts.values()) > len(unlabelled) - like_notes:
        cuts |= {line: replace(cuts[line], kind="setting", weight=DOUBTFUL) for line in unlabelled}
    for line, folder in source.folders.items():
        if (volume := headings.parse(folder)) and volume.family != "special":
            cuts[line] = headings.named(folder, "volume")
    return cuts


def _names(source: Source) -> Cuts:
    """Each file's name as a heading. A loose number counts if it is in the range of the others."""
    names = {start: headings.named(name) for start, name in source.files.items()}
    highest = max((name.number or 0 for name in names.values()), default=0)
    for start, written in source.files.items():
        loose = _LOOSE_NUMBER.fullmatch(written)
        if not (highest and loose) or _ONLY_NOTES.fullmatch(loose["title"]):
            continue
        label, title, number = loose["label"], loose["title"], int(loose["n"])
        is_part = not label.endswith(loose["n"]) or not names[start].label
        if is_part and number <= highest + len(names):
            names[start] = Heading("chapter", f"{label} {title}".strip(), label, title, number, family="1")
    return names


def _opening(source: Source, found: Cuts, name: Heading, start: int, first: int) -> tuple[int, Heading]:
    """Where a file's chapter starts, and its heading: from the first line, the name, or both."""
    inside = found.get(first)
    if inside and inside.kind == "chapter" and inside.weight >= GLUED and not inside.only_digits:
        return first, replace(
            inside if inside.title or inside.number != name.number else name, weight=CERTAIN
        )
    if first not in source.styled:
        return start, name
    title = headings.bare(source.lines[first])
    if not name.label or (inside and inside.label == name.label):
        return first, headings.named(title)
    return first, replace(name, text=f"{name.label} {title}".strip(), title=title)


def _later_chapters(found: Cuts, heading: Heading, lines: range) -> Cuts:
    """Now and then a file holds the next chapters too."""
    cuts, number = {}, heading.number
    for line in lines:
        later = found.get(line)
        if not later or later.family != "章" or later.weight < CERTAIN:
            continue
        if number is None or later.number == number + 1:
            cuts[line], number = later, later.number
    return cuts


def _has_chapter(cuts: Cuts) -> bool:
    return any(heading.kind == "chapter" for heading in cuts.values())


def _stray(name: str, opens_the_book: bool) -> Heading:
    """Text above a file's first heading. It stays apart, and the preview asks about it."""
    if opens_the_book:
        return Heading("front", weight=DOUBTFUL)
    return replace(headings.unnumbered(name, "aside"), weight=DOUBTFUL)


def add_names(source: Source, cuts: Cuts) -> None:
    """Where files hold several chapters each: no file's text runs on into the part before it."""
    notes, names = _notes_files(source), _names(source)
    first_chapter = min((line for line, h in cuts.items() if h.kind == "chapter"), default=0)
    for start, first, end in _files(source):
        written, name = source.files[start], names[start]
        parsed = headings.parse(written)
        inside = [line for line in range(start, end) if line in cuts]
        if start in notes:
            for line in inside:
                del cuts[line]
            cuts[start] = headings.unnumbered(written, "setting")
        elif parsed and parsed.kind == "volume":
            if first not in cuts or not (cuts[first].kind == "volume" or cuts[first].volume):
                cuts[start] = headings.named(written, "volume")
        elif not inside:
            setting = replace(headings.unnumbered(written, "setting"), weight=DOUBTFUL)
            cuts[start] = name if name.label else setting
        elif inside[0] > first:
            is_missing = name.number and cuts[inside[0]].number == name.number + 1
            cuts[start] = name if is_missing else _stray(written, opens_the_book=start < first_chapter)
    for line, folder in source.folders.items():
        if (volume := headings.parse(folder)) and volume.kind == "volume":
            cuts[line] = headings.named(folder, "volume")
