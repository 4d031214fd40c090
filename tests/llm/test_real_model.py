"""Opt-in: drafting and extraction against a real server. docs/models.md says how to start one.

A model small enough for a test machine writes nonsense, so these assert on plumbing and shape alone.
"""

import os

import pytest

from webnovel_tui.book.book import Book
from webnovel_tui.commits.artifacts import Artifacts
from webnovel_tui.job import Job, Streamed
from webnovel_tui.llm import configure, costs, templates
from webnovel_tui.llm.gateway import Call, Gateway, ModelError
from webnovel_tui.llm.settings import Connection
from webnovel_tui.storage import files
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import brief_step, draft_step, extract
from webnovel_tui.workflows.write.task import Task

ADDRESS = os.environ.get("WEBNOVEL_TEST_API_BASE", "")
TEXT = "# 第1章 盐仓\n\n　　林远推开盐仓的门。苏晴把青瓷灯交给了林远。\n"
pytestmark = pytest.mark.skipif(not ADDRESS, reason="set WEBNOVEL_TEST_API_BASE to a llama.cpp server")


def use(max_tokens):
    name = configure.save(Connection(model="openai/local", api_base=ADDRESS))
    configure.change(models={name: {"max_tokens": max_tokens}}, idle_seconds=300)


@pytest.fixture
def project(tmp_path):
    settings = {
        "project": {"title": "灯税", "genre": "玄幻", "protagonist": "林远"},
        "targets": {"chapter_characters": 60},
    }
    with Project.writing(Book.create(tmp_path / "书", settings).root, Job()) as project:
        yield project


def test_the_connection_check_passes():
    use(16)
    assert configure.check_connection(
        Connection(model="openai/local", api_base=ADDRESS, max_tokens=16), Job()
    ).ok


def test_a_draft_streams_is_counted_and_waits_for_the_author(project):
    use(60)
    events = []
    task = Task(project, 1, Job(events.append))
    brief_step.set_note(task, "林远夜里推开盐仓的门。")
    take = draft_step.draft(task)
    assert count(draft_step.text_of(task, take)) > 0
    assert sum(isinstance(event, Streamed) for event in events) > 1
    assert not count(task.text)
    paid = costs.charges(project.book.root)
    assert all(charge.prompt_tokens > 100 and not charge.guessed for charge in paid)
    print(f"\ndraft: finished={take.finished}, {len(paid)} calls, {task.gateway.spent}")


def test_extraction_gives_facts_that_commit(project):
    use(900)
    project.book.write_chapter(1, TEXT, "draft")
    task = Task(project, 1)
    found = extract.read(task, TEXT)
    made = commit_actions.commit(project, 1, Artifacts(found))
    assert (found.source, project.commits.latest(1).number) == ("model", 1)
    assert all(fact.quote in TEXT for fact in project.ledger.facts(1))
    print(f"\nextraction: {made.meta.status}, {len(project.ledger.facts(1))} facts, {task.gateway.spent}")


def test_a_prompt_beyond_the_context_is_named_as_such(tmp_path):
    use(16)
    files.write_text(tmp_path / templates.BOOK_FOLDER / "long.md", "灯税盐仓。" * 20_000)
    with pytest.raises(ModelError, match="上下文长度"):
        Gateway(tmp_path, Job()).prose(Call("writer", "long", {}, None))
