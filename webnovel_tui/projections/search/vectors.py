"""Embeddings, cached by model and text, and the index that finds the nearest.

The cache is outside the fold: a replay, a recommit or a renumbering embeds only text that is new.
The index holds one bit a dimension, which is ten times faster to scan. It picks candidates, and
the full vectors rank them, less what all of this book's passages have in common: without that, a
few bland passages come first for every query.
"""

import json
import threading
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import apsw

from webnovel_tui.projections.search.store import KINDS, Place, chapter_bound

_CANDIDATES = 400
_MOST_CANDIDATES = 4096  # sqlite-vec's limit.
_SAMPLE = 256  # The earliest passages stand for the book, so no later chapter moves an earlier answer.
_SCHEMA = """
create table if not exists cache(model text, digest integer, vector blob not null, unique(model, digest));
create table if not exists places(row integer primary key, digest integer, chapter integer, kind text);
create index if not exists places_in_order on places(chapter, kind, digest);
create table if not exists indexed(model text);
"""


class VectorIndex:
    """Safe to share between threads."""

    def __init__(self, path: Path, model: str, dimensions: int, *, writable: bool) -> None:
        import sqlite_vec

        flags = (
            apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE if writable else apsw.SQLITE_OPEN_READONLY
        )
        self._db = db = apsw.Connection(str(path), flags=flags)
        db.set_busy_timeout(5000)
        db.enable_load_extension(True)
        db.load_extension(sqlite_vec.loadable_path())
        db.enable_load_extension(False)
        self._lock = threading.Lock()
        self.model = model
        try:
            if writable and not self._current():
                with db:
                    db.execute(
                        f"{_SCHEMA} drop table if exists signs; delete from places; delete from indexed"
                    )
                    columns = f"bits bit[{dimensions:d}], chapter integer, kind integer"
                    db.execute(f"create virtual table signs using vec0({columns})")
                    db.execute("insert into indexed values (?)", (model,))
        except apsw.Error:
            db.close()  # Windows cannot replace a file that is open.
            raise

    def _current(self) -> bool:
        db = self._db
        return db.table_exists(None, "indexed") and db.execute("select model from indexed").get == self.model

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def places(self) -> set[Place]:
        with self._lock:
            sql = "select digest, chapter, kind from places"
            return set(map(Place._make, self._db.execute(sql))) if self._current() else set()

    def align(self, wanted: set[Place]) -> list[Place]:
        """Index each wanted place whose text is cached, and forget the rest. Returns those still to embed."""
        with self._lock, self._db as db:
            rows = {Place(*place): row for row, *place in db.execute("select * from places").fetchall()}
            gone = [(row,) for place, row in rows.items() if place not in wanted]
            db.executemany("delete from signs where rowid = ?", gone)
            db.executemany("delete from places where row = ?", gone)
            return self._index(sorted(wanted - rows.keys(), key=lambda p: (p.chapter, p.kind, p.digest)))

    def add(self, vectors: Mapping[int, bytes], places: Iterable[Place]) -> None:
        with self._lock, self._db as db:
            rows = [(self.model, digest, vector) for digest, vector in vectors.items()]
            db.executemany("insert or ignore into cache values (?, ?, ?)", rows)
            self._index(places)

    def _index(self, places: Iterable[Place]) -> list[Place]:
        db, missing = self._db, []
        for place in places:
            sql = "select vector from cache where model = ? and digest = ?"
            if vector := db.execute(sql, (self.model, place.digest)).get:
                db.execute("insert into places values (null, ?, ?, ?)", place)
                db.execute(
                    "insert into signs(rowid, bits, chapter, kind) values (?, vec_quantize_binary(?), ?, ?)",
                    (db.last_insert_rowid(), vector, place.chapter, KINDS.index(place.kind)),
                )
            else:
                missing.append(place)
        return missing

    def nearest(
        self, vector: bytes, *, before: int | None, kinds: Collection[str] | None, limit: int
    ) -> list[tuple[Place, float]]:
        """Places with their similarity, the nearest first."""
        import numpy

        allowed = [str(at) for at, kind in enumerate(KINDS) if kinds is None or kind in kinds]
        only = f"and kind in ({', '.join(allowed)})" if kinds is not None else ""
        with self._lock:
            if not allowed or not self._current():
                return []
            rows = self._db.execute(
                "select rowid from signs where bits match vec_quantize_binary(?)"
                f" and k = ? and chapter < ? {only}",
                (vector, min(max(_CANDIDATES, 4 * limit), _MOST_CANDIDATES), chapter_bound(before)),
            ).fetchall()
            candidates = self._db.execute(
                "select digest, chapter, kind, vector from json_each(?) cross join places on row = value"
                " cross join cache using (digest) where model = ?",
                (json.dumps([row for (row,) in rows]), self.model),
            ).fetchall()
            sample = self._db.execute(
                "select vector from places cross join cache using (digest) where model = ? and chapter < ?"
                " order by chapter, kind, digest limit ?",
                (self.model, chapter_bound(before), _SAMPLE),
            ).fetchall()
        wanted = numpy.frombuffer(vector, "float32")
        found, usual = (
            numpy.frombuffer(b"".join(row[-1] for row in table), "float32").reshape(-1, len(wanted))
            for table in (candidates, sample)
        )
        found = found - usual.sum(0) / (len(usual) + 1)  # One more, or a lone passage would cancel itself.
        scores = (found * wanted).sum(1) / numpy.linalg.norm(found, axis=1)
        ranked = sorted(zip((-scores).tolist(), (Place(*row[:3]) for row in candidates), strict=True))
        return [(place, -score) for score, place in ranked[:limit]]
