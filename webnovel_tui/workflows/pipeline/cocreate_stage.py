"""The `cocreate` stage: questions, one at a time, until the author is happy with the instruction."""

from collections.abc import Callable
from pathlib import Path

from pydantic import Field

from webnovel_tui.book.config import LenientModel
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.llm.gateway import Call, Gateway
from webnovel_tui.storage.layout import Layout
from webnovel_tui.workflows.pipeline import state as states
from webnovel_tui.workflows.pipeline.options import MAX_PROMPT
from webnovel_tui.workflows.pipeline.state import Answered, PipelineState

ROLE = "planner"
_ENOUGH_QUESTIONS = 6


class CocreateQuestion(LenientModel):
    """A question, with the instruction so far, which the author may accept instead of answering."""

    instruction: str = Field(default="", max_length=MAX_PROMPT)
    question: str = ""
    options: list[str] = Field(default_factory=list, max_length=9)


# Returns the author's answer, or nothing if the instruction will do.
Ask = Callable[[CocreateQuestion], str]


def _require_instruction(reply: CocreateQuestion) -> None:
    if not reply.instruction.strip():
        raise ValueError("instruction 不能为空。")


def run_stage(root: Path, state: PipelineState, gateway: Gateway, ask: Ask) -> None:
    """Every answer is saved, so an interrupted dialogue resumes at its last question, at no cost."""
    if not state.dialogue:
        idea = state.prompt or ask(CocreateQuestion(question=t("pipeline.first_question"))).strip()
        if not idea:
            raise NeedsAuthor("pipeline.no_idea")
        state.dialogue = [Answered(answer=idea)]
    while True:
        states.save(root, state)
        values = {"dialogue": state.dialogue, "enough": len(state.dialogue) > _ENOUGH_QUESTIONS}
        call = Call(ROLE, "cocreate", values, Layout(root).work / "init", "init", size=700)
        reply = gateway.structured(call, CocreateQuestion, _require_instruction)
        reply.question = reply.question or t("pipeline.last_question")
        if not (answer := ask(reply).strip()):
            state.prompt, state.dialogue = reply.instruction.strip(), []
            return
        state.dialogue.append(Answered(question=reply.question, answer=answer))
