"""The volumes that the author made, wherever they are stated. A default run of 50 chapters is not one."""

from collections import defaultdict
from itertools import pairwise

from webnovel_tui.book import master_volumes
from webnovel_tui.book.book import Book
from webnovel_tui.book.config import VOLUME_LENGTH, Volume
from webnovel_tui.book.labels import short_label
from webnovel_tui.i18n import t


def own_volumes(book: Book) -> list[Volume]:
    """In order: those of book.toml, of 总纲, and those that only have a file of outlines."""
    found = {volume.number: volume.model_copy() for volume in book.outlined_config.volumes}
    outlined = _outlined_chapters(book)
    for number, chapters in outlined.items():
        volume = found.get(number) or _from_outline_file(book, number, chapters)
        volume.first, volume.last = min(volume.first, chapters[0]), max(volume.last, chapters[-1])
        found[number] = volume
    volumes = [volume for _, volume in sorted(found.items())]
    listed = {volume.number for volume in book.config.volumes}
    for before, after in pairwise(volumes):
        is_next = after.number == before.number + 1
        if before.ongoing or (is_next and before.number not in listed and before.last < after.first):
            before.last = after.first - 1
        elif before.last >= after.first and not {before.number, after.number} <= listed:
            if after.number not in listed:
                reached = before.last if before.number in listed else outlined.get(before.number, [0])[-1]
                after.first = max(after.first, reached + 1)
                if after.number in outlined:
                    after.first = min(after.first, outlined[after.number][0])
            before.last = after.first - 1
    if volumes and volumes[-1].ongoing:
        volumes[-1].last = max([volumes[-1].first, *book.chapters(), *book.outlines()])
    return [volume for volume in volumes if volume.first <= volume.last]


def _outlined_chapters(book: Book) -> dict[int, list[int]]:
    """By volume, the chapters in its file of outlines, without those that book.toml places."""
    config, grouped = book.config, defaultdict(list)
    for number, outline in book.outlines().items():
        if outline.volume:
            grouped[outline.volume].append(number)
    found = {}
    for volume, chapters in grouped.items():
        if config.planned_volume(chapters[0]) and config.planned_volume(chapters[-1]):
            continue
        if unplaced := [number for number in chapters if not config.planned_volume(number)]:
            found[volume] = unplaced
    return found


def _from_outline_file(book: Book, number: int, chapters: list[int]) -> Volume:
    """It has the range that its file states, or else the default one if its outlines start there."""
    if stated := master_volumes.stated_range(book.volume_text(number, "详细大纲")):
        first, last = map(book.places(number).of_number, stated)
        return Volume(number=number, first=first, last=last)
    first = book.outlined_config.first_of(number)
    if first <= chapters[0] < first + VOLUME_LENGTH:
        return Volume(number=number, first=first, last=first + VOLUME_LENGTH - 1)
    return Volume(number=number, first=chapters[0], last=chapters[-1])


def holding(volumes: list[Volume], chapter: int) -> Volume | None:
    before = [volume for volume in volumes if volume.first <= chapter]
    inside = [volume for volume in before if chapter <= volume.last]
    if not inside and before and before[-1].ongoing:
        return before[-1]
    return max(inside, key=lambda volume: volume.first, default=None)


def volume_name(number: int, title: str = "") -> str:
    return f"{t('volumes.name', number=number)} {title}".strip()


def run_name(book: Book, first: int, last: int) -> str:
    """第51-100章, or 楔子 – 第49章."""
    if first == last:
        return book.label(first)
    start, end = short_label(book.label(first)), short_label(book.label(last))
    if start.isdecimal() and end.isdecimal():
        return t("volumes.run", first=start, last=end)
    return f"{book.label(first)} – {book.label(last)}"
