"""The pipeline pane: a run's stages, its notices, and the text as it streams."""

from collections.abc import Sequence
from functools import partial

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.tui.features.pipeline.run_state import PipelineRunState
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, GOOD, HEADING, MUTED, WARN, Words, line, lines, plain
from webnovel_tui.workflows.pipeline import diagnosis, outcome
from webnovel_tui.workflows.pipeline import state as states
from webnovel_tui.workflows.pipeline.options import STAGES
from webnovel_tui.workflows.pipeline.state import PipelineState

_TICK_SECONDS = 0.25
_TAIL_CHARACTERS, _MOST_NOTICES = 1500, 200
_STATUS_MARKS = {"running": ("●", ACCENT), "verified": ("✓", GOOD), "pending": ("○", MUTED)}
# Key, label and action id.
_ACTION_KEYS = (
    ("p", "pipeline.key_pause", "pause_run"),
    ("s", "pipeline.key_start", "start_run"),
    ("r", "pipeline.key_resume", "resume_run"),
    ("n", "pipeline.key_note", "note_next"),
    ("m", "pipeline.morning", "show_morning"),
    ("a", "pipeline.key_assets", "assets"),
)


def _tail(text: str) -> str:
    """The end of the text, with no blank lines, since the pane may be four rows high."""
    return "\n".join(filter(str.strip, text[-_TAIL_CHARACTERS:].split("\n")))


class WatchPane(ListPane):
    EMPTY = "pipeline.pane_empty"
    ENTER = "pipeline.read_all"
    DEFAULT_CSS = "WatchPane .pane-body.wide > Rows { max-width: 30%; }"

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.project, self.run_state = ide.project, ide.state(PipelineRunState)
        self._listed: object = None
        self._headline = self._text = ""

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        run = self.run_state
        if not self.display or run.progress is None:
            return
        if (listed := (run.running, run.progress.stage, len(run.notices))) != self._listed:
            self._listed = listed
            self.reload()
        if (headline := plain(self.heading())).plain != self._headline:
            self._headline = headline.plain
            self.show_heading(headline)
        if run.running and run.text != self._text:
            self._text = run.text
            self.show_detail(_tail(run.text))

    def follows_end(self) -> bool:
        return self.run_state.running

    def load(self) -> Sequence[Row]:
        state, run = states.load(self.project.book.root), self.run_state
        rows = [self._stage_row(state, stage) for stage in state.stages if stage in STAGES]
        notices = list(enumerate(run.notices))[-_MOST_NOTICES:][::-1]
        return rows + [
            Row(plain(" ".join(text.split()), MUTED), detail=text, id=str(at)) for at, text in notices
        ]

    def _stage_row(self, state: PipelineState, stage: str) -> Row:
        run, evidence = self.run_state, state.evidence.get(stage)
        status: str = evidence.status if evidence else "pending"
        if stage in state.completed:
            status = "verified"
        if run.running and run.progress and run.progress.stage in state.stages:
            ahead = state.stages.index(stage) - state.stages.index(run.progress.stage)
            if ahead == 0:
                status = "running"
            elif ahead > 0:
                status = "pending"
        messages = [evidence.message, *evidence.missing] if evidence and not run.running else []
        text = line(
            _STATUS_MARKS.get(status, ("!", WARN)),
            t(f"pipeline.stage_{stage}"),
            (t(f"pipeline.short_{status}"), MUTED),
        )
        return Row(text, detail=lines(filter(None, messages)), id=stage)

    def heading(self) -> Words:
        run, progress = self.run_state, self.run_state.progress
        if not (run.running and progress):
            return ""
        chapter = self.project.book.label(progress.chapter) if progress.chapter else ""
        doing = t("pipeline.pausing_short") if progress.pause.is_set() else progress.doing
        return line(
            (progress.headline(), HEADING), "" if chapter in doing else chapter, (doing, MUTED), gap="  "
        )

    def detail(self, row: Row) -> Words:
        run = self.run_state
        if run.running:
            return _tail(run.text)
        if row.id not in STAGES:
            return row.detail
        return run.ending or row.detail or self._why_stopped()

    def _why_stopped(self) -> Words:
        """Why the last run ended, whichever stage the cursor is on."""
        return next((row.detail for row in self.rows.rows if str(row.detail)), "")

    async def choose(self, row: Row) -> None:
        await self.ide.view(t("pipeline.pane"), row.detail if str(row.detail) else self.detail(row))

    def offers(self, key: Key, row: Row) -> bool:
        return bool(str(row.detail) or str(self.detail(row)))

    def keys(self) -> Sequence[Key]:
        has_run = bool(self.rows.rows)
        keys = [
            Key(key, label, partial(self.ide.run, action), row=False)
            for key, label, action in _ACTION_KEYS
            if self.ide.registry.actions[action].enabled() and (has_run or action != "resume_run")
        ]
        if has_run and not self.run_state.running:
            keys.append(Key("d", "pipeline.key_diagnose", self.diagnose, row=False))
        return keys

    async def diagnose(self) -> None:
        def check(job: Job) -> list[str]:
            return outcome.diagnosis(
                diagnosis.stage_statuses(self.project, states.load(self.project.book.root))
            )

        await self.ide.view(
            t("pipeline.key_diagnose"), lines(await self.ide.job(t("pipeline.checking"), check))
        )
