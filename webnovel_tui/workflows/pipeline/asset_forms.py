"""Reads and saves the book's assets as form values: style, lessons, the map, and who holds what."""

import re
import secrets
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from webnovel_tui.book import assets
from webnovel_tui.book.assets import Binding, World, WritingAssets
from webnovel_tui.book.config import OpenModel
from webnovel_tui.errors import NeedsAuthor, UsageError
from webnovel_tui.llm.money import parse_typed_number
from webnovel_tui.projections.writers import resource_ledger
from webnovel_tui.storage import files
from webnovel_tui.text.numerals import NUMBER, parse_number
from webnovel_tui.workflows.project import Project

Values = Mapping[str, str]
# The fields of each kind of asset. The first may not be empty.
FIELDS = {
    "features": ("rules", "scope", "enabled"),
    "feedback": ("text",),
    "samples": ("text",),
    "places": ("name", "description", "rules"),
    "routes": ("start", "end", "travel_days", "description"),
    "factions": ("name", "goal"),
    "claims": ("name", "owner", "status", "risk"),
}
_MODELS: dict[str, type[OpenModel]] = {
    "features": assets.StyleFeature,
    "feedback": assets.AssetPassage,
    "samples": assets.AssetPassage,
    "places": assets.MapPlace,
    "routes": assets.MapRoute,
    "factions": assets.Faction,
}
_SPAN = re.compile(rf"第?\s*({NUMBER})\s*章?\s*(?:[-－—~～到至]\s*第?\s*({NUMBER})\s*章?)?")
_VOLUME = re.compile(rf"第?\s*({NUMBER})\s*卷|vol(?:ume)?\s*(\d+)", re.IGNORECASE)


class AssetEntry(NamedTuple):
    kind: str
    # The record as it was read, by which it is found again. None for a new one.
    item: Any = None
    values: Values = MappingProxyType({})


def parse_span(text: str) -> tuple[int, int]:
    """Parse 12, 3-8 or 第三章到第八章. Blank text gives (0, 0)."""
    if not text.strip():
        return 0, 0
    found = _SPAN.fullmatch(text.strip())
    first, last = (parse_number(found[1]), parse_number(found[2] or found[1])) if found else (0, 0)
    if not (first and last):
        raise UsageError("pipeline.bad_span", text=text)
    if first > last:
        raise UsageError("pipeline.backwards", first=first, last=last)
    return first, last


def _bindings(feature_id: str, text: str) -> list[Binding]:
    found = []
    for part in filter(str.strip, re.split("[,，、]", text)):
        if volume := _VOLUME.fullmatch(part.strip()):
            number = parse_number(volume[1] or volume[2]) or 0
            found.append(Binding(feature_id=feature_id, scope="volume", volume=number))
        else:
            first, last = parse_span(part)
            found.append(Binding(feature_id=feature_id, scope="arc", first=first, last=last))
    return found


def _scope(stored: WritingAssets, feature_id: str) -> str:
    own = [binding for binding in stored.bindings if feature_id and binding.feature_id == feature_id]
    if any(binding.scope == "book" for binding in own):
        return ""
    return "、".join(map(_binding_text, own))


def _binding_text(binding: Binding) -> str:
    if binding.scope == "volume":
        return f"第{binding.volume}卷"
    if binding.scope == "arc":
        return f"{binding.first}-{binding.last}"
    return str(binding.chapter)


def _shown(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(value)
    if isinstance(value, float):
        return f"{value:g}"
    return "" if value is None else str(value)


def entries(project: Project) -> dict[str, list[AssetEntry]]:
    stored, world = project.book.writing_assets(), project.book.world()
    found: dict[str, list[AssetEntry]] = {kind: [] for kind in FIELDS}
    for kind in _MODELS:
        for item in getattr(stored if kind in WritingAssets.model_fields else world, kind):
            values = {name: _shown(getattr(item, name, "")) for name in FIELDS[kind]}
            if kind == "features":
                values |= {"rules": values["rules"] or item.description, "scope": _scope(stored, item.id)}
            elif kind == "routes":
                values |= {name: world.place_name(values[name]) for name in ("start", "end")}
            found[kind].append(AssetEntry(kind, item, values))
    for claim in resource_ledger.claims(project.ledger):
        found["claims"].append(
            AssetEntry("claims", claim["id"], {name: claim[name] for name in FIELDS["claims"]})
        )
    return found


def parsed(values: Values) -> dict[str, Any]:
    """Convert form values to the model's types. Raises UsageError for an invalid one."""
    data: dict[str, Any] = dict(values)
    if "rules" in values:
        data["rules"] = [line.strip() for line in values["rules"].split("\n") if line.strip()]
    if "enabled" in values:
        data["enabled"] = values["enabled"] == "True"
    if "scope" in values:
        _bindings("", data.pop("scope"))
    if "travel_days" in values:
        days = values["travel_days"].removesuffix("天")
        data["travel_days"] = parse_typed_number(days)
        if days and data["travel_days"] is None:
            raise UsageError("pipeline.bad_days", text=days)
    return data


def save(project: Project, entry: AssetEntry, values: Values | None) -> None:
    """Save the entry, or remove it if `values` is None. Only changed fields are written."""
    project.book.require_writable()
    changed = values and {name: value for name, value in values.items() if value != entry.values.get(name)}
    if entry.kind == "claims":
        return _save_claim(project, entry, changed)
    paths, is_style = project.book.paths, entry.kind in WritingAssets.model_fields
    model: type[OpenModel] = WritingAssets if is_style else World
    with assets.editing(model, paths.assets if is_style else paths.world) as stored:
        items = getattr(stored, entry.kind)
        if entry.item is None:
            items.append(_MODELS[entry.kind]())
        elif entry.item not in items:
            raise NeedsAuthor("pipeline.entry_changed")
        item = items[-1 if entry.item is None else items.index(entry.item)]
        if "id" in type(item).model_fields:
            item.id = item.id or f"{entry.kind}-{secrets.token_hex(4)}"
        for name, value in parsed(changed or {}).items():
            setattr(item, name, value)
        if (
            isinstance(stored, WritingAssets)
            and entry.kind == "features"
            and (changed is None or "scope" in changed)
        ):
            others = [binding for binding in stored.bindings if binding.feature_id != item.id]
            stored.bindings = others + _bindings(item.id, changed["scope"] if changed else "")
        if changed is None:
            items.remove(item)


def _save_claim(project: Project, entry: AssetEntry, changed: Values | None) -> None:
    """Edit the resources file. The next sync turns the edit into rulings."""
    path = project.book.paths.resources
    with project.changing():
        project.sync()
        resource_ledger.edits(project.book, project.ledger)  # Raises if the file is broken.
        old_bytes = files.bytes_if_any(path)
        document = files.read_json(path, hand_edited=True)
        claims = document["claims"]
        old: dict[str, Any] = next((claim for claim in claims if claim["id"] == entry.item), {})
        claims[:] = [claim for claim in claims if claim is not old]
        if changed is not None:
            claims.append({**old, **changed})
        files.write_bytes(path, files.json_bytes(document), over=old_bytes)
