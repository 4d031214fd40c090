"""Queries on the index for the impact check and for search. The general ones are methods of `Ledger`."""

from collections.abc import Iterable

from webnovel_tui.facts.kinds import Fact, ThreadStep
from webnovel_tui.projections.chapter_rows import ChapterRow
from webnovel_tui.projections.index import AMONG, SHIFT, bound, listed
from webnovel_tui.projections.ledger import Ledger


def facts_about(
    ledger: Ledger, kind: str, subjects: Iterable[str], *, first: int = 0, last: int | None = None
) -> list[Fact]:
    """The facts of one kind from chapter `first` to `last`, with every merge in the book applied."""
    members = listed(member for one in subjects for member in ledger.roster.members(one))
    where = f"kind = ? and subject {AMONG} and at >= ? and at < ?"
    found = ledger.index.facts(where, (kind, members, first << SHIFT, bound(last)))
    merged = ledger.roster.merged()
    return [fact.mapped(merged) for fact in found] if merged else found


def thread_steps(ledger: Ledger) -> list[ThreadStep]:
    """Every step of every loop, promise and rule, in story order."""
    return ledger.index.of(ThreadStep, "kind in ('loop', 'promise', 'rule')")


def names_containing(ledger: Ledger, text: str) -> list[str]:
    """Every name and alias, at any chapter, that has `text` in it."""
    sql = "select distinct other from facts where kind in ('entity', 'alias') and instr(other, ?)"
    return [name for (name,) in ledger.index.rows(sql, (text,))]


def next_chapter(ledger: Ledger, number: int) -> ChapterRow | None:
    """The first chapter after `number` that has a commit, accepted or not."""
    return next(iter(ledger.index.chapters("number > ? order by number limit 1", (number,))), None)


def accepted_text_hashes(ledger: Ledger) -> dict[int, str]:
    """By chapter, the SHA-256 of the text that its accepted commit read."""
    return dict(ledger.index.rows("select number, text_sha256 from chapters where status = 'accepted'"))
