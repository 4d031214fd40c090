"""The card, the keys on a name, completion and notes, through the real IDE."""

from tests.checks.conftest import story as story
from tests.checks.conftest import warned as warned
from tests.support.books import change, commit, person
from tests.support.ide import SMALL, running
from webnovel_tui.facts.attributes import LIFE
from webnovel_tui.job import Job
from webnovel_tui.tui.features.cursor.hover import read_cards
from webnovel_tui.workflows.ledger import cards


def put_cursor(ui, words, select=False):
    start = ui.ide.editor.text.index(words)
    ui.ide.editor.area.select(start + (not select), start + (len(words) if select else 1))


def written(project, text):
    project.book.write_chapter(3, text, "test")
    project.close()
    return project.book.root


def test_a_card_is_as_of_its_chapter_and_quotes_each_fact(story):
    commit(
        story,
        3,
        "林风把赤焰刀给了苏瑶。",
        changes=[change("dao", "holder", "suyao"), change("dan", "holder", "suyao")],
    )
    before, after = (cards.card(story, "linfeng", at) for at in (2, 3))
    assert (before.state[0].value, before.state[0].quote) == ("筑基中期", "林风已是筑基中期。")
    assert [(fact.subject, fact.quote) for fact in before.possessions] == [
        ("dao", "苏瑶把赤焰刀交给了林风。")
    ]
    assert after.possessions == []
    assert [fact.subject for fact in cards.card(story, "suyao", 3).possessions] == ["dao"]


def test_mentions_cover_aliases_and_drafts_but_not_longer_names(story):
    commit(story, 3, "王铁山河是另一个人。", people=[person("other", "王铁山河")])
    story.book.write_chapter(4, "天黑了。\n他说：“好。”王师兄不在。", "test")
    found = list(cards.occurrences(story, "wang", Job()))
    assert [each.chapter for each in found] == [1, 2, 4]
    assert found[-1] == (4, 2, 7, "王师兄", "王师兄不在。")


def test_completion_offers_only_names_known_by_then(story):
    commit(story, 3, people=[person("late", "叶孤城"), person("ge", "葛长顺")])

    def offered(before, at):
        return {(each.name, each.typed) for each in cards.completions(story, before, "", at)}

    assert offered("他看见叶", 2) == {("叶青璃", 1)}
    assert offered("他看见叶", 3) == {("叶青璃", 1), ("叶孤城", 1)}
    assert offered("他看见yql", 3) == {("叶青璃", 3)}
    assert offered("看见yeqing", 3) == {("叶青璃", 6)}
    assert offered("gcs", 3) == {("葛长顺", 3)}
    assert offered("他看见", 3) == set()


async def test_the_card_opens_at_rest_and_its_keys_go_places(demo):
    async with running(demo, 11, size=SMALL) as ui:
        editor = ui.ide.editor
        await ui.idle()
        put_cursor(ui, "乔麦本来")
        await ui.see("乔麦本来", "详情")
        *_, border = ui.within(editor).split("\n")
        assert "乔麦" in border and "牵脉" in border and "Ctrl+O 详情" in border
        with_card = ui.within(editor.area)
        await ui.press("escape")
        await ui.gone("详情")
        assert ui.within(editor.area) == with_card
        await ui.press("alt+m")
        await ui.see("乔麦：", "11 章")
        await ui.press("up", "enter")
        await ui.until(lambda: editor.number == 10)
        assert editor.text.startswith("乔麦", editor.cursor)
        await ui.press("alt+g")
        await ui.until(lambda: editor.number == 1)
        assert editor.cursor == min(editor.text.find(name) % 10**6 for name in ("乔麦", "麦子", "乔姑娘"))
        await ui.see("听土")
        await ui.press("alt+e")
        await ui.until(lambda: editor.path.stem == "主角卡")
        assert editor.text.startswith("乔麦", editor.cursor)


async def test_no_card_opens_for_a_name_of_which_nothing_is_known_and_a_click_opens_the_rest(story):
    commit(story, 3, "路人甲看着林风。", people=[person("passer", "路人甲")])
    assert story.ledger.roster.find("路人甲", 3)
    assert read_cards(story, "路人甲看着林风。", 1, 3) == []
    story.close()
    async with running(story.book.root, 3, size=SMALL) as ui:
        await ui.idle()
        put_cursor(ui, "林风")
        await ui.click("筑基中期")
        await ui.see("境界 筑基中期 第1章", "持有 赤焰刀")


async def test_tab_completes_in_order_with_the_keys_around_it(story):
    async with running(written(story, "　　天亮了。"), 3) as ui:
        editor = ui.ide.editor
        await ui.idle()
        await ui.burst("周", "tab", "和", "y", "q", "l", "tab", "。")
        await ui.until(lambda: editor.text == "　　天亮了。周子墨和叶青璃。")
        await ui.burst("王", "tab")
        await ui.see("王铁山", "王师兄")
        await ui.press("escape")
        assert editor.text.endswith("。王")


async def test_selections_build_a_ledger_that_then_warns(project):
    project.book.write_chapter(1, "　　老秦头住在河边。", "test")
    project.book.write_chapter(2, "　　那年冬天，老秦头死了。秦叔留下一只上锁的匣子。", "test")
    async with running(written(project, "　　老秦头推门进来。"), 2) as ui:
        ledger = ui.ide.project.ledger

        async def note(words, choice):
            await ui.idle()
            put_cursor(ui, words, select=True)
            await ui.press("alt+n")
            await ui.click(choice)

        await note("老秦头", "新的角色")
        (entity,) = await ui.until(lambda: ledger.roster.find("老秦头", 1))
        await note("秦叔", "别名")
        await ui.see("“秦叔”是谁")
        await ui.type("老秦\n")
        await ui.until(lambda: ledger.roster.find("秦叔", 2) and not ledger.roster.find("秦叔", 1))
        await note("死了", "老秦头的状态")
        await ui.see("生死", "境界")
        await ui.press("enter")
        await ui.see("状态变化", "死亡")
        await ui.press("ctrl+s")
        death = await ui.until(lambda: ledger.get(entity.id, LIFE, 2))
        assert death.quote == "那年冬天，老秦头死了。"
        await note("上锁的匣子", "埋下伏笔")
        await ui.see("从第2章")
        await ui.press("ctrl+s")
        (loop,) = await ui.until(lambda: ledger.open_threads("loop", 2))
        assert loop.content == "上锁的匣子"
        ui.ide.open(3)
        await ui.see("老秦头在第2章已经死了")
        await note("推门进来", "回收或推进")
        await ui.see("1 上锁的匣子")
        await ui.press("1")
        await ui.see("2 推进")
        await ui.press("1")
        await ui.until(lambda: not ledger.open_threads("loop", 3))


async def test_a_dismissed_warning_stays_dismissed(story, warned):
    async with running(written(story, "　　王铁山推门进来。"), 3) as ui:
        await ui.see("已经死了", "王铁山倒在血泊里")
        await ui.run("show_problems")
        await ui.press("i", "1")
        await ui.gone("已经死了")
        project = ui.ide.project
        assert warned(project, "　　下雨了。\n　　王铁山推门进来。") == []
        assert len(warned(project, "　　王铁山坐了下来。")) == 1
