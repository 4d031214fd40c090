"""The one routine that reconciles a book's files with its record, on opening and after each change."""

from contextlib import suppress

from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import ChapterFile
from webnovel_tui.book.last_seen_files import SeenFile
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files, links
from webnovel_tui.storage.history import text_id
from webnovel_tui.workflows.reconcile import last_good, record
from webnovel_tui.workflows.reconcile.findings import Findings, hides_chapters, inspect
from webnovel_tui.workflows.reconcile.overwrites import Overwrites
from webnovel_tui.workflows.reconcile.renamed_files import copies_among


def reconcile(book: Book, job: Job) -> Findings:
    """Apply the changes that are certain and return the problems. Nothing in doubt is written."""
    book.give_id()
    for path in links.clear_stores(book.paths):
        job.warn(t("mend.link_removed", path=book.paths.relative(path)))
    if last_good.git_is_busy(book.paths):
        return inspect(book)[0]
    mending = record.RecordRepair(book, job.warn)
    mending.run()
    if book.config.format == 1 and book.identities.labels:
        from webnovel_tui.workflows.reconcile.old_outline_numbers import migrate

        migrate(book, job)
    if book.paths.archive.is_dir() and not book.paths.adoption.exists():
        from webnovel_tui.workflows.adopt.mend import mend

        try:
            mend(book, job)
        except UserError as error:  # It is tried again, and the rest must not wait for it.
            job.warn(str(error))
    found, supposed = inspect(book)
    if found.survey.moves and mending.ids_from_commits():
        found, supposed = inspect(book)
    if any(hides_chapters(book, link) for link in found.links):
        return found
    if found.survey.moves and not found.questions(book):
        from webnovel_tui.workflows.reconcile.hand_renumbering import follow

        book.register.change(supposed)
        follow(book, found.survey, job)
        mending.run()
        found, supposed = inspect(book)
    _label_extras(book, found)
    _note_chapters(book, found, supposed, Overwrites(book, found.survey, job, expected=mending.git_moved))
    _bring_back_facts(book)
    with suppress(UserError):  # Only a cache.
        book.lengths.save()
    return found


def _note_chapters(book: Book, found: Findings, supposed: dict[str, SeenFile], losses: Overwrites) -> None:
    """Each chapter's file goes into the register, and a text that is new goes into history."""
    survey, known = found.survey, supposed | book.register.chapters
    # A number that a chapter is about to leave still has that chapter's id.
    fresh = [] if survey.moves else survey.fresh
    book.identities.assign(file.number for file in fresh)
    ids, numbers = book.identities.ids, book.identities.numbers
    changes: dict[str, SeenFile | None] = dict(supposed)
    saved = book.history.unnoted()
    for key, file in (survey.files | {ids[file.number]: file for file in fresh}).items():
        seen, name, sha = known.get(key), book.name_of(file), book.lengths.of(file.location).sha256
        same_file = seen and (seen.number, seen.file, seen.sha256) == (file.number, name, sha)
        same = seen and same_file and not seen.deleted and key not in saved
        if key in survey.moves or same:
            continue
        seen = (seen or SeenFile(0, ""))._replace(number=file.number, deleted="")
        if sha and (seen.sha256 != sha or not seen.file or key in saved) and not book.is_damaged(file):
            seen = _note_text(book, key, file, seen, losses)
        changes[key] = seen._replace(file=name)
    for key, seen in known.items():
        if key in numbers and key not in changes and (seen.number != numbers[key] or seen.deleted):
            changes[key] = seen._replace(number=numbers[key], deleted="")
    # Until the author has answered, each file stays what it was.
    undecided = survey.doubts or survey.moves
    book.register.change(changes, book.register.spares if undecided else copies_among(book, survey))
    for key in book.history.unnoted():
        with book.history.lock:
            seen, latest = book.register.chapters.get(key), book.history.latest_text(key)
            if not seen or latest is None or files.digest(latest) == seen.sha256:
                book.history.noted(key)


def _note_text(book: Book, key: str, file: ChapterFile, seen: SeenFile, losses: Overwrites) -> SeenFile:
    history = book.history
    with history.lock:
        sha, latest = book.lengths.of(file.location).sha256, history.latest_text(key)
        committed = book.paths.snapshot(sha).exists() and book.paths.commit(file.number).exists()
        ours = not (seen.file and seen.sha256) or (latest is not None and files.digest(latest) == sha)
        if ours and committed:
            history.retire_latest(key, "edit")
            return seen._replace(sha256=sha, overwritten="")
        text, overwritten = files.read_text(file.path), seen.overwritten
        if not ours and losses.note(key, file, old := book.last_text(key, seen.sha256), text):
            history.keep(key, old, "reload")
            overwritten = text_id(old)
        history.save(key, text, reason="edit" if ours else "reload")
    return seen._replace(
        sha256=files.digest(text), overwritten="" if overwritten == text_id(text) else overwritten
    )


def _label_extras(book: Book, found: Findings) -> None:
    """A 楔子 or 番外 that is added by hand takes no number, unless the next chapter's heading counts it."""
    if book.register.new or found.survey.moves or not found.survey.fresh:
        return
    from webnovel_tui.manuscript import headings

    def heading(number: int) -> headings.Heading | None:
        return headings.parse(book.text(number).lstrip().partition("\n")[0].lstrip("# "))

    for file in found.survey.fresh:
        with suppress(UserError):  # A file that cannot be read says so when it is opened.
            own, following = heading(file.number), heading(file.number + 1)
            counted = following and following.number == book.identities.ordinal(file.number + 1)
            if own and own.family == "special" and not counted and file.number not in book.identities.labels:
                book.raise_format()
                book.identities.assign([], {file.number: own.label})


def _bring_back_facts(book: Book) -> None:
    """Restore the commit of each deleted chapter that has been put back."""
    for key, seen in list(book.register.chapters.items()):
        if seen.had_facts and not seen.deleted and (number := book.identities.numbers.get(key)):
            if not book.paths.commit(number).exists():
                from webnovel_tui.commits.store import CommitStore

                CommitStore(book).bring_back(number)
            book.register.change({key: seen._replace(had_facts=False, label="")})
