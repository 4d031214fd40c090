"""An OpenAI-compatible server on loopback, which records requests and misbehaves on demand.

def test_something(model):                       # the fixture sets WEBNOVEL_MODEL and friends
    model.script(Reply(status=429), "好。")      # the next two requests; later ones go to the novelist
    model.script(Reply(cut_at=500), template="draft")
    ...
    assert model.templates == ["draft", "draft"]
"""

import json
import select
import threading
from collections import defaultdict, deque
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import novelist

KEY = "sk-test-0123456789abcdefSECRET"
MODEL = "openai/novelist"


@dataclass
class Reply:
    # A string, a dict sent as JSON, a function of the request giving either, or None for the novelist's.
    text: object = None
    finish: str | None = "stop"
    reasoning: str = ""
    # With a status of 200 the error is the whole body, or follows the text when `cut_at` is set.
    status: int = 200
    error: str = ""
    headers: dict = field(default_factory=dict)
    # After this many characters: hang up, or go silent until the client does.
    cut_at: int | None = None
    stall_at: int | None = None
    chunk: int = 200
    prompt_tokens: int | None = None
    cached_tokens: int = 0
    # Answer with one JSON body even when asked to stream.
    unstreamed: bool = False
    # The whole body, for a provider with a protocol of its own.
    raw: str = ""
    # An error as a provider words it, in place of `error`.
    body: object = None
    # Keep-alives are sent until this event is set, before any text.
    queued_until: threading.Event | None = None
    # Added to the usage that is reported.
    usage: dict = field(default_factory=dict)


@dataclass
class Request:
    body: dict
    headers: dict
    path: str
    hung_up: threading.Event = field(default_factory=threading.Event)

    def _said(self, role):
        return next((m["content"] for m in self.body["messages"] if m["role"] == role), "")

    @property
    def system(self):
        return self._said("system")

    @property
    def user(self):
        """The template's material."""
        return self._said("user")

    @property
    def earlier(self):
        """The model's own earlier text, in a continuation, expansion or repair."""
        return self._said("assistant")

    @property
    def text(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @cached_property
    def template(self):
        return novelist.template_of(f"{self.system}\n{self.user}")


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests = []
        self.faults = []
        # The answer to a GET, as for the list of models, and the paths and headers of those that came.
        self.listing, self.listings = Reply(status=404), []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.env = {"WEBNOVEL_MODEL": MODEL, "WEBNOVEL_API_BASE": self.url, "WEBNOVEL_API_KEY": KEY}
        self._scripts = defaultdict(deque)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()
        assert not self.faults, f"A responder failed: {self.faults!r}"

    def script(self, *replies, template=None):
        self._scripts[template].extend(each if isinstance(each, Reply) else Reply(each) for each in replies)

    @property
    def templates(self):
        return [request.template for request in self.requests]

    def next_reply(self, request):
        self.requests.append(request)
        queue = self._scripts[None] or self._scripts[request.template]
        return queue.popleft() if queue else Reply()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        self.server.listings.append(
            (self.path, {name.lower(): value for name, value in self.headers.items()})
        )
        self.send_json(self.server.listing, self.server.listing.body)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, {name.lower(): value for name, value in self.headers.items()}, self.path)
        try:
            self.answer(request, self.server.next_reply(request))
        except ConnectionError:
            request.hung_up.set()
        except Exception as error:  # noqa: BLE001  (fails the test when the server closes)
            self.server.faults.append(error)
            self.send_json(Reply(status=400), {"error": {"message": "the responder failed"}})

    def answer(self, request, reply):
        if reply.raw:
            self.start(reply, "text/event-stream")
            return self.wfile.write(reply.raw.encode())
        error = reply.body or {"error": {"message": reply.error or "scripted fault", "type": "error"}}
        if reply.status != 200 or ((reply.error or reply.body) and reply.cut_at is None):
            return self.send_json(reply, error)
        text = reply.text(request) if callable(reply.text) else reply.text
        text = novelist.answer(request) if text is None else text
        text = text if isinstance(text, str) else json.dumps(text, ensure_ascii=False)
        read, written = (
            reply.prompt_tokens or len(request.text) * 7 // 10,
            len(text + reply.reasoning) * 7 // 10,
        )
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        usage["prompt_tokens_details"] = {"cached_tokens": reply.cached_tokens}
        usage |= reply.usage
        head = {"id": "reply", "created": 1, "model": request.body["model"]}
        if reply.cut_at is not None and not request.body.get("stream"):
            return self.send_json(Reply(status=502), error)
        if reply.unstreamed or not request.body.get("stream"):
            message = {"role": "assistant", "content": text, "reasoning_content": reply.reasoning or None}
            choices = [{"index": 0, "message": message, "finish_reason": reply.finish}]
            return self.send_json(
                reply, head | {"object": "chat.completion", "choices": choices, "usage": usage}
            )
        self.start(reply, "text/event-stream")
        head["object"] = "chat.completion.chunk"

        def send(delta, finish=None):
            self.event(head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]})

        while reply.queued_until and not reply.queued_until.wait(0.02):
            self.wfile.write(b": keep-alive\n\n")
        if reply.reasoning:
            send({"role": "assistant", "reasoning_content": reply.reasoning})
        text = text[: reply.cut_at][: reply.stall_at]
        for at in range(0, len(text), reply.chunk):
            send({"content": text[at : at + reply.chunk]})
        if reply.stall_at is not None:
            select.select([self.connection], [], [], 120)
            request.hung_up.set()
        elif reply.error or reply.body:
            self.event(error)
        elif reply.cut_at is None:
            send({}, reply.finish)
            self.event(head | {"choices": [], "usage": usage})
            self.wfile.write(b"data: [DONE]\n\n")

    def start(self, reply, kind):
        self.send_response(reply.status)
        for name, value in {"Content-Type": kind, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()

    def send_json(self, reply, data):
        self.start(reply, "application/json")
        self.wfile.write(json.dumps(data).encode())

    def event(self, data):
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())
