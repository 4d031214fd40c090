"""Every file of the book that knows a chapter by its number."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from webnovel_tui.book import chapters, files, identity, morning
from webnovel_tui.book.identity import Identities
from webnovel_tui.book.numerals import NUMBER, parse_number
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.checks import preferences
from webnovel_tui.contracts import anti_patterns
from webnovel_tui.job import Job
from webnovel_tui.workflows.pipeline import looks
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revising import changing
from webnovel_tui.workflows.revising.numbering import Shift, like

HEADING = re.compile(
    rf"\A\s*(?:#{{1,6}}[ \t\u3000]*)?(?:第\s*({NUMBER})\s*[章回节](?![^\s:：、.．-])|chapter\s*(\d{{1,9}}))"
    rf"|\A\s*#{{1,6}}[ \t\u3000]*第\s*({NUMBER})\s*[章回节]",
    re.I,
)
_REPORT_TITLE = re.compile(rf"\A#.*?(?:第\s*({NUMBER})\s*章|chapter\s*(\d{{1,9}}))", re.I)
_HASH = re.compile(r"\b[0-9a-f]{64}\b")
_IN_NAME = re.compile(rf"第\s*({NUMBER})\s*[章回]|chapter[\s_-]*(\d{{1,9}})", re.I)


def _with(found: re.Match[str], number: int) -> str:
    group = found.lastindex or 0
    return found.string[: found.start(group)] + like(found[group], number) + found.string[found.end(group) :]


def _read(found: re.Match[str]) -> int:
    return parse_number(found[found.lastindex or 0]) or 0


def number_in(path: Path) -> int:
    """Of a chapter's file or its copy from before a rewrite."""
    parsed = chapters.parse_name(path.name.replace(chapters.PRE_REWRITE, ".md"))
    return parsed[0] if parsed else 0


class Renumbering:
    def __init__(self, project: Project, edits: Transaction, shift: Shift, new_id: str = "") -> None:
        self.project, self.book, self.edits, self.shift = project, project.book, edits, shift
        self.old = self.book.identities
        # Of each text that changes only in its number, before and after.
        self.hashes: dict[str, str] = {}
        ids = {place: one for n, one in self.old.ids.items() if (place := shift.place(n))}
        self.new: Identities = self.old.supposing(
            ids | ({shift.added: new_id} if new_id else {}), self._labels()
        )

    def _labels(self) -> dict[int, str]:
        """楔子 goes with its chapter. A label that restarts the count stays at the start of its run."""
        shift, labels = self.shift, {}
        for number, label in sorted(self.old.labels.items()):
            if HEADING.fullmatch(label):
                labels[shift.span(number, number)[0]] = label
            elif place := shift.place(number):
                labels[place] = label
        return labels

    def heading(self, number: int, text: str, pattern: re.Pattern[str] = HEADING) -> str:
        """Only a first line that gave the chapter's own number."""
        found, place = pattern.match(text), self.shift.place(number)
        if found and place and _read(found) == self.old.ordinal(number):
            return _with(found, self.new.ordinal(place))
        return _with(found, place) if found and place and _read(found) == number else text

    def _retitle(self, path: Path, number: int, pattern: re.Pattern[str] = HEADING) -> None:
        self.edits.write_text(path, new := self.heading(number, old := self.edits.text(path), pattern))
        if not path.name.endswith(chapters.PRE_REWRITE):  # Its hash names a snapshot.
            self.hashes[files.digest(old)] = files.digest(new)

    def folder(self) -> Path:
        """Of the chapter that is added."""
        return self.book.path_for(self.shift.host).parent

    def run(self, job: Job) -> None:
        self._prose(job)
        self._own_texts()
        self._record(job)
        self._verdicts()
        self._settings()
        self.edits.write_json(self.book.paths.chapter_ids, identity.document(self.new.ids, self.new.labels))

    def _rename(self, path: Path, place: int | None, folder: Path | None = None) -> None:
        staged = self.edits.place(path)
        if staged and (found := _IN_NAME.match(staged.name)):
            self.edits.move(path, (folder or staged.parent) / _with(found, place) if place else None)

    def _prose(self, job: Job) -> None:
        for path in changing.texts_in(self.book.paths.prose):
            if (number := number_in(path)) >= self.shift.first and (place := self.shift.place(number)):
                job.check()
                self._retitle(path, number)
                self._rename(path, place, self.folder() if number == self.shift.removed else None)

    def _own_texts(self) -> None:
        paths, edits, shift = self.book.paths, self.edits, self.shift
        for folder, change in ((paths.outlines, shift.in_outline), (paths.settings, shift.in_settings)):
            for path in changing.texts_in(folder):
                edits.write_text(path, change(edits.text(path)))
                if path.parent == paths.outlines and (number := number_in(path)):
                    self._rename(path, shift.follow(number))

    def _numbered(self) -> Iterator[tuple[Path, int]]:
        """Reports, contracts and events, which the engine writes again when it needs them."""
        record = self.book.paths.record
        for folder in (self.book.paths.reports, record / "chapters", record / "reviews", record / "events"):
            for path in sorted(folder.glob("*")):
                if (found := _IN_NAME.match(path.name)) and path.is_file():
                    yield path, _read(found)

    def _record(self, job: Job) -> None:
        book, edits, shift = self.book, self.edits, self.shift
        paths, attempts = book.paths, {self.project.commits.attempt_path(n): n for n in self.old.ids}
        live = {paths.commit(number): number for number in self.project.commits.stamps()}
        for path in changing.commit_files(book, job):
            data = shift.in_record(edits.json(path))
            number = live.get(path) or attempts.get(path, 0)
            if number >= shift.first and (place := shift.place(number)):
                changing.rewrite_snapshot(self.project, data, partial(self.heading, number))
                if path in live and edits.place(path):
                    edits.move(path, paths.commit(place))
            edits.write_json(path, data)
        for path, number in self._numbered():
            edits.derive(path)
            if path.suffix == ".json":
                edits.write_json(path, shift.in_record(edits.json(path)))
            elif number >= shift.first and path.parent == paths.reports:
                self._retitle(path, number, _REPORT_TITLE)
            if number >= shift.first:
                self._rename(path, shift.place(number))
        edits.derive(anti_patterns.path(book))
        for path in (paths.rulings, paths.assets, anti_patterns.path(book)):
            edits.write_json(path, shift.in_record(edits.json(path)))

    def _verdicts(self) -> None:
        """A review that was paid for, and the author's acceptance, stand for the renumbered text too."""
        book, edits, paths = self.book, self.edits, [morning.path(self.book)]
        for number in (n for n in self.old.ids if n >= self.shift.first):
            edits.derive(look := looks.path(book, number), steps := book.work_dir(number) / "steps.json")
            data = self.shift.in_record(edits.json(steps))
            changing.reviewed_as(data, data, partial(self.heading, number))
            edits.write_json(steps, data)
            paths += [look, steps]
        for path in paths:
            edits.write_text(path, _HASH.sub(lambda sha: self.hashes.get(sha[0], sha[0]), edits.text(path)))

    def _settings(self) -> None:
        for path, key in ((self.book.paths.config, "volumes"), (preferences.path(self.book), "silenced")):
            if path.exists():
                self._tables(path, key, files.read_toml(path).get(key, []))

    def _tables(self, path: Path, key: str, tables: list[Mapping[str, object]]) -> None:
        import tomlkit

        document = tomlkit.parse(self.edits.text(path))
        for place, table in reversed(list(enumerate(tables))):
            new, listed = self.shift.in_record(table), document[key]
            assert isinstance(listed, list)
            if new.get("first", 0) > new.get("last", 0):  # A volume that has lost its only chapter.
                del listed[place]
            else:
                listed[place].update({name: value for name, value in new.items() if value != table[name]})
        self.edits.write_text(path, tomlkit.dumps(document))
