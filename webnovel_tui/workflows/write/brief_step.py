"""Step 1: the brief, with the author's note, pins and edits."""

from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache

from webnovel_tui.book import ideas
from webnovel_tui.book.book import Book
from webnovel_tui.checks.outdated_outlines import outdated_at
from webnovel_tui.context import brief as briefs
from webnovel_tui.context.brief import Brief, Request
from webnovel_tui.context.lines import TASK, Authority, Line
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.projections.roster import Entity
from webnovel_tui.projections.search.store import Hit
from webnovel_tui.storage import files
from webnovel_tui.text import inline_notes
from webnovel_tui.workflows.search.book_search import recall
from webnovel_tui.workflows.write.spoken_lines import spoken_lines
from webnovel_tui.workflows.write.task import BriefEdit, StepState, Task

_HITS = 24


def build(task: Task, *, persist: bool = True, edited: bool = True, focus: str = "") -> Brief:
    """Always from the book as it is now, so that no stale outline reaches a model.

    `focus` is more text to choose facts for, besides the outline.
    """
    project, number, work = task.project, task.number, task.work
    contracts, states = refresh(task.book, number, persist=persist), project.states()
    for notice in (*contracts.notices, *task.book.world_warnings()) if persist else ():
        task.job.warn(notice)

    def recalled(query: str) -> list[Hit]:
        try:
            return recall(project, query, number, _HITS, states)
        except UserError as error:
            task.job.warn(str(error))
            return []

    @cache
    def text_of(earlier: int) -> str:
        row = project.ledger.chapter(earlier)
        return inline_notes.removed(
            project.commits.snapshot(row.text_sha256) if row and row.text_sha256 else task.book.text(earlier)
        )

    unsettled = {n: state for n, state in states.items() if n < number and state != "committed"}

    def spoken(entity: Entity) -> list[tuple[int, str]]:
        try:
            return spoken_lines(project.ledger, text_of, number - 1, entity)
        except UserError:
            return []  # The ledger already reports a lost snapshot.

    request = Request(
        number,
        note=work.note,
        pins=work.pins,
        unsettled=unsettled,
        recall=recalled,
        text_of=text_of,
        spoken=spoken,
        last_brief=_last_brief(task),
        focus=inline_notes.removed(focus),
        ideas=readable_ideas(task),
        warnings=[one.for_model for one in outdated_at(task.book, project.ledger, number)],
    )
    added = [line for edit in work.brief_edits for line in edit.added]
    brief = briefs.build(task.book, project.ledger, contracts, request, sum(len(line) + 1 for line in added))
    if not (edited and work.brief_edits):
        return brief
    text = _with_edits(brief.text, work.brief_edits)
    own = [Line(TASK, line, Authority.AUTHOR, "edit") for line in added if line.strip()]
    return replace(
        brief, text=text, lines=[*own, *(line for line in brief.lines if line.text.rstrip("。；") in text)]
    )


def readable_ideas(task: Task) -> list[ideas.Idea]:
    """A fault in the ideas' file is reported, and does not hold up the chapter."""
    try:
        return ideas.load(task.book)
    except UserError as error:
        task.job.warn(str(error))
        return []


def _last_brief(task: Task) -> str:
    before = task.number - 1
    if before not in task.book.identities.ids:
        return ""
    return files.text_if_any(task.book.work_dir(before) / "brief.md")


def _with_edits(text: str, edits: list[BriefEdit]) -> str:
    lines = text.split("\n")
    for edit in edits:
        # Where its own lines have changed since, it goes after its old neighbour, or else at the top.
        marks = [lines.index(line) for line in edit.removed if line and line in lines]
        place = min(marks) if marks else lines.index(edit.after) + 1 if edit.after in lines else 1
        lines = [
            *lines[:place],
            *edit.added,
            *(line for line in lines[place:] if not line or line not in edit.removed),
        ]
    return "\n".join(lines)


def edit(task: Task, text: str) -> None:
    """Keep what the author changed. Lines that they left alone go on following the book."""
    old, new = build(task, persist=False, edited=False).text.split("\n"), text.split("\n")
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    with task.updating() as work:
        work.brief_edits = [
            BriefEdit(
                after=next(filter(None, reversed(old[:i1])), "\0"), removed=old[i1:i2], added=new[j1:j2]
            )
            for tag, i1, i2, j1, j2 in blocks
            if tag != "equal" and any((*old[i1:i2], *new[j1:j2]))
        ]


def drop_edits(task: Task) -> None:
    with task.updating() as work:
        work.brief_edits = []


def check_note(book: Book, note: str) -> None:
    if len(note) > (limit := book.config.targets.brief_characters // 2):
        raise UserError("write.note_too_long", limit=limit)


def set_note(task: Task, note: str) -> None:
    check_note(task.book, note)
    with task.updating() as work:
        work.note = note.strip()


def toggle_pin(task: Task, key: str) -> None:
    with task.updating() as work:
        work.pins = [pin for pin in work.pins if pin != key] if key in work.pins else [*work.pins, key]


def _inputs(task: Task, work: StepState) -> str:
    outline = task.book.outline(task.number)
    return files.digest(files.json_bytes([outline.text if outline else "", work.note]))


def approved(task: Task) -> bool:
    work = task.work
    return work.brief_approved == _inputs(task, work)


def approve(task: Task, brief: Brief) -> None:
    files.write_if_changed(task.folder / "brief.md", brief.text.encode())
    approve_unseen(task)


def approve_unseen(task: Task) -> None:
    """With nobody to read it, the brief is built only once, by the draft."""
    with task.updating() as work:
        work.brief_approved = _inputs(task, work)


def missing_outline(task: Task) -> str:
    """What to tell the author, if the chapter has none."""
    if task.book.filled_outline(task.number):
        return ""
    if form := task.book.outline(task.number):
        return t("write.blank_outline", chapter=task.label, path=task.book.paths.relative(form.path))
    path = task.book.volume_file(task.book.volume_of(task.number), "详细大纲")
    return t("write.no_outline", chapter=task.label, path=task.book.paths.relative(path), number=task.number)
