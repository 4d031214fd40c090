"""What a planned volume adds to 总纲 and the story bible. Nothing that the author wrote is replaced."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from webnovel_tui.book.bible import about
from webnovel_tui.contracts.master import master_outline
from webnovel_tui.storage import files
from webnovel_tui.workflows.plan import forms
from webnovel_tui.workflows.plan.tables import fill
from webnovel_tui.workflows.plan.volume import VolumeFiles

# The model names a kind, never a file.
_FILES = {"反派": "反派设计", "力量": "力量体系", "人物": "配角"}


def _as_text(value: object) -> str:
    """Models give a list, a number or null where a sentence was asked for."""
    if isinstance(value, dict):
        value = list(value.values())
    parts = value if isinstance(value, list) else [value]
    return "；".join(" ".join(str(part).split()) for part in parts if part is not None)


Text = Annotated[str, BeforeValidator(_as_text)]


class Anchor(BaseModel):
    volume_name: Text = ""
    core_conflict: Text = ""
    volume_end_climax: Text = ""

    def row(self) -> dict[str, str]:
        return {"卷名": self.volume_name, "核心冲突": self.core_conflict, "卷末高潮": self.volume_end_climax}


class PlannedThread(BaseModel):
    content: Text
    buried_chapter: Text = ""
    payoff_chapter: Text = ""
    level: Text = "支线"


class Setting(BaseModel):
    kind: Text = ""
    name: Text
    text: Text


class Additions(BaseModel):
    next_volume_anchor: Anchor | None = None
    foreshadow_writeback: list[PlannedThread] = Field(default_factory=list)
    settings: list[Setting] = Field(default_factory=list)

    def write_back(self, volume: int) -> dict[str, object]:
        """The content of `第V卷-总纲写回.json`."""
        return {
            "next_volume_anchor": {"volume": volume + 1} | (self.next_volume_anchor or Anchor()).model_dump(),
            "foreshadow_writeback": [thread.model_dump() for thread in self.foreshadow_writeback],
            "open_loop_writeback": [],
        }


def _new_master_outline(volume: VolumeFiles, additions: Additions) -> str:
    rows = [volume.head()]
    anchor = additions.next_volume_anchor
    if anchor and any(anchor.row().values()) and not volume.final:
        rows.append(anchor.row() | {"卷号": str(volume.number + 1)})
    text = master_outline(volume.book) or f"# 《{volume.book.title}》总纲"
    text = fill(text, "卷划分", forms.VOLUME_COLUMNS, rows, numbered=True, force="章节范围")
    threads = [
        dict(zip(forms.THREAD_COLUMNS, thread.model_dump().values(), strict=True))
        for thread in additions.foreshadow_writeback
        if thread.content
    ]
    return fill(text, "伏笔表", forms.THREAD_COLUMNS, threads) if threads else text


def changes(volume: VolumeFiles, additions: Additions) -> dict[Path, tuple[str, str]]:
    """Each file that would change, with its text now and after."""
    book = volume.book
    found = {book.paths.master_outline: (master_outline(book), _new_master_outline(volume, additions))}
    entries = book.settings.entries()
    for name, setting in {setting.name: setting for setting in additions.settings}.items():
        if name and setting.text and not about(entries, name):
            stem = next((stem for kind, stem in _FILES.items() if kind in setting.kind), "世界观")
            path = book.paths.settings / f"{stem}.md"
            old = files.text_if_any(path)
            new = found[path][1] if path in found else old or f"# {stem}"
            card = f"## {name}\n\n- 登场：第{volume.number}卷\n- 设定：{setting.text}\n"
            found[path] = old, f"{new.rstrip()}\n\n{card}"
    return {path: texts for path, texts in found.items() if texts[0] != texts[1]}
