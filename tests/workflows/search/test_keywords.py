import apsw
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from webnovel_tui.projections.search.chunking import PASSAGE, passages
from webnovel_tui.projections.search.store import Chunk, SearchStore

TEXTS = {
    1: "# 第1章\n\n林远推开门。\n\n他说：“走吧，去血煞教。”",
    2: "穿过森林。远处有灯。\n林远山在等——等一个人。",
    3: "阿远吃了一碗面，ＯＫ。𠮷祥如意。Hello World",
    4: "血煞之气很重，煞教二字刻在门上。去血煞教的路，走吧。",
}
quick = settings(max_examples=60)


def filled(texts=TEXTS):
    store = SearchStore(apsw.Connection(":memory:"))
    for number, text in texts.items():
        store.put(f"c{number}", "1", passages(text, number, [], f"正文/{number}.md"))
    return store


def marked(hit):
    return [hit.text[start:end] for start, end in hit.spans]


@pytest.mark.parametrize(
    ("query", "chapters"),
    [
        ("林远", {1, 2}),
        ("林远山", {2}),
        ("门", {1, 4}),
        ("𠮷", {3}),
        ("ok", {3}),
        ("ＨＥＬＬＯ", {3}),
        ("——", {2}),
        ('"走吧，去血煞教"', {1}),
        ("“走吧,去” 路", {1}),
        ('"远推门"', set()),
        ("量子力学", set()),
        ("", set()),
    ],
)
def test_finds(query, chapters):
    assert {hit.chapter for hit in filled().search(query)} == chapters


def test_a_name_is_not_found_across_a_full_stop():
    assert filled({1: "穿过森林。远处有灯。"}).search("林远") == []


def test_a_hit_points_at_its_line_and_marks_its_words():
    hit = filled().search("血煞教", before=2)[0]
    assert (hit.path, hit.line, marked(hit), hit.exact) == ("正文/1.md", 5, ["血煞教"], True)
    assert marked(filled().search('"走吧 去"')[0]) == ["走吧，去"]


def test_aliases_work_both_ways_but_not_inside_quotes():
    store, aliases = filled(), {"林远": ["阿远"]}
    assert {hit.chapter for hit in store.search("阿远", aliases=aliases)} == {1, 2, 3}
    best = store.search("林远吃了一碗面", aliases=aliases)[0]
    assert (best.chapter, marked(best)) == (3, ["阿远吃了一碗面"])
    assert {hit.chapter for hit in store.search('"阿远"', aliases=aliases)} == {3}


def test_before_and_kinds_narrow_the_search_and_settings_are_always_in_view():
    store = filled()
    store.put("s", "1", [Chunk("s", 0, "setting", "林远是主角")])
    assert [hit.kind for hit in store.search("林远", before=1)] == ["setting"]
    assert {hit.chapter for hit in store.search("林远", kinds=["scene"])} == {1, 2}


def test_the_whole_query_outranks_its_pieces():
    store = filled({1: "青瓷青瓷，瓷灯瓷灯，灯座灯座。", 2: "很长的一段话，" * 20 + "青瓷灯座。"})
    assert [(hit.chapter, hit.exact) for hit in store.search("青瓷灯座")] == [(2, True), (1, False)]


def test_a_rare_phrase_is_found_among_many_near_misses():
    texts = dict.fromkeys(range(1, 200), "天下第，下第一。") | {200: "天下第一。"}
    assert [hit.chapter for hit in filled(texts).search('"天下第一"')] == [200]
    assert filled(texts).search("天下第一")[0].chapter == 200


def test_replacing_and_removing_leave_nothing_behind():
    store = filled()
    store.put("c1", "2", passages("无人。", 1, [], "a"))
    store.remove("c2")
    assert store.search("林远") == []
    assert store.stamps() == {"c1": "2", "c3": "1", "c4": "1"}


@quick
@given(st.text(st.characters() | st.sampled_from('"*()-:^ 林远ORNEAR\0\ud800'), max_size=30))
@example("林远 " * 3000)
@example("".join(map(chr, range(0x4E00, 0x6000))))
def test_any_query_is_safe(query):
    for hit in filled().search(query, aliases={"": ["("], "a+(": ["林远"]}):
        assert all(0 <= start < end <= len(hit.text) for start, end in hit.spans)


prose = st.text("林远山门。\n", max_size=12)
# Passages that an edit may keep, move or repeat.
sections = st.lists(st.sampled_from(["## 林远\n", "## 山门\n", "## 远山\n"]), max_size=4).map("".join)


@quick
@given(
    st.lists(st.tuples(st.integers(1, 5), prose | sections), max_size=12), st.text("林远山门 ", max_size=6)
)
@example(
    [(1, "## 林远\n## 山门\n## 林远\n"), (1, "## 远山\n## 林远\n"), (1, "## 林远\n## 山门\n")], "林远 山门"
)
def test_answers_depend_on_neither_history_nor_later_chapters(edits, query):
    store = filled({})
    for number, text in edits:
        store.put(f"c{number}", "1", passages(text, number, [], f"正文/{number}.md"))
    earlier = {number: text for number, text in sorted(dict(edits).items()) if number < 4}
    assert store.search(query, before=4) == filled(earlier).search(query)


def test_scenes_have_ids_under_their_summary():
    text = "# 题\n甲\n" + "很长的一句话。" * 80 + "\n乙\n丙"
    chunks = passages(text, 100, [(2, 3), (4, 4)], "正文/第0100章.md")
    assert [chunk.id for chunk in chunks] == ["ch0100_s1", "ch0100_s1_2", "ch0100_s1_3", "ch0100_s2"]
    assert chunks[-1] == Chunk(
        "ch0100_s2", 100, "scene", "乙\n丙", "正文/第0100章.md#scene_2", "ch0100_summary", 4
    )


@quick
@given(
    st.lists(st.sampled_from(["", " ", "短句。", "长句子。" * 60, "更长的句子！" * 150]), max_size=9),
    st.lists(st.tuples(st.integers(-2, 12), st.integers(-2, 12)), max_size=4),
)
def test_every_line_is_in_one_passage_whatever_the_scenes_say(lines, scenes):
    chunks = passages("\n".join(lines), 1, scenes, "a")
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join("".join(lines).split())
    assert len({chunk.id for chunk in chunks}) == len(chunks)
    assert all(len(c.text) <= PASSAGE and c.text.split("\n")[0] in lines[c.line - 1] for c in chunks)
