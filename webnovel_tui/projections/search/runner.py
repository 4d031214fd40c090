"""The embedding model in a process of its own.

Loading one holds Python's interpreter lock for seconds, which would freeze the editor. A separate process
also runs at low priority, frees its memory when stopped, and cannot lose unsaved text by crashing.
"""

import base64
import json
import os
import subprocess
import sys
import threading
import weakref
from contextlib import suppress
from typing import Any

from webnovel_tui import PACKAGE_DIR

# Windows only. On other systems `serve` calls `nice` and `setsid` instead.
_WINDOWS_FLAGS = ("BELOW_NORMAL_PRIORITY_CLASS", "CREATE_NEW_PROCESS_GROUP")


class RunnerError(Exception):
    pass


class Runner:
    """A request and its reply are one JSON line each. Thread-safe: one request runs at a time."""

    def __init__(self) -> None:
        # Whatever folder the author is in, nothing is imported from it.
        start = f"import sys; sys.path.append(sys.argv[1]); import {__name__} as runner; runner.serve()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, str(PACKAGE_DIR.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=sum(getattr(subprocess, name, 0) for name in _WINDOWS_FLAGS),
        )
        self._next_in_line, self._pipe_lock = threading.Lock(), threading.Lock()
        weakref.finalize(self, _stop, self._process)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, **request: Any) -> bytes:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        with self._next_in_line:  # So that a waiting search goes before the indexer's next passage.
            self._pipe_lock.acquire()
        try:
            requests.write(json.dumps(request).encode() + b"\n")
            requests.flush()
            reply = json.loads(replies.readline())
        except (OSError, ValueError) as error:
            raise RunnerError(f"exit {_stop(self._process)}") from error
        finally:
            self._pipe_lock.release()
        if "error" in reply:
            raise RunnerError(reply["error"])
        return base64.b64decode(reply["vector"])


def _stop(process: "subprocess.Popen[bytes]") -> int:
    process.kill()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    return process.wait()


def catalogue(model: str) -> dict[str, Any]:
    from fastembed import TextEmbedding

    return next((m for m in TextEmbedding.list_supported_models() if m["model"].lower() == model.lower()), {})


def _load(folder: str, name: str, weights: str, pooling: str) -> Any:
    """`name` is fastembed's own for the model, if it knows it."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if not catalogue(name):
        # Neither the source nor the size is used for a model that is already in a folder.
        name, kind = "local/model", PoolingType[pooling.upper()]
        TextEmbedding.add_custom_model(
            name, kind, normalization=True, sources=ModelSource(hf=name), dim=0, model_file=weights
        )
    threads = max(1, (os.cpu_count() or 1) // 2)  # Leaves cores free for the editor.
    return TextEmbedding(name, folder, threads, specific_model_path=folder, cuda=False)


def serve() -> None:
    """The child process's loop. It ends when the parent does, since that closes standard input."""
    replies, model = os.fdopen(os.dup(1), "w"), None
    os.dup2(2, 1)  # Whatever a library prints must not pass for a reply.
    if sys.platform != "win32":
        os.setsid()  # Ctrl+C is the parent's to act on.
        os.nice(5)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            model = model or _load(**request["load"])
            embed = model.query_embed if "query" in request else model.passage_embed
            (vector,) = embed([request.get("query") or request["passage"]])
            reply = {"vector": base64.b64encode(vector.astype("float32").tobytes()).decode()}
        except Exception as error:  # noqa: BLE001  (onnxruntime and tokenizers raise bare Exceptions)
            reply = {"error": str(error)}
        print(json.dumps(reply), file=replies, flush=True)
