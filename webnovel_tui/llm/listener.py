"""Read one streamed reply: report progress, save partial text, and detect stalls and runaway output."""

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
# Multiples of `idle_seconds` to wait for the first word of a stream, and for a whole unstreamed reply.
_FIRST_WORD_FACTOR, _UNSTREAMED_FACTOR = 4, 10
_TICK_SECONDS = 0.05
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
    # Called at every tick.
    show: Callable[[], None]
    # Called at most once a second, when there is new text.
    save: Callable[[], None]
    thinks: bool = False
    # When the request was sent, when the last byte arrived, and when the last text did. 0 until then.
    sent_at: float = 0
    last_byte_at: float = 0
    last_text_at: float = 0
    _last_status: tuple[str, int] = ("", 0)

    def listen(self, request: dict[str, Any], turn: Turn, allowance: int | None) -> End:
        ticked_at = saved_at = 0.0
        with transport.request(self.connection, request) as events:
            while True:
                try:
                    event = events.get(timeout=_TICK_SECONDS)
                except Empty:
                    event = None
                now = time.monotonic()
                if isinstance(event, End):
                    return event
                if event:
                    self._append(event, turn, now)
                self.job.check()
                if not self.sent_at or now - (ticked_at or self.sent_at) < _TICK_SECONDS:
                    continue
                self.clock.spend(now - (ticked_at or self.sent_at))
                ticked_at = now
                self.show()
                self._report_status(turn, now)
                if self._has_stalled(turn, now, request["stream"]):
                    turn.ending = "stall"
                    return End()
                # For a server that ignores the limit that it was sent.
                said = turn.reply + turn.reasoning
                if len(said) > RUNAWAY_CHARACTERS or (allowance and tokens_in(said) > allowance):
                    turn.ending = "runaway"
                    return End()
                # The first text is saved at once. A turn with no text is first saved after a second.
                since = saved_at if turn.reply else max(saved_at, self.sent_at)
                if saved_at < max(self.last_text_at, self.sent_at) and now - since > 1:
                    saved_at = now
                    self.save()

    def _append(self, piece: Piece, turn: Turn, now: float) -> None:
        if self.sent_at:
            self.last_byte_at = now
        else:
            self.sent_at = now
        if piece.text or piece.reasoning:
            first = not turn.reply
            turn.reply += piece.text
            turn.reasoning += piece.reasoning
            self.last_text_at = now
            if first:
                self._report_status(turn, now)

    def _has_stalled(self, turn: Turn, now: float, streamed: bool) -> bool:
        # Before the first word a model may be queueing, reading or thinking in private.
        patience = self.idle_seconds
        if not turn.reply:
            patience *= _FIRST_WORD_FACTOR if streamed else _UNSTREAMED_FACTOR
        wordless = now - max(self.last_text_at, self.sent_at)
        return now - max(self.last_byte_at, self.sent_at) > patience or wordless > max(
            patience, LONGEST_KEEP_ALIVE
        )

    def _report_status(self, turn: Turn, now: float) -> None:
        waited = int(now - self.sent_at)
        if turn.reply:
            # Only needed to replace an earlier status, such as "thinking".
            state = "answering" if self._last_status[0] else ""
            waited = 0
        elif turn.reasoning:
            state = "thinking"
        elif waited < _NOTICEABLE_SECONDS:
            state = ""
        elif self.thinks and thinking.is_hidden(self.connection):
            state = "thinking"
        else:
            state = "queued" if self.last_byte_at else "unanswered"
        if state and (state, waited) != self._last_status:
            self._last_status = state, waited
            self.job.status(t(f"llm.{state}", model=self.connection.label), seconds=waited)
