"""Every note in the book, in reading order."""

from collections.abc import Sequence

from webnovel_tui.i18n import t
from webnovel_tui.text import inline_notes
from webnovel_tui.tui.shell.list_pane import ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, DeferredText, Words, line, plain
from webnovel_tui.workflows.jottings.notes import BookNote, in_book


class NotesPane(ListPane):
    EMPTY = "notes.none"
    WRAP = True
    # The open chapter and its text, which may be ahead of its file.
    _open = 0, ""
    _count = 0

    def reload(self) -> None:
        self._open = self.ide.editor.number, self.ide.editor.text
        super().reload()

    def load(self) -> Sequence[Row]:
        number, text = self._open
        notes = [note for note in in_book(self.ide.project.book) if note.chapter != number]
        if number:
            notes += [BookNote(number, *note) for note in inline_notes.listed(text)]
        notes.sort(key=lambda note: note.chapter)
        self._count = len(notes)
        return [
            Row(DeferredText(self._words, note), note, id=f"{note.chapter} {note.line} {note.text}")
            for note in notes
        ]

    def _words(self, note: BookNote) -> Words:
        return line((self.ide.project.book.label(note.chapter), MUTED), " ".join(note.text.split()))

    def heading(self) -> Words:
        if self._count:
            return plain(t("notes.count", count=self._count), MUTED)
        return plain(t("notes.how", key=self.ide.key("add_note")), MUTED)

    def choose(self, row: Row) -> object:
        return self.ide.open(row.value.chapter, row.value.line, row.value.text)
