"""Sending chapters out: to a file for readers and editors, or to the clipboard for a publishing site."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import safe_stem
from webnovel_tui.book.config import Volume
from webnovel_tui.errors import UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript import extras, headings, markdown
from webnovel_tui.manuscript.edition import Edition, EditionSection, render_markdown, render_text
from webnovel_tui.storage import files
from webnovel_tui.text import chapter_notes, inline_notes, prose

_CONFLICT = re.compile(r"^<{7} .*\n(?:(?!<{7} ).*\n)*?>{7} ", re.M)


def _render_epub(edition: Edition) -> bytes:
    from webnovel_tui.manuscript import epub

    return epub.render(edition)


def _render_docx(edition: Edition) -> bytes:
    from webnovel_tui.manuscript import word  # python-docx is slow to import.

    return word.render(edition)


FORMATS = {".txt": render_text, ".md": render_markdown, ".epub": _render_epub, ".docx": _render_docx}


@dataclass(frozen=True)
class Exported:
    path: Path
    first: int
    last: int
    chapters: int
    characters: int


def section(book: Book, number: int, written: str) -> EditionSection:
    """A chapter's heading and its prose. The heading is its first line, if that is one."""
    written = chapter_notes.without_notes(written)
    top, _, rest = written.lstrip("\n").partition("\n")
    marked = markdown.HEADING.fullmatch(top.strip())
    plain = headings.parse(top)
    if marked or (plain and plain.weight == headings.CERTAIN and plain.family in ("章", "special")):
        return EditionSection((marked[2] if marked else top).strip(), rest.strip("\n").rstrip())
    return EditionSection(book.heading(number).removeprefix("# "), written.strip("\n").rstrip())


def finished_text(book: Book, number: int) -> str:
    if _CONFLICT.search(written := book.text(number)):
        raise UserError("export.conflict_markers", chapter=book.label(number), path=book.path_for(number))
    return written


def author(book: Book) -> str:
    return str(getattr(book.config.project, "author", ""))


def default_name(book: Book, suffix: str, first: int | None, last: int | None) -> str:
    span = ""
    if first is not None:
        span = f"-{first}" if first == last else f"-{first}-{last}"
    return f"{safe_stem(book.title) or 'book'}{span}{suffix}"


def check_target(book: Book, out: Path) -> None:
    if out.suffix.lower() not in FORMATS:
        raise UsageError("export.unknown_format", path=out)
    if out.is_dir():
        raise UserError("export.is_folder", path=out)
    paths = book.paths
    own = (paths.prose, paths.outlines, paths.settings, paths.reports, paths.record, paths.stores)
    if any(out.resolve().is_relative_to(folder) for folder in (*own, book.root / extras.FOLDER)):
        raise UserError("export.inside_book", path=out)


def export(book: Book, out: Path, first: int | None, last: int | None, job: Job) -> Exported:
    check_target(book, out)
    if first is not None and last is not None and first > last:
        raise UsageError("export.backwards", first=first, last=last)
    written = list(book.chapters())
    numbers = [n for n in written if (first or 0) <= n and (last is None or n <= last)]
    if damaged := [number for number in book.damaged() if number in numbers]:
        raise book.damage_error(damaged[0])
    chapters, with_notes, with_inline_notes, unclosed = {}, [], [], []
    for done, number in enumerate(numbers):
        job.status(t("export.reading"), done, len(numbers))
        chapters[number] = section(book, number, text := finished_text(book, number))
        if chapter_notes.has_working_notes(text):
            with_notes.append(number)
        if inline_notes.find(text):
            with_inline_notes.append(number)
        if inline_notes.unclosed(text):
            unclosed.append(number)
    if with_inline_notes:
        job.warn(
            t("notes.not_exported", count=len(with_inline_notes), chapter=book.label(with_inline_notes[0]))
        )
    if unclosed:
        job.warn(t("notes.unclosed_exported", count=len(unclosed), chapter=book.label(unclosed[0])))
    if with_notes:
        job.warn(t("export.notes_left_out", count=len(with_notes), chapter=book.label(with_notes[0])))
    if empty := [number for number, chapter in chapters.items() if not chapter.body]:
        job.warn(t("export.left_out", count=len(empty), chapter=book.label(empty[0])))
    chapters = {number: chapter for number, chapter in chapters.items() if chapter.body}
    if not chapters:
        raise UserError(
            "export.empty_range" if written else "export.empty_book", last=max(written, default=0)
        )
    if twice := [number for number in book.duplicates() if number in chapters]:
        used = book.paths.relative(book.path_for(twice[0]))
        job.warn(t("export.two_files", chapter=book.label(twice[0]), path=used))
    numbered = ((n, headings.parse(chapter.heading)) for n, chapter in chapters.items())
    shown = [(n, heading.number) for n, heading in numbered if heading and heading.number]
    same = [n for (_, before), (n, now) in pairwise(shown) if before == now != book.identities.ordinal(n)]
    if same:
        job.warn(t("export.same_number", chapter=book.label(same[0]), heading=chapters[same[0]].heading))
    job.status(t("export.writing", name=out.name))
    edition = Edition(book.title, author(book), _sections(book, chapters, numbers[0] == written[0]))
    data = FORMATS[out.suffix.lower()](edition)
    job.check()
    files.write_bytes(out, data)
    characters = sum(prose.count(chapter.body) for chapter in chapters.values())
    return Exported(out, min(chapters), max(chapters), len(chapters), characters)


def _sections(book: Book, chapters: dict[int, EditionSection], from_the_start: bool) -> list[EditionSection]:
    front = _front_matter(extras.front(book.root)) if from_the_start else ""
    sections = [EditionSection("", front)] if front else []
    config, current = book.outlined_config, None
    for number, chapter in chapters.items():
        volume = config.planned_volume(number)
        heading = _volume_heading(volume) if volume else ""
        if volume and heading and volume is not current:
            opening = _front_matter(extras.front(book.root, volume.number)) if number == volume.first else ""
            sections.append(EditionSection(heading, opening))
        current = volume
        sections.append(EditionSection(chapter.heading, chapter.body, 2 if heading else 1))
    return sections


def _volume_heading(volume: Volume) -> str:
    """An imported volume keeps the `label` that it came with. One with no label and no title is not shown."""
    label = getattr(volume, "label", f"第{volume.number}卷" if volume.title else "")
    return f"{label} {volume.title}".strip()


def _front_matter(path: Path) -> str:
    return files.read_text(path).strip("\n").rstrip() if path.is_file() else ""
