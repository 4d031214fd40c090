"""Asking for a change to the volume of a chapter, and making it."""

from functools import partial

from webnovel_tui.book import volumes
from webnovel_tui.book.config import Volume
from webnovel_tui.book.labels import named
from webnovel_tui.book.volumes import volume_name
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.tui.features.revising.restructure import apply_change, ready_to_change
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.workflows.volumes import changes


async def _volume_of(ide: Ide, chapter: int) -> tuple[Volume, list[Volume]]:
    """The chapter's volume, and all of the book's."""
    book = ide.project.book
    own = await ide.compute(partial(volumes.own_volumes, book), urgent=True)
    if volume := volumes.holding(own, chapter):
        return volume, own
    raise NeedsAuthor("volumes.outside", chapter=book.label(chapter))


async def start(ide: Ide, chapter: int) -> None:
    book = ide.project.book
    await ide.compute(partial(changes.require_start, book, chapter), urgent=True)
    if not ready_to_change(ide):
        return
    about = t("volumes.start_about", chapter=named(book, chapter))
    title = await ide.ask(
        t("volumes.start_title"), "", about, t("volumes.title_later"), check=changes.checked_title
    )
    if title is not None:
        await apply_change(ide, t("volumes.start"), partial(changes.start, ide.project, chapter, title))


async def rename(ide: Ide, chapter: int) -> None:
    volume, _ = await _volume_of(ide, chapter)
    if not ready_to_change(ide):
        return
    heading = t("volumes.rename_title", volume=volume_name(volume.number))
    title = await ide.ask(heading, volume.title, check=changes.checked_title)
    if title is not None and title != volume.title:
        await apply_change(ide, heading, partial(changes.rename, ide.project, volume.number, title))


async def merge(ide: Ide, chapter: int) -> None:
    volume, own = await _volume_of(ide, chapter)
    other, name = (volume_name(one.number, one.title) for one in changes.neighbours(own, volume.number))
    question = t("volumes.merge_ask", volume=name, other=other)
    if ready_to_change(ide) and await ide.confirm(question, t("revise.merge_yes")):
        await apply_change(ide, t("volumes.merge"), partial(changes.merge, ide.project, volume.number))
