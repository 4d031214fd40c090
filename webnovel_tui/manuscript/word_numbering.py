"""Word's automatic numbering. The numbers are in no paragraph's text: Word counts them as it draws."""

import re
from xml.etree.ElementTree import Element

from webnovel_tui.manuscript.word_styles import Styles, value
from webnovel_tui.text.numerals import spelled_like

# Word's name for a kind of numeral → a number written in it.
_SAMPLES = {
    "decimalZero": "01",
    "decimalFullWidth": "１",
    "decimalFullWidth2": "１",
    "chineseCounting": "十",
    "chineseCountingThousand": "十",
    "taiwaneseCounting": "十",
    "taiwaneseCountingThousand": "十",
    "japaneseCounting": "十",
    "ideographDigital": "一〇",
    "taiwaneseDigital": "一〇",
    "chineseLegalSimplified": "壹",
    "ideographLegalTraditional": "壹",
}
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
}
_ROMAN_DIGITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")


def _numeral(number: int, kind: str) -> str:
    if kind == "none":
        return ""
    if 0 < number <= len(_SERIES.get(kind, "")):
        return _SERIES[kind][number - 1]
    if kind.endswith("Roman") and 0 < number < 400:
        tens = _ROMAN_DIGITS[number // 10 % 10].translate(str.maketrans("IVX", "XLC"))
        roman = "C" * (number // 100) + tens + _ROMAN_DIGITS[number % 10]
        return roman.lower() if kind == "lowerRoman" else roman
    return spelled_like(_SAMPLES.get(kind, "1"), number)


def _by_level(parent: Element, path: str) -> dict[int, Element]:
    return {int(level.get("ilvl", 0)): level for level in parent.iterfind(path)}


class Numbering:
    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._definitions = {one.get("abstractNumId"): one for one in root.iter("abstractNum")}
        self._lists = {one.get("numId"): one for one in root.iter("num")}
        # Lists with one definition share its count: level → the last number.
        self._counts: dict[Element, dict[int, int]] = {}
        self._started: set[tuple[Element, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        """Count the paragraph, and return what Word shows before its text."""
        instance = self._lists.get(self._styles.of_paragraph(paragraph, "pPr/numPr/numId"))
        definition = self._definition(instance)
        if instance is None or definition is None:
            return ""
        levels = _by_level(definition, "lvl") | _by_level(instance, "lvlOverride/lvl")
        depth = self._depth(paragraph, levels)
        if depth not in levels or value(levels[depth], "numFmt") == "bullet":
            return ""
        counts = self._count(instance, definition, levels, depth)

        def numeral(placeholder: re.Match[str]) -> str:
            at = int(placeholder[1]) - 1
            if at not in levels:
                return ""
            in_digits = value(levels[depth], "isLgl") in ("1", "true", "on")
            kind = "" if in_digits else value(levels[at], ".//numFmt") or ""
            return _numeral(counts.get(at, int(value(levels[at], "start") or 1)), kind)

        label = re.sub(r"%(\d)", numeral, value(levels[depth], "lvlText") or "")
        runs_on = value(levels[depth], "suff") == "nothing" and not label[-1:].isalnum()
        return label if runs_on or not label else f"{label.rstrip()} "

    def _definition(self, instance: Element | None) -> Element | None:
        found = None if instance is None else self._definitions.get(value(instance, "abstractNumId"))
        if found is not None and (style := value(found, "numStyleLink")):
            linked = self._lists.get(self._styles.inherited(style, "pPr/numPr/numId"))
            return None if linked is None else self._definitions.get(value(linked, "abstractNumId"))
        return found

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        if given := self._styles.of_paragraph(paragraph, "pPr/numPr/ilvl"):
            return int(given)
        style = value(paragraph, "pPr/pStyle")
        return next((at for at, level in levels.items() if style and value(level, "pStyle") == style), 0)

    def _count(
        self, instance: Element, definition: Element, levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        counts = self._counts.setdefault(definition, {})
        override = _by_level(instance, "lvlOverride").get(depth)
        restart = None if override is None else value(override, "startOverride")
        if restart and (instance, depth) not in self._started:
            counts[depth] = int(restart)
        elif depth in counts:
            counts[depth] += 1
        else:
            counts[depth] = int(value(levels[depth], "start") or 1)
        self._started.add((instance, depth))
        for deeper in [at for at in counts if at > depth and at in levels]:
            # lvlRestart counts levels from 1. With 0, chapters run on through the volumes.
            if depth < int(value(levels[deeper], "lvlRestart") or deeper):
                del counts[deeper]
        return counts
