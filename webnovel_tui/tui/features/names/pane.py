"""The names that the text uses and the book does not know yet, to enter or merge in bulk."""

from collections.abc import Callable, Sequence
from functools import partial

from webnovel_tui.commits.rulings import Ruling
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript.names.discover import Name
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.list_pane import Key, ListPane
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import ACCENT, GOOD, MUTED, WARN, Words, line, lines, pad, plain
from webnovel_tui.workflows.catch_up import names


class NamesPane(ListPane):
    EMPTY = "names.empty"
    ENTER = "names.key_accept"

    def __init__(self, ide: Ide) -> None:
        super().__init__(ide)
        # Reading a long book takes seconds, so it is done once and the list is then only narrowed.
        self.found: list[Name] | None = None
        self.searching = False
        self.waiting: list[Name] = []
        self.marked: set[str] = set()
        self.undos: list[Callable[[Job], object]] = []

    def reload(self) -> None:
        if self.found is None:
            self.ide.spawn(self.search, self)
        super().reload()

    def keys(self) -> Sequence[Key]:
        return [
            Key("a", "names.key_accept_above", self.accept_above, writes=True),
            Key("m", "names.key_merge", self.merge, writes=True),
            Key("d", "names.key_ignore", self.ignore, writes=True),
            Key("x", "names.key_mark", self.mark, writes=True),
            Key("k", "names.key_kind", self.change_kind, writes=True),
            Key("j", "names.key_jump", self.jump),
            Key("u", "names.key_undo", self.undo, row=False, writes=True),
            Key("+", "names.key_add", self.add, row=False, writes=True),
            Key("r", "names.key_again", self.search, row=False),
        ]

    async def search(self) -> None:
        if self.searching:
            return
        self.found, self.searching = self.found or [], True
        self.reload()
        try:
            self.ide.editor.save()
            self.found = await self.ide.job(t("names.judging"), partial(names.propose, self.ide.project))
        finally:
            self.searching = False
        self.reload()

    def load(self) -> Sequence[Row]:
        settled = names.known(self.ide.project) | set(names.ignored(self.ide.project.book))
        self.waiting = [name for name in self.found or () if name.name not in settled]
        self.marked -= settled
        return [self._row(name) for name in self.waiting]

    def _row(self, name: Name) -> Row:
        mark = ("?" if name.doubtful else " ", WARN)
        if name.name in self.marked:
            mark = ("✓", GOOD)
        facts = f"{name.count:>5} {t(f'names.kind_{name.kind}')}"
        text = line(mark, pad(name.name, 10), (facts, MUTED), (name.same_as and f"={name.same_as}", ACCENT))
        return Row(text, name, chapter=name.first_chapter, quote=name.name, id=name.name)

    def heading(self) -> Words:
        if self.searching or not self.waiting:
            return plain(t("names.searching" if self.searching else "names.none"), MUTED)
        marked = t("names.marked", count=len(self.marked)) if self.marked else ""
        return line((t("names.heading", count=len(self.waiting)), MUTED), (marked, GOOD), gap=" · ")

    def detail(self, row: Row) -> Words:
        name, label = row.value, self.ide.project.book.label
        seen = t("names.seen", chapters=name.chapters, count=name.count, first=label(name.first_chapter))
        notes = []
        if name.doubtful:
            notes.append(plain(t("names.doubtful"), WARN))
        if name.same_as:
            notes.append(plain(t("names.short_for", name=name.same_as), ACCENT))
        samples = (
            line((label(number), MUTED), _highlighted(text, name.name)) for number, text in name.samples
        )
        return lines([plain(seen, MUTED), *notes, *samples])

    def _chosen(self, row: Row) -> list[Name]:
        return [name for name in self.waiting if name.name in self.marked] or [row.value]

    async def _make_rulings(self, work: Callable[[Job], list[Ruling]], said: str) -> None:
        made = await self.ide.job(t("names.entering"), work)
        self.undos.append(partial(names.take_back, self.ide.project, made))
        self.ide.notify(said)
        self.ide.changed()
        self.reload()

    async def _accept(self, chosen: list[Name]) -> None:
        # A short form that is entered alone would become a second person.
        full = {name.same_as for name in chosen} - {name.name for name in chosen}
        chosen = chosen + [name for name in self.waiting if name.name in full]
        await self._make_rulings(
            partial(names.accept, self.ide.project, chosen), t("names.accepted", count=len(chosen))
        )

    async def choose(self, row: Row) -> None:
        await self._accept(self._chosen(row))

    async def accept_above(self, row: Row) -> None:
        """Accept this row and those above it. Rows hidden by the filter are left out."""
        shown = [match.value for match in self.rows.matches]
        chosen = shown[: shown.index(row.value) + 1]
        listed = shorten("、".join(name.name for name in chosen), 200)
        if await self.ide.confirm(
            t("names.accept_above", count=len(chosen), names=listed), t("names.key_accept")
        ):
            self.rows.action_first()
            await self._accept(chosen)

    async def merge(self, row: Row) -> None:
        chosen, project = self._chosen(row), self.ide.project
        entities = await self.ide.compute(lambda: project.ledger.roster.entities())
        rows = [
            Row(line(e.name, (t("names.entered"), MUTED)), e, id=e.id, words=" ".join(e.aliases))
            for e in entities
        ]
        # Among several marked names, one may be the main one.
        rows += [Row(name.name, name) for name in self.waiting if [name] != chosen]
        characters = set("".join(name.name for name in chosen))
        rows.sort(key=lambda one: (one.value not in chosen, -len(characters & set(one.value.name))))
        title = t("names.merge_title", name=shorten("、".join(name.name for name in chosen), 20))
        if into := await self.ide.choose(title, rows, filterable=True):
            said = t("names.merged", count=sum(name is not into for name in chosen), name=into.name)
            await self._make_rulings(partial(names.merge, project, chosen, into), said)

    def ignore(self, row: Row) -> None:
        book, unwanted = self.ide.project.book, [name.name for name in self._chosen(row)]
        names.ignore(book, unwanted)
        self.undos.append(lambda job: names.ignore(book, (), again=unwanted))
        self.reload()

    def mark(self, row: Row) -> None:
        self.marked ^= {row.identity}
        if row is not self.rows.matches[-1]:
            self.rows.action_cursor_down()
        self.reload()

    async def _ask_kind(self, chosen: list[Name]) -> bool:
        kinds = {kind: t(f"names.kind_{kind}") for kind in names.TYPES}
        kind = await self.ide.choose(t("names.kind_title", name=chosen[0].name), kinds, at=chosen[0].kind)
        for name in chosen:
            name.kind = kind or name.kind
        return bool(kind)

    async def change_kind(self, row: Row) -> None:
        if await self._ask_kind(self._chosen(row)):
            self.reload()

    def jump(self, row: Row) -> None:
        super().choose(row)

    async def add(self) -> None:
        if text := await self.ide.ask(t("names.add_title"), self.ide.editor.selected_text[:20]):
            name = await self.ide.job(t("names.reading"), partial(names.look_up, self.ide.project, text))
            if await self._ask_kind([name]):
                await self._accept([name])

    async def undo(self) -> None:
        if self.undos:
            await self.ide.job(t("names.entering"), self.undos.pop())
            self.ide.notify(t("names.undone"))
            self.ide.changed()
            self.reload()


def _highlighted(sentence: str, name: str) -> Words:
    before, found, after = sentence.partition(name)
    return line(before, (found, ACCENT), after, gap="")
