"""Step 3: rules first, then a model's judgement against the facts as of this chapter."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, Field

from webnovel_tui.book import files
from webnovel_tui.book import text as prose
from webnovel_tui.book.config import Lenient
from webnovel_tui.checks.finding import SEVERITIES, Finding
from webnovel_tui.checks.run import check_chapter
from webnovel_tui.commits.artifacts import Fulfillment, Issue, Review
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.evidence import MIN_QUOTE
from webnovel_tui.context.dossier import dossier
from webnovel_tui.context.lines import Line
from webnovel_tui.contracts import anti_patterns
from webnovel_tui.i18n import t
from webnovel_tui.llm.gateway import Call
from webnovel_tui.workflows.write import rewording
from webnovel_tui.workflows.write.task import MODES, Reviewed, Task

CATEGORIES = ("continuity", "setting", "timeline", "character", "logic", "pacing", "ai_flavor", "other")
_FAST = CATEGORIES[:3]
_CATEGORY_OF_KIND = {"continuity": "continuity", "style": "ai_flavor", "outline": "other"}
_MOST_LEADS = 10


class _Found(Lenient):
    severity: str = Field(default="medium", json_schema_extra={"enum": [*SEVERITIES]})
    category: str = Field(default="other", json_schema_extra={"enum": [*CATEGORIES]})
    description: str
    evidence: str = ""
    conflicts_with: str = ""
    fix_hint: str = ""
    blocking: bool | None = None


class Reply(BaseModel):
    issues: list[_Found] = Field(max_length=40)
    covered_nodes: list[str] = Field(default_factory=list, max_length=20)
    missed_nodes: list[str] = Field(default_factory=list, max_length=20)
    summary: str = ""


@dataclass(frozen=True)
class Verdict:
    """The review as it applies to the text now."""

    review: Review
    nodes: Fulfillment

    def reasons(self) -> list[str]:
        blockers = [issue for issue in self.review.issues if issue.blocks and self.review.blocking_count]
        found = [t("ledger.reason_blocker", what=issue.description) for issue in blockers]
        return found + [t("ledger.reason_missed", node=node) for node in self.nodes.missed_nodes]


def planned(task: Task) -> list[str]:
    outline = task.book.outline(task.number)
    return outline.items("must_cover_nodes") if outline else []


def findings(task: Task, text: str) -> list[Finding]:
    known = {} if task.findings is None else task.findings
    if text not in known:
        known[text] = check_chapter(task.book, task.project.ledger, task.number, text)
    return known[text]


def rule_issues(task: Task, text: str) -> list[Issue]:
    """Only degenerate text blocks. Continuity rules cannot judge meaning, so they only warn."""
    return [
        Issue(
            severity=finding.severity,
            category=_CATEGORY_OF_KIND[finding.kind],
            location=str(finding.line or ""),
            description=finding.message,
            evidence=finding.quote,
            blocking=finding.severity == "critical" and finding.kind == "style",
            source="rule",
            rule=finding.rule,
            conflicts_with=finding.earlier_quote,
            conflict_chapter=finding.earlier_chapter,
        )
        for finding in findings(task, text)
    ]


def _material(task: Task, text: str) -> tuple[list[Line], str]:
    outline = task.book.outline(task.number)
    return dossier(task.book, task.project.ledger, task.number, text), "\n".join(
        outline.filled_lines()
    ) if outline else ""


def _inputs(task: Task, text: str, judged: bool) -> str:
    if not judged:
        return files.digest(files.json_bytes(planned(task)))
    facts, outline = _material(task, text)
    return files.digest(files.json_bytes([outline, [line.whole for line in facts]]))


def call(task: Task, text: str) -> tuple[Call, list[Line]]:
    """And the facts that it numbers."""
    facts, outline = _material(task, text)
    leads = [f"“{f.quote}”：{f.message}" for f in findings(task, text) if f.kind == "continuity"][
        :_MOST_LEADS
    ]
    shown = [
        line.whole.removeprefix("- ")
        + f"（第{line.chapter}章）" * (bool(line.chapter) and "章" not in line.whole)
        for line in facts
    ]
    values = {"facts": shown, "outline": outline, "nodes": planned(task), "leads": leads, "text": text}
    return task.call("reviewer", "review", "review", 900, fast=task.mode == "fast", **values), facts


def judge(task: Task, text: str) -> Reviewed:
    """One call. It keeps nothing but the call's journal."""
    asked, facts = call(task, text)
    return judged(task, text, task.gateway.structured(asked, Reply), facts, planned(task))


def judged(task: Task, text: str, reply: Reply, facts: list[Line], wanted: list[str]) -> Reviewed:
    """A reply, checked against the text, the facts that it cites and the nodes that it was asked about."""
    issues = [_issue(found, text, facts) for found in reply.issues]
    nodes = Fulfillment.of(wanted)
    for listed, said in (
        (nodes.missed_nodes, reply.missed_nodes),
        (nodes.covered_nodes, reply.covered_nodes),
    ):
        for words in said:
            near = [node for node in nodes.unchecked_nodes if node in words] or get_close_matches(
                words, nodes.unchecked_nodes, n=1
            )
            listed += near
            nodes.unchecked_nodes = [node for node in nodes.unchecked_nodes if node not in near]
    kept = [issue for issue in issues if task.mode != "fast" or issue.category in _FAST or issue.blocks]
    return Reviewed(text=text, mode=task.mode, issues=kept, nodes=nodes, summary=reply.summary)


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


def wanted_mode(task: Task) -> str:
    return task.mode if task.mode == "minimal" or task.can_ask("reviewer") else "rules"


def standing(task: Task, text: str) -> Reviewed | None:
    """The last review, unless the text, the outline or the earlier facts have moved on from it."""
    record, order = task.work.review, (*MODES[:2], "rules", MODES[2])
    if record is None or not (record.by_hand or order.index(record.mode) <= order.index(wanted_mode(task))):
        return None
    judged = record.mode in MODES[:2]
    if record.inputs != _inputs(task, record.text, judged):
        return None
    if text == record.text or files.digest(text) in record.stands_for:
        return record
    # A model's unattended fix has been seen by nobody, so it is judged again.
    if files.digest(record.text) in task.work.fixed_from:
        return None
    seen = record.carried_to or record.text
    fixes = [issue.evidence for issue in record.issues if not issue.held]
    changes = rewording.assess(task.project.ledger.roster, task.number, seen, text, excused=fixes)
    return record if changes.wording_only and not changes.rewritten else None


def review(task: Task, *, again: bool = False) -> Verdict:
    text = task.written()
    if again and task.can_ask("reviewer"):
        task.try_again("review")
    record = None if again else standing(task, text)
    if record is None:
        record = _unjudged(task, text)
        # Nobody should pay to have a broken text judged.
        broken = verdict(task, Reviewed(text=text, mode="minimal"), text).reasons()
        if wanted_mode(task) in MODES[:2] and not broken:
            task.job.status(t("write.doing_3", chapter=task.label))
            record = judge(task, text)
        keep(task, record)
    return verdict(task, record, text)


def _unjudged(task: Task, text: str) -> Reviewed:
    """What a model or the author has already found still counts, until someone judges the text again."""
    mode = "minimal" if task.mode == "minimal" else "rules"
    record = Reviewed(text=text, mode=mode, by_hand=task.by_hand, nodes=Fulfillment.of(planned(task)))
    earlier, latest = task.work.review, task.project.commits.latest(task.number)
    if latest and not latest.accepted and latest.meta.text_sha256 == files.digest(text):
        review = latest.review_result
        record.issues, record.nodes = (
            [i for i in review.issues if i.source != "rule"],
            latest.fulfillment_result,
        )
        if review.blocking_count and not any(issue.blocks for issue in review.issues):
            words = t("ledger.reason_blockers", count=review.blocking_count)
            record.issues.append(Issue(severity="critical", description=words))
    elif earlier:
        record.issues = [
            issue for issue in earlier.issues if issue.blocks and issue.evidence and issue.evidence in text
        ]
        if earlier.nodes.planned_nodes == record.nodes.planned_nodes and earlier.mode == "rules":
            record.nodes = earlier.nodes
    return record


def keep(task: Task, record: Reviewed) -> None:
    live = task.project.ledger.chapter(task.number)
    record.base_sha256 = live.text_sha256 if live and live.status == "accepted" else ""
    record.inputs = _inputs(task, record.text, record.mode in MODES[:2])
    with task.updating() as work:
        work.review = record
    anti_patterns.learn(
        task.book, task.number, [issue.model_dump() for issue in record.issues if not issue.held]
    )


def verdict(task: Task, record: Reviewed, text: str) -> Verdict:
    """The rules are always run afresh, so text changed after review passes them again."""
    issues = [issue.model_copy() for issue in record.issues]
    for issue in issues:
        quoted = bool(issue.evidence) and issue.evidence in record.text and not issue.held
        issue.fixed = issue.fixed or (quoted and not prose.locate(text, issue.evidence))
        issue.location = str(prose.line_of(text, issue.evidence) or issue.location)
    issues += [issue for issue in rule_issues(task, text) if record.mode != "minimal" or issue.blocking]
    apply_waivers(task, issues)
    issues.sort(key=lambda issue: (not issue.blocks, not issue.open, issue.source == "rule"))
    review = Review(
        blocking_count=sum(issue.blocks for issue in issues),
        issues=issues,
        summary=record.summary,
        review_skipped=record.mode == "minimal",
        review_mode=record.mode,
        reviewed_sha256=files.digest(record.text),
    )
    return Verdict(review, record.nodes)


def inherited(task: Task, live: Commit, old: str, text: str) -> Verdict:
    """For an edit too small to review again: the commit's own review, and the rules on the new text."""
    was = live.review_result
    issues = [issue for issue in was.issues if issue.source != "rule"]
    found = verdict(task, Reviewed(text=old, mode=was.review_mode, issues=issues), text).review
    changes = {
        "issues": found.issues,
        "blocking_count": sum(i.blocks for i in found.issues if i.source == "rule"),
    }
    # An outside review that listed nothing gave its score for the text as a whole.
    changes |= {"overall_score": was.score} if was.score is not None and not was.review_mode else {}
    return Verdict(was.model_copy(update=changes), live.fulfillment_result)


def current(task: Task) -> Verdict | None:
    """The last review against the text now, whether or not it still stands. It makes no call."""
    record = task.work.review
    return verdict(task, record, task.text) if record else None


def _words(issue: Issue) -> str:
    """A second review describes the same fault in other words, but quotes the same sentence."""
    return f"{issue.rule or issue.category}:{issue.evidence or issue.description}"


def apply_waivers(task: Task, issues: list[Issue]) -> None:
    waivers = task.work.waivers
    for issue in issues:
        issue.waived = issue.waived or waivers.get(_words(issue), "")


def waive(task: Task, issue: Issue, reason: str) -> None:
    """With no reason, the waiver is taken back."""
    with task.updating() as work:
        work.waivers = {
            words: why for words, why in (work.waivers | {_words(issue): reason.strip()}).items() if why
        }


def mark_node(task: Task, node: Any, mark: str) -> None:
    """`mark` is covered, missed, waived or unchecked."""
    with task.updating() as work:
        for name in ("covered", "missed", "waived", "unchecked") if work.review else ():
            nodes = work.review and work.review.nodes
            others = [one for one in getattr(nodes, f"{name}_nodes") if one != node]
            setattr(nodes, f"{name}_nodes", others + [node] * (name == mark))


def carry(task: Task, text: str) -> None:
    """Let the last review stand for `text`, which is then checked by rules only."""
    with task.updating() as work:
        if record := work.review:
            record.carried_to = text
            record.stands_for = [*record.stands_for, files.digest(task.text), files.digest(text)][-20:]
            record.inputs = _inputs(task, record.text, record.mode in MODES[:2])


def approve(task: Task) -> None:
    with task.updating() as work:
        if work.review:
            work.review.approved = True
