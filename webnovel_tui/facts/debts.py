"""What the author owes the reader for a waived soft rule, with interest while tracking is on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypedDict

from webnovel_tui.facts.kinds import DebtStep

PRINCIPAL, RATE = 1.0, 0.1
_ROUNDING_ERROR = 1e-9


class DebtWaiver(TypedDict):
    constraint: str
    rationale_type: str
    payback_plan: str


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
    waiver: DebtWaiver
    status: str = "active"
    # (chapter, what happened, amount)
    events: list[tuple[int, str, float]] = field(default_factory=list)

    @property
    def owed(self) -> bool:
        return self.status in ("active", "overdue")


def debts(facts: Iterable[DebtStep], accruing: Iterable[int], at: int) -> list[Debt]:
    """`accruing` is the chapters committed with tracking on. A chapter's interest precedes its payments."""
    found: dict[str, Debt] = {}
    steps: list[tuple[int, DebtStep | None]] = [(number, None) for number in accruing]
    steps += [(fact.chapter, fact) for fact in facts]
    for chapter, fact in sorted(steps, key=lambda step: step[0]):
        if fact is None:
            for debt in found.values():
                if debt.owed:
                    debt.events.append((chapter, "interest_accrued", debt.amount * debt.rate))
                    debt.amount *= 1 + debt.rate
        elif fact.step == "create":
            found[fact.subject] = _created(fact)
        elif fact.subject in found:
            _settle(found[fact.subject], fact)
    for debt in found.values():
        if debt.status == "active" and 0 < debt.due < at:
            debt.status = "overdue"
    return list(found.values())


def _created(fact: DebtStep) -> Debt:
    return Debt(
        id=fact.subject,
        type=fact.type,
        chapter=fact.chapter,
        due=fact.due,
        principal=fact.amount,
        amount=fact.amount,
        rate=fact.rate,
        reason=fact.note,
        waiver={
            "constraint": fact.constraint,
            "rationale_type": fact.rationale_type,
            "payback_plan": fact.payback_plan,
        },
        events=[(fact.chapter, "created", fact.amount)],
    )


def _settle(debt: Debt, fact: DebtStep) -> None:
    if fact.step == "balance":
        debt.amount, debt.status = fact.amount, fact.status or debt.status
        if fact.interest is not None:
            debt.events.append((fact.chapter, "interest_accrued", fact.interest))
    else:
        left = debt.amount - fact.amount
        debt.amount = left if left > _ROUNDING_ERROR else 0.0
        debt.status = debt.status if debt.amount else "paid"
        debt.events.append((fact.chapter, "partial_payment" if debt.amount else "full_payment", fact.amount))
