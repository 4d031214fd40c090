"""A byte-for-byte copy of the other tool's stores and record, made before any of it is replaced."""

import filecmp
import shutil
from itertools import count, takewhile
from pathlib import Path

from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import fence, files
from webnovel_tui.storage.layout import Layout

_STORES = ("*.json", "*.jsonl", "*.db", "*.db-*", "summaries/*", "archive/*")
_RECORD = ("*.json", "*.md", "commits/*", "events/*", "chapters/*", "volumes/*", "reviews/*")


def marker(paths: Layout) -> Path:
    """The future book.toml. It marks an adoption under way, and moving it into place completes that."""
    return paths.record / "adopting.toml"


def _folder(paths: Layout, number: int) -> Path:
    return paths.archive if number == 1 else paths.record / f"adopted-{number}"


def earlier(paths: Layout) -> list[Path]:
    """Complete archives, oldest first. A second is made if that tool worked on after an interruption."""
    return list(takewhile(Path.is_dir, (_folder(paths, number) for number in count(1))))


def place(paths: Layout, path: Path) -> str:
    """The path in the archive. It has no leading dot, so it is visible and is not taken for a book."""
    return paths.relative(path).removeprefix(".")


def _files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [path for pattern in patterns for path in sorted(folder.glob(pattern)) if path.is_file()]


def stamps(paths: Layout) -> dict[Path, str]:
    """To detect changes that the other tool makes while the author is asked to confirm."""
    return {
        path: files.stamp(path) for path in (*_files(paths.stores, _STORES), *paths.commits.glob("*.json"))
    }


def keep(paths: Layout, job: Job) -> Path:
    stores, done = _files(paths.stores, _STORES), earlier(paths)
    with files.writing(paths.record):
        if done and all(_same(path, done[-1] / place(paths, path)) for path in stores):
            return done[-1]
        partial = paths.record / "adopted.partial"
        fence.check(partial)
        if partial.exists():
            shutil.rmtree(partial)
        wanted = [*stores, *_files(paths.record, _RECORD)]
        for copied, path in enumerate(wanted):
            job.status(t("adopt.archiving"), copied, len(wanted))
            files.write_bytes(partial / place(paths, path), files.read_bytes(path))
        return files.move(partial, _folder(paths, len(done) + 1))


def _same(path: Path, copy: Path) -> bool:
    return copy.exists() and filecmp.cmp(path, copy, shallow=False)


def clear_stores(paths: Layout) -> None:
    """Remove the projections, which are ours to write from now on. state.json is rewritten in place."""
    replaced = ("index.db", "index.db-*", "vectors.db", "vectors.db-*", paths.memory.name, "summaries/ch*.md")
    for path in _files(paths.stores, replaced):
        files.remove(path)
