"""What the author should know about a chapter that was copied for publishing."""

import re

from webnovel_tui.book.book import Book
from webnovel_tui.checks import preferences
from webnovel_tui.checks.notes import placed_around_notes
from webnovel_tui.checks.style.wording import placeholders
from webnovel_tui.i18n import t
from webnovel_tui.text import chapter_notes, inline_notes, prose

_TODO = re.compile(r"(?<![a-z])(?:todo|tbd|fixme)(?![a-z])|(?<![等期对招接款虐看])待[办补改查定写填]", re.I)
# The placeholder rule knows only the capitals.
_TODO_IN_PROSE = re.compile(r"(?<![A-Za-z])[Tt]odo(?![A-Za-z])")
_QUOTE_LENGTH = 30


def warnings(book: Book, number: int, text: str) -> list[str]:
    """Unfinished work: placeholders and unclosed notes in what was copied, and notes that say TODO."""
    said = []
    if lines := _placeholder_lines(book, number, text):
        line, quote = min(lines)
        said.append(t("notes.todo_in_text", count=len(lines), line=line, quote=quote))
    if marks := inline_notes.unclosed(text):
        said.append(t("notes.unclosed_copied", line=text.count("\n", 0, marks[0]) + 1))
    if todos := [(line, words) for line, words in inline_notes.listed(text) if _TODO.search(words)]:
        line, words = todos[0]
        said.append(
            t("notes.todo_in_note", count=len(todos), line=line, quote=prose.shorten(words, _QUOTE_LENGTH))
        )
    return said


def left_out(text: str) -> list[str]:
    """The kinds of note that the copy lacks."""
    said = []
    if notes := inline_notes.listed(text):
        said.append(t("notes.not_copied", count=len(notes)))
    if chapter_notes.has_working_notes(text):
        said.append(t("notes.appended_not_copied"))
    return said


def _placeholder_lines(book: Book, number: int, text: str) -> list[tuple[int, str]]:
    findings = [one for one in placeholders(text) if one.rule == "placeholder"]
    findings = preferences.load(book).unmuted(placed_around_notes(findings, text), number, text)
    found = [(one.line, one.quote) for one in findings]
    for line, words in enumerate(prose.body(text).split("\n"), 1):
        found += [(line, todo) for todo in _TODO_IN_PROSE.findall(words)]
    return found
