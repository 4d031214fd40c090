"""Steps 1-6 by keys."""

import json
import re

from tests.support.ide import SMALL, running
from tests.support.model_server import Reply
from tests.support.novelist import filler
from tests.support.pty import KEYS, terminal
from tests.workflows.write.conftest import write as write
from webnovel_tui.llm import transport
from webnovel_tui.workflows.backup import backup


def record(book, number=1):
    return json.loads(book.paths.commit(number).read_bytes())


async def backed_up(ui):
    await ui.until(lambda: re.search(r"已备份 \d\d-\d\d \d\d:\d\d", ui.screen()), "the backup's time")
    assert backup.version(ui.ide.project.book, 1).tag == "ch0001"
    assert "ch0001" not in ui.screen() + str(ui.ide.messages)


async def step(ui, offered):
    await ui.see(f"F5 {offered}")
    await ui.idle()
    await ui.press("f5")


def test_one_key_takes_the_demo_chapter_through_in_a_real_terminal(demo):
    with terminal(demo, "--chapter", 11) as term:
        for shown in (
            "F5 看任务书",
            "Enter 就这样",
            "F5 检查本章",
            "F5 通过审查",
            "F5 修排版",
            "已勾 4/4",
            "F5 整理事实",
            "Enter 定稿",
            "F5 备份",
        ):
            term.see(shown)
            term.send(KEYS["f5"])
        term.see("已接受", "✓状态 ✓索引 ✓摘要 ✓记忆 ✓检索", "已备份 ", "F5 下一章")
        term.send(KEYS["ctrl+q"])
        assert term.wait() == 0


async def test_a_model_drafts_and_the_author_approves_each_step(write, model):
    transport._litellm()
    async with running(write.book.root, 1, SMALL) as ui:
        await step(ui, "看任务书")
        await ui.see("Enter 就这样", "过河")
        await ui.press("enter")
        await step(ui, "让模型起草")
        await ui.see("放进正文")
        assert "来到了" not in write.book.text(1), "A take waits until it is approved."
        await ui.press("enter")
        await step(ui, "让模型审查")
        await step(ui, "通过审查")
        await step(ui, "让模型润色")
        await ui.see("加重语气")
        await ui.press("r", "enter")
        await step(ui, "整理事实")
        await ui.see("Enter 定稿", "1号渡口")
        await ui.press("enter")
        await step(ui, "备份")
        await backed_up(ui)
    assert model.templates == ["draft", "review", "polish", "extract"]
    assert "始终" not in write.book.text(1), "The refused edit stayed out."
    assert record(write.book)["fulfillment_result"]["covered_nodes"] == ["林风上船"]


async def test_another_take_shows_its_price_and_is_picked_by_paragraph(write, model):
    mine = [f"　　{words}。" for words in ("甲乙丙丁", "戊己庚辛", "子丑寅卯")]
    write.book.write_chapter(1, "\n\n".join(["# 第1章", *mine]), "test")
    transport._litellm()
    async with running(write.book.root, 1, SMALL) as ui:
        await ui.press("f4")
        await ui.click("另写一稿  约")
        await ui.see("逐段挑选")
        for key, shown in (("enter", "已勾 0/"), ("escape", "逐段挑选"), ("enter", "已勾 0/")):
            await ui.press(key)
            await ui.see(shown)
        await ui.see(f"[-{mine[0]}]")
        await ui.burst("end", "y", "enter")
        await ui.until(lambda: mine[2] not in write.book.text(1), "the last paragraph to be replaced")
    assert mine[1] in write.book.text(1) and model.templates == ["draft"]


async def test_stopping_a_draft_hangs_up_and_keeps_the_chapter(write, model):
    transport._litellm()
    model.script(Reply("已经写出来的半句" * 40, stall_at=200))
    async with running(write.book.root, 1, SMALL) as ui:
        await ui.run("new_take")
        await ui.see("已经写出来的半句")
        await ui.press("x")
        await ui.until(model.requests[0].hung_up.is_set, "the connection to close")
        await ui.idle()
    assert "半句" not in write.book.text(1)
    assert any("半句" in path.read_text(encoding="utf-8") for path in write.book.paths.work.rglob("*.txt"))


async def test_a_run_stops_at_a_blocker_and_a_waiver_needs_a_reason(write, model):
    transport._litellm()
    write.book.write_chapter(1, f"# 第1章\n\n{filler(400, seed=1)}\n\n这里有一处硬伤。\n", "test")
    async with running(write.book.root, 1, SMALL) as ui:
        await ui.run("run_steps")
        await ui.see("与前文不符", "F5 处理硬伤")
        await ui.press("w")
        await ui.see("为什么可以不改")
        await ui.type("故意的\n")
        await ui.see("F5 通过审查")
        await ui.run("run_steps")
        await backed_up(ui)
    issues = record(write.book)["review_result"]["issues"]
    assert [(one["evidence"], one["waived"]) for one in issues if one["waived"]] == [
        ("这里有一处硬伤。", "故意的")
    ]


async def test_by_hand_a_ticked_node_is_covered_and_an_edit_is_updated_by_one_key(write):
    write.book.write_chapter(1, f"# 第1章\n\n{filler(400, seed=1)}\n\n林风上了船。", "test")
    async with running(write.book.root, 1, SMALL) as ui:
        await step(ui, "看任务书")
        await ui.see("Enter 就这样")
        await ui.press("enter")
        await step(ui, "检查本章")
        await ui.see("未核对 林风上船")
        await ui.press("y")
        await ui.gone("未核对 林风上船")
        await ui.run("run_steps")
        await backed_up(ui)
        assert record(write.book)["fulfillment_result"]["covered_nodes"] == ["林风上船"]

        write.book.chapter(1).path.write_text(write.book.text(1) + "船晃了晃。", encoding="utf-8")
        await ui.see("! 1 ")
        await step(ui, "更新事实")
        await ui.see("只改了措辞")
        await ui.press("f5")
        await ui.until(lambda: ui.ide.chapters[1].state == "committed", "the update")
        await ui.see("还没备份")
        await step(ui, "备份")
        await step(ui, "下一章")
        await ui.see("─ 第2章")
        await ui.gone("已接受")
        assert ui.ide.bench.docks["bottom"].folded, "A small screen is given back to the text."


async def test_the_brief_shows_an_outlines_codes_as_words(demo):
    async with running(demo, 11, (160, 45)) as ui:
        await ui.see("故事线: 主线", "钩子强度: 强", "开场: 崔鹤亭")
        assert "CBN" not in ui.screen()


async def test_a_note_that_is_too_long_stays_in_its_dialog(demo):
    async with running(demo, 11) as ui:
        await ui.run("set_note")
        form = await ui.until(lambda: getattr(ui.app.screen, "editors", None))
        form[0].insert("长" * 3001)
        await ui.press("ctrl+s")
        await ui.until(lambda: ui.app.screen.complaint.display)
        assert form[0].is_attached and len(form[0].text) == 3001


async def test_words_typed_in_a_dialog_are_not_dropped_by_one_key(write):
    async with running(write.book.root, 1, SMALL) as ui:
        await ui.run("set_note")
        await ui.see("写本章要求")
        await ui.type("结尾要下雨")
        await ui.press("escape")
        await ui.type("，很大")
        await ui.press("ctrl+q", "ctrl+s")
        await ui.gone("写本章要求")
        await ui.idle()
        await ui.run("set_note")
        await ui.see("结尾要下雨，很大")
        await ui.type("不要了")
        await ui.press("escape", "escape")
        await ui.gone("写本章要求")
    assert "不要了" not in write.ask("brief", 1)["text"]


async def test_a_looping_take_is_set_aside_as_on_the_command_line(write, model):
    model.script(filler(300, seed=2) + "他——" * 60 + "走了。", template="draft")
    write(1, "--until", 1)
    async with running(write.book.root, 1, SMALL) as ui:
        await step(ui, "让模型起草")
        await ui.told("草稿有问题")
        await step(ui, "让模型起草")
        await ui.see("放进正文")
        assert "他——他——" not in ui.screen()
