"""Give a chapter a new title, in its first line and in its file's name."""

import re
from pathlib import Path

from webnovel_tui.book import chapters
from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files


def retitle(book: Book, number: int, title: str) -> Path:
    """The chapter's file afterwards. A text that has no heading is not given one."""
    book.require_writable()
    heading = book.heading(number, title)
    found = book.chapter(number)
    if found is None:
        return book.write_chapter(number, f"{heading}\n\n", "retitle", title)
    path = found.path.with_name(chapters.file_name(number, title)).with_suffix(found.path.suffix)
    if path.exists() and not path.samefile(found.path):
        raise UserError("shell.name_taken", path=path)
    text = re.sub(r"\A\s*#{1,6}[ \t\u3000].*", lambda _: heading, book.text(number))
    book.write_chapter(number, text, "retitle")
    return files.move(found.path, path)
