import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import webnovel_tui  # noqa: F401  (sets the environment that Textual reads on import)

SHARED = Path(__file__).parents[2] / "shared"

# Seeded, and never judged by the clock.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(tmp_path_factory, monkeypatch):
    for name in os.environ:
        if name.startswith("WEBNOVEL_") and not name.startswith("WEBNOVEL_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WEBNOVEL_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
    monkeypatch.setenv("WEBNOVEL_LANG", "zh")


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the sample books and novels are not beside this checkout")
    return SHARED


@pytest.fixture
def model(monkeypatch):
    """A loopback model server, set as every role's model. Retries do not wait."""
    from tests.support.model_server import ModelServer
    from webnovel_tui.storage import userconfig

    userconfig.update("models", {"retry_seconds": 0})
    with ModelServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def project(tmp_path):
    """An empty book whose protagonist is 林风 (linfeng), open for writing."""
    from tests.support.books import new_book
    from webnovel_tui.workflows.project import Project

    with Project.writing(new_book(tmp_path / "斗破 苍穹").root) as opened:
        yield opened


@pytest.fixture(scope="session")
def _demo_original(tmp_path_factory):
    from webnovel_tui.workflows.init import demo

    return demo.create(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def demo(_demo_original, tmp_path):
    """The folder of a fresh copy of the demo book."""
    return Path(shutil.copytree(_demo_original, tmp_path / "demo"))
