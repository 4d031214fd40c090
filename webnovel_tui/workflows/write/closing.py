"""What a finished chapter came to: its length, what the book remembers of it, and its backups."""

from dataclasses import dataclass

from webnovel_tui.facts.kinds import Appearance, Introduction
from webnovel_tui.i18n import t
from webnovel_tui.interchange.summary import digest_of
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.backup import backup, copy_locations
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.manuscript import leftovers
from webnovel_tui.workflows.write.task import Task


@dataclass(frozen=True)
class Closing:
    characters: int
    summary: str
    appearing: list[str]
    facts: list[str]
    # This chapter's facts that wait in the queue.
    held: int
    backed_up: bool
    # The second copy is at least as new as the backup.
    copied: bool
    # A leftover TODO, or a loop that was due in this chapter and is still open.
    unfinished: list[str]


def closing(task: Task) -> Closing:
    number, ledger = task.number, task.project.ledger
    commit, facts = task.project.commits.get(number), ledger.facts(number)
    appearing = [ledger.roster.name(fact.subject, number) for fact in facts if isinstance(fact, Appearance)]
    stated = [fact for fact in facts if not isinstance(fact, Appearance)]
    # The card has room for a few, and a change tells the author more than a new name.
    stated.sort(key=lambda fact: isinstance(fact, Introduction))
    held = [fact for fact in ruling_actions.held(task.project) if fact.chapter == number]
    version, copy = backup.version(task.book, number), copy_locations.of(task.book)
    loops = ledger.open_threads("loop", number)
    due = [t("finish.still_due", loop=loop.content) for loop in loops if loop.due == number]
    return Closing(
        characters=count(task.text),
        summary=digest_of(commit.extraction_result).summary if commit else "",
        appearing=list(dict.fromkeys(appearing)),
        facts=[ledger.describe(fact, number) for fact in stated],
        held=sum(not isinstance(fact, Appearance) for fact in held),
        backed_up=bool(version and version.current),
        copied=bool(version and copy.time and copy.time >= version.time),
        unfinished=[*leftovers.warnings(task.book, number, task.text), *due],
    )
