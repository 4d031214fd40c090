"""A run says once that later outlines no longer hold, and goes on."""

from webnovel_tui.facts.kinds import Introduction, State
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.project import Project


def test_the_write_stage_warns_once(run, root):
    with Project.writing(root) as project:
        death = State("zhao", "status", "死亡", fate="dead", chapter=3)
        ruling_actions.add(project, [Introduction("zhao", "角色", "赵虎", chapter=3), death])
        path = project.book.outline(5).path
    path.write_text(path.read_text(encoding="utf-8").replace("掌柜 | 藏好", "赵虎 | 藏好"), encoding="utf-8")
    done = run("--stages", "write", "--write-to", 5)
    assert done["stderr"].count("对不上了") == 1 and done["calls"].count("draft") == 2
