"""Failures that the author can act on. Each message says what happened, what is safe and what to do."""

from webnovel_tui.i18n import t


class UserError(Exception):
    """`code` is the stable name that `--json` prints as `error_code`, and names the message in `locales/`.

    Code that handles one kind of failure catches a subclass, and never compares `code`.
    """

    exit_code = 1

    def __init__(self, code: str, /, **values: object) -> None:
        super().__init__(t(code, **values))
        self.code = code
        self.values = values


class UnreadableFile(UserError):
    """The system refused to read a file, whose contents may well be sound."""


class WrongEncoding(UserError):
    """The bytes are not text in the encoding that was tried."""


class UsageError(UserError):
    exit_code = 2


class NeedsAuthor(UserError):
    """Work stopped safely, because the next decision is the author's."""

    exit_code = 3


class ReviewBlocked(NeedsAuthor):
    """A review found a blocker that is neither fixed nor waived."""


class ContinuityWarned(NeedsAuthor):
    """A high continuity warning is neither mended nor waived."""


class NamesPending(NeedsAuthor):
    """A commit waits for the author to say who a name is."""


class ChapterChanged(NeedsAuthor):
    """The author is editing the chapter, or edited it after the work began."""


class Cancelled(NeedsAuthor):
    def __init__(self) -> None:
        super().__init__("book.cancelled")
