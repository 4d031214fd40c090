"""A dock's tabs, which keep to one row however narrow it is."""

from webnovel_tui.tui.widgets.links import Link, Links
from webnovel_tui.tui.widgets.text import HEADING, plain


def _width(links: list[Link]) -> int:
    return sum(link.text.cell_length for link in links)


class Tabs(Links):
    """Each link is padded by a space on both sides. `active` is the open one's place, if any is open."""

    def __init__(self) -> None:
        super().__init__(gap=0)
        self.active: int | None = None

    def _wrapped(self, width: int) -> list[list[Link]]:
        """If they do not fit, drop the padding, and then the tabs farthest from the open one."""
        if self.active is None or _width(list(self.links)) <= width:
            return super()._wrapped(width)
        tabs = [Link(link.text[1:-1].pad_left(1), link.click) for link in self.links]
        first, end = 0, len(tabs)
        while True:
            before = [Link(plain(" ‹", HEADING), tabs[first - 1].click)] if first else []
            after = [Link(plain(" ›", HEADING), tabs[end].click)] if end < len(tabs) else []
            row = [*before, *tabs[first:end], *after]
            if _width(row) <= width or end - first == 1:
                return [row]
            if self.active - first > end - 1 - self.active:
                first += 1
            else:
                end -= 1
