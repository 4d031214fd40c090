"""Someone who is dead or missing speaks or acts."""

import re
from collections.abc import Iterator

from webnovel_tui.checks.continuity import grammar
from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.continuity.grammar import WHO
from webnovel_tui.checks.finding import Finding
from webnovel_tui.manuscript.names import lexicon

# The text knows that they were gone, so their return is meant.
_RETURN = re.compile(
    "(?:没有?|未)死|还活着|复活|复生|还阳|活了?过来|[诈假]死|(?:失踪|消失|失联|死去|死)了?(?:[^，。]{1,4}[天日年月久])的"
    + WHO
)
_WISHED = re.compile(
    "要是|如果|若|假如|希望|但愿|也许|或许|是否|是不是|说不定|可能|相信|不能|无法|不会|宁愿|以为|当"
)
_RETURN_REACH = 60


def _returns(case: ChapterContext, entity_id: str) -> bool:
    if any(fact.fate == "alive" for fact in case.during(entity_id)):
        return True
    marked = case.story.marked
    for found in _RETURN.finditer(marked):
        lead = re.split("[。！？\n]", marked[max(0, found.start() - 20) : found.start()])[-1]
        near = (m for m in case.mentions if abs(m.start - found.start()) < _RETURN_REACH)
        if not _WISHED.search(lead) and any(entity_id in mention.ids for mention in near):
            return True
    return False


def check(case: ChapterContext) -> Iterator[Finding]:
    warned, back = set(), {}
    for mention, clause, before, after in case.story.happening(WHO):
        who = mention.ids[0]
        fate, fact = case.before(who).fate, case.before(who).gone
        if fate not in ("dead", "missing") or (who, clause.paragraph) in warned:
            continue
        # A title passes to someone else.
        if mention.text in lexicon.TITLES and mention.text != case.name(who):
            continue
        scripted = (
            not before and not after and re.match('[：:][“「"]', case.text[mention.end : mention.end + 2])
        )
        ordinary, following = grammar.is_ordinary(mention.text), case.story.after(clause)
        then = following.words if following else ""
        # A semicolon ends the run of one subject's deeds.
        runs_on = not ordinary and case.text[clause.end : clause.end + 1] != "；"
        if (
            scripted
            or grammar.unmasked(case.story.told[clause.sentence[0] : clause.start], before, after)
            or grammar.acts(before, after, speaks=clause.speaks, ordinary=ordinary, then=then)
            or (runs_on and grammar.carries_on(before, after, then, speaks=clause.speaks))
        ):
            if who not in back:
                back[who] = _returns(case, who)
            if not back[who]:
                warned.add((who, clause.paragraph))
                span = clause.start, clause.end
                yield case.warn(
                    f"{fate}-acts", span, fact, "high" if fate == "dead" else "medium", name=case.name(who)
                )
