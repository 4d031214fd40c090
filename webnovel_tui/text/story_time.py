"""Story time as authors write it: 第3天黄昏, 九月初三, 2024-03-05, 三日后, 霜降 D-20.

Whatever cannot be read is left uncompared, so a finding is never a guess.
"""

import math
import re
import unicodedata
from dataclasses import dataclass
from datetime import date

from webnovel_tui.text.numerals import NUMBER, parse_number

_N = f"(?:{NUMBER})"
_MONTHS = {"正": 1, "元": 1, "冬": 11, "腊": 12}
_SEASONS = {"春": 1, "夏": 2, "秋": 3, "冬": 4}
_HOURS = {
    6: "清晨|黎明|拂晓|破晓|早晨|早上|天亮|卯时",
    9: "上午|辰时|巳时",
    12: "正午|中午|晌午|午时",
    15: "下午|午后|未时|申时",
    18: "黄昏|傍晚|日落|酉时",
    21: "晚上|入夜|夜里|夜晚|深夜|当夜|当晚|戌时|亥时",
}
_DAYS_IN = {"天": (1, 1), "日": (1, 1), "周": (7, 7), "旬": (10, 10), "月": (28, 31), "年": (354, 366)}
_COUNTER = re.compile(rf"(?:第\s*({_N})\s*[天日]|\bday\s*(\d{{1,6}})|\bD(\d{{1,6}}))", re.I)
_ISO = re.compile(r"(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})")
_YEAR = re.compile(rf"第?\s*({_N}|元)\s*年(?![后前])")
_MONTH = re.compile(rf"({_N}|[正元冬腊])\s*月(?![后前])\s*(?:初?((?<=初)[一二三四五六七八九十]|{_N}))?")
_COUNTDOWN = re.compile(
    rf"(?:\bD|(?<![a-z])D)\s*([-+—–−])\s*(\d{{1,6}})|(?:还有|还剩|剩余?|余)\s*({_N})\s*[天日]", re.I
)

OUT_OF_ORDER = re.compile("闪回|回忆|倒叙|插叙|补叙|回溯|循环|重生|同时|番外|flashback", re.I)
RESET = re.compile("重置|延期|延长|提前|推迟|缩短|暂停|新倒计时")

Days = tuple[int, int]


@dataclass(frozen=True)
class Moment:
    # Words before a count of years or days, such as a reign. Counts from different ones do not compare.
    era: str = ""
    year: int | None = None
    season: int | None = None
    month: int | None = None
    day: int | None = None
    counter: int | None = None
    hour: int | None = None
    next_year: bool = False


def _number(text: str | None) -> int | None:
    return (_MONTHS.get(text) or parse_number(text)) if text else None


def moment(anchor: str) -> Moment:
    """Of a stretch such as 第3天至第5天, its start."""
    text = unicodedata.normalize("NFKC", anchor)[:200]
    text = re.split(r"(?<![冬夏])[至到~→]", text)[0]
    # In 初二三更 and 二十三更 the last digit is the watch, and no part of the day.
    text = re.sub("[一二三四五][更鼓]", " 深夜", text)
    hour = next((hour for hour, names in _HOURS.items() if re.search(names, text)), None)
    if found := _ISO.search(text):
        return Moment(year=int(found[1]), month=int(found[2]), day=int(found[3]), hour=hour)
    year, month, counter = _YEAR.search(text), _MONTH.search(text), _COUNTER.search(text)
    if counter and not month:
        count = _number(counter[1] or counter[2] or counter[3])
        # 第二天 is as often "the next day" as a date.
        relative = not text[: counter.start()].strip() and counter[1] == "二"
        return Moment(text[: counter.start()].strip(" ,·"), counter=None if relative else count, hour=hour)
    return Moment(
        era=text[: year.start()].strip(" ,·") if year else "",
        year=_number(year[1]) if year else None,
        season=next((_SEASONS[c] for c in text[year.end() :] if c in _SEASONS), None) if year else None,
        month=_number(month[1]) if month and "闰" not in text else None,
        day=_number(month[2]) if month and "闰" not in text else None,
        hour=hour,
        next_year=bool(re.search("次年|来年|翌年|隔年|年后", text)),
    )


def days_between(a: Moment, b: Moment) -> Days | None:
    """The fewest and most days from `a` to `b`: a month's length depends on the calendar."""
    if a.era and b.era and a.era != b.era:
        return None
    if a.counter is not None and b.counter is not None:
        days = b.counter - a.counter
        return (days, days) if a.era == b.era else None
    years = b.year - a.year if a.year is not None and b.year is not None else None
    if not (a.month and b.month and a.day and b.day):
        return None
    if years is not None and min(a.year or 0, b.year or 0) > 1900 and not a.era and not b.era:
        try:
            days = (date(b.year or 1, b.month, b.day) - date(a.year or 1, a.month, a.day)).days
        except ValueError:
            return None
        return days, days
    months = _months_between(a, b)
    ends = sorted(months * length + b.day - a.day for length in (28, 31))
    return (max(ends[0], 1) if months > 0 else ends[0]), ends[1]


def _months_between(a: Moment, b: Moment) -> int:
    months = (b.month or 0) - (a.month or 0)
    if a.year is not None and b.year is not None:
        return months + 12 * (b.year - a.year)
    # With no years, 腊月 to 正月 is the turn of the year.
    return months + 12 if b.next_year or months <= -6 else months


def backwards(a: Moment, b: Moment) -> bool:
    if (days := days_between(a, b)) is not None:
        return days[1] < 0 or (days == (0, 0) and bool(a.hour and b.hour and b.hour < a.hour))
    if a.era and b.era and a.era != b.era:
        return False
    if a.month and b.month:
        return _months_between(a, b) < 0
    if a.year is None or b.year is None:
        return False
    return b.year < a.year or (b.year == a.year and bool(a.season and b.season and b.season < a.season))


def _quantity(figure: str) -> float:
    if figure == "半":
        return 0.5
    return float(figure) if "." in figure else parse_number(figure) or 0


def duration(text: str) -> Days | None:
    """三天, 半月, 次日 or 紧接, as the fewest and most whole days."""
    text = unicodedata.normalize("NFKC", text)[:200]
    if re.search("[数几余多约]|左右", text):
        return None
    parts = re.findall(rf"(\d{{1,6}}\.\d+|{_N}|半)\s*个?([天日周旬月年])(半)?", text)
    if parts and not re.search("第", text):
        low = high = 0.0
        for figure, unit, half in parts:
            count = _quantity(figure) + (0.5 if half else 0)
            fewest, most = _DAYS_IN[unit]
            low += count * fewest
            high += count * most
        return math.floor(low), math.ceil(high)
    if re.search("次日|翌日|隔天|隔日|隔夜|第二天|跨夜", text):
        return 1, 1
    if re.search("紧接|当天|当日|当夜|当晚|同日|同一天|片刻", text):
        return 0, 0
    return (0, 1) if re.search("时辰|小时|分钟|夜", text) else None


def countdowns(cell: str) -> dict[str, int]:
    """Days left, by the event's name, which may be empty."""
    found = {}
    for piece in re.split("[;,、/]", unicodedata.normalize("NFKC", cell)[:400]):
        marks = list(_COUNTDOWN.finditer(piece))
        if marks:
            # Of "D-5 → D-4" the first: where the chapter starts.
            sign, days, spelled = marks[0].groups()
            name = piece[: marks[0].start()] or _COUNTDOWN.sub("", piece)
            name = re.sub(r"\W|倒计时|距离?", "", name)
            if spelled:
                found[name] = parse_number(spelled) or 0
            else:
                found[name] = -int(days) if sign == "+" else int(days)
    return found
