"""A health report on a book. It reads everything afresh from disk, and writes nothing."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

from webnovel_tui.book import chapters
from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import ChapterFile
from webnovel_tui.errors import Cancelled, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.knowledge.library import library
from webnovel_tui.knowledge.registry import TABLES
from webnovel_tui.llm.settings import Settings
from webnovel_tui.projections.integrity import unusable_stores
from webnovel_tui.projections.search import embedder
from webnovel_tui.projections.writers import resource_ledger
from webnovel_tui.storage import fence, files, links
from webnovel_tui.workflows.adopt import archive
from webnovel_tui.workflows.adopt.plan import prepare
from webnovel_tui.workflows.ledger import author_queue
from webnovel_tui.workflows.manuscript import exporter
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.reconcile import last_good
from webnovel_tui.workflows.reconcile.findings import inspect
from webnovel_tui.workflows.recover import recycle_bin

Severity = Literal["fault", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("fault", "warning", "note")
_API_KEY = re.compile(r"^\s*(?:export\s+)?\w*(?:KEY|TOKEN)\w*[ \t]*=[ \t]*[\"']?\w", re.MULTILINE)
_CHAPTERS_LISTED = 8
_COMMANDS = dict.fromkeys(("foreign", "adoption_cut_short", "config_lost"), "adopt")
_COMMANDS |= dict.fromkeys(("question", "notice", "damaged_chapter", "no_text", "record_lost"), "mend")
_COMMANDS |= {"pending": "resolve", "keywords_only": "search --semantic on", "no_model": "models"}
_COMMANDS |= {"duplicates": "merge --duplicates", "held": "query pending", "unused": "query pending"}


class HealthFinding(NamedTuple):
    severity: Severity
    code: str
    message: str
    chapter: int = 0
    path: str = ""

    @property
    def command(self) -> str:
        """The command that fixes it, or an empty string."""
        return "replay" if self.code.startswith("store_") else _COMMANDS.get(self.code, "")


def _from_error(error: UserError, severity: Severity, *, chapter: int = 0, path: str) -> HealthFinding:
    """`--json` prints the error's code without its topic: `ledger.no_snapshot` as `no_snapshot`."""
    _topic, _, code = error.code.partition(".")
    return HealthFinding(severity, code, str(error), chapter, path)


def examine(root: Path, job: Job) -> list[HealthFinding]:
    """The most severe first. A failing check does not stop the others."""
    try:
        book = Book(root)
    except UserError as error:
        return [_from_error(error, "fault", path="book.toml")]
    book.read_only = book.read_only or t("book.reading")
    with closing(Project(book, None)) as project:
        doctor = _Doctor(project, job)
        parts: Sequence[Callable[[], None]] = (
            (doctor.adoption,) if book.foreign else (doctor.record, doctor.story)
        )
        if not (book.foreign or book.paths.unfinished.exists()):
            doctor.attempt(doctor.files)
        if project.findings.survey.moves or project.findings.questions(book):
            parts = ()  # The record is about to move, so it would be compared with the wrong files.
        for part in (doctor.prose, doctor.own_files, *parts):
            job.status(t("doctor.examining"))
            doctor.attempt(part)
        doctor.attempt(doctor.models, "warning")
        doctor.attempt(doctor.search_model, "warning")
    findings = dict.fromkeys(doctor.findings.values())
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def verdict(findings: list[HealthFinding]) -> str:
    faults = sum(finding.severity == "fault" for finding in findings)
    warnings = sum(finding.severity == "warning" for finding in findings)
    if faults:
        key = "doctor.faulty"
    elif warnings:
        key = "doctor.sound_but"
    else:
        key = "doctor.sound"
    return t(key, faults=faults, warnings=warnings)


class _Doctor:
    def __init__(self, project: Project, job: Job) -> None:
        self.project, self.book, self.paths, self.job = project, project.book, project.book.paths, job
        # By message, since one broken file fails every check that needs it.
        self.findings: dict[str, HealthFinding] = {}

    def report(
        self, severity: Severity, code: str, number: int = 0, path: Path | None = None, **values: object
    ) -> None:
        where, label = self._relative_path(path), self.book.label(number) if number else ""
        message = t(f"doctor.{code}", chapter=label, path=where, **values)
        self.findings.setdefault(message, HealthFinding(severity, code, message, number, where))

    def attempt(self, check: Callable[[], object], severity: Severity = "fault", number: int = 0) -> None:
        try:
            check()
        except Cancelled:
            raise
        except UserError as error:
            found = _from_error(
                error, severity, chapter=number, path=self._relative_path(error.values.get("path"))
            )
            self.findings.setdefault(found.message, found)

    def _relative_path(self, path: object) -> str:
        if isinstance(path, Path) and path.is_relative_to(self.book.root):
            return self.paths.relative(path)
        return ""

    def _summarise(self, severity: Severity, code: str, numbers: list[int], **values: object) -> None:
        if numbers:
            listed = self._listed(numbers)
            self.report(severity, code, numbers[0], None, chapters=listed, count=len(numbers), **values)

    def _listed(self, numbers: list[int]) -> str:
        listed = t("doctor.comma").join(map(self.book.label, numbers[:_CHAPTERS_LISTED]))
        return f"{listed}…" if len(numbers) > _CHAPTERS_LISTED else listed

    def _fold_alike(self, findings: list[HealthFinding]) -> None:
        """Make one finding of the chapters that have the same fault. It keeps the first one's details."""
        for code in dict.fromkeys(finding.code for finding in findings):
            first, *others = (finding for finding in findings if finding.code == code)
            if others:
                numbers = sorted({finding.chapter for finding in (first, *others)})
                listed = self._listed(numbers)
                message = t("doctor.alike", count=len(numbers), chapters=listed, first=first.message)
                # Each keeps its key, so that a later check that meets the same file adds no line.
                for finding in (first, *others):
                    self.findings[finding.message] = first._replace(message=message)

    def _with_progress(self, numbers: list[int]) -> Iterator[int]:
        for done, number in enumerate(numbers):
            self.job.status(t("doctor.examining"), done, len(numbers))
            yield number

    def files(self) -> None:
        """What was done to the book's files outside the program."""
        book = self.book
        no_copies = book.register.new or last_good.git_has_moved(self.paths)
        lost = last_good.lost_files(book, no_copies=no_copies)
        lost = lost | last_good.lost_commits(book, no_copies=no_copies)
        for path in lost:
            self.report("fault", "record_lost", path=path)
        found = self.project.findings = inspect(book)[0]
        for words in found.questions(book):
            self.findings[words] = HealthFinding("fault", "question", words)
        for file in found.damaged:
            words = str(book.damage_error(file.number))
            self.findings[words] = HealthFinding(
                "fault", "damaged_chapter", words, file.number, book.name_of(file)
            )
        if found.survey.moves and not found.questions(book):
            self._summarise("warning", "renumbered", sorted(found.survey.moves.values()))
        for words in replace(found, damaged=[], missing=[]).notices(book):
            self.findings[words] = HealthFinding("warning", "notice", words)
        for item in recycle_bin.of_chapters(self.project):
            if item.kind != "damaged" and item.number not in found.missing:
                self.report("warning", "in_bin", item.number, what=item.words)
        for item in recycle_bin.deleted(book):
            seen = book.register.chapters[item.key]
            by_hand = seen.had_facts and seen.deleted != "command"
            self.report("warning" if by_hand else "note", "deleted", what=item.words)
        for name in book.register.spares.keys() - {book.name_of(f) for f in self._numbered_files()}:
            if (book.root / name).exists():
                self.report("warning", "spare", path=book.root / name)

    def _numbered_files(self) -> list[ChapterFile]:
        written = self.book.chapters()
        return [file for number, copies in self.book.scan().items() if number in written for file in copies]

    def prose(self) -> None:
        written, damaged = self.book.chapters(), {file.number for file in self.project.findings.damaged}
        for number in self._with_progress([number for number in written if number not in damaged]):
            self.attempt(partial(exporter.finished_text, self.book, number), number=number)
        for number, (used, *others) in self.book.duplicates().items():
            self.report(
                "warning", "duplicate", number, used, others=", ".join(map(self._relative_path, others))
            )
        for before, after in pairwise(written):
            if after > before + 1:
                self.report("warning", "gap", after, before=self.book.label(before))
        for path in sorted(map(Path, links.walk(self.paths.prose, hidden=True))):
            if files.is_misnamed(str(path)):
                continue
            if path.name.endswith(files.TEMP_SUFFIX):
                self.report("warning", "unfinished_write", path=path)
            elif path.name.endswith(chapters.PRE_REWRITE) or path.name.startswith((".", "~")):
                continue
            elif path.suffix in (".md", ".txt", ".docx") and not chapters.parse_name(path.name):
                self.report("warning", "stray", path=path)

    def own_files(self) -> None:
        book, paths, tables = self.book, self.paths, library(self.book)
        for path in (*links.texts_in(paths.outlines), *book.settings.paths()):
            self.attempt(partial(files.read_text, path))
        for load in (book.world, book.writing_assets):
            self.attempt(load)
        for path in (paths.idea_bank, paths.meta / "pipeline.json"):
            if path.exists():
                self.attempt(partial(files.read_json, path, hand_edited=True))
        for table in TABLES.values():
            if (paths.knowledge / table.file).exists():
                self.attempt(partial(tables.rows, table))
        for notice in tables.notices():
            self.findings[notice] = HealthFinding("warning", "craft_table", notice)
        path = book.root / ".env"
        if path.is_file() and fence.admits(path) and _API_KEY.search(files.read_text(path)):
            self.report("warning", "key_in_book", path=path)

    def adoption(self) -> None:
        """For another tool's book, check whether its stores could be adopted."""
        plan = prepare(self.book.root, self.job)
        if not plan.record:
            self.report("fault", "config_lost")
        elif archive.marker(self.paths).exists():
            self.report("warning", "adoption_cut_short")
        else:
            self.report("note", "foreign", found=plan.account.found())
        for warning in plan.warnings:
            self.findings[warning] = HealthFinding("fault", "old_record", warning)

    def record(self) -> None:
        project, written = self.project, self.book.chapters()
        if self.paths.unfinished.exists():
            self.report("fault", "cut_short")
        self.attempt(project.rulings.all)
        numbers = sorted(project.commits.stamps())
        before = len(self.findings)
        for number in self._with_progress(numbers):
            self.attempt(partial(self._check_commit, number), number=number)
        self._fold_alike(list(self.findings.values())[before:])
        self._summarise("fault", "no_text", [number for number in numbers if number not in written])
        if numbers:
            self._check_stores(numbers)

    def _check_commit(self, number: int) -> None:
        commits = self.project.commits
        commits.attempt(number)
        if not last_good.git_has_moved(self.paths) and last_good.newer_commit(self.book, number):
            self.report("fault", "record_older", number, self.paths.commit(number))
        if commit := commits.get(number):
            commits.text_of(commit)
            if commit.meta.chapter_id not in ("", self.book.identities.ids.get(number)):
                self.report("fault", "misplaced", number, self.paths.commit(number))

    def _report_lost_store(self, path: Path) -> None:
        self.report("fault", "store_damaged" if path.exists() else "store_missing", path=path)

    def _check_stores(self, numbers: list[int]) -> None:
        router = self.project.router
        sound = True
        for store in unusable_stores(router.ledger):
            sound = False
            if store.outdated:
                self.report("note", "store_outdated", path=store.path)
            else:
                self._report_lost_store(store.path)
        for path in (self.paths.state, self.paths.memory):
            try:
                files.read_json(path)
            except UserError:
                self._report_lost_store(path)
        if not sound:
            return
        backlog = router.backlog()
        due, differing, unsummarised = backlog.due(), [], []
        for number in self._with_progress([0, *numbers]):
            results = backlog.progress[number].results
            for result in results.values():
                if result.startswith("failed:"):
                    self.report("fault", "store_failed", cause=result.removeprefix("failed:"))
            if results["summary"] == "done" and not self.paths.summary(number).exists():
                unsummarised.append(number)
            if number and number not in due:
                recorded, indexed = backlog.read(number).facts, router.ledger.facts(number)
                if recorded != indexed:
                    differing.append(number)
        self._summarise("fault", "store_differs", differing)
        self._summarise("fault", "store_no_summary", unsummarised)
        self._summarise("warning", "store_behind", [number for number in due if number])

    def story(self) -> None:
        """What waits for the author. None of it is a fault."""
        project = self.project
        ledger, listed = project.ledger, project.chapters()
        self.attempt(partial(resource_ledger.edits, self.book, ledger))
        damaged = {file.number for file in project.findings.damaged}
        for state in ("stale", "rejected"):
            self._summarise(
                "warning",
                state,
                [c.number for c in listed if c.state == state and c.path and c.number not in damaged],
            )
        for question in ledger.questions():
            if question.pending:
                self.report("warning", "pending", question.chapter, mention=question.item.mention)
        for step in ledger.dangling():
            self.report("warning", "dangling", step.chapter, what=ledger.describe(step))
        for fact in ledger.unintroduced():
            commit = project.commits.get(fact.chapter)
            names = {**(commit.extraction_result.names if commit else {}), **fact.names}
            self.report("warning", "stranger", fact.chapter, what=names.get(fact.subject, fact.subject))
        waiting = author_queue.waiting(project)
        for first, *others in (group.entities for group in waiting.duplicates):
            self.report("warning", "duplicates", first.chapter, name=first.name, count=len(others) + 1)
        self._summarise("warning", "held", sorted({fact.chapter for fact in waiting.held}))
        self._summarise("warning", "unused", sorted({one.chapter for one in waiting.unused}))
        for account in ledger.accounts():
            unsound = (one for one in account.postings if one.overdraws or one.expected is not None)
            if numbers := sorted({posting.fact.chapter for posting in unsound}):
                name = ledger.roster.name(account.entity)
                self._summarise("warning", "account", numbers, name=name, unit=account.unit)
        self._summarise("warning", "orphans", list(dict(ledger.notes("orphans"))))
        if homeless := project.rulings.by_chapter().get(-1):
            self.report("warning", "homeless", count=len(homeless))

    def models(self) -> None:
        settings = Settings.load()
        connections = [found for role in settings.role_names for found in settings.connections(role)]
        for connection in connections:
            self.attempt(connection.check, "warning")
        if not connections:
            self.report("note", "no_model")

    def search_model(self) -> None:
        choice = embedder.chosen()
        if not choice.semantic:
            self.report("note", "keywords_only")
        elif not embedder.supported():
            raise UserError("search.unsupported")
        elif not choice.present:
            raise UserError("search.model_gone", path=choice.place)
