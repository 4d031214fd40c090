"""One call's prompts and replies on disk, so that a reply is never lost or paid for twice."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from webnovel_tui.i18n import t
from webnovel_tui.llm.templates import Prompt
from webnovel_tui.storage import files

Purpose = Literal["first", "continue", "expand", "repair"]
# "open" is a reply still arriving. Found on disk, it means that the program was killed.
Ending = Literal["open", "stop", "length", "cut", "stall", "filter", "runaway", "failed"]


class Turn(BaseModel):
    purpose: Purpose = "first"
    # What followed the prompt: the model's earlier text, and what we asked about it.
    earlier: str = ""
    request: str = ""
    model: str = ""
    reply: str = ""
    reasoning: str = ""
    ending: Ending = "open"
    error: str = ""
    repaired: bool = False


class CallRecord(BaseModel):
    template: str
    stable: str
    material: str
    turns: list[Turn] = Field(default_factory=list)

    def messages(self, turn: Turn) -> list[dict[str, str]]:
        parts = [("system", self.stable), ("user", self.material)]
        if turn.earlier:
            parts += [("assistant", turn.earlier), ("user", turn.request)]
        elif turn.request:  # Some providers refuse two user messages in a row.
            parts[1] = ("user", f"{self.material}\n\n{turn.request}")
        return [{"role": role, "content": content} for role, content in parts if content]

    def transcript(self) -> str:
        parts = [(t("llm.part_stable"), self.stable), (t("llm.part_material"), self.material)]
        for turn in self.turns:
            parts += [
                (t("llm.part_request"), turn.request),
                (t("llm.part_reasoning"), turn.reasoning),
                (t("llm.part_reply", model=turn.model, ending=t(f"llm.ending_{turn.ending}")), turn.reply),
                (t("llm.part_error"), turn.error or (t("llm.repaired") if turn.repaired else "")),
            ]
        return "\n\n".join(f"━━ {title} ━━\n{text}" for title, text in parts if text) + "\n"


class Journal:
    def __init__(self, folder: Path | None, template: str, prompt: Prompt, attempt: int) -> None:
        key = files.digest(f"{attempt}\0{prompt.stable}\0{prompt.material}")[:12]
        self.path = folder / f"{template}-{key}.json" if folder else None
        self.readable = self.path.with_suffix(".txt") if self.path else None
        if self.path and self.path.exists():
            self.record = files.read_model(CallRecord, self.path)
        else:
            self.record = CallRecord(template=template, stable=prompt.stable, material=prompt.material)
        self.turns = self.record.turns

    def save(self) -> None:
        if self.path and self.readable:
            files.write_json(self.path, self.record)
            files.write_text(self.readable, self.record.transcript(), durable=False)
