"""Telling another program's overwriting of a chapter from the author's own work in another editor."""

from contextlib import suppress
from functools import cached_property

from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import ChapterFile
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.history import text_id
from webnovel_tui.text import diff
from webnovel_tui.text.prose import sentences
from webnovel_tui.workflows.reconcile import last_good
from webnovel_tui.workflows.reconcile.renamed_files import Survey

# A change that takes out this many characters is pointed out, and can be taken back.
_LARGE_LOSS = 200


class Overwrites:
    def __init__(self, book: Book, survey: Survey, job: Job, *, expected: bool) -> None:
        """Whatever changed is `expected` when the author's own git did it."""
        self._book, self._survey, self._job, self._expected = book, survey, job, expected

    @cached_property
    def _in_changed_files(self) -> set[str]:
        """A passage that was moved to another chapter is not lost."""
        found: set[str] = set()
        for file in (*self._survey.files.values(), *self._survey.fresh):
            if file.number not in self._survey.unchanged:
                with suppress(UserError):  # It says so when it is opened.
                    found.update(sentences(files.read_text(file.path)))
        return found

    def note(self, key: str, file: ChapterFile, old: str, new: str) -> bool:
        """Whether an older copy was put in its place, or much is gone. If so, the author is told."""
        if self._expected or not (lost := sum(map(len, set(sentences(old)) - self._in_changed_files))):
            return False
        if self._recommitted(file, old, new):
            return False
        much = lost >= _LARGE_LOSS and diff.amount(old, new, "removed") >= _LARGE_LOSS
        if loses := much or self._is_older(key, old, new):
            self._job.warn(t("mend.overwritten", chapter=self._book.label(file.number)))
        return loses

    def _recommitted(self, file: ChapterFile, old: str, new: str) -> bool:
        """Whether the chapter was committed again on another computer: `old` was committed, and `new` is."""
        paths = self._book.paths
        live = last_good.meta_in(files.bytes_if_any(paths.commit(file.number)))
        return live.get("text_sha256") == files.digest(new) and paths.snapshot(files.digest(old)).exists()

    def _is_older(self, key: str, old: str, new: str) -> bool:
        # The editor may have just kept this very text, as the other side of a conflict.
        earlier = {one.id for one in self._book.history.versions(key) if one.reason != "outside"}
        once_committed = self._book.paths.snapshot(files.digest(new)).exists()
        return text_id(new) in earlier or once_committed or old.startswith(new.rstrip())
