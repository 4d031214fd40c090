"""Finding problems with a book's files, and wording them for the author. Nothing is written."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from webnovel_tui.book import rescued_text
from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import ChapterFile
from webnovel_tui.book.labels import listed
from webnovel_tui.book.last_seen_files import SeenFile
from webnovel_tui.book.rescued_text import RescuedText
from webnovel_tui.i18n import t
from webnovel_tui.storage import decoding, files, links
from webnovel_tui.storage.links import FileLink
from webnovel_tui.workflows.reconcile import last_good, record
from webnovel_tui.workflows.reconcile.renamed_files import AmbiguousChapter, Clash, Survey, survey


@dataclass
class Findings:
    survey: Survey = field(default_factory=Survey)
    # Emptied or zeroed.
    damaged: list[ChapterFile] = field(default_factory=list)
    # The committed chapters that have no file.
    missing: list[int] = field(default_factory=list)
    links: list[FileLink] = field(default_factory=list)
    misnamed: list[Path] = field(default_factory=list)
    stranded: list[RescuedText] = field(default_factory=list)
    conflict_copies: list[Path] = field(default_factory=list)

    def questions(self, book: Book) -> list[str]:
        """What must be answered before anything is written."""
        return [
            *(link_words(book, link) for link in self.links if hides_chapters(book, link)),
            *(doubt_words(book, doubt) for doubt in self.survey.doubts),
            *(clash_words(book, clash) for clash in self.survey.clashes),
            # It may say that more chapters are published.
            *(
                t("mend.conflict_copy", path=path.name)
                for path in self.conflict_copies
                if path.parent == book.root
            ),
        ]

    def undecided(self, book: Book) -> Callable[[int], bool]:
        """Returns a test of whether a chapter number's file is in doubt."""
        hidden = any(
            hides_chapters(book, link) and link.path.is_relative_to(book.paths.prose) for link in self.links
        )
        doubted = {
            n for one in self.survey.doubts for n in (one.number, *(file.number for file in one.files))
        }
        return lambda number: bool(number) and (hidden or number in doubted)

    def notices(self, book: Book) -> Iterator[str]:
        """What the author should know, and can write on in spite of."""
        yield from (str(book.damage_error(file.number)) for file in self.damaged)
        if self.missing:
            yield t("mend.missing", chapters=listed(book, self.missing))
        yield from (stranded_words(book, one) for one in self.stranded)
        yield from (link_words(book, link) for link in self.links if not hides_chapters(book, link))
        yield from (misnamed_words(book, path) for path in self.misnamed)
        yield from (
            t("mend.conflict_copy", path=book.paths.relative(path))
            for path in self.conflict_copies
            if path.parent != book.root
        )


def hides_chapters(book: Book, link: FileLink) -> bool:
    """Whether the link hides chapters, outlines or the story bible, without which nothing may be written."""
    paths = book.paths
    whole_folder = link.path in (paths.prose, paths.outlines, paths.settings)
    return whole_folder or (link.verdict != "never" and link.path.is_relative_to(paths.prose))


def link_words(book: Book, link: FileLink) -> str:
    key = {"ask": "mend.link", "never": "mend.link_refused", "follow": "mend.link_away"}[link.verdict]
    return t(key, path=book.paths.relative(link.path), target=link.target)


def doubt_words(book: Book, doubt: AmbiguousChapter) -> str:
    return t(
        "mend.which_file", chapter=book.label(doubt.number), files="、".join(map(book.name_of, doubt.files))
    )


def clash_words(book: Book, clash: Clash) -> str:
    return t("mend.clash", path=book.name_of(clash.file), other=book.name_of(clash.other))


def stranded_words(book: Book, one: RescuedText) -> str:
    number = book.number_of(one.path) if one.path else 0
    name = book.label(number) if number else (one.path or one.copy).stem
    return t("mend.stranded", name=name, path=one.copy)


def proper_name(path: Path) -> str:
    """What the name says in the encoding that it was probably written in."""
    return decoding.characters(bytes(Path(path.name)), path) if files.is_misnamed(path.name) else path.name


def misnamed_words(book: Book, path: Path) -> str:
    return t("mend.misnamed", path=book.paths.relative(path.with_name(proper_name(path))))


def _unregistered_chapters(book: Book) -> dict[str, SeenFile]:
    """Chapters that are not in the register, as their commits and their history describe them."""
    paths, known, found = book.paths, book.register.chapters, {}
    for number, key in book.identities.ids.items():
        if key not in known:
            sha = str(last_good.meta_in(files.bytes_if_any(paths.commit(number))).get("text_sha256") or "")
            if sha or book.history.latest(key):
                found[key] = SeenFile(number, "", sha)
    if not book.register.new:
        return found
    history = paths.commits / "history"
    for key in files.names_in(history):
        revisions = [name for name in files.names_in(history / key) if name[0].isdecimal()]
        meta = last_good.meta_in(files.read_bytes(history / key / max(revisions))) if revisions else {}
        if key not in book.identities.numbers and key == meta.get("chapter_id") and key.isalnum():
            sha = meta.get("text_sha256", "")
            found[key] = SeenFile(int(meta["chapter"]), "", sha, deleted="command", had_facts=True)
    return found


def inspect(book: Book) -> tuple[Findings, dict[str, SeenFile]]:
    """Returns the problems, and the entries that were assumed for chapters missing from the register."""
    entries = list(links.walk(book.root))
    found = Findings(
        links=links.unfollowed(entries),
        misnamed=[
            Path(e)
            for e in entries
            if files.is_misnamed(e.name) and not files.is_misnamed(str(Path(e).parent))
        ],
        stranded=rescued_text.find(book),
        conflict_copies=record.conflict_copies(book.paths),
    )
    if any(hides_chapters(book, link) for link in found.links):
        return found, {}
    supposed = _unregistered_chapters(book)
    found.survey = survey(book, supposed)
    if not (found.survey.moves or found.survey.doubts):
        live = [*found.survey.files.values(), *found.survey.fresh]
        changed = (file for file in live if file.number not in found.survey.unchanged)
        found.damaged = sorted(filter(book.is_damaged, changed), key=lambda file: file.number)
        found.missing = sorted(last_good.committed(book.paths) - {file.number for file in live})
    return found, supposed
