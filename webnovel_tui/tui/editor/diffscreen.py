"""A whole screen for choosing between two texts."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.tui.editor.diffview import DiffView
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.text import MUTED, Words, plain


class DiffScreen(Dialog[str]):
    """Answers with the text as chosen. `buttons` name the two sides: take none, take all."""

    DEFAULT_CSS = "DiffScreen #about { max-height: 4; margin-bottom: 1; }"
    AUTO_FOCUS = "DiffView"
    CLOSE = "editor.diff_leave"

    def __init__(
        self, title: str, view: DiffView, about: Words = "", buttons: tuple[str, str] | None = None
    ) -> None:
        super().__init__(title, "large")
        self.view = view
        self._about = about
        self._none_label, self._all_label = buttons or (t("editor.diff_none"), t("editor.diff_all"))
        self._summary = Static(plain(view.summary, MUTED))

    def body(self) -> Iterable[Widget]:
        if str(self._about):
            yield Static(plain(self._about), id="about")
        yield from (self.view, self._summary)

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("enter", t("editor.diff_done"), lambda: self.answer(self.view.result)),
            ("space", t("editor.diff_switch"), self.view.action_select),
            ("a", self._all_label, partial(self.view.action_decide_all, True)),
            ("r", self._none_label, partial(self.view.action_decide_all, False)),
        ]

    def on_diff_view_changed(self) -> None:
        self._summary.update(plain(self.view.summary, MUTED))
