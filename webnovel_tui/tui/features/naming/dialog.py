"""A list of new names, with tabs for their kind."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual import events
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.rows import TOP, Row, Rows
from webnovel_tui.tui.widgets.text import MUTED, line, plain
from webnovel_tui.workflows.naming.suggest import STYLES, Namer, style_of

_TABS = ("male", "female", "place", "faction", "skill")
# As many as the digit keys can pick.
_COUNT = 9


class _LastChoice:
    """The dialog opens as it was left, until the book is closed."""

    kind = _TABS[0]
    style = ""


class NameDialog(Dialog[str]):
    AUTO_FOCUS = "Rows"
    DEFAULT_CSS = f"NameDialog .dialog > Rows {{ height: {_COUNT}; margin-top: 1; }}"

    def __init__(self, ide: Ide) -> None:
        super().__init__(t("naming.title"))
        self.ide = ide
        self.choice = ide.state(_LastChoice)
        self.choice.style = self.choice.style or style_of(ide.project.book)
        self.tabs, self.rows, self.note = Links(), Rows(), Static(classes="dialog-note")
        self._namer: Namer | None = None

    def body(self) -> Iterable[Widget]:
        return self.tabs, self.rows, self.note

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("enter", t("naming.use"), self.pick),
            ("space", t("naming.more"), self.show_more),
            ("tab", t("naming.next_kind"), partial(self.step_kind, 1)),
            ("ctrl+t", t("naming.change_style"), partial(self.ide.spawn, self.choose_style)),
        ]

    def on_mount(self) -> None:
        self.show_more()

    def show_more(self) -> None:
        self.tabs.show([self._tab(kind) for kind in _TABS])
        self.ide.spawn(self._load, self, "names")

    def _tab(self, kind: str) -> Link:
        style = "bold reverse $text-primary" if kind == self.choice.kind else MUTED
        return Link(plain(f" {t(f'naming.kind_{kind}')} ", style), partial(self.show_kind, kind))

    async def _load(self) -> None:
        ide, kind, style = self.ide, self.choice.kind, self.choice.style
        if self._namer is None:
            start = partial(Namer, ide.project, ide.chapter or 1, ide.editor.text)
            self._namer = await ide.compute(start, urgent=True)
        names = await ide.compute(partial(self._namer.suggest, kind, style, _COUNT), urgent=True)
        self.rows.show([Row(line((str(at), MUTED), name), name) for at, name in enumerate(names, 1)], TOP)
        about = t("naming.about", style=t(f"naming.style_{style}")) if names else t("naming.none")
        self.note.update(plain(about, MUTED))

    def show_kind(self, kind: str) -> None:
        self.choice.kind = kind
        self.show_more()

    def step_kind(self, step: int) -> None:
        self.show_kind(_TABS[(_TABS.index(self.choice.kind) + step) % len(_TABS)])

    async def choose_style(self) -> None:
        styles = {style: t(f"naming.style_{style}") for style in STYLES}
        if style := await self.ide.choose(t("naming.change_style"), styles, at=self.choice.style):
            self.choice.style = style
            self.show_more()

    def pick(self) -> None:
        if self.rows.current:
            self.answer(self.rows.current.value)

    def on_option_list_option_selected(self) -> None:
        self.pick()

    def on_key(self, event: events.Key) -> None:
        digit = event.character or ""
        if step := {"left": -1, "shift+tab": -1, "right": 1}.get(event.key):
            event.stop()
            self.step_kind(step)
        elif digit.isdecimal() and 0 < int(digit) <= len(self.rows.rows):
            self.answer(self.rows.rows[int(digit) - 1].value)
