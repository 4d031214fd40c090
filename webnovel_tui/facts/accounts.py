"""Money, points and counted things: each entity's running balance in each unit."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from webnovel_tui.facts.amounts import SILVER, Number, denomination, parse_amount, tidy
from webnovel_tui.facts.attributes import ATTRIBUTES, Declared, fold_of
from webnovel_tui.facts.kinds import AccountEntry, State

# A state on a numeric attribute is an entry too.
AccountFact = AccountEntry | State


class Posting(NamedTuple):
    """One movement of an account, and the fact that made it."""

    fact: AccountFact
    change: Number
    balance: Number
    # The sum so far, where the text states a balance that differs from it.
    expected: Number | None = None
    overdraws: bool = False


@dataclass
class Account:
    entity: str
    unit: str
    postings: list[Posting] = field(default_factory=list)
    facts: list[AccountFact] = field(default_factory=list)
    # False while the opening balance is unknown. The balance is then only the net change.
    known: bool = True

    @property
    def balance(self) -> Number:
        return self.postings[-1].balance if self.postings else 0

    @property
    def last(self) -> AccountFact:
        return self.postings[-1].fact

    def post(self, fact: AccountFact, change: Number | None, stated: Number | None) -> None:
        self.facts.append(fact)
        if change is not None and stated is not None and not (self.postings and self.known):
            # A change and a stated balance together give the opening balance.
            if (opening := tidy(stated - change)) or self.postings:
                self._post_balance(
                    replace(fact, note="") if isinstance(fact, AccountEntry) else fact, opening
                )
            self.known = True
        elif change is not None and not self.postings:
            # Our model is asked for the opening balance, so where it gives none the text has none.
            self.known = change >= 0 and fact.source != "model"
        if change is not None:
            after = tidy(self.balance + change)
            overdraws = self.known and change < 0 and after < 0 and stated in (None, after)
            self.postings.append(Posting(fact, change, after, overdraws=overdraws))
        if stated is not None and (change is None or stated != self.balance):
            self._post_balance(fact, stated)

    def _post_balance(self, fact: AccountFact, stated: Number) -> None:
        # A state gives a new total without saying how it came about, so it cannot disagree with the last.
        claims_a_sum = isinstance(fact, AccountEntry) or bool(fact.old)
        differs = self.postings and self.known and claims_a_sum and stated != self.balance
        # A balance that the author entered is never reported as a mismatch.
        expected = self.balance if differs and fact.source != "author" else None
        self.postings.append(Posting(fact, tidy(stated - self.balance), stated, expected))
        self.known = True


def entry_of(fact: AccountFact, declared: Declared) -> AccountEntry | None:
    """The fact as an account entry. A state is one only if its attribute and its value are numeric."""
    if isinstance(fact, AccountEntry):
        return fact
    stepped = fact.op in ("add", "remove") and fact.attribute not in ATTRIBUTES
    if not (stepped or fold_of(fact.field, declared) == "number"):
        return None
    if not (new := parse_amount(fact.value)):
        return None
    old = parse_amount(fact.old)
    if fact.op == "remove":
        return AccountEntry(fact.subject, fact.field, change=-abs(new.number))
    if fact.op == "add" or (new.signed and fact.op != "set"):
        return AccountEntry(fact.subject, fact.field, change=new.number)
    change = tidy(new.number - old.number) if old else None
    return AccountEntry(fact.subject, fact.field, change=change, balance=new.number)


def accounts(facts: Iterable[AccountFact], declared: Declared) -> list[Account]:
    """`facts` are in the order of the story."""
    found: dict[tuple[str, str], Account] = {}
    for fact in facts:
        if entry := entry_of(fact, declared):
            unit, worth = denomination(entry.unit)
            if (fact.subject, unit) not in found:
                found[fact.subject, unit] = Account(fact.subject, entry.unit if worth == 1 else SILVER)
            change, stated = (
                None if one is None else tidy(one * worth) for one in (entry.change, entry.balance)
            )
            found[fact.subject, unit].post(fact, change, stated)
    return [account for account in found.values() if account.postings]
