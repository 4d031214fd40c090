"""What to send with a prompt, less whatever this model has refused before."""

import json
import re
from typing import Any

from webnovel_tui.book import userconfig
from webnovel_tui.llm import catalogue
from webnovel_tui.llm.faults import Fault
from webnovel_tui.llm.settings import Connection

TOPIC = "model-limits"
# Room for a long chapter and the reasoning before it. Providers' own defaults are often 4,096.
_ROOMY = 32_000
# litellm closes free-form objects for Anthropic, so they would come back empty. The others may as well.
_CLOSED_OBJECTS = ("anthropic", "gemini", "openrouter")
_EMPTY_STREAM = "empty stream"
_COMPLAINTS = {
    "json_schema": r"schema|response.?format|grammar|structured output",
    "json_object": r"json|response.?format",
    "temperature": r"temperature",
    "stream_options": r"stream.?options|include.?usage",
    "max_tokens": r"max.?(?:completion.?|output.?|new.?)?tokens",
    "stream": r"\bstream",
}


class Parameters:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._name = connection.identity
        saved = userconfig.load(TOPIC).get(self._name)
        self.refused: set[str] = set(map(str, saved)) if isinstance(saved, list) else set()
        self._saved = set(self.refused)
        self._sent: set[str] = set()

    def forget(self) -> None:
        if self._saved:
            userconfig.update(TOPIC, {self._name: None})

    def build(
        self,
        messages: list[dict[str, str]],
        schema: dict[str, Any] | None,
        prompt: int,
        allowance: int | None,
    ) -> dict[str, Any]:
        connection, usual = self.connection, 0.2 if schema else 0.9
        longest = self._longest(prompt, allowance)
        offered = {
            "temperature": usual if connection.temperature is None else connection.temperature,
            "max_tokens": longest,
            "stream": True,
            "stream_options": None if "stream" in self.refused else {"include_usage": True},
        }
        sent: dict[str, Any] = {
            name: value for name, value in offered.items() if value is not None and name not in self.refused
        }
        self._sent = set(sent)
        if schema and (form := self._form(schema)):
            self._sent.add(form)
            shape = {"json_schema": {"name": "reply", "schema": schema}} if form == "json_schema" else {}
            sent["response_format"] = {"type": form, **shape}
        if connection.model.startswith("ollama"):
            # Ollama silently drops what does not fit its small default. Each new size reloads the model.
            sent["num_ctx"] = max(16_384, 1 << (prompt + 6000).bit_length())
        if connection.model.startswith("anthropic/") and messages[0]["role"] == "system":
            sent["cache_control_injection_points"] = [{"location": "message", "role": "system"}]
        if connection.extra:
            sent["extra_body"] = dict(connection.extra)
        return {"messages": messages, "stream": False} | sent

    def _form(self, schema: dict[str, Any]) -> str | None:
        forms = ["json_schema", "json_object"]
        closes = self.connection.model.partition("/")[0] in _CLOSED_OBJECTS
        if closes and '"additionalProperties": true' in json.dumps(schema):
            del forms[0]
        return next((form for form in forms if form not in self.refused), None)

    def _longest(self, prompt: int, allowance: int | None) -> int | None:
        known = catalogue.entry(self.connection.model)
        longest = self.connection.max_tokens
        if longest is None and (listed := known.get("max_output_tokens")):
            longest = min(listed, _ROOMY, max(1024, known.get("max_input_tokens", 10**9) - prompt))
        if allowance is not None and allowance < (longest or _ROOMY):
            return allowance
        return longest

    def drop(self, fault: Fault) -> bool:
        """Leave out the parameter that `fault` complains of. False if it names none that was sent."""
        if fault.kind in ("refused", "server"):
            for name, words in _COMPLAINTS.items():
                # A 500 that mentions JSON or a stream is usually about the reply, not the request.
                vague = fault.kind == "server" and name in ("json_object", "stream")
                if name in self._sent and not vague and re.search(words, fault.detail, re.IGNORECASE):
                    self.refused.add(name)
                    return True
        return False

    def remember(self, unstreamed: bool) -> None:
        """Called after a success, which proves that leaving them out was the cure.

        A stream of nothing may be bad luck, so it takes two in a row to give up streaming.
        """
        if unstreamed:
            self.refused.add("stream" if _EMPTY_STREAM in self.refused else _EMPTY_STREAM)
        else:
            self.refused.discard(_EMPTY_STREAM)
        if self.refused != self._saved:
            self._saved = set(self.refused)
            userconfig.update(TOPIC, {self._name: sorted(self.refused)})
