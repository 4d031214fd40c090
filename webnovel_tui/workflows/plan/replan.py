"""Re-planning outdated outlines: a model edits their lines, and the author takes or leaves each change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from webnovel_tui.book.book import Book
from webnovel_tui.book.outlines import Outline
from webnovel_tui.checks.outdated_outlines import OutdatedOutline, first_line
from webnovel_tui.errors import NeedsAuthor
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.llm.gateway import Call, Gateway, Total
from webnovel_tui.storage import files
from webnovel_tui.text.diff import Hunk
from webnovel_tui.text.numerals import NUMBER
from webnovel_tui.text.prose import normalise, shorten
from webnovel_tui.workflows.ledger import ruling_actions
from webnovel_tui.workflows.plan import prompt_material
from webnovel_tui.workflows.plan.volume import VolumeFiles
from webnovel_tui.workflows.project import Project

BATCH = 10
# In characters: the expected reply for one outline, and how much of a neighbour or a quotation is shown.
_REPLY_SIZE, _NEIGHBOUR, _QUOTE = 250, 900, 120
_HEADING = re.compile(rf"\s*(?:#|\**第\s*{NUMBER}\s*[章回](?:[:：*\s]|$))")
_BULLET = re.compile(r"\s*(?:[-*•+]\s+)?")


class LineEdit(BaseModel):
    line: int
    # Empty deletes the line, and several lines add some.
    text: str


class LineEdits(BaseModel):
    edits: list[LineEdit]


@dataclass(frozen=True)
class Revision:
    """One outline file as it was read, and as the model would have it."""

    path: Path
    old: str
    new: str
    # By the line on which each starts, the label of every outline that was sent.
    labels: dict[int, str]

    def label_of(self, hunk: Hunk) -> str:
        """The chapter whose outline a change is in."""
        return self.labels[max((line for line in self.labels if line <= hunk.line), default=min(self.labels))]


@dataclass(frozen=True)
class _Line:
    """A line of an outline that is sent to the model. `number` counts from 1 in the outline's file."""

    outline: Outline
    number: int
    text: str
    is_heading: bool


class Replanner:
    """It reads the files when it is made, so that any later edit to them is noticed."""

    def __init__(self, project: Project, findings: Sequence[OutdatedOutline]) -> None:
        self._book, self._ledger, self._findings = project.book, project.ledger, findings
        numbers = sorted({finding.chapter for finding in findings})
        self._texts = {finding.path: files.read_text(finding.path) for finding in findings}
        self.outlines = [outline for outline in map(self._book.outline, numbers) if outline]
        for outline in self.outlines:
            if outline.text not in self._texts.get(outline.path, ""):
                raise NeedsAuthor("outdated.changed_meanwhile", path=self._book.paths.relative(outline.path))
        self._starts = {outline.number: first_line(outline) for outline in self.outlines}

    def estimate(self, gateway: Gateway) -> Total:
        estimates = (gateway.estimate(self._call(batch)) for batch in self._batches())
        return sum(estimates, Total(gateway.settings.currency))

    def propose(self, gateway: Gateway) -> list[Revision]:
        """A revision of each file that the model would change. No outline is written yet."""
        changes: dict[Path, dict[int, str]] = defaultdict(dict)
        batches = list(self._batches())
        for done, batch in enumerate(batches):
            gateway.job.status(t("outdated.replanning"), done, len(batches))
            lines = self._lines(batch)
            for edit in gateway.structured(self._call(batch), LineEdits, partial(_check, lines)).edits:
                line = lines[edit.line]
                changes[line.outline.path][line.number] = _replacement(line, edit.text)
        revisions = (self._revision(path, changed) for path, changed in changes.items())
        return [revision for revision in revisions if revision.new != revision.old]

    def _revision(self, path: Path, changed: dict[int, str]) -> Revision:
        old, lines = self._texts[path], []
        for number, line in enumerate(old.split("\n"), 1):
            if number not in changed:
                lines.append(line)
            elif changed[number]:
                lines.append(changed[number])
        own = (outline.number for outline in self.outlines if outline.path == path)
        return Revision(path, old, "\n".join(lines), {self._starts[n]: self._book.label(n) for n in own})

    def _batches(self) -> Iterator[list[Outline]]:
        """Within one volume each, since the background is a volume's."""
        by_volume = defaultdict(list)
        for outline in self.outlines:
            by_volume[self._book.volume_of(outline.number)].append(outline)
        for outlines in by_volume.values():
            for start in range(0, len(outlines), BATCH):
                yield outlines[start : start + BATCH]

    def _lines(self, batch: list[Outline]) -> dict[int, _Line]:
        """By the number that the model is shown, which runs on through the batch."""
        lines = []
        for outline in batch:
            start, in_file = self._starts[outline.number], self._texts[outline.path].split("\n")
            for number in range(start, start + outline.text.count("\n") + 1):
                text = in_file[number - 1]
                is_heading = bool(_HEADING.match(text)) or (number == start and outline.volume > 0)
                if text.strip():
                    lines.append(_Line(outline, number, text, is_heading))
        return dict(enumerate(lines, 1))

    def _call(self, batch: list[Outline]) -> Call:
        book, lines, first = self._book, self._lines(batch), batch[0].number
        volume = VolumeFiles(book, book.volume_of(first))
        numbers = {outline.number for outline in batch}
        near = sorted({number + step for number in numbers for step in (-1, 1)} - numbers)
        values = {
            **prompt_material.background(volume, self._ledger, book.identities.ordinal(first)),
            # The shared part of the planning prompts asks for these.
            "note": "",
            "rejected": "",
            "feedback": "",
            "neighbours": "\n\n".join(one.text[:_NEIGHBOUR] for one in map(book.filled_outline, near) if one),
            "outlines": [
                {
                    "label": book.identities.written(outline.number),
                    "causes": [_cause(one) for one in self._findings if one.chapter == outline.number],
                    "lines": [f"{n}│{line.text}" for n, line in lines.items() if line.outline is outline],
                }
                for outline in batch
            ],
        }
        size, attempt = _REPLY_SIZE * len(batch), _times_declined(book)
        return Call(
            prompt_material.ROLE, "replan", values, _journal(book), "plan", attempt=attempt, size=size
        )


def _cause(finding: OutdatedOutline) -> str:
    quote = f"正文：“{shorten(finding.quote, _QUOTE)}”" if finding.quote else ""
    return finding.for_model + quote


def _replacement(line: _Line, text: str) -> str:
    """With the old line's indent and bullet, which models tend to drop, and without an echoed number."""
    new = [re.sub(r"^\s*\d+│", "", one).rstrip() for one in normalise(text).split("\n") if one.strip()]
    if line.is_heading:
        return "\n".join(new)
    bullet = _bullet(line.text)
    # A later line that has a bullet of its own may be meant to sit deeper.
    return "\n".join(
        one
        if index and _bullet(one).strip() and one[0].isspace()
        else bullet + one.removeprefix(_bullet(one))
        for index, one in enumerate(new)
    )


def _bullet(line: str) -> str:
    found = _BULLET.match(line)
    return found[0] if found else ""


def _check(lines: dict[int, _Line], reply: LineEdits) -> None:
    """No edit may add, remove or renumber a chapter. The model is told what is wrong."""
    seen = set()
    for edit in reply.edits:
        if edit.line not in lines or edit.line in seen:
            raise ValueError(f"行号 {edit.line} 不存在或重复了。行号是每行开头的数字，每行只能改一次。")
        seen.add(edit.line)
        line = lines[edit.line]
        new = _replacement(line, edit.text)
        if line.is_heading:
            title = line.outline.title
            kept = line.text.rpartition(title)[0] if title and title in line.text else line.text
            if "\n" in new or not new.startswith(kept) or (kept == line.text and new != kept):
                raise ValueError(f"第 {edit.line} 行是标题，只能改章名，开头的“{kept}”要原样保留。")
        elif any(_HEADING.match(one) for one in f"{new}\n{edit.text}".split("\n")):
            raise ValueError(f"第 {edit.line} 行不能改成标题，也不能增加章节。")


def _journal(book: Book) -> Path:
    return book.paths.work / "replan"


def _declined_file(book: Book) -> Path:
    return _journal(book) / "declined.txt"


def _times_declined(book: Book) -> int:
    """A proposal is reused from the journal until the author declines it, and then a new one is asked for."""
    count = files.text_if_any(_declined_file(book)).strip()
    return int(count) if count.isdecimal() else 0


def decline(book: Book) -> None:
    files.write_text(_declined_file(book), str(_times_declined(book) + 1))


def apply(book: Book, revision: Revision, text: str) -> bool:
    """`text` is the file with the changes that the author took. False if they took none."""
    book.require_writable()
    if text == revision.old:
        decline(book)
        return False
    if files.text_if_any(revision.path) != revision.old:
        raise NeedsAuthor("outdated.changed_meanwhile", path=book.paths.relative(revision.path))
    book.replace_text(revision.path, text, "replan")
    return True


def dismiss(project: Project, finding: OutdatedOutline, job: Job | None = None) -> None:
    """For good, unless the author withdraws the ruling."""
    book = project.book
    book.require_writable()
    book.chapter_id(finding.chapter)  # The key needs an id, which a chapter with no text may not have yet.
    ruling_actions.dismiss(
        project, finding.key(book), f"{book.label(finding.chapter)} {finding.message}", job
    )
