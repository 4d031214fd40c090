"""Steps 1-6: one key for the next sensible thing, and one for every other choice."""

from __future__ import annotations

from typing import TYPE_CHECKING

from webnovel_tui.tui.shell.feature import Action, Feature, Pane, lazy, writable, writable_chapter

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide


def _guard_unsaved(ide: Ide) -> None:
    editor = ide.editor
    ide.project.unsaved = lambda number: editor.number == number and editor.dirty


def _any_stale(ide: Ide) -> bool:
    return writable(ide) and any(status.state == "stale" for status in ide.chapters.values())


def _step(name: str, target: str, *arguments: object, key: str = "") -> Action:
    return Action(
        name, f"steps.{name}", lazy(f"features.steps.{target}", *arguments), key, "steps", writable_chapter
    )


FEATURE = Feature(
    actions=[
        _step("next_step", "flow:next_step", key="f5"),
        _step("step_choices", "flow:choices", key="f4"),
        _step("run_steps", "flow:run_through"),
        _step("set_note", "brief:note"),
        _step("new_take", "flow:take_step", "new_take"),
        _step("old_takes", "flow:take_step", "old_takes"),
        _step("review_again", "flow:take_step", "review_again"),
        _step("polish_again", "flow:take_step", "polish_again"),
        _step("read_again", "flow:take_step", "read_again"),
        _step("edit_summary", "flow:take_step", "edit_summary"),
        _step("back_up", "flow:take_step", "back_up"),
        Action(
            "keep_reworded",
            "steps.keep_reworded",
            lazy("features.steps.facts:keep_reworded"),
            group="steps",
            when=_any_stale,
        ),
        Action(
            "step_mode",
            "steps.step_mode",
            lazy("features.steps.flow:choose_mode"),
            group="steps",
            when=writable,
        ),
        Action(
            "keep_style",
            "steps.keep_style",
            lazy("features.steps.brief:keep_style"),
            "ctrl+d",
            "edit",
            writable,
        ),
    ],
    panes=[
        Pane(
            "brief",
            "steps.brief",
            lazy("features.steps.brief_pane:BriefPane"),
            order=10,
            reload_on=("changed", "opened"),
        ),
        Pane(
            "review",
            "steps.review",
            lazy("features.steps.review_pane:ReviewPane"),
            "bottom",
            15,
            reload_on=("changed", "opened"),
        ),
    ],
    hooks={"book_opened": _guard_unsaved},
    bar=lazy("features.steps.bar:StepBar"),
)
