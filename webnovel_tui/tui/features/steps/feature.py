"""Steps 1-6: one key for the next sensible thing, and one for every other choice."""

from collections.abc import Callable

from textual.widget import Widget

from webnovel_tui.tui.features.steps.actions import StepAction
from webnovel_tui.tui.features.steps.bar import StepBar
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, writable, writable_chapter
from webnovel_tui.tui.shell.ide import Ide


def _guard_unsaved(ide: Ide) -> None:
    editor = ide.editor
    ide.project.unsaved = lambda number: editor.number == number and editor.dirty


def _any_stale(ide: Ide) -> bool:
    return writable(ide) and any(status.state == "stale" for status in ide.chapters.values())


def _step(action: StepAction, key: str = "", label: str = "") -> Action:
    async def take(ide: Ide) -> None:
        from webnovel_tui.tui.features.steps import flow

        await flow.take(ide, action)

    return Action(action, label or f"steps.{action}", take, key, "steps", writable_chapter)


async def _choices(ide: Ide) -> None:
    from webnovel_tui.tui.features.steps import flow

    await flow.choices(ide)


async def _choose_mode(ide: Ide) -> None:
    from webnovel_tui.tui.features.steps import flow

    await flow.choose_mode(ide)


async def _set_note(ide: Ide) -> None:
    from webnovel_tui.tui.features.steps import brief

    await brief.note(ide)


async def _keep_style(ide: Ide) -> None:
    from webnovel_tui.tui.features.steps import brief

    await brief.keep_style(ide)


async def _keep_reworded(ide: Ide) -> None:
    from webnovel_tui.tui.features.steps import facts

    await facts.keep_reworded(ide)


def _brief_pane() -> Callable[[Ide], Widget]:
    from webnovel_tui.tui.features.steps.brief_pane import BriefPane

    return BriefPane


def _review_pane() -> Callable[[Ide], Widget]:
    from webnovel_tui.tui.features.steps.review_pane import ReviewPane

    return ReviewPane


FEATURE = Feature(
    actions=[
        _step("finish_chapter", "alt+d", "finish.action"),
        _step("next_step", "f5"),
        Action("step_choices", "steps.step_choices", _choices, "f4", "steps", writable_chapter),
        _step("run_steps"),
        Action("set_note", "steps.set_note", _set_note, group="steps", when=writable_chapter),
        _step("new_take"),
        _step("old_takes"),
        _step("review_again"),
        _step("polish_again"),
        _step("read_again"),
        _step("edit_summary"),
        _step("back_up"),
        Action("keep_reworded", "steps.keep_reworded", _keep_reworded, group="steps", when=_any_stale),
        Action("step_mode", "steps.step_mode", _choose_mode, group="steps", when=writable),
        Action("keep_style", "steps.keep_style", _keep_style, "ctrl+d", "edit", writable),
    ],
    panes=[
        Pane(
            "brief",
            "steps.brief",
            lambda ide: _brief_pane()(ide),
            order=10,
            reload_on=("changed", "opened"),
            preload=_brief_pane,
        ),
        Pane(
            "review",
            "steps.review",
            lambda ide: _review_pane()(ide),
            "bottom",
            15,
            reload_on=("changed", "opened"),
            preload=_review_pane,
        ),
    ],
    hooks={"book_opened": _guard_unsaved},
    bar=StepBar,
)
