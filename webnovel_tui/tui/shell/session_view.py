"""What the workbench and the chapter tree may use of the `Session` that owns them."""

from pathlib import Path
from typing import Protocol

from webnovel_tui.tui.shell.registry import Event
from webnovel_tui.workflows.project import ChapterStatus, Project


class SessionView(Protocol):
    project: Project
    chapters: dict[int, ChapterStatus]
    chapter: int | None
    closing: bool

    @property
    def open_path(self) -> Path | None: ...

    @property
    def in_chapter(self) -> bool: ...

    def open(self, target: int | Path, line: int = 0, quote: str = "", focus: bool = True) -> bool: ...

    def peek(self, target: int | Path) -> bool: ...

    def emit(self, event: Event) -> None: ...

    def file_opened(self) -> None: ...

    def file_saved(self, path: Path) -> None: ...

    def text_edited(self) -> None: ...
