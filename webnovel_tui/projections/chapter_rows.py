"""A row of the index's `chapters` table."""

from typing import NamedTuple

LAST_CHAPTER = 2**30


class ChapterRow(NamedTuple):
    """A summary of a chapter's commit. `status` is empty when the commit cannot be read."""

    number: int
    id: str
    status: str
    text_sha256: str
    imported: bool
    origin: str
    # A rejected attempt waits beside the accepted facts.
    attempt: bool
    problem: str
    committed_at: str
    characters: int
    score: float | None
    accrues: bool
    summary: str
    handoff: str
    time: str
    location: str
    strand: str
    hook_type: str
    hook_strength: str
    hook: str


def last(at: int | None) -> int:
    """The last chapter that "as of `at`" takes in. None means the whole book."""
    return LAST_CHAPTER if at is None else max(0, min(at, LAST_CHAPTER))
