"""The wizard's answers so far, saved in the configuration folder until the book is created."""

from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel, Field

from webnovel_tui.book.config import Targets
from webnovel_tui.i18n import t
from webnovel_tui.knowledge.library import library
from webnovel_tui.reasoning.route import route
from webnovel_tui.storage import files, userdirs
from webnovel_tui.workflows.init import documents
from webnovel_tui.workflows.init.questions import STEPS, Answers, given


def _path(start: Path) -> Path:
    return userdirs.config_dir() / "new-books" / f"{files.digest(bytes(start.resolve()))[:16]}.json"


class Draft(BaseModel):
    # The folder that the wizard was started in. It identifies the saved draft.
    start: Path = Field(default=Path(), exclude=True)
    folder: str = ""
    place: int = Field(default=0, ge=0, lt=len(STEPS))
    answers: Answers = Field(default_factory=dict)
    # Answers that came from an idea, which a later idea may replace.
    suggested: Answers = Field(default_factory=dict)

    @classmethod
    def load(cls, start: Path) -> "Draft":
        draft = files.model_if_any(cls, _path(start))
        draft.start = start
        return draft

    @property
    def step(self) -> str:
        return STEPS[self.place]

    @property
    def begun(self) -> bool:
        return any(self.answers.values())

    def save(self, *, durable: bool = True) -> None:
        files.write_json(_path(self.start), self, durable=durable)

    def forget(self) -> None:
        files.remove(_path(self.start))

    def move(self, steps: int) -> None:
        self.place = max(0, min(self.place + steps, len(STEPS) - 1))
        self.save()

    def author_answers(self) -> Answers:
        """Every answer but those that an idea gave to this step."""
        step = "story" if self.step == "start" else self.step
        return {
            question.key: answer
            for question, answer in given(self.answers)
            if question.step != step or answer != self.suggested.get(question.key)
        }

    def take(self, idea: Mapping[str, str]) -> None:
        """Apply an idea. It replaces the previous idea's answers, but never what the author typed."""
        own = self.author_answers()
        self.suggested |= {key: answer for key, answer in idea.items() if key not in own}
        self.answers = {**idea, **own}
        self.save()

    def summary(self, root: Path) -> str:
        targets = Targets.model_validate(documents.targets(self.answers))
        lines = [f"{q.wording}：{' '.join(answer.split())}" for q, answer in given(self.answers)]
        lines += route(library(), self.answers.get("genre", "")).notices()
        lines += ["", t("init.length", characters=targets.chapter_characters)]
        lines.append(t("init.will_write", folder=root))
        for path in documents.render(root, self.answers):
            name = path.relative_to(root).as_posix()
            lines.append(f"  {t('init.will_keep', name=name) if path.exists() else name}")
        return "\n".join(lines)
