"""The facts that a commit states, once its unsure names are settled."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from webnovel_tui.commits.artifacts import Decision
from webnovel_tui.commits.commit import Commit
from webnovel_tui.facts.amounts import parse_amount
from webnovel_tui.facts.kinds import (
    AccountEntry,
    Alias,
    Appearance,
    Fact,
    Introduction,
    Relation,
    Secret,
    State,
    ThreadStep,
)
from webnovel_tui.facts.vocabulary import PERSON
from webnovel_tui.interchange.summary import advanced_loops


def facts_of(commit: Commit, *, held: bool = False) -> list[Fact]:
    """In order, whatever its verdict. Facts on an unsettled name are left out."""
    extraction = commit.extraction_result.held if held else commit.extraction_result
    if extraction is None:
        return []
    facts = extraction.facts()
    facts += [
        ThreadStep("", "loop", "advance", one, source=extraction.source) for one in advanced_loops(extraction)
    ]
    ids: dict[str, str] = {}
    for item in commit.extraction_result.uncertain:
        decision = commit.disambiguation_result.decisions.get(item.mention, Decision())
        ids |= dict.fromkeys(filter(None, (item.mention, item.stand_in)), decision.id)
        if decision.id and not held:
            facts += _decided(item.mention, item.context, decision)
    # A secret or lie is kept even if a name in it is unsettled.
    settled = (f for f in facts if isinstance(f, Secret) or all(ids.get(one, one) for one in f.entities()))
    return numbered(replace(fact.mapped(ids), chapter=commit.number) for fact in settled)


def _decided(mention: str, quote: str, decision: Decision) -> Iterator[Fact]:
    who, by = decision.id, decision.by
    if decision.new_name:
        yield Introduction(who, decision.new_type or PERSON, decision.new_name, quote=quote, source=by)
    if decision.alias and mention != decision.new_name:
        yield Alias(who, mention, quote=quote, source=by)
    yield Appearance(who, (mention,), quote=quote, source=by)


def numbered(facts: Iterable[Fact]) -> list[Fact]:
    """Keep and number each change that really happens again. Drop a fact that is only stated twice."""
    kept: list[Fact] = []
    times: Counter[tuple[str, ...]] = Counter()
    newest: dict[object, Fact] = {}
    for fact in facts:
        identity, slot = fact.identity(), _slot(fact)
        last = newest.get(slot)
        newest[slot] = fact
        if times[identity] and not _happens_again(fact, last):
            continue
        kept.append(replace(fact, repeat=times[identity]) if fact.repeat != times[identity] else fact)
        times[identity] += 1
    return kept


def _slot(fact: Fact) -> object:
    if isinstance(fact, State):
        return fact.identity()[:3]
    return frozenset(fact.entities()) if isinstance(fact, Relation) else fact.identity()


def _happens_again(fact: Fact, last: Fact | None) -> bool:
    """`last` is the fact before it on the same attribute or pair."""
    if isinstance(fact, AccountEntry) or last is None or last.identity() != fact.identity():
        return True
    if isinstance(fact, State):
        amount = parse_amount(fact.value)
        says_more = isinstance(last, State) and fact.detail not in ("", last.detail)
        return says_more or bool(amount and (amount.signed or fact.op in ("add", "remove")))
    return isinstance(fact, Secret) and replace(fact, quote=last.quote) != last
