"""The author's word on the facts. A `chapter` is where the ruling starts to hold, and 0 means always."""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from webnovel_tui.commits.facts import THREADS, Fact, as_text
from webnovel_tui.commits.rulings import Ruling, stored
from webnovel_tui.commits.vocabulary import PERSON
from webnovel_tui.errors import UserError
from webnovel_tui.job import Job
from webnovel_tui.projections import debts
from webnovel_tui.projections.roster import Entity
from webnovel_tui.workflows.project import Project

RATIONALES = (
    "TRANSITIONAL_SETUP",
    "LOGIC_INTEGRITY",
    "CHARACTER_CREDIBILITY",
    "WORLD_RULE_CONSTRAINT",
    "ARC_TIMING",
    "GENRE_CONVENTION",
    "EDITORIAL_INTENT",
)


class Placed(NamedTuple):
    """`chapter` is -1 when the ruling's chapter was deleted."""

    chapter: int
    ruling: Ruling


def identify(project: Project, reference: str, at: int | None = None) -> Entity:
    """The one entity with this id, name or alias."""
    found = project.ledger.roster.find(reference, at)
    found = [entity for entity in found if reference.strip() in (entity.id, entity.name)] or found
    if not found:
        chapter = project.book.label(max(project.ledger.latest(), 1) if at is None else at)
        raise UserError("ledger.unknown_entity", name=reference, chapter=chapter)
    if len(found) > 1:
        candidates = ", ".join(f"{entity.name} ({entity.id})" for entity in found)
        raise UserError("ledger.ambiguous_entity", name=reference, candidates=candidates)
    return found[0]


def _chapter_id(project: Project, chapter: int) -> str:
    return project.book.chapter_id(chapter) if chapter > 0 else ""


def _own(project: Project, fact: Fact) -> dict[str, object]:
    """The author's version of a fact, carrying the names that it needs to be read on its own."""
    extra = {key: value for key, value in fact.extra.items() if key not in ("names", "weak")}
    if "json" in extra and as_text(extra["json"]) != fact.value:
        del extra["json"]
    if fact.kind != "entity" or not fact.value:
        named = ((one, project.ledger.roster.name(one, fact.chapter or None)) for one in fact.entities())
        extra |= {"names": names} if (names := {one: name for one, name in named if one != name}) else {}
    return stored(fact._replace(source="author", extra=extra))


def add(project: Project, facts: Iterable[Fact], job: Job | None = None) -> list[Ruling]:
    """Book facts in one write, each from its own `chapter`. A held fact is accepted this way too."""
    facts = list(facts)
    with project.changing(job):
        project.book.identities.assign({fact.chapter for fact in facts if fact.chapter > 0})
        made = [
            Ruling(action="add", chapter_id=_chapter_id(project, f.chapter), fact=_own(project, f))
            for f in facts
        ]
        project.rulings.change(made)
    return made


def correct(project: Project, old: Fact, new: Fact | None, job: Job | None = None) -> None:
    """`old` is a fact as `ledger.facts` or `held` gives it. With no `new`, it is struck."""
    with project.changing(job):
        old = _as_booked(project, old)
        earlier = next((r for r in project.rulings.all() if r.id == old.extra.get("ruling")), None)
        target = earlier.target if earlier else stored(old)
        fact = None
        if new:
            renamed = old.kind in THREADS and new.value != old.value
            extra = {"was": old.value, **new.extra} if renamed else new.extra
            fact = _own(project, new._replace(chapter=old.chapter, extra=extra))
        made = Ruling(
            action="add" if not target else "correct" if fact else "strike",
            chapter_id=_chapter_id(project, old.chapter),
            fact=fact,
            target=target,
        )
        project.rulings.change([made] if fact or target else [], [earlier.id] if earlier else [])


def _as_booked(project: Project, fact: Fact) -> Fact:
    """A look-up shows a fact under merged ids, and the record holds it under those that its chapter used."""
    booked, merged = project.ledger.facts(fact.chapter), project.ledger.roster.merged()
    same = (one for one in booked if one.mapped(merged).key == fact.mapped(merged).key)
    return fact if fact in booked else next(same, fact)


def strike(project: Project, fact: Fact, job: Job | None = None) -> None:
    correct(project, fact, None, job)


def held(project: Project) -> list[Fact]:
    """What a model claimed without a quotation that is in the text. `add` books one and `strike` drops it."""
    return [Fact(**data, chapter=number) for number, data in project.ledger.notes("held")]


def new_entity(
    project: Project,
    name: str,
    kind: str = PERSON,
    chapter: int = 0,
    *,
    tier: str = "",
    desc: str = "",
    quote: str = "",
    aliases: Iterable[str] = (),
) -> str:
    """Returns its id."""
    entity_id = project.ledger.roster.new_id(name := _named(name))
    fact = Fact(
        "entity",
        entity_id,
        kind,
        name,
        note=desc,
        quote=quote,
        chapter=chapter,
        extra={"tier": tier} if tier else {},
    )
    add(
        project,
        [fact, *(Fact("alias", entity_id, value=_named(alias), chapter=chapter) for alias in aliases)],
    )
    return entity_id


def edit_entity(
    project: Project, entity: Entity, *, name: str = "", kind: str = "", tier: str = "", desc: str = ""
) -> None:
    """Holds from its introduction, over whatever any chapter says. The old name stays as an alias."""
    extra = {"edit": True} | ({"tier": tier} if tier else {})
    add(
        project,
        [Fact("entity", entity.id, kind, name.strip(), note=desc, chapter=entity.chapter, extra=extra)],
    )


def set_alias(
    project: Project, entity_id: str, alias: str, chapter: int = 0, *, used: bool = True, quote: str = ""
) -> None:
    entity = identify(project, entity_id)
    # An alias that held before its owner was introduced would give the owner away.
    since = max(chapter, entity.chapter)
    add(
        project,
        [Fact("alias", entity.id, "" if used else "removed", _named(alias), quote=quote, chapter=since)],
    )


def merge(project: Project, gone: str, kept: str, chapter: int = 0) -> None:
    """`gone` turns out to be `kept`: always, or as revealed in `chapter`."""
    first, second = identify(project, gone), identify(project, kept)
    if first.id == second.id:
        raise UserError("ledger.same_entity")
    add(project, [Fact("merge", first.id, value=second.id, chapter=chapter)])


def waive(
    project: Project,
    chapter: int,
    constraint: str,
    reason: str,
    *,
    debt_type: str = "",
    rationale_type: str = "EDITORIAL_INTENT",
    payback_plan: str = "",
    due: int = 0,
    amount: float = debts.PRINCIPAL,
) -> None:
    """Waive a soft rule, such as SOFT_HOOK_STRENGTH, which leaves a debt to the reader."""
    if constraint.upper().startswith("HARD"):
        raise UserError("ledger.hard_rule", rule=constraint)
    extra = {
        "amount": _positive(amount),
        "due": due,
        "constraint": constraint,
        "rationale_type": rationale_type,
        "payback_plan": payback_plan,
    }
    kind = debt_type or constraint.lower().removeprefix("soft_")
    add(
        project,
        [
            Fact(
                "debt",
                f"debt-{secrets.token_hex(4)}",
                "create",
                kind,
                note=reason,
                chapter=chapter,
                extra=extra,
            )
        ],
    )


def pay(project: Project, debt: debts.Debt, chapter: int, amount: float) -> None:
    extra = {"amount": _positive(amount)}
    add(project, [Fact("debt", debt.id, "pay", debt.type, chapter=max(chapter, debt.chapter), extra=extra)])


def placed(project: Project) -> list[Placed]:
    """Every ruling, by chapter."""
    return [
        Placed(n, ruling) for n, listed in sorted(project.rulings.by_chapter().items()) for ruling in listed
    ]


def orphans(project: Project) -> list[Placed]:
    """Rulings whose fact or chapter has gone. `confirm` keeps one and `take_back` drops it."""
    gone = {ruling_id for _, ruling_id in project.ledger.notes("orphans")}
    return [
        one
        for one in placed(project)
        if one.ruling.id in gone or (one.chapter < 0 and not one.ruling.confirmed)
    ]


def confirm(project: Project, ruling: Ruling) -> None:
    with project.changing():
        project.rulings.change([Ruling.model_validate(ruling.document() | {"confirmed": True})], [ruling.id])


def take_back(project: Project, ruling: Ruling) -> None:
    from webnovel_tui.workflows.committing import judge_again

    with project.changing():
        project.rulings.change(remove=[ruling.id])
        if ruling.decision and (number := project.book.identities.numbers.get(ruling.chapter_id)):
            judge_again(project, number)


def _named(name: str) -> str:
    if not name.strip():
        raise UserError("ledger.empty_name")
    return name.strip()


def _positive(amount: float) -> float:
    if not 0 < amount < float("inf"):
        raise UserError("ledger.bad_amount")
    return amount
