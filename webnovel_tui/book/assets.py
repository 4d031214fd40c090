"""The author's long-lived assets: style rules and samples, and the map of the world."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, Field, FiniteFloat

from webnovel_tui.book.config import LenientModel
from webnovel_tui.book.identity import id_key
from webnovel_tui.book.salvage import salvaged
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.storage import files

_EDIT_LOCK = threading.RLock()
_PLACES_LISTED = 5


class StyleFeature(LenientModel):
    id: str = ""
    name: str = ""
    category: str = "prose"
    description: str = ""
    enabled: bool = True
    weight: FiniteFloat = 1
    rules: list[str] = Field(default_factory=list)
    sample_ids: list[str] = Field(default_factory=list)
    source: str = ""


class AssetPassage(LenientModel):
    """A style sample, or a lesson from a review."""

    id: str = ""
    text: str = Field(default="", validation_alias=AliasChoices("text", "content", "lesson"))
    chapter: int = 0
    source: str = ""


class Preset(LenientModel):
    id: str = ""
    feature_ids: list[str] = Field(default_factory=list)


class Binding(LenientModel):
    """Limits a feature or preset to a `scope`: book, volume, arc (`first` to `last`), chapter or trial."""

    feature_id: str = ""
    preset_id: str = ""
    scope: str = "book"
    volume: int = 0
    chapter: int = 0
    first: int = 0
    last: int = 0

    def covers(self, chapter: int, volume: int) -> bool:
        if self.scope == "book":
            return True
        if self.scope == "volume":
            return self.volume == volume
        if self.scope == "arc":
            return self.first <= chapter <= self.last
        return self.chapter == chapter


class WritingAssets(LenientModel):
    version: int | str = 1
    features: list[StyleFeature] = Field(default_factory=list)
    samples: list[AssetPassage] = Field(default_factory=list)
    feedback: list[AssetPassage] = Field(default_factory=list)
    presets: list[Preset] = Field(default_factory=list)
    bindings: list[Binding] = Field(default_factory=list)

    def in_force(self, chapter: int, volume: int) -> list[StyleFeature]:
        """Enabled features that are unbound or in scope, the weightiest first."""
        presets = {preset.id: preset.feature_ids for preset in self.presets}
        bound: dict[str, bool] = {}
        for binding in self.bindings:
            for name in filter(None, (binding.feature_id, *presets.get(binding.preset_id, ()))):
                bound[name] = bound.get(name, False) or binding.covers(chapter, volume)
        chosen = [feature for feature in self.features if feature.enabled and bound.get(feature.id, True)]
        return sorted(chosen, key=lambda feature: -feature.weight)


class MapPlace(LenientModel):
    id: str = ""
    name: str = ""
    kind: str = ""
    description: str = ""
    rules: list[str] = Field(default_factory=list)


class MapRoute(LenientModel):
    start: str = Field(default="", alias="from")
    end: str = Field(default="", alias="to")
    description: str = ""
    travel_days: FiniteFloat | None = None


class Faction(LenientModel):
    id: str = ""
    name: str = ""
    goal: str = ""
    stance: Any = ""


class World(LenientModel):
    version: int | str = 1
    name: str = ""
    summary: str = ""
    places: list[MapPlace] = Field(default_factory=list)
    routes: list[MapRoute] = Field(default_factory=list)
    factions: list[Faction] = Field(default_factory=list)
    protagonist_position: Any = ""

    def place_name(self, reference: str) -> str:
        same = (place.name for place in self.places if place.id == reference)
        alike = (place.name for place in self.places if place.id and id_key(place.id) == id_key(reference))
        return next(same, "") or next(alike, reference)


def load(model: type[files.Model], path: Path) -> files.Model:
    return files.model_if_any(model, path, hand_edited=True)


def usable(model: type[files.Model], path: Path) -> tuple[files.Model, str]:
    """What can be read of a file that writing can do without, and a warning if that is not all of it."""
    try:
        if not files.stamp(path):
            return model(), ""
        if files.is_blank(files.read_bytes(path)):
            return model(), t("book.asset_empty", path=path)
        data = files.read_json(path, hand_edited=True)
        found, dropped = salvaged(model, data)
        found = found or files.validate(model, data, path)
    except UserError as error:
        return model(), t("book.asset_unused", cause=error)
    where = ", ".join(dropped[:_PLACES_LISTED]) + ("…" if dropped[_PLACES_LISTED:] else "")
    return found, t("book.asset_partly_used", path=path, where=where) if dropped else ""


@contextmanager
def editing(model: type[files.Model], path: Path) -> Iterator[files.Model]:
    """Load a model and save it if the block changed it. Locked, since the author may edit during a run."""
    with _EDIT_LOCK:
        on_disk = files.bytes_if_any(path)
        kept = load(model, path)
        before = files.json_bytes(kept) if path.exists() else b""
        yield kept
        if (after := files.json_bytes(kept)) != before:
            files.write_bytes(path, after, over=on_disk)


def keep_passage(path: Path, category: str, text: str, chapter: int, source: str) -> None:
    """Add to `samples` or `feedback`, once."""
    with editing(WritingAssets, path) as assets:
        kept = {"samples": assets.samples, "feedback": assets.feedback}[category]
        if all(passage.text != text for passage in kept):
            kept.append(
                AssetPassage(
                    id=f"{category}-{files.digest(text)[:8]}", text=text, chapter=chapter, source=source
                )
            )
