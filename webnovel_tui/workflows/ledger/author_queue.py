"""The author's queue: everything in the ledger that needs a decision. Only pending names block a commit."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from webnovel_tui.facts.attributes import HOLDER
from webnovel_tui.facts.kinds import (
    THREAD_KINDS,
    Appearance,
    Fact,
    Knowledge,
    Secret,
    State,
    ThreadStep,
    fitting_step,
)
from webnovel_tui.facts.threads import Thread
from webnovel_tui.i18n import t
from webnovel_tui.interchange.extraction import Unused
from webnovel_tui.projections.bible_departures import Departure, departures
from webnovel_tui.projections.duplicates import Duplicates, probable_duplicates
from webnovel_tui.projections.ledger import Ledger, NameQuestion
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.project import Project


class Estate(NamedTuple):
    """A thing that someone held when they died, or a promise that they had not kept."""

    death: State
    left: State | Thread

    @property
    def key(self) -> str:
        fact = self.left.steps[0] if isinstance(self.left, Thread) else self.left
        return f"{self.death.key}{fact.key}"

    def text(self, ledger: Ledger) -> str:
        who = ledger.roster.name(self.death.subject)
        if isinstance(self.left, Thread):
            return t("ledger.estate_promise", who=who, what=self.left.content)
        return t("ledger.estate_item", who=who, what=ledger.roster.name(self.left.subject))


class UnusedRow(NamedTuple):
    chapter: int
    row: Unused

    @property
    def key(self) -> str:
        return self.row.key


@dataclass(frozen=True)
class AuthorQueue:
    names: list[NameQuestion]
    orphans: list[ruling_actions.Placed]
    held: list[Fact]
    # Facts that refer to a loop, promise, rule or secret that cannot be identified.
    references: list[ThreadStep | Secret | Knowledge]
    unused: list[UnusedRow]
    duplicates: list[Duplicates]
    estates: list[Estate]
    departures: list[Departure]

    def __len__(self) -> int:
        return sum(map(len, vars(self).values()))


def waiting(project: Project) -> AuthorQueue:
    ledger, dismissed = project.ledger, project.rulings.dismissed()
    unused = (UnusedRow(number, Unused.model_validate(row)) for number, row in ledger.notes("unused"))
    return AuthorQueue(
        names=ledger.questions(),
        orphans=ruling_actions.orphans(project),
        # An unproved appearance changes nothing that a later chapter needs. The commit pane lists it.
        held=[fact for fact in ruling_actions.held(project) if not isinstance(fact, Appearance)],
        references=ledger.dangling(),
        unused=[one for one in unused if one.key not in dismissed],
        duplicates=duplicates(project),
        estates=[one for one in _estates(ledger) if one.key not in dismissed],
        departures=[one for one in departures(ledger) if one.key not in dismissed],
    )


def duplicates(project: Project) -> list[Duplicates]:
    dismissed = project.rulings.dismissed()
    return [group for group in probable_duplicates(project.ledger) if group.key not in dismissed]


def candidate_targets(
    ledger: Ledger, fact: ThreadStep | Secret | Knowledge
) -> list[ThreadStep | Secret | Knowledge]:
    """An unplaced fact as it would be for each thread or secret that it could mean, the newest first."""
    if isinstance(fact, ThreadStep):
        threads = [one for kind in THREAD_KINDS for one in ledger.open_threads(kind, fact.chapter)]
        return [
            replace(
                fact,
                subject=one.id,
                kind=one.kind,
                step=fitting_step(one.kind, fact.step),
                content=one.content,
                note=fact.note or fact.content,
            )
            for one in sorted(threads, key=lambda thread: (thread.kind == "rule", -thread.planted))
        ]
    secrets = ledger.secrets(fact.chapter)[::-1]
    if isinstance(fact, Secret):
        return [replace(fact, subject=one.id, content=one.content) for one in secrets]
    return [replace(fact, secret=one.id, content=one.content) for one in secrets]


def _estates(ledger: Ledger) -> list[Estate]:
    """Leaves out items and promises that a later chapter or a ruling has dealt with."""
    states = ledger.states()
    deaths = {one: state.gone for one, state in states.items() if state.gone and state.fate == "dead"}
    found = []
    for state in states.values():
        holder = None if state.gone else state.get(HOLDER)
        if holder and (death := deaths.get(holder.value)) and holder.chapter <= death.chapter:
            found.append(Estate(death, holder))
    for promise in ledger.open_threads("promise") if deaths else ():
        death = deaths.get(_maker(ledger, promise))
        if death and promise.steps[-1].chapter <= death.chapter:
            found.append(Estate(death, promise))
    return sorted(found, key=lambda estate: (estate.death.chapter, estate.key))


def _maker(ledger: Ledger, promise: Thread) -> str:
    """Where it does not say, a promise is made by its subject or by whoever its words open with."""
    for reference in (promise.steps[0].maker, promise.id):
        if reference and len(found := ledger.roster.find(reference)) == 1:
            return found[0].id
    opening = ledger.roster.mentions(promise.content)[:1]
    return opening[0].ids[0] if opening and opening[0].start == 0 else ""
