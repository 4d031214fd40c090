"""Matching files to chapters, by their texts and the register. Nothing is written."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from webnovel_tui.book import chapters
from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import ChapterFile
from webnovel_tui.book.last_seen_files import SeenFile
from webnovel_tui.errors import UserError
from webnovel_tui.storage import files
from webnovel_tui.text.prose import count
from webnovel_tui.text.shared_sentences import Likeness, likenesses

# Above the first share of its sentences a file is the chapter, and above the second it may be.
_CERTAIN = 0.6
_POSSIBLE = 0.25
_NEARLY_ALL = 0.9
# Better than any likeness, since the heading agrees too.
_IDENTICAL = Likeness(2, 2)


class AmbiguousChapter(NamedTuple):
    """Any of `files` may be the chapter. `key` is empty for a chapter that has never been seen."""

    key: str
    number: int
    files: list[ChapterFile]


class Clash(NamedTuple):
    """The chapter's file has been given the number of another chapter."""

    key: str
    file: ChapterFile
    other: ChapterFile


@dataclass
class Survey:
    # By id.
    files: dict[str, ChapterFile] = field(default_factory=dict)
    # The numbers of the chapters whose text is the same as in the register.
    unchanged: set[int] = field(default_factory=set)
    # Chapters that are seen for the first time.
    fresh: list[ChapterFile] = field(default_factory=list)
    spares: list[ChapterFile] = field(default_factory=list)
    doubts: list[AmbiguousChapter] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    # By id, the new number of each chapter that has moved or come back.
    moves: dict[str, int] = field(default_factory=dict)


def survey(book: Book, supposed: Mapping[str, SeenFile] | None = None) -> Survey:
    """`supposed` is what the commits say of chapters that the register does not know."""
    return _Surveyor(book, dict(supposed or {}) | book.register.chapters).run()


def copies_among(book: Book, found: Survey) -> dict[str, str]:
    """By name, the hashes of the spare files that are copies of the chapter whose number they have.

    Any other may hold words that are nowhere else, and becomes a chapter when its number is free.
    """
    live, copies = {file.number: file for file in (*found.files.values(), *found.fresh)}, {}
    for file in found.spares:
        name, sha = book.name_of(file), book.lengths.of(file.location).sha256
        own = live.get(file.number)
        if book.register.spares.get(name) == sha or (own and sha and _resembles(book, own, file)):
            copies[name] = sha
    return copies


def _resembles(book: Book, own: ChapterFile, spare: ChapterFile) -> bool:
    text = book.text(own.number) if book.lengths.of(own.location).characters else ""
    found = likenesses({0: text}, {0: files.read_text(spare.path)}).get((0, 0))
    identical = book.lengths.of(own.location).sha256 == book.lengths.of(spare.location).sha256
    return identical or bool(found and found.of_shorter >= _CERTAIN)


class _Surveyor:
    def __init__(self, book: Book, seen: Mapping[str, SeenFile]) -> None:
        self.book, self.seen, self.places = book, seen, book.identities.numbers
        self.found = Survey()
        # By name, the files that no chapter has claimed.
        self.unclaimed = {book.name_of(file): file for copies in book.scan().values() for file in copies}
        self.alike: dict[str, dict[str, Likeness]] = defaultdict(dict)
        self.texts: dict[str, str] = {}
        # The files that hold exactly some chapter's text, and each file's likeness to its likeliest chapter.
        self.taken: set[str] = set()
        self.best: dict[str, Likeness] = {}

    def run(self) -> Survey:
        saved = self.book.history.unnoted()
        unsettled = [key for key in self.seen if not self._unchanged(key, saved=key in saved)]
        self.found.unchanged = {
            file.number for key, file in self.found.files.items() if self.seen[key].sha256
        }
        if unsettled and self.unclaimed:
            self._compare(unsettled)
            # Of chapters with one text, each has the first claim on the file with its own number.
            unsettled.sort(
                key=lambda key: self.places.get(key) not in [f.number for f in self._similar_files(key, 0)]
            )
            for step in (self._edited_in_place, self._renamed, self._put_back, self._rewritten):
                unsettled = [key for key in unsettled if not step(key)]
        self._copied_then_deleted(unsettled)
        self._number_the_rest()
        self._find_moves()
        return self.found

    def _hash_of(self, file: ChapterFile) -> str:
        return self.book.lengths.of(file.location).sha256

    def _claim(self, key: str, file: ChapterFile) -> bool:
        """This and `_doubt` return True, which a step returns to say that the chapter is settled."""
        self.found.files[key] = self.unclaimed.pop(self.book.name_of(file))
        return True

    def _doubt(self, key: str, number: int, candidates: list[ChapterFile]) -> bool:
        self.found.doubts.append(AmbiguousChapter(key, number, candidates))
        for file in candidates:
            del self.unclaimed[self.book.name_of(file)]
        return True

    def _unchanged(self, key: str, *, saved: bool) -> bool:
        seen = self.seen[key]
        if not (file := self.unclaimed.get(seen.file)):
            return False
        # A deleted chapter has no claim on the name that it left.
        trusted = not seen.sha256 and key in self.places
        latest = self.book.history.latest_text(key) if saved else None
        known = seen.sha256 if latest is None else files.digest(latest)
        same_text = trusted or (known != "" and known == self._hash_of(file))
        return same_text and self._claim(key, file)

    def _compare(self, keys: list[str]) -> None:
        by_hash = defaultdict(list)
        for name, file in self.unclaimed.items():
            by_hash[self._hash_of(file)].append(name)
        for key in keys:
            self.texts[key] = text = self.book.last_text(key, self.seen[key].sha256)
            identical = by_hash.get(files.digest(text) if text.strip() else self.seen[key].sha256, [])
            if text.strip() or self.seen[key].sha256 not in ("", files.digest(text)):
                self.alike[key] = dict.fromkeys(identical, _IDENTICAL)
        self.taken = {name for key in keys for name in self.alike[key]}
        unknown = {}
        for name, file in self.unclaimed.items():
            if name not in self.taken:
                with suppress(UserError):  # It is then known by its name alone.
                    unknown[name] = files.read_text(file.path)
        for (key, name), likeness in likenesses(self.texts if unknown else {}, unknown).items():
            self.alike[key][name] = likeness
        for key in keys:
            for name, likeness in self.alike[key].items():
                if key in self.places:
                    self.best[name] = max(likeness, self.best.get(name, likeness))

    def _similar_files(self, key: str, least: float) -> list[ChapterFile]:
        """Unclaimed files at least this much like the chapter and no more like another, best name first."""
        found = [
            self.unclaimed[name]
            for name, likeness in self.alike[key].items()
            if name in self.unclaimed and likeness.of_shorter >= least
            if key not in self.places or likeness >= self.best[name]
        ]
        return self._sorted_by_name(
            file for file in found if self._hash_of(file) not in self.seen[key].others
        )

    def _sorted_by_name(self, found: Iterable[ChapterFile]) -> list[ChapterFile]:
        return sorted(found, key=lambda file: chapters.preference(self.book.paths.prose, file))

    def _is_spare(self, file: ChapterFile) -> bool:
        return self.book.name_of(file) in self.book.register.spares

    def _edited_in_place(self, key: str) -> bool:
        own = self.unclaimed.get(self.seen[key].file)
        if key not in self.places or not own:
            return False
        # Another chapter's text was appended: the file holds all of its own, and matches none as a whole.
        kept = self.alike[key].get(name := self.book.name_of(own))
        if kept and kept.of_shorter >= _NEARLY_ALL > self.best[name].of_longer and self._grew(key, own):
            return self._claim(key, own)
        if own not in self._similar_files(key, _POSSIBLE):
            return False
        # A new chapter at the old name may repeat a few sentences of the one that made room for it.
        moved = [file for file in self._similar_files(key, _CERTAIN) if file.number != own.number]
        if own not in self._similar_files(key, _CERTAIN) and not all(map(self._is_spare, moved)):
            return False
        return self._claim(key, own)

    def _grew(self, key: str, file: ChapterFile) -> bool:
        return self.book.lengths.of(file.location).characters > count(self.texts[key])

    def _renamed(self, key: str) -> bool:
        if key not in self.places:
            return False
        seen, place = self.seen[key], self.places[key]
        found = [file for file in self._similar_files(key, _CERTAIN) if not self._is_spare(file)]
        if own := self._own_file(key):
            # Whatever became of its own file, a copy beside it is only a copy.
            found = [file for file in found if file.number != own.number]
        elif not seen.file and any(file.number == place for file in found):
            # Nobody knows which file was its own, so another at its number may be the newer.
            here = (name for name, file in self.unclaimed.items() if file.number == place)
            found = self._sorted_by_name(
                self.unclaimed[n] for n in here if n in self.alike[key] or n not in self.taken
            )
        return bool(found) and self._choose(key, place, found)

    def _choose(self, key: str, place: int, found: list[ChapterFile]) -> bool:
        """The likeliest by name is certain if the others are copies of it, or it has the known text."""
        first = found[0]
        identical = self.alike[key].get(self.book.name_of(first)) == _IDENTICAL
        same_text = len(set(map(self._hash_of, found))) == 1
        if len({file.number for file in found}) == 1 and (same_text or identical):
            return self._claim(key, first)
        return self._doubt(key, place, found)

    def _own_file(self, key: str) -> ChapterFile | None:
        """The file with the name that it had, unless another chapter's text is in it."""
        name = self.seen[key].file
        best = self.best.get(name)
        foreign = best and best.of_shorter >= _CERTAIN and self.alike[key].get(name) != best
        return None if foreign else self.unclaimed.get(name)

    def _rewritten(self, key: str) -> bool:
        if key not in self.places:
            return False
        seen, place = self.seen[key], self.places[key]
        title = chapters.title_in_name(seen.file)
        own = self.unclaimed.get(seen.file)
        named = [file for file in self.unclaimed.values() if title and not own and file.title == title]
        possible = self._sorted_by_name(
            {*self._similar_files(key, _POSSIBLE), *named} if count(self.texts[key]) else ()
        )
        possible = [
            file for file in possible if not self._is_spare(file) and self._hash_of(file) not in seen.others
        ]
        elsewhere = [file for file in possible if file.number != (own.number if own else place)]
        if elsewhere:
            return self._doubt(key, place, [*filter(None, [own]), *elsewhere])
        if own:
            return self._claim(key, own)
        if any(file.number == place for file in self.found.files.values()):
            return False
        here = self._sorted_by_name(file for file in self.unclaimed.values() if file.number == place)
        here = [file for file in here if self._hash_of(file) not in seen.others]
        if not here:
            return False
        identical = [file for file in here if self.alike[key].get(self.book.name_of(file)) == _IDENTICAL]
        if new := [file for file in here if not self._is_spare(file)]:
            return self._choose(key, place, new)
        return self._claim(key, identical[0]) if identical else self._doubt(key, place, here)

    def _put_back(self, key: str) -> bool:
        """Match a deleted chapter to a file. A new chapter that only borrows a passage does not match."""
        found = [
            file
            for file in self._similar_files(key, _CERTAIN)
            if not self._is_spare(file) and self.alike[key][self.book.name_of(file)].of_longer >= _CERTAIN
        ]
        return bool(found) and key not in self.places and self._claim(key, found[0])

    def _copied_then_deleted(self, keys: list[str]) -> None:
        """A copy under a free number was taken for a new chapter. It replaces an original that has gone."""
        paths, claimed = self.book.paths, self.found.files
        gone = [key for key in keys if key in self.places and paths.commit(self.places[key]).exists()]
        drafts = (
            [key for key in claimed if not paths.commit(self.places.get(key, 0)).exists()] if gone else []
        )
        old = {key: self.book.last_text(key, self.seen[key].sha256) for key in gone}
        new = {key: self.book.last_text(key, self.seen[key].sha256) for key in drafts}
        for (key, draft), likeness in likenesses(old, new).items():
            if likeness.of_longer >= _NEARLY_ALL and key not in claimed and draft in claimed:
                claimed[key] = claimed.pop(draft)

    def _number_the_rest(self) -> None:
        """A file that is no known chapter starts one, or is a spare beside the one that has its number."""
        taken = {file.number for file in self.found.files.values()}
        taken |= {n for one in self.found.doubts for n in (one.number, *(file.number for file in one.files))}
        known_spares, numbered = self.book.register.spares, defaultdict(list)
        for name, file in self.unclaimed.items():
            if file.number in taken or known_spares.get(name) == self._hash_of(file):
                self.found.spares.append(file)
            else:
                numbered[file.number].append(file)
        for number, found in numbered.items():
            first, *others = self._sorted_by_name(found)
            if len(set(map(self._hash_of, found))) > 1:
                self.found.doubts.append(AmbiguousChapter("", number, [first, *others]))
            else:
                self.found.fresh.append(first)
                self.found.spares += others

    def _find_moves(self) -> None:
        found, holders = self.found, dict[int, ChapterFile]()
        moved = {key: file for key, file in found.files.items() if self.places.get(key) != file.number}
        if moved:
            holders = {file.number: file for key, file in found.files.items() if key not in moved}
        for key, file in moved.items():
            if (other := holders.setdefault(file.number, file)) is not file:
                found.clashes.append(Clash(key, file, other))
            found.moves[key] = file.number
