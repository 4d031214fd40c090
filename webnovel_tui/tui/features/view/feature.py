"""Folding panes, the theme and the language."""

import os
from functools import partial

from webnovel_tui import i18n
from webnovel_tui.i18n import t, t_or
from webnovel_tui.storage import userconfig, userdirs
from webnovel_tui.tui.shell import themes
from webnovel_tui.tui.shell.feature import Action, Feature, always
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Choose
from webnovel_tui.tui.widgets.rows import Row


async def choose_theme(ide: Ide) -> None:
    rows = [Row(t_or(f"shell.theme_{name}", name), name) for name in themes.paths()]
    own = t("shell.own_themes", path=userdirs.config_dir() / "themes")
    before, use = ide.app.theme, partial(themes.use, ide.app, complain=ide.report)
    name = await ide.dialog(Choose(t("shell.theme"), rows, own, before, preview=use))
    use(name or before)
    if name:
        userconfig.update("interface", {"theme": name})


async def switch_language(ide: Ide) -> None:
    language = "en" if i18n.language() == "zh" else "zh"
    userconfig.update("interface", {"language": language})
    i18n.prefer(language)
    os.environ.pop("WEBNOVEL_LANG", None)  # It would override the new setting.
    await ide.open_book(ide.project.book.root if ide.has_book else None, ide.chapter)


def _toggle(name: str, key: str) -> Action:
    label, hint = f"shell.toggle_{name}", f"shell.hint_{name}"
    return Action(
        f"toggle_{name}", label, lambda ide: ide.bench.toggle(name), key=key, group="view", hint=hint
    )


FEATURE = Feature(
    actions=[
        _toggle("outline", "f2"),
        _toggle("right", "f3"),
        _toggle("bottom", "f6"),
        Action(
            "zoom",
            "shell.zoom_pane",
            lambda ide: ide.bench.zoom(),
            group="view",
            when=lambda ide: ide.has_book and ide.bench.focused_dock is not None,
        ),
        Action("theme", "shell.theme", choose_theme, group="view", when=always),
        Action("language", "shell.language", switch_language, group="view", when=always, welcome=90),
    ]
)
