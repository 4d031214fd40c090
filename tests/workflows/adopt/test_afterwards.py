"""What becomes of a loosely kept book once it is adopted."""

import shutil

from tests.support.books import commit, contents
from tests.support.ide import running
from tests.support.legacy import PROSE, bare_book, commit_file, their_commit, write
from webnovel_tui.book.book import Book
from webnovel_tui.job import Job
from webnovel_tui.text.prose import count
from webnovel_tui.workflows.manuscript.exporter import section
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import restructure

NOTED = f"# 第1章 夜渡\n\n{PROSE}\n\n---\n\n## 本章摘要\n\n艄公是内应。\n"


def moved(number, place):
    row = {"entity": "阿禾", "attribute": "location", "to": place}
    return their_commit(number, {"state_deltas": [row, {"entity": "阿禾", "note": "说不清"}]})


def state(ask, name, *at):
    [found] = ask("query", "entity", name, *at)["matches"]
    return found["state"]


def test_one_bad_row_is_queued_and_the_chapter_can_be_committed_again(root, ask):
    done = ask("adopt", "--yes", bare_book(root, files={commit_file(n): moved(n, "渡口") for n in (1, 2)}))
    assert (done["chapters"], done["people"], done["queued"], len(done["warnings"])) == (2, 1, 2, 1)
    assert "说不清" in str(ask("query", "pending"))
    with Project.writing(root) as project:
        assert commit(project, 1).meta.revision == 2


def test_names_that_only_sound_alike_stay_two_people(root, ask):
    people = [{"id": "linfeng", "name": "林风"}, {"id": "lin_feng", "name": "林枫"}]
    ages = [{"entity": "林风", "field": "age", "new": 20}, {"entity": "lin_feng", "field": "age", "new": 50}]
    files = {commit_file(1): their_commit(1, {"entities": people, "state_deltas": ages})}
    ties = {"李和平": {"affection": 3}, "LinFeng ": {}}
    ask("adopt", "--yes", bare_book(root, {"relationships": ties}, 1, files))
    assert [state(ask, name) for name in ("林风", "林枫")] == [{"age": 20}, {"age": 50}]
    assert state(ask, "李和平") == {"关系.affection": 3}


def test_an_id_typed_another_way_is_the_same_person(root, ask):
    older = {
        "entities_v3": {"角色": {"sg": {"name": "老艄公"}}},
        "relationships": [{"from": "阿禾", "to": " ＳＧ.", "type": "主顾"}],
    }
    assert ask("adopt", "--yes", bare_book(root, older))["people"] == 2


def test_many_broken_commits_are_one_line(root, ask):
    done = ask(
        "adopt", "--yes", bare_book(root, chapters=5, files={commit_file(n): "{" for n in range(1, 5)})
    )
    assert len([line for line in done["warnings"] if "commit.json" in line and "1-4" in line]) == 1
    assert ask("status")["stderr"].count("commit.json") == 1


def test_commits_that_an_earlier_release_refused_are_mended_on_opening(root, ask):
    ask("adopt", "--yes", bare_book(root, {"entity_state": {"ahe": {"location": "对岸"}}}, chapters=1))
    # That release left a refused commit as it was, with a copy in the archive, and wrote no adoption.json.
    for number, place in ((2, "船上"), (3, "对岸")):
        write(root / "正文" / f"第{number:04d}章.md", PROSE)
        write(root / commit_file(number), moved(number, place))
    write(root / "正文" / "第0004章.md", PROSE)
    shutil.copytree(root / ".story-system/commits", root / ".story-system/adopted/story-system/commits")
    (root / ".story-system/adoption.json").unlink()

    status = ask("status")
    assert [chapter["state"] for chapter in status["chapters"]] == [*["committed"] * 3, "draft"]
    assert "2-3" in status["stderr"]
    assert [state(ask, "阿禾", "--at", at).get("location") for at in (1, 2, 3)] == [None, "船上", "对岸"]
    record = contents(root / ".story-system/commits")
    assert not ask("status")["stderr"]
    assert contents(root / ".story-system/commits") == record


def test_extract_reads_the_chapters_past_the_record_and_keeps_what_was_known(root, ask, model):
    known = {"progress": {"current_chapter": 1}, "plot_threads": {"foreshadowing": ["发簪的来历"]}}
    ask("adopt", "--yes", bare_book(root, known, chapters=3))
    model.script(*[{"summary_text": "当簪。"}] * 3)
    assert ask("extract", "--yes")["read"] == [1, 2, 3]
    assert ask("extract", "--yes")["read"] == []
    assert {chapter["state"] for chapter in ask("status")["chapters"]} == {"committed"}
    assert [loop["content"] for loop in ask("query", "loops")["loops"]] == ["发簪的来历"]


def test_a_range_demands_no_nodes_of_each_chapter_and_backs_a_chapters_own_outline(root, ask):
    page = "## 第3-5章\n- 目标：漕帮封渡\n- 必须覆盖节点：烧船\n\n### 第4章：夜谈\n- 目标：谈价\n"
    ask("adopt", "--yes", bare_book(root, files={"大纲/第1卷-详细大纲.md": page}))
    assert Book(root).outline(3).directive == {"goal": "漕帮封渡"}
    brief = ask("brief", 4)["text"]
    assert "谈价" in brief and "漕帮封渡" in brief


def test_merging_chapters_keeps_the_notes_and_all_the_prose(root, ask):
    ask("adopt", "--yes", bare_book(root, files={"正文/第0001章.md": NOTED}))
    with Project.writing(root) as project:
        restructure.merge(project, 1, Job())
        text = project.book.text(1)
        assert "艄公是内应" in text and section(project.book, 1, text).body.split() == [PROSE, PROSE]


async def test_the_ide_shows_the_account_and_neither_counts_nor_copies_notes(root):
    bare_book(root, {"weather": "多雾"}, 1, {"正文/第0001章.md": NOTED})
    async with running(root) as ui:
        await ui.see("先只看看")
        await ui.press("1")
        await ui.see("选已发布的最后一章")
        await ui.press("enter")
        await ui.see("接管清单", "已完成 1 章", "weather")
        await ui.press("escape")
        await ui.gone("接管清单")
        await ui.see("夜渡", "艄公是内应")
        area = ui.ide.editor.area
        area.insert("也是仇人。", (len(area.document.lines) - 2, 0))
        assert "也是仇人" in area.text and area.characters == count(PROSE)
        await ui.run("copy_chapter")
        await ui.told("已复制")
        assert ui.app.clipboard.strip() == PROSE
