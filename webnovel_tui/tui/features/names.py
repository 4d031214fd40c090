"""Catching up on a book that was written elsewhere."""

from __future__ import annotations

from webnovel_tui.tui.feature import Action, Feature, Pane, lazy

FEATURE = Feature(
    actions=[Action("find_names", "names.find", lambda ide: ide.show_pane("names"), group="story")],
    panes=[Pane("names", "names.pane", lazy("panes.names:NamesPane"), order=70, reload_on=("changed",))],
)
