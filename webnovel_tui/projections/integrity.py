"""The integrity check of `index.db` and `vectors.db`, for `doctor`."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.projections.database import Damaged
from webnovel_tui.projections.ledger import Ledger


class UnusableStore(NamedTuple):
    path: Path
    # Written by another release. Otherwise it is damaged or missing.
    outdated: bool


def unusable_stores(ledger: Ledger) -> Iterator[UnusableStore]:
    """For a read-only book: a damaged store is replaced in memory, so that the ledger still answers."""
    for store in (ledger.index.db, ledger.vectors):
        try:
            intact = store.rows("pragma quick_check(1)") == [("ok",)] and not store.fresh
        except Damaged:
            intact = False
        if not intact:
            yield UnusableStore(store.path, outdated=store.outdated)
            if not store.outdated:
                store.reset()
