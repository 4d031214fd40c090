"""How a text uses one string."""

from math import log2
from typing import NamedTuple


class Usage(NamedTuple):
    """After `density`, each figure is the share of the string's occurrences that…"""

    text: str
    count: int  # type: ignore[assignment]
    density: float  # Occurrences in a thousand characters.
    opens: float  # start a clause
    closes: float  # end one
    speaks: float  # come before a verb of speech
    acts: float  # come before what only a person does or has
    continues: float  # come before any word that may follow a subject
    called: float  # open a quotation and stand alone, as in “林远，…”
    met: float  # follow a word that takes a person
    named: float  # follow a word such as 名叫
    visited: float  # follow a word that takes a place
    located: float  # come before a word such as 里 or 附近
    joined: float  # follow a word such as 加入
    has_members: float  # come before a word such as 弟子
    qualifies: float  # come before a word such as 市 or 公司
    owns: float  # come before 的
    paired: float  # stand beside 和 or 、
    quoted: float  # stand alone in quotation marks inside a sentence, as terms do
    counted: float  # follow a number or measure word, as common nouns do
    hunted: float  # follow a word such as 一头 or 猎杀, as kinds of creature do
    plural: float  # come before 们
    modified: float  # follow an adverb or a pronoun, as verbs do
    inflected: float  # come before 了 or 地, as verbs and adverbs do
    runs_on: float  # come before more of a foreign name, as 安东 does in 安东尼
    cut_left: float  # start inside an ordinary word
    cut_right: float  # end inside one
    bound_left: float  # follow its commonest neighbour
    bound_right: float  # precede its commonest neighbour

    @property
    def trust(self) -> float:
        """A share of three occurrences says less than the same share of thirty."""
        return self.count / (self.count + 2)

    @property
    def prominence(self) -> float:
        """From 0 to 1. A string that keeps coming up in a few pages is no chance run of words."""
        return min((self.count - 1) / 2, self.density, 1)

    def evidence(self, share: float, typical: float) -> float:
        """What a cue is worth: 1 if seen once and up to 2.5, but less if it is rarer than is `typical`."""
        return min(log2(1 + share * self.count), 2.5) * min(share / typical, 1)
