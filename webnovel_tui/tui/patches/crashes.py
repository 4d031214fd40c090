"""Replaces how Textual ends the app when a widget raises an exception."""

from textual.app import App


class QuietCrashApp(App[None]):
    """Gets a chance to save first, and prints no traceback: the caller reports `fault` in a sentence."""

    fault: Exception | None = None

    def before_crash(self) -> None:
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        self.fault = self.fault or error
        self.before_crash()
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        pass
