"""Someone says the word that gives away a secret which they do not know."""

import re
from collections.abc import Iterator

from webnovel_tui.checks.continuity.chapter_context import ChapterContext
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
_SCENE_BREAK = re.compile(r"^[\s*＊\-—=※·.…☆★]{3,}$", re.M)


def check(case: ChapterContext) -> Iterator[Finding]:
    earlier = case.ledger.secrets(case.number - 1)
    if not any(word in case.text for secret in earlier for word in secret.keywords):
        return
    # Whoever learns it in this chapter may say it anywhere in this chapter.
    own = (fact for fact in case.facts if isinstance(fact, Secret | Knowledge | State) and _on_secrets(fact))
    merged = case.ledger.roster.merged(case.number)
    now = Secrets([*(fact.mapped(merged) for fact in case.ledger.told(case.number - 1)), *own])
    spoken = list(speeches(case.story))
    for secret in now.all:
        if secret.true and secret.chapter < case.number:
            yield from _leaks(case, secret, spoken)


def _on_secrets(fact: Secret | Knowledge | State) -> bool:
    return not isinstance(fact, State) or fact.attribute is KNOWS


def _leaks(case: ChapterContext, secret: KnownSecret, spoken: list[Speech]) -> Iterator[Finding]:
    heard: set[str] = set()
    for speech in spoken:
        words = case.text[speech.start : speech.end]
        word = next((word for word in secret.keywords if len(word) >= SHORTEST and word in words), "")
        speaker = case.ledger.roster.entity(speech.speaker, case.number) if word and speech.speaker else None
        if not speaker or speaker.id in heard:
            continue
        heard.add(speaker.id)
        if secret.is_known_to(speaker.id, (speaker.name, *speaker.aliases)) or _just_learned(
            case, secret, speech
        ):
            continue
        span, values = (
            (speech.start, speech.end),
            {"name": speaker.name, "word": word, "secret": secret.content},
        )
        yield case.warn("secret-leak", span, secret.steps[0], "medium", "", **values)


def _just_learned(case: ChapterContext, secret: KnownSecret, speech: Speech) -> bool:
    start = max(0, speech.start - _EARSHOT)
    start = max((start, *(found.end() for found in _SCENE_BREAK.finditer(case.text, start, speech.start))))
    text, told = case.text[start : speech.start], case.story.told[start : speech.start]
    for word in secret.keywords:
        for found in re.finditer(re.escape(word), text):
            aloud = case.story.clause_at(start + found.start()) is None
            if aloud or _READ.search(told, max(0, found.start() - 40), found.end() + 20):
                return True
    return bool(_TOLD.search(told))
