"""Replacing plain text: what changes, what is spared, and what becomes of commits."""

from dataclasses import replace as edited

import pytest

from tests.support.books import change, command, commit, state_of
from tests.support.revising import assert_sound, chapter, sources
from webnovel_tui.job import Job
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.revise import book_change, replace


def replaced(project, old, new, published=False):
    plan = replace.plan(project, old, new, Job())
    return replace.replace(project, plan, plan.default_selection(published), Job())


def test_facts_follow_a_change_of_term_and_undo_takes_it_back(story):
    before, states = sources(story), story.states()
    replaced(story, "筑基", "凝元")
    realm = state_of(story.ledger, "linfeng", 2)["realm"]
    assert (realm.value, realm.quote) == ("凝元", "林风在后山突破到凝元。")
    assert story.states() == states
    book = story.book
    assert "筑基" in book.history.versions(book.history_key(book.path_for(2)))[0].text()
    assert_sound(story)
    book_change.undo(story, Job())
    assert sources(story) == before


def test_a_correction_outlives_a_change_of_term(story):
    realm = state_of(story.ledger, "linfeng", 2)["realm"]
    ruling_actions.correct(story, realm, edited(realm, value="筑基初期"))
    replaced(story, "筑基", "凝元")
    assert state_of(story.ledger, "linfeng", 2)["realm"].value == "凝元初期"


def test_quotations_follow_words_that_cross_their_end(story):
    text = chapter(6, "天亮以后，林风走到了渡口，慢慢地坐下来歇脚。")
    commit(story, 6, text, changes=[change("linfeng", "location", "渡口", quote="林风走到了渡口，慢")])
    replaced(story, "慢慢地", "")
    assert state_of(story.ledger, "linfeng")["location"].quote == "林风走到了渡口，"
    assert story.state(6) == "committed"
    assert_sound(story)


@pytest.mark.parametrize(("old", "new"), [("去了青云城", "没去青云城"), ("苏瑶去", "药老去"), ("青云城", "")])
def test_a_chapter_whose_fact_is_affected_goes_stale(story, old, new):
    outcome = replaced(story, old, new)
    assert (story.state(1), story.state(2)) == ("committed", "stale")
    assert state_of(story.ledger, "su")["location"].quote == "苏瑶去了青云城。"
    assert "第2章" in outcome.notes[1]


def test_a_lost_item_stays_lost_under_other_words(story):
    lost = change("jian", "condition", "遗失", quote="青锋剑就此遗失。")
    commit(story, 6, chapter(6, "青锋剑就此遗失。"), changes=[lost])
    replaced(story, "遗失", "杳然")
    assert story.ledger.state("jian").fate == "lost"


def test_one_known_name_does_not_become_another_in_the_ledger(story):
    replaced(story, "苏瑶", "药老")
    assert (story.ledger.roster.name("su"), story.state(2)) == ("苏瑶", "stale")


@pytest.mark.parametrize("old", ["章", "1", "目标"])
def test_headings_and_labels_are_spared(story, old):
    outlines = story.book.outlines().keys()
    replaced(story, old, "某")
    assert story.book.text(1).startswith("# 第1章\n")
    assert story.book.outlines().keys() == outlines
    assert "- 目标: " in story.book.volume_file(1, "详细大纲").read_text("utf-8")


def test_a_file_name_follows_its_heading(story):
    story.book.write_chapter(7, "# 第7章 夜雨\n\n　　夜雨不停。\n", "test")
    story.book.path_for(7).rename(story.book.paths.prose / "第0007章-夜雨.md")
    replaced(story, "夜雨", "晨/雾")
    assert story.book.text(7) == "# 第7章 晨/雾\n\n　　晨/雾不停。\n"
    assert story.book.path_for(7).parent == story.book.paths.prose
    assert "雾" in story.book.path_for(7).name


def test_the_command(story, capsys):
    story.book.update_config({"published_through": 2})
    before, root = sources(story), story.book.root
    story.close()
    assert command(capsys, root, "replace", "血书", "密信", "--preview", "--published")["changed"] == 2
    assert command(capsys, root, "replace", "没有这句", "x", "--yes")["changed"] == 0
    command(capsys, root, "replace", "", "x", "--yes", code=1)
    command(capsys, root, "replace", "血书", "密信", code=3)
    assert command(capsys, root, "replace", "血书", "密信", "--yes")["changed"] == 1
    assert "血书" in story.book.text(2) and "密信" in story.book.text(4)
    assert [one["content"] for one in command(capsys, root, "query", "loops")["loops"]] == []
    command(capsys, root, "undo")
    assert sources(story) == before
