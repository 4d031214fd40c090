"""The extractor's reply: an extraction that refers to threads and secrets by the labels in its prompt."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import AliasChoices, ConfigDict, Field, model_validator

from webnovel_tui.book.config import LenientModel
from webnovel_tui.facts import attributes
from webnovel_tui.facts.kinds import Step, ThreadKind, ThreadStep, fitting_step
from webnovel_tui.facts.secrets import KnownSecret, secret_id
from webnovel_tui.facts.threads import Thread
from webnovel_tui.facts.vocabulary import by_synonym
from webnovel_tui.interchange.extraction import Extraction, Unused
from webnovel_tui.interchange.rows import AppearanceRow, SecretRow, StateRow, named
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.text.similarity import letters, likeness

Shown = Thread | KnownSecret
_WORDS = {"loop": "伏笔", "promise": "承诺", "rule": "规则"}
_KINDS = by_synonym({"loop": "伏笔 悬念", "promise": "承诺 约定", "rule": "规则 设定"})
_STEPS = by_synonym(
    {
        "open": "新 新增 埋下 许下 揭示 new add create created reveal",
        "advance": "推进 破例 打破 advanced update progress break broken",
        "close": "了结 回收 兑现 结束 作废 closed remove resolve resolved",
    }
)
_LABEL = re.compile(
    rf"[\W_]*(?:伏笔|承诺|规则|秘密|谎言|编号|loop|promise|rule|secret)?[\W_]*({NUMBER})号?(?:[\W_].*)?"
)
_TITLE_LENGTH = 16
# The most rows that a provider's grammar allows in one list, so that a small model cannot go on for ever.
_MAX_ROWS = 80
_RESTATED = 0.8


def labelled(shown: Sequence[Shown]) -> dict[str, Shown]:
    """One series of numbers runs through every kind, so that a bare number is enough."""

    def word(one: Shown) -> str:
        if isinstance(one, Thread):
            return _WORDS[one.kind]
        return "秘密" if one.true else "谎言"

    return {f"{word(one)}{place}": one for place, one in enumerate(shown, 1)}


def _label_number(reference: str) -> int | None:
    found = _LABEL.fullmatch(unicodedata.normalize("NFKC", reference).strip().lower())
    return parse_number(found[1]) if found else None


def _find_shown(reference: str, content: str, labels: Mapping[str, Shown]) -> Shown | None:
    """By its label in any spelling, or else by its title or its exact words."""
    shown = list(labels.values())
    if (number := _label_number(reference)) and number <= len(shown):
        return shown[number - 1]
    given = {letters(words) for words in (reference, content) if words}
    same = [one for one in shown if given & {letters(one.id), letters(one.content)}]
    return same[0] if len(same) == 1 else None


class ThreadRow(LenientModel):
    kind: str = named("kind", "type")
    op: str = named("op", "step", "action")
    id: str = named("id", "subject", "title")
    content: str = ""
    by: str = ""
    note: str = ""
    quote: str = ""

    @model_validator(mode="after")
    def _is_readable(self) -> "ThreadRow":
        if not (self.id or self.content) or (self.op and self.op.lower() not in _STEPS):
            raise ValueError("id, op")
        return self

    def step(self) -> ThreadStep:
        kinds: dict[str, ThreadKind] = {"promise": "promise", "rule": "rule"}
        steps: dict[str, Step] = {"advance": "advance", "close": "close"}
        kind = kinds.get(_KINDS.get(self.kind.lower() or self.id[:2], ""), "loop")
        refers = _label_number(self.id) is not None and not self.content
        step = steps.get(_STEPS.get(self.op.lower(), "advance" if refers else "open"), "open")
        said = ThreadStep(self.id, kind, fitting_step(kind, step), self.content, maker=self.by)
        return replace(said, note=self.note, quote=self.quote, source="model")


def _order_and_bound_schema(schema: dict[str, Any]) -> None:
    """Put the schema's keys in the prompt's order, and limit the length of its lists."""
    shapes = schema["properties"]
    for key in list(shapes)[list(shapes).index("uncertain") :]:
        if key != "threads":
            shapes[key] = shapes.pop(key)
    for shape in shapes.values():
        if shape.get("type") == "array":
            shape["maxItems"] = _MAX_ROWS


class ExtractorReply(Extraction):
    model_config = ConfigDict(json_schema_extra=_order_and_bound_schema)

    entities_appeared: list[str | AppearanceRow] = Field(default_factory=list)  # type: ignore[assignment]
    threads: list[ThreadRow] = Field(default_factory=list)
    # Required, so that an unrelated JSON object is not accepted as an extraction.
    summary_text: str = Field(validation_alias=AliasChoices("summary_text", "summary"))
    # When a changed chapter is read again, the numbers of the facts that no longer hold.
    retracted: list[int] = Field(default_factory=list)

    def extraction(self, labels: Mapping[str, Shown]) -> Extraction:
        """With each label turned into what it stands for. One that stands for nothing is kept, and queued."""
        ours: dict[str, Any] = {"source": "model", "held": None, "names": {}}
        data = self.model_dump(exclude={"threads", "retracted", *(self.model_extra or ())}) | ours
        found = Extraction.model_validate(data)
        found.scenes = [scene.model_copy() for scene in self.scenes]
        found.unused += [
            Unused(section=key, row=value) for key, value in (self.model_extra or {}).items() if value
        ]
        for row in found.rows():
            row.source = ""  # A model may not claim to be the author.
        _resolve_threads(found, [row.step() for row in self.threads], labels)
        titles: dict[str, str] = {}
        for secret in found.secrets:
            _resolve_secret(secret, labels, titles)
        for change in list(found.state_deltas):
            _normalise_state(found, change)
        return found


def _resolve_threads(found: Extraction, asked: list[ThreadStep], labels: Mapping[str, Shown]) -> None:
    """Events are read too, since an author's own template may still ask for them."""
    steps = []
    for rows in (found.accepted_events, found.loops_advanced):
        for row in list(rows):
            if threads := [fact for fact in row.facts() if isinstance(fact, ThreadStep)]:
                rows.remove(row)  # type: ignore[arg-type]
                steps += [replace(step, source="model") for step in threads]
    # The titles of threads that this reply opens under labels of its own making.
    titles: dict[str, str] = {}
    for step in (*steps, *asked):
        known = _find_shown(step.subject, step.content, labels)
        thread = known if isinstance(known, Thread) and step.subject not in titles else None
        restates = thread and (not step.content or likeness(step.content, thread.content) >= _RESTATED)
        if step.opens and not restates:
            if not step.subject or (_label_number(step.subject) is not None and step.content):
                titles[step.subject] = step.content[:_TITLE_LENGTH]
            found.add(replace(step, subject=titles.get(step.subject, step.subject)))
        elif thread:
            note = step.note or (step.content if step.content != thread.content else "")
            # Opening it again only confirms it, and must not create a second thread.
            action = fitting_step(thread.kind, "advance" if step.opens else step.step)
            found.add(
                replace(
                    step, subject=thread.id, kind=thread.kind, step=action, content=thread.content, note=note
                )
            )
        else:
            found.add(replace(step, subject=titles.get(step.subject, step.subject) if step.subject else ""))


def _restates(row: SecretRow, known: KnownSecret) -> bool:
    """The truth is worded much like the lie about it, and is a secret of its own."""
    return not row.content or (known.resembles(row.content) and row.true in (None, known.true))


def _resolve_secret(row: SecretRow, labels: Mapping[str, Shown], ids: dict[str, str]) -> None:
    """Replace the row's label by a secret's id. `ids` collects the ids of new secrets, by label."""
    known = None if row.id in ids else _find_shown(row.id, row.content, labels)
    if isinstance(known, KnownSecret) and _restates(row, known):
        row.id, row.about, row.content = known.id, known.content, ""
        # Models repeat these with every mention, so only a change is a fact.
        row.true = None if row.true == known.true else row.true
        row.reader_knows = True if row.reader_knows and not known.reader_knows else None
        row.keywords = [word for word in row.keywords if word not in known.keywords]
        row.public = True if row.public and not known.public else None
        row.told_by = "" if known.told_by else row.told_by
        return
    if row.content:
        if row.id:
            ids[row.id] = secret_id(row.content)
        row.id = secret_id(row.content)
    else:
        row.id = ids.get(row.id, row.id)


def _normalise_state(found: Extraction, row: StateRow) -> None:
    """Give the row its attribute's standard field name, and set it aside if it has no value."""
    attribute = attributes.attribute_of(row.field)
    closed = attribute in (attributes.LIFE, attributes.CONDITION)
    if row.op == "set":
        row.op = ""  # A model's starting values must not clear what the book knows.
    if closed and isinstance(row.new, str):
        row.field = attributes.STATUS.name
    elif not closed:
        row.field = attribute.name
    if row.new == "" and not row.old and attribute is not attributes.HOLDER:
        found.state_deltas.remove(row)
        found.unused.append(
            Unused(section="state_changes", row=row.model_dump(exclude_defaults=True), cause="new")
        )
