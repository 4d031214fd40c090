"""The import dialogs, from choosing the manuscript to opening the new book. Esc goes back to the preview."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from webnovel_tui.errors import UserError, WrongEncoding
from webnovel_tui.i18n import t
from webnovel_tui.manuscript import reading
from webnovel_tui.manuscript.split import Split
from webnovel_tui.storage.staging import occupied
from webnovel_tui.tui.features.manuscript.split_preview import SplitPreview, choose_division
from webnovel_tui.tui.shell.form import Field
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import DialogKey
from webnovel_tui.tui.widgets.path_picker import PathPicker, typed_path
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.workflows.init.create import folder_for
from webnovel_tui.workflows.manuscript import importer


class ManuscriptPicker(PathPicker):
    def __init__(self, start: Path) -> None:
        # Other formats are listed too, so that choosing one says how to convert it.
        suffixes = reading.SUFFIXES | {".epub"} | reading.OTHER_FORMATS
        super().__init__(
            t("import.pick"), start, lambda path: path.suffix.lower() in suffixes and path.is_file()
        )

    def keys(self) -> Sequence[DialogKey]:
        return [*super().keys(), ("ctrl+s", t("import.this_folder"), lambda: self.answer(self.folder))]


async def _choose_encoding(ide: Ide, why: str = "") -> str | None:
    names = {"gb18030": t("import.encoding_gb18030"), "utf-8": "UTF-8", "big5": t("import.encoding_big5")}
    names |= {"utf-16": "UTF-16", "cp1252": t("import.encoding_cp1252")}
    chosen: str | None = await ide.choose(t("import.encoding"), names, why)
    return chosen


async def _read_and_split(ide: Ide, path: Path, encoding: str | None) -> Split | None:
    while True:
        try:
            return await ide.job(t("import.splitting"), partial(importer.prepare, path, encoding))
        except WrongEncoding as error:
            name = Path(str(error.values["path"])).name
            why = str(error) if encoding else t("import.encoding_why", name=name, line=error.values["line"])
        if not (encoding := await _choose_encoding(ide, why)):
            return None


async def _ask_details(ide: Ide, split: Split, start: Path) -> tuple[Path, importer.Details] | None:
    chapters = split.chapters()
    rows = [Row(t("import.published_all"), len(chapters)), Row(t("import.published_none"), 0)]
    for number, part in reversed(list(enumerate(chapters, 1))):
        rows.append(Row(part.name, number, id=str(number), words=str(part.heading.number or "")))
    published = await ide.choose(t("import.published"), rows, t("import.published_why"), filterable=True)
    if published is None:
        return None
    title, author = split.describe()
    fields = [
        Field("title", t("import.field_title"), title, required=True),
        Field("author", t("import.field_author"), author, t("import.optional")),
        Field("genre", t("import.field_genre"), "", t("import.optional")),
        Field("protagonist", t("import.field_protagonist"), "", t("import.optional")),
        Field(
            "folder", t("import.field_folder"), str(_unused_folder(folder_for(start, title))), required=True
        ),
    ]
    values = await ide.form(
        t("import.details"),
        fields,
        check=lambda typed: importer.check_target(start / typed_path(typed["folder"])),
    )
    if values is None:
        return None
    return start / typed_path(values.pop("folder")), importer.Details(**values, published_through=published)


def _unused_folder(folder: Path) -> Path:
    """Add a number if needed, since the manuscript's own folder often has the book's name."""
    candidate, count = folder, 1
    while occupied(candidate):
        count += 1
        candidate = folder.with_name(f"{folder.name}-{count}")
    return candidate


async def import_book(ide: Ide) -> None:
    start = ide.project.book.root.parent if ide.has_book else Path.cwd()
    path = await ide.dialog(ManuscriptPicker(start))
    if not path or not (split := await _read_and_split(ide, path, None)):
        return
    if not split.chapters() and (change := await choose_division(ide, split, t("import.divide_why"))):
        try:
            await ide.compute(change)
        except UserError as error:  # The preview shows the text, and offers another try.
            ide.report(error)
    while answer := await ide.dialog(SplitPreview(ide, split)):
        if answer == "encoding":
            if encoding := await _choose_encoding(ide):
                split = await _read_and_split(ide, path, encoding) or split
        elif (chosen := await _ask_details(ide, split, start)) and await _make_book(ide, split, *chosen):
            return


async def _make_book(ide: Ide, split: Split, folder: Path, details: importer.Details) -> bool:
    try:
        imported = await ide.job(t("import.writing"), partial(importer.make_book, split, folder, details))
    except UserError as error:  # The author's corrections are still in the preview.
        ide.report(error)
        return False
    await ide.open_book(folder)
    if ide.has_book and ide.project.book.root == folder.resolve():
        opened = t("import.opened", chapters=len(imported.chapters), key=ide.key("new_chapter"))
        offer = f"{opened}\n\n{t('import.offer_names')}"
        ways = {
            "find_names": t("import.offer_yes"),
            "catch_up": t("catchup.action"),
            "": t("import.offer_no"),
        }
        if action := await ide.choose(t("import.imported"), ways, offer):
            ide.run(action)
    return True
