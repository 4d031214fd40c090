"""Parse amounts and their units, in digits or Chinese numerals."""

import math
import re
import unicodedata
from typing import NamedTuple

Number = int | float
MEASURES = "块枚颗粒个点张锭两文贯元瓶"
DIGITS = r"\d[\d,]*(?:\.\d+)?[百千万亿]?|[零〇一二两三四五六七八九十百千万亿]+"
_AMOUNT = re.compile(rf"([+\-−]|增加|减少)?\s*[¥$]?({DIGITS})\s*([^\d\W]{{0,6}})")
_VAGUE = re.compile("[多余几来半些零〇一二三四五六七八九十百千万]|左右|上下|以[上下]")
SILVER = "银子"
_SILVER = re.compile("两|(?P<before>[两钱分])?(?:[白纹碎现]?银子?|银两)(?P<after>[两分]|(?<=[子两])钱)?")
_TAELS = {"两": 1, "钱": 0.1, "分": 0.01}
_LARGEST = 10**15


class Amount(NamedTuple):
    number: Number
    # Written with a sign, so it is a change and not a balance.
    signed: bool


def tidy(number: Number) -> Number:
    """3.0 as 3, and 0.1 + 0.2 as 0.3."""
    rounded = round(number, 6)
    return int(rounded) if rounded == int(rounded) else rounded


def parse_amount(value: object) -> Amount | None:
    """30, "-30", "+1,200", "三十一块" and "1.5万" alike. None for anything vague, such as 三十多."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Amount(tidy(value), value < 0) if abs(value) < _LARGEST and math.isfinite(value) else None
    if not isinstance(value, str) or len(value) > 40:
        return None
    plain = unicodedata.normalize("NFKC", value).strip()
    if mixed := re.fullmatch(r"([+-]?)(.+)两(.)钱(?:银子?)?", plain):
        taels, tenths = parse_amount(mixed[2]), parse_amount(mixed[3])
        return parse_amount(f"{mixed[1]}{taels.number + tenths.number / 10}") if taels and tenths else None
    found = _AMOUNT.fullmatch(plain)
    if not found or _VAGUE.search(found[3]) or (number := _number(found[2])) is None:
        return None
    sign = -1 if found[1] in ("-", "−", "减少") else 1
    return Amount(tidy(sign * number), bool(found[1])) if number < _LARGEST else None


def _number(digits: str) -> Number | None:
    if digits[0].isdecimal():
        scale = {"百": 100, "千": 1000, "万": 10**4, "亿": 10**8}.get(digits[-1], 1)
        return float(digits.rstrip("百千万亿").replace(",", "")) * scale
    if re.search("[一二三四五六七八九]两.", digits):
        return None  # Taels, and then something smaller.
    import cn2an

    try:
        # A last 两 is taels, not two.
        return float(cn2an.cn2an(re.sub("(?<=.)两$", "", digits), "smart"))
    except (ValueError, KeyError):
        return None


def denomination(unit: str) -> tuple[str, float]:
    """The account that a unit belongs to, and how many of that account's own unit it is worth.

    块灵石 and 灵石（块） are 灵石, and a 钱 of silver is a tenth of a tael.
    中品灵石 is an account of its own.
    """
    plain = re.sub(r"\s", "", unicodedata.normalize("NFKC", unit)).lower()
    if silver := _SILVER.fullmatch(re.sub("[()]", "", plain.replace("银(钱)", "银子钱"))):
        return SILVER, _TAELS[silver["before"] or silver["after"] or "两"]
    plain = re.sub(rf"(?<=.)\([{MEASURES}斤天]\)$", "", plain)
    return re.sub("^[块枚颗粒个张](?=..)", "", plain), 1


def unit_key(unit: str) -> str:
    return denomination(unit)[0]


def written(number: Number, *, signed: bool = False) -> str:
    return f"{tidy(number):+}" if signed else str(tidy(number))
