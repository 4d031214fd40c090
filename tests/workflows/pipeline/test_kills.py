"""A run that dies anywhere ends as if it had been left alone."""

import shutil
from contextlib import suppress
from itertools import count

from tests.support.books import answers, contents
from tests.support.crashes import Killed, dying_at
from tests.support.night import Night
from tests.workflows.pipeline.chapters import plant
from webnovel_tui.job import Job
from webnovel_tui.workflows.pipeline.options import Options, Scope
from webnovel_tui.workflows.pipeline.run import Pipeline
from webnovel_tui.workflows.project import Project


def test_sigkill_at_seeded_points_changes_nothing_and_repeats_only_the_call_in_flight(tmp_path):
    prompt = "写一本悬疑，共3章，每卷1章，每章400字"
    alone = Night(tmp_path / "alone", prompt, period=3).run()
    killed = Night(tmp_path / "killed", prompt, 3, alone.choose_points(3, seed=1)).run()
    assert len(killed.killed_in) >= 2
    assert killed.book() == alone.book()
    assert killed.first_asked.keys() == alone.first_asked.keys() and killed.repeats()[1] == 0


def test_a_rewrite_survives_a_death_between_its_writes(root, model, tmp_path):
    def finish(folder):
        Pipeline(folder, Options(scope=Scope(write_to=3)), Job()).run()
        with Project.reading(folder) as project:
            written = contents(folder / "正文") | contents(folder / "审查报告")
            return {name: data for name, data in written.items() if name[0] != "."}, answers(project)

    plant(root, 2, "这里有个穿帮。")
    expected, calls = finish(shutil.copytree(root, tmp_path / "alone")), len(model.requests)
    # Each life gets a few writes further than the last, so that the deaths fall all along the run.
    for deaths in count():
        with suppress(Killed), dying_at(6 + deaths):
            found = finish(root)
            break
    assert deaths > 5 and found == expected
    assert len({request.text for request in model.requests}) == calls
