"""Renumbers the chapter files, outlines, story bible and settings, together with the record."""

import re
from functools import partial
from itertools import pairwise
from pathlib import Path

from webnovel_tui.book import chapters
from webnovel_tui.book.label_numbers import AS_WRITTEN, ReaderNumbers
from webnovel_tui.book.outlines import volume_in
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.book.volumes import own_volumes
from webnovel_tui.checks import preferences
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.links import texts_in
from webnovel_tui.workflows.pipeline import morning_queue, review_results
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change
from webnovel_tui.workflows.revise.numbering import LabelShift, NumberShift
from webnovel_tui.workflows.revise.renumber_record import RecordRenumbering
from webnovel_tui.workflows.volumes import changes, settings

_HASH = re.compile(r"\b[0-9a-f]{64}\b")


def number_in(path: Path) -> int:
    """The chapter number in the name of a chapter's file, or of its copy from before a rewrite. Else 0."""
    parsed = chapters.parse_name(path.name.replace(chapters.PRE_REWRITE, ".md"))
    return parsed[0] if parsed else 0


class Renumbering(RecordRenumbering):
    def __init__(self, project: Project, edits: Transaction, shift: NumberShift, new_id: str = "") -> None:
        super().__init__(project.commits, edits, shift, {shift.added: new_id} if new_id else {})
        self.project = project
        # The new hash for the old, of each text whose heading is renumbered.
        self.hashes: dict[str, str] = {}
        self.volumes = own_volumes(self.book)

    def new_places(self, near: int = 0) -> ReaderNumbers:
        """As `Book.places` will be after the change."""
        return ReaderNumbers(self.new, near) if self.new.labels else AS_WRITTEN

    def _renumber_heading(self, path: Path, number: int) -> None:
        old = self.edits.text(path)
        new = self.heading(number, old)
        self.edits.write_text(path, new)
        if not path.name.endswith(chapters.PRE_REWRITE):  # Its hash names a snapshot.
            self.hashes[files.digest(old)] = files.digest(new)

    def folder(self) -> Path:
        """The folder for the added chapter."""
        return self.book.path_for(self.shift.host).parent

    def run(self, job: Job, *, plans: bool = True) -> None:
        """Without `plans`, the outlines, settings and volumes keep their numbers."""
        if plans:
            self._drop_emptied_volume()
        self._prose(job)
        self.renumber_record(job)
        self._reviews()
        if plans:
            self._outlines_and_bible()
            self._volumes()
            self._silenced_findings()

    def _prose(self, job: Job) -> None:
        for path in texts_in(self.book.paths.prose):
            number = number_in(path)
            if number >= self.shift.first and (place := self.shift.place(number)):
                job.check()
                self._renumber_heading(path, number)
                self.rename(path, place, self.folder() if number == self.shift.removed else None)

    def _outlines_and_bible(self) -> None:
        paths, edits = self.book.paths, self.edits
        for path in texts_in(paths.outlines):
            volume = volume_in(path)
            near = self.book.config.first_of(volume) if volume else 0
            shift = LabelShift.of(self.shift, self.old, self.new, near)
            edits.write_text(path, shift.in_outline(edits.text(path)))
            if path.parent == paths.outlines and (number := number_in(path)):
                self.rename(path, shift.follow(number))
        shift = LabelShift.of(self.shift, self.old, self.new)
        for path in texts_in(paths.settings):
            edits.write_text(path, shift.in_settings(edits.text(path)))

    def _reviews(self) -> None:
        """Update saved reviews, recaps and the morning queue, so that they apply to the renumbered texts."""
        book, edits = self.book, self.edits
        paths = [morning_queue.path(book), book.paths.recaps]
        for number in (n for n in self.old.ids if n >= self.shift.first):
            review_path, steps = review_results.path(book, number), book.work_dir(number) / "steps.json"
            edits.derive(review_path, steps)
            data = self.shift.in_record(edits.json(steps))
            book_change.update_reviewed_texts(data, data, partial(self.heading, number))
            edits.write_json(steps, data)
            paths += [review_path, steps]
        for path in paths:
            edits.write_text(path, _HASH.sub(lambda sha: self.hashes.get(sha[0], sha[0]), edits.text(path)))

    def _drop_emptied_volume(self) -> None:
        """A volume that loses its only chapter joins a neighbour, so that volume numbers have no gap."""
        for volume, following in pairwise(self.volumes):
            if volume.first == volume.last == self.shift.removed:
                if volume is self.volumes[0]:
                    absorbed, title = following, following.title
                else:
                    absorbed, title = volume, self.volumes[self.volumes.index(volume) - 1].title
                self.volumes = changes.absorb(self.project, self.edits, self.volumes, absorbed.number, title)
                return

    def _volumes(self) -> None:
        """Each grows or shrinks with its chapters, and so does a book that ends where one does."""
        shifted, final = [], self.book.config.final_chapter
        for volume in self.volumes:
            first, last = self.shift.span(volume.first, volume.last)
            if first <= last:
                shifted.append(volume.model_copy(update={"first": first, "last": last}))
            if volume.last == final != last > 0 and not volume.ongoing:
                settings.move_final_chapter(self.edits, last)
        settings.save(self.edits, shifted, self.new_places())

    def _silenced_findings(self) -> None:
        import tomlkit

        path = preferences.path(self.book)
        if not path.exists():
            return
        document = tomlkit.parse(self.edits.text(path))
        for place, table in enumerate(files.read_toml(path).get("silenced", [])):
            new, listed = self.shift.in_record(table), document["silenced"]
            assert isinstance(listed, list)
            listed[place].update({name: value for name, value in new.items() if value != table[name]})
        self.edits.write_text(path, tomlkit.dumps(document))
