"""Gateway: the entry point for model calls. `prose` returns text, and `structured` a validated model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job, Streamed
from webnovel_tui.llm import costs, forecasts, replies, templates
from webnovel_tui.llm.budget import Budget
from webnovel_tui.llm.exchange import Call, Exchange
from webnovel_tui.llm.faults import ModelError, UnusableAnswer, error_for
from webnovel_tui.llm.journal import Journal, Turn
from webnovel_tui.llm.listener import Clock
from webnovel_tui.llm.money import Cap, Total, tokens_in
from webnovel_tui.llm.providers import PASTE
from webnovel_tui.llm.settings import Settings, role_label
from webnovel_tui.text.prose import count

__all__ = ["Call", "Cap", "Gateway", "ModelError", "Prose", "Total"]

Model = TypeVar("Model", bound=BaseModel)
CONTINUATIONS = 3
TRIES = 3
# As shares of the target length.
TOO_SHORT = 0.7
TOO_LONG = 1.5
_TAIL_CHARACTERS = 30
_SHORTEST_CONTINUATION = 300
_ERRORS_SHOWN = 12


@dataclass(frozen=True)
class Prose:
    text: str
    finished: bool


class Gateway:
    """One for each run. `time_limit` counts seconds of waiting for models. With no book, `root` is None."""

    def __init__(
        self,
        root: Path | None,
        job: Job,
        *,
        run_cap: Cap | str | None = None,
        time_limit: float | None = None,
    ) -> None:
        self.root = root
        self.job = job
        self.settings = Settings.load()
        cap = run_cap or self.settings.run_cap or None
        self.budget = Budget(root, self.settings, Cap.parse(cap) if isinstance(cap, str) else cap)
        self.clock = Clock(time_limit)

    def available(self, role: str) -> bool:
        return bool(self.settings.connections(role))

    def model(self, role: str) -> str:
        """The name of the role's first choice, or empty."""
        return next((connection.model for connection in self.settings.connections(role)), "")

    def limit_time(self, seconds: float | None) -> None:
        """Start a fresh time limit, as for the next chapter of a run."""
        self.clock = Clock(seconds)

    @property
    def spent(self) -> Total:
        return costs.total(self.settings, self.budget.charges)

    def estimate(self, call: Call, target: int = 0) -> Total:
        prompt = templates.render(self.root, call.template, call.values)
        return self.forecast(call.role, tokens_in(prompt.stable + prompt.material), target or call.size)

    def forecast(self, role: str, prompt: int, reply: int) -> Total:
        """An estimate from sizes in characters, for a call whose prompt does not exist yet."""
        paid = [one for one in self.settings.connections(role)[:1] if not one.pasted]
        calls = (forecasts.forecast(self.settings, self.root, one, role, prompt, reply) for one in paid)
        return costs.total(self.settings, [call.likely for call in calls])

    def prose(self, call: Call, target: int = 0, *, continuations: int = CONTINUATIONS) -> Prose:
        """With a `target` in characters, the text must also end a sentence, and is expanded if far short.

        The author is told why a text is unfinished. The same call again carries on from where it stopped.
        """
        exchange = self._open(call)
        turns, shown = exchange.journal.turns, ""

        def show(text: str | None = None) -> None:
            nonlocal shown
            text = replies.prose(_combined_text(turns)[0]) if text is None else text
            if text != shown:
                grew = bool(shown) and text.startswith(shown)
                self.job.report(Streamed(text[len(shown) :] if grew else text, restart=not grew))
                shown = text

        exchange.show = show
        if not _combined_text(turns)[0]:
            first = exchange.ask(Turn(), target or call.size)
            if replies.declines(said := replies.spoken(first.reply)):
                first.ending = "failed"
                exchange.journal.save()
                show("")
                raise ModelError("llm.declined", model=first.model, said=said.strip())
        result = self._continue_to_end(exchange, target, continuations)
        if target and result.finished:
            result = self._lengthen(exchange, result, target, continuations)
        show(result.text)
        if target and result.finished and not TOO_SHORT <= count(result.text) / target <= TOO_LONG:
            short = "llm.still_short" if _expansion(turns) else "llm.too_short"
            key = short if count(result.text) < target else "llm.too_long"
            self.job.warn(t(key, count=count(result.text), target=target))
        return result

    def _continue_to_end(self, exchange: Exchange, target: int, continuations: int) -> Prose:
        # A caller that allows no continuation asks for the rest itself.
        turns, notice = exchange.journal.turns, "llm.unfinished" if continuations else "llm.partly"
        while True:
            raw, last = _combined_text(turns)
            text = replies.prose(raw)
            closed = not target or replies.COMPLETE in last.reply or replies.ends_a_sentence(text)
            if last.ending == "stop" and text and closed:
                return Prose(text, True)
            gave_up = last.ending in ("stall", "filter", "runaway") and exchange.is_new(last)
            if gave_up or not continuations:
                why = t(f"llm.unfinished_{last.ending}", seconds=self.settings.idle_seconds)
                self.job.warn(t(notice, why=why, count=count(text)))
                return Prose(text, False)
            continuations -= 1
            request = self._follow_up("_continue", tail=text[-_TAIL_CHARACTERS:], complete=replies.COMPLETE)
            try:
                size = max((target or exchange.call.size) - count(text), _SHORTEST_CONTINUATION)
                exchange.ask(Turn(purpose="continue", earlier=text, request=request), size)
            except ModelError as error:
                self.job.warn(t("llm.unfinished", why=error, count=count(text)))
                return Prose(text, False)

    def _lengthen(self, exchange: Exchange, result: Prose, target: int, continuations: int) -> Prose:
        if count(result.text) >= target * TOO_SHORT or _expansion(exchange.journal.turns):
            return result
        request = self._follow_up("_expand", count=count(result.text), target=target)
        try:
            exchange.ask(Turn(purpose="expand", earlier=result.text, request=request), target)
        except ModelError as error:
            self.job.warn(str(error))
            return result
        return self._continue_to_end(exchange, target, continuations)

    def structured(
        self, call: Call, shape: type[Model], check: Callable[[Model], object] | None = None
    ) -> Model:
        """`check` may raise a ValueError, whose message is sent to the model like a validation error."""
        exchange = self._open(call, json=True)
        exchange.schema = _strip_schema(shape.model_json_schema())
        journal, asked, tries = exchange.journal, Turn(), 0
        # Skip a reply that was cut off when an earlier run stopped: there is nothing in it to repair.
        last = next((turn for turn in reversed(journal.turns) if turn.reply and turn.ending != "cut"), None)
        while True:
            if last:
                try:
                    value = _parse(last, shape, check)
                except ValueError as error:
                    problem = _error_text(error)
                    last.error = last.error or problem
                    # An unfinished reply is not sent back, so the model starts again.
                    earlier = replies.spoken(last.reply) if last.ending == "stop" else ""
                    request = self._follow_up("_repair", problem=problem, too_long=last.ending == "length")
                    asked = Turn(purpose="repair", earlier=earlier, request=request)
                else:
                    if last.repaired:
                        journal.save()
                    return value
                journal.save()
                if tries and last.ending == "filter":
                    raise error_for("filter", model=last.model, detail="")
                if tries == TRIES or (tries and last.ending == "runaway"):
                    kept = journal.readable or "-"
                    raise UnusableAnswer(
                        "llm.unusable", model=last.model, count=tries, cause=last.error, path=kept
                    )
                if tries and last.model != PASTE:  # The request to paste again says why.
                    self.job.warn(t("llm.asking_again", model=last.model, count=tries, of=TRIES - 1))
            last = exchange.ask(asked, call.size)
            tries += 1

    def _open(self, call: Call, json: bool = False) -> Exchange:
        connections = self.settings.connections(call.role)
        if not connections:
            raise NeedsAuthor("llm.no_model", role=role_label(call.role))
        prompt = templates.render(self.root, call.template, call.values)
        if json and "json" not in (prompt.stable + prompt.material).lower():
            # Providers refuse their JSON mode unless the prompt has the word in it.
            prompt = replace(prompt, material=f"{prompt.material}\n\n只输出一个 JSON 对象。")
        journal = Journal(call.journal, call.template, prompt, call.attempt)
        return Exchange(call, connections, journal, self.job, self.budget, self.clock)

    def _follow_up(self, template: str, **values: object) -> str:
        return templates.render(self.root, template, values).material


def _expansion(turns: Sequence[Turn]) -> Turn | None:
    return next(
        (turn for turn in turns if turn.purpose == "expand" and replies.spoken(turn.reply).strip()), None
    )


def _combined_text(turns: Sequence[Turn]) -> tuple[str, Turn]:
    """The text that the turns add up to, and the turn that ended it."""
    text, last = "", Turn()
    unexpanded, unexpanded_turn = text, last
    for turn in turns:
        said = replies.spoken(turn.reply, streaming=turn.ending != "stop")
        if said.strip() and turn.ending != "failed":
            if turn.purpose == "expand":
                unexpanded, unexpanded_turn = text, last
            text = replies.join(text, said) if turn.purpose == "continue" else said
            last = turn
    # An expansion that came back no longer, such as a refusal, does not replace the draft.
    if last.ending != "open" and count(unexpanded) >= count(text):
        return unexpanded, unexpanded_turn
    return text, last


def _parse(turn: Turn, shape: type[Model], check: Callable[[Model], object] | None) -> Model:
    if turn.ending != "stop":
        raise replies.UnusableReply("JSON 没有写完。")
    data, turn.repaired = replies.data(turn.reply)
    value = shape.model_validate(data)
    # Where every field has a default, any object at all would pass as "nothing found".
    if data and not value.model_fields_set & shape.model_fields.keys():
        raise replies.UnusableReply(f"最外层应有这些字段：{'、'.join(shape.model_fields)}。")
    if check:
        check(value)
    return value


def _error_text(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    return "\n".join(
        f"{'.'.join(map(str, each['loc'])) or '/'}: {each['msg']}" for each in error.errors()[:_ERRORS_SHOWN]
    )


def _strip_schema(schema: Any) -> Any:
    """Without the titles, docstrings and defaults that pydantic adds, which some providers bill as input."""
    if isinstance(schema, list):
        return [_strip_schema(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    noise = {key for key in ("title", "description") if isinstance(schema.get(key), str)}
    if not isinstance(schema.get("default"), dict):
        noise.add("default")
    return {key: _strip_schema(value) for key, value in schema.items() if key not in noise}
