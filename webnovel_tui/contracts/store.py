"""Contracts on disk, and what a refresh must leave as it found it."""

import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from pydantic import Field

from webnovel_tui.book.book import Book
from webnovel_tui.book.config import OpenModel
from webnovel_tui.storage import files

Contract = dict[str, Any]
P = ParamSpec("P")
T = TypeVar("T")

_BEGIN, _END = "<!-- STORY-SYSTEM:BEGIN -->", "<!-- STORY-SYSTEM:END -->"
# Copied from the outline, so a key that the outline has lost must go too.
_REPLACED_WHOLE = {"chapter_directive", "held"}
_RETRIES = 2
# What each file held when the change under way first read it.
_READ: ContextVar[dict[Path, bytes]] = ContextVar("read")
_SAVING = threading.Lock()


class _Policy(OpenModel):
    locked: list[str] = Field(default_factory=list)
    append_only: list[str] = Field(default_factory=list)


class _Overrides(OpenModel):
    locked: dict[str, Any] = Field(default_factory=dict)
    append_only: dict[str, list[Any]] = Field(default_factory=dict)
    override_allowed: dict[str, Any] = Field(default_factory=dict)


class _Stored(OpenModel):
    """The parts that a refresh reads back, which a hand edit may have broken."""

    meta: dict[str, Any] = Field(default_factory=dict)
    route: dict[str, Any] = Field(default_factory=dict)
    master_constraints: dict[str, Any] = Field(default_factory=dict)
    base_context: list[dict[str, Any]] = Field(default_factory=list)
    dynamic_context: list[dict[str, Any]] = Field(default_factory=list)
    override_allowed: dict[str, Any] = Field(default_factory=dict)
    override_policy: _Policy = Field(default_factory=_Policy)
    overrides: _Overrides = Field(default_factory=_Overrides)


def master_path(book: Book) -> Path:
    return book.paths.record / "MASTER_SETTING.json"


def volume_path(book: Book, volume: int) -> Path:
    return book.paths.record / "volumes" / f"volume_{volume:03d}.json"


def chapter_path(book: Book, number: int) -> Path:
    return book.paths.record / "chapters" / f"chapter_{number:03d}.json"


def review_path(book: Book, number: int) -> Path:
    return book.paths.record / "reviews" / f"chapter_{number:03d}.review.json"


def amending(change: Callable[P, T]) -> Callable[P, T]:
    """`change` reads contracts and saves them. It starts again if the author or a run saved one between."""

    def attempt(*given: P.args, **named: P.kwargs) -> T:
        _READ.set({})
        return change(*given, **named)

    @wraps(change)
    def patiently(*given: P.args, **named: P.kwargs) -> T:
        for _ in range(_RETRIES):
            with suppress(files.ChangedMeanwhile):
                return copy_context().run(attempt, *given, **named)
        return copy_context().run(attempt, *given, **named)

    return patiently


def read(path: Path, missing: object) -> Any:
    held = files.bytes_if_any(path)
    _READ.get({}).setdefault(path, held)
    return files.parse_json(held, path) if held or path.exists() else missing


def load(path: Path) -> Contract:
    contract: Contract = read(path, {})
    files.validate(_Stored, contract, path)
    return contract


def save(path: Path, data: object, twin: Iterable[str] | None = None) -> None:
    """`twin` is the same for people, in a `.md` file whose other text is the author's."""
    with _SAVING:
        if twin is not None:  # First, so that a change which starts again has not yet taken effect.
            _save_twin(path.with_suffix(".md"), twin)
        held = _READ.get({}).get(path)
        if (new := files.json_bytes(data)) != held:
            files.write_bytes(path, new, over=held)


def _save_twin(path: Path, twin: Iterable[str]) -> None:
    held = files.bytes_if_any(path)
    old = files.text_if_any(path)
    block = "\n".join([_BEGIN, *(" ".join(line.replace("<!--", "<! --").split()) for line in twin), _END])
    text, found = re.subn(f"{_BEGIN}(?:(?!{_BEGIN}).)*?{_END}", lambda _: block, old, count=1, flags=re.S)
    if (text := text if found else f"{old}\n{block}\n".lstrip("\n")) != old:
        files.write_bytes(path, text.encode(), over=held)


def meta(kind: str, phase: int, **more: object) -> Contract:
    return {
        "schema_version": "story-system/v1",
        "contract_type": kind,
        "generator_version": f"phase{phase}",
    } | more


def merged(old: Contract, new: Contract) -> Contract:
    """`new`, with the keys that only `old` has."""
    result = dict(new)
    for key, value in old.items():
        if key not in new:
            result[key] = value
        elif isinstance(value, dict) and isinstance(new[key], dict) and key not in _REPLACED_WHOLE:
            result[key] = merged(value, new[key])
    return result


def get(contract: Contract, dotted: str) -> Any:
    found: Any = contract
    for key in dotted.split("."):
        found = found.get(key) if isinstance(found, dict) else None
    return found


def put(contract: Contract, dotted: str, value: object) -> None:
    *parents, last = dotted.split(".")
    for key in parents:
        child = contract.get(key)
        contract[key] = dict(child) if isinstance(child, dict) else {}
        contract = contract[key]
    contract[last] = value


def append(contract: Contract, dotted: str, items: list[Any]) -> None:
    present = found if isinstance(found := get(contract, dotted), list) else []
    put(contract, dotted, [*present, *(item for item in items if item not in present)])


def with_overrides(old: Contract, new: Contract) -> Contract:
    """For volume and review contracts, whose `overrides` hold the author's values by field."""
    result = merged(old, new | {"overrides": {"locked": {}, "append_only": {}, "override_allowed": {}}})
    overrides = result["overrides"]
    for dotted, value in overrides["override_allowed"].items():
        put(result, dotted, value)
    for dotted, items in overrides["append_only"].items():
        append(result, dotted, items)
    for dotted, value in overrides["locked"].items():
        put(result, dotted, value)
    return result
