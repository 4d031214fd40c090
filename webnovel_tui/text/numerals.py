"""Chapter and volume numbers as people write them."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

NUMBER = "[0-9０-９]{1,9}|[零〇○一二两三四五六七八九十百千万廿卅]{1,12}"
RANGE_MARK = "[-–—－~～〜]{1,2}|至|到"
FORMAL_NUMERALS = "壹贰叁肆伍陆柒捌玖拾佰仟"
_FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


def parse_number(text: str) -> int | None:
    """12, 0012, １２, 十二, 一二 and 一百零二 alike; None for what is no number."""
    text = unicodedata.normalize("NFKC", text).strip()
    if text.isdecimal():
        return int(text)
    import cn2an

    try:
        return int(cn2an.cn2an(text.replace("○", "零").replace("卅", "三十"), "smart"))
    except (ValueError, KeyError):  # cn2an raises KeyError for 三十三十三.
        return None


def spelled_like(sample: str, number: int) -> str:
    """`number` in the numerals of `sample`: 0008, ８, 八, 捌, 一百零八 or 一〇八."""
    if sample.isascii():
        return str(number).zfill(len(sample) if sample.startswith("0") else 0)
    if sample.isdecimal():
        return str(number).translate(_FULL_WIDTH)
    zero = next((mark for mark in "〇○" if mark in sample), "零")
    # Books that write 一二零 still write 九十九.
    if 1 < len(sample) <= len(str(number)) and set(sample) <= set(f"{zero}一二三四五六七八九"):
        return str(number).translate(str.maketrans("0123456789", f"{zero}一二三四五六七八九"))
    import cn2an

    formal = sample[0] in FORMAL_NUMERALS
    return str(cn2an.an2cn(number, "up" if formal else "low")).replace("零", zero)


def stretches(numbers: Iterable[int]) -> list[list[int]]:
    """The numbers in order, grouped into consecutive runs."""
    places = groupby(enumerate(sorted(numbers)), key=lambda entry: entry[1] - entry[0])
    return [[number for _, number in stretch] for _, stretch in places]


def runs(numbers: Iterable[int]) -> str:
    """The numbers as ranges, such as 4-9、12."""
    return "、".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in stretches(numbers))


def number_in(words: str) -> int:
    """The first number in `words`, or 0."""
    found = re.search(NUMBER, words)
    return (parse_number(found[0]) or 0) if found else 0
