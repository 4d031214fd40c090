"""What the speed benchmarks share."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from webnovel_tui.tui.shell.saved_state import SavedState


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder for books, with a configuration that has no model and is past its first run."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in [name for name in os.environ if name.startswith("WEBNOVEL_")]:
            del os.environ[name]
        os.environ |= {"WEBNOVEL_CONFIG_DIR": str(Path(folder, "config")), "WEBNOVEL_LANG": "zh"}
        # New processes run from cached bytecode, as an installed program does.
        os.environ |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(Path(folder, "bytecode"))}
        SavedState.load().model_copy(update={"taught": True}).save()
        yield Path(folder)


def timed(work: Callable[..., object], *arguments: object) -> float:
    """Wall time, in seconds."""
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def load() -> str:
    """Printed beside the figures, since a busy machine stretches them."""
    busy = f", load average {os.getloadavg()[1]:.1f}" if hasattr(os, "getloadavg") else ""
    return f"{os.cpu_count()} cores{busy}"
