"""Recaps by volume: made by code, by a model or by the author, and never from the future."""

import pytest

from tests.support.books import change, command, commit, event, new_book, person
from webnovel_tui.book import recaps
from webnovel_tui.context.recaps import recap_lines
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.workflows.plan import recap as recapping
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import rename, restructure

VOLUMES = [{"number": n, "title": f"卷名{n}", "first": 3 * n - 2, "last": 3 * n} for n in range(1, 5)]


def tell(project, number, summary="", **facts):
    summary = summary or f"林风办成了第{number}件事。"
    commit(project, number, f"# 第{number}章\n\n　　{summary}\n", summary_text=summary, **facts)


@pytest.fixture
def project(tmp_path):
    """Five chapters, in volumes of three."""
    with Project.writing(new_book(tmp_path / "书", volumes=VOLUMES).root) as opened:
        for number in range(1, 6):
            tell(opened, number)
        yield opened


def texts(project, number, skip_last=0):
    return [line.text for line in recap_lines(project.book, project.ledger, number, skip_last)]


def set_text(project, volume, text):
    recapping.set_text(project.book, recapping.find(project, volume), text)


def test_what_fits_is_kept_whole_up_to_the_chapters_shown_separately(project):
    first = "- 第1卷《卷名1》：林风办成了第1件事。林风办成了第2件事。林风办成了第3件事。"
    assert texts(project, 6, 1) == [first, "- 本卷至第4章：林风办成了第4件事。"]
    assert texts(project, 6, 3) == texts(project, 4) == [first]
    assert texts(project, 2) == ["- 本卷至第1章：林风办成了第1件事。"]
    assert texts(project, 1) == []


def test_a_long_volume_keeps_its_ends_its_deaths_and_its_closed_loops(project):
    filler = "".join(f"众人又在路上耽搁了{day}天，什么也没有遇到。" for day in range(12))
    loop = {"content": "是谁烧了藏经阁"}
    opening = event("open_loop_created", "fire", **loop)
    tell(project, 1, f"林风下山。{filler}", people=[person("zhao", "赵虎")], events=[opening])
    facts = {
        "changes": [change("zhao", "status", "死亡")],
        "events": [event("open_loop_closed", "fire", **loop)],
    }
    tell(project, 2, f"{filler}赵虎没能走出峡谷。烧藏经阁的是韩照。{filler}", **facts)
    tell(project, 3, f"{filler}林风到了京城。")
    body = texts(project, 4)[0].partition("：")[2]
    assert len(body) <= 220 and body.startswith("林风下山。") and body.endswith("林风到了京城。")
    assert "赵虎没能走出峡谷。烧藏经阁的是韩照。" in body
    for number in range(6, 11):
        tell(project, number)
    lines = recap_lines(project.book, project.ledger, 11, 0)
    assert [line.key for line in lines] == ["recap:1", "recap:2", "recap:3", "recap:4"]
    assert len(lines[0].text.partition("：")[2]) <= 60


def test_a_stored_recap_waits_until_all_that_it_covers_is_past(project):
    set_text(project, 2, "林风进了城。")
    assert texts(project, 5)[-1] == "- 本卷至第4章：林风办成了第4件事。"
    assert texts(project, 6)[-1] == "- 本卷至第5章：林风进了城。"
    tell(project, 6)
    assert texts(project, 7)[-1] == "- 第2卷《卷名2》：林风进了城。林风办成了第6件事。"


def test_a_stale_recap_of_the_authors_is_marked_and_a_models_gives_way(project, model, job):
    recapping.write(project.book, Gateway(project.book.root, job), recapping.find(project, 1))
    set_text(project, 2, "林风进了城。")
    assert "这一卷里" in texts(project, 6)[0]
    tell(project, 2, "林风改了主意。")
    tell(project, 4, "林风没有进城。")
    models, authors = texts(project, 6)
    assert "这一卷里" not in models and "林风改了主意。" in models
    assert "可能过时" in authors and authors.endswith("林风进了城。")


def test_inserting_a_chapter_or_renaming_someone_keeps_a_recap(project, job):
    set_text(project, 2, "林风进了城。")
    restructure.insert(project, 2, job)
    assert (recapping.find(project, 2).covered, recapping.find(project, 2).stale) == ([5, 6], False)
    assert "进了城" not in "".join(texts(project, 6))
    plan = rename.plan(project, "林风", "陈砚", job)
    rename.rename(project, plan, plan.occurrences, job)
    assert texts(project, 7)[-1].endswith("陈砚进了城。")


def test_the_second_half_of_a_split_chapter_is_not_told_its_own_story(project, job):
    commit(project, 5, "# 第5章\n\n　　林风到了城下。\n\n　　林风进了城。\n", summary_text="林风到了。")
    set_text(project, 2, "林风进了城。")
    restructure.split(project, 5, project.book.text(5).index("　　林风进了城"), job)
    assert "进了城" not in "".join(texts(project, 6))


def test_a_recap_that_changed_meanwhile_is_not_overwritten(project, model, job):
    seen = recapping.find(project, 1)
    set_text(project, 1, "我自己写的。")
    with pytest.raises(NeedsAuthor):
        recapping.write(project.book, Gateway(project.book.root, job), seen)
    assert recaps.load(project.book).of(1).text == "我自己写的。"


def test_the_command_never_replaces_or_loses_the_authors_words_unasked(demo, model, capsys):
    def sources(*words, code=0):
        return [one["source"] for one in command(capsys, demo, "recap", *words, code=code).get("recaps", [])]

    assert sources() == ["auto", "auto"]
    assert sources(1, "--set", "师父死在瘦驴峡。") == ["author"]
    assert sources("--write", code=3) == model.templates == []
    assert sources("--write", "--yes") == sources("--write", "--yes") == ["author", "model"]
    assert model.templates == ["recap"]
    assert sources(1, "--write", code=3) == sources(1, "--reset", code=3) == []
    [first] = command(capsys, demo, "recap", 1, "--reset", "--yes")["recaps"]
    assert (first["source"], first["set_aside"]) == ("auto", ["师父死在瘦驴峡。"])


@pytest.mark.parametrize(
    ("words", "code", "error"),
    [
        (["--reset"], 2, "which_volume"),
        ([1, "--set", " "], 2, "blank"),
        ([9], 1, "no_chapters"),
        ([1, "--write"], 3, "no_model"),
    ],
)
def test_the_command_says_what_is_wrong(demo, capsys, words, code, error):
    assert command(capsys, demo, "recap", *words, code=code)["error_code"] == f"recap.{error}"


def test_a_broken_file_is_reported_and_left_alone(demo, capsys):
    path = demo / "meta" / "recaps.json"
    path.write_text('{"recaps": [', encoding="utf-8")
    assert command(capsys, demo, "recap", 1, "--set", "新的。", code=1)["error_code"] == "book.broken_json"
    assert path.read_text(encoding="utf-8") == '{"recaps": ['
