"""Searching the book, and keeping search by meaning up to date in the background."""

from __future__ import annotations

import asyncio
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.tui.features.reference.feature import show_beside
from webnovel_tui.tui.features.search.state import SearchState
from webnovel_tui.tui.shell.feature import Action, Feature
from webnovel_tui.tui.shell.ide import Ide

if TYPE_CHECKING:
    from webnovel_tui.projections.search.embedder import EmbeddingSettings

_LONGEST_SELECTION = 40


async def search(ide: Ide) -> None:
    from webnovel_tui.tui.features.search.box import SearchBox

    state, selected = ide.state(SearchState), ide.editor.selected_text.strip()
    ide.editor.save()
    if 0 < len(selected) <= _LONGEST_SELECTION and "\n" not in selected and selected != state.selected:
        state.text = state.selected = selected
    if ide.travelling:
        state.until = ide.as_of
    box = SearchBox(ide, state)
    if not (hit := await ide.dialog(box)):
        return
    start, end = hit.best_span
    quote = hit.text[start:end] if hit.kind != "fact" and hit.line else ""
    if not (hit.chapter or hit.path):
        ide.notify(t("search.no_place"))
    elif box.beside:
        await show_beside(ide, hit.chapter or Path(hit.path), hit.line, quote)
    else:
        ide.open(hit.chapter or Path(hit.path), hit.line, quote)


async def embed(ide: Ide) -> None:
    from webnovel_tui.storage import userconfig

    state = ide.state(SearchState)
    state.behind = True
    if state.embedding or state.halted or not userconfig.path("search").exists():
        return
    project = ide.project

    def work(job: Job) -> None:
        from webnovel_tui.workflows.search.book_search import BookSearch, load_model

        state.embedding, finder = job, BookSearch(project, job)
        while state.behind and load_model():
            state.behind = False
            finder.refresh()
            finder.embed()

    state.embedding = Job()
    try:
        await ide.job(t("search.meaning"), work, quiet=True)
    except (UserError, asyncio.CancelledError):
        state.halted = True
        raise
    finally:
        state.embedding = None


async def set_up(ide: Ide, failure: str = "", tried: EmbeddingSettings | None = None) -> None:
    from webnovel_tui.projections.search import embedder
    from webnovel_tui.workflows.search import book_search

    state, now = ide.state(SearchState), embedder.chosen()
    ways = {"again": t("search.use_again", model=now.name)} if now.present else {}
    if now.folder or now.model != embedder.DEFAULT_MODEL or not now.present:
        ways["default"] = t("search.use_default")
    ways |= {"other": t("search.use_other"), "folder": t("search.use_folder")}
    about = t("search.meaning_about")
    if now.semantic:
        ways["none"] = t("search.use_none")
        about += "\n" + t("search.meaning_now", model=now.name)
    way = await ide.choose(t("search.meaning"), ways, failure or about, at="other" if failure else None)
    choice = await _choice(ide, way, tried if tried and way == "other" else now)
    if choice:
        try:
            await ide.job(t("search.meaning"), partial(book_search.agree, choice))
        except embedder.ModelDownloadFailed as error:  # Usual in mainland China, so offer the mirror.
            mirrored = choice.model_copy(update={"mirror": choice.mirror or embedder.MIRROR})
            return await set_up(ide, failure=str(error), tried=mirrored)
    elif way == "none":
        book_search.decline()
    else:
        return
    ide.notify(t("search.switched_on" if choice else "search.switched_off"))
    while state.embedding:  # Stop any embedding with the previous model.
        state.embedding.cancel()
        await asyncio.sleep(0.05)
    state.halted = False
    await embed(ide)


async def _choice(ide: Ide, way: str | None, now: EmbeddingSettings) -> EmbeddingSettings | None:
    from webnovel_tui.projections.search.embedder import DEFAULT_MODEL
    from webnovel_tui.tui.shell.form import Field
    from webnovel_tui.tui.widgets.path_picker import PathPicker
    from webnovel_tui.workflows.search.book_search import consent

    if way == "folder":
        folder = await ide.dialog(
            PathPicker(t("search.folder"), Path(now.folder or Path.home()), _holds_model)
        )
        return now.model_copy(update={"folder": str(folder)}) if folder else None
    if way == "other":
        fields = [
            Field("model", t("search.model"), now.model, required=True),
            Field("mirror", t("search.mirror"), now.mirror, t("search.mirror_example")),
        ]
        values = await ide.form(t("search.meaning"), fields)
        choice = now.model_copy(update={"folder": "", **(values or {})})
        agreed = values and (choice.present or await ide.confirm(consent(choice), t("search.download")))
        return choice if agreed else None
    default = now.model_copy(update={"folder": "", "model": DEFAULT_MODEL, "pooling": ""})
    return {"again": now, "default": default}.get(way or "")


def _holds_model(path: Path) -> bool:
    return (path / "tokenizer.json").is_file()


FEATURE = Feature(
    actions=[
        Action("search", "search.action", search, key="ctrl+t", group="story", hint="search.hint"),
        Action("search_meaning", "search.meaning", set_up),
    ],
    hooks={"synced": embed},
)
