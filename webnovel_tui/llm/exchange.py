"""Get one reply from a model: check the caps, retry, fall back, save the journal and record the cost."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any

from webnovel_tui.errors import Cancelled, NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm import costs, forecasts, replies, thinking
from webnovel_tui.llm.budget import Budget
from webnovel_tui.llm.costs import Charge
from webnovel_tui.llm.faults import TRANSIENT, ContentFiltered, Fault, ModelError, error_for, redact
from webnovel_tui.llm.forecasts import Forecast
from webnovel_tui.llm.journal import Ending, Journal, Turn
from webnovel_tui.llm.listener import Clock, Listener
from webnovel_tui.llm.money import tokens_in
from webnovel_tui.llm.parameters import Parameters
from webnovel_tui.llm.providers import PASTE
from webnovel_tui.llm.settings import Connection, role_label
from webnovel_tui.llm.transport import End

_LONGEST_WAIT_SECONDS = 120
# Fewer retries for these faults, because each attempt may have been billed.
_RETRY_LIMITS = {"silent": 1, "blank": 2}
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
    # The same prompt and attempt reuse the saved reply. Increment it to get another take.
    attempt: int = 0
    # The likely length of the reply in characters, for estimates and caps, where there is no target.
    size: int = 1500


@dataclass
class _Attempt:
    """What is needed to work out the cost of one request."""

    connection: Connection
    forecast: Forecast
    parameters: Parameters
    prompt: int
    size: int
    streamed: bool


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
        self._earlier_turns = len(journal.turns)
        for turn in journal.turns:
            if turn.ending == "open":
                turn.ending = "cut"
                self._save_and_charge(turn, End())

    def is_new(self, turn: Turn) -> bool:
        return any(turn is each for each in self.journal.turns[self._earlier_turns :])

    def ask(self, asked: Turn, size: int) -> Turn:
        """Return a turn that has text, possibly cut short. Raises ModelError if every connection fails."""
        while True:
            connection, *others = self.connections
            if connection.pasted:
                return self._paste(asked)
            try:
                return self._ask_with_retries(connection, asked, size)
            except ModelError as error:
                if not others or isinstance(error, ContentFiltered):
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
            if asked.purpose in ("continue", "expand"):  # The text so far is still usable.
                raise ModelError("llm.paste_declined") from None
            raise
        if not replies.spoken(reply).strip() or reply.split() == prompt.split():
            raise NeedsAuthor("llm.nothing_pasted")
        turn = asked.model_copy(update={"model": PASTE, "reply": reply, "ending": "stop"})
        self.journal.turns.append(turn)
        self._save_and_charge(turn, End(), billed=False)
        return turn

    def _ask_with_retries(self, connection: Connection, asked: Turn, size: int) -> Turn:
        try:
            connection.check()
        except UserError as error:
            raise ModelError(error.code, **error.values) from None
        role = self.call.role
        parameters = Parameters(connection, self.settings.thinking(role))
        failures, unstreamed = 0, False
        messages, prompt = self.journal.record.messages(asked), self._prompt_tokens(asked)
        schema = tokens_in(json.dumps(self.schema, ensure_ascii=False)) if self.schema else 0
        while True:
            forecast = forecasts.forecast(
                self.settings, self.budget.root, connection, role, prompt, size, parameters.thinks
            )
            # Some providers bill the schema as part of the prompt.
            forecast = replace(forecast, most_prompt=forecast.most_prompt + schema)
            allowance = self.budget.allowance(forecast)
            estimate = costs.total(self.settings, [forecast.likely])
            self.job.status(t("llm.asking", role=role_label(role), model=connection.label, cost=estimate))
            request = parameters.build(messages, self.schema, prompt, forecast.most_answer, allowance)
            if unstreamed:
                request |= {"stream": False, "stream_options": None}
            turn = asked.model_copy(update={"model": connection.model})
            attempt = _Attempt(
                connection, forecast, parameters, prompt=prompt, size=size, streamed=request["stream"]
            )
            fault = self._receive(attempt, request, turn, allowance)
            if fault is None:
                parameters.remember(unstreamed)
                return turn
            if not turn.reasoning and parameters.adjust_for(fault, forecast.most_prompt, size):
                continue
            # A relay's error with status 200 looks like an empty stream. Retry unstreamed to see the error.
            unstreamed = unstreamed or (fault.kind == "server" and not fault.detail)
            if fault.kind == "blank":
                parameters.json_mode = False
            failures += 1
            self._wait_or_raise(connection, fault, failures, turn)

    def _wait_or_raise(self, connection: Connection, fault: Fault, failures: int, turn: Turn) -> None:
        retries = min(_RETRY_LIMITS.get(fault.kind, self.settings.retries), self.settings.retries)
        backoff = min(self.settings.retry_seconds * 2 ** (failures - 1), _LONGEST_WAIT_SECONDS)
        seconds = backoff if fault.retry_after is None else fault.retry_after
        if fault.kind not in TRANSIENT or failures > retries or seconds > _LONGEST_WAIT_SECONDS:
            if not self.is_new(turn):
                self.journal.turns.append(turn)
                self._save_and_charge(turn, End(), billed=False)
            detail = t("llm.provider_said", detail=fault.detail) if fault.detail else ""
            raise error_for(fault.kind, model=connection.label, detail=detail)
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
        self, attempt: _Attempt, request: dict[str, Any], turn: Turn, allowance: int | None
    ) -> Fault | None:
        """Send the request and fill in `turn`. Returns a fault if the reply has no usable text."""
        self.clock.spend(0)
        self.journal.turns.append(turn)
        end, connection = End(), attempt.connection
        listener = Listener(
            connection,
            self.job,
            self.clock,
            idle_seconds=self.settings.idle_seconds,
            show=self.show,
            save=partial(self._save_partial, turn, connection),
            thinks=attempt.parameters.thinks,
        )
        try:
            end = listener.listen(request, turn, allowance)
        finally:
            turn.reply, turn.reasoning = (_clean(text, connection) for text in (turn.reply, turn.reasoning))
            turn.error = end.fault.detail if end.fault else ""
            if turn.ending == "open":
                filtered = end.fault and end.fault.kind == "filter"
                turn.ending = "filter" if filtered else _ENDINGS.get(end.reason.lower(), "cut")
            if turn.reply or turn.reasoning or end.reason or (listener.sent_at and end.accepted):
                self._save_and_charge(turn, end, attempt=attempt)
            else:
                self.journal.turns.pop()
                if listener.sent_at and self.journal.path and self.journal.path.exists():
                    # The file may hold the turn as open, and the next run would then charge for it.
                    self.journal.save()
        if replies.spoken(turn.reply).strip():
            return None
        ending, turn.ending = turn.ending, "failed"
        if ending in ("stall", "filter"):
            return Fault("silent" if ending == "stall" else "filter", turn.error)
        if end.fault and (not end.accepted or "finish" not in end.fault.detail):
            return end.fault
        if ending == "stop" and "response_format" in request:
            return Fault("blank")
        return Fault("server" if ending == "cut" else "empty")

    def _save_partial(self, turn: Turn, connection: Connection) -> None:
        cleaned = {"reply": _clean(turn.reply, connection), "reasoning": _clean(turn.reasoning, connection)}
        self.journal.turns[-1] = turn.model_copy(update=cleaned)
        try:
            self.journal.save()
        finally:
            self.journal.turns[-1] = turn

    def _prompt_tokens(self, turn: Turn) -> int:
        return sum(tokens_in(message["content"]) for message in self.journal.record.messages(turn))

    def _save_and_charge(
        self, turn: Turn, end: End, billed: bool = True, attempt: _Attempt | None = None
    ) -> None:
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
            charge.stored_tokens = end.stored_tokens
            # If the provider does not count thinking separately, estimate it by its share of the text.
            share = len(turn.reasoning) / (len(turn.reply + turn.reasoning) or 1)
            charge.thinking_tokens = end.thinking_tokens or round(charge.reply_tokens * share)
        if attempt:
            self._add_billing_details(charge, turn, end, attempt)
        self.budget.pay(charge)
        if _prompt_looks_truncated(sent, end.prompt_tokens):
            self.job.warn(t("llm.input_cut", model=turn.model, read=end.prompt_tokens, sent=sent))

    def _add_billing_details(self, charge: Charge, turn: Turn, end: End, attempt: _Attempt) -> None:
        connection, parameters = attempt.connection, attempt.parameters
        charge.host, charge.thinking = connection.host, self.settings.thinking(self.call.role)
        charge.our_prompt = attempt.prompt
        # Forecasts learn reply lengths only from whole replies, not from cut or continued ones.
        if turn.ending == "stop" and turn.purpose != "continue":
            charge.our_reply = attempt.size
        # A relay's figure may be in any unit, so there the author's own price comes first.
        if end.cost is not None and (
            connection.service == "openrouter" or turn.model not in self.settings.prices
        ):
            charge.money, charge.billed = end.cost, True
        elif charge.guessed:
            charge.reply_tokens = min(charge.reply_tokens, parameters.limit)
            charge.unseen_prompt = max(0, attempt.forecast.most_prompt - charge.prompt_tokens)
            abandoned = turn.ending not in ("stop", "length")
            unwatched = abandoned and not (attempt.streamed and (turn.reply or turn.reasoning))
            # A model missing from the catalogue may think too, unless thinking is switched off.
            may_think = parameters.thinks or charge.thinking == "auto"
            if unwatched or (may_think and thinking.is_hidden(connection)):
                charge.unseen_reply = parameters.limit - charge.reply_tokens
            else:
                # Assume that our count of the reply is low by the same ratio as that of the prompt.
                charge.unseen_reply = ceil(
                    charge.reply_tokens * charge.unseen_prompt / max(attempt.prompt, 1)
                )


def _clean(text: str, connection: Connection) -> str:
    return redact(replies.storable(text), connection.key)


def _prompt_looks_truncated(sent: int, read: int) -> bool:
    """Whether the provider `read` so many fewer tokens than we `sent` that it must have dropped some.

    No tokenizer needs only a third of our estimate, and few prompts fill a context size exactly.
    """
    at_a_limit = read > 2000 and min(read % 2048, -read % 2048) <= 4
    return sent > 1000 and 0 < read < sent * (0.6 if at_a_limit else 0.35)
