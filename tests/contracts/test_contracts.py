import json
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest

from tests.support.crashes import edited_during_write
from tests.workflows.plan.conftest import book as book
from webnovel_tui.contracts import anti_patterns, master, store
from webnovel_tui.contracts.models import MasterContract
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.errors import UserError
from webnovel_tui.knowledge.library import save_row
from webnovel_tui.knowledge.registry import ID, ROUTES, SUMMARY, TABLES
from webnovel_tui.storage import files

OUTLINE = "### 第 1 章：夜谈\n- 目标: 和掌柜谈判，拿回账册\n- 必须覆盖节点: 交出旧票\n- 本章禁区: 动手\n"
MACHINE_TONE = {
    "category": "ai_flavor",
    "severity": "medium",
    "description": "段末总结道理",
    "evidence": "他明白了",
}


def outline(book, text=OUTLINE):
    files.write_text(book.volume_file(1, "详细大纲"), text)


def avoided(book, number):
    return [item.text for item in refresh(book, number).anti_patterns]


def test_the_four_contracts_follow_the_outline(book):
    outline(book)
    found = refresh(book, 1)
    assert (found.review.must_check, found.review.blocking_rules) == (["交出旧票"], ["动手"])
    assert any("谈判" in step.matched for step in found.chapter.source_trace)
    assert files.read_json(store.volume_path(book, 1))["meta"]["contract_type"] == "VOLUME_BRIEF"
    outline(book, "### 第 1 章：夜逃\n- 目标: 甩掉追兵\n")
    refresh(book, 1)
    for path in (store.chapter_path(book, 1), store.review_path(book, 1)):
        assert "旧票" not in files.read_text(path) and "掌柜" not in files.read_text(path)


def test_a_second_refresh_and_a_read_only_one_write_nothing(book):
    def stamps():
        return {path: files.stamp(path) for path in book.root.rglob("*") if path.is_file()}

    refresh(book, 1)
    before = stamps()
    refresh(book, 1)
    book.read_only = "in use"
    assert refresh(book, 2).chapter.meta.chapter == 2
    assert stamps() == before


def test_one_outline_gets_different_guidance_in_three_genres(book):
    outline(book)
    guidance = []
    for genre in ("仙侠", "规则怪谈", "豪门总裁"):
        master.set_genre(book, genre)
        found = refresh(book, 1)
        assert sum(bool(row.written_for) for row in found.chapter.dynamic_context) >= 2
        guidance.append(
            {
                found.master.master_constraints.core_tone,
                found.chapter.reasoning.style_priority,
                *found.master.genre_profile,
                *(item.text for item in found.anti_patterns[:4]),
            }
        )
    assert not any(a & b for a, b in combinations(guidance, 2))


def test_a_locked_field_outlives_a_change_to_the_tables_and_an_open_one_follows(book):
    tone = refresh(book, 1).master.master_constraints.core_tone
    save_row(book, ROUTES, {ID: "GR-017", "核心调性": "热闹", "节奏策略": "一章一打"})
    found = refresh(book, 1).master
    assert (found.master_constraints.core_tone, found.master_constraints.pacing_strategy) == (
        tone,
        "一章一打",
    )
    assert found.meta.held == {master.TONE: "热闹"}


def test_the_authors_tone_outlives_a_new_genre_until_it_is_cleared(book):
    master.set_field(book, master.TONE, "冷")
    master.set_genre(book, "规则怪谈")
    found = refresh(book, 1).master
    assert (found.route.primary_genre, found.master_constraints.core_tone) == ("规则怪谈", "冷")
    master.set_field(book, master.TONE, "")
    assert "告示" in refresh(book, 1).master.master_constraints.core_tone


def test_overrides_unknown_keys_and_notes_are_kept(book):
    outline(book)
    refresh(book, 1)
    path, twin = store.review_path(book, 1), store.master_path(book).with_suffix(".md")
    edited = files.read_json(path) | {"mine": 1}
    edited["overrides"] |= {"append_only": {"must_check": ["下雨"]}, "locked": {"blocking_rules": ["死人"]}}
    path.write_text(json.dumps(edited), encoding="utf-8-sig")
    files.write_text(twin, "我的笔记\n" + files.read_text(twin))
    master.set_genre(book, "武侠")
    review = refresh(book, 1).review
    assert (review.must_check, review.blocking_rules, review.model_dump()["mine"]) == (
        ["交出旧票", "下雨"],
        ["死人"],
        1,
    )
    assert files.read_text(twin).startswith("我的笔记") and "武侠" in files.read_text(twin)


def test_a_lesson_holds_from_the_next_chapter_and_outlives_the_genre(book):
    issues = [MACHINE_TONE, MACHINE_TONE | {"severity": "low", "description": "小事"}, {"category": "logic"}]
    [lesson] = anti_patterns.learn(book, 3, issues)
    assert lesson.source_id == "ch0003_issue_1" and not anti_patterns.learn(book, 3, issues)
    old = avoided(book, 3)
    assert lesson.text not in old
    master.set_genre(book, "豪门总裁")
    assert avoided(book, 4)[0] == lesson.text and old[0] not in avoided(book, 4)
    assert old[0] in [item.text for item in anti_patterns.load(book)]


def test_lessons_do_not_grow_with_the_book_and_can_be_retired(book):
    for number in range(1, 21):
        anti_patterns.learn(book, number, [MACHINE_TONE | {"description": f"毛病{number}"}])
    assert sum("毛病" in text for text in avoided(book, 21)) == anti_patterns.RECENT_LESSONS
    first = refresh(book, 21).anti_patterns[0]
    anti_patterns.retire(book, first)
    anti_patterns.add(book, "不写梦")
    assert avoided(book, 21)[0] == "不写梦" and first.text not in avoided(book, 21)


def test_the_books_own_row_reaches_the_chapter(book):
    outline(book)
    refresh(book, 1)
    key = save_row(book, TABLES["场景写法"], {SUMMARY: "账册要翻出声音", "关键词": "账册"})
    assert any(step.id == key and step.own for step in refresh(book, 1).chapter.source_trace)


@pytest.mark.parametrize("genre", ["仙侠", "武侠"])
def test_what_the_author_sets_while_a_run_refreshes_is_kept(book, monkeypatch, genre):
    book.update_config({"project": {"genre": genre, "genre_label": genre}})

    def author():
        anti_patterns.add(book, "不写梦")
        master.set_field(book, master.TONE, "冷")

    def pausing(*given):  # After the refresh has read the contracts, and before it writes them.
        while waiting:
            with ThreadPoolExecutor() as pool:
                pool.submit(waiting.pop()).result()
        return in_force(*given)

    waiting, in_force = [author], anti_patterns.in_force
    monkeypatch.setattr(anti_patterns, "in_force", pausing)
    refresh(book, 1)
    assert "不写梦" in [item.text for item in anti_patterns.load(book)]
    assert store.load(MasterContract, store.master_path(book)).master_constraints.core_tone == "冷"


@pytest.mark.parametrize("path_of", [store.volume_path, store.review_path, store.chapter_path])
def test_a_hand_edit_saved_during_a_refresh_is_kept(book, path_of):
    refresh(book, 1)
    path = path_of(book, 1)
    outline(book, OUTLINE + "- CPNs: 对账\n")
    with edited_during_write(path, json.dumps(files.read_json(path) | {"备注": "留着"})):
        refresh(book, 1)
    assert files.read_json(path)["备注"] == "留着" and "对账" in files.read_text(store.volume_path(book, 1))


def test_notes_saved_beside_the_anti_patterns_while_one_is_learned_are_kept(book):
    page = anti_patterns.path(book).with_suffix(".md")
    with edited_during_write(page, "我的笔记\n"):
        assert anti_patterns.learn(book, 3, [MACHINE_TONE])
    assert "我的笔记" in files.read_text(page) and "段末总结道理" in files.read_text(page)


def test_oddly_typed_fields_are_read_and_the_file_is_left_as_written(book):
    refresh(book, 1)
    path = store.master_path(book)
    edited = {"备注": None} | dict(reversed(files.read_json(path).items()))
    edited["master_constraints"] = {"hard_constraints": [7], "core_tone": ["冷", "静"]}
    edited["route"]["unknown_genres"] = "无"
    edited["base_context"][0]["_priority_rank"] = "高"
    edited["source_trace"] = None
    files.write_json(path, edited)
    found = refresh(book, 1)
    assert (found.master.route.unknown_genres, found.master.source_trace) == ([], [])
    assert path.read_bytes() == files.json_bytes(edited)
    assert files.read_json(store.review_path(book, 1))["system_constraints"] == [["冷", "静"], 7]


@pytest.mark.parametrize(
    ("path_of", "dotted"),
    [
        (store.chapter_path, "dynamic_context"),
        (store.volume_path, "meta"),
        (store.review_path, "overrides.locked"),
    ],
)
def test_a_broken_section_is_reported_and_not_overwritten(book, path_of, dotted):
    refresh(book, 1)
    path = path_of(book, 1)
    edited = files.read_json(path)
    store.put(edited, dotted, "手误")
    files.write_json(path, edited)
    with pytest.raises(UserError, match=dotted):
        refresh(book, 1)
    assert files.read_json(path) == edited
