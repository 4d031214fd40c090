"""`meta/pipeline.json`: which stages are done, and the evidence for each."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import Field

from webnovel_tui.book import assets
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout
from webnovel_tui.workflows.pipeline.options import Options, Scope

# A stale stage ran to its end, and the book has changed since. An invalid one stopped part way.
Status = Literal["verified", "stale", "invalid"]


def hash_of(path: Path) -> str:
    """The hash of the file's text, which ignores line endings. Empty if it cannot be read."""
    try:
        return files.digest(files.read_text(path))
    except UserError:
        return ""


@dataclass
class Proof:
    """What the book's files say about a stage now. It holds when nothing is `missing`."""

    book: Book | None = None
    hashes: dict[str, str] = field(default_factory=dict)
    checkpoints: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    # The chapters that `days` resolved to, so that publishing a chapter later is not taken for drift.
    scope: Scope | None = None

    def note(self, path: Path, sha: str) -> None:
        assert self.book
        self.hashes[self.book.paths.relative(path)] = sha

    def need(self, path: Path, wanted: str | None = None) -> None:
        """The file must be there, and have this hash if one is given."""
        assert self.book
        sha, name = hash_of(path), self.book.paths.relative(path)
        if sha and wanted in (None, sha):
            self.hashes[name] = sha
        else:
            self.missing.append(t("pipeline.changed" if sha else "pipeline.gone", path=name))


class Evidence(OpenModel):
    stage: str = ""
    status: Status = "invalid"
    checked_at: str = Field(default_factory=files.now)
    message: str = ""
    scope: Scope = Scope()
    completed_chapters: int = 0
    artifacts: list[str] = Field(default_factory=list)
    hashes: dict[str, str] = Field(default_factory=dict)
    checkpoints: list[str] = Field(default_factory=list)
    missing: list[str] = Field(default_factory=list)

    def drift(self, proof: Proof) -> list[str]:
        """What no longer holds: the proof's own gaps, and files that are not as they were recorded."""
        changed = [name for name, sha in self.hashes.items() if proof.hashes.get(name, sha) != sha]
        return [*proof.missing, *(t("pipeline.changed", path=name) for name in changed)]


class Answered(OpenModel):
    question: str = ""
    answer: str = ""


class PipelineState(OpenModel):
    stages: list[str] = Field(default_factory=list)
    completed: list[str] = Field(default_factory=list)
    prompt: str = ""
    updated_at: str = ""
    evidence: dict[str, Evidence] = Field(default_factory=dict)
    # The prompt as it was given, and co-creation so far.
    idea: str = ""
    dialogue: list[Answered] = Field(default_factory=list)
    # The last note from the command line, so that resuming does not give it to a second chapter.
    note: str | None = None
    # The last run's options, for the IDE to resume it. The command line uses its own flags.
    request: Options | None = None

    def verified(self, stage: str, scope: Scope, proof: Proof) -> None:
        self.evidence[stage] = Evidence(
            stage=stage,
            status="verified",
            scope=proof.scope or scope,
            completed_chapters=len(proof.checkpoints),
            artifacts=list(proof.hashes),
            hashes=proof.hashes,
            checkpoints=proof.checkpoints,
        )
        self.completed = [name for name in self.stages if name in (*self.completed, stage)]

    def reopen(self, stage: str, missing: list[str], message: str = "", status: Status = "stale") -> None:
        self.evidence[stage] = Evidence(stage=stage, status=status, missing=missing, message=message)
        self.completed = [name for name in self.completed if name != stage]


def path(root: Path) -> Path:
    return Layout(root).meta / "pipeline.json"


def load(root: Path) -> PipelineState:
    try:
        return assets.load(PipelineState, path(root))
    except UserError as error:
        raise UserError("pipeline.broken_state", cause=error) from error


def save(root: Path, state: PipelineState) -> None:
    state.updated_at = files.now()
    files.write_json(path(root), state)
