"""The story so far, by volume: a stored recap where one holds, and otherwise one made from the summaries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from webnovel_tui.book import recaps
from webnovel_tui.book.book import Book
from webnovel_tui.book.recaps import StoredRecap, Writer
from webnovel_tui.book.volumes import run_name, volume_name
from webnovel_tui.context.condense import condense
from webnovel_tui.context.lines import STORY, Authority, Line
from webnovel_tui.contracts.master import master_outline
from webnovel_tui.facts.kinds import State, ThreadStep
from webnovel_tui.projections.chapter_rows import ChapterRow
from webnovel_tui.projections.ledger import Ledger
from webnovel_tui.storage import files
from webnovel_tui.text import markdown
from webnovel_tui.text.numerals import number_in

# In characters, without the heading: the present volume, the latest earlier ones, and older ones.
ARC_LENGTH, RECENT_LENGTH, OLD_LENGTH = 400, 220, 60
_RECENT_VOLUMES = 2
_STALE_NOTE = "（作者所写，此后正文有改动，可能过时）"


@dataclass(frozen=True)
class VolumeRecap:
    volume: int
    title: str
    # False for a default run of chapters, in a book or a stretch that the author has not put in volumes.
    is_own: bool
    # What the interface calls it: 第2卷, or 第51-100章 for a default run.
    name: str
    # The volume's accepted chapters, in order.
    rows: list[ChapterRow]
    stored: StoredRecap | None
    # The chapters that `stored` covers, as they are numbered now. A deleted one is left out.
    covered: list[int]
    stale: bool

    @cached_property
    def in_use(self) -> StoredRecap | None:
        """A model's recap gives way once it is stale. The author's never does."""
        if self.stored and self.stale and self.stored.source == "model":
            return None
        return self.stored

    @property
    def source(self) -> str:
        """auto, model or author."""
        return self.in_use.source if self.in_use else "auto"

    @property
    def later(self) -> list[ChapterRow]:
        """The accepted chapters after those that the recap in use covers."""
        end = max(self.covered, default=0) if self.in_use else 0
        return [row for row in self.rows if row.number > end]

    def usable_before(self, number: int) -> StoredRecap | None:
        """The recap in use, unless it might tell of chapter `number` or a later one."""
        reach = max(self.covered, default=0)
        if self.stale and self.rows:
            # Its chapters may have been split or merged since, so any in the volume could hold what it tells.
            reach = max(reach, self.rows[-1].number)
        return self.in_use if reach < number else None

    def written(self, text: str, short: str, source: Writer) -> StoredRecap:
        """A recap to store, which covers the volume as it stands."""
        return StoredRecap(
            volume=self.volume,
            text=text,
            short=short,
            source=source,
            chapters={row.id: row.text_sha256 for row in self.rows},
            summaries_sha256=_summaries_hash(self.rows),
        )


def recap_lines(book: Book, ledger: Ledger, number: int, skip_last: int) -> list[Line]:
    """For chapter `number`: a line for each earlier volume, oldest first, and then one for this arc.

    The arc leaves out the last `skip_last` accepted chapters, which the caller shows in full.
    """
    present, every = book.volume_of(number), volume_recaps(book, ledger)
    earlier = [one for one in every if one.volume < present and one.rows and one.rows[0].number < number]
    lines = []
    for age, recap in enumerate(reversed(earlier)):
        rows = [row for row in recap.rows if row.number < number]
        heading = f"第{recap.volume}卷《{recap.title}》" if recap.title else f"第{recap.volume}卷"
        if not recap.is_own:
            heading = run_heading(book, rows[0].number, rows[-1].number)
        limit = RECENT_LENGTH if age < _RECENT_VOLUMES else OLD_LENGTH
        lines.append(_line(ledger, recap, recap.usable_before(number), rows, heading, limit))
    lines.reverse()

    if arc := next((one for one in every if one.volume == present), None):
        shown = ledger.recent(number - 1, max(skip_last, 0))
        end = shown[0].number if shown else number
        rows = [row for row in arc.rows if row.number < end]
        stored = arc.usable_before(number) if arc.covered else None
        # With no chapter left to recap, only the author's own words add anything.
        if rows or (stored and stored.source == "author"):
            last = max([row.number for row in rows] + (arc.covered if stored else []))
            heading = f"本卷至{book.identities.written(last)}"
            if not arc.is_own:
                heading = run_heading(book, min([row.number for row in rows] + arc.covered), last)
            lines.append(_line(ledger, arc, stored, rows, heading, ARC_LENGTH))
    return [line for line in lines if line]


def run_heading(book: Book, first: int, last: int) -> str:
    """What a model is told that chapters in no volume are."""
    written = book.identities.written
    return written(first) if first == last else f"{written(first)}至{written(last)}"


def _line(
    ledger: Ledger,
    recap: VolumeRecap,
    stored: StoredRecap | None,
    rows: list[ChapterRow],
    heading: str,
    limit: int,
) -> Line | None:
    if stored:
        end = max(recap.covered, default=0)
        text = _extended(ledger, stored, [row for row in rows if row.number > end], limit)
        if recap.stale:
            heading += _STALE_NOTE
    else:
        text = automatic(ledger, rows, limit)
    if not text:
        return None
    return Line(STORY, f"- {heading}：{text}", Authority.COMMITS, "recap", key=f"recap:{recap.volume}")


def _extended(ledger: Ledger, stored: StoredRecap, later: list[ChapterRow], limit: int) -> str:
    """The stored words, then the chapters written since, which may claim up to a third of the room."""
    room = limit - min(sum(len(row.summary) for row in later), limit // 3)
    words = stored.short if stored.short and limit <= OLD_LENGTH else stored.text
    text = condense([words], room)
    return text + automatic(ledger, later, limit - len(text))


def automatic(ledger: Ledger, rows: Sequence[ChapterRow], limit: int) -> str:
    """A recap of these chapters, made by code."""
    rows = [row for row in rows if row.summary]
    summaries = [row.summary for row in rows]
    # The shortest recaps hold little but an opening and an ending, so the facts are not read for them.
    if limit <= OLD_LENGTH or sum(map(len, summaries)) <= limit:
        return condense(summaries, limit)
    deaths, closings = {}, {}
    for index, row in reversed(list(enumerate(rows))):
        died, closed = ledger.cached(("turns", row.number), partial(_turns, ledger, row.number))
        if died:
            deaths[index] = died + closed
        elif closed:
            closings[index] = closed
    return condense(summaries, limit, deaths | closings)


def _turns(ledger: Ledger, number: int) -> tuple[list[str], list[str]]:
    """The chapter's deaths and its closed loops, in words that its summary is likely to share."""
    died, closed = [], []
    for fact in ledger.facts(number):
        if isinstance(fact, State) and fact.fate == "dead":
            died.append(f"{ledger.roster.name(fact.subject, number)}{fact.value}{fact.note}")
        elif isinstance(fact, ThreadStep) and fact.step == "close":
            closed.append(f"{fact.content}{fact.note}")
    return died, closed


def volume_recaps(book: Book, ledger: Ledger) -> list[VolumeRecap]:
    """Each volume that has an accepted chapter or a stored recap, in order."""
    by_volume, stored, titles = _accepted_by_volume(book, ledger), recaps.load(book), _titles(book)
    numbers = book.identities.numbers
    wanted = by_volume.keys() | {recap.volume for recap in stored.recaps}
    made = {volume.number for volume in book.outlined_config.volumes}
    if wanted - made:
        made |= {outline.volume for outline in book.outlines().values()}
    found = []
    for volume in sorted(wanted):
        rows, own = by_volume.get(volume, []), stored.of(volume)
        covered = [numbers[one] for one in own.chapters if one in numbers] if own else []
        stale = own is not None and _is_stale(ledger, own, covered, rows)
        name = volume_name(volume)
        if volume not in made:
            chapters = [row.number for row in rows] or covered or [book.outlined_config.first_of(volume)]
            name = run_name(book, min(chapters), max(chapters))
        found.append(
            VolumeRecap(volume, titles.get(volume, ""), volume in made, name, rows, own, covered, stale)
        )
    return found


def _is_stale(ledger: Ledger, stored: StoredRecap, covered: list[int], rows: list[ChapterRow]) -> bool:
    """Whether a covered chapter has changed, moved or gone, or another was accepted among them."""
    if not covered:
        return True
    end = max(covered)
    now = [row for row in rows if row.number <= end]
    # Inserting a chapter can push a covered one over the edge of a volume that has no stated range.
    for number in set(covered) - {row.number for row in now}:
        if (row := ledger.chapter(number)) and row.status == "accepted":
            now.append(row)
    now.sort(key=lambda row: row.number)
    if [(row.id, row.text_sha256) for row in now] != list(stored.chapters.items()):
        return True
    return _summaries_hash(now) != stored.summaries_sha256


def _summaries_hash(rows: Sequence[ChapterRow]) -> str:
    return files.digest("\0".join([row.summary for row in rows]))


def _accepted_by_volume(book: Book, ledger: Ledger) -> dict[int, list[ChapterRow]]:
    """As `Book.volume_of` would group them. Asking that for each of 2,000 chapters is far too slow."""
    config, rows = book.outlined_config, [row for row in ledger.chapters() if row.status == "accepted"]
    last = rows[-1].number if rows else 0
    volume_of: dict[int, int] = {}
    # Where ranges overlap, the one that starts later wins.
    for planned in sorted(config.volumes, key=lambda one: (one.first, -one.number)):
        end = planned.last
        if planned.ongoing:
            end = min((one.first - 1 for one in config.volumes if one.first > planned.first), default=last)
        volume_of |= dict.fromkeys(range(max(planned.first, 1), min(end, last) + 1), planned.number)
    if any(row.number not in volume_of for row in rows):
        volume_of = {number: outline.volume for number, outline in book.outlines().items()} | volume_of
    grouped = defaultdict(list)
    for row in rows:
        grouped[volume_of.get(row.number) or config.default_volume(row.number)].append(row)
    return grouped


def _titles(book: Book) -> dict[int, str]:
    """From book.toml, or else the table of volumes in 总纲."""
    rows = markdown.tables(master_outline(book))
    titles = {number_in(row.get("卷号", "")): row["卷名"].strip("《》") for row in rows if row.get("卷名")}
    return titles | {volume.number: volume.title for volume in book.config.volumes if volume.title}
