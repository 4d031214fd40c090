"""Step 3's model call: its prompt, and checking its reply against the chapter's text."""

import re

from pydantic import BaseModel, Field

from webnovel_tui.book.config import LenientModel
from webnovel_tui.checks.all_rules import check_chapter
from webnovel_tui.checks.finding import SEVERITIES, Finding
from webnovel_tui.commits.artifacts import Fulfillment, Issue
from webnovel_tui.commits.evidence import MIN_QUOTE
from webnovel_tui.context.lines import Line
from webnovel_tui.context.review_facts import for_reviewer
from webnovel_tui.llm.gateway import Call
from webnovel_tui.text import chapter_notes, prose
from webnovel_tui.text.similarity import closest
from webnovel_tui.workflows.write.task import CALL_SIZES, ReviewRecord, Task

CATEGORIES = ("continuity", "setting", "timeline", "character", "logic", "pacing", "ai_flavor", "other")
_FAST = CATEGORIES[:3]
_MOST_WARNINGS = 10


class _Found(LenientModel):
    severity: str = Field(default="medium", json_schema_extra={"enum": [*SEVERITIES]})
    category: str = Field(default="other", json_schema_extra={"enum": [*CATEGORIES]})
    description: str
    evidence: str = ""
    conflicts_with: str = ""
    fix_hint: str = ""
    blocking: bool | None = None


class ReviewReply(BaseModel):
    issues: list[_Found] = Field(max_length=40)
    covered_nodes: list[str] = Field(default_factory=list, max_length=20)
    missed_nodes: list[str] = Field(default_factory=list, max_length=20)
    summary: str = ""


def planned(task: Task) -> list[str]:
    outline = task.book.outline(task.number)
    return outline.items("must_cover_nodes") if outline else []


def findings(task: Task, text: str) -> list[Finding]:
    known = {} if task.findings is None else task.findings
    if text not in known:
        known[text] = check_chapter(task.book, task.project.ledger, task.number, text)
    return known[text]


def _rule_warnings(task: Task, text: str) -> list[Finding]:
    """The rules' warnings that the reviewer is asked to confirm."""
    return [finding for finding in findings(task, text) if finding.kind == "continuity"][:_MOST_WARNINGS]


def _confirmed(lead: Finding, issues: list[Issue], text: str) -> bool:
    return any(
        issue.evidence in lead.quote
        or lead.quote in issue.evidence
        or prose.line_of(text, issue.evidence) == lead.line
        for issue in issues
        if not issue.held
    )


def material(task: Task, text: str) -> tuple[list[Line], str]:
    """The facts and the outline that the text is judged against."""
    outline = task.book.outline(task.number)
    facts = for_reviewer(task.book, task.project.ledger, task.number, text)
    return facts, "\n".join(outline.filled_lines()) if outline else ""


def call(task: Task, text: str) -> tuple[Call, list[Line]]:
    """And the facts that it numbers."""
    facts, outline = material(task, text)
    role, _, size = CALL_SIZES["review"]
    values = {
        "facts": [_dated(task, line) for line in facts],
        "outline": outline,
        "nodes": planned(task),
        "leads": [f"“{lead.quote}”：{lead.message}" for lead in _rule_warnings(task, text)],
        "text": chapter_notes.without_notes(text),
        "fast": task.mode == "fast",
    }
    return task.call(role, "review", "review", size, **values), facts


def _dated(task: Task, line: Line) -> str:
    words, chapter = line.whole.removeprefix("- "), task.book.identities.written(line.chapter)
    return f"{words}（{chapter}）" if line.chapter and "章" not in words and chapter not in words else words


def ask_reviewer(task: Task, text: str) -> ReviewRecord:
    """One call. It keeps nothing but the call's journal."""
    asked, facts = call(task, text)
    return record_from_reply(task, text, task.gateway.structured(asked, ReviewReply), facts, planned(task))


def record_from_reply(
    task: Task, text: str, reply: ReviewReply, facts: list[Line], wanted: list[str]
) -> ReviewRecord:
    """A reply, checked against the text, the facts that it cites and the nodes that it was asked about."""
    issues = [_issue(found, text, facts) for found in reply.issues]
    nodes = Fulfillment.of(wanted)
    for listed, said in (
        (nodes.missed_nodes, reply.missed_nodes),
        (nodes.covered_nodes, reply.covered_nodes),
    ):
        for words in said:
            near = [node for node in nodes.unchecked_nodes if node in words]
            if not near and (alike := closest(words, nodes.unchecked_nodes)):
                near = [alike]
            listed += near
            nodes.unchecked_nodes = [node for node in nodes.unchecked_nodes if node not in near]
    kept = [issue for issue in issues if task.mode != "fast" or issue.category in _FAST or issue.blocks]
    # A warning about the whole chapter, such as an overdue loop, is no matter of opinion.
    rejected = [
        (lead.rule, lead.quote)
        for lead in _rule_warnings(task, text)
        if lead.line and not _confirmed(lead, issues, text)
    ]
    return ReviewRecord(
        text=text, mode=task.mode, issues=kept, nodes=nodes, summary=reply.summary, rejected=rejected
    )


def _issue(found: _Found, text: str, facts: list[Line]) -> Issue:
    quote, severity = prose.locate(text, found.evidence), found.severity.lower()
    severity = severity if severity in SEVERITIES else "medium"
    numbered = re.fullmatch(r"\D{0,4}(\d{1,4})\D{0,2}", found.conflicts_with.strip())
    fact = facts[int(numbered[1]) - 1] if numbered and 0 < int(numbered[1]) <= len(facts) else None
    return Issue(
        severity=severity,
        category=found.category if found.category in CATEGORIES else "other",
        description=found.description,
        evidence=quote or found.evidence,
        fix_hint=found.fix_hint,
        blocking=severity == "critical" if found.blocking is None else found.blocking,
        source="model",
        conflicts_with=fact.whole.removeprefix("- ") if fact else found.conflicts_with,
        conflict_chapter=fact.chapter if fact else 0,
        conflict_quote=fact.quote if fact and fact.chapter else "",
        held=len(quote) < MIN_QUOTE,
    )
