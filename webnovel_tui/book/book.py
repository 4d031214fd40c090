"""A book's folder: its settings, chapters and outlines. It knows nothing of facts."""

import os
import re
import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from webnovel_tui.book import assets, chapters, config, master_volumes, timeline
from webnovel_tui.book.bible import Bible
from webnovel_tui.book.chapters import ChapterFile
from webnovel_tui.book.config import BookConfig
from webnovel_tui.book.identity import Identities, slug
from webnovel_tui.book.label_numbers import AS_WRITTEN, ReaderNumbers
from webnovel_tui.book.last_seen_files import Register
from webnovel_tui.book.lengths import Lengths
from webnovel_tui.book.outlines import Outline, Outlines, volume_files
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import fence, files, links
from webnovel_tui.storage.history import History
from webnovel_tui.storage.layout import Layout, is_book

# Kept in the history folder of any file but a chapter. It holds that file's path.
NAME_FILE = "name.txt"


class Book:
    def __init__(self, root: Path) -> None:
        if not is_book(root):
            raise UserError("book.not_a_book", path=root)
        self.root = root.resolve()
        fence.enclose(self.root, partial(links.allowed, self.root))
        self.paths = Layout(self.root)
        self.settings = Bible(self.paths.settings)
        self.history = History(self.paths.history)
        # Why this process may not write here, in the author's words. Empty when it may.
        self.read_only = ""
        if self.foreign:
            self.read_only = t("book.no_config" if config.settings_lost(self.root) else "book.foreign")
        self._outlines = Outlines(self.paths.outlines, self.places)
        self._files: dict[int, list[ChapterFile]] = {}
        self._config = files.stamp(self.paths.config), config.load(self.paths)
        self._outlined: tuple[object, BookConfig] | None = None
        self._identities: Identities | None = None
        self._register: Register | None = None
        self._id_lock = threading.Lock()

    @classmethod
    def create(cls, root: Path, settings: Mapping[str, Any]) -> "Book":
        """`settings` is the content of book.toml, which is written last because it marks a book."""
        if is_book(root):
            raise UserError("book.already_a_book", path=root)
        paths = Layout(root)
        with files.writing(root):
            for folder in (paths.prose, paths.outlines, paths.settings):
                folder.mkdir(parents=True, exist_ok=True)
        info = settings.get("project", {})
        if info.get("protagonist") and not info.get("protagonist_id"):
            # Fixed now, so that the facts still find the hero after a change of name.
            settings = {**settings, "project": {**info, "protagonist_id": slug(info["protagonist"])}}
        files.update_toml(paths.config, {"format": config.FORMAT, "published_through": 0, **settings})
        return cls(root)

    @property
    def foreign(self) -> bool:
        """A webnovel-writer book that has not been adopted."""
        return not self.paths.config.exists()

    @cached_property
    def id(self) -> str:
        """What its second copy and rescued text are filed under. Empty until it is first opened to write."""
        with suppress(UserError):  # A new one is given in place of one that is lost.
            if re.fullmatch("[0-9a-f]{12}", found := files.read_text(self.paths.book_id).strip()):
                return found
        return ""

    def give_id(self) -> None:
        if not self.id:
            files.write_text(self.paths.book_id, fresh := secrets.token_hex(6))
            self.id = fresh

    def require_writable(self) -> None:
        if self.read_only:
            raise NeedsAuthor("book.read_only", reason=self.read_only)

    @property
    def config(self) -> BookConfig:
        if (stamp := files.stamp(self.paths.config)) != self._config[0]:
            self._config = stamp, config.load(self.paths)
        return self._config[1]

    @property
    def outlined_config(self) -> BookConfig:
        """The settings, with the volumes and titles that only 总纲 gives. For reading, and never saved."""
        own, path, places = self.config, self.paths.master_outline, self.places()
        stamp = self._config[0], files.stamp(path), places.identities and places.identities.stamp
        if self._outlined is None or self._outlined[0] != stamp:
            text = ""
            with suppress(UserError):  # Doctor names it, and the chapters can be listed without it.
                text = files.text_if_any(path)
            volumes = master_volumes.merged(own.volumes, master_volumes.volumes_in(text), places)
            self._outlined = stamp, own.model_copy(update={"volumes": volumes})
        return self._outlined[1]

    def raise_format(self) -> None:
        """Call before the record changes, so that an earlier release refuses a book it would misread."""
        if self.config.format < config.FORMAT:
            self.update_config({"format": config.FORMAT})

    def update_config(self, changes: Mapping[str, Any]) -> None:
        self.require_writable()
        files.update_toml(self.paths.config, changes)
        self._config = files.stamp(self.paths.config), config.load(self.paths)

    @property
    def title(self) -> str:
        return self.config.project.title or self.root.name

    def published(self, number: int) -> bool:
        """While book.toml is broken, the last settings that loaded are used."""
        with suppress(UserError):
            return number <= self.config.published_through
        return number <= self._config[1].published_through

    @cached_property
    def lengths(self) -> Lengths:
        return Lengths(self.root, self.paths.cache / "lengths.json")

    @property
    def register(self) -> Register:
        if self._register is None or self._register.stamp != files.stamp(self.paths.register):
            self._register = Register(self.paths.register)
        return self._register

    def name_of(self, file: ChapterFile) -> str:
        """Its path in the book."""
        return file.location[len(str(self.root)) + 1 :].replace(os.sep, "/")

    def scan(self) -> dict[int, list[ChapterFile]]:
        """Every file that is named like a chapter, spare copies too."""
        return chapters.scan(self.paths.prose)

    def chapters(self) -> dict[int, ChapterFile]:
        """The file of each chapter, in order. Of several, it is the one that the register knows."""
        found, register = dict(self.scan()), self.register
        spares = {parsed[0] for name in register.spares if (parsed := chapters.parse_name(Path(name).name))}
        for number in [n for n, copies in found.items() if len(copies) > 1 or n in spares]:
            seen = register.chapters.get(self.identities.ids.get(number, ""))
            own = seen.file if seen else ""
            found[number] = sorted(found[number], key=lambda f: (self.name_of(f) != own, self._is_spare(f)))
            if self._is_spare(found[number][0]):
                del found[number]
        self._files = found
        return {number: copies[0] for number, copies in found.items()}

    def _is_spare(self, file: ChapterFile) -> bool:
        """A registered spare copy, unless it was edited since: then it may be meant as a chapter."""
        return self.register.spares.get(self.name_of(file)) == self.lengths.of(file.location).sha256

    def damaged(self) -> dict[int, ChapterFile]:
        """Chapters whose files were emptied or zeroed, and not by the author typing here."""
        return {n: file for n, file in self.chapters().items() if self.is_damaged(file)}

    def is_damaged(self, file: ChapterFile) -> bool:
        if self.lengths.of(file.location).characters:
            return False
        with suppress(UserError):  # A file that cannot be read says so when it is opened.
            data, key = files.read_bytes(file.path), self.identities.id_of(file.number)
            seen = self.register.chapters.get(key)
            had_text = self.last_text(key, seen.sha256 if seen else "").strip()
            unseen = not (seen or self.history.latest(key)) and self.paths.commit(file.number).exists()
            return files.is_zeroed(data) or (files.is_blank(data) and bool(had_text or unseen))
        return False

    def damage_error(self, number: int) -> UserError:
        return UserError("book.damaged_chapter", chapter=self.label(number), path=self.path_for(number))

    def duplicates(self, *, rescan: bool = True) -> dict[int, list[Path]]:
        """Chapters that have more than one file, the one in use first."""
        if rescan:
            self.chapters()
        return {n: [copy.path for copy in copies] for n, copies in self._files.items() if len(copies) > 1}

    def chapter(self, number: int) -> ChapterFile | None:
        known = self._files.get(number)
        return known[0] if known and files.stamp(known[0].location) else self.chapters().get(number)

    def number_of(self, path: Path) -> int:
        """The chapter that `path` holds, or 0 for any other file."""
        parsed = chapters.parse_name(path.name) if path.is_relative_to(self.paths.prose) else None
        return parsed[0] if parsed else 0

    def text(self, number: int) -> str:
        found = self.chapter(number)
        return files.read_text(found.path) if found else ""

    def texts(self, job: Job) -> Iterator[tuple[int, str]]:
        """Every chapter in order, drafts too. One that cannot be read is reported and left out."""
        numbers = list(self.chapters())
        for done, number in enumerate(numbers):
            job.status(t("names.reading"), done, len(numbers))
            try:
                text = self.text(number)
            except UserError as error:
                job.warn(str(error))
            else:
                yield number, text

    def chapter_title(self, number: int) -> str:
        found = self.chapter(number)
        if found and (title := self.lengths.of(found.location).title):
            return title
        outline = self.outline(number)
        return outline.title if outline else ""

    def heading(self, number: int, title: str | None = None) -> str:
        """The first line of a new chapter, in the manuscript's language."""
        label = self.identities.in_heading(number)
        title = self.chapter_title(number) if title is None else title
        return " ".join(f"# {label} {'' if title == label else title}".split())

    def label(self, number: int) -> str:
        return self.identities.label(number)

    def volume_file(self, volume: int, kind: str) -> Path:
        """`kind` is 详细大纲, 时间线 or 节拍表. An existing file is found however it is spaced."""
        existing = volume_files(self.paths.outlines, kind).get(volume)
        return existing or self.paths.outlines / f"第{volume}卷-{kind}.md"

    def path_for(self, number: int, title: str | None = None) -> Path:
        """The chapter's file, or where a new one belongs."""
        if found := self.chapter(number):
            return found.path
        seen = self.register.chapters.get(self.identities.id_of(number))
        if seen and title is None:
            # A file that went missing comes back under the name that it had.
            old = self.root / seen.file
            valid = self.number_of(old) == number and ".." not in old.parts
            if valid and old.parent.is_dir() and not old.exists():
                return old
        volume = self.paths.prose / f"第{self.volume_of(number)}卷"
        name = chapters.file_name(number, self.chapter_title(number) if title is None else title)
        path = (volume if volume.is_dir() else self.paths.prose) / name
        # A spare copy of another chapter may have the name.
        return (
            path.with_stem(f"{path.stem}-新") if self.paths.relative(path) in self.register.spares else path
        )

    def write_chapter(self, number: int, text: str, reason: str, title: str | None = None) -> Path:
        """Create the chapter, or replace its text and keep the old text in history."""
        self.require_writable()
        path = self.path_for(number, title)
        self.chapter_id(number)
        self.replace_text(path, text, reason)
        self.lengths.note(str(path), text)
        return path

    def replace_text(self, path: Path, text: str, reason: str) -> None:
        """Replace the text of any of the author's files. The old text goes to history under `reason`."""
        key, on_disk = self.history_key(path), files.bytes_if_any(path)
        old = files.salvage(on_disk, path) if files.stamp(path) else None
        if old != text or files.is_zeroed(on_disk):
            with self.history.lock:
                self.history.keep(key, old or "", reason)
                files.write_bytes(path, text.encode(), over=on_disk)
                self.history.save(key, text, over=old)

    def keep_text(self, path: Path, text: str, reason: str) -> None:
        self.history.keep(self.history_key(path), text, reason)

    def last_text(self, key: str, sha256: str = "") -> str:
        """The last known text of the chapter, or empty. `sha256` is its hash in the register."""
        if (latest := self.history.latest_text(key)) is not None:
            return latest
        if sha256.isalnum():
            with suppress(UserError):  # Doctor reports a lost snapshot.
                return files.read_text(self.paths.snapshot(sha256))
        for version in self.history.versions(key):
            with suppress(UserError):  # The history lists it as damaged.
                return version.text()
        return ""

    @property
    def identities(self) -> Identities:
        if self._identities is None or self._identities.stamp != files.stamp(self.paths.chapter_ids):
            self._identities = Identities(self.paths.chapter_ids)
        # The settings as last loaded: labels are needed even while book.toml is broken.
        self._identities.style = self._config[1].project.chapter_style
        return self._identities

    def chapter_id(self, number: int) -> str:
        """The stable id, given on first use, unless the book is read-only."""
        if not self.read_only:
            with self._id_lock:  # Two threads would each write the file without the other's id.
                self.identities.assign([number])
        return self.identities.id_of(number)

    def work_dir(self, number: int) -> Path:
        return self.paths.work / self.chapter_id(number)

    def history_key(self, path: Path) -> str:
        if number := self.number_of(path):
            return self.chapter_id(number)
        name = self.paths.relative(path)
        key = f"f{files.digest(name)[:12]}"
        if not self.read_only:
            files.write_if_changed(self.paths.history / key / NAME_FILE, name.encode())
        return key

    def places(self, volume: int = 0) -> ReaderNumbers:
        """Maps labels in a volume's outlines to chapter numbers. Format 1 used the numbers themselves."""
        if not self.identities.labels or self.config.format == 1:
            return AS_WRITTEN
        return ReaderNumbers(self.identities, self.config.first_of(volume) if volume else 0)

    def outline(self, number: int) -> Outline | None:
        return self._outlines.get(number, self.config.volume_of(number))

    def filled_outline(self, number: int) -> Outline | None:
        outline = self.outline(number)
        return None if outline is None or outline.blank else outline

    def outlines_covering(self, number: int) -> list[Outline]:
        return self._outlines.covering(number)

    def shared_outlines(self) -> list[Outline]:
        """The ranges, bullets and table rows that stand in for a chapter's own outline, narrowest first."""
        return self._outlines.shared()

    def outlines(self) -> dict[int, Outline]:
        return self._outlines.all()

    def volume_of(self, number: int) -> int:
        if planned := self.config.planned_volume(number):
            return planned.number
        outline = self.outline(number)
        return outline.volume if outline and outline.volume else self.outlined_config.volume_of(number)

    def volume_text(self, volume: int, kind: str) -> str:
        path = self.volume_file(volume, kind)
        return files.text_if_any(path) if fence.admits(path) else ""

    def planned_times(self, volume: int) -> dict[int, timeline.PlannedTime]:
        return timeline.planned_times(self.volume_text(volume, "时间线"), self.places(volume))

    def writing_assets(self) -> assets.WritingAssets:
        return assets.load(assets.WritingAssets, self.paths.assets)

    def world(self) -> assets.World:
        return assets.load(assets.World, self.paths.world)

    def usable_world(self) -> assets.World:
        """For prompts, which a fault in the file must not hold up."""
        return assets.usable(assets.World, self.paths.world)[0]

    def world_warnings(self) -> list[str]:
        """What `usable_world` has to leave out."""
        _, warning = assets.usable(assets.World, self.paths.world)
        return [warning] if warning else []
