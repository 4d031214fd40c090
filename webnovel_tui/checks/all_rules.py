"""Runs every rule over one chapter, for the problems pane, the `check` command and the review step."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from webnovel_tui.book.book import Book
from webnovel_tui.checks import preferences
from webnovel_tui.checks.continuity import rules
from webnovel_tui.checks.continuity.chapter_context import LOOK_BACK, ChapterContext
from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.notes import placed_around_notes, unclosed_notes
from webnovel_tui.checks.style import wording
from webnovel_tui.checks.style.degenerate import degenerate
from webnovel_tui.checks.style.repetition import repetition
from webnovel_tui.checks.style.typesetting import fix_all, typesetting
from webnovel_tui.checks.style.unclosed_marks import unpaired
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.interchange.summary import digest_of
from webnovel_tui.text import chapter_notes, inline_notes
from webnovel_tui.text.prose import MAX_CHARACTERS, count

if TYPE_CHECKING:
    from webnovel_tui.commits.commit import Commit
    from webnovel_tui.facts.kinds import Fact
    from webnovel_tui.projections.ledger import Ledger

# A chapter's length is reported outside these multiples of the target.
_SHORT, _LONG = 0.6, 1.6


def check_chapter(book: Book, ledger: Ledger | None, number: int, text: str) -> list[Finding]:
    """Unmuted findings in the order of the text, followed by those about the whole chapter."""
    if len(text) > MAX_CHARACTERS:
        raise UserError("checks.too_long", limit=MAX_CHARACTERS)
    written, text = text, chapter_notes.blanked(text)
    settings = preferences.load(book)
    recent = _recent(book, number, max(settings.recent_chapters, LOOK_BACK))
    compared = {n: earlier for n, earlier in recent.items() if n >= number - settings.recent_chapters}
    context = ChapterContext(book, ledger, number, text, recent) if ledger else None
    names = {
        book.config.project.protagonist,
        *(mention.text for mention in (context.mentions if context else ())),
    }
    findings = [
        *(rules.check(context) if context else ()),
        *typesetting(text),
        *unpaired(text),
        *wording.placeholders(text),
        *wording.long_paragraphs(text, settings.paragraph_characters),
        *wording.stock_phrases(text),
        *wording.listed_words(text, preferences.word_list(book)),
        *repetition(text, compared, names, book.label),
        *degenerate(text),
        *_outline_and_length(book, number, text),
    ]
    findings = [*placed_around_notes(findings, written), *unclosed_notes(written)]
    findings.sort(key=lambda finding: (not finding.line, finding.line, finding.column))
    return settings.unmuted(findings, number, written)


def check_commit(
    book: Book, ledger: Ledger, commit: Commit, text: str, facts: list[Fact] | None = None
) -> list[Finding]:
    """What a commit's facts contradict. Pass `facts` if the commit is not in the ledger yet."""
    written, text = text, inline_notes.removed(text)
    number, time = commit.number, digest_of(commit.extraction_result).time
    context = ChapterContext(book, ledger, number, text, _recent(book, number, LOOK_BACK), facts, time)
    return preferences.load(book).unmuted(
        placed_around_notes(rules.check_facts(context), written), number, written
    )


def fix_chapter(book: Book, number: int, text: str, lines: Container[int] | None = None) -> str:
    """Apply every certain, unmuted typesetting fix, or only those on `lines`."""
    settings = preferences.load(book)

    def find(current: str) -> list[Finding]:
        findings = [each for each in typesetting(current) if lines is None or each.line in lines]
        return settings.unmuted(placed_around_notes(findings, current), number, current)

    return fix_all(text, find)


def _recent(book: Book, number: int, how_many: int) -> dict[int, str]:
    texts = {}
    for earlier in range(max(1, number - how_many), number):
        try:
            texts[earlier] = inline_notes.removed(book.text(earlier))
        except UserError:
            continue  # The error is reported when that chapter is opened.
    return texts


def _outline_and_length(book: Book, number: int, text: str) -> Iterator[Finding]:
    if book.outline(number) is None:
        yield Finding("no-outline", "outline", "low", 0, "", t("checks.no-outline"))
    length, target = count(text), book.config.targets.chapter_characters
    if length and not target * _SHORT <= length <= target * _LONG:
        rule = "too-short" if length < target else "too-long"
        yield Finding(rule, "outline", "low", 0, "", t(f"checks.{rule}", length=length, target=target))
