"""Step 5.1: reading the facts out of a chapter."""

from typing import Any

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from webnovel_tui.book import text as prose
from webnovel_tui.book.config import Lenient
from webnovel_tui.commits.extraction import Extraction
from webnovel_tui.commits.vocabulary import EVENT_TYPES
from webnovel_tui.context import dossier
from webnovel_tui.context.lines import paragraphs
from webnovel_tui.i18n import t
from webnovel_tui.llm.gateway import Call
from webnovel_tui.projections.threads import Thread
from webnovel_tui.workflows.write import sketching
from webnovel_tui.workflows.write.task import Task

_LABELS = {"loop": "伏笔", "promise": "承诺", "rule": "规则"}


class _New(Lenient):
    name: str = Field(min_length=1)
    type: str = ""
    tier: str = ""
    desc: str = ""
    aliases: list[str] = Field(default_factory=list, max_length=12)
    quote: str = ""


class _Change(Lenient):
    entity_id: str
    field: str
    old: Any = ""
    new: Any
    quote: str = ""


class _Tie(Lenient):
    start: str = Field(alias="from", min_length=1)
    to: str = Field(min_length=1)
    type: str
    quote: str = ""


class _Event(Lenient):
    event_type: str = Field(json_schema_extra={"enum": [*dict.fromkeys(EVENT_TYPES.values())]})
    subject: str
    payload: dict[str, Any] = Field(default_factory=dict)
    quote: str = ""


class _Reply(BaseModel):
    """A lean shape to offer a provider. `Extraction` has the last word on it."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    entities_appeared: list[str | dict[str, Any]] = Field(default_factory=list, max_length=80)
    entities_new: list[_New] = Field(default_factory=list, max_length=60)
    state_changes: list[_Change] = Field(default_factory=list, max_length=80)
    relationships_new: list[_Tie] = Field(default_factory=list, max_length=40)
    accepted_events: list[_Event] = Field(default_factory=list, max_length=40)
    loops_advanced: list[dict[str, Any]] = Field(default_factory=list, max_length=20)
    uncertain: list[dict[str, Any]] = Field(default_factory=list, max_length=20)
    scenes: list[dict[str, Any]] = Field(default_factory=list, max_length=12)
    summary_text: str = Field(validation_alias=AliasChoices("summary_text", "summary"))
    handoff: str | None = None
    dominant_strand: str | None = None
    chapter_meta: dict[str, Any] | None = None
    retracted: list[int] = Field(default_factory=list, max_length=80)

    def extraction(self) -> Extraction:
        data = self.model_dump(by_alias=True, exclude={"retracted"})
        data["entities_appeared"] = [
            {"id": seen} if isinstance(seen, str) else seen for seen in self.entities_appeared if seen
        ]
        found = Extraction.model_validate(data | {"source": "model", "held": None, "names": {}})
        for _, items in found.sections():
            for item in items:
                item.source = ""  # A model may not claim to be the author.
        return found


def call(task: Task, text: str, before: dict[str, Any] | None = None) -> tuple[Call, dict[str, Thread]]:
    """And the threads that it labels."""
    people, threads = dossier.known(task.book, task.project.ledger, task.number, text)
    labelled = {f"{_LABELS[thread.kind]}{place}": thread for place, thread in enumerate(threads, 1)}
    known = [*paragraphs(people), *(f"- {label}：{thread.content}" for label, thread in labelled.items())]
    size = 600 if before else 2200
    return task.call("extractor", "extract", "extract", size, known=known, before=before, text=text), labelled


def ask(task: Task, asked: Call, labelled: dict[str, Thread], text: str) -> tuple[Extraction, list[int]]:
    task.job.status(t("write.doing_5", chapter=task.label))
    reply = task.gateway.structured(asked, _Reply, _Reply.extraction)
    found = reply.extraction()
    for event in found.accepted_events:
        if thread := labelled.get(event.subject.strip()):
            said = event.payload.get("content")
            note = {"note": said, "description": said} if said and said != thread.content else {}
            event.subject, event.payload = (
                thread.id or event.subject,
                event.payload | note | {"content": thread.content},
            )
    for step in found.loops_advanced:
        if thread := labelled.get(step.subject.strip()):
            step.subject, step.content = thread.id, thread.content
    # The model gives a name, where the text may use only an alias.
    spoken = {seen.id: seen.mentions for seen in sketching.appearances(task, text)}
    for seen in found.entities_appeared:
        matches = task.project.ledger.roster.find(seen.id, task.number)
        seen.mentions = seen.mentions or (spoken.get(matches[0].id, []) if len(matches) == 1 else [])
    return found, reply.retracted


def read(task: Task, text: str) -> Extraction:
    """The whole chapter: one call, or with no model what rules can find."""
    if not task.can_ask("extractor"):
        return sketching.sketch(task, text)
    found, _ = ask(task, *call(task, text), text)
    _place_scenes(found, text)
    found.scenes = found.scenes or sketching.sketch(task, text).scenes
    return found


def _place_scenes(found: Extraction, text: str) -> None:
    """Models miscount lines, so each scene is placed by its first sentence."""
    for scene in found.scenes:
        opening = prose.locate(text, str((scene.model_extra or {}).pop("quote", "")))
        scene.start_line = prose.line_of(text, opening) or scene.start_line
    placed = {scene.start_line: scene for scene in found.scenes if scene.start_line > 0}
    found.scenes = [placed[line] for line in sorted(placed)]
    ends = [scene.start_line - 1 for scene in found.scenes[1:]] + [text.rstrip().count("\n") + 1]
    for place, (scene, end) in enumerate(zip(found.scenes, ends, strict=False), 1):
        scene.index, scene.end_line = place, end
