"""What the board asks the author about a row, and the changes that follow."""

from collections.abc import Callable
from functools import partial

from webnovel_tui.book import volumes
from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import named
from webnovel_tui.book.outlines import SHARED_FIELDS
from webnovel_tui.errors import Cancelled, UsageError, UserError
from webnovel_tui.facts.vocabulary import strand
from webnovel_tui.facts.wording import term
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.pacing import STRANDS
from webnovel_tui.tui.features.chapters.feature import choose_chapter
from webnovel_tui.tui.features.revising.restructure import apply_change, ready_to_change
from webnovel_tui.tui.shell.form import Field, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.workflows.outline_board import editing
from webnovel_tui.workflows.outline_board.rows import BoardRow
from webnovel_tui.workflows.revise import restructure
from webnovel_tui.workflows.revise.book_change import ChangeOutcome
from webnovel_tui.workflows.revise.numbering import NumberShift

_FORM_HINTS = {
    "title": "",
    "goal": "board.goal_hint",
    "hook": "",
    "strand": "",
    "payoff": "",
    "must_cover_nodes": "board.list_hint",
    "forbidden_zones": "board.list_hint",
}


def sharers(book: Book, row: BoardRow) -> str:
    """The chapters that the row's outline is for, if there are several."""
    span = row.outline.span if row.outline and row.outline.shared else None
    return volumes.run_name(book, span[0], span[-1]) if span else ""


async def ask_whole_range(ide: Ide, row: BoardRow) -> bool | None:
    """Whether a change is for every chapter of a shared outline. None if the author backs out."""
    if not (chapters := sharers(ide.project.book, row)):
        return False
    choices = {False: t("board.edit_own"), True: t("board.edit_shared")}
    question = t("board.shared_ask", chapters=chapters)
    answer: bool | None = await ide.choose(t("board.form_title", chapter=row.label), choices, question)
    return answer


def save(ide: Ide, row: BoardRow, changes: Values, whole_range: bool) -> None:
    """The editor is saved first, since it may hold the outline's file or the chapter to be retitled."""
    if not changes:
        return
    if not ide.editor.save():
        raise UserError("editor.cannot_leave", key=ide.key("save"))
    editing.edit(ide.project.book, row.number, changes, whole_range=whole_range)
    if "title" in changes and ide.in_chapter and ide.chapter == row.number:
        ide.open(row.number, focus=False)
    ide.changed()


def _strands(row: BoardRow) -> tuple[str, dict[str, str]]:
    """The present choice, and all of them. Words of the author's own stay a choice."""
    written = row.value("strand")
    choices = {"": t("board.no_strand")} | {name: term(name) for name in STRANDS}
    if written and not strand(written):
        choices[written] = written
    return strand(written) or written, choices


async def choose_strand(ide: Ide, row: BoardRow, whole_range: bool) -> None:
    present, choices = _strands(row)
    chosen = await ide.choose(t("board.strand"), choices, at=present)
    if chosen is not None and chosen != present:
        save(ide, row, {"strand": chosen}, whole_range)


async def form(ide: Ide, row: BoardRow) -> None:
    if (whole_range := await ask_whole_range(ide, row)) is None:
        return
    starts_empty = bool(row.outline and row.outline.shared) and not whole_range
    fields = []
    for name, hint in _FORM_HINTS.items():
        if (whole_range and name not in SHARED_FIELDS) or (name == "title" and row.published):
            continue
        value, choices = _strands(row) if name == "strand" else (row.value(name), {})
        if starts_empty and name != "title":
            value = ""
        fields.append(Field(name, t(f"board.{name}"), value, t(hint) if hint else "", choices))

    def save_changed(values: Values) -> None:
        """Saved while the form is open, so that a refusal leaves the author's typing in it."""
        changes = {field.name: values[field.name] for field in fields if values[field.name] != field.value}
        save(ide, row, changes, whole_range)

    chapters = sharers(ide.project.book, row) if whole_range else row.label
    await ide.form(t("board.form_title", chapter=chapters), fields, check=save_changed)


async def _restructure(
    ide: Ide, title: str, shift: NumberShift, work: Callable[[Job], ChangeOutcome]
) -> None:
    """The editor behind the board stays on its own chapter. Raises Cancelled if nothing was changed."""
    reopened = shift.follow(ide.chapter or 1) if ide.in_chapter else 0
    done = []

    def change(job: Job) -> ChangeOutcome:
        done.append(work(job))
        return done[0]._replace(chapter=reopened)

    await apply_change(ide, title, change)
    if not done:
        raise Cancelled


def _require_words(goal: str) -> None:
    if not goal:
        raise UsageError("board.say_something")


async def add(ide: Ide, row: BoardRow) -> int | None:
    """Returns the new chapter's number. An empty row, such as a new book's first, is filled instead."""
    project, number = ide.project, row.number
    is_empty = row.outline is None and number not in ide.chapters
    if is_empty or await ide.compute(partial(editing.is_free_after, project, number), urgent=True):
        place = number if is_empty else number + 1

        def write(goal: str) -> None:
            _require_words(goal)
            ide.editor.save()
            editing.edit(project.book, place, {"goal": goal})
            ide.changed()

        title = t("board.form_title", chapter=project.book.label(place))
        return place if await ide.ask(title, placeholder=t("board.goal_hint"), check=write) else None
    restructure.require_room_after(project, number)
    title = t("board.add_title", chapter=row.label)
    if ready_to_change(ide) and (
        goal := await ide.ask(title, "", "", t("board.goal_hint"), check=_require_words)
    ):
        work = partial(editing.add_after, project, number, {"goal": goal})
        await _restructure(ide, title, NumberShift(added=number + 1), work)
        return number + 1
    return None


async def move(ide: Ide, row: BoardRow) -> int | None:
    """Returns the chapter's new number."""
    project, number = ide.project, row.number
    restructure.require_movable(project, number)
    title = t("revise.move_title", chapter=named(project.book, number))
    if not ready_to_change(ide):
        return None
    to = await choose_chapter(ide, title, number, lambda status: not status.published)
    if not to or to == number:
        return None
    work = partial(restructure.move, project, number, to)
    await _restructure(ide, t("revise.move"), NumberShift(removed=number, added=to), work)
    return to
