"""Watches the book's files for changes, whichever program makes them."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from webnovel_tui.storage import fence, files
from webnovel_tui.storage.layout import Layout

_SCRATCH = (files.TEMP_SUFFIX, "~", ".swp", ".swx", ".tmp", ".lock")


def _matters(change: object, path: str) -> bool:
    return not path.endswith(_SCRATCH) and not Path(path).name.startswith((".#", "~$", ".git", ".webnovel"))


def _preload() -> None:
    import watchfiles  # noqa: F401  (imported in a thread, while the author types)


async def follow(paths: Layout, seen: Callable[[frozenset[Path]], None], resumed: Callable[[], None]) -> None:
    """Call `seen` with each batch of changed paths, until cancelled.

    History, work and git folders are left out: they hold thousands of folders, and only we write them.
    `seen` also gets an empty set twice a second, the first of which shows that the watch has begun.
    The watch starts again when a folder comes or goes. `resumed` then says that changes may be unseen.
    """
    await asyncio.to_thread(_preload)
    from watchfiles import awatch

    deep = (paths.prose, paths.outlines, paths.settings, paths.knowledge, paths.meta, paths.commits)
    shallow = (paths.root, paths.record)

    def existing(folders: tuple[Path, ...]) -> list[Path]:
        return [folder for folder in folders if folder.is_dir()]

    async def watch(folders: list[Path], recursive: bool, before: list[Path]) -> None:
        """Returns when a watched folder comes or goes."""
        async for changes in awatch(
            *folders,
            watch_filter=_matters,
            recursive=recursive,
            debounce=500,
            step=100,
            rust_timeout=500,
            yield_on_timeout=True,
        ):
            # The day's tally changes with every autosave, and nothing has to catch up with it.
            changed = (Path(path) for _, path in changes)
            seen(frozenset(path for path in changed if not path.is_relative_to(paths.desk)))
            if existing(deep + shallow) != before or fence.has_moved(paths.root):
                return

    restarted = False
    while True:
        if fence.has_moved(paths.root) or not paths.root.is_dir():
            seen(frozenset())
            await asyncio.sleep(0.5)
            continue
        below, above = existing(deep), existing(shallow)
        tasks = [
            asyncio.ensure_future(watch(folders, recursive, before=below + above))
            for folders, recursive in ((below, True), (above, False))
            if folders
        ]
        try:
            await asyncio.sleep(0)  # Each task's first step sets its watch.
            if restarted:
                resumed()
            restarted = True
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with files.reporting("shell.cannot_watch", paths.root):
                done.pop().result()
        finally:
            for task in tasks:
                task.cancel()
