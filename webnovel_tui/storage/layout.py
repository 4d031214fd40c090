"""Where everything in a book lives."""

import os
from pathlib import Path

from webnovel_tui.errors import UserError

# The start of the name of a folder in which something is made before it is moved into place.
STAGING = ".staging-"


class Layout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.config = root / "book.toml"
        self.prose = root / "正文"
        self.outlines = root / "大纲"
        self.master_outline = self.outlines / "总纲.md"
        self.settings = root / "设定集"
        self.reports = root / "审查报告"
        self.rescued = root / "找回的文字"
        self.discarded = root / "废稿"
        self.knowledge = root / "knowledge"
        self.world = root / "book_world.json"
        self.meta = root / "meta"
        self.assets = self.meta / "writing_assets.json"
        self.recaps = self.meta / "recaps.json"
        self.ideas = self.meta / "ideas.json"
        self.costs = self.meta / "costs.jsonl"
        self.desk = self.meta / "desk"
        self.resources = self.meta / "resource_ledger.json"

        self.record = root / ".story-system"
        self.commits = self.record / "commits"
        self.rulings = self.record / "rulings.json"
        self.chapter_ids = self.record / "chapter_ids.json"
        self.adoption = self.record / "adoption.json"
        self.archive = self.record / "adopted"
        self.snapshots = self.record / "snapshots"
        self.history = self.record / "history"
        self.register = self.history / "register.json"
        # The last good copy of each of the record's files.
        self.mirror = self.history / "record"
        self.book_id = self.history / "book_id"
        self.work = self.record / "work"
        self.unfinished = self.work / "undo" / "pending.zip"
        self.lock = self.record / ".lock"

        self.stores = root / ".webnovel"
        self.idea_bank = self.stores / "idea_bank.json"
        self.state = self.stores / "state.json"
        self.index = self.stores / "index.db"
        self.vectors = self.stores / "vectors.db"
        self.memory = self.stores / "memory_scratchpad.json"
        self.summaries = self.stores / "summaries"
        self.cache = self.stores / "cache"
        self.damaged = self.stores / "damaged"

    def commit(self, number: int) -> Path:
        return self.commits / f"chapter_{number:03d}.commit.json"

    def snapshot(self, sha256: str) -> Path:
        return self.snapshots / sha256[:2] / f"{sha256}.md"

    def events(self, number: int) -> Path:
        return self.record / "events" / f"chapter_{number:03d}.events.json"

    def summary(self, number: int) -> Path:
        return self.summaries / f"ch{number:04d}.md"

    def report(self, number: int) -> Path:
        return self.reports / f"第{number}章审查报告.md"

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()


def is_book(folder: Path) -> bool:
    """False also for an unreadable folder, such as one on an unplugged drive."""
    if os.path.isfile(folder / "book.toml"):  # noqa: PTH113  (it never raises)
        return True
    has_stores = os.path.isfile(folder / ".webnovel" / "state.json")  # noqa: PTH113
    # state.json alone marks a webnovel-writer book, unless creating a book of ours was cut short here.
    return has_stores and not any(folder.glob(f"{STAGING}*/book.toml"))


def nearest_book(start: Path) -> Path | None:
    start = start.resolve()
    return next((folder for folder in (start, *start.parents) if is_book(folder)), None)


def find_book(given: Path | None) -> Path:
    """The book that was named, or else the nearest one at or above the working folder."""
    if given is not None:
        if not is_book(given):
            raise UserError("book.not_a_book", path=given)
        return given.resolve()
    if found := nearest_book(Path.cwd()):
        return found
    raise UserError("book.not_a_book", path=Path.cwd())
