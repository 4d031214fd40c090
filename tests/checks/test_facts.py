"""Warnings about a chapter's own facts, and the ways that warnings reach the author."""

import pytest

from benchmarks import continuity_quality
from tests.support.books import change, command, commit, event, write_artifacts
from webnovel_tui.book.bible import Bible
from webnovel_tui.checks import preferences
from webnovel_tui.checks.all_rules import check_commit
from webnovel_tui.checks.preferences import MutedFinding
from webnovel_tui.commits.artifacts import Artifacts
from webnovel_tui.commits.commit_facts import facts_of
from webnovel_tui.facts.kinds import State
from webnovel_tui.facts.life_and_condition import plain_fate
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.workflows.ledger import commit_actions, ruling_actions
from webnovel_tui.workflows.project import Project


def at(time):
    return {"chapter_meta": {"ending": {"time": time}}}


@pytest.mark.parametrize(
    ("facts", "rules"),
    [
        ({"changes": [change("linfeng", "realm", "炼气九层", "筑基中期")]}, ["rank-falls"]),
        ({"changes": [change("linfeng", "realm", "筑基初期")]}, ["rank-falls"]),
        ({"changes": [change("linfeng", "realm", "炼气", reason="丹田被废")]}, []),
        ({"events": [event("power_breakthrough", "linfeng", old="炼气", new="金丹")]}, ["state-start"]),
        ({"changes": [change("linfeng", "修为", "金丹", "筑基期")]}, []),
        ({"changes": [change("dao", "owner", "zhou", "suyao")]}, ["state-start"]),
        ({"changes": [change("dao", "owner", "zhou", "林风")]}, []),
        ({"changes": [change("linfeng", "location", "后山", "天水城")]}, ["state-start"]),
        ({"changes": [change("suyao", "location", "后山", "天水城")]}, []),
        (at("四月初七"), ["time-backwards"]),
        (at("四月初七（回忆）"), []),
        (at("四月十二") | {"changes": [change("linfeng", "location", "天水城")]}, ["journey-too-fast"]),
        (at("四月二十") | {"changes": [change("linfeng", "location", "天水城")]}, []),
        ({"changes": [change("linfeng", "location", "天水城")]}, []),
        ({"events": [event("open_loop_closed", "key", content="钥匙的来历")]}, ["loop-unopened"]),
        ({"events": [event("open_loop_closed", "map")]}, []),
    ],
)
def test_a_commit_is_compared_with_what_came_before(story, warned, facts, rules):
    commit(story, 3, "这一天很长。", **facts)
    assert [finding.rule for finding in warned(story)] == rules


@pytest.mark.parametrize(("loop", "rules"), [("map", []), ("key", ["loop-unopened"])])
def test_facts_are_checked_before_they_are_booked(story, loop, rules):
    extraction = Extraction.model_validate({"accepted_events": [event("open_loop_closed", loop)]})
    made = commit_actions.prepare(story, 3, Artifacts(extraction), "无事。")
    found = check_commit(story.book, story.ledger, made, "无事。", facts_of(made))
    assert [finding.rule for finding in found] == rules


def test_the_labelled_cases_are_caught_with_few_false_warnings():
    books_by_name = continuity_quality.books(continuity_quality.CASES / "unseen")
    cases = [case for part in continuity_quality.parts(books_by_name).values() for case in part]
    tally = continuity_quality.score(books_by_name, cases)["all"]
    assert tally["caught"] >= 0.85 * tally["errors"] > 0
    assert tally["caught"] >= 0.9 * (tally["caught"] + tally["false"])


def test_a_fact_whose_sentence_was_deleted_no_longer_warns(story, warned):
    commit(story, 3, "他力气小了。", changes=[change("linfeng", "realm", "炼气", quote="他力气小了。")])
    (finding,) = warned(story)
    assert (finding.line, finding.earlier_chapter, finding.earlier_quote) == (1, 1, "林风已是筑基中期。")
    assert warned(story, "他睡了。") == []


def test_the_chapters_own_facts_excuse_its_text(story, warned):
    changes = [
        change("ye", "status", "归来"),
        change("dao", "holder", "suyao"),
        change("linfeng", "realm", "金丹"),
    ]
    text = "叶青璃推门进来。苏瑶挥起赤焰刀。林风是金丹修士。"
    assert len(warned(story, text)) == 3
    commit(story, 3, text, changes=changes)
    assert warned(story) == warned(story, text, 4) == []


def test_a_death_follows_a_merge_and_an_authors_ruling(story, warned):
    masked = ruling_actions.new_entity(story, "鬼面郎君")
    assert warned(story, "鬼面郎君拔出了剑。苏瑶笑了。") == []
    ruling_actions.merge(story, masked, "wang", 3)
    ruling_actions.add(story, [State("suyao", "alive", "false", chapter=2)])
    assert [finding.rule for finding in warned(story, "鬼面郎君拔出了剑。苏瑶笑了。")] == ["dead-acts"] * 2


def test_a_chapter_planned_as_a_flashback_is_checked_for_spelling_only(story, warned):
    outline = "### 第3章：旧事\n- 时间锚点：三年前（闪回）\n"
    (story.book.paths.outlines / "第3章.md").write_text(outline, encoding="utf-8")
    assert [finding.rule for finding in warned(story, "王铁山推门进来。苏遥笑了。")] == ["near-name"]


def test_overdue_loops_are_few_and_a_dismissed_one_makes_room(story, warned):
    loops = [event("open_loop_created", f"l{n}", content=f"第{n}个谜", expected_payoff=4) for n in range(5)]
    commit(story, 3, events=loops)
    assert warned(story, "无事。", 4) == []
    assert [finding.quote for finding in warned(story, "无事。", 6)] == [f"第{n}个谜" for n in range(5)]
    preferences.set_muted(story.book, MutedFinding(rule="loop-overdue", quote="第0个谜"))
    last = warned(story, "无事。", 6)[-1]
    assert (last.quote, last.earlier_chapter) == ("残图的另一半", 1)


@pytest.mark.parametrize(("due", "last"), [("三章之内", 6), ("两章后", 5), ("第4章之后", 4)])
def test_a_span_of_chapters_counts_from_the_planting(story, warned, due, last):
    commit(story, 3, events=[event("open_loop_created", "bell", content="钟声", expected_payoff=due)])
    late = ["钟声" in [each.quote for each in warned(story, "无事。", n)] for n in (last, last + 1)]
    assert late == [False, True]


@pytest.mark.parametrize(("old", "rules"), [("一万五千两", []), ("15000", []), ("2万", ["account-differs"])])
def test_an_amount_is_compared_by_its_value(story, warned, old, rules):
    commit(story, 3, changes=[change("linfeng", "银两", "1.5万")])
    commit(story, 4, "这一天很长。", changes=[change("linfeng", "银两", "9万", old)])
    assert [finding.rule for finding in warned(story, number=4)] == rules


def test_a_broken_map_costs_one_rule_and_says_so(story, capsys):
    story.book.paths.world.write_text("{", encoding="utf-8")
    story.book.write_chapter(3, "王铁山推门进来。", "test")
    found = {each["rule"]: each for each in command(capsys, story.book.root, "check", 3)["findings"]}
    assert "book_world.json" in found["unchecked"]["message"]
    assert (found["dead-acts"]["kind"], found["dead-acts"]["earlier_chapter"]) == ("continuity", 2)


def test_supplied_artifacts_are_accepted_with_a_warning(story, tmp_path, capsys):
    root = story.book.root
    story.book.write_chapter(3, "林风突破了。", "test")
    story.close()
    extraction = {"state_changes": [change("linfeng", "realm", "金丹", "炼气")]}
    result = command(capsys, root, "commit", 3, "--artifacts", write_artifacts(tmp_path / "made", extraction))
    assert result["status"] == "accepted"
    assert any("炼气" in warning and "筑基中期" in warning for warning in result["continuity"])
    assert "state-start" in [each["rule"] for each in command(capsys, root, "check", 3)["findings"]]


def test_step_3_warns_without_blocking_and_gives_the_reviewer_leads(demo, model, capsys):
    with Project.writing(demo) as project:
        project.book.write_chapter(11, project.book.text(11) + "\n　　葛长顺推门进来。\n", "test")
    command(capsys, demo, "write", 11, "--yes")
    (told,) = [str(request) for request in model.requests if "葛长顺在第6章已经死了" in str(request)]
    assert "【线索】" in told
    with Project.reading(demo) as project:
        made = project.commits.get(11)
    (issue,) = [each for each in made.review_result.issues if each.model_dump().get("rule") == "dead-acts"]
    assert made.accepted
    assert not issue.blocks


def test_the_demo_book_draws_only_its_overdue_loop(demo, warned):
    with Project.reading(demo) as project:
        found = {(n, each.rule) for n in project.book.chapters() for each in warned(project, number=n)}
    assert found == {(number, "loop-overdue") for number in (9, 10, 11)}


@pytest.mark.parametrize(
    "text",
    [
        "- 等级体系：识灯 → 听灯 → 借火",
        "## 等级体系\n- 识灯 → 听灯（很难）→ 借火",
        "## 境界\n1. 识灯：看得见\n2. **听灯**：听得见\n3. 借火",
        "| 境界 | 本事 |\n|---|---|\n| 识灯 | 看 |\n| 听灯 | 听 |\n| 借火 | 借 |",
        "境界从高到低依次为：借火、听灯、识灯。",
        "# 修炼体系\n走这条路的人，由低到高是：识灯、听灯、借火。每一步又分上、下两段。",
        "- 丹药品阶：下品、中品、上品\n- 境界：识灯-听灯-借火\n- 代价：头疼，眼花，耳鸣",
    ],
)
def test_a_ladder_is_read_however_it_is_written(tmp_path, text):
    (tmp_path / "设定.md").write_text(text, encoding="utf-8")
    assert Bible(tmp_path).ladder() == ["识灯", "听灯", "借火"]


def test_the_sample_books_ladder_is_read(shared):
    assert Bible(shared / "books" / "book-v6" / "设定集").ladder() == ["识灯", "听灯", "借火"]


@pytest.mark.parametrize(
    ("meaning", "statuses"),
    [
        ("dead", "死亡 已故 不幸身亡 被守将斩杀 战死，尸骨未寒 自尽 Dead 已死亡"),
        ("missing", "坠河失踪 生死不明 失联 missing"),
        ("spent", "用尽 已使用 已服用 焚毁 consumed"),
        ("alive", "存活 重伤未死 死而复生 失踪后归来 not_dead"),
        ("lost", "遗失 被盗 已丢失"),
        ("whole", "未使用 完好 已修复"),
        (None, "濒死 假死 被杀手追杀 心如死灰 狱卒 逃亡 发烧"),
        (None, "被押候死 被打得半死 被逼赴死 被判秋后问斩 被押赴刑场斩首 被收监等候处决"),
        (
            None,
            "因师父之死而悲痛 师父死了 目睹父亲被杀 杀死了赵虎 疑似死亡",
        ),
    ],
)
def test_what_a_status_means(meaning, statuses):
    assert {status: plain_fate(status) for status in statuses.split()} == dict.fromkeys(
        statuses.split(), meaning
    )
