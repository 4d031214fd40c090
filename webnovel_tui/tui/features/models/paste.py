"""The dialog of the copy-and-paste provider: copy the prompt to a web chat, and paste its reply back."""

from collections.abc import Iterable, Sequence

from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from webnovel_tui.i18n import t
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets import clipboard
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.text import MUTED, WARN, plain


class PasteDialog(Dialog[str]):
    DEFAULT_CSS = """
    PasteDialog #prompt { height: 2fr; margin-bottom: 1; padding-left: 1; }
    PasteDialog ProseArea { height: 3fr; }
    """
    AUTO_FOCUS = "ProseArea"

    def __init__(self, prompt: str, why: str) -> None:
        super().__init__(t("llm.paste_title"), "large")
        self.prompt, self.why = prompt, why
        self.reply = ProseArea()
        self.advice = Static(plain(t("llm.paste_second")))

    def body(self) -> Iterable[Widget]:
        if self.why:
            yield Static(plain(self.why, WARN))
        yield Static(plain(t("llm.paste_first", count=len(self.prompt))))
        yield VerticalScroll(Static(plain(self.prompt, MUTED)), id="prompt")
        yield from (self.advice, self.reply)

    def keys(self) -> Sequence[DialogKey]:
        return [("ctrl+s", t("llm.paste_done"), self.submit), ("ctrl+r", t("llm.paste_again"), self.copy)]

    def unsaved_text(self) -> str:
        return self.reply.text.strip()

    def on_mount(self) -> None:
        self.copy()

    def copy(self) -> None:
        clipboard.copy(self.app, self.prompt)

    def submit(self) -> None:
        # The clipboard still holds the prompt if the author forgot to copy the reply.
        if self.reply.text.split() in ([], self.prompt.split()):
            self.reply.clear()
            self.advice.update(plain(t("llm.paste_wrong"), WARN))
        else:
            self.answer(self.reply.text)


async def ask_for_reply(ide: Ide, prompt: str, why: str) -> str | None:
    return await ide.dialog(PasteDialog(prompt, why))
