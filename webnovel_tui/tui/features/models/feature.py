"""Models: setting them up, what they cost, what was said to them, and their takes on a passage."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import files, userconfig
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, Segment, always, can_edit, lazy, writable

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide

_EDITS = ("continue", "rewrite", "expand", "tighten", "instruct")


class Spending:
    def __init__(self) -> None:
        self.stamps = ("", "")
        self.words = ""


def _spent(ide: Ide) -> str:
    from webnovel_tui.llm import costs
    from webnovel_tui.llm.settings import Settings

    with suppress(UserError):  # The pane says what is wrong.
        total = costs.total(Settings.load(), costs.charges(ide.project.book.root))
        return total.short if total.calls else ""
    return ""


async def recount(ide: Ide) -> None:
    spending = ide.state(Spending)
    stamps = files.stamp(ide.project.book.paths.costs), files.stamp(userconfig.path("models"))
    if stamps[0] and stamps != spending.stamps:
        spending.stamps = stamps
        spending.words = await ide.compute(partial(_spent, ide))
        ide.redraw()


async def choose_edit(ide: Ide) -> None:
    selected = bool(ide.editor.selected_text)
    kinds = {kind: t(f"llm.edit_{kind}") for kind in _EDITS}
    about = t("llm.edit_selection" if selected else "llm.edit_paragraph")
    if kind := await ide.choose(t("llm.edit"), kinds, about, at="rewrite" if selected else "continue"):
        await lazy("features.models.takes:edit", kind)(ide)


FEATURE = Feature(
    actions=[
        Action("small_edit", "llm.edit", choose_edit, "ctrl+u", "edit", can_edit),
        *(
            Action(
                f"edit_{kind}",
                f"llm.action_{kind}",
                lazy("features.models.takes:edit", kind),
                "",
                "edit",
                can_edit,
            )
            for kind in _EDITS
        ),
        Action("models", "llm.setup", lazy("features.models.setup:set_up"), when=always, welcome=60),
        Action("costs", "llm.costs_action", lambda ide: ide.show_pane("costs")),
        Action("caps", "llm.caps", lazy("features.models.setup:set_caps"), when=always),
        Action("evaluate", "llm.evaluate", lazy("features.models.evaluate:evaluate")),
        Action("prompts", "llm.prompts", lazy("features.models.prompts:browse")),
        Action("templates", "llm.templates", lazy("features.models.prompts:choose_template"), when=writable),
    ],
    panes=[
        Pane(
            "costs",
            "llm.costs",
            lazy("features.models.costs:CostsPane"),
            "bottom",
            70,
            reload_on=("changed",),
        )
    ],
    segments=[Segment(lambda ide: ide.state(Spending).words, "costs", 30)],
    hooks={"changed": recount, "outside": recount},
    paste=lazy("features.models.paste:ask"),
)
