"""Writing a chapter's outline from the board: changing its fields, and adding a chapter."""

from collections.abc import Mapping
from pathlib import Path

from webnovel_tui.book import chapters, outline_fields, outlines, volumes
from webnovel_tui.book.book import Book
from webnovel_tui.book.label_numbers import ReaderNumbers
from webnovel_tui.book.outlines import Outline
from webnovel_tui.errors import UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.text import markdown
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import restructure
from webnovel_tui.workflows.revise.book_change import ChangeOutcome
from webnovel_tui.workflows.revise.renumber_files import Renumbering
from webnovel_tui.workflows.revise.retitle import retitle

# By field, with "title" for the chapter's title. An empty value clears one.
Changes = Mapping[str, str]
# A longer line with no mark is not read as a heading.
_LONGEST_TITLE = 39


def _checked(changes: Changes) -> dict[str, str]:
    cleaned = {key: " ".join(value.splitlines()).strip() for key, value in changes.items()}
    if len(cleaned.get("title", "")) > _LONGEST_TITLE:
        raise UsageError("board.long_title", limit=_LONGEST_TITLE)
    return cleaned


def edit(book: Book, number: int, changes: Changes, *, whole_range: bool = False) -> None:
    """A chapter that shares an outline gets one of its own, unless the `whole_range` is to change."""
    book.require_writable()
    changes, outline = _checked(changes), book.outline(number)
    if outline and outline.shared and not whole_range:
        outline = None
    if "title" in changes and book.chapter(number):
        if book.published(number):
            raise UserError("board.published_title", chapter=book.label(number))
        retitle(book, number, changes["title"])
        if outline is None or outline.span:
            del changes["title"]
    if not changes:
        return
    if outline and (text := _edited_file(outline, changes)) is not None:
        book.replace_text(outline.path, text, "edit")
    elif outline and outline.shared:
        raise UserError("board.no_column", path=book.paths.relative(outline.path))
    elif outline or any(changes.values()):
        volume = _volume_number(book, number)
        path = _new_outline_path(book, number, volume, book.places())
        changes = {"title": book.chapter_title(number)[:_LONGEST_TITLE], **changes}
        # The new section hides a bullet or a row of a table, so it starts with what that said.
        body = _as_body(outline) if outline else ""
        text = _with_section(path, files.text_if_any(path), number, book.places(volume), changes, body)
        book.replace_text(path, text, "edit")


def _as_body(outline: Outline) -> str:
    head, *rest = outline.text.split("\n")
    sentence = outlines.sentence_in(outline.text)
    if not outlines.has_heading(outline.text):
        rest = [line for line in (head, *rest) if not line.startswith(("- 章节：", "- 章："))]
    elif sentence and sentence[0] == 0:
        rest.insert(0, f"- 目标: {sentence[1]}")
    return "\n".join(rest)


def _with_fields(text: str, changes: Changes, headed_by_title: bool = True) -> str:
    for key, value in changes.items():
        if key != "title":
            text = outline_fields.with_field(text, key, value, headed_by_title=headed_by_title)
    return text


def _edited_file(outline: Outline, changes: Changes) -> str | None:
    """The outline's file with the changes. None if the outline is in a form that cannot hold them."""
    text = files.read_text(outline.path)
    lines, row = text.split("\n"), outline.line - 1
    if outline.span and markdown.in_table(lines[row]):
        return _edited_table(lines, row, changes)
    start = text.find(outline.text, sum(len(line) + 1 for line in lines[:row]))
    if start < 0:
        raise UserError("revise.changed_meanwhile", path=outline.path)
    end = start + len(outline.text)
    start = text.rfind("\n", 0, start) + 1  # With its indentation, which a nested bullet's fields need.
    section = _with_fields(
        text[start:end], changes, bool(outline.title) and outlines.has_heading(outline.text)
    )
    if "title" in changes:
        if outline.span and not section.startswith("#"):
            return None
        if outlines.has_heading(section) or outline.volume:
            section = outline_fields.with_title(section, outline.title, changes["title"])
        else:
            label = outline.path.stem.partition("-")[0]
            section = f"# {label}：{changes['title']}\n\n{section}"
    return text[:start] + section + text[end:]


def _edited_table(lines: list[str], row: int, changes: Changes) -> str | None:
    top = row
    while top and markdown.in_table(lines[top - 1]):
        top -= 1
    for key, value in changes.items():
        if (line := outline_fields.with_cell(lines[top], lines[row], key, value)) is None:
            return None
        lines[row] = line
    return "\n".join(lines)


def _volume_number(book: Book, number: int) -> int:
    """0 if the chapter is in no volume that the author made."""
    volume = volumes.holding(volumes.own_volumes(book), number)
    return volume.number if volume else 0


def _label(number: int, places: ReaderNumbers) -> str:
    identities = places.identities
    if identities and identities.is_extra(number):
        return identities.labels[number]
    return f"第{identities.ordinal(number) if identities else number}章"


def _new_outline_path(book: Book, number: int, volume: int, places: ReaderNumbers) -> Path:
    """With no volume it is a file of the chapter's own, since a volume's file would make one."""
    if volume:
        return book.volume_file(volume, "详细大纲")
    label = _label(number, places)
    if places.of_cell(label) != number:
        raise UserError("board.same_label", chapter=label)
    parsed = chapters.parse_name(f"{label}.md")
    name = chapters.file_name(parsed[0], "") if parsed else f"{chapters.safe_stem(label)}.md"
    return book.paths.outlines / name


def _with_section(
    path: Path, text: str, number: int, places: ReaderNumbers, changes: Changes, body: str = ""
) -> str:
    """`text` with a new section for the chapter, in its place among the others."""
    volume, label = outlines.volume_in(path), _label(number, places)
    present = outlines.split(text, path, volume, places)
    sample = next((one.text for one in present.values()), "### ")
    heading = outline_fields.heading_like(sample, label, changes.get("title", ""))
    section = _with_fields(f"{heading}\n\n{body}".rstrip(), changes)
    if not text.strip() and volume:
        text = f"# 第 {volume} 卷"
    lines = text.rstrip("\n").split("\n") if text else []
    if earlier := [n for n in present if n < number]:
        before = present[max(earlier)]
        lines.insert(before.line + before.text.count("\n"), f"\n{section}")
    elif present:
        lines.insert(present[min(present)].line - 1, f"{section}\n")
    else:
        lines.append(f"\n{section}" if lines else section)
    text = "\n".join(lines) + "\n"
    if volume and outlines.split(text, path, volume, places).keys() != {number, *present}:
        raise UserError("board.same_label", chapter=label)
    return text


def is_free_after(project: Project, number: int) -> bool:
    """Whether the next place is empty and in the same volume, so that adding there moves nothing."""
    book, following = project.book, number + 1
    if book.chapter(following) or book.outline(following) or following in project.commits.stamps():
        return False
    return _volume_number(book, following) == _volume_number(book, number)


def add_after(project: Project, number: int, changes: Changes, job: Job) -> ChangeOutcome:
    """A planned chapter after `number`, in its volume."""
    book, place, changes = project.book, number + 1, _checked(changes)
    if not any(changes.values()):
        raise UsageError("board.say_something")
    if is_free_after(project, number):
        edit(book, place, changes)
        return ChangeOutcome(t("board.saved", chapter=book.label(place)), place)
    volume = _volume_number(book, number)

    def write_outline(work: Renumbering) -> None:
        path = _new_outline_path(book, place, volume, work.new_places())
        places = work.new_places(number)
        if volume:
            work.edits.write_text(path, _with_section(path, work.edits.text(path), place, places, changes))
        else:
            work.edits.create(path, _with_section(path, "", place, places, changes).encode())

    return restructure.insert_planned(project, number, job, changes.get("title", ""), write_outline)
