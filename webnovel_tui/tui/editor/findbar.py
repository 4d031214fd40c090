"""Find and replace in the open file. What is sought is plain text, never a pattern."""

import re
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Input, Static

from webnovel_tui.i18n import t
from webnovel_tui.text import diff
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.editor.highlights import Span
from webnovel_tui.tui.widgets.links import Links, button
from webnovel_tui.tui.widgets.rows import LineInput


class FindBar(Vertical):
    DEFAULT_CSS = """
    FindBar {
        display: none; height: auto; background: $panel; padding: 0 1;
        Horizontal { height: 1; }
        Input { width: 1fr; }
        Static { width: auto; padding-right: 1; }
        #found { padding: 0 0 0 1; }
        Links { width: auto; margin-left: 1; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
    ]

    def __init__(self, area: ProseArea) -> None:
        super().__init__()
        self.area = area
        self.sought = LineInput(placeholder=t("editor.find_hint")).add_class("sought")
        self.instead = LineInput(placeholder=t("editor.replace_hint")).add_class("instead")
        self._found = Static(markup=False, id="found")
        self._buttons = Links(gap=1)
        self._replacing = Horizontal(Static(t("editor.replace_label")), self.instead, self._buttons)

    def compose(self) -> ComposeResult:
        with Horizontal():
            yield Static(t("editor.find_label"))
            yield self.sought
            yield self._found
            yield Links(
                [button("↑", self._previous), button("↓", self._next), button("×", self.close)], gap=1
            )
        yield self._replacing

    def show(self, replacing: bool, key: str = "") -> None:
        """`key` is the replace key. Pressed again in the replacement box, it replaces all."""
        every = button(f"{t('editor.replace_all')} {key}".strip(), self.replace_all)
        self._buttons.show([button(t("editor.replace_one"), self.replace_one), every])
        if replacing and self.instead.has_focus:
            self.replace_all()
            return
        selected = self.area.selected_text
        if self.area.has_focus and selected and selected == printable(selected) and "\n" not in selected:
            self.sought.value = selected
        self.display, self._replacing.display = True, replacing
        self.screen.set_focus(self.instead if replacing and self.sought.has_focus else self.sought)
        self.mark()

    def close(self) -> None:
        self.display = False
        self.area.set_highlights("find", [])
        self.screen.set_focus(self.area)

    def matches(self) -> list[tuple[int, int]]:
        """Capitals match only themselves; a search in lower case matches either."""
        sought = self.sought.value
        flags = re.IGNORECASE if sought.islower() else re.NOFLAG
        return [match.span() for match in re.finditer(re.escape(sought), self.area.text, flags) if sought]

    def mark(self) -> None:
        if not self.display:
            return
        matches, selected = self.matches(), self.area.selected_range
        self.area.set_highlights("find", (Span(*match, "match") for match in matches))
        place = matches.index(selected) + 1 if selected in matches else "-"
        none = t("editor.not_found") if self.sought.value else ""
        self._found.update(f"{place}/{len(matches)}" if matches else none)

    @on(Input.Changed, ".sought")
    def _seek(self) -> None:
        self.action_step(0)

    @on(Input.Submitted, ".sought")
    def _next(self) -> None:
        self.action_step(1)

    def _previous(self) -> None:
        self.action_step(-1)

    def action_step(self, direction: int) -> None:
        """Select the next (1) or previous (-1) match. 0 keeps one that starts at the selection."""
        if matches := self.matches():
            start, end = self.area.selected_range
            origin = end if direction > 0 else start
            index = sum(first < origin for first, _ in matches)  # The first match from `origin` on.
            if direction < 0:
                index -= 1
            self.area.select(*matches[index % len(matches)])
        self.mark()

    @on(Input.Submitted, ".instead")
    def replace_one(self) -> None:
        if (selected := self.area.selected_range) in self.matches():
            if not self._replace([selected]):
                return
            self.area.move_cursor(self.area.location_of(selected[0] + len(self.instead.value)))
        self.action_step(0)

    def replace_all(self) -> None:
        matches = self.matches()
        if matches and self._replace(matches):
            self.notify(t("editor.replaced", count=len(matches)), markup=False)
            self.close()

    def _replace(self, matches: list[tuple[int, int]]) -> bool:
        replacements = (diff.Replacement(*match, self.instead.value) for match in matches)
        return self.area.try_rewrite(diff.replace(self.area.text, replacements))
