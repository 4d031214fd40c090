"""The embedding model: which one the author chose, fetching it, and running it on this computer."""

import json
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from webnovel_tui.book.config import OpenModel
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections.search.runner import Runner, RunnerError, catalogue
from webnovel_tui.storage import files, userconfig, userdirs

DEFAULT_MODEL = "BAAI/bge-small-zh-v1.5"
# Offered when the hub itself cannot be reached, as from mainland China. Volunteers run it.
MIRROR = "https://hf-mirror.com"
_NOT_FOUND = 404
_TOPIC = "search"
_WEIGHTS = ("onnx/model.onnx", "model.onnx", "model_optimized.onnx")
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
_POOLING = "1_Pooling/config.json"
_OPTIONAL = ("config.json", "special_tokens_map.json", _POOLING)
_DOWNLOADED = "downloaded.json"


class ModelDownloadFailed(UserError):
    """A mirror or a local folder may still work."""


class EmbeddingSettings(OpenModel):
    """`search.toml` in the author's own configuration: a book cannot start or redirect a download."""

    semantic: bool = False  # The author's consent.
    model: str = DEFAULT_MODEL
    mirror: str = ""
    folder: str = ""
    pooling: Literal["", "mean", "cls"] = ""

    @property
    def name(self) -> str:
        return self.place.name if self.folder else self.model

    @property
    def place(self) -> Path:
        if self.folder:
            return Path(self.folder).expanduser()
        return userdirs.config_dir() / "embedding-models" / re.sub(r"[^\w-]", "_", self.model)

    @property
    def key(self) -> tuple[Path, str]:
        """Choices with the same key load the same model."""
        return self.place, self.pooling

    @property
    def present(self) -> bool:
        return self.place.is_dir() if self.folder else (self.place / _DOWNLOADED).exists()


class _Downloaded(OpenModel):
    weights: str


def chosen() -> EmbeddingSettings:
    return files.validate(EmbeddingSettings, userconfig.load(_TOPIC), userconfig.path(_TOPIC))


def choose(choice: EmbeddingSettings) -> None:
    userconfig.update(_TOPIC, choice.model_dump())


def supported() -> bool:
    """Some platforms have no build of these two. Keyword search needs neither."""
    return all(map(find_spec, ("fastembed", "sqlite_vec")))


def switched_on() -> bool:
    """Whether the author has agreed to a model that is here and can run."""
    with suppress(UserError):  # Loading reports a broken search.toml.
        choice = chosen()
        return choice.semantic and choice.present and supported()
    return False


def download(choice: EmbeddingSettings, job: Job) -> None:
    """Fetched here, since fastembed's own download shows no progress, hides its cause and has no mirror."""
    if choice.folder or choice.present:
        return
    if choice.mirror and not re.match("https?://.", choice.mirror):
        raise UserError("search.bad_mirror", mirror=choice.mirror)
    from huggingface_hub import hf_hub_url

    from webnovel_tui.projections.search import downloading

    known = catalogue(choice.model)
    repo = known["sources"]["hf"] if known else choice.model
    weights = [known["model_file"], *known["additional_files"]] if known else [_WEIGHTS[0]]
    for name in (*_TOKENIZER, *weights, *_OPTIONAL):
        job.status(t("search.downloading"))
        try:
            # With no token: these models are public, and the author's token must not go to a mirror.
            address = hf_hub_url(repo, name, endpoint=choice.mirror.rstrip("/") or None)
            if not (choice.place / name).exists():
                downloading.fetch(address, choice.place / name, job)
        except (downloading.DownloadError, ValueError) as error:
            if name not in _OPTIONAL or getattr(error, "status", 0) != _NOT_FOUND:
                cause = str(error).strip().partition("\n")[0]
                raise ModelDownloadFailed(
                    "search.download_failed", model=choice.model, cause=cause, mirror=MIRROR
                ) from error
    files.write_json(choice.place / _DOWNLOADED, {"repo": repo, "weights": weights[0]})


class Embedder:
    def __init__(self, choice: EmbeddingSettings) -> None:
        self._folder = folder = choice.place
        names = _WEIGHTS if choice.folder else [files.read_model(_Downloaded, folder / _DOWNLOADED).weights]
        weights = next((name for name in names if (folder / name).is_file()), "")
        if not weights or not all((folder / name).is_file() for name in _TOKENIZER):
            raise UserError("search.not_a_model", path=folder)
        pooling = choice.pooling or _pooling(folder, choice.name)
        # From the weights, not the folder: a moved model keeps its vectors and a replaced one does not.
        self.identity = f"{_fingerprint(folder / weights)}-{pooling}"
        with files.reporting("search.model_failed", folder):
            self.runner = Runner()
        name = "" if choice.folder else choice.model
        # With a query, since some models load and then refuse their input.
        self._ask(
            load={"folder": str(folder), "name": name, "weights": weights, "pooling": pooling}, query="书"
        )

    def passages(self, texts: Sequence[str]) -> list[bytes]:
        return [self._ask(passage=text) for text in texts]

    def query(self, text: str) -> bytes:
        return self._ask(query=text.encode(errors="replace").decode())

    def _ask(self, **request: object) -> bytes:
        try:
            return self.runner.ask(**request)
        except RunnerError as error:
            raise UserError("search.model_failed", path=self._folder, cause=error) from error


def _pooling(folder: Path, name: str) -> str:
    stated = folder / _POOLING
    if stated.is_file():
        return "cls" if '"pooling_mode_cls_token": true' in json.dumps(files.read_json(stated)) else "mean"
    return "cls" if "bge" in name.lower() else "mean"


def _fingerprint(path: Path) -> str:
    with files.reading(path), path.open("rb") as file:
        size = path.stat().st_size
        file.seek(size // 2)
        return files.digest(b"%d %b" % (size, file.read(1 << 20)))[:16]


_loading = threading.Lock()
_loaded: tuple[tuple[Path, str], Embedder] | None = None


def loaded() -> Embedder | None:
    """The chosen model if it is in memory. It never waits."""
    last = _loaded
    with suppress(UserError):  # Loading reports a broken search.toml. Keywords do not need it.
        if last and last[1].runner.alive and (choice := chosen()).semantic and last[0] == choice.key:
            return last[1]
    return None


def load(choice: EmbeddingSettings) -> Embedder:
    """One model for the program, since it takes seconds and hundreds of megabytes."""
    global _loaded
    with _loading:
        if not _loaded or _loaded[0] != choice.key or not _loaded[1].runner.alive:
            _loaded = choice.key, Embedder(choice)
        return _loaded[1]


def unload() -> None:
    global _loaded
    _loaded = None
