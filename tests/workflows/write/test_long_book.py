"""The brief of a generated book, judged against the generator's own record."""

from importlib import import_module
from pathlib import Path

from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Task


def test_what_an_outline_touches_reaches_the_brief_and_the_future_does_not(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "benchmarks")
    recall = import_module("brief_recall")
    story = recall.Story(120, names=480, length=400, full=True)
    root = recall.build(tmp_path / "book", story)
    score = recall.measure(root, story, briefs=4)
    assert score.touched["Possessions"] > 4 * 8  # More than the protagonist's own line has room for.
    assert all(score.touched[kind] for kind in recall.KINDS.values())
    assert score.in_brief == score.touched
    assert (score.future, score.replaced) == ([], [])
    assert max(score.lengths) <= score.budget

    # The judge can fail: it is shown the brief of another chapter.
    with Project.writing(root) as project:
        early, late = (brief_step.build(Task(project, number)).text for number in (30, 120))
    wrong = recall.Score()
    recall.judge(wrong, story, 30, [story.hero], late, [])
    recall.judge(wrong, story, 120, [story.hero], early, [])
    assert wrong.future
    assert wrong.replaced
    assert wrong.in_brief["All"] < wrong.touched["All"] / 2
