"""Embeddings, cached by model and text, and the index that finds the nearest.

The cache outlives the stores: a replay, a recommit or a renumbering embeds only text that is new.
The index holds one bit a dimension, which is quick to scan. It picks candidates, and the full vectors
rank them after the book's mean vector is subtracted. Without that, a few bland passages come first for
every query.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

from webnovel_tui.errors import UserError
from webnovel_tui.projections.search.store import KINDS, ChunkKey, chapter_bound
from webnovel_tui.storage import fence

_CANDIDATES = 300
_SAMPLE = 256  # The mean is of the earliest passages, so a later chapter cannot change an earlier answer.
# A plain table, since sqlite-vec's own takes several times as long to pick hundreds of candidates.
_SCHEMA = """
create table if not exists cache(model text, digest integer, vector blob not null, unique(model, digest));
create table if not exists signs(
    chapter integer, kind text, digest integer, bits blob, primary key (chapter, kind, digest)) without rowid;
create table if not exists indexed(model text);
delete from signs;
delete from indexed;
"""
_NEAREST = """
select digest, chapter, kind, vector from (
    select digest, chapter, kind from signs where chapter < :end and instr(:kinds, kind)
    order by vec_distance_hamming(vec_bit(bits), vec_quantize_binary(:vector)), chapter, kind, digest
    limit :count
) cross join cache using (digest) where model = :model
"""
_EARLIEST = """
select vector from signs cross join cache using (digest) where model = :model and chapter < :end
order by chapter, kind, digest limit :sample
"""


class EmbeddingsDamaged(UserError):
    """The file is corrupt. It is only a cache, so it can be deleted."""


@contextmanager
def open_index(path: Path, model: str, *, writable: bool) -> Iterator["VectorIndex"]:
    """Closes the index afterwards, and turns SQLite's errors into ours."""
    try:
        with closing(VectorIndex(path, model, writable=writable)) as index:
            yield index
    except (apsw.CorruptError, apsw.NotADBError) as error:
        raise EmbeddingsDamaged("search.embeddings_failed", path=path, cause=error) from error
    except apsw.Error as error:
        raise UserError("search.embeddings_failed", path=path, cause=error) from error


class VectorIndex:
    """One thread's connection."""

    def __init__(self, path: Path, model: str, *, writable: bool) -> None:
        import sqlite_vec

        fence.check(path)
        flags = (
            apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE if writable else apsw.SQLITE_OPEN_READONLY
        )
        self._db = db = apsw.Connection(str(path), flags=flags)
        db.set_busy_timeout(5000)
        db.pragma("mmap_size", 0 if writable else 1 << 30)  # A search starts with a cold page cache.
        db.enable_load_extension(True)
        db.load_extension(sqlite_vec.loadable_path())
        db.enable_load_extension(False)
        self.model = model
        try:
            if writable and not self._built_for_model():
                with db:
                    db.execute(f"{_SCHEMA} insert into indexed values (?)", (model,))
        except apsw.Error:
            db.close()  # Windows cannot replace a file that is open.
            raise

    def _built_for_model(self) -> bool:
        db = self._db
        return db.table_exists(None, "signs") and db.execute("select model from indexed").get == self.model

    def close(self) -> None:
        self._db.close()

    def places(self) -> set[ChunkKey]:
        sql = "select digest, chapter, kind from signs"
        return set(map(ChunkKey._make, self._db.execute(sql))) if self._built_for_model() else set()

    def align(self, wanted: set[ChunkKey]) -> list[ChunkKey]:
        """Index each wanted place whose text is cached, and forget the rest. Returns those still to embed."""
        with self._db as db:
            known = self.places()
            db.executemany("delete from signs where (digest, chapter, kind) = (?, ?, ?)", known - wanted)
            missing = self._index(sorted(wanted - known, key=lambda p: (p.chapter, p.kind, p.digest)))
        return missing

    def add(self, vectors: Mapping[int, bytes], places: Iterable[ChunkKey]) -> None:
        with self._db as db:
            rows = [(self.model, digest, vector) for digest, vector in vectors.items()]
            db.executemany("insert or ignore into cache values (?, ?, ?)", rows)
            self._index(places)

    def _index(self, places: Iterable[ChunkKey]) -> list[ChunkKey]:
        missing = []
        for place in places:
            self._db.execute(
                "replace into signs select ?, ?, digest, vec_quantize_binary(vector) from cache"
                " where model = ? and digest = ?",
                (place.chapter, place.kind, self.model, place.digest),
            )
            if not self._db.changes():
                missing.append(place)
        return missing

    def nearest(
        self, vector: bytes, *, before: int | None, kinds: Collection[str] | None, limit: int
    ) -> list[tuple[ChunkKey, float]]:
        """Places with their similarity, the nearest first."""
        import numpy

        if not self._built_for_model():
            return []
        values = {
            "model": self.model,
            "vector": vector,
            "end": chapter_bound(before),
            "kinds": " ".join(KINDS if kinds is None else kinds),
            "count": max(_CANDIDATES, 3 * limit),
            "sample": _SAMPLE,
        }
        candidates: list[Any] = self._db.execute(_NEAREST, values).fetchall()
        sample: list[Any] = self._db.execute(_EARLIEST, values).fetchall()
        wanted = numpy.frombuffer(vector, "float32")
        found, earliest = (
            numpy.frombuffer(b"".join(row[-1] for row in table), "float32").reshape(-1, len(wanted))
            for table in (candidates, sample)
        )
        found = found - earliest.sum(0) / (
            len(earliest) + 1
        )  # One more, or a lone passage would cancel itself.
        scores = (found * wanted).sum(1) / numpy.linalg.norm(found, axis=1)
        ranked = sorted(zip((-scores).tolist(), (ChunkKey(*row[:3]) for row in candidates), strict=True))
        return [(place, -score) for score, place in ranked[:limit]]
