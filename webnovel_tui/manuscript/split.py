"""A manuscript cut into parts, which the author can correct before anything is written.

The parts always cover every line of the source: a correction moves a cut, and never removes text.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Literal

from webnovel_tui.errors import UsageError, UserError
from webnovel_tui.i18n import t
from webnovel_tui.job import Job
from webnovel_tui.manuscript import headings, shared_lines
from webnovel_tui.manuscript.detect import detect
from webnovel_tui.manuscript.headings import CERTAIN, Heading, Kind
from webnovel_tui.manuscript.source import Source
from webnovel_tui.storage import files
from webnovel_tui.text import prose
from webnovel_tui.text.numerals import NUMBER

_INSTALMENT = re.compile(r"[(（\s]([上中下续完\d一二三四五])[)）]?$")
_PART_LABEL = re.compile(r"\d(?:[A-Za-z上中下]|[-_.]\d+)$")
# Front matter or a volume's epigraph that is longer than this may be a chapter whose heading was missed.
_LONGEST_FRONT, _LONGEST_EPIGRAPH = 1000, 300
_SHORTEST_COPY = 20
_SHORTEST_CHAPTER = 50


@dataclass(frozen=True)
class Part:
    line: int
    end: int
    heading: Heading
    body: str

    @cached_property
    def characters(self) -> int:
        return prose.count(self.body)

    @cached_property
    def fingerprint(self) -> str:
        return files.digest("".join(self.body.split()))

    @property
    def name(self) -> str:
        return self.heading.text or t(f"import.kind_{self.heading.kind}")


@dataclass(frozen=True)
class Problem:
    kind: Literal["gap", "duplicate", "copy", "order", "empty", "doubtful", "long", "outside", "joined"]
    line: int
    message: str


class Split:
    def __init__(self, source: Source, job: Job) -> None:
        self.source = source = shared_lines.separated(source)
        self.cuts = detect(source, job)
        # Cuts whose own line is a heading, and so is no part of the text below.
        self._headed = {line for line, h in self.cuts.items() if h.kind in ("chapter", "volume")}
        self.in_order = False
        self._parts: dict[tuple[int, int, Heading, bool], Part] = {}
        self._history: list[tuple[dict[int, Heading], set[int], bool]] = []

    def parts(self) -> list[Part]:
        starts = sorted({0, *self.cuts})
        parts = list(map(self._part, starts, [*starts[1:], len(self.source.lines)]))
        parts = [part for part in parts if part.body or part.heading.text]
        return _by_number(parts) if self.in_order else parts

    def chapters(self) -> list[Part]:
        return [part for part in self.parts() if part.heading.kind == "chapter"]

    def _part(self, line: int, end: int) -> Part:
        heading, headed = self.cuts.get(line, Heading("front")), line in self._headed
        key = line, end, heading, headed
        if key not in self._parts:
            start = line + 1 if headed else line
            body = "\n".join(map(str.rstrip, self.source.lines[start:end])).strip("\n")
            self._parts[key] = Part(line, end, heading, body)
        return self._parts[key]

    def reworded(self) -> list[str]:
        """Heading lines as the source wrote them, where ornaments or a correction changed them."""
        lines = ((self.source.lines[line], self.cuts[line].text) for line in sorted(self._headed))
        return [
            old.strip()
            for old, new in lines
            if "".join(old.lstrip("#＃").split()) not in "".join(new.split())
        ]

    def describe(self) -> tuple[str, str]:
        """The title and the author, from the file's own record, the top of the text or the file's name."""
        if self.source.title:
            return self.source.title, self.source.author
        first = self.parts()[0]
        top = first.body[:600].split("\n") if first.heading.kind == "front" else []
        written = "\n".join([*top, self.source.name])
        author = re.search(
            r"(?:作\s*者\s*[:：]|^\s*《[^》]+》)[ \t\u3000]*(?!作\s*者)([\w·]{1,20})", written, re.M
        )
        title = re.search(r"^[ \t\u3000]*(?:书\s*名\s*[:：]\s*《?|《|# +《?)([^》\n]{1,40})", written, re.M)
        return (title[1] if title else self.source.name).strip(), author[1] if author else ""

    def summary(self) -> str:
        sizes = [part.characters for part in self.chapters()]
        return t("import.summary", chapters=len(sizes), characters=sum(sizes))

    def problems(self) -> list[Problem]:
        found = [problem for part in self.parts() for problem in self._placement_problems(part)]
        texts: dict[str, Part] = {}
        certain = sum(part.heading.weight == CERTAIN for part in self.chapters())
        usually_clear = 2 * certain > len(self.chapters())
        usual = median([part.characters for part in self.chapters()] or [0])
        longest = min(max(5 * usual, 15_000), 50_000)
        for run in _numbering_runs(self.parts()):
            chapters = [part for part in run if part.heading.kind == "chapter"]
            copies = set()
            for part in chapters:
                first = texts.setdefault(part.fingerprint, part)
                if usually_clear and part.heading.weight < CERTAIN:
                    found.append(Problem("doubtful", part.line, t("import.problem_doubtful", name=part.name)))
                if part.characters > longest:
                    message = t("import.problem_long", name=part.name, count=part.characters)
                    found.append(Problem("long", part.line, message))
                if not part.body:
                    found.append(Problem("empty", part.line, t("import.problem_empty", name=part.name)))
                elif first is not part and part.characters >= _SHORTEST_COPY:
                    copies.add(part.line)
                    message = t("import.problem_copy", name=part.name, first=first.name)
                    found.append(Problem("copy", part.line, message))
            found += _numbering_problems([p for p in chapters if p.heading.number and p.line not in copies])
        return sorted(found, key=lambda problem: problem.line)

    def _placement_problems(self, part: Part) -> Iterator[Problem]:
        """Text that may be prose and goes into no chapter, or into one that may not be its own."""
        kind = part.heading.kind
        limit = {"front": _LONGEST_FRONT, "contents": _LONGEST_FRONT, "volume": _LONGEST_EPIGRAPH}.get(kind)
        if kind == "contents" and "。" not in part.body:
            limit = None
        guessed = part.heading.weight < CERTAIN and kind not in ("chapter", "volume")
        if part.body and (guessed or (limit and part.characters > limit)):
            start = prose.shorten(part.body[:80], 12)
            message = t(f"import.problem_{kind}", name=part.name, start=start, count=part.characters)
            yield Problem("outside", part.line, message)
        pages = self.source.unlisted_pages
        for line in pages[bisect_right(pages, part.line) : bisect_left(pages, part.end)]:
            if kind == "chapter":
                start = prose.shorten(self.source.lines[line], 12)
                message = t("import.problem_joined", name=part.name, start=start, line=line + 1)
                yield Problem("joined", part.line, message)

    def _save_for_undo(self) -> None:
        self._history.append((dict(self.cuts), set(self._headed), self.in_order))

    @property
    def corrected(self) -> bool:
        return bool(self._history)

    def undo(self) -> bool:
        if not self._history:
            return False
        self.cuts, self._headed, self.in_order = self._history.pop()
        return True

    def join(self, line: int) -> None:
        """What starts at `line` is no new part: its heading goes back into the text before it."""
        self._save_for_undo()
        self.cuts.pop(line, None)
        self._headed.discard(line)

    def cut(self, line: int) -> None:
        """Start a chapter at `line`, which becomes its heading if it is short enough to be one."""
        self._save_for_undo()
        written = self.source.lines[line].strip()
        is_heading = headings.parse(written) or (
            len(written) <= 30 and not written.endswith(tuple("。”！？"))
        )
        self.cuts[line] = headings.named(written if is_heading else prose.shorten(written, 12))
        if is_heading:
            self._headed.add(line)

    def rename(self, line: int, heading: str) -> None:
        self._save_for_undo()
        old = self.cuts.get(line, Heading("front"))
        kind: Kind = "volume" if old.kind == "volume" else "chapter"
        self.cuts[line] = replace(headings.named(heading, kind), volume=old.volume)

    def mark(self, line: int, kind: Kind) -> None:
        self._save_for_undo()
        old = self.cuts.get(line, Heading("front"))
        if old.text or kind != "chapter":
            self.cuts[line] = replace(old, kind=kind, weight=CERTAIN)
        else:
            self.cuts[line] = headings.named("序")

    def set_copies_aside(self) -> None:
        copies = [problem.line for problem in self.problems() if problem.kind == "copy"]
        self._save_for_undo()
        self.cuts |= {line: replace(self.cuts[line], kind="aside", weight=CERTAIN) for line in copies}

    def sort(self) -> None:
        self._save_for_undo()
        self.in_order = not self.in_order

    def cut_by_pattern(self, pattern: str) -> None:
        """Every line that starts like `pattern` is a heading; * stands for any text, and # for a number."""
        wild = {"*": ".*?", "#": f"(?:{NUMBER})"}
        pieces = re.split("([*#])", re.sub(r"\*+", "*", pattern.strip()))
        shape = re.compile("".join(wild.get(piece) or re.escape(piece) for piece in pieces))
        lines = [
            line
            for line, written in enumerate(map(str.strip, self.source.lines))
            if 0 < len(written) <= headings.MAX_LENGTH and shape.match(written)
        ]
        if not lines:
            raise UserError("import.no_such_heading", pattern=pattern)
        self._save_for_undo()
        self.cuts = {line: h for line, h in self.cuts.items() if h.kind != "chapter" or h.family == "special"}
        self.cuts |= {line: headings.named(self.source.lines[line]) for line in lines}
        self._headed = (self._headed & self.cuts.keys()) | set(lines)

    def cut_by_length(self, length: int | None) -> None:
        """Chapters of about `length` characters, cut between paragraphs; None makes one chapter."""
        if length is not None and length < _SHORTEST_CHAPTER:
            raise UsageError("import.bad_length", least=_SHORTEST_CHAPTER)
        self._save_for_undo()
        self.cuts, self._headed = {}, set()
        run = 0
        for line, written in enumerate(self.source.lines):
            if not self.cuts or (length and run >= length and written.strip()):
                self.cuts[line], run = headings.named(f"第{len(self.cuts) + 1}章"), 0
            run += len(written.strip())


def _numbering_runs(parts: list[Part]) -> list[list[Part]]:
    """Stretches with one numbering: a new one starts wherever the numbers go back to the beginning."""
    runs: list[list[Part]] = [[]]
    last, lowest, volume, start = 0, 0, None, None
    for index, part in enumerate(parts):
        heading = part.heading
        if heading.kind == "volume":
            start = index
        elif heading.volume and heading.volume.label != volume:
            volume, start = heading.volume.label, index
        if heading.kind == "chapter" and heading.number:
            # In a run that began at 2, a chapter 1 is out of order and starts nothing new.
            again = heading.number == 1 and last > 1 and lowest != 2
            if again or (start is not None and heading.number <= min(last, 3)):
                lowest = 0
                moved = 0 if start is None else index - start
                runs.append([runs[-1].pop() for _ in range(moved)][::-1])
            last, lowest, start = heading.number, min(lowest or heading.number, heading.number), None
        runs[-1].append(part)
    return runs


def _by_number(parts: list[Part]) -> list[Part]:
    """Numbered chapters change places with each other; everything else stays where it is."""
    ordered = []
    for run in _numbering_runs(parts):
        numbered = [part for part in run if part.heading.kind == "chapter" and part.heading.number]
        lines = {part.line for part in numbered}
        queue = iter(sorted(numbered, key=lambda part: part.heading.number or 0))
        ordered += [next(queue) if part.line in lines else part for part in run]
    return ordered


def _numbering_problems(parts: list[Part]) -> list[Problem]:
    found = []
    numbers = [part.heading.number or 0 for part in parts]
    present = {
        n + more for part, n in zip(parts, numbers, strict=True) for more in range(part.heading.more + 1)
    }
    seen = set()
    last = 0
    for part, number, after in zip(parts, numbers, [*numbers[1:], None], strict=False):
        stray = after is not None and last < after < number
        if number in seen:
            if number != last or not (
                _INSTALMENT.search(part.name) or _PART_LABEL.search(part.heading.label)
            ):
                found.append(Problem("duplicate", part.line, t("import.problem_duplicate", name=part.name)))
        elif stray or number < last:
            found.append(Problem("order", part.line, t("import.problem_order", name=part.name, last=last)))
        elif last and number > last + 1:
            first = next(n for n in range(last + 1, number + 1) if n not in present or n == number)
            final = next(n for n in range(number - 1, last - 1, -1) if n not in present or n == last)
            if first <= final:
                span = str(first) if first == final else f"{first}-{final}"
                found.append(Problem("gap", part.line, t("import.problem_gap", name=part.name, span=span)))
        seen.add(number)
        last = last if stray else max(last, number)
    return found
