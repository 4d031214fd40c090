"""Finishing a chapter with one key, and the card that it ends on."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.errors import ContinuityWarned, NamesPending, ReviewBlocked
from webnovel_tui.i18n import t
from webnovel_tui.text.prose import count, shorten
from webnovel_tui.tui.features.steps import high_warnings
from webnovel_tui.tui.features.steps.step_jobs import read_task, run_task
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.text import GOOD, HEADING, MUTED, WARN, Words, line, lines, pad, plain
from webnovel_tui.workflows.write.closing import Closing, closing
from webnovel_tui.workflows.write.driver import Run
from webnovel_tui.workflows.write.next_move import Move, next_move
from webnovel_tui.workflows.write.task import Task

_FACTS_SHOWN = 4
_LABEL_CELLS = 9


class ClosingCard(Dialog[str]):
    """Answers with the id of the action to take next."""

    CLOSE = "shell.close"
    DEFAULT_CSS = "ClosingCard Static { text-wrap: nowrap; text-overflow: ellipsis; }"

    def __init__(self, ide: Ide, number: int, closed: Closing, polished: int) -> None:
        super().__init__(t("finish.done", chapter=ide.project.book.label(number)))
        self.ide, self.closed, self.polished = ide, closed, polished

    def body(self) -> Iterable[Widget]:
        closed = self.closed
        polished = t("finish.polished", count=self.polished) if self.polished else ""
        sections: dict[str, Sequence[Words]] = {
            "finish.length": [line(t("finish.characters", count=closed.characters), (polished, MUTED))],
            "finish.summary": [shorten(closed.summary, 60)] if closed.summary else [],
            "finish.appearing": [t("finish.comma").join(closed.appearing)] if closed.appearing else [],
            "finish.remembered": self._remembered(),
            "finish.unfinished": [plain(words, WARN) for words in closed.unfinished[:_FACTS_SHOWN]],
            "finish.backup": [self._backup()],
        }
        yield Static(
            lines(
                line(pad(plain("" if place else t(label), HEADING), _LABEL_CELLS), row)
                for label, rows in sections.items()
                for place, row in enumerate(rows)
            )
        )

    def _remembered(self) -> list[Words]:
        facts = self.closed.facts
        rows: list[Words] = [shorten(fact, 60) for fact in facts[:_FACTS_SHOWN]]
        if len(facts) > _FACTS_SHOWN:
            rows.append(plain(t("finish.more_facts", count=len(facts) - _FACTS_SHOWN), MUTED))
        if not facts:
            rows.append(plain(t("finish.no_facts", key=self.ide.key("note_selection")), MUTED))
        if self.closed.held:
            rows.append(plain(t("finish.held", count=self.closed.held), WARN))
        return rows

    def _backup(self) -> Content:
        if not self.closed.backed_up:
            return plain(t("finish.as_imported"), MUTED)
        if not self.closed.copied:
            return plain(t("finish.not_copied"), WARN)
        return plain(t("finish.backed_up"), GOOD)

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("c", t("finish.copy"), partial(self.answer, "copy_chapter")),
            ("p", t("preview.title"), partial(self.answer, "phone_preview")),
            ("enter", t("steps.next_chapter"), partial(self.answer, "next_chapter")),
        ]


async def finish(ide: Ide, number: int) -> str | None:
    """Returns what the author chose on the card, if it came to that."""
    label, key, path = ide.project.book.label(number), ide.key("finish_chapter"), ide.editor.path
    if not await read_task(ide, number, lambda task: count(task.text)):
        ide.notify(t("finish.no_text", chapter=label, key=key))
        return None
    ide.app.clear_notifications()  # One may still say that the chapter is not finished.
    if closed := await read_task(ide, number, _closing_if_done):
        return await ide.dialog(ClosingCard(ide, number, closed, polished=0))
    try:
        closed, polished = await run_task(ide, number, _take_steps)
    except ContinuityWarned:
        return await finish(ide, number) if await high_warnings.decide(ide, number) else None
    except (ReviewBlocked, NamesPending) as error:
        blocked = isinstance(error, ReviewBlocked)
        ide.notify(t("finish.blocked" if blocked else "finish.names", chapter=label, key=key), "warning")
        if ide.chapter == number:
            # Not awaited, so that the chapter is free for its next step at once.
            ide.show_pane("review" if blocked else "queue")
        return None
    if ide.editor.path != path or ide.editor.dirty or ide.has_dialog:
        # The author has gone on to something else, and a card would take their keys.
        ide.notify(t("finish.done", chapter=label))
        return None
    return await ide.dialog(ClosingCard(ide, number, closed, polished))


def _closing_if_done(task: Task) -> Closing | None:
    task.require_sound()
    return closing(task) if next_move(task) is Move.NEXT_CHAPTER else None


def _take_steps(task: Task) -> tuple[Closing, int]:
    steps = Run(task, finishing=True)
    steps.until()
    return closing(task), steps.polished
