"""Re-planning changes only the outdated outlines, in their own files, as far as the author agrees."""

import pytest

from tests.support.books import command
from tests.support.outdated import DEATH, outline, overtake
from webnovel_tui.checks.outdated_outlines import outdated
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.llm.gateway import Gateway
from webnovel_tui.workflows.plan import replan
from webnovel_tui.workflows.recover import versions

STALE = "- 目标: 出城\n- CPNs:\n  - 赵虎 | 拦住 | 林风"


@pytest.fixture
def project(project):
    project.book.update_config({"project": {"protagonist": "林风", "protagonist_id": "linfeng"}})
    overtake(project)
    return project


def propose(project, job):
    found = outdated(project.book, project.ledger)
    return replan.Replanner(project, found).propose(Gateway(project.book.root, job))


def test_only_outdated_outlines_are_sent_ten_at_a_time(project, model, job):
    path = outline(project, "- 目标: 进城", *[STALE] * 11)
    old = path.read_text(encoding="utf-8")
    [revision] = propose(project, job)
    assert [request.user.count("# 要改的章纲") for request in model.requests] == [10, 1]
    assert DEATH in model.requests[0].user and "\n- 目标: 进城" in model.requests[0].user
    assert path.read_text(encoding="utf-8") == old
    replan.apply(project.book, revision, revision.new)
    assert path.read_text(encoding="utf-8") == old.replace("赵虎 | 拦住 | 林风", "众人另想办法")
    assert old in [version.text for version in versions.of_file(project.book, path, job)]


def test_a_file_of_its_own_is_found_after_a_prologue(project, model, job):
    project.book.identities.assign([], {1: "楔子"})
    path = project.book.paths.outlines / "第2章-雪夜.md"
    path.write_bytes("\r\n\r\n林风进城。\r\n赵虎拦住林风。\r\n".encode("gbk"))
    [one] = outdated(project.book, project.ledger)
    assert (one.chapter, one.line) == (3, 4)
    [revision] = propose(project, job)
    assert "# 要改的章纲：第2章" in model.requests[0].user
    replan.apply(project.book, revision, revision.new)
    assert path.read_text(encoding="utf-8") == "\n\n林风进城。\n众人另想办法\n"


@pytest.mark.parametrize(
    "edit",
    [
        {"line": 9, "text": "- 目标: 没有这一行"},
        {"line": 1, "text": "### 第4章：雪夜"},
        {"line": 1, "text": ""},
        {"line": 2, "text": "- 目标: 出城\n### 第4章：多出来的"},
    ],
)
def test_a_reply_that_would_add_or_move_a_chapter_is_sent_back(project, model, job, edit):
    outline(project, STALE)
    mended = [
        {"line": 1, "text": "### 第3章：出城"},
        {"line": 4, "text": "4│韩照 | 拦住 | 林风\n林风 | 脱身 | 城门"},
    ]
    model.script({"edits": [edit]}, {"edits": mended})
    [revision] = propose(project, job)
    assert revision.new.endswith(
        "第3章：出城\n- 目标: 出城\n- CPNs:\n  - 韩照 | 拦住 | 林风\n  - 林风 | 脱身 | 城门\n"
    )


def test_a_file_that_changed_meanwhile_is_left_alone(project, model, job):
    outline(project, STALE)
    [revision] = propose(project, job)
    path = outline(project, f"{STALE}\n- 钩子: 我刚加的")
    with pytest.raises(NeedsAuthor):
        replan.apply(project.book, revision, revision.new)
    assert "我刚加的" in path.read_text(encoding="utf-8")


def test_a_proposal_is_paid_for_once_unless_it_is_declined(project, model, job):
    outline(project, STALE)
    [revision] = propose(project, job)
    assert propose(project, job) == [revision] and len(model.requests) == 1
    assert not replan.apply(project.book, revision, revision.old)
    propose(project, job)
    assert len(model.requests) == 2


def test_the_command_lists_asks_and_rewrites(project, model, capsys):
    outline(project, STALE)
    project.close()
    root = project.book.root
    [one] = command(capsys, root, "replan", "--list")["outdated"]
    assert (one["chapter"], one["quote"]) == (3, DEATH) and "赵虎" in one["reason"]
    assert "预计" in command(capsys, root, "replan", code=3)["stderr"] and not model.requests
    done = command(capsys, root, "replan", "--yes")
    assert (done["outdated"], done["files"]) == ([], ["大纲/第1卷-详细大纲.md"])


def test_with_no_model_the_command_gives_the_line(project, capsys):
    outline(project, STALE)
    project.close()
    assert [one["line"] for one in command(capsys, project.book.root, "replan", "--yes")["outdated"]] == [6]
