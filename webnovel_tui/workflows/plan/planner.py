"""Propose a volume's plan one part at a time. What comes next is read from the files, so any run resumes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from webnovel_tui.book import outlines, timeline
from webnovel_tui.contracts.master import refresh_master
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.errors import NeedsAuthor, UsageError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway, ModelError, Total
from webnovel_tui.storage import files
from webnovel_tui.text.numerals import runs
from webnovel_tui.workflows.plan import additions, checks, forms, model_plan, prompt_material
from webnovel_tui.workflows.plan.additions import Additions
from webnovel_tui.workflows.plan.checks import PlanFault
from webnovel_tui.workflows.plan.model_plan import ModelPlanner, UnusablePlan
from webnovel_tui.workflows.plan.volume import VolumeFiles
from webnovel_tui.workflows.project import Project

Stage = Literal["beats", "timeline", "outlines", "additions"]
BATCH = 10
MAX_BATCH = 12
MAX_NOTE = 2000
# Characters in a prompt besides its background.
_TEMPLATE_SIZE = 2500


@dataclass(frozen=True)
class PlanProposal:
    stage: Stage
    title: str
    path: Path
    # The file as it stood, and what would replace it. For outlines, `text` is the new chapters alone.
    old: str
    text: str
    chapters: tuple[int, ...] = ()


class _PlannerState(BaseModel):
    """Saved between runs, so that a resumed run sends the same prompts and reuses the journal's replies."""

    chapters: int = 0
    note: str = ""
    attempt: int = 0
    feedback: str = ""
    rejected: str = ""
    # The author's unapproved edit, by the hash of the proposal.
    edits: dict[str, str] = Field(default_factory=dict)
    additions_due: bool = False
    additions: Additions = Field(default_factory=Additions)
    # By file, the hash of the additions that the author has accepted or declined.
    decided: dict[str, str] = Field(default_factory=dict)


class Planner:
    def __init__(
        self, project: Project, number: int, chapters: int = 0, note: str | None = None, through: int = 0
    ) -> None:
        """With `through`, it stops after the batch that holds that chapter."""
        self.project, self.book, self.through = project, project.book, through
        self._folder = self.book.paths.work / f"plan-{number}"
        path = self._folder / "state.json"
        self._state = files.model_if_any(_PlannerState, path)
        self._state.chapters = chapters or self._state.chapters
        self._state.note = self.note if note is None else _checked_note(note)
        self.volume = VolumeFiles(self.book, number, self._state.chapters)
        # What the author approved in this run is not offered again, even if they left gaps in it.
        self._approved: set[Stage | int] = set()

    @property
    def note(self) -> str:
        return self._state.note

    def _save(self) -> None:
        self.book.require_writable()
        files.write_json(self._folder / "state.json", self._state)

    def _untimed(self) -> list[int]:
        times = self.volume.times()
        return [n for n in self.volume.to_outline() if n not in times or not times[n].anchor]

    def _batch(self) -> list[int]:
        left = [n for n in self.volume.to_outline() if n not in self._approved]
        return left if len(left) <= MAX_BATCH else left[:BATCH]

    def estimate(self, gateway: Gateway) -> Total:
        """Roughly what the rest of the volume will cost."""
        left, untimed = len(self.volume.to_outline()), len(self._untimed())
        background = prompt_material.background(self.volume, self.project.ledger, self.volume.span[0])
        prompt = sum(len(str(part)) for part in background.values()) + _TEMPLATE_SIZE
        sizes = []
        if left and self.volume.beats_blank():
            sizes.append(model_plan.BEAT_SIZE * len(forms.BEAT_SECTIONS))
        if untimed:
            sizes.append(model_plan.TIME_ROW_SIZE * untimed)
        sizes += [model_plan.OUTLINE_SIZE * min(BATCH, left - done) for done in range(0, left, BATCH)]
        if left:
            sizes.append(model_plan.ADDITIONS_SIZE)
        return sum((gateway.forecast(prompt_material.ROLE, prompt, size) for size in sizes), gateway.spent)

    def propose(self, job: Job, gateway: Gateway | None) -> PlanProposal | None:
        """The next thing to approve, or None at the end. With no gateway, only what code can work out."""
        self._save()
        batch = self._batch()
        if batch and self.through and self.volume.place(batch[0]) > self.through:
            # The rest of the volume can wait, but the chapters about to be written need their cards.
            wants_cards = self._state.additions_due and additions.undescribed(
                self.volume, self.project.ledger
            )
            if not (wants_cards or "additions" in self._approved):
                return None
            batch = []
        try:
            found = self._draft(job, gateway, batch) if gateway else None
        except UnusablePlan:
            self._state.attempt += 1
            self._save()
            raise
        if found:
            return found
        for path, (old, new) in additions.changes(self.volume, self._state.additions).items():
            name = self.book.paths.relative(path)
            if self._state.decided.get(name) != self._signature():
                return PlanProposal("additions", t("plan.additions", file=name), path, old, new)
        return None

    def _draft(self, job: Job, gateway: Gateway, batch: list[int]) -> PlanProposal | None:
        volume, state = self.volume, self._state
        if not batch and (not state.additions_due or "additions" in self._approved):
            return None
        job.status(t("plan.reading"))
        self.project.sync(job)
        background = prompt_material.background(
            volume, self.project.ledger, batch[0] if batch else volume.span[0]
        )
        background |= state.model_dump(include={"note", "feedback", "rejected"})
        drafting = ModelPlanner(volume, gateway, background, self._folder, state.attempt)
        if not batch:
            self._draft_additions(job, drafting)
            return None
        stage: Stage = "outlines"
        if volume.beats_blank() and "beats" not in self._approved:
            stage = "beats"
        elif (untimed := self._untimed()) and "timeline" not in self._approved:
            stage, batch = "timeline", untimed
        path = volume.path({"beats": forms.BEATS, "timeline": forms.TIMELINE}.get(stage, forms.OUTLINES))
        old = files.text_if_any(path)
        title = t(f"plan.{stage}", volume=volume.number, chapters=runs(batch))
        job.status(title, len(volume.span) - len(volume.to_outline()), len(volume.span))
        if stage == "beats":
            text = drafting.beats()
        elif stage == "timeline":
            text = drafting.timeline(batch)
        else:
            text = drafting.outlines(batch)
            batch = list(outlines.split(text, path))
            title = t("plan.outlines", volume=volume.number, chapters=runs(batch))
        return PlanProposal(stage, title, path, old, text, tuple(batch))

    def _draft_additions(self, job: Job, drafting: ModelPlanner) -> None:
        self._approved.add("additions")
        job.status(t("plan.finding_additions"))
        try:
            found = drafting.additions(additions.undescribed(self.volume, self.project.ledger))
            if self.volume.to_outline():
                found.next_volume_anchor = None
            self._state.additions, self._state.additions_due = found, False
        except ModelError as error:
            job.warn(t("plan.no_additions", cause=error))
        self._save()

    def _signature(self) -> str:
        return files.digest(files.json_bytes([self.volume.head(), self._state.additions]))

    def faults(self, proposal: PlanProposal, text: str) -> list[PlanFault]:
        """The faults in `text`, which is the proposal as the author has edited it."""
        found: Iterable[PlanFault] = ()
        if proposal.stage == "beats":
            found = checks.beats(text)
        elif proposal.stage == "timeline":
            found = checks.timeline(
                timeline.planned_times(text), proposal.chapters, self.volume.time_before()
            )
        elif proposal.stage == "outlines":
            found = checks.outlines(
                outlines.split(text, proposal.path), proposal.chapters, self.volume.times()
            )
        return list(found)

    def edited(self, proposal: PlanProposal) -> str:
        return self._state.edits.get(files.digest(proposal.text), proposal.text)

    def keep_edit(self, proposal: PlanProposal, text: str) -> None:
        if text != self.edited(proposal):
            self._state.edits[files.digest(proposal.text)] = text
            self._save()

    def redo(self, proposal: PlanProposal, feedback: str) -> None:
        """Have the next `propose` draft this part again."""
        self._state.feedback = _checked_note(feedback)
        self._state.rejected = self.edited(proposal)[:6000]
        self._state.attempt += 1
        self._save()

    def accept(self, proposal: PlanProposal, text: str) -> None:
        """`text` is what the author approved. For additions, the old text declines them."""
        state = self._state
        self.keep_edit(proposal, text)
        if proposal.stage == "outlines":
            text = self.volume.with_outlines(self._sections(proposal, text))
            state.additions_due = True
            self._approved.update(proposal.chapters)
        elif files.text_if_any(proposal.path) != proposal.old:
            raise NeedsAuthor("plan.changed_meanwhile", path=proposal.path)
        self._approved.add(proposal.stage)
        self._save()
        changes_master = proposal.path == self.book.paths.master_outline and text != proposal.old
        if changes_master:
            self._save_write_back()  # First, since once 总纲 has changed nothing proposes it again.
        if text != files.text_if_any(proposal.path):
            self.book.replace_text(proposal.path, text, "plan")
        if proposal.stage == "additions":
            state.decided[self.book.paths.relative(proposal.path)] = self._signature()
            if changes_master:
                refresh_master(self.book)
        else:
            self._save_range()
        state.feedback, state.rejected = "", ""
        state.edits.pop(files.digest(proposal.text), None)
        self._save()

    def _save_range(self) -> None:
        self.volume.record()
        self._state.chapters = 0

    def _save_write_back(self) -> None:
        if self._state.additions != Additions():
            path = self.book.paths.outlines / f"第{self.volume.number}卷-总纲写回.json"
            files.write_json(path, self._state.additions.write_back(self.volume.number))

    def _sections(self, proposal: PlanProposal, text: str) -> dict[int, str]:
        """Split outlines by chapter. Text outside a chapter's section is an error, as it would be lost."""
        sections = {n: found.text for n, found in outlines.split(text, proposal.path).items()}
        if len("".join(filter(str.isalnum, text))) != sum(map(str.isalnum, "".join(sections.values()))):
            raise UsageError("plan.stray_text")
        if taken := sections.keys() - set(self.volume.to_outline()):
            raise UsageError("plan.not_free", chapters=runs(taken))
        return sections

    def approve_all(self, job: Job, gateway: Gateway | None) -> None:
        while proposal := self.propose(job, gateway):
            text = self.edited(proposal)
            for fault in self.faults(proposal, text):
                job.warn(fault.message)
            self.accept(proposal, text)
        self.finish(job)

    def finish(self, job: Job) -> None:
        """Bring the volume's range, its contracts and the projections up to date with the plan."""
        if planned := sorted(set(self.volume.outlined()) & set(self.volume.unwritten())):
            self._save_range()
            self._save()
            refresh(self.book, self.volume.place(planned[0]))
        self.project.sync(job)

    def blank_forms(self) -> dict[Path, str]:
        """Each file that lacks a form for the author to fill, as it would be with it."""
        volume, wanted = self.volume, self.volume.to_outline()
        if not wanted:
            return {}
        beats, known = volume.text(forms.BEATS), volume.outlines()
        texts = {
            forms.BEATS: beats
            if beats.strip()
            else forms.beat_sheet(volume.number, volume.span, volume.head(), {}),
            forms.TIMELINE: forms.timeline(volume.number, volume.text(forms.TIMELINE), wanted, {}),
            forms.OUTLINES: volume.with_outlines({n: forms.outline(n) for n in wanted if n not in known}),
        }
        return {
            volume.path(kind): text
            for kind, text in texts.items()
            if text.strip() != volume.text(kind).strip()
        }

    def lay_out(self) -> None:
        self._save()
        for path, text in self.blank_forms().items():
            self.book.replace_text(path, text, "plan")
        self._save_range()
        self._save()


def _checked_note(note: str) -> str:
    if len(note) > MAX_NOTE:
        raise UsageError("plan.note_too_long", limit=MAX_NOTE)
    return note.strip()
