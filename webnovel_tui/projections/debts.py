"""What the author owes the reader for a waived soft rule, with interest while tracking is on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from webnovel_tui.commits.facts import Fact

PRINCIPAL, RATE = 1.0, 0.1


@dataclass
class Debt:
    id: str
    type: str
    chapter: int
    due: int
    principal: float
    amount: float
    rate: float
    reason: str
    # The waiver behind it: constraint, rationale_type, payback_plan.
    waiver: dict[str, Any]
    status: str = "active"
    # (chapter, what happened, amount)
    events: list[tuple[int, str, float]] = field(default_factory=list)

    @property
    def owed(self) -> bool:
        return self.status in ("active", "overdue")


def debts(facts: Iterable[Fact], accruing: Iterable[int], at: int) -> list[Debt]:
    """`accruing` is the chapters committed with tracking on. A chapter's interest precedes its payments."""
    found: dict[str, Debt] = {}
    steps = [Fact("debt", "", "interest", chapter=number) for number in accruing]
    for fact in sorted([*steps, *facts], key=lambda fact: fact.chapter):
        amount = float(fact.extra.get("amount", PRINCIPAL))
        if fact.field == "interest":
            for debt in found.values():
                if debt.owed:
                    debt.events.append((fact.chapter, "interest_accrued", debt.amount * debt.rate))
                    debt.amount *= 1 + debt.rate
        elif fact.field == "create":
            waiver = {
                key: fact.extra.get(key, "") for key in ("constraint", "rationale_type", "payback_plan")
            }
            due, rate = int(fact.extra.get("due") or 0), float(fact.extra.get("rate", RATE))
            found[fact.subject] = Debt(
                fact.subject, fact.value, fact.chapter, due, amount, amount, rate, fact.note, waiver
            )
            found[fact.subject].events.append((fact.chapter, "created", amount))
        elif fact.subject in found:
            _settle(found[fact.subject], fact, amount)
    for debt in found.values():
        if debt.status == "active" and 0 < debt.due < at:
            debt.status = "overdue"
    return list(found.values())


def _settle(debt: Debt, fact: Fact, amount: float) -> None:
    if fact.field == "balance":
        debt.amount, debt.status = amount, str(fact.extra.get("status") or debt.status)
        if "interest" in fact.extra:
            debt.events.append((fact.chapter, "interest_accrued", float(fact.extra["interest"])))
    else:
        debt.amount = max(0.0, debt.amount - amount) if debt.amount - amount > 1e-9 else 0.0
        debt.status = debt.status if debt.amount else "paid"
        debt.events.append((fact.chapter, "partial_payment" if debt.amount else "full_payment", amount))
