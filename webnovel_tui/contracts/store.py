"""Contract files: their paths, reading and saving them, and merging and editing their JSON."""

import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from contextvars import ContextVar, copy_context
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from pydantic import BaseModel

from webnovel_tui.book.book import Book
from webnovel_tui.storage import files

Model = TypeVar("Model", bound=BaseModel)
P = ParamSpec("P")
T = TypeVar("T")

_BEGIN, _END = "<!-- STORY-SYSTEM:BEGIN -->", "<!-- STORY-SYSTEM:END -->"
# Not merged key by key, so that a key which their source has lost is removed.
_REPLACED_WHOLE = {"chapter_directive", "held"}
_RETRIES = 2
# The bytes of each file when the running `retry_on_conflict` function first read it.
_BYTES_READ: ContextVar[dict[Path, bytes]] = ContextVar("read")
_SAVING = threading.Lock()


def master_path(book: Book) -> Path:
    return book.paths.record / "MASTER_SETTING.json"


def volume_path(book: Book, volume: int) -> Path:
    return book.paths.record / "volumes" / f"volume_{volume:03d}.json"


def chapter_path(book: Book, number: int) -> Path:
    return book.paths.record / "chapters" / f"chapter_{number:03d}.json"


def review_path(book: Book, number: int) -> Path:
    return book.paths.record / "reviews" / f"chapter_{number:03d}.review.json"


def retry_on_conflict(change: Callable[P, T]) -> Callable[P, T]:
    """Run `change` again if a file was edited between its reading and saving that file."""

    def attempt(*args: P.args, **kwargs: P.kwargs) -> T:
        _BYTES_READ.set({})
        return change(*args, **kwargs)

    @wraps(change)
    def retrying(*args: P.args, **kwargs: P.kwargs) -> T:
        for _ in range(_RETRIES):
            with suppress(files.ChangedMeanwhile):
                return copy_context().run(attempt, *args, **kwargs)
        return copy_context().run(attempt, *args, **kwargs)

    return retrying


def read(path: Path, missing: object) -> Any:
    before = files.bytes_if_any(path)
    _BYTES_READ.get({}).setdefault(path, before)
    return files.parse_json(before, path) if before or path.exists() else missing


def load(model: type[Model], path: Path) -> Model:
    return files.validate(model, read(path, {}), path)


def save(path: Path, data: object, twin: Iterable[str] | None = None) -> None:
    """`twin` is a readable summary. It goes between markers in a `.md` file of the same name."""
    with _SAVING:
        if twin is not None:  # First, so that a conflict here leaves the JSON unchanged for the retry.
            _save_markdown(path.with_suffix(".md"), twin)
        before = _BYTES_READ.get({}).get(path)
        if (new := files.json_bytes(data)) != before:
            files.write_bytes(path, new, over=before)


def _save_markdown(path: Path, twin: Iterable[str]) -> None:
    before = files.bytes_if_any(path)
    old = files.text_if_any(path)
    block = "\n".join([_BEGIN, *(" ".join(line.replace("<!--", "<! --").split()) for line in twin), _END])
    text, found = re.subn(f"{_BEGIN}(?:(?!{_BEGIN}).)*?{_END}", lambda _: block, old, count=1, flags=re.S)
    if not found:
        text = f"{old}\n{block}\n".lstrip("\n")
    if text != old:
        files.write_bytes(path, text.encode(), over=before)


def merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """`new`, with the keys that only `old` has."""
    result = dict(new)
    for key, value in old.items():
        if key not in new:
            result[key] = value
        elif isinstance(value, dict) and isinstance(new[key], dict) and key not in _REPLACED_WHOLE:
            result[key] = merged(value, new[key])
    return result


def get(document: dict[str, Any], dotted: str) -> Any:
    """The value at a path such as `route.primary_genre`, which is how locks and overrides name a field."""
    found: Any = document
    for key in dotted.split("."):
        found = found.get(key) if isinstance(found, dict) else None
    return found


def put(document: dict[str, Any], dotted: str, value: object) -> None:
    *parents, last = dotted.split(".")
    for key in parents:
        child = document.get(key)
        document[key] = dict(child) if isinstance(child, dict) else {}
        document = document[key]
    document[last] = value


def append(document: dict[str, Any], dotted: str, items: list[Any]) -> None:
    found = get(document, dotted)
    present = found if isinstance(found, list) else []
    put(document, dotted, [*present, *(item for item in items if item not in present)])
