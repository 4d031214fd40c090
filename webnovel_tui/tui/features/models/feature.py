"""Model set-up, costs, prompts, and small edits of a passage by a model."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual.widget import Widget

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import files, userconfig
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, Segment, always, can_edit, writable
from webnovel_tui.tui.shell.ide import Ide

if TYPE_CHECKING:
    from webnovel_tui.workflows.write.small_edits import Kind

_EDITS: tuple[Kind, ...] = ("continue", "rewrite", "expand", "tighten", "instruct")


class Spending:
    """The header's cost figure, and the stamps of the cost log and model settings that it came from."""

    def __init__(self) -> None:
        self.stamps = ("", "")
        self.words = ""


class ModelSetUp:
    """Whether the author has any model. Tabs that need one stay away until then."""

    found = False


def has_model(ide: Ide) -> bool:
    return ide.state(ModelSetUp).found


def _any_model() -> bool:
    from webnovel_tui.llm.settings import Settings, overrides

    try:
        return bool(Settings.load().models) or "model" in overrides()
    except UserError:
        return True  # There are settings, and the panes say what is wrong with them.


async def look_for_model(ide: Ide) -> None:
    set_up = ide.state(ModelSetUp)
    if set_up.found != (found := await ide.compute(_any_model)):
        set_up.found = found
        ide.redraw()


def _has_costs(ide: Ide) -> bool:
    return has_model(ide) or bool(ide.state(Spending).words)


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


def _book_changed(ide: Ide) -> None:
    ide.spawn(partial(recount, ide), ide.bench)
    ide.spawn(partial(look_for_model, ide), ide.bench)


async def _small_edit(ide: Ide, kind: Kind) -> None:
    from webnovel_tui.tui.features.models import takes

    await takes.small_edit(ide, kind)


async def choose_edit(ide: Ide) -> None:
    selected = bool(ide.editor.selected_text)
    kinds = {kind: t(f"llm.edit_{kind}") for kind in _EDITS}
    about = t("llm.edit_selection" if selected else "llm.edit_paragraph")
    if kind := await ide.choose(t("llm.edit"), kinds, about, at="rewrite" if selected else "continue"):
        await _small_edit(ide, kind)


async def _ask_for_paste(ide: Ide, prompt: str, why: str) -> str | None:
    from webnovel_tui.tui.features.models import paste

    return await paste.ask_for_reply(ide, prompt, why)


async def _models(ide: Ide) -> None:
    from webnovel_tui.tui.features.models import setup

    await setup.set_up(ide)


async def _caps(ide: Ide) -> None:
    from webnovel_tui.tui.features.models import setup

    await setup.set_caps(ide)


async def _evaluate(ide: Ide) -> None:
    from webnovel_tui.tui.features.models import evaluate

    await evaluate.evaluate(ide)


async def _prompts(ide: Ide) -> None:
    from webnovel_tui.tui.features.models import prompts

    await prompts.browse(ide)


async def _templates(ide: Ide) -> None:
    from webnovel_tui.tui.features.models import prompts

    await prompts.choose_template(ide)


def _costs_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.models.costs import CostsPane

    return CostsPane(ide)


FEATURE = Feature(
    actions=[
        Action("small_edit", "llm.edit", choose_edit, key="ctrl+u", group="edit", when=can_edit),
        *(
            Action(
                f"edit_{kind}",
                f"llm.action_{kind}",
                partial(_small_edit, kind=kind),
                group="edit",
                when=can_edit,
            )
            for kind in _EDITS
        ),
        Action("models", "llm.setup", _models, when=always, welcome=60),
        Action("costs", "llm.costs_action", lambda ide: ide.show_pane("costs")),
        Action("caps", "llm.caps", _caps, when=always),
        Action("evaluate", "llm.evaluate", _evaluate),
        Action("prompts", "llm.prompts", _prompts),
        Action("templates", "llm.templates", _templates, when=writable),
    ],
    panes=[
        Pane(
            "costs",
            "llm.costs",
            _costs_pane,
            side="bottom",
            order=70,
            reload_on=("changed",),
            occasional=True,
            relevant=_has_costs,
        )
    ],
    segments=[Segment(lambda ide: ide.state(Spending).words, action="costs", order=30)],
    hooks={"changed": _book_changed, "outside": recount},
    paste=_ask_for_paste,
)
