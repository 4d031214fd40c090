import pytest

from tests.manuscript.conftest import imported as imported
from tests.manuscript.conftest import root as root
from tests.manuscript.conftest import run as run
from tests.support.books import contents
from tests.support.ide import running
from tests.support.manuscripts import CAST
from tests.support.model_server import Reply
from webnovel_tui.errors import Cancelled
from webnovel_tui.job import Job, Status
from webnovel_tui.workflows.catch_up import bulk_extract
from webnovel_tui.workflows.project import Project

FIRST = {
    "summary_text": "闻小满动身。",
    "entities_new": [{"name": "闻小满", "type": "角色", "quote": "闻小满笑了"}],
    "state_changes": [{"entity_id": "闻小满", "field": "location", "new": "青阳城", "quote": "转身去青阳城"}],
}
PLAIN = {"summary_text": "两人同行。"}
FILTERED = Reply(status=400, error="Content Exists Risk")


@pytest.fixture(autouse=True)
def book(imported):
    imported(CAST, "--published", "all")


def test_with_no_model_it_says_so(run):
    assert run("extract", "--yes", code=3)["error_code"] == "catchup.no_model"


def test_nothing_is_spent_before_the_author_agrees(run, model):
    whole, last = run("extract", "--estimate"), run("extract", "--estimate", "--from", "3")
    assert (whole["chapters"], last["chapters"]) == ([1, 2, 3], [3])
    assert whole["estimate"]["prompt_tokens"] > 2 * last["estimate"]["prompt_tokens"] > 0
    assert "估计" in run("extract", code=3)["stderr"]
    assert run("extract", "--yes", "--cap", "10 tokens", code=3)["error_code"].startswith("llm.")
    assert not model.requests


def test_facts_join_the_entered_names_and_published_text_is_untouched(run, root, model):
    run("names", "--accept", "闻小满")
    before = contents(root / "正文")
    model.script(FIRST, PLAIN)
    assert run("extract", "--yes", "--to", "2")["read"] == [1, 2]
    (match,) = run("query", "entity", "闻小满")["matches"]
    assert match["state"] == {"location": "青阳城"}
    assert "青阳城" in model.requests[1].user.split("第2章")[0]
    assert {chapter["state"] for chapter in run("status")["chapters"]} == {"committed"}
    assert contents(root / "正文") == before


def test_an_unclear_name_waits_without_rejecting_the_chapter(run, model):
    unclear = {
        "mention": "账房先生",
        "candidates": [{"id": "闻小满"}],
        "suggested": "闻小满",
        "confidence": 0.3,
    }
    model.script(FIRST | {"uncertain": [unclear]})
    assert run("extract", "--yes", "--to", "1")["pending"] == 1
    assert run("status")["chapters"][0]["state"] == "committed"
    assert run("resolve", 1, "账房先生", "--ignore")["status"] == "accepted"
    assert run("extract", "--estimate")["chapters"] == [2, 3]


def test_a_refused_chapter_is_skipped_and_alone_is_tried_again(run, model):
    model.script(FIRST, FILTERED, {"summary_text": ""}, PLAIN)
    result = run("extract", "--yes", code=1)
    assert (result["read"], result["skipped"]) == ([1, 3], [2])
    assert run("extract", "--yes")["read"] == [2]
    assert run("extract", "--yes")["read"] == [] and len(model.requests) == 4


def test_a_model_that_always_fails_stops_the_run(run, model):
    model.script(FILTERED, FILTERED, FILTERED)
    assert run("extract", "--yes", code=1)["error_code"].startswith("llm.")


def test_it_stops_resumes_and_leaves_unsaved_chapters_alone(root, model):
    model.script(FIRST, PLAIN)
    job = Job(lambda event: isinstance(event, Status) and event.done == 1 and job.cancel())
    with Project.writing(root) as project:
        with pytest.raises(Cancelled):
            bulk_extract.catch_up(project, [1, 2, 3], job)
        project.unsaved = lambda number: number == 2
        outcome = bulk_extract.catch_up(project, bulk_extract.unextracted(project), Job())
    assert (outcome.read, outcome.skipped, len(model.requests)) == ([3], [2], 2)


async def test_from_the_ide(root, model):
    model.script(FIRST, PLAIN, PLAIN)
    async with running(root) as ui:
        await ui.run("catch_up")
        await ui.see("还没读的全部 3 章")
        await ui.press("enter")
        await ui.see("补读 3 章，估计")
        assert not model.requests
        await ui.press("enter")
        await ui.told("补读了 3 章")
        assert ui.ide.project.ledger.chapter(1).summary == "闻小满动身。"


async def test_the_ide_offers_the_rest_of_a_stopped_range(root, model):
    model.script(FIRST, PLAIN)
    job = Job(lambda event: isinstance(event, Status) and event.done == 1 and job.cancel())
    with Project.writing(root) as project, pytest.raises(Cancelled):
        bulk_extract.catch_up(project, [1, 2], job)
    async with running(root) as ui:
        await ui.run("catch_up")
        await ui.see("接着上次读：第2章到第2章，还剩 1 章")
        await ui.press("enter")
        await ui.see("补读 1 章，估计")
        await ui.press("enter")
        await ui.told("补读了 1 章")
        assert bulk_extract.unextracted(ui.ide.project) == [3]


def test_reading_the_start_after_the_end_makes_no_second_person(run, model):
    met = {"name": "闻小满", "type": "角色", "quote": "闻小满答"}
    moved = {"entity_id": "闻小满", "field": "location", "new": "路上", "quote": "回青阳城"}
    model.script(PLAIN | {"entities_new": [met], "state_changes": [moved]}, FIRST)
    run("extract", "--yes", "--from", "2", "--to", "2")
    run("extract", "--yes", "--to", "1")
    for at, place in ((1, "青阳城"), (3, "路上")):
        (match,) = run("query", "entity", "闻小满", "--at", at)["matches"]
        assert match["state"] == {"location": place}


def test_the_next_chapters_brief_draws_on_the_imported_text(run):
    assert "在青阳城就好" in run("brief", 4)["text"]
