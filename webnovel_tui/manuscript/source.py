"""A manuscript as lines, with whatever its format says about headings."""

from dataclasses import dataclass, field

from webnovel_tui.manuscript.headings import Cuts


@dataclass
class Source:
    name: str
    lines: list[str] = field(default_factory=list)
    # Line → level, for the lines that Markdown, Word, HTML or a site marks as headings.
    styled: dict[int, int] = field(default_factory=dict)
    # Line → name, where each file and subfolder of a folder starts.
    files: dict[int, str] = field(default_factory=dict)
    folders: dict[int, str] = field(default_factory=dict)
    # The lines of headings that shared theirs with prose.
    detached: set[int] = field(default_factory=set)
    # From an EPUB: the parts that its contents list, and the first lines of the pages that they omit.
    listed: Cuts = field(default_factory=dict)
    unlisted_pages: list[int] = field(default_factory=list)
    title: str = ""
    author: str = ""
    # What is not imported, such as "hidden" → the files that have some. Each becomes one of the notes.
    left_out: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def leave_out(self, what: str, name: str) -> None:
        names = self.left_out.setdefault(what, [])
        if name not in names[-1:]:
            names.append(name)
