"""A screen without three of Textual's needless full repaints."""

from textual import events
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget


class FewerRepaintsScreen(Screen[None]):
    # Textual's own repaints the whole screen. The widgets that gain and lose the focus repaint themselves.
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # Closing a dialog changes no styles.

    def _compositor_refresh(self) -> None:
        """As the app starts, Textual would render the screen without its chapter and discard the result."""
        if self.app._batch_count:
            self.refresh()
        else:
            super()._compositor_refresh()
