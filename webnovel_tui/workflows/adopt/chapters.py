"""Converting webnovel-writer's data on each chapter: scenes, summary, hook, score and uncertain names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from webnovel_tui.commits.artifacts import Decision, Review, as_uncertain
from webnovel_tui.commits.commit import Commit
from webnovel_tui.facts.kinds import as_text
from webnovel_tui.interchange.extraction import Scene
from webnovel_tui.interchange.legacy_stores import (
    LegacyStores,
    Row,
    listed,
    mapping,
    real,
    records,
    unpacked,
    whole,
)
from webnovel_tui.interchange.rows import pick
from webnovel_tui.workflows.adopt.record import SOURCE, AdoptedRecord


def convert(old: LegacyStores, record: AdoptedRecord) -> None:
    """Each part fills a gap, and never replaces what a commit says."""

    def of_chapters(rows: Iterable[Row]) -> Iterator[tuple[Commit, Row]]:
        found = ((record.accepted.get(whole(row.get("chapter"))), row) for row in rows)
        return ((commit, row) for commit, row in found if commit)

    for number, commit in record.accepted.items():
        extraction = commit.extraction_result
        extraction.summary_text = extraction.summary_text or old.summaries.get(number, "")
    for commit, row in of_chapters(old.tables["chapters"]):
        extraction = commit.extraction_result
        extraction.summary_text = extraction.summary_text or as_text(row["summary"])
        if commit.number in record.from_stores:
            extraction.chapter_meta |= {key: row[key] for key in ("title", "location") if row[key]}
    metas = mapping(old.state, "chapter_meta")
    for commit, row in of_chapters({"chapter": key, "meta": meta} for key, meta in metas.items()):
        commit.extraction_result.chapter_meta = mapping(row["meta"]) | commit.extraction_result.chapter_meta
    for commit, row in of_chapters(records(mapping(old.state, "strand_tracker").get("history"))):
        extraction = commit.extraction_result
        extraction.dominant_strand = extraction.dominant_strand or as_text(pick(row, "dominant", "strand"))
    for commit, row in of_chapters(old.tables["chapter_reading_power"]):
        _reading_power(commit, row)
    for commit, row in of_chapters(old.tables["samples"]):
        sample = {key: row[key] for key in ("id", "scene_type", "content", "score")}
        samples = commit.extraction_result.chapter_meta.setdefault("style_samples", [])
        samples.append(sample | {"tags": unpacked(row["tags"])})
    scenes = defaultdict(list)
    for commit, row in of_chapters(old.tables["scenes"]):
        scenes[commit.number].append(_scene(row))
    for number, found in scenes.items():
        extraction = record.commits[number].extraction_result
        extraction.scenes = extraction.scenes or sorted(found, key=lambda scene: scene.index)
    _scores(old, record)
    for commit, row in of_chapters(records(old.state.get("disambiguation_warnings"))):
        _add_uncertain_name(commit, row, as_text(pick(row, "chosen_id", "suggested_id")))
    for commit, row in of_chapters(records(old.state.get("disambiguation_pending"))):
        _add_uncertain_name(commit, row, "")


def _scene(row: Row) -> Scene:
    return Scene(
        index=whole(row["scene_index"]),
        start_line=whole(row["start_line"]),
        end_line=whole(row["end_line"]),
        location=as_text(row["location"]),
        summary=as_text(row["summary"]),
        characters=[as_text(name) for name in listed(unpacked(row["characters"]))],
    )


def _reading_power(commit: Commit, row: Row) -> None:
    meta = commit.extraction_result.chapter_meta
    hook = {key: row[f"hook_{key}"] for key in ("type", "strength") if row[f"hook_{key}"]}
    given = meta.get("hook")
    meta["hook"] = hook | ({"content": given} if isinstance(given, str) else mapping(given))
    for key in ("coolpoint_patterns", "micropayoffs", "hard_violations", "soft_suggestions"):
        if found := listed(unpacked(row[key])):
            meta.setdefault(key, found)
    if row["is_transition"]:
        meta.setdefault("is_transition", True)


def _scores(old: LegacyStores, record: AdoptedRecord) -> None:
    """v5 reviews several chapters at once. The review that covers the fewest chapters wins."""
    spans = [(whole(r["start_chapter"]), whole(r["end_chapter"]), r) for r in old.tables["review_metrics"]]
    for first, last, row in sorted(spans, key=lambda span: span[0] - span[1]):
        scores = {
            "overall_score": real(row["overall_score"]),
            "dimension_scores": mapping(unpacked(row["dimension_scores"])),
        }
        for number in record.from_stores.intersection(range(first, min(last, record.last) + 1)):
            review = {"blocking_count": 0, "summary": as_text(row["notes"]), **scores}
            record.commits[number].review_result = Review.model_validate(review)


def _add_uncertain_name(commit: Commit, row: Row, chosen: str) -> None:
    """The tool accepted the chapter with this name unsettled. It stays accepted; the name is queued."""
    item = as_uncertain({key: value for key, value in row.items() if value})
    extraction, result = commit.extraction_result, commit.disambiguation_result
    if any(known.mention == item.mention for known in extraction.uncertain):
        return
    item.suggested = chosen or item.suggested
    extraction.uncertain.append(item)
    (result.warnings if chosen else result.pending).append(item.model_dump(exclude_defaults=True))
    if chosen:
        result.decisions[item.mention] = Decision(id=chosen, by=SOURCE)
