import pytest

from webnovel_tui.job import Job, Notice
from webnovel_tui.workflows.init.create import create
from webnovel_tui.workflows.project import Project


class Listening(Job):
    def __init__(self):
        self.warnings = []
        super().__init__(lambda event: isinstance(event, Notice) and self.warnings.append(event.text))


@pytest.fixture
def job():
    return Listening()


@pytest.fixture
def book(tmp_path):
    return create(tmp_path / "书", {"title": "渡口", "genre": "修仙", "protagonist": "陈望"}, Job())


@pytest.fixture
def project(book):
    with Project.writing(book.root) as project:
        yield project
