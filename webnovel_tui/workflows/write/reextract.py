"""Step 5.1 for a chapter that was edited: keep the facts whose sentences survive, and read what changed."""

from webnovel_tui.commits import evidence
from webnovel_tui.commits.commit import Commit
from webnovel_tui.facts.wording import describe
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.interchange.rows import AccountRow, ExtractionRow
from webnovel_tui.interchange.summary import digest_of
from webnovel_tui.text import inline_notes, prose
from webnovel_tui.text.diff import Hunk
from webnovel_tui.text.similarity import closest
from webnovel_tui.workflows.write import extract, rewording, rule_extract
from webnovel_tui.workflows.write.task import Task

# How alike a sentence must stay to count as the same one with a slip mended.
_MENDED_SLIP = 0.8


def read_again(task: Task, live: Commit, old: str, text: str, hunks: list[Hunk]) -> Extraction:
    old, text = inline_notes.removed(old), inline_notes.removed(text)
    kept, has_model = live.artifacts().extraction, task.can_ask("extractor")
    gone = _drop_unsupported(task, kept, old, text)
    evidence.requote(kept, old, text)
    kept.uncertain = [item for item in kept.uncertain if item.mention in text or item.mention not in old]
    if not has_model:
        # Rules cannot tell whether such a fact still holds, so the author is asked.
        kept.held = kept.held or Extraction(source=kept.source)
        for section, item in gone:
            getattr(kept.held, section).append(item)
        by_rules = Extraction(
            source="rule",
            entities_appeared=rule_extract.appearances(task, text),
            uncertain=[item for item in rule_extract.shared_names(task, text) if item.mention not in old],
        )
        return _joined(kept, by_rules, text)
    listed = [
        (section, item)
        for section, items in kept.sections()
        if section != "entities_appeared"
        for item in items
    ]
    before = {
        "summary": digest_of(kept).summary,
        "facts": [_in_words(live, item) for _, item in listed],
        "removed": prose.shorten(" ".join(hunk.old for hunk in hunks), 1500),
    }
    changed = "\n".join(hunk.new.strip("\n") for hunk in hunks if hunk.new.strip())
    found, retracted = extract.ask(task, *extract.call(task, changed or "（只有删减）", before), text)
    for place in sorted(set(retracted)):
        if 0 < place <= len(listed):
            section, item = listed[place - 1]
            setattr(kept, section, [other for other in getattr(kept, section) if other is not item])
    return _joined(kept, found, text)


def _drop_unsupported(task: Task, kept: Extraction, old: str, text: str) -> list[tuple[str, ExtractionRow]]:
    """An introduction or an appearance needs only the name. Any other fact needs its sentence."""
    gone = []
    for section, items in kept.sections():
        for item in list(items):
            named = [name for name in item.proving_names(kept.names) if len(name) > 1 and name in old]
            quoted = bool(item.quote) and item.quote in old
            if (
                any(name in text for name in named)
                or not (quoted or named)
                or (quoted and _survives(task, item, text))
            ):
                continue
            items.remove(item)
            if section != "entities_appeared":
                gone.append((section, item))
    return gone


def _survives(task: Task, item: ExtractionRow, text: str) -> bool:
    """With no model to read it again, a mended typing slip must not cost a fact."""
    if prose.locate(text, item.quote):
        return True
    if task.can_ask("extractor"):
        return False
    new = closest(item.quote, prose.sentences(text), _MENDED_SLIP)
    stated = [
        value
        for value in item.model_dump(exclude={"quote"}).values()
        if isinstance(value, str) and value in item.quote
    ]
    roster = task.project.ledger.roster
    if not new or not all(value in new for value in stated):
        return False
    return not rewording.changed_key_words(roster, task.number, item.quote, new)


def _in_words(live: Commit, item: ExtractionRow) -> str:
    names = live.extraction_result.names
    return "；".join(describe(fact, lambda one: names.get(one, one), chinese=True) for fact in item.facts())


def _same_payment(new: AccountRow, old: AccountRow, text: str) -> bool:
    first, second = (prose.locate(text, row.quote) for row in (new, old))
    overlap = bool(first and second) and (first in second or second in first)
    return overlap and (new.change or None, new.balance) == (old.change or None, old.balance)


def _joined(kept: Extraction, found: Extraction, text: str) -> Extraction:
    for part in (kept, found):
        for row in part.rows():
            row.source = row.source or part.source
    # A changed paragraph is read whole, so a payment in a sentence that it kept comes back a second time.
    for paid in kept.accounts:
        again = (row for row in found.accounts if _same_payment(row, paid, text))
        if twin := next(again, None):
            found.accounts.remove(twin)
    for section, items in kept.sections():
        items += getattr(found, section)
    kept.unused += found.unused
    for event in kept.accepted_events:
        event.event_id = ""
    # Changes apply in the order of the chapter.
    for rows in (kept.state_deltas, kept.relationships_new, kept.accounts, kept.secrets):
        rows.sort(key=lambda row: text.find(prose.locate(text, row.quote)))
    kept.entities_appeared = list({seen.id: seen for seen in reversed(kept.entities_appeared)}.values())[::-1]
    kept.uncertain = list({item.mention: item for item in (*found.uncertain, *kept.uncertain)}.values())
    kept.source = "model" if found.source == "model" else kept.source
    kept.summary_text = found.summary_text or kept.summary_text
    kept.handoff = found.handoff or kept.handoff
    kept.chapter_meta |= {
        key: value
        for key, value in found.chapter_meta.items()
        if isinstance(value, dict) and any(value.values())
    }
    return kept
