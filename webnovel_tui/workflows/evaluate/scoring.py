"""Score the facts that a model extracted from a chapter against that chapter's labels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, assert_never

from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.facts import attributes, kinds
from webnovel_tui.facts.amounts import written
from webnovel_tui.facts.life_and_condition import WORDS
from webnovel_tui.facts.names import bare
from webnovel_tui.facts.state import ended_by
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.text.similarity import letters, likeness
from webnovel_tui.workflows.evaluate.cases import ChapterLabels, Kind, Label

# The share of wording that makes a paraphrase.
_ALIKE = 0.5


@dataclass
class Tally:
    right: int = 0
    given: int = 0
    wanted: int = 0

    def add(self, right: int, given: int, wanted: int) -> None:
        self.right, self.given, self.wanted = self.right + right, self.given + given, self.wanted + wanted

    @property
    def precision(self) -> float | None:
        return self.right / self.given if self.given else None

    @property
    def recall(self) -> float | None:
        return self.right / self.wanted if self.wanted else None


class ScoredFact(NamedTuple):
    """An extracted fact, reduced to what a label says."""

    kind: Kind
    who: str
    # An attribute, the other party, a unit, or a thread's step.
    what: str = ""
    words: str = ""
    ends: bool = False


class Mistake(NamedTuple):
    chapter: int
    kind: Kind
    # True for a label that nothing matched, and False for a claim that no label allows.
    missed: bool
    text: str


class ExtractedFacts:
    """One chapter's extracted facts, by name. A held fact is not among them, so it counts as a miss."""

    def __init__(self, ledger: Ledger, number: int, commit: Commit | None) -> None:
        self._ledger, self.number = ledger, number
        self._names = commit.extraction_result.names if commit else {}
        self._facts = facts_of(commit) if commit else []
        self.appearing = {
            self.name(fact.subject) for fact in self._facts if isinstance(fact, kinds.Appearance)
        }

    def name(self, reference: str) -> str:
        """The demo's own name for an id or an alias."""
        name = self._names.get(reference, reference)
        found = self._ledger.roster.find(name, self.number) or self._ledger.roster.find(name)
        return found[0].name if len(found) == 1 else name

    def claims(self) -> list[ScoredFact]:
        """The facts that are new. Of a single-valued attribute, only the last value counts."""
        claims: dict[object, ScoredFact | None] = {}
        for fact in self._facts:
            for claim in self._claims(fact):
                single = isinstance(fact, kinds.State) and fact.attribute.fold == "one"
                slot = (claim.kind, claim.who, claim.what) if single else (claim, fact.repeat)
                claims[slot] = None if self._known(fact) else claim
        return [claim for claim in claims.values() if claim]

    def _claims(self, fact: kinds.Fact) -> Iterator[ScoredFact]:
        who = self.name(fact.subject)
        match fact:
            case kinds.Appearance():
                yield ScoredFact("entities", who)
            case kinds.State():
                ended = ended_by(fact) if fact.attribute.fold == "several" else None
                value = self.name(fact.value) if fact.attribute.names_entity else fact.value
                words = WORDS[fact.fate] if fact.fate else ended or f"{value} {fact.detail}".strip()
                yield ScoredFact("state_changes", who, fact.attribute.name, words, ends=ended is not None)
            case kinds.Relation():
                yield ScoredFact(
                    "relationships", who, self.name(fact.other), fact.type, ends=fact.op == "remove"
                )
            case kinds.AccountEntry():
                if fact.change is not None:
                    yield ScoredFact("accounts", who, fact.unit, written(fact.change, signed=True))
                if fact.balance is not None:
                    yield ScoredFact("accounts", who, fact.unit, f"={written(fact.balance)}")
            case kinds.Secret():
                yield ScoredFact("secrets", "", "lie" if fact.true is False else "secret", fact.content)
            case kinds.Knowledge():
                yield ScoredFact("knowledge", who, "", fact.content, ends=fact.ended)
            case kinds.ThreadStep():
                later_step = "close" if fact.ends else "advance"
                step = "open" if fact.opens else later_step
                yield ScoredFact("threads", "", step, fact.content or fact.subject)
            case kinds.Alias():
                yield ScoredFact("aliases", who, "", fact.name)
            case kinds.Merge():
                yield ScoredFact("aliases", self.name(fact.into), "", who)
            case kinds.Introduction() | kinds.DebtStep():
                pass  # An entity is scored where it appears, and models do not extract debts.
            case _:
                assert_never(fact)

    def _known(self, fact: kinds.Fact) -> bool:
        ledger, before = self._ledger, self.number - 1
        if isinstance(fact, kinds.State) and fact.op != "remove":
            held = ledger.state(fact.subject, before).all(fact.attribute)
            return any(bare(self.name(one.value)) == bare(self.name(fact.value)) for one in held)
        if isinstance(fact, kinds.Relation):
            return fact.identity() in (one.identity() for one in ledger.relationships(fact.subject, before))
        if isinstance(fact, kinds.Alias):
            return any(one.id == fact.subject for one in ledger.roster.find(fact.name, before))
        if isinstance(fact, kinds.Secret | kinds.Knowledge):
            earlier = next((one for one in ledger.secrets(before) if one.content == fact.content), None)
            if isinstance(fact, kinds.Secret):
                return earlier is not None
            return bool(earlier and not fact.ended and fact.subject in earlier.known_by)
        return False


def paraphrases(given: str, wanted: str) -> bool:
    first, second = letters(given), letters(wanted)
    if first == second or (second and second in first) or (len(first) > 1 and first in second):
        return True
    # 左臂 and 右臂 are worded alike, but are opposite sides.
    sides = {side for side in "左右" if side in first}, {side for side in "左右" if side in second}
    if all(sides) and sides[0] != sides[1]:
        return False
    return min(len(first), len(second)) > 3 and likeness(first, second) >= _ALIKE


def _matches(claim: ScoredFact, label: Label, extracted: ExtractedFacts) -> bool:
    def among(name: str, names: str) -> bool:
        return name in (extracted.name(one) for one in names.split("|"))

    if (claim.kind, claim.ends) != (label.kind, label.ends):
        return False
    if claim.kind == "relationships":
        ends = (claim.who, claim.what), (claim.what, claim.who)
        same = any(among(first, label.who) and among(second, label.what) for first, second in ends)
    elif claim.kind == "accounts":
        unit = any(one in claim.what or claim.what in one for one in label.what.split("|"))
        return unit and among(claim.who, label.who) and claim.words in label.says
    else:
        same = among(claim.who, label.who) and claim.what in label.what.split("|")
    # Two ranks or holders may be spelled alike, so those must hold the label's own words.
    exact = claim.what in (attributes.REALM.name, attributes.HOLDER.name)
    said = (one in claim.words if exact else paraphrases(claim.words, one) for one in label.says)
    return same and (not label.says or any(said))


def compare(extracted: ExtractedFacts, labels: ChapterLabels, tallies: dict[Kind, Tally]) -> list[Mistake]:
    """A claim that matches only an optional label is true, but was not asked for, and counts neither way."""
    claims, mistakes = extracted.claims(), []
    for label in labels.all():
        if not label.optional:
            found = any(_matches(claim, label, extracted) for claim in claims)
            tallies[label.kind].add(right=found, given=found, wanted=1)
            if not found:
                text = " ".join(filter(None, (label.who, label.what, *label.says[:1])))
                mistakes.append(Mistake(extracted.number, label.kind, missed=True, text=text))
    for claim in claims:
        if not any(_matches(claim, label, extracted) for label in labels.all()):
            tallies[claim.kind].add(right=0, given=1, wanted=0)
            text = " ".join(filter(None, (claim.who, claim.what, claim.words)))
            mistakes.append(Mistake(extracted.number, claim.kind, missed=False, text=text))
    return mistakes
