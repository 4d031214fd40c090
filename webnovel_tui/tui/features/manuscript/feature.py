"""Importing a manuscript, exporting chapters, and copying one to the clipboard."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from webnovel_tui.book import volumes
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.text import prose
from webnovel_tui.tui.features.chapters.feature import choose_chapter
from webnovel_tui.tui.shell.feature import Action, Feature, always, has_chapter
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets import clipboard

if TYPE_CHECKING:
    from webnovel_tui.manuscript.edition import EditionSection

Span = tuple[int | None, int | None]


def _load_import_dialogs() -> Callable[[Ide], Awaitable[None]]:
    from webnovel_tui.tui.features.manuscript import import_dialogs

    return import_dialogs.import_book


async def import_book(ide: Ide) -> None:
    run = await ide.compute(_load_import_dialogs)  # A slow import, so it is done in a thread.
    await run(ide)


async def choose_span(ide: Ide, title: str, spans: dict[Span, str], message: str = "") -> Span | None:
    """Ask for one of `spans`, or for any first and last chapter."""
    chosen: Span | str | None = await ide.choose(title, {**spans, "own": t("export.range")}, message)
    if not isinstance(chosen, str):
        return chosen
    first = await choose_chapter(ide, t("export.from"), ide.chapter)
    last = first and await choose_chapter(ide, t("export.to"), first)
    return (min(first, last), max(first, last)) if first and last else None


def _spans(ide: Ide) -> dict[Span, str]:
    book, here = ide.project.book, ide.chapters.get(ide.chapter or 0)
    written = [status for status in ide.chapters.values() if status.characters]
    in_volume = here and volumes.holding(volumes.own_volumes(book), here.number)
    groups = {
        "export.unpublished": [s for s in written if not s.published],
        "export.volume": [s for s in written if here and in_volume and s.volume == here.volume],
    }
    spans: dict[Span, str] = {(None, None): t("export.whole")}
    for key, group in groups.items():
        if 0 < len(group) < len(written):
            spans.setdefault(
                (group[0].number, group[-1].number), t(key, first=group[0].label, last=group[-1].label)
            )
    if here and here.characters:
        spans[here.number, here.number] = t("export.chapter", label=book.label(here.number))
    return spans


async def export(ide: Ide) -> None:
    from dataclasses import asdict

    from webnovel_tui.tui.shell.form import Field
    from webnovel_tui.tui.widgets.path_picker import typed_path
    from webnovel_tui.workflows.manuscript import exporter

    book = ide.project.book
    ide.project.require_settled()
    for notice in ide.project.findings.notices(book):
        ide.notify(notice, "warning")
    if not ide.editor.save():
        return
    span = await choose_span(ide, t("export.which"), _spans(ide))
    formats = {f".{name}": t(f"export.format_{name}") for name in ("txt", "docx", "epub", "md")}
    if not span or not (suffix := await ide.choose(t("export.format"), formats)):
        return
    # Beside the book, so that its backups do not grow by a copy of itself.
    folder = book.root.parent
    offered = folder / exporter.default_name(book, suffix, *span)
    if offered.exists():  # After an import, that is the author's own manuscript.
        offered = offered.with_stem(f"{offered.stem}-{date.today():%Y%m%d}")
    fields = [Field("file", t("export.file"), str(offered), required=True)]
    if not book.read_only and not exporter.author(book):
        fields.append(Field("author", t("import.field_author"), placeholder=t("import.optional")))

    def target(typed: dict[str, str]) -> Path:
        """The format is already chosen, so a name may come without its suffix."""
        path = folder / typed_path(typed["file"])
        out = path if path.suffix.lower() in formats else Path(f"{path}{suffix}")
        exporter.check_target(book, out)
        return out

    if not (values := await ide.form(t("export.title"), fields, check=target)):
        return
    out = target(values)
    if out.exists() and not await ide.confirm(
        t("export.replace", path=out), t("export.replace_yes"), danger=True
    ):
        return
    if values.get("author"):
        book.update_config({"project": {"author": values["author"]}})
    done = await ide.job(t("export.title"), partial(exporter.export, book, out, *span))
    ide.notify(t("export.done", **asdict(done)))


def _written(ide: Ide) -> str:
    """The current chapter, including any unsaved text."""
    return ide.editor.text if ide.in_chapter else ide.project.book.text(ide.chapter or 0)


def _chapter(ide: Ide) -> EditionSection:
    from webnovel_tui.workflows.manuscript.exporter import section

    return section(ide.project.book, ide.chapter or 0, _written(ide))


def copy_chapter(ide: Ide) -> None:
    from webnovel_tui.manuscript.edition import for_pasting
    from webnovel_tui.workflows.manuscript import leftovers

    chapter = _chapter(ide)
    if not chapter.body:
        raise UserError("export.nothing_to_copy", label=ide.project.book.label(ide.chapter or 0))
    clipboard.copy(ide.app, for_pasting(chapter.body))
    copied = t("export.copied", heading=chapter.heading, characters=prose.count(chapter.body))
    ide.notify("\n".join([copied, *leftovers.left_out(_written(ide))]))
    if warnings := leftovers.warnings(ide.project.book, ide.chapter or 0, _written(ide)):
        ide.notify("\n".join(warnings), "warning")


def copy_title(ide: Ide) -> None:
    heading = _chapter(ide).heading
    clipboard.copy(ide.app, heading)
    ide.notify(t("export.copied_title", title=heading))


FEATURE = Feature(
    actions=[
        Action("import_book", "import.action", import_book, group="book", when=always, welcome=20),
        Action("export", "export.action", export, group="book"),
        Action("copy_chapter", "export.copy", copy_chapter, key="ctrl+k", group="chapter", when=has_chapter),
        Action("copy_title", "export.copy_title", copy_title, group="chapter", when=has_chapter),
    ]
)
