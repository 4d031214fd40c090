"""The list of features, and the one action table made from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from textual.keys import Keys

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell import second_keys
from webnovel_tui.tui.shell.feature import Action, Feature

if TYPE_CHECKING:
    from webnovel_tui.tui.shell.ide import Ide

# Modules of `tui/features/`. Within a menu group, actions come in this order.
FEATURES = (
    "books",
    "chapters",
    "revising",
    "steps",
    "editing",
    "problems",
    "history",
    "recovery",
    "backups",
    "desk",
    "manuscript",
    "names",
    "search",
    "health",
    "ledger",
    "cursor",
    "planning",
    "pipeline",
    "models",
    "view",
    "guide",
)
# Typing needs these, or terminals send them as Backspace, Tab, Enter and moves by a word.
_RESERVED = {f"ctrl+{letter}" for letter in "acvxyzhijm"} | {"alt+b", "alt+f"}


class Registry:
    def __init__(self, extra: Iterable[Feature] = ()) -> None:
        modules = (import_module(f"webnovel_tui.tui.features.{name}.feature") for name in FEATURES)
        self.features: list[Feature] = [*(module.FEATURE for module in modules), *extra]
        panes = sorted((pane for f in self.features for pane in f.panes), key=lambda pane: pane.order)
        self.panes = {pane.id: pane for pane in panes}
        self.segments = sorted((s for f in self.features for s in f.segments), key=lambda s: s.order)
        self.actions = {action.id: action for feature in self.features for action in feature.actions}
        for pane in panes:
            show = partial(_show, pane.id)
            self.actions[f"show_{pane.id}"] = Action(f"show_{pane.id}", pane.label, show, pane.key, "view")

    def remap(self, keys: Mapping[str, object]) -> list[str]:
        """Apply the author's `action = "key"` lines. Returns a complaint for each that cannot apply."""
        complaints = []
        for name, value in keys.items():
            key = "".join(str(value).lower().split())
            if name not in self.actions:
                complaints.append(t("shell.unknown_action", name=name))
            elif key and not _bindable(key):
                complaints.append(t("shell.unknown_key", name=t(self.actions[name].label), key=value))
            else:
                for other in self.actions.values():
                    if other.key == key:
                        self.actions[other.id] = replace(other, key="")
                self.actions[name] = replace(self.actions[name], key=key)
        return complaints

    def bound(self, key: str) -> list[Action]:
        own = [action for action in self.actions.values() if action.key == key]
        return own or [self.actions[name] for name, direct in second_keys.DIRECT.items() if direct == key]

    def shown_key(self, action_id: str) -> str:
        """The one that works in this terminal."""
        key = self.actions[action_id].key
        return (second_keys.is_kept(key) and second_keys.second(action_id, key)) or key

    def available(self, ide: Ide) -> list[Action]:
        return [action for action in self.actions.values() if action.when(ide)]


def _show(pane: str, ide: Ide) -> object:
    return ide.show_pane(pane)


def _bindable(key: str) -> bool:
    plain = key.removeprefix("alt+")
    known = plain in {known.value for known in Keys} or (plain != key and len(plain) == 1 and plain.isalnum())
    return known and key not in _RESERVED and (key.startswith(("ctrl+", "alt+")) or key[-1].isdigit())
