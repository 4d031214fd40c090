"""Splits a commit in two, or joins it with the next, with no model. Each fact follows its sentence."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from webnovel_tui.checks import passages
from webnovel_tui.checks.fact_changes import slot_of
from webnovel_tui.commits.artifacts import as_uncertain
from webnovel_tui.commits.commit import Commit
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.facts.accounts import Account, accounts, entry_of
from webnovel_tui.facts.amounts import tidy, unit_key
from webnovel_tui.facts.attributes import Declared
from webnovel_tui.facts.kinds import AccountEntry, Fact, Knowledge, Relation, State
from webnovel_tui.interchange import summary
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.interchange.rows import AdvanceRow, AppearanceRow, ExtractionRow
from webnovel_tui.text import prose, similarity

Halves = tuple[str, str]
_ENDING = ("hook", "ending")


def missing_steps(wanted: Sequence[Fact], found: Sequence[Fact], declared: Declared) -> list[Fact]:
    """The facts to add after `found` so that it ends in the same state as `wanted`."""

    def last_by_slot(facts: Sequence[Fact]) -> dict[tuple[str, ...], Fact]:
        ordered = (fact for fact in facts if isinstance(fact, State | Relation | Knowledge))
        return {
            slot_of(f, declared): f for f in ordered if not (isinstance(f, State) and entry_of(f, declared))
        }

    def balances(facts: Sequence[Fact]) -> dict[tuple[str, str], Account]:
        entries = (fact for fact in facts if isinstance(fact, AccountEntry | State))
        return {(one.entity, unit_key(one.unit)): one for one in accounts(entries, declared)}

    have, steps = last_by_slot(found), list[Fact]()
    for slot, fact in last_by_slot(wanted).items():
        last = have.get(slot)
        if last is None or last.identity() != fact.identity():
            if isinstance(fact, State) and isinstance(last, State) and not fact.op:
                fact = replace(fact, old=last.value)
            steps.append(fact)
    sums = balances(found)
    for key, account in balances(wanted).items():
        if key in sums and (short := tidy(account.balance - sums[key].balance)):
            steps.append(AccountEntry(account.entity, account.unit, change=short, source="rule"))
    return steps


def _add_missing_steps(
    commit: Commit, wanted: Sequence[Fact], declared: Declared, before: Sequence[Fact] = ()
) -> None:
    """Add facts so that the commit ends as `wanted` does.

    Facts are ordered by section, not by sentence, so moving them can change which is last.
    """
    for fact in missing_steps(wanted, [*before, *facts_of(commit)], declared):
        commit.extraction_result.add(fact)


def _plain_summary(commit: Commit) -> Commit:
    """A copy whose summary is prose alone. Another tool keeps signals and loop steps inside it."""
    commit = commit.model_copy(deep=True)
    extraction = commit.extraction_result
    digest = summary.digest_of(extraction)
    if extraction.summary_text.strip() != digest.summary:
        extraction.loops_advanced += [AdvanceRow(content=one) for one in summary.advanced_loops(extraction)]
        summary.amend(extraction, digest._asdict())
    return commit


def half_of(quote: str, words: str, halves: Halves) -> int:
    """0 or 1: the half that contains the quotation, or else the one that is more like it or `words`."""
    for side, text in enumerate(halves):
        if quote and prose.locate(text, quote):
            return side
    first, second = (similarity.share(quote or words, text) for text in halves)
    return 1 if second > first else 0


def _words(item: ExtractionRow, names: dict[str, str]) -> str:
    def strings(data: Any) -> list[str]:
        if isinstance(data, dict):
            return [one for value in data.values() for one in strings(value)]
        return [names.get(data, data)] if isinstance(data, str) else []

    found = strings(item.model_dump(exclude={"source", "event_type", "event_id", "field", "old"}))
    return " ".join(word for word in found if not word.isascii())


def _distribute_rows(whole: Extraction, parts: Sequence[Extraction], read: str, halves: Halves) -> None:
    for section, items in whole.sections():
        for part in parts:
            setattr(part, section, [])
        for item in items:
            called = [name for name in item.proving_names(whole.names) if name]
            sides = [side for side, text in enumerate(halves) if any(name in text for name in called)]
            home = half_of(item.quote, _words(item, whole.names), halves)
            # Someone appears in each half that names them, and is introduced in the first that does.
            for side in (sides if isinstance(item, AppearanceRow) else sides[:1]) or [home]:
                copy, text = item.model_copy(deep=True), halves[side]
                if item.quote and item.quote in read and item.quote not in text:
                    named = (prose.sentence_with(text, name) for name in called)
                    copy.quote = next(filter(None, named), "") or passages.likeliest(text, item.quote, 0)
                getattr(parts[side], section).append(copy)


def _cut_summary(text: str, halves: Halves) -> Halves:
    sentences = list(prose.sentences(text))
    leaning = [similarity.share(one, halves[0]) - similarity.share(one, halves[1]) for one in sentences]
    cut = max(range(len(sentences) + 1), key=lambda place: (sum(leaning[:place]), place))
    return "".join(sentences[:cut]), "".join(sentences[cut:])


def split(commit: Commit, whole: str, halves: Halves, declared: Declared) -> tuple[Commit, Commit]:
    """`whole` is the text that was committed, and `halves` are the texts of the two new commits."""
    commit = _plain_summary(commit)
    parts = commit.model_copy(deep=True), commit.model_copy(deep=True)
    source, (first, second) = commit.extraction_result, (part.extraction_result for part in parts)
    _distribute_rows(source, (first, second), whole, halves)
    if source.held and first.held and second.held:
        _distribute_rows(source.held, (first.held, second.held), whole, halves)
    used = {name for fact in facts_of(parts[0]) for name in fact.entities()}
    early = [d for d in second.entity_deltas if d.entity_id in used and not d.current]
    first.entity_deltas += [delta.model_copy(update={"quote": ""}) for delta in early]

    second.unused = []
    first.summary_text, second.summary_text = _cut_summary(source.summary_text, halves)
    first.handoff, first.chapter_meta = "", {k: v for k, v in first.chapter_meta.items() if k not in _ENDING}
    last, dropped = halves[0].count("\n"), whole.rstrip().count("\n") - halves[1].rstrip().count("\n")
    first.scenes = [scene for scene in first.scenes if scene.start_line <= last]
    second.scenes = [scene for scene in second.scenes if scene.end_line > last]
    for scene in first.scenes:
        scene.end_line = min(scene.end_line, last)
    for index, scene in enumerate(second.scenes, 1):
        scene.index, scene.end_line = index, scene.end_line - dropped
        scene.start_line = max(1, scene.start_line - dropped)

    for side, part in enumerate(parts):
        own, names, review = part.extraction_result, part.disambiguation_result, part.review_result
        stated = json.dumps(own.model_dump(exclude={"uncertain", "names"}), ensure_ascii=False)
        own.uncertain = [
            one
            for one in own.uncertain
            if half_of(one.context, one.mention, halves) == side
            or any(f'"{name}"' in stated for name in (one.mention, one.stand_in) if name)
        ]
        elsewhere = {one.mention for one in source.uncertain} - {one.mention for one in own.uncertain}
        for listed in (names.pending, names.warnings):
            listed[:] = [one for one in listed if as_uncertain(one).mention not in elsewhere]
        review.issues = [one for one in review.issues if half_of(one.evidence, "", halves) == side]
    # The outline stays with the first half, and a debt gains interest once.
    parts[1].fulfillment_result, parts[1].outline_snapshot = commit.fulfillment_result.of(), {}
    parts[1].meta.accrues_interest = False
    _add_missing_steps(parts[1], facts_of(commit), declared, facts_of(parts[0]))
    return parts


def conflicting_mentions(first: Commit, second: Commit) -> dict[str, str]:
    """New keys for mentions in the second commit that the first resolves to someone else."""
    ours, theirs = (one.disambiguation_result.decisions for one in (first, second))
    shared = {one.mention for one in first.extraction_result.uncertain} & {
        one.mention for one in second.extraction_result.uncertain
    }
    return {
        mention: f"{mention}（2）"
        for mention in shared
        if (mention in ours and ours[mention].id) != (mention in theirs and theirs[mention].id)
    }


def join(first: Commit, second: Commit, lines_before: int, declared: Declared) -> Commit:
    """`lines_before` is how far the second's lines have moved down."""
    wanted, document = [*facts_of(first), *facts_of(second)], json.dumps(second.document())
    for old, new in conflicting_mentions(first, second).items():
        document = document.replace(json.dumps(old), json.dumps(new))
    joined, second = _plain_summary(first), _plain_summary(Commit.model_validate_json(document))
    ours, theirs = joined.extraction_result, second.extraction_result
    for part in (ours, theirs):
        for row in part.rows():
            row.source = row.source or (part.source if ours.source != theirs.source else "")
    if theirs.held:
        ours.held = ours.held or Extraction(source=theirs.held.source)
    for into, added in ((ours, theirs), (ours.held, theirs.held)):
        for section, items in added.sections() if added else ():
            getattr(into, section).extend(items)
    for index, scene in enumerate(theirs.scenes, len(ours.scenes) + 1):
        scene.index = index
        scene.start_line, scene.end_line = scene.start_line + lines_before, scene.end_line + lines_before
    ours.scenes += theirs.scenes
    ours.unused += theirs.unused
    asked = {one.mention for one in ours.uncertain}
    ours.uncertain += [one for one in theirs.uncertain if one.mention not in asked]
    ours.summary_text += theirs.summary_text
    ours.handoff, ours.dominant_strand = theirs.handoff, ours.dominant_strand or theirs.dominant_strand
    ours.chapter_meta |= {
        k: v for k, v in theirs.chapter_meta.items() if k in _ENDING or k not in ours.chapter_meta
    }
    ours.names |= theirs.names

    names = joined.disambiguation_result
    names.decisions = second.disambiguation_result.decisions | names.decisions
    more = second.disambiguation_result
    names.pending.extend(one for one in more.pending if as_uncertain(one).mention not in asked)
    names.warnings.extend(one for one in more.warnings if as_uncertain(one).mention not in asked)
    joined.review_result.issues += second.review_result.issues
    for key in type(joined.fulfillment_result).model_fields:
        getattr(joined.fulfillment_result, key).extend(getattr(second.fulfillment_result, key))
    joined.outline_snapshot = joined.fulfillment_result.model_dump(include=set(joined.outline_snapshot))
    joined.meta.imported = first.meta.imported and second.meta.imported
    joined.meta.origin = first.meta.origin if first.meta.origin == second.meta.origin else "author"
    _add_missing_steps(joined, wanted, declared)
    return joined
