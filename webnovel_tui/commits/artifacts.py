"""The four inputs to a commit's verdict: extraction, review, outline fulfillment and disambiguation."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import Field, StrictInt, model_validator

from webnovel_tui.book.config import LenientModel
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.interchange.extraction import SECTIONS, V5_SECTIONS, Extraction, Uncertain
from webnovel_tui.storage import files

PENALTIES = {"critical": 35, "high": 15, "medium": 6, "low": 2}
FILES = {
    "review": "review_results.json",
    "fulfillment": "fulfillment_result.json",
    "disambiguation": "disambiguation_result.json",
    "extraction": "extraction_result.json",
}


class Issue(LenientModel):
    severity: str = "medium"
    category: str = "other"
    location: str = ""
    description: str = ""
    evidence: str = ""
    fix_hint: str = ""
    blocking: bool = False
    # Ours: who found it, the fact it conflicts with, and what became of it.
    source: str = "supplied"
    rule: str = ""
    conflicts_with: str = ""
    conflict_chapter: int = 0
    conflict_quote: str = ""
    held: bool = False
    waived: str = ""
    fixed: bool = False
    # A rule's warning that the reviewer was shown, and did not confirm.
    rejected: bool = False

    @model_validator(mode="after")
    def _critical_blocks(self) -> "Issue":
        if "blocking" not in self.model_fields_set:
            self.blocking = self.severity == "critical"
        return self

    @property
    def open(self) -> bool:
        return not (self.held or self.waived or self.fixed or self.rejected)

    @property
    def blocks(self) -> bool:
        return self.blocking and self.open


class Review(LenientModel):
    blocking_count: StrictInt = Field(ge=0)
    issues: list[Issue] = Field(default_factory=list)
    summary: str = ""
    review_skipped: bool = False
    # default, fast, minimal, or rules when no model reviewed it.
    review_mode: str = ""
    reviewed_sha256: str = ""
    overall_score: float | None = None

    @property
    def score(self) -> float | None:
        """None if only rules reviewed the chapter, since they would give almost any chapter a high score."""
        if self.overall_score is not None or self.review_skipped or self.review_mode == "rules":
            return self.overall_score
        counted = (issue for issue in self.issues if not (issue.held or issue.fixed or issue.rejected))
        return max(0, 100 - sum(PENALTIES.get(issue.severity, PENALTIES["medium"]) for issue in counted))

    def reasons(self) -> list[str]:
        """Why it blocks a commit. Another tool's review may give a count and list nothing."""
        if not self.blocking_count:
            return []
        listed = [t("ledger.reason_blocker", what=issue.description) for issue in self.issues if issue.blocks]
        return listed or [t("ledger.reason_blockers", count=self.blocking_count)]


class Fulfillment(LenientModel):
    planned_nodes: list[Any]
    covered_nodes: list[Any]
    missed_nodes: list[Any]
    extra_nodes: list[Any]
    # Nobody checked these. They neither block nor count as covered.
    unchecked_nodes: list[Any] = Field(default_factory=list)
    waived_nodes: list[Any] = Field(default_factory=list)

    @classmethod
    def of(cls, planned: list[str] | None = None) -> "Fulfillment":
        nodes = planned or []
        return cls(
            planned_nodes=nodes, covered_nodes=[], missed_nodes=[], extra_nodes=[], unchecked_nodes=nodes
        )

    def reasons(self) -> list[str]:
        return [t("ledger.reason_missed", node=node) for node in self.missed_nodes]


class Decision(LenientModel):
    """Who a mention is. With no id, it and its facts are ignored."""

    id: str = ""
    by: str = "model"
    new_name: str = ""
    new_type: str = ""
    alias: bool = False


class Disambiguation(LenientModel):
    pending: list[Any]
    warnings: list[Any] = Field(default_factory=list)
    decisions: dict[str, Decision] = Field(default_factory=dict)


def as_uncertain(item: Any) -> Uncertain:
    """Other tools give a pending name any shape."""
    try:
        found = Uncertain.model_validate(item)
    except ValueError:
        found = Uncertain()
    found.mention = found.mention or str(item)
    return found


@dataclass
class Artifacts:
    extraction: Extraction = field(default_factory=Extraction)
    review: Review = field(default_factory=lambda: Review(blocking_count=0, review_skipped=True))
    fulfillment: Fulfillment = field(default_factory=Fulfillment.of)
    disambiguation: Disambiguation = field(default_factory=lambda: Disambiguation(pending=[]))


def read_artifacts(folder: Path) -> Artifacts:
    path = folder / FILES["extraction"]
    data = files.read_json(path, hand_edited=True)
    extraction = files.validate(Extraction, data, path)
    # Facts nested under some other key would otherwise commit as an empty chapter.
    if not data.keys() & {*V5_SECTIONS, *SECTIONS}:
        raise UserError("ledger.no_sections", path=path)
    # Only our own model call may claim to be one.
    extraction.source = "supplied"
    extraction.name_unknown_sections()
    return Artifacts(
        extraction,
        files.read_model(Review, folder / FILES["review"], hand_edited=True),
        files.read_model(Fulfillment, folder / FILES["fulfillment"], hand_edited=True),
        files.read_model(Disambiguation, folder / FILES["disambiguation"], hand_edited=True),
    )
