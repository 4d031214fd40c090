"""The one-line box that takes an idea from anywhere."""

from webnovel_tui.book import ideas
from webnovel_tui.i18n import t
from webnovel_tui.tui.shell.form import Field, Form, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import LineInput


class _IdeaForm(Form):
    def unsaved_text(self) -> str:
        return "".join(one.value for one in self.editors if isinstance(one, LineInput)).strip()


async def capture(ide: Ide) -> None:
    book = ide.project.book

    def save(values: Values) -> None:
        """It runs as the form's check, so that the words stay in the box if they cannot be saved."""
        if values["text"]:
            ideas.add(book, values["text"])

    field = Field("text", label="", placeholder=t("ideas.placeholder"))
    values = await ide.dialog(_IdeaForm(t("ideas.add"), [field], check=save))
    if values and values["text"]:
        ide.notify(t("ideas.kept", palette=ide.key("palette")))
        ide.changed()
