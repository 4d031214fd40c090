"""What the board shows: its pages, and a row for each chapter of one."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from webnovel_tui.book import volumes
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import VOLUME_LENGTH, Volume
from webnovel_tui.book.outlines import Outline
from webnovel_tui.contracts.master import master_outline
from webnovel_tui.facts.vocabulary import strand
from webnovel_tui.facts.wording import term
from webnovel_tui.text import markdown
from webnovel_tui.text.similarity import letters
from webnovel_tui.workflows.project import ChapterStatus, Project

_FINISHED = ("committed", "stale")


@dataclass
class Loops:
    planted: list[str] = field(default_factory=list)
    paid: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class BoardRow:
    number: int
    label: str
    title: str
    characters: int
    state: str
    published: bool
    outline: Outline | None
    loops: Loops
    # The strand that was recorded when the chapter was committed.
    written_strand: str

    def value(self, key: str) -> str:
        """The title, or a field of the outline, as it is edited."""
        if key == "title":
            return self.title
        if self.outline is None:
            return ""
        return self.outline.goal if key == "goal" else self.outline.value(key)

    @property
    def strand(self) -> str:
        """In the author's words."""
        planned = self.value("strand")
        return term(strand(planned) or planned or self.written_strand)


@dataclass(frozen=True)
class Page:
    """A volume, or a run of chapters that are in none."""

    first: int
    last: int
    volume: Volume | None = None


@dataclass(frozen=True)
class Board:
    name: str
    page: Page
    pages: list[Page]
    rows: list[BoardRow]


def _runs(first: int, last: int) -> list[Page]:
    starts = range(first, last + 1, VOLUME_LENGTH)
    return [Page(start, min(start + VOLUME_LENGTH - 1, last)) for start in starts]


def _pages(book: Book, last_chapter: int) -> list[Page]:
    pages: list[Page] = []
    reached = 0
    own = sorted(volumes.own_volumes(book), key=lambda one: one.first)
    for volume in own:
        pages += _runs(reached + 1, min(volume.first - 1, last_chapter))
        last = max(volume.last, last_chapter) if volume.ongoing and volume is own[-1] else volume.last
        pages.append(Page(volume.first, last, volume))
        reached = max(reached, last)
    return pages + _runs(reached + 1, last_chapter)


def load(project: Project, statuses: Mapping[int, ChapterStatus], chapter: int) -> Board:
    """The page that holds `chapter`."""
    book, outlines = project.book, project.book.outlines()
    # Outlines for several chapters may reach past the last chapter that exists.
    shared = book.shared_outlines()
    ends = [*statuses, *outlines, *(one.span[-1] for one in shared if one.span), chapter]
    pages = _pages(book, max(ends))
    page = next(page for page in reversed(pages) if page.first <= chapter <= page.last)
    last = min(page.last, max(ends))
    shared = [one for one in shared if one.span and one.span[0] <= last and one.span[-1] >= page.first]
    loops, identities = _loops(project, statuses, range(page.first, last + 1)), book.identities
    strands = {row.number: row.strand for row in project.ledger.chapters(last)}
    rows = []
    for number in range(page.first, last + 1):
        status, outline = statuses.get(number), outlines.get(number)
        if shared and (outline is None or outline.blank):
            outline = next((one for one in shared if number in (one.span or ())), outline)
        planned_title = outline.title if outline else ""
        rows.append(
            BoardRow(
                number=number,
                label=status.label if status else identities.label(number),
                title=status.title if status and status.path else planned_title,
                characters=status.characters if status else 0,
                state=status.state if status else "planned",
                published=bool(status and status.published),
                outline=outline,
                loops=loops[number],
                written_strand=strands.get(number, ""),
            )
        )
    name = volumes.run_name(book, page.first, page.last)
    if page.volume:
        name = f"{volumes.volume_name(page.volume.number, page.volume.title)} · {name}"
    return Board(name, page, pages, rows)


def _loops(project: Project, statuses: Mapping[int, ChapterStatus], shown: range) -> defaultdict[int, Loops]:
    """What each finished chapter did. For the others, what is due there or planned in 总纲."""
    found = defaultdict[int, Loops](Loops)
    threads = project.ledger.threads("loop")

    def is_ahead(number: int) -> bool:
        status = statuses.get(number)
        return status is None or status.imported or status.state not in _FINISHED

    for thread in threads:
        if thread.planted > shown[-1] or (thread.closing and thread.closing.chapter < shown[0]):
            continue
        found[thread.planted].planted.append(thread.content)
        if thread.closing:
            found[thread.closing.chapter].paid.append(thread.content)
        elif thread.due and is_ahead(thread.due):
            found[thread.due].paid.append(thread.content)
    planned = [row for row in markdown.tables(master_outline(project.book)) if row.get("伏笔内容")]
    known = {letters(thread.content): thread for thread in threads} if planned else {}
    places = project.book.places()
    for row in planned:
        content, recorded = row["伏笔内容"], known.get(letters(row["伏笔内容"]))
        cells = (row.get(column, "") for column in ("埋设章", "回收章"))
        planted, paid = (0 if "卷" in cell else places.of_cell(cell) for cell in cells)
        if not recorded and is_ahead(planted):
            found[planted].planted.append(content)
        if not (recorded and (recorded.closing or recorded.due)) and is_ahead(paid):
            found[paid].paid.append(content)
    return found
