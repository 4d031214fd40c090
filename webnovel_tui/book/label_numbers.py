"""Turning the labels in outlines and timelines (第4章, 楔子) into chapter numbers."""

from dataclasses import dataclass

from webnovel_tui.book.identity import Identities
from webnovel_tui.text.numerals import number_in


@dataclass(frozen=True)
class ReaderNumbers:
    # None where labels and chapter numbers are the same.
    identities: Identities | None = None
    # A chapter number in the volume that the page is about, since labels may start again in each.
    near: int = 0

    def extras(self) -> list[str]:
        """The labels of the chapters that have no number."""
        known = self.identities
        return [label for place, label in known.labels.items() if known.is_extra(place)] if known else []

    def of_number(self, shown: int) -> int:
        return self.identities.place(shown, self.near) if self.identities else shown

    def of_label(self, label: str) -> list[int]:
        """The chapters with this label: several may be 番外. Those from this volume on come first."""
        known = self.identities
        found = [n for n, own in known.labels.items() if own == label and known.is_extra(n)] if known else []
        return sorted(found, key=lambda place: (place < self.near, place))

    def of_cell(self, cell: str) -> int:
        """0 if the cell of a table names no chapter."""
        return next(iter(self.of_label(cell.strip(" *"))), 0) or self.of_number(number_in(cell))


AS_WRITTEN = ReaderNumbers()
