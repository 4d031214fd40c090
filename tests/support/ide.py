"""Drive the real IDE through Pilot.

async with running(book_root) as ui:
    await ui.press("ctrl+g")
    await ui.type("12")
    await ui.press("enter")
    await ui.see("第12章")
"""

import asyncio
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path

from textual import events
from textual._context import visible_screen_stack
from textual.keys import _character_to_key

from webnovel_tui.storage import userdirs
from webnovel_tui.tui.app import NovelApp
from webnovel_tui.tui.shell import exit_backup
from webnovel_tui.tui.shell.saved_state import SavedState
from webnovel_tui.workflows.project import Project

PATIENCE = float(os.environ.get("WEBNOVEL_TEST_PATIENCE", "30"))
SMALL = (80, 24)


class Driver:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.ide = pilot.app.ide

    def screen(self):
        """What the author sees, as lines of text."""
        return "\n".join(strip.text for strip in self._strips())

    def within(self, widget):
        """The part of the screen that `widget` covers."""
        left, top, right, bottom = widget.region.corners
        return "\n".join(strip.crop(left, right).text for strip in self._strips()[top:bottom])

    def _strips(self):
        """Drawn without the screens behind it, a dialog would keep a blank background from then on."""
        visible_screen_stack.set(self.app._background_screens)
        return self.app.screen._compositor.render_strips()

    async def until(self, condition, what="the condition"):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert_no_fault(self.app)
            assert time.monotonic() < deadline, f"Waited in vain for {what}:\n{self.screen()}"
            await asyncio.sleep(0.03)
        return result

    async def see(self, *texts):
        await self.until(lambda: all(text in self.screen() for text in texts), texts)

    async def gone(self, text):
        await self.until(lambda: text not in self.screen(), f"{text!r} to go")

    async def told(self, text):
        """Wait for a notification that holds `text`."""
        await self.until(lambda: any(text in message for _, message in self.ide.messages), text)

    async def idle(self):
        """Wait until no thread is at work. Dialogs may still be open."""
        for _ in range(2):
            await self.until(lambda: not (self.ide.jobs.threads or self.ide.jobs.running), "work to end")
            await self.pilot.pause(0.01)

    async def press(self, *keys):
        for key in keys:
            self._send(key)
            await self._settle()

    async def type(self, text):
        """One burst, as an input method sends it. `pilot.press` would drop Chinese punctuation."""
        for character in text:
            self._send("enter" if character == "\n" else character)
        await self._settle()

    async def burst(self, *keys):
        """Keys with no pause between them, as a fast typist or a slow connection delivers them."""
        for key in keys:
            self._send(key)
        await self._settle()

    async def _settle(self):
        await self.pilot.pause(0.01)
        await self.until(lambda: not self.app.typeahead.busy, "the keys to be taken")
        if self.app.is_running:  # A typed character may still be in the focused widget's queue.
            await self.app.typeahead._settle(thorough=False)

    def _send(self, key):
        character = key if len(key) == 1 else {"space": " ", "enter": "\r"}.get(key)
        self.app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, character))

    async def run(self, action_id):
        assert self.ide.registry.actions[action_id].enabled(), f"{action_id} is not on offer"
        self.app.call_later(self.ide.run, action_id)
        await self.pilot.pause(0.01)
        await self.until(lambda: not self.ide.awaited, f"{action_id} to get ready")

    async def click(self, text, **options):
        """Click the last place on the screen that shows `text`."""
        from rich.cells import cell_len

        before = None
        while before != (before := self.screen()) or text not in before:  # A dialog settles over two frames.
            await self.see(text)
            await self.pilot.pause(0.03)
        y, row = [(y, row) for y, row in enumerate(self.screen().split("\n")) if text in row][-1]
        await self.pilot.click(offset=(cell_len(row[: row.rindex(text)]), y), **options)


def assert_no_fault(app):
    log = userdirs.config_dir() / "errors.log"
    assert not log.exists(), log.read_text(encoding="utf-8")
    if app.fault:
        raise app.fault


@asynccontextmanager
async def running(root=None, chapter=None, size=(120, 36), extra=(), first_run=False, toasts=False):
    """Yields once the book is synced. Any unexpected exception inside the IDE fails the test."""
    if not first_run:
        SavedState.load().model_copy(update={"taught": True}).save()
    app = NovelApp(Project.open(Path(root)) if root else None, chapter, extra)
    async with app.run_test(size=size, notifications=toasts) as pilot:
        ui = Driver(pilot)
        await ui.until(lambda: not root or (app.ide.session and app.ide.session.listed), "the book to open")
        yield ui
        if app.ide.session and app.is_running:
            await app.ide.session.close()
    exit_backup.wait()
    assert_no_fault(app)


@asynccontextmanager
async def showing(project, pane, *texts):
    project.close()
    async with running(project.book.root) as ui:
        await ui.run(f"show_{pane}")
        body = await ui.ide.show_pane(pane)
        await ui.until(lambda: texts[0] in ui.within(body), texts)
        await ui.see(*texts)
        ui.ledger = ui.ide.project.ledger
        yield ui


async def pick(ui, words):
    await ui.burst("/", *words, "enter")
