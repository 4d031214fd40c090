"""The loops, promises and world rules that bear on a cast, as lines for a model."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate

from webnovel_tui.context import ranks
from webnovel_tui.context.cast import SPARES, Cast
from webnovel_tui.context.lines import STORY, Authority, Line
from webnovel_tui.facts.kinds import THREAD_KINDS
from webnovel_tui.facts.threads import Thread
from webnovel_tui.text.prose import shorten

# How many threads of each kind may enter the brief with no link to this chapter.
_MAX_OTHER_THREADS = {"rule": 8, "loop": 4, "promise": 3}
_MAX_DUE, _MAX_SIMILAR = 6, 8
_LINE_LENGTH = 400
_MAX_NOTES, _MAX_IDLE_NOTES, _NOTE_LENGTH = 4, 2, 80
# How many pairs of characters a thread shares with a chapter that takes it up.
_IN_PLAY = 2
_GROUPS = {"rule": "不能违背的规则", "loop": "未回收的伏笔", "promise": "未兑现的承诺"}


def thread_progress(thread: Thread, most: int = _MAX_NOTES) -> str:
    """What has come out since it was planted, which its payoff will need."""
    notes = [shorten(step.note, _NOTE_LENGTH).rstrip("。") for step in thread.progress[-most:]]
    return f"后来：{'；'.join(notes)}" if notes else ""


def thread_key(thread: Thread) -> str:
    return f"{thread.kind}:{thread.content}"


class ThreadLines:
    def __init__(self, cast: Cast) -> None:
        self._cast, self._ledger, self._at, self._label = cast, cast.ledger, cast.at, cast.label

    def lines(self) -> Iterator[tuple[Thread, Line]]:
        for kind in THREAD_KINDS:
            live = self._ledger.open_threads(kind, self._at)
            for place, (rank, spare) in sorted(self._choose(kind, live).items(), key=lambda entry: entry[1]):
                thread = live[place]
                first = thread.steps[0]
                line = Line(
                    part=STORY,
                    text=self._thread_text(thread),
                    authority=Authority.COMMITS,
                    source="ruling" if first.ruling else "commit",
                    rank=rank,
                    group=_GROUPS[kind],
                    chapter=first.chapter,
                    quote=first.quote,
                    key=thread_key(thread),
                    spare=spare,
                )
                yield thread, line

    def _choose(self, kind: str, live: list[Thread]) -> dict[int, tuple[float, bool]]:
        """By place in `live`: its rank, and whether it is only a spare."""
        chosen: dict[int, tuple[float, bool]] = {}

        def offer(place: int, rank: float, spare: bool = False) -> None:
            if spare:
                rank += ranks.SPARE_THREAD_PENALTY
            chosen[place] = min(chosen.get(place, (rank, spare)), (rank, spare))

        contents = [thread.content for thread in live]
        overlaps = [self._cast.overlap(content) for content in contents]
        for entity_id, places in self._threads_by_entity(live, contents).items():
            ranked = self._cast.ranked(
                self._cast.entities[entity_id],
                places,
                lambda place: (max(overlaps[place] - 1, 0), live[place].planted),
            )
            for rank, spare, place in ranked:
                offer(place, ranks.CAST_THREAD + rank, spare)
        similar = [place for place, count in enumerate(overlaps) if count >= max(2, len(contents[place]) / 6)]
        similar.sort(key=lambda place: -overlaps[place] / len(contents[place]))
        for rank, place in enumerate(similar[:_MAX_SIMILAR]):
            offer(place, ranks.SIMILAR_THREAD + rank)
        if kind == "rule":
            rest = sorted(range(len(live)), key=lambda place: -overlaps[place])
        else:
            rest = sorted(range(len(live)), key=lambda place: -live[place].urgency(self._cast.number))
            due = [place for place in rest if 0 < live[place].due <= self._cast.number + 2]
            # What falls due now matters more than what has been overdue for a year.
            due.sort(key=lambda place: abs(live[place].due - self._cast.number))
            for rank, place in enumerate(due[:_MAX_DUE]):
                offer(place, ranks.DUE_THREAD + rank)
        others, limit = [place for place in rest if place not in chosen], _MAX_OTHER_THREADS[kind]
        for rank, place in enumerate(others[: limit + SPARES]):
            offer(place, ranks.OTHER_THREAD + rank, spare=rank >= limit)
        if self._cast.pins:
            for place, thread in enumerate(live):
                if thread_key(thread) in self._cast.pins:
                    offer(place, ranks.PINNED_THREAD)
        return chosen

    def _threads_by_entity(self, live: list[Thread], contents: list[str]) -> dict[str, list[int]]:
        """For each of the cast, the threads that are about it."""
        roster, found = self._ledger.roster, defaultdict(set)
        merged = roster.merged(self._at)
        # All contents are scanned as one text. These are their offsets in it.
        starts = list(accumulate((len(content) + 1 for content in contents), initial=0))
        wanted = {name for entity in self._cast.entities.values() for name in (entity.name, *entity.aliases)}
        for mention in roster.mentions("\n".join(contents), self._at, only=wanted):
            for entity_id in mention.ids:
                found[entity_id].add(bisect_right(starts, mention.start) - 1)
        for place, thread in enumerate(live):
            for about in (thread.id, thread.steps[0].target, thread.steps[0].maker):
                found[merged.get(about, about)].add(place)
        return {
            entity_id: sorted(found[entity_id]) for entity_id in self._cast.entities if entity_id in found
        }

    def _thread_text(self, thread: Thread) -> str:
        notes = []
        if thread.kind != "rule" and thread.planted:
            notes.append(self._label(thread.planted))
            if thread.overdue(self._cast.number):
                notes.append("已逾期")
            elif thread.due == self._cast.number:
                notes.append("本章该回收")
            elif thread.due:
                notes.append(f"{self._label(thread.due)}前回收")
        is_due = 0 < thread.due <= self._cast.number + 2
        is_in_play = is_due or self._cast.overlap(thread.content) >= _IN_PLAY
        if progress := thread_progress(thread, _MAX_NOTES if is_in_play else _MAX_IDLE_NOTES):
            notes.append(progress)
        return shorten(thread.content, _LINE_LENGTH) + (f"（{'，'.join(notes)}）" if notes else "")
