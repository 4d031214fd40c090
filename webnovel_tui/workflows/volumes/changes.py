"""Start, rename and merge volumes. Each is one transaction, with one undo."""

from collections.abc import Collection

from webnovel_tui.book import volumes
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import Volume
from webnovel_tui.book.labels import named
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.book.volumes import volume_name
from webnovel_tui.errors import UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage.journal import Manifest
from webnovel_tui.text.numerals import number_in
from webnovel_tui.text.prose import printable
from webnovel_tui.workflows.plan import forms
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change
from webnovel_tui.workflows.revise.book_change import ChangeOutcome
from webnovel_tui.workflows.volumes import mentions, plans, recaps, renumbering, settings
from webnovel_tui.workflows.volumes.mentions import Follow

_LONGEST_TITLE = 40


def checked_title(title: str) -> str:
    title = " ".join(printable(title).split())
    if len(title) > _LONGEST_TITLE:
        raise UsageError("volumes.long_title", limit=_LONGEST_TITLE)
    return title


def find(own: list[Volume], number: int) -> Volume:
    for volume in own:
        if volume.number == number:
            return volume
    raise UserError("volumes.no_such" if own else "volumes.none", number=number)


def _shown(book: Book, volume: Volume) -> range:
    return book.identities.shown(range(volume.first, volume.last + 1))


def _restate(edits: Transaction, volume: Volume, title: str | None = None, *, resized: bool = True) -> None:
    """In 总纲 and the volume's own files, under the number that the volume has on disk."""
    book = edits.book
    span, master = _shown(book, volume) if resized else None, book.paths.master_outline
    edits.write_text(master, mentions.restate_in_master(edits.text(master), volume.number, title, span))
    for number, path in renumbering.pages(edits):
        if number == volume.number and path.suffix == ".md" and path.parent == book.paths.outlines:
            edits.write_text(path, mentions.restate_in_page(edits.text(path), title, span))


def _with(volume: Volume, **changes: object) -> Volume:
    """A copy with these keys changed. None removes one."""
    values = volume.model_dump() | changes
    return Volume.model_validate({key: value for key, value in values.items() if value is not None})


def _renumbered(volume: Volume, number: int) -> Volume:
    """An imported label such as 第三卷 keeps its numerals."""
    label = getattr(volume, "label", None)
    if label and number_in(label) == volume.number:
        label = mentions.renumber(label, lambda _: number)
    return _with(volume, number=number, label=label)


def _save(
    project: Project,
    edits: Transaction,
    new: list[Volume],
    follow: Follow,
    changed: Collection[int],
    absorbed: int = 0,
) -> None:
    book = project.book
    renumbered = {v.number: None if v.number == absorbed else follow(v.number) for v in book.config.volumes}
    settings.save(edits, new, book.places(), changed, renumbered)
    recaps.follow(edits, project.ledger, book.config.model_copy(update={"volumes": new}))
    renumbering.follow_folders(edits, new, follow)


def require_start(book: Book, chapter: int) -> None:
    own = volumes.own_volumes(book)
    if starting := next((volume for volume in own if volume.first == chapter), None):
        name = volume_name(starting.number, starting.title)
        raise UserError("volumes.starts_here", chapter=book.label(chapter), volume=name)
    last = max([1, *book.chapters(), *book.outlines(), *(volume.last for volume in own)])
    if chapter > last + 1 and not book.outline(chapter):
        raise UserError("revise.no_chapter", chapter=book.label(chapter), last=book.label(last))


def _started(book: Book, host: Volume | None, later: list[Volume], chapter: int, title: str) -> Volume:
    """The new volume. It takes the rest of `host`, or else the chapters up to the next volume."""
    number, written = host.number + 1 if host else 1, max(book.chapters(), default=0)
    label = f"第{number}卷"
    if host and number_in(getattr(host, "label", "")) == host.number:
        label = getattr(_renumbered(host, number), "label", label)
    new = _with(Volume(number=number, title=title, first=chapter, last=chapter), label=label)
    if later:
        return _with(new, last=later[0].first - 1)
    if host and not host.ongoing and host.last >= chapter and host.last > written:
        return _with(new, last=host.last)
    return _with(new, last=max([chapter, written, *book.outlines()]), open=True)


def start(project: Project, chapter: int, title: str, job: Job) -> ChangeOutcome:
    """`chapter` becomes the first of a new volume. In a book with none, those before it become the first."""
    book, title = project.book, checked_title(title)
    require_start(book, chapter)
    manifest = Manifest(key="volumes.did_start", values={"chapter": named(book, chapter)})
    with book_change.revising(project, job, manifest) as edits:
        own = volumes.own_volumes(book)
        earlier = [volume for volume in own if volume.first < chapter]
        later = [volume for volume in own if volume.first > chapter]
        divides = bool(earlier) and earlier[-1].last >= chapter
        if not earlier and chapter > 1:
            earlier = [Volume(number=1, first=1, last=chapter - 1)]
        host = earlier[-1] if earlier else None
        new = _started(book, host, later, chapter, title)
        step = max(0, new.number + 1 - later[0].number) if later else 0
        step, start_of_later = max(step, int(divides)), min([new.number, *(one.number for one in later)])

        def follow(number: int) -> int:
            return number + step if number >= start_of_later else number

        if host:
            label = getattr(host, "label", f"第{host.number}卷")
            earlier[-1] = _with(host, last=chapter - 1, open=None, label=label)
            _restate(edits, earlier[-1])
        moved = _take_plans(edits, host, chapter) if host and divides else {}
        renumbering.follow_files(edits, follow)
        _write_plans(edits, new, {kind: mentions.renumber(text, follow) for kind, text in moved.items()})
        every = [*earlier, new, *(_renumbered(volume, follow(volume.number)) for volume in later)]
        _save(project, edits, every, follow, changed=(new.number - 1, new.number))
    notes = (
        [t("volumes.note_beats")] if host and divides and book.volume_text(host.number, forms.BEATS) else []
    )
    message = t("volumes.started", volume=volume_name(new.number, title), chapter=book.label(chapter))
    return ChangeOutcome(message, notes=tuple(notes))


def _take_plans(edits: Transaction, host: Volume, chapter: int) -> dict[str, str]:
    """By kind of file, the text that leaves the host's files."""
    book, taken = edits.book, {}
    for kind, divide in ((forms.OUTLINES, plans.divide_outlines), (forms.TIMELINE, plans.divide_timeline)):
        path = book.volume_file(host.number, kind)
        kept, moved = divide(edits.text(path), chapter, book.places(host.number))
        if moved:
            edits.write_text(path, kept)
            taken[kind] = moved
    return taken


def _write_plans(edits: Transaction, new: Volume, moved: dict[str, str]) -> None:
    book, master = edits.book, edits.book.paths.master_outline
    for kind, text in moved.items():
        heading = f"：{new.title}".rstrip("：") if kind == forms.OUTLINES else kind
        path = book.paths.outlines / f"第{new.number}卷-{kind}.md"
        edits.create(path, f"# 第 {new.number} 卷{heading}\n\n{text}\n".encode())
    text = mentions.add_row(edits.text(master), new.number)
    edits.write_text(master, mentions.restate_in_master(text, new.number, new.title, _shown(book, new)))


def rename(project: Project, number: int, title: str, job: Job) -> ChangeOutcome:
    book, title = project.book, checked_title(title)
    old = find(volumes.own_volumes(book), number)
    values = {"old": volume_name(number, old.title), "new": volume_name(number, title)}
    manifest = Manifest(key="volumes.did_rename", values=values)
    if title != old.title:
        with book_change.revising(project, job, manifest) as edits:
            own = volumes.own_volumes(book)
            find(own, number).title = title
            _restate(edits, old, title, resized=False)
            settings.save(edits, own, book.places(), changed=[number])
    return ChangeOutcome(t("revise.done", what=manifest))


def neighbours(own: list[Volume], number: int) -> tuple[Volume, Volume]:
    """The volume before this one, and this one."""
    volume = find(own, number)
    if volume is own[0]:
        raise UserError("volumes.is_first", volume=volume_name(number, volume.title))
    return own[own.index(volume) - 1], volume


def merge(project: Project, number: int, job: Job) -> ChangeOutcome:
    """The volume becomes the end of the one before it."""
    kept, absorbed = neighbours(volumes.own_volumes(project.book), number)
    values = {"volume": volume_name(number, absorbed.title), "other": volume_name(kept.number, kept.title)}
    manifest = Manifest(key="volumes.did_merge", values=values)
    with book_change.revising(project, job, manifest) as edits:
        absorb(project, edits, volumes.own_volumes(project.book), number)
    return ChangeOutcome(t("revise.done", what=manifest))


def absorb(
    project: Project, edits: Transaction, own: list[Volume], number: int, title: str | None = None
) -> list[Volume]:
    """Merge a volume into the one before it, within `edits`. Returns the volumes as they will be."""
    kept, absorbed = neighbours(own, number)
    master = project.book.paths.master_outline

    def follow(old: int) -> int:
        if old == number:
            return kept.number
        return old - 1 if old > number else old

    title = kept.title or absorbed.title if title is None else title
    merged = _with(kept, title=title, last=max(kept.last, absorbed.last), open=absorbed.ongoing or None)
    edits.write_text(master, mentions.join_rows(edits.text(master), kept.number, number))
    _restate(edits, merged, None if title == kept.title else title)
    renumbering.follow_files(edits, follow, absorbed)
    new = [merged if v is kept else _renumbered(v, follow(v.number)) for v in own if v is not absorbed]
    _save(project, edits, new, follow, changed=[kept.number], absorbed=number)
    return new
