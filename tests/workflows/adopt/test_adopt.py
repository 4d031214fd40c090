import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from tests.support.books import command, commit, contents
from tests.support.legacy import ROWS, insert, old_book, upgrade, write
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.job import Job
from webnovel_tui.storage.lock import BookLock
from webnovel_tui.workflows.adopt.plan import prepare
from webnovel_tui.workflows.adopt.run import carry_out
from webnovel_tui.workflows.project import Project


def state(ask, name, *at):
    return [match["state"] for match in ask("query", "entity", name, *at)["matches"]]


def states(ask):
    return [chapter["state"] for chapter in ask("status")["chapters"]]


def test_it_asks_first(root, ask):
    before = contents(old_book(root))
    assert "已完成 3 章" in ask("adopt", code=3)["error"]
    assert contents(root) == before
    assert ask("adopt", "--yes", "--published", 2)["chapters"] == 3
    assert [chapter["published"] for chapter in ask("status")["chapters"]] == [True, True, False]
    adopted = contents(root)
    assert ask("adopt")["status"] == "unchanged"
    assert contents(root) == adopted


def test_a_v5_book_keeps_its_history_and_its_bytes(root, ask):
    before = contents(old_book(root))
    ask("adopt", "--yes")
    for path, data in before.items():
        assert (root / (f".story-system/adopted/{path[1:]}" if path[0] == "." else path)).read_bytes() == data
    assert states(ask) == ["committed"] * 3
    assert state(ask, "阿禾", "--at", 1) == [{"location": "渡口"}]
    assert state(ask, "阿禾") == [{"location": "船上"}]
    assert state(ask, "老艄公") == [{"age": 60}]
    assert state(ask, "老艄公", "--at", 1) == []
    ties = [ask("query", "relationships", "阿禾", "--at", at)["relationships"] for at in (1, 2, 3)]
    assert [[tie["type"] for tie in found] for found in ties] == [[], ["主顾"], ["敌对"]]
    with Project.reading(root) as project:
        assert len(project.ledger.history("ahe")) == 2
        assert project.ledger.scenes(1)[0].summary == "当簪"


def test_an_alias_holds_from_its_first_use_and_outlives_a_recommit(root, ask):
    old_book(root)
    ask("adopt", "--yes")
    assert not state(ask, "夜枭", "--at", 2)
    assert state(ask, "船老大", "--at", 2)
    with Project.writing(root) as project:
        commit(project, 3)
    assert state(ask, "夜枭", "--at", 3)


def test_a_book_upgraded_midway(root, ask):
    upgrade(old_book(root))
    ask("adopt", "--yes")
    assert states(ask) == [*["committed"] * 4, "draft"]
    assert state(ask, "阿禾", "--at", 3) == [{"location": "船上"}]
    assert state(ask, "阿禾") == [{"location.current": "对岸"}]
    assert ask("query", "entity", "shaogong", "--at", 2)["matches"][0]["name"] == "老艄公"
    assert ask("query", "loops")["closed"] == [
        {"content": "发簪的来历", "planted": 1, "closed": 4, "note": ""}
    ]
    assert json.loads((root / ".story-system/commits/chapter_004.commit.json").read_bytes())["theirs"] == 1


def test_loops_from_summaries_join_those_of_the_state_file(root, ask):
    summaries = {
        1: "## 剧情摘要\n当簪\n## 伏笔\n- [埋设] 那支发簪的来历\n- [埋设] 对岸是谁点的火把\n",
        2: "## 剧情摘要\n上船\n## 伏笔\n- [埋设] 无\n- [回收] 从没提过的事\n",
        3: "## 剧情摘要\n到岸\n## 伏笔\n- [回收] 对岸点火把的是谁\n",
    }
    old_book(root, summaries=summaries)
    retired = {"content": "船钱", "status": "resolved", "added_chapter": "第2章", "resolved_chapter": 3}
    write(root / ".webnovel" / "archive" / "plot_threads.json", [{"archived_at": "x", "thread": retired}])
    ask("adopt", "--yes")
    loops = ask("query", "loops")
    assert [loop["content"] for loop in loops["loops"]] == ["发簪的来历"]
    assert [tuple(loop.values())[:3] for loop in loops["closed"]] == [
        ("对岸是谁点的火把", 1, 3),
        ("船钱", 2, 3),
    ]


def test_debts_waivers_scores_and_what_the_author_marked_wrong(root, ask):
    payments = [(1, "partial_payment", 0.25, 3)] * 2
    old_book(
        root,
        chase_debt=[
            (1, "coolpoint", 1.0, 0.6, 1, 2, "overdue"),
            (2, "micropayoff", 1, 1, 1, 9, "written_off"),
        ],
        debt_events=[(1, "interest_accrued", 0.1, 2), *payments],
        override_contracts=[(7, 2, "SOFT_HOOK_STRENGTH", "过渡章", "fulfilled")],
        review_metrics=[(2, 2, 70), (1, 3, 90)],
        invalid_facts=[("relationship", "2", "confirmed"), ("entity", "ahe", "pending")],
    )
    ask("adopt", "--yes")
    owed = [ask("query", "debts", "--at", at) for at in (1, 2, 3)]
    assert [found["debts"][0]["amount"] for found in owed] == pytest.approx([1, 1.1, 0.6])
    assert [found["debts"][1]["status"] for found in owed] == ["active", "active", "written_off"]
    assert owed[2]["waivers"] == [{"chapter": 2, "what": "SOFT_HOOK_STRENGTH", "reason": "过渡章"}]
    assert [row["score"] for row in ask("query", "signals")["chapters"]] == [90, 70, 90]
    assert [tie["type"] for tie in ask("query", "relationships", "阿禾")["relationships"]] == ["主顾"]


def test_a_state_that_returns_within_a_chapter_and_a_relationship_that_ends(root, ask):
    there_and_back = [("渡口", "船上"), ("船上", "渡口"), ("渡口", "船上")] * 2
    old_book(
        root,
        state_changes=[(at, "ahe", "location", *move, 1) for at, move in enumerate(there_and_back)],
        relationship_events=[("shaogong", "ahe", "敌对", "remove", 3)],
    )
    ask("adopt", "--yes")
    assert state(ask, "阿禾", "--at", 1) == [{"location": "船上"}]
    assert ask("query", "relationships", "阿禾")["relationships"] == []


def test_names_left_open_are_asked_and_their_chapter_stays_accepted(root, ask):
    pending = [
        {"chapter": 3, "mention": name, "candidates": [{"id": "shaogong"}]} for name in ("他", "对岸的人")
    ]
    old_book(root, {"disambiguation_pending": pending})
    ask("adopt", "--yes")
    assert ask("resolve", 3, "他", "--to", "老艄公")["status"] == "accepted"
    assert [item["mention"] for item in ask("query", "pending")["pending"]] == ["对岸的人"]
    assert states(ask) == ["committed"] * 3


def test_what_only_the_state_file_knows(root, ask):
    known = {
        "protagonist_state": {"name": "阿禾", "power": {"realm": "三流", "layer": 1}},
        "relationships": {"夜枭": {"affection": 10}, "表哥": {"hatred": 5}},
        "world_settings": {"factions": ["漕帮"], "locations": [{"name": "黑水渡"}]},
        "their_own_key": [1],
    }
    old_book(root, known)
    ask("adopt", "--yes")
    assert state(ask, "阿禾") == [{"location": "船上", "power.realm": "三流"}]
    assert state(ask, "阿禾", "--at", 2) == [{"location": "船上"}]
    assert state(ask, "老艄公")[0]["关系.affection"] == 10
    assert state(ask, "表哥") and state(ask, "漕帮") and state(ask, "黑水渡")
    assert json.loads((root / ".webnovel/state.json").read_bytes())["their_own_key"] == [1]


@pytest.mark.parametrize("junk", [None, "文字", 7, [None, "x", {"chapter": "?"}], {"0001": 3, "x": {"": []}}])
def test_a_state_file_of_any_shape(root, ask, junk):
    keys = "plot_threads chapter_meta strand_tracker relationships world_settings entity_state progress"
    more = "protagonist_state disambiguation_pending disambiguation_warnings"
    old_book(root, dict.fromkeys(f"{keys} {more}".split(), junk))
    ask("adopt", "--yes")
    assert state(ask, "主角")[0]["location"] == "船上"


def test_a_book_with_nothing_written(root, ask):
    write(root / ".webnovel" / "state.json", {"project_info": {"title": "空"}})
    assert ask("adopt", "--yes")["chapters"] == 0
    assert ask("doctor")["healthy"]


def test_rows_still_in_the_write_ahead_log_come_over(root, tmp_path, ask):
    live = old_book(tmp_path / "live")
    with closing(sqlite3.connect(live / ".webnovel" / "index.db", isolation_level=None)) as db:
        db.execute("pragma journal_mode = wal")
        db.execute("insert into aliases values ('小禾', 'ahe')")
        shutil.copytree(live, root, ignore=shutil.ignore_patterns("*-shm"))
    ask("adopt", "--yes")
    assert state(ask, "小禾")


def test_a_damaged_only_record_is_refused_and_a_missing_one_is_said(root, ask):
    index = old_book(root) / ".webnovel" / "index.db"
    index.write_bytes(index.read_bytes()[:5000])
    before = contents(root)
    assert ask("adopt", "--yes", code=1)["error_code"] == "adopt.only_record_damaged"
    assert not ask("doctor", code=1)["healthy"]
    assert contents(root) == before
    index.unlink()
    assert "index.db" in ask("adopt", "--yes")["warnings"][0]
    assert ask("query", "loops")["loops"]


def test_a_corrupt_commit_is_named_and_left_alone(root, ask):
    path = upgrade(old_book(root)) / ".story-system/commits/chapter_004.commit.json"
    path.write_bytes(b'{"meta": ')
    assert "chapter_004" in ask("adopt", "--yes")["warnings"][0]
    assert path.read_bytes() == b'{"meta": '
    assert state(ask, "阿禾") == [{"location": "船上"}]


def test_nothing_is_adopted_under_another_writer(root, ask):
    plan = prepare(old_book(root), Job())
    insert(root, aliases=[("小禾", "ahe")])
    with pytest.raises(NeedsAuthor, match="别的程序"):
        carry_out(plan, Job())
    lock = BookLock(plan.book.paths.lock)
    lock.acquire(0)
    ask("adopt", "--yes", code=3)
    lock.release()
    assert plan.book.foreign


def test_our_own_book_without_its_book_toml_only_gets_that_back(root, ask):
    old_book(root)
    ask("adopt", "--yes")
    record = contents(root / ".story-system/commits")
    (root / "book.toml").unlink()
    assert ask("doctor", code=1)["findings"][0]["code"] == "config_lost"
    ask("adopt", "--yes")
    assert contents(root / ".story-system/commits") == record
    assert state(ask, "禾姑娘") == [{"location": "船上"}]


class Killed(BaseException):
    pass


def adopt_until_killed(root, monkeypatch, writes):
    """Whether it finished before the given rename or deletion."""
    steps = count()

    def dying(real):
        def step(*args, **options):
            if next(steps) >= writes:
                raise Killed
            return real(*args, **options)

        return step

    with monkeypatch.context() as patch:
        for name in ("replace", "rename", "unlink"):
            patch.setattr(Path, name, dying(getattr(Path, name)))
        try:
            carry_out(prepare(root, Job()), Job())
        except Killed:
            return False
    return True


def knowledge(root):
    with Project.reading(root) as project:
        facts = [project.ledger.facts(number) for number in range(6)]
        return facts, [chapter.state for chapter in project.chapters()]


def test_killed_at_any_write_it_comes_out_the_same(tmp_path, monkeypatch, capsys):
    original = upgrade(old_book(tmp_path / "original", summaries={1: "## 剧情摘要\n当簪"}))
    before = contents(original)
    results = []
    for writes in count():
        root = shutil.copytree(original, tmp_path / str(writes))
        finished = adopt_until_killed(root, monkeypatch, writes)
        committed = (root / "book.toml").exists()
        command(capsys, root, "adopt", "--yes")
        results.append(knowledge(root))
        archived = contents(root / ".story-system" / "adopted")
        assert archived == {path[1:]: data for path, data in before.items() if path[0] == "."}
        # From here on it is an ordinary replay.
        if finished or (committed and not (root / ".webnovel" / "damaged").exists()):
            break
    assert writes > 20
    assert all(result == results[-1] for result in results)


def test_the_other_tool_may_work_on_after_an_interruption(root, capsys):
    upgrade(old_book(root))
    job = Job(lambda event: job.cancel() if event.done == 2 and "写入" in event.text else None)
    with pytest.raises(NeedsAuthor):
        carry_out(prepare(root, Job()), job)
    ask = partial(command, capsys, root)
    assert "adoption_cut_short" in [finding["code"] for finding in ask("doctor")["findings"]]
    insert(root, state_changes=[(len(ROWS["state_changes"]) + 1, "ahe", "health", None, "受寒", 1)])
    ask("adopt", "--yes")
    assert state(ask, "阿禾", "--at", 1) == [{"location": "渡口", "health": "受寒"}]
    assert (root / ".story-system" / "adopted-2" / "webnovel" / "index.db").exists()
