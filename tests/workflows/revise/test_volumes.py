"""Starting, renaming and merging volumes, and how they follow changes to chapters."""

import pytest

from tests.support.books import command, commit
from tests.support.revising import assert_sound, sources, split_at
from webnovel_tui.book.volumes import own_volumes
from webnovel_tui.context.recaps import recap_lines, volume_recaps
from webnovel_tui.errors import UserError
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.workflows.plan import recap as recapping
from webnovel_tui.workflows.plan.volume import span_of
from webnovel_tui.workflows.revise import book_change, restructure
from webnovel_tui.workflows.volumes import changes

MASTER = """\
# 总纲

| 卷号 | 卷名 | 章节范围 | 核心冲突 |
|---|---|---|---|
| 1 | 出山 | 第1-3章 | 下山 |
| 2 | 入城 | 第4-7章 | 进城 |
| 3 | 北归 | 第8-20章 | 回家 |

第2卷里他读到天书第二卷。
"""


def ranges(project):
    return [(one.number, one.title, one.first, one.last) for one in own_volumes(project.book)]


def homes(project):
    return "".join(str(status.volume) for status in project.chapters())


def set_recap(project, volume, text):
    recapping.set_text(project.book, recapping.find(project, volume), text)


def recaps(project):
    found = volume_recaps(project.book, project.ledger)
    return [(one.volume, one.stored.text, one.stale) for one in found if one.stored]


@pytest.fixture
def planned(story):
    files.write_text(story.book.paths.master_outline, MASTER)
    set_recap(story, 2, "林风结丹，老人现身。")
    story.sync()
    return story


def test_starting_a_volume_takes_its_outlines_and_renumbers_the_later_ones(planned):
    book, before = planned.book, sources(planned)
    changes.start(planned, 3, "过河", Job())
    assert ranges(planned) == [(1, "出山", 1, 2), (2, "过河", 3, 3), (3, "入城", 4, 7), (4, "北归", 8, 20)]
    assert [one.volume for one in book.outlines().values()] == [1, 1, 2, 3, 3, 3, 3]
    assert (list(book.planned_times(1)), book.planned_times(2)[3].anchor) == ([1, 2], "初3")
    assert "第1-2章" in book.volume_text(1, "详细大纲") and book.volume_text(3, "详细大纲").startswith(
        "# 第3卷"
    )
    master = files.read_text(book.paths.master_outline)
    assert "| 1 | 出山 | 第1-2章 | 下山 |\n| 2 | 过河 | 第3-3章 |  |\n| 3 | 入城 |" in master
    assert "第3卷里他读到天书第二卷。" in master
    assert [one.number for one in book.config.volumes] == [1, 2, 3]
    assert recaps(planned) == [(3, "林风结丹，老人现身。", False)]
    assert_sound(planned)
    book_change.undo(planned, Job())
    assert sources(planned) == before


def test_a_recap_of_a_divided_volume_is_kept_and_marked(planned):
    changes.start(planned, 5, "", Job())
    assert recaps(planned) == [(2, "林风结丹，老人现身。", True)]


def test_merging_joins_outlines_recaps_and_rows(planned):
    book = planned.book
    files.write_text(
        book.volume_file(2, "详细大纲"), book.volume_text(2, "详细大纲") + "\n## 杂记\n别忘了伞。\n"
    )
    before, texts = sources(planned), [one.text for one in book.outlines().values()]
    changes.merge(planned, 2, Job())
    assert ranges(planned) == [(1, "出山", 1, 7), (2, "北归", 8, 20)]
    assert [(one.volume, one.text) for one in book.outlines().values()] == [(1, text) for text in texts]
    assert "别忘了伞。" in book.volume_text(1, "详细大纲") and len(book.planned_times(1)) == 7
    assert "| 1 | 出山 | 第1-7章 | 下山；进城 |\n| 2 | 北归 |" in files.read_text(book.paths.master_outline)
    [(volume, text, stale)] = recaps(planned)
    assert (volume, stale) == (1, False) and text.startswith("林风得剑。") and text.endswith("老人现身。")
    assert_sound(planned)
    book_change.undo(planned, Job())
    assert sources(planned) == before


def test_renaming_reaches_every_place_that_gives_the_title(planned):
    book = planned.book
    files.write_text(book.paths.config, "# 我的注释\n" + files.read_text(book.paths.config))
    changes.rename(planned, 2, "城|门", Job())
    assert ranges(planned)[1] == (2, "城|门", 4, 7)
    assert book.volume_text(2, "详细大纲").startswith("# 第2卷：城|门\n")
    assert "| 2 | 城\\|门 | 第4-7章 |" in files.read_text(book.paths.master_outline)
    assert files.read_text(book.paths.config).startswith("# 我的注释\n")


def test_volumes_under_headings_of_the_master_outline(project):
    path = project.book.paths.master_outline
    files.write_text(path, "## 第一卷：出山（第1-10章）\n下山。\n\n## 第二卷：北归（第11-20章）\n回家。\n")
    changes.start(project, 6, "过河", Job())
    changes.rename(project, 3, "南下", Job())
    assert ranges(project) == [(1, "出山", 1, 5), (2, "过河", 6, 10), (3, "南下", 11, 20)]
    assert (
        files.read_text(path)
        == "## 第一卷：出山（第1-5章）\n下山。\n\n## 第三卷：南下（第11-20章）\n回家。\n"
    )


def test_the_first_volumes_of_a_book_that_had_none(project):
    for number in (1, 2, 3):
        commit(project, number, summary_text=f"第{number}件事。")
    assert ranges(project) == [] and recapping.find(project, 1).name == "第1-3章"
    assert [one.text for one in recap_lines(project.book, project.ledger, 4, 1)] == [
        "- 第1章至第2章：第1件事。第2件事。"
    ]
    assert recap_lines(project.book, project.ledger, 60, 0)[0].text.startswith("- 第1章至第3章：")
    restructure.insert(project, 3, Job(), after=True)
    assert ranges(project) == [] == project.book.config.volumes
    changes.start(project, 3, "北归", Job())
    commit(project, 5, summary_text="又一件事。")
    assert (ranges(project), homes(project)) == ([(1, "", 1, 2), (2, "北归", 3, 5)], "11222")
    assert [row.number for row in recapping.find(project, 2).rows] == [3, 5]
    assert (span_of(project.book, 2), span_of(project.book, 3)[0]) == (range(3, 53), 6)


def test_chapter_files_follow_in_a_book_with_a_folder_for_each_volume(project):
    book = project.book
    book.update_config(
        {"volumes": [{"number": 1, "first": 1, "last": 2}, {"number": 2, "first": 3, "last": 3}]}
    )
    for name in ("第1卷", "第2卷"):
        (book.paths.prose / name).mkdir()
    for number in (1, 2, 3):
        commit(project, number)
    changes.start(project, 2, "", Job())
    assert [file.path.parent.name for file in book.chapters().values()] == ["第1卷", "第2卷", "第3卷"]
    assert [status.state for status in project.chapters()] == ["committed"] * 3


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda story: restructure.insert(story, 3, Job(), after=True), "11112222"),
        (lambda story: restructure.insert(story, 4, Job()), "11122222"),
        (lambda story: split_at(story, 4, "苏瑶笑着"), "11122222"),
        (lambda story: restructure.merge(story, 3, Job()), "111222"),
        (lambda story: restructure.delete(story, 2, Job()), "112222"),
    ],
)
def test_volumes_that_only_their_outline_files_state_follow_their_chapters(story, change, expected):
    story.book.update_config({"volumes": None})
    change(story)
    assert homes(story) == expected


def test_the_books_last_chapter_stays_the_last(story):
    story.book.update_config({"targets": {"chapters": 7}})
    restructure.insert(story, 6, Job())
    assert story.book.config.final_chapter == 8


def test_a_volume_that_loses_its_only_chapter_leaves_no_gap(planned):
    changes.start(planned, 3, "过河", Job())
    restructure.delete(planned, 3, Job())
    assert ranges(planned) == [(1, "出山", 1, 2), (2, "入城", 3, 6), (3, "北归", 7, 19)]
    assert [one.volume for one in planned.book.outlines().values()] == [1, 1, 2, 2, 2, 2]
    assert recaps(planned) == [(2, "林风结丹，老人现身。", False)]


def test_outlines_that_would_hide_each_other_are_not_joined(story):
    files.write_text(story.book.volume_file(2, "详细大纲"), "第4章 进城\n林风进城。\n")
    before = sources(story)
    with pytest.raises(UserError, match="读不出"):
        changes.merge(story, 2, Job())
    assert sources(story) == before


def test_the_command(story, capsys):
    story.close()
    root = story.book.root
    assert command(capsys, root, "volume", "start", 6, "--title", "终局")["volumes"][2] == {
        "number": 3,
        "title": "终局",
        "first": 6,
        "last": 7,
    }
    for refused in (("start", 4), ("start", 99), ("merge", 1), ("rename", 9, "--title", "无")):
        assert "什么都没有改动" in command(capsys, root, "volume", *refused, code=1)["stderr"]
    command(capsys, root, "undo")
    assert len(command(capsys, root, "volume")["volumes"]) == 2
