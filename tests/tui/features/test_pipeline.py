"""A night and a morning in the IDE."""

import json
import threading

import pytest

from tests.support.books import change, commit, person
from tests.support.crashes import edited_during_write
from tests.support.ide import SMALL, running
from tests.support.model_server import Reply
from tests.workflows.pipeline.chapters import STEPS, plant, states, text
from tests.workflows.pipeline.conftest import _night_original as _night_original
from tests.workflows.pipeline.conftest import root as root
from tests.workflows.pipeline.conftest import run as run
from webnovel_tui.book.book import Book
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.workflows.pipeline import asset_forms
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task


async def test_a_run_is_watched_paused_and_resumed_while_the_author_types(root, model):
    typed = threading.Event()
    model.script(lambda request: typed.wait(60) and None, template="review")
    async with running(root, 1) as ui:
        await ui.press("alt+p", "s")
        await ui.see("从第4章写起")
        await ui.press("ctrl+s")
        await ui.see("写作并定稿：第 4-5 章", "粗估")
        await ui.press("enter")
        await ui.see("写作 1/2", "tokens", "想不通4号渡口")
        await ui.press("n")
        await ui.type("让船家先开口")
        await ui.press("ctrl+s")
        await ui.told("已留给第5章")
        await ui.press("p", "escape")
        await ui.type("夜里添的一句")
        typed.set()
        await ui.told("已暂停")
        await ui.see("待读 4")
        assert model.templates == STEPS
        await ui.run("resume_run")
        await ui.see("写作并定稿")
        await ui.press("enter")
        await ui.told("各阶段都已完成")
        await ui.see("待读 5", "• ")
    assert "夜里添的一句" in text(root, 1) and set(states(root).values()) == {"committed"}
    assert "让船家先开口" in [request.user for request in model.requests if request.template == "draft"][-1]


async def test_the_stop_key_cuts_a_run_short_and_it_can_be_resumed(root, model):
    model.script(Reply(stall_at=40), template="draft")
    async with running(root, 4, size=SMALL) as ui:
        await ui.run("start_run")
        await ui.press("ctrl+s")
        await ui.see("粗估")
        await ui.press("enter")
        await ui.see("陈望来到了4号渡口")
        await ui.press("f5")
        await ui.told("F9")
        await ui.press("f9")
        await ui.see("停下了", "已停止")
    assert model.templates == ["draft"]


async def test_the_morning_queue_shows_accepts_and_sends_back(root, run):
    plant(root, 2, "这一段很拖沓。")
    run("--stages", "review")
    async with running(root, 1, size=SMALL) as ui:
        await ui.click("待读 3")
        await ui.see("新记下的事实", "1号渡口")
        await ui.press("y")
        await ui.see("待读 2", "这里拖沓")
        assert ui.ide.chapter == 2
        await ui.press("b")
        await ui.type("结尾再紧一些")
        await ui.press("ctrl+s")
        await ui.see("第 3 章是接着它写的")
        await ui.press("2")
        await ui.see("已退回", "结尾再紧一些", "待读 1")
        await ui.press("f")
        await ui.see("Esc 取消")
        await ui.press("enter")
        await ui.until(lambda: ui.ide.editor.has_focus_within)
        assert ui.ide.editor.text.index("这一段很拖沓") <= ui.ide.editor.cursor
        await ui.run("resume_run")  # The last run only reviewed.
        await ui.see("重写：第 2 章", "粗估")
        await ui.press("enter")
        await ui.told("重写了第 2 章")
    assert states(root)[3] == "planned"


async def test_the_open_chapter_shows_what_a_run_writes_under_a_new_title(project):
    project.close()
    async with running(project.book.root, 1) as ui:
        await ui.until(lambda: ui.ide.session.watching)
        ui.ide.project.book.write_chapter(1, "# 第1章 渡口\n\n船来了。\n", "draft", "渡口")
        await ui.see("船来了。")


async def test_one_sentence_and_a_dialogue_make_a_book(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with running(size=SMALL) as ui:
        await ui.click("一句话让模型写一本书")
        await ui.see("先问我几个问题")
        await ui.type("渡口悬疑")
        await ui.press("ctrl+s")
        await ui.see("主角是谁")
        await ui.press("escape")
        await ui.told("已停止")
        await ui.run("write_book")
        await ui.see("先问我几个问题", "渡口悬疑")
        await ui.press("ctrl+s")
        await ui.see("主角是谁")
        assert model.templates == ["cocreate"]
        await ui.press("3")
        await ui.type("一个哑巴船夫")
        await ui.press("ctrl+s")
        for question in ("写多长", "还有要改"):
            await ui.see(question)
            await ui.press("1" if question == "写多长" else "2")
        await ui.see("从第1章写起")
    assert Book(tmp_path / "新书").config.targets.chapters == 2
    assert "渡口悬疑，一个哑巴船夫" in model.requests[-1].user


async def test_a_style_rule_with_a_scope_is_added_in_a_form_and_reaches_those_briefs(root):
    async with running(root, 1, size=SMALL) as ui:
        await ui.run("assets")
        await ui.see("写法规则", "资源归属")
        await ui.press("1")
        await ui.see("添加")
        await ui.press("enter")
        await ui.type("对话不超过三行")
        await ui.press("tab")
        await ui.type("五到")
        await ui.press("ctrl+s")
        await ui.see("看不懂范围")
        await ui.type("九")
        await ui.press("ctrl+s")
        await ui.see("对话不超过三行 5-9")
        briefs = [brief_step.build(Task(ui.ide.project, number), persist=False).text for number in (4, 5)]
    assert ["对话不超过三行" in brief for brief in briefs] == [False, True]


async def test_an_asset_is_edited_and_then_removed(root):
    async with running(root, 1, size=SMALL) as ui:

        def rules():
            return [entry.values["rules"] for entry in asset_forms.entries(ui.ide.project)["features"]]

        await ui.run("assets")
        await ui.see("资源归属")
        await ui.press("1")
        await ui.see("添加")
        await ui.press("enter")
        await ui.see("一行一条")
        await ui.type("少用成语")
        await ui.press("ctrl+s")
        await ui.see("添加", "少用成语")
        await ui.press("down", "enter")
        await ui.see("2 删除")
        await ui.press("1")
        await ui.see("一行一条")
        await ui.press("end")
        await ui.type("和排比")
        await ui.press("ctrl+s")
        await ui.see("添加", "少用成语和排比")
        assert rules() == ["少用成语和排比"]
        await ui.press("down", "enter")
        await ui.see("2 删除")
        await ui.press("2")
        await ui.until(lambda: not rules())


def test_editing_the_world_keeps_what_no_form_shows(project):
    places = [{"id": "a", "name": "渡口", "tags": ["水"]}, {"id": "b", "name": "盐仓"}]
    world = {
        "places": places,
        "routes": [{"from": "a", "to": "b", "risk": "水匪"}],
        "map_notes": ["北高南低"],
    }
    project.book.paths.world.write_text(json.dumps(world), encoding="utf-8")
    found = asset_forms.entries(project)
    (route,) = found["routes"]
    assert (route.values["start"], route.values["end"]) == ("渡口", "盐仓")
    asset_forms.save(project, route, route.values | {"travel_days": "２．５天"})
    asset_forms.save(project, found["places"][1], None)
    saved = json.loads(project.book.paths.world.read_bytes())
    assert saved["routes"] == [
        {"from": "a", "to": "b", "risk": "水匪", "description": "", "travel_days": 2.5}
    ]
    assert ([place["tags"] for place in saved["places"]], saved["map_notes"]) == ([["水"]], ["北高南低"])


def test_edits_to_who_holds_what_become_rulings_that_outlive_a_replay(project):
    commit(
        project, 1, people=[person("deng", "青瓷灯", "物品")], changes=[change("deng", "holder", "linfeng")]
    )
    (lamp,) = asset_forms.entries(project)["claims"]
    asset_forms.save(project, lamp, lamp.values | {"status": "spent"})
    asset_forms.save(
        project,
        asset_forms.AssetEntry("claims"),
        {"name": "盐引", "owner": "林风", "status": "pending", "risk": ""},
    )
    project.replay()
    claims = {one.values["name"]: one for one in asset_forms.entries(project)["claims"]}
    assert {name: one.values["status"] for name, one in claims.items()} == {
        "青瓷灯": "spent",
        "盐引": "pending",
    }
    asset_forms.save(project, claims["盐引"], None)
    assert len(asset_forms.entries(project)["claims"]) == 1


def test_the_form_for_who_holds_what_keeps_an_edit_saved_meanwhile(project):
    commit(
        project, 1, people=[person("deng", "青瓷灯", "物品")], changes=[change("deng", "holder", "linfeng")]
    )
    (lamp,) = asset_forms.entries(project)["claims"]
    path = project.book.paths.resources
    edited = path.read_text(encoding="utf-8").replace("booked", "pending")
    with edited_during_write(path, edited), pytest.raises(NeedsAuthor, match=path.name):
        asset_forms.save(project, lamp, lamp.values | {"status": "spent"})
    project.sync()
    assert [one.values["status"] for one in asset_forms.entries(project)["claims"]] == ["pending"]
