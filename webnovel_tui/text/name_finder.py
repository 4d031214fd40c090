"""Finding many names in a text at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import add


class NameFinder:
    """Only the names whose first two characters occur in the text are searched for."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for name in set(names) - {""}:
            self._by_start[name[:2]].append(name)
        self._single = [start for start in self._by_start if len(start) == 1]

    def present(self, text: str) -> set[str]:
        starts = self._by_start.keys() & map(add, text, text[1:])
        return {name for start in (*starts, *self._single) for name in self._by_start[start] if name in text}

    def occurrences(self, text: str) -> list[tuple[int, str]]:
        """Where each starts, overlapping ones too. Of those that start together, the longest comes first."""
        found = [(start, name) for name in self.present(text) for start in _starts(text, name)]
        return sorted(found, key=lambda one: (one[0], -len(one[1])))

    def longest(self, text: str) -> Iterator[tuple[int, str]]:
        """The occurrences that overlap no earlier or longer one."""
        free = 0
        for start, name in self.occurrences(text):
            if start >= free:
                free = start + len(name)
                yield start, name


def _starts(text: str, name: str) -> Iterator[int]:
    start = text.find(name)
    while start >= 0:
        yield start
        start = text.find(name, start + 1)
