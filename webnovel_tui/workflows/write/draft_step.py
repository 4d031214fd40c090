"""Step 2: a take from the brief alone. It waits in the work folder until the author accepts it."""

import re
from pathlib import Path

from webnovel_tui.checks.style.degenerate import degenerate
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.llm.gateway import Call
from webnovel_tui.storage import files
from webnovel_tui.text.note_keeping import with_notes_of
from webnovel_tui.text.numerals import NUMBER
from webnovel_tui.text.prose import INDENT, body, count
from webnovel_tui.workflows.write import brief_step
from webnovel_tui.workflows.write.task import Take, TakeStatus, Task

_TITLE = re.compile(rf"#{{1,6}}\s.*|[*【]*第\s*(?:{NUMBER})\s*[章回](?:[\s:：][^。！？]{{0,30}})?[*】]*")


def call(task: Task, brief: str) -> Call:
    return task.call("writer", "draft", "draft", task.book.config.targets.chapter_characters, brief=brief)


def waiting(task: Task) -> Take | None:
    """The take that awaits a decision."""
    return next((take for take in reversed(task.work.takes) if take.status == "open"), None)


def path_of(task: Task, take: Take) -> Path:
    return task.folder / "takes" / f"{take.number:03d}.md"


def text_of(task: Task, take: Take) -> str:
    return files.read_text(path_of(task, take))


def draft(task: Task) -> Take:
    """Reuses or continues the waiting take if it was made from the same brief. Or asks for a new one."""
    task.require_unpublished()
    if (missing := brief_step.missing_outline(task)) and not task.work.note:
        raise NeedsAuthor("write.nothing_to_draft", cause=missing)
    brief = brief_step.build(task)
    brief_step.approve(task, brief)
    asked, sha, earlier = call(task, brief.for_model), files.digest(brief.text), waiting(task)
    same = earlier if earlier and (earlier.brief_sha256, earlier.attempt) == (sha, asked.attempt) else None
    if same and same.finished:
        return _checked(task, same)
    task.job.status(t("write.doing_2", chapter=task.label))
    prose = task.gateway.prose(asked, task.book.config.targets.chapter_characters)
    with task.updating() as work:
        number = same.number if same else len(work.takes) + 1
        model = task.gateway.model("writer")
        take = Take(
            number=number, attempt=asked.attempt, brief_sha256=sha, model=model, finished=prose.finished
        )
        files.write_text(path_of(task, take), laid_out(task, prose.text))
        others = [
            one.model_copy(update={"status": "rejected"}) if one.status == "open" else one
            for one in work.takes
        ]
        work.takes = [*(one for one in others if one.number != number), take]
    return _checked(task, take)


def _checked(task: Task, take: Take) -> Take:
    """A take that loops or has otherwise broken down is set aside, and never offered as the next step."""
    faults = list(degenerate(text_of(task, take))) if take.finished else []
    if faults:
        reject(task, take)
        raise NeedsAuthor(
            "write.take_degenerate", chapter=task.label, cause=faults[0].message, path=path_of(task, take)
        )
    return take


def laid_out(task: Task, prose: str) -> str:
    """Under the chapter's heading, with paragraphs set as in the chapter before."""
    paragraphs = [line.strip() for line in prose.split("\n") if line.strip()]
    if paragraphs and _TITLE.fullmatch(paragraphs[0]):
        del paragraphs[0]
    previous = body(task.book.text(task.number - 1)).strip("\n") if task.number > 1 else ""
    lines = [line for line in previous.split("\n") if line.strip()]
    indent = INDENT if 2 * sum(line.startswith(INDENT) for line in lines) >= len(lines) else ""
    gap = "\n\n" if 2 * previous.count("\n\n") >= len(lines) - 1 else "\n"
    return f"{task.book.heading(task.number)}\n\n{gap.join(indent + line for line in paragraphs)}\n"


def accept(task: Task, take: Take, old: str, text: str | None = None) -> None:
    """`old` is the chapter as the author saw it. `text` is their blend of the two, if they made one."""
    whole = text_of(task, take)
    if not count(old) and count(whole):
        old = task.text if not count(task.text) else old  # Opening a new chapter gives it a heading.
    noted = with_notes_of(old, whole)
    with task.updating() as work:
        work.generated.append(files.digest(noted))
    task.replace_text(old, noted if text is None else with_notes_of(old, text), "draft", generated=True)
    _decide(task, take, "accepted")


def reject(task: Task, take: Take) -> None:
    """It stays in the work folder, and can still be accepted later."""
    _decide(task, take, "rejected")


def _decide(task: Task, take: Take, status: TakeStatus) -> None:
    with task.updating() as work:
        work.takes = [
            one.model_copy(update={"status": status}) if one.number == take.number else one
            for one in work.takes
        ]
        work.attempts["draft"] = max(work.attempts.get("draft", 0), take.attempt + 1)
