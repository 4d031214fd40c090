"""Parsing one line as a chapter or volume heading. `detect` decides from its neighbours whether it is one."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from webnovel_tui.text.numerals import NUMBER, parse_number

Kind = Literal["chapter", "volume", "front", "contents", "aside", "setting"]
MAX_LENGTH = 80
# Weights: how much a line alone looks like a heading. GLUED has no space between its number and title.
CERTAIN, DOUBTFUL, GLUED, UNLIKELY = 5, 0, -1, -3
OPENERS = ("楔子", "序章", "序幕", "序言", "序曲", "引子", "引言", "前言", "自序", "序")
_CLOSERS = "尾声|尾聲|终章|終章|最终章|大结局|后记|後記|间章|間章|幕间|prologue|epilogue|interlude"
_CLOSERS += "|跋|后序|後序|附记|附記|结语|結語|尾章|终曲|致谢|afterword|foreword|preface"
_NOTICES = "(?:(?:完本|完结|上架|新书|卷末|三江)感言|请假条|写在上架之?前)[!！~～]*"

# Typesetters space out a short word: 楔　子.
_SPECIAL = re.sub(r"(?<=[一-鿿])(?=[一-鿿])", r"\\s{0,2}", f"{'|'.join(OPENERS)}|{_CLOSERS}|{_NOTICES}")

_N = rf"\s*(?P<n>{NUMBER}|[零壹贰叁肆伍陆柒捌玖拾佰仟]{{1,9}})\s*"
# Numbers as they are mistyped: 一O一, 一百0三.
_TYPED = r"\s*(?P<n>[0-9０-９OoＯ零〇○一二两三四五六七八九十百千]{2,12})\s*"
_TYPED_DIGITS = str.maketrans("OoＯ0123456789０１２３４５６７８９", "零零零" + "零一二三四五六七八九" * 2)
_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_WORDS = {word: n for n, word in enumerate(f"{_ONES} seventeen eighteen nineteen".split(), 1)}
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_WORD = "|".join(sorted(_WORDS, key=len, reverse=True))
_LATIN = rf"\.?\s*(?P<n>\d{{1,6}}|(?:{_WORD})(?:-(?:{_WORD}))?\b|[ivxlc]+\b)"
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}

# A family is one way of numbering chapters. A book keeps to one, so the others are its subheadings or lists.
_PATTERNS: list[tuple[Kind, str, str]] = [
    ("chapter", "章", rf"第{_N}[章回话話]"),
    ("chapter", "章", rf"第{_N}[-—~～、,，至到]\s*(?P<last>{NUMBER})\s*章"),
    ("chapter", "special", r"第\d{1,5}\.\d章"),
    ("chapter", "章", rf"第{_TYPED}[章回]"),
    ("chapter", "章", rf"章{_N}(?!\w)"),
    ("chapter", "章", rf"(?:chapter|chap|ch){_LATIN}"),
    ("chapter", "节", rf"第{_N}[节節幕折]"),
    ("chapter", "节", r"no\.\s*(?P<n>\d{1,5})"),
    ("volume", "卷", rf"第{_N}(?:部分|[卷部篇册])"),
    ("volume", "集", rf"第{_N}集"),
    ("volume", "卷", rf"卷之?{_N}"),
    ("volume", "卷", rf"(?:volume|vol|book|part){_LATIN}"),
    ("volume", "卷", "[上中下终]卷|番外卷"),
    (
        "chapter",
        "special",
        rf"(?:番外篇?|外[传傳]|附\s{{0,2}}[录錄]|appendix)(?:\s?(?:{NUMBER}|[A-Z])(?![^\W\d]))?",
    ),
    ("chapter", "special", _SPECIAL),
    ("chapter", "章", rf"{_N}章"),
    ("chapter", "1", r"[(（]?(?P<n>[0-9０-９]{1,5})[)）]?(?![\d%％]|[.:：/-]\d)"),
    ("chapter", "一", r"[(（]?(?P<n>[零〇一二三四五六七八九十百千]{1,7})[)）]?"),
]
_SHAPES = [(kind, family, re.compile(pattern, re.IGNORECASE)) for kind, family, pattern in _PATTERNS]
_ORNAMENTS = "#＃*＊=＝_~～▲△▼▽▶►☆★◆◇■□●○◎※·•—\\-\u200b\ufeff"
_LEAD = re.compile(
    rf"(?:[\s{_ORNAMENTS}、【\[〖<]|&nbsp;|[(（](?=第))*(?:《[^》]*》\s*)?"
    r"(?:(?:正文卷?|VIP(?:章节|卷)?|章节目录|最新章节|免费章节)[\s:：\]】]*(?=\S))?"
)
# Sites put the name of the book or of the volume before each heading.
_BOOK_NAME_PREFIX = re.compile(rf"(?!.{{0,4}}(?:[上下本]一?章|预告))[\w·]{{2,15}}[\s_]+(?=第{_N}章(?!\w))")
_TITLE_FIRST = re.compile(
    rf"(?!.{{0,4}}(?:[上下本]一?章|预告))(?P<title>[\w· ]{{1,20}}?)"
    rf"[\s_·—|:：(（【-]+(?P<label>第{_N}[章回话話])[)）】]?"
)
_GLUED_TITLE_FIRST = re.compile(rf"(?P<title>[\w·]{{1,20}}?)(?P<label>第{_N}[章回])")
# 他翻到第二章 and 请看第三章 point at a chapter, and 这是第三回 counts occasions.
_CITES = re.compile("[上下本]一?章|预告|(?:[到至看见读写翻在是的了从和与]|期待|关注|继续)$")
# One site marks every chapter so, numbered or not.
STARRED = "☆、"
_TAIL = re.compile(r"[\s#＃*＊=＝☆★◆◇■□●○※]+$|\s+-{2,}$")
_SEPARATOR = re.compile(r"[\s:：、.．·|_—\-】\]〗>)）]*")
_SERIAL = re.compile(r"\d{1,5}[.、\s]\s*(?=第)")
_CHAPTER_AFTER_VOLUME = re.compile(rf"第{_N}[章回]|(?<=\s)章(?:{NUMBER})(?!\w)")
_MISTYPED = re.compile(rf"(?P<label>[第地弟]?{_N}[章张掌帐]?)(?:[\s:：、.．]+(?P<title>.{{1,30}}))?")
_SENTENCE_END = tuple("。．；;，,：:")
_CLAUSE = re.compile("[，,。．！!？?；;“”]")
_ENGLISH_SENTENCE = re.compile(r"[a-z].*[.!?,]")
_NOT_A_UNIT = re.compile("第.+?(?:回合|节课|部门|部队|集团)")
_SHORTENED_NUMBER = re.compile("([百千])([一二三四五六七八九])$")
_CONTENTS_TITLES = {"目录", "目錄", "章节目录", "contents", "tableofcontents"}
_END_MARK = re.compile(r"[(（]?(?:完|终|結束|结束|完结|end)[)）]?", re.IGNORECASE)


@dataclass(frozen=True)
class Heading:
    kind: Kind
    # The heading as it is kept, without ornaments: `label` is its 第十二章 or 楔子.
    text: str = ""
    label: str = ""
    title: str = ""
    number: int | None = None
    family: str = ""
    weight: int = CERTAIN
    # The volume named on the same line, as in 第二卷 风起 第一章 下山.
    volume: "Heading | None" = None
    # How many further numbers it takes: 1 for 第100-101章.
    more: int = 0
    # Its line gave the title before the number: 下山 第一章.
    title_first: bool = False

    @property
    def only_digits(self) -> bool:
        """Numbered the way that lists are, with no word such as 章."""
        return self.family in ("1", "一")

    @property
    def unit(self) -> str:
        """The label without its number: 第卷."""
        return re.sub(rf"{NUMBER}|\s", "", self.label)

    def same_title(self, other: "Heading") -> bool:
        """Also when one of them carries a page number or a plea for votes."""
        ours, theirs = (re.sub(r"[\W_]", "", heading.title) for heading in (self, other))
        return ours.startswith(theirs) or theirs.startswith(ours)


# Line → the heading of the part that starts there.
Cuts = dict[int, Heading]


@lru_cache(maxsize=4096)
def _number(written: str) -> int | None:
    written = written.lower()
    if written.split("-")[0] in _WORDS:
        return sum(_WORDS[word] for word in written.split("-"))
    if written[0] in _ROMAN:
        values = [_ROMAN[letter] for letter in written]
        return sum(-v if v < after else v for v, after in zip(values, [*values[1:], 0], strict=True))
    if not written.isdecimal():
        written = written.replace("ｏ", "o").translate(_TYPED_DIGITS)
    return parse_number(_SHORTENED_NUMBER.sub(r"\1零\2", written))


def in_sequence(heading: Heading, previous: int) -> Heading:
    """Use the previous number to settle a garbled one, or 第一百二章: 102 in old books and 120 in speech."""
    written = heading.label[1:-1].strip()
    spoken = _SHORTENED_NUMBER.search(written) and parse_number(written) == previous + 1
    return replace(heading, number=previous + 1) if spoken or heading.number is None else heading


def bare(line: str) -> str:
    return _TAIL.sub("", line.strip().lstrip("#＃").removeprefix(STARRED).strip())


def _weight(family: str, text: str, separated: bool, title: str) -> int | None:
    if _ENGLISH_SENTENCE.fullmatch(title):
        return None
    if separated:
        return DOUBTFUL if title.endswith(_SENTENCE_END) or len(title) > 50 else CERTAIN
    if family == "special":
        return CERTAIN if text.startswith("番外") and len(title) < 15 and not _CLAUSE.search(title) else None
    if title.endswith(_SENTENCE_END) or len(title) > 30 or (family in "1一" and not text.startswith("0")):
        return None
    reads_as_prose = _CLAUSE.search(title) or _NOT_A_UNIT.match(text) or title[0] in "的中里时说写讲"
    return UNLIKELY if reads_as_prose else GLUED


def parse(line: str) -> Heading | None:
    if len(line) > 2 * MAX_LENGTH or not (text := line.strip()) or len(text) > MAX_LENGTH:
        return None
    if (lead := _LEAD.match(text)) and lead.end():
        text = _TAIL.sub("", text[lead.end() :])
    serial = _SERIAL.match(text)
    inside = parse(text[serial.end() :]) if serial else None
    # A site's serial number comes before a whole heading. In 3.第二回合 the rest is only a title.
    is_glued_heading = inside and inside.weight == GLUED and inside.unit == "第章" and len(inside.title) > 1
    if inside and (inside.weight == CERTAIN or is_glued_heading):
        return inside
    for kind, family, shape in _SHAPES:
        if not (found := shape.match(text)):
            continue
        label, rest = found[0].strip(), text[len(found[0].rstrip()) :]
        title = _SEPARATOR.sub("", rest, count=1)
        separated = title != rest or not title or title.startswith(("(", "（", "《", "【", "「"))
        for opening, closing in ("【】", "[]", "〖〗"):
            if title.endswith(closing) and opening not in title:
                title = title[:-1]
        written = found.groupdict().get("n")
        number = _number(written) if written else None
        if kind == "volume" and (inner := _CHAPTER_AFTER_VOLUME.search(text, found.end())):
            chapter, volume = parse(text[inner.start() :]), parse(text[: inner.start()])
            return chapter and replace(chapter, volume=volume)
        weight = _weight(family, text, separated, title)
        clearly_a_chapter = family == "章" and label[0] == "第" and weight == CERTAIN
        garbled = written and number is None and not clearly_a_chapter
        if weight is None or garbled or (family != "章" and _END_MARK.fullmatch(title)):
            return None
        if family == "special":
            label = re.sub(r"(?<=[一-鿿])\s+(?=[一-鿿])", "", label)
        last = found.groupdict().get("last")
        more = min(max((_number(last) or 0) - number, 0), 20) if last and number else 0
        text = f"{label} {title}".strip()
        return Heading(kind, text, label, title, number=number, family=family, weight=weight, more=more)
    return _after_words(text)


def _after_words(text: str) -> Heading | None:
    """A label that follows its own title, or the name of the book."""
    if turned := _TITLE_FIRST.fullmatch(text):
        inside = parse(f"{turned['label']} {turned['title']}")
        return inside and replace(inside, weight=DOUBTFUL, title_first=True)
    named = _BOOK_NAME_PREFIX.match(text)
    inside = parse(text[named.end() :]) if named else None
    return replace(inside, weight=DOUBTFUL) if inside and inside.weight == CERTAIN else None


def glued_after_title(line: str) -> Heading | None:
    """起雾第一章. A sentence may end so too, so it means something only where that chapter is due."""
    found = _GLUED_TITLE_FIRST.fullmatch(bare(line)) if len(line) < MAX_LENGTH else None
    if not found or _CITES.search(found["title"]):
        return None
    return _after_words(f"{found['title']} {found['label']}")


def mistyped(line: str) -> Heading | None:
    """第二张, 地八章, or a number alone. It means something only where that chapter is missing."""
    found = _MISTYPED.fullmatch(line.strip()) if len(line) < MAX_LENGTH else None
    if not found or _CLAUSE.search(title := found["title"] or ""):
        return None
    label = found["label"].strip()
    text, number = f"{label} {title}".strip(), _number(found["n"])
    return Heading("chapter", text, label, title, number=number, family="章", weight=DOUBTFUL)


def is_contents_title(line: str) -> bool:
    return "".join(filter(str.isalpha, line)).lower() in _CONTENTS_TITLES


def closes(heading: Heading, previous: int) -> bool:
    """第三章 完 ends chapter 3. After chapter 2, it is a title."""
    return heading.number == previous and bool(_END_MARK.fullmatch(heading.title))


def is_idiom(heading: Heading) -> bool:
    """第三回合 and 第一节课 only start like a heading, even in a book with no space before its titles."""
    return bool(_NOT_A_UNIT.match(heading.label + heading.title))


def named(text: str, kind: Kind = "chapter") -> Heading:
    """A heading that is known to be one: a file's name, a styled line, or the author's choice."""
    found = parse(text)
    if found and found.weight > UNLIKELY and (found.kind == kind or found.family == "集"):
        return replace(found, kind=kind, weight=CERTAIN)
    return unnumbered(text, kind)


def unnumbered(text: str, kind: Kind = "chapter") -> Heading:
    return Heading(kind, bare(text), title=bare(text))
