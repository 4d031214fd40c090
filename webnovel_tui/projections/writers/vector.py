"""The vector writer: a commit's passages in `vectors.db`. Embeddings follow in the background."""

from collections.abc import Iterator

from webnovel_tui.facts.kinds import Alias, Appearance, DebtStep, Fact
from webnovel_tui.facts.wording import describe
from webnovel_tui.projections.recorded_chapter import RecordedChapter
from webnovel_tui.projections.search.chunking import passages, summary_id
from webnovel_tui.projections.search.store import Chunk, SearchStore
from webnovel_tui.storage import files
from webnovel_tui.text.prose import line_of

PREFIX = "commit:"


def key(number: int) -> str:
    return f"{PREFIX}{number}"


def signatures(store: SearchStore) -> dict[int, str]:
    return {
        int(name[len(PREFIX) :]): mark for name, mark in store.stamps().items() if name.startswith(PREFIX)
    }


def write(store: SearchStore, chapter: RecordedChapter, signature: str) -> str:
    # An entry with no passages still records that this chapter has been seen.
    if signature:
        store.put(key(chapter.number), signature, _chunks(chapter))
    else:
        store.remove(key(chapter.number))
    return "done" if chapter.accepted else "skipped"


def _worth_finding(fact: Fact) -> bool:
    if isinstance(fact, Alias):
        return not fact.removed
    return not isinstance(fact, Appearance | DebtStep) and fact.source != "settings"


def _chunks(chapter: RecordedChapter) -> Iterator[Chunk]:
    number, parent = chapter.number, summary_id(chapter.number)
    if accepted := chapter.accepted:
        if chapter.digest.summary:
            yield Chunk(parent, number, "summary", chapter.digest.summary, f"summaries/ch{number:04d}.md")
        scenes = [(scene.start_line, scene.end_line) for scene in accepted.extraction_result.scenes]
        yield from passages(chapter.text, number, scenes, chapter.path)
    for fact in chapter.facts:
        if _worth_finding(fact):
            text = describe(fact, chapter.name, chinese=True)
            if fact.note and fact.note not in text:
                text += f"（{fact.note}）"
            name = f"ch{number:04d}_{fact.kind}_{files.digest(text)[:12]}"
            line = line_of(chapter.text, fact.quote)
            yield Chunk(name, number, "fact", text, source=chapter.path, parent=parent, line=line)
