import pytest

from tests.support.ide import running
from tests.support.model_server import Reply
from tests.workflows.plan.conftest import book as book
from webnovel_tui.book.book import Book
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.knowledge.library import own_rows
from webnovel_tui.knowledge.registry import TABLES
from webnovel_tui.llm import transport
from webnovel_tui.storage import files


@pytest.fixture
def empty(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def model(model):
    # Imported beside a screen that is being polled, litellm takes several times as long.
    transport._litellm()
    return model


async def quick_start(ui):
    await ui.run("quick_start")
    await ui.see("存放位置")
    await ui.type("渡口")
    await ui.press("f3")
    await ui.see("输入文字")
    await ui.type("修仙\n")
    await ui.see("存放位置", "仙侠")
    await ui.type("陈望")
    await ui.press("ctrl+s")
    await ui.see("规划第一卷")
    await ui.press("enter")


async def choose_way(ui, chapters, way, key="enter"):
    await ui.see("第几卷")
    await ui.press("tab")
    await ui.type(chapters)
    await ui.press("ctrl+s")
    await ui.see(way)
    await ui.press(key)


async def write_chapter_one(ui):
    await ui.run("run_steps")
    await ui.until(lambda: 1 in ui.ide.chapters and ui.ide.chapters[1].state == "committed", "the commit")
    await ui.idle()


async def test_the_first_planning_question_shows_the_old_and_the_new_range_whole(empty):
    async with running(size=(80, 24)) as ui:
        await quick_start(ui)
        await choose_way(ui, "5", "自己")
        await ui.see("原来  1 · 第1-50章", "改为  1 · 第1-5章")
        assert "[-" not in ui.screen()


async def test_the_wizard_goes_back_resumes_and_writes_only_at_the_end(empty):
    async with running(size=(80, 24)) as ui:
        await ui.run("new_book")
        await ui.see("1/7", "内置的资料库")
        await ui.press("ctrl+s")
        await ui.see("2/7")
        await ui.type("[b]渡口")
        await ui.press("ctrl+s")
        await ui.see("题材", "2/7")
        await ui.press("f3")
        await ui.see("输入文字")
        await ui.type("修仙\n")
        await ui.see("2/7", "仙侠")
        await ui.press("f4")
        await ui.see("替天收账", "Enter")
        await ui.press("enter")
        await ui.see("2/7", "落第书生")
        await ui.press("ctrl+s")
        await ui.see("3/7")
        await ui.burst("down", *"过河", "up", *"陈望", "f2")
        await ui.see("2/7", "[b]渡口")
        await ui.press("ctrl+s")
        await ui.see("3/7", "陈望")
    async with running(size=(80, 24)) as ui:
        await ui.run("new_book")
        await ui.see("接着填")
        await ui.press("enter")
        for step in "3456":
            await ui.see(f"{step}/7")
            await ui.press("ctrl+s")
        await ui.see("7/7", "主角姓名：陈望", "最想要什么：过河")
        assert not list(empty.iterdir())
        await ui.press("ctrl+s")
        await ui.see("建好了")
    book = Book(empty)
    assert book.title == "[b]渡口" and "落第书生" in files.read_text(book.paths.master_outline)


async def test_with_a_model_from_an_empty_folder_to_chapter_one(empty, model):
    async with running() as ui:
        await quick_start(ui)
        await choose_way(ui, "3", "让模型起草")
        await ui.see("卷节拍表", "余下全部采用")
        await ui.press("f4")
        await ui.see("想怎么改")
        await ui.type("不要火灾\n")
        await ui.see("卷节拍表", "余下全部采用")
        await ui.press("ctrl+end")
        await ui.type("我加的一句。")
        await ui.press("ctrl+s")
        for title in ("卷时间线", "章章纲"):
            await ui.see(title, "余下全部采用")
            await ui.press("ctrl+s")
        await ui.see("补进 大纲")
        await ui.press("n", "y", "n", "enter")
        await ui.see("补进 设定集")
        await ui.press("r", "enter")
        await ui.told("已有 3 章章纲")
        book = ui.ide.project.book
        assert "不要火灾" in model.requests[1].user and "我加的一句。" in model.requests[2].user
        master = files.read_text(book.paths.master_outline)
        assert "第1-50章 |  |  |\n| 2 | 下游" in master and "旧票" not in master and "\u200b" not in master
        assert not (book.paths.settings / "配角.md").exists()
        await ui.until(lambda: ui.ide.in_chapter and ui.ide.chapter == 1)
        await write_chapter_one(ui)
        draft = next(request for request in model.requests if request.template == "draft")
        assert "核对第1页账册" in draft.text and "清远克制" in draft.text


async def test_with_no_model_from_an_empty_folder_to_chapter_one(empty):
    async with running(size=(80, 24)) as ui:
        await quick_start(ui)
        await choose_way(ui, "3", "我自己填")
        await ui.see("补进 大纲")
        await ui.press("enter")
        await ui.see("开卷承诺")
        await ui.press("escape", "f5")
        await ui.see("第1章的章纲还空着")
        await ui.press("escape")
        await ui.idle()
        await ui.run("check_plan")
        await ui.see("章纲还空着")
        await ui.press("3")
        await ui.see("目标")
        await ui.press("down", "down", "end")
        await ui.type("过河")
        await ui.press("ctrl+s")
        await ui.until(lambda: ui.ide.project.book.outline(1).value("goal") == "过河")
        ui.ide.open(1)
        await ui.press("ctrl+end")
        await ui.type("\n陈望在渡口等了一夜，天亮时船来了。")
        await write_chapter_one(ui)


async def test_setting_up_a_model_leads_back_to_the_plan(book):
    async with running(book.root) as ui:
        await ui.run("plan_volume")
        await choose_way(ui, "3", "先去设置模型", "2")
        await ui.see("用哪家的模型")
        await ui.click("复制粘贴（")
        await ui.click("请网页版 AI 起草")
        await ui.see("完整回复")
        await ui.burst(*"答非所问", "ctrl+s")
        await ui.told("再问一次")


async def test_stopping_a_plan_keeps_what_was_approved_and_the_rest_runs_unattended(book, model):
    model.script(Reply("| 章节 | 时间锚点 |\n" * 9, stall_at=20), template="plan_timeline")
    async with running(book.root) as ui:
        await ui.run("plan_volume")
        await choose_way(ui, "14", "让模型起草")
        await ui.see("卷节拍表", "余下全部采用")
        await ui.press("ctrl+s")
        await ui.see("| 章节 |", "停止")
        await ui.press("escape")
        await ui.told("停")
        await ui.idle()
        assert book.volume_text(1, "节拍表") and not book.volume_text(1, "时间线")
        await ui.run("plan_volume")
        await choose_way(ui, "", "让模型起草")
        await ui.see("卷时间线", "余下全部采用")
        await ui.press("f3")
        await ui.told("已有 14 章章纲")
    assert model.templates.count("plan_beats") == 1


async def test_a_row_is_found_overridden_and_explained(book):
    files.write_text(book.volume_file(1, "详细大纲"), "### 第 1 章：夜谈\n- 目标: 和掌柜谈判\n")
    async with running(book.root, size=(160, 45)) as ui:
        await ui.run("show_knowledge")
        await ui.see("七张技法表")
        await ui.press("s")
        await ui.see("想查的事")
        await ui.type("SP-002\n")
        await ui.see("“SP-002”", "试底线")
        await ui.press("e")
        await ui.see("只对这本书生效")
        await ui.press("end")
        await ui.type("[i]再试")
        await ui.press("ctrl+s")
        await ui.see("● 试底线[i]再试")
        assert [c for c in own_rows(book, TABLES["场景写法"])["SP-002"].values() if c] == [
            "SP-002",
            "试底线[i]再试",
        ]
        await ui.run("show_contracts")
        await ui.see("调性")
        await ui.press("down", "e")
        await ui.see("你的写法会锁定")
        await ui.type("冷\n")
        await ui.until(lambda: refresh(book, 1, persist=False).review.system_constraints == ["冷"])
        await ui.idle()
        await ui.press("/")
        await ui.type("试底线")
        await ui.see("因为大纲里有：谈判", "你加过或改过的条目优先")
