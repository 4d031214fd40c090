"""An OptionList that measures its options again only when its width has changed."""

from textual import events
from textual.widgets import OptionList

from webnovel_tui.tui.patches.layout import SteadyLayout


class SteadyOptionList(OptionList, SteadyLayout):
    _measured_width = 0

    def on_resize(self, event: events.Resize) -> None:
        event.prevent_default()  # Textual would measure and draw every row again, whatever the width.

    def _update_lines(self) -> None:
        width = self.scrollable_content_region.width
        if width and width != self._measured_width:
            self._measured_width = width
            self._option_render_cache.clear()
            self._line_cache.clear()
        super()._update_lines()
