"""Converting webnovel-writer's debts with their whole history, and the waivers behind them."""

from collections import defaultdict
from dataclasses import replace
from math import isclose
from typing import Any, Literal

from webnovel_tui.commits.artifacts import Issue
from webnovel_tui.facts.debts import PRINCIPAL, RATE
from webnovel_tui.facts.kinds import DebtStep, as_text
from webnovel_tui.interchange.legacy_stores import LegacyStores, Row, real, whole
from webnovel_tui.workflows.adopt.record import AdoptedRecord


def convert(old: LegacyStores, record: AdoptedRecord) -> None:
    waivers = {row["id"]: row for row in old.tables["override_contracts"]}
    events = defaultdict(list)
    for event in old.tables["debt_events"]:
        events[event["debt_id"]].append(event)
    for row in old.tables["chase_debt"]:
        _debt(row, waivers.get(row["override_contract_id"], defaultdict(str)), events[row["id"]], record)
    owing = {row["override_contract_id"] for row in old.tables["chase_debt"]}
    for key, row in waivers.items():
        # A proposed amendment repeats an event that its commit already holds.
        wanted = key not in owing and row["record_type"] != "amend_proposal" and row["status"] != "cancelled"
        if wanted and (commit := record.commits.get(whole(row["chapter"]))):
            review = commit.review_result
            review.overall_score = review.score  # Fixed now, so that the added issue cannot lower it.
            reason = as_text(row["rationale_text"] or row["rationale_type"]) or "-"
            what, plan = as_text(row["constraint_type"]), as_text(row["payback_plan"])
            review.issues.append(Issue(severity="low", description=what, fix_hint=plan, waived=reason))


def _debt(row: Row, waiver: Row, events: list[Row], record: AdoptedRecord) -> None:
    """Interest was charged only when the author asked, so it is carried over and not worked out again."""
    number, balance = whole(row["source_chapter"]), real(row["original_amount"], PRINCIPAL)
    debt = DebtStep(f"debt_{as_text(row['id'])}", type=as_text(row["debt_type"]))

    def rule(step: Literal["create", "pay", "balance"], note: str = "", **values: Any) -> None:
        record.rule(number, replace(debt, step=step, note=note, **values))

    rule(
        "create",
        as_text(waiver["rationale_text"]),
        amount=balance,
        rate=real(row["interest_rate"], RATE),
        due=whole(row["due_chapter"]),
        constraint=as_text(waiver["constraint_type"]),
        rationale_type=as_text(waiver["rationale_type"]),
        payback_plan=as_text(waiver["payback_plan"]),
    )
    for position, event in enumerate(events):
        number, amount = max(number, whole(event["chapter"])), real(event["amount"])
        if event["event_type"] == "interest_accrued":
            balance += amount
            rule("balance", amount=balance, interest=amount)
        elif event["event_type"] in ("partial_payment", "full_payment"):
            balance = max(0.0, balance - amount)
            rule("pay", amount=amount, repeat=position)  # Two equal payments are two rulings.
    left = real(row["current_amount"], balance)
    if not isclose(left, balance, abs_tol=1e-6) or row["status"] not in ("active", ""):
        # The row overrides the events. No event dates a write-off.
        number = max(number, record.last) if row["status"] == "written_off" else number
        rule("balance", amount=left, status=as_text(row["status"]))
