"""One request, from sending it until it ends or is given up, with the author told how it is going."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from queue import Empty
from typing import Any

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm import thinking, transport
from webnovel_tui.llm.journal import Turn
from webnovel_tui.llm.money import tokens_in
from webnovel_tui.llm.settings import Connection
from webnovel_tui.llm.transport import End, Piece

RUNAWAY_CHARACTERS = 200_000
# DeepSeek keeps a request queued for up to ten minutes.
LONGEST_KEEP_ALIVE = 900.0
_TICK = 0.05
_NOTICEABLE_SECONDS = 3


@dataclass
class Clock:
    """Seconds of waiting for models, against an optional limit."""

    limit: float | None
    used: float = 0

    def spend(self, seconds: float) -> None:
        self.used += seconds
        if self.limit is not None and self.used >= self.limit:
            raise NeedsAuthor("llm.out_of_time", seconds=self.limit)


@dataclass
class Listener:
    connection: Connection
    job: Job
    clock: Clock
    idle_seconds: float
    # Called at every tick, and at most once a second when there is more to keep.
    show: Callable[[], None]
    keep: Callable[[], None]
    thinks: bool = False
    # When the request went out, when any byte last came, and when a word last did.
    sent: float = 0
    alive: float = 0
    heard: float = 0
    _told: tuple[str, int] = ("", 0)

    def listen(self, sending: dict[str, Any], turn: Turn, allowance: int | None) -> End:
        ticked = kept = 0.0
        with transport.request(self.connection, sending) as events:
            while True:
                try:
                    event = events.get(timeout=_TICK)
                except Empty:
                    event = None
                now = time.monotonic()
                if isinstance(event, End):
                    return event
                if event:
                    self._take(event, turn, now)
                self.job.check()
                if not self.sent or now - (ticked or self.sent) < _TICK:
                    continue
                self.clock.spend(now - (ticked or self.sent))
                ticked = now
                self.show()
                self._tell(turn, now)
                if self._has_stalled(turn, now, sending["stream"]):
                    turn.ending = "stall"
                    return End()
                # For a server that ignores the limit that it was sent.
                said = turn.reply + turn.reasoning
                if len(said) > RUNAWAY_CHARACTERS or (allowance and tokens_in(said) > allowance):
                    turn.ending = "runaway"
                    return End()
                if kept < max(self.heard, self.sent) and now - max(kept, self.sent * (not turn.reply)) > 1:
                    kept = now
                    self.keep()

    def _take(self, piece: Piece, turn: Turn, now: float) -> None:
        self.sent, self.alive = self.sent or now, now * bool(self.sent)
        if piece.text or piece.reasoning:
            first = not turn.reply
            turn.reply += piece.text
            turn.reasoning += piece.reasoning
            self.heard = now
            if first:
                self._tell(turn, now)

    def _has_stalled(self, turn: Turn, now: float, streamed: bool) -> bool:
        # Before the first word a model may be queueing, reading or thinking in private.
        patience = self.idle_seconds * (1 if turn.reply else 4 if streamed else 10)
        wordless = now - max(self.heard, self.sent)
        return now - max(self.alive, self.sent) > patience or wordless > max(patience, LONGEST_KEEP_ALIVE)

    def _tell(self, turn: Turn, now: float) -> None:
        waited = int(now - self.sent)
        if turn.reply:
            state, waited = "answering" * bool(self._told[0]), 0
        elif turn.reasoning:
            state = "thinking"
        elif waited < _NOTICEABLE_SECONDS:
            state = ""
        elif self.thinks and thinking.is_hidden(self.connection):
            state = "thinking"
        else:
            state = "queued" if self.alive else "unanswered"
        if state and (state, waited) != self._told:
            self._told = state, waited
            self.job.status(t(f"llm.{state}", model=self.connection.label), seconds=waited)
