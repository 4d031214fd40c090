"""Two versions of the open text, put side by side for the author. Both go to history whatever is chosen."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import files
from webnovel_tui.text.diff import Hunk
from webnovel_tui.tui.editor.buffer import Buffer, read_limited
from webnovel_tui.tui.editor.diffscreen import DiffScreen
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.widgets import clipboard

if TYPE_CHECKING:
    from webnovel_tui.tui.editor.pane import EditorPane


def insist(pane: EditorPane, buffer: Buffer) -> None:
    """The author asked to save, so whatever stands in the way is put to them."""

    async def put(question: Callable[[], Awaitable[None]]) -> None:
        try:
            await question()
        except UserError as error:
            pane.alarm(str(error))

    buffer.insist()
    if not pane.save():
        if not buffer.rescue:
            clipboard.copy(pane.app, pane.text)
            pane.alarm(t("editor.copied"))
        elif buffer.undecided:
            pane.area.in_background(partial(put, partial(_with_disk, pane, buffer)))
    elif pane.book.read_only:
        pane.area.may_edit()  # Which says why not.
    elif pane.copy:
        pane.area.in_background(partial(put, partial(_with_copy, pane, buffer, pane.copy)))
    else:
        pane.notify(t("editor.saved"), timeout=1.5)


async def _with_disk(pane: EditorPane, buffer: Buffer) -> None:
    mine, base, disk = pane.text, buffer.saved, buffer.read() or ""
    unchanged = {line.strip() for line in base.split("\n")}

    def is_mine(hunk: Hunk) -> bool:
        """What only the other writer touched starts out as theirs."""
        ours, theirs = ({line.strip() for line in side.split("\n")} - {""} for side in (hunk.new, hunk.old))
        if ours - unchanged or disk == base:
            return True
        return not (theirs - unchanged) and bool(theirs - ours)  # Only a cut: mine if they still have it.

    view = DiffView(disk, mine, labels=(t("editor.theirs"), t("editor.mine")), accept=is_mine)
    buttons = t("editor.all_theirs"), t("editor.all_mine")
    title = t("editor.conflict_title", name=buffer.path.stem)
    text = await pane.app.push_screen_wait(DiffScreen(title, view, t("editor.conflict_about"), buttons))
    if text is not None and buffer is pane.buffer:
        buffer.settle(pane.text, disk)
        pane.replace_text(text)
        pane.save()
        pane.post_message(pane.Saved(buffer.path))


async def _with_copy(pane: EditorPane, buffer: Buffer, copy: Path) -> None:
    """A second file for the same chapter, as a sync client leaves. It ends up in history."""
    mine, theirs = pane.text, read_limited(copy)
    if theirs is not None:
        labels = t("editor.copy_left"), t("editor.copy_taken")
        view = DiffView(mine, theirs, labels=labels, accept=lambda hunk: not hunk.old.strip())
        title = t("editor.conflict_title", name=copy.name)
        text = await pane.app.push_screen_wait(DiffScreen(title, view, t("editor.copy_about")))
        if text is None or buffer is not pane.buffer or pane.text != mine:
            return
        if not (pane.save() if text == mine else pane.take(text, "merge")):
            return
        buffer.keep(read_limited(copy) or theirs, "copy")
        files.remove(copy)
    pane.copies[buffer.number] = [path for path in pane.copies.get(buffer.number, ()) if path != copy]
    pane.show_state()
