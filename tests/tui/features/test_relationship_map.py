"""The relationship map, on a hero with a hundred ties."""

from rich.cells import cell_len

from tests.support.books import change, commit, new_book, person
from tests.support.ide import SMALL, running
from tests.support.revising import chapter
from webnovel_tui.workflows.ledger.ties import ties
from webnovel_tui.workflows.project import Project


def tie(one, other, kind, **more):
    return {"from": one, "to": other, "type": kind, **more}


def crowded_book(folder):
    with Project.writing(new_book(folder).root) as project:
        commit(
            project,
            1,
            chapter(1, "山门前站满了人。"),
            people=[person(f"p{n:02}", f"门客{n:02}") for n in range(98)],
            relationships_new=[tie(f"p{n:02}", "linfeng", "追随" * (1 + n % 9)) for n in range(98)],
        )
        commit(
            project,
            2,
            chapter(2, "天亮了。", "林风拜苏瑶为师。", "两人都进了青云宗。"),
            people=[person("su", "苏瑶[b]"), person("zong", "青云宗", "势力")],
            changes=[change("linfeng", "faction", "zong"), change("su", "所属", "青云宗内门")],
            relationships_new=[tie("linfeng", "su", "师徒", quote="林风拜苏瑶为师。")],
        )
        commit(project, 3)
        commit(
            project,
            4,
            changes=[change("su", "所属", "青云宗内门", op="remove")],
            relationships_new=[tie("su", "linfeng", "仇敌", op="set")],
        )
    return project.book.root


def test_ties_hold_as_of_a_chapter(tmp_path):
    with Project.writing(crowded_book(tmp_path)) as project:

        def around(centre, at):
            return [(one.other, one.label, one.outward) for one in ties(project.ledger, centre, at)]

        assert around("zong", 1) == []
        assert around("zong", 3) == [("linfeng", "属于", False), ("su", "青云宗内门", False)]
        assert around("zong", 4) == [("linfeng", "属于", False)]
        assert around("su", 3) == [("zong", "青云宗内门", True), ("linfeng", "师徒", False)]
        assert around("su", 4) == [("linfeng", "仇敌", True)]


async def test_walking_by_keys_and_mouse_to_the_sentence(tmp_path):
    async with running(crowded_book(tmp_path), 3, size=SMALL) as ui:
        await ui.run("relationship_map")
        await ui.see("截至第3章", "100 条关系", "↓ 还有", "师徒", "青云宗内门")
        assert "仇敌" not in ui.screen()
        rows = [row for row in ui.screen().split("\n") if "门客" in row]
        assert len(rows) > 10 and len({cell_len(row.partition("门客")[0]) for row in rows}) == 1
        await ui.press("end")
        await ui.see("门客97", "↑ 还有")
        await ui.press("home", "right")
        await ui.see("林风 › 青云宗 2 条关系", "还有 8")
        await ui.click("师徒")
        await ui.see("林风 › 青云宗 › 林风 › 苏瑶[b]")
        await ui.press("left", "left", "left", "/")
        await ui.type("师徒\n")
        await ui.see("100 条关系", "▏林风拜苏瑶为师。")
        await ui.press("enter")
        await ui.until(lambda: ui.ide.chapter == 2)
        assert ui.ide.editor.area.cursor_location[0] == 4
