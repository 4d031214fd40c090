"""What is still worth listing once readers have a chapter: slips, but not the author's way of writing."""

import re
from collections import Counter

from webnovel_tui.checks.finding import Finding

_TASTE = ("ellipsis", "dash", "flood")
_PUNCTUATION = ("ascii-punctuation", "straight-quote", "doubled-punctuation")
# A mark that is written the same way this many times in a chapter is meant.
_DELIBERATE = 3
# ××市 and XX公司 withhold a name, and □□ stands for what cannot be read.
_WITHHELD = re.compile("×+|□+|XX")
# 啊啊啊…… is a cry, however long.
_CRY = re.compile(r"(.{1,2})\1+.?")


def without_deliberate_style(findings: list[Finding]) -> list[Finding]:
    uses = Counter((finding.rule, finding.quote[:1]) for finding in findings)

    def is_deliberate(finding: Finding) -> bool:
        if finding.rule in _PUNCTUATION:
            return uses[finding.rule, finding.quote[:1]] >= _DELIBERATE
        if finding.rule == "placeholder":
            return bool(_WITHHELD.fullmatch(finding.quote))
        if finding.rule == "loop":
            return bool(_CRY.fullmatch(finding.quote))
        return finding.rule in _TASTE

    return [finding for finding in findings if not is_deliberate(finding)]
