"""`Task` is one chapter on its way through the steps. `StepState` is what they keep in its `steps.json`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import Field

from webnovel_tui.book import daily_tally
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.checks.finding import Finding
from webnovel_tui.commits.artifacts import Fulfillment, Issue
from webnovel_tui.errors import ChapterChanged, NeedsAuthor, UserError
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Call, Gateway
from webnovel_tui.storage import files
from webnovel_tui.text import diff
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.project import Project

# From the most thorough to the least.
Mode = Literal["default", "fast", "minimal"]
MODES: tuple[Mode, ...] = get_args(Mode)
TakeStatus = Literal["open", "accepted", "rejected"]
# For estimates: the role, the characters of its prompt besides the chapter, and those of its reply.
CALL_SIZES = {
    "review": ("reviewer", 3500, 900),
    "polish": ("polisher", 600, 900),
    "read": ("extractor", 4500, 3000),
}
_UPDATING = threading.RLock()


def saved_mode(book: Book) -> Mode:
    """The mode that the author chose for this book's steps, wherever they are run."""
    saved = (book.config.model_extra or {}).get("step_mode")
    return next((mode for mode in MODES if mode == saved), "default")


class BriefEdit(OpenModel):
    """The author's change to the brief, kept apart so that it survives a rebuild."""

    after: str = ""
    removed: list[str] = Field(default_factory=list)
    added: list[str] = Field(default_factory=list)


class Take(OpenModel):
    number: int
    attempt: int
    brief_sha256: str = ""
    model: str = ""
    finished: bool = True
    status: TakeStatus = "open"


class ReviewRecord(OpenModel):
    text: str
    # A hash of the outline and facts that it was judged against.
    inputs: str = ""
    # One of MODES, or rules.
    mode: str
    by_hand: bool = False
    # The text of the commit that was live at the time.
    base_sha256: str = ""
    issues: list[Issue] = Field(default_factory=list)
    nodes: Fulfillment = Field(default_factory=Fulfillment.of)
    summary: str = ""
    # The rule and quotation of each warning that the reviewer was shown, and did not confirm.
    rejected: list[tuple[str, str]] = Field(default_factory=list)
    approved: bool = False
    # Later texts for which it still stands, such as the polished one: their hashes, and the latest in full.
    stands_for: list[str] = Field(default_factory=list)
    carried_to: str = ""
    # The hashes of the text before and after Step 4.
    polish: tuple[str, str] | None = None


class StepState(OpenModel):
    note: str = ""
    pins: list[str] = Field(default_factory=list)
    brief_edits: list[BriefEdit] = Field(default_factory=list)
    brief_approved: str = ""
    takes: list[Take] = Field(default_factory=list)
    attempts: dict[str, int] = Field(default_factory=dict)
    review: ReviewRecord | None = None
    # Reasons, by the words of the finding that was waived.
    waivers: dict[str, str] = Field(default_factory=dict)
    # The author's corrections to the proposed summary and signals, until they are committed.
    digest: dict[str, str] = Field(default_factory=dict)
    # The hashes of the texts in which a model has tried, unattended, to mend a blocker.
    fixed_from: list[str] = Field(default_factory=list)
    # The hashes of texts that hold no word of the author's.
    generated: list[str] = Field(default_factory=list)


@dataclass
class Task:
    project: Project
    number: int
    job: Job = field(default_factory=Job)
    mode: Mode = "default"
    # Use no model, even if one is set up.
    by_hand: bool = False
    # For a run of several chapters, which shares one budget.
    shared_gateway: Gateway | None = None
    # A cache of rule findings by text. It never expires, so only a task that runs straight through has one.
    findings: dict[str, list[Finding]] | None = None
    # False where everything is approved in advance. A high continuity warning is then only reported.
    stops_for_warnings: bool = True

    @cached_property
    def gateway(self) -> Gateway:
        return self.shared_gateway or Gateway(self.book.root, self.job)

    @property
    def book(self) -> Book:
        return self.project.book

    @property
    def label(self) -> str:
        return self.book.label(self.number)

    @property
    def text(self) -> str:
        return self.book.text(self.number)

    @property
    def place(self) -> str:
        return self.book.paths.relative(self.book.path_for(self.number))

    def require_sound(self) -> None:
        """Refuse a chapter whose file was emptied or damaged, which would otherwise be drafted over."""
        self.project.require_settled()
        if (file := self.book.chapter(self.number)) and self.book.is_damaged(file):
            raise self.book.damage_error(self.number)

    def written(self) -> str:
        """The text, for a step that cannot do without it."""
        self.require_sound()
        if not count(text := self.text):
            raise UserError("ledger.no_text", chapter=self.label, path=self.place)
        return text

    @property
    def folder(self) -> Path:
        return self.book.work_dir(self.number)

    def can_ask(self, role: str) -> bool:
        return not self.by_hand and self.gateway.available(role)

    def call(self, role: str, template: str, step: str, size: int, **values: Any) -> Call:
        attempt = self.work.attempts.get(template, 0)
        return Call(role, template, values, self.folder / "calls", step, self.number, attempt, size)

    def try_again(self, template: str) -> None:
        """The next call is a new one, even with the same prompt."""
        with self.updating() as work:
            work.attempts[template] = work.attempts.get(template, 0) + 1

    @property
    def work(self) -> StepState:
        # Merely looking at a chapter must not give it an id.
        known = self.number in self.book.identities.ids and (self.folder / "steps.json").exists()
        return files.read_model(StepState, self.folder / "steps.json") if known else StepState()

    @contextmanager
    def updating(self) -> Iterator[StepState]:
        self.book.require_writable()
        with _UPDATING:
            work = self.work
            yield work
            files.write_if_changed(
                self.folder / "steps.json", files.json_bytes(work.model_dump(exclude_defaults=True))
            )

    @property
    def origin(self) -> str:
        return "model" if files.digest(self.text) in self.work.generated else "author"

    @property
    def drafted_by_model(self) -> bool:
        """Unlike `origin`, it stays true after the author has edited the draft."""
        return self.origin == "model" or any(take.status == "accepted" for take in self.work.takes)

    def require_unpublished(self) -> None:
        if self.book.published(self.number):
            raise NeedsAuthor("write.published", chapter=self.label)

    def replace_text(self, old: str, new: str, reason: str, *, generated: bool) -> None:
        """Refuses unless the chapter is still `old`. The old text goes to history."""
        if new == old:
            return
        self.require_unpublished()
        if self.project.unsaved(self.number) or self.text != old:
            raise ChapterChanged("write.changed_meanwhile", chapter=self.label)
        self.book.write_chapter(self.number, new, reason)
        if generated:
            daily_tally.record_generated(self.book, diff.amount(old, new, "added"))
