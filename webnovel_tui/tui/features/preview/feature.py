"""The phone preview's action."""

from webnovel_tui.errors import UserError
from webnovel_tui.storage import userconfig
from webnovel_tui.tui.shell.feature import Action, Feature, has_chapter
from webnovel_tui.tui.shell.ide import Ide


async def show_preview(ide: Ide) -> None:
    from webnovel_tui.tui.features.preview.screen import PhonePreview
    from webnovel_tui.workflows.manuscript.exporter import section

    book, number = ide.project.book, ide.chapter or 0
    text = ide.editor.text if ide.in_chapter else book.text(number)
    chapter = section(book, number, text)
    if not chapter.body.strip():
        raise UserError("preview.no_text", chapter=book.label(number))
    screen = PhonePreview(chapter, str(userconfig.load("interface").get("phone_font", "")))
    font = screen.font
    if rows := await ide.dialog(screen):
        # A short row, such as a line of dialogue, may occur elsewhere in the chapter too.
        quotes = [row.strip() for row in rows if row.strip()]
        ide.open(number, quote=next((quote for quote in quotes if text.count(quote) == 1), quotes[0]))
    if screen.font != font:
        userconfig.update("interface", {"phone_font": screen.font})


FEATURE = Feature(
    actions=[Action("phone_preview", "preview.action", show_preview, group="chapter", when=has_chapter)]
)
