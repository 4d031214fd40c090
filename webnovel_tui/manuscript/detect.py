"""Chapter detection: which of the lines that look like headings are headings.

One line is not enough to tell: 第四回中… starts a paragraph, and 第四回中计 is a title. So each gets a weight
for its form, and the run of numbers that scores best as a whole is kept.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, pairwise

from webnovel_tui.errors import UserError
from webnovel_tui.job import Job
from webnovel_tui.manuscript import bare_numbers, folders, headings, navigation
from webnovel_tui.manuscript.headings import CERTAIN, DOUBTFUL, GLUED, UNLIKELY, Cuts, Heading
from webnovel_tui.manuscript.source import Source

MAX_CHAPTERS = 30_000
# Contents, repeated headings and lists make more lines look like headings than there are chapters.
_MAX_CANDIDATES = 5 * MAX_CHAPTERS
_LOOK_BACK = 40
# A heading that comes again within this many characters is a page header, not a chapter.
_REPEAT_DISTANCE = 300
_MOST_SKIPPED = 2
_LATER_PAGE = re.compile(r"第?[2-9]/\d页[)）]$")


def detect(source: Source, job: Job) -> Cuts:
    found = _candidates(source, job)
    if source.files:
        found = folders.outside_notes(source, found)
    if source.files and not _several_chapters_per_file(source, found):
        cuts = folders.by_file(source, found)
    else:
        cuts = _in_running_text(source, found)
        folders.add_names(source, cuts)
    if source.listed:
        cuts = navigation.completed(source.listed, cuts)
    return dict(sorted(cuts.items()))


def _candidates(source: Source, job: Job) -> Cuts:
    found: Cuts = {}
    previous = 0
    for index, line in enumerate(source.lines):
        if index % 4096 == 0:
            job.check()
        if heading := headings.parse(line):
            if heading.family == "章":
                if headings.closes(heading, previous):
                    continue
                heading = headings.in_sequence(heading, previous)
                previous = (heading.number or 0) + heading.more
            if index in source.styled:
                heading = replace(heading, weight=CERTAIN)
            elif index in source.detached:
                heading = replace(heading, weight=DOUBTFUL)
            found[index] = heading
            if len(found) > _MAX_CANDIDATES:
                raise UserError("import.too_many_chapters", limit=MAX_CHAPTERS)
    return _without_book_name(found)


def _without_book_name(found: Cuts) -> Cuts:
    """In 灯税 第一章 and 灯税 第二章, the words before the number are no title."""
    titles = Counter(heading.title for heading in found.values() if heading.title_first)
    return {
        line: replace(h, text=h.label, title="") if h.title_first and titles[h.title] > 1 else h
        for line, h in found.items()
    }


def _in_running_text(source: Source, found: Cuts) -> Cuts:
    found = bare_numbers.with_digit_titles(source.lines, _one_family(source, found))
    found = bare_numbers.without_lists(source.lines, found)
    tables = _tables_of_contents(source.lines, found)
    listed = {line for table in tables for line in table}
    cuts = _choose(source.lines, {line: heading for line, heading in found.items() if line not in listed})
    cuts = _without_repeats(source.lines, cuts)
    cuts = dict(sorted((cuts | _glued_after_titles(source.lines, cuts)).items()))
    _fill_gaps(source.lines, cuts)
    _add_styled(source, cuts, listed)
    if tables and cuts and tables[0][0] < min(cuts):
        _cut_out_contents(source.lines, cuts, tables[0])
    if not source.styled and not any(h.kind == "chapter" and h.number for h in cuts.values()):
        cuts = bare_numbers.after_titles(source.lines) | cuts
    return cuts


def _several_chapters_per_file(source: Source, found: Cuts) -> bool:
    clear = sum(
        h.family == "章" and h.weight == CERTAIN for h in _without_repeats(source.lines, found).values()
    )
    return clear > len(source.files) * 1.2


def _one_family(source: Source, found: Cuts) -> Cuts:
    """Keep the book's one way of numbering chapters, with its volumes and unnumbered chapters."""
    counts = Counter(heading.family for heading in found.values() if heading.weight >= GLUED)
    clear = Counter(heading.family for heading in found.values() if heading.weight == CERTAIN)
    family = next((name for name in ("章", "节", "集") if counts[name] > 1), "章")
    if counts[family] < 2 and not clear["章"]:
        family = max(("1", "一"), key=lambda name: counts[name])
        lines = [line for line, heading in found.items() if heading.family == family]
        styled = sum(line in source.styled for line in lines)
        # Bare numbers are also how lists are written: chapters start near the top and have text between.
        spread = sum(_gap(source.lines, a, b, 20) >= 20 for a, b in pairwise(lines))
        if not styled and (len(source.styled) > 1 or 2 * spread < max(len(lines) - 1, 1)):
            family = ""
    kept = {line: h for line, h in found.items() if h.family in (family, "special") or h.kind == "volume"}
    if family == "集":
        kept = {line: replace(h, kind="chapter") if h.family == "集" else h for line, h in kept.items()}
    return kept


def _gap(lines: list[str], start: int, end: int, enough: int) -> int:
    """The characters between two lines, counted up to `enough`."""
    total = 0
    for line in range(start + 1, end):
        total += len(lines[line].strip())
        if total >= enough:
            break
    return total


def _tables_of_contents(lines: list[str], found: Cuts) -> list[list[int]]:
    """Runs of headings with no text between, most of which appear again elsewhere."""
    places: dict[tuple[str, object], list[int]] = {}
    for line, heading in found.items():
        places.setdefault((heading.kind, heading.number or heading.label), []).append(line)

    def duplicates(line: int, run: list[int]) -> list[int]:
        """The nearest lines outside `run` that say the same."""
        heading = found[line]
        others = places[heading.kind, heading.number or heading.label]
        start, end = bisect_left(others, run[0]), bisect_right(others, run[-1])
        near = others[max(start - _LOOK_BACK, 0) : start] + others[end : end + _LOOK_BACK]
        return [other for other in near if found[other].same_title(heading)]

    runs: list[list[int]] = []
    for line in found:
        if runs and not _gap(lines, runs[-1][-1], line, 1):
            runs[-1].append(line)
        else:
            runs.append([line])
    tables = []
    for run in runs:
        if len({found[line].number for line in run if found[line].kind == "chapter"}) < 2:
            continue
        # The book's own first headings may follow the table directly. They do not come again.
        at_end = not _gap(lines, run[-1], len(lines), 1)
        if not at_end and not _ends_the_table(run, found, duplicates(run[-1], run)):
            last = found[run.pop()]
            while run and (found[run[-1]].kind == "volume" or (len(run) > 2 and found[run[-1]] == last)):
                run.pop()
        again = sum(bool(duplicates(line, run)) for line in run)
        if again >= 2 and (3 * again > len(run) or run is runs[0]):
            tables.append(run)
    return tables


def _ends_the_table(run: list[int], found: Cuts, duplicates: list[int]) -> bool:
    """Whether a run's last heading, which has text after it, still belongs to the table."""
    numbers = [found[line].number or 0 for line in run if found[line].kind == "chapter"]
    restarts = found[run[-1]].number is not None and numbers[-1] <= numbers[-2]
    return not restarts and any(duplicate > run[-1] for duplicate in duplicates)


def _choose(lines: list[str], found: Cuts) -> Cuts:
    """Weigh each candidate against the book's usual layout, and keep the likely ones."""

    def indented(line: int) -> bool:
        return lines[line][0].isspace()

    numbered = [line for line, heading in found.items() if heading.kind == "chapter" and heading.number]
    plausible = [line for line in numbered if found[line].weight >= GLUED]
    flush = sum(not indented(line) for line in plausible) > 0.7 * len(plausible)
    glued = sum(found[line].weight == GLUED for line in plausible) >= max(2, 0.5 * len(plausible))

    listed = {line for a, b in pairwise(numbered) if _is_list(lines, found, a, b) for line in (a, b)}

    def weight(line: int) -> int:
        heading = found[line]
        score = heading.weight
        if glued and score < 0 and not headings.is_idiom(heading):
            score += CERTAIN
        if heading.only_digits:
            score = UNLIKELY if line in listed else min(score, 1)
        if flush and indented(line):
            if heading.label == "请假条":
                return -2  # An indented leave note is part of the story, not the author's notice.
            score += UNLIKELY
        return score

    chapters = _best_run(numbered, found, [weight(line) for line in numbered])
    chapters -= _quoted_headings(sorted(chapters), found, indented)
    chapters -= _quoted_contents(lines, sorted(chapters), found)
    # After a skipped number, a last bare number scores nothing. It is kept, and the preview flags the gap.
    if len(chapters) > 1 and found[last := numbered[-1]].only_digits and weight(last) > 0:
        skipped = (found[last].number or 0) - (found[max(chapters)].number or 0) - 1
        if 0 < skipped <= _MOST_SKIPPED:
            chapters.add(last)
    others = found.keys() - set(numbered)
    # 第一部电影 is a phrase; a volume with no space after its number must lead straight into a chapter.
    opening = {line for line in others if any(n in chapters for n in range(line + 1, line + 5))}
    # A manual in the story lists its volumes too.
    volumes = [line for line, heading in found.items() if heading.kind == "volume"]
    starts = [*sorted(chapters), len(lines)]
    for a, b in pairwise(volumes):
        if _is_list(lines, found, a, b) and found[a].unit == found[b].unit:
            following = starts[bisect_left(starts, b)]
            others -= {a, b} if _gap(lines, b, following, 1) else {a}
    kept = chapters | {line for line in others if weight(line) >= (-1 if line in opening else 2)}
    return {line: heading for line, heading in found.items() if line in kept}


def _quoted_headings(chapters: list[int], found: Cuts, indented: Callable[[int], bool]) -> set[int]:
    """A document in the story: headings indented like prose, between two chapters that follow each other."""
    flush = [at for at, line in enumerate(chapters) if not indented(line)]
    quoted = set()
    for start, end in pairwise(flush):
        number = found[chapters[start]].number or 0
        between = chapters[start + 1 : end]
        if found[chapters[end]].number == number + 1 and any(found[n].number != number for n in between):
            quoted.update(between)
    return quoted


def _quoted_contents(lines: list[str], chapters: list[int], found: Cuts) -> set[int]:
    """A book's contents in the story: headings with no text between, after which the chapters resume."""
    runs: list[list[int]] = []
    for line in chapters:
        if runs and _is_list(lines, found, runs[-1][-1], line):
            runs[-1].append(line)
        else:
            runs.append([line])
    quoted = set()
    for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
        if len(run) > 1 and found[after[0]].number == (found[before[-1]].number or 0) + 1:
            quoted.update(run)
    return quoted


def _glued_after_titles(lines: list[str], cuts: Cuts) -> Cuts:
    """Headings such as 起雾第一章: all of a book's, or those that its other headings leave a place for."""
    numbered = [line for line, heading in cuts.items() if heading.kind == "chapter" and heading.number]
    glued = {
        line: heading
        for line, text in enumerate(lines)
        if line not in cuts and (heading := headings.glued_after_title(text))
        if _gap(lines, line, len(lines), 1)
    }
    if not numbered:
        return _without_book_name(glued) if len({h.number for h in glued.values()}) > 1 else {}
    kept: Cuts = {}
    previous = 0
    for line in sorted([*numbered, *glued]):
        if line in cuts:
            previous = (cuts[line].number or 0) + cuts[line].more
            continue
        at = bisect_left(numbered, line)
        is_taken = at < len(numbered) and cuts[numbered[at]].number == previous + 1
        if glued[line].number == previous + 1 and not is_taken:
            kept[line], previous = glued[line], previous + 1
    return _without_book_name(kept)


def _fill_gaps(lines: list[str], cuts: Cuts) -> None:
    """Where a number is missing, its heading is usually there with a typo in it."""
    numbered = [line for line, heading in cuts.items() if heading.kind == "chapter" and heading.number]
    for start, end in pairwise(numbered):
        missing = range((cuts[start].number or 0) + cuts[start].more + 1, cuts[end].number or 0)
        if not missing or cuts[start].only_digits:
            continue
        between = (line for line in range(start + 1, end) if line not in cuts)
        slips = {line: heading for line in between if (heading := headings.mistyped(lines[line]))}
        # Lists have numbers too, so a bare one counts only where there is no other.
        if any(heading.number not in missing for heading in slips.values()):
            slips = {line: h for line, h in slips.items() if h.number in missing and len(h.unit) > 1}
        numbers = [heading.number or 0 for heading in slips.values()]
        if numbers == sorted(set(numbers)):
            cuts |= slips


def _is_list(lines: list[str], found: Cuts, first: int, second: int) -> bool:
    return found[second].number == (found[first].number or 0) + 1 and not _gap(lines, first, second, 1)


def _best_run(lines: list[int], found: Cuts, weights: list[int]) -> set[int]:
    """The subsequence with the best total of weights and consecutive numbers, by dynamic programming."""

    def step(before: int, number: int) -> int:
        if number == before + 1:
            return 2
        return 0 if number == 1 else -1

    numbers = [found[line].number or 0 for line in lines]
    best: list[tuple[int, int]] = []
    leader = -1
    for index, number in enumerate(numbers):
        options = [(step(0, number), -1)]
        for earlier in {*range(max(0, index - _LOOK_BACK), index), leader} - {-1}:
            options.append((best[earlier][0] + step(numbers[earlier], number), earlier))
        score, previous = max(options)
        best.append((score + weights[index], previous))
        if best[index][0] > (best[leader][0] if leader >= 0 else 0):
            leader = index
    chosen = set()
    while leader >= 0:
        chosen.add(lines[leader])
        leader = best[leader][1]
    return chosen


def _without_repeats(lines: list[str], cuts: Cuts) -> Cuts:
    """A heading said twice stays in the text; so does a volume's name that is repeated over each chapter."""
    kept: Cuts = {}
    # Unit → the current one, outermost first: a 部 may hold several 卷.
    current: dict[str, object] = {}
    for _, group in groupby(cuts, lambda line: (cuts[line].kind, cuts[line].number or cuts[line].label)):
        first = None
        for line in group:
            heading = cuts[line]
            if heading.kind == "volume":
                if current.get(heading.unit) != (volume := heading.number or heading.label):
                    units = list(current)
                    outer = units[: units.index(heading.unit)] if heading.unit in units else units
                    current = {unit: current[unit] for unit in outer}
                    current[heading.unit], kept[line] = volume, heading
                continue
            if first is not None and _LATER_PAGE.search(heading.title):
                continue
            gap = _REPEAT_DISTANCE if first is None else _gap(lines, first, line, _REPEAT_DISTANCE)
            if first is None or gap >= _REPEAT_DISTANCE or (gap and not _repeats(heading, cuts[first])):
                first, kept[line] = line, heading
    return kept


def _repeats(heading: Heading, first: Heading) -> bool:
    return heading.same_title(first) and (
        heading.weight < CERTAIN or heading.number != 1 or bool(heading.title)
    )


def _add_styled(source: Source, cuts: Cuts, listed: set[int]) -> None:
    """Markdown and Word headings with no number, at the chapters' level or at that of the volumes above."""
    levels = Counter(source.styled.values())
    used = Counter(source.styled.get(line) for line, heading in cuts.items() if heading.kind == "chapter")
    numbered = [line for line, heading in cuts.items() if heading.number]
    level = used.most_common(1)[0][0] if numbered and used else max(levels, key=levels.__getitem__, default=0)
    if not level or (not numbered and levels[level] < 2):
        return
    top = next(line for line, text in enumerate(source.lines) if text.strip())
    for line, depth in source.styled.items():
        text = headings.bare(source.lines[line])
        if line in cuts or line in listed or not text or headings.is_contents_title(text):
            continue
        if (parsed := headings.parse(text)) and not parsed.only_digits:
            continue
        if depth == level and (not numbered or line > numbered[0]):
            cuts[line] = headings.unnumbered(text)
        elif depth == level - 1 and (line != top or levels[depth] > 1):
            cuts[line] = headings.named(text, "volume")


def _cut_out_contents(lines: list[str], cuts: Cuts, table: list[int]) -> None:
    above = next((line for line in range(table[0] - 1, -1, -1) if lines[line].strip()), 0)
    cuts[above if headings.is_contents_title(lines[above]) else table[0]] = Heading("contents")
    following = min(line for line in [*cuts, len(lines)] if line > table[-1])
    if _gap(lines, table[-1], following, 1):
        cuts[table[-1] + 1] = Heading("front")
