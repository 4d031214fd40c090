"""The author's own settings, kept outside every book: one TOML file a topic."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from webnovel_tui.book import files


def config_dir() -> Path:
    if chosen := os.environ.get("WEBNOVEL_CONFIG_DIR"):
        return Path(chosen)
    from platformdirs import user_config_path

    return user_config_path("webnovel-tui", appauthor=False)


def path(topic: str) -> Path:
    return config_dir() / f"{topic}.toml"


def load(topic: str) -> dict[str, Any]:
    return files.toml_if_any(path(topic))


def update(topic: str, changes: Mapping[str, Any]) -> None:
    """Readable by the author alone, since a topic may hold keys."""
    files.update_toml(path(topic), changes, private=True)
