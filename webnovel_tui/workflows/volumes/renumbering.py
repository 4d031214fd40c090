"""Moves and rewrites every file that is named for a volume, or that refers to one by number."""

import re
from pathlib import Path

from webnovel_tui.book import outlines, volumes
from webnovel_tui.book.config import Volume
from webnovel_tui.book.transaction import Transaction
from webnovel_tui.contracts.store import volume_path
from webnovel_tui.errors import UserError
from webnovel_tui.manuscript import extras
from webnovel_tui.storage import fence, files
from webnovel_tui.storage.links import texts_in
from webnovel_tui.text.numerals import NUMBER, number_in, parse_number
from webnovel_tui.workflows.volumes import mentions, plans
from webnovel_tui.workflows.volumes.mentions import Follow

_NAMED = re.compile(rf"第\s*({NUMBER})\s*卷")


def _volume_in(name: str) -> int:
    return (parse_number(found[1]) or 0) if (found := _NAMED.match(name)) else 0


def _entries(folder: Path) -> list[Path]:
    return [folder / name for name in sorted(files.names_in(folder))] if fence.admits(folder) else []


def pages(edits: Transaction) -> list[tuple[int, Path]]:
    """The author's files that are named for a volume, in the order of their volumes."""
    book = edits.book
    found = (*_entries(book.paths.outlines), *_entries(book.root / extras.FOLDER))
    named = ((_volume_in(path.name), path) for path in found if fence.admits(path) and path.is_file())
    return sorted((number, path) for number, path in named if number)


def _set_aside(edits: Transaction, path: Path, name: str) -> None:
    """For a file of an absorbed volume that cannot be joined to another."""
    target, copy = edits.book.paths.discarded / name, 1
    while target.exists():
        copy += 1
        target = target.with_name(f"{Path(name).stem}({copy}){Path(name).suffix}")
    edits.move(path, target)


def follow_files(edits: Transaction, follow: Follow, absorbed: Volume | None = None) -> None:
    book = edits.book
    _follow_pages(edits, follow, absorbed)
    for path in texts_in(book.paths.outlines):
        edits.write_text(path, mentions.renumber(edits.text(path), follow))
    for path in texts_in(book.paths.settings):
        edits.write_text(path, mentions.renumber_in_settings(edits.text(path), follow))
    _follow_record(edits, follow, absorbed.number if absorbed else 0)
    if assets := edits.json(book.paths.assets):
        for binding in assets.get("bindings") or ():
            if isinstance(binding.get("volume"), int):
                binding["volume"] = follow(binding["volume"])
        edits.write_json(book.paths.assets, assets)


def _follow_pages(edits: Transaction, follow: Follow, absorbed: Volume | None) -> None:
    placed: dict[tuple[int, str], Path] = {}
    for number, path in pages(edits):
        key = follow(number), _NAMED.sub("", path.name, count=1).strip("-_ —－")
        if not (absorbed and number == absorbed.number and key in placed):
            placed.setdefault(key, path)
            if follow(number) != number:
                edits.move(path, path.with_name(mentions.renumber(path.name, follow)))
        elif path.suffix not in (".md", ".txt"):
            _set_aside(edits, path, path.name)
        else:
            _join(edits, placed[key], path, absorbed)


def _join(edits: Transaction, first: Path, second: Path, absorbed: Volume) -> None:
    book, ours, theirs = edits.book, edits.text(first), edits.text(second)
    if first.parent == book.paths.outlines:
        text = plans.joined(ours, theirs, absorbed.title)
        places = book.places(_volume_in(first.name))
        before = {*outlines.split(ours, first, places=places)}
        before.update(outlines.split(theirs, second, places=book.places(absorbed.number)))
        if outlines.split(text, first, places=places).keys() != before:
            raise UserError("volumes.cannot_join", first=first.name, second=second.name)
    else:
        text = f"{ours.rstrip()}\n\n{theirs}"
    edits.write_text(first, text)
    edits.move(second, None)


def _follow_record(edits: Transaction, follow: Follow, absorbed: int) -> None:
    """Contracts may hold the author's overrides, and a planner's state their note and unapproved edits."""
    book = edits.book
    for path in _entries(volume_path(book, 1).parent):
        if path.stem.startswith("volume_") and follow(number := number_in(path.stem)) != number:
            edits.derive(path)
            if number != absorbed:
                edits.move(path, volume_path(book, follow(number)).with_suffix(path.suffix))
            elif path.suffix == ".json" and not any((edits.json(path).get("overrides") or {}).values()):
                edits.move(path, None)
            else:
                _set_aside(edits, path, path.name)
    for path in book.paths.work.glob("plan-*/state.json"):
        if follow(number := number_in(path.parent.name)) != number:
            edits.derive(path)
            if number == absorbed:
                _set_aside(edits, path, f"{path.parent.name}.json")
            else:
                edits.move(path, book.paths.work / f"plan-{follow(number)}" / path.name)


def follow_folders(edits: Transaction, new: list[Volume], follow: Follow) -> None:
    """In a book that keeps its chapters in a folder for each volume."""
    prose, folders = edits.book.paths.prose, dict[int, Path]()
    chapters = [
        (number, file.path, _volume_in(file.path.parent.name))
        for number, file in edits.book.chapters().items()
        if file.path.parent.parent == prose and _volume_in(file.path.parent.name)
    ]
    for _, path, old in chapters:
        folders.setdefault(follow(old), prose / mentions.renumber(path.parent.name, follow))
    for number, path, _ in chapters:
        if (volume := volumes.holding(new, number)) and edits.place(path):
            edits.move(path, folders.get(volume.number, prose / f"第{volume.number}卷") / path.name)
