import shutil

import pytest

from tests.support.books import command
from tests.support.model_server import ModelServer
from webnovel_tui.cli.main import main

PROMPT = "写一本悬疑，共5章，每章400字"


@pytest.fixture(scope="session")
def _night_original(tmp_path_factory):
    root = tmp_path_factory.mktemp("night") / "novel"
    settings = {"WEBNOVEL_CONFIG_DIR": str(tmp_path_factory.mktemp("config")), "WEBNOVEL_LANG": "zh"}
    # Only these names are put back, since the run sets others that keep litellm offline from then on.
    with ModelServer() as server, pytest.MonkeyPatch.context() as patch:
        for name, value in (server.env | settings).items():
            patch.setenv(name, value)
        assert main(["pipeline", "--book", str(root), "--prompt", PROMPT, "--write-to", "3"]) == 0
    return root


@pytest.fixture
def root(_night_original, tmp_path):
    """A book of five planned chapters, of which a run has written, reviewed and delivered three."""
    return shutil.copytree(_night_original, tmp_path / "novel")


@pytest.fixture
def run(root, model, capsys):
    """Runs `pipeline` on that book, and adds to its result the templates of the calls that it made."""

    def run(*words, code=0):
        before = len(model.requests)
        return command(capsys, root, "pipeline", *words, code=code) | {"calls": model.templates[before:]}

    return run
