"""A chapter's commit, and the verdict on it."""

from typing import Any, Literal

from pydantic import Field, model_validator

from webnovel_tui.book.config import OpenModel
from webnovel_tui.commits.artifacts import Artifacts, Disambiguation, Fulfillment, Review, as_uncertain
from webnovel_tui.i18n import t
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.storage import files

WRITERS = ("state", "index", "summary", "memory", "vector")


class Meta(OpenModel):
    schema_version: str = "story-system/v1"
    chapter: int
    status: Literal["accepted", "rejected"]
    chapter_id: str = ""
    revision: int = 0
    # The revision that this one replaced, which undo returns to.
    previous: int = 0
    text_sha256: str = Field(default="", pattern="^[0-9a-f]*$")
    committed_at: str = ""
    imported: bool = False
    # Who wrote the text: author, model or import.
    origin: str = "author"
    accrues_interest: bool = False


class Commit(OpenModel):
    meta: Meta
    contract_refs: dict[str, Any] = Field(default_factory=dict)
    provenance: dict[str, Any] = Field(default_factory=dict)
    outline_snapshot: dict[str, Any] = Field(default_factory=dict)
    review_result: Review = Field(default_factory=lambda: Artifacts().review)
    fulfillment_result: Fulfillment = Field(default_factory=Fulfillment.of)
    disambiguation_result: Disambiguation = Field(default_factory=lambda: Disambiguation(pending=[]))
    extraction_result: Extraction
    projection_status: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_v6_0(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "extraction_result" in data:
            return data
        data = dict(data)
        return data | {"extraction_result": {k: data.pop(k) for k in Extraction.model_fields if k in data}}

    @property
    def number(self) -> int:
        return self.meta.chapter

    @property
    def accepted(self) -> bool:
        return self.meta.status == "accepted"

    def artifacts(self) -> Artifacts:
        copy = self.model_copy(deep=True)
        return Artifacts(
            copy.extraction_result, copy.review_result, copy.fulfillment_result, copy.disambiguation_result
        )

    def again(self, **meta: Any) -> "Commit":
        """The same verdict and facts, as a new version."""
        changed = self.meta.model_copy(update={"committed_at": files.now(), **meta})
        return self.model_copy(
            update={"meta": changed, "projection_status": dict.fromkeys(WRITERS, "pending")}
        )

    def document(self) -> dict[str, Any]:
        data = self.model_dump(exclude={"extraction_result", "projection_status"})
        return data | {
            "extraction_result": self.extraction_result.document(),
            "projection_status": self.projection_status,
        }

    def reasons(self) -> list[str]:
        """Why it was rejected, in the author's words."""
        found = self.review_result.reasons() + self.fulfillment_result.reasons()
        pending = map(as_uncertain, self.disambiguation_result.pending)
        return found + [t("ledger.reason_pending", mention=item.mention) for item in pending]

    def warnings(self) -> list[str]:
        name = self.extraction_result.names.get
        adopted = [
            t(
                "ledger.warning",
                mention=item.mention,
                entity=name(item.suggested, item.suggested),
                confidence=item.confidence,
            )
            for item in map(as_uncertain, self.disambiguation_result.warnings)
        ]
        return adopted + [row.text() for row in self.extraction_result.unused]


def build_commit(number: int, volume: int, artifacts: Artifacts, **meta: Any) -> Commit:
    """Build the commit. A blocker, a missed outline node or a pending name rejects it."""
    rejected = (
        artifacts.review.blocking_count
        or artifacts.fulfillment.missed_nodes
        or artifacts.disambiguation.pending
    )
    artifacts.extraction.number_events(number)
    nodes = {"planned_nodes", "covered_nodes", "missed_nodes", "extra_nodes"}
    return Commit(
        meta=Meta(
            chapter=number,
            status="rejected" if rejected else "accepted",
            committed_at=files.now(),
            **meta,
        ),
        contract_refs=contract_refs(number, volume),
        provenance={
            "write_fact_role": "chapter_commit",
            "projection_role": "derived_read_models",
            "legacy_state_role": "projection_only",
        },
        outline_snapshot=artifacts.fulfillment.model_dump(include=nodes),
        review_result=artifacts.review,
        fulfillment_result=artifacts.fulfillment,
        disambiguation_result=artifacts.disambiguation,
        extraction_result=artifacts.extraction,
        projection_status=dict.fromkeys(WRITERS, "pending"),
    )


def contract_refs(number: int, volume: int) -> dict[str, str]:
    return {
        "master": "MASTER_SETTING.json",
        "volume": f"volume_{volume:03d}.json",
        "chapter": f"chapter_{number:03d}.json",
        "review": f"chapter_{number:03d}.review.json",
    }
