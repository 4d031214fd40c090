"""`commit`, `resolve` and `query`, as a script would use them."""

import json
import re

import pytest

from tests.support.books import change, command, event, new_book, person, write_artifacts
from webnovel_tui.commits.commit import WRITERS
from webnovel_tui.workflows.project import Project

TEXT = "# 第1章\n\n　　林风拜了药老为师。\n\n　　那位前辈笑了笑。\n"
CAST = [person("yaolao", "药老", aliases=["老头"]), person("elder_zhang", "张长老", aliases=["老头"])]


@pytest.fixture
def book(tmp_path, capsys):
    made = new_book(tmp_path / "斗破 苍穹")
    for number in (1, 2):
        made.write_chapter(number, TEXT, "test")

    def run(*words, code=0):
        return command(capsys, made.root, *words, code=code)

    def commit(number, extraction, code=0, **verdict):
        lists = {"accepted_events": [], "state_deltas": [], "entity_deltas": []}
        folder = write_artifacts(tmp_path / "artifacts", lists | extraction, **verdict)
        return run("commit", number, "--artifacts", folder, code=code)

    made.run, made.commit = run, commit
    return made


def doubtful(confidence):
    candidates = [{"type": "角色", "id": "yaolao"}, {"type": "角色", "id": "elder_zhang"}]
    return {
        "uncertain": [{"mention": "那位前辈", "candidates": candidates, "confidence": confidence}],
        "state_deltas": [change("那位前辈", "mood", "欣慰")],
    }


def mood(book, name):
    return book.run("query", "entity", name)["matches"][0]["state"].get("mood")


def test_every_kind_of_fact_reaches_its_query_and_its_store(book):
    events = [
        event("character_state_changed", "linfeng", field="status", new="负伤"),
        event("power_breakthrough", "linfeng", old="斗者", new="斗师"),
        event("relationship_changed", "linfeng", to_entity="yaolao", relationship_type="师徒"),
        event("world_rule_revealed", "fire", rule_content="异火不可相融"),
        event("world_rule_broken", "fire", rule_content="异火不可相融"),
        event("artifact_obtained", "ring", name="黑戒", owner="linfeng"),
        event("open_loop_created", "who", content="戒指里是谁"),
        event("open_loop_created", "why", content="斗气为何消失"),
        event("open_loop_closed", "why", content="斗气为何消失"),
        event("promise_created", "duel", content="三年之约"),
        event("promise_created", "pill", content="炼一炉丹"),
        event("promise_paid_off", "pill", content="炼一炉丹"),
    ]
    meta = {
        "hook": {"type": "危机钩", "content": "明日大比", "strength": "strong"},
        "ending": {"time": "前一夜", "location": "后山"},
    }
    made = book.commit(
        1,
        {
            "entity_deltas": CAST,
            "state_deltas": [change("linfeng", "location.current", "后山")],
            "accepted_events": events,
            "entities_appeared": [{"id": "yaolao", "mentions": ["药老"]}],
            "scenes": [{"index": 1, "start_line": 3, "end_line": 5, "summary": "拜师"}],
            "summary_text": "林风拜师。",
            "handoff": "天亮出发",
            "dominant_strand": "fire",
            "chapter_meta": meta,
        },
    )
    assert made["projection_status"] == dict.fromkeys(WRITERS, "done")

    def ask(*words):
        return book.run("query", *words)

    hero = ask("entity", "林风")["matches"][0]
    assert hero["state"] == {"status": "负伤", "realm": "斗师", "location.current": "后山"}
    assert hero["possessions"] == ["ring"]
    assert [one["id"] for one in ask("entity", "老头")["matches"]] == ["yaolao", "elder_zhang"]
    related = ask("relationships", "药老")["relationships"]
    assert [(r["from"], r["to"], r["type"], r["chapter"]) for r in related] == [
        ("linfeng", "yaolao", "师徒", 1)
    ]
    assert [(one["content"], one["planted"]) for one in ask("loops")["loops"]] == [("戒指里是谁", 1)]
    assert [one["content"] for one in ask("promises")["promises"]] == ["三年之约"]
    assert [(one["content"], one["broken"]) for one in ask("rules")["rules"]] == [("异火不可相融", 1)]
    assert [one["chapter"] for one in ask("appearances", "药老")["appearances"]] == [1]
    assert [(one["time"], one["location"]) for one in ask("timeline")["timeline"]] == [("前一夜", "后山")]
    assert ask("signals")["chapters"][0]["hook_type"] == "危机钩"

    state = json.loads(book.paths.state.read_bytes())
    assert state["chapter_meta"]["0001"]["hook"] == meta["hook"]
    assert state["protagonist_state"]["power"]["realm"] == "斗师"
    assert state["strand_tracker"]["last_fire_chapter"] == 1
    summary = book.paths.summary(1).read_text(encoding="utf-8")
    assert summary.startswith("---\nchapter: 0001\n")
    assert all(
        part in summary for part in ("## 剧情摘要\n林风拜师。", "[埋设] 戒指里是谁", "## 承接点\n天亮出发")
    )
    assert "三年之约" in book.paths.memory.read_text(encoding="utf-8")
    with Project.reading(book.root) as project, project.ledger.searching(write=False) as store:
        ids = {hit.id for hit in store.search("林风")}
    assert {"ch0001_summary", "ch0001_s1"} <= ids


@pytest.mark.parametrize(("confidence", "warnings"), [(0.81, 0), (0.8, 1), (0.5, 1)])
def test_a_likely_name_is_adopted(book, confidence, warnings):
    book.commit(1, {"entity_deltas": CAST})
    made = book.commit(2, doubtful(confidence))
    assert (made["status"], len(made["warnings"]), mood(book, "药老")) == ("accepted", warnings, "欣慰")


def test_the_author_can_overturn_a_warning(book):
    book.commit(1, {"entity_deltas": CAST})
    book.commit(2, doubtful(0.6))
    assert book.run("resolve", 2, "那位前辈", "--to", "张长老")["warnings"] == []
    assert (mood(book, "药老"), mood(book, "张长老")) == (None, "欣慰")


@pytest.mark.parametrize(
    ("choice", "who"), [(["--to", "张长老"], "张长老"), (["--new", "海波东"], "海波东"), (["--ignore"], None)]
)
def test_a_pending_name_rejects_until_it_is_resolved(book, choice, who):
    book.commit(1, {"entity_deltas": CAST})
    assert book.commit(2, doubtful(0.49), code=3)["status"] == "rejected"
    [pending] = book.run("query", "pending")["pending"]
    assert (pending["chapter"], pending["context"]) == (2, "那位前辈笑了笑。")
    assert [one["name"] for one in pending["candidates"]] == ["药老", "张长老"]
    assert mood(book, "药老") is None

    assert book.run("resolve", 2, "那位前辈", *choice)["status"] == "accepted"
    assert book.commit(2, doubtful(0.3))["status"] == "accepted", "The ruling outlives a second reading."
    names = [one["name"] for one in book.run("query", "entities")["entities"]]
    assert [name for name in names if mood(book, name)] == [who] * bool(who)
    assert book.run("query", "pending")["pending"] == []


def test_an_alias_that_two_share_is_asked_about(book):
    book.commit(1, {"entity_deltas": CAST})
    book.commit(2, {"state_deltas": [change("老头", "mood", "欣慰")]}, code=3)
    assert "药老" in book.run("resolve", 2, "老头", "--to", "老头", code=1)["stderr"]


@pytest.mark.parametrize("verdict", [{"blockers": 1}, {"missed": ["拜师"]}, {"pending": [{"mention": "他"}]}])
def test_a_rejected_commit_books_nothing(book, verdict):
    made = book.commit(1, {"entity_deltas": CAST, "summary_text": "拜师"}, code=3, **verdict)
    assert len(made["reasons"]) == 1
    assert book.run("query", "entity", "药老")["matches"] == []
    assert book.run("status")["chapters"][0]["state"] == "rejected"
    assert not book.paths.summary(1).exists()


def test_a_wrong_artifact_is_named_and_nothing_is_written(book):
    said = book.commit(1, {}, blockers="两个", code=1)["stderr"]
    assert "review_results.json" in said and "blocking_count" in said
    assert not book.paths.commit(1).exists()


def test_the_example_in_the_specification_commits_with_its_one_warning(book, shared, tmp_path):
    page = next((shared / "spec").glob("002*")).read_text(encoding="utf-8")
    example = json.loads(re.findall(r"```json\n(.*?)```", page, re.S)[1])
    book.commit(1, {"entity_deltas": [*CAST, person("xiaoyan", "萧炎")]})
    made = book.run("commit", 2, "--artifacts", write_artifacts(tmp_path / "example", example))
    assert (made["status"], len(made["warnings"])) == ("accepted", 1)
    assert book.run("query", "entity", "萧炎")["matches"][0]["state"] == {"realm": "斗师"}
    assert book.run("query", "relationships", "红衣女子")["relationships"][0]["type"] == "相识"
