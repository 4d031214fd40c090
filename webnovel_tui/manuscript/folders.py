"""What the names of a folder's files and subfolders say about its chapters."""

import re
from collections.abc import Iterator
from dataclasses import replace

from webnovel_tui.manuscript import headings
from webnovel_tui.manuscript.headings import CERTAIN, GLUED, Cuts
from webnovel_tui.manuscript.source import Source

_NOTES = re.compile("设定|[大总细章]纲|人物|人设|角色|世界观|简介|资料|灵感|地图|时间线")


def _files(source: Source) -> Iterator[tuple[int, int, int]]:
    """Each file's start, its first line of text, and its end."""
    starts = list(source.files)
    for start, end in zip(starts, [*starts[1:], len(source.lines)], strict=False):
        yield start, next((line for line in range(start, end) if source.lines[line].strip()), start), end


def by_file(source: Source, found: Cuts) -> Cuts:
    """One chapter a file. `found` is every line that looks like a heading."""
    cuts: Cuts = {}
    notes = set()
    folder = ""
    for start, first, end in _files(source):
        folder = source.folders.get(start - 1, folder)
        name, inside = headings.named(source.files[start]), found.get(first)
        if inside and inside.kind == "chapter" and inside.weight >= GLUED and not inside.only_digits:
            heading = replace(
                inside if inside.title or inside.number != name.number else name, weight=CERTAIN
            )
        elif first in source.styled:
            heading = headings.named(f"{name.label} {headings.bare(source.lines[first])}")
        else:
            heading, first = name, start
        cuts[first] = heading
        if not heading.label and _NOTES.search(folder + source.files[start]):
            notes.add(first)
        # Now and then a file holds the next chapter too.
        for line in range(first + 1, end):
            later = found.get(line)
            follows = later and heading.number and later.number == heading.number + 1
            if later and follows and later.family == "章" and later.weight == CERTAIN:
                cuts[line] = heading = later
    # Among numbered chapters, a file with no number holds the author's notes.
    if 2 * sum(bool(heading.label) for heading in cuts.values()) > len(cuts) - len(notes):
        cuts = {line: h if h.label else replace(h, kind="setting") for line, h in cuts.items()}
    for line, folder in source.folders.items():
        if (volume := headings.parse(folder)) and volume.family != "special":
            cuts[line] = headings.named(folder, "volume")
    return cuts


def add_names(source: Source, cuts: Cuts) -> None:
    """Where files hold several chapters each: a name may be a volume's, and a file may hold no chapter."""
    for start, first, end in _files(source):
        name = source.files[start]
        parsed = headings.parse(name)
        if parsed and parsed.kind == "volume":
            if first not in cuts or not (cuts[first].kind == "volume" or cuts[first].volume):
                cuts[start] = headings.named(name, "volume")
        elif cuts.keys().isdisjoint(range(start, end)):
            cuts[start] = headings.named(name) if parsed else headings.unnumbered(name, "setting")
    for line, folder in source.folders.items():
        if (volume := headings.parse(folder)) and volume.kind == "volume":
            cuts[line] = headings.named(folder, "volume")
