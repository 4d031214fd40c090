"""Merging the keyword ranking and the semantic ranking into one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from webnovel_tui.projections.search.query import Query, letters
from webnovel_tui.projections.search.store import ChunkKey, Hit, SearchStore, highlighted, story_order

DEPTH = 30  # How far down each ranking is read.
# Reciprocal rank fusion. With the usual 60, middling in both rankings beats first in one.
_DAMPING = 5


def by_meaning(store: SearchStore, query: Query, nearest: Iterable[tuple[ChunkKey, float]]) -> list[Hit]:
    """The passages for the nearest embeddings. One whose text is no longer in the store is skipped."""
    return [
        highlighted(chunk, query, similarity)
        for place, similarity in nearest
        for chunk in store.at(place)
        if query.allows(letters(chunk.text))
    ]


def fuse(keyword: Sequence[Hit], semantic: Sequence[Hit], limit: int) -> list[Hit]:
    """Exact keyword hits rank before all others."""
    fused: dict[tuple[object, ...], Hit] = {}
    for ranking in (keyword, semantic):
        for rank, hit in enumerate(ranking, 1):
            key = (hit.chapter, hit.id, hit.source, hit.text)
            seen = fused.get(key) or replace(hit, score=0.0)
            fused[key] = replace(seen, score=seen.score + 1 / (_DAMPING + rank))
    return sorted(fused.values(), key=lambda hit: (not hit.exact, -hit.score, story_order(hit)))[:limit]
