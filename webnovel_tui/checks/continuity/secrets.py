"""Continuity rule: a character says a keyword of a secret that they do not know."""

import re
from collections.abc import Iterator

from webnovel_tui.checks.continuity.chapter_context import ChapterContext
from webnovel_tui.checks.continuity.narration import SCENE_BREAK
from webnovel_tui.checks.continuity.speech import Speech, speeches
from webnovel_tui.checks.finding import Finding
from webnovel_tui.facts.attributes import KNOWS
from webnovel_tui.facts.kinds import Knowledge, Secret, State
from webnovel_tui.facts.secrets import KnownSecret, Secrets
from webnovel_tui.projections.matcher import SHORTEST

# How far back, in characters, a speaker may have just heard or read it.
_EARSHOT = 600
_TOLD = re.compile("告[诉知]|[说讲]给|和盘托出|[说讲]了一遍|坦白|[偷]听|得知|[一五]一十")
_READ = re.compile("写着|刻着|绣着|印着|[信纸册卷碑][上里中]|念[出道]|读[出到]")


def check(context: ChapterContext) -> Iterator[Finding]:
    earlier = context.ledger.secrets(context.number - 1)
    if not any(word in context.text for secret in earlier for word in secret.keywords):
        return
    # Whoever learns it in this chapter may say it anywhere in this chapter.
    own = (f for f in context.facts if isinstance(f, Secret | Knowledge | State) and _on_secrets(f))
    merged = context.ledger.roster.merged(context.number)
    now = Secrets([*(fact.mapped(merged) for fact in context.ledger.secret_facts(context.number - 1)), *own])
    spoken = list(speeches(context.story))
    for secret in now.all:
        if secret.true and secret.chapter < context.number:
            yield from _leaks(context, secret, spoken)


def _on_secrets(fact: Secret | Knowledge | State) -> bool:
    return not isinstance(fact, State) or fact.attribute is KNOWS


def _leaks(context: ChapterContext, secret: KnownSecret, spoken: list[Speech]) -> Iterator[Finding]:
    checked: set[str] = set()
    for speech in spoken:
        words = context.text[speech.start : speech.end]
        word = next((word for word in secret.keywords if len(word) >= SHORTEST and word in words), "")
        speaker = (
            context.ledger.roster.entity(speech.speaker, context.number) if word and speech.speaker else None
        )
        if not speaker or speaker.id in checked:
            continue
        checked.add(speaker.id)
        knows = secret.is_known_to(speaker.id, (speaker.name, *speaker.aliases))
        if not knows and not _just_learned(context, secret, speech):
            span = speech.start, speech.end
            yield context.warn(
                "secret-leak", span, secret.steps[0], name=speaker.name, word=word, secret=secret.content
            )


def _just_learned(context: ChapterContext, secret: KnownSecret, speech: Speech) -> bool:
    start = max(0, speech.start - _EARSHOT)
    start = max((start, *(found.end() for found in SCENE_BREAK.finditer(context.text, start, speech.start))))
    text, told = context.text[start : speech.start], context.story.told[start : speech.start]
    for word in secret.keywords:
        for found in re.finditer(re.escape(word), text):
            aloud = context.story.clause_at(start + found.start()) is None
            if aloud or _READ.search(told, max(0, found.start() - 40), found.end() + 20):
                return True
    return bool(_TOLD.search(told))
