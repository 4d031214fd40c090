"""A scrolling widget that a layout elsewhere on the screen leaves alone."""

from textual.geometry import Size
from textual.scroll_view import ScrollView


class Steady(ScrollView):
    """Textual paints every scrollbar again after each layout, which costs a frame across the whole screen."""

    _laid_out: object = None

    def _size_updated(
        self, size: Size, virtual_size: Size, container_size: Size, layout: bool = True
    ) -> bool:
        before, self._laid_out = self._laid_out, (size, container_size, self.virtual_size)
        return before != self._laid_out and super()._size_updated(size, virtual_size, container_size, layout)
