"""Finds quoted speech and, where the paragraph leaves no doubt, its speaker."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from webnovel_tui.checks.continuity import grammar
from webnovel_tui.checks.continuity.narration import Clause, Narration

_SPOKEN = re.compile(r'“[^”\n]*”?|「[^」\n]*」?|"[^"\n]*"?')
_SAYS = re.compile("[说道问答喊叫喝骂吼嚷笑叹哼]|开口|出声|嘀咕|嘟[囔哝]|低[声语]|[接插][话口嘴]|脱口|的声音")
_OWN_PART = re.compile("的(?:声音|嗓|语气|脸|眼|目光|手|嘴|眉)")


class Speech(NamedTuple):
    start: int
    end: int
    # An id, or nothing if it is in doubt.
    speaker: str


def speeches(story: Narration) -> Iterator[Speech]:
    for found in _SPOKEN.finditer(story.text):
        yield Speech(*found.span(), _speaker(story, *found.span()))


def _speaker(story: Narration, start: int, end: int) -> str:
    text = story.text
    first = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", end)
    last = len(text) if line_end < 0 else line_end
    before, after = story.between(first, start), story.between(end, last)
    if before and not before[-1].actual:
        return ""
    if before and text[before[-1].end : start].strip() in ("：", ":", "，", ","):
        return _subject(story, before[-1])
    # 他看着她：“……” opens the next speech, so it tags this one only if it says that someone spoke.
    tag = [clause for clause in after if clause.sentence == after[0].sentence]
    if tag and any(_SAYS.search(clause.words) for clause in tag):
        return _subject(story, tag[0]) if tag[0].actual else ""
    subjects = {_subject(story, clause) for clause in (*before, *after)} - {""}
    if len(subjects) == 1:
        return subjects.pop()
    if not (before or after) and (lead := story.last_clause(start)):
        # The speech is a paragraph of its own, which the one before announced.
        return _subject(story, lead) if text[lead.end : start].strip() in ("：", ":") else ""
    return ""


def _subject(story: Narration, clause: Clause) -> str:
    if "被" in clause.words:
        return ""  # 他被人捂住了嘴：“……” may be either of them.
    for name in story.named(clause.start, clause.end):
        rest = story.told[name.end : clause.end]
        voiced = re.match(".{0,4}的(?:声音|嗓音)$|[说问答喊叫笑]?道$", rest)
        addressed = re.search("[对向朝冲跟和与]着?$", story.told[clause.start : name.start])
        if voiced and not addressed and len(name.ids) == 1:
            return name.ids[0]
        leads = grammar.leads(story.told[clause.start : name.start])
        if leads and len(name.ids) == 1 and (not rest.startswith("的") or _OWN_PART.match(rest)):
            return name.ids[0]
    return story.actor(clause.start + 1) or story.antecedent(clause)
