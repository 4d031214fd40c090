"""Chapter files: reading a name, making one, and finding them all."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from webnovel_tui.storage import fence, files, links
from webnovel_tui.text.chapter_notes import FRONT_MATTER
from webnovel_tui.text.numerals import NUMBER, parse_number

PRE_REWRITE = ".pre-rewrite.md"
_NAME = re.compile(
    rf"(?:第\s*({NUMBER})\s*[章回]|chapter[\s_-]*(\d{{1,9}}))[-_\s:：、.．]*(.*?)\s*\.(?:md|txt)",
    re.IGNORECASE,
)
# What a sync client or file manager appends to a second copy.
_COPY_MARK = re.compile(
    r"\(\d+\)|（\d+）|副本|冲突|备份|[旧废]稿|[(（]旧|conflict|copy|backup|\.bak|\bold\b", re.IGNORECASE
)
_VOLUME = re.compile(rf"第\s*(?:{NUMBER})\s*卷.*")
_NUMBERED_LINE = re.compile(
    rf"(?:第\s*(?:{NUMBER})\s*卷.*?)?(?:第\s*(?:{NUMBER})\s*[章回]|chapter\s*\d+|\d+(?:[.、]|$))(?P<rest>.*)",
    re.IGNORECASE,
)
_LONGEST_TITLE = 40


@dataclass(frozen=True)
class ChapterFile:
    number: int
    title: str
    location: str

    @cached_property
    def path(self) -> Path:
        return Path(self.location)


@lru_cache(maxsize=20_000)
def parse_name(name: str) -> tuple[int, str] | None:
    """The number and title in a file name such as `第0012章-夜渡.md` or `第九章.md`."""
    found = None if name.endswith(PRE_REWRITE) else _NAME.fullmatch(name)
    number = parse_number(found[1] or found[2]) if found else None
    return (number, found[3]) if found and number else None


def title_in_name(name: str) -> str:
    """The title in a chapter's file name or path, or empty."""
    parsed = parse_name(name.rpartition("/")[2])
    return parsed[1] if parsed else ""


def safe_name(title: str) -> str:
    return re.sub(r"_+", "_", re.sub(r"[^\w-]", "_", title))[:60].strip("_")


def safe_stem(title: str) -> str:
    """A title as a whole file name. Windows reserves CON and a few others for devices."""
    name = safe_name(title)
    return f"{name}_" if re.fullmatch(r"CON|PRN|AUX|NUL|(?:COM|LPT)\d", name, re.IGNORECASE) else name


def spelled(title: str, text: str) -> str:
    """Restore the punctuation that a file name's `title` lost, from the heading of its `text`."""
    heading = re.match(r"\s*(#.{0,200})", text)
    line = heading[1].strip() if heading else ""
    endings = (line[space.end() :] for space in re.finditer(r"\s+", line))
    return next((ending for ending in endings if safe_name(ending) == title), title)


def title_in_text(text: str) -> str:
    """The title in a chapter's first line, or in its first numbered heading under the book's or volume's."""
    if front := FRONT_MATTER.match(text):
        given = re.search(r"^title:(.*)", front[0], re.MULTILINE)
        heading = "# " + given[1].strip(" \"'") if given else ""
        return title_in_text(text[front.end() :]) or title_in_text(heading)
    unnumbered = ""
    for line in filter(None, map(str.strip, text[:400].split("\n"))):
        words, is_marked = line.strip("#*【 \t\u3000"), line.startswith(("#", "**", "【第"))
        if found := _NUMBERED_LINE.fullmatch(words):
            rest = found["rest"]
            # 第三章的内容他早背熟了。 is prose.
            is_apart = re.match(r"[\s:：]|$", rest) and "。" not in rest and not words[0].isdigit()
            if is_marked or (is_apart and len(rest) <= _LONGEST_TITLE):
                title = rest.lstrip("*】:：-—_、.．· \t\u3000")
                return title if "【" in title else title.removesuffix("】")
        if not line.startswith("#"):
            break
        if not (unnumbered or _VOLUME.fullmatch(words) or re.fullmatch(f"{NUMBER}|正文", words)):
            unnumbered = words
    return unnumbered if len(unnumbered) <= _LONGEST_TITLE else ""


def file_name(number: int, title: str) -> str:
    safe = safe_name(title)
    return f"第{number:04d}章-{safe}.md" if safe else f"第{number:04d}章.md"


def scan(folder: Path) -> dict[int, list[ChapterFile]]:
    """Every chapter's files by number, in order. The first of each list is the likeliest by its name."""
    if not fence.admits(folder):
        return {}
    listing, waiting, seen = [], [str(folder)], {os.path.realpath(folder)}
    while waiting:
        parent, names = waiting.pop(), []
        for entry in _entries(parent):
            linked = links.is_link(entry)
            if entry.name[0] == "." or (linked and not fence.admits(Path(entry))):
                continue
            if not entry.is_dir():
                names.append(entry.name)
            elif not files.is_misnamed(entry.name) and (not linked or _first_visit(entry, seen)):
                waiting.append(entry.path)
        listing.append((parent, tuple(names)))
    return _group_by_number(folder, tuple(listing))


def _first_visit(link: os.DirEntry[str], seen: set[str]) -> bool:
    """A link back into a folder that is being listed would show every chapter twice."""
    target = os.path.realpath(link)
    visited = any(map(Path(target).is_relative_to, seen))
    seen.add(target)
    return not visited


def _entries(folder: str) -> list[os.DirEntry[str]]:
    """A folder that cannot be listed is not an empty one: its chapters would be written a second time."""
    with (
        files.reading(Path(folder)),
        suppress(FileNotFoundError, NotADirectoryError),
        os.scandir(folder) as listing,
    ):
        return list(listing)
    return []


@lru_cache(maxsize=1)
def _group_by_number(
    folder: Path, listing: tuple[tuple[str, tuple[str, ...]], ...]
) -> dict[int, list[ChapterFile]]:
    """Cached, since one commit lists the chapters several times."""
    found: dict[int, list[ChapterFile]] = {}
    for parent, names in listing:
        for name in names:
            if chapter := _chapter_file(parent, name):
                found.setdefault(chapter.number, []).append(chapter)
    for copies in found.values():
        if len(copies) > 1:
            copies.sort(key=lambda chapter: preference(folder, chapter))
    return dict(sorted(found.items()))


@lru_cache(maxsize=20_000)
def _chapter_file(parent: str, name: str) -> ChapterFile | None:
    parsed = None if files.is_misnamed(name) else parse_name(name)
    return ChapterFile(*parsed, f"{parent}{os.sep}{name}") if parsed else None


def preference(folder: Path, chapter: ChapterFile) -> tuple[object, ...]:
    """A sort key that puts first the file whose name looks least like a copy's."""
    name, parent = chapter.location[len(str(folder)) :], chapter.path.parent
    usual_folder = parent == folder or bool(_VOLUME.fullmatch(parent.name))
    return len(_COPY_MARK.findall(name)), not usual_folder, chapter.path.suffix != ".md", len(name), name
