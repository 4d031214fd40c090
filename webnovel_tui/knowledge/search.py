"""Weighted BM25 over one table."""

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from webnovel_tui.knowledge.registry import ANY_GENRE, GENRES, SUMMARY, Row, Table, values
from webnovel_tui.text.words import load as tokenizer

MAX_QUERY = 4000
# Words that every outline and half the rows contain.
_FILLER = """
主角 一个 自己 本章 没有 什么 怎么 不是 可以 他们 这个 之后 一次 读者 哪里
为什么 如何 怎样 是否 能否 知道 已经 还是 就是 不能 一句 两个 出来 起来 这样
那个 第一 有人 别人 时候 东西 开始 继续 到底 因为 所以 但是 怎么办
"""
_STOP_WORDS = frozenset(_FILLER.split())


@dataclass(frozen=True)
class TableHit:
    table: Table
    row: Row
    score: float
    matched: tuple[str, ...] = ()


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def words(text: str) -> list[str]:
    """Words of two characters or more: single ones match nearly everything."""
    cut = tokenizer().cut_for_search(_fold(text), HMM=False)
    return [word for word in cut if len(word) > 1 and word.isalnum() and word not in _STOP_WORDS]


class TableQuery:
    def __init__(self, text: str) -> None:
        self.text = _fold(text[:MAX_QUERY])
        self.words = set(words(self.text))
        # A lone character was typed on purpose, unlike one inside a sentence.
        self.words.update(piece for piece in self.text.split() if len(piece) == 1 and piece.isalnum())


class TableIndex:
    def __init__(self, table: Table, rows: list[Row]) -> None:
        from rank_bm25 import BM25Plus

        self._table = table
        self._rows = rows
        # Keywords are also matched as whole phrases, since jieba does not know web-novel jargon.
        self._phrases: set[str] = set()
        documents = [self._terms(row) or [""] for row in rows]
        # Unlike Okapi's, this idf stays positive in a table of one or two rows.
        self._bm25 = BM25Plus(documents, delta=0) if rows else None

    def _terms(self, row: Row) -> list[str]:
        terms: list[str] = []
        for column, weight in ({self._table.title_col: 2} | dict(self._table.search_cols)).items():
            cell = _fold(row.get(column, ""))
            found = words(cell)
            phrases = [] if column == SUMMARY else values(cell)
            self._phrases.update(phrase for phrase in phrases if len(phrase) > 1)
            terms += [*found, *(phrase for phrase in phrases if phrase not in found)] * weight
        return terms

    def search(self, query: TableQuery) -> list[TableHit]:
        """Every row that matches at all, best first."""
        if self._bm25 is None:
            return []
        wanted = query.words | {phrase for phrase in self._phrases if phrase in query.text}
        idf = self._bm25.idf
        terms = sorted((wanted - _STOP_WORDS) & idf.keys(), key=lambda word: (-idf[word], word))
        scored = zip(self._rows, self._bm25.get_scores(terms), self._bm25.doc_freqs, strict=True)
        return best_first(
            TableHit(self._table, row, float(score), tuple(term for term in terms if term in counts))
            for row, score, counts in scored
            if score > 0
        )


def best_first(hits: Iterable[TableHit]) -> list[TableHit]:
    return sorted(hits, key=lambda hit: -hit.score)


def written_for(row: Row, genres: Collection[str]) -> list[str]:
    """Those of `genres` that the row names."""
    cell = row[GENRES].translate(str.maketrans("、,，;；", "|||||"))
    return [genre for genre in values(cell) if genre in genres]


def applies(row: Row, genres: Collection[str]) -> bool:
    return not row[GENRES] or bool(written_for(row, {ANY_GENRE, *genres}))
