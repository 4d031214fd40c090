import socket

import pytest
from pydantic import BaseModel

from webnovel_tui.job import Job, Notice, Streamed
from webnovel_tui.llm import templates, transport
from webnovel_tui.llm.gateway import Call, Gateway
from webnovel_tui.storage import files


class Event(BaseModel):
    kind: str
    chapter: int


class Facts(BaseModel):
    summary: str = ""
    events: list[Event] = []


class Desk:
    """A bare book with one template of its own, and an author who hears every event."""

    def __init__(self, root):
        self.root = root
        self.events = []
        self.job = Job(self.events.append)
        files.write_text(root / "book.toml", "format = 1\n")
        files.write_text(root / templates.BOOK_FOLDER / "story.md", "你是小说家。\n=== 材料 ===\n{{ brief }}")

    def gateway(self, **limits):
        return Gateway(self.root, self.job, **limits)

    def call(self, brief="写盐仓一章。", role="writer", **more):
        return Call(role, "story", {"brief": brief}, self.root / "work", "draft", 8, **more)

    def prose(self, target=0, **more):
        return self.gateway().prose(self.call(**more), target)

    def facts(self, check=None, **more):
        return self.gateway().structured(self.call(**more), Facts, check)

    @property
    def told(self):
        return "\n".join(event.text for event in self.events if isinstance(event, Notice))

    @property
    def streamed(self):
        """Each state of the text that the author watched."""
        states = [""]
        for event in self.events:
            if isinstance(event, Streamed):
                states.append(event.text if event.restart else states[-1] + event.text)
        return states

    @property
    def kept(self):
        return "\n".join(files.read_text(path) for path in self.root.glob("work/*.txt"))


@pytest.fixture
def only_the_endpoint(model, monkeypatch):
    """Stops any connection but to the test's own server before it is made, and fails the test for it."""
    strays, connect, look_up = [], socket.socket.connect, socket.getaddrinfo
    transport._loop()  # On Windows a new event loop connects to itself.

    def allow(address):
        if address not in (model.server_address, (b"127.0.0.1", model.server_port)):
            strays.append(address)
            raise OSError("not the chosen endpoint")

    monkeypatch.setattr(
        socket.socket, "connect", lambda self, address: allow(address) or connect(self, address)
    )
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *given, **more: allow(given[:2]) or look_up(*given, **more)
    )
    yield
    assert not strays


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path / "斗破 苍穹")
