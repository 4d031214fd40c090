"""Parse a model's planning replies, keeping each complete beat, timeline row and chapter outline."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path

from webnovel_tui.book import outlines, timeline
from webnovel_tui.book.timeline import PlannedTime
from webnovel_tui.text import markdown
from webnovel_tui.text.prose import normalise
from webnovel_tui.workflows.plan import checks, forms

_ELIDED = re.compile(
    r"[\W_]*(?:(?:以下|此处|中间|其余|第[\d\-至到~]+章)\W*){0,3}"
    r"(?:略|省略|从略|同上|待定|待补充|以此类推)?[\W_]*"
)


def whole(text: str, finished: bool, parts: str) -> str:
    """Without code fences. A reply that was cut off loses its last part, whose start `parts` matches."""
    text = re.sub(r"^[ \t]*```.*$", "", normalise(text), flags=re.M)
    if finished:
        return text
    return text[: max((found.start() for found in re.finditer(parts, text, re.M)), default=0)]


def _has_content(value: str) -> bool:
    """False for a placeholder such as 略 or 同上."""
    return not _ELIDED.fullmatch(value)


def beats(replies: Iterable[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The header lines and the sections. The first answer for each is kept."""
    head: dict[str, str] = {}
    sections: dict[str, str] = {}
    for reply in replies:
        head = forms.header(reply) | head
        found = forms.beat_sections(reply).items()
        sections = {name: body for name, body in found if any(map(_has_content, forms.said(body)))} | sections
    return head, sections


def times(replies: Iterable[str], wanted: Collection[int]) -> dict[int, PlannedTime]:
    """A later row corrects an earlier one."""
    found: dict[int, PlannedTime] = {}
    for reply in replies:
        found |= {
            n: time
            for n, time in timeline.planned_times(reply).items()
            if n in wanted and _has_content(time.anchor)
        }
    return found


def _tidy(section: str) -> str:
    """Only the outline's fields, each as `- label: value`."""
    lines: list[str] = []
    for paragraph in re.split(r"\n\s*\n", section.partition("\n")[2]):
        if not outlines.parse_fields(paragraph) and not re.match(r"\s*(?:[-*•]|\d+[.、])|.*CPN", paragraph):
            continue
        for line in paragraph.splitlines():
            pair = markdown.labelled(line)
            if pair and re.fullmatch(r"CPN\s*\d", pair[0], re.I):
                if "- CPNs:" not in lines:
                    lines.append("- CPNs:")
                lines.append(f"  - {pair[1]}")
            elif pair and (not line[0].isspace() or outlines.parse_fields(f"{pair[0]}: x")):
                lines.append(f"- {pair[0]}: {pair[1]}".rstrip())
            elif _has_content(line) and not line.startswith("#"):
                lines.append(f"  - {markdown.unbullet(line)}")
    return "\n".join(lines)


def chapters(
    replies: Iterable[str], wanted: Collection[int], planned: dict[int, PlannedTime]
) -> dict[int, str]:
    """Each chapter that has a goal and its nodes, as a section of the outline file."""
    found: dict[int, str] = {}
    for reply in replies:
        for number, outline in outlines.split(reply, Path()).items():
            section = forms.outline(
                number, outline.title.strip("《》"), _tidy(outline.text), planned.get(number)
            )
            tidy = outlines.Outline(number, outline.title, section, Path())
            if number in wanted and all(_has_content(tidy.value(key)) for key in checks.NEEDED):
                found.setdefault(number, section)
    return found
