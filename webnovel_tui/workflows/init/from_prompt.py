"""A whole new book from one instruction, in one call."""

from pathlib import Path

from pydantic import BaseModel, Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import VOLUME_LENGTH
from webnovel_tui.errors import UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.knowledge.library import library
from webnovel_tui.knowledge.registry import ROUTES
from webnovel_tui.llm.gateway import Call, Gateway
from webnovel_tui.storage.layout import Layout, is_book
from webnovel_tui.workflows.init import questions
from webnovel_tui.workflows.init.create import create, require_free
from webnovel_tui.workflows.init.ideas import answers_model
from webnovel_tui.workflows.init.length import stated_length
from webnovel_tui.workflows.plan.additions import Anchor, Text
from webnovel_tui.workflows.plan.prompt_material import ROLE

_VOLUMES_AHEAD = 12


def create_from_prompt(root: Path, prompt: str, job: Job, gateway: Gateway, **fixed: str) -> Book:
    """`fixed` holds answers that override the prompt. An existing book is returned unchanged."""
    if is_book(root):
        return Book(root)
    if not prompt.strip():
        raise UsageError("init.no_prompt")
    require_free(root)
    known = (
        {"inspiration": prompt} | {key: str(count) for key, count in stated_length(prompt).items()} | fixed
    )
    for question, answer in questions.given(known):
        questions.check(question, answer)
    asked = [q for q in questions.QUESTIONS if q.key not in (*known, "chapter_characters", "platform")]
    reply = answers_model(
        "NewBook",
        asked,
        hidden_line=(Text, ""),
        growth=(Text, ""),
        volumes=(list[Anchor], Field(default_factory=list)),
    )

    def usable(book: BaseModel) -> None:
        for question in asked:
            try:
                questions.check(question, getattr(book, question.key))
            except UserError as error:
                raise ValueError(f"{question.key}: {error}") from error

    per_volume = int(known.get("volume_chapters", VOLUME_LENGTH))
    material = {
        "prompt": prompt.strip(),
        "asked": [(question.key, question.label) for question in asked],
        "answers": [(q.label, answer) for q, answer in questions.given(known) if q.key != "inspiration"],
        "genres": [ROUTES.title(row) for row in library().rows(ROUTES)],
        "per_volume": per_volume,
        "volumes": _VOLUMES_AHEAD,
    }
    job.status(t("init.imagining"))
    call = Call(ROLE, "init_book", material, Layout(root).work / "init", "init", size=2500)
    answers = gateway.structured(call, reply, usable).model_dump()
    volumes = [Anchor.model_validate(volume).row() for volume in answers.pop("volumes")]
    return create(root, answers | known, job, volumes)
