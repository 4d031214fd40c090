"""The new-book wizard: a quick form of three answers, or the full seven steps."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from textual import on
from textual.widgets import Input, TextArea

from webnovel_tui.book.config import Targets
from webnovel_tui.errors import NeedsAuthor, UserError
from webnovel_tui.i18n import t
from webnovel_tui.knowledge.library import library
from webnovel_tui.knowledge.registry import ROUTES
from webnovel_tui.text.prose import shorten
from webnovel_tui.tui.shell.form import Field, Form, Values
from webnovel_tui.tui.shell.ide import Ide
from webnovel_tui.tui.shell.progress_dialog import wait_for
from webnovel_tui.tui.widgets.dialogs import Choose, DialogKey
from webnovel_tui.tui.widgets.path_picker import typed_path
from webnovel_tui.tui.widgets.rows import Row
from webnovel_tui.tui.widgets.text import MUTED, line, pad
from webnovel_tui.workflows.init import questions
from webnovel_tui.workflows.init.create import create, folder_for, require_free
from webnovel_tui.workflows.init.draft import Draft
from webnovel_tui.workflows.init.questions import BY_KEY, WizardQuestion

_WIDTH = 90
_EXIT_KEYS = {"back": "f2", "genres": "f3", "ideas": "f4"}


class WizardStep(Form):
    """One page of the wizard. Every keystroke is saved to the draft.

    `left_by` says how it closed: "next", or one of `exits` ("back", "genres", "ideas").
    """

    CLOSE = "init.pause"

    def __init__(
        self,
        title: str,
        fields: Sequence[Field],
        message: str,
        keep: Callable[[Values], object],
        check: Callable[[Values], object],
        exits: Sequence[str],
        submit_label: str = "init.next",
        focus_after: str = "",
    ) -> None:
        super().__init__(title, fields, message, check)
        self.keep, self.exits, self.submit_label = keep, exits, submit_label
        self.left_by, self.focus_after = "next", focus_after

    def on_mount(self) -> None:
        """After a list has filled a field, put the focus on the next one."""
        for field, following in zip(self.fields, self.editors[1:], strict=False):
            if field.name == self.focus_after:
                self.set_focus(following)

    def keys(self) -> Sequence[DialogKey]:
        return [
            ("ctrl+s", t(self.submit_label), self.submit),
            ("tab", t("shell.next_field"), self.focus_next),
            *((_EXIT_KEYS[way], t(f"init.{way}"), partial(self._leave, way)) for way in self.exits),
        ]

    def unsaved_text(self) -> str:
        return ""

    def on_resize(self) -> None:
        dense = sum(field.lines + 1 for field in self.fields) > self.size.height * 0.6
        self.query_one(".dialog").styles.width = _WIDTH
        for row in self.query(".field")[:-1]:
            row.styles.margin = (0, 0, 0 if dense else 1, 0)

    @on(Input.Changed)
    @on(TextArea.Changed)
    def _keep(self) -> None:
        typed = (
            editor.text if isinstance(editor, TextArea) else str(editor.value) for editor in self.editors
        )
        self.keep({field.name: text.strip() for field, text in zip(self.fields, typed, strict=True)})

    def _leave(self, way: str) -> None:
        self.left_by = way
        self.answer({})

    def answer(self, value: Values | None) -> None:
        if self.is_active:
            self._keep()
        super().answer(value)


class Wizard:
    def __init__(self, ide: Ide) -> None:
        self.ide = ide
        self.draft = Draft.load(ide.project.book.root.parent if ide.has_book else Path.cwd())

    @property
    def root(self) -> Path:
        draft = self.draft
        if draft.folder:
            return draft.start / typed_path(draft.folder)
        return folder_for(draft.start, draft.answers.get("title", ""))

    def _fields(self, asked: Sequence[WizardQuestion], folder: bool) -> list[Field]:
        usual = {"chapter_characters": Targets().chapter_characters}
        fields = [
            Field(
                q.key,
                q.wording,
                self.draft.answers.get(q.key, ""),
                str(usual.get(q.key, q.example)),
                lines=q.lines,
                required=q.required,
            )
            for q in asked
        ]
        hint = t("init.folder_hint", path=self.draft.start)
        return [*fields, Field("folder", t("init.folder"), self.draft.folder, hint)] if folder else fields

    def _keep(self, values: Values) -> None:
        self.draft.folder = values.pop("folder", self.draft.folder)
        self.draft.answers |= values
        with suppress(UserError):  # Runs at every keystroke. Moving to the next step reports the error.
            self.draft.save(durable=False)

    def _check(self, values: Values) -> None:
        self._keep(dict(values))
        for key in values.keys() & BY_KEY.keys():
            questions.check(BY_KEY[key], values[key])
        if self.draft.folder or "title" in values:
            require_free(self.root)

    async def quick(self) -> bool:
        focus_after = ""
        while True:
            fields = self._fields([q for q in questions.QUESTIONS if q.required], folder=True)
            step = WizardStep(
                t("init.quick"),
                fields,
                message="",
                keep=self._keep,
                check=self._check,
                exits=["genres"],
                submit_label="init.create",
                focus_after=focus_after,
            )
            if await self.ide.dialog(step) is None:
                return False
            if step.left_by == "next":
                return True
            focus_after = await self._choose_genre()

    async def steps(self) -> bool:
        from webnovel_tui.workflows.init import ideas

        draft, source, focus_after = self.draft, await self.ide.compute(ideas.source), ""
        while True:
            title, name = questions.step_title(draft.step), draft.step
            if name == "confirm":
                text = await self.ide.compute(lambda: draft.summary(self.root))
                key = await self.ide.view(title, text, {"ctrl+s": t("init.create"), "f2": t("init.back")})
                if key != "f2":
                    return bool(key)
                draft.move(-1)
                continue
            fields = self._fields(questions.asked_in(name), folder=name == "start")
            exits = ["ideas"]
            if name == "story":
                exits.append("genres")
            if draft.place:
                exits.append("back")
            about = t(f"init.about_{name}") + (f"\n{source}" if name == "start" else "")
            step = WizardStep(
                title, fields, about, keep=self._keep, check=self._check, exits=exits, focus_after=focus_after
            )
            if await self.ide.dialog(step) is None:
                return False
            focus_after = await self._choose_genre() if step.left_by == "genres" else ""
            if step.left_by in ("next", "back"):
                draft.move(1 if step.left_by == "next" else -1)
            elif step.left_by == "ideas":
                await self._choose_idea()

    async def _choose_genre(self) -> str:
        """A subgenre (流派) is added to the genre, and any other replaces it. Returns the field filled."""
        routes = await self.ide.compute(lambda: library().rows(ROUTES))
        rows = [
            Row(
                line(pad(ROUTES.title(row), 8), (row["核心调性"], MUTED), gap="  "),
                row,
                words=row["题材别名"].replace("|", " "),
            )
            for row in routes
        ]
        if row := await self.ide.choose(t("init.genres"), rows):
            typed = self.draft.answers.get("genre") if row["分类"] == "流派" else ""
            self._keep({"genre": "+".join(dict.fromkeys(filter(None, (typed, ROUTES.title(row)))))})
        return "genre" if row else ""

    async def _choose_idea(self) -> None:
        from webnovel_tui.workflows.init import ideas

        draft, more = self.draft, {"more": t("init.more_ideas"), "tables": t("init.from_tables")}
        offered: list[ideas.Idea] = []
        choice: ideas.Idea | str | None = "more"
        while isinstance(choice, str):
            try:
                if choice == "tables":
                    offered = await self.ide.compute(
                        partial(ideas.from_tables, draft.step, draft.author_answers())
                    )
                else:
                    seen = list(offered)
                    offered = await wait_for(
                        self.ide, t("init.thinking"), partial(ideas.suggest, draft, seen=seen)
                    )
            except NeedsAuthor as error:
                self.ide.report(error)
                return
            if not offered:
                self.ide.notify(t("init.no_ideas"))
                return
            rows = [Row(idea.name, idea, str(idea)) for idea in offered]
            if ideas.model():
                rows += [Row(label, key) for key, label in more.items()]
            chooser = IdeaChooser(t("init.ideas"), rows, t("init.ideas_about"), filterable=False)
            choice = await self.ide.dialog(chooser)
        if choice:
            draft.take(choice.answers)
            draft.move(1 if draft.step == "start" else 0)

    async def finish(self) -> None:
        ide, root = self.ide, self.root
        book = await wait_for(ide, t("init.writing"), partial(create, root, self.draft.answers))
        self.draft.forget()
        await ide.open_book(root)
        if not ide.has_book or ide.project.book.root != book.root:
            return
        choices = {name: t(f"init.then_{name}") for name in ("plan", "write", "read")}
        then = await ide.choose(t("init.made_short", title=book.title), choices)
        if then == "plan":
            ide.run("plan_volume")
        elif then:
            ide.open(1 if then == "write" else book.paths.master_outline)


class IdeaChooser(Choose):
    """A short list, with room to read the whole of each idea."""

    def on_mount(self) -> None:
        self.query_one(".dialog").set_styles(width=_WIDTH, height=26)
        self.rows.set_styles(max_height=5)
        self.note.set_styles(height="1fr", max_height="100%")


async def quick_start(ide: Ide) -> None:
    wizard = Wizard(ide)
    if await _offer_to_resume(wizard) and await wizard.quick():
        await wizard.finish()


async def new_book(ide: Ide) -> None:
    wizard = Wizard(ide)
    if await _offer_to_resume(wizard) and await wizard.steps():
        await wizard.finish()


async def _offer_to_resume(wizard: Wizard) -> bool:
    """False if the author backs out."""
    draft = wizard.draft
    if not draft.begun:
        return True
    about = shorten(" · ".join(answer for _, answer in questions.given(draft.answers)), 60)
    choices = {"resume": t("init.resume"), "again": t("init.start_over")}
    choice = await wizard.ide.choose(t("init.unfinished_title"), choices, t("init.unfinished", about=about))
    if choice == "again":
        wizard.draft = Draft(start=draft.start)
    return bool(choice)
