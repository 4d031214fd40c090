"""The list of everything that can be put beside the editor."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import short_label, titled
from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.chapter_tree import pages_in
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.workflows.project import ChapterStatus


class Choice(NamedTuple):
    target: int | Path
    line: int = 0


def rows(book: Book, statuses: Sequence[ChapterStatus], here: int) -> list[Row]:
    """The likeliest come first: the chapter before `here`, and the outline of `here`."""
    written = [status for status in statuses if status.path]
    outlines, outline_word = book.outlines(), t("shell.outlines")
    found = []
    if previous := next((status for status in reversed(written) if status.number < here), None):
        name = titled(previous.label, previous.title)
        found.append(Row(t("reference.previous", chapter=name), Choice(previous.number)))
    if own := outlines.get(here):
        found.append(Row(t("reference.own_outline"), Choice(own.path, own.line)))
    for folder, kind in ((book.paths.settings, t("shell.settings")), (book.paths.outlines, outline_word)):
        for path in pages_in(folder):
            name = " / ".join((kind, *path.relative_to(folder).parent.parts, path.stem))
            found.append(Row(name, Choice(path)))
    for status in written:
        name = titled(status.label, status.title)
        found.append(Row(name, Choice(status.number), words=short_label(status.label)))
    for status in statuses:
        if outline := outlines.get(status.number):
            name = f"{outline_word} / {titled(status.label, status.title)}"
            found.append(Row(name, Choice(outline.path, outline.line), words=short_label(status.label)))
    return found
