"""Two texts compared character by character, with each changed paragraph to take or leave."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from webnovel_tui.i18n import t
from webnovel_tui.text import diff
from webnovel_tui.text.diff import Hunk
from webnovel_tui.text.prose import printable

_CONTEXT = 40
_LEAST_SHARED = 0.25
# Brackets as well as lines and colour, since not every terminal can strike through.
_CHANGE_STYLES = {"removed": ("[-", "strike", "$text-error"), "added": ("[+", "underline", "$text-success")}


class DiffView(OptionList):
    """Space or a click switches a change; y and n decide it and move on; a and r decide them all."""

    DEFAULT_CSS = """
    DiffView, DiffView:focus {
        height: 1fr;
        max-height: 100%;
        border: none;
        background: $background;
        background-tint: transparent;
        & > .option-list--option-highlighted {
            color: $foreground;
            background: $foreground 10%;
            text-style: none;
        }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "select", show=False),
        Binding("y", "decide(True)", show=False),
        Binding("n", "decide(False)", show=False),
        Binding("a", "decide_all(True)", show=False),
        Binding("r", "decide_all(False)", show=False),
        # By rows, since one change may be taller than the window.
        Binding("pageup", "scroll_page(-1)", show=False),
        Binding("pagedown", "scroll_page(1)", show=False),
    ]

    @dataclass
    class Changed(Message):
        view: "DiffView"

    def __init__(
        self,
        old: str = "",
        new: str = "",
        *,
        labels: tuple[str, str] | None = None,
        accept: Callable[[Hunk], bool] = lambda hunk: True,
        note: Callable[[Hunk], str] = lambda hunk: "",
        by_paragraph: bool = False,
        whole_lines: bool = False,
        id: str | None = None,
    ) -> None:
        """`labels` name a change that is left and one that is taken; `note` gives a change its reason.

        `whole_lines` shows the old and the new lines one above the other, as suits the rows of a table.
        """
        super().__init__(id=id, markup=False)
        self._left_label, self._taken_label = labels or (t("editor.diff_left"), t("editor.diff_taken"))
        self._accept, self._note, self._by_paragraph = accept, note, by_paragraph
        self._whole_lines = whole_lines
        self.compare(old, new)

    def compare(self, old: str, new: str) -> None:
        self.old = old
        self.hunks = diff.hunks(old, new)
        if self._by_paragraph:
            self.hunks = [part for hunk in self.hunks for part in diff.divided(hunk)]
        self.accepted = {index for index, hunk in enumerate(self.hunks) if self._accept(hunk)}
        self._pieces = list(map(_pieces, self.hunks))
        self._current = 0
        options = [Option(self._prompt(index)) for index in range(len(self.hunks))]
        self.set_options(options or [Option(Content(t("editor.diff_same")), disabled=True)])
        self.highlighted = 0 if options else None

    @property
    def result(self) -> str:
        return diff.apply(self.old, self.hunks, self.accepted)

    @property
    def summary(self) -> str:
        """How many are taken, and the keys: for a line under the view."""
        key = "editor.diff_count" if self._whole_lines else "editor.diff_keys"
        return t(key, taken=len(self.accepted), total=len(self.hunks))

    def _prompt(self, index: int) -> Content:
        hunk, taken = self.hunks[index], index in self.accepted
        pointer = ">" if index == self._current else " "
        head = f"{pointer} [✓] {self._taken_label}" if taken else f"{pointer} [ ] {self._left_label}"
        place = t("editor.diff_place", index=index + 1, total=len(self.hunks), line=hunk.line)
        parts = [(head, "bold"), (f"  {place}  {printable(self._note(hunk))}\n", "dim")]
        if self._whole_lines:
            return Content.assemble(*parts, *_before_and_after(hunk), " ")
        pieces = self._pieces[index]
        for at, (change, words) in enumerate(pieces):
            words = printable(words)
            last = at == len(pieces) - 1
            if change == "same":
                parts.append((_elided(words.rstrip("\n") if last else words), ""))
            else:
                opener, line, colour = _CHANGE_STYLES[change]
                words = words.rstrip("\n") if last and words.strip() else words
                shown = words if words.strip() else words.replace("\n", "↵")
                parts += [(opener, colour), (shown, f"{line} {colour}"), ("]", colour)]
        return Content.assemble(*parts, "\n ")

    def _redraw(self, *indexes: int) -> None:
        for index in indexes:
            self.replace_option_prompt_at_index(index, self._prompt(index))

    def _set(self, accepted: set[int]) -> None:
        changed, self.accepted = accepted ^ self.accepted, accepted
        self._redraw(*changed)
        self.post_message(self.Changed(self))

    def watch_highlighted(self, highlighted: int | None) -> None:
        if highlighted is not None and highlighted != self._current and self.hunks:
            previous, self._current = self._current, highlighted
            self._redraw(previous, highlighted)
        super().watch_highlighted(highlighted)

    def action_select(self) -> None:
        if self.hunks:
            self._set(self.accepted ^ {self._current})

    def action_decide(self, take: bool) -> None:
        if self.hunks:
            self._set(self.accepted | {self._current} if take else self.accepted - {self._current})
            self.highlighted = min(self._current + 1, len(self.hunks) - 1)

    def action_decide_all(self, take: bool) -> None:
        self._set(set(range(len(self.hunks))) if take else set())

    def action_scroll_page(self, direction: int) -> None:
        self.scroll_relative(y=direction * max(1, self.size.height - 2), animate=False)


def _pieces(hunk: Hunk) -> list[tuple[diff.Change, str]]:
    """The character diff, or the whole old and new passages if they have little in common."""
    pieces, old, new = diff.pieces(hunk.old, hunk.new), hunk.old.rstrip("\n"), hunk.new.rstrip("\n")
    shared = sum(len(words.strip()) for change, words in pieces if change == "same")
    if shared < _LEAST_SHARED * min(len(old.strip()), len(new.strip())):
        return [("removed", old), ("same", "\n"), ("added", new)]
    return pieces


def _without_bars(row: str) -> str:
    """A row of a Markdown table as its filled cells."""
    if not row.startswith("|"):
        return row
    return " · ".join(cell.strip() for cell in row.split("|") if cell.strip(" -:"))


def _before_and_after(hunk: Hunk) -> list[tuple[str, str]]:
    old, new = (
        "\n".join(map(_without_bars, printable(one).strip().split("\n"))) for one in (hunk.old, hunk.new)
    )
    parts = []
    if old:
        label = t("editor.diff_was" if new else "editor.diff_removes")
        parts += [(f"{label}  ", "dim"), (f"{old}\n", "$text-error")]
    if new:
        label = t("editor.diff_becomes" if old else "editor.diff_adds")
        parts += [(f"{label}  ", "dim"), (f"{new}\n", "$text-success")]
    return parts


def _elided(words: str) -> str:
    return words if len(words) <= 3 * _CONTEXT else f"{words[:_CONTEXT]} … {words[-_CONTEXT:]}"
