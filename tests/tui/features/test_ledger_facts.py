"""The panes, forms and queue for accounts, secrets and attributes, by keys alone."""

import pytest

from tests.support.books import change, commit, event, person
from tests.support.ide import pick, showing
from webnovel_tui.facts.attributes import ABILITY, HEALTH, HOLDER


@pytest.fixture
def filled(project):
    people = [person("su", "苏晴"), person("zhao", "赵虎"), person("seal", "听涛玉印", "物品")]
    changes = [
        change("linfeng", "health", "左臂骨折"),
        change("linfeng", "ability", "敛息诀"),
        change("seal", "holder", "zhao"),
    ]
    money = [
        {"entity_id": "linfeng", "unit": "灵石", "change": n, "note": note}
        for n, note in ((30, "月钱"), (-5, "买药"))
    ]
    secrets = [{"id": "s1", "content": "林风就是沈青崖", "known_by": ["su"]}]
    loop = event("open_loop_created", "灯", content="灯是谁点的")
    commit(project, 1, people=people, changes=changes, events=[loop], accounts=money, secrets=secrets)
    commit(project, 2)
    return project


async def test_an_account_shows_its_entries_and_takes_a_new_one(filled):
    async with showing(filled, "accounts", "林风 灵石 25", "-5 = 25 买药", "█▇") as ui:
        await ui.burst("o", "a", "tab", *"很多", "ctrl+s")
        await ui.see("不是数目")
        await ui.burst("backspace", "backspace", *"-40", "ctrl+s")
        await ui.see("-40 = -15 不够花")


async def test_the_grid_of_secrets_follows_who_learns_one(filled):
    async with showing(filled, "secrets", "●  林风就是沈青崖", "苏晴 知道 第1章") as ui:
        await ui.burst("l", *"赵虎", "enter", "ctrl+s")
        await ui.see("● ●  林风就是沈青崖", "苏赵", "赵虎 知道 第2章")
        await ui.burst("a", *"玉印是假的", "ctrl+s")
        await ui.see("· ·  玉印是假的")


async def test_a_skill_is_added_and_a_wound_ended_without_typing_a_field(filled):
    async with showing(filled, "entities", "林风") as ui:
        await ui.burst("a", "1")
        await ui.see("境界", "本书自己的一项")
        await ui.burst(*"能力", "enter", *"换血术", "tab", *"三滴血", "ctrl+s")
        await ui.see("换血术（三滴血）")
        assert len(ui.ledger.state("linfeng").all(ABILITY)) == 2
        await ui.press("o")
        await pick(ui, "左臂")
        await ui.burst("e", "ctrl+s")
        await ui.until(lambda: not ui.ledger.get("linfeng", HEALTH))
        assert ui.ledger.get("linfeng", HEALTH, 1)


async def test_a_book_declares_an_attribute_from_the_form(filled):
    async with showing(filled, "entities", "林风") as ui:
        await ui.burst("a", "1", *"本书", "enter", *"力量", "tab", "enter", "end", "enter", "ctrl+s")
        await ui.see("增减")
        await ui.burst("tab", *"12", "ctrl+s")
        await ui.see("力量 12")
        assert ui.ide.project.book.config.attributes == {"力量": "number"}


async def test_the_queue_merges_places_and_settles(filled):
    closing = event("open_loop_closed", "伏笔9")
    twin = person("seal2", "听涛玉印", "物品")
    commit(
        filled, 2, people=[twin], changes=[change("zhao", "status", "死亡")], events=[closing], accounts=[{}]
    )
    async with showing(filled, "queue", "登记了 2 次", "待确认 4") as ui:
        await ui.press("m")
        await ui.see("待确认 3")
        await ui.burst("home", "p", "enter")
        await ui.see("待确认 2")
        await ui.burst("home", "s", *"苏晴", "enter")
        await ui.see("待确认 1")
        await ui.burst("home", "i")
        await ui.see("没有要你确认的事")
        assert not ui.ledger.open_threads("loop") and ui.ledger.get("seal2", HOLDER).value == "su"


async def test_doctor_merges_duplicates_with_one_key(filled):
    commit(filled, 2, people=[person("seal2", "听涛玉印", "物品")])
    async with showing(filled, "entities", "林风") as ui:
        await ui.run("doctor")
        await ui.see("都合成一个")
        await ui.press("enter")
        await ui.until(lambda: len(ui.ledger.roster.find("听涛玉印")) == 1)
