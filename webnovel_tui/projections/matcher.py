"""Finding names in prose."""

from collections.abc import Callable, Iterable, Iterator

from webnovel_tui.text.name_finder import NameFinder

# One character is a word far more often than a name.
SHORTEST = 2


class Matcher:
    def __init__(self, names: Iterable[str]) -> None:
        self.names = frozenset(names)
        self._finder = NameFinder(name for name in self.names if len(name) >= SHORTEST)

    def find(self, text: str, known: Callable[[str], object]) -> Iterator[tuple[int, str]]:
        """Where each name starts. Of overlapping `known` names the longest wins, so 林风眠 is not 林风."""
        last_end = 0
        for start, name in self._finder.occurrences(text):
            end = start + len(name)
            if (
                start >= last_end
                and not _inside_word(text, start)
                and not _inside_word(text, end)
                and known(name)
            ):
                last_end = end
                yield start, name


def _inside_word(text: str, at: int) -> bool:
    """Whether `at` falls inside a Latin word, as Ann does in Annual."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and at > 0 and pair.isascii() and pair.isalnum()
