"""Writing the volumes into book.toml, within a transaction."""

from collections.abc import Collection, Mapping
from typing import Any

from webnovel_tui.book import master_volumes
from webnovel_tui.book.config import Volume
from webnovel_tui.book.label_numbers import ReaderNumbers
from webnovel_tui.book.transaction import Transaction


def save(
    edits: Transaction,
    volumes: list[Volume],
    places: ReaderNumbers,
    changed: Collection[int] = (),
    renumbered: Mapping[int, int | None] | None = None,
) -> None:
    """Keeps comments and unknown keys. `renumbered` has the new number of a listed volume, or None.

    A volume that is not `changed`, and that 总纲 states correctly, is left to 总纲, where it stays editable.
    """
    import tomlkit

    paths, wanted = edits.book.paths, {volume.number: volume for volume in volumes}
    document = tomlkit.parse(edits.text(paths.config))
    tables: Any = document.get("volumes") or tomlkit.aot()
    listed = {}
    for place, table in reversed(list(enumerate(tables))):
        number = (renumbered or {}).get(int(table["number"]), int(table["number"]))
        if number in wanted:
            listed[number] = table
        else:
            del tables[place]
    kept = [volume for volume in volumes if volume.number in listed or volume.number in changed]
    outlined = master_volumes.volumes_in(edits.text(paths.master_outline))
    if _stated(master_volumes.merged(kept, outlined, places)) != _stated(volumes):
        kept = volumes
    titles = {volume.number: volume.title for volume in outlined}
    for place, volume in enumerate(kept):
        values = volume.model_dump()
        table = listed.get(volume.number, {})
        if not table.get("title") and volume.title in ("", titles.get(volume.number)):
            del values["title"]
        if "open" in table and not volume.ongoing:
            del table["open"]
        table.update({key: value for key, value in values.items() if table.get(key) != value})
        if volume.number not in listed:
            tables.insert(place, table)
    if tables and not document.get("volumes"):
        document.pop("volumes", None)
        document["volumes"] = tables
    edits.write_text(paths.config, tomlkit.dumps(document))


def _stated(volumes: list[Volume]) -> list[tuple[int, int, int, str]]:
    return [(volume.number, volume.first, volume.last, volume.title) for volume in volumes]


def move_final_chapter(edits: Transaction, number: int) -> None:
    import tomlkit

    path = edits.book.paths.config
    document: Any = tomlkit.parse(edits.text(path))
    document["targets"]["chapters"] = number
    edits.write_text(path, tomlkit.dumps(document))
