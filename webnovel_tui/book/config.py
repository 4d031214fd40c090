"""`book.toml`: what the book is, and what the author aims for."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from webnovel_tui.errors import UserError
from webnovel_tui.storage import files
from webnovel_tui.storage.layout import Layout
from webnovel_tui.text.numerals import NUMBER, number_in, parse_number

FORMAT = 2
VOLUME_LENGTH = 50
BOOK_CAP = "cost_cap"
# Where webnovel-writer's state.json has kept the title and genre, the latest last.
PROJECT_SECTIONS = ("meta", "book_info", "metadata", "project", "project_info")
# What a new value of an attribute does: it replaces the last, joins the others, or changes a balance.
Fold = Literal["one", "several", "number"]
_CHINESE_FOLDS = {"单个": "one", "多个": "several", "数值": "number"}


class OpenModel(BaseModel):
    """Keeps the keys that it does not know, since other tools and later releases share these files."""

    model_config = ConfigDict(
        extra="allow", populate_by_name=True, coerce_numbers_to_str=True, defer_build=True
    )


class LenientModel(OpenModel):
    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class ProjectInfo(OpenModel):
    title: str = ""
    genre: str = ""
    genre_label: str = ""
    protagonist: str = ""
    protagonist_id: str = ""
    # Any chapter's label, such as 第一百回. New chapters follow its numerals and unit.
    # It is no fact of the story, so it stays out of contracts and state.json.
    chapter_style: str = Field(default="", exclude=True)


class Targets(OpenModel):
    chapter_characters: int = Field(default=2500, gt=0)
    daily_characters: int = Field(default=4000, gt=0)
    brief_characters: int = Field(default=6000, ge=1000)
    chapters: int = Field(default=600, gt=0)


class Tracking(OpenModel):
    debts: bool = False


class Volume(OpenModel):
    number: int
    title: str = ""
    first: int
    last: int

    @property
    def ongoing(self) -> bool:
        """With `open = true` it also takes the chapters after `last`, until another volume starts."""
        return bool(getattr(self, "open", False))


class BookConfig(OpenModel):
    format: int = FORMAT
    published_through: int = 0
    project: ProjectInfo = Field(default_factory=ProjectInfo)
    targets: Targets = Field(default_factory=Targets)
    tracking: Tracking = Field(default_factory=Tracking)
    volumes: list[Volume] = Field(default_factory=list)
    attributes: dict[str, Fold] = Field(default_factory=dict)

    @field_validator("attributes", mode="before")
    @classmethod
    def _in_either_language(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: _CHINESE_FOLDS.get(str(fold), fold) for name, fold in given.items()}

    @property
    def final_chapter(self) -> int:
        """The book's last chapter if the author set one, or 0. The default target must not end the story."""
        return self.targets.chapters if "chapters" in self.targets.model_fields_set else 0

    def planned_volume(self, chapter: int) -> Volume | None:
        holding = [volume for volume in self.volumes if volume.first <= chapter <= volume.last]
        if not holding:
            begun = (volume for volume in self.volumes if volume.first <= chapter)
            latest = max(begun, key=lambda volume: volume.first, default=None)
            return latest if latest and latest.ongoing else None
        return min(holding, key=lambda volume: (-volume.first, volume.number), default=None)

    def volume_of(self, chapter: int) -> int:
        planned = self.planned_volume(chapter)
        return planned.number if planned else self.default_volume(chapter)

    def first_of(self, volume: int) -> int:
        """The number of the volume's first chapter."""
        before = max((v for v in self.volumes if v.number <= volume), key=lambda v: v.number, default=None)
        if before and before.number == volume:
            return before.first
        number, last = (before.number, before.last) if before else (0, 0)
        return last + (volume - number - 1) * VOLUME_LENGTH + 1

    def default_volume(self, chapter: int) -> int:
        """For a chapter outside every range: full volumes follow the last range before it."""
        before = max((v for v in self.volumes if v.last < chapter), key=lambda v: v.last, default=None)
        number, last = (before.number, before.last) if before else (0, 0)
        return number + (max(chapter, 1) - last - 1) // VOLUME_LENGTH + 1


def settings_lost(root: Path) -> bool:
    """Whether a book of ours has an empty book.toml, or none."""
    paths = Layout(root)
    ours = (paths.mirror / paths.config.name).exists() or (paths.config.exists() and paths.commits.exists())
    return ours and not paths.config.is_symlink() and files.is_blank(files.bytes_if_any(paths.config))


def load(paths: Layout) -> BookConfig:
    if not paths.config.exists():
        return files.validate(
            BookConfig, from_state(files.read_json(paths.state, hand_edited=True)), paths.state
        )
    data = {} if files.is_zeroed(files.read_bytes(paths.config)) else files.read_toml(paths.config)
    if not data and (paths.commits.exists() or (paths.mirror / paths.config.name).exists()):
        # Its defaults would unlock every published chapter.
        raise UserError("book.empty_config", path=paths.config)
    if isinstance(found := data.get("format"), int) and found > FORMAT:
        raise UserError("book.newer_format", path=paths.config, found=found, known=FORMAT)
    files.require_on_top(data, ("published_through", BOOK_CAP), paths.config)
    return files.validate(BookConfig, data, paths.config)


def from_state(state: Any) -> dict[str, Any]:
    """The same settings, as a webnovel-writer book keeps them in `state.json`."""

    def section(name: str) -> dict[str, Any]:
        found = state.get(name) if isinstance(state, dict) else None
        return found if isinstance(found, dict) else {}

    info: dict[str, Any] = {}
    if isinstance(state, dict):
        info = {key: state[key] for key in ("title", "genre", "author") if state.get(key)}
    for name in PROJECT_SECTIONS:
        info |= {key: value for key, value in section(name).items() if value not in (None, "")}

    def words(*values: Any) -> str:
        """The first that is given. A genre may be a list."""
        value = next(filter(None, values), "")
        if isinstance(value, dict):
            value = value.get("name", "")
        return "+".join(map(str, value)) if isinstance(value, list) else str(value).strip()

    hero = section("protagonist_state") or section("protagonist")
    genre, chapters = words(info.get("genre")), number_in(str(info.get("target_chapters")).replace(",", ""))
    planned, volumes = section("progress").get("volumes_planned"), []
    for one in planned if isinstance(planned, list) else ():
        if isinstance(one, dict) and (number := number_in(str(one.get("volume")))):
            given = one.get("chapters_range") or one.get("chapter_range") or one.get("chapters")
            span = [parse_number(found) for found in re.findall(NUMBER, str(given))]
            if len(span) == 2 and all(span):
                title = words(one.get("title"), one.get("name"))
                volumes.append(
                    {"number": number, "first": span[0], "last": span[1]}
                    | ({"title": title} if title else {})
                )
    return {
        "format": FORMAT,
        "project": info
        | {
            "title": words(*map(info.get, ("title", "book_title", "name"))),
            "genre": genre,
            "genre_label": words(info.get("genre_label"), genre),
            "protagonist": words(hero.get("name"), info.get("protagonist"), info.get("protagonist_name")),
            "protagonist_id": words(hero.get("entity_id")),
        },
        "targets": {"chapters": chapters} if chapters else {},
        "volumes": volumes,
    }
