"""A changed or deleted artifact is noticed, and reopens only its own work."""

import json

import pytest

from tests.support.books import command, commit, contents, new_book, person
from tests.support.model_server import Reply
from tests.workflows.pipeline.chapters import append, plant, text
from webnovel_tui.book import labels
from webnovel_tui.book.book import Book
from webnovel_tui.cli.main import main
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project


def drifted(run, root):
    before = contents(root)
    found = run("--diag", code=1)
    assert contents(root) == before and not found["calls"]
    return [one["stage"] for one in found["stages"] if one["status"] == "drifted"]


def delivered(root):
    return [
        json.loads(line)["chapter"] for line in (root / "meta/delivery_log.jsonl").read_bytes().splitlines()
    ]


@pytest.mark.parametrize(
    ("pattern", "stage"),
    [
        ("正文/第0002章*", "write"),
        ("审查报告/第2章复审*", "review"),
        ("meta/review-summary.md", "review"),
        ("meta/delivery_log.md", "deliver"),
        ("meta/delivery_log.jsonl", "deliver"),
        ("meta/delivery_snapshots/ch0002*", "deliver"),
    ],
)
def test_a_deleted_artifact_comes_back_at_no_cost(run, root, pattern, stage):
    (path,) = root.glob(pattern)
    prose = contents(root / "正文")
    path.unlink()
    assert drifted(run, root)[0] == stage
    result = run("--write-to", 3)
    assert stage not in result["skipped"] and result["calls"] == []
    assert path.exists() and contents(root / "正文") == prose
    run("--diag")


def test_an_edited_chapter_alone_is_read_reviewed_and_delivered_again(run, root):
    append(root, 2, "陈望来到了盐仓。")
    edited = text(root, 2)
    assert drifted(run, root) == ["write", "review", "rewrite", "deliver"]
    result = run("--write-to", 3)
    assert result["calls"] == ["extract", "second_look"]
    assert text(root, 2) == edited and delivered(root) == [1, 2, 3, 2]
    assert "盐仓" in (root / "meta/delivery_log.jsonl").read_text(encoding="utf-8").splitlines()[-1]


def test_other_line_endings_are_no_drift_and_a_note_in_a_report_is_kept(run, root):
    book = Book(root)
    report = root / "审查报告" / "第2章复审报告.md"
    for path in (book.path_for(2), report):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    run("--diag")
    report.write_bytes(report.read_bytes() + "我的批注".encode())
    assert drifted(run, root) == ["review"]
    assert run("--write-to", 3)["calls"] == []
    assert "我的批注" in book.history.versions(book.history_key(report))[0].text()


def test_new_chapters_reopen_the_later_stages_even_if_the_run_stops(run, root):
    assert run("--write-to", 6, code=3)["completed"] == ["rewrite"]
    assert [one["status"] for one in run("--diag")["stages"]] == ["invalid", "stale", "verified", "stale"]
    assert run()["chapters"] == {"review": [4, 5], "deliver": [4, 5]}


def test_an_interrupted_review_goes_on_where_it_was(run, root, model):
    for number in (1, 2, 3):
        plant(root, number, f"第{number}处改动。")
    model.script(Reply(), Reply(status=401))
    assert run("--stages", "review", code=1)["chapters"] == {"review": [1]}
    assert run("--stages", "review")["calls"] == ["second_look"] * 2


def test_the_second_look_sees_both_neighbours(run, root, model):
    plant(root, 2, "多了一句。")
    run("--stages", "review")
    material = model.requests[-1].user
    assert "1号渡口的灯" in material.split("【上一章的结尾】")[1].split("【")[0]
    assert "来到了3号渡口" in material.split("【下一章的开头】")[1].split("【")[0]


def test_delivery_holds_back_what_is_unaccepted_and_takes_numbers_of_any_width(tmp_path, model, capsys):
    root = new_book(tmp_path / "long").root
    with Project.writing(root) as project:
        for number in (99, 100, 1000):
            commit(project, number)
        commit(project, 1001, blockers=1)
        commit(project, 1002, "# 第1002章\n\n这里有个穿帮。\n")
        project.book.write_chapter(98, "# 第98章\n\n导入的一章。\n", "test")
        commit_actions.commit_imported(project, numbers=[98])
    result = command(capsys, root, "pipeline", "--stages", "review,deliver")
    assert result["chapters"] == {"review": [99, 100, 1000, 1002], "deliver": [99, 100, 1000]}
    log = (root / "meta/delivery_log.md").read_text(encoding="utf-8")
    assert all(f"第 {number} 章没有交付" in log for number in (98, 1001, 1002))
    named = command(capsys, root, "pipeline", "--stages", "review,deliver", "--to", 98)
    assert named["chapters"] == {"review": [98], "deliver": [98]}


def test_a_run_that_writes_does_not_pay_to_review_a_long_backlog(project, model, capsys, monkeypatch):
    monkeypatch.setattr("webnovel_tui.workflows.pipeline.options.RECENT", 2)
    for number in (1, 2, 3):
        commit(project, number)
    project.close()
    assert command(capsys, project.book.root, "pipeline")["chapters"]["review"] == [2, 3]
    assert command(capsys, project.book.root, "pipeline", "--stages", "review")["chapters"] == {"review": [1]}


def test_delivery_adds_places_to_the_world_and_keeps_the_authors_changes(project, capsys):
    root, path = project.book.root, project.book.paths.world
    commit(project, 1, people=[person("yancang", "盐仓", "地点"), person("caobang", "漕帮", "势力")])
    project.close()
    command(capsys, root, "pipeline", "--stages", "deliver")
    world = json.loads(path.read_bytes())
    assert [[each["name"] for each in world[kind]] for kind in ("places", "factions")] == [["盐仓"], ["漕帮"]]
    path.write_text(json.dumps(world | {"places": [], "map_notes": ["北高南低"]}), encoding="utf-8")
    with Project.writing(root) as again:
        commit(again, 2, people=[person("dukou", "渡口", "地点")])
    command(capsys, root, "pipeline", "--stages", "deliver")
    world = json.loads(path.read_bytes())
    assert ([each["name"] for each in world["places"]], world["map_notes"]) == (["渡口"], ["北高南低"])


@pytest.mark.parametrize("language", ["zh", "en"])
def test_new_numbers_and_names_keep_what_was_paid_for_and_accepted(run, root, capsys, monkeypatch, language):
    monkeypatch.setenv("WEBNOVEL_LANG", language)
    plant(root, 2, "这一段很拖沓。")
    (root / "审查报告/第2章复审报告.md").unlink()
    assert run("--stages", "review")["calls"] == ["second_look"]
    run("--accept", 2)

    def spent():
        return {one["chapter"]: one["calls"] for one in command(capsys, root, "costs")["groups"]}

    before = spent()
    command(capsys, root, "chapter", "move", 2, "--to", 3)
    command(capsys, root, "rename", "陈望", "陈旺", "--yes")
    assert spent() == before | {2: before[3], 3: before[2]} != before
    report = (root / "审查报告/第3章复审报告.md").read_text(encoding="utf-8")
    assert "3" in report.partition("\n")[0] and "这里拖沓" in report
    assert run("--stages", "review,rewrite")["calls"] == []
    command(capsys, root, "chapter", "delete", 3, "--yes")
    assert spent()[0] == before[2]


def test_messages_count_chapters_as_readers_do(run, root, capsys):
    book = Book(root)
    book.identities.assign([], {1: "楔子", 5: "第9章"})
    assert labels.listed(book, [1, 2, 3, 4, 5, 6]) == "楔子、1-3、9-10"
    assert [book.identities.place(shown) for shown in (1, 3, 10)] == [2, 4, 6]
    main(["pipeline", "--book", str(root), "--accept", "2", "3"])
    main(["costs", "--book", str(root)])
    said = capsys.readouterr().out
    assert "已收下第 1-2 章" in said and "楔子" in said and "第3章" not in said
