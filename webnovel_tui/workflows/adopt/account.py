"""What an adoption carries over and what it does not, in figures and names that an author can check."""

from dataclasses import dataclass, field

from webnovel_tui.facts.kinds import DebtStep, Introduction, Relation, ThreadStep
from webnovel_tui.facts.vocabulary import PERSON, entity_type
from webnovel_tui.i18n import t
from webnovel_tui.text.numerals import runs
from webnovel_tui.workflows.adopt.record import AdoptedRecord

_NAMES_LISTED = 12


def some_of(names: list[str]) -> str:
    more = "…" if len(names) > _NAMES_LISTED else ""
    return t("adopt.list_comma").join(names[:_NAMES_LISTED]) + more


@dataclass
class Account:
    counts: dict[str, int] = field(default_factory=dict)
    # The chapters that have text and no facts, which `extract` can read.
    unextracted: list[int] = field(default_factory=list)
    # The parts of the old stores that were not read, and the files in 正文/ that are not named as chapters.
    unread: list[str] = field(default_factory=list)
    stray: list[str] = field(default_factory=list)
    with_notes: list[int] = field(default_factory=list)
    # The rows that could not be understood.
    queued: int = 0

    def found(self) -> str:
        counted = [t(f"adopt.count_{name}", count=count) for name, count in self.counts.items() if count]
        return t("adopt.comma").join(counted) or t("adopt.count_nothing")

    def left_out(self) -> list[str]:
        """One line for each kind."""
        lines = []
        if self.queued:
            lines.append(t("adopt.queued", count=self.queued))
        if self.unread:
            lines.append(t("adopt.unread", names=t("adopt.list_comma").join(self.unread)))
        if self.stray:
            lines.append(t("adopt.stray", count=len(self.stray), names=some_of(self.stray)))
        return lines

    def advice(self) -> list[str]:
        kinds = {"unextracted": self.unextracted, "with_notes": self.with_notes}
        return [t(f"adopt.{key}", count=len(own), chapters=runs(own)) for key, own in kinds.items() if own]


def count_facts(record: AdoptedRecord, hero: str, imported: int, drafts: int) -> dict[str, int]:
    """`hero` is the protagonist's id, if any. `imported` chapters were written past the record."""
    facts = record.everything()
    types = {hero: PERSON} if hero else {}
    for fact in facts:
        if isinstance(fact, Introduction):
            types[fact.subject] = entity_type(fact.type) or types.get(fact.subject, PERSON)
    loops = [fact for fact in facts if isinstance(fact, ThreadStep) and fact.kind == "loop"]
    return {
        "chapters": len(record.accepted),
        "imported": imported,
        "rejected": len(record.commits) - len(record.accepted),
        "drafts": drafts,
        "entities": len(types),
        "people": sum(kind == PERSON for kind in types.values()),
        "aliases": sum(fact.kind == "alias" for fact in facts),
        "relationships": len({frozenset(fact.entities()) for fact in facts if isinstance(fact, Relation)}),
        "loops": len({fact.content for fact in loops if fact.opens}),
        "debts": len({fact.subject for fact in facts if isinstance(fact, DebtStep)}),
        "pending": sum(len(commit.disambiguation_result.pending) for commit in record.commits.values()),
    }
