"""The passages of a book and their keyword index.

Ranking is BM25, computed here and not by FTS5, whose statistics would let chapter 900 reorder an
answer as of chapter 9. A row's number starts with its chapter, so "before N" is a range of rows.
"""

import hashlib
import json
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import apsw

from webnovel_tui.projections.chapter_rows import LAST_CHAPTER
from webnovel_tui.projections.search.query import (
    MAX_QUERY,
    Aliases,
    Query,
    Span,
    Term,
    letters,
    parse,
    tokens,
)

KINDS = ("setting", "summary", "fact", "scene", "draft")
DRAFT = "draft:"  # With a chapter's number, the key of its uncommitted text.

_SCHEMA = """
create table if not exists documents(key text primary key, stamp text not null) without rowid;
create table if not exists chunks(
    row integer primary key, key text not null, digest integer not null, id text not null,
    chapter integer not null, kind text not null, text text not null, source text not null,
    parent text not null, line integer not null);
create index if not exists chunks_by_key on chunks(key);
create index if not exists chunks_by_digest on chunks(digest);
create virtual table if not exists pairs using fts5(
    tokens, content='', detail=none, columnsize=0, tokenize='ascii');
insert into pairs(pairs, rank) values ('hashsize', 33554432);
insert into pairs(pairs, rank) values ('automerge', 8);
"""
_COLUMNS = "id, chapter, kind, text, source, parent, line"
# A row's number is its chapter, then a slot within the chapter, then the index of its kind in `KINDS`.
_CHAPTER_SHIFT, _KIND_BITS = 32, 3
_KIND_MASK = (1 << _KIND_BITS) - 1
_IN_SCOPE = f"rowid < :end and (:kinds >> (rowid & {_KIND_MASK})) & 1"
# An edited chapter is found as it reads now, and not also as it was committed.
_CURRENT = f"not (kind = 'scene' and exists (select 1 from documents where key = '{DRAFT}' || chapter))"
_POOL = 60  # Passages read in full before the final ranking.
_TERMS = 32  # A long query is ranked by its rarest pieces.
_ROW_BUDGET = 15_000  # Index entries that choose the pool; the commonest terms only rank it.
_ALL_PAIRS = 1e6  # The rough score of a row that has every pair of the query.
_K1, _B, _USUAL_LENGTH = 1.2, 0.5, 250


@dataclass(frozen=True)
class Chunk:
    id: str
    chapter: int  # 0 for settings
    kind: str
    text: str
    source: str = ""
    parent: str = ""
    line: int = 0


@dataclass(frozen=True)
class Hit(Chunk):
    """A chunk that answers a query. Its `line` is that of the best match."""

    spans: tuple[Span, ...] = ()
    score: float = 0.0
    exact: bool = False  # Holds every word of the query, or an alias of it.

    @property
    def path(self) -> str:
        return self.source.partition("#scene_")[0]

    @property
    def best_span(self) -> Span:
        return max(self.spans, key=lambda span: span[1] - span[0], default=(0, 0))

    def excerpt(self, length: int) -> tuple[str, list[Span]]:
        """One line that shows the best match early, with the highlights that fall in it."""
        start = max(0, min(self.best_span[0] - length // 4, len(self.text) - length // 2))
        end = start + length
        lead = "…" if start else ""
        tail = "…" if end < len(self.text) else ""
        shift = len(lead) - start
        spans = [(max(a, start) + shift, min(b, end) + shift) for a, b in self.spans if a < end and b > start]
        return lead + re.sub(r"\s", " ", self.text[start:end]) + tail, spans


class ChunkKey(NamedTuple):
    """A text in a chapter: what an embedding is filed under."""

    digest: int
    chapter: int
    kind: str


def text_digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)


def highlighted(chunk: Chunk, query: Query, score: float = 0.0, exact: bool = False) -> Hit:
    hit = Hit(**vars(chunk), spans=query.spans(chunk.text), score=score, exact=exact)
    return replace(hit, line=chunk.line + chunk.text.count("\n", 0, hit.best_span[0])) if chunk.line else hit


def story_order(chunk: Chunk) -> tuple[int, int, str, int, str, str]:
    return chunk.chapter, KINDS.index(chunk.kind), chunk.source, chunk.line, chunk.id, chunk.text


class SearchStore:
    """Callers serialise access, and wrap a batch of changes in `with db:`."""

    def __init__(self, db: apsw.Connection) -> None:
        self.db = db
        if not db.table_exists(None, "pairs"):
            with db:
                db.execute(_SCHEMA)

    def put(self, key: str, stamp: str, chunks: Iterable[Chunk]) -> None:
        """Replace one document: a chapter's commit, a draft or a settings file.

        A passage that it held before keeps its row and its index entries. New rows come after the old,
        because FTS5 writes out what it is batching whenever a row's number goes down.
        """
        existing: dict[tuple[int, str, str], list[int]] = defaultdict(list)
        for row, chapter, kind, text in self._rows(
            "select row, chapter, kind, text from chunks where key = ?", (key,)
        ):
            existing[chapter, kind, text].append(row)
        slots: dict[int, int] = {}
        kept: dict[int, Chunk] = {}
        new: dict[int, Chunk] = {}
        for chunk in chunks:
            if same := existing.get((chunk.chapter, chunk.kind, chunk.text)):
                kept[same.pop()] = chunk
            else:
                slot = (slots.get(chunk.chapter) or self._last_slot(chunk.chapter)) + 1
                slots[chunk.chapter] = slot
                new[slot << _KIND_BITS | KINDS.index(chunk.kind)] = chunk
        gone = sorted((row, tokens(text)) for (_, _, text), rows in existing.items() for row in rows)
        self.db.executemany("insert into pairs(pairs, rowid, tokens) values ('delete', ?, ?)", gone)
        self.db.executemany("delete from chunks where row = ?", [(row,) for row in (*kept, *dict(gone))])
        self.db.executemany(
            "insert into chunks values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [(row, key, text_digest(c.text), *vars(c).values()) for row, c in (kept | new).items()],
        )
        self.db.executemany(
            "insert into pairs(rowid, tokens) values (?, ?)",
            [(row, tokens(c.text)) for row, c in new.items()],
        )
        self.db.execute("replace into documents values (?, ?)", (key, stamp))

    def _last_slot(self, chapter: int) -> int:
        start = chapter << _CHAPTER_SHIFT
        sql = "select max(row) from chunks where row >= ? and row < ?"
        return int(self.db.execute(sql, (start, (chapter + 1) << _CHAPTER_SHIFT)).get or start) >> _KIND_BITS

    def remove(self, key: str) -> None:
        self.put(key, "", ())
        self.db.execute("delete from documents where key = ?", (key,))

    def stamps(self) -> dict[str, str]:
        return dict(self._rows("select key, stamp from documents"))

    def text(self, digest: int) -> str:
        """Empty if no passage has it any more."""
        return self.db.execute("select text from chunks where digest = ? limit 1", (digest,)).get or ""

    def places(self) -> set[ChunkKey]:
        rows = self._rows("select digest, row from chunks indexed by chunks_by_digest")
        return {ChunkKey(digest, row >> _CHAPTER_SHIFT, KINDS[row & _KIND_MASK]) for digest, row in rows}

    def at(self, place: ChunkKey) -> list[Chunk]:
        where = f"digest = ? and chapter = ? and kind = ? and {_CURRENT} order by source, line, id"
        return self._chunks(where, (place.digest, place.chapter, place.kind))

    def search(
        self,
        query: str,
        *,
        before: int | None = None,
        aliases: Aliases | None = None,
        kinds: Collection[str] | None = None,
        limit: int = 20,
    ) -> list[Hit]:
        """The best passages of chapters below `before`, and of the settings. Exact hits come first."""
        parsed = parse(query, aliases)
        scope = {
            "end": chapter_bound(before) << _CHAPTER_SHIFT,
            "kinds": sum(1 << at for at, kind in enumerate(KINDS) if kinds is None or kind in kinds),
        }
        if parsed.marks:
            where = f"{_IN_SCOPE} and instr(text, :marks) and {_CURRENT}"
            found = sorted(self._chunks(where, scope | {"marks": parsed.marks}), key=story_order)
            return [highlighted(chunk, parsed, exact=True) for chunk in found[:limit]]
        if not parsed.terms:
            return []
        total, counts = 1, dict.fromkeys(parsed.terms, 1)
        if len(counts) > 1:  # A lone term has nothing to be weighed against.
            sql = f"select count(*) from chunks indexed by chunks_by_key where {_IN_SCOPE}"
            total = self.db.execute(sql, scope).get
            counts = {term: self._match("count(*)", term.expression(), scope) for term in counts}
        rarest = sorted(filter(counts.get, counts), key=counts.__getitem__)[:_TERMS]
        weights = {term: _rarity(counts[term], total) for term in rarest}
        scores = self._rough_scores(parsed, weights, counts, scope)
        pool = list(self._pool(parsed, scores, max(_POOL, limit)))
        # Single characters catch 传给 in 递给, where pairs cannot. They are weighed within the pool.
        singles = sorted(set(letters(query[:MAX_QUERY])) - {" "}) if len(counts) > 1 else []
        rarities = {
            one: _rarity(sum(one in plain for _, plain in pool), len(pool))
            for one in singles
            if not one.isascii()
        }
        ranked = []
        for chunk, plain in pool:
            if score := _bm25(plain, ((weight, term.count(plain)) for term, weight in weights.items())):
                score += _bm25(plain, ((weight, plain.count(one)) for one, weight in rarities.items()))
                ranked.append((not parsed.is_exact(plain), -score, story_order(chunk), chunk))
        ranked.sort(key=lambda entry: entry[:3])
        return [highlighted(chunk, parsed, -score, not loose) for loose, score, _, chunk in ranked[:limit]]

    def _rough_scores(
        self, query: Query, weights: dict[Term, float], counts: dict[Term, int], scope: dict[str, int]
    ) -> dict[int, float]:
        """How much of the query each row holds, by the index alone, in the order of the story."""
        exact = self._rows_matching([*query.phrases, *query.words], scope)
        scores: dict[int, float] = defaultdict(float, dict.fromkeys(exact, _ALL_PAIRS))
        if len(query.terms) == 1 and (query.phrases or query.terms == query.words):
            return scores
        budget = _ROW_BUDGET
        for term, weight in weights.items():
            for row in self._rows_matching([term], scope):
                scores[row] += weight
            if (budget := budget - counts[term]) < 0:
                break
        rows = self._rows_matching(query.phrases, scope) if query.phrases else sorted(scores)
        return {row: scores[row] for row in rows}

    def _pool(self, query: Query, scores: dict[int, float], size: float) -> Iterator[tuple[Chunk, str]]:
        """The likeliest passages, with their letters. Ties go to early chapters, which authors forget."""
        last = None
        for row in sorted(scores, key=scores.__getitem__, reverse=True):
            # Rows of one chapter are numbered as they arrived, so a tie is never cut inside one.
            rank = (scores[row], row >> _CHAPTER_SHIFT)
            if size <= 0 and rank != last:
                return
            last = rank
            for chunk in self._chunks(f"row = ? and {_CURRENT}", (row,)):
                plain = letters(chunk.text)
                if query.allows(plain) and any(term.count(plain) for term in query.terms):
                    # A passage that has every pair, but not together, must not crowd out exact hits.
                    size -= 0.1 if scores[row] >= _ALL_PAIRS and not query.is_exact(plain) else 1
                    yield chunk, plain

    def _rows_matching(self, terms: Sequence[Term], scope: dict[str, int]) -> list[int]:
        expression = " AND ".join(f"({term.expression()})" for term in terms[:_TERMS])
        rows: list[int] = json.loads(self._match("json_group_array(rowid)", expression, scope))
        return rows

    def _match(self, what: str, expression: str, scope: dict[str, int]) -> Any:
        sql = f"select {what} from pairs where pairs match :expression and {_IN_SCOPE}"
        return self.db.execute(sql, scope | {"expression": expression}).get

    def _chunks(self, where: str, values: Any) -> list[Chunk]:
        return [Chunk(*row) for row in self._rows(f"select {_COLUMNS} from chunks where {where}", values)]

    def _rows(self, sql: str, values: Any = None) -> list[Any]:
        return self.db.execute(sql, values).fetchall()


def chapter_bound(before: int | None) -> int:
    """Settings are in chapter 0, and are visible from everywhere."""
    return LAST_CHAPTER if before is None else min(max(before, 1), LAST_CHAPTER)


def _rarity(matching: int, total: int) -> float:
    return math.log(1 + (total - matching + 0.5) / (matching + 0.5))


def _bm25(plain: str, found: Iterable[tuple[float, int]]) -> float:
    """`found` is each term's weight, and how often the passage has it."""
    damping = _K1 * (1 - _B + _B * len(plain) / _USUAL_LENGTH)
    return sum(weight * count * (_K1 + 1) / (count + damping) for weight, count in found if count)
