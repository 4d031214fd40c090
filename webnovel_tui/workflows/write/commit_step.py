"""Step 5: proposing a chapter's facts, and committing them once they are approved."""

import copy
from dataclasses import dataclass
from typing import Literal

from webnovel_tui.commits.artifacts import Artifacts
from webnovel_tui.commits.commit import Commit
from webnovel_tui.errors import ChapterChanged, ReviewBlocked, UserError
from webnovel_tui.interchange import summary
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import extract, reextract, review_report, review_step, rewording
from webnovel_tui.workflows.write.review_step import Verdict
from webnovel_tui.workflows.write.rewording import Rewording
from webnovel_tui.workflows.write.task import Task

# Keep the facts, read the changed paragraphs, or read it all.
Way = Literal["keep", "changes", "whole"]


@dataclass(frozen=True)
class Edited:
    """A chapter whose accepted commit read another text."""

    live: Commit
    old: str
    changes: Rewording

    @property
    def has_no_facts(self) -> bool:
        """Imported, and no facts were ever read from it."""
        extraction = self.live.extraction_result
        return self.live.meta.imported and not (extraction.summary_text or extraction.rows())

    @property
    def way(self) -> Way:
        if self.changes.rewritten:
            return "whole"
        return "keep" if self.changes.wording_only or self.has_no_facts else "changes"


@dataclass
class CommitProposal:
    text: str
    way: Way
    artifacts: Artifacts

    def preview(self, task: Task) -> Commit:
        """The commit that it would make, under the author's rulings as they are now."""
        return commit_actions.prepare(task.project, task.number, copy.deepcopy(self.artifacts), self.text)


def edited(task: Task) -> Edited | None:
    live = task.project.commits.get(task.number)
    if not (live and live.accepted):
        return None
    try:
        old = task.project.commits.text_of(live)
    except UserError:
        old = ""  # Its snapshot is lost, so all of the chapter counts as new.
    roster = task.project.ledger.roster
    return Edited(live, old, rewording.assess(roster, task.number, old, task.text, rewording.quotes_of(live)))


def rejected(task: Task) -> Commit | None:
    """The rejected commit of the present text, if any. Its facts were paid for, so they are reused."""
    latest = task.project.commits.latest(task.number)
    if latest and not latest.accepted and latest.meta.text_sha256 == files.digest(task.text):
        return latest
    return None


def only_names_pending(commit: Commit | None) -> bool:
    return bool(
        commit and not (commit.review_result.blocking_count or commit.fulfillment_result.missed_nodes)
    )


def _verdict(task: Task, text: str, was: Edited | None) -> Verdict:
    if record := review_step.current_review(task, text):
        return review_step.verdict(task, record, text)
    if (last := rejected(task)) and only_names_pending(last):
        return Verdict(last.review_result, last.fulfillment_result)
    return review_step.inherited(task, was.live, was.old, text) if was else review_step.review(task)


def propose(task: Task, way: Way | None = None, *, again: bool = False) -> CommitProposal:
    text = task.written()
    was, last = edited(task), None if again or way else rejected(task)
    verdict = _verdict(task, text, was)
    if reasons := verdict.reasons():
        raise ReviewBlocked("write.blocked", chapter=task.label, reasons="\n".join(reasons))
    if last or not was:
        way = "whole"
    elif way is None:
        way = was.way
    if again:
        task.try_again("extract")
    if last:
        artifacts = last.artifacts()
    elif was and way == "keep":
        artifacts = was.live.artifacts()
    elif was and way == "changes" and not was.has_no_facts:
        artifacts = Artifacts(reextract.read_again(task, was.live, was.old, text, was.changes.hunks))
    else:
        artifacts = Artifacts(_whole(task, text, was))
    artifacts.review, artifacts.fulfillment = verdict.review, verdict.nodes
    if task.work.digest and way != "keep":
        summary.amend(artifacts.extraction, task.work.digest)
    return CommitProposal(text, way, artifacts)


def amend(task: Task, proposal: CommitProposal, changes: dict[str, str]) -> None:
    """The author's own summary, hook or time. It is saved at once, in case they step away."""
    with task.updating() as work:
        work.digest |= changes
    summary.amend(proposal.artifacts.extraction, changes)


def _whole(task: Task, text: str, was: Edited | None) -> Extraction:
    found = extract.read(task, text)
    if was and was.old and not task.can_ask("extractor"):
        # Rules find no facts, so they must not replace those that still hold.
        kept = reextract.read_again(task, was.live, was.old, text, was.changes.hunks)
        return kept.model_copy(
            update={
                name: getattr(found, name) for name in ("scenes", "summary_text", "handoff", "chapter_meta")
            }
        )
    return found


def commit(task: Task, proposal: CommitProposal) -> Commit:
    project, artifacts = task.project, proposal.artifacts
    if project.unsaved(task.number) or task.text != proposal.text:
        raise ChapterChanged("write.changed_meanwhile", chapter=task.label)
    if (
        (last := rejected(task))
        and (would := proposal.preview(task)).reasons() == last.reasons()
        and would.extraction_result.summary_text == last.extraction_result.summary_text
    ):
        return last  # Nothing has changed, so the record needs no second copy of it.
    if proposal.way == "keep":
        return commit_actions.keep_facts(project, task.number, task.job)
    page = review_report.render(task.label, artifacts.review, artifacts.fulfillment)
    files.write_if_changed(task.book.paths.report(task.number), page.encode(), durable=False)
    made = commit_actions.commit(
        project, task.number, artifacts, task.job, text=proposal.text, origin=task.origin
    )
    with task.updating() as work:
        work.digest = {}
    return made


def keep_reworded(project: Project, job: Job) -> tuple[list[int], list[int]]:
    """Bring up to date every stale chapter whose wording alone changed. Returns those, and the rest."""
    stale, kept = [n for n, state in project.states().items() if state == "stale"], []
    for done, number in enumerate(stale):
        job.status(project.book.label(number), done, len(stale))
        task = Task(project, number, job)
        row = project.ledger.chapter(number)
        if row is None or row.problem or row.attempt:
            continue
        was = edited(task)
        if was and was.way == "keep" and count(task.text):
            commit_actions.keep_facts(project, number, job)
            kept.append(number)
    return kept, [number for number in stale if number not in kept]
