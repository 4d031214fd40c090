"""Estimates by rule what a hand edit did to a chapter's facts, before they are extracted again."""

import re
from collections.abc import Iterable, Iterator

from webnovel_tui.checks import passages
from webnovel_tui.facts.attributes import HOLDER, STATUS
from webnovel_tui.facts.kinds import (
    Alias,
    Appearance,
    DebtStep,
    Fact,
    Introduction,
    Knowledge,
    Secret,
    State,
    ThreadStep,
)
from webnovel_tui.facts.life_and_condition import WORDS
from webnovel_tui.facts.vocabulary import PERSON
from webnovel_tui.facts.wording import gist
from webnovel_tui.projections.roster import Roster
from webnovel_tui.text import inline_notes, prose, similarity
from webnovel_tui.text.similarity import closest
from webnovel_tui.workflows.write.rewording import changed_key_words

_DIES = re.compile(
    r"(?:[也就便已经终于还是当场竟然]|[^，。！？]{0,6}，)*?"
    r"(?:死了|死去|死在|身亡|身死|气绝|毙命|断了气|咽了气|陨落|战死|而死|而亡|被[^，。]{0,6}(?:杀死|杀了|打死|刺死))"
)
_KILLS = re.compile(r"(?:杀了|杀死了|斩杀了|打死了|刺死了)$")
_NOT_FACTUAL = re.compile("[“”「」？?]|如果|要是|若是|假如|以为|梦|差点|险些|仿佛|好像|听说|据说|传言|难道")
# The least similarity between a sentence and its edited form, and between a fact and its sentence.
_ALIKE, _FACT_ALIKE = 0.5, 0.25


class HandEdit:
    """An edit of chapter `number` from the text `old` to the text `new`."""

    def __init__(self, roster: Roster, number: int, old: str, new: str) -> None:
        old, new = inline_notes.removed(old), inline_notes.removed(new)
        self._roster, self._number, self.old, self.new = roster, number, old, new
        before, after = (dict.fromkeys(prose.sentences(text)) for text in (old, new))
        self._added = [sentence for sentence in after if sentence not in before]
        self._removed = [sentence for sentence in before if sentence not in after]

    def _words(self, fact: Fact) -> str:
        return gist(fact, self._roster.name)

    def evidence(self, fact: Fact) -> str:
        """Its quotation in the old text; for a fact that came without one, the sentence most like it."""
        if fact.quote:
            return prose.locate(self.old, fact.quote)
        words = self._words(fact)
        if isinstance(fact, ThreadStep | Secret | Knowledge):
            return passages.likeliest(self.old, words, _FACT_ALIKE)
        who = self._roster.name(fact.subject)
        needed = who if isinstance(fact, State) and fact.attribute is HOLDER else words
        return passages.likeliest(
            "\n".join(s for _, s in passages.sentences_with(self.old, [needed])), who + words, 0
        )

    def effect_on(self, fact: Fact) -> str | None:
        """None if the fact still holds. Otherwise what its sentence says now, or empty if that was cut."""
        if isinstance(fact, Introduction | Alias):
            return "" if fact.name in self.old and fact.name not in self.new else None
        if isinstance(fact, Appearance | DebtStep) or not (quote := self.evidence(fact)):
            return None
        start = self.old.find(quote)
        whole = self.old[slice(*passages.sentence_at(self.old, start, start + len(quote)))]
        touched = (one for one in prose.sentences(whole) if any(one in cut for cut in self._removed))
        effects = (self._reworded(fact, quote, sentence) for sentence in touched)
        return next((effect for effect in effects if effect is not None), None)

    def _reworded(self, fact: Fact, quote: str, sentence: str) -> str | None:
        part = quote if quote in sentence else sentence
        for now in self._added:
            if kept := prose.locate(now, part):
                # The quotation survives, so only a word put just before it can negate it: 没有[突破到筑基].
                leads = _words_before(sentence, part), _words_before(now, kept)
                return now if changed_key_words(self._roster, self._number, *leads) else None
        words = self._words(fact)
        now = closest(sentence, self._added, _ALIKE)
        if not now:
            plain = isinstance(fact, State) and fact.attribute is not HOLDER and len(words) > 1
            return None if plain and words in self.new and not fact.quote else ""
        lost = words in sentence and words not in now
        far = words not in sentence and similarity.share(sentence, now) < _ALIKE
        return now if lost or far or changed_key_words(self._roster, self._number, sentence, now) else None

    def deaths(self, stated: Iterable[Fact]) -> Iterator[Fact]:
        """Deaths in the added sentences: the only new facts that are simple enough to extract by rule."""
        known = {fact.subject for fact in stated if isinstance(fact, State) and fact.fate == "dead"}
        for sentence in self._added:
            names = [] if _NOT_FACTUAL.search(sentence) else self._roster.mentions(sentence, self._number)
            for place, name in enumerate(names):
                end = names[place + 1].start if place + 1 < len(names) else len(sentence)
                if _DIES.match(sentence, name.end, end) or (
                    _KILLS.search(sentence, 0, name.start) and sentence[name.end : name.end + 1] != "的"
                ):
                    who = self._roster.entity(name.ids[0], self._number)
                    if who and who.type == PERSON and len(name.ids) == 1 and who.id not in known:
                        known.add(who.id)
                        yield State(
                            who.id,
                            STATUS.name,
                            WORDS["dead"],
                            fate="dead",
                            quote=sentence,
                            source="rule",
                            chapter=self._number,
                        )


def _words_before(sentence: str, part: str) -> str:
    return re.split("[，,；;]", sentence.partition(part)[0])[-1]
