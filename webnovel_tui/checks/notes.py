"""The rules read a chapter without its `%%…%%` notes. This places their findings in the text as written."""

from collections.abc import Iterator
from dataclasses import replace

from webnovel_tui.checks.finding import Finding, FindingSpans
from webnovel_tui.checks.style.marks import MOST_FINDINGS, Mark
from webnovel_tui.text import inline_notes
from webnovel_tui.text.note_keeping import with_notes_of

_QUOTE_LENGTH = 10


def placed_around_notes(findings: list[Finding], written: str) -> list[Finding]:
    """A quotation that has a note in its midst takes the note in, and so does its fix."""
    if not inline_notes.has_mark(written):
        return findings
    stripped = inline_notes.Stripped(written)
    spans, line_starts = FindingSpans(stripped.text), FindingSpans(written).starts
    placed = []
    for finding in findings:
        if span := spans.span(finding):
            start, end = stripped.written_span(*span)
            quote = written[start:end]
            fix = None if finding.fix is None else with_notes_of(quote, finding.fix)
            finding = replace(finding, column=start - line_starts[finding.line - 1], quote=quote, fix=fix)
        placed.append(finding)
    return placed


def unclosed_notes(written: str) -> Iterator[Finding]:
    """What follows such a mark counts as prose, and would be published."""
    line, counted = 1, 0
    for start in inline_notes.unclosed(written)[:MOST_FINDINGS]:
        line, counted = line + written.count("\n", counted, start), start
        quote = written[start : start + _QUOTE_LENGTH].partition("\n")[0]
        column = start - written.rfind("\n", 0, start) - 1
        yield Mark("unclosed-note", column, quote, severity="medium").finding(line)
