"""The processing report: what one commit took from its chapter."""

from collections import Counter
from typing import Any

from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.facts.kinds import Introduction


def report(commit: Commit) -> dict[str, Any]:
    facts, extraction = facts_of(commit), commit.extraction_result
    kinds = Counter(fact.kind for fact in facts)
    introduced = {fact.subject for fact in facts if isinstance(fact, Introduction) and fact.name}
    adopted = {mention: one.id for mention, one in commit.disambiguation_result.decisions.items()}
    return {
        "chapter": commit.number,
        "entities_appeared": kinds["appearance"],
        "entities_new": len(introduced),
        "state_changes": kinds["state"],
        "relationships_new": kinds["relation"],
        "account_entries": kinds["account"],
        "secrets": kinds["secret"],
        "unused": [row.model_dump() for row in extraction.unused],
        "events": len(extraction.accepted_events),
        "scenes_chunked": len(extraction.scenes),
        "held": len(facts_of(commit, held=True)),
        "uncertain": [
            item.model_dump(include={"mention", "candidates", "confidence"})
            | {"adopted": adopted.get(item.mention) or None}
            for item in extraction.uncertain
        ],
        "warnings": commit.warnings(),
        "errors": [f"{name}: {s}" for name, s in commit.projection_status.items() if s.startswith("failed")],
    }
