"""Unattended, a run stops rather than spoil the book, and says how to go on."""

import pytest

from tests.support import novelist
from tests.support.books import command, new_book
from tests.support.night import with_slip
from tests.workflows.pipeline.chapters import STEPS, append, states, text
from webnovel_tui.book.book import Book
from webnovel_tui.workflows.backup import backup


def write(run, *words, code=0):
    return run("--stages", "write", *words, code=code)


@pytest.mark.parametrize(
    "slip", ["他说——" * 60, "掌柜把账册合上，又把柜门锁好了。\n" * 5], ids=["dashes", "repeated"]
)
def test_degenerate_prose_never_enters_the_book(run, root, model, slip):
    model.script(with_slip(f"{slip}完了。"), template="draft")
    stopped = write(run, code=3)
    assert (stopped["error_code"], stopped["calls"]) == ("write.take_degenerate", ["draft"])
    assert (text(root, 4), stopped["unread"]) == ("", [1, 2, 3])
    assert write(run, "--write-to", 4)["calls"] == STEPS


def test_a_draft_that_copies_the_last_chapter_is_no_progress(run, root, model):
    model.script(text(root, 3), template="draft")
    assert write(run, code=3)["error_code"] == "pipeline.repeats_chapter"
    assert text(root, 4) == ""


def test_the_planned_end_is_not_overrun(run, root):
    stopped = write(run, "--write-to", 6, code=3)
    assert (stopped["error_code"], stopped["calls"]) == ("pipeline.past_the_end", STEPS * 2)
    assert write(run, "--write-to", 6, code=3)["calls"] == []


def test_a_book_with_no_end_and_no_plan_is_not_written_without_a_target(tmp_path, model, capsys):
    root = new_book(tmp_path / "new", targets={"chapter_characters": 400}).root
    assert command(capsys, root, "pipeline", code=3)["error_code"] == "pipeline.no_goal"
    assert not model.requests
    command(capsys, root, "pipeline", "--stages", "write", "--write-to", 1, "--prompt", "不要后宫")
    assert "不要后宫" in model.requests[0].text
    assert list(Book(root).outlines()) == list(range(1, 11))


def test_a_blocker_is_mended_and_the_chapter_backed_up(run, root, model):
    model.script(with_slip("这里有个硬伤。"), template="draft")
    assert write(run, "--write-to", 4)["calls"] == ["draft", "review", "fix", *STEPS[1:]]
    assert "硬伤" not in text(root, 4) and backup.version(Book(root), 4).current


def test_a_blocker_that_stays_stops_the_run_however_often_it_is_started(run, root, model):
    model.script(with_slip("这里有个硬伤。"), template="draft")
    model.script(
        *({"edits": [{"find": "硬伤", "replace": f"{word}硬伤"}]} for word in "大真老"), template="fix"
    )
    stopped = write(run, "--rounds", 2, code=3)
    assert (stopped["error_code"], stopped["calls"].count("fix")) == ("write.blocked", 2)
    assert write(run, "--rounds", 2, code=3)["calls"] == []
    assert states(root).keys() == {1, 2, 3, 4}


def test_a_pending_name_waits_for_the_author(run, root, model, capsys):
    def unsure(request):
        doubt = {"mention": "那人", "candidates": [{"id": "chenwang"}], "confidence": 0.2}
        return novelist.extract.reply(request) | {"uncertain": [doubt]}

    model.script(with_slip("那人站在门口。"), template="draft")
    model.script(unsure, template="extract")
    assert "resolve 4" in write(run, code=3)["error"]
    assert write(run, code=3)["calls"] == []
    command(capsys, root, "resolve", 4, "那人", "--to", "陈望")
    assert write(run)["calls"] == STEPS
    assert backup.version(Book(root), 4).current


def test_the_cap_stops_before_the_call(run):
    assert write(run, "--cap", "100 tokens", code=3)["calls"] == []
    first = write(run, "--write-to", 4, "--cap", "5k tokens", code=3)
    assert first["error_code"] == "llm.run_cap"
    assert 0 < first["spent"]["prompt_tokens"] + first["spent"]["reply_tokens"] <= 5000
    assert first["calls"] + write(run, "--write-to", 4)["calls"] == STEPS


def test_days_of_reserve_count_only_unpublished_text(run, root):
    Book(root).update_config({"published_through": 2, "targets": {"daily_characters": 600}})
    assert write(run, "--days", 1)["chapters"] == {"write": [4]}
    assert write(run, "--days", 1)["skipped"] == ["write"]
    Book(root).update_config({"published_through": 4})
    assert run("--diag")["drift"] is False
    assert write(run, "--days", 30)["chapters"] == {"write": [5]}


def test_the_authors_draft_is_committed_as_it_stands(run, root):
    own = "# 第4章\n\n陈望翻开账册,想不通4号渡口的灯是谁点的...\n"
    Book(root).write_chapter(4, own, "test")
    result = write(run, "--write-to", 4)
    assert (result["calls"], text(root, 4), result["unread"]) == (["review", "extract"], own, [1, 2, 3])


def test_the_authors_edits_beside_a_run_are_left_for_the_next(run, root, model):
    append(root, 1, "陈望来到了盐仓。")
    model.script(lambda request: append(root, 1, "又添了一句。"), template="extract")
    model.script(lambda request: append(root, 2, "这里也改了。"), template="draft")
    result = run("--write-to", 4)
    assert (result["chapters"]["write"], result["chapters"]["deliver"]) == ([4], [4])
    assert "write" not in result["completed"] and [states(root)[n] for n in (1, 2)] == ["stale"] * 2
    assert run("--write-to", 4)["chapters"] == {"update": [1, 2], "deliver": [1, 2]}


def test_a_note_reaches_the_next_chapter_only(run, model):
    for last in (4, 5):
        write(run, "--write-to", last, "--note", "让船家先开口")
    drafts = [request.user for request in model.requests if request.template == "draft"]
    assert ["让船家先开口" in brief for brief in drafts] == [True, False]
