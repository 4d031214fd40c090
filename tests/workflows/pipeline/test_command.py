"""Every spelling of the command, and what it refuses before any call."""

import io
import json
import signal

import pytest

from tests.support.books import command, contents
from tests.support.model_server import Reply
from tests.support.pty import KEYS, terminal
from tests.workflows.pipeline.chapters import STEPS, plant, text
from webnovel_tui.cli.main import main
from webnovel_tui.storage import userconfig
from webnovel_tui.workflows.pipeline.options import parse_duration, parse_stages
from webnovel_tui.workflows.project import Project

SHORT = "写一本悬疑，共1章，每章400字"
PLANNING = ["init_book", "plan_beats", "plan_timeline", "plan_outlines", "plan_additions"]


def state(root):
    return json.loads((root / "meta" / "pipeline.json").read_bytes())


def test_one_prompt_makes_and_delivers_a_book_in_the_default_folder(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["--pipeline", "--prompt", SHORT]) == 0
    root = tmp_path / "output" / "novel"
    assert model.templates == [*PLANNING, *STEPS, "second_look"]
    assert state(root)["completed"] == ["write", "review", "rewrite", "deliver"]
    made = contents(root)
    names = (
        "review-summary.md",
        "delivery_log.md",
        "delivery_log.jsonl",
        "writing_assets.json",
        "resource_ledger.json",
    )
    assert all(made[name] for name in (*(f"meta/{name}" for name in names), "book_world.json"))
    (delivered,) = map(json.loads, made["meta/delivery_log.jsonl"].splitlines())
    assert "1号渡口" in delivered["completion"]["state_changes"][0]
    assert all(name in made for name in delivered["artifacts"])
    prose, model.requests = text(root, 1), []
    for again in (
        ["--diag"],
        ["--pipeline", "--prompt", SHORT],
        ["--headless", "--prompt", SHORT],
        ["--pipeline", "--restart"],
    ):
        assert main(again) == 0
    assert (model.templates, text(root, 1), state(root)["prompt"]) == ([], prose, "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize("piped", [False, True])
def test_the_prompt_comes_from_a_file_or_standard_input(run, root, tmp_path, monkeypatch, encoding, piped):
    (path := tmp_path / "要求.md").write_bytes("主角从边陲小城起步\r\n不要后宫\r\n".encode(encoding))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes()), encoding="ascii"))
    run("--prompt-file", "-" if piped else path, "--stages", "deliver")
    assert state(root)["prompt"] == "主角从边陲小城起步\n不要后宫"


def test_a_new_stage_list_resets_progress_and_keeps_the_prompt(run, root):
    prompt = state(root)["prompt"]
    result = run("--stages", "write,deliver", "--write-to", 4)
    assert (result["skipped"], result["calls"], result["chapters"]) == (
        [],
        STEPS,
        {"write": [4], "deliver": [4]},
    )
    assert (state(root)["completed"], state(root)["prompt"]) == (["write", "deliver"], prompt)


def test_the_old_spellings_take_a_range_a_budget_and_a_role(root, model, monkeypatch):
    for number in (1, 2):
        plant(root, number, "这里有个穿帮。")
    for name in model.env:
        monkeypatch.delenv(name)
    models = {
        name: {"model": f"openai/{name}", "api_base": model.url, "api_key": "k"} for name in ("usual", "boss")
    }
    userconfig.update("models", {"models": models, "roles": {"planner": {"model": "boss"}}})
    monkeypatch.chdir(root)
    assert main(["--review-existing", "--from", "2", "--to", "8", "--budget", "5m"]) == 0
    assert main(["--rewrite-existing", "--from", "2", "--to", "8", "--role", "coordinator"]) == 0
    asked = [(request.template, request.body["model"]) for request in model.requests]
    assert asked == [
        ("second_look", "usual"),
        ("fix", "boss"),
        ("second_look", "usual"),
        ("extract", "usual"),
    ]
    assert ["穿帮" in text(root, number) for number in (1, 2)] == [True, False]


def test_a_chapter_that_outlasts_its_budget_stops_the_stage(run, root, model):
    plant(root, 2, "多了一句。")
    model.script(Reply(stall_at=5))
    assert run("--stages", "review", "--budget", "200ms", code=3)["error_code"] == "llm.out_of_time"
    assert run("--stages", "review")["chapters"] == {"review": [2]}
    assert model.requests[0].text == model.requests[1].text


@pytest.mark.parametrize(
    ("words", "key"),
    [
        ("--stages write,publish", "pipeline.unknown_stage"),
        ("--stages ,", "pipeline.unknown_stage"),
        ("--stages write,write", "pipeline.stage_twice"),
        ("--from 8 --to 3", "pipeline.backwards"),
        ("--prompt 甲 --prompt-file 乙.md", "cli.wrong_usage"),
        ("--prompt=", "pipeline.empty_prompt"),
        ("--stages cocreate,write", "pipeline.no_terminal"),
        ("--budget soon", "pipeline.bad_duration"),
        ("--cap 20", "llm.bad_cap"),
        ("--role cook", "pipeline.unknown_role"),
        ("--rounds 0", "pipeline.bad_rounds"),
        ("--write-to -1", "cli.wrong_usage"),
        ("--review-existing --stages write", "pipeline.alias_and_stages"),
        ("--diag --restart", "cli.wrong_usage"),
        ("--withdraw", "pipeline.withdraw_alone"),
        ("", "pipeline.no_prompt"),
    ],
)
def test_wrong_usage_makes_no_call_and_no_folder(model, tmp_path, capsys, words, key):
    assert command(capsys, tmp_path / "new", "pipeline", *words.split(), code=2)["error_code"] == key
    assert not (model.requests or (tmp_path / "new").exists())


def test_with_no_model_only_delivery_runs(root, tmp_path, capsys):
    assert (
        command(capsys, tmp_path / "new", "pipeline", "--prompt", SHORT, code=3)["error_code"]
        == "llm.no_model"
    )
    assert not (tmp_path / "new").exists()
    assert command(capsys, root, "pipeline", "--stages", "deliver")["completed"] == ["deliver"]


@pytest.mark.parametrize("damage", [b'{"stages": ["wri', b"", b"[]", b'{"completed": 3}'])
def test_a_corrupt_state_is_left_alone_until_restart(run, root, damage):
    (root / "meta" / "pipeline.json").write_bytes(damage)
    before = contents(root)
    for words in ([], ["--diag"]):
        refused = run(*words, code=1)
        assert "--restart" in refused["error"] and not refused["calls"]
    assert contents(root) == before
    assert run("--restart", "--write-to", 3)["calls"] == []


def test_a_second_run_is_refused_and_diag_still_answers(run, root):
    with Project.writing(root):
        before = contents(root / "meta")
        assert not run("--restart", code=3)["calls"]
        assert run("--diag")["drift"] is False
        assert contents(root / "meta") == before


def test_stages_and_durations_as_an_input_method_types_them():
    assert parse_stages("Write， review、deliver") == ("write", "review", "deliver")
    durations = ("90", "５ｍ", "1h30m", "1.5h", "5分钟", "1分 30秒")
    assert list(map(parse_duration, durations)) == [90, 300, 5400, 5400, 300, 90]


def test_cocreation_on_a_terminal_leads_into_a_run_that_ctrl_c_stops(model, tmp_path, capsys):
    root = tmp_path / "novel"
    model.script(Reply(stall_at=30), template="draft")
    with terminal("--pipeline", "--stages", "cocreate,write,review,rewrite,deliver", "--book", root) as term:
        for question, answer in (
            ("一句话就行", "渡口悬疑"),
            ("2. 退隐的捕快", "2"),
            ("2. 共60章", "1"),
            ("还有要改", ""),
        ):
            term.see(question)
            term.send(answer, KEYS["enter"])
        term.see("[写作 1/2", "30 字")
        term.process.send_signal(signal.SIGINT)
        assert term.wait() == 3
        assert "再运行一次会接着做" in term.screen()
    assert state(root)["prompt"] == "渡口悬疑，退隐的捕快，共2章，每章400字"
    resumed = command(capsys, root, "pipeline", "--stages", "cocreate,write,review,rewrite,deliver")
    assert (resumed["skipped"], resumed["unread"]) == (["cocreate"], [1, 2])
    assert "\r" not in resumed["stderr"] and "[写作 2/2" in resumed["stderr"]
