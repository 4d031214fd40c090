"""The recycle bin: texts that are not where the author wrote them, each of which can be brought back."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from webnovel_tui.book import chapters
from webnovel_tui.book.book import NAME_FILE, Book
from webnovel_tui.book.labels import titled
from webnovel_tui.book.rescued_text import RescuedText
from webnovel_tui.errors import ChapterChanged, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files, links
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.recover import versions

Kind = Literal[
    "damaged",  # The chapter's file was emptied.
    "missing",  # The chapter's file has gone.
    "overwritten",  # Another program's change removed text.
    "stranded",  # Typing that never reached its file.
    "deleted",  # A chapter that was deleted from the book.
    "page",  # An outline or story bible file that has gone.
    "rescued",  # A file that we set aside.
]


@dataclass(frozen=True)
class BinItem:
    kind: Kind
    name: str
    # The chapter that it belongs to now, or 0.
    number: int = 0
    # Its key in history.
    key: str = ""
    # The file that it goes back to, and the one that holds it meanwhile.
    path: Path | None = None
    copy: Path | None = None

    @property
    def words(self) -> str:
        return t(f"mend.bin_{self.kind}", name=self.name)


def _named(label: str, file: str) -> str:
    return titled(label, chapters.title_in_name(file))


def of_chapters(project: Project) -> list[BinItem]:
    """The items that belong to a chapter of the book. Quick enough to call after every change."""
    book, findings = project.book, project.findings
    if findings.questions(book) or findings.survey.moves:
        return []
    numbers, found = book.identities.numbers, list[BinItem]()
    present = {file.number for file in (*findings.survey.files.values(), *findings.survey.fresh)}
    for file in findings.damaged:
        found.append(
            BinItem("damaged", titled(book.label(file.number), file.title), file.number, path=file.path)
        )
    for key, seen in book.register.chapters.items():
        if (number := numbers.get(key)) and (number not in present or seen.overwritten):
            kind: Kind = "overwritten" if number in present else "missing"
            if kind == "overwritten" or number in findings.missing or _has_words(book, key, seen.sha256):
                found.append(BinItem(kind, _named(book.label(number), seen.file), number, key))
    return found


def _has_words(book: Book, key: str, sha256: str) -> bool:
    return bool(count(book.last_text(key, sha256)))


def items(project: Project) -> list[BinItem]:
    book = project.book
    stranded = (_stranded(book, one) for one in project.findings.stranded)
    rescued = (BinItem("rescued", path.name, copy=path) for path in links.texts_in(book.paths.rescued))
    return [*of_chapters(project), *stranded, *deleted(book), *_pages(book), *rescued]


def _stranded(book: Book, one: RescuedText) -> BinItem:
    number = book.number_of(one.path) if one.path else 0
    name = book.label(number) if number else (one.path or one.copy).stem
    return BinItem("stranded", name, number, path=one.path, copy=one.copy)


def deleted(book: Book) -> list[BinItem]:
    """Deleted chapters, except a draft whose text is now another chapter's."""
    numbers = book.identities.numbers
    live = {seen.sha256 for key, seen in book.register.chapters.items() if key in numbers and seen.sha256}
    return [
        BinItem("deleted", _named(seen.label or t("book.chapter", number=seen.number), seen.file), key=key)
        for key, seen in book.register.chapters.items()
        if key not in book.identities.numbers
        and (seen.had_facts or (seen.sha256 not in live and _has_words(book, key, seen.sha256)))
    ]


def _pages(book: Book) -> Iterator[BinItem]:
    """Outlines and story bible files that were edited here, and have since gone."""
    for key in sorted(name for name in files.names_in(book.paths.history) if name.startswith("f")):
        name = files.text_if_any(book.paths.history / key / NAME_FILE)
        path = book.root / name
        own = any(
            map(path.resolve().is_relative_to, (book.paths.outlines.resolve(), book.paths.settings.resolve()))
        )
        if own and not path.exists() and (book.history.latest_text(key) or "").strip():
            yield BinItem("page", name, key=key, path=path)


def text_of(book: Book, item: BinItem, job: Job) -> str:
    if item.copy:
        return files.read_text(item.copy)
    if item.kind == "page":
        return book.last_text(item.key)
    if item.kind == "deleted":
        found = versions.of_deleted(book, item.key, job)
    else:
        found = versions.of_file(book, book.path_for(item.number), job)
    if item.kind == "overwritten":
        found = [version for version in found if version.id == book.register.chapters[item.key].overwritten]
    if not found:
        raise UserError("mend.no_text", name=item.name)
    return found[0].text


def restore(project: Project, item: BinItem, job: Job) -> int | Path:
    """Whatever it replaces goes to history. Returns the chapter or file that now holds it."""
    book = project.book
    book.require_writable()
    text = text_of(book, item, job)
    target: int | Path
    if item.kind == "deleted":
        from webnovel_tui.workflows.revise.restructure import put_back

        return put_back(project, item.key, text, job).chapter
    if item.number:
        if project.unsaved(item.number):
            raise ChapterChanged("write.changed_meanwhile", chapter=book.label(item.number))
        target = item.number
        book.write_chapter(target, text, "restore")
    elif item.kind == "rescued" and item.copy:
        return item.copy
    else:
        target = item.path or book.paths.rescued / f"{item.name}.md"
        book.replace_text(target, text, "restore")
    dismiss(project, item, job)
    return target


def dismiss(project: Project, item: BinItem, job: Job) -> None:
    """The file stays as it is, and the text stays in history."""
    book = project.book
    book.require_writable()
    if item.kind == "overwritten":
        book.register.change({item.key: book.register.chapters[item.key]._replace(overwritten="")})
    elif item.kind == "damaged" and item.number in book.damaged():
        book.write_chapter(item.number, f"{book.heading(item.number)}\n\n", "restore")
    elif item.kind == "stranded" and item.copy:
        if item.path:
            book.keep_text(item.path, files.read_text(item.copy), "unsaved")
        else:
            book.replace_text(book.paths.rescued / f"{item.name}.md", files.read_text(item.copy), "restore")
        files.remove(item.copy)
    project.sync(job)
