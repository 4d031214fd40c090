"""Making and taking back rulings. A `chapter` is where the ruling starts to hold, and 0 means always."""

import secrets
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal, NamedTuple

from webnovel_tui.commits.rulings import Ruling, stored
from webnovel_tui.errors import UserError
from webnovel_tui.facts import debts, storage
from webnovel_tui.facts.kinds import Alias, DebtStep, Fact, Introduction, Merge, Secret, State, ThreadStep
from webnovel_tui.facts.state import with_fate
from webnovel_tui.facts.vocabulary import PERSON
from webnovel_tui.job import Job
from webnovel_tui.projections.duplicates import Duplicates
from webnovel_tui.projections.roster import Entity
from webnovel_tui.workflows.ledger.commit_actions import redo_verdict
from webnovel_tui.workflows.ledger.entity_lookup import identify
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


def _chapter_id(project: Project, chapter: int) -> str:
    return project.book.chapter_id(chapter) if chapter > 0 else ""


def _authors_version(project: Project, fact: Fact) -> dict[str, object]:
    """The author's version of a fact, carrying the names that it needs to be read on its own."""
    named = ((one, project.ledger.roster.name(one, fact.chapter or None)) for one in fact.entities())
    names = {one: name for one, name in named if one != name}
    if isinstance(fact, Introduction):
        fact, names = replace(fact, weak=False), {} if fact.name else names
    elif isinstance(fact, State):
        fact = with_fate(fact)
    return stored(replace(fact, source="author", names=names))


def add(project: Project, facts: Iterable[Fact], job: Job | None = None) -> list[Ruling]:
    """Add facts in one write, each from its own `chapter`. A held fact is accepted this way too."""
    facts = list(facts)
    with project.changing(job):
        project.book.identities.assign({fact.chapter for fact in facts if fact.chapter > 0})
        made = [
            Ruling(
                action="add", chapter_id=_chapter_id(project, f.chapter), fact=_authors_version(project, f)
            )
            for f in facts
        ]
        project.rulings.change(made)
    return made


def correct(project: Project, old: Fact, new: Fact | None, job: Job | None = None) -> None:
    """`old` is a fact as `ledger.facts` or `held` gives it. With no `new`, it is struck."""
    with project.changing(job):
        old = _as_committed(project, old)
        earlier = next((r for r in project.rulings.all() if r.id == old.ruling), None)
        target = earlier.target if earlier else stored(old)
        fact = None
        if new:
            if isinstance(old, ThreadStep | Secret) and isinstance(new, ThreadStep | Secret):
                reworded = new.content != old.content and (isinstance(old, Secret) or old.opens)
                new = replace(new, was=old.was or (old.content if reworded else ""))
            fact = _authors_version(project, replace(new, chapter=old.chapter))
        action: Literal["add", "correct", "strike"] = "add"
        if target:
            action = "correct" if fact else "strike"
        made = Ruling(action=action, chapter_id=_chapter_id(project, old.chapter), fact=fact, target=target)
        # One ruling of format 1 may list several skills, and the others stay.
        others = [one for one in earlier.added(old.chapter) if one.key != old.key] if earlier else []
        kept = [Ruling(action="add", chapter_id=made.chapter_id, fact=stored(one)) for one in others]
        project.rulings.change([*kept, made] if fact or target else kept, [earlier.id] if earlier else [])


def _as_committed(project: Project, fact: Fact) -> Fact:
    """The fact under the ids that its chapter used, since queries return it under merged ids."""
    committed, merged = project.ledger.facts(fact.chapter), project.ledger.roster.merged()
    same = (one for one in committed if one.mapped(merged).key == fact.mapped(merged).key)
    return fact if fact in committed else next(same, fact)


def strike(project: Project, fact: Fact, job: Job | None = None) -> None:
    correct(project, fact, None, job)


def held(project: Project) -> list[Fact]:
    """What a model claimed without a quotation that is in the text. `add` keeps one and `strike` drops it."""
    return [
        replace(storage.from_document(data), chapter=number) for number, data in project.ledger.notes("held")
    ]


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
    entity_id = project.ledger.roster.new_id(name := _nonblank(name))
    fact = Introduction(entity_id, kind, name, tier, note=desc, quote=quote, chapter=chapter)
    add(project, [fact, *(Alias(entity_id, _nonblank(alias), chapter=chapter) for alias in aliases)])
    return entity_id


def edit_entity(
    project: Project, entity: Entity, *, name: str = "", kind: str = "", tier: str = "", desc: str = ""
) -> None:
    """Holds from its introduction, over whatever any chapter says. The old name stays as an alias."""
    add(
        project,
        [Introduction(entity.id, kind, name.strip(), tier, edit=True, note=desc, chapter=entity.chapter)],
    )


def set_alias(
    project: Project, entity_id: str, alias: str, chapter: int = 0, *, used: bool = True, quote: str = ""
) -> None:
    entity = identify(project, entity_id)
    # An alias that held before its owner was introduced would give the owner away.
    since = max(chapter, entity.chapter)
    add(project, [Alias(entity.id, _nonblank(alias), removed=not used, quote=quote, chapter=since)])


def merge(project: Project, gone: str, kept: str, chapter: int = 0) -> None:
    """`gone` turns out to be `kept`: always, or as revealed in `chapter`."""
    first, second = identify(project, gone), identify(project, kept)
    if first.id == second.id:
        raise UserError("ledger.same_entity")
    add(project, [Merge(first.id, second.id, chapter=chapter)])
    _settle_merged(project)


def merge_duplicates(project: Project, groups: Iterable[Duplicates], job: Job | None = None) -> None:
    """Merge each entity into the first of its group, from the chapter that introduced it."""
    merges = (
        Merge(gone.id, group.entities[0].id, chapter=gone.chapter)
        for group in groups
        for gone in group.entities[1:]
    )
    add(project, merges, job)
    _settle_merged(project, job)


def _settle_merged(project: Project, job: Job | None = None) -> None:
    """Settle each pending name whose candidates have been merged into one entity."""
    settled = set()
    for chapter, _, item in project.ledger.questions():
        merged = project.ledger.roster.merged(chapter - 1)
        if len(item.candidates) > 1 and len({merged.get(one.id, one.id) for one in item.candidates}) == 1:
            settled.add(chapter)
    for chapter in sorted(settled):
        redo_verdict(project, chapter, job)


def dismiss(project: Project, question: str, words: str, job: Job | None = None) -> None:
    """Remove a row from the author's queue. `question` is its key, and `words` its text."""
    with project.changing(job):
        project.rulings.change([Ruling(action="dismiss", question=question, words=words)])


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
    debt = DebtStep(
        f"debt-{secrets.token_hex(4)}",
        "create",
        type=debt_type or constraint.lower().removeprefix("soft_"),
        amount=_positive(amount),
        due=due,
        constraint=constraint,
        rationale_type=rationale_type,
        payback_plan=payback_plan,
        note=reason,
        chapter=chapter,
    )
    add(project, [debt])


def pay(project: Project, debt: debts.Debt, chapter: int, amount: float) -> None:
    add(project, [DebtStep(debt.id, "pay", debt.type, _positive(amount), chapter=max(chapter, debt.chapter))])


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
    with project.changing():
        project.rulings.change(remove=[ruling.id])
        if ruling.decision and (number := project.book.identities.numbers.get(ruling.chapter_id)):
            redo_verdict(project, number)


def _nonblank(name: str) -> str:
    if not name.strip():
        raise UserError("ledger.empty_name")
    return name.strip()


def _positive(amount: float) -> float:
    if not 0 < amount < float("inf"):
        raise UserError("ledger.bad_amount")
    return amount
