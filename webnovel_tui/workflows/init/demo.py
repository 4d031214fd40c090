"""The demo book: copied, then committed chapter by chapter like any other."""

import shutil
from pathlib import Path

from webnovel_tui import PACKAGE_DIR
from webnovel_tui.commits.artifacts import Artifacts, Fulfillment
from webnovel_tui.errors import UserError
from webnovel_tui.i18n import t
from webnovel_tui.interchange.extraction import Extraction
from webnovel_tui.job import Job
from webnovel_tui.storage import files, staging
from webnovel_tui.storage.layout import Layout, is_book
from webnovel_tui.workflows.backup import backup
from webnovel_tui.workflows.ledger import commit_actions
from webnovel_tui.workflows.project import Project

SOURCE = PACKAGE_DIR / "demo"
FOLDER = "webnovel-demo"
# Drafted and not yet committed: where a visitor starts.
CHAPTER = 11


def is_demo(folder: Path) -> bool:
    return is_book(folder) and (folder / "设定集" / "关于这本示例书.md").exists()


def create(folder: Path, job: Job | None = None) -> Path:
    """A copy that is already there is opened as the author left it."""
    job, folder = job or Job(), folder.resolve()
    if is_demo(folder):
        return folder
    if staging.occupied(folder):
        raise UserError("write.demo_occupied", path=folder)
    with staging.staged(folder) as draft:
        shutil.copytree(SOURCE / "book", draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
        paths = Layout(draft)
        paths.stores.mkdir()
        (draft / paths.idea_bank.name).rename(paths.idea_bank)
        facts = sorted((SOURCE / "facts").glob("chapter_*.json"))
        with Project.writing(draft, Job()) as project:
            for number, path in enumerate(facts, 1):
                job.status(t("write.making_demo"), number - 1, len(facts))
                extraction = files.read_model(Extraction, path)
                extraction.source = "model"
                outline = project.book.outline(number)
                nodes = Fulfillment.of(outline.items("must_cover_nodes") if outline else None)
                artifacts = Artifacts(extraction, fulfillment=nodes)
                # One name is left waiting in the queue, for a visitor to settle.
                commit_actions.commit(project, number, artifacts, keep_open=True, origin="model")
                backup.back_up(project.book, number)
    return folder
