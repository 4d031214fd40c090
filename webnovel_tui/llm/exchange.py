"""Get one reply: within the caps, with retries and a fallback, written down as it arrives."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from typing import Any

from webnovel_tui.errors import Cancelled, NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm import costs, replies, transport
from webnovel_tui.llm.budget import Budget
from webnovel_tui.llm.costs import Charge
from webnovel_tui.llm.faults import TRANSIENT, Fault, ModelError, redact
from webnovel_tui.llm.journal import Ending, Journal, Turn
from webnovel_tui.llm.money import tokens_in
from webnovel_tui.llm.parameters import Parameters
from webnovel_tui.llm.providers import PASTE
from webnovel_tui.llm.settings import Connection, role_label
from webnovel_tui.llm.transport import End

RUNAWAY_CHARACTERS = 200_000
_LONGEST_WAIT = 120
_TICK = 0.05
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("stop", "end_turn", "stop_sequence", "eos", "eos_token", "complete", "normal"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "model_length", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filter", "sensitive", "safety", "refusal", "prohibited_content"), "filter"),
}


@dataclass(frozen=True)
class Call:
    role: str
    template: str
    values: Mapping[str, object]
    # The folder that keeps the prompt and replies. With None nothing is kept, and nothing is reused.
    journal: Path | None
    step: str = ""
    chapter: int | None = None
    # The same prompt and attempt give the reply already paid for. Count up for another take.
    attempt: int = 0
    # The likely length of the reply in characters, for estimates and caps, where there is no target.
    size: int = 1500


@dataclass
class Clock:
    """Seconds of waiting for models, against an optional limit."""

    limit: float | None
    used: float = 0

    def spend(self, seconds: float) -> None:
        self.used += seconds
        if self.limit is not None and self.used >= self.limit:
            raise NeedsAuthor("llm.out_of_time", seconds=self.limit)


class Exchange:
    def __init__(
        self,
        call: Call,
        connections: list[Connection],
        journal: Journal,
        job: Job,
        budget: Budget,
        clock: Clock,
    ) -> None:
        self.call = call
        self.connections = connections
        self.journal = journal
        self.job = job
        self.budget = budget
        self.clock = clock
        self.settings = budget.settings
        self.schema: dict[str, Any] | None = None
        self.show: Callable[[], None] = lambda: None
        self._inherited = len(journal.turns)
        for turn in journal.turns:
            if turn.ending == "open":
                turn.ending = "cut"
                self._settle(turn, End())

    def is_new(self, turn: Turn) -> bool:
        return any(turn is each for each in self.journal.turns[self._inherited :])

    def ask(self, asked: Turn, size: int) -> Turn:
        """A turn with text in it, though perhaps cut short, or else a ModelError."""
        while True:
            connection, *others = self.connections
            if connection.pasted:
                return self._paste(asked)
            try:
                return self._insist(connection, asked, size)
            except ModelError as error:
                if not others or error.key == "llm.fault_filter":
                    raise
                self.job.warn(t("llm.falling_back", cause=error, model=others[0].label))
                self.connections = others

    def _paste(self, asked: Turn) -> Turn:
        if self.job.paste is None:
            raise NeedsAuthor("llm.nobody_to_paste")
        prompt = "\n\n".join(
            t("llm.earlier_reply", text=message["content"])
            if message["role"] == "assistant"
            else message["content"]
            for message in self.journal.record.messages(asked)
        )
        why = "" if asked.purpose == "first" else t(f"llm.paste_to_{asked.purpose}")
        try:
            reply = replies.storable(self.job.paste(prompt, why))
        except Cancelled:
            self.job.check()
            if asked.purpose in ("continue", "expand"):  # The text so far is still a take.
                raise ModelError("llm.paste_declined") from None
            raise
        if not replies.spoken(reply).strip() or reply.split() == prompt.split():
            raise NeedsAuthor("llm.nothing_pasted")
        turn = asked.model_copy(update={"model": PASTE, "reply": reply, "ending": "stop"})
        self.journal.turns.append(turn)
        self._settle(turn, End(), billed=False)
        return turn

    def _insist(self, connection: Connection, asked: Turn, size: int) -> Turn:
        try:
            connection.check()
        except UserError as error:
            raise ModelError(error.key, **error.values) from None
        parameters, failures, unstreamed = Parameters(connection), 0, False
        messages, prompt = self.journal.record.messages(asked), self._prompt_tokens(asked)
        while True:
            allowance = self.budget.allowance(connection.model, prompt, size)
            guess = Charge(model=connection.model, prompt_tokens=prompt, reply_tokens=size)
            estimate = costs.total(self.settings, [guess])
            self.job.status(
                t("llm.asking", role=role_label(self.call.role), model=connection.label, cost=estimate)
            )
            sending = parameters.build(messages, self.schema, prompt, allowance)
            if unstreamed:
                sending |= {"stream": False, "stream_options": None}
            turn = asked.model_copy(update={"model": connection.model})
            fault = self._receive(connection, sending, turn, allowance)
            if fault is None:
                parameters.remember(unstreamed)
                return turn
            if not turn.reasoning and parameters.drop(fault):
                continue
            # A relay's error in a 200 looks like a stream of nothing. Asked plainly, it says what is wrong.
            unstreamed = unstreamed or (fault.kind == "server" and not fault.detail)
            failures += 1
            self._wait(connection, fault, failures, turn)

    def _wait(self, connection: Connection, fault: Fault, failures: int, turn: Turn) -> None:
        retries = min(1, self.settings.retries) if fault.kind == "silent" else self.settings.retries
        backoff = min(self.settings.retry_seconds * 2 ** (failures - 1), _LONGEST_WAIT)
        seconds = backoff if fault.retry_after is None else fault.retry_after
        if fault.kind not in TRANSIENT or failures > retries or seconds > _LONGEST_WAIT:
            if not self.is_new(turn):
                self.journal.turns.append(turn)
                self._settle(turn, End(), billed=False)
            detail = t("llm.provider_said", detail=fault.detail) if fault.detail else ""
            raise ModelError(f"llm.fault_{fault.kind}", model=connection.label, detail=detail)
        cause = t(f"llm.brief_{fault.kind}")
        self.job.warn(
            t(
                "llm.retrying",
                model=connection.label,
                cause=cause,
                seconds=seconds,
                count=failures,
                of=retries,
            )
        )
        self.clock.spend(seconds)
        self.job.sleep(seconds)

    def _receive(
        self, connection: Connection, sending: dict[str, Any], turn: Turn, allowance: int | None
    ) -> Fault | None:
        """Fill in `turn`. A fault means that it holds nothing to use."""
        self.clock.spend(0)
        self.journal.turns.append(turn)
        end = End()
        try:
            end = self._listen(connection, sending, turn, allowance)
        finally:
            turn.reply, turn.reasoning = (_clean(text, connection) for text in (turn.reply, turn.reasoning))
            turn.error = end.fault.detail if end.fault else ""
            if turn.ending == "open":
                filtered = end.fault and end.fault.kind == "filter"
                turn.ending = "filter" if filtered else _ENDINGS.get(end.reason.lower(), "cut")
            if turn.reply or turn.reasoning or end.reason:
                self._settle(turn, end)
            else:
                self.journal.turns.pop()
        if replies.spoken(turn.reply).strip():
            return None
        ending, turn.ending = turn.ending, "failed"
        if ending in ("stall", "filter"):
            return Fault("silent" if ending == "stall" else "filter", turn.error)
        if end.fault and "finish" not in end.fault.detail:
            return end.fault
        return Fault("server" if ending == "cut" else "empty")

    def _listen(
        self, connection: Connection, sending: dict[str, Any], turn: Turn, allowance: int | None
    ) -> End:
        idle = self.settings.idle_seconds
        # Before the first word a model may be queueing, reading or thinking in private.
        patience = idle * (4 if sending["stream"] else 10)
        heard = ticked = saved = 0.0
        with transport.request(connection, sending) as events:
            while True:
                try:
                    event = events.get(timeout=_TICK)
                except Empty:
                    event = None
                now = time.monotonic()
                if isinstance(event, End):
                    return event
                if event and (event.text or event.reasoning or not heard):
                    if event.reasoning and not turn.reasoning:
                        self.job.status(t("llm.thinking", model=connection.label))
                    turn.reply += event.text
                    turn.reasoning += event.reasoning
                    heard, ticked = now, ticked or now
                self.job.check()
                if not heard or now - ticked < _TICK:
                    continue
                self.clock.spend(now - ticked)
                ticked = now
                self.show()
                if now - heard > (idle if turn.reply else patience):
                    turn.ending = "stall"
                    return End()
                # For a server that ignores `max_tokens`. Our count can be nearly twice the provider's.
                said = turn.reply + turn.reasoning
                if len(said) > RUNAWAY_CHARACTERS or (allowance and tokens_in(said) > 2 * allowance):
                    turn.ending = "runaway"
                    return End()
                if turn.reply and saved < heard and now - saved > 1:
                    saved = now
                    self._save_partial(turn, connection)

    def _save_partial(self, turn: Turn, connection: Connection) -> None:
        cleaned = {"reply": _clean(turn.reply, connection), "reasoning": _clean(turn.reasoning, connection)}
        self.journal.turns[-1] = turn.model_copy(update=cleaned)
        try:
            self.journal.save()
        finally:
            self.journal.turns[-1] = turn

    def _prompt_tokens(self, turn: Turn) -> int:
        return sum(tokens_in(message["content"]) for message in self.journal.record.messages(turn))

    def _settle(self, turn: Turn, end: End, billed: bool = True) -> None:
        self.journal.save()
        call, root, kept = self.call, self.budget.root, self.journal.readable
        charge = Charge(
            step=call.step or call.template, chapter=call.chapter, role=call.role, model=turn.model
        )
        if kept:
            charge.journal = (
                kept.relative_to(root) if root and kept.is_relative_to(root) else kept
            ).as_posix()
        sent = self._prompt_tokens(turn)
        if billed:
            charge.guessed = not end.prompt_tokens
            charge.prompt_tokens, charge.cached_tokens = end.prompt_tokens or sent, end.cached_tokens
            charge.reply_tokens = end.reply_tokens or tokens_in(turn.reply + turn.reasoning)
        self.budget.pay(charge)
        if _looks_cut(sent, end.prompt_tokens):
            self.job.warn(t("llm.input_cut", model=turn.model, read=end.prompt_tokens, sent=sent))


def _clean(text: str, connection: Connection) -> str:
    return redact(replies.storable(text), connection.key)


def _looks_cut(sent: int, read: int) -> bool:
    """No tokenizer is three times as thrifty as our guess, and few prompts fill a context size exactly."""
    at_a_limit = read > 2000 and min(read % 2048, -read % 2048) <= 4
    return sent > 1000 and 0 < read < sent * (0.6 if at_a_limit else 0.35)
