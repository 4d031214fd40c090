"""Rounds of rewriting and review on a copy of a chapter. The chapter itself is not touched."""

from dataclasses import dataclass, replace

from webnovel_tui.checks.all_rules import fix_chapter
from webnovel_tui.checks.style.degenerate import degenerate
from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.text import chapter_notes
from webnovel_tui.text.note_keeping import with_notes_of
from webnovel_tui.text.prose import body, count
from webnovel_tui.workflows.pipeline import review_results, review_stage
from webnovel_tui.workflows.write import brief_step, draft_step, polish_step
from webnovel_tui.workflows.write.task import ReviewRecord, Task

# No edit to a sentence or two can answer these.
_STRUCTURAL = ("pacing", "logic")
# Unless the author asked for the change, a rewrite stays about as long as the chapter was.
_LENGTH_RATIOS, _LENGTH_RATIOS_IF_ASKED = (0.7, 1.4), (0.3, 3)


@dataclass
class _Trial(Task):
    """A task whose text is a copy in memory."""

    copy: str = ""

    @property
    def text(self) -> str:
        return self.copy


@dataclass(frozen=True)
class Revision:
    text: str
    # The review that it passed. Without one, `failure` says why it failed.
    review: ReviewRecord | None = None
    failure: str = ""


def revise(task: Task, issues: list[Issue], note: str, role: str, rounds: int) -> Revision:
    """Every call is journalled, so running it again after a kill pays for no call twice."""
    old = text = task.text
    live = task.project.commits.get(task.number)
    nodes = [str(node) for node in live.fulfillment_result.covered_nodes] if live else []
    urgent = bool(note) or any(issue.blocks for issue in issues)
    problems, whole = list(map(polish_step.issue_for_model, issues)), bool(note) or _structural(issues)
    passable, failed = None, Revision(old, failure=t("pipeline.unchanged"))
    for round_ in range(rounds):
        task.job.status(t("pipeline.rewriting", chapter=task.label, round=round_ + 1, of=rounds))
        new = text if whole else _edited(task, text, problems, role)
        if new == text:
            new = _rewritten(task, text, problems, note, role, round_)
        if fault := _fault(old, new, asked=bool(note)):
            failed, whole = Revision(new, failure=fault), True
            continue
        record, _ = review_stage.review_with_neighbours(task, new, nodes)
        left, missed = list(filter(review_results.is_serious, record.issues)), record.nodes.missed_nodes
        if not (left or missed):
            return Revision(new, record)
        if urgent and not (missed or any(issue.blocks for issue in left)):
            passable = Revision(new, record)
        reasons = [*(i.description for i in left), *(t("ledger.reason_missed", node=n) for n in missed)]
        failed = Revision(new, failure="；".join(reasons))
        text, whole = new, _structural(left)
        problems = [*map(polish_step.issue_for_model, left), *map(polish_step.missed, missed)]
    return passable or failed


def _structural(issues: list[Issue]) -> bool:
    return any(issue.category in _STRUCTURAL or not issue.evidence for issue in issues)


def _edited(task: Task, text: str, problems: list[str], role: str) -> str:
    trial = _Trial(task.project, task.number, task.job, shared_gateway=task.gateway, copy=text)
    proposal = polish_step.fix(trial, problems, role=role, step="rewrite")
    return proposal.new if proposal.changes else text


def _rewritten(task: Task, text: str, problems: list[str], note: str, role: str, round_: int) -> str:
    brief, length = brief_step.build(task, focus="\n".join([note, *problems, text])).for_model, count(text)
    values = {
        "brief": brief,
        "issues": problems,
        "note": note,
        "text": body(chapter_notes.without_notes(text)).strip(),
        "length": length,
    }
    call = task.call(role, "rewrite", "rewrite", length, **values)
    # The author may have asked for a cut, which must not be padded out again.
    prose = task.gateway.prose(replace(call, attempt=call.attempt * 100 + round_), 0 if note else length)
    if not prose.finished:
        raise NeedsAuthor("pipeline.rewrite_unfinished", chapter=task.label)
    heading, _, paragraphs = draft_step.laid_out(task, prose.text).partition("\n")
    heading = text.partition("\n")[0] if text.startswith("#") else heading
    new = fix_chapter(task.book, task.number, f"{heading}\n{paragraphs}")
    notes = chapter_notes.notes_in(text)  # The model was given only the prose.
    return with_notes_of(text, f"{new.rstrip()}\n\n{notes}\n" if notes else new)


def _fault(old: str, new: str, asked: bool) -> str:
    """Why the rewrite is unusable, by checks that need no model. Empty if it passes them."""
    if "".join(body(old).split()) == "".join(body(new).split()):
        return t("pipeline.unchanged")
    if faults := degenerate(new):
        return faults[0].message
    shortest, longest = _LENGTH_RATIOS_IF_ASKED if asked else _LENGTH_RATIOS
    if not shortest * count(old) <= count(new) <= longest * count(old):
        return t("pipeline.wrong_length", old=count(old), new=count(new))
    return ""
