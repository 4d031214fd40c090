"""The repair questions that the author is asked about the book's files, and what each answer does."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from webnovel_tui.book import config, last_good_copies
from webnovel_tui.book.book import Book
from webnovel_tui.book.chapters import ChapterFile
from webnovel_tui.book.last_seen_files import SeenFile
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.storage import fence, files, links
from webnovel_tui.storage.layout import Layout
from webnovel_tui.text.prose import count, shorten
from webnovel_tui.workflows.project import Project
from webnovel_tui.workflows.reconcile import findings, last_good
from webnovel_tui.workflows.reconcile.renamed_files import AmbiguousChapter, Clash
from webnovel_tui.workflows.recover import recycle_bin


class RepairChoice(NamedTuple):
    label: str
    act: Callable[[Job], object]


@dataclass(frozen=True)
class RepairQuestion:
    text: str
    choices: list[RepairChoice]
    # Nothing is written until it is answered.
    blocks: bool = False
    # The first choice only brings back what was lost, so `--yes` may take it.
    safe: bool = False


def questions(project: Project) -> list[RepairQuestion]:
    """Those that block come first. One answer can settle others, so ask for the list again after each."""
    book, found = project.book, project.findings
    asked = [
        *(_ask_about_link(book, link) for link in found.links),
        *(_ask_which_file(book, doubt) for doubt in found.survey.doubts),
        *(_ask_about_clash(project, clash) for clash in found.survey.clashes),
        *_ask_about_broken_record(project),
        *_ask_about_lost_texts(project),
        *(_ask_about_misnamed(book, path) for path in found.misnamed),
        *(_ask_about_conflict_copy(book, path) for path in found.conflict_copies),
    ]
    return sorted(asked, key=lambda question: not question.blocks)


def answer(project: Project, choice: RepairChoice, job: Job) -> None:
    project.book.require_writable()
    with project.router.lock:
        choice.act(job)
        project.sync(job)


def _ask_about_link(book: Book, link: links.FileLink) -> RepairQuestion:
    choices = []
    if link.verdict == "ask":
        choices.append(RepairChoice(t("mend.allow_link"), lambda job: links.allow(book.root, link)))
    choices.append(RepairChoice(t("mend.remove_link"), lambda job: files.remove(link.path)))
    blocks = findings.hides_chapters(book, link)
    return RepairQuestion(findings.link_words(book, link), choices, blocks=blocks)


def _described(book: Book, file: ChapterFile) -> str:
    text = files.salvage(files.read_bytes(file.path), file.path)
    when = f"{files.modified(file.path).astimezone():%Y-%m-%d %H:%M}"
    return t("mend.file", path=book.name_of(file), count=count(text), when=when, end=shorten(text[-14:], 16))


def _ask_which_file(book: Book, doubt: AmbiguousChapter) -> RepairQuestion:
    def sha(file: ChapterFile) -> str:
        return book.lengths.of(file.location).sha256

    def use(file: ChapterFile, job: Job) -> None:
        key = doubt.key or book.chapter_id(doubt.number)
        seen = book.register.chapters.get(key) or SeenFile(doubt.number, "")
        book.history.save(key, files.read_text(file.path), reason="reload")
        book.register.change({key: seen._replace(file=book.name_of(file), sha256=sha(file))})

    def use_none(job: Job) -> None:
        seen = book.register.chapters[doubt.key]
        book.register.change({doubt.key: seen._replace(others=(*seen.others, *map(sha, doubt.files)))})

    choices = [RepairChoice(_described(book, file), partial(use, file)) for file in doubt.files]
    own = book.register.chapters.get(doubt.key)
    if own and own.file not in map(book.name_of, doubt.files):
        choices.append(RepairChoice(t("mend.none_of_these"), use_none))
    return RepairQuestion(findings.doubt_words(book, doubt), choices, blocks=True)


def _ask_about_clash(project: Project, clash: Clash) -> RepairQuestion:
    from webnovel_tui.workflows.revise.renumber_record import renumbered_name

    book, path = project.book, clash.file.path

    def move(to: Path, job: Job, path: Path = path) -> Path:
        while to.exists():
            to = to.with_stem(f"{to.stem}+")
        return files.move(path, to)

    def insert(job: Job) -> None:
        from webnovel_tui.workflows.revise.restructure import put_back

        text, seen = files.read_text(path), book.register.chapters[clash.key]
        move(book.paths.discarded / path.name, job)
        book.register.change(
            {clash.key: seen._replace(number=clash.file.number, file=book.name_of(clash.file))}
        )
        put_back(project, clash.key, text, job)

    if place := book.identities.numbers.get(clash.key):
        name = renumbered_name(path.name, place)
        choices = [RepairChoice(t("mend.name_back", name=name), partial(move, path.with_name(name)))]
    else:
        choices = [
            RepairChoice(t("mend.insert_here", chapter=book.label(clash.file.number)), insert),
            RepairChoice(t("mend.discard_again"), partial(move, book.paths.discarded / path.name)),
        ]
    other = clash.other.path
    discard = partial(move, book.paths.discarded / other.name, path=other)
    choices.append(RepairChoice(t("mend.discard_other", path=book.name_of(clash.other)), discard))
    return RepairQuestion(findings.clash_words(book, clash), choices, blocks=True)


def _ask_about_lost_texts(project: Project) -> Iterator[RepairQuestion]:
    for item in recycle_bin.items(project):
        lost = item.kind == "damaged" or item.number in project.findings.missing
        if lost or item.kind in ("overwritten", "stranded"):
            label = t("mend.use_stranded" if item.kind == "stranded" else "mend.bring_back")
            choices = [RepairChoice(label, partial(recycle_bin.restore, project, item))]
            if item.kind != "missing":
                choices.append(RepairChoice(t("mend.leave_it"), partial(recycle_bin.dismiss, project, item)))
            yield RepairQuestion(item.words, choices, safe=lost)


def _ask_about_broken_record(project: Project) -> Iterator[RepairQuestion]:
    """A file that does not parse is never replaced unasked, since the author may be editing it."""
    book, paths = project.book, project.book.paths
    copies = {
        paths.commit(number): last_good.of_commit(book, number) for number in _unreadable_commits(project)
    }
    copies[paths.rulings] = files.bytes_if_any(last_good_copies.of_file(paths, paths.rulings))
    for path, data in copies.items():
        if data and files.stamp(path) and files.bytes_if_any(path) != data:
            choice = RepairChoice(t("mend.use_last_good"), partial(_replace, paths, path, data))
            yield RepairQuestion(t("mend.broken_file", path=paths.relative(path)), [choice], safe=True)


def _unreadable_commits(project: Project) -> list[int]:
    try:
        return [row.number for row in project.ledger.chapters() if row.problem]
    except UserError:
        return []  # The rulings are broken, and the commits are looked at once they are mended.


def _replace(paths: Layout, path: Path, data: bytes, job: Job) -> None:
    if files.stamp(path):
        files.write_bytes(
            paths.mirror / "set-aside" / f"{os.urandom(3).hex()}-{path.name}", files.read_bytes(path)
        )
    files.write_bytes(path, data)


def _ask_about_misnamed(book: Book, path: Path) -> RepairQuestion:
    to = path.with_name(findings.proper_name(path))
    to = to.with_stem(f"{to.stem}+") if to.exists() else to
    choice = RepairChoice(t("mend.rename_to", name=to.name), lambda job: files.move(path, to))
    return RepairQuestion(findings.misnamed_words(book, path), [choice], safe=True)


def _ask_about_conflict_copy(book: Book, path: Path) -> RepairQuestion:
    paths = book.paths

    def set_aside(job: Job) -> None:
        files.set_aside(path, paths.mirror / "set-aside")

    def use(job: Job) -> None:
        files.validate(config.BookConfig, files.read_toml(path), path)
        _replace(paths, paths.config, files.read_bytes(path), job)
        set_aside(job)

    choices = [RepairChoice(t("mend.set_aside"), set_aside)]
    is_config = path.parent == book.root
    if is_config:
        choices.append(RepairChoice(t("mend.use_copy"), use))
    return RepairQuestion(t("mend.conflict_copy", path=paths.relative(path)), choices, blocks=is_config)


def lost_settings(root: Path) -> RepairQuestion | None:
    """For a book that does not open at all, because its book.toml is empty or gone."""
    root = root.resolve()
    paths = Layout(root)
    fence.enclose(root, partial(links.allowed, root))
    if not config.settings_lost(root):
        return None
    if data := last_good.of_file(paths, paths.config):
        choice = RepairChoice(t("mend.use_last_good"), partial(_replace, paths, paths.config, data))
        return RepairQuestion(t("mend.settings_lost", path=paths.config), [choice], blocks=True, safe=True)
    if not (paths.config.exists() and paths.state.exists()):
        return None

    def rebuild(job: Job) -> None:
        """Every chapter is taken as published, since a wrong guess the other way would unlock some."""
        settings = config.from_state(files.read_json(paths.state))
        files.write_text(paths.config, "")
        files.update_toml(
            paths.config, {"published_through": max(last_good.committed(paths), default=0)} | settings
        )

    return RepairQuestion(
        t("mend.settings_lost", path=paths.config), [RepairChoice(t("mend.rebuild"), rebuild)], blocks=True
    )
