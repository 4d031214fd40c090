"""A rename reaches everything, spares what only looks like the name, and leaves no chapter stale."""

import pytest

from tests.support.books import change, command, commit, contents, person, state_of
from tests.support.revising import assert_sound, chapter, edit, renamed, sources
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.job import Job
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions
from webnovel_tui.workflows.revise import rename
from webnovel_tui.workflows.revise.occurrences import OccurrenceFinder


@pytest.mark.parametrize(("entered", "encoding"), [(False, "utf-8"), (True, "gbk")])
def test_it_reaches_everything_but_the_longer_name(story, entered, encoding):
    if entered:
        ruling_actions.new_entity(story, "林风眠", chapter=3)
    story.book.paths.world.write_text('{"summary": "林风的家乡"}', encoding=encoding)
    before = story.states()
    renamed(story)
    book = story.book
    assert story.states() == before
    assert book.text(3) == chapter(3, "林峰吃了一碗面。", "墙上挂着林风眠的画。")
    assert (book.config.project.protagonist, book.config.project.protagonist_id) == ("林峰", "linfeng")
    assert (book.paths.settings / "林峰.md").exists()
    assert book.world().summary == "林峰的家乡"
    assert story.ledger.roster.find("林风") == []
    assert state_of(story.ledger, "linfeng")["realm"].quote == "林峰一举结成金丹。"
    kept = (".story-system/history", ".story-system/snapshots", ".story-system/work", ".webnovel/cache")
    texts = {name: data for name, data in contents(book.root).items() if not name.startswith(kept)}
    left = [n for n, data in texts.items() if "林风".encode() in data.replace("林风眠".encode(), b"")]
    assert [name for name in left if not name.endswith(".db")] == []
    assert "林风吃了一碗面" in book.history.versions(book.history_key(book.path_for(3)))[0].text()
    assert_sound(story)


def test_published_chapters_keep_the_old_name_as_an_alias(story):
    story.book.update_config({"published_through": 2})
    before, text = story.states(), story.book.path_for(1).read_bytes()
    renamed(story)
    assert (story.states(), story.book.path_for(1).read_bytes()) == (before, text)
    assert [(e.name, e.aliases) for e in story.ledger.roster.find("林风", 1)] == [("林峰", ("林风",))]
    assert story.ledger.chapter(1).summary == "林峰得剑。"
    assert_sound(story)


def test_published_chapters_change_when_asked(story):
    story.book.update_config({"published_through": 2})
    renamed(story, published=True)
    assert "林峰还停在炼气" in story.book.text(1) and story.state(1) == "committed"


def test_one_occurrence_can_be_left_out_and_a_stale_chapter_stays_so(story):
    edit(story, 1, "师姐", "师妹")
    plan = rename.plan(story, "林风", "林峰", Job())
    rename.rename(
        story, plan, {one for one in plan.default_selection() if not one.before.endswith("交给")}, Job()
    )
    assert "林峰还停在炼气" in story.book.text(1) and "交给林风" in story.book.text(1)
    assert story.state(1) == "stale"
    edit(story, 1, "师妹", "师姐")
    assert story.state(1) == "committed"
    assert_sound(story)


def test_an_earlier_commit_comes_back_under_the_new_name(story):
    commit(story, 2)
    renamed(story)
    commit_actions.undo(story, 2)
    assert (state_of(story.ledger, "linfeng", 2)["realm"].quote, story.state(2)) == (
        "林峰在后山突破到筑基。",
        "committed",
    )


def test_an_entity_whose_id_is_its_name_and_a_title_that_holds_it(project):
    project.book.write_chapter(1, "# 第1章 阿青来了\n\n阿青笑了。\n", "test", "阿青来了")
    commit(project, 1, people=[person("阿青", "阿青")], changes=[change("阿青", "mood", "高兴")])
    renamed(project, "阿青", "阿/紫")
    (entity,) = project.ledger.roster.find("阿/紫")
    assert state_of(project.ledger, entity.id)["mood"].value == "高兴"
    assert (project.book.path_for(1).name, project.state(1)) == ("第0001章-阿_紫来了.md", "committed")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("林风", "林风扬起手。林风笑了。林风和她走。", "✓✓✓"),
        ("林风", "林风华笑了。林风华说。林风说。", "??✓"),
        ("林风", "林风竹说完，林风闻言点头。", "?✓"),
        ("林风", "森林风景很好，林风看了很久。", "?✓"),
        ("飞", "飞笑着，跑得飞快。", "✓?"),
        ("Ann", "Ann read the Annual to Joann.", "✓"),
    ],
)
def test_which_places_are_doubtful(name, text, expected):
    finder = OccurrenceFinder(name, [])
    finder.learn([text])
    assert "".join("?" if spot.within else "✓" for spot in finder.spots(text)) == expected


def test_a_new_name_that_holds_the_old_is_not_doubled(story):
    edit(story, 6, "他拔出", "林风扬拔出")
    renamed(story, new="林风扬")
    assert "林风扬站起身。林风扬拔出" in story.book.text(6)


def test_a_text_edited_after_the_preview_stops_it(story):
    plan = rename.plan(story, "林风", "林峰", Job())
    edit(story, 6, "林风站", "天亮时林风站")
    before = sources(story)
    with pytest.raises(NeedsAuthor, match="刚刚又被改过"):
        rename.rename(story, plan, plan.default_selection(), Job())
    assert sources(story) == before


def test_the_command(story, capsys):
    root, before = story.book.root, sources(story)
    listed = command(capsys, root, "rename", "林风", "林峰", "--preview")["occurrences"]
    assert [(one["chapter"], one["within"]) for one in listed if not one["renamed"]] == [(3, "林风眠")]
    story.close()
    for words, code, error in (
        ("林风 苏瑶 --yes", 3, "revise.name_in_use"),
        ("林风 林风 --yes", 1, "revise.same_name"),
        ("没有的人 林峰 --yes", 1, "ledger.unknown_entity"),
        ("林风 林\x1b峰 --yes", 1, "revise.bad_name"),
        ("林风 林峰", 3, "cli.no_terminal"),
    ):
        assert command(capsys, root, "rename", *words.split(), code=code)["error_code"] == error
    assert sources(story) == before
    command(capsys, root, "rename", "linfeng", "林峰", "--yes")
    assert command(capsys, root, "query", "entity", "林峰")["matches"][0]["id"] == "linfeng"
