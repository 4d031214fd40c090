"""The search box: hits as the author types, the whole passage below, and Enter to go there."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial

from textual import events
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import OptionList, Static

from webnovel_tui.book.labels import short_label, titled
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Status
from webnovel_tui.projections.search import embedder
from webnovel_tui.projections.search.query import Span
from webnovel_tui.projections.search.store import Hit
from webnovel_tui.tui.features.search.state import SearchState
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.widgets.dialogs import Dialog, DialogKey
from webnovel_tui.tui.widgets.rows import Filter, Row, Rows
from webnovel_tui.tui.widgets.text import ACCENT, BAD, MUTED, WARN, Words, line, pad, plain
from webnovel_tui.workflows.search.book_search import SCOPES, BookSearch, place_of

_LIMIT = 100
_PLACE_CELLS = 18
_PAUSE_SECONDS = 0.08
_MATCH = "bold $text-warning on $warning 20%"


def _marked(text: str, spans: Iterable[Span]) -> Content:
    content = plain(text)
    for start, end in spans:
        content = content.stylize(_MATCH, start, end)
    return content


class _Query(Filter):
    def on_input_changed(self, event: events.Event) -> None:  # type: ignore[override]
        event.prevent_default()  # The words are searched for; they do not narrow the rows.


class SearchBox(Dialog[Hit]):
    CLOSE = "shell.close"
    AUTO_FOCUS = "Filter"
    DEFAULT_CSS = """
    SearchBox .search-status { height: 1; margin-bottom: 1; text-wrap: nowrap; text-overflow: ellipsis; }
    SearchBox .search-hits { height: 3fr; }
    SearchBox .search-hits > Rows { height: 1fr; max-height: 100%; }
    SearchBox .search-passage { height: 2fr; border-top: solid $border-blurred; }
    """

    def __init__(self, ide: Ide, state: SearchState) -> None:
        super().__init__(t("search.action"), "large")
        self.ide, self.state = ide, state
        self.rows = Rows()
        self.rows.can_focus = False
        self.words = _Query(self.rows, t("search.placeholder"))
        self.words.styles.margin = 0
        self.status, self.note, self.passage = Static(classes="search-status"), Static(), Static()
        self.below = VerticalScroll(self.passage, classes="search-passage", can_focus=False)
        self.answered: object = None  # The `question` that the rows were found for.
        self.indexed = asyncio.Event()
        self.leaving = False  # Enter was pressed before the hits arrived.
        self.beside = False  # The hit is wanted beside the editor rather than in it.
        self.model_loaded = self.embedding = False

    def body(self) -> Iterable[Widget]:
        self.words.value = self.state.text
        hits = VerticalScroll(self.note, self.rows, classes="search-hits", can_focus=False)
        yield from (self.words, self.status, hits, self.below)

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("enter", t("search.jump"), self.pick),
            ("ctrl+o", t("reference.beside"), self.pick_beside),
            ("tab", t("search.scope"), self.next_scope),
            ("ctrl+g", t("search.until"), partial(self.ide.spawn, self.choose_chapter, self)),
            ("ctrl+t", t("search.key_meaning"), partial(self.ide.run, "search_meaning")),
        ]

    def on_mount(self) -> None:
        self.show([], plain(t("search.help"), MUTED))
        self.ide.spawn(self.index, self)
        self.follow_model()
        self.set_interval(0.3, self.follow_model)

    async def index(self) -> None:
        project = self.ide.project
        try:
            await self.ide.job(
                t("search.indexing"), lambda job: BookSearch(project, job).refresh(), quiet=True
            )
        finally:
            self.indexed.set()

    def on_screen_resume(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self.ide.spawn(self.search, self, "search")

    @property
    def question(self) -> tuple[str, str, int | None]:
        return self.words.value.strip(), self.state.scope, self.state.until

    async def search(self) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        await self.indexed.wait()
        question = self.question
        try:
            rows = await self.ide.compute(partial(self.find, *question))
            note = plain(t("search.nothing" if question[0] else "search.help"), MUTED)
        except UserError as error:
            rows, note = [], plain(str(error), BAD)
        # For the same query the cursor stays on its row, even after the box is reopened.
        self.show(rows, note, self.state.row if question[0] == self.state.text else "")
        self.answered, self.state.text = question, question[0]
        if self.leaving:
            self.pick()

    def find(self, text: str, scope: str, until: int | None) -> list[Row]:
        if not text:
            return []
        project, before = self.ide.project, None if until is None else until + 1
        hits = BookSearch(project).search(text, before=before, kinds=SCOPES.get(scope), limit=_LIMIT)
        rows = []
        for hit in hits:
            place = plain(place_of(project.book, hit), ACCENT).truncate(_PLACE_CELLS, ellipsis=True)
            kind = pad(t(f"search.kind_{hit.kind}"), 7)
            title = line(pad(place, _PLACE_CELLS), (kind, MUTED), _marked(*hit.excerpt(48)))
            rows.append(Row(title, hit, id=f"{hit.source} {hit.id}"))
        exact = sum(hit.exact for hit in hits)
        if 0 < exact < len(hits):
            rows.insert(exact, Row(plain(t("search.loose"), MUTED), heading=True))
        return rows

    def show(self, rows: list[Row], note: Words, at: str = "") -> None:
        self.rows.show([])
        self.rows.show(rows, at)
        self.note.update(note)
        self.note.display, self.rows.display, self.below.display = not rows, bool(rows), bool(rows)
        self.draw_status()

    def follow_model(self) -> None:
        """Search again when the embedding model has loaded, and when it starts or finishes its work."""
        now = bool(embedder.loaded()), bool(self.state.embedding)
        if now != (self.model_loaded, self.embedding):
            self.model_loaded, self.embedding = now
            self.on_input_changed()
        self.draw_status()

    def draw_status(self) -> None:
        """Includes the running job's progress, since on a small screen this box covers its bar."""
        state, count = self.state, sum(not row.heading for row in self.rows.rows)
        until = state.until and t("search.until_chapter", chapter=self.ide.project.book.label(state.until))
        work = self.ide.jobs.shown.status if self.ide.jobs.shown else Status("")
        method = t("search.by_both" if self.model_loaded else "search.by_keyword")
        found = t("search.count" if count < _LIMIT else "search.count_more", count=count)
        progress = f"{work.done * 100 // work.total}% {work.text}" if work.total else work.text or method
        self.status.update(
            line(
                found if count else "",
                (t(f"search.scope_{state.scope}"), WARN if state.scope in SCOPES else MUTED),
                (until, WARN) if until else (t("search.whole_book"), MUTED),
                (progress, MUTED),
                gap=" · ",
            )
        )

    def on_option_list_option_highlighted(self) -> None:
        if row := self.rows.current:
            hit: Hit = row.value
            self.state.row = row.identity
            # From the paragraph that matched, which a small screen would otherwise cut off.
            start = hit.text.rfind("\n", 0, hit.best_span[0]) + 1
            paragraphs = _marked(hit.text, hit.spans)[start:].split("\n")
            self.passage.update(Content("\n").join(p for p in paragraphs if p.plain.strip()))
            self.below.scroll_home(animate=False)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()  # One click shows the passage, and a double click goes there.

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self.rows:
            self.pick()

    def pick(self) -> None:
        self.leaving = self.answered != self.question
        if not self.leaving and self.rows.current:
            self.answer(self.rows.current.value)
        elif not self.leaving:
            self.beside = False

    def pick_beside(self) -> None:
        self.beside = True
        self.pick()

    def next_scope(self) -> None:
        scopes = ["all", *SCOPES]
        self.state.scope = scopes[(scopes.index(self.state.scope) + 1) % len(scopes)]
        self.on_input_changed()

    async def choose_chapter(self) -> None:
        written = (chapter for chapter in self.ide.chapters.values() if chapter.path)
        rows = [Row(titled(c.label, c.title), c.number, words=short_label(c.label)) for c in written]
        rows.insert(0, Row(t("search.whole_book"), 0))
        at = 0 if self.state.until else self.ide.chapter
        if (number := await self.ide.choose(t("search.until"), rows, at=at, filterable=True)) is not None:
            self.state.until = number or None
            self.on_input_changed()
