"""Planning the files of an imported book. Every part of the split manuscript goes into one."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NotRequired, TypedDict

from webnovel_tui.book import chapters, label_style
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.manuscript import extras
from webnovel_tui.manuscript.detect import MAX_CHAPTERS
from webnovel_tui.manuscript.headings import Heading
from webnovel_tui.manuscript.split import Part, Split
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout

_OLD_CONTENTS = Path(extras.FOLDER, "原目录.md")
_OLD_HEADINGS = Path(extras.FOLDER, "原标题.md")


class VolumeSettings(TypedDict):
    """One `[[volumes]]` table of book.toml."""

    number: int
    label: NotRequired[str]
    title: NotRequired[str]
    first: int
    last: int


@dataclass
class FilePlan:
    """Paths are relative to the book."""

    chapters: dict[Path, str] = field(default_factory=dict)
    others: dict[Path, str] = field(default_factory=dict)
    # Place → label, for 楔子 and the like, and wherever the numbers jump.
    labels: dict[int, str] = field(default_factory=dict)
    volumes: list[VolumeSettings] = field(default_factory=list)
    chapter_style: str = ""
    _names: Counter[tuple[Path, str]] = field(default_factory=Counter)

    def append(self, path: Path, *blocks: str) -> None:
        if any(blocks):
            kept = self.others.get(path, "").rstrip("\n")
            self.others[path] = "\n\n".join(filter(None, (kept, *blocks))) + "\n"

    def add(self, folder: Path, part: Part) -> None:
        """A file of its own, whose name differs from the others even where case does not count."""
        stem = f"{chapters.safe_stem(part.heading.text) or part.line}"
        self._names[folder, stem.lower()] += 1
        count = self._names[folder, stem.lower()]
        path = folder / (f"{stem}.md" if count == 1 else f"{stem} ({count}).md")
        self.append(path, part.heading.text and f"# {part.heading.text}", part.body)


def arrange(split: Split) -> FilePlan:
    plan, paths, kept = FilePlan(), Layout(Path()), Path(extras.FOLDER)
    if (total := len(split.chapters())) > MAX_CHAPTERS:
        raise UserError("import.too_many_chapters", limit=MAX_CHAPTERS)
    numbered = 2 * sum(bool(part.heading.number) for part in split.chapters()) > total
    waiting: Part | None = None  # A volume that has no chapter yet.
    running = 0
    for part in split.parts():
        heading = part.heading
        if heading.kind == "chapter":
            if heading.volume and not waiting and not _is_current(plan, heading.volume):
                waiting = Part(part.line, part.line, heading.volume, "")
            if waiting:
                _open_volume(plan, waiting)
            waiting = None
            running = _add_chapter(plan, paths, part, running, numbered)
        elif heading.kind == "volume":
            if waiting and not waiting.body and waiting.heading.unit != heading.unit:
                # A book has one level of volumes, so a 部 goes into the label of its first 卷.
                part = replace(part, heading=_within(waiting.heading, heading))
            elif waiting:
                plan.add(kept, waiting)
            waiting = part
        elif heading.kind == "front":
            plan.append(extras.front(Path()), heading.text, part.body)
        elif heading.kind == "contents":
            plan.append(_OLD_CONTENTS, heading.text, part.body)
        else:
            plan.add(paths.settings if heading.kind == "setting" else kept, part)
    if waiting:
        plan.add(kept, waiting)
    shown = [part.heading for part in split.chapters() if part.heading.number] if numbered else []
    plan.chapter_style = label_style.usual([heading.label for heading in shown if heading.label])
    plan.append(_OLD_HEADINGS, "\n".join(split.reworded()))
    return plan


def _add_chapter(plan: FilePlan, paths: Layout, part: Part, running: int, numbered: bool) -> int:
    """Returns the last number that readers saw: 楔子 and 番外 take a place but no number."""
    heading, place = part.heading, len(plan.chapters) + 1
    written = f"# {heading.text}\n\n{part.body}\n"
    if len(written.encode()) > files.MAX_TEXT_BYTES:
        raise NeedsAuthor("import.chapter_too_large", name=part.name, limit=files.MAX_TEXT_BYTES // 1_000_000)
    if heading.family == "special" or (numbered and heading.number is None):
        plan.labels[place] = heading.label or heading.title
    else:
        running += 1
        if heading.number is not None and heading.number != running:
            plan.labels[place], running = f"第{heading.number}章", heading.number
    title = heading.title or (heading.label if heading.family == "special" else "")
    plan.chapters[paths.prose / chapters.file_name(place, title)] = written
    if plan.volumes:
        plan.volumes[-1]["last"] = place
    return running


def _within(outer: Heading, inner: Heading) -> Heading:
    return replace(inner, text=f"{outer.text} {inner.text}", label=f"{outer.text} {inner.label}".strip())


def _is_current(plan: FilePlan, volume: Heading) -> bool:
    return bool(plan.volumes) and plan.volumes[-1].get("label") == volume.label


def _open_volume(plan: FilePlan, part: Part) -> None:
    heading, first = part.heading, len(plan.chapters) + 1
    if not _is_current(plan, heading) or heading.title != plan.volumes[-1]["title"]:
        number = max(heading.number or 0, plan.volumes[-1]["number"] + 1 if plan.volumes else 1)
        if not plan.volumes and number > 1 and first > 1:
            plan.volumes.append({"number": number - 1, "first": 1, "last": first - 1})
        plan.volumes.append(
            VolumeSettings(number=number, label=heading.label, title=heading.title, first=first, last=first)
        )
    else:
        plan.append(_OLD_HEADINGS, heading.text)
    plan.append(extras.front(Path(), plan.volumes[-1]["number"]), part.body)
