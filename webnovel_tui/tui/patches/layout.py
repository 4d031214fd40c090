"""Repairs to Textual's layout, so that a widget is told of every new size, and only of new sizes."""

from textual._compositor import Compositor, ReflowResult
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.widget import Widget

_reflow = Compositor.reflow


class SteadyLayout(ScrollView):
    """Textual paints every scrollbar again after each layout, which costs a frame across the whole screen."""

    _laid_out: object = None

    def _size_updated(
        self, size: Size, virtual_size: Size, container_size: Size, layout: bool = True
    ) -> bool:
        before, self._laid_out = self._laid_out, (size, container_size, self.virtual_size)
        return before != self._laid_out and super()._size_updated(size, virtual_size, container_size, layout)


def _reflow_since_the_last(self: Compositor, parent: Widget, size: Size) -> ReflowResult:
    """Compare with the last reflow's map: asking for a widget's region can update Textual's early."""
    self._full_map = vars(self).get("reflowed", self._full_map)
    result = _reflow(self, parent, size)
    vars(self)["reflowed"] = self._full_map
    return result


def install() -> None:
    Compositor.reflow = _reflow_since_the_last  # type: ignore[method-assign]
