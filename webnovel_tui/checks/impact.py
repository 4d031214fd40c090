"""Finding later passages that depend on a removed, added or changed fact. A shared name is not enough."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple, assert_never

from webnovel_tui.book.book import Book
from webnovel_tui.checks import passages
from webnovel_tui.checks.continuity import grammar
from webnovel_tui.checks.continuity.narration import Narration
from webnovel_tui.checks.fact_changes import FactChange, slot_of, topic_key
from webnovel_tui.errors import UserError
from webnovel_tui.facts.amounts import unit_key
from webnovel_tui.facts.attributes import ABILITY, HOLDER, KNOWS, LOCATION, LOOKS, SPEECH
from webnovel_tui.facts.kinds import (
    AccountEntry,
    Alias,
    Appearance,
    DebtStep,
    Fact,
    Introduction,
    Knowledge,
    Merge,
    Relation,
    Secret,
    State,
    ThreadStep,
)
from webnovel_tui.facts.life_and_condition import GONE
from webnovel_tui.facts.vocabulary import ITEM, PERSON
from webnovel_tui.projections import lookups
from webnovel_tui.projections.chapter_rows import LAST_CHAPTER
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.matcher import SHORTEST
from webnovel_tui.projections.roster import Mention, in_use
from webnovel_tui.text import inline_notes, prose, similarity

_DEATH_WORDS = re.compile(r"[死亡墓坟葬祭殒]|生前|遗[体物言愿骨孀]|尸|灵位|报仇|去世|在世")
_GONE_WORDS = {
    "dead": _DEATH_WORDS,
    "missing": re.compile("失踪|下落|不知所踪|杳无|音讯|生死|是死是活"),
    "lost": re.compile("丢|遗失|不见|找不"),
    "spent": re.compile("用尽|用完|用掉|耗尽|没了|毁|碎"),
}
_USES = re.compile("[拔掏取拿握举挥抽服吞催祭]|递|使出|用")
# A sentence repeats a loop or a rule when it holds this much of its wording.
_REPEAT_SHARE, _SHORTEST_REPEAT = 0.6, 6
_CLUE_LENGTH = 4


class DependentPassage(NamedTuple):
    """`why` names a string of `locales/impact.toml`."""

    chapter: int
    why: str
    quote: str


class LaterChapters:
    """The chapters after `number` as they are on disk, so that a fixed passage leaves the list at once."""

    def __init__(self, book: Book, ledger: Ledger, number: int, warn: Callable[[str], object]) -> None:
        self._book, self._ledger, self._number, self._warn = book, ledger, number, warn
        self._texts: dict[int, str] = {}
        self._patterns: dict[tuple[str, ...], tuple[re.Pattern[str], set[str]]] = {}

    @cached_property
    def _numbers(self) -> list[int]:
        return [number for number in self._book.chapters() if number > self._number]

    def text(self, number: int) -> str:
        if number not in self._texts:
            try:
                self._texts[number] = inline_notes.removed(self._book.text(number))
            except UserError as error:
                self._texts[number] = ""
                self._warn(str(error))
        return self._texts[number]

    def resting_on(
        self, change: FactChange, before: Sequence[Fact], after: Sequence[Fact], text: str
    ) -> list[DependentPassage]:
        """At most one passage for each chapter. `after` and `text` are the chapter's current state."""
        match fact := change.fact:
            case ThreadStep():
                found = self._thread(change, before, after)
            case Introduction() | Alias():
                found = self._name(change, before, text)
            case State() | Relation():
                found = self._state_or_relation(change, before, after)
            case AccountEntry():
                found = self._next_balance(fact)
            case Secret() | Knowledge():
                found = self._secret(change)
            case Appearance() | Merge() | DebtStep():
                return []
            case _:
                assert_never(fact)
        first: dict[int, DependentPassage] = {}
        for passage in found:
            first.setdefault(passage.chapter, passage)
        return list(first.values())

    # Evidence

    def _names(self, reference: str, own: Iterable[Fact] = ()) -> list[str]:
        entity = self._ledger.roster.entity(reference)
        names = [f.name for f in own if isinstance(f, Introduction | Alias) and f.subject == reference]
        names += [entity.name, *entity.aliases] if entity else [reference]
        return [name for name in dict.fromkeys(names) if len(name) >= SHORTEST or name == names[0]]

    def _name_spans(self, sentence: str, names: Sequence[str]) -> Iterator[tuple[int, int]]:
        """Where these names occur. 林风 inside 林风眠 does not count, nor does a shared alias."""
        if (key := tuple(names)) not in self._patterns:
            longer = {other for name in names for other in lookups.names_containing(self._ledger, name)}
            own = {name for name in names if len(self._ledger.roster.find(name)) < 2}
            words = sorted({*names, *longer}, key=len, reverse=True)
            self._patterns[key] = re.compile("|".join(map(re.escape, words))), own
        pattern, own = self._patterns[key]
        return (found.span() for found in pattern.finditer(sentence) if found[0] in own)

    def _text_before(self, number: int, sentence: str) -> str:
        """The text before `sentence` in its paragraph."""
        text = self.text(number)
        start = text.find(sentence)
        return text[text.rfind("\n", 0, start) + 1 : start]

    def _passages_of(self, facts: Iterable[Fact], why: str, about: str = "") -> Iterator[DependentPassage]:
        """The passage of each fact. One whose sentence the author has since changed is skipped."""
        for fact in facts:
            text = self.text(fact.chapter)
            if fact.quote:
                quote = prose.locate(text, fact.quote)
            else:
                quote = passages.likeliest(text, about or self._ledger.describe(fact, chinese=True), 0)
            if quote:
                yield DependentPassage(fact.chapter, why, quote)

    def _search_text(
        self,
        why: str,
        names: Sequence[str],
        says: Callable[[int, str], object],
        last: int = LAST_CHAPTER,
        clues: Sequence[str] = (),
    ) -> Iterator[DependentPassage]:
        """Sentences with one of `names` that `says` accepts. `clues` are rarer words to find them by."""
        for number in self._numbers:
            if number > last:
                break
            for _, sentence in passages.sentences_with(self.text(number), clues or names):
                named = not names or any(name in sentence for name in names)
                if named and says(number, sentence) and (not names or any(self._name_spans(sentence, names))):
                    yield DependentPassage(number, why, sentence)
                    break

    # States and relationships, which hold until a later chapter sets them again

    def _state_or_relation(
        self, change: FactChange, before: Sequence[Fact], after: Sequence[Fact]
    ) -> Iterator[DependentPassage]:
        merged = self._ledger.roster.merged()
        fact = change.fact.mapped(merged)
        slot, subjects = _slot(fact), fact.entities() if isinstance(fact, Relation) else [fact.subject]
        about = lookups.facts_about(self._ledger, fact.kind, subjects)
        history = [f for f in _states_and_relations(about) if _slot(f) == slot]
        earlier = [f for f in history if f.chapter < self._number]

        def newest(own: Sequence[Fact]) -> State | Relation | None:
            facts = reversed([*earlier, *_states_and_relations(own)])
            return next((f for f in facts if _slot(f.mapped(merged)) == slot), None)

        was, now = newest(before), newest(after)
        old, new = (_value(f.mapped(merged)) if f else "" for f in (was, now))
        gone_then, gone_now = _gone(was), _gone(now)
        # Later chapters depend only on the chapter's final value.
        final = change.old == was if change.old else change.new == now
        if old == new or (gone_now and gone_then == gone_now) or not final:
            return
        following = next((f for f in history if f.chapter > self._number), None)
        last, names = following.chapter if following else LAST_CHAPTER, self._names(fact.subject, before)
        if following and old and self._continues(following, old, new):
            yield from self._passages_of([following], "continues")
        attribute = fact.attribute if isinstance(fact, State) else None
        if gone_now:
            yield from self._still_active(fact.subject, names, gone_now, following)
        elif gone_then:
            yield from self._search_text(
                gone_then, names, lambda _, s: _GONE_WORDS[gone_then].search(s), last
            )
        elif isinstance(fact, Relation) and old:
            others = self._names(fact.other, before)
            yield from self._search_text(
                "repeats", names, lambda _, s: any(self._name_spans(s, others)), last, [old]
            )
        elif attribute is HOLDER and old:
            yield from self._search_text("holds", names, self._in_hands_of(old, names, before), last)
        elif old:
            words = self._names(old, before) if attribute is LOCATION else [old]
            words = [word for word in words if len(word) >= SHORTEST and word not in new]
            if words:
                yield from self._search_text("repeats", names, lambda _, s: True, last, words)

    def _continues(self, following: State | Relation, old: str, new: str) -> bool:
        if isinstance(following, Relation):
            return following.type in (old, "")
        start, olds, news = following.old or following.value, self._names(old), self._names(new)
        # A wound or a rank is seldom worded twice alike: 筑基 and 筑基初期.
        alike = any(
            len(min(start, one, key=len)) >= SHORTEST and (one in start or start in one) for one in olds
        )
        return start != new and start not in news and (start == old or alike)

    def _next_balance(self, entry: AccountEntry) -> Iterator[DependentPassage]:
        """The first later entry that no longer adds up."""
        for account in self._ledger.accounts(entry.subject):
            if unit_key(account.unit) == unit_key(entry.unit):
                later = [one for one in account.postings if one.fact.chapter > self._number]
                unsound = (one.fact for one in later if one.overdraws or one.expected is not None)
                yield from islice(self._passages_of(unsound, "balance"), 1)

    def _secret(self, change: FactChange) -> Iterator[DependentPassage]:
        """Later facts on a removed secret, and later mentions by someone who no longer learns it here."""
        old = change.old
        if change.new or not isinstance(old, Secret | Knowledge):
            return
        secret_id = old.subject if isinstance(old, Secret) else old.secret
        for secret in self._ledger.secrets():
            if old.content != secret.content and secret.id != secret_id:
                continue
            if isinstance(old, Secret):
                yield from self._passages_of(
                    (one for one in secret.steps if one.chapter > self._number), "repeats"
                )
            elif secret.keywords and not old.ended:
                learned = secret.known_by.get(old.subject)
                last = learned.chapter - 1 if learned and learned.chapter > self._number else LAST_CHAPTER
                yield from self._search_text(
                    "knows", self._names(old.subject), lambda _, s: True, last, secret.keywords
                )

    def _in_hands_of(
        self, holder: str, item: Sequence[str], before: Sequence[Fact]
    ) -> Callable[[int, str], bool]:
        names = self._names(holder, before)

        def says(number: int, sentence: str) -> bool:
            if any(name in sentence for name in names):
                return any(self._name_spans(sentence, names))
            # 他拔出青锋剑: whoever was last named in the paragraph.
            lead = self._text_before(number, sentence)
            if not (_USES.search(sentence) and any(name in lead for name in names)):
                return False
            named = [m.text for m in self._ledger.roster.mentions(lead + sentence) if m.text not in item]
            return bool(named) and named[-1] in names

        return says

    def _still_active(
        self, subject: str, names: Sequence[str], gone: str, back: State | Relation | None
    ) -> Iterator[DependentPassage]:
        """Someone now dead or missing who still acts, or a thing now spent that is still used."""
        if back and _gone(back) == gone:
            yield from self._passages_of([back], "again")
        if not back:
            last = LAST_CHAPTER
        elif _gone(back):
            last = back.chapter
        else:  # The chapter that brings them back may show them.
            last = back.chapter - 1
        later = partial(lookups.facts_about, self._ledger, first=self._number + 1, last=last)
        seen = {fact.chapter for fact in later("appearance", [subject])}

        is_item = gone in ("spent", "lost")
        kind, mark = (ITEM, grammar.WHAT) if is_item else (PERSON, grammar.WHO)

        def says(number: int, sentence: str) -> bool:
            if _GONE_WORDS[gone].search(sentence):
                return False
            text = self._text_before(number, sentence) + sentence
            own = len(text) - len(sentence)
            found = [
                Mention(own + start, own + end, sentence[start:end], (subject,))
                for start, end in self._name_spans(sentence, names)
            ]
            for _, clause, before, after in Narration(text, found, {subject: kind}).actual_mentions(mark):
                if is_item:
                    done = bool(_USES.search(before))
                else:
                    # An extraction that saw them in the chapter needs less proof than the grammar alone.
                    done = number in seen and grammar.leads(before) and not after.startswith("的")
                    done = done or grammar.acts(before, after, speaks=clause.speaks, ordinary=False)
                if done:
                    return True
            return False

        why = "used" if is_item else "acts"
        written = list(self._search_text(why, names, says, last))
        yield from written
        listed_already = {passage.chapter for passage in written}
        moves = later("state", [subject])
        yield from self._passages_of(
            (f for f in moves if f.chapter not in listed_already and _slot(f)[-1] != "status"), why
        )

    # Loops, promises and rules

    @cached_property
    def _other_chapters_steps(self) -> list[ThreadStep]:
        """Of every other chapter."""
        return [step for step in lookups.thread_steps(self._ledger) if step.chapter != self._number]

    def _thread_of(self, fact: ThreadStep, chapter: Sequence[Fact]) -> list[ThreadStep]:
        """The steps of `fact`'s thread if the chapter stated these facts. Unrelated steps are skipped."""
        own, wording = [f for f in chapter if isinstance(f, ThreadStep)], similarity.pairs(fact.content)
        near = [
            step
            for step in self._other_chapters_steps
            if step.subject == fact.subject or any(a + b in step.content for a, b in wording)
        ]
        followed = self._ledger.no_threads().follow([*own, *near])
        return next((thread.steps for thread in followed.all if fact in thread.steps), [])

    def _thread(
        self, change: FactChange, before: Sequence[Fact], after: Sequence[Fact]
    ) -> Iterator[DependentPassage]:
        old, new = (one if isinstance(one, ThreadStep) else None for one in (change.old, change.new))
        if old and old.opens:
            steps = self._thread_of(old, before)
            if not steps or steps[0].chapter < self._number:
                return
            later = [step for step in steps if step.chapter > self._number]
            anew = next((step.chapter for step in later if step.opens and not new), LAST_CHAPTER)
            for step in later:
                if step.chapter < anew:
                    why = "repeats" if step.opens else step.step
                    yield from self._passages_of([step], why, old.content + step.content)
            yield from self._repetitions(
                old.content, change.new_quote or (new.content if new else ""), anew - 1
            )
        elif new and not old and new.step == "close":
            later = [step for step in self._thread_of(new, after) if step.chapter > self._number]
            yield from self._passages_of((step for step in later if not step.opens), "closed", new.content)

    def _repetitions(self, content: str, now: str, last: int) -> Iterator[DependentPassage]:
        """Passages that repeat the old wording and not the new: for drafts, and what an extraction missed."""
        if len(content) >= _SHORTEST_REPEAT:
            middle = (len(content) - _CLUE_LENGTH) // 2
            clues = [content[start:][:_CLUE_LENGTH] for start in (0, middle, -_CLUE_LENGTH)]
            lost = similarity.pairs(content) - similarity.pairs(now)

            def says(number: int, sentence: str) -> bool:
                return similarity.share(content, sentence) >= _REPEAT_SHARE and bool(
                    lost & similarity.pairs(sentence)
                )

            yield from self._search_text("repeats", (), says, last, clues)

    # Names

    def known_before(self, change: FactChange) -> bool:
        """Whether an earlier chapter introduced the name, so that adding or removing it changes nothing."""
        fact = change.fact
        if not isinstance(fact, Introduction | Alias) or not in_use(fact) or (change.old and change.new):
            return False
        entity = self._ledger.roster.entity(fact.subject, self._number - 1)
        return entity is not None and fact.name in (entity.name, *entity.aliases)

    def _name(self, change: FactChange, before: Sequence[Fact], text: str) -> Iterator[DependentPassage]:
        old = change.old
        if not isinstance(old, Introduction | Alias) or not in_use(old) or old.name in text:
            return
        if isinstance(old, Introduction) and change.new:
            yield from self._search_text("old_name", [old.name], lambda _, s: True)
        else:  # Only the chapter that must now introduce it.
            yield from islice(self._search_text("stranger", [old.name], lambda _, s: True), 1)


def _states_and_relations(facts: Iterable[Fact]) -> list[State | Relation]:
    return [fact for fact in facts if isinstance(fact, State | Relation)]


def _slot(fact: Fact) -> tuple[str, ...]:
    """A later wound or relationship is taken to go on from the last, as a later rank does. A skill is not."""
    several = isinstance(fact, State) and fact.attribute in (ABILITY, KNOWS, LOOKS, SPEECH)
    return slot_of(fact) if several else topic_key(fact)


def _value(fact: State | Relation) -> str:
    if fact.op == "remove":
        return ""
    return fact.value if isinstance(fact, State) else fact.type


def _gone(fact: Fact | None) -> str:
    return fact.fate if isinstance(fact, State) and fact.fate and fact.fate in GONE else ""
