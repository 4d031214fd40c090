"""Keyword and semantic search over prose, summaries, facts and settings, as of any chapter."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from webnovel_tui.book.book import Book
from webnovel_tui.book.labels import named
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.projections import lookups
from webnovel_tui.projections.ledger import StoreRebuilt
from webnovel_tui.projections.search import embedder, fusion
from webnovel_tui.projections.search.chunking import passages
from webnovel_tui.projections.search.embedder import Embedder, EmbeddingSettings
from webnovel_tui.projections.search.query import MAX_QUERY, Aliases, parse
from webnovel_tui.projections.search.store import DRAFT, ChunkKey, Hit, SearchStore
from webnovel_tui.projections.search.vectors import EmbeddingsDamaged, open_index
from webnovel_tui.storage import fence, files
from webnovel_tui.text import inline_notes
from webnovel_tui.workflows.project import Project

SCOPES = {
    "prose": ("scene", "draft"),
    "summaries": ("summary",),
    "facts": ("fact",),
    "settings": ("setting",),
}
_SETTING = "setting:"
_FILES_AT_ONCE = 100
_TEXTS_AT_ONCE = 4
_WORDS_TRIED_AS_NAMES = 8

T = TypeVar("T")


class BookSearch:
    def __init__(self, project: Project, job: Job | None = None) -> None:
        self._project, self._book, self._job = project, project.book, job or Job()
        self._embeddings = project.book.paths.cache / "embeddings.db"

    def refresh(self, states: Mapping[int, str] | None = None) -> None:
        """Index what no commit holds: drafts, edited chapters and settings.

        With up-to-date chapter `states`, the files of committed chapters are not checked again.
        """
        paths, lengths = self._book.paths, self._book.lengths
        committed = lookups.accepted_text_hashes(self._project.ledger)
        doubtful = (n for n, state in (states or {}).items() if state != "committed" or not committed.get(n))
        written = {n: self._book.chapter(n) for n in doubtful} if states else self._book.chapters()
        wanted = {
            f"{DRAFT}{number}": (number, paths.relative(file.path))
            for number, file in written.items()
            if file and committed.get(number) != lengths.of(file.location).sha256
        }
        wanted |= {_SETTING + name: (0, name) for name in map(paths.relative, self._book.settings.paths())}
        known = self._with_store(SearchStore.stamps)
        stamps = {key: f"{name} {files.stamp(paths.root / name)}" for key, (_, name) in wanted.items()}
        gone = [key for key in known if key.startswith((DRAFT, _SETTING)) and key not in wanted]
        due = [*gone, *(key for key in wanted if known.get(key) != stamps[key])]

        def write(store: SearchStore) -> None:
            for key in due[done : done + _FILES_AT_ONCE]:
                if key in wanted:
                    number, name = wanted[key]
                    kind = "draft" if number else "setting"
                    text = self._read(paths.root / name)
                    # Briefs recall passages from here, so a chapter's notes stay out.
                    text = inline_notes.removed(text) if number else text
                    store.put(key, stamps[key], passages(text, number, [], name, kind))
                else:
                    store.remove(key)

        for done in range(0, len(due), _FILES_AT_ONCE):
            if len(due) > _FILES_AT_ONCE:
                self._job.status(t("search.indexing"), done, len(due))
            self._with_store(write, write=True)

    def _read(self, path: Path) -> str:
        try:
            return files.read_text(path)
        except UserError as error:
            self._job.warn(t("search.left_out", cause=error))
            return ""

    def search(
        self,
        text: str,
        *,
        before: int | None = None,
        kinds: Collection[str] | None = None,
        limit: int = 20,
        meaning: bool = True,
    ) -> list[Hit]:
        """Semantic search is added only if the model is already loaded, so this never waits for one."""
        if len(text) > MAX_QUERY:
            raise UserError("search.too_long", limit=MAX_QUERY)
        aliases, depth = self._aliases(text, before), max(limit, fusion.DEPTH)
        query, model = parse(text, aliases), embedder.loaded() if meaning else None

        def by_keyword(store: SearchStore) -> list[Hit]:
            return store.search(text, before=before, aliases=aliases, kinds=kinds, limit=depth)

        if not (model and query.terms):
            return self._with_store(by_keyword)[:limit]
        with ThreadPoolExecutor(1) as pool:  # The model and SQLite both release the GIL.
            waiting = pool.submit(self._nearest, model, text, before, kinds, depth)
            hits, nearest = self._with_store(by_keyword), waiting.result()
        return fusion.fuse(
            hits, self._with_store(lambda store: fusion.by_meaning(store, query, nearest)), limit
        )

    def _aliases(self, text: str, before: int | None) -> Aliases:
        """As the book knew them then: a search of chapter 50 must not know whom chapter 300 unmasks."""
        roster, at = self._project.ledger.roster, None if before is None else before - 1
        named = [entity for word in text.split()[:_WORDS_TRIED_AS_NAMES] for entity in roster.find(word, at)]
        ids = dict.fromkeys(one for mention in roster.mentions(text, at) for one in mention.ids)
        aliases: dict[str, list[str]] = defaultdict(list)
        for entity in filter(None, (*named, *(roster.entity(one, at) for one in ids))):
            aliases[entity.name] += entity.aliases
        return aliases

    def _nearest(
        self, model: Embedder, text: str, before: int | None, kinds: Collection[str] | None, limit: int
    ) -> list[tuple[ChunkKey, float]]:
        if not self._embeddings.exists():
            return []
        try:
            with open_index(self._embeddings, model.identity, writable=False) as index:
                return index.nearest(model.query(text), before=before, kinds=kinds, limit=limit)
        except UserError as error:
            self._job.warn(str(error))
        return []

    def embed(self) -> int:
        """Embed each passage that is new to this model, and return how many were. It resumes if stopped."""
        model = load_model()
        if not model or self._book.read_only:
            return 0
        fence.check_write(self._embeddings)
        with files.writing(self._embeddings):
            self._embeddings.parent.mkdir(parents=True, exist_ok=True)
        try:
            return self._embed(model)
        except EmbeddingsDamaged:
            self._job.warn(t("search.embeddings_rebuilt"))
            files.remove(self._embeddings)
            return self._embed(model)

    def _embed(self, model: Embedder) -> int:
        wanted = self._with_store(SearchStore.places)
        with open_index(self._embeddings, model.identity, writable=True) as index:
            waiting: dict[int, list[ChunkKey]] = defaultdict(list)
            for place in index.align(wanted):
                waiting[place.digest].append(place)
            digests = list(waiting)

            def read(store: SearchStore) -> dict[int, str]:
                batch = digests[done : done + _TEXTS_AT_ONCE]
                return {digest: text for digest in batch if (text := store.text(digest))}

            for done in range(0, len(digests), _TEXTS_AT_ONCE):
                self._job.status(t("search.embedding"), len(wanted) - len(digests) + done, len(wanted))
                texts = self._with_store(read)  # The store is free again while the model works.
                vectors = dict(zip(texts, model.passages(list(texts.values())), strict=True))
                index.add(vectors, [place for digest in texts for place in waiting[digest]])
        return len(digests)

    def coverage(self) -> tuple[int, int]:
        """How many passages the loaded model has embedded, and how many there are."""
        wanted, model = self._with_store(SearchStore.places), embedder.loaded()
        if not (model and self._embeddings.exists()):
            return 0, len(wanted)
        with open_index(self._embeddings, model.identity, writable=False) as index:
            return len(wanted & index.places()), len(wanted)

    def _with_store(self, work: Callable[[SearchStore], T], *, write: bool = False) -> T:
        ledger = self._project.ledger
        try:
            with ledger.searching(write=write) as store:
                return work(store)
        except StoreRebuilt:
            self.refresh()
        with ledger.searching(write=write) as store:
            return work(store)


def load_model() -> Embedder | None:
    """Load the model, if the author has agreed to one and it is here. It never downloads."""
    choice = embedder.chosen()
    if not (choice.semantic and embedder.supported()):
        return None
    if not choice.present:
        raise UserError("search.model_gone", path=choice.place)
    return embedder.load(choice)


def place_of(book: Book, hit: Hit) -> str:
    if hit.chapter:
        return named(book, hit.chapter)
    return Path(hit.path).stem or t("search.whole_book")


def consent(choice: EmbeddingSettings) -> str:
    """What the author is asked before anything is downloaded."""
    size = t("search.size_default" if choice.model == embedder.DEFAULT_MODEL else "search.size_unknown")
    return t("search.consent", model=choice.model, size=size, site=choice.mirror or "Hugging Face")


def agree(choice: EmbeddingSettings, job: Job) -> None:
    """Fetch and try the model that the author chose. The choice is saved only once it works."""
    if not embedder.supported():
        raise UserError("search.unsupported")
    choice = choice.model_copy(update={"semantic": True})
    if choice.folder:
        choice.folder = str(choice.place.resolve())
    embedder.download(choice, job)
    job.status(t("search.loading"))
    embedder.load(choice)
    job.check()
    embedder.choose(choice)


def decline() -> None:
    embedder.choose(embedder.chosen().model_copy(update={"semantic": False}))
    embedder.unload()


def recall(
    project: Project, query: str, before: int, limit: int = 8, states: Mapping[int, str] | None = None
) -> list[Hit]:
    """Passages of earlier chapters, for the brief. It never downloads or loads a model."""
    finder = BookSearch(project)
    finder.refresh(states)
    kinds = (*SCOPES["prose"], *SCOPES["summaries"], *SCOPES["facts"])
    return finder.search(query[:MAX_QUERY], before=before, kinds=kinds, limit=limit)
