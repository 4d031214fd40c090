"""What an edit or a recommit breaks further on."""

import pytest

from tests.support.books import change, command, commit, contents, event, person
from tests.support.revising import chapter, edit, renamed, split_at
from webnovel_tui.facts.kinds import State
from webnovel_tui.job import Job
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions
from webnovel_tui.workflows.revise import restructure
from webnovel_tui.workflows.revise.impact import dismiss, impact


def found(project, number):
    return [(one.chapter, one.quote) for one in impact(project, number).affected]


@pytest.mark.parametrize(
    ("number", "old", "new", "kind", "expected"),
    [
        (1, "戒指里传来一声叹息。", "", "went", [(5, "戒指里走出一个老人。")]),
        (2, "突破到筑基", "突破到元婴", "changed", [(4, "林风一举结成金丹。")]),
        (2, "林风在后山突破", "林风在后山没有突破", "changed", [(4, "林风一举结成金丹。")]),
        (1, "青锋剑交给林风", "青锋剑交给苏瑶", "changed", [(6, "他拔出青锋剑。")]),
        (3, "吃了一碗面。", "吃了一碗面。苏瑶当场死了。", "came", [(4, "苏瑶笑着推开门。")]),
        (2, "苏瑶去了青云城。", "", "went", []),
    ],
)
def test_a_hand_edit_names_only_the_chapters_that_rest_on_it(story, number, old, new, kind, expected):
    edit(story, number, old, new)
    result = impact(story, number)
    assert result.unextracted and {one.change.kind for one in result.changes} == {kind}
    assert found(story, number) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("那一夜雨下得很大。", "那一夜没有下雨。"),
        ("林风在后山突破到筑基。", "林风在后山，终于突破到筑基！"),
        ("那一夜雨下得很大。", "要是苏瑶死了，他该怎么办。"),
        ("那一夜雨下得很大。", "苏瑶的猫死了。"),
        ("\n", "\r\n"),
    ],
)
def test_wording_changes_no_fact(story, old, new):
    edit(story, 2, old, new)
    assert impact(story, 2).changes == []


def test_a_recommit_without_the_loop_names_its_chapter_until_it_is_planted_again(story):
    planted = story.commits.get(2).artifacts()
    without = story.commits.get(2).artifacts()
    without.extraction.accepted_events = []
    commit_actions.commit(story, 2, without)
    assert found(story, 2) == [(4, "血书上只有一个逃字。")]
    edit(story, 2, "很大", "极大")
    commit_actions.keep_facts(story, 2)
    assert found(story, 2) == [(4, "血书上只有一个逃字。")]
    commit_actions.commit(story, 2, planted)
    assert found(story, 2) == []


def test_a_second_reading_that_words_a_loop_anew_changes_nothing(story):
    again = story.commits.get(2).artifacts()
    again.extraction.accepted_events[0].payload["content"] = "血书的内容"
    commit_actions.commit(story, 2, again)
    assert impact(story, 2).changes == []


def test_a_withdrawn_chapter_takes_all_its_facts(story):
    commit_actions.withdraw(story, 2)
    assert sorted(found(story, 2)) == [(4, "林风一举结成金丹。"), (4, "血书上只有一个逃字。")]


def test_a_loop_paid_off_early_is_paid_off_twice(story):
    commit(story, 3, events=[event("open_loop_closed", "ring", content="戒指里是谁")])
    assert found(story, 3) == [(5, "戒指里走出一个老人。")]


def test_facts_supplied_without_quotations(project):
    commit(
        project,
        1,
        chapter(1, "林风成了斗者。", "山洞里的石碑藏着秘密。"),
        changes=[change("linfeng", "realm", "斗者")],
        events=[event("open_loop_created", "stele", content="石碑的秘密")],
    )
    commit(
        project, 2, chapter(2, "天亮了。", "石碑的秘密揭开了。"), events=[event("open_loop_closed", "stele")]
    )
    commit(project, 3, chapter(3, "林风眠只是个斗者。", "林风睡了一觉。"), people=[person("mian", "林风眠")])
    commit(project, 4, chapter(4, "林风晋升斗师。"), changes=[change("linfeng", "realm", "斗师", "斗者")])
    project.book.write_chapter(1, chapter(1, "林风什么也没学会。"), "edit")
    expected = [(2, "石碑的秘密揭开了。"), (4, "林风晋升斗师。")]
    assert found(project, 1) == expected
    commit(project, 1)
    assert found(project, 1) == expected
    assert impact(project, 1).affected[0].cause.change.old_quote == "山洞里的石碑藏着秘密。"


def test_a_death_taken_back_and_a_rule_changed(project):
    rule = event(
        "world_rule_revealed", "salt", "山走路一天要吃两百斤盐。", rule_content="山走路一天要吃两百斤盐"
    )
    dead = change("yao", "status", "死亡", quote="药老断了气。")
    text = chapter(1, "药老断了气。", "山走路一天要吃两百斤盐。")
    commit(project, 1, text, people=[person("yao", "药老")], changes=[dead], events=[rule])
    project.book.write_chapter(2, chapter(2, "林风跪在药老的坟前。"), "test")
    project.book.write_chapter(3, chapter(3, "药老爱喝酒。", "他算过，山走路一天要吃两百斤盐。"), "test")
    project.book.write_chapter(1, chapter(1, "药老睡着了。", "山走路一天要吃五百斤盐。"), "edit")
    assert found(project, 1) == [(2, "林风跪在药老的坟前。"), (3, "他算过，山走路一天要吃两百斤盐。")]
    edit(project, 3, "两百", "五百")
    assert impact(project, 1).chapters == [2]


def test_the_authors_own_fact_counts_before_and_after_the_recommit(project):
    commit(project, 1, chapter(1, "林风的左臂断了。", "天黑了。"))
    ruling_actions.add(project, [State("linfeng", "health", "左臂断了", quote="林风的左臂断了。", chapter=1)])
    commit(project, 2, chapter(2, "林风左臂断了，只好用右手。"))
    edit(project, 1, "林风的左臂断了。")
    assert impact(project, 1).chapters == [2]
    commit(project, 1)
    assert impact(project, 1).chapters == [2]


def test_a_dismissal_outlives_the_recommit_and_new_numbers(story):
    edit(story, 2, "黑衣人在门外留下血书。")
    dismiss(story, impact(story, 2).affected)
    without = story.commits.get(2).artifacts()
    without.extraction.accepted_events = []
    commit_actions.commit(story, 2, without)
    restructure.insert(story, 1, Job())
    result = impact(story, 3)
    assert (result.affected, [one.chapter for one in result.dismissed]) == ([], [5])
    dismiss(story, result.dismissed, False)
    assert impact(story, 3).chapters == [5]


def test_renaming_and_restructuring_are_no_change_of_facts(story):
    commit_actions.keep_facts(story, 2)
    renamed(story, "黑衣人", "灰衣人")
    assert impact(story, 2).changes == []
    split_at(story, 2, "苏瑶去了")
    assert impact(story, 2).changes == impact(story, 3).changes == []


def test_the_command_answers_on_a_locked_book_and_keeps_the_published_apart(story, capsys):
    story.book.update_config({"published_through": 5})
    edit(story, 1, "药老把青锋剑交给林风。\n\n　　戒指里传来一声叹息。", "药老看了看青锋剑。")
    before = contents(story.book.root)
    result = command(capsys, story.book.root, "impact", 1)
    assert contents(story.book.root) == before
    assert [(one["chapter"], one["published"]) for one in result["affected"]] == [(5, True), (6, False)]
    assert result["affected"][0]["old_quote"] == "戒指里传来一声叹息。"
    assert "戒指里是谁" in result["affected"][0]["reason"]
    assert command(capsys, story.book.root, "impact", 3)["affected"] == []
    assert command(capsys, story.book.root, "impact", 40, code=1)["error_code"] == "checks.no_chapter"


def test_the_model_mends_an_unpublished_chapter_only(story, model, capsys):
    root = story.book.root
    edit(story, 6, "他拔出青锋剑。", "他拔出青锋剑，露出硬伤。")
    edit(story, 1, "药老把青锋剑交给林风。\n\n　　戒指里传来一声叹息。", "药老看了看青锋剑。")
    story.book.update_config({"published_through": 5})
    story.close()
    assert command(capsys, root, "impact", 1, "--fix", 5, "--yes", code=3)["error_code"] == "write.published"
    assert model.requests == []
    command(capsys, root, "impact", 1, "--fix", 6, code=3)
    assert "硬伤" in story.book.text(6)
    command(capsys, root, "impact", 1, "--fix", 6, "--yes")
    assert "露出小事" in story.book.text(6)
    (request,) = model.requests
    assert "药老把青锋剑交给林风。" in request.user
    assert [one["chapter"] for one in command(capsys, root, "impact", 1, "--dismiss", 5)["dismissed"]] == [5]
