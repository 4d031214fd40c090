"""The strip that teaches the keys on a first run. It takes no focus, so typing goes on."""

from functools import partial

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import ACCENT, HEADING, line, plain

_SECONDS_SHOWN = 180
FIRST_KEYS = ("next_step", "palette", "help")


class Primer(Links):
    def __init__(self, ide: Ide) -> None:
        keys = [
            Link(line((ide.key(name), HEADING), t(f"shell.teach_{name}")), partial(ide.run, name))
            for name in FIRST_KEYS
            if name in ide.registry.actions
        ]
        done = Link(plain(t("shell.teach_done"), f"underline {ACCENT}"), self.remove)
        super().__init__([Link(plain(t("shell.teach_intro"), "bold")), *keys, done], rows=3, gap=3)

    def on_mount(self) -> None:
        self.set_timer(_SECONDS_SHOWN, self.remove)
