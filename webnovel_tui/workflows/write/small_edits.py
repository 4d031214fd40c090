"""A model's takes on a selection, or on what comes next at the cursor."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from webnovel_tui.errors import UserError
from webnovel_tui.llm import replies
from webnovel_tui.llm.gateway import Call, Gateway, Prose
from webnovel_tui.text import inline_notes
from webnovel_tui.text.note_keeping import with_notes_of
from webnovel_tui.text.prose import INDENT, body, count
from webnovel_tui.workflows.project import Project

Kind = Literal["rewrite", "expand", "tighten", "instruct", "continue"]
LONGEST = 6000
_BEFORE, _AFTER = 1200, 300
_CONTINUATION = 300
_SCALES = {"expand": 2.0, "tighten": 0.6}
_MOST_FACTS, _MOST_RULES = 24, 6


@dataclass(frozen=True)
class SmallEdit:
    kind: Kind
    text: str
    start: int
    end: int
    # 0 for a file that is no chapter.
    chapter: int = 0
    instruction: str = ""

    @classmethod
    def at(cls, kind: Kind, text: str, selection: tuple[int, int], chapter: int = 0) -> "SmallEdit":
        """With nothing selected, the paragraph under the cursor. Surrounding space is left out of it."""
        start, end = selection
        if kind == "continue":
            end = _outside_notes(text, end, end)[1]
            return cls(kind, text, end, end, chapter)
        if start == end:
            start, end = text.rfind("\n", 0, start) + 1, f"{text}\n".find("\n", end)
        start, end = _outside_notes(text, start, end)
        passage = text[start:end]
        if not count(passage):
            raise UserError("llm.nothing_selected")
        if len(passage) > LONGEST:
            raise UserError("llm.too_much_selected", count=len(passage), limit=LONGEST)
        start += len(passage) - len(passage.lstrip())
        return cls(kind, text, start, start + len(passage.strip()), chapter)

    @property
    def passage(self) -> str:
        return inline_notes.removed(self.text[self.start : self.end]).strip()

    @property
    def length(self) -> int:
        return round(count(self.passage) * _SCALES.get(self.kind, 1)) or _CONTINUATION

    def applied(self, reply: str) -> str:
        """The whole text with `reply` in place, laid out like the paragraphs around it."""
        before, after, prose = self.text[: self.start], self.text[self.end :], body(self.text).strip("\n")
        indent = INDENT if INDENT in prose else ""
        gap = "\n" if "\n" in prose and "\n\n" not in prose else "\n\n"
        reply = reply.strip()
        # Models like to quote the words on either side.
        reply = reply[replies.overlap(inline_notes.removed(before).rstrip(), reply) :]
        reply = reply[: len(reply) - replies.overlap(reply, inline_notes.removed(after).lstrip())]
        paragraphs = [line.strip() for line in reply.split("\n") if line.strip()]
        if not paragraphs:
            return self.text
        new = (gap + indent).join(paragraphs)
        if self.kind == "continue":
            line, rest = before.rpartition("\n")[2], after.partition("\n")[0]
            if not line.strip():
                if not line:
                    new = indent + new
                if rest.strip():
                    new += gap if rest.startswith(INDENT) else gap + indent
            elif not rest.strip() and _ends_paragraph(before):
                new = gap + indent + new
        return with_notes_of(self.text, before + new + after)


def _outside_notes(text: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened so that neither end cuts a note in two."""
    first, last = inline_notes.around(text, start), inline_notes.around(text, end)
    return first.start if first else start, last.end if last else end


def _ends_paragraph(text: str) -> bool:
    """Whether its last line is a whole sentence, a heading, or only a note."""
    line = inline_notes.removed(text).rpartition("\n")[2]
    return not line.strip() or replies.ends_a_sentence(line) or bool(re.match("#+ ", line))


def take(project: Project, edit: SmallEdit, gateway: Gateway, number: int) -> Prose:
    """The whole text as take `number` would leave it. A take that was paid for once is free after that."""
    written = gateway.prose(call(project, edit, number))
    return Prose(edit.applied(written.text), written.finished)


def call(project: Project, edit: SmallEdit, number: int = 0) -> Call:
    book, chapter = project.book, edit.chapter
    before, after = inline_notes.removed(edit.text[: edit.start]), inline_notes.removed(edit.text[edit.end :])
    if edit.kind == "continue" and chapter > 1 and count(before) < 100:
        before = f"{inline_notes.removed(book.text(chapter - 1)).rstrip()}\n\n{before}"
    before, after = before[-_BEFORE:].strip("\n"), after[:_AFTER].strip("\n")
    outline = book.outline(chapter) if chapter else None
    features = book.writing_assets().in_force(chapter, book.volume_of(chapter)) if chapter else []
    values = {
        "kind": edit.kind,
        "instruction": edit.instruction,
        "before": before,
        "passage": edit.passage,
        "after": after,
        "length": edit.length,
        "take": number,
        "goal": outline.goal if outline else "",
        "style": [rule for feature in features for rule in feature.rules][:_MOST_RULES],
        "facts": _facts(project, [edit.passage, edit.instruction, before, after], chapter - 1)
        if chapter > 1
        else [],
    }
    journal = (book.work_dir(chapter) if chapter else book.paths.work) / "edits"
    return Call("writer", "edit", values, journal, "edit", chapter or None, number, edit.length)


def _facts(project: Project, texts: list[str], at: int) -> list[str]:
    """The state of whatever the texts name, the first text's first."""
    ledger = project.ledger
    named = dict.fromkeys(
        one for text in texts for mention in ledger.roster.mentions(text, at) for one in mention.ids
    )
    found = (fact for entity_id in named for fact in ledger.state(entity_id, at).current[-6:])
    return [ledger.describe(replace(fact, old=""), at, chinese=True) for fact in found][:_MOST_FACTS]
