"""Ruling on names and facts by keys alone, checked against the record afterwards."""

import pytest

from tests.support.books import change, commit, event, person, state_of
from tests.support.ide import pick, showing
from tests.tui.shell.conftest import forget_language as forget_language
from webnovel_tui.workflows.ledger import ruling_actions

TEXT = "# 第{}章\n\n　　林风在山门前筑基。那位前辈点了点头。师兄没有说话。\n"


@pytest.fixture
def story(project):
    people = [person("yao", "药老"), person("hei", "黑衣人"), person("jian", "青锋剑", "物品")]
    changes = [change("yao", "location", "后山"), change("linfeng", "realm", "炼气")]
    loop = event("open_loop_created", "ring", content="戒指里是谁")
    commit(project, 1, TEXT.format(1), people=people, changes=changes, events=[loop])
    commit(project, 2, TEXT.format(2), changes=[change("linfeng", "realm", "筑基", "炼气")])
    return project


async def test_one_key_settles_a_name_and_the_commit_is_judged_again(story):
    uncertain = [
        {"mention": "那位前辈", "candidates": ["hei", "yao"], "confidence": 0.3},
        {"mention": "师兄", "candidates": ["hei"], "confidence": 0.6},
    ]
    commit(story, 3, TEXT.format(3), uncertain=uncertain, changes=[change("那位前辈", "mood", "欣慰")])
    async with showing(story, "inspector", "未通过", "还不知道“那位前辈”", "待确认 2", "✗ 3") as ui:
        await ui.press("q")
        await ui.see("那位前辈点了点头。", "2 药老", "所在 后山")
        await ui.press("a")
        await ui.see("[✓]记别名")
        await ui.press("2")
        await ui.see("✓ 3", "待确认 1")
        await ui.gone("“那位前辈”是谁")
        assert state_of(ui.ledger, "yao")["mood"].value == "欣慰"
        assert "那位前辈" in ui.ledger.roster.entity("yao").aliases
        await ui.burst("n", *"陆师兄", "ctrl+s")
        await ui.see("没有要你确认的事")
        await ui.until(lambda: ui.ledger.roster.find("陆师兄"))
        await ui.run("show_rulings")
        await ui.see("“那位前辈”就是药老")
        await ui.burst("end", "x", "enter")
        await ui.see("! 3", "待确认 1")


async def test_a_correction_outlives_a_recommit_and_is_queued_when_its_fact_goes(story):
    async with showing(story, "inspector", "炼气 → 筑基") as ui:
        await pick(ui, "境界")
        await ui.press("c")
        await ui.burst(*"金丹", "tab", "tab", "enter", *"没有这句", "enter")
        await ui.see("找不到这句原文")
        await ui.burst(*["backspace"] * 4, *"山门前筑基", "enter")
        await ui.see("炼气 → 金丹 （我定的）")
        fact = state_of(ui.ledger, "linfeng")["realm"]
        assert (fact.value, fact.quote, fact.source) == ("金丹", "山门前筑基", "author")
        await ui.ide.compute(lambda: commit(ui.ide.project, 2))
        await ui.run("show_queue")
        await ui.see("所依的事实已不在", "k 留着")
        await ui.press("k")
        await ui.see("没有要你确认的事")
        assert state_of(ui.ledger, "linfeng")["realm"].value == "金丹"


async def test_a_merge_revealed_late_is_hidden_from_earlier_chapters(story):
    async with showing(story, "entities", "黑衣人") as ui:
        await pick(ui, "黑衣人")
        await ui.burst("m", *"药老", "enter", "2")
        await ui.until(lambda: ui.ledger.roster.name("hei", 2) == "药老")
        assert ui.ledger.roster.name("hei", 1) == "黑衣人"
        await ui.run("show_rulings")
        await ui.see("黑衣人 就是 药老 第2章")


async def test_aliases_a_new_name_and_a_holder_are_entered_in_the_authors_words(story):
    async with showing(story, "entities", "青锋剑") as ui:
        await pick(ui, "jian")
        await ui.burst("n", *"小青", "enter", *"断剑", "ctrl+s", "1")
        await ui.see("又叫 小青、断剑")
        await ui.burst("a", "1", "3", *"林风", "ctrl+s")
        await ui.see("持有者 林风")
        assert [fact.subject for fact in ui.ledger.possessions("linfeng")] == ["jian"]
        await ui.burst("c", *"青霜剑", "ctrl+s")
        await ui.see("青霜剑 物品")


async def test_loops_are_planted_paid_off_and_struck(story):
    async with showing(story, "threads", "戒指里是谁") as ui:
        await ui.burst("p", *"是药老", "ctrl+s")
        await ui.see("已回收 1")
        await ui.burst("a", "2", *"三年后再来", "enter", "tab", *"第十章", "ctrl+s")
        await ui.see("还剩8章 三年后再来")
        await pick(ui, "三年")
        await ui.burst("x", "enter")
        await ui.until(lambda: not ui.ledger.threads("promise"))


async def test_a_held_fact_is_booked_only_on_the_authors_word(story):
    claimed = change("yao", "status", "死亡", quote="正文里没有这句话")
    commit(story, 3, TEXT.format(3), changes=[claimed], source="model")
    async with showing(story, "queue", "药老 的生死：死亡", "它引的话不在正文里") as ui:
        assert "status" not in state_of(ui.ledger, "yao")
        await ui.press("b")
        await ui.see("没有要你确认的事")
        assert state_of(ui.ledger, "yao")["status"].value == "死亡"


async def test_withdraw_asks_first_and_undo_brings_the_facts_back(story):
    async with showing(story, "inspector", "已接受") as ui:
        await ui.burst("w", "enter")
        assert ui.ledger.chapter(2)
        await ui.burst("w", "1")
        await ui.see("还没有定稿", "✎ 2")
        assert state_of(ui.ledger, "linfeng")["realm"].value == "炼气"
        await ui.press("u")
        await ui.see("恢复第2章被撤回的事实")
        await ui.press("1")
        await ui.see("已接受", "炼气 → 筑基")


async def test_a_debt_is_taken_on_and_paid(story):
    async with showing(story, "pacing", "最近各章") as ui:
        await ui.burst("w", "ctrl+s")
        await ui.see("未还 章末钩子 1.00")
        await ui.burst("home", "p", *"零", "enter")
        await ui.see("数额要大于 0")
        await ui.burst("backspace", *"０.４", "enter")
        await ui.see("未还 章末钩子 0.60")
        await ui.burst("p", "enter")
        await ui.see("已还清")
        assert len(ruling_actions.placed(ui.ide.project)) == 3


async def test_quick_keys_answer_one_name_each(story):
    uncertain = [{"mention": name, "candidates": ["hei", "yao"]} for name in ("那位前辈", "师兄", "他")]
    commit(story, 3, TEXT.format(3), uncertain=uncertain)
    async with showing(story, "queue", "“师兄”是谁") as ui:
        await ui.burst("2", "1", "i")
        await ui.see("✓ 3")
        decisions = ui.ide.project.rulings.decisions(3)
        assert {name: made.id for name, made in decisions.items()} == {
            "那位前辈": "yao",
            "师兄": "hei",
            "他": "",
        }
