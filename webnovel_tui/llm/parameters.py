"""Build the parameters of a request, and learn from errors which ones a model refuses."""

import json
import re
from typing import Any

from webnovel_tui.llm import catalogue, thinking
from webnovel_tui.llm.faults import Fault
from webnovel_tui.llm.settings import Connection, Thinking
from webnovel_tui.storage import userconfig

TOPIC = "model-limits"
# Room for a long chapter and the reasoning before it. Providers' own defaults are often 4,096.
_LARGE_LIMIT = 32_000
# For a model that is not in the catalogue. Nearly all accept it.
_SAFE_LIMIT = 8192
_LOWEST_LIMIT = 256
_DATA_TEMPERATURE, _PROSE_TEMPERATURE = 0.2, 0.9
# litellm closes free-form objects for Anthropic, so they would come back empty. The others may too.
_CLOSED_OBJECTS = ("anthropic", "gemini", "openrouter")
# Saved among the refused parameters: one empty stream was seen; the highest `max_tokens` accepted.
_EMPTY_STREAM = "empty stream"
_AT_MOST = "at most "
_ABOUT_LIMIT = r"max.?(?:completion.?|output.?|new.?)?tokens"
_ABOUT_THINKING = r"think|reason|effort|思考"
# For each parameter, the words of an error that refuses it.
_COMPLAINTS = {
    "thinking_budget": r"thinking.?budget",
    **dict.fromkeys(("thinking_on", "thinking_off", "low_effort"), _ABOUT_THINKING),
    "json_schema": r"schema|response.?format|grammar|structured output",
    "json_object": r"json|response.?format",
    "temperature": r"temperature",
    "stream_options": r"stream.?options|include.?usage",
    "stream": r"\bstream",
}
_UNKNOWN_NAME = r"unsupported|not supported|unknown|unrecognized|not permitted|instead|不支持"


def refusals(connection: Connection) -> set[str]:
    saved = userconfig.load(TOPIC).get(connection.identity)
    return set(map(str, saved)) if isinstance(saved, list) else set()


class Parameters:
    def __init__(self, connection: Connection, wanted: Thinking = "auto") -> None:
        self.connection, self._wanted = connection, wanted
        self.refused = refusals(connection)
        self._saved = set(self.refused)
        self._sent: set[str] = set()
        # The most tokens, thinking included, that the last request could be billed for.
        self.limit = 0
        self._max_tokens = 0
        # Context left after this prompt. In effect unlimited until an error states the context size.
        self._context_left = _LARGE_LIMIT * 100
        # Switched off after JSON mode has given an empty reply.
        self.json_mode = True

    def forget(self) -> None:
        if self._saved:
            userconfig.update(TOPIC, {self.connection.identity: None})

    @property
    def thinks(self) -> bool:
        return thinking.is_expected(self.connection, self._wanted, self.refused)

    def build(
        self,
        messages: list[dict[str, str]],
        schema: dict[str, Any] | None,
        prompt: int,
        answer: int,
        allowance: int | None,
    ) -> dict[str, Any]:
        """`answer` is the room that the reply needs apart from any thinking."""
        connection = self.connection
        usual = _DATA_TEMPERATURE if schema else _PROSE_TEMPERATURE
        offered = {
            "temperature": usual if connection.temperature is None else connection.temperature,
            "stream": True,
            "stream_options": None if "stream" in self.refused else {"include_usage": True},
        }
        sent: dict[str, Any] = {
            name: value for name, value in offered.items() if value is not None and name not in self.refused
        }
        self._sent = set(sent)
        if schema and self.json_mode and (form := self._response_format(schema)):
            self._sent.add(form)
            shape = {"json_schema": {"name": "reply", "schema": schema}} if form == "json_schema" else {}
            sent["response_format"] = {"type": form, **shape}
        if connection.model.startswith("ollama"):
            # Ollama silently drops what does not fit its small default. Each new size reloads the model.
            sent["num_ctx"] = max(16_384, 1 << (prompt + 6000).bit_length())
        if connection.model.startswith("anthropic/") and messages[0]["role"] == "system":
            sent["cache_control_injection_points"] = [{"location": "message", "role": "system"}]
        name, switch = thinking.switch(connection, self._wanted, self.refused)
        self._sent.add(name)
        # litellm translates for the other protocols, and would drop what it does not know for OpenAI's.
        body = dict(connection.extra)
        if connection.speaks_openai:
            body = switch | body
        else:
            sent |= switch
        self._set_limit(sent, body, prompt, answer, allowance)
        return {"messages": messages, "stream": False} | sent | ({"extra_body": body} if body else {})

    def _response_format(self, schema: dict[str, Any]) -> str | None:
        forms = ["json_schema", "json_object"]
        closes = self.connection.model.partition("/")[0] in _CLOSED_OBJECTS
        if closes and '"additionalProperties": true' in json.dumps(schema):
            del forms[0]
        return next((form for form in forms if form not in self.refused), None)

    def _default_limit(self, prompt: int, answer: int) -> int:
        known = catalogue.entry(self.connection.model)
        if listed := known.get("max_output_tokens"):
            usual = min(listed, _LARGE_LIMIT, max(1024, known.get("max_input_tokens", 10**9) - prompt))
        else:
            usual = _LARGE_LIMIT if self.thinks or 2 * answer > _SAFE_LIMIT else _SAFE_LIMIT
        learned = (
            int(one.removeprefix(_AT_MOST)) for one in self.refused if re.fullmatch(rf"{_AT_MOST}\d+", one)
        )
        return min([self.connection.max_tokens or usual, self._context_left, *learned])

    def _set_limit(
        self, sent: dict[str, Any], body: dict[str, Any], prompt: int, answer: int, allowance: int | None
    ) -> None:
        """Set the token limit in `sent` or `body`. A limit in the author's `extra` cannot exceed a cap."""
        stated = [body.pop(name) for name in ("max_tokens", "max_completion_tokens") if name in body]
        longest = next((one for one in stated if isinstance(one, int)), None) or self._default_limit(
            prompt, answer
        )
        self._max_tokens = self.limit = min(longest, allowance or longest)
        if allowance and self.thinks and thinking.is_outside_limit(self.connection):
            self._max_tokens = min(self.limit, answer + max(0, allowance - answer) // 4)
            room = min(allowance - self._max_tokens, body.get("thinking_budget", _LARGE_LIMIT))
            if "thinking_budget" in self.refused or room < 1:
                body["enable_thinking"] = False
            else:
                body["thinking_budget"], self.limit = room, self._max_tokens + room
                self._sent.add("thinking_budget")
        if "name max_tokens" not in self.refused:
            sent["max_tokens"] = self._max_tokens
        elif "name max_completion_tokens" not in self.refused:
            body["max_completion_tokens"] = self._max_tokens

    def adjust_for(self, fault: Fault, prompt: int, answer: int) -> bool:
        """Change what `fault` complains of. False if it names nothing that was sent."""
        if fault.kind == "context":
            return self._fit_context(fault.detail, prompt, answer)
        if fault.kind not in ("refused", "server"):
            return False
        for name, words in _COMPLAINTS.items():
            # A 500 that mentions JSON, a stream or reasoning is usually about the reply, not the request.
            vague = fault.kind == "server" and (name in ("json_object", "stream") or words == _ABOUT_THINKING)
            if name in self._sent and not vague and re.search(words, fault.detail, re.IGNORECASE):
                self.refused.add(name)
                return True
        return bool(re.search(_ABOUT_LIMIT, fault.detail, re.IGNORECASE)) and self._adjust_limit(fault.detail)

    def _adjust_limit(self, complaint: str) -> bool:
        """Lower `max_tokens`, or try its other name. It is omitted only if both names are refused."""
        lower = [number for number in _numbers(complaint) if _LOWEST_LIMIT <= number < self._max_tokens]
        if not lower and re.search(_UNKNOWN_NAME, complaint, re.IGNORECASE):
            untried = [
                name for name in ("name max_tokens", "name max_completion_tokens") if name not in self.refused
            ]
            self.refused.update(untried[:1])
            return bool(untried)
        longest = max(lower, default=self._max_tokens // 2)
        self.refused = {one for one in self.refused if not one.startswith(_AT_MOST)} | {
            f"{_AT_MOST}{longest}"
        }
        return longest >= _LOWEST_LIMIT

    def _fit_context(self, complaint: str, prompt: int, answer: int) -> bool:
        """Lower `max_tokens` for a server that counts it against the context, if the reply still fits."""
        if not re.search(rf"{_ABOUT_LIMIT}|completion|model token limit", complaint, re.IGNORECASE):
            return False
        context = next(
            (number for number in _numbers(complaint) if number >= 1000 and number != self._max_tokens), 0
        )
        fits = answer <= context - prompt < min(self._max_tokens, self._context_left)
        if fits:
            self._context_left = context - prompt
        return fits

    def remember(self, unstreamed: bool) -> None:
        """Save the refused parameters. Call it after a success, which shows that omitting them worked.

        One empty stream may be chance, so it takes two in a row to give up streaming.
        """
        if unstreamed:
            self.refused.add("stream" if _EMPTY_STREAM in self.refused else _EMPTY_STREAM)
        else:
            self.refused.discard(_EMPTY_STREAM)
        if self.refused != self._saved:
            self._saved = set(self.refused)
            userconfig.update(TOPIC, {self.connection.identity: sorted(self.refused)})


def _numbers(complaint: str) -> list[int]:
    """Token counts in an error, skipping a status in angle brackets and digits in names or ids."""
    return [int(found) for found in re.findall(r"(?<![A-Za-z\d<_-])\d{3,7}(?![A-Za-z\d>_-])", complaint)]
