"""Ideas for a step of the wizard, from the tables or from a model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from pydantic import BaseModel, Field, create_model

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.knowledge.library import Library, library
from webnovel_tui.knowledge.registry import ROUTES, SUMMARY, TABLES, Row, values
from webnovel_tui.knowledge.search import words, written_for
from webnovel_tui.llm.gateway import Call, Gateway, ModelError
from webnovel_tui.reasoning.collect import suggestions
from webnovel_tui.reasoning.route import GENERAL, GenreRoute, canonical_of, route
from webnovel_tui.text.prose import shorten
from webnovel_tui.workflows.init.draft import Draft
from webnovel_tui.workflows.init.questions import (
    BY_KEY,
    BY_LABEL,
    COUNTS,
    Answers,
    WizardQuestion,
    asked_in,
    given,
)
from webnovel_tui.workflows.plan.additions import Text
from webnovel_tui.workflows.plan.prompt_material import ROLE, genre_notes

OFFERED = 3
_FROM_TABLES = 6


@dataclass(frozen=True)
class Idea:
    name: str
    answers: Answers

    def __str__(self) -> str:
        return "\n".join(f"{question.wording}：{answer}" for question, answer in given(self.answers))


def _from_profile(tables: Library, genres: Iterable[str], kind: str) -> list[Idea]:
    return [
        Idea(name, {BY_LABEL[label].key: text for label, text in fields.items() if label in BY_LABEL})
        for genre in genres
        for name, fields in tables.profile(genre).ideas(kind).items()
    ]


def _premises(tables: Library, found: GenreRoute, inspiration: str) -> list[Idea]:
    """Story premises for the genre, or for all genres if none is chosen. Closest to `inspiration` first."""
    genres = found.settings if found.typed else dict.fromkeys(map(canonical_of, tables.rows(ROUTES)))
    ideas = [
        Idea(f"{idea.name} · {genre}", idea.answers | {"title": idea.name, "genre": genre})
        for genre in genres
        for idea in _from_profile(tables, [genre], "开书灵感")
    ]
    wanted = set(words(inspiration)) if inspiration else set()
    return sorted(ideas, key=lambda idea: -sum(word in str(idea) for word in wanted))


def from_tables(step: str, answers: Mapping[str, str]) -> list[Idea]:
    tables = library()
    found, story = route(tables, answers.get("genre", "")), " ".join(answers.values())

    def rows(table: str, category: str) -> list[Row]:
        return suggestions(tables, found, TABLES[table], category, story)[:_FROM_TABLES]

    if step == "cast":
        names = [name for row in rows("命名规则", "人名") for name in values(row["正例"]) if len(name) <= 4]
        return _casts(rows("人设与关系", "主角"), rows("人设与关系", "反派"), names)
    if step == "edge":
        keys = {"golden_finger_type": "设定类型", "gf_irreversible_cost": "数值控制边界"}
        return [
            Idea(row["设定类型"], {k: row[c] for k, c in keys.items()})
            for row in rows("金手指与设定", "金手指")
        ]
    if step == "world":
        keys = {
            "力量体系": "power_system_type",
            "世界": "world_scale",
            "势力": "factions",
            "资源": "resource_distribution",
        }
        return _from_profile(tables, found.settings, "世界") + [
            Idea(row["设定类型"], {key: f"{row['设定类型']}：{row['数值控制边界']}"})
            for category, key in keys.items()
            for row in rows("金手指与设定", category)[:1]
            if category != "力量体系" or written_for(row, found.genres)
        ]
    if step == "twist":
        return _from_profile(tables, dict.fromkeys([*found.settings, GENERAL]), "创意方向")[:OFFERED]
    return _premises(tables, found, answers.get("inspiration", ""))


def _casts(heroes: list[Row], villains: list[Row], names: list[str]) -> list[Idea]:
    antagonists = [f"{row['人设类型']}：{row['核心动机']}" for row in villains]
    return [
        Idea(
            f"{hero['人设类型']} · {hero[SUMMARY]}",
            {
                "protagonist": name,
                "protagonist_desire": hero["核心动机"],
                "protagonist_flaw": hero["行为逻辑"].partition("缺点是")[2],
                "middle_antagonist": antagonist,
            },
        )
        for hero, name, antagonist in zip(heroes, cycle(names or [""]), cycle(antagonists or [""]))
    ]


def answers_model(name: str, asked: Iterable[WizardQuestion], /, **more: Any) -> type[BaseModel]:
    """A pydantic model with a text field for each question, and the fields in `more`."""
    fields = {q.key: (Text, "") for q in asked}
    made: type[BaseModel] = create_model(name, **more, **fields)  # type: ignore[call-overload]
    return made


def from_model(
    step: str, answers: Mapping[str, str], gateway: Gateway, seen: Sequence[Idea] = ()
) -> list[Idea]:
    """One call. The model is asked only for what the author has not answered."""
    asked = [
        question
        for question in asked_in("story" if step == "start" else step)
        if not answers.get(question.key) and question.key not in (*COUNTS, "platform")
    ]
    if step == "twist" and not answers.get("protagonist_flaw"):
        asked.append(BY_KEY["protagonist_flaw"])
    if not asked:
        return []
    one = answers_model("Idea", asked, name=(Text, ...))
    reply = create_model("Ideas", ideas=(list[one], Field(min_length=1)))  # type: ignore[valid-type]
    tables = library()
    material = {
        "count": OFFERED,
        "asked": [(question.key, question.label) for question in asked],
        "answers": [(question.label, answer) for question, answer in given(answers)],
        "genre": genre_notes(tables, route(tables, answers["genre"])) if answers.get("genre") else "",
        "seen": [idea.name for idea in seen],
    }
    call = Call(ROLE, "init_ideas", material, journal=None, step="init")
    offered = gateway.structured(call, reply).model_dump()["ideas"]
    return [
        Idea(shorten(idea.pop("name"), 30), {key: text for key, text in idea.items() if text})
        for idea in offered[:_FROM_TABLES]
    ]


def model() -> str:
    """The name of the model that would offer ideas, or empty."""
    return Gateway(None, Job()).model(ROLE)


def source() -> str:
    return t("init.with_model", model=name) if (name := model()) else t("init.without_model")


def suggest(draft: Draft, job: Job, seen: Sequence[Idea] = ()) -> list[Idea]:
    """From the model if there is one and it answers, and otherwise from the tables."""
    job.status(t("init.thinking"))
    if model():
        try:
            return from_model(draft.step, draft.author_answers(), Gateway(None, job), seen)
        except ModelError as error:
            job.warn(t("init.model_failed", cause=error))
    return from_tables(draft.step, draft.author_answers())
