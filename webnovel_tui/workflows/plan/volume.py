"""One volume's chapters and its three planning files, as they are on disk."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from webnovel_tui.book import outlines, timeline
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import VOLUME_LENGTH, Volume
from webnovel_tui.book.outlines import Outline
from webnovel_tui.book.timeline import PlannedTime
from webnovel_tui.book.volumes import own_volumes
from webnovel_tui.contracts.refresh import volume_row
from webnovel_tui.errors import UsageError
from webnovel_tui.i18n import t
from webnovel_tui.workflows.plan import checks, forms
from webnovel_tui.workflows.plan.checks import PlanFault

MAX_VOLUME = 400
MAX_CHAPTERS = 500


def _as_places(book: Book, volume: int, shown: range) -> range | None:
    place = book.places(volume).of_number
    # A 楔子 that stands before the first numbered chapter belongs to the volume too.
    first = place(shown.start)
    while first > 1 and book.identities.is_extra(first - 1) and volume == 1:
        first -= 1
    return range(first, place(shown[-1]) + 1) or None


def _last_of(book: Book, volume: Volume) -> int:
    """An open volume has grown since book.toml was written."""
    own = own_volumes(book) if volume.ongoing else []
    return next((one.last for one in own if one.number == volume.number), volume.last)


def _stated_span(book: Book, number: int, outlined: Mapping[int, Outline]) -> range | None:
    if planned := next((volume for volume in book.config.volumes if volume.number == number), None):
        return range(planned.first, _last_of(book, planned) + 1) or None
    for kind in (forms.BEATS, forms.OUTLINES):
        if found := forms.span_in(forms.header(book.volume_text(number, kind)).get("章节范围", "")):
            return _as_places(book, number, found)
    found = forms.span_in(volume_row(book, number).get("章节范围", ""))
    found = found and _as_places(book, number, found)
    own = [chapter for chapter, outline in outlined.items() if outline.volume == number]
    before = next((volume for volume in book.config.volumes if volume.number == number - 1), None)
    if found and before and not own:
        # The volume before may have come out longer or shorter than 总纲 foresaw.
        reached = _last_of(book, before)
        ends_the_book = reached < found[-1] == book.config.final_chapter
        last = found[-1] if ends_the_book else reached + len(found)
        return range(reached + 1, last + 1)
    return found or (range(min(own), max(own) + 1) if own else None)


def span_of(book: Book, number: int) -> range:
    """As book.toml, the volume's files or 总纲 state it; otherwise a full volume after the one before."""
    if not 1 <= number <= MAX_VOLUME:
        raise UsageError("plan.no_such_volume", limit=MAX_VOLUME)
    outlined = book.outlines()
    stated = ((earlier, _stated_span(book, earlier, outlined)) for earlier in range(number, 0, -1))
    known, span = next(((earlier, span) for earlier, span in stated if span), (0, range(1, 1)))
    ends = [book.config.final_chapter, *(v.first - 1 for v in book.config.volumes if v.number > known)]
    if any(volume.number == number and volume.ongoing for volume in book.config.volumes):
        # It has no end yet, so there is always room to plan more of it.
        last = span.start + (len(span) // VOLUME_LENGTH + 1) * VOLUME_LENGTH - 1
        span = range(span.start, min([last, *(end for end in ends if end >= span[-1])]) + 1)
    for _ in range(known, number):
        last = min([span.stop + VOLUME_LENGTH - 1, *(end for end in ends if end >= span.stop)])
        span = range(span.stop, last + 1)
    return span


class VolumeFiles:
    """Chapters go by their labels, as in the planning files. `places` holds their chapter numbers."""

    def __init__(self, book: Book, number: int, chapters: int = 0) -> None:
        """`chapters` overrides the volume's stated length."""
        self.book, self.number = book, number
        stated = span_of(book, number)
        shown = book.identities.shown(stated)
        self.span = range(shown.start, shown.start + chapters) if chapters else shown
        last = book.identities.place(self.span.stop - 1, stated.start)
        self.places = stated if self.span == shown else range(stated.start, last + 1)
        if not 0 < len(self.span) <= MAX_CHAPTERS:
            raise UsageError("plan.too_many_chapters", limit=MAX_CHAPTERS)
        if chapters and self.places != stated:
            for other in book.config.volumes:
                if other.number != number and other.first in self.places:
                    raise UsageError("plan.overlap", volume=other.number, first=other.first)

    @property
    def final(self) -> bool:
        return self.places[-1] == self.book.config.final_chapter

    def place(self, shown: int) -> int:
        return self.book.identities.place(shown, self.places.start)

    def outlines(self) -> dict[int, Outline]:
        """By label. Includes other volumes' outlines, unless their numbering restarts."""
        found, ordinal = self.book.outlines(), self.book.identities.ordinal
        if not self.book.identities.labels:
            return found
        return {
            ordinal(n): replace(one, number=ordinal(n))
            for n, one in found.items()
            if self.place(ordinal(n)) == n
        }

    def path(self, kind: str) -> Path:
        return self.book.volume_file(self.number, kind)

    def text(self, kind: str) -> str:
        return self.book.volume_text(self.number, kind)

    def times(self) -> dict[int, PlannedTime]:
        return timeline.planned_times(self.text(forms.TIMELINE))

    def time_before(self) -> PlannedTime | None:
        earlier = self.book.planned_times(self.number - 1).get(self.places.start - 1)
        return earlier and replace(earlier, chapter=self.span.start - 1)

    def head(self) -> dict[str, str]:
        """Name, conflict and climax, from the beat sheet or else 总纲."""
        title = next(
            (volume.title for volume in self.book.config.volumes if volume.number == self.number), ""
        )
        found = {"卷名": title}
        for source in (volume_row(self.book, self.number), forms.header(self.text(forms.BEATS))):
            found |= {label: source[label] for label in forms.VOLUME_COLUMNS if source.get(label)}
        return found | {"卷号": str(self.number), "章节范围": forms.span_text(self.span)}

    def unwritten(self) -> list[int]:
        written = self.book.chapters()
        files = ((n, written.get(self.place(n))) for n in self.span)
        return [n for n, file in files if not (file and self.book.lengths.of(file.location).characters)]

    def to_outline(self) -> list[int]:
        """Chapters with no text, and no outline but a blank form."""
        found, path = self.outlines(), self.path(forms.OUTLINES)
        return [
            n
            for n in self.unwritten()
            if n not in found or (found[n].path == path and checks.blank(found[n]))
        ]

    def outlined(self) -> list[int]:
        return [n for n, found in self.outlines().items() if n in self.span and not checks.blank(found)]

    def summary(self) -> str:
        counts = {"first": self.span[0], "last": self.span[-1], "outlined": len(self.outlined())}
        return t("plan.summary", volume=self.number, **counts)

    def beats_blank(self) -> bool:
        text = self.text(forms.BEATS)
        head = forms.header(text)
        return set(forms.said(text)) <= {head.get(label) for label in forms.VOLUME_COLUMNS}

    def with_outlines(self, sections: Mapping[int, str]) -> str:
        """The outline file with each section in its place. Only a blank form is ever replaced."""
        heading = f"# 第 {self.number} 卷：{self.head()['卷名']}".rstrip("：")
        text = self.text(forms.OUTLINES).rstrip() or f"{heading}\n\n{forms.OUTLINE_KEY}"
        present = outlines.split(text, self.path(forms.OUTLINES))
        lines = text.split("\n")
        edits = []
        for number, section in sections.items():
            later = min((found.line - 1 for n, found in present.items() if n > number), default=None)
            if old := present.get(number):
                if checks.blank(old):
                    edits.append((old.line - 1, number, old.line + old.text.count("\n"), section))
            elif later is None:
                edits.append((len(lines), number, len(lines), f"\n{section}"))
            else:
                edits.append((later, number, later, f"{section}\n"))
        for start, _, stop, section in sorted(edits, reverse=True):
            lines[start:stop] = [section]
        return "\n".join(lines) + "\n"

    def record(self) -> None:
        """Put the volume's range and name in book.toml."""
        volumes = {volume.number: volume.model_dump() for volume in self.book.config.volumes}
        old = volumes.get(self.number, {})
        title = old.get("title") or self.head()["卷名"]
        new = old | {"number": self.number, "title": title, "first": self.places[0], "last": self.places[-1]}
        new.pop("open", None)  # A volume that is planned has an end.
        if new != old:
            self.book.update_config(
                {"volumes": [v for _, v in sorted((volumes | {self.number: new}).items())]}
            )

    def faults(self) -> list[PlanFault]:
        wanted, times = self.unwritten(), self.times()
        found = {n: outline for n, outline in self.outlines().items() if n in self.span}
        shared = [one.span for one in self.book.shared_outlines() if one.span]
        covered = {n for n in wanted if any(self.place(n) in span for span in shared)}
        lacking = {n for n in covered if n not in found or checks.blank(found[n])}
        # An author who plans with outlines alone is not asked for a beat sheet or a timeline.
        has_outlines = bool(covered or self.outlined())
        wants_beats = wanted and not (has_outlines and self.beats_blank())
        wants_times = not has_outlines or any(time.anchor for time in times.values())
        timed = list(checks.timeline(times, wanted if wants_times else (), self.time_before()))
        # An outline repeats the timeline's times, and so its faults.
        reported = {(fault.rule, fault.chapter) for fault in timed}
        return [
            *(checks.beats(self.text(forms.BEATS)) if wants_beats else ()),
            *timed,
            *(
                fault
                for fault in checks.outlines(found, set(wanted) - lacking, times)
                if (fault.rule, fault.chapter) not in reported
            ),
            *checks.numbering(self.text(forms.OUTLINES), self.span),
        ]

    def locate(self, fault: PlanFault) -> tuple[Path, int]:
        """The file and line to open."""
        if fault.file == forms.OUTLINES and (outline := self.outlines().get(fault.chapter)):
            return outline.path, outline.line
        lines = self.text(fault.file).split("\n")
        at = (at for at, line in enumerate(lines, 1) if f"|第{fault.chapter}章" in line.replace(" ", ""))
        return self.path(fault.file), next(at, 1)


def next_to_plan(book: Book) -> int:
    """The volume of the first chapter, after the last one written, that has no outline."""
    found = book.outlines()
    written = [n for n, file in book.chapters().items() if book.lengths.of(file.location).characters]
    chapter = max(written, default=0) + 1
    while chapter in found and not checks.blank(found[chapter]):
        chapter += 1
    return book.volume_of(chapter)
