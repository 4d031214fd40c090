"""Insert, split, merge, move and delete unpublished chapters. Each is one transaction, with one undo."""

import re
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from webnovel_tui.book import chapters
from webnovel_tui.book.labels import named
from webnovel_tui.commits import rulings
from webnovel_tui.commits.commit import Commit, contract_refs
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.facts.kinds import AccountEntry, Alias, Fact, Introduction, Knowledge, Relation, State
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.storage.journal import Manifest
from webnovel_tui.storage.links import texts_in
from webnovel_tui.text import chapter_notes, diff, inline_notes, prose
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.reconcile.hand_renumbering import note_deletion
from webnovel_tui.workflows.revise import book_change, outline_edits, split_commit
from webnovel_tui.workflows.revise.book_change import ChangeOutcome
from webnovel_tui.workflows.revise.impact import impact
from webnovel_tui.workflows.revise.numbering import NumberShift
from webnovel_tui.workflows.revise.renumber_files import Renumbering, number_in
from webnovel_tui.workflows.revise.renumber_record import HEADING, renumbered, renumbered_name

_LISTED = 8
# A longer first line is prose, even if it starts with 第…章.
_LONGEST_HEADING = 49
_TITLE_LINE = re.compile(r"\A\s*#{1,6}[ \t\u3000].*")


def last_place(project: Project) -> int:
    return max([*project.book.chapters(), *project.book.outlines(), *project.commits.stamps()], default=0)


def require_movable(project: Project, *numbers: int) -> None:
    """Raise unless these chapters exist and are unpublished."""
    book, last = project.book, last_place(project)
    for number in numbers:
        if not (0 < number <= last or book.outline(number)):
            raise UserError("revise.no_chapter", chapter=book.label(number), last=book.label(last or 1))
        if book.published(number):
            raise NeedsAuthor("revise.published", chapter=book.label(number))


def require_room_after(project: Project, number: int) -> None:
    """A chapter can also go directly after the last published one."""
    if not number == project.book.config.published_through > 0:
        require_movable(project, number)


class _Restructuring(Renumbering):
    """Edits are made under the old numbers, and `run` then renumbers them with everything else."""

    def text(self, number: int) -> str:
        found = self.book.chapter(number)
        return self.edits.text(found.path) if found else ""

    def add_chapter(self, title: str, body: str) -> str:
        place = self.shift.added
        text = " ".join(f"# {self.new.in_heading(place)} {title}".split()) + f"\n\n{body}"
        self.edits.create(self.folder() / chapters.file_name(place, title), text.encode())
        return text

    def keep_discarded(self, name: str, text: str) -> None:
        """Save a text in `废稿/`, under a name that is not taken."""
        folder, stem = self.book.paths.discarded, Path(name).stem
        path, copy = folder / f"{stem}.md", 1
        while path.exists() or self.edits.read(path):
            copy += 1
            path = folder / f"{stem}({copy}).md"
        self.edits.write_text(path, text)

    def discard(self, number: int, but: Path | None = None) -> None:
        """Remove a chapter's files, keeping a copy of each except `but`."""
        for path in texts_in(self.book.paths.prose):
            if number_in(path) == number:
                self.edits.move(path, None)
                if path != but:
                    self.keep_discarded(path.name, self.edits.text(path))

    def add_commit(self, commit: Commit, place: int, text: str, after: Sequence[Commit] = ()) -> None:
        """Write `commit` as chapter `place`'s, with a revision that follows those in `after`."""
        store, paths = self.project.commits, self.book.paths
        commit = Commit.model_validate(self.shift.in_record(commit.document()))
        meta, extraction = commit.meta, commit.extraction_result
        meta.chapter, meta.chapter_id, meta.text_sha256 = place, self.new.ids[place], store.keep_text(text)
        meta.previous, meta.revision = 0, max((store.superseding(old)[1] for old in after), default=1)
        commit.contract_refs |= contract_refs(place, self.book.volume_of(self.shift.host or place))
        extraction.number_events(place, afresh=True)
        self.edits.create(paths.commit(place), files.json_bytes(commit.document()))
        if not meta.imported:
            self.edits.derive(paths.events(place))
            self.edits.create(paths.events(place), files.json_bytes(extraction.events_document()))

    def versions(self, number: int) -> list[Commit]:
        store = self.project.commits
        return list(filter(None, (store.get(number), store.attempt(number))))

    def update_rulings(
        self, changed: Sequence[Ruling], wanted: Sequence[Fact], commits: dict[int, Commit | None]
    ) -> None:
        """Save the `changed` rulings, and add any needed for the chapters to end as `wanted` does."""
        by_id = {ruling.id: ruling for ruling in (*self.project.rulings.all(), *changed)}
        listed = list(by_id.values())
        found: list[Fact] = []
        for place, commit in commits.items():
            own = [ruling for ruling in listed if ruling.chapter_id == self.new.ids[place]]
            found += rulings.apply(facts_of(commit) if commit else [], own, place, committed=bool(commit))
        last = self.new.ids[max(commits)]
        listed += [
            Ruling(action="add", chapter_id=last, fact=rulings.stored(f))
            for f in split_commit.missing_steps(wanted, found, self.project.ledger.declared)
        ]
        if listed:
            data: dict[str, Any] = self.edits.json(self.book.paths.rulings) or {}
            self.edits.write_json(self.book.paths.rulings, data | {"rulings": [r.document() for r in listed]})


@contextmanager
def _restructuring(
    project: Project,
    job: Job,
    shift: NumberShift,
    manifest: Manifest,
    new_id: str = "",
    plans: bool = True,
    afterwards: Callable[[Renumbering], None] | None = None,
) -> Iterator[_Restructuring]:
    """`afterwards` makes edits under the new numbers."""
    with book_change.revising(project, job, manifest) as edits:
        merged_into = shift.removed - 1 if shift.merged else 0
        project.book.identities.assign(filter(None, (shift.removed, merged_into, shift.host)))
        added_id = "" if shift.removed else new_id or f"c{secrets.token_hex(6)}"
        work = _Restructuring(project, edits, shift, added_id)
        yield work
        work.run(job, plans=plans)
        if afterwards:
            afterwards(work)


def _manifest(project: Project, key: str, number: int, **more: str) -> Manifest:
    return Manifest(key=key, values={"chapter": named(project.book, number), **more}, chapter=number)


def _done(manifest: Manifest, chapter: int, *notes: str) -> ChangeOutcome:
    return ChangeOutcome(t("revise.done", what=manifest), chapter, tuple(filter(None, notes)))


def insert(project: Project, number: int, job: Job, title: str = "", *, after: bool = False) -> ChangeOutcome:
    """An empty chapter before `number`, or after it, in the same volume."""
    place = number + 1 if after else number
    if after:
        require_room_after(project, number)
    else:
        require_movable(project, number)
    manifest = _manifest(project, "revise.did_append" if after else "revise.did_insert", number)
    with _restructuring(project, job, NumberShift(added=place, host=number), manifest) as work:
        work.add_chapter(title, "")
    return _done(manifest, place)


def insert_planned(
    project: Project, number: int, job: Job, title: str, write_outline: Callable[[Renumbering], None]
) -> ChangeOutcome:
    """A chapter after `number` that has an outline. It gets a file only if a later chapter has one."""
    require_room_after(project, number)
    manifest, shift = (
        _manifest(project, "revise.did_append", number),
        NumberShift(added=number + 1, host=number),
    )
    with _restructuring(project, job, shift, manifest, afterwards=write_outline) as work:
        if number < max(project.book.chapters(), default=0):
            work.add_chapter(title, "")
    return _done(manifest, number + 1)


def put_back(project: Project, key: str, text: str, job: Job) -> ChangeOutcome:
    """Restore a deleted chapter and its facts, at its old number or the first unpublished one."""
    book, seen = project.book, project.book.register.chapters[key]
    place = min(max(seen.number, book.config.published_through + 1), last_place(project) + 1)
    manifest = _manifest(project, "revise.did_put_back", place, chapter=book.label(place))
    manifest.undoable = False
    shift = NumberShift(added=place, host=min(place, last_place(project)) or place)
    # Whoever deleted it by hand left the outlines as they were.
    with _restructuring(project, job, shift, manifest, key, plans=seen.deleted == "command") as work:
        name = renumbered_name(seen.file.rpartition("/")[2], place) or chapters.file_name(place, "")
        text = text if place == seen.number else renumbered(text, work.new.ordinal(place))
        path = work.folder() / name
        work.edits.create(path, text.encode())
        book.register.change({key: seen._replace(file=book.paths.relative(path), sha256=files.digest(text))})
        for discarded in texts_in(book.paths.discarded):
            if number_in(discarded) == seen.number and work.edits.read(discarded) == text.encode():
                work.edits.move(discarded, None)
    return _done(manifest, place)


def halves(text: str, offset: int) -> tuple[str, str]:
    """The text before the cut, and the text after it. A paragraph cut in two is indented twice."""
    rest = text[offset:].lstrip()
    line = text[: len(text) - len(rest)].rpartition("\n")[2]
    return text[:offset].rstrip() + "\n", line[: len(line) - len(line.lstrip())] + rest


def _without_heading(text: str) -> str:
    line, _, rest = text.lstrip("\n").partition("\n")
    is_heading = _TITLE_LINE.match(line) or (HEADING.match(line) and len(line) <= _LONGEST_HEADING)
    return (rest if is_heading else text).lstrip("\n")


def require_cut(text: str, offset: int) -> None:
    if inline_notes.around(text, offset):
        raise UserError("notes.cut_inside")
    first, second = halves(text, max(offset, 0))
    if not (prose.count(_without_heading(first)) and prose.count(second)):
        raise UserError("revise.cut_at_edge")


def split(project: Project, number: int, offset: int, job: Job, title: str = "") -> ChangeOutcome:
    """From the character at `offset`, the text becomes the next chapter."""
    require_movable(project, number)
    book, manifest = project.book, _manifest(project, "revise.did_split", number)
    with _restructuring(project, job, NumberShift(added=number + 1, host=number), manifest) as work:
        text, path = work.text(number), book.path_for(number)
        require_cut(text, offset)
        book.keep_text(path, text, "split")
        first, rest = halves(text, offset)
        work.edits.write_text(path, first)
        second = work.add_chapter(title, rest)
        cut, versions = (first, second), work.versions(number)
        parts: Sequence[Commit | None] = None, None
        if live := work.retire(number):
            # An edit that was not yet committed leaves only its own half stale.
            read = project.commits.text_of(live)
            before, after = halves(read, diff.follow(text, read, offset))
            cut = before, second.removesuffix(rest) + after
            parts = one, two = split_commit.split(live, read, cut, project.ledger.declared)
            work.add_commit(one, number, cut[0], versions)
            work.add_commit(two, number + 1, cut[1])
        own, later = project.rulings.by_chapter().get(number, []), work.new.ids[number + 1]
        moved = list(filter(None, (_ruling_for_second_half(ruling, parts[1], cut, later) for ruling in own)))
        work.update_rulings(moved, project.ledger.facts(number), dict(enumerate(parts, number)))
    return _done(manifest, number + 1, t("revise.note_split") if book.outline(number) else "")


def _ruling_for_second_half(
    ruling: Ruling, second: Commit | None, cut: split_commit.Halves, chapter_id: str
) -> Ruling | None:
    """The ruling as it applies to the second half of a split, or None if it stays with the first."""
    data, fact = ruling.document() | {"chapter_id": chapter_id}, next(iter(ruling.added(0)), None)
    if ruling.mention:  # Both halves may ask who it is.
        return (
            Ruling.model_validate(data | {"id": Ruling(action="resolve").id})
            if ruling.mention in cut[1]
            else None
        )
    if ruling.target and second:
        goes = bool(ruling.targets([*facts_of(second), *facts_of(second, held=True)]))
    elif fact and not isinstance(fact, Introduction | Alias):
        # With no quotation, a state is known to hold only by the end.
        lasting = isinstance(fact, State | Relation | AccountEntry | Knowledge)
        goes = split_commit.half_of(fact.quote, "", cut) == 1 if fact.quote else lasting
    else:
        goes = False
    return Ruling.model_validate(data) if goes else None


def _joined(first: str, second: str) -> str:
    second = _without_heading(second)
    gap = "\n\n---\n\n" if chapter_notes.ends_in_notes(first) else "\n\n"
    return f"{first.rstrip()}{gap}{second}" if second.strip() else first


def merge(project: Project, number: int, job: Job) -> ChangeOutcome:
    """The next chapter becomes the end of this one."""
    require_movable(project, number, number + 1)
    book, store = project.book, project.commits
    manifest = _manifest(project, "revise.did_merge", number, other=book.label(number + 1))
    outlined = book.outline(number) and book.outline(number + 1)
    with _restructuring(project, job, NumberShift(removed=number + 1, merged=True), manifest) as work:
        absorbed = book.identities.id_of(number + 1)
        path, second = book.path_for(number), work.text(number + 1)
        first = work.text(number) or f"{book.heading(number)}\n"
        for text in (second, work.text(number)):
            book.keep_text(path, text, "merge")
        if second:
            work.edits.write_text(path, _joined(first, second))
        work.discard(number + 1, but=book.path_for(number + 1))
        outline_edits.merge(work.edits, number)
        if absorbed in (sent := work.edits.text(book.paths.ideas)):
            work.edits.write_text(book.paths.ideas, sent.replace(absorbed, work.new.ids.get(number, "")))

        versions, made, new_mentions = work.versions(number), store.get(number), dict[str, str]()
        made = made if made and made.accepted else None
        if theirs := work.retire(number + 1):
            ours, added = work.retire(number), store.text_of(theirs)
            read = _joined(store.text_of(ours) if ours else first.partition("\n")[0], added)
            moved = read.rstrip().count("\n") - added.rstrip().count("\n")
            if ours:
                made = split_commit.join(ours, theirs, moved, project.ledger.declared)
                new_mentions = split_commit.conflicting_mentions(ours, theirs)
            else:
                made = theirs
            work.add_commit(made, number, read, versions)
        here = {"chapter_id": work.new.ids[number]}
        changed = [
            Ruling.model_validate(r.document() | here | {"mention": new_mentions.get(r.mention, r.mention)})
            for r in project.rulings.by_chapter().get(number + 1, [])
        ]
        work.update_rulings(
            changed, [*project.ledger.facts(number), *project.ledger.facts(number + 1)], {number: made}
        )
    book.register.change({absorbed: None})  # It is not deleted, and both texts are in this chapter's history.
    return _done(manifest, number, t("revise.note_merge") if outlined else "")


def move(project: Project, number: int, to: int, job: Job) -> ChangeOutcome:
    """`to` is its number afterwards, and it joins the volume of the chapter that is there now."""
    require_movable(project, number, to)
    if number == to:
        raise UserError("revise.already_there", chapter=project.book.label(number))
    shift, dangling = NumberShift(removed=number, added=to, host=to), len(project.ledger.dangling())
    manifest = _manifest(project, "revise.did_move", number, other=project.book.label(to))
    with _restructuring(project, job, shift, manifest) as work:
        outline_edits.move(work.edits, shift)
    return _done(manifest, to, _dangling_note(project, dangling))


def delete_question(project: Project, number: int, job: Job) -> str:
    """The confirmation question, with the later passages that depend on the chapter."""
    book = project.book
    lines = [t("revise.delete_ask", chapter=named(book, number))]
    if book.chapter(number) and (affected := impact(project, number, job, removed=True).affected):
        lines += ["", t("revise.delete_breaks")]
        lines += [f"{book.label(one.chapter)}  {one.reason}" for one in affected[:_LISTED]]
        if len(affected) > _LISTED:
            lines.append("…")
    return "\n".join(lines)


def delete(project: Project, number: int, job: Job) -> ChangeOutcome:
    """Its facts leave the book. Its text and outline are kept in `废稿/`."""
    require_movable(project, number)
    manifest, dangling = _manifest(project, "revise.did_delete", number), len(project.ledger.dangling())
    with _restructuring(project, job, NumberShift(removed=number), manifest) as work:
        work.discard(number)
        if outline := outline_edits.remove(work.edits, number):
            work.keep_discarded(f"{project.book.path_for(number).stem}-章纲.md", f"{outline}\n")
        note_deletion(project.book, number, "command", had_facts=bool(work.retire(number)))
    shown = max(1, min(number, last_place(project)))
    return _done(
        manifest,
        shown,
        t("revise.note_delete", folder=project.book.paths.discarded.name),
        _dangling_note(project, dangling),
    )


def _dangling_note(project: Project, before: int) -> str:
    """A note if more facts are dangling than `before`, else empty."""
    more = len(project.ledger.dangling()) - before
    return t("revise.note_dangling", count=more) if more > 0 else ""
