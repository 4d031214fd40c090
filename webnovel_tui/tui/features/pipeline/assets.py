"""The long-lived assets, edited in forms and never as JSON."""

from functools import partial

from webnovel_tui.i18n import t
from webnovel_tui.projections.writers.resources import STATUSES
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.shell.form import Field
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, Words, line, plain
from webnovel_tui.workflows.pipeline import asset_forms
from webnovel_tui.workflows.pipeline.asset_forms import FIELDS, AssetEntry

_CHOICES = {"enabled": ("True", "False"), "status": STATUSES}
_TALL = ("rules", "text")


def _words(entry: AssetEntry) -> Words:
    first, *rest = (
        t(f"pipeline.choice_{value}") if name in _CHOICES else shorten(value, 200)
        for name, value in entry.values.items()
    )
    return line(first, (" · ".join(filter(None, rest)), MUTED))


def _field(entry: AssetEntry, name: str) -> Field:
    return Field(
        name,
        t(f"pipeline.asset_{name}"),
        entry.values.get(name, ""),
        t("pipeline.scope_example") * (name == "scope"),
        {value: t(f"pipeline.choice_{value}") for value in _CHOICES.get(name, ())},
        lines=4 if name in _TALL else 1,
        required=name in (FIELDS[entry.shelf][0], "end", "owner"),
    )


async def browse(ide: Ide) -> None:
    project, shelf = ide.project, None
    while True:
        found = await ide.compute(partial(asset_forms.entries, project))
        rows = [
            Row(
                line(t(f"pipeline.shelf_{name}"), (str(len(items)), MUTED)), name, t(f"pipeline.about_{name}")
            )
            for name, items in found.items()
        ]
        if not (shelf := await ide.choose(t("pipeline.assets"), rows, at=shelf)):
            return
        while await _open(ide, shelf):
            ide.changed()


async def _open(ide: Ide, shelf: str) -> bool:
    """False once the author leaves the shelf."""
    project, title = ide.project, t(f"pipeline.shelf_{shelf}")
    listed = (await ide.compute(partial(asset_forms.entries, project)))[shelf]
    rows = [
        Row(plain(t("pipeline.add"), ACCENT), AssetEntry(shelf)),
        *(Row(_words(one), one) for one in listed),
    ]
    entry: AssetEntry | None = await ide.choose(title, rows, t(f"pipeline.about_{shelf}"), filterable=True)
    if entry is None:
        return False
    project.book.require_writable()
    what: str | None = "edit"
    if entry.item is not None:
        choices = {"edit": t("pipeline.edit"), "remove": t("pipeline.remove")}
        what = await ide.choose(title, choices, _words(entry))
    values = None
    if what == "edit":
        values = await ide.form(
            title, [_field(entry, name) for name in FIELDS[shelf]], check=asset_forms.parsed
        )
    if values or what == "remove":
        await ide.compute(partial(asset_forms.save, project, entry, values))
    return True
