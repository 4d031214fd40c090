"""Inserting, splitting, merging, moving and deleting: what must follow the new numbers."""

import random
from collections import Counter

import pytest

from tests.support.books import change, command, commit, event, state_of
from tests.support.revising import assert_sound, chapter, edit, sources, split_at
from webnovel_tui.checks import preferences
from webnovel_tui.contracts import store
from webnovel_tui.contracts.models import ChapterContract
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.errors import UserError
from webnovel_tui.facts.kinds import State
from webnovel_tui.facts.wording import gist
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.text.prose import body
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.revise import book_change, restructure
from webnovel_tui.workflows.revise.numbering import NumberShift


def states(project):
    return "".join(status.state[0] for status in project.chapters())


def titles(project):
    return {number: outline.title for number, outline in project.book.outlines().items()}


def loops(project):
    threads = project.ledger.threads("loop")
    return {t.id: (t.planted, t.due, t.closing and t.closing.chapter) for t in threads}


def volumes(project):
    return [(volume.first, volume.last) for volume in project.book.config.volumes]


def values(project, number):
    return {gist(fact, str) for fact in project.ledger.facts(number)} - {""}


def test_insert(story):
    book, moved = story.book, story.book.chapter_id(2)
    files.write_text(book.paths.report(2), "# 第2章审查报告\n")
    files.write_text(book.paths.prose / "第0002章-乙.pre-rewrite.md", "旧稿")
    restructure.insert(story, 2, Job(), "新")
    assert states(story) == "cpccccdp"
    assert (book.text(2), book.chapter_id(3)) == ("# 第2章 新\n\n", moved)
    assert book.text(3).startswith("# 第3章\n\n　　林风在后山")
    assert titles(story) == dict(zip((1, 3, 4, 5, 6, 7, 8), "甲乙丙丁戊己庚", strict=True))
    assert loops(story) == {"ring": (1, 6, 6), "blood": (3, 7, 5)}
    assert volumes(story) == [(1, 4), (5, 8)]
    assert "第5-8章" in book.volume_text(2, "详细大纲") and book.planned_times(2)[5].anchor == "初4"
    assert "林风在后山突破" in book.paths.summary(3).read_text("utf-8") and not book.paths.summary(2).exists()
    assert state_of(story.ledger, "su")["mood"].chapter == 3
    assert "第5章突破。练到剑经第四章" in files.read_text(book.paths.settings / "林风.md")
    assert files.read_text(book.paths.report(3)) == "# 第3章审查报告\n"
    assert files.read_text(book.paths.prose / "第0003章-乙.pre-rewrite.md") == "旧稿"


def test_the_rest_of_what_knows_a_number(story):
    book = story.book
    refresh(book, 4)
    ruling_actions.waive(story, 1, "SOFT_HOOK_STRENGTH", "过渡", due=5)
    preferences.set_muted(book, preferences.MutedFinding(rule="short", chapter=4))
    files.write_json(book.paths.assets, {"bindings": [{"scope": "arc", "first": 1, "last": 4}]})
    restructure.insert(story, 2, Job())
    assert store.load(ChapterContract, store.chapter_path(book, 5)).meta.chapter == 5
    assert not store.chapter_path(book, 4).exists()
    assert story.ledger.debts()[0].due == 6
    assert preferences.load(book).silenced[0].chapter == 5
    assert book.writing_assets().bindings[0].last == 5


def test_a_chapter_between_two_volumes_joins_the_one_it_was_put_beside(story):
    restructure.insert(story, 3, Job(), after=True)
    assert volumes(story) == [(1, 4), (5, 8)]
    restructure.insert(story, 5, Job())
    assert volumes(story) == [(1, 4), (5, 9)]


def test_split_gives_each_fact_to_the_half_with_its_sentence(story):
    split_at(story, 2, "苏瑶去了", "下")
    assert states(story) == "ccccccdp"
    assert story.book.text(3) == "# 第3章 下\n\n　　苏瑶去了青云城。\n\n　　黑衣人在门外留下血书。\n"
    assert (values(story, 2), values(story, 3)) == ({"筑基"}, {"黑衣人", "青云城", "血书写了什么", "不安"})
    first, second = story.ledger.chapter(2), story.ledger.chapter(3)
    assert (first.summary, first.handoff) == ("林风在后山突破。", "")
    assert (second.summary, second.handoff) == ("黑衣人留下血书。", "血书未拆")
    assert [(s.start_line, s.end_line) for n in (2, 3) for s in story.ledger.scenes(n)] == [(3, 5), (3, 5)]
    assert [fact.chapter for fact in story.ledger.appearances("su")] == [3]
    assert loops(story)["blood"] == (3, 7, 5)


def test_only_the_edited_half_of_a_stale_chapter_stays_stale(story):
    edit(story, 2, "门外", "窗外")
    split_at(story, 2, "苏瑶去了")
    assert states(story) == "ccscccdp"


def test_a_cut_inside_a_quotation_keeps_the_fact_and_a_true_quotation(story):
    split_at(story, 2, "突破到筑基")
    assert story.book.text(3).startswith("# 第3章\n\n　　突破到筑基。")
    assert state_of(story.ledger, "linfeng", 3)["realm"].value == "筑基"
    assert_sound(story)


def test_merge(story):
    restructure.merge(story, 1, Job())
    assert states(story) == "ccccdp"
    assert "　　苏瑶是他的师姐。\n\n　　林风在后山" in story.book.text(1)
    assert state_of(story.ledger, "linfeng", 1)["realm"].value == "筑基"
    assert state_of(story.ledger, "su", 1)["mood"].value == "不安"
    assert story.book.outline(1).items("must_cover_nodes") == ["甲节点", "乙节点"]
    assert titles(story) == dict(enumerate("甲丙丁戊己庚", 1))
    assert loops(story) == {"ring": (1, 4, 4), "blood": (1, 5, 3)}
    assert [time.anchor for time in story.book.planned_times(1).values()] == ["初1", "初3"]
    assert (story.ledger.scenes(1)[0].start_line, story.ledger.chapter(1).handoff) == (11, "血书未拆")


def test_a_merged_chapter_ends_as_the_second_did(project):
    commit(project, 1, changes=[change("linfeng", "realm", "炼气"), change("linfeng", "location", "后山")])
    ruling_actions.add(project, [State("linfeng", "location", "前山", chapter=1)])
    events = [event("power_breakthrough", "linfeng", to="筑基")]
    commit(project, 2, events=events, changes=[change("linfeng", "location", "城里")])
    restructure.merge(project, 1, Job())
    assert {k: f.value for k, f in state_of(project.ledger, "linfeng").items()} == {
        "realm": "筑基",
        "location": "城里",
    }


def test_one_mention_for_two_people_survives_a_merge(story):
    for number, who in ((4, "yao"), (5, "hei")):
        asked = [{"mention": "前辈", "candidates": [who], "suggested": who, "confidence": 0.9}]
        commit(
            story,
            number,
            chapter(number, "前辈来了。"),
            uncertain=asked,
            changes=[change("前辈", "mood", who)],
        )
    restructure.merge(story, 4, Job())
    assert [state_of(story.ledger, who)["mood"].value for who in ("yao", "hei")] == ["yao", "hei"]


def test_merging_a_draft_leaves_the_chapter_stale_with_its_facts(story):
    restructure.merge(story, 5, Job())
    assert (states(story), loops(story)["ring"]) == ("ccccsp", (1, 5, 5))


def test_move_across_volumes(story):
    outcome = restructure.move(story, 2, 5, Job())
    assert states(story) == "cccccdp"
    assert story.book.text(5).startswith("# 第5章\n\n　　林风在后山")
    assert volumes(story) == [(1, 2), (3, 7)]
    assert [(o.title, o.volume) for o in story.book.outlines().values()] == list(
        zip("甲丙丁戊乙己庚", (1, 1, 2, 2, 2, 2, 2), strict=True)
    )
    assert [(n, time.anchor[1]) for n, time in story.book.planned_times(2).items()] == list(
        enumerate("45267", 3)
    )
    assert "1 处伏笔" in outcome.notes[0]


def test_delete_leaves_no_ghost_and_loses_no_word(story):
    text = story.book.text(2)
    assert "第4章  没有了“埋下伏笔：血书写了什么”" in restructure.delete_question(story, 2, Job())
    restructure.delete(story, 2, Job())
    assert (states(story), volumes(story)) == ("ccccdp", [(1, 2), (3, 6)])
    assert story.ledger.roster.find("黑衣人") == [] and "乙" not in titles(story).values()
    kept = sorted((story.book.root / "废稿").iterdir())
    assert "乙节点" in files.read_text(kept[0]) and files.read_text(kept[1]) == text
    assert [one.chapter for one in ruling_actions.orphans(story)] == [-1]


def test_an_earlier_commit_comes_back_with_the_new_numbers(story):
    commit(story, 1)
    restructure.insert(story, 2, Job())
    commit_actions.undo(story, 1)
    assert loops(story)["ring"] == (1, 6, 6)


def test_a_prologue_and_files_as_authors_keep_them(project):
    book = project.book
    (book.paths.prose / "第1章 楔子.txt").write_bytes("楔子\r\n很久以前。\r\n".encode("gb18030"))
    (book.paths.prose / "第二章 开端.txt").write_bytes("第一章 开端\r\n天亮了。\r\n".encode("gb18030"))
    files.write_text(book.paths.outlines / "第1章-开端.md", "# 第1章 开端\n- 目标: 起床\n")
    book.identities.assign([1, 2], {1: "楔子"})
    commit_actions.commit_imported(project)
    restructure.insert(project, 2, Job())
    assert [(c.label, c.state) for c in project.chapters()] == [
        ("楔子", "committed"),
        ("第1章", "planned"),
        ("第2章", "committed"),
    ]
    assert (book.chapter(3).path.name, book.text(3)) == ("第三章 开端.txt", "第二章 开端\n天亮了。\n")
    assert (book.outline(2), book.outline(3).value("goal")) == (None, "起床")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("第3章到第9章，第十二章，第 4、5 章", "第3章到第10章，第十三章，第 4、6 章"),
        ("### 第九回 夜渡\n第五回合就输了", "### 第十回 夜渡\n第五回合就输了"),
        ("章节范围：5-9", "章节范围：5-10"),
        ("| 回收章 | 章内跨度 |\n|---|---|\n| 9 | 9 |", "| 回收章 | 章内跨度 |\n|---|---|\n| 10 | 9 |"),
    ],
)
def test_references_in_an_outline(old, new):
    assert NumberShift(added=5, host=5).in_outline(old) == new


@pytest.mark.parametrize(
    ("words", "code", "error"),
    [
        ("insert 2", 3, "published"),
        ("move 4 --to 2", 3, "published"),
        ("merge 2", 3, "published"),
        ("delete 1 --yes", 3, "published"),
        ("split 2 --line 5", 3, "published"),
        ("delete 4", 3, "no_terminal"),
        ("merge 7", 1, "no_chapter"),
        ("move 4 --to 4", 1, "already_there"),
        ("split 4 --line 2", 1, "cut_at_edge"),
        ("split 4 --line 99", 1, "cut_at_edge"),
        ("split 4 --at 。", 1, "cut_not_found"),
        ("move 4", 2, "needs"),
        ("merge 4 --to 6", 2, "needs"),
    ],
)
def test_what_is_refused_changes_nothing(story, capsys, words, code, error):
    story.book.update_config({"published_through": 2})
    story.close()
    before = sources(story)
    assert command(capsys, story.book.root, "chapter", *words.split(), code=code)["error_code"].endswith(
        error
    )
    assert sources(story) == before


def test_the_commands_leave_published_text_byte_for_byte(story, capsys):
    root = story.book.root
    story.book.update_config({"published_through": 2})
    story.close()
    before = sources(story)
    steps = ("insert 2 --after", "split 5 --at 苏瑶", "move 4 --to 6", "merge 4", "delete 3 --yes")
    for words in steps:
        command(capsys, root, "chapter", *words.split())
    published = {
        name: data for name, data in before.items() if name.startswith(("正文/第0001", "正文/第0002"))
    }
    assert len(published) == 2 and published.items() <= sources(story).items()
    for _ in steps:
        command(capsys, root, "undo")
    assert sources(story) == before
    assert command(capsys, root, "undo", code=1)["error_code"] == "revise.nothing_to_undo"


def test_any_sequence_keeps_every_word_and_fact_and_can_be_undone(demo):
    chance = random.Random(1)
    with Project.writing(demo) as project:
        book = project.book
        book.update_config({"published_through": 1})

        def held():
            words = Counter("".join("".join(body(book.text(n)).split()) for n in book.chapters()))
            return words, {fact.key for n in book.chapters() for fact in project.ledger.facts(n)}

        before, whole, done = sources(project), held(), 0
        for _ in range(7):
            number, other = chance.sample(range(2, restructure.last_place(project)), 2)
            operation, *arguments = chance.choice(
                [
                    ("insert",),
                    ("merge",),
                    ("move", other),
                    ("split", chance.randrange(len(book.text(number)) + 1)),
                ]
            )
            try:
                getattr(restructure, operation)(project, number, *arguments, Job())
                done += 1
            except UserError as error:
                assert error.code == "revise.cut_at_edge"
            assert held() == whole
        assert_sound(project)
        for _ in range(done):
            book_change.undo(project, Job())
        assert sources(project) == before


def test_split_and_merge_keep_accounts_secrets_and_several_values(project):
    first, second = "林风领了三十块灵石，学会了敛息诀。", "林风付了五块灵石，苏瑶认出了他。"
    money = [
        {"entity_id": "linfeng", "unit": "灵石", "change": n, "quote": q}
        for n, q in ((30, first), (-5, second))
    ]
    skills = [
        change("linfeng", "ability", name, quote=q) for name, q in (("敛息诀", first), ("换血术", second))
    ]
    secrets = [{"content": "林风就是沈青崖", "known_by": ["苏瑶"], "quote": second}]
    commit(project, 1, chapter(1, first, second), changes=skills, accounts=money, secrets=secrets)

    def known(at):
        fields = {field: value for field, (value, _) in project.ledger.fields(at)["linfeng"].items()}
        return fields, [list(secret.known_by) for secret in project.ledger.secrets(at)]

    whole = known(1)
    split_at(project, 1, second)
    assert (known(1), known(2)) == (({"ability": "敛息诀", "灵石": "30"}, []), whole)
    restructure.merge(project, 1, Job())
    assert known(1) == whole
    assert_sound(project)
