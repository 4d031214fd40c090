import shutil

import pytest

from tests.support.books import change, commit, event, new_book, person
from tests.support.revising import OUTLINE, TIMELINE, chapter
from webnovel_tui.facts.kinds import State
from webnovel_tui.storage import files
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.project import Project


@pytest.fixture
def story(_original, tmp_path):
    """Five committed chapters in two volumes, a draft, and a seventh that is only outlined."""
    with Project.writing(shutil.copytree(_original, tmp_path / "斗破 苍穹")) as project:
        yield project


@pytest.fixture(scope="session")
def _original(tmp_path_factory):
    with Project.writing(new_book(tmp_path_factory.mktemp("story")).root) as project:
        _write(project)
    return project.book.root


def _write(project):
    book = project.book
    volumes = [{"number": 1, "first": 1, "last": 3}, {"number": 2, "first": 4, "last": 7}]
    book.update_config({"volumes": volumes})
    for volume in volumes:
        numbers = range(volume["first"], volume["last"] + 1)
        head = f"# 第{volume['number']}卷\n\n> 章节范围: 第{numbers[0]}-{numbers[-1]}章\n\n"
        sections = "\n".join(OUTLINE.format(n=n, title="甲乙丙丁戊己庚"[n - 1]) for n in numbers)
        rows = "".join(f"| 第{n}章 | 初{n} |\n" for n in numbers)
        files.write_text(book.volume_file(volume["number"], "详细大纲"), head + sections)
        files.write_text(book.volume_file(volume["number"], "时间线"), TIMELINE + rows)
    files.write_text(
        book.paths.settings / "林风.md", "# 林风\n\n- 姓名：林风\n- 第4章突破。练到剑经第四章。\n"
    )
    commit(
        project,
        1,
        chapter(1, "林风还停在炼气。", "药老把青锋剑交给林风。", "戒指里传来一声叹息。", "苏瑶是他的师姐。"),
        people=[person("yao", "药老"), person("su", "苏瑶"), person("jian", "青锋剑", "物品")],
        changes=[
            change("linfeng", "realm", "炼气", quote="林风还停在炼气。"),
            change("jian", "holder", "linfeng", quote="药老把青锋剑交给林风。"),
        ],
        events=[
            event("open_loop_created", "ring", "戒指里传来一声叹息。", content="戒指里是谁", target_chapter=5)
        ],
        summary_text="林风得剑。",
    )
    commit(
        project,
        2,
        chapter(
            2, "林风在后山突破到筑基。", "那一夜雨下得很大。", "苏瑶去了青云城。", "黑衣人在门外留下血书。"
        ),
        people=[person("hei", "黑衣人", quote="黑衣人在门外留下血书。")],
        changes=[
            change("linfeng", "realm", "筑基", "炼气", quote="林风在后山突破到筑基。"),
            change("su", "location", "青云城", quote="苏瑶去了青云城。"),
        ],
        events=[
            event(
                "open_loop_created",
                "blood",
                "黑衣人在门外留下血书。",
                content="血书写了什么",
                due_chapter="第6章",
            )
        ],
        entities_appeared=[{"id": "linfeng", "mentions": ["林风"]}, {"id": "su", "mentions": ["苏瑶"]}],
        scenes=[{"index": 1, "start_line": 3, "end_line": 5}, {"index": 2, "start_line": 7, "end_line": 9}],
        summary_text="林风在后山突破。黑衣人留下血书。",
        handoff="血书未拆",
    )
    commit(project, 3, chapter(3, "林风吃了一碗面。", "墙上挂着林风眠的画。"), summary_text="林风吃面。")
    commit(
        project,
        4,
        chapter(4, "林风一举结成金丹。", "苏瑶笑着推开门。", "血书上只有一个逃字。"),
        changes=[change("linfeng", "realm", "金丹", "筑基", quote="林风一举结成金丹。")],
        events=[event("open_loop_closed", "blood", "血书上只有一个逃字。", content="血书写了什么")],
        summary_text="林风结丹。",
    )
    commit(
        project,
        5,
        chapter(5, "戒指里走出一个老人。", "林风想起苏瑶说过的话。"),
        events=[event("open_loop_closed", "ring", "戒指里走出一个老人。", content="戒指里是谁")],
        summary_text="老人现身。",
    )
    book.write_chapter(6, chapter(6, "林风站起身。他拔出青锋剑。"), "test")
    ruling_actions.add(project, [State("su", "mood", "不安", quote="苏瑶去了青云城。", chapter=2)])
