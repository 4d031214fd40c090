"""Working notes in a chapter's file, such as the 本章摘要 that an agent appends. They are not prose.

`blanked` and `without_notes` also take out the author's `%%…%%` notes, which `inline_notes` finds.
Words for the reader (作者有话说, 下章预告) are not notes.
"""

import re

from webnovel_tui.text import inline_notes

_TOPIC = (
    "摘要|总结|小结|概要|梗概|统计|字数|元?数据|元?信息|备注|笔记|要点|自检|审查|伏笔|爽点|钩子"
    "|状态变[化更]|承接点|出场(?:人物|角色)|新增(?:实体|设定)"
)
_OWNER = "本章|章节|章末|剧情|写作|创作"
_TITLE = re.compile(
    rf"(?P<mark>#{{1,6}}\s*|(?:\*\*|[【\[（(])+)?[^\w\s“「\"]{{0,3}}\s*(?P<owner>(?:{_OWNER})+)?(?:{_TOPIC})+"
    r"(?:记录|清单|追踪|报告)?\s*(?:[（(][^）)]*[）)])?[*】\]）)\s]*(?P<rest>[:：].*)?"
)
# A quick test that spares most chapters the reading by line.
_HINT = re.compile(rf"(?:{_OWNER})(?:{_TOPIC})|<!--|字数[:：]")
_HEADING_HINT = re.compile(rf"[#*][^\w\n]{{0,9}}(?:{_TOPIC})")
_CRAFT_TITLE = re.compile(
    r"(?:#+|(?:- )?\*\*)\W*(?:字数|伏笔|爽点|钩子|承接点|元数据)|#+\W*摘要|\W*字数[:：]\s*约?\s*\d"
)
# YAML between two rules. Its first key is in ASCII, which tells it from a story that opens with a notice.
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n[a-z_]+:.*\n(?:(?:[\w-]+:|[ \t-]).*\n|\n){0,60}?---[ \t]*$", re.M)
_ABOUT_THE_STORY = re.compile("本章|[上下]一?章|主角|伏笔|爽点|钩子|铺垫|剧情")
_SPEECH = re.compile("[。！？…][”」]")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_RULE = re.compile(r"(?:[-*_]\s*){3,}")
_HEADING = re.compile(r"#{1,6}(?=[^#])")
_STRUCTURED = re.compile(r"[-*+•>|]|\d{1,3}[.、)]|[【\[]|[^\s，。！？：:“「]{1,10}[:：](?!\s*[“「\"])")
# Plain paragraphs under a note's title are the story itself if there is more of them than this.
_LONGEST_SUMMARY = 600


def may_hold_notes(text: str) -> bool:
    return bool(_HINT.search(text) or "-->" in text or _HEADING_HINT.search(text) or FRONT_MATTER.match(text))


def _is_title(line: str, after_rule: bool) -> bool:
    """A bare `## 摘要` or `**伏笔**：` may be part of the story, so it counts only under a rule."""
    found = _TITLE.fullmatch(line.removeprefix("- "))
    if not found:
        return False
    if found["owner"] == "剧情":  # A story's own system may announce 【剧情梗概】.
        return line.startswith("#") or (after_rule and line.startswith("**"))
    if found["owner"]:
        return bool(found["mark"] or after_rule or found["owner"].startswith("本章"))
    return after_rule and bool(_CRAFT_TITLE.match(line))


def _end_of_block(lines: list[tuple[int, str]], start: int, has_prose_above: bool, after_rule: bool) -> int:
    """Where the prose goes on. `lines` are those that are not blank, with their rows."""
    title = _HEADING.match(lines[start][1])
    level = len(title[0]) if title else 6
    # `end` follows the last line that is certainly a note. Plain lines after it are in doubt.
    end, place, has_fields = start + 1, start + 1, False
    while place < len(lines):
        (row, line), (row_above, above) = lines[place], lines[place - 1]
        heading = _HEADING.match(line)
        closes = heading and len(heading[0]) <= level and not _TITLE.fullmatch(line)
        reads_as_story = place > start + 1 and line.startswith(("\u3000", "“", "「"))
        if reads_as_story:
            return end  # The plain lines in doubt lead into it.
        if closes or _RULE.fullmatch(line):
            break
        # A heading or a label with no value is followed by its text.
        found = _TITLE.fullmatch(above)
        awaited = (
            above.rstrip("*").endswith((":", "：")) or _HEADING.match(above) or (found and not found["rest"])
        )
        if heading or _STRUCTURED.match(line):
            # A story has lines such as 【叮】 and 他想：too, so only Markdown shows that the notes go on.
            is_marked = line.startswith(("#", "**", "- ", "|")) or bool(_TITLE.fullmatch(line))
            set_apart = is_marked or (after_rule and not has_fields)
            if end < place and not (has_prose_above and _continues_summary(lines[end:place], set_apart)):
                return end
            end, has_fields = place + 1, not heading
        elif end == place and (awaited or (row == row_above + 1 and line.startswith(" "))):
            end, has_fields = place + 1, False
        place += 1
    is_summary = end > start + 1 and has_prose_above and not has_fields
    return place if is_summary and _continues_summary(lines[end:place], after_rule) else end


def _continues_summary(lines: list[tuple[int, str]], is_set_apart: bool) -> bool:
    """In doubt they are prose, since an export that lacks a paragraph is worse than one with a note."""
    text = "".join(words for _, words in lines)
    if len(text) > _LONGEST_SUMMARY or _SPEECH.search(text):
        return False
    return is_set_apart or all(_ABOUT_THE_STORY.search(words) for _, words in lines)


def _note_rows(text: str) -> set[int]:
    """The rows, counted from 0, of each block of notes and of the rules around it."""
    lines = [(row, line.rstrip()) for row, line in enumerate(text.split("\n")) if line.strip()]
    rows: set[int] = set()
    place, has_prose = 0, False
    while place < len(lines):
        line = lines[place][1]
        after_rule = place > 0 and bool(_RULE.fullmatch(lines[place - 1][1]))
        if not _is_title(line.strip(), after_rule):
            has_prose = has_prose or not (line.startswith("#") or _RULE.fullmatch(line))
            place += 1
            continue
        first = place - 1 if after_rule else place
        place = _end_of_block(lines, place, has_prose, after_rule)
        if place < len(lines) and _RULE.fullmatch(lines[place][1]):
            place += 1
        rows.update(range(lines[first][0], lines[place - 1][0] + 1))
    return rows


def _uncommented(text: str) -> str:
    for pattern in (FRONT_MATTER, _COMMENT):
        text = pattern.sub(lambda found: "\n" * found[0].count("\n"), text)
    return text


def blanked(text: str) -> str:
    """The text with its notes emptied, so that line numbers still match."""
    text = inline_notes.removed(text)
    if not may_hold_notes(text):
        return text
    rows = _note_rows(text := _uncommented(text))
    return "\n".join("" if row in rows else line for row, line in enumerate(text.split("\n")))


def without_notes(text: str) -> str:
    if (kept := blanked(text)) == text:
        return text
    pairs = zip(kept.split("\n"), text.split("\n"), strict=True)
    lines = (left for left, whole in pairs if left.strip() or left == whole)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


def has_working_notes(text: str) -> bool:
    """Whether it has blocks of notes or comments, whatever its `%%…%%` notes."""
    return blanked(text) != inline_notes.removed(text)


def notes_in(text: str) -> str:
    """The blocks of notes, without comments and `%%…%%` notes."""
    text = inline_notes.removed(text)
    rows = _note_rows(text := _uncommented(text)) if may_hold_notes(text) else set()
    return "\n".join(line for row, line in enumerate(text.split("\n")) if row in rows)


def ends_in_notes(text: str) -> bool:
    """Whether text that is added at the end needs a rule above it to count as prose."""
    text = inline_notes.removed(text)
    return may_hold_notes(text) and text.rstrip().count("\n") in _note_rows(_uncommented(text))
