"""Finds the text of account books, receipts, letters and rolls that a chapter gives without quotation marks.

A name there is not acting, and a date there is not today.
"""

import re
from collections.abc import Iterator, Sequence

from webnovel_tui.checks.continuity.grammar import CASUALTY, WHO
from webnovel_tui.text.numerals import NUMBER

_N = f"(?:{NUMBER})"
_DOCUMENT = re.compile(
    "[账帐][簿本册目单页上]|[旧流水查对翻本笔][账帐]|[簿册]子|名[单册录簿]|[收借字票单]据|[收借欠字纸]条|[当银发车船]票|[地房卖身]契|契[约书纸]"
    "|[清账礼]单|回执|存根|合同|卷宗|案卷|[战军塘邸捷]报|[奏密]折|告示|榜文|碑[文上]|族谱|日[记志]|落款|[封书家来密回]信|信[纸笺末尾上中里]|[家遗]书"
)
# The document's own words come next.
_OPENS = re.compile(
    f"(?:[写记刻列印](?:着|道|的是|得[^，。]{{1,4}})|[书表诏榜文略][曰云]|如下)[：:]|(?:{_DOCUMENT.pattern}|{CASUALTY.pattern})[^。{WHO}]{{0,10}}[：:]"
)
_LINE_BREAK = re.compile(r"\n\s*")
_PUT_AWAY = re.compile("合[上起拢]|放[下回]|收[起好进]|[看读念][完罢毕]|[折叠][好起]|[塞揣][进回入]|烧[了掉]")
_UNIT = "[两钱文贯吊块枚元斗石斤匹担袋颗株岁]"
# What a line of a document looks like: a date, a sum, a death, or a name that is set apart.
_ENTRY = re.compile(
    rf"^(?:\w{{0,6}}年)?(?:{_N}|[正冬腊])月|^初{_N}|^\d{{4}}[-/.]|{_N}{_UNIT}[整半]?(?:[，,；;。．]|$)"
    rf"|[借欠支领赊付缴存][^，。]{{0,4}}{_N}{_UNIT}|{CASUALTY.pattern}|^{WHO}+[，,：:、\s]|(?:经手|画押|作保|具名|立据|谨启|敬上|手书)[。．]?$"
)
# How many paragraphs on an entry may still come: after a document is named, and after it is opened.
_AFTER_NAMING, _AFTER_OPENING = 2, 8


def written_spans(told: str, sentences: Sequence[tuple[int, int, int]]) -> Iterator[tuple[int, int]]:
    """The spans that are a document's text. `sentences` gives each one's start, end and paragraph."""
    # The last paragraph that is wholly the document's, and the last in which its entries may come.
    whole_until = entries_until = -1
    starts = {start for start, _, _ in sentences}
    for start, end, paragraph in sentences:
        words = told[start:end].rstrip()
        if paragraph <= entries_until and _PUT_AWAY.search(words) and not _ENTRY.search(words):
            whole_until = entries_until = -1
        elif paragraph <= whole_until or (paragraph <= entries_until and _ENTRY.search(words)):
            entries_until = max(entries_until, paragraph + 1)
            yield start, end
        elif ("：" in words or ":" in words) and (opening := _OPENS.search(words)):
            if opening.end() < len(words):
                whole_until, entries_until = paragraph, paragraph + _AFTER_NAMING
                yield start + opening.end(), end
            elif (gap := _LINE_BREAK.match(told, end)) and gap.end() in starts:
                # Otherwise the document's words are in quotation marks, and end with them.
                whole_until, entries_until = paragraph + 1, paragraph + _AFTER_OPENING
        elif _DOCUMENT.search(words) and not _PUT_AWAY.search(words):
            entries_until = max(entries_until, paragraph + _AFTER_NAMING)
