"""The dialog that Ctrl+] opens, which lists the actions by their second keys."""

from collections.abc import Iterable

from textual import events

from webnovel_tui.i18n import t
from webnovel_tui.tui.shell import second_keys
from webnovel_tui.tui.shell.registry import BoundAction
from webnovel_tui.tui.widgets.dialogs import Dialog
from webnovel_tui.tui.widgets.rows import Row, Rows
from webnovel_tui.tui.widgets.text import HEADING, MUTED, key_name, line, pad


class SecondKey(Dialog[str]):
    AUTO_FOCUS = "Rows"

    def __init__(self, actions: Iterable[BoundAction]) -> None:
        super().__init__(t("shell.second_key"))
        self.actions = {second_keys.after_prefix(action.key): action for action in actions}
        self.actions.pop("", None)  # Those with no second key.
        self.rows = Rows()

    def body(self) -> Iterable[Rows]:
        yield self.rows

    def on_mount(self) -> None:
        self.rows.show(
            [
                Row(
                    line((letter, HEADING), pad(t(one.label), 42), (key_name(one.key), MUTED), gap="  "),
                    one.id,
                )
                for letter, one in sorted(self.actions.items())
            ]
        )

    def on_key(self, event: events.Key) -> None:
        if action := self.actions.get(second_keys.as_typed(event.character or "")):
            event.stop()
            self.answer(action.id)

    def on_option_list_option_selected(self) -> None:
        if self.rows.current:
            self.answer(self.rows.current.value)
