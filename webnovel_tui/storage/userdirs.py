"""The author's own folders on this computer, outside every book."""

import os
from pathlib import Path

_PROGRAM = "webnovel-tui"


def config_dir() -> Path:
    if chosen := os.environ.get("WEBNOVEL_CONFIG_DIR"):
        return Path(chosen)
    from platformdirs import user_config_path

    return user_config_path(_PROGRAM, appauthor=False)


def data_dir() -> Path:
    if chosen := os.environ.get("WEBNOVEL_CONFIG_DIR"):
        return Path(chosen)
    from platformdirs import user_data_path

    return user_data_path(_PROGRAM, appauthor=False)


def private_folders() -> set[Path]:
    """They hold keys and other books, so they are never part of a book."""
    return {config_dir().resolve(), data_dir().resolve()}
