"""Every kept text of a chapter in one list: its saves, the texts that commits read, and its backups."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from webnovel_tui.book.book import Book
from webnovel_tui.commits.commit import Commit
from webnovel_tui.errors import Cancelled, ChapterChanged, UserError
from webnovel_tui.i18n import t, t_or
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.history import text_id
from webnovel_tui.workflows.backup import backup_reader
from webnovel_tui.workflows.project import Project

_UNKNOWN_TIME = datetime.fromtimestamp(0, UTC)


@dataclass(frozen=True)
class ChapterVersion:
    text: str
    time: datetime
    # Why it was kept, as one word: latest, commit, backup, or what was about to replace it.
    reason: str
    # The id of the deleted chapter that it belongs to, if any.
    deleted: str = ""

    @property
    def id(self) -> str:
        return text_id(self.text)

    @property
    def why(self) -> str:
        return t_or(f"editor.kept_{self.reason}", t("editor.kept_other"))


def of_file(book: Book, path: Path, job: Job) -> list[ChapterVersion]:
    """Newest first, and each text once. What cannot be read is reported and left out."""
    number = book.number_of(path)
    key = book.identities.id_of(number) if number else book.history_key(path)
    return _all_versions(book, key, number, path, job)


def of_deleted(book: Book, key: str, job: Job) -> list[ChapterVersion]:
    seen = book.register.chapters[key]
    return [
        ChapterVersion(one.text, one.time, one.reason, key)
        for one in _all_versions(book, key, seen.number, None, job)
    ]


def of_number(book: Book, number: int, job: Job) -> list[ChapterVersion]:
    """The chapter's, and then those of any deleted chapter that had its number."""
    found = of_file(book, book.path_for(number), job)
    for key, seen in reversed(book.register.chapters.items()):
        if seen.number == number and key not in book.identities.numbers:
            known = {version.id for version in found}
            found += [version for version in of_deleted(book, key, job) if version.id not in known]
    return found


def _all_versions(book: Book, key: str, number: int, path: Path | None, job: Job) -> list[ChapterVersion]:
    saved = list(_saved(book, key, path, job))
    others = [*_committed(book, key, job), *_backed_up(book, key, number, job)] if number else []
    found: dict[str, ChapterVersion] = {}
    # The latest stays first, whatever a clock that was set back says.
    latest = [version for version in saved if version.reason == "latest"]
    if not latest and (seen := book.register.chapters.get(key)):
        latest = [version for version in others if files.digest(version.text) == seen.sha256][:1]
    for version in (*latest, *sorted([*saved, *others], key=lambda one: one.time, reverse=True)):
        if version.text.strip():
            found.setdefault(version.id, version)
    # A text that was committed is listed as a commit, whatever else kept it.
    for version in others:
        if version.reason == "commit" and version.id in found:
            found[version.id] = ChapterVersion(version.text, found[version.id].time, "commit")
    return list(found.values())


def _saved(book: Book, key: str, path: Path | None, job: Job) -> Iterator[ChapterVersion]:
    if path and not files.is_blank(data := files.bytes_if_any(path)):
        yield ChapterVersion(files.decode(data, path), files.modified(path), "latest")
    known: dict[Path, str] = {}
    # Oldest first, so that each is worked out from the one before.
    for kept in (*reversed(book.history.versions(key)), *filter(None, [book.history.latest(key)])):
        try:
            yield ChapterVersion(kept.text(known), kept.time, kept.reason)
        except UserError as error:
            job.warn(str(error))


def _committed(book: Book, key: str, job: Job) -> Iterator[ChapterVersion]:
    paths, number = book.paths, book.identities.numbers.get(key)
    earlier = paths.commits / "history" / key
    found = [earlier / name for name in sorted(files.names_in(earlier)) if name.endswith(".json")]
    found.append(paths.commits / "attempts" / f"{key}.json")
    if number:
        found.append(paths.commit(number))
    for path in found:
        try:
            if files.stamp(path) and (meta := files.read_model(Commit, path).meta).text_sha256:
                yield ChapterVersion(
                    files.read_text(paths.snapshot(meta.text_sha256)), _time(meta.committed_at), "commit"
                )
        except UserError as error:
            job.warn(str(error))


def _time(written: str) -> datetime:
    try:
        return datetime.fromisoformat(written).astimezone(UTC)
    except ValueError:
        return _UNKNOWN_TIME


def _backed_up(book: Book, key: str, number: int, job: Job) -> Iterator[ChapterVersion]:
    try:
        yield from (
            ChapterVersion(text, time, "backup") for time, text in backup_reader.texts(book, key, number)
        )
    except Cancelled:
        raise
    except UserError as error:
        job.warn(str(error))


def restore(project: Project, number: int, version: ChapterVersion, job: Job) -> int:
    """Returns the chapter's number, which for a deleted one may not be the one that it had."""
    from webnovel_tui.workflows.revise import restructure

    book = project.book
    project.require_settled()
    if version.deleted:
        return restructure.put_back(project, version.deleted, version.text, job).chapter
    if project.unsaved(number):
        raise ChapterChanged("write.changed_meanwhile", chapter=book.label(number))
    book.write_chapter(number, version.text, "restore")
    project.sync(job)
    return number
