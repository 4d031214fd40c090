"""Typing, commits and rulings, mixed at random with what a file manager does, with the book open and closed.

The book is open as the IDE opens it: the editor's own buffer, and a sync after each outside change.
"""

import os
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from tests.support.books import change, commit, new_book
from tests.workflows.recover.conftest import prose
from webnovel_tui.book import chapters
from webnovel_tui.book.book import Book
from webnovel_tui.facts.kinds import State
from webnovel_tui.job import Job
from webnovel_tui.storage import files
from webnovel_tui.tui.editor.buffer import Buffer
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.doctor import health_report
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.recover import recycle_bin, repairs, versions

PICK = st.integers(0, 20)


@dataclass(eq=False)
class Chapter:
    """What the author believes."""

    path: Path | None
    text: str
    # Its file holds `text`.
    sound: bool = True
    skills: set = field(default_factory=set)
    earlier: list = field(default_factory=list)

    @property
    def number(self):
        return chapters.parse_name(self.path.name)[0]


class Desk(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.root = new_book(self.folder / "书").root
        self.prose, self.project, self.buffer = self.root / "正文", None, None
        self.chapters, self.owed, self.count = [], set(), 0
        self.typed_last = None
        # Whether the book has had no reason to part from what the author believes.
        self.exact = True

    def teardown(self):
        if self.project:
            self.project.close()
        shutil.rmtree(self.folder)

    def fresh(self):
        self.count += 1
        return self.count

    def present(self):
        return sorted((one for one in self.chapters if one.path), key=lambda one: one.number)

    def pick(self, index, sound=True):
        found = [one for one in self.present() if one.sound or not sound]
        return found[index % len(found)] if found else None

    def rename(self, one, number):
        path = one.path.with_name(f"第{number:04d}章{one.path.name[6:]}")
        # A spare copy may have the name, and a file manager would ask before replacing it.
        path = path.with_stem(f"{path.stem}-{self.fresh()}") if path.exists() else path
        one.path = one.path.rename(path)

    def add(self, number, titled):
        seed = self.fresh()
        path = self.prose / f"第{number:04d}章{f'-题{seed}' * titled}.md"
        path = path.with_stem(f"{path.stem}-{seed}") if path.exists() else path
        self.chapters.append(one := Chapter(path, f"# 第{number}章\n\n{prose(seed)}"))
        files.write_text(path, one.text)
        return one

    def noticed(self):
        """An open book sees the change now. A closed one does when it is next opened."""
        self.typed_last = None
        if self.project:
            if self.buffer:
                self.buffer.checkpoint()
                self.buffer.check_disk(self.buffer.saved, 0)
            self.project.sync()
            self.seen()

    def seen(self):
        self.owed |= {one.text for one in self.present() if one.sound}

    @initialize(titled=st.booleans())
    def start(self, titled):
        for number in (1, 2, 3):
            self.add(number, titled)
        self.open_or_close()
        for index in range(3):
            self.commit(index, True)

    @rule()
    def open_or_close(self):
        if self.project:
            self.project.note_files()
            self.project.close()
            self.project = self.buffer = None
        else:
            self.project = Project.open(self.root)
            self.project.sync()
            self.seen()

    def settled(self):
        return self.project and not self.project.findings.questions(self.project.book)

    @precondition(settled)
    @rule(index=PICK, saves=st.integers(1, 3), then=st.sampled_from(["pause", "nothing", "killed"]))
    def type(self, index, saves, then):
        if one := self.pick(index):
            assert self.project.book.path_for(one.number) == one.path
            if not (self.buffer and self.buffer.path == one.path):
                self.buffer = Buffer(self.project.book, one.path)
            one.earlier.append(one.text)
            for _ in range(saves):
                one.text += prose(self.fresh(), 1)
                assert self.buffer.save(one.text, self.count + 1)
            assert self.buffer.path == one.path
            # A text that was only typed over, within one visit, need not be kept.
            if self.typed_last == (self.buffer, one.earlier[-1]):
                self.owed.discard(one.earlier[-1])
            self.owed.add(one.text)
            self.typed_last = self.buffer, one.text
            if then == "pause":
                self.project.sync()
            elif then == "killed":
                self.project.close()
                self.project = self.buffer = None

    @precondition(settled)
    @rule(index=PICK, back_up=st.booleans())
    def commit(self, index, back_up):
        if one := self.pick(index):
            one.skills = {skill for skill in one.skills if "裁" in skill} | {skill := f"技{self.fresh()}"}
            commit(self.project, one.number, changes=[change("linfeng", "ability", skill)])
            self.typed_last = None
            if back_up:
                backup.back_up(self.project.book, one.number)

    @precondition(settled)
    @rule(index=PICK)
    def rule_on(self, index):
        if one := self.pick(index):
            one.skills.add(skill := f"裁{self.fresh()}")
            ruling_actions.add(self.project, [State("linfeng", "ability", skill, chapter=one.number)])

    @rule(index=PICK, titled=st.booleans())
    def insert_by_hand(self, index, titled):
        if at := self.pick(index):
            number = at.number
            later = [one for one in self.present() if one.number >= number]
            if all(one.sound for one in later):
                for one in reversed(later):
                    self.rename(one, one.number + 1)
                self.add(number, titled)
                self.noticed()

    @rule(first=PICK, second=PICK)
    def swap(self, first, second):
        one, other = self.pick(first), self.pick(second)
        if one is not other:
            numbers = other.number, one.number
            self.rename(one, 999)
            self.rename(other, numbers[1])
            self.rename(one, numbers[0])
            self.noticed()

    @rule(index=PICK, to=st.sampled_from(["", "第1卷", "第2卷"]))
    def move_and_retitle(self, index, to):
        if one := self.pick(index):
            one.path = files.move(one.path, self.prose / to / f"第{one.number:04d}章-名{self.fresh()}.md")
            self.noticed()

    @rule(index=PICK, form=st.sampled_from(["{} - 副本.md", "{} 2.md", "旧稿/{}.md"]))
    def duplicate(self, index, form):
        if one := self.pick(index):
            files.write_text(one.path.parent / form.format(one.path.stem), one.text)
            self.noticed()

    @rule()
    def delete_the_spares(self):
        for path in set(self.prose.rglob("*.md")) - {one.path for one in self.chapters}:
            path.unlink()
        self.noticed()

    @rule(index=PICK, how=st.sampled_from(["edited", "older", "emptied", "zeroed"]))
    def overwrite(self, index, how):
        if one := self.pick(index):
            if how in ("emptied", "zeroed"):
                one.sound = False
                one.path.write_bytes(bytes(300 * (how == "zeroed")))
            else:
                one.earlier.append(one.text)
                one.text = one.earlier[0] if how == "older" else one.text + prose(self.fresh(), 1)
                files.write_text(one.path, one.text)
            self.noticed()

    @rule(index=PICK, close_up=st.booleans())
    def delete(self, index, close_up):
        if (one := self.pick(index)) and len(self.present()) > 1:
            number = one.number
            one.path.unlink()
            one.path = None
            later = [other for other in self.present() if other.number > number]
            for other in later if close_up and all(other.sound for other in later) else ():
                self.rename(other, other.number - 1)
            self.noticed()

    @rule(index=PICK)
    def put_back_at_the_end(self, index):
        if gone := [one for one in self.chapters if not one.path]:
            one = gone[index % len(gone)]
            one.path = self.prose / f"第{self.present()[-1].number + 1:04d}章-回{self.fresh()}.md"
            files.write_text(one.path, one.text)
            self.noticed()

    @rule(
        name=st.sampled_from(["rulings.json", "chapter_ids.json", "commits/chapter_002.commit.json"]),
        copy=st.booleans(),
    )
    def lose_a_file_of_the_record(self, name, copy):
        if (path := self.root / ".story-system" / name).exists():
            path.rename(path.with_stem(f"{path.stem} (conflicted copy)")) if copy else path.unlink()
            self.noticed()

    @precondition(lambda self: self.project)
    @rule()
    def answer(self):
        """As the author would, who knows which file is which. They then see what the book has made of it."""
        project = self.project
        while question := next((one for one in repairs.questions(project) if one.blocks), None):
            own = [project.book.paths.relative(one.path) for one in self.present()]
            choices = [
                choice for choice in question.choices if any(f" {name}（" in choice.label for name in own)
            ]
            repairs.answer(project, (choices or question.choices[::-1])[0], Job())
            self.exact = False
        for item in recycle_bin.of_chapters(project):
            if item.kind == "damaged":
                recycle_bin.restore(project, item, Job())
        if not self.exact or any(not one.sound for one in self.present()):
            self.take_the_books_word()
        self.buffer = None

    def take_the_books_word(self):
        for one in self.present():
            if not one.path.exists():
                one.path = next(
                    (p for p in self.prose.rglob("*.md") if p.read_bytes() == one.text.encode()), None
                )
            elif not one.sound and not files.is_blank(one.path.read_bytes()):
                one.text, one.sound = files.read_text(one.path), True

    @invariant()
    def nothing_is_lost(self):
        """On a copy, so that looking does not reconcile a book that is meant to be closed."""
        copy = self.folder / f"copy{self.fresh()}"
        shutil.copytree(self.root, copy, ignore=shutil.ignore_patterns(".lock"))
        project = Project.open(copy)
        try:
            project.sync()
            self.check_texts(project.book)
            self.check_facts(project)
        finally:
            project.close()
            shutil.rmtree(copy)

    def check_texts(self, book: Book):
        numbers = {*book.identities.ids, *(seen.number for seen in book.register.chapters.values())}
        kept = {version.text for number in numbers for version in versions.of_number(book, number, Job())}
        assert not self.owed - kept

    def check_facts(self, project):
        live = {fact.value: fact.chapter for fact in project.ledger.history("linfeng")}
        asked = project.findings.questions(project.book)
        reported = {finding.code for finding in health_report.examine(project.book.root, Job())}
        for one in self.chapters:
            if one.path and one.sound and not asked and self.exact:
                assert project.book.path_for(one.number).name == one.path.name
                assert {skill: live.get(skill) for skill in one.skills} == dict.fromkeys(
                    one.skills, one.number
                )
            elif one.skills - live.keys():
                assert reported & {"deleted", "question"}


TestDesk = Desk.TestCase
TestDesk.settings = settings(
    max_examples=int(os.environ.get("WEBNOVEL_TEST_EXAMPLES", "12")),
    stateful_step_count=16,
    phases=[Phase.generate],
)
