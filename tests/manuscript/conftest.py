import pytest

from tests.support.books import command
from tests.support.manuscripts import saved


@pytest.fixture
def root(tmp_path):
    return tmp_path / "斗破 苍穹"


@pytest.fixture
def run(capsys, root):
    return lambda *words, code=0: command(capsys, root, *words, code=code)


@pytest.fixture
def imported(run, root, tmp_path):
    """Import a manuscript, given as a path or as a shape, and return the command's JSON."""

    def do(source, *flags, code=0):
        path = saved(tmp_path, source) if isinstance(source, str) else source
        return run("import", path, root, "--yes", *flags, code=code)

    return do
