"""The files that a split manuscript becomes. Every part of it has one."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from webnovel_tui.book import chapters
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.manuscript import extras
from webnovel_tui.manuscript.detect import MAX_CHAPTERS
from webnovel_tui.manuscript.headings import Heading
from webnovel_tui.manuscript.split import Part, Split
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout

_OLD_CONTENTS = Path(extras.FOLDER, "原目录.md")
_OLD_HEADINGS = Path(extras.FOLDER, "原标题.md")


@dataclass
class FilePlan:
    """Paths are relative to the book."""

    chapters: dict[Path, str] = field(default_factory=dict)
    others: dict[Path, str] = field(default_factory=dict)
    # Place → label, for 楔子 and the like, and wherever the numbers jump.
    labels: dict[int, str] = field(default_factory=dict)
    volumes: list[dict[str, Any]] = field(default_factory=list)
    _names: Counter[tuple[Path, str]] = field(default_factory=Counter)

    def append(self, path: Path, *blocks: str) -> None:
        if any(blocks):
            kept = self.others.get(path, "").rstrip("\n")
            self.others[path] = "\n\n".join(filter(None, (kept, *blocks))) + "\n"

    def add(self, folder: Path, part: Part) -> None:
        """A file of its own, whose name differs from the others even where case does not count."""
        stem = f"{chapters.safe_stem(part.heading.text) or part.line}"
        self._names[folder, stem.lower()] += 1
        path = folder / (
            f"{stem}.md" if (n := self._names[folder, stem.lower()]) == 1 else f"{stem} ({n}).md"
        )
        self.append(path, part.heading.text and f"# {part.heading.text}", part.body)


def arrange(split: Split) -> FilePlan:
    shelf, paths, kept = FilePlan(), Layout(Path()), Path(extras.FOLDER)
    if (total := len(split.chapters())) > MAX_CHAPTERS:
        raise UserError("import.too_many_chapters", limit=MAX_CHAPTERS)
    numbered = 2 * sum(bool(part.heading.number) for part in split.chapters()) > total
    waiting: Part | None = None  # A volume that has no chapter yet.
    running = 0
    for part in split.parts():
        heading = part.heading
        if heading.kind == "chapter":
            if heading.volume and not waiting and not _is_current(shelf, heading.volume):
                waiting = Part(part.line, part.line, heading.volume, "")
            if waiting:
                _open_volume(shelf, waiting)
            waiting = None
            running = _add_chapter(shelf, paths, part, running, numbered)
        elif heading.kind == "volume":
            if waiting and not waiting.body and waiting.heading.unit != heading.unit:
                # A book has one level of volumes, so a 部 goes into the label of its first 卷.
                part = replace(part, heading=_within(waiting.heading, heading))
            elif waiting:
                shelf.add(kept, waiting)
            waiting = part
        elif heading.kind == "front":
            shelf.append(extras.front(Path()), heading.text, part.body)
        elif heading.kind == "contents":
            shelf.append(_OLD_CONTENTS, heading.text, part.body)
        else:
            shelf.add(paths.settings if heading.kind == "setting" else kept, part)
    if waiting:
        shelf.add(kept, waiting)
    shelf.append(_OLD_HEADINGS, "\n".join(split.reworded()))
    return shelf


def _add_chapter(shelf: FilePlan, paths: Layout, part: Part, running: int, numbered: bool) -> int:
    """Returns the last number that readers saw: 楔子 and 番外 take a place but no number."""
    heading, place = part.heading, len(shelf.chapters) + 1
    written = f"# {heading.text}\n\n{part.body}\n"
    if len(written.encode()) > files.MAX_TEXT_BYTES:
        raise NeedsAuthor("import.chapter_too_large", name=part.name, limit=files.MAX_TEXT_BYTES // 1_000_000)
    if heading.family == "special" or (numbered and heading.number is None):
        shelf.labels[place] = heading.label or heading.title
    else:
        running += 1
        if heading.number is not None and heading.number != running:
            shelf.labels[place], running = f"第{heading.number}章", heading.number
    title = heading.title or (heading.label if heading.family == "special" else "")
    shelf.chapters[paths.prose / chapters.file_name(place, title)] = written
    if shelf.volumes:
        shelf.volumes[-1]["last"] = place
    return running


def _within(outer: Heading, inner: Heading) -> Heading:
    return replace(inner, text=f"{outer.text} {inner.text}", label=f"{outer.text} {inner.label}".strip())


def _is_current(shelf: FilePlan, volume: Heading) -> bool:
    return bool(shelf.volumes) and shelf.volumes[-1].get("label") == volume.label


def _open_volume(shelf: FilePlan, part: Part) -> None:
    heading, first = part.heading, len(shelf.chapters) + 1
    if not _is_current(shelf, heading) or heading.title != shelf.volumes[-1]["title"]:
        number = max(heading.number or 0, shelf.volumes[-1]["number"] + 1 if shelf.volumes else 1)
        if not shelf.volumes and number > 1 and first > 1:
            shelf.volumes.append({"number": number - 1, "first": 1, "last": first - 1})
        volume = {"number": number, "label": heading.label, "title": heading.title}
        shelf.volumes.append(volume | {"first": first, "last": first})
    else:
        shelf.append(_OLD_HEADINGS, heading.text)
    shelf.append(extras.front(Path(), shelf.volumes[-1]["number"]), part.body)
