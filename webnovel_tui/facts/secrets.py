"""Secrets and lies: what each says, and who knows or believes it since when."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from webnovel_tui.facts.kinds import Knowledge, Secret, State
from webnovel_tui.facts.names import member_named
from webnovel_tui.storage import files
from webnovel_tui.text.similarity import differ_in_one, letters, likeness

# A state on the attribute `knows` is a secret known to its subject.
SecretFact = Secret | Knowledge | State
_MIN_LIKENESS = 0.5
# What follows a name when a secret is that person's own doing: not their parentage, or what was done to them.
_OWN_AFFAIR = "的真[实正名]|(?![的被之]|.*(?:亲生|之[子女]|[儿]子|女儿|血脉|中了|体内))"


def secret_id(content: str) -> str:
    return f"secret_{files.digest(letters(content))[:8]}"


@dataclass
class KnownSecret:
    id: str
    content: str
    # Every fact on it, oldest first.
    steps: list[SecretFact] = field(default_factory=list)
    true: bool = True
    reader_knows: bool = True
    keywords: tuple[str, ...] = ()
    told_by: str = ""
    public: bool = False
    # By entity, the fact by which they came to know or believe it.
    known_by: dict[str, Knowledge | State] = field(default_factory=dict)
    # By entity, the fact by which they forgot it or saw through it.
    dropped_by: dict[str, Knowledge | State] = field(default_factory=dict)

    @property
    def chapter(self) -> int:
        return self.steps[0].chapter

    def resembles(self, content: str) -> bool:
        return likeness(content, self.content) >= _MIN_LIKENESS and not differ_in_one(content, self.content)

    def is_known_to(self, entity_id: str, names: Iterable[str]) -> bool:
        """Someone knows what they themselves are or did, though no chapter says that they learned it."""
        if self.public or entity_id in self.known_by or entity_id == self.told_by:
            return True
        own = (re.match(f"{re.escape(name)}(?:{_OWN_AFFAIR})", self.content) for name in names)
        return entity_id not in self.dropped_by and any(own)

    @property
    def people(self) -> set[str]:
        return {*self.known_by, *self.dropped_by, *filter(None, [self.told_by])}


class Secrets:
    """`facts` are in the order of the story."""

    def __init__(self, facts: Iterable[SecretFact]) -> None:
        self.all: list[KnownSecret] = []
        # Facts that refer to a secret which no chapter has stated.
        self.dangling: list[Secret | Knowledge] = []
        self._by_id: dict[str, KnownSecret] = {}
        self._by_content: dict[str, KnownSecret] = {}
        # A secret that the author adds is listed after the chapter's own facts on who knows it.
        for fact in sorted(facts, key=lambda one: (one.chapter, not isinstance(one, Secret))):
            if isinstance(fact, Secret):
                self._take_secret(fact)
            elif isinstance(fact, Knowledge):
                self._learn(fact)
            else:
                self._learn_from_state(fact)

    def _add(self, given_id: str, content: str) -> KnownSecret:
        taken = not given_id or given_id in self._by_id
        secret = KnownSecret(secret_id(content) if taken else given_id, content)
        self.all.append(secret)
        self._by_id[secret.id] = self._by_content[letters(content)] = secret
        return secret

    def _find(self, given_id: str, content: str) -> KnownSecret | None:
        if content and (same := self._by_content.get(letters(content))):
            return same
        known = self._by_id.get(given_id) or self._by_content.get(letters(given_id))
        # A supplier that numbers each chapter's secrets from 1 means a new one by an old id.
        return known if known and (not content or known.resembles(content)) else None

    def _take_secret(self, fact: Secret) -> None:
        secret = self._find(fact.subject, fact.was or fact.content)
        # A truth and the lie about it are worded alike, but are two secrets.
        if secret and fact.true not in (None, secret.true) and letters(fact.content) not in self._by_content:
            secret = None if fact.content else secret
        if not (secret or fact.content):
            self.dangling.append(fact)
            return
        secret = secret or self._add(fact.subject, fact.content)
        secret.steps.append(fact)
        self._by_id[fact.subject] = secret
        for wording in filter(None, (fact.content, fact.was)):
            self._by_content[letters(wording)] = secret
        if fact.ruling and fact.content:
            secret.content = fact.content
        if fact.true is not None:
            secret.true = fact.true
        if fact.reader_knows is not None:
            secret.reader_knows = fact.reader_knows
        secret.keywords = tuple(dict.fromkeys((*secret.keywords, *fact.keywords)))
        secret.public = secret.public or fact.public
        secret.told_by = secret.told_by or fact.told_by

    def _learn(self, fact: Knowledge) -> None:
        secret = self._find(fact.secret, fact.content)
        if secret or fact.content:
            _record_knowledge(secret or self._add(fact.secret, fact.content), fact, ended=fact.ended)
        else:
            self.dangling.append(fact)

    def _learn_from_state(self, fact: State) -> None:
        if fact.op == "remove":
            known = [secret for secret in self.all if fact.subject in secret.known_by]
            if (place := member_named(fact.value, [secret.content for secret in known])) is not None:
                _record_knowledge(known[place], fact, ended=True)
        elif fact.value:
            _record_knowledge(self._find("", fact.value) or self._add("", fact.value), fact, ended=False)


def _record_knowledge(secret: KnownSecret, fact: Knowledge | State, *, ended: bool) -> None:
    secret.steps.append(fact)
    now, before = (secret.dropped_by, secret.known_by) if ended else (secret.known_by, secret.dropped_by)
    before.pop(fact.subject, None)
    now.setdefault(fact.subject, fact)
