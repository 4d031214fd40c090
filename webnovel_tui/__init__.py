"""A terminal IDE for serial novelists."""

import gc
import os
from pathlib import Path

# Libraries read these once, on import. The kitty protocol garbles long IME commits.
os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Or pydantic reads the metadata of every installed package, looking for plugins.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
# A long book is many small objects and little garbage. At the default 700, collecting is a third of a commit.
gc.set_threshold(10_000)

PACKAGE_DIR = Path(__file__).parent


def data_dir(name: str) -> Path:
    """`knowledge` or `themes`: at the top of a checkout, inside the package in a wheel."""
    checkout = PACKAGE_DIR.parent
    return checkout / name if (checkout / "pyproject.toml").exists() else PACKAGE_DIR / "_data" / name
