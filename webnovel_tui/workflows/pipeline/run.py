"""A run: each stage in turn, skipped only if its evidence still holds, and marked only once it does."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.errors import NeedsAuthor, UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.llm.settings import ALIASES, ROLES, role_label
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout, is_book
from webnovel_tui.storage.lock import BookLock
from webnovel_tui.workflows.init.create import require_free
from webnovel_tui.workflows.init.from_prompt import create_from_prompt
from webnovel_tui.workflows.pipeline import (
    approvals,
    cocreate_stage,
    deliver_stage,
    review_results,
    review_stage,
    rewrite_stage,
    write_stage,
)
from webnovel_tui.workflows.pipeline import state as states
from webnovel_tui.workflows.pipeline.cocreate_stage import Ask
from webnovel_tui.workflows.pipeline.options import Options, Scope
from webnovel_tui.workflows.pipeline.run_context import RunContext, RunProgress
from webnovel_tui.workflows.pipeline.state import PipelineState, Proof
from webnovel_tui.workflows.project import Project

_STAGES = {
    "write": (write_stage.run, write_stage.prove),
    "review": (review_stage.run, review_stage.prove),
    "rewrite": (rewrite_stage.run, rewrite_stage.prove),
    "deliver": (deliver_stage.run, deliver_stage.prove),
}
_ROLES = {
    "cocreate": (cocreate_stage.ROLE,),
    "write": ROLES,
    "review": ("reviewer",),
    "rewrite": ("reviewer", "extractor"),
    "deliver": (),
}


def prove(project: Project | None, state: PipelineState, stage: str, scope: Scope) -> Proof:
    if stage == "cocreate":
        return Proof(missing=[] if state.prompt.strip() else [t("pipeline.no_instruction")])
    if project is None:
        return Proof(missing=[t("pipeline.no_book_yet")])
    return _STAGES[stage][1](project, scope)


class Pipeline:
    """With no `project`, it takes the lock on `root` itself, and makes the book there if need be."""

    def __init__(
        self,
        root: Path,
        options: Options,
        job: Job,
        *,
        project: Project | None = None,
        ask: Ask | None = None,
        progress: RunProgress | None = None,
    ) -> None:
        self.root, self.options, self.project, self.ask = root, options, project, ask
        self.progress = progress or RunProgress()
        self.job = self.progress.framed(job, lambda: self.gateway)
        self.gateway: Gateway = Gateway(root, self.job, run_cap=options.cap or None)
        self.state = PipelineState()
        self.skipped: list[str] = []

    def run(self) -> None:
        """Raises NeedsAuthor where going on could spoil the book. The same call again carries on."""
        with self._held():
            states.save(self.root, self.state)
            try:
                if self.project:
                    self._catch_up()
                for stage in self.options.stages:
                    self._stage(stage)
                self.progress.left_open = [s for s in self.options.stages if s not in self.state.completed]
            finally:
                self.progress.count(self.gateway)

    def make_book(self) -> None:
        """Only as far as there being a book, for a caller that will open it and run the rest."""
        with self._held():
            if "cocreate" in self.options.stages:
                self._stage("cocreate")
            states.save(self.root, self.state)
            self._shift()

    @contextmanager
    def _held(self) -> Iterator[None]:
        self._check(self._load())  # Before the lock, whose file would be the first thing in a new folder.
        with ExitStack() as self._stack:
            if self.project is None and is_book(self.root):
                self.project = self._stack.enter_context(Project.writing(self.root, self.job))
            elif self.project is None:
                require_free(self.root)
                BookLock.acquire(lock := BookLock(Layout(self.root).lock), 0)
                self._stack.callback(lock.release)
            else:
                self.project.book.require_writable()
            if self.options.restart and states.path(self.root).exists():
                files.set_aside(states.path(self.root), Layout(self.root).damaged)
            self.state = self._load()
            yield

    def _load(self) -> PipelineState:
        options = self.options
        state = PipelineState() if options.restart else states.load(self.root)
        if state.stages != list(options.stages):
            state.stages, state.completed, state.evidence = list(options.stages), [], {}
        state.request = replace(options, prompt="", restart=False, note=None)
        # Co-creation starts from the prompt that was given, and ends in one that replaces it.
        if (given := options.prompt.strip()) and not ("cocreate" in state.completed and state.idea == given):
            if state.idea != given:
                state.dialogue, state.completed = [], [name for name in state.completed if name != "cocreate"]
            state.prompt = state.idea = given
        return state

    def _check(self, state: PipelineState) -> None:
        options, gateway = self.options, self.gateway
        stages, known = options.stages, [*gateway.settings.role_names, *ALIASES]
        if options.role not in known:
            raise UsageError("pipeline.unknown_role", name=options.role, known=", ".join(known))
        if "cocreate" in stages and "cocreate" not in state.completed and self.ask is None:
            raise UsageError("pipeline.no_terminal")
        first = next((stage for stage in stages if stage != "cocreate"), None)
        if first and not is_book(self.root):
            if first != "write":
                raise UserError("book.not_a_book", path=self.root)
            if not state.prompt and stages[0] != "cocreate":
                raise UsageError("pipeline.no_prompt", path=self.root)
        roles = [role for stage in stages for role in _ROLES[stage]] + [options.role] * ("rewrite" in stages)
        for role in roles:
            if not gateway.available(role):
                raise NeedsAuthor("llm.no_model", role=role_label(role))

    def _shift(self) -> RunContext:
        if self.project is None:
            create_from_prompt(self.root, self.state.prompt, self.job, self.gateway)
            self.project = self._stack.enter_context(closing(Project(Book(self.root), None)))
            self.job.warn(t("pipeline.book_made", title=self.project.book.title, path=self.root))
        return RunContext(
            self.project, self.options, self.job, self.gateway, self.progress, self.state.prompt
        )

    def _catch_up(self) -> None:
        shift = self._shift()
        shift.project.sync(self.job)
        if {"write", "review", "rewrite"} & set(self.options.stages):
            rewrite_stage.finish_passed(shift)
        for number in shift.project.book.chapters() if self.options.restart else ():
            rewrite_stage.try_afresh(shift.task(number))

    def _prove(self, stage: str) -> Proof:
        return prove(self.project, self.state, stage, self.options.scope)

    def _stage(self, stage: str) -> None:
        state, progress, name = self.state, self.progress, t(f"pipeline.stage_{stage}")
        progress.stage, progress.chapter, progress.total, progress.seconds_left = stage, 0, 0, None
        self.job.status(t("pipeline.checking"))
        if stage in state.completed and self._holds(stage):
            self.skipped.append(stage)
            self.job.status(t("pipeline.skipped", stage=name))
            return states.save(self.root, state)
        if stage in state.evidence and state.evidence[stage].status == "stale":
            self.job.warn(t("pipeline.reopened", stage=name, cause=summed_up(state.evidence[stage].missing)))
        states.save(self.root, state)
        try:
            before = self._texts()
            self._work(stage)
            proof = self._prove(stage)
            if not proof.missing:
                state.verified(stage, self.options.scope, proof)
            elif self._edited_since(before):
                state.reopen(stage, proof.missing)
            else:
                raise NeedsAuthor("pipeline.unproven", stage=name, cause=summed_up(proof.missing))
        except UserError as error:
            state.reopen(stage, [], str(error), "invalid")
            raise
        finally:
            self._review_others(stage)

    def _texts(self) -> dict[int, str]:
        book = self.project and self.project.book
        return {number: review_results.sha_of(book, number) for number in book.chapters()} if book else {}

    def _edited_since(self, before: dict[int, str]) -> bool:
        """By the author, whose work beside a run leaves a stage open but is no reason to stop."""
        project = self.project
        for number, sha in self._texts().items():
            row = project.ledger.chapter(number) if project and sha != before.get(number) else None
            ours = sha == before.get(number) or (row and (row.origin, row.text_sha256) == ("model", sha))
            if not ours or (project and project.unsaved(number)):
                return True
        return False

    def _work(self, stage: str) -> None:
        self.gateway.limit_time(None)
        if stage != "cocreate":
            shift, note = self._shift(), self.options.note
            if stage == "write" and note is not None and note != self.state.note:
                approvals.leave_note(shift.project, note)
                self.state.note = note
                states.save(self.root, self.state)
            return _STAGES[stage][0](shift)
        if self.ask is None:
            raise UsageError("pipeline.no_terminal")
        cocreate_stage.run(self.root, self.state, self.gateway, self.ask)

    def _holds(self, stage: str, *, ours: bool = False) -> bool:
        """If the changes since were `ours`, the files need not be as they were recorded."""
        proof, evidence = self._prove(stage), self.state.evidence.get(stage)
        if evidence is None:
            drift = [t("pipeline.no_evidence")]
        else:
            drift = proof.missing if ours else evidence.drift(proof)
        if drift:
            self.state.reopen(stage, drift)
        else:
            self.state.verified(stage, self.options.scope, proof)
        return not drift

    def _review_others(self, stage: str) -> None:
        """A stage's work may change what an earlier one recorded, or undo a later one."""
        order = self.state.stages.index
        try:
            for other in [name for name in self.state.completed if name != stage]:
                self._holds(other, ours=order(other) < order(stage))
        finally:
            states.save(self.root, self.state)


def summed_up(missing: list[str]) -> str:
    more = [t("pipeline.and_more", count=len(missing) - 3)] * (len(missing) > 3)
    return t("pipeline.separator").join(missing[:3] + more)
