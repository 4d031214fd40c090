"""The dialogs for planning a volume, where each proposal is edited, approved or sent back."""

import asyncio
import re
from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.book.outlines import volume_files
from webnovel_tui.errors import NeedsAuthor, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.llm.providers import PASTE
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.editor.diffscreen import DiffScreen
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.features.models import setup
from webnovel_tui.tui.shell.form import Field, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import BAD, MUTED, WARN, lines, plain
from webnovel_tui.workflows.init.questions import parse_count
from webnovel_tui.workflows.plan import forms
from webnovel_tui.workflows.plan.planner import Planner, PlanProposal
from webnovel_tui.workflows.plan.prompt_material import ROLE
from webnovel_tui.workflows.plan.volume import VolumeFiles, next_to_plan

_CHECK_SECONDS = 0.5
# Stands in for a blank line in the diff, which would otherwise join it to the line above:
# accepting that row alone would then leave a gap in its table.
_BLANK = "\u200b"


class _PlanningLock(asyncio.Lock):
    """Held while a plan is being made."""


class PlanApproval(Dialog[str]):
    """Answers "approve" or "rest" once the text is written, or "redo". An edit is kept however it closes."""

    CLOSE = "plan.later"
    AUTO_FOCUS = "ProseArea"
    DEFAULT_CSS = "PlanApproval ProseArea { height: 1fr; }"

    def __init__(self, ide: Ide, planner: Planner, proposal: PlanProposal) -> None:
        super().__init__(proposal.title, "large")
        self.ide, self.planner, self.proposal = ide, planner, proposal
        self.area = ProseArea(planner.edited(proposal))
        self.note = Static(classes="dialog-note")
        self.checked_revision = -1

    def body(self) -> Iterable[Widget]:
        return self.area, self.note

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("ctrl+s", t("plan.approve"), partial(self._approve, "approve")),
            ("f4", t("plan.redo"), partial(self.answer, "redo")),
            ("f3", t("plan.approve_rest"), partial(self._approve, "rest")),
        ]

    def on_mount(self) -> None:
        self.query_one(".dialog").set_styles(width=130, height="100%", padding=(0, 1))
        self._check()
        self.set_interval(_CHECK_SECONDS, partial(self.ide.call, self._check))

    def _check(self) -> None:
        if self.checked_revision != self.area.revision:
            self.checked_revision = self.area.revision
            self.planner.keep_edit(self.proposal, self.area.text)
            faults = [
                plain(f"! {f.message}", WARN) for f in self.planner.faults(self.proposal, self.area.text)
            ]
            advice = [t("plan.editable")]
            if self.proposal.stage == "outlines":
                advice.append(t("plan.codes"))
            self.note.update(lines(faults) if faults else plain("\n".join(advice), MUTED))

    def _approve(self, answer: str) -> None:
        if not self.is_active:
            return
        self.checked_revision = self.area.revision
        try:
            self.planner.accept(self.proposal, self.area.text)
        except UserError as error:
            self.note.update(plain(str(error), BAD))
        else:
            self.answer(answer)

    def answer(self, value: str | None) -> None:
        self.ide.call(self._check)
        super().answer(value)


async def _ask_volume(ide: Ide) -> Planner | None:
    project = ide.project

    def planner(values: Values) -> Planner:
        number, chapters = parse_count(values["volume"]), parse_count(values["chapters"] or "0")
        if number is None or chapters is None:
            raise UsageError("cli.not_a_number", text=values["volume" if number is None else "chapters"])
        return Planner(project, number, chapters, values["note"])

    suggested = await ide.compute(lambda: Planner(project, next_to_plan(project.book)))
    fields = [
        Field("volume", t("plan.volume"), str(suggested.volume.number), required=True),
        Field("chapters", t("plan.chapters"), placeholder=t("plan.chapters_hint")),
        Field("note", t("plan.note"), suggested.note, t("plan.note_hint"), lines=3),
    ]
    values = await ide.form(t("plan.action"), fields, await ide.compute(suggested.volume.summary), planner)
    return planner(values) if values else None


async def plan(ide: Ide) -> None:
    """One at a time: a second run would pay again for what the first is still drafting."""
    lock = ide.state(_PlanningLock)
    if lock.locked():
        raise NeedsAuthor("plan.busy", key=ide.key("stop_job"))
    async with lock:
        await _plan(ide)


async def _ask_method(ide: Ide, planner: Planner) -> tuple[str | None, Gateway]:
    gateway = await ide.compute(partial(Gateway, ide.project.book.root, Job()))
    choices = {"hand": t("plan.by_hand"), "set_up": t("plan.set_up_model"), "check": t("plan.only_check")}
    if gateway.available(ROLE):
        total = await wait_for(ide, t("plan.reading"), lambda job: planner.estimate(gateway))
        drafted = t("plan.by_chat") if gateway.model(ROLE) == PASTE else t("plan.by_model", total=total)
        choices = {"model": drafted} | {k: choices[k] for k in ("hand", "check")}
    return await ide.choose(t("plan.action"), choices, await ide.compute(planner.volume.summary)), gateway


async def _plan(ide: Ide) -> None:
    if not ide.editor.save() or not (planner := await _ask_volume(ide)):
        return
    way, gateway = await _ask_method(ide, planner)
    while way == "set_up":
        await setup.add_model(ide)
        way, gateway = await _ask_method(ide, planner)
    if way == "check":
        await _show_faults(ide, planner.volume)
    elif way == "hand":
        await ide.compute(planner.lay_out)
        await _propose_and_approve(ide, planner, None)
        ide.open(planner.volume.path(forms.BEATS))
        ide.notify(t("plan.laid_out"))
    elif way and await _propose_and_approve(ide, planner, gateway) and gateway.spent.calls:
        ide.notify(t("plan.spent", total=gateway.spent))


async def _propose_and_approve(ide: Ide, planner: Planner, gateway: Gateway | None) -> bool:
    """False if the author stops before the end."""

    def propose(job: Job) -> PlanProposal | None:
        if gateway:
            gateway.job = job
        return planner.propose(job, gateway)

    def approve_rest(job: Job) -> None:
        if gateway:
            gateway.job = job
        planner.approve_all(job, gateway)

    title, answer = t("plan.planning", volume=planner.volume.number), None
    try:
        while answer != "rest":
            if not (proposal := await wait_for(ide, title, propose, "large" if gateway else "")):
                break
            if not (answer := await _ask_approval(ide, planner, proposal)):
                ide.notify(t("plan.stopped", title=proposal.title))
                return False
            ide.changed()
        await ide.job(title, approve_rest)
    finally:
        ide.changed()
    if gateway:
        await _report_result(ide, planner.volume, in_background=answer == "rest")
    return True


async def _ask_approval(ide: Ide, planner: Planner, proposal: PlanProposal) -> str | None:
    if proposal.stage == "additions":
        old, new = (re.sub("^$", _BLANK, each, flags=re.M) for each in (proposal.old, proposal.text))
        view = DiffView(old, new, whole_lines=True)
        text = await ide.dialog(DiffScreen(proposal.title, view))
        if text is None:
            return None
        await ide.compute(partial(planner.accept, proposal, text.replace(_BLANK, "")))
        return "approve"
    answer = await ide.dialog(PlanApproval(ide, planner, proposal))
    if answer == "redo":
        await ide.ask(t("plan.feedback"), check=partial(planner.redo, proposal))
    return answer


async def _report_result(ide: Ide, volume: VolumeFiles, in_background: bool) -> None:
    """After work in the background the author may be typing, so nothing opens."""
    faults, unwritten = await ide.compute(lambda: (volume.faults(), volume.unwritten()))
    ide.notify(
        f"{volume.summary()} {t('plan.fault_count', count=len(faults)) if faults else t('plan.sound')}"
    )
    if not in_background and faults:
        await _show_faults(ide, volume)
    elif not in_background and unwritten:
        ide.open(volume.place(unwritten[0]))


async def _show_faults(ide: Ide, volume: VolumeFiles) -> None:
    rows = await ide.compute(lambda: [Row(fault.message, volume.locate(fault)) for fault in volume.faults()])
    if not rows:
        ide.notify(f"{volume.summary()} {t('plan.sound')}")
    elif place := await ide.choose(t("plan.action_check"), rows, volume.summary(), filterable=False):
        ide.open(*place)


async def check_plan(ide: Ide) -> None:
    """The volume whose planning file is open, or else the open chapter's."""
    book, path = ide.project.book, ide.editor.path
    if ide.editor.save():
        own = [
            n
            for kind in forms.FILES
            for n, file in volume_files(book.paths.outlines, kind).items()
            if file == path
        ]
        await _show_faults(ide, VolumeFiles(book, own[0] if own else book.volume_of(ide.chapter or 1)))
