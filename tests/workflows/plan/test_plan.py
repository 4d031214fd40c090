import json
import subprocess
import sys

import pytest

from tests.support.model_server import Reply
from tests.support.novelist.plan_outlines import section
from tests.support.novelist.plan_timeline import rows
from webnovel_tui.cli.main import main
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.storage import files
from webnovel_tui.workflows.plan import forms
from webnovel_tui.workflows.plan.planner import Planner
from webnovel_tui.workflows.plan.run import plan_volume
from webnovel_tui.workflows.plan.volume import VolumeFiles, span_of
from webnovel_tui.workflows.project import Project


@pytest.fixture
def gateway(book, model, job):
    book.update_config({"volumes": [{"number": 1, "first": 1, "last": 10}]})
    return Gateway(book.root, job)


def asked(model, template):
    return [r.user.splitlines()[-1].split("：")[1] for r in model.requests if r.template == template]


def up_to(stage, project, job, gateway):
    planner = Planner(project, 1)
    while (proposal := planner.propose(job, gateway)).stage != stage:
        planner.accept(proposal, proposal.text)
    return planner, proposal


def test_a_volume_is_planned_in_order_and_only_once(project, model, job):
    book = project.book
    book.update_config({"targets": {"chapter_characters": 3100}})
    volume = plan_volume(project, 1, job, Gateway(book.root, job), through=3)
    assert volume.outlined() == list(range(1, 11))
    for _ in range(2):
        plan_volume(project, 1, job, Gateway(book.root, job))
    assert model.templates == [
        "plan_beats",
        "plan_timeline",
        "plan_outlines",
        "plan_additions",
        *["plan_outlines"] * 4,
        "plan_additions",
    ]
    assert all("3100 字" in r.text and "2500" not in r.text for r in model.requests)
    assert volume.faults() == [] and book.outline(37).value("time_anchor") == "第37天"
    assert book.config.volumes[0].title == "渡口" and span_of(book, 2) == range(51, 101)
    assert "| 2 | 下游 |" in files.read_text(book.paths.master_outline)
    assert "老更夫" in [entry.heading for entry in book.settings.entries()]
    assert files.read_json(book.paths.outlines / "第1卷-总纲写回.json")["next_volume_anchor"]["volume"] == 2


def test_only_elided_chapters_are_asked_for_again(project, gateway, model, job):
    elided = "### 第 4 章：略\n- 目标: ……\n- CBN: 同上\n- CPNs: 略\n- CEN: …\n\n……（第5-9章略）\n"
    model.script("".join([*map(section, (1, 2, 3)), elided, section(10)]), template="plan_outlines")
    volume = plan_volume(project, 1, job, gateway)
    assert asked(model, "plan_outlines") == ["1-10", "4-9"]
    assert volume.faults() == [] and "略" not in volume.text(forms.OUTLINES)


def test_a_cut_stream_keeps_the_whole_outlines(project, gateway, model, job):
    text = "".join(map(section, range(1, 11))).replace("旧账", "头稿")
    cut = text.index("真凶现身", text.index("第 6 章")) + 2
    model.script(Reply(text, cut_at=cut), template="plan_outlines")
    plan_volume(project, 1, job, gateway)
    assert asked(model, "plan_outlines") == ["1-10", "6-10"]
    assert [project.book.outline(n).title for n in (5, 6)] == ["头稿5", "旧账6"]


def test_a_decorated_reply_is_stored_plainly(project, gateway, model, job):
    fancy = (
        "".join(map(section, range(1, 11)))
        .replace("- 目标:", "**目标**：")
        .replace("### 第 1 章：", "## 第一章 ")
    )
    fancy = fancy.replace("- CPNs:\n  - ", "- CPN1: ").replace("  - 掌柜", "- CPN2：掌柜")
    model.script(f"好的！\n```markdown\n{fancy}\n```\n\n如需调整请告诉我", template="plan_outlines")
    text = plan_volume(project, 1, job, gateway).text(forms.OUTLINES)
    assert "### 第 1 章：旧账1" in text and "**" not in text and "告诉我" not in text
    assert project.book.outline(10).items("cpns") == ["主角 | 翻开 | 账册", "掌柜 | 藏好 | 旧票"]


def test_a_faulty_timeline_goes_back_once(project, gateway, model, job):
    model.script(rows([1, 2, 3]), rows(range(4, 11)).replace("第8天", "第2天"), template="plan_timeline")
    assert plan_volume(project, 1, job, gateway).faults() == []
    assert asked(model, "plan_timeline") == ["1-10", "4-10", "7-10"]
    assert "时间倒流" in model.requests[3].user


def test_useless_replies_stop_the_run_and_are_not_replayed(project, gateway, model, job):
    model.script("不会。", "还是不会。", template="plan_beats")
    with pytest.raises(UserError, match="没有按格式"):
        plan_volume(project, 1, job, gateway)
    assert not project.book.volume_text(1, forms.BEATS)
    assert len(plan_volume(project, 1, job, gateway).outlined()) == 10


def test_a_proposal_and_its_edit_wait_for_free_until_an_input_changes(project, gateway, model, job):
    planner, proposal = up_to("outlines", project, job, gateway)
    planner.keep_edit(proposal, proposal.text.replace("旧账1\n", "我改的\n"))
    later = Planner(project, 1)
    assert "我改的" in later.edited(later.propose(job, gateway)) and len(model.requests) == 3
    assert not project.book.outlines()
    files.write_text(
        later.volume.path(forms.BEATS), later.volume.text(forms.BEATS).replace("船家反口", "桥塌了")
    )
    later.propose(job, gateway)
    assert "桥塌了" in model.requests[3].user and "船家反口" not in model.requests[3].text


def test_a_redraft_carries_the_authors_words_for_that_part_alone(project, gateway, model, job):
    planner, proposal = up_to("beats", project, job, gateway)
    planner.redo(proposal, "不要火灾")
    up_to("timeline", project, job, gateway)
    assert ["不要火灾" in request.user for request in model.requests] == [False, True, False]


def test_approval_never_drops_or_replaces_the_authors_text(project, gateway, job):
    planner, proposal = up_to("beats", project, job, gateway)
    files.write_text(proposal.path, "我刚写的节拍")
    with pytest.raises(NeedsAuthor):
        planner.accept(proposal, proposal.text)
    own = "# 我的卷\n\n### 第 5 章：我的\n随便写写\n\n## 附记\n别删\n"
    files.write_text(planner.volume.path(forms.OUTLINES), own)
    planner, proposal = up_to("outlines", project, job, gateway)
    for text in (f"一句备忘\n{proposal.text}", proposal.text + section(5)):
        with pytest.raises(UserError, match="还没有写入"):
            planner.accept(proposal, text)
    planner.accept(proposal, proposal.text)
    assert list(project.book.outlines()) == list(range(1, 11))
    assert project.book.outline(5).text.endswith("随便写写") and "别删" in planner.volume.text(forms.OUTLINES)
    assert planner.volume.text(forms.BEATS) == "我刚写的节拍"


def test_declined_additions_are_not_written_or_offered_again(project, gateway, job):
    planner, proposal = up_to("additions", project, job, gateway)
    while proposal:
        planner.accept(proposal, proposal.old)
        proposal = planner.propose(job, gateway)
    assert Planner(project, 1).propose(job, gateway) is None
    assert "下游" not in files.read_text(project.book.paths.master_outline)
    assert not (project.book.paths.settings / "配角.md").exists()


def test_the_model_reads_the_past_and_not_the_future(tmp_path, model, job):
    assert main(["demo", str(tmp_path / "demo"), "--no-open"]) == 0
    with Project.writing(tmp_path / "demo") as project:
        ledger = project.ledger
        Planner(project, 3).propose(job, Gateway(project.book.root, job))
        prompt = model.requests[0].user
        assert ledger.recent(None, 1)[0].summary[:30] in prompt and "人物现状" in prompt
        assert all(loop.content[:30] in prompt for loop in ledger.open_threads("loop"))
        project.book.chapter(2).path.unlink()
        project.book.volume_file(1, forms.OUTLINES).unlink()
        Planner(project, 1).propose(job, Gateway(project.book.root, job))
        assert asked(model, "plan_outlines") == ["2"]
        assert ledger.chapter(1).summary[:30] in model.requests[1].user
        assert ledger.chapter(3).summary[:30] not in model.requests[1].user


def test_without_a_model_forms_are_laid_out_and_a_model_fills_them_later(book, capsys, request):
    def plan(*words):
        code = main(["plan", "1", "--book", str(book.root), "--json", *words])
        return code, json.loads(capsys.readouterr().out)

    assert plan()[0] == 3 and not book.outlines()
    code, result = plan("--yes", "--chapters", "4")
    assert (code, result["status"], list(book.outlines())) == (0, "forms", [1, 2, 3, 4])
    assert [found["rule"] for found in result["findings"]] == ["beats_empty", "untimed", "blank"]
    path = book.volume_file(1, forms.OUTLINES)
    files.write_text(path, files.read_text(path).replace("- 目标: ", "- 目标: 过河", 1))
    filled = files.read_text(path)
    assert plan("--yes")[1]["outlined"] == [1] and files.read_text(path) == filled
    model = request.getfixturevalue("model")
    assert plan()[0] == 3
    assert plan("--yes")[1]["outlined"] == [1, 2, 3, 4] and book.outline(1).value("goal") == "过河"
    assert model.templates.count("plan_beats") == 1 and files.read_text(path).count("### ") == 4


@pytest.mark.parametrize("words", [["0"], ["9999"], ["1", "--chapters", "501"], ["1", "--chapters", "60"]])
def test_an_impossible_volume_is_refused(book, words):
    book.update_config({"volumes": [{"number": 2, "first": 51, "last": 90}]})
    assert main(["plan", *words, "--book", str(book.root), "--yes"]) == 2
    assert not book.outlines()


def test_only_a_stated_length_ends_the_book(book):
    assert not VolumeFiles(book, 12).final
    book.update_config({"targets": {"chapters": 570}})
    assert VolumeFiles(book, 12).final and span_of(book, 12) == range(551, 571)
    assert span_of(book, 13) == range(571, 621)


def test_a_killed_run_repeats_no_finished_call(book, model):
    text = "".join(map(section, range(11, 21)))
    model.script("".join(map(section, range(1, 11))), Reply(text, stall_at=9), template="plan_outlines")
    words = ["plan", "1", "--chapters", "23", "--yes", "--book", str(book.root)]
    with subprocess.Popen([sys.executable, "-m", "webnovel_tui", *words], stderr=subprocess.DEVNULL) as child:
        while len(model.requests) < 4:
            with pytest.raises(subprocess.TimeoutExpired):
                child.wait(0.05)
        child.kill()
    assert main(words) == 0
    assert asked(model, "plan_outlines") == ["1-10", "11-20", "11-20", "21-23"]
    assert model.templates.count("plan_beats") == model.templates.count("plan_timeline") == 1


def test_a_volume_follows_on_from_where_the_last_one_really_ended(book):
    files.write_text(
        book.paths.master_outline, "| 卷号 | 章节范围 |\n|-|-|\n| 1 | 第1-50章 |\n| 二 | 第51章至第90章 |\n"
    )
    assert span_of(book, 2) == range(51, 91)
    book.update_config({"volumes": [{"number": 1, "first": 1, "last": 12}]})
    assert span_of(book, 2) == range(13, 53)


def test_planning_fills_the_blanks_of_a_card_and_replaces_nothing(project, model, job):
    book = project.book
    page = book.paths.settings / "主角卡.md"
    files.write_text(page, "# 主角卡\n\n- 姓名：林风\n- 身份：船夫\n- 外貌：\n")
    cards = [
        {"kind": "人物", "name": "林风", "identity": "剑客", "looks": "断眉", "speech": "话少"},
        {"kind": "功法", "name": "借火", "text": "点灯用", "limits": "一天一次"},
    ]
    model.script({"settings": cards, "world": ["月钱：三块灵石"]}, template="plan_additions")
    plan_volume(project, 1, job, Gateway(book.root, job), through=1)
    assert files.read_text(page) == "# 主角卡\n\n- 姓名：林风\n- 身份：船夫\n- 外貌：断眉\n- 说话：话少\n"
    [skill] = project.ledger.roster.find("借火")
    assert (skill.type, project.ledger.fields()[skill.id]["限制与代价"][0]) == ("招式", "一天一次")
    assert "- 月钱：三块灵石" in files.read_text(book.paths.settings / "世界观.md")
