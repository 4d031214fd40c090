"""Viewing past prompts and replies, and overriding a prompt template for this book."""

from collections.abc import Sequence
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t, t_or
from webnovel_tui.llm import costs, templates
from webnovel_tui.llm.costs import Charge
from webnovel_tui.llm.settings import Settings
from webnovel_tui.storage import files
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets import clipboard
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, HEADING, MUTED, line, lines, pad, plain


async def browse(ide: Ide, charges: Sequence[Charge] | None = None) -> None:
    """`charges` come newest first. By default they are all the book's."""
    book, root = ide.project.book, ide.project.book.root
    rows = await ide.compute(
        lambda: _call_rows(book, costs.charges_by_current_chapter(book)[::-1] if charges is None else charges)
    )
    if not rows:
        raise UserError("llm.no_prompts")
    at = None
    while at := await ide.choose(t("llm.prompts"), rows, at=at, filterable=True):
        path = (root / at).resolve()
        # The cost log comes with the book, so its paths cannot be trusted.
        if not path.is_relative_to(root.resolve()) or not path.is_file():
            ide.notify(t("llm.journal_gone"), "warning")
        elif await _view_call(ide, path):
            return


def _call_rows(book: Book, charges: Sequence[Charge]) -> list[Row]:
    settings, rows = Settings.load(), []
    for journal, group in costs.grouped(charges, "journal").items():
        last, total = group[0], costs.total(settings, group)
        what = f"{costs.label(book, 'chapter', last.chapter)} {costs.label(book, 'step', last.step)}"
        cached = sum(charge.cached_tokens for charge in group)
        detail = t(
            "llm.call_detail",
            model=last.model,
            read=total.prompt_tokens,
            cached=cached,
            written=total.reply_tokens,
        )
        if any(charge.guessed for charge in group):
            detail += t("llm.guessed")
        if journal:
            text = line((f"{last.time:%m-%d %H:%M}", MUTED), pad(what, 22), total.price)
            rows.append(Row(text, journal, detail, id=journal))
    return rows


async def _view_call(ide: Ide, path: Path) -> bool:
    """True if the author went on to the template."""
    text, name = files.read_text(path), path.stem.rpartition("-")[0]
    keys = {"c": t("llm.copy")}
    if name in templates.names() and not ide.project.read_only:
        keys["t"] = t("llm.change_template")
    shown = lines(plain(row, HEADING if row.startswith("━━ ") else "") for row in text.split("\n"))
    key = await ide.view(_label(name), shown, keys)
    if key == "c":
        clipboard.copy(ide.app, text)
        ide.notify(t("llm.copied"))
    return key == "t" and await _edit_template(ide, name)


def _label(name: str) -> str:
    return t_or(f"llm.template_{name}", t_or(f"llm.step_{name}", name))


async def choose_template(ide: Ide) -> None:
    root = ide.project.book.root
    rows = []
    for name in sorted(templates.names(), key=lambda name: name.startswith("_")):
        own = templates.source(root, name).parent != templates.BUILT_IN
        rows.append(
            Row(
                line(pad(_label(name), 22), (f"{name}.md", MUTED), (t("llm.yours") if own else "", ACCENT)),
                name,
            )
        )
    if name := await ide.choose(t("llm.templates"), rows, t("llm.templates_about"), filterable=True):
        await _edit_template(ide, name)


async def _edit_template(ide: Ide, name: str) -> bool:
    """Open the book's copy of a template, making it if needed, or reset it. False if the author backs out."""
    root = ide.project.book.root
    path = root / templates.BOOK_FOLDER / f"{name}.md"
    if path.exists():
        wanted = await ide.choose(
            _label(name), {"edit": t("llm.change_template"), "reset": t("llm.reset_template")}
        )
        if wanted == "reset" and ide.editor.save():
            if ide.editor.path == path:
                ide.open(ide.chapter or 1)
            kept = templates.set_aside(path)
            ide.notify(t("llm.template_reset", name=kept.name))
        if wanted != "edit":
            return wanted is not None
    else:
        files.write_text(path, files.read_text(templates.source(root, name)))
        ide.notify(t("llm.template_yours"))
    return ide.open(path)
