import re
import shutil

import pytest
from textual import events

from tests.support.ide import running
from tests.support.model_server import KEY, MODEL, Reply
from tests.support.novelist import filler
from webnovel_tui.book import daily_tally
from webnovel_tui.book.book import Book
from webnovel_tui.i18n import t
from webnovel_tui.llm import configure, costs
from webnovel_tui.llm.settings import Connection, OwnPrice, Settings
from webnovel_tui.storage import files
from webnovel_tui.workflows.init import demo

TEXT = "# 第11章 孩子他爹\n\n　　乔麦推开门。\n\n　　屋里没有人。\n\n　　她坐下了。\n"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return demo.create(tmp_path_factory.mktemp("demo") / "书")


@pytest.fixture
def root(original, tmp_path):
    shutil.copytree(original, tmp_path / "书")
    files.write_text(Book(tmp_path / "书").path_for(11), TEXT)
    return tmp_path / "书"


def select(ui, first, last):
    ui.ide.editor.area.select(TEXT.index(first), TEXT.index(last) + len(last))


async def test_setting_up_from_the_welcome_screen_until_the_key_works(model, monkeypatch):
    for name in model.env:
        monkeypatch.delenv(name)
    model.script(Reply(status=401))
    async with running(size=(80, 24)) as ui:
        await ui.run("models")
        await ui.see("其他兼容 OpenAI 的地址")
        await ui.press("end", "enter")
        await ui.see("接口地址")
        await ui.type(f"{KEY}\nnovelist\n{model.url}\n")
        await ui.see("不认这个密钥")
        assert KEY not in ui.screen()
        await ui.press("ctrl+s")
        await ui.told("可以用")
        await ui.see(MODEL, "有密钥")
    assert Settings.load().connections("writer") == [Connection(model=MODEL, api_base=model.url, api_key=KEY)]


async def test_a_slow_connection_test_stays_up_until_escape_hangs_up(root, model):
    name = configure.save(Connection(model=MODEL, api_base=model.url, api_key=KEY))
    model.script(Reply(stall_at=0))
    async with running(root, 11) as ui:
        await ui.run("models")
        await ui.see(name)
        await ui.press("enter")
        await ui.see("测试连接")
        await ui.press("enter")
        await ui.until(lambda: model.requests)
        await ui.type("这些字不进正文")
        await ui.press("escape")
        await ui.until(model.requests[0].hung_up.is_set)
        await ui.see("有密钥")
        assert ui.ide.editor.text == TEXT


async def test_two_rejected_drafts_leave_the_text_and_can_be_read_with_their_prompts(root, model):
    drafts = [f"　　{opening}\n\n{filler(2000, opening)}" for opening in ("头一稿的开头。", "第二稿的开头。")]
    model.script(*drafts)
    async with running(root, 11) as ui:
        await ui.run("new_take")
        await ui.see("头一稿的开头", t("steps.reject"))
        await ui.press("r")
        await ui.see("第二稿的开头", t("steps.reject"))
        await ui.press("x")
        await ui.idle()
        for opening, keys in (("第二稿", ()), ("头一稿", ("down",))):
            await ui.run("old_takes")
            await ui.see(t("steps.take_rejected"))
            await ui.press(*keys, "enter")
            await ui.see(opening, t("steps.reject"))
            await ui.press("p")
            await ui.see("输入文字来筛选")
            await ui.press(*keys, "enter")
            await ui.see("固定说明")
            assert opening in ui.app.screen.text.plain
            assert "孩子他爹" in ui.app.screen.text.plain
            await ui.press("escape")
            await ui.see("输入文字来筛选")
            await ui.press("escape")
    assert model.templates == ["draft", "draft"]
    assert Book(root).text(11) == TEXT


async def test_the_next_steps_estimate_is_on_the_smallest_screen(root, model):
    async with running(root, 12, size=(80, 24)) as ui:
        await ui.see("F5 看任务书")
        await ui.press("f5")
        await ui.see("就这样")
        await ui.press("enter")
        bar = ui.ide.bench.bottom
        await ui.until(lambda: re.search(r"●2 起草.* 约 [\d,]+ tokens", ui.within(bar)))
        configure.set_price(MODEL, OwnPrice(input=20, output=80))
        ui.ide.changed()
        await ui.until(lambda: re.search(r"约 ¥0\.\d\d", ui.within(bar)))
    assert not model.requests


async def test_two_takes_one_hunk_of_the_second_and_one_undo(root, model):
    model.script("乔麦撞开门。\n屋里空空的。", "乔麦[/b]推开了门。\n屋里没有人影。")
    async with running(root, 11, size=(80, 24)) as ui:
        select(ui, "乔麦", "没有人。")
        await ui.press("ctrl+u")
        await ui.see("从光标处续写")
        await ui.press("enter")
        await ui.see("撞", "这次用了")
        await ui.until(lambda: all(take.view for take in ui.app.screen.takes))
        assert ui.app.screen.row.size.width == ui.app.size.width - 4  # As the columns are counted.
        await ui.press("ctrl+r")
        await ui.see("乔麦撞开门。", "乔麦[/b]推开了门。")
        await ui.press("ctrl+r", "tab", "space", "enter")
        await ui.until(lambda: ui.ide.editor.text != TEXT)
        assert ui.ide.project.book.text(11) == TEXT.replace("没有人。", "没有人影。")
        assert daily_tally.tally(ui.ide.project.book, daily_tally.today()).generated == 1
        await ui.press("ctrl+z")
        await ui.until(lambda: ui.ide.editor.text == TEXT)
    assert "## 已知事实（本章之前）\n- 乔麦" in model.requests[0].user
    assert model.requests[0].system == model.requests[1].system


async def test_leaving_hangs_up_a_failure_can_be_retried_and_a_cut_take_is_not_taken(root, model):
    configure.change(takes=1)
    model.script(Reply("她等了很久很久", stall_at=4), Reply(status=400, error="Content Exists Risk"))
    async with running(root, 11) as ui:
        await ui.run("edit_continue")
        await ui.see("她等了很")
        await ui.press("ctrl+n")
        await ui.told("才能再来一版")
        await ui.press("escape")
        await ui.until(lambda: model.requests[0].hung_up.is_set())
        await ui.idle()
        await ui.run("edit_continue")
        await ui.see("她等了很", "没写完")
        model.script(Reply(status=402), "天黑了。")
        await ui.press("ctrl+n")
        await ui.see("余额")
        await ui.press("ctrl+n")
        await ui.see("[+", "天黑了")
        await ui.until(lambda: all(take.view for take in ui.app.screen.takes))
        await ui.press("tab", "enter")
        await ui.gone("用这一版")
        assert ui.ide.editor.text == TEXT


async def test_copy_and_paste_needs_no_key(root, monkeypatch):
    monkeypatch.setattr("pyperclip.copy", lambda text: None)
    async with running(root, 11, size=(80, 24)) as ui:
        select(ui, "她坐", "下了。")
        await ui.run("edit_instruct")
        await ui.see("5 复制粘贴")
        await ui.press("5")
        await ui.see("语气")
        await ui.type("让她站着\n")
        await ui.see("已复制")
        assert "让她站着" in ui.app.clipboard
        ui.app.post_message(events.Paste(ui.app.clipboard))
        await ui.until(lambda: ui.app.screen.reply.text)
        await ui.press("ctrl+s")
        await ui.see("这还不是")
        await ui.type("她站着。")
        await ui.press("ctrl+s")
        await ui.see("[+站着]")
        await ui.press("enter")
        await ui.until(lambda: "她站着。" in ui.ide.editor.text)


async def test_a_short_pasted_draft_says_why_it_asks_again_and_can_be_kept(root, monkeypatch):
    monkeypatch.setattr("pyperclip.copy", lambda text: None)
    monkeypatch.setenv("WEBNOVEL_MODEL", "paste")
    async with running(root, 12, size=(80, 24)) as ui:
        await ui.run("new_take")
        await ui.see("已复制")
        await ui.type("霜降这天，山走了。")
        await ui.press("ctrl+s")
        await ui.see("短很多", "Esc 取消")
        await ui.press("escape")
        await ui.see("霜降这天，山走了。", "Enter")
        await ui.press("enter")
        await ui.until(lambda: "霜降这天" in ui.ide.editor.text)


async def test_cost_price_cap_prompt_and_template(root, model):
    configure.change(takes=1)
    model.script(Reply("字" * 99 + "。", prompt_tokens=930))
    async with running(root, 11, size=(140, 40)) as ui:
        await ui.run("edit_continue")
        await ui.see("+100 字")
        await ui.press("escape")
        await ui.until(lambda: "1,000 tokens" in ui.screen().split("\n")[0])
        await ui.run("costs")
        await ui.see("第11章", "单价未知", "小改")
        await ui.press("p")
        await ui.see("命中缓存")
        await ui.type("１０００\n1000")
        await ui.press("ctrl+s")
        await ui.until(lambda: "¥1.00" in ui.screen().split("\n")[0])
        await ui.run("caps")
        await ui.see("每一轮")
        await ui.type("\n1元")
        await ui.press("ctrl+s")
        await ui.see("全书上限 ¥1.00")
        await ui.run("prompts")
        await ui.see("输入 930")
        await ui.press("enter")
        await ui.see("固定说明", "改稿搭档")
        await ui.press("t")
        await ui.until(lambda: ui.ide.editor.path == root / "提示词" / "edit.md")
        await ui.type("我的规矩。")
        await ui.run("templates")
        await ui.see("edit.md 已改过")
        await ui.type("已改过\n")
        await ui.see("2 恢复默认")
        await ui.press("2")
        await ui.told("留作")
    [kept] = (root / "提示词").iterdir()
    assert kept.name != "edit.md"
    assert "我的规矩。" in files.read_text(kept)
    assert str(costs.book_cap(root)) == "¥1.00"


async def test_roles_are_given_out_and_a_model_is_removed(root):
    for name in ("good", "cheap"):
        configure.save(Connection(model=f"deepseek/{name}", api_key=KEY))
    async with running(root, 11, size=(80, 24)) as ui:
        await ui.run("models")
        await ui.click("分工：提取事实")
        await ui.see("备用")
        await ui.press("enter", "end", "enter", "ctrl+s")
        await ui.until(lambda: Settings.load().connections("extractor")[0].model == "deepseek/cheap")
        await ui.see("1 deepseek/good")
        await ui.press("1")
        await ui.see("5 删除")
        await ui.press("5")
        await ui.see("和它的密钥")
        await ui.press("1")
        await ui.until(lambda: list(Settings.load().models) == ["deepseek/cheap"])


async def test_set_up_offers_the_providers_own_models_and_a_thinking_setting(model, monkeypatch):
    for name in model.env:
        monkeypatch.delenv(name)
    model.listing = Reply(body={"data": [{"id": "brand-new"}]})
    async with running(size=(80, 24)) as ui:
        await ui.run("models")
        await ui.see("其他兼容 OpenAI 的地址")
        await ui.press("end", "enter")
        await ui.see("接口地址")
        await ui.type(f"{KEY}\n\n{model.url}\n")
        await ui.see("brand-new")
        await ui.press("enter")
        await ui.told("可以用")
        await ui.click(t("llm.thinking_title"))
        await ui.see("润色", "提取事实")
        await ui.press("enter", "end", "enter", "ctrl+s")
        await ui.until(lambda: Settings.load().thinking("planner") == "off")
    assert Settings.load().connections("writer")[0].model == "openai/brand-new"
