"""A dialog of labelled fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from textual import events
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Input, Select, Static, TextArea

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.text.prose import printable
from webnovel_tui.tui.editor.area import ProseArea
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import LineInput
from webnovel_tui.tui.widgets.text import BAD, Words, plain

Values = dict[str, str]
_WIDEST_LABEL = 26


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str = ""
    placeholder: str = ""
    # Value to label. With these the field is a drop-down list.
    choices: Mapping[str, str] = field(default_factory=dict)
    lines: int = 1
    required: bool = False
    secret: bool = False


def _editor(entry: Field) -> LineInput | TextArea | Select[str]:
    if entry.choices:
        options = [(plain(label), value) for value, label in entry.choices.items()]
        value = entry.value if entry.value in entry.choices else options[0][1]
        return Select(options, value=value, allow_blank=False, compact=True)
    if entry.lines == 1:
        return LineInput(entry.value, entry.placeholder, entry.secret)
    area = ProseArea(entry.value)
    area.placeholder = entry.placeholder
    area.styles.height = entry.lines
    return area


class Form(Dialog[Values]):
    """`check` may raise a UserError, which shows under the fields and keeps what was typed."""

    AUTO_FOCUS = "LineInput, TextArea, Select"

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        message: Words = "",
        check: Callable[[Values], object] | None = None,
    ) -> None:
        super().__init__(title)
        self.fields = fields
        self.message = message
        self.check = check
        self.editors: list[LineInput | TextArea | Select[str]] = []
        self.complaint = Static(classes="dialog-note")
        self.complaint.display = False

    def body(self) -> Iterable[Widget]:
        if str(self.message):
            yield VerticalScroll(Static(plain(self.message)), classes="dialog-message", can_focus=False)
        self.editors = [_editor(entry) for entry in self.fields]
        labels = [plain(entry.label) for entry in self.fields]
        width = min(_WIDEST_LABEL, max(label.cell_length for label in labels))
        rows = []
        for label, editor in zip(labels, self.editors, strict=True):
            name = Static(label)
            name.styles.width = width + 2 if width else 0
            rows.append(Horizontal(name, editor, classes="field"))
        yield VerticalScroll(*rows, classes="dialog-text", can_focus=False)
        yield self.complaint

    def keys(self) -> Sequence[DialogKey]:
        if len(self.fields) == 1 and self.fields[0].lines == 1 and not self.fields[0].choices:
            return [("enter", t("shell.ok"), self.submit)]
        keys: list[DialogKey] = [("ctrl+s", t("shell.ok"), self.submit)]
        if len(self.fields) > 1:
            keys.append(("tab", t("shell.next_field"), self.focus_next))
        return keys

    def unsaved_text(self) -> str:
        pairs = zip(self.fields, self.editors, strict=False)
        return "".join(e.text for was, e in pairs if isinstance(e, TextArea) and e.text != was.value).strip()

    def key_ctrl_s(self) -> None:
        """Ctrl+S also submits a form that shows only Enter, since it submits every other form."""
        if all(key != "ctrl+s" for key, _, _ in self.keys()):
            self.submit()

    def on_key(self, event: events.Key) -> None:
        """The arrows leave a one-line field. A longer one and a drop-down list use them themselves."""
        if event.key in ("up", "down") and isinstance(self.focused, LineInput):
            event.stop()
            place = self.editors.index(self.focused) + (1 if event.key == "down" else -1)
            self.set_focus(self.editors[max(0, min(place, len(self.editors) - 1))])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.input is self.editors[-1]:
            self.submit()
        else:
            self.focus_next()

    def submit(self) -> None:
        values = {}
        try:
            for entry, editor in zip(self.fields, self.editors, strict=True):
                typed = editor.text.rstrip() if isinstance(editor, TextArea) else str(editor.value).strip()
                values[entry.name] = entry.value if typed == printable(entry.value) else typed
                if entry.required and not typed:
                    editor.focus()
                    raise UserError("shell.required", label=entry.label or self.heading)
            if self.check:
                self.check(values)
        except UserError as error:
            self.complaint.update(plain(str(error), BAD))
            self.complaint.display = True
        else:
            self.answer(values)
