"""Step 4, and fixing a blocker in place: small edits that the author takes or leaves one by one."""

from dataclasses import dataclass, field

from pydantic import BaseModel, Field

from webnovel_tui.book.config import LenientModel
from webnovel_tui.checks.all_rules import fix_chapter
from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.context.guidance import style_lines
from webnovel_tui.i18n import t
from webnovel_tui.llm.gateway import Call
from webnovel_tui.storage import files
from webnovel_tui.text import diff, inline_notes
from webnovel_tui.text.chapter_notes import without_notes
from webnovel_tui.text.note_keeping import with_notes_of
from webnovel_tui.text.prose import count, locate
from webnovel_tui.workflows.write import review_step, rewording
from webnovel_tui.workflows.write.task import Task

_MOST_ISSUES = 12
# Polish that takes away or adds this much at one place is a rewrite.
_MOST_CHANGE = 120


class _Edit(LenientModel):
    find: str
    replace: str
    reason: str = ""
    issue: int = 0


class _Reply(BaseModel):
    edits: list[_Edit] = Field(max_length=60)


@dataclass(frozen=True)
class PolishEdit:
    start: int
    end: int
    reason: str
    # It may change a fact, so it is left out unless the author takes it.
    risky: bool


@dataclass(frozen=True)
class Polish:
    old: str
    # With every edit, and with the safe ones only.
    new: str
    safe: str
    changes: list[PolishEdit] = field(default_factory=list)

    def within(self, hunk: diff.Hunk) -> list[PolishEdit]:
        return [
            c for c in self.changes if c.start < hunk.start + max(len(hunk.old), 1) and hunk.start < c.end
        ]


def issue_for_model(issue: Issue) -> str:
    parts = (
        ("", issue.description),
        ("原文：", inline_notes.removed(issue.evidence)),
        ("事实：", issue.conflicts_with),
        ("建议：", issue.fix_hint),
    )
    return " ".join(label + text for label, text in parts if text)


def _open_issues(task: Task, text: str) -> list[Issue]:
    verdict, fixed = review_step.current(task), fix_chapter(task.book, task.number, text)
    issues = verdict.review.issues if verdict else []
    # What the rules can fix by themselves is not worth a token.
    return [
        issue
        for issue in issues
        if issue.open
        and issue.evidence
        and issue.rule != "unclosed-note"  # Only the author knows where the note ends.
        # A continuity rule only guesses. What the reviewer confirmed is here as its own issue.
        and not (issue.source == "rule" and issue.category == "continuity")
        and (issue.source != "rule" or (len(issue.evidence) > 3 and issue.evidence in fixed))
    ][:_MOST_ISSUES]


def call(task: Task, text: str, issues: list[Issue] | None = None) -> Call:
    style = [line.text for line in style_lines(task.book, task.number)][:12]
    listed = list(map(issue_for_model, _open_issues(task, text) if issues is None else issues))
    return task.call(
        "polisher", "polish", "polish", 900, style=style, issues=listed, text=without_notes(text)
    )


def _approved(task: Task, text: str) -> bool:
    record, now = task.work.review, files.digest(text)
    return bool(record and record.polish and (now == record.polish[1] or now != record.polish[0]))


def done(task: Task, text: str) -> bool:
    """After a later touch by hand, only new typesetting slips bring the step back."""
    record = task.work.review
    settled = record and record.polish and record.polish[1] == files.digest(text)
    return bool(settled) or (_approved(task, text) and fix_chapter(task.book, task.number, text) == text)


def uses_model(task: Task) -> bool:
    allowed = task.mode != "minimal" and not task.book.published(task.number)
    return allowed and task.can_ask("polisher") and not _approved(task, task.text)


def polish(task: Task, *, again: bool = False) -> Polish:
    text = task.text
    if task.book.published(task.number):
        return Polish(text, text, text)
    if again:
        task.try_again("polish")
    if not (uses_model(task) or (again and task.can_ask("polisher"))):
        return _proposal(task, text, [], set())
    task.job.status(t("write.doing_4", chapter=task.label))
    issues = _open_issues(task, text)
    edits = task.gateway.structured(call(task, text, issues), _Reply).edits
    may_change_facts = {
        place
        for place, issue in enumerate(issues, 1)
        if issue.source != "rule" and issue.category not in ("ai_flavor", "pacing")
    }
    return _proposal(task, text, edits, may_change_facts)


def fix(task: Task, issues: list[str], *, role: str = "writer", step: str = "review") -> Polish:
    """The smallest edits that answer these findings, each given in words for a model."""
    task.require_unpublished()
    text = task.text
    task.job.status(t("write.fixing", chapter=task.label))
    asked = task.call(role, "fix", step, 600, issues=issues, text=without_notes(text))
    edits = task.gateway.structured(asked, _Reply).edits
    return _proposal(task, text, edits, {edit.issue for edit in edits})


def blockers(verdict: review_step.Verdict) -> list[str]:
    """What `fix` needs to be told."""
    found = [issue_for_model(issue) for issue in verdict.review.issues if issue.blocks]
    return found + list(map(missed, verdict.nodes.missed_nodes))


def missed(node: object) -> str:
    return f"漏写了章纲要求的情节：{node}"


def _proposal(task: Task, text: str, edits: list[_Edit], may_change_facts: set[int]) -> Polish:
    """An edit that answers one of the issues numbered in `may_change_facts` is not marked as risky."""
    placed: dict[diff.Replacement, PolishEdit] = {}
    stripped = inline_notes.Stripped(text)
    for edit in edits:
        found = locate(text, edit.find)
        if not found or stripped.text.count(found) > 1:
            continue
        # The model's own punctuation around the words must not be doubled.
        new = edit.replace.strip() if found == edit.find.strip() else _trimmed(edit)
        changed = rewording.changed_key_words(task.project.ledger.roster, task.number, found, new)
        risky = edit.issue not in may_change_facts and (
            bool(changed) or abs(count(new) - count(found)) > _MOST_CHANGE
        )
        at = stripped.text.index(found)
        start, end = stripped.written_span(at, at + len(found))
        placed[diff.Replacement(start, end, new)] = PolishEdit(start, end, edit.reason, risky)
    usable = diff.disjoint(placed)
    if unplaced := len(edits) - len(usable):
        task.job.warn(t("write.edits_unplaced", count=unplaced))
    every, safe = (
        diff.replace(text, chosen) for chosen in (usable, [one for one in usable if not placed[one].risky])
    )
    every, safe = (fix_chapter(task.book, task.number, with_notes_of(text, one)) for one in (every, safe))
    return Polish(text, every, safe, [placed[one] for one in usable])


def _trimmed(edit: _Edit) -> str:
    """`replace` without the signs that `find` had at its ends, which a loose match leaves in the text."""
    find, new = edit.find.strip(), edit.replace.strip()
    letters = [place for place, character in enumerate(find) if character.isalnum()]
    return new.removeprefix(find[: letters[0]]).removesuffix(find[letters[-1] + 1 :])


def apply(task: Task, proposal: Polish, text: str, *, polished: bool = True) -> None:
    """Write what was approved. The review stands for it, and only the rules look again."""
    before, after = files.digest(proposal.old), files.digest(text)
    # Noted first, so that a kill on either side of the write repeats no call and loses no edit.
    review_step.carry(task, text)
    with task.updating() as work:
        if before in work.generated:
            work.generated.append(after)
        if work.review and polished:
            work.review.polish = before, after
    task.replace_text(proposal.old, text, "polish", generated=bool(proposal.changes))
