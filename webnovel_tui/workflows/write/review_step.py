"""Step 3: rules first, then a model's judgement, and for how long that review stands."""

from dataclasses import dataclass

from webnovel_tui.commits.artifacts import Fulfillment, Issue, Review
from webnovel_tui.commits.commit import Commit
from webnovel_tui.contracts import anti_patterns
from webnovel_tui.i18n import t
from webnovel_tui.storage import files
from webnovel_tui.text import inline_notes, prose
from webnovel_tui.workflows.write import model_review, rewording, waivers
from webnovel_tui.workflows.write.task import ReviewRecord, Task

_CATEGORY_OF_KIND = {"continuity": "continuity", "style": "ai_flavor", "outline": "other"}
# The modes in which a model reviews.
MODEL_MODES = ("default", "fast")
# The most thorough first. A review stands in for any that comes after it.
_THOROUGHNESS = (*MODEL_MODES, "rules", "minimal")
_CONTINUITY_CATEGORIES = ("continuity", "setting", "timeline")


def is_high_warning(issue: Issue) -> bool:
    """A probable contradiction of the story so far, such as a dead man speaking, that is no blocker.

    It counts even if the reviewer did not confirm it, since a model's silence may be an oversight.
    """
    if issue.blocking or issue.held or issue.waived or issue.fixed:
        return False
    return issue.severity in ("high", "critical") and issue.category in _CONTINUITY_CATEGORIES


@dataclass(frozen=True)
class Verdict:
    """The review as it applies to the text now."""

    review: Review
    nodes: Fulfillment

    def reasons(self) -> list[str]:
        return self.review.reasons() + self.nodes.reasons()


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
        for finding in model_review.findings(task, text)
    ]


def _inputs(task: Task, record: ReviewRecord) -> str:
    """A hash of what the review would be made against now."""
    if record.mode not in MODEL_MODES:
        return files.digest(files.json_bytes(model_review.planned(task)))
    facts, outline = model_review.material(task, record.text)
    return files.digest(files.json_bytes([outline, [line.whole for line in facts]]))


def wanted_mode(task: Task) -> str:
    return task.mode if task.mode == "minimal" or task.can_ask("reviewer") else "rules"


def uses_model(task: Task) -> bool:
    return wanted_mode(task) in MODEL_MODES


def current_review(task: Task, text: str) -> ReviewRecord | None:
    """The last review, unless the text, the outline or the earlier facts have moved on from it."""
    record, rank = task.work.review, _THOROUGHNESS.index
    if record is None or not (record.by_hand or rank(record.mode) <= rank(wanted_mode(task))):
        return None
    if record.inputs != _inputs(task, record):
        return None
    if text == record.text or files.digest(text) in record.stands_for:
        return record
    # A model's unattended fix has been seen by nobody, so it is reviewed again.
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
    record = None if again else current_review(task, text)
    if record is None:
        record = _rule_review(task, text)
        # A text that the rules already block is not worth a paid review.
        broken = verdict(task, ReviewRecord(text=text, mode="minimal"), text).reasons()
        if uses_model(task) and not broken:
            task.job.status(t("write.doing_3", chapter=task.label))
            record = model_review.ask_reviewer(task, text)
        keep(task, record)
    return verdict(task, record, text)


def _rule_review(task: Task, text: str) -> ReviewRecord:
    """A review with no model. It keeps the blockers that a model or the author has already found."""
    mode = "minimal" if task.mode == "minimal" else "rules"
    record = ReviewRecord(
        text=text, mode=mode, by_hand=task.by_hand, nodes=Fulfillment.of(model_review.planned(task))
    )
    earlier, latest = task.work.review, task.project.commits.latest(task.number)
    if latest and not latest.accepted and latest.meta.text_sha256 == files.digest(text):
        review = latest.review_result
        record.issues = [issue for issue in review.issues if issue.source != "rule"]
        record.nodes = latest.fulfillment_result
        if review.blocking_count and not any(issue.blocks for issue in review.issues):
            words = t("ledger.reason_blockers", count=review.blocking_count)
            record.issues.append(Issue(severity="critical", description=words))
    elif earlier:
        text = inline_notes.removed(text)
        record.issues = [
            issue for issue in earlier.issues if issue.blocks and issue.evidence and issue.evidence in text
        ]
        if earlier.nodes.planned_nodes == record.nodes.planned_nodes and earlier.mode == "rules":
            record.nodes = earlier.nodes
    return record


def keep(task: Task, record: ReviewRecord) -> None:
    live = task.project.ledger.chapter(task.number)
    record.base_sha256 = live.text_sha256 if live and live.status == "accepted" else ""
    record.inputs = _inputs(task, record)
    with task.updating() as work:
        work.review = record
    anti_patterns.learn(
        task.book, task.number, [issue.model_dump() for issue in record.issues if not issue.held]
    )


def verdict(task: Task, record: ReviewRecord, text: str) -> Verdict:
    """The rules are always run afresh, so text changed after review passes them again."""
    issues = [issue.model_copy() for issue in record.issues]
    reviewed = inline_notes.removed(record.text)
    for issue in issues:
        quoted = bool(issue.evidence) and issue.evidence in reviewed and not issue.held
        issue.fixed = issue.fixed or (quoted and not prose.locate(text, issue.evidence))
        issue.location = str(prose.line_of(text, issue.evidence) or issue.location)
    for issue in rule_issues(task, text):
        if record.mode != "minimal" or issue.blocking or is_high_warning(issue):
            issues.append(issue)
    for issue in issues:
        issue.rejected = issue.source == "rule" and (issue.rule, issue.evidence) in record.rejected
    waivers.apply(task, issues)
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
    rejected = [(issue.rule, issue.evidence) for issue in was.issues if issue.rejected]
    found = verdict(
        task, ReviewRecord(text=old, mode=was.review_mode, issues=issues, rejected=rejected), text
    ).review
    changes = {
        "issues": found.issues,
        "blocking_count": sum(i.blocks for i in found.issues if i.source == "rule"),
    }
    # An outside review that listed nothing gave its score for the text as a whole.
    if was.score is not None and not was.review_mode:
        changes["overall_score"] = was.score
    return Verdict(was.model_copy(update=changes), live.fulfillment_result)


def current(task: Task) -> Verdict | None:
    """The last review against the text now, whether or not it still stands. It makes no call."""
    record = task.work.review
    return verdict(task, record, task.text) if record else None


def carry(task: Task, text: str) -> None:
    """Let the last review stand for `text`, which is then checked by rules only."""
    with task.updating() as work:
        if record := work.review:
            record.carried_to = text
            record.stands_for = [*record.stands_for, files.digest(task.text), files.digest(text)][-20:]
            record.inputs = _inputs(task, record)


def approve(task: Task) -> None:
    with task.updating() as work:
        if work.review:
            work.review.approved = True
