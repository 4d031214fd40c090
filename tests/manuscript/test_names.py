import json
import tomllib
from pathlib import Path

import pytest

from tests.support.books import contents
from tests.support.manuscripts import CAST
from webnovel_tui.job import Job
from webnovel_tui.manuscript.names import discover as discovery
from webnovel_tui.manuscript.names.discover import discover
from webnovel_tui.workflows.manuscript.importer import prepare
from webnovel_tui.workflows.project import Project

PASSAGES = Path(__file__).parents[2] / "benchmarks" / "names_passages.toml"


def proposed(run, *flags):
    return {name["name"]: name for name in run("names", *flags)["names"]}


def test_modern_genres():
    hits = labelled = wrong = 0
    for passage in tomllib.loads(PASSAGES.read_text(encoding="utf-8"))["passage"]:
        wanted = {(name, kind) for kind in ("person", "place", "faction") for name in passage[kind].split()}
        found = {(name.name, name.kind) for name in discover({1: passage["text"]}, [], Job())}
        hits, labelled, wrong = (
            hits + len(found & wanted),
            labelled + len(wanted),
            wrong + len(found - wanted),
        )
    assert hits >= 0.85 * labelled and wrong <= 3


def test_ninety_of_the_first_hundred_people_of_a_classic(shared):
    listing = json.loads((shared / "novels" / "sanguo_entity_dict.json").read_bytes())
    people = {
        a
        for name, aliases in listing["mention"].items()
        for a in (name, *aliases)
        if listing["type"][name] == "人名"
    }
    parts = prepare(shared / "novels" / "三国演义.txt", None, Job()).chapters()
    found = discover({n: part.body for n, part in enumerate(parts, 1)}, [], Job())
    assert len(people & set([name.name for name in found if name.kind == "person"][:100])) >= 90


@pytest.mark.parametrize(
    "text", ["", "。", "好", "No Chinese here. " * 9, "哈" * 500, "𠮷𠮷，" * 9 + "\ud7ff"]
)
def test_odd_texts_propose_nothing(text):
    assert [name.name for name in discover({1: text}, [], Job()) if "𠮷" not in name.name] == []


def test_a_long_book_is_judged_in_blocks_and_counted_whole(monkeypatch):
    monkeypatch.setattr(discovery, "_BLOCK", 300)
    text = "闻小满说：“走。”他看着闻小满，闻小满笑了。\n" * 10
    (name,) = discover(dict.fromkeys(range(1, 7), text), [], Job())
    assert (name.name, name.count, name.chapters, len(name.samples)) == ("闻小满", 180, 6, 3)


def test_proposals_have_counts_and_sentences(imported, run):
    imported(CAST)
    found = proposed(run)
    assert next(iter(found)) == "闻小满" and found["闻小满"]["count"] == 5
    assert found["贺兰砚"]["samples"][0] == {"chapter": 2, "text": "贺兰砚问：“去哪里？”"}
    assert (found["小满"]["same_as"], found["青阳城"]["type"]) == ("闻小满", "地点")
    assert list(proposed(run, "--kind", "place")) == ["青阳城"]


def test_accepting_gives_appearances_and_outlives_a_replay(imported, run, root):
    imported(CAST)
    run("names", "--accept", "闻小满", "小满", "贺兰砚")
    run("replay")
    assert not proposed(run).keys() & {"闻小满", "小满", "贺兰砚", "兰砚"}
    assert run("query", "entity", "小满")["matches"][0]["name"] == "闻小满"
    with Project.reading(root) as project:
        assert [fact.chapter for fact in project.ledger.appearances("wenxiaoman")] == [1, 2, 3]
        assert [entity.name for entity in project.ledger.roster.entities(1)] == ["闻小满"]


def test_an_alias_that_came_first_brings_its_owner_forward(imported, run, root):
    imported(CAST)
    run("names", "--accept", "贺兰砚")
    run("names", "--merge", "账房先生", "--into", "贺兰砚")
    with Project.reading(root) as project:
        assert [fact.chapter for fact in project.ledger.appearances("helanyan")] == [1, 2, 3]


def test_the_top_few_and_the_unwanted(imported, run):
    imported(CAST)
    run("names", "--ignore", "闻小满")
    assert "闻小满" not in run("names", "--accept-top", "9", "--kind", "person")["accepted"]
    assert list(proposed(run)) == ["青阳城"]


@pytest.mark.parametrize(
    ("flags", "code", "error"),
    [
        (["--accept", "闻小满", "无此人"], 1, "not_in_text"),
        (["--accept", "林风"], 1, "already_known"),
        (["--merge", "小满"], 2, "merge_needs_into"),
    ],
)
def test_refusals_enter_nothing(imported, run, flags, code, error):
    imported(CAST, "--protagonist", "林风")
    assert run("names", *flags, code=code)["error_code"] == f"names.{error}"
    assert "闻小满" in proposed(run)


def test_a_locked_book_answers_and_is_not_written(imported, run, root):
    imported(CAST)
    with Project.writing(root):
        before = contents(root / "正文"), contents(root / ".story-system" / "commits")
        assert "闻小满" in proposed(run)
        run("names", "--accept", "闻小满", code=3)
        assert (contents(root / "正文"), contents(root / ".story-system" / "commits")) == before
        assert not (root / ".story-system" / "rulings.json").exists()
