"""The editor's own actions: saving, finding, focus mode, and handing the file to another editor."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.feature import Action, Feature, can_edit, has_file

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide

# The text area binds these itself, so that they keep their place among typed characters.
_AREA_ACTIONS = ("undo", "redo", "cut", "copy", "paste", "select_all")


async def consent(ide: Ide) -> bool:
    """For an action that changes the open text: a published chapter asks first."""
    editor = ide.editor
    if editor.published:
        if not await ide.confirm(t("editor.published_question"), t("editor.published_button"), danger=True):
            return False
        editor.area.held = ""
        editor.unlock()
    return True


def connect(ide: Ide) -> None:
    ide.editor.key_name, ide.editor.run_offer = ide.key, ide.run
    ide.editor.analyses.in_thread = ide.compute  # Which the book waits for before it closes.
    ide.editor.area.yields = {action.key for action in ide.registry.actions.values()}
    ide.editor.show_state()
    ide.spawn(partial(find_copies, ide))


def changed(ide: Ide) -> None:
    ide.editor.show_state()
    ide.editor.analyses.again()


async def files_changed(ide: Ide) -> None:
    editor = ide.editor
    others = ide.outside_paths - {editor.path}
    if any(path.is_relative_to(editor.book.paths.prose) for path in others):
        await find_copies(ide)


async def find_copies(ide: Ide) -> None:
    editor, lock = ide.editor, ide.project.router.lock

    def settled() -> dict[int, list[Path]]:
        if not editor.book.duplicates():
            return {}
        with lock:  # While a rename or restructuring is written, chapters have two files for a moment.
            return editor.book.duplicates()

    copies = await ide.compute(settled)
    fresh = sorted(copies.keys() - editor.copies.keys() - {editor.number})
    editor.copies = copies
    editor.show_state()
    if fresh:
        labels = ", ".join(map(editor.book.label, fresh[:5])) + "…" * (len(fresh) > 5)
        ide.notify(t("editor.copies", labels=labels), "warning")


def find(replacing: bool, ide: Ide) -> None:
    ide.bench.remove_class("zoom-right", "zoom-bottom")
    ide.editor.finder.show(replacing, ide.key("replace"))


async def in_area(name: str, ide: Ide) -> None:
    ide.bench.to_editor()
    await ide.editor.area.run_action(name)


def focus_mode(ide: Ide) -> None:
    ide.focus_mode(not ide.editor.area.typewriter)
    ide.bench.to_editor()


async def other_editor(ide: Ide) -> None:
    from webnovel_tui.tui.features.editing import external_editor

    editor = ide.editor
    if editor.buffer and await consent(ide):
        editor.buffer.insist()
        if editor.save():
            try:
                external_editor.edit(ide.app, editor.buffer.path)
            finally:
                editor.disk_changed()


async def indent(ide: Ide) -> None:
    from webnovel_tui.checks.style.typesetting import indent_all

    if await consent(ide):
        ide.editor.area.indents = True
        ide.editor.area.try_rewrite(indent_all(ide.editor.text))


FEATURE = Feature(
    actions=[
        Action("save", "editor.save", lambda ide: ide.editor.save_now(), "ctrl+s", "edit", has_file),
        Action("find", "editor.find", partial(find, False), "ctrl+f", "edit", has_file),
        Action("replace", "editor.replace", partial(find, True), "ctrl+r", "edit", has_file),
        *(
            Action(name, f"editor.do_{name}", partial(in_area, name), "", "edit", has_file)
            for name in _AREA_ACTIONS
        ),
        Action("indent", "editor.indent", indent, "", "edit", lambda ide: can_edit(ide) and ide.in_chapter),
        Action(
            "edit_published",
            "editor.edit_published",
            lambda ide: ide.editor.unlock(),
            "ctrl+e",
            "edit",
            lambda ide: can_edit(ide) and ide.editor.published,
        ),
        Action("other_editor", "editor.other_editor", other_editor, "", "edit", can_edit),
        Action("focus_mode", "editor.focus_mode", focus_mode, "f12", "view", has_file),
        Action(
            "typing_keys",
            "editor.typing_keys",
            lambda ide: ide.view(t("editor.typing_keys"), t("editor.typing_help")),
            group="help",
        ),
    ],
    hooks={
        "book_opened": connect,
        "changed": changed,
        "outside": files_changed,
        "closing": lambda ide: ide.editor.analyses.stop(),
    },
)
