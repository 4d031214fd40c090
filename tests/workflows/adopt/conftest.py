from functools import partial

import pytest

from tests.support.books import command


@pytest.fixture
def root(tmp_path):
    return tmp_path / "夜 渡"


@pytest.fixture
def ask(root, capsys):
    return partial(command, capsys, root)
