"""The run as it goes: its stages, what it has to say, and the text as it arrives."""

from collections.abc import Sequence

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.tui.features.pipeline.feature import PipelineRunState
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, GOOD, HEADING, MUTED, WARN, Words, line, lines, plain
from webnovel_tui.workflows.pipeline import diagnosis, outcome
from webnovel_tui.workflows.pipeline import state as states
from webnovel_tui.workflows.pipeline.options import STAGES
from webnovel_tui.workflows.pipeline.state import PipelineState

_TICK_SECONDS = 0.25
_TAIL, _NOTICES = 1500, 200
_LOOKS = {"running": ("●", ACCENT), "verified": ("✓", GOOD), "pending": ("○", MUTED)}


def _action(key: str, label: str, action: str) -> Key:
    return Key(key, label, "act", row=False, arguments=(action,))


def _tail(text: str) -> str:
    """With no blank lines, since the pane may be four rows high."""
    return "\n".join(filter(str.strip, text[-_TAIL:].split("\n")))


class WatchPane(ListPane):
    EMPTY = "pipeline.pane_empty"
    ENTER = "pipeline.read_all"
    DEFAULT_CSS = "WatchPane .pane-body.wide > Rows { max-width: 30%; }"
    KEYS = (
        _action("p", "pipeline.key_pause", "pause_run"),
        _action("s", "pipeline.key_start", "start_run"),
        _action("r", "pipeline.key_resume", "resume_run"),
        _action("n", "pipeline.key_note", "note_next"),
        _action("m", "pipeline.morning", "show_morning"),
        _action("a", "pipeline.key_assets", "assets"),
        Key("d", "pipeline.key_diagnose", "diagnose", row=False),
    )

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        self.project, self.night = ide.project, ide.state(PipelineRunState)
        self._listed: object = None
        self._headline = self._text = ""

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        night = self.night
        if not self.display or night.progress is None:
            return
        if (listed := (night.running, night.progress.stage, len(night.notices))) != self._listed:
            self._listed = listed
            self.reload()
        if (headline := plain(self.heading())).plain != self._headline:
            self._headline = headline.plain
            self.show_heading(headline)
        if night.running and night.text != self._text:
            self._text = night.text
            self.show_detail(_tail(night.text))

    def follows_end(self) -> bool:
        return self.night.running

    def load(self) -> Sequence[Row]:
        state, night = states.load(self.project.book.root), self.night
        rows = [self._stage(state, stage) for stage in state.stages if stage in STAGES]
        notices = list(enumerate(night.notices))[: -_NOTICES - 1 : -1]
        return rows + [
            Row(plain(" ".join(text.split()), MUTED), detail=text, id=str(at)) for at, text in notices
        ]

    def _stage(self, state: PipelineState, stage: str) -> Row:
        night, evidence = self.night, state.evidence.get(stage)
        status: str = "verified" if stage in state.completed else evidence.status if evidence else "pending"
        if night.running and night.progress and night.progress.stage in state.stages:
            ahead = state.stages.index(stage) - state.stages.index(night.progress.stage)
            status = "pending" if ahead > 0 else status if ahead else "running"
        told = [evidence.message, *evidence.missing] if evidence and not night.running else []
        text = line(
            _LOOKS.get(status, ("!", WARN)),
            t(f"pipeline.stage_{stage}"),
            (t(f"pipeline.short_{status}"), MUTED),
        )
        return Row(text, detail=lines(filter(None, told)), id=stage)

    def heading(self) -> Words:
        night, progress = self.night, self.night.progress
        if not (night.running and progress):
            return ""
        chapter = self.project.book.label(progress.chapter) if progress.chapter else ""
        doing = t("pipeline.pausing_short") if progress.pause.is_set() else progress.doing
        return line(
            (progress.headline(), HEADING), chapter * (chapter not in doing), (doing, MUTED), gap="  "
        )

    def detail(self, row: Row) -> Words:
        night = self.night
        if night.running:
            return _tail(night.text)
        return row.detail if row.id not in STAGES else night.ending or row.detail or self._stopped()

    def _stopped(self) -> Words:
        """Why the last run ended, whichever stage the cursor is on."""
        return next((row.detail for row in self.rows.rows if str(row.detail)), "")

    async def choose(self, row: Row) -> None:
        await self.ide.view(t("pipeline.pane"), row.detail if str(row.detail) else self.detail(row))

    def offers(self, key: Key, row: Row) -> bool:
        return bool(str(row.detail) or str(self.detail(row)))

    def keys(self) -> Sequence[Key]:
        actions = self.ide.registry.actions
        return [
            key
            for key in self.KEYS
            if (actions[str(key.arguments[0])].when(self.ide) if key.arguments else not self.night.running)
            and (key.key not in "rd" or self.rows.rows)
        ]

    def act(self, action: str) -> None:
        self.ide.run(action)

    async def diagnose(self) -> None:
        def check(job: Job) -> list[str]:
            return outcome.diagnosis(
                diagnosis.stage_statuses(self.project, states.load(self.project.book.root))
            )

        await self.ide.view(
            t("pipeline.key_diagnose"), lines(await self.ide.job(t("pipeline.checking"), check))
        )
