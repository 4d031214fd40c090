"""Runs every rule over one chapter, for the problems pane, the `check` command and the review step."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from webnovel_tui.book.book import Book
from webnovel_tui.checks import preferences, targets
from webnovel_tui.checks.continuity import rules
from webnovel_tui.checks.continuity.chapter_context import LOOK_BACK, ChapterContext
from webnovel_tui.checks.finding import Finding
from webnovel_tui.checks.notes import placed_around_notes, unclosed_notes
from webnovel_tui.checks.preferences import Preferences
from webnovel_tui.checks.style import wording
from webnovel_tui.checks.style.degenerate import degenerate
from webnovel_tui.checks.style.published import without_deliberate_style
from webnovel_tui.checks.style.repetition import repetition
from webnovel_tui.checks.style.typesetting import fix_all, typesetting
from webnovel_tui.checks.style.unclosed_marks import unpaired
from webnovel_tui.errors import UserError
from webnovel_tui.interchange.summary import digest_of
from webnovel_tui.text import chapter_notes, inline_notes
from webnovel_tui.text.prose import MAX_CHARACTERS

if TYPE_CHECKING:
    from webnovel_tui.commits.commit import Commit
    from webnovel_tui.facts.kinds import Fact
    from webnovel_tui.projections.ledger import Ledger


def check_chapter(book: Book, ledger: Ledger | None, number: int, text: str) -> list[Finding]:
    """Unmuted findings in the order of the text, followed by those about the whole chapter."""
    if len(text) > MAX_CHARACTERS:
        raise UserError("checks.too_long", limit=MAX_CHARACTERS)
    written, text = text, chapter_notes.blanked(text)
    settings = preferences.load(book)
    recent = _recent(book, number, max(settings.recent_chapters, LOOK_BACK))
    context = ChapterContext(book, ledger, number, text, recent) if ledger else None
    findings = [
        *(rules.check(context) if context else ()),
        *typesetting(text),
        *unpaired(text),
        *wording.placeholders(text),
        *wording.listed_words(text, preferences.word_list(book)),
        *degenerate(text),
    ]
    if book.published(number):
        findings = without_deliberate_style(findings)
    else:
        row = ledger.chapter(number) if ledger else None
        names = [mention.text for mention in context.mentions] if context else []
        findings += _advice(book, settings, number, text, recent, names)
        if not (row and row.imported):
            findings += targets.missing_outline(
                context.outline_of if context else book.outline, number, recent
            )
        findings += targets.length(book.config.targets, text, recent)
    findings = [*placed_around_notes(findings, written), *unclosed_notes(written)]
    findings.sort(key=lambda finding: (not finding.line, finding.line, finding.column))
    return list(_once_a_person(settings.unmuted(findings, number, written)))


def _once_a_person(findings: list[Finding]) -> Iterator[Finding]:
    """Someone absent is reported where they first act. Dismissing that brings up the next place."""
    reported = set()
    for finding in findings:
        if finding.rule in ("dead-acts", "missing-acts"):
            if finding.message in reported:
                continue
            reported.add(finding.message)
        yield finding


def _advice(
    book: Book, settings: Preferences, number: int, text: str, recent: dict[int, str], names: list[str]
) -> Iterator[Finding]:
    """Matters of taste, which are of use only while a chapter is unpublished."""
    limit = settings.paragraph_characters
    if "paragraph_characters" not in settings.model_fields_set:
        limit = wording.usual_paragraph_limit(recent.values(), limit)
    yield from wording.long_paragraphs(text, limit)
    yield from wording.stock_phrases(text)
    compared = {n: earlier for n, earlier in recent.items() if n >= number - settings.recent_chapters}
    yield from repetition(text, compared, {book.config.project.protagonist, *names}, book.label)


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
    """Apply every certain typesetting fix that is listed, or only those on `lines`."""
    settings = preferences.load(book)

    def find(current: str) -> list[Finding]:
        findings = typesetting(current)
        if book.published(number):
            findings = without_deliberate_style(findings)
        findings = [each for each in findings if lines is None or each.line in lines]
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
