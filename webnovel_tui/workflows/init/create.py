"""Write a new book. Nothing that is already in the folder is replaced."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import safe_stem
from webnovel_tui.contracts.master import refresh_master
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.knowledge.library import library
from webnovel_tui.reasoning.route import route
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import is_book
from webnovel_tui.workflows.init import documents, questions

# Also kept in book.toml, for `project_info`. The settings files are the copy that the author edits.
_INFO = ("title", "protagonist", "target_reader", "platform", "golden_finger_name", "golden_finger_type")


def require_free(root: Path) -> None:
    with files.writing(root):
        if is_book(root):
            raise UserError("book.already_a_book", path=root)
        if root.exists() and not root.is_dir():
            raise UserError("init.not_a_folder", path=root)


def folder_for(start: Path, title: str) -> Path:
    """`start` itself if it is empty, or else a new folder in it that is named for the book."""
    with files.reading(start):
        if not any(start.glob("[!.]*")) and not is_book(start):
            return start
    return start / (safe_stem(title) or "book")


def create(
    root: Path, answers: Mapping[str, str], job: Job, volumes: Sequence[Mapping[str, str]] = ()
) -> Book:
    """`volumes` are rows for the table of volumes in 总纲."""
    for question in questions.QUESTIONS:
        questions.check(question, answers.get(question.key, ""))
    require_free(root)
    job.status(t("init.writing"))
    cleaned = documents.one_line(answers)
    found = route(library(), cleaned["genre"])
    for notice in found.notices():
        job.warn(notice)
    for path, text in documents.render(root, answers, volumes).items():
        if not path.exists():
            files.write_text(path, text)
        elif files.read_text(path) != text:
            job.warn(t("init.kept", path=path))
    info = {key: cleaned[key] for key in _INFO if cleaned[key]} | {
        "genre": found.canonical,
        "genre_label": cleaned["genre"],
    }
    targets = {
        key: count for key, count in documents.targets(answers).items() if key != "chapters" or cleaned[key]
    }
    book = Book.create(root, {"project": info, "targets": targets})
    refresh_master(book)
    return book
