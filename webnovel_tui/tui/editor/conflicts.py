"""The diff screens for two versions of the open text: a conflict with the file, or a duplicate file."""

from webnovel_tui.i18n import t
from webnovel_tui.text.diff import Hunk
from webnovel_tui.tui.editor.diffscreen import DiffScreen
from webnovel_tui.tui.editor.diffview import DiffView


def _paragraphs(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {""}


def with_disk(name: str, *, mine: str, disk: str, base: str) -> DiffScreen:
    """`base` is the last saved text. A change that only the other program made starts out as theirs."""
    unchanged = _paragraphs(base)

    def is_mine(hunk: Hunk) -> bool:
        ours, theirs = _paragraphs(hunk.new), _paragraphs(hunk.old)
        if ours - unchanged or disk == base:
            return True
        # I added nothing here, so it is mine only if I deleted something and they added nothing.
        return not (theirs - unchanged) and bool(theirs - ours)

    view = DiffView(disk, mine, labels=(t("editor.theirs"), t("editor.mine")), accept=is_mine)
    buttons = t("editor.all_theirs"), t("editor.all_mine")
    return DiffScreen(t("editor.conflict_title", name=name), view, t("editor.conflict_about"), buttons)


def with_duplicate(name: str, *, mine: str, theirs: str) -> DiffScreen:
    """Only the paragraphs that the duplicate adds start out as taken."""
    labels = t("editor.copy_left"), t("editor.copy_taken")
    view = DiffView(mine, theirs, labels=labels, accept=lambda hunk: not hunk.old.strip())
    return DiffScreen(t("editor.conflict_title", name=name), view, t("editor.copy_about"))
