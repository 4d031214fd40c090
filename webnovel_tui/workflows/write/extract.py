"""Step 5.1: reading the facts out of a chapter."""

from typing import Any

from webnovel_tui.book.config import Fold
from webnovel_tui.context import review_facts
from webnovel_tui.context.lines import paragraphs
from webnovel_tui.context.secrets import secret_text
from webnovel_tui.context.thread_lines import thread_progress
from webnovel_tui.facts.attributes import ATTRIBUTES
from webnovel_tui.facts.threads import Thread
from webnovel_tui.i18n import t
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.interchange.reply import ExtractorReply, Shown, labelled
from webnovel_tui.llm.gateway import Call
from webnovel_tui.text import chapter_notes, inline_notes, prose
from webnovel_tui.workflows.write import rule_extract
from webnovel_tui.workflows.write.task import Task

_FOLD_WORDS: dict[Fold, str] = {"one": "一个值", "several": "可有多个", "number": "记在 accounts，unit 写它"}


def _fields(fold: Fold) -> str:
    asked = (one for one in ATTRIBUTES if one.fold == fold and one.hint is not None)
    return "、".join(f"{one.chinese}（{one.hint}）" if one.hint else one.chinese for one in asked)


def call(task: Task, text: str, before: dict[str, Any] | None = None) -> tuple[Call, dict[str, Shown]]:
    """Returns the call, and the threads and secrets by the labels that its prompt gives them."""
    ledger = task.project.ledger
    people, shown = review_facts.for_extractor(task.book, ledger, task.number, text)
    labels = labelled(shown)

    def words(one: Shown) -> str:
        if not isinstance(one, Thread):
            return secret_text(ledger, task.number - 1, one, [])
        return f"{one.content}（{progress}）" if (progress := thread_progress(one)) else one.content

    values = {
        "single": _fields("one"),
        "several": _fields("several"),
        "own_fields": "；".join(f"{name}（{_FOLD_WORDS[fold]}）" for name, fold in ledger.declared.items()),
        "known": [*paragraphs(people), *(f"- {label}：{words(one)}" for label, one in labels.items())],
        "before": before,
        "text": chapter_notes.without_notes(text),
    }
    return task.call("extractor", "extract", "extract", 800 if before else 3000, **values), labels


def ask(task: Task, asked: Call, labels: dict[str, Shown], text: str) -> tuple[Extraction, list[int]]:
    task.job.status(t("write.doing_5", chapter=task.label))
    reply = task.gateway.structured(asked, ExtractorReply)
    found, text = reply.extraction(labels), inline_notes.removed(text)
    _keep_secret_ids(task, found)
    # The model gives a name, where the text may use only an alias.
    roster = task.project.ledger.roster
    mentions = roster.mentions(prose.body(text), task.number)
    for seen in found.entities_appeared:
        ids = {entity.id for entity in roster.find(seen.id, task.number)}
        used = (mention.text for mention in mentions if ids.intersection(mention.ids))
        # 清江码头 is often only 码头.
        short = [seen.id[-2:]] if len(seen.id) > 2 and seen.id[-2:] in text else []
        seen.mentions = seen.mentions or list(dict.fromkeys(used)) or ([] if seen.id in text else short)
    return found, reply.retracted


def _keep_secret_ids(task: Task, found: Extraction) -> None:
    """A second reading words the chapter's secrets anew, but later chapters use the first ids."""
    earlier = [one for one in task.project.ledger.secrets(task.number) if one.chapter == task.number]
    ids: dict[str, str] = {}
    for row in (row for row in found.secrets if row.content):
        alike = [one for one in earlier if one.true == (row.true is not False) and one.resembles(row.content)]
        if len(alike) == 1:
            ids[row.id] = alike[0].id
            earlier.remove(alike[0])
    for row in found.secrets:
        row.id = ids.get(row.id, row.id)


def read(task: Task, text: str) -> Extraction:
    """The whole chapter: one call, or with no model what rules can find."""
    if not task.can_ask("extractor"):
        return rule_extract.extract(task, text)
    found, _ = ask(task, *call(task, text), text)
    _place_scenes(found, text)
    found.scenes = found.scenes or rule_extract.extract(task, text).scenes
    return found


def _place_scenes(found: Extraction, text: str) -> None:
    """Models miscount lines, so each scene is placed by its first sentence."""
    for scene in found.scenes:
        opening = prose.locate(text, scene.quote)
        scene.start_line = prose.line_of(text, opening) or scene.start_line
    placed = {scene.start_line: scene for scene in found.scenes if scene.start_line > 0}
    found.scenes = [placed[line] for line in sorted(placed)]
    ends = [scene.start_line - 1 for scene in found.scenes[1:]] + [text.rstrip().count("\n") + 1]
    for place, (scene, end) in enumerate(zip(found.scenes, ends, strict=False), 1):
        scene.index, scene.end_line = place, end
