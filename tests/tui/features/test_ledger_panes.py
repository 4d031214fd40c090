"""What the panes say about the demo book, as of a chapter."""

from tests.support.books import change, commit, event, new_book, person
from tests.support.ide import running
from tests.tui.shell.conftest import forget_language as forget_language
from webnovel_tui.storage import files
from webnovel_tui.tui.widgets.charts import density, sparkline
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.project import Project


def test_charts_keep_gaps_apart_from_low_values():
    assert sparkline([None, 0, 50, 100, 250], 100) == "·▁▅██"
    assert density([1, 2, 10], 10, 5) == "▆···▃"
    assert len(density(range(1, 5001), 5000, 24)) == 24


async def test_the_cast_moves_through_time_and_its_facts_jump_to_their_sentence(demo):
    async with running(demo, chapter=10, size=(120, 45)) as ui:
        await ui.run("show_entities")
        await ui.see("葛长顺 死亡", "境界 牵脉 第8章", "持有 榆木鞭")
        await ui.burst("t", "3", "enter")
        await ui.see("截至第3章", "境界 叩石 第3章")
        assert "死亡" not in ui.screen()
        await ui.press("=")
        await ui.see("葛长顺 死亡")
        await ui.press("o")
        await ui.see("‹ 乔麦", "现状")
        await ui.burst("/", *"牵脉", "enter")
        pane = ui.ide.bench.docks["right"].bodies["entities"]
        quote = pane.rows.current.quote
        await ui.press("enter")
        editor = ui.ide.editor
        assert (ui.ide.chapter, ui.ide.as_of) == (8, 10)
        assert quote and editor.text[editor.cursor :].startswith(quote)


async def test_the_name_at_the_cursor_opens_its_card(demo):
    async with running(demo, chapter=10, size=(80, 24)) as ui:
        ui.ide.editor.go_to(quote="宋有余坐在旁边")
        await ui.press("ctrl+o")
        await ui.see("宋有余 角色")
        await ui.press("f3")
        await ui.see("10 一栏")


async def test_timeline_loops_pacing_and_inspector(demo):
    async with running(demo, chapter=10) as ui:
        await ui.run("show_timeline")
        await ui.see("第8章 九月十八清晨 · 芦花荡", "计划 九月十七 D-6", "霜降扎根 还剩2章")
        await ui.press("right")
        await ui.see("已逾期 1", "逾期2章", "第2章 埋下", "未兑现的承诺")
        await ui.burst("[", "[")
        await ui.gone("已逾期")
        await ui.burst("=", "right", "right", "right")
        await ui.see("■·■·■■··■· 50%", "第10章 感情线 · 悬念钩 · 强")
        await ui.run("show_inspector")
        time = f"{backup.version(ui.ide.project.book, 10).time.astimezone():%m-%d %H:%M}"
        await ui.see(
            "已接受",
            "✓状态 ✓索引 ✓摘要 ✓记忆 ✓检索",
            f"已备份 {time}",
            "“有人”是谁",
        )
        await ui.press("j")
        await ui.see('"status": "accepted"')


async def test_a_long_absence_and_a_long_main_plot_are_pointed_out(project):
    people = [person("su", "苏晴", tier="重要")]
    commit(project, 1, people=people, entities_appeared=[{"id": "su"}])
    for number in range(35, 42):
        commit(project, number, dominant_strand="quest")
    project.close()
    async with running(project.book.root) as ui:
        await ui.run("show_entities")
        await ui.see("久未出场", "苏晴 40章未出场")
        await ui.run("show_pacing")
        await ui.see("主线已连写 7 章")


async def test_the_inspector_shows_changes_and_retries_a_failed_writer(project):
    commit(project, 1, changes=[change("linfeng", "realm", "炼气")], summary_text="他炼气了。")
    blocked = project.book.paths.summary(1)
    blocked.unlink()
    blocked.mkdir()
    commit(project, 1, changes=[change("linfeng", "realm", "筑基")], summary_text="他筑基了。")
    project.close()
    async with running(project.book.root) as ui:
        await ui.run("show_inspector")
        await ui.see("✗摘要", "+ 林风 的境界：筑基", "− 林风 的境界：炼气", "r 重试")
        blocked.rmdir()
        await ui.press("r")
        await ui.see("✓摘要")
    assert "他筑基了" in files.read_text(blocked)


async def test_a_corrupt_commit_is_named_and_the_other_panes_still_answer(demo):
    (demo / ".story-system" / "commits" / "chapter_010.commit.json").write_text("{", encoding="utf-8")
    async with running(demo, chapter=10) as ui:
        await ui.run("show_inspector")
        await ui.run("show_entities")
        await ui.see("JSON", "乔麦 牵脉")
        await ui.told("chapter_010")


async def test_markup_and_escapes_show_as_text_in_every_pane(tmp_path):
    odd = "[/b]\x1b[2J"
    book = new_book(tmp_path / "书", volumes=[{"number": 1, "title": odd, "first": 1, "last": 9}])
    book.update_config({"project": {"title": odd}})
    with Project.writing(book.root) as project:
        book.write_chapter(1, f"# 第1章 {odd}\n\n　　{odd}来了,那人走了。\n", "new")
        commit(
            project,
            1,
            people=[person("odd", odd, desc=odd, aliases=[f"小{odd}"])],
            changes=[change("odd", odd, odd, quote=odd)],
            events=[event("open_loop_created", "loop", odd, content=odd)],
            uncertain=[{"mention": f"那{odd}", "candidates": ["odd"], "confidence": 0.6}],
            accounts=[{"entity_id": "odd", "unit": odd, "change": 1, "note": odd}],
            secrets=[{"content": odd, "known_by": ["odd"], "keywords": [odd]}],
            scenes=[{"location": odd, "summary": odd}],
            summary_text=odd,
            chapter_meta={"hook": {"type": odd, "content": odd}, "ending": {"time": odd}},
        )
        ruling_actions.set_alias(project, "odd", f"老{odd}")
    async with running(book.root, toasts=True) as ui:
        ui.ide.notify(odd)
        for pane in ui.ide.registry.panes.values():
            body = await ui.ide.show_pane(pane.id)
            await ui.idle()
            if pane.label.startswith("story."):
                await ui.until(lambda body=body: "[/b]␛[2J" in ui.within(body), pane.id)
            assert "\x1b" not in ui.screen()
        await ui.until(lambda: "[/b]␛[2J" in ui.within(ui.ide.bench.outline))
        await ui.until(lambda: "[/b]␛[2J" in ui.within(ui.ide.bench.top))
        await ui.run("merge")
        await ui.see("哪一个其实是另一个", "小[/b]␛[2J")
        await ui.burst("escape", "ctrl+n", *odd[:4], "enter")
        await ui.see("# 第2章 [/b]")
        await ui.run("close_book")
        await ui.see("接着写", "[/b]␛[2J")


async def test_the_timeline_words_a_secret_rather_than_showing_its_id(demo):
    async with running(demo, 10) as ui:
        pane = await ui.ide.show_pane("timeline")
        await ui.until(lambda: pane.rows.rows)
        details = "".join(str(pane.detail(row)) for row in pane.rows.rows if not row.heading)
        assert "得知：" in details and "secret_" not in details
