"""Rename an entity in the prose, outlines, story bible and record at once, so no chapter goes stale."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from webnovel_tui.book import chapters
from webnovel_tui.book.book import Book
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.checks import preferences
from webnovel_tui.commits.rulings import Ruling, stored
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.facts.kinds import Alias
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.roster import Entity
from webnovel_tui.storage import files
from webnovel_tui.storage.journal import Manifest
from webnovel_tui.storage.links import texts_in
from webnovel_tui.text import diff
from webnovel_tui.text.prose import printable
from webnovel_tui.workflows.catch_up import names
from webnovel_tui.workflows.ledger.entity_lookup import identify
from webnovel_tui.workflows.pipeline import morning_queue, review_results
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change
from webnovel_tui.workflows.revise.book_change import ChangeOutcome
from webnovel_tui.workflows.revise.impact import dismissals_path
from webnovel_tui.workflows.revise.occurrences import OccurrenceFinder
from webnovel_tui.workflows.revise.renumber_record import commit_files, rewrite_snapshot

_LONGEST, _CONTEXT = 40, 14
_QUOTE_KEYS = {"quote", "context", "evidence"}
# Keys whose values are our own terms, which a name may happen to equal.
_FIXED_KEYS = {"meta", "event_type", "source", "action", "kind", "type", "entity_type", "new_type", "tier"}
_FIXED_KEYS |= {"by", "op", "step", "fate", "question"}
_FIXED_KEYS |= {"projection_status", "provenance", "contract_refs", "severity", "category", "chapter_id"}


class Occurrence(NamedTuple):
    path: Path
    # 0 in an outline or a setting.
    chapter: int
    start: int
    line: int
    before: str
    after: str
    published: bool
    # The longer name or word that it may be part of.
    within: str


@dataclass
class RenamePlan:
    entity: Entity
    old: str
    new: str
    finder: OccurrenceFinder
    occurrences: list[Occurrence] = field(default_factory=list)
    hashes: dict[Path, str] = field(default_factory=dict)

    def default_selection(self, published: bool = False, doubtful: bool = False) -> set[Occurrence]:
        """The occurrences that are selected by default."""
        return {
            one
            for one in self.occurrences
            if (doubtful or not one.within) and (published or not one.published)
        }

    def mark(self, one: Occurrence, chosen: Collection[Occurrence]) -> str:
        if one in chosen:
            return "✓"
        if one.within:
            return "?"
        return "↑" if one.published else "·"

    def tally(self, chosen: Collection[Occurrence]) -> str:
        found = self.occurrences
        published, doubtful = sum(one.published for one in found), sum(bool(one.within) for one in found)
        said = t(
            "revise.rename_count", total=len(found), count=len(chosen), published=published, doubtful=doubtful
        )
        spared = "、".join(name for name in self.finder.others if name != self.new)
        return f"{said} {t('revise.spared', names=spared)}" if spared else said

    @property
    def other_names(self) -> list[str]:
        return [
            name
            for name in (self.entity.name, *self.entity.aliases)
            if self.old not in name and name != self.new
        ]


def require_names(project: Project, old: str, new: str) -> tuple[Entity, str]:
    """Validate a rename. Returns the entity and the name to replace, since `old` may be an id."""
    entity = identify(project, old)
    old = old if old in entity.aliases else entity.name
    if not new or len(new) > _LONGEST or printable(new) != new or set(new) & set('\n\t"\\'):
        raise UserError("revise.bad_name", limit=_LONGEST)
    if new == old:
        raise UserError("revise.same_name", name=new)
    for name, key in ((new, "revise.name_in_use"), (old, "revise.name_shared")):
        if other := next((one for one in project.ledger.roster.find(name) if one.id != entity.id), None):
            raise NeedsAuthor(key, name=name, other=f"{other.name} ({other.id})")
    return entity, old


def plan(project: Project, old: str, new: str, job: Job) -> RenamePlan:
    """Every occurrence, for the author to look through. It writes nothing."""
    book, new = project.book, new.strip()
    entity, old = require_names(project, old.strip(), new)
    found = RenamePlan(
        entity, old, new, OccurrenceFinder(old, [new, *names.known(project) - {entity.name, *entity.aliases}])
    )
    places = {file.path: number for number, file in book.chapters().items()}
    places |= dict.fromkeys([*texts_in(book.paths.outlines), *texts_in(book.paths.settings)], 0)
    texts = {}
    for done, path in enumerate(places):
        job.status(t("revise.looking", name=old), done, len(places))
        if old in (text := files.read_text(path)):
            texts[path], found.hashes[path] = text, files.digest(text)
    found.finder.learn(texts.values())
    found.finder.longer -= {entity.name, *entity.aliases}
    for path, text in texts.items():
        job.check()
        number, line, seen = places[path], 1, 0
        published = bool(number) and book.published(number)
        for start, within in found.finder.spots(text):
            line, seen = line + text.count("\n", seen, start), start
            before, after = _around(text, start, old)
            found.occurrences.append(
                Occurrence(
                    path=path,
                    chapter=number,
                    start=start,
                    line=line,
                    before=before,
                    after=after,
                    published=published,
                    within=within,
                )
            )
    return found


def _around(text: str, start: int, name: str) -> tuple[str, str]:
    before, after = text[max(0, start - _CONTEXT) : start], text[start + len(name) :][:_CONTEXT]
    return before.rpartition("\n")[2].lstrip(), after.partition("\n")[0]


def _number_in_name(name: str) -> int:
    parsed = chapters.parse_name(name)
    return parsed[0] if parsed else 0


class _Renaming:
    """Stages one rename's edits in a transaction."""

    def __init__(
        self, project: Project, edits: Transaction, plan: RenamePlan, chosen: Collection[Occurrence]
    ) -> None:
        self.project, self.book, self.edits, self.plan = project, project.book, edits, plan
        self.finder, self.old, self.new = plan.finder, plan.old, plan.new
        self.starts: dict[Path, set[int]] = {path: set() for path in plan.hashes}
        # The author's choices by their surroundings, so that they also hold in earlier versions of the text.
        self.choices: dict[tuple[int, str, str], bool] = {}
        for one in plan.occurrences:
            self.choices[one.chapter, one.before, one.after] = one in chosen
            if one in chosen:
                self.starts[one.path].add(one.start)
        # The longer words inside which the author chose to rename every time. "" is the name on its own.
        refused = {one.within for one in plan.occurrences if one not in chosen}
        self.accepted = ({one.within for one in chosen} - refused) | {""}
        self.changed_chapters = {one.chapter for one in chosen}
        # By chapter, its text before the change, with the places that change.
        self.prose: dict[int, tuple[str, set[int]]] = {}
        self.hashes: dict[str, str] = {}

    def replaced(self, text: str, starts: Collection[int]) -> str:
        return diff.replace(text, self.finder.replacements(starts, self.new))

    def in_text(self, text: str) -> str:
        """Rename in a text that is not a chapter."""
        if self.old not in text:
            return text
        return self.replaced(text, [s.start for s in self.finder.spots(text) if s.within in self.accepted])

    def _old_text(self, number: int) -> str:
        return self.prose[number][0] if number in self.prose else ""

    def _starts(self, number: int, text: str) -> set[int]:
        """The offsets to rename in any version of a chapter."""
        if number in self.prose and self.prose[number][0] == text:
            return self.prose[number][1]
        if self.book.published(number) and number not in self.changed_chapters:
            return set()
        return {
            start
            for start, within in self.finder.spots(text)
            if self.choices.get((number, *_around(text, start, self.old)), within in self.accepted)
        }

    def in_chapter(self, number: int, text: str) -> str:
        """Rename in any version of a chapter."""
        return self.replaced(text, self._starts(number, text)) if self.old in text else text

    def _in_quote(self, quote: str, number: int, text: str) -> str:
        """Rename in a quotation exactly as in the passage of `text` that it cites."""
        if (at := text.find(quote)) < 0:
            return self.in_chapter(number, quote)
        last = at + len(quote) - len(self.old)
        return self.replaced(
            quote, [start - at for start in self._starts(number, text) if at <= start <= last]
        )

    def data(self, data: Any, number: int = 0, text: str = "", key: str = "") -> Any:
        """Rename throughout JSON data, and replace the hashes of texts that changed."""
        if isinstance(data, dict):
            # Facts about an unsettled mention are filed under it, as are those whose id is the name.
            rekey = self.in_text if key in ("names", "decisions") else str
            return {
                rekey(k): v if k in _FIXED_KEYS else self.data(v, number, text, k) for k, v in data.items()
            }
        if isinstance(data, list):
            return [self.data(item, number, text, key) for item in data]
        if not isinstance(data, str) or self.old not in data:
            return self.hashes.get(data, data) if isinstance(data, str) else data
        return self._in_quote(data, number, text) if key in _QUOTE_KEYS and number else self.in_text(data)

    def texts(self) -> None:
        book, edits = self.book, self.edits
        for path, starts in self.starts.items():
            if files.digest(text := edits.text(path)) != self.plan.hashes[path]:
                raise NeedsAuthor("revise.changed_meanwhile", path=book.paths.relative(path))
            if number := book.number_of(path):
                self.prose[number] = text, starts
            if starts:
                book.keep_text(path, text, "rename")
                new = self.replaced(text, starts)
                edits.write_text(path, new)
                self.hashes[files.digest(text)] = files.digest(new)
        titled = [
            f.path for n, f in book.chapters().items() if not book.published(n) or n in self.changed_chapters
        ]
        for path in (*titled, *texts_in(book.paths.outlines), *texts_in(book.paths.settings)):
            if (stem := self.in_text(path.stem)) != path.stem:
                name = stem.replace(self.new, chapters.safe_name(self.new) or "_") + path.suffix
                if _number_in_name(name) == _number_in_name(path.name):
                    edits.move(path, path.with_name(name))

    def _json_with_name(self, paths: list[Path]) -> Iterator[tuple[Path, Any]]:
        """The JSON files that may contain the name. Another tool may have written it as escapes."""
        for path in paths:
            text = self.edits.text(path)
            if self.old in text or "\\u" in text:
                yield path, self.edits.json(path)

    def commits(self, job: Job) -> None:
        book, edits, numbers = self.book, self.edits, self.book.identities.numbers
        live = {book.paths.commit(number): number for number in self.project.commits.stamps()}
        for path in commit_files(book, job):
            number = live.get(path) or numbers.get(path.parent.name) or numbers.get(path.stem, -1)
            data = edits.json(path)
            text = rewrite_snapshot(self.project.commits, data, partial(self.in_chapter, number))
            data = self.data(data, number, self._old_text(number) if text is None else text)
            edits.write_json(path, data)
            events = book.paths.events(number)
            if path in live and events.exists() and "extraction_result" in data:
                edits.derive(events)
                edits.write_json(events, data["extraction_result"].get("accepted_events", []))

    def rulings(self, still_used: int) -> None:
        """`still_used` is the first chapter that keeps the old name, or 0."""
        path, numbers = self.book.paths.rulings, self.book.identities.numbers
        data = self.edits.json(path) or {}
        listed = []
        for ruling in data.get("rulings", []):
            number = numbers.get(ruling.get("chapter_id"), -1)
            listed.append(self.data(ruling, number, self._old_text(number)) | {"id": ruling["id"]})
        if still_used:
            entity = self.plan.entity
            alias = stored(Alias(self.in_text(entity.id), self.old))
            since = self.book.identities.ids.get(max(entity.chapter, still_used), "")
            listed.append(Ruling(action="add", chapter_id=since, fact=alias).document())
        if listed:
            self.edits.write_json(path, data | {"rulings": listed})

    def other_files(self) -> None:
        book, edits, paths = self.book, self.edits, self.book.paths
        folders = (paths.record / name for name in ("volumes", "chapters", "reviews"))
        derived = [paths.record / "MASTER_SETTING.json", dismissals_path(book)]
        derived += [path for folder in folders for path in folder.glob("*.json")]
        edits.derive(*derived)
        for path, data in self._json_with_name(
            [paths.world, paths.assets, paths.idea_bank, paths.ideas, *derived]
        ):
            edits.write_json(path, self.data(data))
        for number in self.changed_chapters - {0}:
            steps, review_path = book.work_dir(number) / "steps.json", review_results.path(book, number)
            edits.derive(steps, review_path)
            edits.write_json(steps, self._steps(edits.json(steps), number))
            with suppress(UserError):  # A damaged second review is made again by the next run.
                edits.write_json(
                    review_path, self.data(edits.json(review_path), number, self.prose[number][0])
                )
        for path in (morning_queue.path(book), paths.recaps):
            edits.write_json(path, self.data(edits.json(path)))
        if (path := preferences.path(book)).exists():
            edits.write_text(path, self.in_text(edits.text(path)))
        self._protagonist(book)

    def _steps(self, data: Any, number: int) -> Any:
        """Rename in steps.json, so that its review applies to the renamed text and is not paid for again."""
        renamed = self.data(data, number, self.prose[number][0])
        book_change.update_reviewed_texts(data, renamed, partial(self.in_chapter, number))
        return renamed

    def _protagonist(self, book: Book) -> None:
        import tomlkit

        document: Any = tomlkit.parse(self.edits.text(book.paths.config))
        for key in ("protagonist", "protagonist_id"):
            if (name := getattr(book.config.project, key)) != self.in_text(name):
                document["project"][key] = self.in_text(name)
        self.edits.write_text(book.paths.config, tomlkit.dumps(document))


def rename(project: Project, found: RenamePlan, chosen: Collection[Occurrence], job: Job) -> ChangeOutcome:
    """The ledger always takes the new name. The old one stays as an alias if a chapter still uses it."""
    chosen = set(chosen)
    manifest = Manifest(key="revise.did_rename", values={"old": found.old, "new": found.new})
    left = [one for one in found.occurrences if one.chapter and one not in chosen and not one.within]
    with book_change.revising(project, job, manifest) as edits:
        for one in chosen:
            if one.chapter and not one.published and project.book.published(one.chapter):
                raise NeedsAuthor("revise.published", chapter=project.book.label(one.chapter))
        work = _Renaming(project, edits, found, chosen)
        work.texts()
        work.commits(job)
        work.rulings(still_used=min((one.chapter for one in left), default=0))
        work.other_files()
    notes = [t("revise.renamed", count=len(chosen), files=len({one.path for one in chosen}))]
    if left:
        notes.append(t("revise.note_left", name=found.old, count=len(left)))
    if found.other_names:
        notes.append(t("revise.note_other_names", names="、".join(found.other_names)))
    return ChangeOutcome(t("revise.done", what=manifest), notes=tuple(notes))
