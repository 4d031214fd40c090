"""Notes in a chapter's text, and the idea inbox."""

from textual.widget import Widget

from webnovel_tui.i18n import t
from webnovel_tui.text import inline_notes
from webnovel_tui.text.inline_notes import MARK
from webnovel_tui.tui.features.editing.feature import confirm_edit
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, can_edit, writable
from webnovel_tui.tui.shell.ide import Ide


def _follows_long_note(text: str, offset: int) -> bool:
    line_start = text.rfind("\n", 0, offset) + 1
    return any(line_start < note.end <= offset for note in inline_notes.multiline(text))


async def add_note(ide: Ide) -> None:
    """Start a note at the cursor, after any selection. Inside a note, step out of it."""
    editor, area = ide.editor, ide.editor.area
    ide.bench.to_editor()
    end = editor.selection[1]
    if note := inline_notes.around(editor.text, end):
        area.select(note.end, note.end)
        return
    if not (await confirm_edit(ide) and area.may_edit()):
        return
    row, column = area.location_of(end)
    line, opening = area.document[row], MARK
    # A new title replaces the whole heading, and a note of several lines must end its last line.
    if line.startswith("#") or _follows_long_note(editor.text, end):
        column, opening = len(line), f"\n{MARK}"
    elif inline_notes.unclosed(line[:column]):  # It would pair up with the new note's own mark.
        ide.notify(t("notes.close_first"), "warning")
        return
    area.history.checkpoint()
    after = area.insert(opening + MARK, (row, column)).end_location
    area.move_cursor((after[0], max(0, after[1] - len(MARK))))


async def add_idea(ide: Ide) -> None:
    from webnovel_tui.tui.features.jottings.capture import capture

    await capture(ide)


def _notes_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.jottings.notes_pane import NotesPane

    return NotesPane(ide)


def _ideas_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.jottings.ideas_pane import IdeasPane

    return IdeasPane(ide)


FEATURE = Feature(
    actions=[
        Action(
            "add_note",
            "notes.add",
            add_note,
            key="alt+j",
            group="chapter",
            when=lambda ide: can_edit(ide) and ide.in_chapter,
        ),
        Action("list_notes", "notes.list", lambda ide: ide.show_pane("notes"), group="chapter"),
        Action("add_idea", "ideas.add", add_idea, key="alt+i", group="chapter", when=writable, anywhere=True),
        Action("list_ideas", "ideas.list", lambda ide: ide.show_pane("ideas"), group="chapter"),
    ],
    panes=[
        Pane("notes", "notes.pane", _notes_pane, order=72, reload_on=("changed",), occasional=True),
        Pane("ideas", "ideas.pane", _ideas_pane, order=73, reload_on=("changed",), occasional=True),
    ],
)
