"""Finishing, on opening, an adoption by an earlier release, which refused a commit for one odd value."""

from contextlib import suppress
from dataclasses import replace

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import listed
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.commits.rulings import Rulings
from webnovel_tui.commits.store import CommitStore
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import Fact, Introduction, State
from webnovel_tui.i18n import t
from webnovel_tui.interchange.legacy_stores import mapping
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.workflows.adopt import archive, unextracted
from webnovel_tui.workflows.adopt.entity_ids import EntityIds
from webnovel_tui.workflows.adopt.record import SOURCE, make_ours
from webnovel_tui.workflows.adopt.their_commits import ADOPTED, read_commit


def mend(book: Book, job: Job) -> None:
    """`adoption.json` is written last, so a mending that is cut short goes on at the next opening."""
    store, rulings = CommitStore(book), Rulings(book)
    ours, refused = _commits(book, store)
    if refused:
        book.raise_format()
        info = book.config.project
        ruled = [fact for ruling in rulings.all() for fact in ruling.added(0)]
        declared = {info.protagonist_id: info.protagonist} if info.protagonist_id else {}
        declared |= {fact.subject: fact.name for fact in ruled if isinstance(fact, Introduction)}
        ids = EntityIds([*ours, *refused], declared, info.protagonist)
        for commit in refused:
            commit.extraction_result.replace_relationships()
            ids.apply(commit)
        _withdraw_stand_ins(rulings, [fact for one in refused if one.accepted for fact in facts_of(one)])
        names = ids.guessed | ids.names
        for commit in refused:
            used = {one for fact in facts_of(commit) for one in fact.entities()}
            commit.extraction_result.names |= {one: names[one] for one in sorted(used & names.keys())}
            _keep_original(book, commit.number)
            make_ours(
                commit, book.chapter_id(commit.number), store.keep_text(book.text(commit.number)), "commit"
            )
            store.rewrite(commit)
        queued = sum(len(commit.extraction_result.unused) for commit in refused)
        told = t("adopt.mended", count=len(refused), chapters=listed(book, (one.number for one in refused)))
        job.warn(f"{told} {t('adopt.queued', count=queued)}" if queued else told)
    empty = {one.number for one in (*ours, *refused) if ADOPTED in one.provenance and not facts_of(one)}
    unextracted.save(book, (book.chapters().keys() - store.stamps().keys()) | empty)


def _commits(book: Book, store: CommitStore) -> tuple[list[Commit], list[Commit]]:
    """Ours, and those that are still as the other tool wrote them."""
    ours: list[Commit] = []
    refused = []
    for number in sorted(store.stamps().keys() - {0}):
        path = book.paths.commit(number)
        with suppress(UserError):  # The router names a commit that is past reading.
            if mapping(files.read_json(path, hand_edited=True), "meta").get("chapter_id"):
                ours += filter(None, [store.get(number)])
            elif commit := read_commit(path, number):
                refused.append(commit)
    return ours, refused


def _keep_original(book: Book, number: int) -> None:
    """The archive has it already, unless the author has edited it since."""
    paths = book.paths
    data, place = files.read_bytes(paths.commit(number)), archive.place(paths, paths.commit(number))
    if all(files.bytes_if_any(folder / place) != data for folder in archive.earlier(paths)):
        files.write_bytes(archive.earlier(paths)[-1] / "mended" / place, data)


def _withdraw_stand_ins(rulings: Rulings, stated: list[Fact]) -> None:
    """That adoption dated the latest states at the last chapter that it could read, which is too early."""

    def value(fact: Fact) -> tuple[str, ...]:
        return replace(fact, old="").identity() if isinstance(fact, State) else ()

    last_stated = {value(fact): fact.chapter for fact in stated if value(fact)}
    early = [
        ruling.id
        for number, own in rulings.by_chapter().items()
        for ruling in own
        for fact in (ruling.added(number) if ruling.action == "add" else ())
        if fact.source == SOURCE and 0 <= number < last_stated.get(value(fact), 0)
    ]
    if early:
        rulings.change(remove=early)
