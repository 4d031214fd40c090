"""Updates the second copy of a book that was just closed, in a background thread."""

import threading

from webnovel_tui.book.book import Book
from webnovel_tui.job import Event, Job, Notice

_running: list[threading.Thread] = []
_notices: list[str] = []


def copy(book: Book) -> None:
    def report(event: Event) -> None:
        if isinstance(event, Notice):
            _notices.append(event.text)

    def work() -> None:
        from webnovel_tui.workflows.backup import second_copy

        second_copy.try_update(book, Job(report))

    thread = threading.Thread(target=work)
    _running.append(thread)
    thread.start()


def busy(seconds: float) -> bool:
    """Whether a copy is still being made after waiting `seconds` for it."""
    for thread in _running:
        thread.join(seconds)
    return any(thread.is_alive() for thread in _running)


def wait() -> list[str]:
    """Wait for every copy, and return their notices for the author."""
    for thread in list(_running):
        thread.join()
    told = list(_notices)
    _notices.clear()
    return told
