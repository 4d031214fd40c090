"""Failures that the author can act on. Each message says what happened, what is safe and what to do."""

from webnovel_tui.i18n import t


class UserError(Exception):
    exit_code = 1

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(t(key, **values))
        self.key = key
        self.values = values


class UsageError(UserError):
    exit_code = 2


class NeedsAuthor(UserError):
    """Work stopped safely, because the next decision is the author's."""

    exit_code = 3


class Cancelled(NeedsAuthor):
    def __init__(self) -> None:
        super().__init__("book.cancelled")
