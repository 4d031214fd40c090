"""A death between any two writes, without the cost of a new process."""

from contextlib import contextmanager
from unittest import mock

from webnovel_tui.projections.database import Database
from webnovel_tui.storage import files


class Killed(BaseException):
    pass


@contextmanager
def dying_at(write):
    """From that write on, no file is replaced or removed and no transaction ends."""
    left = [write]

    def tick():
        left[0] -= 1
        if left[0] < 0:
            raise Killed

    def guarded(real):
        return lambda *arguments: (tick(), real(*arguments))[1]

    writing = Database.writing

    @contextmanager
    def transaction(self, **options):
        with writing(self, **options) as db:
            yield db
            tick()

    with (
        mock.patch.object(files, "replace", guarded(files.replace)),
        mock.patch.object(files, "remove", guarded(files.remove)),
        mock.patch.object(Database, "writing", transaction),
    ):
        yield


@contextmanager
def edited_during_write(path, text):
    """Another program saves `text` in `path` while our replacement for it is being synced."""
    real, waiting = files.replace, [text]

    def replace(temp, target, *rest):
        if target == path and waiting:
            path.write_text(waiting.pop(), encoding="utf-8")
        real(temp, target, *rest)

    with mock.patch.object(files, "replace", replace):
        yield
