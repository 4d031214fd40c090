"""Runs the pipeline's stages in order, skipping those whose recorded evidence still holds."""

from collections.abc import Callable, Iterator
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

_RUNNERS: dict[str, Callable[[RunContext], None]] = {
    "write": write_stage.run_stage,
    "review": review_stage.run_stage,
    "rewrite": rewrite_stage.run_stage,
    "deliver": deliver_stage.run_stage,
}
_PROVERS = {
    "write": write_stage.prove,
    "review": review_stage.prove,
    "rewrite": rewrite_stage.prove,
    "deliver": deliver_stage.prove,
}
_MOST_CAUSES = 3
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
    return _PROVERS[stage](project, scope)


class Pipeline:
    """With no `project`, it takes the lock on `root` itself, and creates the book there if needed."""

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
        self.job = self.progress.with_headline(job, lambda: self.gateway)
        self.gateway: Gateway = Gateway(root, self.job, run_cap=options.cap or None)
        self.state = PipelineState()
        self.skipped: list[str] = []

    def run(self) -> None:
        """Raises NeedsAuthor where continuing could spoil the book. Calling it again resumes."""
        with self._locked():
            states.save(self.root, self.state)
            try:
                if self.project:
                    self._resume()
                for stage in self.options.stages:
                    self._run_or_skip(stage)
                self.progress.left_open = [s for s in self.options.stages if s not in self.state.completed]
            finally:
                self.progress.add_costs(self.gateway)

    def make_book(self) -> None:
        """Run only until the book exists, for a caller that will open it and run the rest."""
        with self._locked():
            if "cocreate" in self.options.stages:
                self._run_or_skip("cocreate")
            states.save(self.root, self.state)
            self._context()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Validate the options, take the book's lock and load the state."""
        self._validate(self._load())  # Before the lock, whose file would be the first thing in a new folder.
        with ExitStack() as self._stack:
            if self.project is None and is_book(self.root):
                self.project = self._stack.enter_context(Project.writing(self.root, self.job))
            elif self.project is None:
                require_free(self.root)
                lock = BookLock(Layout(self.root).lock)
                lock.acquire(0)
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

    def _validate(self, state: PipelineState) -> None:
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
        roles = [role for stage in stages for role in _ROLES[stage]]
        if "rewrite" in stages:
            roles.append(options.role)
        for role in roles:
            if not gateway.available(role):
                raise NeedsAuthor("llm.no_model", role=role_label(role))

    def _context(self) -> RunContext:
        if self.project is None:
            create_from_prompt(self.root, self.state.prompt, self.job, self.gateway)
            self.project = self._stack.enter_context(closing(Project(Book(self.root), None)))
            self.job.warn(t("pipeline.book_made", title=self.project.book.title, path=self.root))
        return RunContext(
            self.project, self.options, self.job, self.gateway, self.progress, self.state.prompt
        )

    def _resume(self) -> None:
        run = self._context()
        run.project.sync(self.job)
        if {"write", "review", "rewrite"} & set(self.options.stages):
            rewrite_stage.finish_passed(run)
        if self.options.restart:
            for number in run.project.book.chapters():
                rewrite_stage.forget_failure(run.task(number))

    def _prove(self, stage: str) -> Proof:
        return prove(self.project, self.state, stage, self.options.scope)

    def _run_or_skip(self, stage: str) -> None:
        state, progress, name = self.state, self.progress, t(f"pipeline.stage_{stage}")
        progress.stage, progress.chapter, progress.total, progress.seconds_left = stage, 0, 0, None
        self.job.status(t("pipeline.checking"))
        if stage in state.completed and self._recheck(stage):
            self.skipped.append(stage)
            self.job.status(t("pipeline.skipped", stage=name))
            return states.save(self.root, state)
        if stage in state.evidence and state.evidence[stage].status == "stale":
            self.job.warn(
                t("pipeline.reopened", stage=name, cause=_first_causes(state.evidence[stage].missing))
            )
        states.save(self.root, state)
        try:
            before = self._chapter_hashes()
            self._run_stage(stage)
            proof = self._prove(stage)
            if not proof.missing:
                state.verified(stage, self.options.scope, proof)
            elif self._edited_since(before):
                state.reopen(stage, proof.missing)
            else:
                raise NeedsAuthor("pipeline.unproven", stage=name, cause=_first_causes(proof.missing))
        except UserError as error:
            state.reopen(stage, [], str(error), "invalid")
            raise
        finally:
            self._recheck_others(stage)

    def _chapter_hashes(self) -> dict[int, str]:
        book = self.project and self.project.book
        return {number: review_results.sha_of(book, number) for number in book.chapters()} if book else {}

    def _edited_since(self, before: dict[int, str]) -> bool:
        """Whether the author edited a chapter meanwhile. That leaves the stage open, but is not an error."""
        project = self.project
        for number, sha in self._chapter_hashes().items():
            row = project.ledger.chapter(number) if project and sha != before.get(number) else None
            ours = sha == before.get(number) or (row and (row.origin, row.text_sha256) == ("model", sha))
            if not ours or (project and project.unsaved(number)):
                return True
        return False

    def _run_stage(self, stage: str) -> None:
        self.gateway.limit_time(None)
        if stage != "cocreate":
            run, note = self._context(), self.options.note
            if stage == "write" and note is not None and note != self.state.note:
                approvals.leave_note(run.project, note)
                self.state.note = note
                states.save(self.root, self.state)
            return _RUNNERS[stage](run)
        if self.ask is None:
            raise UsageError("pipeline.no_terminal")
        cocreate_stage.run_stage(self.root, self.state, self.gateway, self.ask)

    def _recheck(self, stage: str, *, ours: bool = False) -> bool:
        """Reopen a completed stage unless its evidence holds. With `ours`, changed files are allowed."""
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

    def _recheck_others(self, stage: str) -> None:
        """Check the other completed stages: this one may have changed their files or undone their work."""
        order = self.state.stages.index
        try:
            for other in [name for name in self.state.completed if name != stage]:
                self._recheck(other, ours=order(other) < order(stage))
        finally:
            states.save(self.root, self.state)


def _first_causes(missing: list[str]) -> str:
    causes = missing[:_MOST_CAUSES]
    if len(missing) > _MOST_CAUSES:
        causes.append(t("pipeline.and_more", count=len(missing) - _MOST_CAUSES))
    return t("pipeline.separator").join(causes)
