"""`meta/resource_ledger.json`: who holds what. The state writer writes it, and the author may edit it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from pydantic import Field

from webnovel_tui.book import files
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import Lenient, Open
from webnovel_tui.commits.facts import Fact
from webnovel_tui.commits.rulings import Ruling, stored
from webnovel_tui.commits.vocabulary import ITEM, aspect, condition
from webnovel_tui.errors import UserError
from webnovel_tui.projections.ledger import Ledger

STATUSES = ("booked", "pending", "spent", "rejected")
_EDITABLE = ("name", "owner", "status", "risk")


class Claim(Lenient):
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


class _File(Open):
    version: int | str = 1
    as_of: int | None = None
    claims: list[Claim] = Field(default_factory=list)
    written: list[str] = Field(default_factory=list)


@lru_cache(maxsize=10_000)
def _marks(*values: str) -> tuple[str, ...]:
    return tuple(files.digest(value)[:6] for value in values)


def claims(ledger: Ledger, at: int | None = None) -> list[dict[str, Any]]:
    facts = ledger.states(at)
    holding = {field for field in {fact.field for fact in facts} if aspect(field) == "holder"}
    items = {fact.subject for fact in facts if fact.field in holding}
    held = by_aspect(fact for fact in facts if fact.subject in items).values()
    names = ledger.roster.names({name for state in held for name in state["holder"].entities()}, at)
    found = []
    for state in held:
        holder, status = state["holder"], status_of(state)
        if holder.value or status == "spent":
            risk = state["risk"].value if "risk" in state else ""
            values = (names[holder.subject], names.get(holder.value, ""), status, risk)
            rest = {
                "owner_id": holder.value,
                "kind": ITEM,
                "evidence": holder.quote,
                "chapter": holder.chapter,
            }
            found.append(
                {
                    "id": holder.subject,
                    **dict(zip(_EDITABLE, values, strict=True)),
                    **rest,
                    "written": "-".join(_marks(*values)),
                }
            )
    return found


def by_aspect(facts: Iterable[Fact]) -> dict[str, dict[str, Fact]]:
    """Each subject's state, as `status_of` takes it."""
    states: dict[str, dict[str, Fact]] = {}
    for fact in facts:
        states.setdefault(fact.subject, {})[aspect(fact.field)] = fact
    return states


def status_of(state: dict[str, Fact]) -> str:
    """From an item's state, keyed by aspect. The author's word holds until the story says something newer."""
    claim, status = state.get("claim"), state.get("status")
    newest = max(fact.chapter for fact in (state.get("holder"), status, claim) if fact) if claim else 0
    if claim and claim.value in STATUSES and claim.chapter == newest:
        return claim.value
    return "spent" if status and condition(status.value) == "spent" else "booked"


def write(book: Book, ledger: Ledger, over: bytes | None = None) -> None:
    path, found = book.paths.resources, claims(ledger)
    old = files.model_if_any(_File, path, typed=True)
    extras = {claim.id: claim.model_extra for claim in old.claims if claim.model_extra}
    document = {"version": 1, "as_of": ledger.latest(), **(old.model_extra or {})}
    document |= {
        "claims": [extras.get(claim["id"], {}) | claim for claim in found],
        "written": [claim["id"] for claim in found],
    }
    files.write_bytes(path, files.json_bytes(document), durable=False, over=over)


def edits(book: Book, ledger: Ledger) -> list[Ruling]:
    """The author's changes to the file. Their ids come from its stamp, so a crash cannot double them."""
    path = book.paths.resources
    if not path.exists():
        return []
    old = files.read_model(_File, path, typed=True)
    at = ledger.latest() if old.as_of is None else old.as_of
    facts: list[Fact] = []
    for claim in old.claims:
        if claim.status not in STATUSES:
            raise UserError("ledger.bad_claim", path=path, name=claim.name)
        facts += _edited(claim, ledger, at, {fact.subject for fact in facts})
    kept = {claim.id for claim in old.claims}
    facts += [Fact("state", item, "holder") for item in old.written if item not in kept]
    chapter_id = book.chapter_id(at) if facts and at > 0 else ""
    salt = files.digest(files.stamp(path))[:10]
    return [
        Ruling(id=f"r{salt}{n}", action="add", chapter_id=chapter_id, fact=stored(fact))
        for n, fact in enumerate(facts)
    ]


def _edited(claim: Claim, ledger: Ledger, at: int, taken: set[str]) -> Iterator[Fact]:
    marks = _marks(claim.name, claim.owner, claim.status, claim.risk)
    was = claim.written.split("-") if claim.written else _marks("", "", "booked", "")
    changed = {key for key, now, before in zip(_EDITABLE, marks, was, strict=False) if now != before}
    if not changed or not (claim.id or claim.name):
        return

    def identify(name: str) -> str:
        found = ledger.roster.find(name, at)
        if len(found) > 1:
            raise UserError("ledger.ambiguous_entity", name=name, candidates="、".join(e.name for e in found))
        return found[0].id if found else ""

    known = identify(claim.id) or identify(claim.name)
    item = known or claim.id or ledger.roster.new_id(claim.name, taken)
    if "name" in changed or not known:
        yield Fact("entity", item, "" if known else ITEM, claim.name, extra={"edit": True} if known else {})
    if "owner" in changed:
        owner = identify(claim.owner)
        if claim.owner and not owner:
            owner = ledger.roster.new_id(claim.owner, {item})
            yield Fact("entity", owner, value=claim.owner)
        yield Fact("state", item, "holder", owner, extra={"names": {item: claim.name, owner: claim.owner}})
    for key, field, value in (("status", "claim", claim.status), ("risk", "risk", claim.risk)):
        if key in changed:
            yield Fact("state", item, field, value, extra={"names": {item: claim.name}})
