"""What came before a chapter: recaps, the last summaries, the last ending, and recalled passages."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from webnovel_tui.book.book import Book
from webnovel_tui.context import ranks
from webnovel_tui.context.cast import Cast
from webnovel_tui.context.lines import STORY, Authority, Line, capped
from webnovel_tui.context.recaps import recap_lines
from webnovel_tui.errors import UserError
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.projections.search.store import Hit
from webnovel_tui.text import prose
from webnovel_tui.text.similarity import share

LAST_CHAPTERS = 3
_RECAP_RANKS = (ranks.THIS_ARC, ranks.LAST_VOLUME, ranks.RECENT_VOLUME, ranks.OLDER_VOLUME)
_RECAP_SHARE = 0.22
_ENDING_LENGTH, _LONG_ENDING_LENGTH = 320, 700
_MOST_RECALLED, _MOST_A_CHAPTER, _RECALLED_LENGTH = 8, 2, 200
# A passage is recognised by so many of its first characters.
_OPENING = 20
_PER_PASSAGE, _SOURCE_PARAGRAPHS = 4, 5
# A passage with this share of its words in the brief already would only repeat it.
_REPEATED = 0.6


class StorySoFar:
    """The latest summaries before chapter `number`, and how the previous chapter ended."""

    def __init__(self, book: Book, ledger: Ledger, number: int) -> None:
        self._number, self._written = number - 1, book.identities.written
        self._rows = [row for row in ledger.recent(self._number, LAST_CHAPTERS) if row.summary or row.hook]
        self._last = self._rows[-1] if self._rows and self._rows[-1].number == self._number else None
        self.handoff = f"{self._last.hook} {self._last.handoff}" if self._last else ""
        written = prose.body(book.text(self._number)) if self._number else ""
        # With no summary, as after an import, a longer stretch of the text is shown.
        self.ending = ending_of(
            written, _ENDING_LENGTH if self._last and self._last.summary else _LONG_ENDING_LENGTH
        )

    def lines(self) -> Iterator[Line]:
        line = partial(Line, part=STORY, authority=Authority.COMMITS, source="summary")
        for row in self._rows:
            if row.summary:
                by_age = min(ranks.OLDER_SUMMARY + self._number - row.number, ranks.OLDEST_SUMMARY)
                yield line(
                    text=f"- {self._written(row.number)}：{prose.shorten(row.summary, 220)}",
                    rank=ranks.PREVIOUS_SUMMARY if row is self._last else by_age,
                    chapter=row.number,
                    key=f"summary:{row.number}",
                )
        if last := self._last:
            where = "，".join(filter(None, (last.time, last.location)))
            for label, value in (("结束于", where), ("留下的钩子", last.hook), ("要接上", last.handoff)):
                if value:
                    text = f"{label}：{prose.shorten(value, 100)}"
                    yield line(text=text, rank=ranks.PREVIOUS_HANDOFF, group="上一章", chapter=last.number)
        if self.ending:
            yield line(
                text=f"- 上一章的结尾：\n{self.ending}",
                source="ending",
                rank=ranks.PREVIOUS_ENDING,
                chapter=self._number,
                quote=next(prose.sentences(self.ending), ""),
            )


def earlier_lines(book: Book, ledger: Ledger, number: int, budget: int) -> list[Line]:
    """This arc and the earlier volumes, oldest first. The newest have first claim on the room."""
    newest_first = [
        replace(line, rank=_RECAP_RANKS[min(age, len(_RECAP_RANKS) - 1)] + age / 100)
        for age, line in enumerate(reversed(recap_lines(book, ledger, number, LAST_CHAPTERS)))
    ]
    return list(capped(newest_first, budget * _RECAP_SHARE))[::-1]


def ending_of(text: str, length: int) -> str:
    """The last whole paragraphs that fit. If even one does not, its last whole sentences."""
    kept: list[str] = []
    for paragraph in filter(None, map(str.strip, reversed(text[-4 * length :].split("\n")))):
        if len(paragraph) > length:
            if not kept:
                cut = paragraph[-length:]
                kept.append(cut.removeprefix(next(prose.sentences(cut), "")).strip() or cut)
            break
        kept.append(paragraph)
        length -= len(paragraph) + 1
    return "\n".join(reversed(kept))


def _split_at(quote: str, chapter: int, text_of: Callable[[int], str]) -> tuple[list[str], list[str]]:
    """A chapter's paragraphs before the one with the quotation, and those from it on."""
    try:
        lines = [line.strip() for line in prose.body(text_of(chapter)).split("\n") if line.strip()]
    except UserError:
        return [], []  # The ledger already reports the lost snapshot.
    at = next((at for at, line in enumerate(lines) if quote.strip()[:12] in line), len(lines))
    return lines[:at], lines[at:]


def death_scene(book: Book, cast: Cast, text_of: Callable[[int], str], ending: str) -> Iterator[Line]:
    """The passage in which someone whom the chapter names has lately died, with their last words."""
    named = (one for one in cast.entities if one not in cast.guessed)
    gone = filter(None, (cast.ledger.state(one, cast.at).gone for one in named))
    lately = max(cast.at - LAST_CHAPTERS, 0)
    deaths = [fact for fact in gone if fact.fate == "dead" and fact.quote and fact.chapter > lately]
    if not deaths:
        return
    death = max(deaths, key=lambda fact: fact.chapter)
    before, after = _split_at(death.quote, death.chapter, text_of)
    if after and after[0] not in ending:
        passage = ending_of("\n".join([*before, after[0]]), _ENDING_LENGTH).replace("\n", " ")
        yield Line(
            part=STORY,
            text=f"- {book.identities.written(death.chapter)}写过：{passage}",
            authority=Authority.COMMITS,
            source="recall",
            rank=ranks.DEATH_SCENE,
            chapter=death.chapter,
            quote=death.quote,
            key=f"death:{death.subject}",
        )


def source_lines(
    book: Book, facts: Iterable[Line], text_of: Callable[[int], str], seen: str
) -> Iterator[Line]:
    """The prose around the quotation of each of these facts, since paying one off needs its details.

    A passage that the writer has `seen` is only a spare.
    """
    for place, fact in enumerate(facts):
        _, after = _split_at(fact.quote, fact.chapter, text_of)
        if after:
            passage = prose.shorten(" ".join(after[:_SOURCE_PARAGRAPHS]), _RECALLED_LENGTH)
            yield Line(
                part=STORY,
                text=f"- {book.identities.written(fact.chapter)}写过：{passage}",
                authority=Authority.COMMITS,
                source="recall",
                rank=ranks.RECALLED_PASSAGE + _PER_PASSAGE * place,
                chapter=fact.chapter,
                quote=fact.quote,
                key=f"source:{fact.key}",
                spare=passage[:_OPENING] in seen,
            )


def recalled_lines(book: Book, hits: Iterable[Hit], told: str, last_brief: str) -> Iterator[Line]:
    """Passages of prose that a search found, at most two a chapter.

    One that repeats what the brief has `told` already, or that the last brief recalled, is only a spare.
    """
    chapters: list[int] = []
    for hit in hits:
        if hit.kind not in ("scene", "draft"):
            continue
        start = hit.text.rfind("\n", 0, hit.best_span[0]) + 1
        if hit.text.startswith("#", start):
            start = hit.text.find("\n", start) + 1
        start = max(start, *(hit.text.rfind(stop, 0, max(hit.best_span[0] - 80, 0)) + 1 for stop in "。！？"))
        text = prose.shorten(hit.text[start:].lstrip("”」"), _RECALLED_LENGTH)
        opening = text[:_OPENING]
        repeats = opening in last_brief or opening in told or share(text, told) > _REPEATED
        spare = repeats or chapters.count(hit.chapter) >= _MOST_A_CHAPTER or len(chapters) >= _MOST_RECALLED
        if not spare:
            chapters.append(hit.chapter)
        yield Line(
            part=STORY,
            text=f"- {book.identities.written(hit.chapter)}写过：{text}",
            authority=Authority.COMMITS,
            source="recall",
            rank=ranks.RECALLED_PASSAGE + _PER_PASSAGE * (len(chapters) - 1),
            chapter=hit.chapter,
            quote=next(prose.sentences(hit.text[start:]), ""),
            key=f"recall:{hit.id}",
            spare=spare,
        )
