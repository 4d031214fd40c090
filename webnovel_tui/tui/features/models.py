"""Models: setting them up, what they cost, what was said to them, and their takes on a passage."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

from webnovel_tui.book import files, userconfig
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.tui.feature import Action, Feature, Pane, Segment, always, lazy, writable

if TYPE_CHECKING:
    from webnovel_tui.tui.ide import Ide

_EDITS = ("continue", "rewrite", "expand", "tighten", "instruct")


def _later(target: str, *arguments: str) -> Callable[..., Awaitable[Any]]:
    """A handler from `tui/models/`, imported on first use so that start-up does not wait for it."""
    module, name = target.split(":")
    return lambda *given: getattr(import_module(f"webnovel_tui.tui.models.{module}"), name)(
        *given, *arguments
    )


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


def _editable(ide: Ide) -> bool:
    return writable(ide) and ide.editor.path is not None


async def choose_edit(ide: Ide) -> None:
    selected = bool(ide.editor.selected_text)
    kinds = {kind: t(f"llm.edit_{kind}") for kind in _EDITS}
    about = t("llm.edit_selection" if selected else "llm.edit_paragraph")
    if kind := await ide.choose(t("llm.edit"), kinds, about, at="rewrite" if selected else "continue"):
        await _later("takes:edit", kind)(ide)


FEATURE = Feature(
    actions=[
        Action("small_edit", "llm.edit", choose_edit, "ctrl+u", "edit", _editable),
        *(
            Action(f"edit_{kind}", f"llm.action_{kind}", _later("takes:edit", kind), "", "edit", _editable)
            for kind in _EDITS
        ),
        Action("models", "llm.setup", _later("setup:set_up"), when=always, welcome=60),
        Action("costs", "llm.costs_action", lambda ide: ide.show_pane("costs")),
        Action("caps", "llm.caps", _later("setup:set_caps"), when=always),
        Action("evaluate", "llm.evaluate", _later("evaluate:evaluate")),
        Action("prompts", "llm.prompts", _later("prompts:browse")),
        Action("templates", "llm.templates", _later("prompts:choose_template"), when=writable),
    ],
    panes=[Pane("costs", "llm.costs", lazy("models.costs:CostsPane"), "bottom", 70, reload_on=("changed",))],
    segments=[Segment(lambda ide: ide.state(Spending).words, "costs", 30)],
    hooks={"changed": recount, "outside": recount},
    paste=_later("paste:ask"),
)
