"""Catching up on a book that was written elsewhere: its names by rules, and its facts by a model."""

from functools import partial

from textual.widget import Widget

from webnovel_tui.i18n import t
from webnovel_tui.tui.features.manuscript.feature import Span, choose_span
from webnovel_tui.tui.shell.feature import Action, Feature, Pane, writable
from webnovel_tui.tui.shell.ide import Ide

_LATEST = (10, 50)


def _has_imports(ide: Ide) -> bool:
    if not writable(ide):
        return False
    return (
        any(status.imported for status in ide.chapters.values()) or ide.project.book.paths.adoption.exists()
    )


def _spans(ide: Ide, unextracted: list[int], interrupted: list[int]) -> dict[Span, str]:
    spans: dict[Span, str] = {}
    if interrupted:
        first, last = ide.project.book.label(interrupted[0]), ide.project.book.label(interrupted[-1])
        said = t("catchup.resume", first=first, last=last, count=len(interrupted))
        spans[interrupted[0], interrupted[-1]] = said
    # Counted from the end of the book, so that choosing it a second time does not reach further back.
    imported = [number for number, status in ide.chapters.items() if status.imported]
    for count in _LATEST:
        if count < len(imported) and unextracted[-1] >= imported[-count]:
            spans[imported[-count], None] = t("catchup.latest", count=count)
    return spans | {(None, None): t("catchup.all", count=len(unextracted))}


def _preload_extraction() -> None:
    from webnovel_tui.workflows.catch_up import bulk_extract  # noqa: F401  (slow, so imported in a thread)


async def catch_up(ide: Ide) -> None:
    await ide.compute(_preload_extraction)
    from webnovel_tui.job import Job
    from webnovel_tui.llm.gateway import Gateway
    from webnovel_tui.workflows.catch_up import bulk_extract

    project, title = ide.project, t("catchup.title")
    if any(running.label == title for running in ide.jobs.running):
        return ide.notify(t("catchup.running", key=ide.key("stop_job")))
    if not await ide.compute(lambda: Gateway(project.book.root, Job()).available(bulk_extract.ROLE)):
        ide.notify(t("catchup.set_up_first"))
        return ide.run("models")
    if numbers := await ide.compute(partial(bulk_extract.unextracted, project)):
        spans = _spans(ide, numbers, await ide.compute(partial(bulk_extract.interrupted, project)))
        if not (span := await choose_span(ide, t("catchup.which"), spans, t("catchup.why"))):
            return None
        numbers = await ide.compute(partial(bulk_extract.unextracted, project, *span))
    if not numbers:
        return ide.notify(t("catchup.nothing"))
    total = await ide.job(t("catchup.estimating"), partial(bulk_extract.estimate, project, numbers))
    question = f"{t('catchup.estimate', count=len(numbers), total=total)}\n{t('catchup.ask')}"
    if await ide.confirm(question, t("catchup.start")) and ide.editor.save():
        try:
            ide.notify(str(await ide.job(title, partial(bulk_extract.catch_up, project, numbers))))
        finally:
            ide.changed()


def _names_pane(ide: Ide) -> Widget:
    from webnovel_tui.tui.features.names.pane import NamesPane

    return NamesPane(ide)


FEATURE = Feature(
    actions=[
        Action("find_names", "names.find", lambda ide: ide.show_pane("names"), group="story"),
        Action("catch_up", "catchup.action", catch_up, group="story", when=_has_imports),
    ],
    panes=[Pane("names", "names.pane", _names_pane, order=70, reload_on=("changed",), occasional=True)],
)
