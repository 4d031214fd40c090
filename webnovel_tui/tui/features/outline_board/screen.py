"""The board itself: the table, the row in full under it, and editing a cell in place."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.book.labels import titled
from webnovel_tui.book.outlines import SHARED_FIELDS
from webnovel_tui.errors import Cancelled, UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.outline_board import dialogs
from webnovel_tui.tui.features.outline_board.table import BoardTable
from webnovel_tui.tui.features.revising import restructure
from webnovel_tui.tui.features.volumes import dialogs as volume_dialogs
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.rows import LineInput
from webnovel_tui.tui.widgets.text import HEADING, MUTED, hint, labelled, line, paragraphs, plain
from webnovel_tui.workflows.outline_board import rows
from webnovel_tui.workflows.outline_board.rows import Board, BoardRow

# Changes something about a row. It may return the chapter for the cursor to go to.
RowAction = Callable[[Ide, BoardRow], Awaitable[int | None]]


async def show(ide: Ide) -> None:
    ide.editor.save()
    number, statuses = ide.chapter or 1, dict(ide.chapters)
    board = await ide.compute(
        lambda: rows.load(ide.project, statuses, number) if statuses else _load(ide, number)
    )
    await ide.dialog(BoardScreen(ide, board, number))


def _load(ide: Ide, number: int) -> Board:
    """With the chapters listed afresh, since the IDE's own list follows a change a moment later."""
    return rows.load(ide.project, {status.number: status for status in ide.project.chapters()}, number)


class BoardScreen(Dialog[None]):
    DEFAULT_CSS = """
    BoardScreen #board { height: 1fr; }
    BoardScreen #board > LineInput { position: absolute; }
    BoardScreen #row { height: 22%; min-height: 5; border-top: solid $border-blurred; }
    """
    CLOSE = "shell.close"
    AUTO_FOCUS = "BoardTable"

    def __init__(self, ide: Ide, board: Board, number: int) -> None:
        super().__init__(t("board.heading", name=board.name), "full")
        self.ide, self.board = ide, board
        self.styles.background = ide.app.get_css_variables()["background"]  # Nothing behind it is drawn.
        self.table = BoardTable()
        self.table.show(board.rows, number)
        self.detail = Static(self._detail(), id="row")
        self.cell = LineInput()
        self.cell.display = False
        self._whole_range = False
        self._before_edit = ""

    def body(self) -> Iterable[Widget]:
        yield Vertical(self.table, self.cell, id="board")
        yield self.detail

    def keys(self) -> Sequence[DialogKey]:
        if self.table.locked:
            return [("enter", t("board.key_save"), self._save_cell)]
        keys: list[DialogKey] = []
        if not self.ide.project.read_only:
            keys += [
                ("enter", t("board.key_edit"), partial(self._run, self._edit_cell)),
                ("e", t("board.key_form"), partial(self._change, dialogs.form)),
                ("a", t("board.key_add"), partial(self._change, dialogs.add)),
                ("m", t("board.key_move"), partial(self._change, dialogs.move)),
            ]
        if len(self.board.pages) > 1:
            keys += [
                ("[", t("board.key_previous"), partial(self._turn, -1)),
                ("]", t("board.key_next"), partial(self._turn, 1)),
            ]
        return [*keys, ("space", t("board.key_more"), partial(self._run, self._menu))]

    def _show_keys(self) -> None:
        self.CLOSE = "shell.cancel" if self.table.locked else "shell.close"
        self.query_one(Links).show([Link(hint(key, label), run) for key, label, run in self._all_keys()])

    # The rows

    def _run(self, work: Callable[[], Awaitable[object]]) -> None:
        self.ide.call(work, by_author=True)

    async def _reload(self, number: int) -> None:
        self.board = await self.ide.compute(partial(_load, self.ide, number), urgent=True)
        if self.is_attached:
            self.query_one(".dialog").border_title = plain(t("board.heading", name=self.board.name))
            self.table.show(self.board.rows, number)
            self._show_keys()

    def _turn(self, step: int) -> None:
        place = self.board.pages.index(self.board.page) + step
        if 0 <= place < len(self.board.pages):
            self._run(partial(self._reload, self.board.pages[place].first))

    def _change(self, action: RowAction) -> None:
        async def change() -> None:
            row = self.table.current
            with suppress(Cancelled):  # The author has been told that it stopped.
                await self._reload(await action(self.ide, row) or row.number)

        self._run(change)

    def _detail(self) -> Content:
        row = self.table.current
        sharers = dialogs.sharers(self.ide.project.book, row)
        goal = plain(row.value("goal"))
        if row.outline is None or row.outline.blank:
            goal = plain(t("board.no_outline"), MUTED)
        shared = t("board.shared", chapters=sharers) if sharers else ""
        return paragraphs(
            line((titled(row.label, row.title), HEADING), (shared, MUTED), goal),
            labelled("board.hook", row.value("hook")),
            labelled("board.planted", "；".join(row.loops.planted)),
            labelled("board.paid", "；".join(row.loops.paid)),
            *(
                labelled(f"board.{key}", row.value(key))
                for key in ("payoff", "must_cover_nodes", "forbidden_zones")
            ),
        )

    def on_board_table_moved(self) -> None:
        self.detail.update(self._detail(), layout=False)

    # Editing in place

    def on_board_table_chosen(self) -> None:
        if self.table.locked:
            self._save_cell()
        elif not self.ide.project.read_only:
            self._run(self._edit_cell)

    async def _edit_cell(self) -> None:
        row, column = self.table.current, self.table.column
        if column == "title" and row.published:
            raise UserError("board.published_title", chapter=row.label)
        whole_range = await dialogs.ask_whole_range(self.ide, row) if column in SHARED_FIELDS else False
        if whole_range is None:
            return
        if column == "strand":
            await dialogs.choose_strand(self.ide, row, whole_range)
            await self._reload(row.number)
            return
        starts_empty = column == "goal" and row.outline and row.outline.shared and not whole_range
        self._whole_range = whole_range
        self.cell.value = self._before_edit = "" if starts_empty else plain(row.value(column)).plain
        self.cell.placeholder = t("board.goal_hint") if column == "goal" else ""
        self.cell.select_on_focus = False
        self.cell.cursor_position = len(self.cell.value)
        region = self.table.editing_region()
        self.cell.styles.offset, self.cell.styles.width = region.offset, region.width
        self._set_editing(True)

    def _set_editing(self, editing: bool) -> None:
        self.cell.display = self.table.locked = editing
        self.table.can_focus = not editing
        self.set_focus(self.cell if editing else self.table)
        self._show_keys()

    def _save_cell(self) -> None:
        """A refusal leaves the cell open, with what was typed."""

        async def save() -> None:
            row, typed = self.table.current, self.cell.value.strip()
            if not self.table.locked:
                return
            if typed != self._before_edit:
                dialogs.save(self.ide, row, {self.table.column: typed}, self._whole_range)
            self._set_editing(False)
            await self._reload(row.number)

        self._run(save)

    def unsaved_text(self) -> str:
        return self.cell.value if self.table.locked and self.cell.value != self._before_edit else ""

    def back_out(self) -> None:
        if not self.table.locked:
            self.answer(None)
        elif self.may_drop():
            self._set_editing(False)

    # The menu

    def on_board_table_menu_wanted(self) -> None:
        self._run(self._menu)

    async def _menu(self) -> None:
        row = self.table.current
        choices: dict[Callable[[], object], str] = {partial(self._open, row, False): t("board.key_open")}
        if row.outline:
            choices[partial(self._open, row, True)] = t("board.open_source")
        if not self.ide.project.read_only:
            actions: dict[str, RowAction] = {
                "board.key_form": dialogs.form,
                "board.key_add": dialogs.add,
                "board.key_move": dialogs.move,
                "volumes.start": lambda ide, row: volume_dialogs.start(ide, row.number),
                "volumes.rename": lambda ide, row: volume_dialogs.rename(ide, row.number),
                "volumes.merge": lambda ide, row: volume_dialogs.merge(ide, row.number),
                "revise.undo": _undo,
            }
            choices |= {partial(self._change, action): t(label) for label, action in actions.items()}
        if chosen := await self.ide.choose(titled(row.label, row.title), choices):
            chosen()

    def _open(self, row: BoardRow, source: bool) -> None:
        self.dismiss(None)
        if source and row.outline:
            self.ide.open(row.outline.path, row.outline.line)
        else:
            self.ide.open(row.number)


async def _undo(ide: Ide, row: BoardRow) -> int:
    """The row may be one that the undo takes away."""
    await restructure.undo(ide)
    last = await ide.compute(lambda: max([1, *ide.project.book.chapters(), *ide.project.book.outlines()]))
    return min(row.number, last)
