"""The editor's own actions: saving, finding, focus mode, and handing the file to another editor."""

from functools import partial
from pathlib import Path

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.feature import Action, Feature, can_edit, has_file
from webnovel_tui.tui.shell.ide import Ide

# The text area binds these itself, so that they keep their place among typed characters.
_AREA_ACTIONS = ("undo", "redo", "cut", "copy", "paste", "select_all")
_LISTED_DUPLICATES = 5


async def confirm_edit(ide: Ide) -> bool:
    """Whether an action may change the open text. For a published chapter, the author is asked."""
    editor = ide.editor
    if editor.published:
        if not await ide.confirm(t("editor.published_question"), t("editor.published_button"), danger=True):
            return False
        editor.area.held = ""
        editor.unlock()
    return True


def connect_editor(ide: Ide) -> None:
    ide.editor.key_name, ide.editor.run_offer = ide.key, ide.run
    ide.editor.analyses.in_thread = ide.compute  # Closing the book waits for these threads.
    ide.editor.area.action_keys = {action.key for action in ide.registry.actions.values()}
    ide.editor.show_state()
    ide.spawn(partial(find_duplicates, ide))


def recheck(ide: Ide) -> None:
    ide.editor.show_state()
    ide.editor.analyses.again()


async def files_changed(ide: Ide) -> None:
    editor = ide.editor
    others = ide.outside_paths - {editor.path}
    if any(path.is_relative_to(editor.book.paths.prose) for path in others):
        await find_duplicates(ide)


async def find_duplicates(ide: Ide) -> None:
    editor, lock = ide.editor, ide.project.router.lock

    def settled() -> dict[int, list[Path]]:
        if not editor.book.duplicates():
            return {}
        with (
            lock
        ):  # While a rename, replacement or restructuring is written, chapters have two files for a moment.
            return editor.book.duplicates()

    copies = await ide.compute(settled)
    fresh = sorted(copies.keys() - editor.duplicates.keys() - {editor.number})
    editor.duplicates = copies
    editor.show_state()
    if fresh:
        labels = ", ".join(map(editor.book.label, fresh[:_LISTED_DUPLICATES]))
        if len(fresh) > _LISTED_DUPLICATES:
            labels += "…"
        ide.notify(t("editor.copies", labels=labels), "warning")


def find(ide: Ide, replacing: bool = False) -> None:
    ide.bench.show_editor()
    ide.editor.finder.show(replacing, ide.key("replace"))


async def run_in_text_area(name: str, ide: Ide) -> None:
    ide.bench.to_editor()
    await ide.editor.area.run_action(name)


def focus_mode(ide: Ide) -> None:
    ide.focus_mode(not ide.editor.area.typewriter)
    ide.bench.to_editor()


async def other_editor(ide: Ide) -> None:
    from webnovel_tui.tui.features.editing import external_editor

    editor = ide.editor
    if editor.buffer and await confirm_edit(ide):
        editor.buffer.insist()
        if editor.save():
            try:
                external_editor.edit(ide.app, editor.buffer.path)
            finally:
                editor.disk_changed()


async def indent(ide: Ide) -> None:
    from webnovel_tui.checks.style.typesetting import indent_all

    if await confirm_edit(ide):
        ide.editor.area.indents = True
        ide.editor.area.try_rewrite(indent_all(ide.editor.text))


async def typeset(ide: Ide) -> None:
    from webnovel_tui.checks.all_rules import fix_chapter
    from webnovel_tui.checks.style.marks import is_chinese
    from webnovel_tui.checks.style.typesetting import indent_all

    editor = ide.editor
    if not await confirm_edit(ide):
        return
    text = fix_chapter(editor.book, editor.number, editor.text)
    if is_chinese(text):
        editor.area.indents = True
        text = indent_all(text)
    if text == editor.text:
        ide.notify(t("editor.typeset_already"))
    elif editor.take(text, "polish"):
        ide.notify(t("editor.typeset_done"))


def _can_edit_chapter(ide: Ide) -> bool:
    return can_edit(ide) and ide.in_chapter


FEATURE = Feature(
    actions=[
        Action(
            "save",
            "editor.save",
            lambda ide: ide.editor.save_now(),
            key="ctrl+s",
            group="edit",
            when=has_file,
        ),
        Action("find", "editor.find", find, key="ctrl+f", group="edit", when=has_file),
        Action(
            "replace",
            "editor.replace",
            partial(find, replacing=True),
            key="ctrl+r",
            group="edit",
            when=has_file,
        ),
        *(
            Action(name, f"editor.do_{name}", partial(run_in_text_area, name), group="edit", when=has_file)
            for name in _AREA_ACTIONS
        ),
        Action("typeset", "editor.typeset", typeset, group="edit", when=_can_edit_chapter),
        Action("indent", "editor.indent", indent, group="edit", when=_can_edit_chapter),
        Action(
            "edit_published",
            "editor.edit_published",
            lambda ide: ide.editor.unlock(),
            key="ctrl+e",
            group="edit",
            when=lambda ide: can_edit(ide) and ide.editor.published,
        ),
        Action("other_editor", "editor.other_editor", other_editor, group="edit", when=can_edit),
        Action("focus_mode", "editor.focus_mode", focus_mode, key="f12", group="view", when=has_file),
        Action(
            "typing_keys",
            "editor.typing_keys",
            lambda ide: ide.view(t("editor.typing_keys"), t("editor.typing_help")),
            group="help",
        ),
    ],
    hooks={
        "book_opened": connect_editor,
        "changed": recheck,
        "outside": files_changed,
        "closing": lambda ide: ide.editor.analyses.stop(),
    },
)
