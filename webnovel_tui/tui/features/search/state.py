"""What search remembers while a book is open."""

from dataclasses import dataclass

from webnovel_tui.job import Job


@dataclass
class SearchState:
    """The last search, so that the author can go to a hit and come back for the next."""

    text: str = ""
    scope: str = "all"
    until: int | None = None
    row: str = ""
    # The last editor selection that was used as a query, so that it is used only once.
    selected: str = ""
    embedding: Job | None = None
    # More has changed since the embedding began.
    behind: bool = False
    # It failed or was stopped, and the next save must not start it again.
    halted: bool = False
