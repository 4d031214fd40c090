"""Reading text, JSON and TOML in any usual encoding, and `write_bytes`, the one atomic write."""

import errno
import hashlib
import json
import os
import re
import stat
import threading
import time
import tomllib
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails, to_json

from webnovel_tui.errors import NeedsAuthor, UnreadableFile, UserError
from webnovel_tui.i18n import t, t_or
from webnovel_tui.storage import fence
from webnovel_tui.storage.decoding import characters
from webnovel_tui.text.prose import normalise

TEMP_SUFFIX = ".webnovel-tmp"
MAX_TEXT_BYTES = 8_000_000
_UNDECODED = re.compile("[\ud800-\udfff]")
_LOCK_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4)
# Held while appending to a log or updating a TOML file, which two threads may do at once.
_UPDATE_LOCK = threading.Lock()
_BOUND_ERRORS = ("greater_than", "greater_than_equal", "less_than_equal")
_TYPE_ERROR_SUFFIXES = ("_type", "_parsing", "_from_float", "missing")
_EXPECTED_TYPES = {"model": "dict"} | {
    kind: kind for kind in ("missing", "string", "int", "float", "bool", "list", "dict")
}

Model = TypeVar("Model", bound=BaseModel)


class ChangedMeanwhile(NeedsAuthor):
    """Another program wrote the file after we read it, and its version was left in place."""


def digest(data: str | bytes) -> str:
    return hashlib.sha256(data.encode() if isinstance(data, str) else data).hexdigest()


def now() -> str:
    """The time in UTC, in the ISO format that records use."""
    return datetime.now(UTC).isoformat(timespec="seconds")


def stamp(path: Path | str | os.DirEntry[str]) -> str:
    """Changes whenever the file does, at the cost of one stat. Empty for a missing file."""
    try:
        found = os.stat(path)  # noqa: PTH116  (a Path for each of 5,000 chapters costs more)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise UnreadableFile("book.unreadable", path=os.fspath(path), cause=cause(error)) from error
    return f"{found.st_size}:{found.st_mtime_ns}:{found.st_ino}"


def modified(path: Path) -> datetime:
    with reading(path):
        return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def mode_of(path: Path) -> int | None:
    with reading(path), suppress(FileNotFoundError, NotADirectoryError):
        return stat.S_IMODE(path.stat().st_mode)
    return None


def names_in(folder: Path) -> list[str]:
    """In no order. A missing folder has none."""
    with reading(folder), suppress(FileNotFoundError, NotADirectoryError):
        return os.listdir(folder)  # noqa: PTH208  (names are enough)
    return []


def is_misnamed(location: str) -> bool:
    """A name in another encoding, as an archive made on Windows leaves on other systems."""
    return not location.isascii() and bool(_UNDECODED.search(location))


def cause(error: OSError) -> str:
    """Why the call failed: translated for the usual errors, and otherwise in the system's words."""
    return t_or(f"book.cause_{errno.errorcode.get(error.errno or 0)}", error.strerror or str(error))


@contextmanager
def reporting(code: str, path: Path, kind: type[UserError] = UserError) -> Iterator[None]:
    """Turn the system's errors into one for the author."""
    try:
        yield
    except OSError as error:
        raise kind(code, path=path, cause=cause(error)) from error


def reading(path: Path) -> AbstractContextManager[None]:
    return reporting("book.unreadable", path, UnreadableFile)


def writing(path: Path) -> AbstractContextManager[None]:
    return reporting("book.unwritable", path)


def read_bytes(path: Path) -> bytes:
    fence.check(path)
    with reading(path):
        return path.read_bytes()


def read_text(path: Path) -> str:
    """A file that the author may have saved with any editor, with plain newlines."""
    with reading(path):
        if path.stat().st_size > MAX_TEXT_BYTES:
            raise UserError("book.too_large", path=path, limit=MAX_TEXT_BYTES // 1_000_000)
    return decode(read_bytes(path), path)


def text_if_any(path: Path) -> str:
    return read_text(path) if stamp(path) else ""


def bytes_if_any(path: Path) -> bytes:
    fence.check(path)
    with reading(path):
        return _current_bytes(path)


def _current_bytes(path: Path) -> bytes:
    with suppress(FileNotFoundError, NotADirectoryError):
        return path.read_bytes()
    return b""


def decode(data: bytes, path: Path) -> str:
    """Text with plain newlines. A file that a power cut filled with zero bytes is refused."""
    if is_zeroed(data):
        raise UserError("book.zeroed", path=path)
    return normalise(characters(data, path))


def salvage(data: bytes, path: Path) -> str:
    """The text, or what a power cut left of it."""
    return data.replace(b"\0", b"").decode(errors="replace") if is_zeroed(data) else decode(data, path)


def is_zeroed(data: bytes) -> bool:
    """Whether all or part is zero bytes. UTF-16 has them too, but never eight together."""
    return bytes(8) in data or (bool(data) and not data.strip(b"\0"))


def is_blank(data: bytes) -> bool:
    return is_zeroed(data) or not data.removeprefix(b"\xef\xbb\xbf").strip()


def read_json(path: Path, *, hand_edited: bool = False) -> Any:
    """A `hand_edited` file may be in any encoding. Any other is damaged if it is not Unicode."""
    data = read_bytes(path)
    return parse_json(characters(data, path) if hand_edited else data, path)


def parse_json(data: str | bytes, path: Path) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise UserError("book.broken_json", path=path, line=error.lineno, column=error.colno) from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError("book.undecodable", path=path, line=line) from error
    except RecursionError as error:
        raise UserError("book.too_deep", path=path) from error


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError("book.broken_toml", path=path, cause=error) from error
    except RecursionError as error:
        raise UserError("book.too_deep", path=path) from error


def toml_if_any(path: Path) -> dict[str, Any]:
    return read_toml(path) if stamp(path) else {}


def validate(model: type[Model], data: object, path: Path) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "/"
        raise UserError(
            "book.wrong_shape", path=path, where=where, cause=_validation_message(first)
        ) from error


def _validation_message(error: ErrorDetails) -> str:
    """Pydantic's message, translated if it is one of the commonest."""
    kind, limits = error["type"], error.get("ctx", {})
    if kind in _BOUND_ERRORS:
        return t(f"book.wanted_{kind}", **limits)
    if kind == "literal_error":
        return t("book.wanted_choice", choices=limits["expected"].replace(" or ", ", "))
    wanted = _EXPECTED_TYPES.get(kind.split("_")[0]) if kind.endswith(_TYPE_ERROR_SUFFIXES) else None
    return t(f"book.wanted_{wanted}") if wanted else error["msg"]


def require_on_top(data: Mapping[str, Any], keys: Sequence[str], path: Path) -> None:
    """Refuse `keys` inside a table. A line added at the end of a TOML file lands in its last table."""
    tables = [one for value in data.values() for one in (value if isinstance(value, list) else [value])]
    for table in (one for one in tables if isinstance(one, dict)):
        if key := next((key for key in keys if key in table), None):
            raise UserError("book.misplaced_key", path=path, key=key)
        require_on_top(table, keys, path)


def read_model(model: type[Model], path: Path, *, hand_edited: bool = False) -> Model:
    return validate(model, read_json(path, hand_edited=hand_edited), path)


def model_if_any(model: type[Model], path: Path, *, hand_edited: bool = False) -> Model:
    return read_model(model, path, hand_edited=hand_edited) if stamp(path) else model()


def write_bytes(
    path: Path, data: bytes, *, mode: int | None = None, durable: bool = True, over: bytes | None = None
) -> None:
    """Replace `path` whole or not at all. Only what can be rebuilt may pass `durable=False`.

    With `over`, only a file that still holds those bytes is replaced. A missing file holds none.
    Without a `mode`, the file keeps its own.
    """
    fence.check_write(path)
    with writing(path):
        target = path.resolve() if path.is_symlink() else path
        temp = target.with_name(f".{os.urandom(6).hex()}{TEMP_SUFFIX}")
        target.parent.mkdir(parents=True, exist_ok=True)
        mode = mode or mode_of(target)
        try:
            with open(temp, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as file:
                file.write(data)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
        except OSError:
            with suppress(OSError):  # The first error is the one to report.
                temp.unlink()
            raise
        if mode:
            with suppress(OSError):  # It was made with no more rights than these, and some disks keep none.
                temp.chmod(mode)
    replace(temp, target, over)


def sync_folder(folder: Path) -> None:
    """Make new file names survive a power cut. Windows and some network drives offer no way."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _retry_if_locked(change: Callable[[], object]) -> None:
    """On Windows, a virus scanner, a sync client or one of our own readers may hold a file for a moment."""
    for wait in _LOCK_WAITS:
        with suppress(PermissionError):
            change()
            return
        time.sleep(wait)
    change()


def replace(temp: Path, target: Path, over: bytes | None = None) -> None:
    def swap() -> None:
        # Checked at every try, since the program that locked the file may have been writing it.
        if over is not None and _current_bytes(target) != over:
            temp.unlink()
            raise ChangedMeanwhile("book.changed_meanwhile", path=target)
        temp.replace(target)

    try:
        _retry_if_locked(swap)
    except OSError as error:
        raise UserError("book.locked_file", path=target, kept=temp, cause=cause(error)) from error


def discard_temp(error: UserError) -> None:
    """Delete the temporary file of a failed `replace`, for a caller that keeps the content elsewhere."""
    if isinstance(temp := error.values.get("kept"), Path):
        with suppress(OSError):
            temp.unlink()


def write_text(path: Path, text: str, *, durable: bool = True) -> None:
    write_bytes(path, text.encode(), durable=durable)


def json_bytes(data: object) -> bytes:
    return to_json(data, indent=2, by_alias=True) + b"\n"


def write_json(path: Path, data: object, *, durable: bool = True) -> None:
    write_bytes(path, json_bytes(data), durable=durable)


def write_if_changed(path: Path, data: bytes, *, durable: bool = True) -> None:
    fence.check(path)
    with writing(path):
        unchanged = path.exists() and path.read_bytes() == data
    if not unchanged:
        write_bytes(path, data, durable=durable)


def append_line(path: Path, data: object) -> None:
    """Add one JSON line to a log."""
    fence.check_write(path)
    with _UPDATE_LOCK, writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(to_json(data) + b"\n")


def update_toml(path: Path, changes: Mapping[str, Any], *, private: bool = False) -> None:
    """Merge `changes` in, keeping the author's comments and unknown keys. None removes a key."""
    import tomlkit

    with _UPDATE_LOCK:
        before = bytes_if_any(path)
        toml_if_any(path)  # Reports a broken file instead of overwriting it.
        document = tomlkit.parse(text_if_any(path))
        _merge(document, changes)
        write_bytes(path, tomlkit.dumps(document).encode(), mode=0o600 if private else None, over=before)


def _merge(table: MutableMapping[str, Any], changes: Mapping[str, Any]) -> None:
    for key, value in changes.items():
        if value is None:
            table.pop(key, None)
        elif isinstance(value, Mapping):
            table.setdefault(key, {})
            _merge(table[key], value)
        else:
            table[key] = value


def set_aside(path: Path, folder: Path) -> Path:
    """Move a file that cannot be used out of the way. Nothing is deleted on a guess."""
    kept = folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}-{path.name}"
    return move(path, kept)


def move(path: Path, to: Path) -> Path:
    fence.check(path.parent)
    fence.check_write(to.parent)
    with writing(to):
        to.parent.mkdir(parents=True, exist_ok=True)
        _retry_if_locked(lambda: path.replace(to))
    return to


def remove(path: Path) -> None:
    """A link is removed itself, and what it points to stays."""
    fence.check(path.parent)
    with writing(path):
        _retry_if_locked(lambda: path.unlink(missing_ok=True))
