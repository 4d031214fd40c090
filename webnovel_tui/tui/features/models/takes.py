"""Small edits: several takes on one passage, side by side. One can be used while the next still streams."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from textual import events
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.errors import Cancelled, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Gateway, Prose
from webnovel_tui.llm.providers import PASTE
from webnovel_tui.text.prose import count
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.features.models import setup
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.text import BAD, MUTED, plain
from webnovel_tui.workflows.write import small_edits
from webnovel_tui.workflows.write.small_edits import Kind, SmallEdit

_MIN_COLUMN_WIDTH = 36


class TakeColumn(Vertical):
    def __init__(self, number: int) -> None:
        self.words = Static(plain(t("llm.waiting"), MUTED))
        self.arriving = VerticalScroll(self.words)
        super().__init__(self.arriving)
        self.number = number
        self.view: DiffView | None = None
        self.border_title = plain(t("llm.take", number=number + 1))

    def stream(self, text: str) -> None:
        self.words.update(plain(text))
        self.arriving.scroll_end(animate=False)

    def finish(self, old: str, new: Prose) -> None:
        """A cut-off take's changes start as rejected, so that Enter alone cannot accept it."""
        view = DiffView(old, new.text, accept=lambda hunk: new.finished)
        growth = t("llm.growth", count=count(new.text) - count(old))
        self.border_subtitle = plain(growth if new.finished else t("llm.take_unfinished"))
        self.arriving.scroll_home(animate=False)
        self.add_class("written")
        self.mount(view)
        self.view = view


class TakesScreen(Dialog[str]):
    """Answers with the whole text as chosen."""

    DEFAULT_CSS = """
    TakesScreen #takes { height: 1fr; }
    TakesScreen TakeColumn { border: round $border-blurred; background: $background; }
    TakesScreen TakeColumn { border-title-color: $text; border-subtitle-color: $text-muted; }
    TakesScreen TakeColumn.written > VerticalScroll,
    TakesScreen.plain TakeColumn > DiffView { display: none; }
    TakesScreen.plain TakeColumn.written > VerticalScroll { display: block; }
    TakesScreen TakeColumn.current { border: heavy $primary; }
    """
    AUTO_FOCUS = ""
    CLOSE = "editor.diff_leave"

    def __init__(self, ide: Ide, edit: SmallEdit, gateway: Gateway, estimate: str) -> None:
        super().__init__(t(f"llm.action_{edit.kind}"), "full")
        self.ide, self.edit, self.gateway = ide, edit, gateway
        # Every pasted take is another trip to the browser.
        wanted = 1 if gateway.model("writer") == PASTE else gateway.settings.takes
        self.takes = [TakeColumn(number) for number in range(wanted)]
        self.current = 0
        self.written = 0
        self.row = Horizontal(*self.takes, id="takes")
        self.cost = Static(plain(t("llm.each_take", cost=estimate), MUTED))

    def body(self) -> Iterable[Widget]:
        return self.row, self.cost

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("enter", t("llm.use_take"), self.use),
            ("space", t("editor.diff_switch"), self.toggle_hunk),
            ("tab", t("llm.next_take"), lambda: self.show_take(self.current + 1)),
            ("ctrl+r", t("llm.plain_text"), self.toggle_plain_text),
            ("ctrl+n", t("llm.another_take"), self.another),
        ]

    def on_mount(self) -> None:
        self.ide.spawn(self._write_takes, self)

    async def _write_takes(self) -> None:
        while self.written < len(self.takes):
            take = self.takes[self.written]
            try:
                new = await self.ide.job(self.heading, partial(self._request_take, take.number), take.stream)
            except UserError as error:
                self._failed(error)
                return
            finally:
                if self.gateway.spent.calls:
                    self.cost.update(plain(t("llm.spent_now", cost=self.gateway.spent), MUTED))
            take.finish(self.edit.text, new)
            self.written += 1
            self.show_take(self.current)

    def _request_take(self, number: int, job: Job) -> Prose:
        self.gateway.job = job
        return small_edits.take(self.ide.project, self.edit, self.gateway, number)

    def _failed(self, error: UserError) -> None:
        """Mark the waiting takes as failed too, since they would fail the same way."""
        if isinstance(error, Cancelled) and not self.written:
            self.answer(None)
        for take in self.takes[self.written :]:
            take.add_class("failed").stream("")
        self.takes[self.written].words.update(plain(str(error), BAD))

    def another(self) -> None:
        if failed := self.query("TakeColumn.failed"):
            failed.remove_class("failed")
        elif self.written == len(self.takes):
            self.takes.append(TakeColumn(len(self.takes)))
            self.row.mount(self.takes[-1])
        else:
            self.ide.notify(t("llm.take_arriving"))  # Each press would cost a call.
            return
        self.show_take(self.written)
        self.ide.spawn(self._write_takes, self)

    def show_take(self, number: int) -> None:
        """Focus a take, and show as many columns as fit with it. `number` wraps around."""
        self.current = number % len(self.takes)
        room = max(1, (self.size.width - 4) // _MIN_COLUMN_WIDTH)
        first = max(0, self.current - room + 1)
        for take in self.takes:
            take.display = first <= take.number < first + room
            take.set_class(take.number == self.current, "current")
        take = self.takes[self.current]
        self.set_focus(take.arriving if self.has_class("plain") else take.view)

    def toggle_plain_text(self) -> None:
        """A thorough rewrite is easier to read without the diff marks."""
        self.toggle_class("plain")
        self.show_take(self.current)

    def toggle_hunk(self) -> None:
        if self.has_class("plain"):
            self.toggle_plain_text()
        elif view := self.takes[self.current].view:
            view.action_select()

    def use(self) -> None:
        if view := self.takes[self.current].view:
            self.answer(view.result)

    def on_key(self, event: events.Key) -> None:
        if by := {"left": -1, "shift+tab": -1, "right": 1}.get(event.key):
            event.stop()
            self.show_take(self.current + by)

    def on_resize(self) -> None:
        self.show_take(self.current)

    def on_descendant_focus(self) -> None:
        for take in self.takes:
            if self.focused in take.children and take.number != self.current:
                self.show_take(take.number)


async def small_edit(ide: Ide, kind: Kind) -> None:
    editor, project = ide.editor, ide.project
    if not editor.area.may_edit():
        return
    path, wanted = editor.path, SmallEdit.at(kind, editor.text, editor.selection, editor.number)
    if not Gateway(project.book.root, Job()).available("writer") and not await setup.add_model(ide):
        return
    if kind == "instruct":
        instruction = await ide.ask(t("llm.edit_instruct"), placeholder=t("llm.instruction_hint"))
        if not instruction:
            return
        wanted = replace(wanted, instruction=instruction)
    gateway = Gateway(project.book.root, Job())
    estimate = await ide.compute(lambda: gateway.estimate(small_edits.call(project, wanted)))
    chosen = await ide.dialog(TakesScreen(ide, wanted, gateway, str(estimate)))
    if chosen not in (None, wanted.text):
        if (editor.path, editor.text) != (path, wanted.text):
            raise UserError("editor.moved_on")
        editor.take(str(chosen), "rewrite", generated=True)
    ide.changed()
