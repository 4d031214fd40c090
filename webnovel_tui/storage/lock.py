"""The file lock that lets only one process write to a book. The system frees it after a crash."""

from pathlib import Path

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.storage import fence, files


class BookLock:
    def __init__(self, path: Path) -> None:
        self._path = path

    def acquire(self, wait: float) -> None:
        from filelock import FileLock, Timeout

        fence.check(self._path)
        with files.writing(self._path.parent):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._lock = FileLock(self._path, thread_local=False)
            try:
                self._lock.acquire(timeout=wait)
            except Timeout as error:
                raise NeedsAuthor("book.in_use") from error

    def release(self) -> None:
        self._lock.release()
