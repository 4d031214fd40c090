"""What the tests of impact, renaming and restructuring share."""

from tests.support.books import answers, contents
from webnovel_tui.job import Job
from webnovel_tui.workflows.doctor.health_report import examine
from webnovel_tui.workflows.revise import rename, restructure

OUTLINE = "### 第 {n} 章：{title}\n\n- 目标: 林风的{title}事\n- 必须覆盖节点: {title}节点\n"
TIMELINE = "| 章节 | 时间锚点 |\n|---|---|\n"
_MADE = (
    ".webnovel/",
    "meta/resource_ledger",
    *(f".story-system/{n}" for n in ("work", "history", "snap", "chapter_ids", ".lock")),
)


def chapter(number, *paragraphs):
    return f"# 第{number}章\n" + "".join(f"\n　　{paragraph}\n" for paragraph in paragraphs)


def edit(project, number, old, new=""):
    text = project.book.text(number)
    assert old in text
    project.book.write_chapter(number, text.replace(old, new), "edit")


def renamed(project, old="林风", new="林峰", published=False, job=None):
    plan = rename.plan(project, old, new, Job())
    return rename.rename(project, plan, plan.default_selection(published), job or Job())


def split_at(project, number, words, title=""):
    return restructure.split(project, number, project.book.text(number).index(words), Job(), title)


OPERATIONS = {
    "insert": lambda project: restructure.insert(project, 2, Job(), "新"),
    "split": lambda project: split_at(project, 2, "苏瑶去了"),
    "merge": lambda project: restructure.merge(project, 3, Job()),
    "move": lambda project: restructure.move(project, 2, 5, Job()),
    "delete": lambda project: restructure.delete(project, 2, Job()),
    "rename": renamed,
}


def sources(project):
    """The author's files and the record, byte for byte, and which chapter is where."""
    found = {name: data for name, data in contents(project.book.root).items() if not name.startswith(_MADE)}
    return found | {"ids": {n: project.book.identities.ids[n] for n in project.commits.stamps()}}


def stores(project):
    paths = project.book.paths
    made = {
        path.name: path.read_text("utf-8") for path in (*paths.summaries.glob("*"), paths.state, paths.memory)
    }
    return made | {at: answers(project, at) for at in (2, 4, None)}


def assert_sound(project):
    """Incremental equals replay, the doctor finds no fault, and every quotation is in its text."""
    before = stores(project)
    project.replay()
    assert stores(project) == before
    assert [f.message for f in examine(project.book.root, Job()) if f.severity == "fault"] == []
    for number in project.commits.stamps():
        text = project.commits.text_of(project.commits.get(number))
        assert [f for f in project.ledger.facts(number) if f.quote not in text] == []
