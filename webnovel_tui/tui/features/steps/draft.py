"""Step 2 in the IDE: a take arriving beside the current text, and the decision on it."""

from collections.abc import Iterable
from functools import partial

from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.text.prose import body, count, shorten
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.features.models import setup
from webnovel_tui.tui.features.steps import brief
from webnovel_tui.tui.features.steps.approval import Approval, Hunks
from webnovel_tui.tui.features.steps.step_jobs import read_task, run_task
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, WARN, line, plain
from webnovel_tui.workflows.write import brief_step, draft_step
from webnovel_tui.workflows.write.task import Take, Task


class TakeScreen(Approval):
    DEFAULT_CSS = """
    TakeScreen .columns { height: 1fr; }
    TakeScreen VerticalScroll { width: 1fr; padding: 0 1; }
    """
    AUTO_FOCUS = "#take"

    def __init__(
        self, ide: Ide, title: str, choices: dict[str, str], old: str, new: str = "", warning: str = ""
    ) -> None:
        super().__init__(ide, title, choices, warning)
        self._old, self._words = old, Static()
        self._take = VerticalScroll(self._words, id="take", classes="box")
        self.show(new)

    def body(self) -> Iterable[Widget]:
        now = VerticalScroll(Static(plain(self._old)), classes="box")
        now.border_title = plain(t("steps.current_text", count=count(self._old)))
        now.display = count(self._old) > 0
        if str(self.text):
            yield Static(plain(self.text, WARN))
        yield Horizontal(now, self._take, classes="columns")

    def show(self, text: str) -> None:
        self._words.update(plain(text) if text else plain(t("steps.awaiting_model"), MUTED))
        self._take.border_title = plain(t("steps.take_text", count=count(text)))


class _Streaming(TakeScreen):
    CLOSE = "steps.hide"

    def on_mount(self) -> None:
        self._take.anchor()


async def by_hand(ide: Ide, number: int) -> None:
    options = {"write": t("steps.write_myself"), "model": t("steps.set_up_model")}
    chosen = await ide.choose(t("write.step_2"), options, t("steps.no_text_yet", key=ide.key("next_step")))
    if chosen == "write":
        ide.open(number)
    elif chosen and await setup.add_model(ide):
        await draft(ide, number)


async def draft(ide: Ide, number: int, again: bool = False) -> None:
    if not (await read_task(ide, number, lambda task: task.can_ask("writer")) or await setup.add_model(ide)):
        return
    if await read_task(ide, number, lambda task: brief_step.missing_outline(task) and not task.work.note):
        await brief.note(ide, number)

    def work(task: Task) -> Take:
        if again and (earlier := draft_step.waiting(task)):
            draft_step.reject(task, earlier)
        return draft_step.draft(task)

    old = await read_task(ide, number, lambda task: task.text)
    screen = _Streaming(
        ide, t("write.doing_2", chapter=ide.project.book.label(number)), {"x": t("shell.stop")}, old
    )
    ide.app.push_screen(screen, lambda answer: ide.run("stop_job") if answer else None)
    try:
        take = await run_task(ide, number, work, streamed=screen.show)
    finally:
        watched = screen.is_active
        screen.answer(None)
    if watched:
        await _decide(ide, number, take)
    else:
        ide.notify(t("steps.take_ready", chapter=ide.project.book.label(number), key=ide.key("step_choices")))


async def waiting(ide: Ide, number: int) -> None:
    if take := await read_task(ide, number, draft_step.waiting):
        await _decide(ide, number, take)


async def _decide(ide: Ide, number: int, take: Take) -> None:
    old, new = await read_task(ide, number, lambda task: (task.text, draft_step.text_of(task, take)))
    # Enter never replaces the author's text: with text there, it opens the comparison.
    choices = {"enter": t("steps.compare" if count(old) else "steps.accept")}
    if not take.finished:
        choices = {"c": t("steps.carry_on"), "a": t("steps.accept_anyway")}
    elif count(old):
        choices["a"] = t("steps.replace_all")
    choices |= {"r": t("steps.new_take"), "x": t("steps.reject"), "p": t("llm.prompts")}
    title = t("steps.take_title", chapter=ide.project.book.label(number), number=take.number)
    warning = "" if take.finished else t("steps.unfinished")
    answer = await ide.dialog(TakeScreen(ide, title, choices, old, new, warning))
    text: str | None = new if answer in ("enter", "a") else None
    if answer == "enter" and count(old):
        view = DiffView(old, new, accept=lambda hunk: False, by_paragraph=True)
        if (text := await ide.dialog(Hunks(ide, title, view))) is None:
            return await _decide(ide, number, take)
    if text is not None and text != old:
        await run_task(ide, number, partial(draft_step.accept, take=take, old=old, text=text))
    elif answer in ("r", "c"):
        await draft(ide, number, again=answer == "r")
    elif answer == "x":
        await run_task(ide, number, partial(draft_step.reject, take=take))
    elif answer == "p":
        ide.run("prompts")


async def browse(ide: Ide, number: int) -> None:
    def rows(task: Task) -> list[Row]:
        texts = [(take, draft_step.text_of(task, take)) for take in reversed(task.work.takes)]
        return [
            Row(
                line(
                    t("steps.take_row", number=take.number, count=count(text)),
                    t(f"steps.take_{take.status}"),
                    (take.model, MUTED),
                    gap=" · ",
                ),
                take,
                shorten(body(text), 120),
            )
            for take, text in texts
        ]

    if not (found := await read_task(ide, number, rows)):
        ide.notify(t("steps.no_takes"))
    elif take := await ide.choose(t("steps.old_takes"), found):
        await _decide(ide, number, take)
