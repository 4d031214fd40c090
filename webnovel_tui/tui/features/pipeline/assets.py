"""Forms for editing the pipeline's long-lived assets, so that the author never edits their JSON."""

from functools import partial

from webnovel_tui.i18n import t
from webnovel_tui.projections.writers.resource_ledger import STATUSES
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.shell.form import Field
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, MUTED, Words, line, plain
from webnovel_tui.workflows.pipeline import asset_forms
from webnovel_tui.workflows.pipeline.asset_forms import FIELDS, AssetEntry

_CHOICES = {"enabled": ("True", "False"), "status": STATUSES}
_MULTILINE = ("rules", "text")


def _entry_line(entry: AssetEntry) -> Words:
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
        placeholder=t("pipeline.scope_example") if name == "scope" else "",
        choices={value: t(f"pipeline.choice_{value}") for value in _CHOICES.get(name, ())},
        lines=4 if name in _MULTILINE else 1,
        required=name in (FIELDS[entry.kind][0], "end", "owner"),
    )


async def browse(ide: Ide) -> None:
    project, kind = ide.project, None
    while True:
        found = await ide.compute(partial(asset_forms.entries, project))
        rows = [
            Row(
                line(t(f"pipeline.shelf_{name}"), (str(len(items)), MUTED)), name, t(f"pipeline.about_{name}")
            )
            for name, items in found.items()
        ]
        if not (kind := await ide.choose(t("pipeline.assets"), rows, at=kind)):
            return
        while await _browse_kind(ide, kind):
            ide.changed()


async def _browse_kind(ide: Ide, kind: str) -> bool:
    """Add, edit or remove one asset of this kind. False once the author leaves the list."""
    project, title = ide.project, t(f"pipeline.shelf_{kind}")
    listed = (await ide.compute(partial(asset_forms.entries, project)))[kind]
    rows = [
        Row(plain(t("pipeline.add"), ACCENT), AssetEntry(kind)),
        *(Row(_entry_line(one), one) for one in listed),
    ]
    entry: AssetEntry | None = await ide.choose(title, rows, t(f"pipeline.about_{kind}"), filterable=True)
    if entry is None:
        return False
    project.book.require_writable()
    what: str | None = "edit"
    if entry.item is not None:
        choices = {"edit": t("pipeline.edit"), "remove": t("pipeline.remove")}
        what = await ide.choose(title, choices, _entry_line(entry))
    values = None
    if what == "edit":
        values = await ide.form(
            title, [_field(entry, name) for name in FIELDS[kind]], check=asset_forms.parsed
        )
    if values or what == "remove":
        await ide.compute(partial(asset_forms.save, project, entry, values))
    return True
