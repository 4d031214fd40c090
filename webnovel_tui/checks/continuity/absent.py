"""Continuity rule: a dead or missing character speaks or acts."""

import re
from collections.abc import Iterator

from webnovel_tui.checks.continuity import grammar
from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.continuity.grammar import WHO
from webnovel_tui.checks.continuity.narration import Clause
from webnovel_tui.checks.finding import Finding, Severity
from webnovel_tui.manuscript.names import lexicon

# Words which show that the return is intended.
_RETURN = re.compile(
    "(?:没有?|未)死|还活着|复活|复生|还阳|活了?过来|[诈假]死|(?:失踪|消失|失联|死去|死)了?(?:[^，。]{1,4}[天日年月久])的"
    + WHO
)
_HYPOTHETICAL = re.compile(
    "要是|如果|若|假如|希望|但愿|也许|或许|是否|是不是|说不定|可能|相信|不能|无法|不会|宁愿|以为|当"
)
_GHOST = re.compile("[乃是]鬼(?:也|魂|[。，！])|[鬼阴亡英]魂|显[圣灵]|托梦|云[雾端][之里]?中")
_RETURN_REACH = 60
_CLAUSES_TO_DEATH = 3
# Words that may come before a death without giving it another subject.
_SAME_SUBJECT = re.compile(
    "(?:[终最]于?后?|当场|不幸|力[竭战尽]而?|中[箭枪弹刀]|[伤病]重|一同|双双|[也亦遂竟却后已])*"
)


def _returns(context: ChapterContext, entity_id: str) -> bool:
    """Whether the chapter's facts or text say that they came back."""
    if any(fact.fate == "alive" for fact in context.during(entity_id)):
        return True
    marked = context.story.marked
    for found in _RETURN.finditer(marked):
        lead = re.split("[。！？\n]", marked[max(0, found.start() - 20) : found.start()])[-1]
        near = (m for m in context.mentions if abs(m.start - found.start()) < _RETURN_REACH)
        if not _HYPOTHETICAL.search(lead) and any(entity_id in mention.ids for mention in near):
            return True
    return False


def _is_casualty(context: ChapterContext, clause: Clause, before: str, after: str) -> bool:
    """Whether the sentence lists them among the killed, or goes on to tell how they died."""
    story = context.story
    if before.endswith("、") or after.startswith("、"):
        return bool(grammar.CASUALTY.search(story.sentence(clause)))
    for later in story.between(clause.end, clause.sentence[1])[:_CLAUSES_TO_DEATH]:
        death = grammar.CASUALTY.search(later.words)
        # 王五挥刀，那人当场毙命 tells of someone else's.
        if death and _SAME_SUBJECT.fullmatch(later.words, 0, death.start()):
            return not later.words.endswith("的", 0, death.end())
        if WHO in later.words:
            break
    return False


def check(context: ChapterContext) -> Iterator[Finding]:
    warned, returned = set(), {}
    for mention, clause, before, after in context.story.actual_mentions(WHO):
        who = mention.ids[0]
        fate, fact = context.before(who).fate, context.before(who).gone
        if fate not in ("dead", "missing") or (who, clause.paragraph) in warned:
            continue
        # A title such as 师父 may have passed to someone else.
        if mention.text in lexicon.TITLES and mention.text != context.name(who):
            continue
        ghost = _GHOST.search(context.text, max(0, clause.start - _RETURN_REACH), clause.end + _RETURN_REACH)
        if (ghost and fate == "dead") or _is_casualty(context, clause, before, after):
            continue
        # 林风：“……”
        scripted = (
            not before and not after and re.match('[：:][“「"]', context.text[mention.end : mention.end + 2])
        )
        ordinary, following = grammar.is_ordinary(mention.text), context.story.after(clause)
        then = following.words if following else ""
        # After a semicolon, the next clause may have another subject.
        runs_on = not ordinary and context.text[clause.end : clause.end + 1] != "；"
        if (
            scripted
            or grammar.names_stranger(context.story.told[clause.sentence[0] : clause.start], before, after)
            or grammar.acts(before, after, speaks=clause.speaks, ordinary=ordinary, then=then)
            or (runs_on and grammar.acts_or_speaks_next(before, after, then, speaks=clause.speaks))
        ):
            if who not in returned:
                returned[who] = _returns(context, who)
            if not returned[who]:
                warned.add((who, clause.paragraph))
                span = clause.start, clause.end
                severity: Severity = "high" if fate == "dead" else "medium"
                yield context.warn(f"{fate}-acts", span, fact, severity, name=context.name(who))
