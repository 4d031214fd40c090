"""Reading a commit of webnovel-writer's. Its verdict stands, and no one value costs the chapter its facts."""

from pathlib import Path
from typing import Any

from webnovel_tui.book.salvage import salvaged
from webnovel_tui.commits.artifacts import Fulfillment
from webnovel_tui.commits.commit import Commit
from webnovel_tui.errors import UserError
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.interchange.legacy_stores import Row, listed, mapping, whole
from webnovel_tui.interchange.loose_rows import SECTION_NAMES, read_extraction
from webnovel_tui.storage import files

ADOPTED = "adopted_from"  # In a commit's provenance.
_REJECTED = ("reject", "fail", "block", "退回", "拒绝")
_ACCEPTED = ("accept", "commit", "pass", "approve", "done", "complete", "通过")


def read_commit(path: Path, number: int) -> Commit | None:
    """None for one that is ours already. Raises if the file is not a commit at all."""
    given = files.read_json(path, hand_edited=True)
    if ADOPTED in mapping(given, "provenance"):
        return None
    data = dict(mapping(given))
    # v6.0 and v6.1 keep the facts at the top level.
    flat = [key for key in data if key in Extraction.model_fields or key in SECTION_NAMES or key == "summary"]
    facts = mapping(data.pop("extraction_result", None) or data.pop("extraction", None))
    facts = facts or {key: data.pop(key) for key in flat}
    if not (facts or mapping(data, "meta")):
        raise UserError("adopt.not_a_commit", path=path)
    review = _review(data.get("review_result"))
    nodes = Fulfillment.of().model_dump() | _lists(mapping(data, "fulfillment_result"))
    names: Row = {"pending": []} | _lists(mapping(data, "disambiguation_result"))
    is_blocked = bool(review["blocking_count"] or nodes["missed_nodes"] or names["pending"])
    status = _status(str(mapping(data, "meta").get("status") or data.get("status")), is_blocked)
    data |= {
        "meta": mapping(data, "meta") | {"chapter": number, "status": status},
        "review_result": review,
        "fulfillment_result": nodes,
        "disambiguation_result": names,
        "extraction_result": {},
    }
    if not (commit := salvaged(Commit, data)[0]):
        raise UserError("adopt.not_a_commit", path=path)
    commit.extraction_result = read_extraction(facts)
    return commit


def _status(word: str, is_blocked: bool) -> str:
    """Where it gives none, the verdict is worked out as that tool would."""
    if any(stem in word.lower() for stem in _REJECTED):
        return "rejected"
    if any(stem in word.lower() for stem in _ACCEPTED):
        return "accepted"
    return "rejected" if is_blocked else "accepted"


def _lists(result: Row) -> Row:
    """A list of nodes or names may be null, or only a count."""
    return {
        key: listed(value) if key.endswith("_nodes") or key == "pending" else value
        for key, value in result.items()
    }


def _review(given: Any) -> Row:
    if not (review := mapping(given)):
        return {"blocking_count": 0, "review_skipped": True}
    issues = [one if isinstance(one, dict) else {"description": one} for one in listed(review.get("issues"))]
    blockers = sum(issue.get("blocking") is True for issue in issues)
    return review | {"issues": issues, "blocking_count": whole(review.get("blocking_count", blockers))}
