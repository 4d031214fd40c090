"""`meta/resource_ledger.json`: who holds what, and how much. The author may edit it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic import Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import LenientModel, OpenModel
from webnovel_tui.commits.rulings import Ruling, stored
from webnovel_tui.errors import UserError
from webnovel_tui.facts.amounts import Number, written
from webnovel_tui.facts.attributes import CLAIM, HOLDER, RISK
from webnovel_tui.facts.kinds import AccountEntry, Fact, Introduction, State
from webnovel_tui.facts.state import EntityState, with_fate
from webnovel_tui.facts.vocabulary import ITEM
from webnovel_tui.interchange.rows import Amount
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.storage import files

STATUSES = ("booked", "pending", "spent", "lost", "rejected")
_EDITABLE = ("name", "owner", "status", "risk")


class ResourceEntry(LenientModel):
    id: str = ""
    name: str = ""
    owner: str = ""
    kind: str = ITEM
    status: str = "booked"
    risk: str = ""
    evidence: str = ""
    chapter: int = 0
    # A short hash of each editable value as we wrote it, which is how an edit is recognised.
    written: str = ""


class _Balance(LenientModel):
    owner: str
    owner_id: str = ""
    unit: str = Field(min_length=1)
    balance: Amount = None
    # The balance as we wrote it.
    written: str = ""


class _ResourceFile(OpenModel):
    version: int | str = 1
    as_of: int | None = None
    claims: list[ResourceEntry] = Field(default_factory=list)
    accounts: list[_Balance] = Field(default_factory=list)
    written: list[str] = Field(default_factory=list)


@lru_cache(maxsize=10_000)
def _short_hashes(*values: str) -> tuple[str, ...]:
    return tuple(files.digest(value)[:6] for value in values)


def claims(ledger: Ledger, at: int | None = None) -> list[dict[str, Any]]:
    states = ledger.states(at)
    held = {one: slot.last for one, state in states.items() if (slot := state.slots.get(HOLDER.name))}
    names = ledger.roster.names({name for fact in held.values() for name in fact.entities()}, at)
    found = []
    for item, holder in sorted(held.items(), key=lambda entry: (entry[1].chapter, entry[0])):
        state = states[item]
        status, risk, owner = status_of(state), state.get(RISK), holder.value if state.get(HOLDER) else ""
        if owner or state.gone:
            values = (names[holder.subject], names.get(owner, ""), status, risk.value if risk else "")
            found.append(
                {
                    "id": holder.subject,
                    **dict(zip(_EDITABLE, values, strict=True)),
                    "owner_id": owner,
                    "kind": ITEM,
                    "evidence": holder.quote,
                    "chapter": holder.chapter,
                    "written": "-".join(_short_hashes(*values)),
                }
            )
    return found


def status_of(state: EntityState) -> str:
    """One of `STATUSES`. A status that the author set holds until a later chapter changes the item."""
    claim, holder = state.get(CLAIM), state.get(HOLDER)
    newest = max((fact.chapter for fact in (holder, state.fated) if fact), default=0)
    if claim and claim.value in ("pending", "rejected") and claim.chapter >= newest:
        return claim.value
    if state.fate in ("lost", "missing"):
        return "lost"
    return "spent" if state.gone else "booked"


def _balances(ledger: Ledger) -> list[dict[str, Any]]:
    accounts = ledger.accounts()
    names = ledger.roster.names({account.entity for account in accounts})
    return [
        {
            "owner": names[account.entity],
            "owner_id": account.entity,
            "unit": account.unit,
            "balance": account.balance,
            "evidence": account.last.quote,
            "chapter": account.last.chapter,
            "written": written(account.balance),
        }
        for account in accounts
    ]


def write(book: Book, ledger: Ledger, over: bytes | None = None) -> None:
    path, found = book.paths.resources, claims(ledger)
    old = files.model_if_any(_ResourceFile, path, hand_edited=True)
    extras = {claim.id: claim.model_extra for claim in old.claims if claim.model_extra}
    document = {"version": 1, "as_of": ledger.latest(), **(old.model_extra or {})}
    document |= {
        "claims": [extras.get(claim["id"], {}) | claim for claim in found],
        "accounts": _balances(ledger),
        "written": [claim["id"] for claim in found],
    }
    files.write_bytes(path, files.json_bytes(document), durable=False, over=over)


def edits(book: Book, ledger: Ledger) -> list[Ruling]:
    """The author's edits, as rulings. Their ids come from its stamp, so a retry adds none twice."""
    path = book.paths.resources
    if not path.exists():
        return []
    old = files.read_model(_ResourceFile, path, hand_edited=True)
    at = ledger.latest() if old.as_of is None else old.as_of
    facts: list[Fact] = []
    for claim in old.claims:
        if claim.status not in STATUSES:
            raise UserError("ledger.bad_claim", path=path, name=claim.name)
        facts += _edited_claim(claim, ledger, at, {fact.subject for fact in facts})
    kept = {claim.id for claim in old.claims}
    facts += [State(item, HOLDER.name) for item in old.written if item not in kept]
    for row in old.accounts:
        if row.balance is not None and written(row.balance) != row.written:
            facts.append(_edited_balance(row, row.balance, ledger, at))
    chapter_id = book.chapter_id(at) if facts and at > 0 else ""
    salt = files.digest(files.stamp(path))[:10]
    return [
        Ruling(id=f"r{salt}{n}", action="add", chapter_id=chapter_id, fact=stored(fact))
        for n, fact in enumerate(facts)
    ]


def _identify(name: str, ledger: Ledger, at: int) -> str:
    found = ledger.roster.find(name, at)
    if len(found) > 1:
        raise UserError("ledger.ambiguous_entity", name=name, candidates="、".join(e.name for e in found))
    return found[0].id if found else ""


def _edited_balance(row: _Balance, balance: Number, ledger: Ledger, at: int) -> AccountEntry:
    if not (owner := _identify(row.owner_id or row.owner, ledger, at)):
        raise UserError("ledger.unknown_owner", name=row.owner)
    return AccountEntry(owner, row.unit, balance=balance, names={owner: row.owner})


def _edited_claim(claim: ResourceEntry, ledger: Ledger, at: int, taken: set[str]) -> Iterator[Fact]:
    hashes = _short_hashes(claim.name, claim.owner, claim.status, claim.risk)
    was = claim.written.split("-") if claim.written else _short_hashes("", "", "booked", "")
    changed = {key for key, now, before in zip(_EDITABLE, hashes, was, strict=False) if now != before}
    if not changed or not (claim.id or claim.name):
        return
    known = _identify(claim.id, ledger, at) or _identify(claim.name, ledger, at)
    item = known or claim.id or ledger.roster.new_id(claim.name, taken)
    if "name" in changed or not known:
        yield Introduction(item, "" if known else ITEM, claim.name, edit=bool(known))
    if "owner" in changed:
        owner = _identify(claim.owner, ledger, at)
        if claim.owner and not owner:
            owner = ledger.roster.new_id(claim.owner, {item})
            yield Introduction(owner, name=claim.owner)
        yield State(item, HOLDER.name, owner, names={item: claim.name, owner: claim.owner})
    for key, attribute, value in (("status", CLAIM, claim.status), ("risk", RISK, claim.risk)):
        if key in changed:
            yield with_fate(State(item, attribute.name, value, names={item: claim.name}))
