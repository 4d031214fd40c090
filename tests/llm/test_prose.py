import threading

import pytest

from tests.support.model_server import Reply
from tests.support.novelist import filler
from webnovel_tui.errors import Cancelled, NeedsAuthor
from webnovel_tui.job import Job, Streamed
from webnovel_tui.llm import costs
from webnovel_tui.llm.gateway import ModelError, Prose
from webnovel_tui.storage import userconfig
from webnovel_tui.text.prose import count

CHAPTER = filler(3000)


@pytest.fixture(params=["openai/novelist", "deepseek/novelist"])
def either(request, model, monkeypatch):
    """litellm's own DeepSeek client hides why a reply ended, so that prefix takes another route."""
    monkeypatch.setenv("WEBNOVEL_MODEL", request.param)
    return model


def test_a_chapter_is_one_call_with_the_stable_part_first(desk, either, capfd):
    either.script(CHAPTER)
    assert desk.prose(3000) == Prose(CHAPTER, True)
    [request] = either.requests
    assert (request.system, request.user) == ("你是小说家。", "写盐仓一章。")
    assert desk.streamed[-1] == CHAPTER
    assert not desk.told
    assert capfd.readouterr() == ("", "")


def test_a_finished_call_is_never_bought_twice_and_a_second_take_keeps_the_first(desk, model):
    model.script("第一稿。", "第二稿。", "新大纲的稿。")
    assert [desk.prose(attempt=n).text for n in (0, 0, 1, 0)] == [
        "第一稿。",
        "第一稿。",
        "第二稿。",
        "第一稿。",
    ]
    assert desk.prose(brief="改过的大纲").text == "新大纲的稿。"
    assert len(model.requests) == len(costs.charges(desk.root)) == 3
    assert all(words in desk.kept for words in ("第一稿。", "第二稿。", "写盐仓一章。"))


@pytest.mark.parametrize("chunk", [1, 3, 200])
def test_inline_reasoning_reaches_neither_the_text_nor_the_screen(desk, model, chunk):
    model.script(Reply("<think>先想想怎么写</think>\n\n　　她推开门。", chunk=chunk))
    assert desk.prose().text == "　　她推开门。"
    assert not any("想" in state or "<" in state for state in desk.streamed)


@pytest.mark.parametrize(
    "reply", [Reply("", reasoning="想了很久"), Reply("<think>想了很久", finish="length")]
)
def test_reasoning_alone_is_an_error_and_is_paid_for_once(desk, either, reply):
    either.script(reply)
    with pytest.raises(ModelError, match="没有给出正文"):
        desk.prose(3000)
    assert len(either.requests) == 1
    assert costs.charges(desk.root)[0].reply_tokens > 0


@pytest.mark.parametrize(
    "broken",
    [
        Reply(CHAPTER[:1010], finish="length"),
        Reply(CHAPTER[:1010], finish="insufficient_system_resource"),
        Reply(CHAPTER[:1010], finish=None),
        Reply(CHAPTER, cut_at=1010),
        Reply(CHAPTER, cut_at=1010, error="upstream went away"),
    ],
)
def test_cut_prose_is_continued_without_a_seam(desk, either, broken):
    either.script(broken, CHAPTER[995:])
    assert desk.prose() == Prose(CHAPTER, True)
    assert either.requests[1].earlier == CHAPTER[:1010].rstrip()


def test_a_stop_in_mid_sentence_is_not_the_end_of_a_chapter(desk, model):
    model.script(CHAPTER + "\n\n　　她回过头，", "灯灭了。")
    assert desk.prose(3000) == Prose(CHAPTER + "\n\n　　她回过头，灯灭了。", True)


def test_a_model_may_say_that_an_open_ending_is_meant(desk, model):
    model.script(CHAPTER + "\n\n　　门外是", "【已写完】")
    assert desk.prose(3000) == Prose(CHAPTER + "\n\n　　门外是", True)


def test_continuing_is_bounded_and_resumes_later(desk, model):
    model.script(*(Reply(part, finish="length") for part in "甲乙丙丁"), "戊。")
    assert desk.prose() == Prose("甲乙丙丁", False)
    assert "没有写完" in desk.told
    assert desk.prose() == Prose("甲乙丙丁戊。", True)


def test_a_failure_while_continuing_keeps_the_text(desk, model):
    model.script(Reply("她推开", finish="length"), Reply(status=402))
    assert desk.prose() == Prose("她推开", False)
    assert "余额" in desk.told


def test_far_too_short_is_expanded_once(desk, model):
    model.script(filler(800), CHAPTER)
    assert desk.prose(3000) == desk.prose(3000) == Prose(CHAPTER, True)
    assert f"只有 {count(filler(800))} 字" in model.requests[1].text
    assert len(model.requests) == 2


@pytest.mark.parametrize(
    "expansion", [Reply("抱歉，我做不到。"), Reply(status=401), Reply("她", finish="length")]
)
def test_a_failed_expansion_leaves_the_short_draft(desk, model, expansion):
    model.script(filler(800), expansion)
    assert desk.prose(3000) == Prose(filler(800), True)
    assert desk.streamed[-1] == filler(800)
    assert "只有" in desk.told
    assert len(model.requests) == 2


def test_far_too_long_is_reported_and_not_cut(desk, model):
    model.script(filler(9000))
    assert desk.prose(3000) == Prose(filler(9000), True)
    assert "远超目标" in desk.told


def test_a_stall_keeps_the_text_hangs_up_and_resumes(desk, model):
    userconfig.update("models", {"idle_seconds": 1})
    model.script(Reply(CHAPTER, stall_at=500), CHAPTER[490:])
    assert desk.prose(3000) == Prose(CHAPTER[:500].rstrip(), False)
    assert "没有动静" in desk.told
    assert model.requests[0].hung_up.wait(30)
    userconfig.update("models", {"idle_seconds": 60})
    assert desk.prose(3000) == Prose(CHAPTER, True)


def test_cancelling_hangs_up_and_keeps_what_was_paid_for(desk, model):
    model.script(Reply(CHAPTER, stall_at=100), CHAPTER[90:])
    desk.job = Job(lambda event: isinstance(event, Streamed) and desk.job.cancel())
    with pytest.raises(Cancelled):
        desk.prose(3000)
    assert model.requests[0].hung_up.wait(30)
    assert costs.charges(desk.root)[0].guessed
    desk.job = Job()
    assert desk.prose(3000).text == CHAPTER


def test_text_is_on_disk_while_it_streams_so_a_kill_loses_none(desk, model, tmp_path):
    model.script(Reply(CHAPTER, stall_at=100), CHAPTER[90:])

    def write():
        with pytest.raises(Cancelled):
            desk.prose(3000)

    worker = threading.Thread(target=write)
    worker.start()
    while worker.is_alive() and CHAPTER[:100] not in desk.kept:
        worker.join(0.02)
    [record] = desk.root.glob("work/*.json")
    at_the_kill = record.read_bytes()
    desk.job.cancel()
    worker.join()
    record.write_bytes(at_the_kill)
    costs.path(desk.root).unlink()
    desk.job = Job()
    assert desk.prose(3000) == Prose(CHAPTER, True)
    assert [charge.guessed for charge in costs.charges(desk.root)] == [True, False]


def test_a_time_limit_stops_safely(desk, model):
    model.script(Reply(CHAPTER, stall_at=100))
    with pytest.raises(NeedsAuthor, match="时间到了上限"):
        desk.gateway(time_limit=0.3).prose(desk.call())


@pytest.mark.parametrize(
    "reply",
    [
        Reply(CHAPTER, cut_at=500, error="Output data may contain inappropriate content."),
        Reply(CHAPTER[:500], finish="content_filter"),
        Reply(CHAPTER[:500], finish="sensitive"),
    ],
)
def test_a_filter_on_the_output_is_one_call_and_keeps_the_text(desk, either, reply):
    either.script(reply)
    assert desk.prose(3000) == Prose(CHAPTER[:500].rstrip(), False)
    assert "内容审核" in desk.told
    assert len(either.requests) == 1


def test_greetings_fences_and_word_counts_are_not_prose(desk, model):
    model.script("好的，以下是第八章的正文：\r\n\r\n```text\n　　她推开门。\n```\n\n（全文约 3000 字）")
    assert desk.prose().text == "　　她推开门。"


def test_a_refusal_is_not_a_draft_and_is_not_replayed(desk, model):
    model.script("抱歉，我无法创作这类内容。", "“抱歉，我不能回答。”她说。")
    with pytest.raises(ModelError, match="不肯写"):
        desk.prose(3000)
    assert len(model.requests) == 1
    assert desk.prose().text == "“抱歉，我不能回答。”她说。"


def test_half_a_surrogate_pair_does_not_stop_the_save(desk, model):
    model.script("𠮷\ud842。")
    assert desk.prose().text == "𠮷\ufffd。"
