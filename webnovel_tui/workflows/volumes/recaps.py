"""Stored recaps follow their chapters when the volumes change."""

from collections import defaultdict
from dataclasses import replace

from webnovel_tui.book import recaps
from webnovel_tui.book.config import BookConfig
from webnovel_tui.book.recaps import StoredRecap, Writer
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.context.recaps import RECENT_LENGTH, VolumeRecap, automatic, volume_recaps
from webnovel_tui.projections.ledger import Ledger


def follow(edits: Transaction, ledger: Ledger, config: BookConfig) -> None:
    """`config` has the volumes as they will be. A recap goes to the volume of its first chapter."""
    book = edits.book
    stored = recaps.load(book)
    if not (stored.recaps or stored.set_aside):
        return
    every, arriving = volume_recaps(book, ledger), defaultdict(list)

    def new_volume(recap: StoredRecap) -> int:
        covered = filter(None, map(book.identities.numbers.get, recap.chapters))
        return config.volume_of(min(covered, default=book.outlined_config.first_of(recap.volume)))

    for old in every:
        if old.stored:
            arriving[new_volume(old.stored)].append(old)
    for earlier in stored.set_aside:
        earlier.volume = new_volume(earlier)
    stored.recaps = []
    for volume, olds in sorted(arriving.items()):
        rows = [row for old in every for row in old.rows if config.volume_of(row.number) == volume]
        used = [old for old in olds if old.in_use] or olds[:1]
        parts = [old.stored.model_copy(update={"volume": volume}) for old in used if old.stored]
        new = parts[0]
        if used[0].in_use and (len(used) > 1 or (rows and rows[0].number < min(used[0].covered, default=0))):
            new = _joined(ledger, replace(used[0], volume=volume, rows=rows), used)
            stored.set_aside += [part for part in parts if part.source == "author"]
        tells_of_others = any(config.volume_of(number) != volume for old in used for number in old.covered)
        if tells_of_others or any(old.stale for old in used):
            new.summaries_sha256 = ""  # Marks it as stale.
        stored.recaps.append(new)
    edits.write_json(book.paths.recaps, stored.model_dump())


def _joined(ledger: Ledger, volume: VolumeRecap, used: list[VolumeRecap]) -> StoredRecap:
    """The recaps in order, with an automatic one for any chapters before and between them."""
    text, reached = "", 0
    for old in used:
        between = [row for row in volume.rows if reached < row.number < min(old.covered, default=0)]
        text += automatic(ledger, between, RECENT_LENGTH) + (old.stored.text if old.stored else "")
        reached = max([reached, *old.covered])
    source: Writer = "author" if any(old.source == "author" for old in used) else "model"
    # Chapters that a divided recap tells of still count as covered, so that no earlier brief is told them.
    rows = {row.number: row for row in (*volume.rows, *used[-1].rows) if row.number <= reached}
    return replace(volume, rows=[row for _, row in sorted(rows.items())]).written(text, "", source)
