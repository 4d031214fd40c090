"""The author's own settings, kept outside every book: one TOML file a topic."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from webnovel_tui.storage import files
from webnovel_tui.storage.userdirs import config_dir


def path(topic: str) -> Path:
    return config_dir() / f"{topic}.toml"


def load(topic: str) -> dict[str, Any]:
    return files.toml_if_any(path(topic))


def update(topic: str, changes: Mapping[str, Any]) -> None:
    """Readable by the author alone, since a topic may hold keys."""
    files.update_toml(path(topic), changes, private=True)
