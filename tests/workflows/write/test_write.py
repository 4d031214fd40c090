"""Steps 1-6 through `write`, with a model on loopback and with none."""

import json
import re
import signal
import socket
import subprocess
import sys
import time

import pytest

from tests.support.books import command
from tests.support.crashes import Killed, dying_at
from tests.support.model_server import Reply
from tests.support.novelist import filler
from webnovel_tui.commits.commit import WRITERS
from webnovel_tui.llm.money import tokens_in
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import commit_step
from webnovel_tui.workflows.write.task import Task

FOUR = ["draft", "review", "polish", "extract"]
MINE = f"# 第1章\n\n林风来到了乌坦城。\n\n{filler(400, seed=1)}\n\n苏晴笑了笑。\n"


def record(book, number):
    return json.loads(book.paths.commit(number).read_bytes())


def edit(book, number, old, new):
    assert old in book.text(number)
    book.chapter(number).path.write_text(book.text(number).replace(old, new), encoding="utf-8")


def test_the_demo_draft_goes_through_with_no_model(demo, capsys):
    done = command(capsys, demo, "write", 11, "--yes")
    assert (done["status"], done["backup"]["tag"]) == ("committed", "ch0011")
    assert done["projection_status"] == dict.fromkeys(WRITERS, "done")
    nodes = json.loads((demo / ".story-system/commits/chapter_011.commit.json").read_bytes())
    nodes = nodes["fulfillment_result"]
    assert nodes["unchecked_nodes"] == nodes["planned_nodes"] != []
    assert nodes["covered_nodes"] == nodes["missed_nodes"] == []
    assert "第0012章" in command(capsys, demo, "write", 12, "--yes", code=3)["error"]


@pytest.mark.parametrize(
    ("flags", "calls"), [([], FOUR), (["--fast"], FOUR), (["--minimal"], ["draft", "extract"])]
)
def test_each_mode_makes_its_calls_once(write, model, flags, calls):
    assert write(1, *flags)["status"] == write(1, *flags)["status"] == "committed"
    assert model.templates == calls
    assert ("始终想不通" in write.book.text(1)) == ("polish" in calls)
    [place] = write.ask("query", "entity", "林风")["matches"][0]["evidence"].values()
    assert place == {"chapter": 1, "quote": "林风来到了1号渡口。", "source": "model"}


def test_stopping_after_each_step_repeats_no_call(write, model):
    seen = [(write(1, "--until", step)["status"], len(model.requests)) for step in range(1, 7)]
    assert seen == [
        ("briefed", 0),
        ("drafted", 1),
        ("reviewed", 2),
        ("polished", 3),
        ("committed", 4),
        ("committed", 4),
    ]


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_kill_repeats_only_the_call_in_flight(write, model):
    words = [sys.executable, "-m", "webnovel_tui", "write", "1", "--yes", "--book", str(write.book.root)]
    for template in ("review", "extract"):
        model.script(Reply(stall_at=0), template=template)
        with subprocess.Popen(words, stderr=subprocess.DEVNULL) as child:
            while template not in model.templates:
                assert child.poll() is None
                time.sleep(0.02)
            child.kill()
    assert write(1)["status"] == "committed"
    assert model.templates == ["draft", "review", "review", "polish", "extract", "extract"]


def test_a_death_after_any_write_repeats_no_finished_call(write, model):
    deaths = 0
    for _ in range(60):
        try:
            with dying_at(1 + deaths // 3):
                write(1)
            break
        except Killed:
            deaths += 1
    assert deaths > 8
    assert write(1)["status"] == "committed"
    assert write.book.text(1).count("始终") == 1
    # A call is finished once its reply is on disk, so only a death at that very write may repeat it.
    assert list(dict.fromkeys(model.templates)) == FOUR
    assert model.templates == sorted(model.templates, key=FOUR.index)


def test_the_authors_text_is_the_draft(write, model):
    write.book.write_chapter(1, MINE, "test")
    write(1)
    assert (model.templates, write.book.text(1)) == (FOUR[1:], MINE)
    assert record(write.book, 1)["meta"]["origin"] == "author"


def test_the_request_holds_the_outline_and_length_as_they_are_now(write, model):
    write(1, "--until", 1)
    path = write.book.outline(1).path
    path.write_text(path.read_text(encoding="utf-8").replace("过河", "烧船"), encoding="utf-8")
    write(1, "--note", "结尾要下雨")
    sent = model.requests[0].text
    assert "烧船" in sent and "结尾要下雨" in sent and "过河" not in sent
    lengths = {found for request in model.requests for found in re.findall(r"(\d{3,})\s*字", request.user)}
    assert lengths == {"600"}


def test_a_blocker_stops_the_run_until_the_text_is_mended(write, model):
    write.book.write_chapter(1, MINE + "\n这里有一处硬伤。\n", "test")
    for _ in range(2):
        assert write(1, code=3)["error_code"] == "write.blocked"
    assert model.templates == ["review"] and not write.book.paths.commit(1).exists()
    edit(write.book, 1, "这里有一处硬伤。", "这里改好了。")
    assert write(1)["status"] == "committed"


def test_what_the_model_cannot_quote_neither_blocks_nor_is_booked(write, model):
    write.book.write_chapter(1, MINE, "test")
    finding = {"severity": "critical", "description": "矛盾", "evidence": "正文里没有这句话。"}
    model.script({"issues": [finding]}, template="review")
    death = {"entity_id": "林风", "field": "status", "new": "死亡", "quote": "林风倒在血泊里。"}
    model.script({"summary_text": "进城。", "state_changes": [death]}, template="extract")
    done = write(1)
    assert (done["status"], done["report"]["held"]) == ("committed", 1)
    assert write.ask("query", "entity", "林风")["matches"][0]["state"] == {}


def test_an_invented_event_type_is_named_and_costs_no_second_call(write, model):
    wrong = {"summary_text": "过河。", "accepted_events": [{"event_type": "invented", "subject": "林风"}]}
    model.script(wrong, template="extract")
    done = write(1)
    assert (done["status"], model.templates) == ("committed", list(FOUR))
    assert "invented" in done["report"]["warnings"][0]


@pytest.mark.parametrize(
    ("replies", "code"),
    [
        ([filler(300, seed=2) + "他——" * 60 + "走了。"], "write.take_degenerate"),
        ([Reply(filler(200, seed=n) + "他刚要", finish="length") for n in range(9)], "write.take_unfinished"),
    ],
)
def test_a_broken_take_never_reaches_the_chapter(write, model, replies, code):
    model.script(*replies, template="draft")
    assert write(1, code=3)["error_code"] == code
    assert (write.book.text(1), set(model.templates)) == ("", {"draft"})
    assert list(write.book.paths.work.glob("*/takes/*.md"))


def test_write_follows_the_mode_saved_in_the_ide_unless_told_otherwise(write, model):
    write.book.update_config({"step_mode": "minimal"})
    write(1)
    assert model.templates == ["draft", "extract"]
    write(2, "--full")
    assert model.templates[2:] == ["draft", "review", "polish", "extract"]


def test_polish_that_changes_a_name_or_number_is_left_out(write, model):
    write.book.write_chapter(1, MINE + "\n他数出三枚铜钱。\n", "test")
    edits = [{"find": "三枚铜钱", "replace": "五枚铜钱"}, {"find": "笑了笑", "replace": "抿嘴笑了"}]
    model.script({"edits": edits}, template="polish")
    write(1)
    assert "三枚铜钱" in write.book.text(1) and "抿嘴笑了" in write.book.text(1)


def test_a_hand_edit_is_stale_and_costs_only_what_it_changed(write, model):
    book = write.book
    book.write_chapter(1, MINE, "test")
    write(1)
    edit(book, 1, "笑了笑", "笑了")
    assert write.ask("status")["chapters"][0]["state"] == "stale"
    write(1)
    assert model.templates == FOUR[1:], "Wording alone costs no call."

    edit(book, 1, "苏晴笑了。", "林风死了。")
    assert "第1章" in write.ask("brief", 2)["text"]
    write(1)
    assert model.templates[3:] == ["extract"]
    assert len(model.requests[-1].user) < len(model.requests[-2].user)
    state = write.ask("query", "entity", "林风")["matches"][0]["state"]
    assert state == {"location": "乌坦城", "status": "死亡"}
    assert "死亡" in write.ask("brief", 2)["text"]


def test_a_chapter_cut_to_less_than_half_is_read_whole(write, model):
    write.book.write_chapter(1, MINE, "test")
    write(1)
    write.book.write_chapter(1, MINE[: len(MINE) // 3], "test")
    with Project.writing(write.book.root) as project:
        assert commit_step.edited(Task(project, 1)).way == "whole"


def test_a_published_chapter_is_never_changed(write, model):
    text = MINE + '\n"走吧",他说.\n'
    write.book.write_chapter(1, text, "test")
    write.book.update_config({"published_through": 2})
    write(1)
    assert write.book.text(1) == text
    assert write(2, code=3)["error_code"] == "write.published"


def test_a_missing_outline_names_the_file_and_makes_no_call(write, model):
    assert "第1卷-详细大纲.md" in write(3, code=3)["error"]
    assert not model.requests


def test_an_unreachable_model_is_named_and_the_run_resumes(write, model, monkeypatch):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        monkeypatch.setenv("WEBNOVEL_API_BASE", f"http://{address}/v1")
        assert "连不上 openai/novelist" in write(1, code=1)["error"]
    monkeypatch.setenv("WEBNOVEL_API_BASE", model.url)
    assert write(1)["status"] == "committed"


def test_fixed_instructions_are_short_and_the_same_for_every_chapter(write, model):
    write(1), write(2)
    first, second = ([request.system for request in model.requests[at : at + 4]] for at in (0, 4))
    assert first == second
    assert 100 < tokens_in(first[0]) < 1800 and 100 < tokens_in(first[3]) < 1200


def test_what_holds_for_the_whole_book_comes_before_anything_of_the_chapter(write, model):
    master = "## 故事一句话\n林风要过河。\n## 创意约束\n- 硬约束：不能飞\n"
    write.book.paths.master_outline.write_text(master, encoding="utf-8")
    write(1), write(2)
    first, second = (request.user for request in model.requests if request.template == "draft")
    shared = first[
        : next(at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    ]
    assert all(label in shared for label in ("调性：", "全书讲的是：林风要过河", "全书的硬约束：不能飞"))
    assert first.count("调性：") == 1
