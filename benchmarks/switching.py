"""From an action to the painted result, for another chapter and for each pane, in the real app at 160x45.

    python benchmarks/switching.py [CHAPTERS]

A chapter is timed until its text is painted, and again until the open panes have followed. Then each pane is
shown twice and timed until its rows are painted: first it must load them for the new chapter, and then it
has them. The screen is rendered, but no terminal is attached.
"""

import asyncio
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from generated import Story, build
from timing import load, scratch

from webnovel_tui.book import ideas
from webnovel_tui.contracts.refresh import refresh
from webnovel_tui.tui.app import NovelApp
from webnovel_tui.tui.features.naming.dialog import NameDialog
from webnovel_tui.tui.features.reference.feature import show_beside
from webnovel_tui.tui.launch import tune
from webnovel_tui.workflows.project import Project

ROUNDS = 7
PATIENCE = 30
CHAPTER, CAUGHT_UP = "chapter", "chapter, until the open panes follow"
REFERENCE, REFERENCE_LIST = "reference, another chapter", "reference, its list"
USUAL = ("brief", "problems")
# Actions that open a dialog. After its first round, which may back up, the last shows only its card.
DIALOGS = (
    "outline_board",
    "add_idea",
    "suggest_name",
    "desk",
    "phone_preview",
    "relationship_map",
    "revise_replace",
    "finish_chapter",
)
Times = dict[str, list[float]]


async def in_turn(app: NovelApp, action: Callable[[], object]) -> None:
    """From the app's own queue, as a key would."""
    done = asyncio.Event()
    app.call_later(lambda: (action(), done.set()))
    await done.wait()


async def painted(app: NovelApp) -> None:
    done = asyncio.Event()
    app.screen.call_after_refresh(done.set)
    await asyncio.wait_for(done.wait(), PATIENCE)


async def settled(app: NovelApp) -> None:
    """Until only the file watcher is at work."""

    def busy() -> list[object]:
        return [worker for worker in app.workers if worker.group != "watch" and not worker.is_finished]

    deadline = time.monotonic() + PATIENCE
    await painted(app)
    while busy():
        while busy():
            assert time.monotonic() < deadline, f"Still at work: {busy()}"
            await asyncio.sleep(0.002)
        await painted(app)


async def _switches(root: Path) -> tuple[Times, Times, Times]:
    project = Project.open(root)
    numbers = random.Random(1).sample(list(project.book.chapters())[-40:-1], ROUNDS + 1)
    for number in numbers:
        refresh(project.book, number)  # As after Step 1, so that the brief's pane has its work to do.
        ideas.send(project.book, ideas.add(project.book, "让渡口的灯再亮一次").number, chapter=number)
    tune()
    app, chapter, loaded, stale = NovelApp(project), defaultdict(list), defaultdict(list), defaultdict(list)
    ide = app.ide
    # The pane of names is left out: when first shown it reads the whole book, as a job with a stop key.
    panes = [name for name in ide.registry.panes if name != "names"]

    async def rest() -> float:
        await asyncio.sleep(0.12)  # The bars are drawn a moment later.
        await settled(app)
        return time.perf_counter()

    async with app.run_test(size=(160, 45)):
        while not (ide.session and ide.session.listed):
            await rest()
        for number in numbers:
            for pane in USUAL:
                await ide.show_pane(pane, focus=False)
            ide.bench.to_editor()
            start = await rest()
            await in_turn(app, partial(ide.open, number))
            await painted(app)
            chapter[CHAPTER].append(time.perf_counter() - start)
            await settled(app)
            chapter[CAUGHT_UP].append(time.perf_counter() - start)
            for times, shown in ((stale, [name for name in panes if name not in USUAL]), (loaded, panes)):
                for pane in shown:
                    start = await rest()
                    await in_turn(app, partial(ide.run, f"show_{pane}"))
                    await settled(app)
                    times[pane].append(time.perf_counter() - start)
            start = await rest()
            await in_turn(app, partial(ide.call, partial(show_beside, ide, number - 1)))
            await settled(app)
            chapter[REFERENCE].append(time.perf_counter() - start)
            start = await rest()
            await in_turn(app, partial(ide.run, "reference"))
            while not ide.has_dialog:
                await asyncio.sleep(0.002)
            await painted(app)
            chapter[REFERENCE_LIST].append(time.perf_counter() - start)
            await ide.close_dialogs()
        for action in DIALOGS * (ROUNDS + 1):
            start = await rest()
            await in_turn(app, partial(ide.run, action))
            while not ide.has_dialog:
                assert time.perf_counter() < start + PATIENCE, f"{action} opened nothing"
                await asyncio.sleep(0.002)
            while isinstance(app.screen, NameDialog) and not app.screen.rows.rows:
                await asyncio.sleep(0.002)
            await painted(app)
            # The action's own worker lasts until the dialog closes, so `settled` would never return.
            while any(one.group.startswith("map") and not one.is_finished for one in app.workers):
                await painted(app)
            chapter[action].append(time.perf_counter() - start)
            await ide.close_dialogs()
        assert not app.fault, app.fault
        await ide.session.close()
    return chapter, loaded, stale


def switches(root: Path) -> list[dict[str, float]]:
    """Median seconds for a chapter, loaded panes and stale panes, without the round that builds them."""
    found = asyncio.run(_switches(root))
    return [{name: statistics.median(each[1:]) for name, each in times.items()} for times in found]


def in_a_process(root: Path) -> list[dict[str, float]]:
    """Apart from the benchmark's own objects, and from the app's settings for the interpreter."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(switches, root).result()


def main() -> None:
    with scratch() as folder:
        story = Story(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
        chapter, loaded, stale = in_a_process(build(folder / "book", story))
    for name, seconds in (chapter | loaded).items():
        again = f"{stale[name] * 1000:6.0f} ms if it must load again" if name in stale else ""
        print(f"{name:38}{seconds * 1000:6.0f} ms{again}")
    print(load())


if __name__ == "__main__":
    main()
